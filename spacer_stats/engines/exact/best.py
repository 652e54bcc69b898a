"""The option in each state that gives the highest chance of a good ending."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ...base.progress import progress
from ...chance.degrees import Floats, Integers
from ...chance.metrics import ROUNDING
from ..runs import Game
from .decisions import Decisions, Frontier, runs_of

# A loop's chances have settled once none of them moves by more than this.
SETTLED = 1e-15


class Solution:
    """`worth` is each option's chance of a good ending if best play follows, and `chosen` each state's best.

    None of it counts attempts, unless the game's state does. So no play within `max_attempts` beats
    `worth`, and these options match it if they finish in time.
    """

    def __init__(self, game: Game, max_attempts: int) -> None:
        explorer, negligible = Frontier(game, max_attempts), SETTLED
        while True:
            explorer.explore(negligible)
            self.decisions = found = explorer.decisions()
            self.worth = _worth(found, found.is_good, max_attempts)
            if not (explorer.attempts_left and found.is_unexplored.any()):
                break
            # States can go on without end. Those beyond matter only if winning in all of them would.
            if _worth(found, found.is_good | found.is_unexplored, max_attempts)[0] < self.worth[0] + ROUNDING:
                break
            negligible = negligible**2 or -1
        self.states, self.choices = explorer.states, list(explorer.choices)
        self.best = np.maximum.reduceat(self.worth, found.first)
        self.is_as_good = self.worth >= self.best[found.owner] - ROUNDING
        self.chosen = _never_waiting(found, self.is_as_good)

    def success_with(self, is_allowed: Any, max_attempts: int) -> float:
        """By the best play that takes only these options. Every state must have one."""
        found = self.decisions
        fewer = found._replace(moves=sparse.diags_array(is_allowed.astype(float), format="csr") @ found.moves)
        worth = _worth(fewer, found.is_good, max_attempts)
        is_as_good = worth >= np.maximum.reduceat(worth, found.first)[found.owner] - ROUNDING
        return found.walk(_never_waiting(found, is_as_good & is_allowed), max_attempts)[0]


def _worth(found: Decisions, is_won: Any, max_attempts: int) -> Floats:
    """A state is worth as much as its best option, and an option the average of the states that follow."""
    values = is_won.astype(float)
    with progress("Choosing", len(values)) as advance:
        for states, has_loops in _last_first(found.links):
            moves, counts = found.moves[found.options_of(states)], found.counts[states]
            starts = counts.cumsum() - counts
            leaving = moves @ values
            now = np.maximum.reduceat(leaving, starts)
            staying = moves[:, states] if has_loops else None
            # Each pass looks one move further, and no run has more moves than this.
            for _ in range((max_attempts + 1) * (found.most_free + 1) if has_loops else 0):
                before, now = now, np.maximum.reduceat(leaving + staying @ now, starts)
                if (now - before).max() < SETTLED:
                    break
            values[states] += now
            advance(len(states))
    return np.minimum(found.moves @ values + is_won[found.owner], 1)  # type: ignore[no-any-return]


def _last_first(links: Any) -> Iterator[tuple[Integers, bool]]:
    """Batches of states that lead only to earlier batches or round a loop, and whether they have a loop."""
    count, loop = csgraph.connected_components(links, connection="strong")
    # Row by row, the states that lead to each. A loop is ready when none of its states waits for another.
    back, members = (
        links.T.tocsr(),
        sparse.csr_array((np.ones(len(loop), bool), (loop, np.arange(len(loop))))),
    )
    sources = loop.repeat(np.diff(links.indptr))
    inside = np.bincount(sources[sources == loop[links.indices]], minlength=count)
    waits_for = np.bincount(sources, minlength=count) - inside
    ready, place = np.flatnonzero(waits_for == 0), np.empty(count, np.intp)
    while len(ready):
        yield (states := _columns_in(members, ready)), bool(inside[ready].any())
        earlier = loop[_columns_in(back, states)]
        np.subtract.at(waits_for, earlier, 1)
        ready = earlier[waits_for[earlier] == 0]
        # Of repeats, keep the last.
        place[ready] = np.arange(len(ready))
        ready = ready[place[ready] == np.arange(len(ready))]


def _columns_in(matrix: Any, rows: Integers) -> Integers:
    starts = matrix.indptr[rows]
    return matrix.indices[runs_of(starts, matrix.indptr[rows + 1] - starts)]  # type: ignore[no-any-return]


def _never_waiting(found: Decisions, is_as_good: Any) -> Integers:
    """The first of the best options, which is the habit if it can be, unless that would go round for ever.

    Waiting is worth as much as acting, since one can always act later. So worth alone cannot settle it.
    """
    chosen, nearing = _first_of(found, is_as_good), None
    # A habit that adds to a count for ever never comes round, but only runs off the edge of what is explored.
    is_endless = np.zeros(len(chosen), bool)
    if found.is_unexplored.any():
        is_endless = np.isinf(_distances(found.moves[found.first], found.has_ended))
    while (is_waiting := is_endless | _is_trapped(found.moves[chosen])).any():
        nearing = _chance_to_near_an_ending(found, is_as_good) if nearing is None else nearing
        most = np.maximum.reduceat(nearing, found.first)
        if not (must_act := is_waiting & (nearing[chosen] == 0) & (most > 0)).any():
            break
        chosen = np.where(must_act, _first_of(found, nearing >= most[found.owner] * (1 - ROUNDING)), chosen)
    return chosen


def _first_of(found: Decisions, is_wanted: Any) -> Integers:
    wanted = np.flatnonzero(is_wanted)
    return wanted[np.searchsorted(wanted, found.first)]


def _is_trapped(moves: Any) -> Any:
    """The states in a loop that has no way out."""
    count, loop = csgraph.connected_components(moves, connection="strong")
    sources, has_way_out = loop.repeat(np.diff(moves.indptr)), np.zeros(count, bool)
    has_way_out[sources[sources != loop[moves.indices]]] = True
    return ~has_way_out[loop] & (np.diff(moves.indptr) > 0)


def _distances(links: Any, is_goal: Any) -> Floats:
    """The fewest moves from each state to a goal."""
    if not is_goal.any():
        return np.full(len(is_goal), np.inf)
    # Older scipy takes no wider indices here.
    back = sparse.csr_array(links.T)
    back.indices, back.indptr = back.indices.astype(np.int32), back.indptr.astype(np.int32)
    return np.asarray(csgraph.dijkstra(back, indices=is_goal.nonzero()[0], unweighted=True, min_only=True))


def _chance_to_near_an_ending(found: Decisions, is_as_good: Any) -> Floats:
    """For each of the best options. Any other has none."""
    moves = found.moves.tocoo()
    kept = is_as_good[moves.row]
    options, targets, chances = moves.row[kept], moves.col[kept], moves.data[kept]
    links = sparse.csr_array((chances, (found.owner[options], targets)), found.links.shape)
    distances = _distances(links, found.has_ended)
    is_nearer = distances[targets] < distances[found.owner[options]]
    return np.asarray(np.bincount(options, chances * is_nearer, len(found.owner)), float)
