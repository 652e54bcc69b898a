"""Our tables as a reader sees them: the columns to show, their titles and cells."""

import html
import re
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..base.words import (
    capitalised,
    first_few,
    number,
    percent,
    points,
    printable,
    signed,
    size_in_points,
    spoken,
)
from ..chance.metrics import SETTING, Metric
from ..chance.titles import (
    ENDS,
    figure_words,
    helper_words,
    is_a_size,
    question_words,
    title_of,
    with_unit,
)
from ..rules.settings import settings_words
from .captions import TOO_LONG_FOR_A_FLOAT, caption as caption, distinct as distinct
from .table import (
    BESIDE,
    METRICS,
    NOTE,
    SOME_CUT_OFF,
    UNSAID,
    flags_in,
    has_metrics,
    metrics_in,
    names_in,
)

ROWS_IN_A_CELL = 20
# The note under a table says what these columns hold.
NOTED = (
    "criticals",
    "trials",
    "seed",
    "weights",
    "averages",
    "cut_off",
    "roll",
    "helper_roll",
    "ranked_by",
)
# And these, if every row has the same.
NOTED_IF_SAME = ("scene", "rules", "helpers", "success_on")
# These serve only to read or to rank the rows.
FOR_US = ("is_chance", "shortfall")
# These classes stop a notebook from typesetting what stands between dollar signs.
AS_TYPED = "tex2jax_ignore mathjax_ignore"
# How a comparison's row shows its figures, as chances or as averages.
CHANCE_COLUMNS = {"old": percent, "new": percent, "change": points}
AVERAGE_COLUMNS = {"old": number, "new": number, "change": signed}


# How the text in these columns reads. It is made of keys, or is written for files.
TEXT_COLUMNS: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(("action", "check", "step", "fight", "subject", "raises"), spoken),
    "difficulty": spoken,
    "scenario": question_words,
    "situation": question_words,
    "metric": figure_words,
    "helpers": helper_words,
}


# The columns and their cells.


def cut_off_rows(table: pd.DataFrame, metric: Metric | None) -> "pd.Series[bool]":
    """The rows whose figure covers only the attempts up to max_attempts."""
    if not metric or not metric.can_be_cut_off:
        return pd.Series(False, table.index)
    if "cut_off" in table:
        return table["cut_off"].eq(True) & table[metric.name].notna()
    # Without that column, "at least" is true of every row.
    is_any_cut_off = any(SOME_CUT_OFF in flags for flags in flags_in(table))
    return pd.Series(is_any_cut_off, table.index)


def shown_columns(table: pd.DataFrame) -> list[Any]:
    metrics = metrics_in(table)
    hidden = [NOTE, *NOTED, *FOR_US]
    hidden += [name for name in NOTED_IF_SAME if len(distinct(table, name)) == 1]
    for name in metrics:
        hidden += [name + suffix for suffix in BESIDE]
    if has_metrics(table) or table.empty:
        hidden.append(METRICS)
    return [name for name in table if name in metrics or name not in hidden]


def titles_of(table: pd.DataFrame, columns: Sequence[Any]) -> list[str]:
    """What a reader sees at the head of each of these columns."""
    metrics = metrics_in(table)
    among = names_in(table)

    def title(name: str) -> str:
        figure, _, end = name.rpartition("_")
        if name not in metrics and figure in among and f"_{end}" in ENDS:
            whole = title_of(figure, metrics.get(figure), among)
            return f"{whole} ({ENDS[f'_{end}']})"
        metric = metrics.get(name)
        return with_unit(title_of(name, metric, among), metric)

    names = list(map(str, columns))
    titles = list(map(title, names))
    # Two that would read alike are told apart by their whole names.
    whole_names = [capitalised(spoken(name).replace(".", ": ")) for name in names]
    return [
        each if titles.count(each) == 1 else whole
        for each, whole in zip(titles, whole_names, strict=True)
    ]


def rows_of(
    table: pd.DataFrame,
    columns: list[Any],
    most: int,
    chances: Collection[str] = (),
    decimals: int = 2,
) -> list[tuple[str, ...]]:
    """The cells of the first rows.

    `chances` names more columns to show as percentages. A number of no known kind has
    so many `decimals`.
    """
    metrics = metrics_in(table)
    if "trials" in table:
        metrics = _metrics_beside(metrics) | metrics
    for name in chances:
        metrics[name] = Metric(name)
    first = table.head(most)
    cells = [_cells(first, name, metrics.get(name), decimals) for name in columns]
    return list(zip(*cells, strict=True))


def _metrics_beside(metrics: dict[str, Metric]) -> dict[str, Metric]:
    """The columns beside a sampled figure read as it does."""
    beside = {}
    for metric in metrics.values():
        for suffix in BESIDE:
            name = metric.name + suffix
            beside[name] = Metric(name, metric.unit, is_played=metric.can_be_cut_off)
    return beside


