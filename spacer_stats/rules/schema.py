"""The rules file: every setting, its type and its default."""

import re
from collections.abc import Collection
from functools import cached_property
from typing import Annotated, Any

from pydantic import BeforeValidator, PlainSerializer, PlainValidator, model_serializer

from ..base import inputs, limits
from ..base.errors import SpacerError, shown
from ..chance.degrees import DEGREES, PLAIN_SUCCESS
from ..chance.dice import NO_DICE, Dice
from ..chance.formulas import as_dice, names_in, parse, read
from .formats import FORMAT_VERSION
from .models import (
    Count,
    Entries,
    Model,
    Number,
    ReadOnly,
    Several,
    Version,
    as_a_validator,
    between,
)

# Conditions that the analyzer works out for itself.
ASSISTED = "assisted"
AFTER_SUCCESS = "after_success"
# In a game that has a condition of this name, a score that is too low brings it.
COMATOSE = "comatose"
# Each has its class in checks/modes.py.
MODES = ["sum", "best", "majority", "all", "advantage", "bonus", "aid"]
# In these everyone rolls alone, so even a check that takes no help may use them.
GROUP_MODES = ["best", "majority", "all"]
# As `assistance.bonus`, each helper's own.
OWN_MODIFIER = "modifier"
NATURAL_READINGS = ["amplify", "ignore", "step", "automatic"]


def one_of(choices: Collection[str]) -> BeforeValidator:
    def read_choice(value: object) -> str:
        return inputs.named(value, choices, "choice")

    return BeforeValidator(as_a_validator(read_choice))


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


def _read_again(value: object) -> object:
    if value is True:
        return {}  # another try, with no change
    if value is False:
        return None
    return value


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


