"""Tests, sums and cases as expressions. Whatever needs no run is settled at once."""

from collections.abc import Iterable, Sequence

from ..runs import Role
from .expressions import ALWAYS, NEVER, Bound, bare, operation
from .forms import Across, Cases, Expression, Operation


def by_cases(key: Expression, cases: Sequence[Expression]) -> Expression:
    key = bare(key)
    if isinstance(key, int):
        return cases[key]
    return Cases(key, tuple(cases))


def either(test: Expression, then: Expression, otherwise: Expression) -> Expression:
    return by_cases(any_of(test), [otherwise, then])


def how_many(role: Role, test: Expression) -> Expression:
    """Of the role's holders, those for whom the test holds."""
    test = bare(test)
    if isinstance(test, int):
        return len(role.holders) if test else 0
    return Across(role, test)


def added_up(parts: Iterable[Expression]) -> Expression:
    total: Expression = 0
    for part in parts:
        total = operation("+", total, part)
    return total


def compared(left: Expression, sign: str, right: Expression) -> Bound:
    return Bound(operation(sign, left, right))


def negated(test: Expression) -> Bound:
    test = bare(test)
    if isinstance(test, int):
        return NEVER if test else ALWAYS
    return Bound(Operation("not", (test,)))


def any_of(*tests: Expression) -> Bound:
    parts = [bare(each) for each in tests]
    if any(isinstance(each, int) and each for each in parts):
        return ALWAYS
    undecided = tuple(each for each in parts if not isinstance(each, int))
    return Bound(Operation("or", undecided)) if undecided else NEVER


def all_of(*tests: Expression) -> Bound:
    parts = [bare(each) for each in tests]
    if any(isinstance(each, int) and not each for each in parts):
        return NEVER
    undecided = tuple(each for each in parts if not isinstance(each, int))
    return Bound(Operation("and", undecided)) if undecided else ALWAYS
