"""Every state that the players can bring a scene to, with each option that they have there."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ...base import limits
from ...base.progress import progress
from ...chance.degrees import Floats, Integers
from ..runs import Game, Option, Place
from .chain import ALL_BUT_OVER
from .runs import WeightedRuns
from .states import States, grow, too_large

NO_CHOICE = -1


def runs_of(starts: Integers, counts: Integers) -> Integers:
    """So many numbers from each start, end to end. It shifts one long run to meet each start."""
    shifts: Integers = (starts - counts.cumsum() + counts).repeat(counts)
    return shifts + np.arange(len(shifts))


class Decisions(NamedTuple):
    """`moves` has a row for each option, and a column for each state that it may lead to.

    A state's `counts` options begin at `first`, with the habit. One that has ended, or `is_unexplored`, has
    a single empty option. `links` joins each state to all that may follow it, whatever the option.
    """

    moves: Any
    links: Any
    first: Integers
    counts: Integers
    owner: Integers
    choice: Integers
    has_ended: Any
    is_good: Any
    is_unexplored: Any
    # A move from these takes no attempt. No more than `most_free` of them follow each other.
    is_free: Any
    most_free: int

    def options_of(self, states: Integers) -> Integers:
        return runs_of(self.first[states], self.counts[states])

    def any_of(self, holds: Any) -> Any:
        """For each state, whether it holds of any of its options."""
        return np.logical_or.reduceat(holds, self.first)

    def walk(self, chosen: Integers, max_attempts: int) -> tuple[float, Floats]:
        """The chance of a good ending with these options, and the average visits to each state."""
        onward, success = self.moves[chosen], 0.0
        # One plan comes to few of all the states.
        met = np.sort(csgraph.breadth_first_order(onward, 0, return_predecessors=False))
        onward, is_free, is_good = onward[met][:, met].T, self.is_free[met], self.is_good[met].astype(float)
        weights, visits = np.zeros((2, len(met)))
        weights[0] = 1
        for made in range(max_attempts + 1):
            for _ in range(self.most_free):
                if not (free := weights * is_free).any():
                    break
                visits += free
                weights += onward @ free - free
            weights[is_free] = 0  # these go round with no attempt, and are stuck
            success += weights @ is_good
            if made == max_attempts or weights.sum() < ALL_BUT_OVER:
                break
            visits += weights
            weights = onward @ weights
        return min(float(success), 1.0), np.asarray(np.bincount(met, visits, len(chosen)), float)


class Frontier:
    """It goes an attempt at a time. `likeliest` has the chance of the likeliest short way to each state."""

    def __init__(self, game: Game, max_attempts: int) -> None:
        self.game, self.states, self.attempts_left = game, States(game.state), max_attempts
        self.choices: dict[tuple[Any, ...], int] = {}
        self.likeliest, self.moves = np.ones(1), 0
        self.endings: dict[Place, int] = {}
        self.batches: list[tuple[Any, ...]] = []
        self.waiting = self._up_to_an_attempt(0)

    def explore(self, negligible: float) -> None:
        """Until no attempt is left, or all the states that wait for one are less likely than this.

        While those grow fewer, the end is in sight, and it goes on.
        """
        before = 0
        with progress("Trying every choice", 1) as advance:
            while self.attempts_left and len(self.waiting):
                if len(self.waiting) >= before and self.likeliest[self.waiting].max() <= negligible:
                    break
                before = len(self.waiting)
                known, self.attempts_left = self.states.count, self.attempts_left - 1
                self._expand(self.waiting)
                self.waiting = self._up_to_an_attempt(known)
                advance((self.states.count - known) / self.states.most)

    def _up_to_an_attempt(self, start: int) -> Integers:
        waiting = [np.arange(0)]
        while start < self.states.count:
            new, start = np.arange(start, self.states.count), self.states.count
            for place, numbers in list(self.states.by_place(new)):
                if self._is_free(place):
                    self._expand(numbers)
                elif not place.ending:
                    waiting.append(numbers)
        return np.concatenate(waiting)

    def _is_free(self, place: Place) -> bool:
        return not place.ending and not self.game.is_attempt(place)

    def _expand(self, numbers: Integers) -> None:
        for some, (groups, outcomes) in self.states.in_batches(numbers, self._played):
            size, known = len(some), self.states.count
            parts = [
                (runs.weights, index * size + runs.origin, self._numbers(to, runs, some))
                for index, moves in enumerate(outcomes.values())
                for to, runs in moves
            ]
            chances, rows, targets = map(np.concatenate, zip(*parts, strict=True))
            # scipy keeps the width that it is given, and every later pass would move twice the bytes.
            rows, targets = rows.astype(np.int32), targets.astype(np.int32)
            shape, origins = (len(outcomes) * size, self.states.count), rows % size
            to_results, owner, choice = self._to_results(groups, list(outcomes), size)
            moves = to_results @ sparse.csr_array((chances, (rows, targets)), shape)
            self.moves += moves.nnz
            if self.moves > limits.SCENE_MOVES:
                raise too_large(f"more than {limits.SCENE_MOVES:,} moves between its states")
            links = sparse.csr_array((np.ones(len(rows), bool), (origins, targets)), (size, shape[1]))
            self.batches.append((moves, some[owner], choice, links, some))
            grow(self.likeliest, self.states.count)
            new = np.flatnonzero(moves.indices >= known)
            before = self.likeliest[some[owner]].repeat(np.diff(moves.indptr))
            np.maximum.at(self.likeliest, moves.indices[new], before[new] * moves.data[new])

    def _numbers(self, place: Place, runs: WeightedRuns, origins: Integers) -> Integers:
        """The values at an ending change no choice, so one state stands for them all."""
        if not place.ending:
            return self.states.numbers(place, runs, origins)
        if place not in self.endings:
            self.endings[place] = self.states.numbers(place, runs.take(np.arange(1)), origins)[0]
        return np.full(len(runs), self.endings[place])

    def _played(self, place: Place, numbers: Integers) -> tuple[list[Any], dict[Hashable, list[Any]]]:
        """Many options share their results, such as a lead's success, so each is played only once."""
        runs = self.states.runs(numbers, notes=False)
        groups: list[Any] = list(self.game.options(place, runs))
        parts = defaultdict(list)
        for options, group in groups:
            for result in dict.fromkeys(result for each in options for result in each.results):
                parts[result].append(group.times(1))
        return groups, {each: list(self.game.after(place, each, runs.joined(parts[each]))) for each in parts}

    def _to_results(
        self, groups: list[tuple[Sequence[Option], WeightedRuns]], results: list[Hashable], size: int
    ) -> tuple[Any, Integers, Integers]:
        """A row for each option of each state, with its chance of each result; its state; and its choice."""
        parts = []
        for options, runs in groups:
            chances = np.array([[each.results.get(result, 0.0) for result in results] for each in options])
            option, result = chances.nonzero()
            names = [self.choices.setdefault(each.choices, len(self.choices)) for each in options]
            same = (chances[option, result], np.bincount(option), np.array(names, np.int32))
            columns = (runs.origin[:, None] + size * result).ravel()
            parts.append(
                (*(np.tile(each, len(runs)) for each in same), columns, runs.origin.repeat(len(names)))
            )
        chances, lengths, choice, columns, owner = map(np.concatenate, zip(*parts, strict=True))
        columns, ends = columns.astype(np.int32), np.concatenate([[0], lengths.cumsum()]).astype(np.int32)
        return sparse.csr_array((chances, columns, ends), (len(owner), len(results) * size)), owner, choice

    def decisions(self) -> Decisions:
        """What has been explored so far."""
        states, count = self.states, self.states.count
        has_ended, is_unexplored = states.where(lambda place: place.ending), np.zeros(count, bool)
        is_unexplored[self.waiting] = True
        last = np.flatnonzero(has_ended | is_unexplored)
        empty = sparse.csr_array((len(last), count))
        batches = [*self.batches, (empty, last, np.full(len(last), NO_CHOICE), empty.astype(bool), last)]
        moves, owners, choices, links, sources = zip(*batches, strict=True)
        owner = np.concatenate(owners)
        order, counts = owner.argsort(kind="stable"), np.bincount(owner)
        return Decisions(
            _stacked(moves, count)[order],
            _stacked(links, count)[np.concatenate(sources).argsort()],
            counts.cumsum() - counts,
            counts,
            owner[order],
            np.concatenate(choices)[order],
            has_ended,
            states.where(self.game.is_good),
            is_unexplored,
            states.where(self._is_free),
            sum(map(self._is_free, states.places)),
        )


def _stacked(matrices: Sequence[Any], columns: int) -> Any:
    for each in matrices:
        each.resize((each.shape[0], columns))
    return sparse.vstack(matrices, "csr")
