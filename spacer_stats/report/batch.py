"""Many reports in one go."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from .. import balance
from ..balance.suite import Suite
from ..base import inputs, limits
from ..base.errors import SpacerError
from ..base.files import PathLike, as_path, blaming, guarding_inputs
from ..base.words import Readable
from ..base.workers import farmed_out
from ..rules import Character, Rules, RulesLike, load_rules
from ..rules.characters import require_one_meaning
from ..rules.party import read_party
from ..scenes.scene import Recipe, Scene
from .document import Report, chart_kinds
from .folders import slug, write_folder
from .side_by_side import Entry, side_by_side
from .sliders.sliders import sliders_of
from .standard import rules_for, scenes_under, standard_report


@dataclass(frozen=True, repr=False)
class Batch(Readable):
    """What `write_reports` wrote, and what it could not.

    Attributes:
        index: The page to open, or None if it could not be written.
        pages: The page of each report.
        failures: Why any report is missing.
        seed: The number that gives the same reports again.
        passed_over: What the party's file holds that was not used.

    Example:
        >>> import spacer_stats as ss
        >>> batch = ss.write_reports("no_such_file.toml", "meeting")
        >>> batch.pages, len(batch.failures)
        ([], 1)
    """

    index: Path | None
    pages: list[Path]
    failures: list[str]
    seed: int
    passed_over: list[str]

    def lines(self) -> list[str]:
        """A line for each page that was written, and for each failure."""
        written = list(self.pages)
        if self.index and self.index not in written:
            written.append(self.index)
        lines = [f"Wrote {page}" for page in written]
        return lines + [f"Failed: {failure}" for failure in self.failures]


class _Order(NamedTuple):
    """All that one report needs.

    A worker reads and writes no files, so it may be on another machine.
    """

    folder: str
    rules: Rules
    party: tuple[Character, ...]
    checked: balance.BalanceCheck | None
    scenes: list[Recipe]


def _make(order: _Order, charts: list[str], **options: Any) -> dict[str, bytes]:
    report = standard_report(
        order.rules,
        party=order.party,
        balance=order.checked,
        scenes=map(Scene, order.scenes),
        **options,
    )
    return report.files(charts)


@guarding_inputs()
def write_reports(
    rule_sets: RulesLike | Iterable[RulesLike],
    out: PathLike,
    *,
    executor: Executor | None = None,
    party: PathLike | None = None,
    suite: PathLike | None = None,
    scenes: PathLike | Iterable[PathLike] = (),
    overrides: Mapping[str, Any] | None = None,
    vary: Mapping[str, Any] | None = None,
    charts: str | Iterable[str] | None = None,
    force: bool = False,
    **sampling: Any,
) -> Batch:
    """Write the standard report of each rule set, and a page that compares them.

    If one rule set fails, the others are still written.

    Args:
        rule_sets: One rule set or several: shipped names, files or `Rules`.
        out: The folder to write in. Several reports get a folder each inside it.
        executor: A `concurrent.futures.Executor`, to make several reports at once.
        party: A party's file, for a section on who should do what.
        suite: A balance suite's file, for a section on its targets.
        scenes: A scene's file, or several, for a section on each.
        overrides: Settings to change in every rule set, as for `load_rules`.
        vary: The values to try for up to four dotted keys, for a slider each.
        charts: "svg", "png" or both, to write each chart as a file too.
        force: True to replace files that were edited since the last report.
        **sampling: `trials` or `precision`, `seed` and `threads`, as for `Report`.

    Returns:
        A `Batch`: the pages, and why any is missing.

    Example:
        >>> import spacer_stats as ss
        >>> batch = ss.write_reports("deadstar", "meeting", trials=1000, seed=1)
        >>> batch.index.as_posix(), batch.failures
        ('meeting/index.html', [])
    """
    sources = inputs.some(rule_sets, "rule_sets", limits.REPORTS)
    out = as_path(out, "The folder for reports")
    kinds = chart_kinds(charts)
    vary = dict(sliders_of(vary))
    if executor:
        sampling.setdefault("threads", 1)  # its workers already fill the cores
    index = Report("Rule sets side by side", **sampling)
    loaded_suite = None if suite is None else balance.load_suite(suite)
    scenes = inputs.several(scenes, "scenes")

    orders = []
    failures = []
    passed_over = []
    for source, folder in zip(sources, _folders(sources), strict=True):
        try:
            rules = load_rules(source, overrides)
            # Where the caller names no rules, a suite or a scene keeps its own.
            named = None if source is None and not overrides else rules
            members: tuple[Character, ...] = ()
            with blaming(f"Under {rules.name}") if named else nullcontext():
                played = scenes_under(scenes, named)
            # A party and a suite are written for the default rules, unless told.
            if party is None and suite is None:
                rules = rules_for(played, named)
            with blaming(f"Under {rules.name}"):
                if party is not None:
                    members, unused = read_party(party, rules)
                    passed_over += unused
                checked = _balance_check(loaded_suite, rules, named)
            recipes = [scene.portable for scene in played]
            orders.append(_Order(folder, rules, members, checked, recipes))
        except SpacerError as error:
            failures.append(str(error))
    everyone = chain.from_iterable(order.party for order in orders)
    require_one_meaning(everyone, [order.rules for order in orders])

    force = inputs.flag(force, "force")
    make = partial(_make, charts=kinds, vary=vary, **index.sampling)
    written = []
    with farmed_out(make, orders, executor, "Writing reports") as results:
        for order, get_files in results:
            try:
                with blaming(f"The report of {order.rules.name}"):
                    write_folder(out / order.folder, get_files(), force=force)
                written.append(Entry(order.folder, order.rules, order.checked))
            except SpacerError as error:
                failures.append(str(error))

    to_open = out / "index.html" if written else None
    if written and len(sources) > 1:
        try:
            side_by_side(index, written, failures).write(out, force=force)
        except SpacerError as error:
            failures.append(str(error))
            to_open = None
    return Batch(
        index=to_open,
        pages=[out / entry.folder / "index.html" for entry in written],
        failures=failures,
        seed=index.seed,
        passed_over=list(dict.fromkeys(passed_over)),
    )


def _balance_check(
    suite: Suite | None, rules: Rules, named: Rules | None
) -> balance.BalanceCheck | None:
    if suite is None:
        return None
    return balance.check(suite, rules if suite.names_rules else named)


def _folders(sources: list[RulesLike]) -> list[str]:
    """A folder's name for each rule set. A lone one needs none."""
    if len(sources) == 1:
        return [""]
    folders: list[str] = []
    for source in sources:
        if isinstance(source, Rules | None):
            name = load_rules(source).name
        else:
            name = Path(str(source)).stem
        folders.append(slug(name, folders))
    return folders
