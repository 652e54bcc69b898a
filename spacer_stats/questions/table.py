"""The one kind of table: a DataFrame that says, in a column, what each figure is.

A column survives filtering, `pd.concat` and a CSV file, where a table's attrs would be
lost. A copy goes in the attrs all the same, for when only a few columns are picked. A
column that neither names is plain numbers.

The text in that column is the table's legend, such as
"exact; chance: success=Hit, failure; played average: attempts". It has flags, and then
the figures of each unit, with any heading that is the designer's own.
"""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd

from ..base.errors import SpacerError
from ..chance.metrics import AVERAGE, NAMED, SETTING, Metric, merged
from ..checks.rulings import crit_reading
from ..engines.sampling import Sampling
from ..rules import Rules

# The column that holds the legend.
METRICS = "metrics"
# A sentence for the caption, the same in every row.
NOTE = "note"
# With no rows to hold them, the texts for the caption go in the attrs under this name.
UNSAID = "unsaid"
# In the attrs of a table for a rulebook, whose files have its caption once.
FOR_PRINT = "for print"
# A legend's flags.
EXACT = "exact"
SAMPLED = "sampled"
SOME_CUT_OFF = "some cut off"
# In a legend, this goes before the unit of figures that cover the retries too.
PLAYED_PREFIX = "played "
# The marks that divide a legend are written in a name as they are in a web address.
ESCAPES = str.maketrans({mark: f"%{ord(mark):02X}" for mark in "%,;:="})
# The suffixes of the columns that stand beside a sampled figure.
BESIDE = ("_low", "_high", "_exact")
# What `success_on` says of an action whose failure may be tried again.
FIRST_TRY = "first try"
ANY_TRY = "any try"
# What this version of pandas keeps text in.
TEXT: Any = pd.Series([""]).dtype


class Table(pd.DataFrame):
    """A DataFrame that reads well in a cell, and whose legend follows a renaming."""

    def __repr__(self) -> str:
        with (
            pd.option_context("display.max_colwidth", None),
            pd.option_context("display.unicode.east_asian_width", True),
        ):
            return super().__repr__()

    def _repr_html_(self) -> str | None:
        from .reading import in_a_cell

        with pd.option_context("display.max_colwidth", None):
            return in_a_cell(self) or super()._repr_html_()  # type: ignore[misc]

    @property
    def _constructor(self) -> type["Table"]:
        """What pandas makes its results with, so that they are Tables too."""
        return Table

    def __finalize__(
        self, other: object, method: str | None = None, **more: Any
    ) -> "Table":
        table: Table = super().__finalize__(other, method, **more)  # type: ignore[misc]
        # A merge renames columns behind our back, and may put another table's under
        # the same name.
        if method == "merge":
            table.attrs.pop(METRICS, None)
            if has_metrics(table):
                del table[METRICS]
        return table

    def rename(self, *given: Any, **named: Any) -> Any:
        before = list(self.columns)
        result = super().rename(*given, **named)
        table = self if result is None else result  # it is None with inplace=True
        new_names = dict(zip(before, table.columns, strict=True))

        def renamed(legend: str) -> str:
            return _renamed(legend, new_names)

        if METRICS in table.attrs:
            table.attrs[METRICS] = renamed(table.attrs[METRICS])
        if has_metrics(table):
            table[METRICS] = table[METRICS].map(renamed, na_action="ignore")
        return result


# Writing and reading a legend.


def _legend(metrics: Iterable[Metric], flags: Iterable[str]) -> str:
    entries_by_kind: dict[str, list[str]] = {}
    for metric in metrics:
        kind = PLAYED_PREFIX + metric.unit if metric.is_played else metric.unit
        entries_by_kind.setdefault(kind, []).append(_entry(metric))
    parts = list(flags)
    for kind, entries in entries_by_kind.items():
        parts.append(f"{kind}: {', '.join(entries)}")
    return "; ".join(parts)


def _entry(metric: Metric) -> str:
    entry = metric.name.translate(ESCAPES)
    usual_heading = NAMED[metric.name].heading if metric.name in NAMED else ""
    if metric.heading and metric.heading != usual_heading:
        entry += "=" + metric.heading.translate(ESCAPES)
    return entry


def _flags(legend: str) -> list[str]:
    return [part for part in legend.split("; ") if part and ": " not in part]


@lru_cache(maxsize=256)
def _metrics(legend: str) -> list[Metric]:
    metrics = []
    for part in legend.split("; "):
        if ": " in part:
            kind, _, entries = part.partition(": ")
            metrics += [_metric(kind, entry) for entry in entries.split(", ")]
    return metrics


def _metric(kind: str, entry: str) -> Metric:
    name, _, heading = map(unquote, entry.partition("="))
    unit = kind.removeprefix(PLAYED_PREFIX)
    is_played = kind.startswith(PLAYED_PREFIX)
    metric = NAMED.get(name)
    if not metric or metric.unit != unit or metric.is_played != is_played:
        metric = Metric(name, unit, is_played=is_played)
    if heading:
        return metric._replace(heading=heading)
    return metric


def _renamed(legend: str, new_names: Mapping[str, Hashable]) -> str:
    metrics = []
    for metric in _metrics(legend):
        name = new_names.get(metric.name)
        if not isinstance(name, str):
            continue
        if name == metric.name:
            metrics.append(metric)
        else:
            metrics.append(metric._replace(name=name, heading=""))
    return _legend(metrics, _flags(legend))


