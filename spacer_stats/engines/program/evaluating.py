"""An expression as a function, which works it out for many runs at once.

Play works each one out thousands of times, so its form is looked at only once.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ...base.errors import SpacerError
from ...chance.operations import COMPARISONS
from ..runs import Column, Own, Role, Runs, Values
from .arithmetic import CAN_FAIL, operated, plain_operation
from .forms import (
    Across,
    Blamed,
    Cases,
    EarnedDice,
    Expression,
    Known,
    Operation,
    all_in,
)

TRUTHS = ("and", "or", "not", *COMPARISONS)
NOT_ROLLED: Iterator[Values] = iter(())
# It takes the runs, the totals of the expression's dice in order, and the runs in which
# a mistake matters.
Evaluator = Callable[[Known, Iterator[Values], Values], Values]


def evaluator(expression: Expression) -> Evaluator:
    match expression:
        case Column() | Own() | Role():
            return lambda runs, rolled, matters: runs[expression]
        case int():
            return lambda runs, rolled, matters: expression
        case Operation("and" | "or", (only,)) if _is_a_truth(only):
            return evaluator(only)
        case Operation("and" | "or"):
            return _truth(expression)
        case Operation("not", (test,)):
            holds = evaluator(test)
            return lambda *given: np.logical_not(holds(*given))
        case Operation(name, (first, *others)):
            result = evaluator(first)
            for part in others:
                result = _on_two(name, result, evaluator(part))
            return result
        case Blamed():
            return _blaming(expression)
        case EarnedDice(has_dice=False):
            score = evaluator(expression.score)
            return lambda runs, rolled, matters: expression.flat(
                score(runs, rolled, matters), matters
            )
        case Cases():
            return _of_its_case(expression)
        case Across(role, test):
            return _across(role, evaluator(test))
        case _:
            return lambda runs, rolled, matters: next(rolled)


def can_fail(expression: Expression) -> bool:
    for each in all_in(expression):
        if isinstance(each, Operation) and each.operation in CAN_FAIL:
            return True
        if isinstance(each, EarnedDice) or (
            isinstance(each, Across) and can_fail(each.test)
        ):
            return True
    return False


def _is_a_truth(expression: Expression) -> bool:
    if isinstance(expression, Blamed):
        return _is_a_truth(expression.expression)
    return isinstance(expression, Operation) and expression.operation in TRUTHS


def _on_two(name: str, left: Evaluator, right: Evaluator) -> Evaluator:
    if name in CAN_FAIL:
        return lambda runs, rolled, matters: operated(
            name, left(runs, rolled, matters), right(runs, rolled, matters), matters
        )
    apply = plain_operation(name)
    return lambda runs, rolled, matters: apply(
        left(runs, rolled, matters), right(runs, rolled, matters)
    )


def _blaming(formula: Blamed) -> Evaluator:
    inner = evaluator(formula.expression)
    if formula.blame is None or not can_fail(formula):
        return inner

    def value(runs: Known, rolled: Iterator[Values], matters: Values) -> Values:
        try:
            return inner(runs, rolled, matters)
        except SpacerError as error:
            raise formula.mistake(error, runs) from None

    return value


def _of_its_case(expression: Cases) -> Evaluator:
    key_of = evaluator(expression.key)
    cases = [evaluator(each) for each in expression.cases]

    def value(runs: Known, rolled: Iterator[Values], matters: Values) -> Values:
        key = np.asarray(key_of(runs, rolled, matters))
        result: Values = 0
        for case, part in enumerate(cases):
            is_so = key == case
            result = np.where(is_so, part(runs, rolled, is_so & matters), result)
        return result

    return value


def _truth(expression: Operation) -> Evaluator:
    """A later part matters only where the earlier ones leave it open.

    So `x > 0 and 6 / x > 2` is safe.
    """
    needs_all = expression.operation == "and"
    join = np.logical_and if needs_all else np.logical_or
    first, *others = map(evaluator, expression.parts)
    is_guarded = any(map(needs_a_guard, expression.parts[1:]))

    def plain(runs: Known, rolled: Iterator[Values], matters: Values) -> Values:
        result = np.asarray(first(runs, rolled, matters), bool)
        for part in others:
            result = join(result, part(runs, rolled, matters))
        return result

    def guarded(runs: Known, rolled: Iterator[Values], matters: Values) -> Values:
        result = np.asarray(first(runs, rolled, matters), bool)
        for part in others:
            is_open = result if needs_all else ~result
            # A part with dice must still take its totals from those rolled.
            if not np.count_nonzero(is_open) and rolled is NOT_ROLLED:
                break
            result = join(result, part(runs, rolled, is_open & matters))
        return result

    return guarded if is_guarded else plain


def needs_a_guard(part: Expression) -> bool:
    """Whether it may fail, or is slow enough to be worth passing over."""
    return can_fail(part) or any(isinstance(each, Across) for each in all_in(part))


def _across(role: Role, test: Evaluator) -> Evaluator:
    def value(runs: Known, rolled: Iterator[Values], matters: Values) -> Values:
        # `matters` may already have a row for each holder of another role.
        in_any = matters.any(axis=0) if np.ndim(matters) == 2 else matters
        holds = EachHolder(runs, role).value(test, in_any).astype(bool, copy=False)
        counts = np.add.reduce(holds, axis=0, dtype=np.int16)
        return counts if len(counts) > 1 else counts[0]

    return value


class EachHolder:
    """Some runs, in which a role and its own values have a row for each holder."""

    def __init__(self, runs: Known, role: Role) -> None:
        self.runs = runs
        self.role = role
        # By name. To gather them is most of the work, so it is done once.
        self._gathered: dict[str, Values] = {}

    def __getitem__(self, source: Any, /) -> Values:
        if not isinstance(source, Own):
            is_the_role = source == self.role
            return (
                np.array(self.role.holders)[:, None]
                if is_the_role
                else self.runs[source]
            )
        if source.role != self.role:
            return self.runs[source]
        runs = self.runs
        while isinstance(runs, EachHolder):
            runs = runs.runs
        if not isinstance(runs, Runs) or source.is_constant:
            parts = [
                each if isinstance(each, int) else runs[each] for each in source.parts
            ]
            return np.array(parts, np.int32)[:, None]
        if source.name not in self._gathered:
            self._gathered[source.name] = runs.everyones(source)
        return self._gathered[source.name]

    def value(self, part: Evaluator, matters: Values = True) -> Values:
        """A row for each holder, and a column for each run or for all."""
        values = np.asarray(part(self, NOT_ROLLED, matters))
        holders = len(self.role.holders)
        if values.ndim == 2 and len(values) == holders:
            return values
        values = np.atleast_2d(values)
        return np.broadcast_to(values, (holders, values.shape[1]))
