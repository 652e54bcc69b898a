"""The states that a scene has come to, each under a number."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ...base import limits
from ...base.errors import TooLargeError
from ...chance.degrees import Integers
from ..program.nodes import Loop
from ..program.program import Edition
from ..runs import BYTE, Column, Place, Runs, Values, groups
from .fingerprints import fingerprints, multiplier
from .growing import grow, put
from .numbering import EMPTY, Numbering
from .runs import Origins, TooManyOutcomesError, WeightedRuns

STATES_AT_ONCE = 2**13
PLACE_MULTIPLIER = multiplier("place")
Result = TypeVar("Result")
Truths = NDArray[np.bool_]
_most = ContextVar("most states", default=limits.SCENE_STATES)


def too_large(what: str) -> TooLargeError:
    error = TooLargeError(
        f"This scene is too large to work out exactly: it has {what}. "
        "Give trials, such as 100000, in place of asking for an exact answer."
    )
    error.what = what
    return error


def most_moves() -> int:
    return limits.SCENE_MOVES * _most.get() // limits.SCENE_STATES


def require_few_moves(moves: float) -> None:
    if moves > most_moves():
        raise too_large(f"more than {most_moves():,} moves between its states")


@contextmanager
def at_most(states: int) -> Iterator[None]:
    """Lower limits, for a caller who would sooner sample than wait."""
    token = _most.set(min(states, _most.get()))
    try:
        yield
    finally:
        _most.reset(token)


class Arrival(NamedTuple):
    """Some runs that have stopped at a place."""

    place: Place
    runs: WeightedRuns


class States:
    """A state is a place and the values of `columns`, where a forgotten memo is 0.

    The first is the start. A column takes a byte a state until it needs more.
    """

    def __init__(self, edition: Edition) -> None:
        self.edition = edition
        self._most_states = min(_most.get(), limits.SCENE_STATES)
        room = limits.SCENE_VALUES // max(len(edition.state), 1)
        self.most = min(self._most_states, room)
        self.places = {edition.start: 0}
        self.columns: dict[Column, Values] = {
            column: np.array([value], np.int8 if value in BYTE else np.int32)
            for column, value in edition.state.items()
        }
        # For each state, the number of its place.
        self.place = np.zeros(1, np.int32)
        self._numbering = Numbering(fingerprints(self.columns))
        self._forgotten_at = cache(edition.forgotten_at)
        # For each stop, how many states to work on at once. With a loop, one attempt
        # can have millions of outcomes, and it is quickest to learn that from one.
        has_loops = any(isinstance(each, Loop) for each in edition.nodes)
        self._at_once = defaultdict[int, int](
            lambda: 1 if has_loops else STATES_AT_ONCE
        )
        self._most_at_once = defaultdict[int, int](lambda: STATES_AT_ONCE)

    @property
    def count(self) -> int:
        return self._numbering.count

    def by_place(self, numbers: Integers) -> Iterator[tuple[Place, Integers]]:
        if not len(numbers):
            return
        places = list(self.places)
        for chosen in groups([self.place[numbers]]):
            here = numbers if chosen is None else numbers[chosen]
            yield places[self.place[here[0]]], here

    def where(self, holds: Callable[[Place], object], start: int = 0) -> Truths:
        """For each state from `start` on, whether this holds of its place."""
        by_place = np.array([bool(holds(place)) for place in self.places])
        return by_place.take(self.place[start : self.count])

    def belong_to(self, where: str) -> Truths:
        return self.where(lambda place: self.edition.where(place) == where)

    def have_ended(self, start: int = 0) -> Truths:
        return self.where(lambda place: place.ending, start)

    def runs(self, place: Place, numbers: Integers) -> WeightedRuns:
        """A run in each of these states of one place."""
        size = len(numbers)
        columns = {
            column: values.take(numbers, mode="wrap")
            for column, values in self.columns.items()
        }
        return WeightedRuns(
            Origins(columns, size, {}),
            np.arange(size),
            np.ones(size),
            {},
            dict(place.roles),
        )

    def in_batches(
        self, numbers: Integers, work: Callable[[Place, Integers], Result]
    ) -> Iterator[tuple[Integers, Result]]:
        """Work on the states of one place at a time, as many of them as have room for
        their outcomes.
        """
        for place, left in self.by_place(numbers):
            while len(left):
                some = left[: self._at_once[place.at]]
                try:
                    result = work(place, some)
                except TooManyOutcomesError:
                    size = len(some) // 4
                    self._at_once[place.at] = self._most_at_once[place.at] = size
                    if not size:
                        where = self.edition.where(place) or "its start"
                        raise too_large(
                            f"too many outcomes of one attempt at {where}"
                        ) from None
                    continue
                yield some, result
                left = left[len(some) :]
                more = max(self._at_once[place.at], 16 * len(some))
                self._at_once[place.at] = min(more, self._most_at_once[place.at])

    def known(self, place: Place, runs: Runs) -> Values:
        """The state of each run that stands at this place, or EMPTY if there is no such
        state.
        """
        if place not in self.places:
            return np.full(len(runs), EMPTY)
        forgotten = self._forgotten_at(place)
        values = {
            column: runs[column] for column in self.columns if column not in forgotten
        }
        return self._numbering.known(
            np.full(len(runs), self.places[place]) * PLACE_MULTIPLIER
            + fingerprints(values)
        )

    def numbers(
        self, arrivals: Sequence[Arrival], left: Place, origins: Integers
    ) -> Values:
        """The state of each run, with the arrivals end to end.

        They have `left` one place, in the states `origins`.
        """
        changes = [self._changes(each, left) for each in arrivals]
        old_keys = self._numbering.keys.take(origins, mode="wrap")
        old_keys -= np.multiply([self.places[left]], PLACE_MULTIPLIER)
        keys = np.concatenate(
            [
                self._keys(arrival, changed, old_keys)
                for arrival, changed in zip(arrivals, changes, strict=True)
            ]
        )
        first = self.count
        numbers, new = self._numbering.numbered(keys)
        if len(new):
            self._require_room()
            self._describe(first, new, arrivals, changes)
        return numbers

    def _changes(self, arrival: Arrival, left: Place) -> dict[Column, Values]:
        """The values in which its runs may differ from the states that they left."""
        place, runs = arrival
        changes = {
            column: values
            for column, values in runs.changed.items()
            if column in self.columns
        }
        for column in self._forgotten_at(place) - self._forgotten_at(left):
            changes[column] = np.zeros(len(runs), np.int8)
        return changes

    def _keys(
        self, arrival: Arrival, changes: dict[Column, Values], old_keys: Integers
    ) -> Integers:
        """A fingerprint is a sum, so only what has changed need be added to the old."""
        place, runs = arrival
        number = self.places.setdefault(place, len(self.places))
        keys = old_keys.take(runs.origin, mode="wrap")
        keys += np.multiply([number], PLACE_MULTIPLIER)
        for column, values in changes.items():
            old = runs.origins.columns[column].take(runs.origin, mode="wrap")
            rise = np.subtract(values, old, dtype=np.int64)
            rise *= multiplier(column)
            keys += rise
        return keys

    def _require_room(self) -> None:
        if self.count > self._most_states:
            raise too_large(f"more than {self._most_states:,} states")
        if self.count > self.most:
            raise too_large(f"more than {limits.SCENE_VALUES:,} values in its states")

    def _describe(
        self,
        first: int,
        new: Integers,
        arrivals: Sequence[Arrival],
        changes: Sequence[dict[Column, Values]],
    ) -> None:
        """Give the states from `first` on their places and values.

        `new` has a run in each, by its place among the arrivals.
        """
        origin = np.concatenate([each.runs.origin for each in arrivals])[new]
        for column, values in arrivals[0].runs.origins.columns.items():
            put(self.columns[column], first, values.take(origin, mode="wrap"))
        grow(self.place, self.count)
        start = 0
        for (place, runs), changed in zip(arrivals, changes, strict=True):
            is_here = (new >= start) & (new < start + len(runs))
            states = first + np.flatnonzero(is_here)
            chosen = new[is_here] - start
            start += len(runs)
            if not len(states):
                continue
            self.place[states] = self.places[place]
            for column, values in changed.items():
                if values.itemsize > self.columns[column].itemsize:
                    self.columns[column] = self.columns[column].astype(values.dtype)
                self.columns[column][states] = values.take(chosen, mode="wrap")
