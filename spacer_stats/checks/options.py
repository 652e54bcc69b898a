"""What any question accepts about the situation, as one value.

docs/reference/api.md describes each option.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import wraps
from itertools import product
from typing import Any, ParamSpec, Self, TypeVar

from ..base import inputs, limits
from ..base.errors import SpacerError, shown, unknown
from ..chance.dice import NO_DICE, Dice
from ..chance.formulas import as_dice

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Value = TypeVar("Value")

# The options of which a sweep may try several values.
AXES = ("bonus", "advantage", "disadvantage")
# These are no options, but people try them, so each gets a message that fits.
SWEEP_ARGUMENTS = ("score", "helper_count", "helper_score")
OTHER_ARGUMENTS = (
    "difficulty",
    "helpers",
    "opponent",
    "rules",
    "trials",
    "precision",
    "seed",
)


def _option(usual: Value, read: Callable[[object, str], Value]) -> Value:
    """A field of `Options`. `read` takes the caller's value and the option's name."""
    return field(default=usual, metadata={"read": read})


def _read_bonus(value: object, _option_name: str) -> Dice:
    return as_dice(value, "The bonus")


def _read_size(value: object, _option_name: str) -> int:
    return inputs.whole(value, "The size")


def _read_name(value: object, _option_name: str) -> str:
    return str(value)


def _read_names(value: object, option_name: str) -> tuple[str, ...]:
    return tuple(inputs.several(value, option_name, limits.HELPERS))


@dataclass(frozen=True)
class Options:
    """The caller's options. Names stay as typed, because only a rule set knows them."""

    bonus: Dice = _option(NO_DICE, _read_bonus)  # noqa: RUF009 (it is a field)
    advantage: bool = _option(False, inputs.flag)
    disadvantage: bool = _option(False, inputs.flag)
    conditions: tuple[str, ...] = _option((), _read_names)
    size: int | None = _option(None, _read_size)
    statistic: str | None = _option(None, _read_name)
    opponent_statistic: str | None = _option(None, _read_name)
    helpers_roll: tuple[str | None, ...] = _option((), _read_names)
    # All that the caller gave, as they gave it.
    stated: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Read a question's `**options`. None is the same as leaving one out."""
        for name in given:
            _require_an_option(name)
        stated = {name: value for name, value in given.items() if value is not None}
        values = {}
        for name, value in stated.items():
            read = OPTIONS[name]
            values[name] = read(value, name)
        return cls(**values, stated=stated)

    @classmethod
    def axis(cls, given: Mapping[str, Any]) -> list[Self]:
        """Every combination of a sweep's options, in which the AXES may be lists."""
        fixed = {name: value for name, value in given.items() if name not in AXES}
        first = cls.of(fixed)
        # An iterator can be read only once, so keep what came out of it.
        reusable = dict(given)
        for name, value in fixed.items():
            if inputs.is_list(value):
                reusable[name] = getattr(first, name)

        # "1-4" is a range on other axes, but as a bonus it is a sum, so it stays whole.
        axes = [inputs.some(given.get(name), name) for name in AXES]
        rows = math.prod(len(values) for values in axes)
        limits.require(rows, limits.ROWS, "rows", "Give fewer values on some axis.")

        combinations = []
        for values in product(*axes):
            chosen = dict(zip(AXES, values, strict=True))
            combinations.append(cls.of(reusable | chosen))
        return combinations

    def require_no_helpers_roll(self) -> None:
        """For a question in which nobody helps."""
        if any(self.helpers_roll):
            raise SpacerError(
                "helpers_roll: nobody helps here. Give helpers, or remove it."
            )


# Each option's name, and the function that reads it.
OPTIONS = {
    each.name: each.metadata["read"] for each in fields(Options) if each.metadata
}
NO_OPTIONS = Options()


def _require_an_option(name: str) -> None:
    if name in SWEEP_ARGUMENTS:
        raise SpacerError(
            f"{name} is an axis of sweep. "
            "Here, name who rolls, and list helpers=[12, 9]."
        )
    if name in OTHER_ARGUMENTS:
        raise SpacerError(f"This question takes no {name}.")
    if name not in OPTIONS:
        raise unknown("option", name, [*OPTIONS, *OTHER_ARGUMENTS])


def asks_who(question: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a question explain itself to someone who writes `score=` for `who`.

    A sweep and the command say `score`, so people try it here, and Python's own
    complaint is no help.
    """

    @wraps(question)
    def asked(*given: Arguments.args, **named: Arguments.kwargs) -> Result:
        has_who = len(given) >= 2 or "who" in named
        if "score" in named and not has_who:
            action = given[0] if given else named.get("action")
            score = named["score"]
            example = f"{question.__name__}({shown(action)}, {shown(score)}, ...)"
            raise SpacerError(f"Give the score after the action, as in {example}.")
        return question(*given, **named)

    return asked
