"""The option in each state that gives the highest chance of a good ending."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ...base.progress import progress
from ...chance.degrees import Floats, Integers
from ...chance.metrics import ROUNDING
from ..program.nodes import Option, Question
from ..program.program import Edition
from ..runs import AnyRuns
from .decisions import Decisions
from .numbering import EMPTY
from .search import Search
from .states import Truths

# A loop's chances have settled once none of them moves by more than this.
SETTLED = 1e-15


class Solution:
    """`worth` is each option's chance of a good ending if best play follows, and `best`
    each state's.

    `chosen` has each state's best option. None of it counts attempts, unless the state
    does. So no play within `max_attempts` beats `worth`, and these options match it if
    they finish in time.
    """

    def __init__(self, edition: Edition, max_attempts: int) -> None:
        search = Search(edition, max_attempts)
        self.decisions, self.worth = _explored_far_enough(search, max_attempts)
        self.states = search.states
        self.lots = list(search.lots)
        self.best = self.decisions.highest(self.worth)
        self.is_as_good = _is_as_good(self.decisions, self.worth)
        self.chosen = _never_waiting(self.decisions, self.is_as_good)

    def success_with(self, is_allowed: Truths, max_attempts: int) -> float:
        """By the best play that takes only these options. Every state must have one."""
        found = self.decisions
        allowed_moves = (
            sparse.diags_array(is_allowed.astype(float), format="csr") @ found.moves
        )
        worth = _worth(found._replace(moves=allowed_moves), found.is_good, max_attempts)
        chosen = _never_waiting(found, _is_as_good(found, worth) & is_allowed)
        return found.follow(chosen, max_attempts).success


class BestChoices:
    """The policy of best play.

    Runs that are too unlikely to have been explored keep their habit.
    """

    def __init__(self, solution: Solution) -> None:
        self.states = solution.states
        self.lots = solution.lots
        found = solution.decisions
        # For each state, the lot that takes the place of the habit, if any does.
        self.wishes = np.where(
            solution.chosen == found.first, EMPTY, found.choice[solution.chosen]
        )

    def decide(
        self, at: int, question: Question, runs: AnyRuns
    ) -> Iterator[tuple[Option | None, AnyRuns]]:
        for settled in runs.by_roles():
            states = self.states.known(
                self.states.edition.place_of(at, settled), settled
            )
            for (wish,), group in settled.by(
                [np.where(states == EMPTY, EMPTY, self.wishes[states])]
            ):
                if wish == EMPTY:
                    yield from question.habit(group)
                    continue
                for options, some in question.options(group):
                    yield (
                        next(
                            each
                            for each in options
                            if each.choice == self.lots[wish][0]
                        ),
                        some,
                    )


def _explored_far_enough(search: Search, max_attempts: int) -> tuple[Decisions, Floats]:
    """States can go on without end.

    Those beyond matter only if winning in all of them would.
    """
    negligible = SETTLED
    while True:
        search.explore(negligible)
        found = search.decisions()
        worth = _worth(found, found.is_good, max_attempts)
        if not search.attempts_left or not found.is_unexplored.any():
            return found, worth
        at_most = _worth(found, found.is_good | found.is_unexplored, max_attempts)
        if at_most[0] < worth[0] + ROUNDING:
            return found, worth
        # Once the square is too small to hold, nothing is negligible.
        negligible = negligible**2 or -1


def _is_as_good(found: Decisions, worth: Floats) -> Truths:
    """For each option, whether none of its state's is worth more."""
    return worth >= found.highest(worth)[found.owner] - ROUNDING


def _worth(found: Decisions, is_won: Truths, max_attempts: int) -> Floats:
    """A state is worth as much as its best option, and an option the average of the
    states that follow.
    """
    values = is_won.astype(float)
    # Each pass round a loop looks one move further, and no run has more moves than
    # this.
    most_passes = (max_attempts + 1) * (found.most_free + 1)
    with progress("Choosing", len(values)) as advance:
        for states, has_loops in reversed(found.layers):
            moves = found.moves[found.options_of(states)]
            counts = found.counts[states]
            starts = counts.cumsum() - counts
            leaving = moves @ values
            now = np.maximum.reduceat(leaving, starts)
            if has_loops:
                staying = moves[:, states]
                for _ in range(most_passes):
                    before = now
                    now = np.maximum.reduceat(leaving + staying @ before, starts)
                    if (now - before).max() < SETTLED:
                        break
            values[states] += now
            advance(len(states))
    worth: Floats = np.minimum(found.moves @ values + is_won[found.owner], 1)
    return worth


def _never_waiting(found: Decisions, is_as_good: Truths) -> Integers:
    """The first of the best options, which is the habit if it can be, unless that would
    go round for ever.

    Waiting is worth as much as acting, since one can always act later. So worth alone
    cannot settle it.
    """
    chosen = _first_of(found, is_as_good)
    # A habit that adds to a count for ever never comes round, but only runs off the
    # edge of what is explored.
    is_endless = np.zeros(len(chosen), bool)
    if found.is_unexplored.any():
        is_endless = np.isinf(_distances(found.moves[found.first], found.has_ended))
    elif not any(layer.has_loops for layer in found.layers):
        return chosen
    is_waiting = is_endless | _is_trapped(found.moves[chosen])
    if not is_waiting.any():
        return chosen
    nearing = _chance_to_near_an_ending(found, is_as_good)
    most = found.highest(nearing)
    most_direct = _first_of(found, nearing >= most[found.owner] * (1 - ROUNDING))
    while True:
        must_act = is_waiting & (nearing[chosen] == 0) & (most > 0)
        if not must_act.any():
            return chosen
        chosen = np.where(must_act, most_direct, chosen)
        is_waiting = is_endless | _is_trapped(found.moves[chosen])


def _first_of(found: Decisions, is_wanted: Truths) -> Integers:
    """For each state, the first of its options that is wanted."""
    wanted = np.flatnonzero(is_wanted)
    return wanted[np.searchsorted(wanted, found.first)]


def _is_trapped(moves: sparse.csr_array) -> Truths:
    """The states in a loop that has no way out."""
    count, loop = csgraph.connected_components(moves, connection="strong")
    sources = loop.repeat(np.diff(moves.indptr))
    has_way_out = np.zeros(count, bool)
    has_way_out[sources[sources != loop[moves.indices]]] = True
    is_trapped: Truths = ~has_way_out[loop] & (np.diff(moves.indptr) > 0)
    return is_trapped


def _distances(links: sparse.csr_array, is_goal: Truths) -> Floats:
    """The fewest moves from each state to a goal."""
    if not is_goal.any():
        return np.full(len(is_goal), np.inf)
    back = sparse.csr_array(links.T)
    # Older scipy takes no wider indices here.
    back.indices = back.indices.astype(np.int32)
    back.indptr = back.indptr.astype(np.int32)
    return np.asarray(
        csgraph.dijkstra(
            back, indices=is_goal.nonzero()[0], unweighted=True, min_only=True
        )
    )


def _chance_to_near_an_ending(found: Decisions, is_as_good: Truths) -> Floats:
    """For each of the best options. Any other has none."""
    moves = found.moves.tocoo()
    kept = is_as_good[moves.row]
    options = moves.row[kept]
    targets = moves.col[kept]
    chances = moves.data[kept]
    shape = len(found.first), len(found.first)
    links = sparse.csr_array((chances, (found.owner[options], targets)), shape)
    distances = _distances(links, found.has_ended)
    is_nearer = distances[targets] < distances[found.owner[options]]
    return np.asarray(
        np.bincount(options, chances * is_nearer, len(found.owner)), float
    )
