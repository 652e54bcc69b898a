"""95% intervals for sampled chances and means."""

import math
from typing import NamedTuple, Self

import numpy as np

from .degrees import Floats

# 95 samples in 100 land within this many standard errors of the truth.
Z = 1.959963984540054
# Luck takes a figure further than this many standard errors once in 15,000 times.
LUCK = 4


def wilson(chance: float | Floats, trials: int, z: float = Z) -> tuple[Floats, Floats]:
    """Wilson's interval, for one chance or an array of them."""
    pull = z**2 / trials
    centre = (chance + pull / 2) / (1 + pull)
    half = np.sqrt(pull * chance * (1 - chance) + pull**2 / 4) / (1 + pull)
    # Rounding error could leave 0 or 1 outside its own interval.
    low = np.clip(centre - half, 0, chance)
    high = np.clip(centre + half, chance, 1)
    return low, high


def around_chance(
    chance: float, trials: int | None, z: float = Z
) -> tuple[float, float]:
    """An exact chance, which has no trials, is its own interval."""
    if not trials:
        return float(chance), float(chance)
    low, high = wilson(chance, trials, z)
    return float(low), float(high)


def could_be_luck(old: float, new: float, trials: int, tolerance: float = 0) -> bool:
    """Whether two chances, each of so many trials, may truly be within a tolerance."""
    both = (old + new) / 2
    # What never came up may still happen about once in so many trials.
    variance = max(both * (1 - both), 1 / trials)
    standard_error = math.sqrt(2 * variance / trials)
    return abs(new - old) <= tolerance + LUCK * standard_error


def around_mean(mean: float, std: float, trials: int) -> tuple[float, float]:
    """The normal interval, with Wilson's allowance for a value too rare to show."""
    standard_error = std / math.sqrt(trials)
    half = Z * math.hypot(standard_error, Z / trials)
    return mean - half, mean + half


def trials_for(precision: float) -> int:
    """Enough trials for this half-width at 50%, where Wilson's interval is widest."""
    trials = (Z / (2 * precision)) ** 2 - Z**2
    return max(1, math.ceil(trials))


class Measured(NamedTuple):
    """A chance, and the trials that it was found from. An exact one has None."""

    chance: float
    trials: int | None

    def interval(self, z: float = Z) -> tuple[float, float]:
        return around_chance(self.chance, self.trials, z)

    def change_from(self, old: Self, z: float = Z) -> tuple[float, float]:
        """Newcombe's interval for the difference."""
        old_low, old_high = old.interval(z)
        low, high = self.interval(z)
        below = math.hypot(self.chance - low, old_high - old.chance)
        above = math.hypot(high - self.chance, old.chance - old_low)
        change = self.chance - old.chance
        return change - below, change + above

    def differs_from(self, other: Self) -> bool:
        """By more than luck or rounding error could explain."""
        low, high = self.change_from(other, LUCK)
        return low > 1e-9 or high < -1e-9

    def with_more(self, more: Self) -> Self:
        """Two samples as one."""
        assert self.trials and more.trials
        trials = self.trials + more.trials
        successes = self.chance * self.trials + more.chance * more.trials
        return self._replace(chance=round(successes) / trials, trials=trials)
