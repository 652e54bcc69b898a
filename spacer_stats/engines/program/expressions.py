"""Formulas whose names are resolved, worked out for many runs at once."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any, NamedTuple, Protocol

import numpy as np

from ...base.errors import SpacerError
from ...chance.dice import NO_DICE, Dice
from ...chance.notation import sized
from ...chance.operations import PICK, checked, combined
from ..runs import AnyRuns, Column, Own, Role, Runs, Source, Values
from .arithmetic import operated

NOT_ROLLED: Iterator[Values] = iter(())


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


Rollable = Dice | EarnedDice | SizedDice


class Blame(NamedTuple):
    """Where a formula stands in the file.

    With a `role`, a mistake also names whichever of `names` has it.
    """

    where: str
    role: Role | None = None
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Bound:
    """An expression, and what to blame for a mistake that shows only in play."""

    expression: "Expression"
    blame: Blame | None = None

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.expression, self.blame))

    @cached_property
    def rolls(self) -> list[Rollable]:
        return list(_rolls_in(self.expression))

    @cached_property
    def sources(self) -> list[Source]:
        """What its value depends on."""
        return list(dict.fromkeys(_sources_in(self.expression)))

    @cached_property
    def reads(self) -> frozenset[Column | Role]:
        """Every column and role that it may read, whoever has the roles."""
        return frozenset(each for source in self.sources for each in touched_by(source))

    def value(
        self, runs: Known, matters: Values = True, rolled: Iterator[Values] = NOT_ROLLED
    ) -> Values:
        """`rolled` has the totals of its dice.

        A mistake counts only in the runs where it `matters`.
        """
        try:
            return _value(self.expression, runs, rolled, matters)
        except SpacerError as error:
            raise self.mistake(error, runs) from None

    def rolled(self, runs: AnyRuns) -> Iterator[tuple[AnyRuns, Values]]:
        """The runs once its dice are rolled, and its value in each."""
        if not self.rolls:
            yield runs, self.value(runs)
            return
        if self._by_case:
            key, by_case = self._by_case
            for (case,), group in runs.by([Bound(key, self.blame).value(runs)]):
                yield from by_case[case].rolled(group)
            return
        sources = self._sources_of_dice
        for values, group in runs.by([runs[each] for each in sources]):
            known = dict(zip(sources, values, strict=True))
            try:
                dice = [unrolled(each, known) for each in self.rolls]
            except SpacerError as error:
                raise self.mistake(error, group) from None
            after, totals = group.roll(dice)
            yield after, self.value(after, rolled=iter(totals))

    @cached_property
    def _sources_of_dice(self) -> list[Source]:
        sources = (source for each in self.rolls for source in _sources_in(each))
        return list(dict.fromkeys(sources))

    @cached_property
    def _by_case(self) -> tuple["Expression", list["Bound"]] | None:
        """A key that is known before any die, and this formula in each of its cases.

        So no run rolls the dice of a case that is not its own.
        """
        for each in _all_in(self.expression):
            if isinstance(each, Cases) and _has_dice(each) and not _has_dice(each.key):
                return each.key, [
                    Bound(_in_case(self.expression, each.key, case), self.blame)
                    for case in range(len(each.cases))
                ]
        return None

    def mistake(self, problem: object, runs: Known) -> SpacerError:
        if self.blame is None:
            return SpacerError(str(problem))
        where, role, names = self.blame
        who = runs.roles.get(role) if role and isinstance(runs, Runs) else None
        if isinstance(who, int):
            where += f", for {names[who]}"
        return SpacerError(f"{where}: {problem}")


Expression = int | Source | Rollable | Operation | Cases | Across | Bound
NEVER = Bound(0)
ALWAYS = Bound(1)


def reads_of(formulas: Iterable[Bound]) -> frozenset[Column | Role]:
    return frozenset().union(*(each.reads for each in formulas))


def touched_by(source: Source) -> list[Column | Role]:
    if isinstance(source, Own):
        return [
            source.role,
            *(each for each in source.parts if isinstance(each, Column)),
        ]
    return [source]


def _parts_of(expression: Expression) -> tuple[Expression, ...]:
    match expression:
        case Operation():
            return expression.parts
        case Cases():
            return expression.key, *expression.cases
        case Bound():
            return (expression.expression,)
        case EarnedDice():
            return (expression.score,)
        case SizedDice():
            return expression.number, expression.sides
    return ()


def _all_in(expression: Expression) -> Iterator[Expression]:
    """Itself and all its parts, the outer first."""
    yield expression
    for part in _parts_of(expression):
        yield from _all_in(part)


def _sources_in(expression: Expression) -> Iterator[Source]:
    match expression:
        case Column() | Own() | Role():
            yield expression
        case Bound():
            yield from expression.sources
        case Across(role, test):
            for source in _sources_in(test):
                touched = touched_by(source)
                if role in touched:
                    yield from (each for each in touched if each != role)
                else:
                    yield source
        case _:
            for part in _parts_of(expression):
                yield from _sources_in(part)


def _rolls_in(expression: Expression) -> Iterator[Rollable]:
    match expression:
        case Dice() | SizedDice() | EarnedDice(has_dice=True):
            yield expression
        case Bound():
            yield from expression.rolls
        case _:
            for part in _parts_of(expression):
                yield from _rolls_in(part)


def _has_dice(expression: Expression) -> bool:
    return any(True for _ in _rolls_in(expression))


def _in_case(expression: Expression, key: Expression, case: int) -> Expression:
    """What it comes to where a key has one value."""
    if not _has_dice(expression):
        return expression
    if isinstance(expression, Cases) and expression.key == key:
        return _in_case(expression.cases[case], key, case)
    parts = [_in_case(each, key, case) for each in _parts_of(expression)]
    match expression:
        case Cases():
            return Cases(parts[0], tuple(parts[1:]))
        case Operation():
            return operation(expression.operation, *parts)
        case Bound():
            return Bound(parts[0], expression.blame)
    return expression


# Building expressions. Whatever needs no run is worked out at once, so that play never
# tests a constant.


def operation(name: str, *given: Expression) -> Expression:
    """Sums of dice stay dice, so that they are rolled as one."""
    parts = tuple(bare(each) for each in given)
    whole = Operation(name, parts)
    # A mistake counts only if play comes to it.
    with suppress(SpacerError):
        constant = _constant(whole)
        if constant is not None:
            return constant
    if name == "*" and parts[0] in (0, 1) and _has_dice(whole):
        return parts[1] if parts[0] else 0
    if name not in ("+", "-"):
        return whole
    if all(isinstance(each, int | Dice) for each in parts):
        return unrolled(whole, {})
    if parts[1] == 0:
        return parts[0]
    if parts[0] == 0 and name == "+":
        return parts[1]
    return whole


def _constant(whole: Operation) -> int | Own | None:
    """Its value, if that is always the same or depends only on who has one role."""
    by_role = [each for each in whole.parts if not isinstance(each, int)]
    if not by_role:
        return int(_value(whole, {}, NOT_ROLLED, matters=True))
    owns = [each for each in by_role if isinstance(each, Own) and each.is_constant]
    if len(owns) < len(by_role) or len({each.role for each in owns}) > 1:
        return None
    tables = {each: np.array(each.parts) for each in owns}
    # Where its first part settles an "and" or an "or", there is one value for all.
    found = np.atleast_1d(_value(whole, tables, NOT_ROLLED, matters=True))
    values = tuple(map(int, found))
    return (
        values[0]
        if len(set(values)) == 1
        else Own(owns[0].role, whole.operation, values)
    )


def bare(expression: Expression) -> Expression:
    """A constant can cause no mistake, so it needs no blame."""
    if isinstance(expression, Bound) and isinstance(expression.expression, int):
        return expression.expression
    return expression


# Working them out.


def unrolled(expression: Expression, known: Known) -> Dice:
    """The dice that it comes to, for the values of one run."""
    if isinstance(expression, int):
        return Dice(flat=expression)
    if isinstance(expression, Dice):
        return expression
    if isinstance(expression, Bound):
        return unrolled(expression.expression, known)
    if isinstance(expression, EarnedDice):
        return expression.dice(int(Bound(expression.score).value(known)))
    if isinstance(expression, SizedDice):
        number = int(Bound(expression.number).value(known))
        sides = int(Bound(expression.sides).value(known))
        return sized(number, sides, expression.notation)
    if isinstance(expression, Cases):
        key = unrolled(expression.key, known)
        if not key.terms:
            return unrolled(expression.cases[key.flat], known)
        cases = [unrolled(each, known) for each in expression.cases]
        return combined(PICK, key, *cases)
    if not isinstance(expression, Operation) or not Bound(expression).rolls:
        return Dice(flat=int(Bound(expression).value(known)))
    parts = [unrolled(each, known) for each in expression.parts]
    if len(parts) == 1:
        # It is a test of one part: "not", or else whether that holds.
        sign = "==" if expression.operation == "not" else "!="
        return combined(sign, parts[0], NO_DICE)
    if expression.operation == "+":
        return checked(parts[0].plus(parts[1]))
    if expression.operation == "-":
        return checked(parts[0].plus(parts[1].negated()))
    return reduce(
        lambda left, right: combined(expression.operation, left, right), parts
    )


def _value(
    expression: Expression, runs: Known, rolled: Iterator[Values], matters: Values
) -> Values:
    match expression:
        case Column() | Own() | Role():
            return runs[expression]
        case int():
            return expression
        case Operation("and" | "or"):
            return _truth(expression, runs, rolled, matters)
        case Operation("not", (test,)):
            return np.logical_not(_value(test, runs, rolled, matters))
        case Operation(name, parts):
            result = _value(parts[0], runs, rolled, matters)
            for part in parts[1:]:
                result = operated(
                    name, result, _value(part, runs, rolled, matters), matters
                )
            return result
        case Bound():
            return expression.value(runs, matters, rolled)
        case EarnedDice(has_dice=False):
            return expression.flat(
                _value(expression.score, runs, rolled, matters), matters
            )
        case Cases():
            return _of_its_case(expression, runs, rolled, matters)
        case Across(role, test):
            # `matters` may already have a row for each holder of another role.
            in_any = matters.any(axis=0) if np.ndim(matters) == 2 else matters
            holds = for_each_holder(role, test, runs, in_any).astype(bool, copy=False)
            counts = holds.sum(axis=0, dtype=np.int16)
            return counts if len(counts) > 1 else counts[0]
        case _:
            return next(rolled)


def _of_its_case(
    expression: Cases, runs: Known, rolled: Iterator[Values], matters: Values
) -> Values:
    key = np.asarray(_value(expression.key, runs, rolled, matters))
    result: Values = 0
    for case, part in enumerate(expression.cases):
        is_so = key == case
        result = np.where(is_so, _value(part, runs, rolled, is_so & matters), result)
    return result


@dataclass
class _EachHolder:
    """Some runs, in which a role and its own values have a row for each holder."""

    runs: Any
    role: Role

    def __getitem__(self, source: Any, /) -> Values:
        if source == self.role:
            return np.array(self.role.holders)[:, None]
        if not isinstance(source, Own) or source.role != self.role:
            return self.runs[source]
        runs = self.runs
        while isinstance(runs, _EachHolder):
            runs = runs.runs
        if isinstance(runs, Runs) and not source.is_constant:
            return runs.everyones(source)
        parts = [each if isinstance(each, int) else runs[each] for each in source.parts]
        return np.array(parts, np.int32)[:, None]


def for_each_holder(
    role: Role, expression: Expression, runs: Known, matters: Values = True
) -> Values:
    """A row for each who may have the role, and a column for each run or for all."""
    values = np.atleast_2d(
        _value(expression, _EachHolder(runs, role), NOT_ROLLED, matters)
    )
    return np.broadcast_to(values, (len(role.holders), values.shape[1]))


def _truth(
    expression: Operation, runs: Known, rolled: Iterator[Values], matters: Values
) -> Values:
    """A later part matters only where the earlier ones leave it open.

    So `x > 0 and 6 / x > 2` is safe.
    """
    needs_all = expression.operation == "and"
    result = np.asarray(_value(expression.parts[0], runs, rolled, matters), bool)
    for part in expression.parts[1:]:
        is_open = result if needs_all else ~result
        # A part with dice must still take its totals from those rolled.
        if not is_open.any() and rolled is NOT_ROLLED:
            break
        later = _value(
            part, runs, rolled, is_open if matters is True else is_open & matters
        )
        result = (
            np.logical_and(result, later) if needs_all else np.logical_or(result, later)
        )
    return result
