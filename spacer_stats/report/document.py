"""A report as a list of headings, text, charts and tables, and the page it becomes."""

import base64
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

import jinja2
import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure

from ..base import inputs
from ..base.errors import SpacerError, shown
from ..base.files import PathLike, as_path
from ..base.progress import tracked
from ..base.words import counted, printable
from ..engines.sampling import Sampling
from ..plots import frame
from ..rules import RulesLike, load_rules
from ..sweeps.handouts.handout import handout_of
from ..sweeps.handouts.page import CSS, as_html
from ..sweeps.saving import csv_bytes
from .captions import with_the_method_once
from .cards import Card, Picture
from .folders import slug, write_folder
from .inline import inline
from .look_up import look_up_data
from .tables import table_block

TRIALS = 1_000_000
CHART_WIDTH = 4.2
PAGES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
PAGES.globals["handout_css"] = Markup(CSS)
# The sliders of a page may have half a million numbers.
PAGES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def chart_kinds(charts: str | Iterable[str] | None) -> list[str]:
    if charts in (None, [], ()):
        return []
    kinds = inputs.axis(charts, "charts")
    return [inputs.named(kind, ("svg", "png"), "kind of chart file") for kind in kinds]


def _title_of(figure: Figure) -> str:
    """On one line."""
    title = figure.get_suptitle()
    if not title and figure.axes:
        first = figure.axes[0]
        title = first.get_title() + first.get_title("left")
    return " ".join(title.split())


