"""What a chart reads from a table besides its numbers: its panels and their words."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import pandas as pd

from ..base import inputs
from ..base.errors import SpacerError, shown, unknown
from ..base.words import counted, listed, spoken, spoken_setting
from ..chance.metrics import NAMED, POINTS, SETTING, Metric
from ..chance.titles import helper_words, is_a_size, question_words, title_of
from ..questions.reading import distinct
from ..questions.table import METRICS, metrics_in, names_in

Cell = Any  # one value of a table, as pandas gives it

# Rows that differ in these are never joined by a line.
ALWAYS_APART = ("rules", "action")
AXES = (
    "score",
    "helpers",
    "helper_count",
    "helper_score",
    "difficulty",
    "opponent",
    "bonus",
    "situation",
)
# A title gives each of these that all the rows share, after the action and settings.
IN_TITLES = ("score", "helper_count", "difficulty", "opponent", "bonus", "situation")


class PanelRows(NamedTuple):
    subtitle: str
    rows: pd.DataFrame


def chartable(table: object, *columns: str | None) -> pd.DataFrame:
    """A plain copy of a caller's table, which must have rows, and these columns."""
    needs = "This chart needs a table with some rows, such as a sweep"
    if not isinstance(table, pd.DataFrame):
        raise SpacerError(f"{needs}, not {shown(type(table).__name__)}.")
    if table.empty:
        raise SpacerError(f"{needs}, not an empty one.")
    require_columns(table, *columns)
    # A chart filters its table many times, which is quickest with no attrs.
    categories = table.select_dtypes("category").columns
    copy = pd.DataFrame(table).astype(dict.fromkeys(categories, object))
    copy = copy.reset_index(drop=True)
    if METRICS not in copy:
        copy[METRICS] = table.attrs.get(METRICS, "")
    return copy


def require_columns(table: pd.DataFrame, *columns: str | None) -> None:
    for column in columns:
        if column is not None and column not in table.columns:
            raise unknown("column", column, map(str, table.columns))


def require_result(result: object, kind: type, *, of: str) -> None:
    """`of` is the function that gives that kind."""
    if not isinstance(result, kind):
        given = shown(type(result).__name__)
        raise SpacerError(f"Give the result of {of}(...), not {given}.")


def top_rows(table: pd.DataFrame, top: int) -> tuple[pd.DataFrame, str]:
    """The first rows, and how a caption starts if they are not all."""
    first = table.head(inputs.whole(top, "top", 1, 100))
    if len(first) == len(table):
        return first, ""
    return first, f"The first {len(first)} of {len(table):,} rows. "


def metric_of(table: pd.DataFrame, column: str) -> Metric:
    """With the column's title. One that the table says nothing of has no unit."""
    known = metrics_in(table, [column]).get(column)
    among = names_in(table)
    heading = title_of(column, known, among)
    metric = known or Metric(column, unit="")
    if known and is_a_size(column, among):
        metric = metric._replace(unit=POINTS)
    return metric if heading == metric.title else metric._replace(heading=heading)


def _settings(table: pd.DataFrame) -> list[str]:
    """The columns that hold the values of a setting."""
    usual = (*AXES, *NAMED)
    others = [name for name in table if "." in str(name) or name not in usual]
    metrics = metrics_in(table, others)
    return [name for name, metric in metrics.items() if metric.unit == SETTING]


def _panel_columns(
    table: pd.DataFrame, shown_as: Sequence[str], metrics: Sequence[str]
) -> list[str]:
    """The columns that tell apart rows which those on show do not."""

    @cache
    def codes(column: str) -> list[int]:
        numbers, _ = table[column].factorize()
        return list(numbers.tolist())

    def group_count(columns: list[str]) -> int:
        return len(set(zip(*map(codes, columns), strict=True)))

    keys = list(shown_as)
    for column in (*ALWAYS_APART, *_settings(table), *AXES, "criticals"):
        if column not in table or column in shown_as or column in metrics:
            continue
        is_kept_apart = column in ALWAYS_APART and table[column].nunique() > 1
        if is_kept_apart or group_count([*keys, column]) > group_count(keys):
            keys.append(column)
    if group_count([*keys, *metrics]) > group_count(keys):
        raise SpacerError(
            f"Some rows have the same {listed(keys)} but other figures. "
            "Pick one of each."
        )
    return keys[len(shown_as) :]


def split(
    table: pd.DataFrame, shown_as: Sequence[str], metrics: Sequence[str]
) -> list[PanelRows]:
    """A panel for each value of whatever varies besides the columns on show."""
    columns = _panel_columns(table, shown_as, metrics)
    table = table.drop_duplicates([*shown_as, *columns])
    if not columns:
        return [PanelRows("", table)]
    parts = []
    for values, rows in table.groupby(columns, sort=False, dropna=False):
        subtitle = ", ".join(map(words, columns, values))
        parts.append(PanelRows(subtitle, rows))
    return parts


def words(column: str, value: Cell) -> str:
    """One value of a column, as a legend or a title says it."""
    if pd.isna(value) or value == "":
        return "as usual" if column == "situation" else f"no {spoken_setting(column)}"
    match column:
        case "helper_count":
            return counted(int(value), "helper") if value else "alone"
        case "advantage" | "disadvantage":
            return column if value else f"no {column}"
        case "helpers":
            return f"helpers: {helper_words(str(value))}"
        case "rules" | "criticals":
            return str(value)
        case "situation":
            return question_words(str(value))
        case "action":
            return spoken(value)
    return f"{spoken_setting(column)} {plain(value)}"


def plain(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def title(table: pd.DataFrame, subject: str, shown_as: Sequence[str]) -> str:
    """The subject, and then what all the rows have in common."""
    common = []
    for column in ("action", *_settings(table), *IN_TITLES):
        if column in shown_as or column not in table:
            continue
        if table[column].nunique(dropna=False) == 1:
            common += [words(column, value) for value in distinct(table, column)]
    return f"{subject}: {', '.join(common)}" if common else subject
