"""The kinds of value in a rules file, and how each is read and written."""

import re
from typing import Annotated

from pydantic import BeforeValidator, PlainSerializer, PlainValidator

from ..base import inputs, limits
from ..base.errors import SpacerError, shown
from ..chance.dice import Dice
from ..chance.formulas import as_dice, read
from .models import as_a_validator

# As `assistance.bonus`, each helper's own.
OWN_MODIFIER = "modifier"


# Each of these takes a value as the file gives it, and gives it as we keep it.


def _read_dice(value: object) -> Dice:
    return as_dice(value, "It")


def _read_difficulty(value: object) -> int | str:
    """A name stays as it is, until the whole rule set is there to look it up in."""
    if isinstance(value, str):
        return value
    return inputs.whole(value, "It")


def _read_margin(value: object) -> int | bool:
    if value is False:
        return False
    if isinstance(value, str):
        raise SpacerError(
            f"it must be a whole number or false, without quotes, not {shown(value)}."
        )
    return inputs.whole(value, "A margin (or false, for never)", 1, limits.MARGIN)


def _read_amount(value: object) -> str:
    """An amount stays text, because its names stand for each character's own values."""
    if isinstance(value, str):
        text = " ".join(value.lower().split())
    else:
        text = str(inputs.whole(value, "An amount"))
    read(text)  # refuses what is no formula
    if "- -" in text:
        return text
    # "d6 + 1" is kept as "d6+1", so that spacing is never taken for a change.
    return re.sub(" ?([-+]) ?", r"\1", text)


def _read_score(key: object) -> int:
    text = str(key).translate(inputs.MINUS_SIGNS)
    if not re.fullmatch("0|-?[1-9][0-9]*", text):
        raise SpacerError(
            'name each modifier by the lowest score that earns it, as in 14 = "d6".'
        )
    return inputs.whole(text, "A score", -1000, 1000)


def _read_steps(value: object) -> int | tuple[int, ...]:
    """One number, or one for each helper in turn."""
    steps = inputs.some(value, "It", limits.HELPERS)
    if any(isinstance(step, str) for step in steps):
        raise SpacerError(
            "it must be a whole number or a list of them, without quotes, "
            f"not {shown(value)}."
        )
    numbers = [
        inputs.whole(step, "It", -limits.MARGIN, limits.MARGIN) for step in steps
    ]
    if len(numbers) == 1:
        return numbers[0]
    return tuple(numbers)


def _read_help_bonus(value: object) -> Dice | str:
    if isinstance(value, str) and inputs.plain_name(value) == OWN_MODIFIER:
        return OWN_MODIFIER
    return _read_dice(value)


def _write_dice(dice: Dice | str) -> str | int:
    """Dice as a file gives them: a flat number has no quotes."""
    if isinstance(dice, Dice) and not dice.terms:
        return dice.flat
    return str(dice)


# Kinds of setting: a type, and how it is read and written.
DiceSetting = Annotated[
    Dice, PlainValidator(as_a_validator(_read_dice)), PlainSerializer(_write_dice)
]
HelpBonus = Annotated[
    Dice | str,
    PlainValidator(as_a_validator(_read_help_bonus)),
    PlainSerializer(_write_dice),
]
Margin = Annotated[int | bool, PlainValidator(as_a_validator(_read_margin))]
Difficulty = Annotated[int | str, PlainValidator(as_a_validator(_read_difficulty))]
OptionalDifficulty = Annotated[
    int | str | None, PlainValidator(as_a_validator(_read_difficulty))
]
HelperSteps = Annotated[
    int | tuple[int, ...], PlainValidator(as_a_validator(_read_steps))
]
AmountText = Annotated[str, PlainValidator(as_a_validator(_read_amount))]
Score = Annotated[int, BeforeValidator(as_a_validator(_read_score))]
