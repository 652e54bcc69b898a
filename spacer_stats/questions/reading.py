"""Our tables as a reader sees them: the columns to show, their cells, the caption."""

import html
import re
from collections.abc import Collection, Hashable, Sequence
from typing import Any

import pandas as pd

from ..base.words import first_few, number, percent, points, printable
from ..chance.degrees import CRITICALS
from ..chance.metrics import SETTING, Metric
from ..rules.loading import settings_words
from .table import (
    ANY_TRY,
    BESIDE,
    EXACT,
    FIRST_TRY,
    METRICS,
    NOTE,
    SAMPLED,
    SOME_CUT_OFF,
    UNSAID,
    flags_in,
    has_metrics,
    metrics_in,
)

MOST_TEAMS_NAMED = 4
ROWS_IN_A_CELL = 20
# A float this large has lost its last digits, as a long seed does if it is read back
# from a file beside blanks.
TOO_LONG_FOR_A_FLOAT = 2**53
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
# A table with one of these columns is of a scene.
OF_A_SCENE = ("scene", "step", "fight", "character")
# These classes stop a notebook from typesetting what stands between dollar signs.
AS_TYPED = "tex2jax_ignore mathjax_ignore"
TRIES = {
    FIRST_TRY: "Success is for the first try.",
    ANY_TRY: "Played out: success on any try counts.",
}
# How a comparison's row shows its figures, if it says that they are chances.
CHANCE_COLUMNS = {"old": percent, "new": percent, "change": points}


def distinct(table: pd.DataFrame, column: str) -> list[Any]:
    """Each value in a column once, leaving out the blanks."""
    if table.empty:
        unsaid = table.attrs.get(UNSAID, {}).get(column)
        return [unsaid] if unsaid else []
    if column not in table:
        return []
    return [value for value in table[column].dropna().unique() if value != ""]


# The caption.


def caption(table: pd.DataFrame, shown: Collection[Any] = (), sampled: str = "") -> str:
    """`shown` are the columns on show, and `sampled` says how a chart draws them."""
    metrics = metrics_in(table)
    settings = [name for name, each in metrics.items() if each.unit == SETTING]
    parts = [
        _labelled("Scene", distinct(table, "scene")),
        _labelled("Rules", distinct(table, "rules")),
        _criticals_words(table, metrics, shown),
        _labelled("Settings that vary", settings),
        _labelled("Helpers", _teams(table)),
    ]
    # A designer's own figure may go by the name of one of our columns.
    if "weights" not in metrics:
        parts.append(_labelled("Checks", distinct(table, "weights")))
    parts.append(_tries_words(table, metrics, shown))
    parts += _method_words(table, sampled)
    if NOTE not in metrics:
        parts += [str(note) for note in distinct(table, NOTE)]
    return " ".join(part for part in parts if part)


def _labelled(label: str, values: Sequence[object]) -> str:
    if not values:
        return ""
    joined = "; ".join(map(str, values))
    return f"{label}: {joined}."


def _criticals_words(
    table: pd.DataFrame, metrics: dict[str, Metric], shown: Collection[Hashable]
) -> str:
    if set(CRITICALS).isdisjoint(shown or table.columns):
        return ""
    is_titled = any(metrics[name].heading for name in CRITICALS if name in metrics)
    label = "Degrees" if is_titled else "Criticals"
    return _labelled(label, distinct(table, "criticals"))


def _teams(table: pd.DataFrame) -> list[str]:
    """The teams of helpers by name or, if they are many, in a few words."""
    has_teams = "helper_count" in table and "helpers" in table
    helped = table[table["helper_count"] > 0] if has_teams else table.iloc[:0]
    teams = distinct(helped, "helpers")
    if not teams:
        return ["none"] if has_teams and distinct(table, "helpers") else []
    if len(teams) <= MOST_TEAMS_NAMED and not isinstance(teams[0], tuple):
        return teams
    if all(str(team).startswith("score") for team in teams):
        scores = distinct(helped, "helper_score")
        if scores:
            return [f"scores {min(scores)} to {max(scores)}"]
    return ["mixed teams"]


def _tries_words(
    table: pd.DataFrame, metrics: dict[str, Metric], shown: Collection[str]
) -> str:
    tries = distinct(table, "success_on")
    on_show = [metrics[name] for name in shown if name in metrics]
    is_all_played = on_show and all(each.is_played for each in on_show)
    if len(tries) != 1 or is_all_played:
        return ""
    return TRIES.get(tries[0], "")


def _method_words(table: pd.DataFrame, sampled: str) -> list[str]:
    """Whether the figures are exact, or how they were sampled."""
    trials = distinct(table, "trials")
    if trials:
        counts = " or ".join(f"{int(count):,}" for count in trials)
        seeds = " or ".join(map(_seed_words, distinct(table, "seed")))
        is_scene = any(name in table for name in OF_A_SCENE)
        unit = "trials" if is_scene else "trials a team"
        parts = [f"{counts} {unit}, seed {seeds}.", sampled]
        if table["trials"].isna().any():
            parts.append("Rows with no trials are exact.")
        return parts
    flags = flags_in(table)
    if any(SAMPLED in each for each in flags):
        return ["Sampled."]
    if "rules" in table and all(EXACT in each for each in flags):
        return ["Exact."]
    return []


def _seed_words(seed: float) -> str:
    if isinstance(seed, float) and seed >= TOO_LONG_FOR_A_FLOAT:
        return "unknown"
    return str(int(seed))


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
    hidden = [NOTE, *NOTED, "is_chance"]
    hidden += [name for name in NOTED_IF_SAME if len(distinct(table, name)) == 1]
    for name in metrics:
        hidden += [name + suffix for suffix in BESIDE]
    if has_metrics(table) or table.empty:
        hidden.append(METRICS)
    return [name for name in table if name in metrics or name not in hidden]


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
    cut_offs = cut_off_rows(table, metric)
    cells = [
        _cell(value, metric, decimals, is_cut_off)
        for value, is_cut_off in zip(values, cut_offs, strict=False)
    ]
    # In a comparison, each row says for itself whether it is a chance.
    is_comparison = "is_chance" in table and table["is_chance"].dtype == bool
    if is_comparison and column in CHANCE_COLUMNS:
        show = CHANCE_COLUMNS[column]
        is_chance = table["is_chance"].tolist()
        for row, value in enumerate(values):
            if is_chance[row] and isinstance(value, float):
                cells[row] = show(value)
    return cells


def _cell(value: Any, metric: Metric | None, decimals: int, is_cut_off: bool) -> str:
    if isinstance(value, dict):
        return settings_words(value)
    if isinstance(value, tuple | list):
        return ", ".join(map(str, value)) or "nobody"
    if pd.isna(value):
        return "–"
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
        columns=pd.Index(columns, dtype=object),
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
    names = list(table.columns)
    if has_metrics(table):
        names = _columns_in_a_cell(table)
        others = [str(name) for name in table if name not in names]
        notes.append(caption(table, names))
        notes.append(f"Not shown: {first_few(others)}." if others else "")
    cells = as_html(table, names, most, index=True)
    note = _escaped(" ".join(notes))
    return f'{cells}<p class="{AS_TYPED}"><small>{note}</small></p>'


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
