"""The moves between a scene's states, as rows of a sparse matrix."""

from collections.abc import Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...chance.degrees import Floats, Integers
from ..program.interpreter import Interpreter
from ..runs import Place, Values
from .growing import GrowingMatrix, put
from .runs import WeightedRuns
from .states import Arrival, States, require_few_moves

# A state with less weight than this is dropped.
NEGLIGIBLE = 1e-21
# With so many moves, one attempt takes milliseconds.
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


class Moves:
    """Once they are many, they are kept in two halves, for two threads to move."""

    def __init__(self) -> None:
        self._first = Rows()
        self._second = Rows()

    @property
    def count(self) -> int:
        return self._first.matrix.entries + self._second.matrix.entries

    @property
    def sources(self) -> int:
        """How many states have a row."""
        return self._first.matrix.rows + self._second.matrix.rows

    def played(self) -> Integers:
        """The states that have a row."""
        return np.concatenate([self._first.played, self._second.played])

    def add(self, attempted: AfterAnAttempt, states: int) -> None:
        enough = max(WORTH_TWO_THREADS, self._second.matrix.entries)
        half = self._first if self._first.matrix.entries <= enough else self._second
        half.add(attempted, states)
        require_few_moves(self.count)

    def moved(self, weights: Floats, states: int) -> Floats:
        """The weight of each state, one attempt later."""
        if not self._second.matrix.rows:
            return self._first.moved(weights, states)
        with ThreadPoolExecutor(1) as helper:
            from_second = helper.submit(self._second.moved, weights, states)
            moved = self._first.moved(weights, states)
            moved += from_second.result()
        return moved
