"""Runs that branch into every outcome, each with its weight."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from ...chance.convolution import chances_of
from ...chance.degrees import Floats, Integers
from ...chance.dice import Dice
from ..contests import Attempt
from ..runs import BYTE, MEMO, Column, Role, Roles, Runs, Values
from .attempts import curve, degrees
from .fingerprints import fingerprints, without_repeats
from .orders import chances_of_orders

# No more outcomes than this are held at once.
MOST_OUTCOMES = 2_000_000
# Copying batches this large into one costs more than playing them apart.
LARGE_BATCH = 2**13
ORIGIN = Column("origin", kind=MEMO)


class TooManyOutcomesError(Exception):
    """Try again with fewer states at once."""


class Origins(NamedTuple):
    """The states that some runs began in, and the average count of each event that
    follows from each.
    """

    columns: Mapping[Column, Values]
    size: int
    events: dict[Hashable, Floats]


class WeightedRuns(Runs):
    """Each run is a state that it began in, the values that have changed since, and a
    weight.

    Once they have `forgotten` a memo, some that differed only in that may be alike, and
    are worth merging.
    """

    def __init__(
        self,
        origins: Origins,
        origin: Integers,
        weights: Floats,
        changed: dict[Column, Values],
        roles: Roles,
        has_forgotten: bool = False,
    ) -> None:
        self.origins = origins
        self.origin = origin
        self.weights = weights
        self.changed = changed
        self.roles = roles
        self.has_forgotten = has_forgotten

    def __len__(self) -> int:
        return len(self.origin)

    # No index here is out of range. "wrap" is only the mode with the fastest loop.

    def read(self, column: Column) -> Values:
        if column in self.changed:
            return self.changed[column]
        if column in self.origins.columns:
            return self.origins.columns[column].take(self.origin, mode="wrap")
        return np.zeros(len(self), np.int8)

    def write(self, column: Column, values: Values, span: range) -> None:
        # A round for twenty has a million runs, each with forty changed values.
        kind = np.int8 if span[0] in BYTE and span[-1] in BYTE else np.int32
        if values.ndim:
            self.changed[column] = np.asarray(values, kind)
        else:
            self.changed[column] = np.full(len(self), values, kind)

    def take(self, chosen: Integers) -> Self:
        return self._picked(lambda values: values.take(chosen, mode="wrap"))

    def _picked(self, pick: Callable[[Values], Values]) -> Self:
        return type(self)(
            self.origins,
            pick(self.origin),
            pick(self.weights),
            {column: pick(values) for column, values in self.changed.items()},
            self.roles_of_some(pick),
            self.has_forgotten,
        )

    def _branched(self, chances: Floats) -> Self:
        """Each run once for each outcome.

        A run's outcomes stay together, since they lead to states that lie together.
        """
        if len(self) * len(chances) > MOST_OUTCOMES:
            raise TooManyOutcomesError
        runs = self._picked(lambda values: values.repeat(len(chances)))
        runs.weights *= np.tile(chances, len(self))
        return runs

    def with_roles(self, roles: Roles) -> Self:
        return type(self)(
            self.origins,
            self.origin,
            self.weights,
            dict(self.changed),
            roles,
            self.has_forgotten,
        )

    def times(self, chance: float | Floats) -> Self:
        runs = self.with_roles(self.roles)
        runs.weights = self.weights * chance
        return runs

    def keeping(self, live: Collection[Column | Role]) -> Self:
        for column in [
            each for each in self.changed if each.kind == MEMO and each not in live
        ]:
            del self.changed[column]
            self.has_forgotten = True
        return super().keeping(live)

    def gathered(self, parts: Sequence[Self]) -> Sequence[Self]:
        size = sum(map(len, parts))
        is_worth_it = size < LARGE_BATCH * len(parts) or any(
            each.has_forgotten for each in parts
        )
        # Joining also keeps watch on the number of outcomes.
        return [self.joined(parts)] if is_worth_it or size > MOST_OUTCOMES else parts

    def joined(self, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        if sum(map(len, parts)) > MOST_OUTCOMES:
            raise TooManyOutcomesError
        columns = dict.fromkeys(column for each in parts for column in each.changed)
        runs = type(self)(
            self.origins,
            np.concatenate([each.origin for each in parts]),
            np.concatenate([each.weights for each in parts]),
            {
                column: np.concatenate([each.read(column) for each in parts])
                for column in columns
            },
            self.roles_of_all(parts),
        )
        return runs.merged() if any(each.has_forgotten for each in parts) else runs

    def at_rest(self) -> Iterator[Self]:
        """A state's roles are part of its place, so they must be settled."""
        return self.by_roles()

    def merged(self) -> Self:
        values = {**self.changed, ORIGIN: self.origin}
        for role, held in self.varying_roles.items():
            values[Column(role.name, role.holders.start, kind="role")] = held
        one_each, which = without_repeats(fingerprints(values))
        runs = self.take(one_each)
        runs.weights = np.asarray(np.bincount(which, self.weights), float)
        runs.has_forgotten = False
        return runs

    def roll(self, dice: Sequence[Dice]) -> tuple[Self, list[Values]]:
        # Dice multiply the runs, so first merge any that have branched already.
        runs = self.merged() if len(self) > self.origins.size else self
        totals: list[Values] = []
        for each in dice:
            chances = chances_of(each)
            possible = np.flatnonzero(chances)
            before = len(runs)
            runs = runs._branched(chances[possible])
            totals = [earlier.repeat(len(possible)) for earlier in totals]
            totals.append(np.tile((possible + each.lowest).astype(np.int32), before))
        return runs, totals

    def by_degree(
        self, attempt: Attempt, harder_by: Values, alike: tuple[int, ...]
    ) -> Iterator[tuple[int, Self]]:
        if not np.ndim(harder_by) or not attempt.is_rolled:
            needed = attempt.needed + int(np.max(harder_by))
            for degree, chance in chances_by_degree(
                attempt._replace(needed=needed), alike
            ).items():
                yield degree, self.times(chance)
            return
        by_run = curve(attempt.contest).at(
            np.add(harder_by, attempt.needed, dtype=np.int64)
        )
        for degree in sorted(set(alike)):
            chances = sum(by_run[:, each] for each in range(4) if alike[each] == degree)
            possible, _ = self.times(chances).split(chances)
            if possible:
                yield degree, possible

    def draw(self, role: Role, able: Sequence[Values]) -> Iterator[Self]:
        count = np.zeros(len(self))
        for each in able:
            count += np.asarray(each, bool)
        shared = self.times(1 / count)
        for who, each in enumerate(able, start=role.holders.start):
            picked, _ = shared.split(each)
            if picked:
                yield picked.cast({role: who})

    def casting(self, role: Role, numbers: Values) -> Iterator[Self]:
        if not role.holders:
            yield from super().casting(role, numbers)
            return
        for (who,), group in self.by([numbers]):
            yield group.cast({role: who})

    def rank(self, dice: Sequence[Dice]) -> tuple[Self, Values]:
        orders = chances_of_orders(tuple(dice))
        if orders is None:
            raise TooManyOutcomesError
        runs = self._branched(np.array(list(orders.values())))
        return runs, np.tile(np.array(list(orders)).T, len(self))

    def note(self, event: Hashable, times: Values) -> None:
        if not np.count_nonzero(times):
            return
        is_once = isinstance(times, int) and times == 1
        weights = self.weights if is_once else self.weights * times
        counts: Values = np.bincount(self.origin, weights, self.origins.size)
        events = self.origins.events
        events[event] = events[event] + counts if event in events else counts


def chances_by_degree(attempt: Attempt, alike: tuple[int, ...]) -> dict[int, float]:
    """The degrees that can come up, each added to the one that stands for it."""
    chances: dict[int, float] = {}
    for degree, chance in zip(alike, degrees(attempt), strict=True):
        if chance:
            chances[degree] = chances.get(degree, 0.0) + chance
    return chances
