"""From a wanted chance back to a difficulty or a score."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..base import inputs, limits
from ..base.errors import SpacerError
from ..base.words import apart, percent
from ..chance.degrees import PLAIN_SUCCESS, Floats
from ..chance.metrics import ROUNDING, SUCCEEDED, SUCCESS, Metric
from ..checks.check import Check, resolve
from ..checks.consequences import MAX_ATTEMPTS
from ..checks.dead_ends import possible_degrees
from ..checks.options import Options, asks_who
from ..checks.rollers import Participant
from ..checks.situation import Situation, listed_helpers
from ..questions.table import ANY_TRY, Table, table_of
from ..rules import RulesLike, load_rules
from ..sweeps.columns import Asked
from ..sweeps.grid import Grid, require_rows
from ..sweeps.measure import along, telling_difficulties

RUNGS = (0.95, 0.8, 0.65, 0.5, 0.35, 0.2, 0.05)


class Rung(NamedTuple):
    """The highest difficulty with a wanted chance, and its true chance; or why none."""

    difficulty: int | None
    chance: float = np.nan
    problem: str = ""


@asks_who
def difficulty_for(
    action: str,
    who: Participant,
    success: float | str = 0.65,
    *,
    helpers: Iterable[Participant] = (),
    play_out: bool = False,
    rules: RulesLike = None,
    **options: Any,
) -> int:
    """The highest difficulty that leaves someone at least this chance of success.

    Args:
        action: An action, a check or a statistic, such as "lift".
        who: The primary: a score or a `Character`.
        success: The chance that you want, as 0.65 or "65%".
        helpers: A score or a `Character` for each helper.
        play_out: Count a success on any of up to 1,000 tries, and not only on the
            first.
        rules: A rule set: its name, its file, or one from `load_rules`.
        **options: `bonus`, `advantage`, `disadvantage`, `conditions`, `size`,
            `statistic`, `opponent_statistic` and `helpers_roll`, as in `odds`.

    Returns:
        The difficulty, from exact chances. If there is no highest one, a `SpacerError`
        says why.

    Example:
        >>> import spacer_stats as ss
        >>> ss.difficulty_for("strength", 10, "50%")
        11
    """
    wanted = inputs.chance(success, "success")
    situation = Situation(action, rules, Options.of(options))
    # Any difficulty will do here, since only the check is kept.
    check, _ = resolve(situation, who, helpers, opponent=None, difficulty=0)
    is_played = inputs.flag(play_out, "play_out")
    (rung,) = _rungs(check, [wanted], is_played)
    if rung.difficulty is None:
        raise SpacerError(rung.problem)
    return rung.difficulty


def score_for(
    action: str,
    success: float | str = 0.65,
    *,
    difficulty: int | str | None = None,
    helpers: Iterable[Participant] = (),
    opponent: Participant | None = None,
    play_out: bool = False,
    rules: RulesLike = None,
    **options: Any,
) -> int:
    """The lowest score that has at least this chance of success.

    Args:
        action: An action, a check or a statistic, such as "lift".
        success: The chance that you want, as 0.65 or "65%".
        difficulty: A number or a name, unless the action has its own.
        helpers: A score or a `Character` for each helper.
        opponent: A score or a `Character` to roll against, in place of a difficulty.
        play_out: Count a success on any of up to 1,000 tries, and not only on the
            first.
        rules: A rule set: its name, its file, or one from `load_rules`.
        **options: `bonus`, `advantage`, `disadvantage`, `conditions`, `size`,
            `statistic`, `opponent_statistic` and `helpers_roll`, as in `odds`.

    Returns:
        The score, from exact chances. If none is good enough, a `SpacerError` says how
        near the best is.

    Example:
        >>> import spacer_stats as ss
        >>> ss.score_for("strength", "50%", difficulty=11)
        10
    """
    wanted = inputs.chance(success, "success")
    rules = load_rules(rules)
    team = listed_helpers(helpers)
    situation = Situation(action, rules, Options.of(options))
    is_played = inputs.flag(play_out, "play_out")
    # Scores that roll alike do not last alike, where the tries wear them down.
    scores = rules.scores if is_played and situation.wears else rules.distinct_scores
    best = 0.0
    for score in scores:
        check, number = resolve(situation, score, team, opponent, difficulty)
        chances = _chances(check, [number], is_played)
        if _reaches(check, [number], chances, wanted)[0]:
            return score
        best = max(best, chances[0])
    goal, nearest = apart(wanted, best)
    reason = "some roll always fails" if nearest == goal else f"the best is {nearest}"
    tries = _tries_in_words(check, is_played)
    raise SpacerError(f"No score has a chance of {goal}{tries}: {reason}.")


def ladder(
    action: str,
    *,
    score: object = None,
    success: object = RUNGS,
    helpers: Iterable[Participant] = (),
    play_out: bool = False,
    rules: RulesLike = None,
    **options: Any,
) -> Table:
    """For a GM's screen: the difficulty to set, by score and by the chance wanted.

    Args:
        action: An action, a check or a statistic, such as "lift".
        score: One score or several. By default, each at which the modifier changes.
        success: One wanted chance or several. By default seven, from 95% to 5%.
        helpers: A score or a `Character` for each helper.
        play_out: Count a success on any of up to 1,000 tries, and not only on the
            first.
        rules: A rule set: its name, its file, or one from `load_rules`.
        **options: `bonus`, `advantage`, `disadvantage`, `conditions`, `size`,
            `statistic`, `opponent_statistic` and `helpers_roll`, as in `odds`.

    Returns:
        A table with a row for each `score` and `wanted` chance: the `difficulty` that
        `difficulty_for` gives, and the true `success` there. Both are missing where
        there is no highest difficulty. `plots.ladder(table)` draws it.

    Example:
        >>> import spacer_stats as ss
        >>> table = ss.ladder("strength", score=10, success=[0.8, 0.5, 0.2])
        >>> table["difficulty"].tolist()
        [5, 11, 17]
    """
    rules = load_rules(rules)
    is_played = inputs.flag(play_out, "play_out")
    given = inputs.axis(success, "success")
    wanted = [inputs.chance(each, "success") for each in given]
    scores = rules.first_scores if score is None else score
    team = listed_helpers(helpers)
    grid = Grid(action, scores, helpers=[team], options=Options.axis(options))
    require_rows(grid.rows(rules) * len(wanted))
    grid.require_sound([rules])

    lineups = []
    chances = []
    for lineup in list(grid.lineups(rules)):
        rungs = _rungs(lineup.check, wanted, is_played)
        difficulties = [rung.difficulty for rung in rungs]
        lineups.append(lineup._replace(difficulties=difficulties))
        chances += [rung.chance for rung in rungs]
    leading, trailing = Asked().add(lineups).columns()
    if is_played:
        trailing["success_on"] = ANY_TRY
    figures = {"wanted": wanted * len(lineups), "success": chances}
    return table_of([Metric("wanted"), SUCCESS], leading, figures, trailing)


def _tries_in_words(check: Check, is_played: bool) -> str:
    if not check.situation.action.retries_failure:
        return ""
    return f" within {MAX_ATTEMPTS:,} tries" if is_played else " on the first try"


def _chances(
    check: Check, difficulties: Sequence[int | None], is_played: bool
) -> Floats:
    if is_played and check.situation.action.retries_failure:
        return along(check, difficulties, SUCCEEDED)
    return along(check, difficulties, SUCCESS)


def _reaches(
    check: Check, difficulties: Sequence[int | None], chances: Floats, wanted: float
) -> list[bool]:
    """Rounding error is forgiven, except that certain must mean certain."""
    reaches: list[bool] = (chances >= wanted * (1 - ROUNDING)).tolist()
    if wanted < 1:
        return reaches
    first_tries = along(check, difficulties)
    for place, difficulty in enumerate(difficulties):
        # Only retries can make certain a check whose first try may fail.
        if reaches[place] and first_tries[place] >= 1 - ROUNDING:
            worst = possible_degrees(check.attempt(difficulty))[0]
            reaches[place] = worst >= PLAIN_SUCCESS
    return reaches


def _rungs(check: Check, wanted: list[float], is_played: bool) -> list[Rung]:
    action = check.situation.action
    difficulties = telling_difficulties(check)
    # So many of the last difficulties stand for every higher one.
    last_few = 1
    if is_played and action.retries_failure:
        # A retry can bring a difficulty that is just out of reach back within it.
        retries = [row.again for row in action.by_degree if row.again]
        last_few += max(abs(again.harder_by) for again in retries)
        span = range(difficulties[0] - last_few, difficulties[-1] + last_few)
        what = "difficulties to play out"
        limits.require(len(span), limits.COMBINATIONS, what, "Ask about the first try.")
        difficulties = list(span)
    chances = _chances(check, difficulties, is_played)
    tries = _tries_in_words(check, is_played)

    def rung_for(chance: float) -> Rung:
        enough = np.flatnonzero(_reaches(check, difficulties, chances, chance))
        if not enough.size:
            return Rung(None, problem=_why_none(chance, chances.max(), tries))
        highest = enough[-1]
        if highest < len(difficulties) - last_few:
            return Rung(difficulties[highest], float(chances[highest]))
        leaves = f"leaves a chance of {percent(chance)}{tries}"
        if last_few == 1:
            floor = percent(chances[-1])
            problem = f"Every difficulty {leaves}: it levels off at {floor}."
        else:
            problem = (
                f"Even difficulty {difficulties[highest]} {leaves}, "
                "and no higher one changes the first try."
            )
        return Rung(None, problem=problem)

    return [rung_for(chance) for chance in wanted]


def _why_none(wanted: float, best: float, tries: str) -> str:
    goal, nearest = apart(wanted, best)
    reason = f"it levels off at {nearest}"
    if nearest == goal:
        reason = "some roll always fails"
    return f"No difficulty leaves a chance of {goal}{tries}: {reason}."
