"""The chance of each order that some rolls can fall in, as for initiative."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

import numpy as np

from ...base import limits
from ...chance.convolution import chances_of
from ...chance.degrees import Floats
from ...chance.dice import Dice

Order = tuple[int, ...]
LARGEST_LADDER = 50_000


@lru_cache(maxsize=64)
def chances_of_orders(dice: tuple[Dice, ...]) -> dict[Order, float] | None:
    """An order has the lots' places, the highest first. None if there are too many."""
    if len(dice) * sum(each.width for each in dice) > LARGEST_LADDER:
        return None
    if _are_plainly_too_many(dice):
        return None
    steps = _on_one_ladder(dice)
    anything = np.ones(steps.shape[1])
    orders = dict(islice(_orders((), anything, steps), limits.ORDERS + 1))
    return orders if len(orders) <= limits.ORDERS else None


def _are_plainly_too_many(dice: tuple[Dice, ...]) -> bool:
    """Lots that can all roll as many totals as they are can fall in any order."""
    shared: set[int] | None = None
    widest_first = sorted(dice, key=lambda each: -each.width)
    for lots, each in enumerate(widest_first, start=1):
        totals = set((np.flatnonzero(chances_of(each)) + each.lowest).tolist())
        shared = totals if shared is None else shared & totals
        if len(shared) >= lots and math.factorial(lots) > limits.ORDERS:
            return True
    return False


def _on_one_ladder(dice: tuple[Dice, ...]) -> Floats:
    """A row for each lot, and a column for each result of any lot, the best first.

    No two lots share a column, because a tie goes to the earlier.
    """
    results = []
    for place, each in enumerate(dice):
        for total, chance in enumerate(chances_of(each), start=each.lowest):
            if chance:
                results.append((-total, place, chance))
    steps = np.zeros((len(dice), len(results)))
    for column, (_, place, chance) in enumerate(sorted(results)):
        steps[place, column] = chance
    return steps


def _orders(
    first: Order, above: Floats, steps: Floats
) -> Iterator[tuple[Order, float]]:
    """Every order that begins with `first`.

    For each column, `above` is the chance that those fall in their order, all above it.
    """
    others = [place for place in range(len(steps)) if place not in first]
    if not others:
        yield first, float(above[-1])
        return
    by_next = (steps[others] * above).cumsum(axis=1)
    # One whose best result comes after another's worst cannot be next.
    worst = steps.shape[1] - 1 - (steps[others, ::-1] > 0).argmax(axis=1)
    for place, chances in zip(others, by_next, strict=True):
        if chances[worst.min()] > 0:
            yield from _orders((*first, place), chances, steps)
