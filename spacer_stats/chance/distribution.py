"""The one kind of distribution: of dice, attempts, frames, totals and effects."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

import numpy as np

from ..base import inputs
from ..base.words import Readable, apart, number, percent
from .degrees import FAR, Flags, Floats, Integers
from .intervals import around_chance, around_mean

if TYPE_CHECKING:
    import pandas as pd

# An end with less chance than this may be only where we stopped.
UNTOLD = 1e-15
# What "nearly always" leaves out at such an end.
RARE = 1e-6
MOST_VALUES_LISTED = 20


@dataclass(frozen=True, eq=False, repr=False)
class Distribution(Readable):
    """The whole numbers that can come up, and the chance of each.

    You get one from `dice`, and from results: `odds(...).total`, or the `attempts`,
    `frames` and `effects` of `play_out(...)`. Print it for a summary, or draw it with
    `plots.distribution`.

    `probability(k)`, `at_least(k)` and `at_most(k)` give chances, from 0 to 1.
    `quantile(0.5)` gives the median, `interval()` says how far off a sampled mean may
    be, and `to_frame()` gives a table.

    Attributes:
        name: What it counts.
        values: What can come up, in rising order.
        chances: The chance of each of those, from 0 to 1.
        mean: The average.
        std: The standard deviation: about how far from the average a result falls.
        trials: How many trials were rolled, or None if it is exact.
        cut_off: Whether some tries were still going at `max_attempts`, so that the
            values are those so far.

    Example:
        >>> import spacer_stats as ss
        >>> damage = ss.dice("2d6 + 3")
        >>> round(damage.mean, 2), round(damage.at_least(12), 3), damage.quantile(0.5)
        (10.0, 0.278, 10)
    """

    name: str
    values: Integers
    chances: Floats
    trials: int | None = None
    cut_off: bool = False
    caption: str = ""
    # Whether more attempts might lower it, as they do hit points.
    can_fall: bool = field(default=False, kw_only=True)

    @classmethod
    def of(
        cls,
        name: str,
        weights: Mapping[int, float],
        trials: int | None = None,
        cut_off: bool = False,
        caption: str = "",
    ) -> Self:
        """From each value's chance, or from how often it came up."""
        values = sorted(value for value, weight in weights.items() if weight > 0)
        chances = np.array([weights[value] for value in values], dtype=float)
        chances /= chances.sum()
        return cls(name, np.array(values), chances, trials, cut_off, caption)

    @property
    def mean(self) -> float:
        """The average."""
        mean = float(self.values @ self.chances)
        # Gains and losses that cancel leave rounding error, where the answer is 0.
        worst_loss = -self.values[0]
        if abs(mean) <= 1e-13 * worst_loss:
            return 0.0
        return mean

    @property
    def std(self) -> float:
        """The standard deviation: about how far from the average a result falls."""
        distances = self.values - self.mean
        return math.sqrt(distances**2 @ self.chances)

    def probability(self, value: int) -> float:
        """The chance of exactly this value."""
        return self._share(self.values == _whole(value))

    def at_least(self, value: int) -> float:
        """The chance of this value or more."""
        return self._share(self.values >= _whole(value))

    def at_most(self, value: int) -> float:
        """The chance of this value or less."""
        return self._share(self.values <= _whole(value))

    def _share(self, chosen: Flags) -> float:
        return float(self.chances[chosen].sum() / self.chances.sum())

    def quantile(self, share: float) -> int:
        """The lowest value that this share of results do not exceed.

        0.5 gives the median, and 0.9 a value that is passed one time in ten at most.
        """
        share = inputs.chance(share, "The quantile")
        # Count from the nearer end, and forgive rounding error: half a d20 is just 10.
        if share <= 0.5:
            from_bottom = self.chances.cumsum()
            below = np.searchsorted(from_bottom, share * (1 - 1e-12))
            return int(self.values[below])
        from_top = self.chances[::-1].cumsum()
        above = np.searchsorted(from_top, (1 - share) * (1 + 1e-12), side="right")
        return int(self.values[-1 - above])

    def interval(self) -> tuple[float, float]:
        """The low and the high end of the 95% interval of a sampled mean.

        The true mean is between them 19 times in 20. For an exact mean, both are
        that mean.
        """
        if self.trials is None:
            return self.mean, self.mean
        is_never_negative = self.values[0] >= 0
        if is_never_negative and self.values[-1] <= 1:
            return around_chance(self.mean, self.trials)
        low, high = around_mean(self.mean, self.std, self.trials)
        if is_never_negative:
            low = max(low, 0.0)
        return low, high

    def to_frame(self) -> "pd.DataFrame":
        """A table with a row for each `value`, and its `chance`.

        The column `at_least` has the chance of that value or more.
        """
        import pandas as pd

        at_least = self.chances[::-1].cumsum()[::-1]
        columns = {
            "value": self.values,
            "chance": self.chances,
            "at_least": at_least / at_least[0],
        }
        return pd.DataFrame(columns)

    def _mean_digits(self, mean: float) -> str:
        """Rounded to the lowest or the highest value, it would deny all the others."""
        ends = (int(self.values[0]), int(self.values[-1]))
        nearer_end = min(ends, key=lambda end: abs(end - mean))
        digits, _ = apart(mean, nearer_end, number)
        return digits

    @property
    def mean_words(self) -> str:
        """Such as "mean 3.5"."""
        mean = self._mean_digits(self.mean)
        if not self.cut_off:
            return f"mean {mean}"
        if self.can_fall:
            return f"mean {mean} so far"
        return f"mean at least {mean}"

    @property
    def range_words(self) -> str:
        """Such as "from 1 to 6"."""
        # Explosions and retries are followed only so far: a very rare end may be false.
        low = self.values[0]
        if self.chances[0] < UNTOLD:
            low = self.quantile(RARE)
        high = self.values[-1]
        if self.chances[-1] < UNTOLD:
            high = self.quantile(1 - RARE)
        if self.trials:
            return f"rolled from {low} to {high}"
        if low == self.values[0] and high == self.values[-1]:
            return f"from {low} to {high}"
        return f"nearly always from {low} to {high}"

    def lines(self) -> list[str]:
        """What it prints: a summary and, if the values are few, the chance of each."""
        summary = f"{self.name}: {self.mean_words}"
        if self.trials:
            low, high = map(self._mean_digits, self.interval())
            summary += f" (very likely {low} to {high})"
        summary += f", {self.range_words}"
        if self.cut_off:
            summary += "; the attempts were cut off, so these are the values so far"
        lines = [summary]
        if 1 < len(self.values) <= MOST_VALUES_LISTED:
            for value, chance in zip(self.values, self.chances, strict=True):
                lines.append(f"  {value:>4}  {percent(chance)}")
        return lines


def _whole(value: object) -> int:
    return inputs.whole(value, "The value", -FAR, FAR)
