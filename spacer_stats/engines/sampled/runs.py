"""Runs that roll their dice."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np

from ...chance.degrees import PLAIN_SUCCESS, Integers
from ...chance.dice import Dice
from ..contests import Attempt
from ..runs import (
    BYTE,
    MOST_HOLDERS,
    NOBODY,
    TOTAL,
    Column,
    Own,
    Role,
    Roles,
    Runs,
    Source,
    Test,
    Values,
)
from .bits import Bits, Rolled
from .degrees import rolled_degrees
from .rolling import by_case, roll_dice
from .selection import Masked, Selection, end_to_end, in_any_order

# Above this share of the runs, a mask picks them out quicker than a list of their
# places does.
NEARLY_ALL = 0.85


class Trials:
    """The values of some trials, their dice, and what has happened in them.

    Each name has a table, with a row for each of the `owners`, so that a role can index
    it. A table takes a byte a trial until it needs more, so that they all stay in the
    processor's cache.
    """

    def __init__(
        self, starting: Mapping[Column, int], owners: int, bits: Bits, count: int
    ) -> None:
        self.owners = owners
        self.bits = bits
        self.count = count
        self.events = Counter[Hashable]()
        self._tables: dict[tuple[str, bool, bool], Rolled] = {}
        # By their ids, since an `Own` is slow to hash. Each is kept, to keep its id.
        self._filled: dict[int, Own] = {}
        self._constants: dict[int, tuple[Own, Rolled | None]] = {}
        for column, value in starting.items():
            self._fill(column, value)

    def table(self, column: Column, span: range = range(1)) -> Rolled:
        """The table that holds a column, wide enough for the numbers in `span`."""
        is_shared = column.who == NOBODY
        # One fighter's hp may be a value, and another's a memo.
        key = column.name, column.kind == TOTAL, is_shared
        if key not in self._tables:
            self._tables[key] = np.zeros(
                (1 if is_shared else self.owners, self.count), np.int8
            )
        if span[0] not in BYTE or span[-1] not in BYTE:
            self._tables[key] = self._tables[key].astype(np.int32, copy=False)
        return self._tables[key]

    def table_of(self, own: Own, span: range = range(1)) -> Rolled:
        """Everyone's value, also of those whose value never changes."""
        if id(own) not in self._filled:
            self._filled[id(own)] = own
            for who, part in enumerate(own.parts, start=own.role.holders.start):
                if isinstance(part, int):
                    self._fill(Column(own.name, who), part)
        return self.table(Column(own.name, 0), span)

    def constants_of(self, own: Own) -> Rolled | None:
        """Each one's value, by their place, if nobody's ever changes."""
        if id(own) not in self._constants:
            by_place = (0,) * own.role.holders.start + own.parts
            constants = np.array(by_place, np.int32) if own.is_constant else None
            self._constants[id(own)] = own, constants
        _, known = self._constants[id(own)]
        return known

    def _fill(self, column: Column, value: int) -> None:
        if value:
            self.table(column, range(value, value + 1))[column.who] = value


