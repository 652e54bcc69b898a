"""The exact engine: the chances of a contest, with no sampling."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ..checks.plain import Attempt, Contest, Pool, Roll, Throw
from ..degrees import NO_ROLL, Curve, Floats, Histogram, Integers, read_bars, read_histogram, telling_range
from ..outcomes import CERTAIN, chances_of, higher_of_two, repeated


@lru_cache(maxsize=256)
def curve(contest: Contest) -> Curve:
    if len(contest.rolls) > 1:
        return _group_curve(contest)
    return read_histogram(_histogram(contest.rolls[0], contest.naturals), contest.slack)


def degrees(attempt: Attempt) -> Sequence[float]:
    """The chances of the four degrees, worst first."""
    return (curve(attempt.contest).row(attempt.needed) if attempt.is_rolled else NO_ROLL)[:4]


def with_each_crew(contest: Contest, crews: Sequence[tuple[Pool, int]], needed: Integers) -> Floats:
    """A single roll's chances with each crew's pool and number added: crews x needed x columns.

    Whatever a crew rolls lowers what the primary needs by that much. So the answer is the primary's
    own curve, averaged over the crew's totals, and one matrix product does that for every crew.
    """
    lowest, weights = _stacked(tuple(crews))
    totals = np.arange(lowest, lowest + weights.shape[1])
    chances = curve(contest).at(needed - totals[:, None]).reshape(len(totals), -1)
    averaged: Floats = (weights @ chances).reshape(len(crews), len(needed), -1)
    return np.minimum(averaged, 1, out=averaged)


@lru_cache(maxsize=1)
def _stacked(crews: tuple[tuple[Pool, int], ...]) -> tuple[int, Floats]:
    sums = [(lowest + number, chances) for pool, number in crews for lowest, chances in [_sum(pool)]]
    start = min(lowest for lowest, _ in sums)
    weights = np.zeros((len(crews), max(lowest + len(chances) for lowest, chances in sums) - start))
    for row, (lowest, chances) in zip(weights, sums, strict=True):
        row[lowest - start :][: len(chances)] = chances
    return start, weights


@lru_cache(maxsize=256)
def _throw(throw: Throw) -> tuple[int, Floats]:
    chances = chances_of(throw.dice)
    if throw.edge:
        chances = higher_of_two(chances[:: throw.edge])[:: throw.edge]
    return throw.lowest, chances[:: throw.sign]


@lru_cache(maxsize=1024)
def _sum(pool: Pool) -> tuple[int, Floats]:
    """The lowest total of a pool, and the chances from there up. Teams share most of the work."""
    if not pool:
        return 0, CERTAIN
    if len(pool) == 1:
        ((throw, count),) = pool
        lowest, chances = _throw(throw)
        return lowest * count, repeated(chances, count)
    (low, first), (high, second) = _sum(pool[: len(pool) // 2]), _sum(pool[len(pool) // 2 :])
    return low + high, np.convolve(first, second)


@lru_cache(maxsize=64)
def _by_natural(base: Throw, naturals: tuple[int, int]) -> Histogram:
    lowest, chances = _throw(base)
    faces = np.arange(lowest, lowest + len(chances))
    kinds = (faces > naturals[0]).astype(int) + (faces >= naturals[1])
    return Histogram(lowest, chances * (kinds == np.arange(3)[:, None]))


def _histogram(roll: Roll, naturals: tuple[int, int]) -> Histogram:
    base, (lowest, added) = _by_natural(roll.base, naturals), _sum(roll.pool)
    return Histogram(
        base.lowest + lowest + roll.flat, np.array([np.convolve(row, added) for row in base.weights])
    )


def _group_curve(contest: Contest) -> Curve:
    histograms = {roll: _histogram(roll, contest.naturals) for roll in contest.rolls}
    lowest = min(each.lowest for each in histograms.values())
    highest = max(each.lowest + each.weights.shape[1] - 1 for each in histograms.values())
    needed = telling_range(lowest, highest, contest.slack)
    # cleared[n] is the chance that n rolls have cleared a bar so far; the last stands for enough.
    cleared = np.zeros((contest.quorum + 1, 3, len(needed)))
    cleared[0] = 1
    for roll in contest.rolls:
        miss, clear = histograms[roll].bars(contest.slack, needed)
        risen = cleared[:-1] * clear
        cleared[:-1] *= miss
        cleared[1:] += risen
    bars = np.array([cleared[:-1].sum(axis=0), cleared[-1]])
    # The opponent's one roll raises what everyone needs alike, so average the finished bars over it.
    least, against = _sum(contest.against)
    reach = len(against) - 1
    padded = np.pad(bars, ((0, 0), (0, 0), (reach, reach)), mode="edge")
    averaged = np.array([[np.correlate(bar, against) for bar in side] for side in padded])
    return read_bars(needed.start - least - reach, averaged)
