"""The states that a scene has come to, each under a number."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

import numpy as np

from ...base import limits
from ...base.errors import TooLargeError
from ...chance.degrees import Integers
from ..runs import START, Column, Place, Runs, groups
from .runs import Origins, TooManyOutcomesError, WeightedRuns, fingerprints, multiplier, without_repeats

EMPTY = -1
STATES_AT_ONCE = 2**14
Result = TypeVar("Result")
_most = ContextVar("most states", default=limits.SCENE_STATES)


def too_large(what: str) -> TooLargeError:
    error = TooLargeError(
        f"This scene is too large to work out exactly: it has {what}. "
        "Give trials (--trials 1000000) to sample it."
    )
    error.what = what
    return error


@contextmanager
def at_most(states: int) -> Iterator[None]:
    """A lower limit, for a caller who would sooner sample than wait."""
    token = _most.set(states)
    try:
        yield
    finally:
        _most.reset(token)


def grow(array: Any, size: int) -> None:
    """In place, because a copy would double the memory that a large scene takes."""
    if len(array) < size:
        array.resize(size + size // 8, refcheck=False)


class States:
    """A state is a place and the values of `columns`. The first is the start."""

    def __init__(self, start: Mapping[Column, int]) -> None:
        self.count, self.places = 1, {START: 0}
        self.columns = {column: np.array([value], np.int32) for column, value in start.items()}
        self.place, self.key = np.zeros(1, np.int32), np.zeros(1, np.int64)
        self.key += fingerprints(self.columns)
        self.slots = np.full(2**10, EMPTY, np.int32)
        self.most = min(_most.get(), limits.SCENE_STATES, limits.SCENE_VALUES // max(len(start), 1))

    def by_place(self, numbers: Integers) -> Iterator[tuple[Place, Integers]]:
        for chosen in groups([self.place[numbers]]) if len(numbers) else ():
            here = numbers if chosen is None else numbers[chosen]
            yield list(self.places)[self.place[here[0]]], here

    def where(self, holds: Callable[[Place], object], start: int = 0) -> Any:
        """For each state from `start` on, whether this holds of its place."""
        return np.array([bool(holds(place)) for place in self.places]).take(self.place[start : self.count])

    def runs(self, numbers: Integers, counting: Column | None = None, notes: bool = True) -> WeightedRuns:
        columns, size = {column: values[numbers] for column, values in self.columns.items()}, len(numbers)
        origins = Origins(columns, size, counting, {} if notes else None)
        return WeightedRuns(origins, np.arange(size), np.ones(size), {})

    def in_batches(
        self, numbers: Integers, work: Callable[[Place, Integers], Result]
    ) -> Iterator[tuple[Integers, Result]]:
        """Work on the states of one place at a time, as many of them as have room for their outcomes."""
        for place, left in self.by_place(numbers):
            size = STATES_AT_ONCE
            while len(some := left[:size]):
                try:
                    result = work(place, some)
                except TooManyOutcomesError:
                    if not (size := len(some) // 4):
                        raise too_large(f"too many outcomes of one attempt at {place.step}") from None
                    continue
                yield some, result
                left = left[size:]

    def known(self, place: Place, runs: Runs) -> Integers:
        """The state of each run that stands at this place, or EMPTY if there is no such state."""
        if place not in self.places:
            return np.full(len(runs), EMPTY)
        keys = np.full(len(runs), self.places[place]) * multiplier(START)
        return self._find(keys + fingerprints({column: runs[column] for column in self.columns}))

    def numbers(self, place: Place, runs: WeightedRuns, origins: Integers) -> Integers:
        """The state of each run, now that it stands at this place. `origins` numbers where they began."""
        was, now = int(self.place[origins[0]]), self.places.setdefault(place, len(self.places))
        gains = {
            column: values - runs.origins.columns[column].take(runs.origin, mode="wrap")
            for column, values in runs.changed.items()
            if column in self.columns
        }
        keys = self.key.take(origins, mode="wrap").take(runs.origin, mode="wrap") + fingerprints(gains)
        keys += np.multiply([now - was], multiplier(START))
        found = self._find(keys)
        if (unknown := np.flatnonzero(found == EMPTY)).size:
            one_each, which = without_repeats(keys[unknown])
            found[unknown], new = self.count + which, unknown[one_each]
            self._add(now, keys[new], runs.take(new))
        return found

    def _add(self, place: int, keys: Integers, runs: WeightedRuns) -> None:
        first, self.count = self.count, self.count + len(keys)
        if self.count > self.most:
            raise too_large(f"more than {self.most:,} states")
        more: list[Any] = [(array, runs[column]) for column, array in self.columns.items()]
        for array, values in [*more, (self.place, place), (self.key, keys)]:
            grow(array, self.count)
            array[first : self.count] = values
        if 3 * self.count > len(self.slots):
            first, self.slots = 1, np.full(4 << self.count.bit_length(), EMPTY, np.int32)
        self._enter(np.arange(first, self.count))

    # The rest is a hash table for whole arrays: a key lies in the first free slot from its own.
    def _own_slots(self, keys: Integers) -> Integers:
        slots: Integers = keys >> (65 - len(self.slots).bit_length()) & (len(self.slots) - 1)
        return slots

    def _enter(self, numbers: Integers) -> None:
        slots = self._own_slots(self.key[numbers])
        while len(numbers):
            is_free = self.slots[slots] == EMPTY
            self.slots[slots[is_free]] = numbers[is_free]
            is_left = self.slots[slots] != numbers
            numbers, slots = numbers[is_left], (slots[is_left] + 1) % len(self.slots)

    def _find(self, keys: Integers) -> Integers:
        slots = self._own_slots(keys)
        found: Any = self.slots.take(slots, mode="wrap")
        looking = np.flatnonzero((found != EMPTY) & (self.key.take(found, mode="wrap") != keys))
        while len(looking):
            slots[looking] += 1
            found[looking] = met = self.slots.take(slots[looking], mode="wrap")
            looking = looking[(met != EMPTY) & (self.key.take(met, mode="wrap") != keys[looking])]
        return found  # type: ignore[no-any-return]
