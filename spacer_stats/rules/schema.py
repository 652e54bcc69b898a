"""The rules file: every setting, its type and its default."""

from collections.abc import Collection
from functools import cached_property
from typing import Annotated, Any

from pydantic import BeforeValidator, model_serializer

from ..base import inputs, limits
from ..chance.degrees import DEGREES, PLAIN_SUCCESS
from ..chance.dice import NO_DICE, Dice
from ..chance.formulas import names_in, parse, read
from .formats import FORMAT_VERSION
from .kinds import (
    OWN_MODIFIER,
    AmountText,
    DiceSetting,
    Difficulty,
    HelpBonus,
    HelperSteps,
    Margin,
    OptionalDifficulty,
    Score,
)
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
NATURAL_READINGS = ["amplify", "ignore", "step", "automatic"]


def one_of(choices: Collection[str]) -> BeforeValidator:
    def read_choice(value: object) -> str:
        return inputs.named(value, choices, "choice")

    return BeforeValidator(as_a_validator(read_choice))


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


def _read_again(value: object) -> object:
    if value is True:
        return {}  # another try, with no change
    if value is False:
        return None
    return value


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
