"""The nodes that look at many characters at once, to pick one or to rank them."""

from collections.abc import Iterator

import numpy as np

from ...base.errors import SpacerError
from ...chance.dice import Dice
from ..runs import MOST_HOLDERS, AnyRuns
from .evaluating import EachHolder
from .expressions import Bound, unrolled
from .forms import Known
from .nodes import Pick, Rank


def picked(pick: Pick, runs: AnyRuns) -> Iterator[AnyRuns]:
    role = pick.role
    holders = EachHolder(runs, role)
    are_open = holders.value(pick.is_open.evaluate).astype(bool, copy=False)
    if pick.rank is None:
        able = np.broadcast_to(are_open, (len(are_open), len(runs)))
        return runs.draw(role, list(able))
    ranks = holders.value(pick.rank.evaluate, matters=are_open)
    # The place goes in the low bits of the rank, so that one `min` finds both.
    wide_enough = np.int16 if ranks.dtype == np.int8 else np.int64
    keys = np.multiply(ranks, MOST_HOLDERS, dtype=wide_enough)
    keys += np.array(role.holders, wide_enough)[:, None]
    # Arithmetic is several times quicker than np.where, whose branches go at random.
    past_any = np.iinfo(wide_enough).max
    closed = np.multiply(~are_open, past_any, dtype=wide_enough)
    lowest = np.minimum.reduce(keys * are_open + closed)
    return runs.casting(role, lowest.astype(np.uint8))


def ranked(rank: Rank, runs: AnyRuns) -> Iterator[AnyRuns]:
    sources = list(dict.fromkeys(s for each in rank.formulas for s in each.sources))
    for values, group in runs.by([runs[each] for each in sources]):
        known = dict(zip(sources, values, strict=True))
        after, places = group.rank([_dice(each, known) for each in rank.formulas])
        for column, who in zip(rank.columns, places, strict=True):
            after.write(column, who, range(len(places)))
        yield after


def _dice(formula: Bound, known: Known) -> Dice:
    try:
        return unrolled(formula.expression, known)
    except SpacerError as error:
        raise formula.mistake(error, known) from None
