"""What a rule may test in a state."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...chance.degrees import Integers
from ..program.expressions import ALWAYS, Bound
from ..runs import Column
from .states import States, Truths


class Between(NamedTuple):
    least: int | None = None
    most: int | None = None


class Seen(NamedTuple):
    """A sign in each of some states. Where it is not there, it passes no test."""

    values: Integers
    is_there: Truths

    def are_within(self, span: Between) -> Truths:
        within = self.is_there.copy()
        if span.least is not None:
            within &= self.values >= span.least
        if span.most is not None:
            within &= self.values <= span.most
        return within


@dataclass(frozen=True, kw_only=True)
class Sign:
    """A number that players can see, wherever it `is_there`.

    A rule tests the sign that saves most, once that is multiplied by its `appeal`.
    """

    value: Bound
    appeal: float
    is_there: Bound = ALWAYS

    def seen_in(self, states: States, numbers: Integers) -> Seen:
        return Seen(
            values_in(self.value, states, numbers),
            values_in(self.is_there, states, numbers) != 0,
        )


# A state passes them if each sign is within its span.
Tests = Mapping[Sign, Between]


def passing(tests: Tests, states: States, numbers: Integers) -> Integers:
    """Those of these states that pass."""
    for sign, span in tests.items():
        numbers = numbers[sign.seen_in(states, numbers).are_within(span)]
    return numbers


def simplest(tests: Tests, states: States, numbers: Integers) -> Tests:
    """The fewest and narrowest of the tests that let the same of these states pass.

    So a rule to send Pim need not say that Pim is standing.
    """
    passed = passing(tests, states, numbers)
    needed = dict(tests)
    for sign in sorted(tests, key=lambda each: each.appeal):
        others = {each: span for each, span in needed.items() if each != sign}
        if len(passing(others, states, numbers)) == len(passed):
            needed = others
    for sign in needed:
        values = sign.seen_in(states, passed).values
        if values.min() == values.max():
            needed[sign] = Between(int(values[0]), int(values[0]))
    return needed


def values_in(formula: Bound, states: States, numbers: Integers) -> Integers:
    """Of a formula that reads only columns, in each of these states."""
    known = {
        column: states.columns[column][numbers].astype(np.int32)
        for column in formula.reads
        if isinstance(column, Column)
    }
    return np.broadcast_to(np.asarray(formula.value(known), np.intp), len(numbers))
