"""Values as users give them: from Python, numpy, pandas or the command line."""

import re
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from . import limits
from .errors import SpacerError, shown, unknown

MINUS_SIGNS = str.maketrans(dict.fromkeys("−–—‐‑‒﹣－", "-"))
NUMBER = re.compile(r"[+-]?[0-9][0-9_]{0,30}(\.[0-9]{0,30})?([eE][+-]?[0-9]{1,2})?")
RANGE = re.compile(r"([+-]?[0-9]{1,18})\s*(?:-|\.\.)\s*([+-]?[0-9]{1,18})")


def looks_like_number(text: str) -> bool:
    return NUMBER.fullmatch(text.strip().translate(MINUS_SIGNS)) is not None


def whole(
    value: object, what: str, low: int = -limits.NUMBER, high: int = limits.NUMBER
) -> int:
    """A whole number in a range. 14.0 counts, since pandas makes floats of them."""
    if type(value) is int and low <= value <= high:
        return value
    # It may be a number of any library's type, and those share no type that compares.
    number: Any = value
    if isinstance(value, np.ndarray) and value.ndim == 0:
        number = value.item()
    if isinstance(number, str):
        # Only in a count, such as of trials. Elsewhere a comma may be a decimal point.
        if high > limits.NUMBER and re.fullmatch(r"\d{1,3}(,\d{3})+", number):
            number = number.replace(",", "")
        if looks_like_number(number):
            number = Decimal(number.strip().translate(MINUS_SIGNS))
            value = number

    is_number = isinstance(number, Real | Decimal) and not isinstance(number, bool)
    if is_number and low <= number <= high and number == int(number):
        return int(number)
    allowed = ""
    # The widest range is worth stating only to someone who has left it.
    if low > -limits.NUMBER or (is_number and abs(number) > high):
        allowed = f" from {low:,} to {high:,}"
    raise SpacerError(f"{what} must be a whole number{allowed}, not {shown(value)}.")


def real(value: object, what: str) -> float:
    """A finite number; "70%" is 0.7."""
    text = str(value).strip().translate(MINUS_SIGNS)
    try:
        if text.endswith("%"):
            result = float(Decimal(text[:-1]) / 100)
        else:
            result = float(text)
    except (ValueError, ArithmeticError):
        result = np.nan
    if not np.isfinite(result):
        raise SpacerError(f"{what} must be a number, not {shown(value)}.")
    return result


def chance(value: object, what: str, low: float = 0) -> float:
    result = real(value, what)
    if low <= result <= 1:
        return result
    message = f"{what} is a chance from {low:g} to 1, not {shown(value)}."
    if 1 < abs(result) <= 100:
        message += f' For {result:g}%, write {result / 100:g} or "{result:g}%".'
    raise SpacerError(message)


def flag(value: object, what: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise SpacerError(f"{what} must be True or False, not {shown(value)}.")
    return bool(value)


def is_list(value: object) -> bool:
    if isinstance(value, list | tuple):
        return True
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    # A model or a mapping iterates over its keys, which is never what the caller meant.
    is_single = isinstance(value, str | bytes | Mapping) or hasattr(value, "model_dump")
    return isinstance(value, Iterable) and not is_single


def several(value: Any, what: str, limit: int = limits.ROWS) -> list[Any]:
    """One value or many, as a list. It stops reading at the limit."""
    if not is_list(value):
        return [value]
    values = list(islice(value, limit + 1))
    if len(values) > limit:
        raise SpacerError(f"{what} has more than {limit:,} values, which is the limit.")
    return values


def some(value: object, what: str, limit: int = limits.ROWS) -> list[Any]:
    """Like `several`, but at least one."""
    values = several(value, what, limit)
    if not values:
        raise SpacerError(f"{what} is empty. Give at least one value.")
    return values


def axis(value: object, what: str) -> list[Any]:
    """The values to try: one, a list, or text such as "8-18" or "10, 15, red"."""
    values: list[Any] = []
    for item in some(value, what):
        if not isinstance(item, str):
            values.append(item)
            continue
        for part in item.split(","):
            room = limits.ROWS - len(values)
            values += several(_range_or_word(part.strip(), what), what, room)
    return values


def _range_or_word(text: str, what: str) -> range | str:
    match = RANGE.fullmatch(text.translate(MINUS_SIGNS))
    if not match:
        return text
    first, last = map(int, match.groups())
    if first > last:
        raise SpacerError(f"{what} {text} runs backwards. Write {last}-{first}.")
    return range(first, last + 1)


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """Both "Force Open" and "force-open" name force_open."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def named(name: object, known: Collection[str], kind: str) -> str:
    """The known name that the user means, whatever its letter case and spacing."""
    if isinstance(name, str):
        if name in known:
            return name
        for each in known:
            if plain_name(each) == plain_name(name):
                return each
    raise unknown(kind, name, known)
