"""Runs that branch into every outcome, each with its weight."""

import hashlib
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np

from ...chance.convolution import chances_of
from ...chance.degrees import Floats, Integers
from ...chance.dice import Dice
from ..contests import Attempt
from ..runs import Column, Runs, Values
from .attempts import degrees

# No more outcomes than this are held at once.
MOST_OUTCOMES = 2_000_000


class TooManyOutcomesError(Exception):
    """Try again with fewer states at once."""


@cache
def multiplier(name: Hashable) -> Any:
    return np.int64(
        int.from_bytes(hashlib.blake2b(repr(name).encode(), digest_size=8).digest(), signed=True) | 1
    )


def fingerprints(columns: Mapping[Column, Values]) -> Values:
    """A sum of the values, each times a random 64-bit number, which stands for them all.

    Among the most states that we allow, two share one in fewer than one scene in a million.
    """
    return sum(np.multiply(values, multiplier(column), dtype=np.int64) for column, values in columns.items())


def without_repeats(keys: Integers) -> tuple[Integers, Integers]:
    """One place for each different fingerprint, and for every fingerprint, which of those it equals.

    Unlike `np.unique`, it needs no sort, and keeps neighbours together, which suits the cache later.
    """
    bits, places = len(keys).bit_length() + 1, np.arange(len(keys))
    slots, holders = keys >> (64 - bits) & (2**bits - 1), np.empty(2**bits, np.intp)
    holders[slots] = places
    twin = holders.take(slots)
    # One key wins each slot, and those that differ from the winner try again.
    left = np.flatnonzero(keys.take(twin) != keys)
    while len(left):
        holders[slots[left]] = left
        twin[left] = holders[slots[left]]
        left = left[keys[twin[left]] != keys[left]]
    is_own = twin == places
    return is_own.nonzero()[0], (is_own.cumsum() - 1).take(twin)


class Origins(NamedTuple):
    """The states that some runs began in, and the events that follow from each, on average."""

    columns: Mapping[Column, Values]
    size: int
    counting: Column | None
    events: Any  # by event, or None where nobody will read them


class WeightedRuns(Runs):
    """Each run is a state that it began in, the values that have changed since, and a weight."""

    def __init__(
        self, origins: Origins, origin: Integers, weights: Floats, changed: dict[Column, Values]
    ) -> None:
        self.origins, self.origin, self.weights, self.changed = origins, origin, weights, changed

    def __len__(self) -> int:
        return len(self.origin)

    def __getitem__(self, column: Column) -> Values:
        if column in self.changed:
            return self.changed[column]
        if column in self.origins.columns:
            return self.origins.columns[column].take(self.origin, mode="wrap")
        return np.zeros(len(self), np.int32)

    def __setitem__(self, column: Column, values: Values) -> None:
        self.changed[column] = (
            np.asarray(values, np.int32) if np.ndim(values) else np.full(len(self), values, np.int32)
        )

    def keeps(self, column: Column) -> bool:
        return column in self.origins.columns or column == self.origins.counting

    def take(self, chosen: Integers) -> Self:
        changed = {
            column: values.take(chosen, mode="wrap") for column, values in self.changed.items() if len(chosen)
        }
        return type(self)(
            self.origins,
            self.origin.take(chosen, mode="wrap"),
            self.weights.take(chosen, mode="wrap"),
            changed,
        )

    def times(self, chance: Any) -> Self:
        return type(self)(self.origins, self.origin, self.weights * chance, dict(self.changed))

    def joined(self, parts: Sequence[Self]) -> Self:
        parts = [each for each in parts if len(each)] or [self.take(np.arange(0))]
        if len(parts) == 1:
            return parts[0]
        if sum(map(len, parts)) > MOST_OUTCOMES:
            raise TooManyOutcomesError
        columns = dict.fromkeys(column for each in parts for column in each.changed)
        return type(self)(
            self.origins,
            np.concatenate([each.origin for each in parts]),
            np.concatenate([each.weights for each in parts]),
            {column: np.concatenate([each[column] for each in parts]) for column in columns},
        )

    def merged(self) -> Self:
        keys = fingerprints({**self.changed, Column("", 0): self.origin})
        first, group = without_repeats(keys)
        runs = self.take(first)
        runs.weights = np.asarray(np.bincount(group, self.weights), float)
        return runs

    def roll(self, dice: Sequence[Dice]) -> tuple[Self, list[Values]]:
        runs, results = self, list[Values]()
        for each in dice:
            chances = chances_of(each)
            possible = np.flatnonzero(chances)
            if len(runs) * len(possible) > MOST_OUTCOMES:
                raise TooManyOutcomesError
            copies, faces = np.arange(len(runs)).repeat(len(possible)), np.tile(possible, len(runs))
            runs = runs.take(copies).times(chances.take(faces, mode="wrap"))
            results = [
                *(old.take(copies, mode="wrap") for old in results),
                (faces + each.lowest).astype(np.int32),
            ]
        return runs, results

    def by_degree(self, attempt: Attempt, alike: tuple[int, ...]) -> Iterator[tuple[int, Self]]:
        chances = np.bincount(alike, degrees(attempt))
        return ((degree, self.times(chance)) for degree, chance in enumerate(chances) if chance)

    def at_random(self, able: Sequence[Values]) -> Iterator[tuple[int, Self]]:
        shared = self.times(1 / sum((np.asarray(each, bool) for each in able), np.zeros(len(self))))
        for place, each in enumerate(able):
            if picked := shared.split(each)[0]:
                yield place, picked.times(1)

    def note(self, event: Hashable, times: Values = 1) -> None:
        if (events := self.origins.events) is not None and len(self) and np.any(times):
            found: Any = np.bincount(self.origin, self.weights * times, self.origins.size)
            events[event] = events[event] + found if event in events else found
