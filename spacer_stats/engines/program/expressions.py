"""Formulas whose names are resolved: what they read and roll, and their values."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from ...base.errors import SpacerError
from ...chance.dice import NO_DICE, Dice
from ...chance.notation import sized
from ...chance.operations import PICK, checked, combined
from ..runs import AnyRuns, Column, Own, Role, Runs, Source, Values
from .evaluating import NOT_ROLLED, Evaluator, can_fail, evaluator, needs_a_guard
from .forms import (
    Across,
    Blamed,
    Cases,
    DiceByCase,
    EarnedDice,
    Expression,
    Known,
    Operation,
    Rollable,
    SizedDice,
    all_in,
    parts_of,
)


@dataclass(frozen=True)
class Bound(Blamed):
    """A formula as the nodes of a program hold it."""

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

    @cached_property
    def plain_columns(self) -> list[Column]:
        """Its columns, if it needs nothing else and can come to no mistake."""
        columns = [each for each in self.sources if isinstance(each, Column)]
        if len(columns) < len(self.sources) or needs_a_guard(self):
            return []
        return columns

    def value(
        self, runs: Known, matters: Values = True, rolled: Iterator[Values] = NOT_ROLLED
    ) -> Values:
        """`rolled` has the totals of its dice.

        A mistake counts only in the runs where it `matters`.
        """
        return self.evaluate(runs, rolled, matters)

    @cached_property
    def evaluate(self) -> Evaluator:
        return evaluator(self)

    def rolled(self, runs: AnyRuns) -> Iterator[tuple[AnyRuns, Values]]:
        """The runs once its dice are rolled, and its value in each."""
        if not self.rolls:
            yield runs, self.value(runs)
            return
        if self._by_case:
            key, by_case = self._by_case
            totals = self._rolled_by_case(runs)
            if totals is not None:
                yield runs, self._with_dice_by_case.value(runs, rolled=iter(totals))
                return
            for (case,), group in runs.by([key.value(runs)]):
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

    def _rolled_by_case(self, runs: Runs) -> list[Values] | None:
        """The totals of all its dice, if the runs can roll them and stay together."""
        lots = self._lots_by_case
        if not lots or not all(runs.can_roll_by_case(cases) for _, cases in lots):
            return None
        return [runs.roll_by_case(key.value(runs), cases) for key, cases in lots]

    @cached_property
    def _with_dice_by_case(self) -> "Bound":
        return Bound(_with_dice_by_case(self.expression), self.blame)

    @cached_property
    def _lots_by_case(self) -> list[tuple["Bound", tuple[Dice, ...]]]:
        """Each roll's key and cases, or none if play decides more than the case."""
        lots = []
        for each in self._with_dice_by_case.rolls:
            if isinstance(each, DiceByCase):
                lots.append((Bound(each.key, self.blame), each.cases))
            elif isinstance(each, Dice):
                lots.append((NEVER, (each,)))
            else:
                return []
        return lots

    @cached_property
    def _sources_of_dice(self) -> list[Source]:
        sources = (source for each in self.rolls for source in _sources_in(each))
        return list(dict.fromkeys(sources))

    @cached_property
    def _by_case(self) -> tuple["Bound", list["Bound"]] | None:
        """A key that is known before any die, and this formula in each of its cases.

        So no run rolls the dice of a case that is not its own.
        """
        for each in all_in(self.expression):
            if isinstance(each, Cases) and _has_dice(each) and not _has_dice(each.key):
                return Bound(each.key, self.blame), [
                    Bound(_in_case(self.expression, each.key, case), self.blame)
                    for case in range(len(each.cases))
                ]
        return None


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
            for part in parts_of(expression):
                yield from _sources_in(part)


def _rolls_in(expression: Expression) -> Iterator[Rollable]:
    match expression:
        case Dice() | SizedDice() | DiceByCase() | EarnedDice(has_dice=True):
            yield expression
        case Bound():
            yield from expression.rolls
        case _:
            for part in parts_of(expression):
                yield from _rolls_in(part)


def _has_dice(expression: Expression) -> bool:
    return any(True for _ in _rolls_in(expression))


def _in_case(expression: Expression, key: Expression, case: int) -> Expression:
    """What it comes to where a key has one value."""
    if not _has_dice(expression):
        return expression
    if isinstance(expression, Cases) and expression.key == key:
        return _in_case(expression.cases[case], key, case)
    parts = [_in_case(each, key, case) for each in parts_of(expression)]
    match expression:
        case Cases():
            return Cases(parts[0], tuple(parts[1:]))
        case Operation():
            return operation(expression.operation, *parts)
        case Bound():
            return Bound(parts[0], expression.blame)
    return expression


def _with_dice_by_case(expression: Expression) -> Expression:
    """With `DiceByCase` for each `Cases` that has only its key left to play."""
    if not _has_dice(expression):
        return expression
    if isinstance(expression, Cases) and _is_only_dice(expression):
        with suppress(SpacerError):  # a mistake counts only if play comes to it
            cases = tuple(unrolled(each, {}) for each in expression.cases)
            return DiceByCase(expression.key, cases)
    parts = [_with_dice_by_case(each) for each in parts_of(expression)]
    match expression:
        case Cases():
            return Cases(parts[0], tuple(parts[1:]))
        case Operation():
            return Operation(expression.operation, tuple(parts))
        case Bound():
            return Bound(parts[0], expression.blame)
    return expression


def _is_only_dice(expression: Cases) -> bool:
    """Its key is worked out for every run, so it must be one that cannot fail."""
    if _has_dice(expression.key) or can_fail(expression.key):
        return False
    return not any(Bound(each).sources for each in expression.cases)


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
        return int(evaluator(whole)({}, NOT_ROLLED, True))
    owns = [each for each in by_role if isinstance(each, Own) and each.is_constant]
    if len(owns) < len(by_role) or len({each.role for each in owns}) > 1:
        return None
    tables = {each: np.array(each.parts) for each in owns}
    # Where its first part settles an "and" or an "or", there is one value for all.
    found = np.atleast_1d(evaluator(whole)(tables, NOT_ROLLED, True))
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
