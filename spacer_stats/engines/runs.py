"""Many runs of a scene at once, as columns of whole numbers.

A scene's order of play is written once, in terms of `Runs`. The engines differ only in how runs branch: the
exact one makes a weighted copy for every outcome, and the sampled one rolls an outcome for each run.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from ..chance.degrees import Integers
from ..chance.dice import Dice
from .contests import Attempt

NOBODY = -1
# An array with a number or a truth for each run, or one that holds for them all.
Values = Any
# Up to this many groups, a pass over the runs for each is quicker than a sort.
FEW_GROUPS = 8
NONE = np.arange(0)


class Column(NamedTuple):
    """One value of a run. `who` is its owner's place in the party."""

    name: str
    who: int = NOBODY


class Place(NamedTuple):
    """Where a run stands: before an attempt, whose lead may be settled already, or at an ending."""

    step: str
    lead: int = NOBODY
    ending: str = ""
    cause: str = ""


START = Place("")


class Runs(ABC):
    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __getitem__(self, column: Column) -> Values: ...

    @abstractmethod
    def __setitem__(self, column: Column, values: Values) -> None: ...

    @abstractmethod
    def take(self, chosen: Integers) -> Self: ...

    @abstractmethod
    def joined(self, parts: Sequence[Any]) -> Self:
        """Parts of these runs, together again."""

    @abstractmethod
    def roll(self, dice: Sequence[Dice]) -> tuple[Self, list[Values]]:
        """The runs after rolling, and the total of each lot of dice."""

    @abstractmethod
    def by_degree(self, attempt: Attempt, alike: tuple[int, ...]) -> Iterator[tuple[int, Self]]:
        """`alike` gives, for each degree, the one that stands for it where they have the same result."""

    @abstractmethod
    def at_random(self, able: Sequence[Values]) -> Iterator[tuple[int, Self]]:
        """The runs in which each is picked, with an equal chance among those who are able."""

    @abstractmethod
    def note(self, event: Hashable, times: Values = 1) -> None:
        """Count an event, so many times in each run."""

    def keeps(self, column: Column) -> bool:
        """Whether a value that nothing reads is wanted all the same."""
        return True

    def to_compare(self, column: Column) -> Values:
        """A column as it is stored, which may be too narrow for arithmetic."""
        return self[column]

    def merged(self) -> Self:
        """With runs that have come to the same values as one, if the engine can."""
        return self

    def tell(self, *happening: Any) -> None:  # noqa: B027 (only a story listens)
        pass

    def split(self, holds: Values) -> tuple[Self, Self]:
        """The runs in which it holds, and the others."""
        holds = np.asarray(holds, bool)
        if (count := np.count_nonzero(holds)) in (0, holds.size):
            return (self, self.take(NONE)) if count else (self.take(NONE), self)
        return self.take(holds.nonzero()[0]), self.take((~holds).nonzero()[0])

    def by(self, values: Sequence[Values]) -> Iterator[tuple[tuple[int, ...], Self]]:
        """Each combination of these values, and the runs that have it."""
        arrays = list(map(np.asarray, values))
        for chosen in groups(arrays) if len(self) else ():
            first = 0 if chosen is None else chosen[0]
            key = tuple(int(each.item(first if each.ndim else 0)) for each in arrays)
            yield key, self if chosen is None else self.take(chosen)


def groups(values: Sequence[Values]) -> Sequence[Integers | None]:
    """The places of each combination of values, or one None if there is just one combination."""
    code, size = 0, 1
    for each in (each for each in values if each.ndim):
        low, high = int(each.min()), int(each.max())
        if size > 2**40:
            distinct, code = np.unique(code, return_inverse=True)  # type: ignore[assignment]
            size = len(distinct)
        if high > low:
            above = each.view(np.uint8) if each.dtype == bool else each - low
            code = above if size == 1 else code + size * above.astype(np.int64)
            size *= high - low + 1
    if size == 1:
        return [None]
    if size <= FEW_GROUPS:
        return [chosen for each in range(size) if (chosen := np.flatnonzero(code == each)).size]
    # A stable sort of small numbers takes only one pass.
    codes = np.asarray(code).astype(np.min_scalar_type(size))
    order = codes.argsort(kind="stable")
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)


Moves = Iterator[tuple[Place, Runs]]
# Moves, and then the runs that have not moved.
MovesAndRest = Generator[tuple[Place, Runs], None, Runs]


def any_holds(truths: Iterable[Values]) -> Values:
    first, *others = [*truths] or [False]
    return reduce(np.logical_or, others, np.asarray(first, bool))


def stand_at(place: Place, runs: Runs) -> Moves:
    if runs:
        yield place, runs


class Play(Protocol):
    """`state` has the starting values that later play depends on, and `counted` those that nothing reads."""

    state: dict[Column, int]
    counted: dict[Column, int]
    diceless: list[Column]  # of those counted, any that no dice are rolled for

    def attempt(self, place: Place, runs: Runs) -> Moves:
        """One attempt, and on to the next or to an ending. From START it only goes on to the first."""

    def finish(self, runs: Runs, place: Place) -> None:
        """Note what holds of runs that go no further."""


class Played(NamedTuple):
    """The chance of stopping at each place, and the average count of each event.

    `totals` gives the chance of each final value of a column, for each ending. The unresolved have "".
    """

    places: Mapping[Place, float]
    events: Mapping[Any, float]
    totals: Callable[[Column], Mapping[str, Mapping[int, float]]]
    mean: Callable[[Column], float]


class Option(NamedTuple):
    """Some choices that come to the same, and the chance of each result."""

    choices: tuple[Any, ...]
    results: Mapping[Hashable, float]


class Game(Protocol):
    """A play that stops wherever the players decide."""

    state: dict[Column, int]

    def options(self, place: Place, runs: Runs) -> Iterator[tuple[Sequence[Option], Runs]]:
        """Runs that have the same options, with their habit first."""

    def after(self, place: Place, result: Any, runs: Runs) -> Moves: ...

    def is_attempt(self, place: Place) -> bool: ...

    def is_good(self, place: Place) -> bool: ...
