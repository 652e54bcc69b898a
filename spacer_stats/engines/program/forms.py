"""The forms that an expression takes, once its names are resolved."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from ...base.errors import SpacerError
from ...chance.dice import Dice
from ..runs import Column, Own, Role, Runs, Source, Values


class Known(Protocol):
    """Many runs, or the values of one."""

    def __getitem__(self, source: Any, /) -> Values: ...


class Operation(NamedTuple):
    operation: str
    parts: tuple["Expression", ...]


@dataclass(frozen=True)
class EarnedDice:
    """The modifier that a score earns, where play decides what the score is."""

    statistic: str
    score: Column | Own | int
    table: Mapping[int, Dice] = field(compare=False)

    @cached_property
    def has_dice(self) -> bool:
        return any(each.terms for each in self.table.values())

    def dice(self, score: int) -> Dice:
        if score not in self.table:
            raise SpacerError(f"{self.statistic} is {score}, which earns no modifier.")
        return self.table[score]

    def flat(self, scores: Values, matters: Values) -> Values:
        """Where the table has no dice."""
        lowest = min(self.table)
        rows = np.subtract(scores, lowest, dtype=np.int32)
        self.dice(lowest + int(np.where(matters, rows, 0).min(initial=0)))
        return np.array([each.flat for each in self.table.values()], np.int32).take(
            rows, mode="clip"
        )


@dataclass(frozen=True)
class SizedDice:
    """Dice whose number and size play decides. `notation` is as `sized` takes it."""

    number: "Expression"
    sides: "Expression"
    notation: str


@dataclass(frozen=True)
class Cases:
    """The `key` says which of the `cases` counts, from 0."""

    key: "Expression"
    cases: tuple["Expression", ...]


@dataclass(frozen=True)
class Across:
    """For how many of a role's holders a test holds, were each to have the role."""

    role: Role
    test: "Expression"


@dataclass(frozen=True)
class DiceByCase:
    """As `Cases`, of dice alone, for an engine that can roll them all at once."""

    key: "Expression"
    cases: tuple[Dice, ...]


Rollable = Dice | EarnedDice | SizedDice | DiceByCase


class Blame(NamedTuple):
    """Where a formula stands in the file.

    With a `role`, a mistake also names whichever of `names` has it.
    """

    where: str
    role: Role | None = None
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Blamed:
    """An expression, and what to blame for a mistake that shows only in play."""

    expression: "Expression"
    blame: Blame | None = None

    def mistake(self, problem: object, runs: Known) -> SpacerError:
        if self.blame is None:
            return SpacerError(str(problem))
        where, role, names = self.blame
        who = runs.roles.get(role) if role and isinstance(runs, Runs) else None
        if isinstance(who, int):
            where += f", for {names[who]}"
        return SpacerError(f"{where}: {problem}")


Expression = int | Source | Rollable | Operation | Cases | Across | Blamed


def parts_of(expression: Expression) -> tuple[Expression, ...]:
    match expression:
        case Operation():
            return expression.parts
        case Cases() | DiceByCase():
            return expression.key, *expression.cases
        case Blamed():
            return (expression.expression,)
        case EarnedDice():
            return (expression.score,)
        case SizedDice():
            return expression.number, expression.sides
    return ()


def all_in(expression: Expression) -> Iterator[Expression]:
    """Itself and all its parts, the outer first."""
    yield expression
    for part in parts_of(expression):
        yield from all_in(part)
