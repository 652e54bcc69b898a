"""A scene, worked out as a Markov chain.

Each state is played once, when it first gains some weight, to find its moves. The
weights then go along the moves an attempt at a time, so loops and `max_attempts` need
nothing special.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...base.progress import Advance, progress
from ...chance.degrees import Floats, Integers
from ...chance.intervals import LUCK
from ..program.interpreter import Interpreter
from ..runs import Place, Values
from .growing import GrowingMatrix, put
from .runs import WeightedRuns
from .states import Arrival, States, most_moves, require_few_moves

# A state with less weight than this is dropped.
NEGLIGIBLE = 1e-21
# Play stops when less than this is still going.
ALL_BUT_OVER = 1e-16
# So many states tell how many moves the others have.
PROBE = 100
# With so many moves, an attempt takes milliseconds.
WORTH_TWO_THREADS = 2**21


class AfterAnAttempt(NamedTuple):
    """What one attempt makes of some states, and the events that follow from each.

    With its `runs` end to end, each is a move, from one of the `states` to a target.
    """

    states: Integers
    runs: list[WeightedRuns]
    targets: Integers
    events: dict[Hashable, Floats]

    @property
    def origins(self) -> Values:
        # scipy keeps the width that it is given.
        return np.concatenate([each.origin for each in self.runs], dtype=np.int32)

    @property
    def chances(self) -> Floats:
        return np.concatenate([each.weights for each in self.runs])


def attempt_from(
    states: States, interpreter: Interpreter, numbers: Integers
) -> Iterator[AfterAnAttempt]:
    """Some of these states at a time."""

    def play(place: Place, some: Integers) -> tuple[Place, list[Arrival]]:
        stops = interpreter.resume(place, states.runs(place, some))
        return place, [Arrival(*each) for each in stops]

    for some, (left, arrivals) in states.in_batches(numbers, play):
        runs = [each.runs for each in arrivals]
        targets = states.numbers(arrivals, left, some)
        yield AfterAnAttempt(some, runs, targets, runs[0].origins.events)


class Rows:
    """Some of the moves, with a row for each of the states in `played`."""

    def __init__(self) -> None:
        self.matrix = GrowingMatrix(float)
        self._played = np.zeros(0, np.intp)

    @property
    def played(self) -> Integers:
        return self._played[: self.matrix.rows]

    def add(self, attempted: AfterAnAttempt, states: int) -> None:
        put(self._played, self.matrix.rows, attempted.states)
        entries = attempted.chances, (attempted.origins, attempted.targets)
        self.matrix.append(sparse.csr_array(entries, (len(attempted.states), states)))

    def moved(self, weights: Floats, states: int) -> Floats:
        """The weight that these rows give each state, one attempt later."""
        matrix = self.matrix.view(states)
        by_row = weights.take(self.played, mode="wrap")
        is_active = by_row >= NEGLIGIBLE
        # Picking rows out is worth its cost only when they are few.
        if 4 * np.count_nonzero(is_active) < len(by_row):
            active = is_active.nonzero()[0]
            return np.asarray(by_row[active] @ matrix[active])
        by_row *= is_active
        return np.asarray(by_row @ matrix)


class Chain:
    """For each state, `visits` is how often a run comes to it, and `stopped` the chance
    to stop there.

    `places` has the chance of stopping at each place, and `events` the average count of
    each event. The states that were `played` have so many `moves`.
    """

    def __init__(self, interpreter: Interpreter, max_attempts: int) -> None:
        self.interpreter = interpreter
        self.max_attempts = max_attempts
        self.states = States(interpreter.edition)
        self.moves = 0
        # A large scene's rows are kept in two halves, for two threads to move.
        self._halves = [Rows()]
        self.places: dict[Place, float] = {}
        self.events: dict[Hashable, float] = defaultdict(float)
        self._unplayed = np.arange(1)
        self._ended = np.arange(0)
        self._noted: list[tuple[Integers, dict[Hashable, Floats]]] = []
        self._next_look = 10 * PROBE
        self.visits, self.stopped = self._walk()
        self.played = self._played()
        self._halves = []
        self._add_up()

    def _walk(self) -> tuple[Floats, Floats]:
        weights = np.ones(1)
        visits = np.zeros(1)
        with progress("Playing", 1) as advance:
            # The way from the start to the first attempt is one more move.
            for attempt in range(self.max_attempts + 1):
                visits += weights
                self._play_new_states(weights, advance, attempt == self.max_attempts)
                weights = self._moved(weights)
                visits.resize(len(weights), refcheck=False)
                ended = weights[self._ended]
                visits[self._ended] += ended
                weights[self._ended] = 0
                advance(float(ended.sum()))
                if weights.sum() < ALL_BUT_OVER:
                    weights[:] = 0
                    break
        weights[weights < NEGLIGIBLE] = 0
        # A run comes to an ending just once, so the visits to one are the chance of
        # stopping there.
        weights[self._ended] = visits[self._ended]
        return visits, weights

    def _moved(self, weights: Floats) -> Floats:
        first, *others = self._halves
        count = self.states.count
        if not others:
            return first.moved(weights, count)
        with ThreadPoolExecutor(1) as pool:
            second = pool.submit(others[0].moved, weights, count)
            moved = first.moved(weights, count)
            moved += second.result()
        return moved

    def _played(self) -> Integers:
        return np.concatenate([each.played for each in self._halves])

    def _add_rows(self, attempted: AfterAnAttempt) -> None:
        if len(self._halves) == 1 and self.moves > WORTH_TWO_THREADS:
            self._halves.append(Rows())
        smaller = min(self._halves, key=lambda each: each.matrix.entries)
        smaller.add(attempted, self.states.count)
        self.moves = sum(each.matrix.entries for each in self._halves)
        require_few_moves(self.moves)

    def _play_new_states(
        self, weights: Floats, advance: Advance, is_the_last: bool
    ) -> None:
        is_due = weights[self._unplayed] >= NEGLIGIBLE
        known = self.states.count
        due = self._unplayed[is_due]
        for attempted in attempt_from(self.states, self.interpreter, due):
            self._add_rows(attempted)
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
        played = sum(each.matrix.rows for each in self._halves)
        at_most = states.count - played
        moves_each = self.moves / played
        if at_most < self._next_look or at_most * moves_each < most_moves():
            return
        self._next_look = 2 * at_most
        is_waiting = ~states.have_ended()
        is_waiting[self._played()] = False
        waiting = np.flatnonzero(is_waiting)
        if len(waiting) < PROBE:
            return
        probed = Rows()
        some = np.random.default_rng(0).choice(waiting, PROBE, replace=False)
        for attempted in attempt_from(states, self.interpreter, some):
            probed.add(attempted, states.count)
        moves = np.diff(probed.matrix.view(states.count).indptr)
        at_least = moves.mean() - LUCK * moves.std() / math.sqrt(PROBE)
        require_few_moves(self.moves + len(waiting) * at_least)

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
