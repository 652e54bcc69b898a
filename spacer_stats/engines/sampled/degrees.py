"""Rolling the degrees of a scene's attempt, for many runs at once."""

from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

import numpy as np

from ...chance.degrees import degrees_of
from ..contests import Attempt
from ..runs import Values
from .bits import Bits, Rolled
from .samplers import TotalSampler, sampler

# The most entries in a table of degrees by roll and by the total needed.
LARGEST_LOOK_UP = 2**16
# For fewer rolls than this, one look-up is quicker than several comparisons.
WORTH_COMPARING = 2**13


def rolled_degrees(
    attempt: Attempt, harder_by: Values, alike: tuple[int, ...], bits: Bits, count: int
) -> Rolled:
    """The degree of each of so many rolls, as the one that stands for it."""
    least = int(harder_by.min() if harder_by.ndim else harder_by)
    most = int(harder_by.max() if harder_by.ndim else harder_by)
    if least == most:
        return _roller(attempt._replace(needed=attempt.needed + least), alike)(
            bits, count
        )
    dice = sampler(attempt.contest)
    standing_for = np.array(alike, np.uint8)
    if (
        not isinstance(dice, TotalSampler)
        or dice.cells.size * (most - least + 1) > LARGEST_LOOK_UP
    ):
        return standing_for[
            dice.degrees(bits, count, np.add(harder_by, attempt.needed, dtype=np.int64))
        ]
    # One look-up, with a row for each total needed, is quicker than comparing each roll
    # with each bar.
    table = _by_total_needed(dice, attempt.needed + least, attempt.needed + most, alike)
    cells = np.subtract(harder_by, least, dtype=np.int32)
    cells *= dice.cells.size
    cells += dice.cells.roll(bits, count)
    return np.asarray(table.take(cells, mode="wrap"))


@lru_cache(maxsize=256)
def _by_total_needed(
    dice: TotalSampler, least: int, most: int, alike: tuple[int, ...]
) -> Rolled:
    needed = np.arange(least, most + 1)
    degrees = degrees_of(dice.cells.reaches[:, None], needed[:, None])
    return np.array(alike, np.uint8)[degrees]


@lru_cache(maxsize=256)
def _roller(attempt: Attempt, alike: tuple[int, ...]) -> Callable[[Bits, int], Rolled]:
    """What rolls the degrees of so many runs that all need the same."""
    dice = sampler(attempt.contest)
    standing_for = np.array(alike, np.uint8)
    if not isinstance(dice, TotalSampler):
        return lambda bits, count: standing_for[
            dice.degrees(bits, count, attempt.needed)
        ]
    by_cell = standing_for[degrees_of(dice.cells.reaches, attempt.needed)]
    if not dice.cells.is_one_lookup:
        return dice.cells.reading(by_cell)
    (only,) = dice.cells.adder.lookups
    return _by_thresholds(by_cell.take(only.sums[: only.fair]))


def _by_thresholds(by_code: Rolled) -> Callable[[Bits, int], Rolled]:
    """With a look-up sorted by degree, a code need only be compared with where each
    degree starts. That is several times quicker than looking it up.
    """
    codes_of = np.bincount(by_code)
    degrees = np.flatnonzero(codes_of).tolist()
    in_order = np.arange(len(codes_of), dtype=np.uint8).repeat(codes_of)
    starts = (codes_of.cumsum() - codes_of).tolist()

    def roll(bits: Bits, count: int) -> Rolled:
        codes = bits.codes(count, len(by_code))
        if count < WORTH_COMPARING:
            return in_order.take(codes, mode="wrap")
        rolled = np.full(count, degrees[0], np.uint8)
        for below, degree in pairwise(degrees):
            has_reached = (codes >= starts[degree]).view(np.uint8)
            rolled += has_reached * np.uint8(degree - below)
        return rolled

    return roll