def _cells(
    table: pd.DataFrame, column: str, metric: Metric | None, decimals: int
) -> list[str]:
    values = table[column]
    if metric and is_a_size(column, names_in(table)):
        return [_size_cell(column, value) for value in values]
    if metric and metric.unit == SETTING:
        return [_setting_cell(value) for value in values]
    cut_offs = cut_off_rows(table, metric)
    cells = [
        _cell(value, metric, decimals, is_cut_off)
        for value, is_cut_off in zip(values, cut_offs, strict=False)
    ]
    if column in TEXT_COLUMNS and not pd.api.types.is_numeric_dtype(values):
        cells = list(map(TEXT_COLUMNS[column], cells))
    # In a comparison, each row says for itself whether it is a chance.
    if "is_chance" in table and table["is_chance"].dtype == bool:
        for row, is_chance in enumerate(table["is_chance"]):
            value = values.iloc[row]
            if column in CHANCE_COLUMNS and isinstance(value, float):
                show = CHANCE_COLUMNS if is_chance else AVERAGE_COLUMNS
                cells[row] = show[column](value)
            elif column == "metric" and not is_chance:
                cells[row] += " (average)"
    return cells


def _size_cell(column: str, size: float) -> str:
    if pd.isna(size):
        return "–"
    # A finding such as "can go on for ever" is grave with no chance at stake.
    if column == "size" and not size:
        return "not measured"
    return size_in_points(size)


def _setting_cell(value: Any) -> str:
    """As it is typed in a file."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return _cell(value, metric=None, decimals=2, is_cut_off=False)


def _cell(value: Any, metric: Metric | None, decimals: int, is_cut_off: bool) -> str:
    if isinstance(value, dict):
        return settings_words(value)
    if isinstance(value, tuple | list):
        return ", ".join(map(str, value)) or "nobody"
    if pd.isna(value):
        return "–"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if not isinstance(value, float):
        return str(value)
    if abs(value) >= TOO_LONG_FOR_A_FLOAT:
        return "unknown"
    if metric:
        return metric.show(value, is_cut_off=is_cut_off)
    return number(value, decimals)


# As HTML.


def as_html(
    table: pd.DataFrame, columns: list[Any], most: int, index: bool = False
) -> str:
    cells = pd.DataFrame(
        rows_of(table, columns, most, decimals=6),
        index=table.index[:most],
        columns=pd.Index(titles_of(table, columns), dtype=object),
    )
    with pd.option_context("display.max_colwidth", None):
        text = cells.to_html(index=index, border=0, justify="left", classes=AS_TYPED)
    return printable(re.sub("<(t[dh])>", r'<\1 style="text-align: left">', text))


def in_a_cell(table: pd.DataFrame) -> str | None:
    """The table for a notebook, or None to leave it to pandas.

    A whole table leaves to its caption what that can say. Picked columns all stay.
    """
    if table.empty and UNSAID in table.attrs:
        note = _escaped(caption(table))
        return f'<p class="{AS_TYPED}">There are no rows. {note}</p>'
    if table.empty or not _is_still_ours(table):
        return None
    notes = []
    most = len(table)
    most_for_pandas = pd.get_option("display.max_rows")
    if most_for_pandas and most > most_for_pandas:
        most = ROWS_IN_A_CELL
    if most < len(table):
        notes.append(f"The first {most} of {len(table):,} rows.")
    names: list[Any] = [name for name in table if name != "is_chance"]
    if has_metrics(table):
        names = _columns_in_a_cell(table)
        notes.append(caption(table, names))
    cells = as_html(table, names, most, index=True)
    note = f'<p class="{AS_TYPED}"><small>{_escaped(" ".join(notes))}</small></p>'
    return cells + note + _names_for_python(table, names)


def _names_for_python(table: pd.DataFrame, shown: list[Any]) -> str:
    """Folded away, since only someone who picks a column needs them."""
    text = f"In order: {', '.join(map(str, shown))}."
    others = [str(name) for name in table if name not in shown]
    if others:
        text += f" Not shown: {first_few(others, 60)}."
    return (
        f'<details class="{AS_TYPED}" style="font-size: smaller">'
        f"<summary>The columns' names in Python</summary>{_escaped(text)}</details>"
    )


def _columns_in_a_cell(table: pd.DataFrame) -> list[str]:
    """Those that hold something, and then the ends of their intervals."""
    names = [name for name in shown_columns(table) if table[name].notna().any()]
    ends = []
    for name in names:
        if isinstance(name, str):
            ends += [f"{name}_low", f"{name}_high"]
    return names + [end for end in ends if end in table]


def _is_still_ours(table: pd.DataFrame) -> bool:
    """A pivot, a count or a correlation may keep columns' names, but not meanings."""
    if table.columns.nlevels > 1 or not table.columns.is_unique:
        return False
    if table.columns.name or table.index.equals(table.columns):
        return False
    if has_metrics(table):
        return all(isinstance(each, str) for each in distinct(table, METRICS))
    if "is_chance" in table:
        return True
    # With no rows, no figure is ruled out by its values.
    figures = metrics_in(table).keys()
    return bool(figures) and figures == metrics_in(table.head(0)).keys()


def _escaped(text: str) -> str:
    return html.escape(printable(text))
