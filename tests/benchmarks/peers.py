"""The peers, written as their best users would: shared sums, cumulative tables, and no work done twice.

A modifier is a number of sides, negative if the die is subtracted.
"""

from functools import cache
from itertools import accumulate, combinations_with_replacement

import dyce
import icepool
import numpy as np

MODIFIERS = [-12, -10, -8, -6, -4, 0, 4, 6, 8, 10, 12]


def _plain_roll(rng, sides, helpers, difficulty, trials):
    natural = rng.integers(1, 21, trials)
    total = natural.copy()
    for member in range(helpers + 1):
        if member:
            total += rng.integers(1, 21, trials)
        if sides > 0:
            total += rng.integers(1, sides + 1, trials)
        elif sides < 0:
            total -= rng.integers(1, 1 - sides, trials)
    margin = total - difficulty - 10 * helpers
    critical = (margin >= 10) | ((margin >= 0) & (natural == 20))
    return np.select([critical, margin >= 0, (margin > -10) & (natural > 1)], [3, 2, 1], 0)


def plain_numpy(sides, helpers, difficulty, trials):
    """The four degrees, sampled as a competent numpy user would first write it."""
    return (
        np.bincount(_plain_roll(np.random.default_rng(1), sides, helpers, difficulty, trials), minlength=4)
        / trials
    )


def raw_bits(sides, helpers, trials):
    """The limit for any sampler: making the random bits that these dice need, and nothing else."""
    raw = np.random.SFC64(1).random_raw
    for _ in range(round(trials * (helpers + 1) * np.log2(20 * sides) / 64 / 2**14)):
        raw(2**14)


def masked_numpy(sides, helpers, difficulty, trials):
    """The chance to fall from a Pull Up, rolling again only for those still hanging."""
    rng, ending, hanging = np.random.default_rng(1), np.ones(trials, int), np.ones(trials, bool)
    attempts, harder = np.zeros(trials, int), 0
    while count := np.count_nonzero(hanging):
        ending[hanging] = _plain_roll(rng, sides, helpers, difficulty + harder, count)
        attempts += hanging
        hanging, harder = ending == 1, harder + 2
    return np.mean(ending == 0)


def icepool_die(faces):
    return icepool.Die(faces)


def dyce_die(faces):
    return dyce.H(dict.fromkeys(faces, 1))


def _modifier(die, sides):
    return die(range(1, sides + 1) if sides > 0 else range(sides, 0) if sides else [0])


def _table(die):
    """How many ways there are to reach each total."""
    outcomes, ways = zip(*sorted(die.items()), strict=True)
    return outcomes[0], [*reversed(list(accumulate(reversed(ways)))), 0]


def _ways(total, rest, difficulties):
    """The ways to each degree, from the tables of the whole total and of all but the primary's d20."""
    (low, totals), (rest_low, rests) = _table(total), _table(rest)
    last, rest_last, rows = len(totals) - 1, len(rests) - 1, []
    for needed in difficulties:
        safe, success, critical = (totals[min(max(needed + margin - low, 0), last)] for margin in (-9, 0, 10))
        a, b, c, d = (
            rests[min(max(needed + margin - rest_low, 0), rest_last)] for margin in (-20, -10, -10, -1)
        )
        critical, safe = critical + a - b, safe - (c - d)
        rows.append((totals[0] - safe, safe - success, success - critical, critical))
    return rows, totals[0]


def _chances(total, rest, difficulties):
    rows, ways = _ways(total, rest, difficulties)
    return [((row[2] + row[3]) / ways, row[3] / ways, row[0] / ways) for row in rows]


def _equal_teams(die, most_helpers):
    d20 = die(range(1, 21))
    for sides in MODIFIERS:
        rest = modifier = _modifier(die, sides)
        for helpers in range(most_helpers + 1):
            total = rest + d20
            yield helpers, total, rest
            rest = total + modifier if helpers < most_helpers else None


def exact_sweep(die, difficulties):
    """Success and both criticals for 11 dice and 0-5 equal helpers."""
    teams = _equal_teams(die, 5)
    return [
        _chances(total, rest, [each + 10 * helpers for each in difficulties])
        for helpers, total, rest in teams
    ]


def mixed_teams(die, difficulties):
    """Success and both criticals for every primary with up to four helpers."""
    d20, modifiers = die(range(1, 21)), {sides: _modifier(die, sides) for sides in MODIFIERS}

    @cache
    def without_d20(team):
        """Everyone's modifier and all the d20s but one, which is the same whoever leads."""
        return with_d20(team[:-1]) + modifiers[team[-1]] if len(team) > 1 else modifiers[team[0]]

    @cache
    def with_d20(team):
        return without_d20(team) + d20

    @cache
    def chances(team):
        return _chances(
            with_d20(team), without_d20(team), [each + 10 * (len(team) - 1) for each in difficulties]
        )

    crews = [crew for size in range(5) for crew in combinations_with_replacement(MODIFIERS[::-1], size)]
    return [chances(tuple(sorted((sides, *crew)))) for sides in MODIFIERS for crew in crews]


def icepool_climbs(difficulties):
    """The chance to fall and the mean attempts of a Pull Up, for 11 dice and 0-3 equal helpers."""
    results = []
    for helpers, total, rest in _equal_teams(icepool_die, 3):

        @cache
        def attempt(needed, total=total, rest=rest):
            return icepool.Die(dict(enumerate(_ways(total, rest, [needed])[0][0])))

        for difficulty in difficulties:

            def step(tries, degree, start=difficulty + 10 * helpers, attempt=attempt):
                return (
                    attempt(start + 2 * tries).map(lambda new: (tries + 1, new))
                    if degree == 1
                    else (tries, degree)
                )

            end = icepool.Die([(0, 1)]).map(step, repeat=100, star=True)
            results.append((float(end.marginals[1].probability(0)), float(end.marginals[0].mean())))
    return results


def plain_aid(helpers, difficulty, trials):
    """The four degrees under pf2, where everyone has +2 and each helper aids against 15."""
    rng = np.random.default_rng(1)

    def degrees(bonus, needed):
        natural = rng.integers(1, 21, trials)
        margin = natural + bonus - needed
        degree = (margin > -10).astype(int) + (margin >= 0) + (margin >= 10)
        return np.clip(degree + (natural == 20) - (natural == 1), 0, 3)

    best = worst = 0
    for _ in range(helpers):
        aid = np.array([-1, 0, 1, 2])[degrees(2, 15)]
        best, worst = np.maximum(best, aid), np.minimum(worst, aid)
    return np.bincount(degrees(2 + best + worst, difficulty), minlength=4) / trials