class RolledRuns(Runs):
    """Some of the trials.

    The values stay where they are, so that only those in use are ever moved.
    """

    def __init__(self, trials: Trials, among: Selection, roles: Roles) -> None:
        self.trials = trials
        self.among = among
        self.roles = roles
        self._known_cells: dict[Role, Integers] = {}

    def __len__(self) -> int:
        return self.among.size

    @property
    def rows(self) -> Integers:
        return self.among.rows

    @property
    def _is_masked(self) -> bool:
        """A role's array follows the rows, so with one they must be found."""
        return self.among.mask is not None and not self.varying_roles

    # No index here is out of range. "wrap" is only the mode with the fastest loop.

    def read(self, column: Column) -> Values:
        return self.trials.table(column)[column.who].take(self.rows, mode="wrap")

    def write(self, column: Column, values: Values, span: range) -> None:
        table = self.trials.table(column, span)
        table[column.who][self.rows] = values.astype(table.dtype, copy=False)

    def __getitem__(self, source: Source) -> Values:
        if not isinstance(source, Own) or not self._varies(source.role):
            return Runs.__getitem__(self, source)
        constants = self.trials.constants_of(source)
        if constants is not None:
            return constants.take(self.roles[source.role], mode="wrap")
        return self.trials.table_of(source).take(self._cells(source.role), mode="wrap")

    def everyones(self, own: Own) -> Values:
        holders = own.role.holders
        table = self.trials.table_of(own)[holders.start : holders.stop]
        return table.take(self.rows, axis=1, mode="wrap")

    def store(self, target: Column | Own, values: Values, span: range) -> None:
        if not isinstance(target, Own) or not self._varies(target.role):
            super().store(target, values, span)
            return
        table = self.trials.table_of(target, span)
        table.ravel()[self._cells(target.role)] = values.astype(table.dtype, copy=False)

    def _varies(self, role: Role) -> bool:
        return isinstance(self.roles[role], np.ndarray)

    def _cells(self, role: Role) -> Integers:
        """Each run's place in a table, in the row of whoever has the role."""
        if role not in self._known_cells:
            cells = np.multiply(self.roles[role], self.trials.count, dtype=np.intp)
            cells += self.rows
            self._known_cells[role] = cells
        return self._known_cells[role]

    def take(self, chosen: Integers) -> Self:
        return self._picked(lambda values: values.take(chosen, mode="wrap"))

    def where(self, holds: Values, count: int) -> Self:
        if count < NEARLY_ALL * len(self):
            return super().where(holds, count)
        return self._picked(lambda values: values[holds])

    def _picked(self, pick: Callable[[Values], Values]) -> Self:
        runs = self.with_roles(self.roles_of_some(pick))
        runs.among = Selection(pick(self.rows))
        return runs

    def routed(self, test: Test) -> tuple[Self | None, Self | None]:
        if not self._is_masked or not test.plain_columns:
            return super().routed(test)
        whole = {each: self.trials.table(each)[each.who] for each in test.plain_columns}
        holds = np.asarray(test.value(whole), bool)
        return self._masked_by(holds), self._masked_by(~holds)

    def _masked_by(self, holds: Values) -> Self | None:
        """`holds` has a truth for every trial of the block."""
        runs = self.with_roles(self.roles)
        runs.among = Masked(self.among.mask & holds)
        return runs if len(runs) else None

    def with_roles(self, roles: Roles) -> Self:
        return type(self)(self.trials, self.among, roles)

    def joined(self, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        runs = self.with_roles(self.roles_of_all(parts))
        selections = [each.among for each in parts]
        if runs.varying_roles:
            runs.among = end_to_end(selections)
        else:
            runs.among = in_any_order(selections, self.trials.count)
        return runs

    def roll(self, dice: Sequence[Dice]) -> tuple[Self, list[Values]]:
        return self, [roll_dice(each, self.trials.bits, len(self)) for each in dice]

    def can_roll_by_case(self, cases: tuple[Dice, ...]) -> bool:
        return len(cases) == 1 or by_case(cases) is not None

    def roll_by_case(self, key: Values, cases: tuple[Dice, ...]) -> Values:
        if not np.ndim(key):
            return roll_dice(cases[int(key)], self.trials.bits, len(self))
        table = by_case(cases)
        assert table
        return table.roll(key.astype(np.intp), self.trials.bits)

    def by_degree(
        self, attempt: Attempt, harder_by: Values, alike: tuple[int, ...]
    ) -> Iterator[tuple[int, Self]]:
        if not attempt.is_rolled:
            yield alike[PLAIN_SUCCESS], self
            return
        harder_by = np.asarray(harder_by)
        # Rolling for the other trials too is quicker than picking these out.
        rolls_for_all = self._is_masked and not harder_by.ndim
        count = self.trials.count if rolls_for_all else len(self)
        degrees = rolled_degrees(attempt, harder_by, alike, self.trials.bits, count)
        for degree in sorted(set(alike)):
            has_it = degrees == degree
            if rolls_for_all:
                runs = self._masked_by(has_it)
            else:
                (chosen,) = has_it.nonzero()
                runs = self.take(chosen) if chosen.size else None
            if runs is not None:
                yield degree, runs

    def draw(self, role: Role, able: Sequence[Values]) -> Iterator[Self]:
        # Each run draws a ticket below its count of the able, and picks whoever has
        # that many before them.
        first = role.holders.start
        small: type[np.signedinteger[Any]] = (
            np.int8 if first + len(able) in BYTE else np.int16
        )
        count = np.zeros(len(self), small)
        so_far = []
        for each in able:
            count = count + np.asarray(each, bool).view(np.int8)
            so_far.append(count)
        ticket = self.trials.bits.each_below(count).astype(small)
        who = np.full(len(self), first, small)
        for each in so_far[:-1]:
            who += (each <= ticket).view(np.int8)
        yield self.cast({role: who})

    def rank(self, dice: Sequence[Dice]) -> tuple[Self, Values]:
        # A lot's place goes in the low bits of its total, so that one sort does it all.
        keys = np.empty((len(dice), len(self)), np.int32)
        for place, each in enumerate(dice):
            keys[place] = roll_dice(each, self.trials.bits, len(self))
        keys *= -MOST_HOLDERS
        keys += np.arange(len(dice), dtype=np.int32)[:, None]
        by_run = np.ascontiguousarray(keys.T)
        by_run.sort()
        return self, by_run.astype(np.uint8).T

    def note(self, event: Hashable, times: Values) -> None:
        if not np.ndim(times):
            self.trials.events[event] += int(times) * len(self)
        elif times.dtype == bool:
            self.trials.events[event] += int(np.count_nonzero(times))
        else:
            self.trials.events[event] += int(times.sum())
