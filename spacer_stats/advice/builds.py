"""What to build: every legal character, a party's coverage, and how to level up."""

import math
from collections.abc import Iterable
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..base import inputs, limits
from ..base.errors import NotAllowedError, SpacerError, shown
from ..chance.degrees import Floats, Integers
from ..chance.metrics import PARTY_RATING, RATING, SUCCESS, Metric
from ..questions.table import provenance, table_of
from ..rules import Character, Rules, RulesLike, load_rules
from ..rules.characters import creation_of
from .ratings import (
    WantedCheck,
    Weights,
    about_ratings,
    best_first,
    distinct_rows,
    ratings_of,
    wanted_checks,
)

MOST_CHOICES_A_LEVEL = 1000


def builds(
    weights: Weights = None,
    *,
    difficulty: int | str | None = None,
    level: int = 1,
    rules: RulesLike = None,
) -> pd.DataFrame:
    """Every legal character that spends all the points, best first.

    Args:
        weights: The checks that matter, and how much: {"lift": 2, "cool": 1}. A key
            may hold its own difficulty, as ("lift", 20). The checks of a plain list
            count equally, and by default every statistic does.
        difficulty: For checks that have none in `weights`, and no difficulty or
            opponent of their own in the rules. By default the usual one.
        level: The level that the characters have reached.
        rules: A rule set: its name, its file, or one from `load_rules`.

    Returns:
        A table with a column for each statistic, and each character's `rating`: their
        exact chance of success on a first try, averaged over the checks in `weights`.
        `plots.ranking(table)` draws it.

    Example:
        >>> import spacer_stats as ss
        >>> table = ss.builds({"lift": 2, "cool": 1})
        >>> table[["strength", "cool", "rating"]].head(1).round(2)
           strength  cool  rating
        0        16    12    0.49
    """
    rules = load_rules(rules)
    wanted = wanted_checks(weights, difficulty, rules)
    levels_gained = inputs.whole(level, "The level", 1) - 1
    scores = _legal_scores(rules, levels_gained)
    ratings = ratings_of(scores, wanted, Character())
    order = best_first(ratings)
    by_statistic = dict(zip(rules.statistics, scores[order].T, strict=True))
    figures = {"rating": ratings[order], "level": int(level)}
    return table_of([RATING], by_statistic, figures, about_ratings(wanted, rules))


def _legal_scores(rules: Rules, levels: int) -> Integers:
    """A row for each way to spend every point, after gaining so many levels."""
    creation = creation_of(rules)
    start = rules.starting_score
    from_levels = creation.statistics_per_level * levels
    points = creation.points + from_levels
    highest = min(creation.highest_score + levels, creation.highest_levelled_score)
    spent = _ways_to_spend(points, len(rules.statistics), most=highest - start)
    # The levels must supply every point past the limit at creation.
    past_limit = np.maximum(spent + start - creation.highest_score, 0).sum(axis=1)
    # A level gives no statistic more than one point.
    room_for_levels = np.minimum(spent, levels).sum(axis=1)
    spent = spent[(past_limit <= from_levels) & (room_for_levels >= from_levels)]
    if not len(spent):
        raise SpacerError(
            f"No legal character can spend all {points} points by level {levels + 1}."
        )
    scores: Integers = start + spent[::-1]
    return scores