class Report:
    """A web page to build up from headings, text, charts and tables.

    Every text is shown as typed, never as HTML. A method that adds something returns
    the report, so that calls can be chained.

    Args:
        title: The page's title.
        trials: How many rolls the standard sections make for each team that they
            sample. By default a million.
        precision: In place of `trials`, how far off a chance may be, such as 0.001.
        seed: A number that gives the same dice, and so the same report, again.
        threads: How many cores may roll. By default all of them, up to 4.

    Attributes:
        title, trials, seed: As they were given, or as they were settled if not.
        sampling: The trials and seed, to pass on: `sweep(..., **report.sampling)`.
        tables: Each table that was added, whole, under the name of its CSV file.
        charts: Each chart's matplotlib figure, under its file's name with no ending.

    Example:
        >>> import spacer_stats as ss
        >>> table = ss.sweep("strength", score=[8, 12, 16], difficulty=15)
        >>> report = ss.Report("Lifting").heading("By score").table(table, "lifts")
        >>> report.write("lifting").as_posix()
        'lifting/index.html'
    """

    def __init__(
        self,
        title: str,
        *,
        trials: int | None = None,
        precision: float | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None:
        self.title = str(title)
        self._sampling = Sampling.of(trials, precision, seed, threads, TRIALS)
        self.trials = self._sampling.trials
        self.seed = self._sampling.seed
        self.tables: dict[str, pd.DataFrame] = {}
        self.charts: dict[str, Figure] = {}
        # templates/blocks.html shows each of these by its "kind".
        self._blocks: list[dict[str, Any]] = []

    @property
    def sampling(self) -> dict[str, Any]:
        """The trials and seed, to pass on: `sweep(..., **report.sampling)`."""
        return self._sampling._asdict()

    def _add(self, kind: str, **parts: object) -> Self:
        self._blocks.append({"kind": kind, **parts})
        return self

    def _ends_with(self, kind: str) -> bool:
        return bool(self._blocks) and self._blocks[-1]["kind"] == kind

    def heading(self, text: str, level: int = 1) -> Self:
        """Add a heading to the page and its contents. Level 2 is under level 1."""
        level = inputs.whole(level, "A heading's level", 1, 2)
        taken = [block.get("anchor", "") for block in self._blocks]
        anchor = slug(str(text), taken)
        return self._add("heading", text=text, level=level, anchor=anchor)

    def text(self, text: str) -> Self:
        """Add some text. A blank line starts a new paragraph."""
        return self._add("text", paragraphs=str(text).split("\n\n"))

    def lead(self, text: str) -> Self:
        """Add the answer that a section opens with, in larger letters."""
        return self._add("lead", text=str(text))

    def note(self, text: str) -> Self:
        """Add some small print, if there is any."""
        return self._add("note", text=str(text)) if text else self

    @contextmanager
    def folded(self, title: str) -> Iterator[Self]:
        """What is added inside a `with` shows only when the reader opens it."""
        self._add("fold", title=str(title))
        yield self
        self._add("end of fold")

    def cards(self, cards: Iterable[Card]) -> Self:
        """For the standard sections: some findings."""
        return self._add("cards", cards=list(cards))

    def pictures(self, pictures: Iterable[Picture]) -> Self:
        """For the standard sections: some small sets of bars, side by side."""
        return self._add("pictures", pictures=list(pictures))

    def sliders(self, data: Mapping[str, Any]) -> Self:
        """For the standard sections: what `try_a_change` has worked out."""
        return self._add("sliders", data=data)

    def bullets(self, items: Iterable[str] | Mapping[str, Iterable[str]]) -> Self:
        """Add a list. A mapping gives each item its own lines below it."""
        lines = []
        if isinstance(items, Mapping):
            for text, below in items.items():
                lines.append((text, inputs.several(below, "bullets")))
        else:
            for text in inputs.several(items, "bullets"):
                lines.append((text, []))
        return self._add("bullets", lines=lines)

    def lines(self, text: str) -> Self:
        """Add text that keeps its line breaks and indents, such as a story."""
        return self._add("lines", text=str(text))

    def look_up(self, rules: RulesLike = None) -> Self:
        """Add a form in which the reader picks a question, and reads its chances."""
        return self._add("look_up", data=look_up_data(load_rules(rules)))

    def links(self, pages: Mapping[str, str]) -> Self:
        """Add links to files beside the report, given as {relative path: label}."""
        links = [(quote(path), label) for path, label in pages.items()]
        return self._add("links", pages=links)

    def chart(
        self, chart: frame.Chart, how_to_read: str = "", *, alt: str | None = None
    ) -> Self:
        """Add a chart from `ss.plots`, or any matplotlib axes or figure.

        Neighbouring charts sit side by side. `alt` describes it for a screen reader.
        """
        figure = frame.root_figure(chart)
        # Or a notebook would show it too. Without pyplot, nothing is open.
        pyplot = sys.modules.get("matplotlib.pyplot")
        if pyplot:
            pyplot.close(figure)
        title = _title_of(figure)
        name = f"chart-{len(self.charts) + 1:02}-{slug(title, taken=())}"
        self.charts[name] = figure
        alt = alt or f"Chart. {title}. {how_to_read}"
        if not self._ends_with("charts"):
            self._add("charts", charts=[])
        neighbours = self._blocks[-1]["charts"]
        neighbours.append({"name": name, "alt": alt, "how_to_read": how_to_read})
        return self

    def draw(
        self, plot: Callable[..., frame.Chart], *given: Any, how: str, **named: Any
    ) -> Self:
        """Add one of `ss.plots`, called with these arguments, at a size for a phone.

        `how` says how to read it. Its footer becomes the page's own text.
        """
        chart = plot(*given, ax=frame.blank(), size=CHART_WIDTH, footer=False, **named)
        return self.chart(chart, how)

    def data(self, table: pd.DataFrame, name: str) -> Self:
        """Add a table that is too long to read: only its CSV, and a link to it."""
        file = self._store(table, name)
        if not self._ends_with("data"):
            self._add("data", files=[])
        self._blocks[-1]["files"].append((file, counted(len(table), "row")))
        return self

    def table(
        self,
        table: pd.DataFrame,
        name: str,
        *,
        columns: Iterable[str] | None = None,
        chances: Iterable[str] = (),
    ) -> Self:
        """Add a table's first rows, and all of it as a CSV file named after `name`.

        `columns` picks those to show, and `chances` names more to show as percentages.
        """
        file = self._store(table, name)
        handout = handout_of(table)
        if handout and columns is None:
            return self._add("handout", file=file, html=Markup(as_html(handout)))
        parts = table_block(self.tables[file], columns, chances)
        return self._add("table", file=file, **parts)

    def _store(self, table: pd.DataFrame, name: str) -> str:
        """Keep a table, and return the name of its file."""
        if not isinstance(table, pd.DataFrame):
            raise SpacerError(
                f"A table must be a DataFrame, not {shown(type(table).__name__)}."
            )
        taken = [file.removesuffix(".csv") for file in self.tables]
        file = f"{slug(str(name), taken)}.csv"
        # An index with a name or with labels, as a pivot or groupby leaves, is data.
        is_numbers = pd.api.types.is_integer_dtype(table.index)
        only_counts_rows = is_numbers and not any(table.index.names)
        self.tables[file] = table.reset_index(drop=only_counts_rows)
        return file

    def body(self, downloads: Mapping[str, bytes] = {}, prefix: str = "") -> Markup:
        """The blocks as HTML, with no page around them.

        `prefix` keeps its ids apart from those of another report on the same page.
        """
        drawn = {}
        with tracked(self.charts, "Drawing charts") as names:
            for place, name in enumerate(names):
                drawn[name] = inline(self.charts[name], f"{prefix}c{place}-")
        links = {
            name: base64.b64encode(content).decode()
            for name, content in downloads.items()
        }
        template = PAGES.get_template("blocks.html")
        footers = {name: each.footer for name, each in drawn.items()}
        blocks = with_the_method_once(self._blocks, footers)
        return Markup(template.render(blocks=blocks, drawn=drawn, links=links))

    def files(self, charts: str | Iterable[str] | None = None) -> dict[str, bytes]:
        """Every file that `write` would write, by name."""
        kinds = chart_kinds(charts)
        files = {name: csv_bytes(table) for name, table in self.tables.items()}
        body = self.body(downloads=files)
        template = PAGES.get_template("page.html")
        page = template.render(title=self.title, blocks=self._blocks, body=body)
        for name, figure in self.charts.items():
            for kind in kinds:
                files[f"{name}.{kind}"] = frame.image(figure, kind, footer=True)
        files["index.html"] = printable(page).encode()
        return files

    def write(
        self,
        folder: PathLike,
        *,
        charts: str | Iterable[str] | None = None,
        force: bool = False,
    ) -> Path:
        """Write index.html and the files beside it, and return the page's path.

        `charts` asks for each chart as a file too: "svg", "png" or both. `force`
        replaces files that were edited since the last report.
        """
        path = as_path(folder, "A report's folder")
        write_folder(path, self.files(charts), force=inputs.flag(force, "force"))
        return path / "index.html"
