"""The states that a scene has come to, each under a number."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ...base import limits
from ...base.errors import TooLargeError
from ...chance.degrees import Integers
from ..program.nodes import Loop
from ..program.program import Edition
from ..runs import BYTE, Place, Runs, Values, groups
from .fingerprints import fingerprints, multiplier, without_repeats
from .runs import Origins, TooManyOutcomesError, WeightedRuns

EMPTY = -1
STATES_AT_ONCE = 2**14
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


def grow(array: NDArray[Any], size: int) -> None:
    """In place, because a copy would double the memory that a large scene takes."""
    if len(array) < size:
        array.resize(size + size // 8, refcheck=False)


def _narrowed(values: Values) -> Values:
    is_small = int(values.min()) in BYTE and int(values.max()) in BYTE
    return values.astype(np.int8) if is_small else values


class States:
    """A state is a place and the values of `columns`, where a forgotten memo is 0.

    The first is the start.
    """

    def __init__(self, edition: Edition) -> None:
        self.edition = edition
        self.count = 1
        self._most_states = min(_most.get(), limits.SCENE_STATES)
        room = limits.SCENE_VALUES // max(len(edition.state), 1)
        self.most = min(self._most_states, room)
        self.places = {edition.start: 0}
        self.columns = {
            column: np.array([value], np.int32)
            for column, value in edition.state.items()
        }
        # For each state, the number of its place, and its fingerprint.
        self.place = np.zeros(1, np.int32)
        self.key = np.zeros(1, np.int64)
        self.key += fingerprints(self.columns)
        self._slots = np.full(2**10, EMPTY, np.int32)
        self._forgotten_at = cache(edition.forgotten_at)
        # For each stop, how many states to work on at once. With a loop, one attempt
        # can have millions of outcomes, and it is quickest to learn that from one.
        has_loops = any(isinstance(each, Loop) for each in edition.nodes)
        self._at_once = defaultdict[int, int](
            lambda: 1 if has_loops else STATES_AT_ONCE
        )
        self._most_at_once = defaultdict[int, int](lambda: STATES_AT_ONCE)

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
            column: _narrowed(values[numbers])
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

    def known(self, place: Place, runs: Runs) -> Integers:
        """The state of each run that stands at this place, or EMPTY if there is no such
        state.
        """
        if place not in self.places:
            return np.full(len(runs), EMPTY)
        forgotten = self._forgotten_at(place)
        values = {
            column: runs[column] for column in self.columns if column not in forgotten
        }
        return self._find(
            np.full(len(runs), self.places[place]) * PLACE_MULTIPLIER
            + fingerprints(values)
        )

    def numbers(
        self, place: Place, runs: WeightedRuns, left: Place, origins: Integers
    ) -> Integers:
        """The state of each run at this place.

        They have `left` another, in the states `origins`.
        """
        # A fingerprint is a sum, so only what has changed need be added to the old one.
        forgotten = self._forgotten_at(place)
        now: dict[Any, Values] = {
            column: values
            for column, values in runs.changed.items()
            if column in self.columns
        }
        now |= dict.fromkeys(forgotten - self._forgotten_at(left), 0)
        keys = self.key.take(origins, mode="wrap").take(runs.origin, mode="wrap")
        for column, values in now.items():
            old = runs.origins.columns[column].take(runs.origin, mode="wrap")
            keys += fingerprints({column: np.subtract(values, old, dtype=np.int32)})
        number = self.places.setdefault(place, len(self.places))
        keys += np.multiply([number - self.places[left]], PLACE_MULTIPLIER)
        found = self._find(keys)
        unknown = np.flatnonzero(found == EMPTY)
        if unknown.size:
            one_each, which = without_repeats(keys[unknown])
            found[unknown] = self.count + which
            new = unknown[one_each]
            self._add(place, keys[new], runs.take(new))
        return found

    def _add(self, place: Place, keys: Integers, runs: WeightedRuns) -> None:
        first = self.count
        self.count += len(keys)
        if self.count > self._most_states:
            raise too_large(f"more than {self._most_states:,} states")
        if self.count > self.most:
            raise too_large(f"more than {limits.SCENE_VALUES:,} values in its states")

        def append(array: NDArray[Any], values: Values) -> None:
            grow(array, self.count)
            array[first : self.count] = values

        append(self.place, self.places[place])
        append(self.key, keys)
        for column, array in self.columns.items():
            append(
                array, 0 if column in self._forgotten_at(place) else runs.read(column)
            )
        if 3 * self.count > len(self._slots):
            self._slots = np.full(4 << self.count.bit_length(), EMPTY, np.int32)
            self._enter(np.arange(1, self.count))
        else:
            self._enter(np.arange(first, self.count))

    # The rest is a hash table for whole arrays: a key lies in the first free slot from
    # its own.

    def _own_slots(self, keys: Integers) -> Integers:
        slots: Integers = keys >> (65 - len(self._slots).bit_length()) & (
            len(self._slots) - 1
        )
        return slots

    def _enter(self, numbers: Integers) -> None:
        slots = self._own_slots(self.key[numbers])
        while len(numbers):
            is_free = self._slots[slots] == EMPTY
            self._slots[slots[is_free]] = numbers[is_free]
            is_left = self._slots[slots] != numbers
            numbers = numbers[is_left]
            slots = (slots[is_left] + 1) % len(self._slots)

    def _find(self, keys: Integers) -> Integers:
        slots = self._own_slots(keys)
        found: Values = self._slots.take(slots, mode="wrap")
        looking = np.flatnonzero(
            (found != EMPTY) & (self.key.take(found, mode="wrap") != keys)
        )
        while len(looking):
            slots[looking] += 1
            met = self._slots.take(slots[looking], mode="wrap")
            found[looking] = met
            looking = looking[
                (met != EMPTY) & (self.key.take(met, mode="wrap") != keys[looking])
            ]
        numbers: Integers = found
        return numbers