def _ways_to_spend(points: int, statistics: int, most: int) -> Integers:
    """A row for each way to share out the points, with at most `most` on each."""
    spent = np.zeros((1, 0), np.int64)
    for still_to_come in reversed(range(statistics)):
        # Each row goes on with every amount that leaves what the rest can spend.
        left = points - spent.sum(axis=1)
        least = np.maximum(left - still_to_come * most, 0)
        ways = np.maximum(np.minimum(left, most) - least + 1, 0)
        advice = "Give fewer points or statistics."
        limits.require(ways.sum(), limits.ROWS // 2, "builds", advice)
        rows = np.repeat(np.arange(len(spent)), ways)
        # The copies of a row count up from its least amount.
        first_copy = ways.cumsum() - ways
        amounts = np.arange(len(rows)) - (first_copy - least)[rows]
        spent = np.column_stack([spent[rows], amounts])
    return spent


def _characters(party: object, rules: Rules) -> list[object]:
    """Characters as they are, and rows of `builds()` as characters."""
    if isinstance(party, pd.Series) and set(rules.statistics) <= set(party.index):
        party = party.to_frame().T
    if not isinstance(party, pd.DataFrame):
        return inputs.several(party, "party", limits.HELPERS)
    advice = "Pick a few rows, such as builds().head(4)."
    limits.require(len(party), limits.HELPERS, "characters", advice)
    columns = [inputs.named(name, party.columns, "column") for name in rules.statistics]
    if "level" in party:
        columns.append("level")
    rows: Any = party[columns].to_dict("records")
    return [
        Character(f"Build {index}", **row)
        for index, row in zip(party.index, rows, strict=True)
    ]


def coverage(
    party: Iterable[Character] | pd.DataFrame,
    weights: Weights = None,
    *,
    difficulty: int | str | None = None,
    rules: RulesLike = None,
) -> pd.DataFrame:
    """For each check, who in the party is best at it alone.

    Args:
        party: Some characters, or a few rows of `builds()`.
        weights: The checks that matter, and how much, as in `builds`.
        difficulty: For checks with none of their own. By default the usual one.
        rules: A rule set: its name, its file, or one from `load_rules`.

    Returns:
        A table with a row for each `check`, the party's weakest spot first: who is
        `best` at it, their exact `success` on a first try, and the check's `weight` as
        a share. `cannot_act` says who may not try it, and why. `party_rating` is the
        average of the best chances, by their weights. `plots.ranking(table)` draws it.

    Example:
        >>> import spacer_stats as ss
        >>> party = [ss.Character("Vex", strength=16), ss.Character("Pim", cool=12)]
        >>> ss.coverage(party, ["lift", "cool"])[["check", "best", "success"]]
                check best  success
        0  cool at 15  Pim    0.425
        1  lift at 15  Vex    0.525
    """
    rules = load_rules(rules)
    members = _characters(party, rules)
    if not members:
        raise SpacerError("The party is empty. Give at least one character.")
    wanted = wanted_checks(weights, difficulty, rules)
    best = [_best_member(check, members) for check in wanted]
    chances = [each.success for each in best]
    shares = [check.weight for check in wanted]
    columns = {
        "check": [check.label for check in wanted],
        "best": [each.name for each in best],
        "success": chances,
        "weight": shares,
        "cannot_act": [" ".join(each.refusals) for each in best],
        "party_rating": np.dot(chances, shares),
    }
    metrics = [SUCCESS, Metric("weight"), PARTY_RATING]
    table = table_of(metrics, columns, provenance(rules))
    return table.sort_values("success", kind="stable", ignore_index=True)


class _BestMember(NamedTuple):
    name: str
    success: float
    refusals: list[str]  # why any of the party may not try


def _best_member(check: WantedCheck, members: list[object]) -> _BestMember:
    chances = {}
    refusals = []
    for place, member in enumerate(members):
        try:
            chances[place] = check.success(member)
        except NotAllowedError as error:
            refusals.append(str(error))
    if not chances:
        return _BestMember("nobody", 0.0, refusals)
    best = max(chances, key=lambda place: chances[place])
    return _BestMember(str(members[best]), chances[best], refusals)


def level_path(
    who: Character | pd.Series,
    to_level: int,
    weights: Weights = None,
    *,
    difficulty: int | str | None = None,
    rules: RulesLike = None,
) -> pd.DataFrame:
    """What to raise at each level, for the best rating at the last.

    Of the paths that end equally well, it takes the one that rates best on the way.
    It looks ahead, because a step to an odd score may pay only later.

    Args:
        who: A `Character`, or one row of `builds()`.
        to_level: The level to reach.
        weights: The checks that matter, and how much, as in `builds`.
        difficulty: For checks with none of their own. By default the usual one.
        rules: A rule set: its name, its file, or one from `load_rules`.

    Returns:
        A table with a row for each `level`: its `raises`, the scores, and the `rating`
        as in `builds`. `plots.curves(table, "level", metric="rating")` draws it.

    Example:
        >>> import spacer_stats as ss
        >>> vex = ss.Character("Vex", strength=16, cool=12)
        >>> ss.level_path(vex, 3, ["lift", "cool"])["raises"].tolist()
        ['', 'strength, cool', 'strength, cool']
    """
    rules = load_rules(rules)
    creation = creation_of(rules)
    wanted = wanted_checks(weights, difficulty, rules)
    given = _characters(who, rules)
    if len(given) != 1 or not isinstance(given[0], Character):
        raise SpacerError(
            f"level_path needs one Character or one row of builds(), not {shown(who)}."
        )
    start = given[0]
    last = inputs.whole(to_level, "to_level", start.level)
    names = list(rules.statistics)
    sheet = start.sheet(rules)
    raises = _ways_to_raise(len(names), creation.statistics_per_level)

    scores = np.array([[sheet[name] for name in names]], dtype=np.int64)
    ratings = ratings_of(scores, wanted, start)
    levels = [_Level(scores, ratings, so_far=ratings, came_from=np.zeros(1, np.int64))]
    for level in range(start.level + 1, last + 1):
        below = levels[-1]
        scores, came_from = _raised(below, raises, creation.highest_levelled_score)
        if not len(scores):
            raise SpacerError(
                f"{start.name} has too few scores left to raise at level {level}."
            )
        firsts, _ = distinct_rows(scores)
        scores = scores[firsts]
        came_from = came_from[firsts]
        ratings = ratings_of(scores, wanted, start)
        so_far = below.so_far[came_from] + ratings
        levels.append(_Level(scores, ratings, so_far, came_from))

    path = pd.DataFrame(_best_path(levels), columns=[*names, "rating"])
    path.insert(0, "level", range(start.level, last + 1))
    is_raised = (path[names].diff() > 0).to_numpy()
    path.insert(1, "raises", [", ".join(np.array(names)[row]) for row in is_raised])
    columns = {name: path[name] for name in path.columns}
    return table_of([RATING], columns, about_ratings(wanted, rules))


class _Level(NamedTuple):
    """Every build that can be reached at one level, a row each."""

    scores: Integers
    ratings: Floats
    so_far: Floats  # the sum of the ratings along the best path to it
    came_from: Integers  # that path's row at the level below


def _ways_to_raise(statistics: int, per_level: int) -> Integers:
    """A row for each choice at a level, with a 1 for each statistic that it raises."""
    count = math.comb(statistics, per_level)
    limits.require(count, MOST_CHOICES_A_LEVEL, "choices a level", "Raise fewer.")
    places = range(statistics)
    rows = []
    for picked in combinations(places, per_level):
        rows.append([place in picked for place in places])
    return np.array(rows, dtype=np.int16)


def _raised(below: _Level, raises: Integers, highest: int) -> tuple[Integers, Integers]:
    """The scores after each legal raise of each build, and the row that was raised.

    The best paths come first, so the first way to reach a build is the one to keep.
    """
    ways = len(below.scores) * len(raises)
    limits.require(ways, limits.ROWS, "ways to level", "Give a lower to_level.")
    order = best_first(below.so_far)
    is_full = below.scores[order] >= highest
    # Builds x raises x statistics.
    goes_too_high = is_full[:, None] & (raises > 0)
    rows, chosen = np.nonzero(~goes_too_high.any(axis=2))
    came_from = order[rows]
    return below.scores[came_from] + raises[chosen], came_from


def _best_path(levels: list[_Level]) -> list[list[float]]:
    """The scores and the rating at each level, traced back from the best last build."""
    last = levels[-1]
    # lexsort goes by its last key first.
    row = np.lexsort((-last.so_far.round(12), -last.ratings.round(12)))[0]
    path: list[list[float]] = []
    for level in reversed(levels):
        path.insert(0, [*level.scores[row].tolist(), level.ratings[row]])
        row = level.came_from[row]
    return path
