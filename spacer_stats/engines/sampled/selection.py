"""Which of a block's trials some runs are."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...chance.degrees import Integers
from ..runs import Values

# From this share of the block up, a pass over all the trials is quicker than finding
# and gathering the chosen ones.
WORTH_A_MASK = 1 / 8
# From this share up, putting rows in order costs less than the cache misses it saves.
WORTH_SORTING = 1 / 64


class Selection:
    """Some trials, by their rows."""

    mask: Values = None

    def __init__(self, rows: Integers) -> None:
        self.rows = rows
        self.size = len(rows)


class Masked(Selection):
    """Many trials, by a truth for each in the block.

    Their rows are found only if somebody asks.
    """

    def __init__(self, mask: Values) -> None:
        self.mask = mask
        self.size = int(np.count_nonzero(mask))

    @cached_property
    def rows(self) -> Integers:  # type: ignore[override]
        rows: Integers = self.mask.nonzero()[0]
        return rows


def end_to_end(parts: Sequence[Selection]) -> Selection:
    return Selection(np.concatenate([each.rows for each in parts]))


def in_any_order(parts: Sequence[Selection], trials: int) -> Selection:
    """All of these, out of a block of so many `trials`."""
    share = sum(each.size for each in parts) / trials
    if share < WORTH_SORTING:
        return end_to_end(parts)
    mask = np.zeros(trials, bool)
    for each in parts:
        if each.mask is None:
            mask[each.rows] = True
        else:
            mask |= each.mask
    if share < WORTH_A_MASK:
        return Selection(mask.nonzero()[0])
    return Masked(mask)