# What a table says of itself.


def has_metrics(table: pd.DataFrame) -> bool:
    """Whether it has our `metrics` column, and not one of the user's by that name."""
    for text in table.get(METRICS, ()):
        if isinstance(text, str) and text.partition("; ")[0] in (EXACT, SAMPLED):
            return True
    return False


def _legends(table: pd.DataFrame) -> list[object]:
    """One for each table that went into this one. Rows from elsewhere have a blank."""
    if has_metrics(table):
        return list(table[METRICS].unique())
    return [table.attrs.get(METRICS, "")]


def flags_in(table: pd.DataFrame) -> list[list[str]]:
    """The flags of each table that went into this one."""
    return [_flags(each) if isinstance(each, str) else [] for each in _legends(table)]


def names_in(table: pd.DataFrame) -> set[str]:
    """Its columns, and the figures that it had before any were picked."""
    names = set(map(str, table.columns))
    for legend in _legends(table):
        if isinstance(legend, str):
            names.update(metric.name for metric in _metrics(legend))
    return names


def metrics_in(
    table: pd.DataFrame, columns: Collection[Hashable] | None = None
) -> dict[str, Metric]:
    """What the table says of these columns, or of all.

    A column counts only if every row that has a figure in it says what that is.
    """
    legends = _legends(table)
    said: list[Metric] = []
    legends_naming: dict[str, set[str]] = {}
    for legend in legends:
        if isinstance(legend, str):
            for metric in _metrics(legend):
                said.append(metric)
                legends_naming.setdefault(metric.name, set()).add(legend)
    names = list(table.columns)
    wanted = names if columns is None else columns
    found = {}
    for name, metric in merged(said).items():
        if name not in wanted or names.count(name) != 1:
            continue
        if metric.unit == SETTING:
            found[name] = metric
            continue
        values = table[name]
        naming = legends_naming[name]
        if len(naming) < len(legends):
            is_explained = table[METRICS].isin(naming) | values.isna()
            if not is_explained.all():
                continue
        if _could_be(metric, values):
            found[name] = metric
    return found


def _could_be(metric: Metric, values: "pd.Series[float]") -> bool:
    is_numbers = values.dtype.kind in "fi"
    if not is_numbers:
        return False
    # Above 1, somebody has since added the chances up, or multiplied them by 100.
    return not (metric.is_percentage and values.gt(1 + 1e-9).any())


# Making a table.


def table_of(
    metrics: Iterable[Metric],
    *parts: Mapping[str, Any],
    sampling: Sampling | None = None,
) -> Table:
    """The columns of each part in turn, then the legend, and how they were sampled."""
    about = _about(list(metrics), parts, sampling)
    columns = _joined([*parts, about])
    # A single value, or None, stands for every row.
    rows = max(
        len(each)
        for each in columns.values()
        if each is not None and not np.isscalar(each)
    )
    # Plain text, because `fillna(0)` raises on a column of categories.
    for name, text in about.items():
        columns[name] = pd.array([text], dtype=TEXT).repeat(rows)
    if sampling:
        # Joined to exact rows, plain integers would turn into floats, which cannot
        # hold every seed.
        columns["trials"] = pd.array(np.full(rows, sampling.trials), dtype="Int64")
        columns["seed"] = pd.array(np.full(rows, sampling.seed), dtype="Int64")
    table = Table(columns, pd.RangeIndex(rows), copy=False)
    table.attrs[METRICS] = about[METRICS]
    if not rows:
        given = _joined(parts)
        texts = {name: each for name, each in given.items() if isinstance(each, str)}
        table.attrs[UNSAID] = texts
    return table


def _about(
    metrics: list[Metric],
    parts: Sequence[Mapping[str, Any]],
    sampling: Sampling | None,
) -> dict[str, str]:
    """The columns that say what the figures are."""
    flags = [SAMPLED if sampling else EXACT]
    if any(np.any(part.get("cut_off", False)) for part in parts):
        flags.append(SOME_CUT_OFF)
    about = {METRICS: _legend(metrics, flags)}
    if any(each.is_played for each in metrics):
        averages = [each.name for each in metrics if each.unit == AVERAGE]
        about["averages"] = ", ".join(averages)
    return about


def _joined(parts: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for part in parts:
        for name, values in part.items():
            if name in columns:
                raise SpacerError(
                    f"This table needs a column called {name!r} for itself. "
                    "Rename it in the rules."
                )
            columns[name] = values
    return columns


def with_figure(table: Table, metric: Metric, values: Any, place: int) -> Table:
    """Add a column to a table that `table_of` has just made."""
    table.insert(place, metric.name, values)
    old = table.attrs[METRICS]
    legend = _legend([*_metrics(old), metric], _flags(old))
    table[METRICS] = legend
    table.attrs[METRICS] = legend
    return table


def provenance(rules: Rules) -> dict[str, str]:
    return {"rules": rules.name, "criticals": crit_reading(rules)}


def titled(metrics: Iterable[Metric], rule_sets: Sequence[Rules]) -> list[Metric]:
    """Under the designer's own titles for the degrees, if all the rule sets agree."""
    first, *others = rule_sets
    titles = first.chance_titles
    if any(each.chance_titles != titles for each in others):
        return list(metrics)
    return [
        each._replace(heading=titles[each.name]) if each.name in titles else each
        for each in metrics
    ]
