"""Formulas whose names are resolved, worked out for many runs at once."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np

from ..base import limits
from ..base.errors import SpacerError
from ..chance.dice import Dice
from ..chance.operations import COMPARISONS, checked, combined
from ..engines.runs import Column, Runs, Values

ARITHMETIC = {"+": np.add, "-": np.subtract, "/": np.floor_divide, "min": np.minimum, "max": np.maximum}


class Operation(NamedTuple):
    operation: str
    parts: tuple["Expression", ...]


class EarnedDice(NamedTuple):
    """The dice that a changing score earns."""

    score: Column
    table: Mapping[int, Dice]

    def dice(self, score: int) -> Dice:
        if score not in self.table:
            raise SpacerError(f"{self.score.name} is {score}, which earns no modifier.")
        return self.table[score]

    def flat(self, scores: Values, matters: Values) -> Values:
        """Where the table has no dice."""
        lowest = min(self.table)
        self.dice(int(np.where(matters, scores, lowest).min(initial=lowest)))
        return np.array([each.flat for each in self.table.values()], np.int32).take(
            scores - lowest, mode="clip"
        )


Expression = int | Column | Dice | EarnedDice | Operation


def operation(name: str, *parts: Expression) -> Expression:
    """What needs no run is worked out now. Sums of dice stay dice, so that they are rolled as one."""
    if all(isinstance(each, int) for each in parts) and not (name == "/" and not parts[1]):
        return int(_value(Operation(name, parts), {}, iter(()), True))
    if name in "+-" and all(isinstance(each, int | Dice) for each in parts):
        return as_dice(Operation(name, parts), {})
    return parts[1] if name == "+" and parts[0] == 0 else Operation(name, parts)


def any_of(parts: Iterable[Expression]) -> Expression:
    """Of parts that are each true or false."""
    open_ones = [each for each in parts if each != 0]
    return 1 if 1 in open_ones else reduce(lambda *two: Operation("or", two), open_ones) if open_ones else 0


def truth(expression: Expression) -> Expression:
    is_truth = isinstance(expression, Operation) and expression.operation in (*COMPARISONS, "and", "or")
    return expression if is_truth else operation("!=", expression, 0)


def leaves(expression: Expression) -> Iterator[Expression]:
    if isinstance(expression, Operation):
        for part in expression.parts:
            yield from leaves(part)
    else:
        yield expression


def as_dice(expression: Expression, values: Mapping[Column, int]) -> Dice:
    """Unrolled, for one set of values."""
    if isinstance(expression, EarnedDice):
        return expression.dice(values[expression.score])
    if isinstance(expression, Dice):
        return expression
    if not isinstance(expression, Operation) or not any(map(is_rolled, leaves(expression))):
        return Dice(flat=int(_value(expression, values, iter(()), True)))
    name, parts = expression.operation, [as_dice(each, values) for each in expression.parts]
    if name in "+-":
        return checked(parts[0].plus(parts[1] if name == "+" else parts[1].negated()))
    return reduce(lambda *two: combined(name, *two), parts)


def is_rolled(leaf: Expression) -> bool:
    return (
        any(each.terms for each in leaf.table.values())
        if isinstance(leaf, EarnedDice)
        else isinstance(leaf, Dice)
    )


def _value(expression: Expression, runs: Any, rolled: Iterator[Values], matters: Values) -> Values:
    """A mistake counts only in the runs where the result `matters`, so `x > 0 and 6 / x > 2` is safe."""
    if not isinstance(expression, Operation):
        if isinstance(expression, Column):
            return runs[expression]
        if isinstance(expression, EarnedDice) and not is_rolled(expression):
            return expression.flat(runs[expression.score], matters)
        return expression if isinstance(expression, int) else next(rolled)
    name, (first, *others) = expression
    left = _value(first, runs, rolled, matters)
    if name in ("and", "or"):
        is_open = np.asarray(left, bool) if name == "and" else np.logical_not(left)
        right = _value(others[0], runs, rolled, is_open if matters is True else is_open & matters)
        return (np.logical_and if name == "and" else np.logical_or)(left, right)
    for part in others:
        left = _operated(name, left, _value(part, runs, rolled, matters), matters)
    return left


def _operated(name: str, left: Values, right: Values, matters: Values) -> Values:
    if name in COMPARISONS:
        return COMPARISONS[name](left, right)
    if name == "*":
        product = np.multiply(left, right, dtype=np.int64)
        if np.any((np.abs(product) > limits.NUMBER) & matters):
            raise SpacerError(f"a product is past the limit of {limits.NUMBER:,} either way.")
        return product.astype(np.int32)
    if name == "/" and np.any(is_zero := np.equal(right, 0)):
        if np.any(is_zero & matters):
            raise SpacerError("it divides by 0.")
        right = right + is_zero
    return ARITHMETIC[name](left, right, dtype=np.int32)


class Bound:
    """An expression, and `where` it stands in the file, for a mistake that shows only in play."""

    def __init__(self, expression: Expression, where: str) -> None:
        self.expression, self.where = expression, where
        self.rolls: list[Any] = list(filter(is_rolled, leaves(expression)))

    @cached_property
    def columns(self) -> list[Column]:
        found = (each.score if isinstance(each, EarnedDice) else each for each in leaves(self.expression))
        return list(dict.fromkeys(each for each in found if isinstance(each, Column)))

    def mistake(self, problem: object) -> SpacerError:
        return SpacerError(f"{self.where}: {problem}")

    def value(self, runs: Any, matters: Values = True, rolled: Iterable[Values] = ()) -> Values:
        try:
            return _value(self.expression, runs, iter(rolled), matters)
        except SpacerError as error:
            raise self.mistake(error) from None

    def holds(self, runs: Runs, matters: Values = True) -> Values:
        match self.expression:
            case Operation(name, (Column() as column, int() as number)) if name in COMPARISONS:
                return np.asarray(COMPARISONS[name](runs.to_compare(column), number))
        return np.asarray(self.value(runs, matters), bool)

    def rolled(self, runs: Runs) -> Iterator[tuple[Runs, Values]]:
        """The runs once its dice are rolled, and its value in each."""
        for scores, group in runs.by(
            [runs[each.score] for each in self.rolls if isinstance(each, EarnedDice)]
        ):
            score = iter(scores)
            try:
                dice = [
                    each.dice(next(score)) if isinstance(each, EarnedDice) else each for each in self.rolls
                ]
            except SpacerError as error:
                raise self.mistake(error) from None
            after, results = group.roll(dice)
            yield after, self.value(after, rolled=results)


class Change(NamedTuple):
    """`sign` is "+=", "-=" or "=". `allowed` is the column's range, and `label` its name for a reader."""

    column: Column
    sign: str
    amount: Bound
    allowed: range
    label: str

    def made(self, runs: Runs) -> Runs:
        if not runs.keeps(self.column):
            return runs
        return runs.joined([self.by(group, amount) for group, amount in self.amount.rolled(runs)])

    def by(self, runs: Runs, amount: Values) -> Runs:
        new = amount if self.sign == "=" else _operated(self.sign[0], runs[self.column], amount, True)
        for value in (int((new := np.asarray(new)).min()), int(new.max())):
            if value not in self.allowed:
                raise self.amount.mistake(
                    f"{self.label} would be {value:,}, and must be from {self.allowed[0]:,} to "
                    f"{self.allowed[-1]:,}. Hold it there with min or max."
                )
        runs.tell("change", self, new)
        runs[self.column] = new
        return runs
