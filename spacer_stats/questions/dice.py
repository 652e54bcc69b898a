"""Dice on their own."""

from dataclasses import dataclass

import numpy as np

from ..chance.convolution import chances_of
from ..chance.distribution import Distribution
from ..chance.formulas import as_dice
from ..engines import sampled
from ..engines.sampling import Sampling
from .method import method_words


@dataclass(frozen=True, eq=False, repr=False)
class DiceDistribution(Distribution):
    """It prints as its notation, so it can be given wherever dice can.

    Equal dice are equal.
    """

    seed: int | None = None

    def __str__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, DiceDistribution):
            return False
        return self.name == other.name and self.caption == other.caption

    def __hash__(self) -> int:
        return hash((self.name, self.caption))

    @property
    def notation(self) -> str:
        return self.name


def dice(
    notation: str | int,
    *,
    trials: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
) -> DiceDistribution:
    """The chance of each total of some dice. It is exact unless you ask for trials.

    Args:
        notation: Dice such as "2d6 + 3", "4d6kh3" or "d20 >= 11", or a whole number.
        trials: Roll this many trials, in place of working out every outcome.
        precision: In place of `trials`, how far off a chance may be, such as 0.001.
        seed: A number that gives the same dice again.
        threads: How many cores may roll. By default all of them, up to 4.

    Returns:
        A `Distribution`, which `plots.distribution` draws. You can also give it
        wherever dice go, as in `bonus=`.

    Example:
        >>> import spacer_stats as ss
        >>> attack = ss.dice("2d20kh1 + 5")
        >>> round(attack.mean, 3), round(attack.at_least(15), 4)
        (18.825, 0.7975)
    """
    parsed = as_dice(notation, "Dice that are not text")
    sampling = Sampling.asked(trials, precision, seed, threads)
    if sampling:
        weights = sampled.dice_totals(parsed, sampling)
    else:
        weights = chances_of(parsed)
    possible = np.flatnonzero(weights)
    return DiceDistribution(
        name=str(parsed),
        values=possible + parsed.lowest,
        chances=weights[possible] / weights.sum(),
        trials=sampling.trials if sampling else None,
        caption=method_words(sampling),
        seed=sampling.seed if sampling else None,
    )
