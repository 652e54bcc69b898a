"""The kinds of node that a scene compiles to.

A *block* is a list of nodes, played in order. A node with `branches` plays one of those
blocks, and then play goes on after it, unless the branch has gone elsewhere. Each node
says what it `reads` and `writes`, and all else is derived from that: the state, what
may be forgotten, and which endings to test.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ...base import limits
from ..runs import MEMO, AnyRuns, Column, Own, Role
from .expressions import ALWAYS, NEVER, Bound, reads_of, touched_by

ANY_NUMBER = range(-limits.NUMBER, limits.NUMBER + 1)
Touched = frozenset[Column | Role]
NOTHING: Touched = frozenset()
# The `Attempt` that the next `Roll` is for.
ATTEMPT = Role("attempt")
# The `Visit`s that runs have passed since they last stood still.
TRAIL = Role("trail", outlasts_a_stop=False)
# What a `Roll` shows. AGAINST is what its `Parts` have under that name.
IS_ROLLED = Role("is rolled")
NATURAL = Role("natural")
MARGIN = Role("margin")
AGAINST = Role("against")
SHOWN: Touched = frozenset([IS_ROLLED, NATURAL, MARGIN, AGAINST])


@dataclass(frozen=True)
class Node:
    @property
    def reads(self) -> Touched:
        return NOTHING

    @property
    def writes(self) -> Touched:
        return NOTHING


Block = Sequence[Node]


@dataclass(frozen=True)
class Branching(Node):
    # Linking numbers the branches, and compares those numbers.
    branches: Sequence[Block] = field(compare=False, kw_only=True)


@dataclass(frozen=True)
class Route(Branching):
    """The first branch where the test holds, and else the second.

    Write one with `when`.
    """

    test: Bound

    @property
    def reads(self) -> Touched:
        return self.test.reads


def when(test: Bound, then: Block, otherwise: Block = ()) -> Route:
    return Route(test, branches=(then, otherwise))


@dataclass(frozen=True)
class Change(Node):
    """`sign` is "+=", "-=" or "=".

    The amount may have dice, and the result must be `allowed`. `labels` has the
    target's name for a reader: one for a column, or one for each character who may own
    it. If it is made `by` somebody, or by NOBODY, the details count what it takes off.
    """

    target: Column | Own
    sign: str
    amount: Bound
    allowed: range = ANY_NUMBER
    labels: tuple[str, ...] = ()
    by: Role | int | None = None

    @property
    def is_to_a_memo(self) -> bool:
        return isinstance(self.target, Column) and self.target.kind == MEMO

    @property
    def sets_anew(self) -> bool:
        """Whether nothing is left of what it writes. Others keep their `Own` values."""
        return self.sign == "=" and isinstance(self.target, Column)

    def does_the_same(self, other: "Change") -> bool:
        """Wherever the two are written."""
        if self.target != other.target or self.sign != other.sign:
            return False
        return self.amount.expression == other.amount.expression

    @property
    def only_adds(self) -> bool:
        """Whether it can be tallied without knowing the value so far."""
        return self.sign != "=" and self.allowed == ANY_NUMBER

    @cached_property
    def reads(self) -> Touched:
        """Adding to a column is no reading of it, since it cannot steer play."""
        own = touched_by(self.target)
        if self.sign == "=" or self.only_adds:
            return self.amount.reads.union(
                each for each in own if isinstance(each, Role)
            )
        return self.amount.reads.union(own)

    @cached_property
    def writes(self) -> frozenset[Column]:
        return frozenset(
            each for each in touched_by(self.target) if isinstance(each, Column)
        )


@dataclass(frozen=True)
class Cast(Node):
    """It puts a number in a role, where it stays whatever changes afterwards."""

    role: Role
    value: Bound

    @property
    def reads(self) -> Touched:
        return self.value.reads

    @property
    def writes(self) -> Touched:
        return frozenset([self.role])


@dataclass(frozen=True)
class Roll(Branching):
    """It rolls the ATTEMPT, needing `harder_by` more, and has a branch for each degree,
    the worst first.

    If it `shows` its dice, the attempt must have its `parts`.
    """

    harder_by: Bound = NEVER
    shows: bool = False

    @property
    def writes(self) -> Touched:
        return SHOWN if self.shows else NOTHING

    @cached_property
    def reads(self) -> Touched:
        return self.harder_by.reads | {ATTEMPT}


@dataclass(frozen=True)
class Draw(Node):
    """It gives a role to one of the characters who are `able`, each as likely as
    another.
    """

    role: Role
    able: tuple[Bound, ...]

    @cached_property
    def reads(self) -> Touched:
        return reads_of(self.able)

    @property
    def writes(self) -> Touched:
        return frozenset([self.role])


@dataclass(frozen=True)
class Pick(Node):
    """It gives a role to one of its holders, of whom at least one `is_open`.

    That is the first with the lowest `rank` or, with None, any at an equal chance.
    Both formulas speak of the one in question by the role.
    """

    role: Role
    is_open: Bound
    rank: Bound | None = NEVER

    @cached_property
    def reads(self) -> Touched:
        return reads_of([self.is_open, self.rank or NEVER]) - self.writes

    @property
    def writes(self) -> Touched:
        return frozenset([self.role])


@dataclass(frozen=True)
class Rank(Node):
    """Everyone works out their formula, which may have dice.

    The first of the `columns` gets the place of the one with the highest, and so on.
    """

    formulas: tuple[Bound, ...]
    columns: tuple[Column, ...]

    @cached_property
    def reads(self) -> Touched:
        return reads_of(self.formulas)

    @cached_property
    def writes(self) -> Touched:
        return frozenset(self.columns)


class Option(NamedTuple):
    """One thing that the players may do: their `choice`, its branch, and the roles that
    it casts.
    """

    choice: Hashable
    branch: int = 0
    casts: tuple[tuple[Role, Hashable], ...] = ()


class Question(ABC):
    """What is open to the players at a `Decide`, and what they do by habit.

    Where it `is_a_choice`, a policy answers it. Otherwise it only settles something, by
    habit.
    """

    where: str
    is_a_choice: bool
    reads: Touched
    casts: Touched

    @abstractmethod
    def habit(self, runs: AnyRuns) -> Iterator[tuple[Option, AnyRuns]]:
        """Each option that is the habit, and the runs in which it is."""

    def options(self, runs: AnyRuns) -> Iterator[tuple[tuple[Option, ...], AnyRuns]]:
        """Runs that have the same options, with their habit first."""
        for option, group in self.habit(runs):
            yield (option,), group


@dataclass(frozen=True)
class Decide(Branching):
    question: Question

    @property
    def reads(self) -> Touched:
        return self.question.reads

    @property
    def writes(self) -> Touched:
        return self.question.casts


def ask(question: Question) -> Decide:
    """A Decide whose options differ only in the roles that they cast."""
    return Decide(question, branches=[[]])


@dataclass(frozen=True)
class Note(Node):
    """It counts an event, so many `times` in each run. The counts become figures."""

    event: Hashable
    times: Bound = ALWAYS

    @property
    def reads(self) -> Touched:
        return self.times.reads


@dataclass(frozen=True)
class Detail(Node):
    """As a `Note`, but only where the details are asked for, since they cost time.

    With `whose`, it is counted for that character, or whatever has that role.
    """

    event: Hashable
    whose: Role | int | None = None
    times: Bound = ALWAYS

    @property
    def reads(self) -> Touched:
        return self.times.reads | Bound(self.whose or 0).reads


@dataclass(frozen=True)
class Tell(Node):
    """It tells an event to a story. Any other play leaves it out."""

    event: Hashable


@dataclass(frozen=True)
class Pause(Node):
    """An attempt begins.

    The engines count attempts here, and the exact one holds its states here.
    """

    where: str


@dataclass(frozen=True)
class End(Node):
    where: str
    ending: str
    cause: str = ""
    is_good: bool = False


@dataclass(frozen=True)
class Visit(Branching):
    """The first branch, or the second for runs that come round to it again with no
    attempt between.
    """

    where: str

    @property
    def reads(self) -> Touched:
        return frozenset([TRAIL])


@dataclass(frozen=True)
class Loop(Node):
    """Play is about to go back, within one attempt. Something must end the loop.

    Runs wait here for all the others, and the deeper of two loops goes on first.
    """

    depth: int


@dataclass(frozen=True)
class GoTo(Node):
    """Play goes on at the block that has this label."""

    label: Hashable


def nodes_in(block: Block) -> list[Node]:
    """Those in its branches too, in no set order."""
    nodes = list(block)
    for node in nodes:
        if isinstance(node, Branching):
            for branch in node.branches:
                nodes += branch
    return nodes
