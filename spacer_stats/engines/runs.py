"""Many runs of a scene at once, as columns of whole numbers.

One interpreter plays a scene in terms of `Runs`. The engines differ only in how runs
branch: the exact one makes a weighted copy for every outcome, and the sampled one rolls
an outcome for each run.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from ..chance.degrees import Integers
from ..chance.dice import Dice
from .contests import Attempt

NOBODY = -1
# An array with a number or a truth for each run, or one that holds for them all.
Values = Any
# Up to this many groups, a pass over the runs for each is quicker than a sort.
FEW_GROUPS = 8
# So a character's place fits in one byte.
MOST_HOLDERS = 256
BYTE = range(-128, 128)

# The kinds of column: a number that the designer named, the running total of an effect,
# and something that play remembers for its own use. A memo starts at 0, and is
# forgotten once nothing will read it.
VALUE = "value"
TOTAL = "total"
MEMO = "memo"


class Column(NamedTuple):
    """One number of each run. `who` is its owner's place in the party."""

    name: str
    who: int = NOBODY
    kind: str = VALUE


class Role(NamedTuple):
    """Something that play has settled for a batch of runs, such as who leads or what
    they roll.

    Batches whose roles differ stay apart. But a role that holds a number may be an
    array, with one for each run, so that runs with different leads or difficulties
    still move as one batch. The exact engine keeps characters' roles out of arrays.

    A role that is for somebody may give the places of its possible `holders`.
    """

    name: str
    outlasts_a_stop: bool = True
    holders: range = range(0)


class Own(NamedTuple):
    """The value called `name` of whoever has a role.

    `parts` has each character's column, or constant, from the role's first holder on.
    """

    role: Role
    name: str
    parts: tuple[Column | int, ...]

    @property
    def is_constant(self) -> bool:
        return Column not in map(type, self.parts)

    def part(self, who: int) -> Column | int:
        return self.parts[who - self.role.holders.start]


Source = Column | Own | Role
# What a role holds is the business of whoever casts it.
Roles = Mapping[Role, Any]


class Test(Protocol):
    """A formula with no dice."""

    @property
    def plain_columns(self) -> Sequence[Column]:
        """Its columns, if it needs nothing else and can come to no mistake."""

    def value(self, runs: Any, /) -> Values: ...


