"""Every assistance combination, counted by distinct dice."""

import math
from itertools import combinations_with_replacement, groupby
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..base import inputs, limits
from ..chance.curves import ON_CURVE
from ..chance.metrics import CHANCES
from ..checks.assistance import OneTotal
from ..checks.check import Check
from ..checks.modes import mode_of
from ..checks.options import Options
from ..checks.rollers import Participant, Roller
from ..checks.situation import Situation
from ..engines import exact
from ..engines.contests import Pool, gather, spread
from ..engines.sampling import Sampling
from ..questions.table import table_of, titled
from ..rules import RulesLike
from ..rules.characters import require_different_people
from ..sweeps.columns import about_primary, column, used_columns
from ..sweeps.grid import Lineup, require_rows
from ..sweeps.measure import Columns, measure
from ..sweeps.typical import usual_difficulties


def all_teams(
    action: str,
    *,
    max_helpers: int = 4,
    score: object = None,
    difficulty: object = None,
    opponent: Participant | None = None,
    rules: RulesLike = None,
    trials: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The chances of every primary with every mix of helpers.

    Scores that roll the same dice count once, shown as the lowest of them.

    Args:
        action: An action, a check or a statistic, such as "lift".
        max_helpers: The most helpers in a team.
        score: The primary's score, or several. By default, one for each modifier.
        difficulty: A number, a name, or several. By default the action's own, or
            else the three usual ones.
        opponent: A score or a `Character` to roll against, in place of a difficulty.
        rules: A rule set: its name, its file, or one from `load_rules`.
        trials: Roll each check this many times, in place of working it out.
        precision: In place of `trials`, how far off a chance may be, such as 0.001.
        seed: A number that gives the same dice again.
        threads: How many cores may roll.
        **options: `bonus`, `advantage`, `disadvantage`, `conditions`, `size`,
            `statistic`, `opponent_statistic` and `helpers_roll`, as in `odds`.

    Returns:
        A table with a row for each primary's `score`, mix of `helpers` and
        `difficulty`. It has `success`, `failure`, `critical_success` and
        `critical_failure`, for the first try.

        It is exact unless you give `trials` or `precision`. `plots.teams(table)`
        draws it.

    Example:
        >>> import spacer_stats as ss
        >>> table = ss.all_teams("strength", max_helpers=1, score=14, difficulty=20)
        >>> table[["helpers", "success"]].head(3).round(2)
          helpers  success
        0    none     0.22
        1      20     0.56
        2      18     0.52
    """
    situation = Situation(action, rules, Options.of(options))
    sampling = Sampling.asked(trials, precision, seed, threads)
    most = inputs.whole(max_helpers, "max_helpers", 0, limits.HELPERS)
    if situation.most_helpers:
        most = min(most, situation.most_helpers)
    helper_scores = _distinct_helper_scores(situation)
    if score is None:
        score = situation.rules.distinct_scores
    primaries = [situation.primary(each) for each in inputs.axis(score, "score")]
    rival = situation.opponent(opponent)
    for primary in primaries:
        require_different_people([primary.given, opponent])
    difficulties = _difficulties(situation, difficulty, rival)

    count = len(primaries) * math.comb(len(helper_scores) + most, most)
    advice = "Lower max_helpers, or give one score."
    limits.require(count, limits.TEAMS, "teams", advice)
    require_rows(count * len(difficulties))
    mixes: list[tuple[int, ...]] = []
    for size in range(most + 1):
        mixes += combinations_with_replacement(helper_scores, size)
    teams = [situation.helpers(mix) for mix in mixes]

    mode = mode_of(situation.rules)
    always_rolls = not situation.action.no_roll_when
    if most and issubclass(mode, OneTotal) and always_rolls and not sampling:
        helps = [mode(situation.rules, team) for team in teams]
        figures = _added_up(situation, primaries, helps, rival, difficulties)
    else:
        lineups = []
        for primary in primaries:
            for team in teams:
                check = Check.of(situation, primary, team, rival)
                lineups.append(Lineup(check, difficulties))
        figures = measure(lineups, CHANCES, sampling)

    about = used_columns([about_primary(situation, each, rival) for each in primaries])
    rows_each = len(mixes) * len(difficulties)
    trailing = {name: column(each).repeat(rows_each) for name, each in about.items()}
    leading = {"score": trailing.pop("score")}
    leading |= _team_columns(mixes, len(primaries), difficulties)
    metrics = titled(CHANCES, [situation.rules])
    return table_of(metrics, leading, figures, trailing, sampling=sampling)


def _distinct_helper_scores(situation: Situation) -> list[int]:
    """Each different die among those who may help, as the lowest score with it."""
    rules = situation.rules
    able = rules.helper_scores(situation.key, rules.scores) or rules.scores
    lowest_with = {rules.modifier_by_score[score]: score for score in reversed(able)}
    return sorted(lowest_with.values(), reverse=True)


def _difficulties(
    situation: Situation, given: object, rival: Roller | None
) -> list[int | None]:
    if given is None and not rival and situation.action.difficulty is None:
        given = usual_difficulties(situation.rules)
    is_opposed = bool(rival)
    return [
        situation.difficulty(each, is_opposed)
        for each in inputs.axis(given, "difficulty")
    ]


def _team_columns(
    mixes: list[tuple[int, ...]], primary_count: int, difficulties: list[int | None]
) -> Columns:
    """For each primary, a row for each mix of helpers at each difficulty."""
    sizes = [len(mix) for mix in mixes] * primary_count
    words = [", ".join(map(str, mix)) or "none" for mix in mixes] * primary_count
    places = np.tile(np.arange(len(difficulties)), len(sizes))
    return {
        "helper_count": column(sizes).repeat(len(difficulties)),
        "helpers": column(words).repeat(len(difficulties)),
        "difficulty": column(difficulties)[places],
    }


class _Addition(NamedTuple):
    """A team's dice, and its flat number less what it adds to the difficulty."""

    pool: Pool
    flat: int


def _addition(situation: Situation, team: OneTotal) -> _Addition:
    pool, flat = gather(team.added(situation))
    return _Addition(pool, flat - team.raised_by)


def _added_up(
    situation: Situation,
    primaries: list[Roller],
    teams: list[OneTotal],
    opponent: Roller | None,
    difficulties: list[int | None],
) -> Columns:
    """The quick way, where a team only adds to the total. The first team is nobody."""
    additions = [_addition(situation, team) for team in teams]

    # The widest team is held to the limits of any other check.
    widths = [spread(each.pool) for each in additions]
    widest_team = teams[widths.index(max(widths))]
    widest = Check(situation, primaries[0], widest_team, opponent)
    totals = spread(widest.contest.rolls[0].pool)
    rows = max(len(teams), len(CHANCES) * len(primaries) * len(difficulties))
    advice = "Lower max_helpers, or give fewer difficulties."
    limits.require(totals * rows, limits.RAW_CELLS // 4, "totals to add", advice)

    leads = [Check(situation, primary, teams[0], opponent) for primary in primaries]
    needs = []
    for lead in leads:
        needs.append(np.array([lead.attempt(each).needed for each in difficulties]))
    columns = [ON_CURVE.index(metric.name) for metric in CHANCES]

    # The margins may widen with the size of the team, so take alike teams together.
    parts = []
    for _, group in groupby(range(len(teams)), lambda place: teams[place].widened_by):
        places = list(group)
        slack = teams[places[0]].slack(bool(opponent))
        contests = [
            (lead.contest._replace(slack=slack), needed)
            for lead, needed in zip(leads, needs, strict=True)
        ]
        alike = [additions[place] for place in places]
        parts.append(exact.with_each_crew(contests, alike, columns))
    # Metrics x primaries x teams x difficulties.
    chances = np.concatenate(parts, axis=2) if len(parts) > 1 else parts[0]

    unhelped = [Lineup(lead, difficulties).without_help() for lead in leads]
    alone = measure(unhelped, CHANCES)
    for by_team, figures in zip(chances, alone.values(), strict=True):
        by_team[:, 0] = figures.reshape(len(leads), -1)
    return dict(zip(alone, chances.reshape(len(CHANCES), -1), strict=True))
