"""A GM screen: one figure by score and difficulty, as a rulebook prints it."""

from typing import Any

import numpy as np
import pandas as pd

from ..base import inputs
from ..base.errors import SpacerError
from ..base.words import whole_percent
from ..chance.metrics import CHANCES, PLAYED, Metric
from ..checks.consequences import effect_metrics
from ..checks.description import span_words
from ..questions.reading import caption, cut_off_rows, distinct
from ..questions.table import NOTE, Table, for_print, table_of, titled
from ..rules import Rules, RulesLike, load_rules
from . import typical
from .grid import AnyScores
from .measure import Columns
from .saving import SCORES
from .sweep import sweep

MOST_COLUMNS = 7


def gm_screen(
    action: str,
    *,
    score: object = None,
    difficulty: object = None,
    opponent: object = None,
    metric: str = "success",
    rules: RulesLike = None,
    **team: Any,
) -> Table:
    """A table for a rulebook: scores down the side, difficulties along the top.

    Args:
        action: An action, or a statistic for a plain check.
        score: The scores to show. By default, those that a player can have.
        difficulty: The difficulties to show. By default, the usual ones.
        opponent: The opponents' scores to show, in place of difficulties.
        metric: The figure in each cell, such as "critical_failure" or an effect.
        rules: A shipped rule set's name, a rules file, or loaded `Rules`.
        **team: One value each for `helpers`, or `helper_count` and `helper_score`,
            and for `max_attempts` and the options of `sweep`, such as `bonus`.

    Returns:
        A table of text, with chances in whole percentages. Neighbouring scores that
        roll alike share a row.

    Example:
        >>> import spacer_stats as ss
        >>> screen = ss.gm_screen("strength", score=[10, 14], difficulty=15)
        >>> screen["15 (red)"].tolist()
        ['30%', '48%']
    """
    rules = load_rules(rules)
    key, rule = rules.action(action)
    metrics = titled([*CHANCES, *PLAYED, *effect_metrics(rules, rule)], [rules])
    known = {each.name: each for each in metrics}
    shown = known[inputs.named(metric, known, "figure")]
    if team.keys() & {"trials", "precision", "settings", "play_out"}:
        raise SpacerError(
            "A GM screen is exact, for one rule set, and plays out what its figure "
            "needs."
        )

    if score is None:
        score = AnyScores(typical.legal_scores(rules))
    if difficulty is None and opponent is None:
        if rule.opponent_rolls:
            opponent = typical.spread_out(typical.legal_steps(rules), MOST_COLUMNS)
        else:
            difficulty = typical.screen_difficulties(rules, key)
    table = sweep(
        key,
        rules=rules,
        score=score,
        difficulty=difficulty,
        opponent=opponent,
        play_out=shown.is_played,
        **team,
    )

    across = "difficulty" if opponent is None else "opponent"
    columns = _screen_columns(table, shown, across, rules)
    note = _note(table, shown, across, rules.title(key))
    return for_print(table_of([], columns, {NOTE: note}))


def _screen_columns(table: Table, shown: Metric, across: str, rules: Rules) -> Columns:
    """The scores, and then a column for each value of the sweep's column `across`."""
    figures = zip(table[shown.name], cut_off_rows(table, shown), strict=True)
    table["cell"] = [_cell(shown, value, is_cut_off) for value, is_cut_off in figures]
    rows = table.drop_duplicates(["score", across, shown.name])
    has_clash = rows.duplicated(["score", across]).any()
    if has_clash or len(distinct(table, "situation")) > 1:
        raise SpacerError(
            "A GM screen shows one team in one situation, and each score once. "
            "Give one value for each."
        )
    cells = rows.pivot(index="score", columns=across, values="cell")
    values = rows.pivot(index="score", columns=across, values=shown.name)
    rolls = dict(zip(table["score"], table["roll"], strict=True))

    bands = _bands(values, rolls)
    lowest_scores = [band[0] for band in bands]
    columns: Columns = {SCORES: [span_words(band[0], band[-1]) for band in bands]}
    for number in cells:
        heading = _heading(number, across, rules)
        columns[heading] = cells[number].loc[lowest_scores].to_numpy()
    return columns


def _bands(values: pd.DataFrame, rolls: dict[int, str]) -> list[list[int]]:
    """The scores, in bands of neighbours that have the same dice and figures."""
    bands: list[list[int]] = []
    previous = None
    for score in values.index:
        likeness = (rolls[score], values.loc[score].round(12).tolist())
        if likeness == previous and score == bands[-1][-1] + 1:
            bands[-1].append(score)
        else:
            bands.append([score])
        previous = likeness
    return bands


def _heading(number: object, across: str, rules: Rules) -> str:
    if across == "opponent":
        return f"vs {number}"
    names = [name for name, value in rules.difficulties.items() if value == number]
    if names:
        return f"{number} ({names[-1]})"
    return str(number)


def _cell(metric: Metric, value: float, is_cut_off: bool) -> str:
    if not metric.is_percentage:
        text = metric.show(value, decimals=1)
    elif value > 0.5:
        # Rounding error must not turn a certainty into ">99%".
        text = whole_percent(np.round(value, 12))
    else:
        text = whole_percent(value)
    if is_cut_off and text != "100%":
        return f"at least {text}"
    return text


def _note(table: Table, shown: Metric, across: str, title: str) -> str:
    situation = list(distinct(table, "situation"))
    situation += [f"bonus {each}" for each in distinct(table, "bonus")]
    if situation:
        title += f" ({', '.join(situation)})"
    what = f'"{shown.title}"'
    if not shown.is_percentage:
        what += " on average"
    if shown.is_played:
        what += ", played out"
    top = "opponent's score" if across == "opponent" else "difficulty"
    return f"{title}: {what}, by score and {top}. {caption(table, [shown.name])}"
