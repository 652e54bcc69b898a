"""The final values of a scene that has been worked out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from ...base import limits
from ...chance.degrees import Floats, Integers
from ..runs import Column, Play, Played
from .chain import ALL_BUT_OVER, NEGLIGIBLE, Chain
from .states import too_large

# Values, the states that they stand in, and their weights.
Found = tuple[Integers, Integers, Floats]


def played(play: Play, max_attempts: int) -> Played:
    chain = Chain(play, max_attempts)
    return Played(*chain.solve(), partial(_totals, chain), partial(_mean, chain))


def _mean(chain: Chain, column: Column) -> float:
    """A count's mean is what each move adds, times how often it is made, so it needs no second walk."""
    if column in chain.states.columns:
        return float(chain.states.columns[column][: len(chain.stopped)] @ chain.stopped)
    added = (
        float(gains @ (weights * chain.visits[origins]))
        for gains, origins, _, weights in _moves(chain, column)
    )
    return chain.play.counted[column] + sum(added)


def _totals(chain: Chain, column: Column) -> Mapping[str, Mapping[int, float]]:
    states, stopped = chain.states, np.flatnonzero(chain.stopped)
    parts: Any = _counted(chain, column)
    if column in states.columns:
        parts = [(states.columns[column][stopped], stopped, chain.stopped[stopped])]
    endings = [place.ending for place in states.places]
    totals: dict[str, Counter[Any]] = defaultdict(Counter)
    for values, numbers, weights in parts:
        pairs, which = np.unique(
            values.astype(np.int64) * len(endings) + states.place[numbers], return_inverse=True
        )
        for pair, weight in zip(pairs.tolist(), np.bincount(which, weights).tolist(), strict=True):
            totals[endings[pair % len(endings)]][pair // len(endings)] += weight
    return totals


def _moves(chain: Chain, column: Column) -> Iterator[tuple[Any, ...]]:
    """The chain's moves once more, each with what it adds to a count: (added, from, to, chance)."""
    for numbers, _, outcomes in chain.outcomes(chain.played[: chain.rows], column):
        yield from ((runs[column], numbers[runs.origin], found, runs.weights) for runs, found in outcomes)


def _counted(chain: Chain, column: Column) -> Iterator[Found]:
    """It walks again, with a row of weights for each count so far, and gives what stops at each attempt."""
    name, size = column.name.strip("#"), chain.states.count
    too_wide = too_large(f"too many ways to come to each total of {name}")
    if chain.moves > limits.COUNTED_MOVES:
        raise too_wide
    added, origins, targets, weights = map(np.concatenate, zip(*_moves(chain, column), strict=True))
    gains, kind = np.unique(added, return_inverse=True)
    if len(gains) * size > limits.SCENE_VALUES:
        raise too_wide
    # The matrices of the moves that add each amount stand side by side.
    moves = sparse.csr_array((weights, (origins, kind * size + targets)), (size, len(gains) * size))
    counts, numbers, weights = np.array([chain.play.counted[column]]), np.array([0]), np.ones(1)
    has_ended, work = chain.has_ended(), 0.0
    for _ in range(chain.max_attempts + 1):
        work += (steps := len(weights) * moves.nnz / chain.rows)
        if steps > 3 * limits.COUNTED_MOVES or work > 50 * limits.COUNTED_MOVES:
            raise too_wide
        distinct, rows = np.unique(counts, return_inverse=True)
        after = (sparse.csr_array((weights, (rows, numbers)), (len(distinct), size)) @ moves).tocoo()
        kind, numbers = np.divmod(after.col, size)
        counts = distinct[after.row] + gains[kind]
        limits.require(np.abs(counts).max(), limits.NUMBER, name, "Use smaller numbers.")
        low, high = int(counts.min()), int(counts.max())
        after = sparse.csr_array((after.data, (counts - low, numbers)), (high - low + 1, size)).tocoo()
        counts, numbers, weights, is_over = after.row + low, after.col, after.data, has_ended[after.col]
        yield counts[is_over], numbers[is_over], weights[is_over]
        is_going = ~is_over & (weights >= NEGLIGIBLE)
        counts, numbers, weights = counts[is_going], numbers[is_going], weights[is_going]
        if weights.sum() < ALL_BUT_OVER:
            return
    yield counts, numbers, weights