class Criticals(Model):
    success_margin: Margin = False
    failure_margin: Margin = False
    naturals: Annotated[str, one_of(NATURAL_READINGS)] = "ignore"
    natural_high: Number | None = None
    natural_low: Number | None = None
    margin_per_helper: Annotated[int, between(0, limits.MARGIN // 10)] = 0

    @property
    def has_a_margin(self) -> bool:
        return bool(self.success_margin or self.failure_margin)


class Aid(Model):
    """A helper's own roll, and the bonus that each degree of it gives."""

    difficulty: Difficulty
    critical_success: DiceSetting | None = None
    success: DiceSetting = NO_DICE
    failure: DiceSetting = NO_DICE
    critical_failure: DiceSetting | None = None
    stacks: bool = True

    @property
    def by_degree(self) -> tuple[Dice, ...]:
        """Worst first. Where a critical is left out, the plain bonus applies."""
        return (
            self.critical_failure or self.failure,
            self.failure,
            self.success,
            self.critical_success or self.success,
        )


class Assistance(Model):
    mode: Annotated[str, one_of(MODES)] = "sum"
    difficulty_per_helper: HelperSteps = 10
    max_helpers: Annotated[int, between(0, limits.HELPERS)] | None = None
    min_helper_score: Number | None = None
    bonus: HelpBonus = OWN_MODIFIER
    aid: Aid | None = None


class Creation(Model):
    points: Count
    highest_score: Number
    statistics_per_level: Count
    highest_levelled_score: Number


class Titles(Model):
    """The game's own words for the degrees."""

    critical_success: str | None = None
    success: str | None = None
    failure: str | None = None
    critical_failure: str | None = None


class Condition(Model):
    text: str = ""
    can_act: bool = True
    can_help: bool = True
    takes_help: bool = True


class EffectKind(Model):
    text: str = ""
    good: bool = False
    lowers: str | None = None


class CheckRule(Model):
    """What a named check adds to the base die."""

    rolls: Several[str]
    use: Annotated[str, one_of(["sum", "best"])] = "sum"
    adds_size: bool = False
    skill_levels: Count = 0
    disadvantage_when: str | None = None
    takes_help: bool | None = None
    is_ruling: bool = False


class Conditional(Model):
    when: str | None = None
    unless: str | None = None

    def applies(self, conditions: frozenset[str]) -> bool:
        if self.unless in conditions:
            return False
        return self.when is None or self.when in conditions


class Modifier(Conditional):
    bonus: DiceSetting


class Save(Model):
    check: str
    difficulty: Difficulty


class Effect(Conditional):
    add: str
    amount: AmountText = "1"
    save: Save | None = None

    @property
    def names(self) -> list[str]:
        """The names in the amount."""
        return list(names_in(read(self.amount)))

    @property
    def reads_the_sheet(self) -> bool:
        """Whether it may depend on the primary's scores or conditions."""
        return bool(self.save or self.names or self.when or self.unless)


class Again(Model):
    """Another try. With no key, as `again = true` gives, it is on the same terms."""

    bonus: Number | None = None
    difficulty: Number | None = None
    reset: bool | None = None

    @property
    def is_a_change(self) -> bool:
        return self.bonus is not None or self.difficulty is not None or bool(self.reset)

    @property
    def harder_by(self) -> int:
        return (self.difficulty or 0) - (self.bonus or 0)

    @model_serializer
    def _as_written(self) -> Any:
        stated = {key: value for key, value in self if value is not None}
        if not stated:
            return True
        return stated


class Row(Model):
    """What one degree of an action brings."""

    text: str = ""
    effects: Several[Effect] = ()
    again: Annotated[Again | None, BeforeValidator(_read_again)] = None
    bars_the_way: bool | None = None


class Action(Model):
    check: str
    name: str | None = None
    text: str = ""
    helpers_roll: str | None = None
    opponent_rolls: str | None = None
    difficulty: OptionalDifficulty = None
    frames: Count = 1
    frames_are_a_ruling: bool = False
    takes_help: bool = True
    can_be_help: bool = False
    blocked_by: Several[str] = ()
    no_roll_when: str | None = None
    modifiers: Several[Modifier] = ()
    retries_add_up: bool = True
    max_attempts: Annotated[int, between(1, 1000)] | None = None
    # These two hold only the keys that differ. `Rules.for_action` fills in the rest.
    assistance: Entries[str, Any] | None = None
    criticals: Entries[str, Any] | None = None
    critical_success: Row | None = None
    success: Row = Row.model_construct()
    failure: Row = Row.model_construct()
    critical_failure: Row | None = None

    @property
    def by_degree(self) -> tuple[Row, ...]:
        """Worst first. Where a critical row is left out, the plain row applies."""
        worst = self.critical_failure or self.failure
        best = self.critical_success or self.success
        return worst, self.failure, self.success, best

    @property
    def rows(self) -> dict[str, Row]:
        """The rows that the file gives, best first."""
        rows = {}
        for degree in reversed(DEGREES):
            row = getattr(self, degree)
            if row:
                rows[degree] = row
        return rows

    @property
    def repeats(self) -> bool:
        return self.max_attempts != 1 and any(row.again for row in self.by_degree)

    @property
    def retries_failure(self) -> bool:
        """Whether the chance to succeed in the end can differ from the first try's."""
        failures = self.by_degree[:PLAIN_SUCCESS]
        return self.repeats and any(row.again for row in failures)

    @property
    def effects(self) -> list[Effect]:
        effects: list[Effect] = []
        for row in self.rows.values():
            effects += row.effects
        return effects

    @cached_property
    def effect_names(self) -> list[str]:
        """Each name once, in order."""
        return list(dict.fromkeys(effect.add for effect in self.effects))

    @property
    def reads_size(self) -> bool:
        """Whether the amount of any effect depends on size."""
        return any("size" in effect.names for effect in self.effects)

    def starts_over(self, again: Again) -> bool:
        """Whether this retry's change replaces the change so far."""
        if again.reset:
            return True
        return again.is_a_change and not self.retries_add_up

    def happens_once(self, name: str) -> bool:
        """Whether an effect can only come to 0 or 1, so that its mean is a chance."""
        for row in self.by_degree:
            amounts = [effect.amount for effect in row.effects if effect.add == name]
            if not amounts:
                continue
            may_come_again = row.again and self.repeats
            if amounts != ["1"] or may_come_again:
                return False
        return True


class Settings(Model):
    format_version: Version = FORMAT_VERSION
    name: str
    base_die: DiceSetting = parse("d20")
    starting_score: Number
    ties: Annotated[str, one_of(["primary", "opponent"])] = "primary"
    opponent_base: Number | None = None
    trivial_checks: bool = False
    sheets_print_totals: bool | None = None
    unsigned_skills: Annotated[str, one_of(["totals", "levels"])] | None = None
    # Findings that are meant. Only advice reads them, so they move no figure.
    intended: Several[str] | None = None
    statistics: Entries[str, str]
    modifiers: Entries[Score, DiceSetting]
    difficulties: Entries[str, Number] = ReadOnly()
    creation: Creation | None = None
    degrees: Titles | None = None
    criticals: Criticals = Criticals.model_construct()
    assistance: Assistance | None = None
    conditions: Entries[str, Condition] = ReadOnly()
    effects: Entries[str, EffectKind] = ReadOnly()
    checks: Entries[str, CheckRule] = ReadOnly()
    actions: Entries[str, Action] = ReadOnly()

    @classmethod
    def known_keys(cls) -> list[str]:
        return ["extends", "remove", *cls.model_fields]
