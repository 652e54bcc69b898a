"""One participant: who they are under a rule set, and what they roll."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..base import inputs
from ..base.errors import NotAllowedError, SpacerError, shown
from ..base.words import spoken
from ..chance.convolution import mean_of
from ..chance.dice import NO_DICE, Dice
from ..chance.operations import combined
from ..engines.contests import Throw
from ..rules import Character, Rules
from ..rules.schema import ASSISTED

# A character, or a bare number: someone who has that score in every statistic.
Participant = Character | int

# A roll's edge. They are numbers so that advantage and disadvantage add up to none.
ADVANTAGE = 1
NO_EDGE = 0
DISADVANTAGE = -1


class Sheet(NamedTuple):
    """A participant under one rule set."""

    character: Character | None  # None for a bare number
    name: str
    numbers: dict[str, int]  # each statistic's score, and each skill's level
    size: int
    conditions: frozenset[str]

    def holding(self, is_assisted: bool) -> frozenset[str]:
        """All that a `when` may find true: their conditions, and perhaps "assisted"."""
        if is_assisted:
            return self.conditions | {ASSISTED}
        return self.conditions


class Part(NamedTuple):
    """Something added to a roll."""

    source: str
    dice: Dice
    score: int | None = None  # the statistic's, if it comes from one
    is_level: bool = False


@dataclass(frozen=True)
class Roller:
    """A participant as they roll one check: base + parts + bonuses."""

    sheet: Sheet
    check: str
    score: int  # that of the first statistic rolled
    base: Dice
    parts: tuple[Part, ...]  # what their own sheet adds
    edge: int = NO_EDGE
    bonuses: tuple[Part, ...] = ()  # what the situation adds

    def __hash__(self) -> int:
        # A sheet holds a dict, which cannot be hashed.
        return hash((self.sheet.name, self.check))

    @cached_property
    def modifier(self) -> Dice:
        return total_of(self.parts)

    @property
    def rolled_modifier(self) -> Dice:
        """Where there is no base die, an edge goes to the modifier."""
        if self.base.terms:
            return self.modifier
        return with_edge(self.modifier, self.edge)

    @cached_property
    def added(self) -> Dice:
        """All that is added to the base die."""
        return self.rolled_modifier.plus(total_of(self.bonuses))

    @cached_property
    def throws(self) -> tuple[Throw, Throw]:
        """The base die, and all that is added to it."""
        edge = self.edge if self.base.terms else NO_EDGE
        return Throw(self.base, edge), Throw(self.added)

    @property
    def given(self) -> Participant:
        """The character or the number, as the caller gave it."""
        return self.sheet.character or self.score

    @property
    def levels(self) -> list[str]:
        """The skill levels that count in this roll, in words."""
        return [
            f"{part.source} {part.dice}"
            for part in self.parts
            if part.is_level and part.dice.flat
        ]


def total_of(parts: Iterable[Part]) -> Dice:
    total = NO_DICE
    for part in parts:
        total = total.plus(part.dice)
    return total


def with_edge(dice: Dice, edge: int) -> Dice:
    """With an edge, dice are rolled twice, and the higher or the lower result kept."""
    if edge == ADVANTAGE:
        return combined("max", dice, dice)
    if edge == DISADVANTAGE:
        return combined("min", dice, dice)
    return dice


def conditions_in(names: Iterable[str], rules: Rules) -> frozenset[str]:
    """Conditions as the rules spell them. An unknown one is refused."""
    return frozenset(
        inputs.named(name, rules.conditions, "condition") for name in names
    )


def sheet_of(who: object, role: str, rules: Rules) -> Sheet:
    """`role` is what to call a bare number: "primary", "helper" or "opponent"."""
    if isinstance(who, Character):
        return Sheet(
            character=who,
            name=who.name,
            numbers=who.sheet(rules),
            size=who.size,
            conditions=conditions_in(who.conditions, rules),
        )
    score = _bare_score(who, role, rules)
    scores = dict.fromkeys(rules.statistics, score)
    levels = dict.fromkeys(rules.skills, 0)
    return Sheet(
        character=None,
        name=f"The {role} with score {score}",
        numbers=scores | levels,
        size=0,
        conditions=frozenset(),
    )


def _bare_score(who: object, role: str, rules: Rules) -> int:
    is_a_word = isinstance(who, str) and not inputs.looks_like_number(who)
    if is_a_word or inputs.is_list(who):
        raise SpacerError(
            f"The {role} must be one score or a Character "
            f"(load_party reads a file of them), not {shown(who)}."
        )
    lowest = rules.scores[0]
    highest = rules.scores[-1]
    try:
        return inputs.whole(who, f"The {role}'s score", lowest, highest)
    except SpacerError as error:
        is_a_number = inputs.looks_like_number(str(who))
        is_zero_or_less = is_a_number and inputs.real(who, "It") <= 0
        if is_zero_or_less and rules.zero_is_comatose:
            raise NotAllowedError(
                f"{error} At 0 or less a character is comatose."
            ) from None
        raise


def roller_for(
    sheet: Sheet, check: str, rules: Rules, pick: str | None = None
) -> Roller:
    """`pick` is the caller's choice where a check offers the better of two."""
    makeup = _makeup_of(sheet, check, rules, pick)
    scores = [part.score for part in makeup.parts if part.score is not None]
    return Roller(
        sheet=sheet,
        check=check,
        score=scores[0],
        base=rules.base_die,
        parts=tuple(makeup.parts),
        edge=DISADVANTAGE if makeup.has_disadvantage else NO_EDGE,
    )


class _Makeup(NamedTuple):
    """What one statistic or named check brings to a roll."""

    parts: list[Part]
    has_disadvantage: bool


def _makeup_of(sheet: Sheet, check: str, rules: Rules, pick: str | None) -> _Makeup:
    rule = rules.checks.get(check)
    if rule is None:  # a plain statistic
        score = sheet.numbers[check]
        modifier = Part(check, rules.modifier_by_score[score], score)
        return _Makeup([modifier], has_disadvantage=False)

    # A named check rolls statistics or other checks: the best of them, or them all.
    if rule.use == "best":
        picked = [name for name in rule.rolls if pick in rules.parts_of(name)]
        names = picked or rule.rolls
        choices = [_makeup_of(sheet, name, rules, pick) for name in names]
        rolled = [max(choices, key=_worth)]
    else:
        rolled = [_makeup_of(sheet, name, rules, pick) for name in rule.rolls]

    parts = []
    has_disadvantage = rule.disadvantage_when in sheet.conditions
    for each in rolled:
        parts += each.parts
        if each.has_disadvantage:
            has_disadvantage = True
    if rule.skill_levels:
        level = Dice(flat=sheet.numbers[check])
        parts.append(Part(f"{spoken(check)} level", level, is_level=True))
    if rule.adds_size:
        parts.append(Part("size", Dice(flat=sheet.size)))
    return _Makeup(parts, has_disadvantage)


def _worth(makeup: _Makeup) -> tuple[float, bool]:
    """The higher average is better. Of two alike, the one with no disadvantage is."""
    average = mean_of(total_of(makeup.parts))
    # Rounding error must not break a tie.
    return round(average, 9), not makeup.has_disadvantage
