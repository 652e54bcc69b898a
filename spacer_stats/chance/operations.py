"""What can be done with dice besides adding them.

Each operation works on arrays, so both engines share it.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base import limits
from ..base.errors import SpacerError
from .degrees import degrees_of, natural_kinds, reaches
from .dice import Combined, Dice, Term

COMPARISONS: dict[str, np.ufunc] = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}
TRUE_OR_FALSE: dict[str, np.ufunc] = {
    **COMPARISONS,
    "and": np.logical_and,
    "or": np.logical_or,
}
ON_TWO_PARTS: dict[str, np.ufunc] = {
    **TRUE_OR_FALSE,
    "*": np.multiply,
    "/": np.floor_divide,
    "min": np.minimum,
    "max": np.maximum,
}

# These three have no notation. Help by aid is made of them.
# The degree of a natural and what is added to it. Its numbers are the total needed, the
# low and the high natural, and the slack table.
DEGREE = "degree"
# The first part says which of the others counts, from 0.
PICK = "pick"
# The highest of the parts that are above 0, plus the lowest of those below.
UNSTACKED = "unstacked"


def operate(
    operation: str, parts: Sequence[Any], numbers: Sequence[int] = ()
) -> NDArray[Any]:
    """Each part is a number or an array, and the result is for each trial.

    If the arrays lie along different axes, it is for each pairing.
    """
    if operation == DEGREE:
        natural, added = np.broadcast_arrays(*parts)
        needed, low, high, *slack = numbers
        kinds = natural_kinds(natural, (low, high))
        reached = reaches(natural + added, kinds, np.reshape(slack, (3, 3)))
        return degrees_of(reached, needed)
    if operation == PICK:
        which, *choices = parts
        return np.asarray(np.choose(which, choices))
    if operation == UNSTACKED:
        best_bonus = reduce(np.maximum, parts, 0)
        worst_penalty = reduce(np.minimum, parts, 0)
        return np.asarray(best_bonus + worst_penalty)
    return np.asarray(reduce(ON_TWO_PARTS[operation], parts))


def combined(operation: str, *parts: Dice, numbers: Sequence[int] = ()) -> Dice:
    """Dice for the result of an operation, or just a number if no part has dice."""
    if operation == "/":
        _require_no_zero(divisor=parts[1])
    if not any(each.terms for each in parts):
        result = operate(operation, [each.flat for each in parts], numbers)
        return checked(Dice(flat=int(result)))
    bounds = _bounds(operation, [(each.lowest, each.highest) for each in parts])
    if operation == UNSTACKED:
        _require_few_bonuses(parts, bounds)
    unexploded = _bounds(operation, [each.unexploded_bounds for each in parts])
    die = Combined(
        order=2,
        operation=operation,
        parts=parts,
        numbers=tuple(numbers),
        bounds=bounds,
        unexploded_bounds=unexploded,
    )
    return checked(Dice((Term(die),)))


def _require_no_zero(divisor: Dice) -> None:
    if not divisor.lowest <= 0 <= divisor.highest:
        return
    if divisor.terms:
        raise SpacerError(f"it divides by {divisor}, which runs through 0.")
    raise SpacerError("it divides by 0.")


def _require_few_bonuses(parts: Sequence[Dice], bounds: tuple[int, int]) -> None:
    """Each result of each part meets every pair of a best bonus and a worst penalty."""
    lowest, highest = bounds
    pairs = (1 - lowest) * (1 + highest)
    steps = 10 * pairs * sum(each.width for each in parts)
    _require_few_steps(steps, advice="Use smaller bonuses.")


def _require_few_steps(steps: int, advice: str) -> None:
    limits.require(steps, limits.EXACT_STEPS, "steps to work out these dice", advice)


def _bounds(operation: str, parts: list[tuple[int, int]]) -> tuple[int, int]:
    """The lowest and the highest result, from those of the parts."""
    if operation in TRUE_OR_FALSE:
        return 0, 1
    if operation == DEGREE:
        return 0, 3
    lows = [low for low, _ in parts]
    highs = [high for _, high in parts]
    if operation == PICK:
        return min(lows[1:]), max(highs[1:])
    if operation == UNSTACKED:
        return min(0, *lows), max(0, *highs)
    # The rest only rise or only fall with either part, so the extremes are at corners.
    corners = operate(operation, np.ix_(*parts))
    return int(corners.min()), int(corners.max())


def checked(dice: Dice) -> Dice:
    """The same dice, if they are within the limits."""
    lowest = dice.lowest
    highest = dice.highest
    advice = "Use fewer or smaller dice."
    limits.require(highest - lowest, limits.SPREAD, "possible totals", advice)
    _require_few_steps(dice.exact_steps, advice)
    furthest = limits.NUMBER + limits.SPREAD
    if abs(dice.flat) > limits.NUMBER or lowest > furthest or highest < -furthest:
        raise SpacerError(
            f"it comes to {lowest:,}, and the limit is {limits.NUMBER:,} either way."
        )
    return dice
