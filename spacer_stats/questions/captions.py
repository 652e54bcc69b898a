"""The note under a table or a chart: whose rules, which team, and how it was made."""

from collections.abc import Collection, Hashable, Sequence
from typing import Any

import pandas as pd

from ..base.words import listed, setting_title, spoken
from ..chance.degrees import CRITICALS
from ..chance.metrics import SETTING, Metric
from ..chance.titles import helper_words
from ..checks.rulings import reading_words
from .table import (
    ANY_TRY,
    EXACT,
    FIRST_TRY,
    NOTE,
    SAMPLED,
    UNSAID,
    flags_in,
    metrics_in,
)

MOST_TEAMS_NAMED = 4
# A float this large has lost its last digits, as a long seed does if it is read back
# from a file beside blanks.
TOO_LONG_FOR_A_FLOAT = 2**53
# A table with one of these columns is of a scene.
OF_A_SCENE = ("scene", "step", "fight", "character", "has_moved")
TRIES = {
    FIRST_TRY: "Success is for the first try.",
    ANY_TRY: "Played out: success on any try counts.",
}
# What a column on show needs said, beyond its title.
EXPLAINED = {
    "verdict": (
        "At a difficulty where help neither pays nor hurts, it may still add or cost "
        "less than a point. A point is as from 50% to 51%."
    ),
    "break_even": "The break-even difficulty counts any loss, however small.",
    "left_without_success": (
        "Under an ending's name is the chance that the scene ends so at that step."
    ),
}
BETWEEN_THE_ENDS = (
    "A true figure is between its low end and its high end 19 times in 20."
)


def distinct(table: pd.DataFrame, column: str) -> list[Any]:
    """Each value in a column once, leaving out the blanks."""
    if table.empty:
        unsaid = table.attrs.get(UNSAID, {}).get(column)
        return [unsaid] if unsaid else []
    if column not in table:
        return []
    return [value for value in table[column].dropna().unique() if value != ""]


def caption(table: pd.DataFrame, shown: Collection[Any] = (), sampled: str = "") -> str:
    """`shown` are the columns on show, and `sampled` says how a chart draws them."""
    metrics = metrics_in(table)
    settings = [
        setting_title(name)
        for name, each in metrics.items()
        if each.unit == SETTING and name not in shown
    ]
    parts = [
        _labelled("Scene", distinct(table, "scene")),
        _labelled("Rules", distinct(table, "rules")),
        _criticals_words(table, metrics, shown),
        _labelled("Settings that vary", settings),
        _labelled("Helpers", _teams(table)),
    ]
    # A designer's own figure may go by the name of one of our columns.
    if "weights" not in metrics:
        checks = [spoken(str(each)) for each in distinct(table, "weights")]
        parts.append(_labelled("Checks", checks))
    parts.append(_tries_words(table, metrics, shown))
    parts += _method_words(table, sampled)
    parts += _explanations(table, metrics, shown)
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
    readings = [str(each) for each in distinct(table, "criticals")]
    if len(readings) <= 1:
        return _labelled(label, list(map(reading_words, readings)))
    return " ".join(_whose_reading(table, label, each) for each in readings)


def _whose_reading(table: pd.DataFrame, label: str, reading: str) -> str:
    """Of several readings, each says which rule sets, or else actions, have it."""
    has_it = table["criticals"] == reading
    whose = "in some rows"
    for column, word in (("action", "in"), ("rules", "under")):
        own = distinct(table[has_it], column)
        if own and set(own).isdisjoint(distinct(table[~has_it], column)):
            names = map(spoken, own) if column == "action" else own
            whose = f"{word} {listed(names)}"
    return f"{label} {whose}: {reading_words(reading)}."


def _explanations(
    table: pd.DataFrame, metrics: dict[str, Metric], shown: Collection[Hashable]
) -> list[str]:
    is_explained = "worst_loss" in metrics or "step" in table
    parts = [EXPLAINED[name] for name in EXPLAINED if is_explained and name in shown]
    if any(f"{name}_low" in shown for name in metrics):
        parts.append(BETWEEN_THE_ENDS)
    return parts


def _teams(table: pd.DataFrame) -> list[str]:
    """The teams of helpers by name or, if they are many, in a few words."""
    if "helper_count" not in table or "helpers" not in table:
        return []
    helped = table[table["helper_count"] > 0]
    teams = distinct(helped, "helpers")
    if not teams:
        # The rules of a game with no help have no words for a team.
        return ["none"] if distinct(table, "helpers") else []
    if len(teams) <= MOST_TEAMS_NAMED and not isinstance(teams[0], tuple):
        return [helper_words(str(team)) for team in teams]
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
