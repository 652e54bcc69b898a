"""Is help worth it?"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..base import inputs, limits
from ..base.errors import SpacerError
from ..chance.metrics import (
    ALONE,
    APART,
    ASSISTED,
    BREAK_EVEN,
    GAIN,
    POINTS,
    SUCCESS,
    TOGETHER,
    Metric,
)
from ..checks.check import Check
from ..checks.options import Options, asks_who
from ..checks.rollers import Participant
from ..checks.situation import Situation, listed_helpers
from ..questions.table import Table, table_of
from ..rules import Rules, RulesLike, load_rules
from ..sweeps.columns import Asked, about_primary, roll_words, used_columns
from ..sweeps.grid import Grid
from ..sweeps.measure import along, measure, telling_difficulties, without_rounding
from ..sweeps.sweep import tabulate
from ..sweeps.typical import difficulty_range
from .verdicts import HelpVerdict


@asks_who
def help_value(
    action: str,
    who: Participant,
    *,
    helper_score: object = None,
    difficulty: object = None,
    helper_count: int = 1,
    opponent: Participant | None = None,
    rules: RulesLike = None,
    **options: Any,
) -> Table:
    """What a helper adds to the chance of success, by their score and the difficulty.

    Args:
        action: An action, a check or a statistic, such as "lift".
        who: The primary: a score or a `Character`.
        helper_score: One score or several. By default, every score that may help.
        difficulty: A number, a name, or several. By default, a wide range.
        helper_count: How many helpers of that score there are.
        opponent: A score or a `Character` to roll against, in place of a difficulty.
        rules: A rule set: its name, its file, or one from `load_rules`.
        **options: `bonus`, `advantage`, `disadvantage`, `conditions`, `size`,
            `statistic`, `opponent_statistic` and `helpers_roll`, as in `odds`.

    Returns:
        A table with a row for each `helper_score` and `difficulty`: the chance
        `alone`, the chance `assisted`, and the `gain` from one to the other. The gain
        is negative where the helper does harm. The chances are exact, and for the
        first try. `plots.heat_map(table)` draws it.

    Example:
        >>> import spacer_stats as ss
        >>> table = ss.help_value("strength", 10, helper_score=[8, 14], difficulty=15)
        >>> table[["helper_score", "alone", "assisted", "gain"]].round(2)
           helper_score  alone  assisted  gain
        0             8    0.3      0.25 -0.05
        1            14    0.3      0.50  0.20
    """
    rules = load_rules(rules)
    count = inputs.whole(helper_count, "helper_count", 1, limits.HELPERS)
    scores = _helper_scores(rules, action, helper_score)
    if difficulty is None and opponent is None:
        difficulty = difficulty_range(rules)
    grid = Grid(
        action,
        score=[who],
        helper_count=count,
        helper_score=scores,
        difficulty=difficulty,
        opponent=[opponent],
        options=Options.axis(options),
    )
    return tabulate(grid, [rules], [ALONE, ASSISTED, GAIN])


@asks_who
def together_or_apart(
    action: str,
    who: Participant,
    helpers: Iterable[Participant],
    *,
    difficulty: object = None,
    rules: RulesLike = None,
    **options: Any,
) -> Table:
    """Is one check with help better than one try each, where any success will do?

    Args:
        action: An action, a check or a statistic, such as "lift".
        who: The primary: a score or a `Character`.
        helpers: A score or a `Character` for each of the others.
        difficulty: A number, a name, or several. By default, a wide range.
        rules: A rule set: its name, its file, or one from `load_rules`.
        **options: `bonus`, `advantage`, `disadvantage`, `conditions`, `size`,
            `statistic`, `opponent_statistic` and `helpers_roll`, as in `odds`.

    Returns:
        A table with a row for each `difficulty`: the exact chance `alone`, `together`
        and `apart`, and which of the last two is `better`.
        `plots.curves(table, "difficulty", metric=["together", "apart"])` draws it.

    Example:
        >>> import spacer_stats as ss
        >>> table = ss.together_or_apart("strength", 10, [10], difficulty=[11, 25])
        >>> table[["difficulty", "together", "apart", "better"]].round(2)
           difficulty  together  apart    better
        0          11      0.52   0.75     apart
        1          25      0.05   0.00  together
    """
    rules = load_rules(rules)
    team = listed_helpers(helpers)
    if difficulty is None:
        difficulty = difficulty_range(rules)
    grid = Grid(
        action,
        score=[who],
        helpers=[team],
        difficulty=difficulty,
        options=[Options.of(options)],
    )
    grid.require_sound([rules])
    lineups = list(grid.lineups(rules))
    if len(lineups) > 1:
        raise SpacerError("together_or_apart takes one action and one primary.")
    figures = measure(lineups, [ALONE, TOGETHER])

    apart = figures["alone"]
    if team:
        for lineup in Grid(action, team, difficulty=difficulty).lineups(rules):
            # Each tries if everyone before them has failed.
            success = measure([lineup], [SUCCESS])["success"]
            apart = apart + (1 - apart) * success
    gain = without_rounding(figures["together"] - apart)
    better = np.select([gain > 0, gain < 0], ["together", "apart"], "the same")
    figures |= {"apart": apart, "better": better}
    leading, trailing = Asked().add(lineups).columns()
    return table_of([ALONE, TOGETHER, APART], leading, figures, trailing)


@asks_who
def break_even(
    action: str,
    who: Participant,
    *,
    helper_score: object = None,
    rules: RulesLike = None,
    **options: Any,
) -> Table:
    """At which difficulties does a helper pay, and at which do they hurt?

    Args:
        action: An action, a check or a statistic, such as "lift".
        who: The primary: a score or a `Character`.
        helper_score: One score or several. By default, every score that may help.
        rules: A rule set: its name, its file, or one from `load_rules`.
        **options: `bonus`, `advantage`, `disadvantage`, `conditions`, `size`,
            `statistic`, `opponent_statistic` and `helpers_roll`, as in `odds`.

    Returns:
        A table with a row for each `helper_score`. The `verdict` gives the
        difficulties where they add, or cost, a point or more (as from 50% to 51%).
        `break_even` is the difficulty where harm, however small, gives way to their
        best gain. It is missing if they never add a point, or do no harm below that
        gain. `worst_loss` and `best_gain` are the most that they move the chance.

        It is exact, and for the first try.
        `plots.curves(table, "helper_score", metric="break_even")` draws it.

    Example:
        >>> import spacer_stats as ss
        >>> ss.break_even("strength", 14, helper_score=8)["verdict"][0]
        'pays at 22 to 30; hurts at 1 to 20'
    """
    situation = Situation(action, rules, Options.of(options))
    if situation.action.opponent_rolls:
        raise SpacerError(
            f"{situation.title} has no difficulty to break even at. "
            "Ask help_value, with an opponent."
        )
    primary = situation.primary(who)
    alone = Check.of(situation, primary)
    # A penalty, or dice that go below 1, make lower difficulties worth setting.
    penalty = min(situation.options.bonus.lowest, 0)
    easiest = min(1, difficulty_range(situation.rules)[0]) + penalty

    rows = []
    for score in _helper_scores(situation.rules, action, helper_score):
        helped = Check.of(situation, primary, situation.helpers([score]))
        helper = helped.helpers[0]
        verdict = _verdict(alone, helped, easiest)
        row = {
            "helper_score": helper.score,
            "break_even": verdict.break_even,
            "verdict": str(verdict),
            "worst_loss": verdict.worst_loss,
            "best_gain": verdict.best_gain,
            **about_primary(situation, primary, opponent=None),
            "helper_roll": roll_words(helper),
        }
        rows.append(row)
    columns = used_columns(rows)
    # Whole numbers stay whole where some are missing.
    evens = pd.array(columns["break_even"], dtype="Int64")
    metrics = [BREAK_EVEN, Metric("worst_loss", POINTS), Metric("best_gain", POINTS)]
    return table_of(metrics, columns | {"break_even": evens})


def _verdict(alone: Check, helped: Check, easiest: int) -> HelpVerdict:
    harder = [each for each in telling_difficulties(alone, helped) if each > easiest]
    difficulties = [easiest, *harder]
    return HelpVerdict.of(difficulties, along(helped, difficulties, GAIN))


def _helper_scores(rules: Rules, action: str, given: object) -> list[int]:
    """Those given, or else all that may help."""
    if given is not None:
        return inputs.axis(given, "helper_score")
    key, _ = rules.action(inputs.axis(action, "action")[0])
    # If none may, asking about any one gets the reason.
    return rules.helper_scores(key, rules.scores) or [rules.scores[-1]]
