"""One operation on the values of many runs, in numbers wide enough for its result."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...base import limits
from ...base.errors import SpacerError
from ...chance.operations import COMPARISONS
from ..runs import Values

ARITHMETIC = {
    "+": np.add,
    "-": np.subtract,
    "/": np.floor_divide,
    "min": np.minimum,
    "max": np.maximum,
}
# Every other operation has a value for any numbers.
CAN_FAIL = ("*", "/")


def plain_operation(name: str) -> Callable[[Values, Values], Values]:
    if name in COMPARISONS:
        return COMPARISONS[name]
    return partial(ARITHMETIC[name], dtype=np.int32)


def operated(name: str, left: Values, right: Values, matters: Values = True) -> Values:
    if name == "*":
        product = np.multiply(left, right, dtype=np.int64)
        if np.any((np.abs(product) > limits.NUMBER) & matters):
            raise SpacerError(
                f"a product is past the limit of {limits.NUMBER:,} either way."
            )
        return product.astype(np.int32)
    if name == "/":
        is_zero = np.equal(right, 0)
        if np.any(is_zero & matters):
            raise SpacerError("it divides by 0.")
        right = right + is_zero
    return plain_operation(name)(left, right)
