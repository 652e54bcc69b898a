"""A hash table for whole arrays, which gives each fingerprint the next number."""

import numpy as np

from ...chance.degrees import Integers
from ..runs import Values
from .growing import put

EMPTY = -1


class Numbering:
    """`keys` has the fingerprint of each of the `count` numbers.

    A key's number lies in the first free slot from its own. The first key has no slot,
    since play never comes back to the start.
    """

    def __init__(self, first: Values) -> None:
        self.count = 1
        self.keys = np.full(1, first, np.int64)
        self._slots = np.full(2**10, EMPTY, np.int32)

    def known(self, keys: Integers) -> Values:
        """The number of each key, or EMPTY."""
        return self._search(keys, self._own_slots(keys))

    def numbered(self, keys: Integers) -> tuple[Values, Integers]:
        """The number of each key, and the place of one key for each new number."""
        slots = self._own_slots(keys)
        numbers = self._search(keys, slots)
        left = np.flatnonzero(numbers == EMPTY)
        if self._is_crowded(len(left)):
            self._spread_out(len(left))
            return self.numbered(keys)
        new = [left[:0]]
        while len(left):
            # One key wins each slot, and those that differ from the winner search on.
            wanted = slots[left]
            self._slots[wanted] = left
            winners = left[self._slots.take(wanted, mode="wrap") == left]
            self._slots[slots[winners]] = self._add(keys[winners])
            new.append(winners)
            numbers[left] = self._search(keys[left], wanted)
            slots[left] = wanted
            left = left[numbers[left] == EMPTY]
        return numbers, np.concatenate(new)

    def _add(self, keys: Integers) -> Integers:
        put(self.keys, self.count, keys)
        self.count += len(keys)
        return np.arange(self.count - len(keys), self.count)

    def _own_slots(self, keys: Integers) -> Integers:
        """The highest bits of a fingerprint are the best mixed."""
        bits = len(self._slots).bit_length() - 1
        return (keys.view(np.uint64) >> (64 - bits)).view(np.int64)

    def _search(self, keys: Integers, slots: Integers) -> Values:
        """It moves the `slots` on, each to its key's number or to the first EMPTY."""
        found = self._slots.take(slots, mode="wrap")
        looking = np.flatnonzero(self._are_others(found, keys))
        while len(looking):
            following = (slots[looking] + 1) % len(self._slots)
            slots[looking] = following
            met = self._slots.take(following, mode="wrap")
            found[looking] = met
            looking = looking[self._are_others(met, keys[looking])]
        return found

    def _are_others(self, numbers: Values, keys: Integers) -> Values:
        return (numbers != EMPTY) & (self.keys.take(numbers, mode="wrap") != keys)

    def _is_crowded(self, more: int) -> bool:
        return 2 * (self.count + more) > len(self._slots)

    def _spread_out(self, more: int) -> None:
        size = 2 << (self.count + more).bit_length()
        self._slots = np.full(size, EMPTY, np.int32)
        left = np.arange(1, self.count, dtype=np.int32)
        slots = self._own_slots(self.keys[1 : self.count])
        self._slots[slots] = left
        while len(left):
            has_lost = self._slots.take(slots, mode="wrap") != left
            left = left[has_lost]
            slots = (slots[has_lost] + 1) % size
            is_free = self._slots.take(slots, mode="wrap") == EMPTY
            self._slots[slots[is_free]] = left[is_free]
