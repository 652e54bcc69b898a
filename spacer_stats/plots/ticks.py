"""Ticking an axis with a column's values, and a score with the die that it rolls."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axis import Axis, XAxis

from ..chance.titles import title_of
from ..questions.reading import distinct
from .frame import panel_width
from .panels import Cell, plain
from .style import name_ticks, short, whole_axis

# For a column of scores, the column that says what each rolls.
ROLLS = {"score": "roll", "helper_score": "helper_roll"}
# Longer dice would print over each other.
LONGEST_DIE = 8
MOST_TICKS_DOWN = 20


def value_ticks(
    axis: Axis, table: pd.DataFrame, column: str, places: Sequence[Cell] | None = None
) -> str:
    """Tick an axis with a column's values, and return its label.

    `places` lists the values if they are drawn at 0, 1, 2 and so on, not to scale.
    """
    dice = _dice_by_score(table, column)
    if dice:
        _tick_scores(axis, dice, table, column, places)
        return f"{title_of(column)} and modifier"
    if places is None:
        whole_axis(axis)
    else:
        _tick_evenly(axis, places)
    return title_of(column)


def _dice_by_score(table: pd.DataFrame, column: str) -> dict[Cell, str]:
    """It is empty unless each score has one modifier, short enough to print."""
    roll_column = ROLLS.get(column, "")
    if not distinct(table, roll_column):
        return {}
    dice = {}
    pairs = dict.fromkeys(zip(table[column], table[roll_column], strict=True))
    for score, roll in pairs:
        # A roll is the base die, a space, and the modifier.
        _, _, modifier = str(roll).partition(" ")
        if score in dice or len(modifier) > LONGEST_DIE:
            return {}
        dice[score] = modifier or "none"
    return dice


def _first_of_each_die(scores: Sequence[Cell], dice: dict[Cell, str]) -> list[Cell]:
    firsts = [scores[0]]
    for score in scores[1:]:
        if dice[score] != dice[firsts[-1]]:
            firsts.append(score)
    return firsts


def _tick_scores(
    axis: Axis,
    dice: dict[Cell, str],
    table: pd.DataFrame,
    column: str,
    places: Sequence[Cell] | None,
) -> None:
    if places is None:
        scores = sorted(distinct(table, column))
        place_of = {score: score for score in scores}
        length = scores[-1] - scores[0]
    else:
        scores = list(places)
        place_of = {score: place for place, score in enumerate(scores)}
        length = len(scores)

    is_across = isinstance(axis, XAxis)
    inches = panel_width(axis.axes)
    most = 3 * inches if is_across else MOST_TICKS_DOWN
    if len(scores) > most:
        scores = _first_of_each_die(scores, dice)

    letters = max(4, *(len(dice[score]) for score in scores))
    labels_that_fit = inches / (0.083 * letters) if is_across else 22
    least_gap = length / labels_that_fit
    kept: list[Cell] = []
    for score in reversed(scores):
        if not kept or place_of[kept[-1]] - place_of[score] >= least_gap:
            kept.append(score)

    form = "{}\n{}" if is_across else "{} ({})"
    labels = [form.format(plain(each), dice[each].replace("-", "−")) for each in kept]
    name_ticks(axis, [place_of[score] for score in kept], labels)
    axis.set_tick_params(labelsize=8.3)


def _tick_evenly(axis: Axis, values: Sequence[Cell]) -> None:
    most = MOST_TICKS_DOWN
    if isinstance(axis, XAxis):
        most = int(3.6 * panel_width(axis.axes)) or 1
    stride = (len(values) - 1) // most + 1
    labels = [short(plain(value), 18) for value in values[::stride]]
    name_ticks(axis, range(0, len(values), stride), labels)
