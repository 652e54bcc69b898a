"""A scene, worked out as a Markov chain.

Each state is played once, when it first gains some weight, to find its moves. The
weights then go along the moves an attempt at a time, so loops and `max_attempts` need
nothing special.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...base.progress import Advance, progress
from ...chance.degrees import Floats, Integers
from ...chance.intervals import LUCK
from ..program.interpreter import Interpreter
from ..runs import Place, Values
from .runs import Origins, WeightedRuns
from .states import States, grow, most_moves, require_few_moves

# A state with less weight than this is dropped.
NEGLIGIBLE = 1e-21
# Play stops when less than this is still going.
ALL_BUT_OVER = 1e-16
# So many states tell how many moves the others have.
PROBE = 100


class Arrival(NamedTuple):
    """Some runs after an attempt, and the state that each has come to."""

    runs: WeightedRuns
    states: Integers


class AfterAnAttempt(NamedTuple):
    """What one attempt makes of some states, and the events that follow from each of
    them.
    """

    states: Integers
    arrivals: list[Arrival]
    events: dict[Hashable, Floats]


def attempt_from(
    states: States, interpreter: Interpreter, numbers: Integers
) -> Iterator[AfterAnAttempt]:
    """Some of these states at a time."""

    def play(
        place: Place, some: Integers
    ) -> tuple[Place, Origins, list[tuple[Place, WeightedRuns]]]:
        runs = states.runs(place, some)
        return place, runs.origins, list(interpreter.resume(place, runs))

    for some, (left, origins, moves) in states.in_batches(numbers, play):
        arrivals = [
            Arrival(runs, states.numbers(place, runs, left, some))
            for place, runs in moves
        ]
        yield AfterAnAttempt(some, arrivals, origins.events)


class Rows:
    """A sparse matrix of moves that grows in place.

    It has a row for each of the states in `played`.
    """

    def __init__(self) -> None:
        self.count = 0
        self.moves = 0
        self._played = np.zeros(0, np.intp)
        self._ends = np.zeros(1, np.int32)
        self._targets = np.zeros(0, np.int32)
        self._chances = np.zeros(0)

    @property
    def played(self) -> Integers:
        return self._played[: self.count]

    def add(self, attempted: AfterAnAttempt, states: int) -> None:
        chances = np.concatenate([each.runs.weights for each in attempted.arrivals])
        rows = np.concatenate([each.runs.origin for each in attempted.arrivals]).astype(
            np.int32
        )
        targets = np.concatenate([each.states for each in attempted.arrivals])
        matrix = sparse.csr_array(
            (chances, (rows, targets)), (len(attempted.states), states)
        )
        require_few_moves(self.moves + matrix.nnz)
        _put(self._played, self.count, attempted.states)
        _put(self._ends, self.count + 1, matrix.indptr[1:] + self.moves)
        _put(self._targets, self.moves, matrix.indices)
        _put(self._chances, self.moves, matrix.data)
        self.count += len(attempted.states)
        self.moves += matrix.nnz

    @property
    def moves_of_each(self) -> Values:
        return np.diff(self._ends[: self.count + 1])

    def moved(self, weights: Floats, states: int) -> Floats:
        """The weight of each state, one attempt later."""
        parts = (
            self._chances[: self.moves],
            self._targets[: self.moves],
            self._ends[: self.count + 1],
        )
        matrix = sparse.csr_array(parts, (self.count, states))
        by_row = weights.take(self.played, mode="wrap")
        is_active = by_row > 0
        # Picking rows out is worth its cost only when they are few.
        if 4 * np.count_nonzero(is_active) < self.count:
            active = is_active.nonzero()[0]
            return np.asarray(by_row[active] @ matrix[active])
        return np.asarray(by_row @ matrix)

    def free_the_moves(self) -> None:
        self._targets = np.zeros(0, np.int32)
        self._chances = np.zeros(0)


def _put(array: Values, start: int, values: Values) -> None:
    grow(array, start + len(values))
    array[start : start + len(values)] = values


class Chain:
    """For each state, `visits` is how often a run comes to it, and `stopped` the chance
    to stop there.

    `places` has the chance of stopping at each place, and `events` the average count of
    each event.
    """

    def __init__(self, interpreter: Interpreter, max_attempts: int) -> None:
        self.interpreter = interpreter
        self.max_attempts = max_attempts
        self.states = States(interpreter.edition)
        self.rows = Rows()
        self.places: dict[Place, float] = {}
        self.events: dict[Hashable, float] = defaultdict(float)
        self._unplayed = np.arange(1)
        self._ended = np.arange(0)
        self._noted: list[tuple[Integers, dict[Hashable, Floats]]] = []
        self._next_look = 10 * PROBE
        self.visits, self.stopped = self._walk()
        self.rows.free_the_moves()
        self._add_up()

    def _walk(self) -> tuple[Floats, Floats]:
        weights = np.ones(1)
        visits = np.zeros(1)
        with progress("Playing", 1) as advance:
            # The way from the start to the first attempt is one more move.
            for attempt in range(self.max_attempts + 1):
                visits += weights
                self._play_new_states(weights, advance, attempt == self.max_attempts)
                weights = self.rows.moved(weights, self.states.count)
                visits.resize(len(weights), refcheck=False)
                ended = weights[self._ended]
                visits[self._ended] += ended
                weights[self._ended] = 0
                np.multiply(weights, weights >= NEGLIGIBLE, out=weights)
                advance(float(ended.sum()))
                if weights.sum() < ALL_BUT_OVER:
                    weights[:] = 0
                    break
        # A run comes to an ending just once, so the visits to one are the chance of
        # stopping there.
        weights[self._ended] = visits[self._ended]
        return visits, weights

    def _play_new_states(
        self, weights: Floats, advance: Advance, is_the_last: bool
    ) -> None:
        is_due = weights[self._unplayed] > 0
        known = self.states.count
        due = self._unplayed[is_due]
        for attempted in attempt_from(self.states, self.interpreter, due):
            self.rows.add(attempted, self.states.count)
            self._noted.append((attempted.states, attempted.events))
            if not is_the_last:
                self._look_ahead()
            # One attempt may take long, and the bar must show all the same.
            advance(0)
        new = np.arange(known, self.states.count)
        has_ended = self.states.have_ended(known)
        self._ended = np.concatenate([self._ended, new[has_ended]])
        self._unplayed = np.concatenate([self._unplayed[~is_due], new[~has_ended]])

    def _look_ahead(self) -> None:
        """Refuse at once if the states that still wait are sure to have too many moves.

        A few of them, taken at random, tell how many the others have.
        """
        states = self.states
        at_most = states.count - self.rows.count
        moves_each = self.rows.moves / self.rows.count
        if at_most < self._next_look or at_most * moves_each < most_moves():
            return
        self._next_look = 2 * at_most
        is_waiting = ~states.have_ended()
        is_waiting[self.rows.played] = False
        waiting = np.flatnonzero(is_waiting)
        if len(waiting) < PROBE:
            return
        probed = Rows()
        some = np.random.default_rng(0).choice(waiting, PROBE, replace=False)
        for attempted in attempt_from(states, self.interpreter, some):
            probed.add(attempted, states.count)
        moves = probed.moves_of_each
        at_least = moves.mean() - LUCK * moves.std() / math.sqrt(PROBE)
        require_few_moves(self.rows.moves + len(waiting) * at_least)

    def _add_up(self) -> None:
        for numbers, events in self._noted:
            for event, counts in events.items():
                self.events[event] += float(self.visits[numbers] @ counts)
        self._noted = []
        for place, numbers in self.states.by_place(np.flatnonzero(self.stopped)):
            runs = self.states.runs(place, numbers).times(self.stopped[numbers])
            self.interpreter.close(place, runs)
            self.places[place] = float(runs.weights.sum())
            for event, counts in runs.origins.events.items():
                self.events[event] += float(counts.sum())