class Runs(ABC):
    roles: Roles

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def read(self, column: Column) -> Values:
        """A column as it is stored, which may be too narrow for arithmetic."""

    @abstractmethod
    def write(self, column: Column, values: Values, span: range) -> None:
        """All the values lie in `span`, which tells how many bytes they need."""

    @abstractmethod
    def take(self, chosen: Integers) -> Self:
        """Some of these runs."""

    @abstractmethod
    def with_roles(self, roles: Roles) -> Self:
        """The same runs, with these roles and no others."""

    @abstractmethod
    def joined(self, parts: Sequence[Self]) -> Self:
        """Parts of these runs that have the same roles, together again."""

    @abstractmethod
    def roll(self, dice: Sequence[Dice]) -> tuple[Self, list[Values]]:
        """The runs after rolling, and the total of each lot of dice."""

    @abstractmethod
    def by_degree(
        self, attempt: Attempt, harder_by: Values, alike: tuple[int, ...]
    ) -> Iterator[tuple[int, Self]]:
        """The runs that roll each degree, where each run needs `harder_by` more than
        the attempt says.

        `alike` has, for each degree, the one that stands for it where they lead to the
        same.
        """

    @abstractmethod
    def draw(self, role: Role, able: Sequence[Values]) -> Iterator[Self]:
        """The runs with a character in this role, at an equal chance for each of those
        who are able.
        """

    @abstractmethod
    def rank(self, dice: Sequence[Dice]) -> tuple[Self, Values]:
        """The runs after each lot of dice is rolled, and the lots' places, with a row
        for the highest, then the next, and so on. Of equals, the earlier comes first.
        """

    @abstractmethod
    def note(self, event: Hashable, times: Values) -> None:
        """Count an event, so many times in each run."""

    def can_roll_by_case(self, cases: tuple[Dice, ...]) -> bool:
        return False

    def roll_by_case(self, key: Values, cases: tuple[Dice, ...]) -> Values:
        """In each run, the total of the dice of the case that its key gives."""
        raise NotImplementedError

    def __getitem__(self, source: Source) -> Values:
        if isinstance(source, Column):
            return self.read(source)
        if isinstance(source, Role):
            return self.roles[source]
        part = source.part(self.roles[source.role])
        return part if isinstance(part, int) else self.read(part)

    def everyones(self, own: Own) -> Values:
        """A row for each who may have the role, and a column for each run."""
        rows = np.empty((len(own.parts), len(self)), np.int32)
        for row, part in zip(rows, own.parts, strict=True):
            row[:] = part if isinstance(part, int) else self.read(part)
        return rows

    def store(self, target: Column | Own, values: Values, span: range) -> None:
        self.write(self.column_of(target), values, span)

    def column_of(self, target: Column | Own) -> Column:
        """Where one character has the role in all these runs."""
        if isinstance(target, Column):
            return target
        column = target.part(self.roles[target.role])
        assert isinstance(column, Column)  # a constant is never changed
        return column

    @property
    def settled_roles(self) -> frozenset[tuple[Role, Hashable]]:
        """Those that are the same in all these runs, each with what it holds."""
        return frozenset(
            (role, held)
            for role, held in self.roles.items()
            if not isinstance(held, np.ndarray)
        )

    @property
    def varying_roles(self) -> dict[Role, Values]:
        """Those that are arrays."""
        roles = self.roles.items()
        return {role: held for role, held in roles if isinstance(held, np.ndarray)}

    def roles_of_some(self, pick: Callable[[Values], Values]) -> Roles:
        """The roles of those runs that `pick` takes out of an array."""
        return {
            role: pick(held) if isinstance(held, np.ndarray) else held
            for role, held in self.roles.items()
        }

    def roles_of_all(self, parts: Sequence[Self]) -> Roles:
        """The roles of these parts, once they are joined."""
        roles = dict(parts[0].roles)
        for role in parts[0].varying_roles:
            roles[role] = np.concatenate([each.roles[role] for each in parts])
        return roles

    def cast(self, roles: Roles) -> Self:
        """The same runs, with these roles too."""
        return self.with_roles({**self.roles, **roles})

    def casting(self, role: Role, numbers: Values) -> Iterator[Self]:
        """The same runs, with a number for each of them, or for all, in this role."""
        if not isinstance(numbers, int) and numbers.size == 1:
            numbers = int(numbers.item())
        yield self.cast({role: numbers})

    def merged(self) -> Self:
        """With runs that have come to the same values as one, if the engine can."""
        return self

    def keeping(self, live: Collection[Column | Role]) -> Self:
        """The same runs, without the roles and memos that nothing will read."""
        kept = {role: held for role, held in self.roles.items() if role in live}
        return self if len(kept) == len(self.roles) else self.with_roles(kept)

    def gathered(self, parts: Sequence[Self]) -> Sequence[Self]:
        """Parts that have the same roles, in as few batches as suit the engine."""
        return [self.joined(parts)]

    def routed(self, test: Test) -> tuple[Self | None, Self | None]:
        """As `split`, for an engine that has a quicker way than by each run's value."""
        return self.split(test.value(self))

    def split(self, holds: Values) -> tuple[Self | None, Self | None]:
        """The runs in which it holds, and the others.

        Where there are no such runs, None.
        """
        if isinstance(holds, int):
            return (self, None) if holds else (None, self)
        holds = np.asarray(holds, bool)
        count = int(np.count_nonzero(holds))
        if count == 0:
            return None, self
        if count == holds.size:
            return self, None
        return self.where(holds, count), self.where(~holds, holds.size - count)

    def where(self, holds: Values, count: int) -> Self:
        """The runs in which it holds, which are so many."""
        return self.take(holds.nonzero()[0])

    def by(self, values: Sequence[Values]) -> Iterator[tuple[tuple[int, ...], Self]]:
        """Each combination of these values, and the runs that have it."""
        if not any(isinstance(each, np.ndarray) for each in values):
            yield tuple(map(int, values)), self
            return
        arrays = [np.asarray(each) for each in values]
        for chosen in groups(arrays):
            first = 0 if chosen is None else chosen[0]
            key = tuple(int(each.item(first if each.ndim else 0)) for each in arrays)
            yield key, self if chosen is None else self.take(chosen)

    def at_rest(self) -> Iterator[Self]:
        """These runs in batches that can wait for their next attempt."""
        yield self

    def by_roles(self) -> Iterator[Self]:
        """Batches in which no role differs from run to run."""
        varying = self.varying_roles
        if not varying:
            yield self
            return
        for numbers, group in self.by(list(varying.values())):
            yield group.cast(dict(zip(varying, numbers, strict=True)))


def groups(values: Sequence[Values]) -> Sequence[Integers | None]:
    """The places of each combination of values, or one None if there is just one
    combination.
    """
    # Each run's values are written as one number, with a digit for each value that
    # varies.
    code: Values = 0
    size = 1
    for each in values:
        if not each.ndim:
            continue
        low = int(each.min())
        high = int(each.max())
        if high == low:
            continue
        if size > 2**40:
            distinct, code = np.unique(code, return_inverse=True)
            size = len(distinct)
        digit = (
            each.view(np.uint8)
            if each.dtype == bool
            else np.subtract(each, low, dtype=np.int32)
        )
        code = digit if size == 1 else code + np.multiply(digit, size, dtype=np.int64)
        size *= high - low + 1
    if size == 1:
        return [None]
    if size <= FEW_GROUPS:
        places = [(code == each).nonzero()[0] for each in range(size)]
        return [each for each in places if each.size]
    # A stable sort of small numbers takes only one pass.
    codes = np.asarray(code).astype(np.min_scalar_type(size))
    order = codes.argsort(kind="stable")
    in_order = codes.take(order)
    (lasts,) = (in_order[1:] != in_order[:-1]).nonzero()
    bounds = [0, *(lasts + 1).tolist(), len(order)]
    return [order[start:stop] for start, stop in pairwise(bounds)]


class Place(NamedTuple):
    """Where runs stand still: the number of a node of the program, and the roles that
    are settled there.
    """

    at: int
    roles: frozenset[tuple[Role, Hashable]] = frozenset()
    ending: str = ""


AnyRuns = TypeVar("AnyRuns", bound=Runs)


class Outcome(NamedTuple):
    """What either engine finds: the chance of stopping at each place, and the average
    count of each event.

    `totals` gives the chance of each final value of a column, for each ending. The
    unresolved have "". `details` plays it again, for the events with their details.
    """

    places: Mapping[Place, float]
    events: Mapping[Hashable, float]
    totals: Callable[[Column], Mapping[str, Mapping[int, float]]]
    mean: Callable[[Column], float]
    details: Callable[[], Mapping[Hashable, float]]
    moves: int = 0  # between the states of an exact one
