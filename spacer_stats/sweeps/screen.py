"""A GM screen: one figure by score and difficulty, as a rulebook prints it."""

import re
from typing import Any

import numpy as np
import pandas as pd

from ..base import inputs
from ..base.errors import SpacerError
from ..base.words import capitalised, counted, spoken, whole_percent
from ..chance.metrics import CHANCES, PLAYED, Metric
from ..checks.consequences import MAX_ATTEMPTS, effect_metrics
from ..checks.description import span_words
from ..questions.play_out import attempts_allowed
from ..questions.reading import caption, cut_off_rows, distinct
from ..questions.table import Table, titled
from ..rules import Rules, RulesLike, load_rules
from . import typical
from .columns import MATCHING
from .grid import AnyScores
from .handouts.handout import Heading, Layout
from .handouts.table import handout_table, rules_in_words
from .measure import Columns
from .saving import SCORES
from .sweep import sweep

MOST_COLUMNS = 7
# A sweep's columns of which a screen has one value, and what its top may be.
ONE_VALUE = ("situation", "helpers", "helper_count", "bonus")
ACROSS = {"difficulty": "Difficulty", "opponent": "Opponent's score"}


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
        metric: The figure in each cell. It is a chance of one roll, such as "success"
            or "critical_failure", or a figure that is played out: "succeeded",
            "attempts", "frames" or an effect.
        rules: A shipped rule set's name, a rules file, or loaded `Rules`.
        **team: One value each for `helpers`, or `helper_count` and `helper_score`,
            and for `max_attempts` and the options of `sweep`, such as `bonus`.

    Returns:
        A table of text, with the column `scores` and then such as "15 (red)" or
        "vs 12". Chances are exact, and rounded to whole percentages. Neighbouring
        scores that roll alike share a row. It shows with a title, as a rulebook would
        print it.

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
    layout = Layout(
        title=f"{rules.title(key)}: {_figure_words(shown)}",
        subtitle=_subtitle(table, shown),
        side={SCORES: "Score"},
        across=ACROSS[across],
        top=dict(_heading(number, across, rules) for number in _top(table, across)),
        caption=_caption(table, shown, rules, team.get("max_attempts", MAX_ATTEMPTS)),
    )
    return handout_table(layout, columns)


def _top(table: Table, across: str) -> list[int]:
    return sorted(distinct(table, across))


def _screen_columns(table: Table, shown: Metric, across: str, rules: Rules) -> Columns:
    """The scores, and then a column for each value of the sweep's column `across`."""
    figures = zip(table[shown.name], cut_off_rows(table, shown), strict=True)
    table["cell"] = [_cell(shown, value, is_cut_off) for value, is_cut_off in figures]
    rows = table.drop_duplicates(["score", across, shown.name])
    has_clash = rows.duplicated(["score", across]).any()
    varies = any(table[name].nunique() > 1 for name in ONE_VALUE if name in table)
    if has_clash or varies:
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
    for number in _top(table, across):
        name, _ = _heading(number, across, rules)
        columns[name] = cells[number].loc[lowest_scores].to_numpy()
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


def _heading(number: int, across: str, rules: Rules) -> tuple[str, Heading]:
    """The DataFrame's name for a column, and what is printed over it."""
    if across == "opponent":
        return f"vs {number}", Heading(str(number))
    names = [name for name, value in rules.difficulties.items() if value == number]
    if names:
        return f"{number} ({names[-1]})", Heading(str(number), spoken(names[-1]))
    return str(number), Heading(str(number))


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


def _figure_words(shown: Metric) -> str:
    name = shown.title.lower()
    if not shown.is_percentage:
        return f"{name}, on average"
    # An effect's name, such as "fell", need not be a noun.
    return f'chance of "{name}"' if shown.effect else f"chance of {name}"


def _subtitle(table: Table, shown: Metric) -> str:
    sentences = [_team_words(table), *distinct(table, "situation")]
    for bonus in distinct(table, "bonus"):
        sign = "" if bonus.startswith("-") else "+"
        sentences.append(f"bonus {sign}{bonus}")
    if shown.is_played:
        sentences.append("played out, with any retries")
    return " ".join(f"{capitalised(each)}." for each in sentences if each)


def _team_words(table: Table) -> str:
    team = table["helpers"].iloc[0]
    count = int(table["helper_count"].iloc[0])
    if not count:
        # The rules of a game with no help have no words for a team.
        return "with no help" if team else ""
    helpers = f"with {counted(count, 'helper')}"
    if team == MATCHING:
        return f"{helpers} of the same score as the one who rolls"
    scores = set(team.removeprefix("score ").split(", "))
    score, *other_scores = scores
    if not other_scores and re.fullmatch(r"-?\d+", score):
        return f"{helpers} of score {score}"
    # A number that stands alone, or first in brackets, is somebody's score.
    members = re.sub(r"(^|, |\()(-?\d+)(?=[,)]|$)", r"\1score \2", team)
    return f"{helpers}: {members}"


def _caption(table: Table, shown: Metric, rules: Rules, max_attempts: int) -> str:
    without_the_team = table.drop(columns="helpers").assign(rules=rules_in_words(rules))
    words = caption(without_the_team, [shown.name])
    if table["cell"].str.startswith("at least").any():
        attempts = counted(attempts_allowed(max_attempts), "attempt")
        return f'"At least" counts only what happens within {attempts}. {words}'
    return words
