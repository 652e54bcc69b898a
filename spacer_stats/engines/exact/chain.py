"""A scene, worked out as a Markov chain.

Each state is played once, when it first gains some weight, to find its moves. The weights then go along the
moves an attempt at a time, so loops and `max_attempts` need nothing special.
"""

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from ...base import limits
from ...base.progress import progress
from ...chance.degrees import Floats, Integers
from ..runs import Column, Place, Play
from .runs import Origins, WeightedRuns
from .states import States, grow, too_large

# A state with less weight than the first is dropped, and play stops when less than the second is still going.
NEGLIGIBLE, ALL_BUT_OVER = 1e-21, 1e-16


class Chain:
    """The moves are a sparse matrix, with a row for each state in the order that they were played."""

    def __init__(self, play: Play, max_attempts: int) -> None:
        self.play, self.max_attempts, self.states = play, max_attempts, States(play.state)
        self.unplayed, self.ended = np.arange(1), np.arange(0)
        self.played, self.ends = np.zeros(0, np.intp), np.zeros(1, np.int32)
        self.targets, self.chances = np.zeros(0, np.int32), np.zeros(0)
        self.rows = self.moves = 0
        self.events: list[tuple[Integers, dict[Hashable, Floats]]] = []

    def solve(self) -> tuple[dict[Place, float], dict[Any, float]]:
        """The chance of stopping at each place, and the average count of each event."""
        weights, visits = np.ones(1), np.zeros(1)
        with progress("Playing", 1) as advance:
            for _ in range(self.max_attempts + 1):
                visits += weights
                weights = self._after_an_attempt(weights)
                visits.resize(len(weights), refcheck=False)
                # A run comes to an ending just once, so the visits to one are the chance of stopping there.
                visits[self.ended] += (ended := weights[self.ended])
                weights[self.ended] = 0
                np.multiply(weights, weights >= NEGLIGIBLE, out=weights)
                advance(float(ended.sum()))
                if weights.sum() < ALL_BUT_OVER:
                    weights[:] = 0
                    break
        self.stopped = weights
        self.stopped[self.ended] = visits[self.ended]
        events = Counter[Any]()
        for numbers, found in self.events:
            events.update({event: float(visits[numbers] @ counts) for event, counts in found.items()})
        places, self.events = {}, []
        for place, numbers in self.states.by_place(np.flatnonzero(self.stopped)):
            runs = self.states.runs(numbers).times(self.stopped[numbers])
            self.play.finish(runs, place)
            places[place] = float(runs.weights.sum())
            events.update({event: float(counts.sum()) for event, counts in runs.origins.events.items()})
        self.targets, self.chances = np.zeros(0, np.int32), np.zeros(0)
        self.visits = visits
        return places, dict(events)

    def has_ended(self) -> Any:
        return self.states.where(lambda place: place.ending)

    def _after_an_attempt(self, weights: Floats) -> Floats:
        is_due, known = weights[self.unplayed] > 0, self.states.count
        for numbers, origins, outcomes in self.outcomes(self.unplayed[is_due]):
            self._add_rows(numbers, self._matrix(outcomes, len(numbers)))
            self.events.append((numbers, origins.events))
        new, has_ended = (
            np.arange(known, self.states.count),
            self.states.where(lambda place: place.ending, known),
        )
        self.ended = np.concatenate([self.ended, new[has_ended]])
        self.unplayed = np.concatenate([self.unplayed[~is_due], new[~has_ended]])
        parts = self.chances[: self.moves], self.targets[: self.moves], self.ends[: self.rows + 1]
        matrix, by_row = (
            sparse.csr_array(parts, (self.rows, self.states.count)),
            weights.take(self.played[: self.rows], mode="wrap"),
        )
        if 4 * np.count_nonzero(is_active := by_row > 0) < self.rows:
            by_row, matrix = by_row[active := is_active.nonzero()[0]], matrix[active]
        return np.asarray(by_row @ matrix)

    def _add_rows(self, numbers: Integers, matrix: Any) -> None:
        if self.moves + matrix.nnz > limits.SCENE_MOVES:
            raise too_large(f"more than {limits.SCENE_MOVES:,} moves between its states")
        for array, start, values in (
            (self.played, self.rows, numbers),
            (self.ends, self.rows + 1, matrix.indptr[1:] + self.moves),
            (self.targets, self.moves, matrix.indices),
            (self.chances, self.moves, matrix.data),
        ):
            grow(array, start + len(values))
            array[start : start + len(values)] = values
        self.rows, self.moves = self.rows + len(numbers), self.moves + matrix.nnz

    def _matrix(self, outcomes: list[tuple[WeightedRuns, Integers]], rows: int) -> Any:
        weights, origin, targets = map(
            np.concatenate,
            zip(*((runs.weights, runs.origin, found) for runs, found in outcomes), strict=True),
        )
        return sparse.csr_array((weights, (origin.astype(np.int32), targets)), (rows, self.states.count))

    def outcomes(
        self, numbers: Integers, counting: Column | None = None
    ) -> Iterator[tuple[Integers, Origins, list[tuple[WeightedRuns, Integers]]]]:
        """Some states at a time, with the runs that an attempt makes of them and the states of those."""

        def attempt(place: Place, some: Integers) -> tuple[Origins, list[Any]]:
            runs = self.states.runs(some, counting)
            return runs.origins, list(self.play.attempt(place, runs))

        for some, (origins, moves) in self.states.in_batches(numbers, attempt):
            yield some, origins, [(each, self.states.numbers(to, each, some)) for to, each in moves]
