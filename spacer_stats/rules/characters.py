"""Characters, and whether the rules could have built them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from ..base import inputs
from ..base.errors import NotAllowedError, SpacerError, shown
from ..base.files import blaming
from ..base.words import counted, printable
from .loading import RulesLike, load_rules
from .models import ReadOnly
from .rule_set import Rules
from .schema import Creation

UNNAMED = "Character"


@dataclass(frozen=True, init=False, repr=False)
class Character:
    """Someone who rolls, whether or not the rules could have built them.

    A statistic that is not given has the rule set's starting score, and a skill that
    is not given has level 0. Two characters are equal if they were given the same name
    and the same values. A character cannot be altered: `changed` gives a copy.

    `sheet` gives every score, `is_legal` and `why_not_legal` judge them by the rules of
    creation and levelling, and `level_up` gives the character a level later.

    Args:
        name: What results call them.
        size: What they add to checks in which size counts. It may be negative.
        conditions: One condition, such as "overencumbered", or a list of them.
        frames: How many frames they can give to help. Unlimited unless given.
        level: Their level, for `is_legal` and `level_up`. It adds nothing to a roll.
        **scores: A score for any statistic, and a level for any skill.

    Attributes:
        name, size, conditions, frames, level: As they were given.
        scores: The scores and skill levels that were given, by name. Each is also an
            attribute of its own, as in `vex.strength`.

    Example:
        >>> import spacer_stats as ss
        >>> vex = ss.Character("Vex", strength=14, size=1)
        >>> vex.strength
        14
        >>> vex.changed(strength=16)
        Character('Vex', strength=16, size=1)
    """

    name: str
    scores: Mapping[str, int]
    size: int
    conditions: frozenset[str]
    frames: int | None
    level: int
    # A party's member is one person. Any other may stand for several who are alike.
    is_in_party: bool = field(default=False, compare=False)
    # The cells of a sheet besides the name and the scores, by heading.
    # A scene may have a track or dice of that name.
    other_cells: Mapping[str, str] = field(default_factory=dict, compare=False)

    def __init__(
        self,
        name: str = UNNAMED,
        *,
        size: int = 0,
        conditions: str | Iterable[str] = (),
        frames: int | None = None,
        level: int = 1,
        **scores: int,
    ) -> None:
        if not isinstance(name, str) or not name.strip():
            raise SpacerError(
                f'A name is text, as in Character("Vex", ...), not {shown(name)}.'
            )
        name = printable(" ".join(name.split()))
        stated = {
            inputs.plain_name(key): inputs.whole(score, f"{name}'s {key}")
            for key, score in scores.items()
        }
        if len(stated) < len(scores):
            raise SpacerError(f"{name} has a statistic twice: {', '.join(scores)}.")
        size = inputs.whole(size, f"{name}'s size")
        given = inputs.several(conditions, "conditions")
        if frames is not None:
            frames = inputs.whole(frames, f"{name}'s frames", low=0)
        level = inputs.whole(level, f"{name}'s level", low=1)
        # The class is frozen, so its fields cannot be assigned in the usual way.
        vars(self).update(
            name=name,
            scores=ReadOnly(stated),
            other_cells={},
            size=size,
            conditions=frozenset(
                inputs.plain_name(str(each)) for each in given if each
            ),
            frames=frames,
            level=level,
        )

    def __getattr__(self, statistic: str) -> int:
        try:
            score: int = vars(self)["scores"][inputs.plain_name(statistic)]
        except KeyError:
            raise AttributeError(
                f"{statistic!r} was not given; sheet() fills in every statistic"
            ) from None
        return score

    def __hash__(self) -> int:
        return hash((self.name, frozenset(self.scores.items())))

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        usual = {"size": 0, "conditions": [], "frames": None, "level": 1}
        stated = [
            f"{key}={value!r}"
            for key, value in self._stated().items()
            if value != usual.get(key)
        ]
        return f"Character({', '.join([repr(self.name), *stated])})"

    def _stated(self) -> dict[str, object]:
        return {
            **self.scores,
            "size": self.size,
            "conditions": sorted(self.conditions),
            "frames": self.frames,
            "level": self.level,
        }

    def changed(self, **changes: object) -> "Character":
        """A copy with other scores, size, conditions, frames, level or name.

        Give each as you would to `Character`, as in `vex.changed(strength=16)`.
        """
        # A score is kept under its plain name, however the caller spells it.
        replaced = set(map(inputs.plain_name, changes)) & set(self.scores)
        kept = {
            key: value for key, value in self._stated().items() if key not in replaced
        }
        arguments = {"name": self.name, **kept, **changes}
        other = Character(**arguments)  # type: ignore[arg-type]
        return other.in_party(self.other_cells) if self.is_in_party else other

    def in_party(self, other_cells: Mapping[str, str] = {}) -> "Character":
        """A copy who is one person, and so cannot take two parts in one check."""
        member = copy(self)
        vars(member).update(is_in_party=True, other_cells=dict(other_cells))
        return member

    def sheet(self, rules: RulesLike = None) -> dict[str, int]:
        """Every score and skill level by name, with those not given filled in.

        Args:
            rules: A shipped name, a path or loaded `Rules`, if not the default rules.
        """
        rules = load_rules(rules)
        sheet = dict.fromkeys(rules.statistics, rules.starting_score)
        sheet |= dict.fromkeys(rules.skills, 0)
        kind = f"statistic of {self.name} under {rules.name}:"
        for stated, value in self.scores.items():
            key = inputs.named(stated, sheet, kind)
            if key in rules.skills:
                what = f"{self.name}'s level in {key}"
                inputs.whole(value, what, low=0, high=rules.skills[key])
            elif not rules.is_too_low(value):
                what = f"{self.name}'s {key}"
                inputs.whole(value, what, low=rules.scores[0], high=rules.scores[-1])
            sheet[key] = value
        return sheet

    def why_not_legal(
        self, level: int | None = None, rules: RulesLike = None
    ) -> list[str]:
        """Why creation and levelling cannot give these scores.

        Creation points may be left unspent, but a level's gains may not.

        Args:
            level: The level to judge them at, if not their own.
            rules: A shipped name, a path or loaded `Rules`, if not the default rules.

        Returns:
            A list with a sentence for each reason. It is empty if the scores are legal.
        """
        rules = load_rules(rules)
        creation = creation_of(rules)
        if level is None:
            level = self.level
        level = inputs.whole(level, "The level", low=1)
        sheet = self.sheet(rules)
        scores = {key: sheet[key] for key in rules.statistics}
        return _why_not_legal(scores, level, creation, rules.starting_score)

    def is_legal(self, level: int | None = None, rules: RulesLike = None) -> bool:
        """Whether creation and levelling can give these scores.

        Creation points may be left unspent, but a level's gains may not.
        `why_not_legal` gives the reasons.

        Args:
            level: The level to judge them at, if not their own.
            rules: A shipped name, a path or loaded `Rules`, if not the default rules.
        """
        return not self.why_not_legal(level, rules)

    def level_up(self, *statistics: str, rules: RulesLike = None) -> "Character":
        """This character a level later, with 1 added to each statistic named.

        Args:
            *statistics: As many different ones as a level raises, as in
                `vex.level_up("strength", "cool")`.
            rules: A shipped name, a path or loaded `Rules`, if not the default rules.
        """
        rules = load_rules(rules)
        creation = creation_of(rules)
        sheet = self.sheet(rules)
        chosen = [
            inputs.named(name, rules.statistics, "statistic") for name in statistics
        ]
        has_repeats = len(set(chosen)) < len(chosen)
        if has_repeats or len(chosen) != creation.statistics_per_level:
            raise SpacerError(
                f"A level adds 1 to {creation.statistics_per_level} different "
                f"statistics, not to {chosen}."
            )
        for key in chosen:
            if sheet[key] >= creation.highest_levelled_score:
                raise SpacerError(
                    f"{self.name}'s {key} is {sheet[key]}, and a level never raises a "
                    f"score past {creation.highest_levelled_score}."
                )
        raised = {inputs.plain_name(key): sheet[key] + 1 for key in chosen}
        return self.changed(level=self.level + 1, **raised)


def _why_not_legal(
    scores: dict[str, int], level: int, creation: Creation, start: int
) -> list[str]:
    levels_gained = level - 1
    steps_gained = creation.statistics_per_level * levels_gained
    reasons = []

    highest = min(
        creation.highest_score + levels_gained, creation.highest_levelled_score
    )
    for key, score in scores.items():
        if not start <= score <= highest:
            reasons.append(
                f"{key} is {score}, and at level {level} a score is from {start} "
                f"to {highest}."
            )

    steps = [max(score - start, 0) for score in scores.values()]
    points = creation.points + steps_gained
    if sum(steps) > points:
        reasons.append(
            f"The scores cost {sum(steps)} points, and level {level} has {points}."
        )

    past_creation = sum(
        max(score - creation.highest_score, 0) for score in scores.values()
    )
    if not reasons and past_creation > steps_gained:
        reasons.append(
            f"{counted(past_creation, 'step')} above {creation.highest_score} must "
            f"come from levels, and level {level} has given {steps_gained}."
        )

    # A statistic can take only one step from each level.
    could_be_from_levels = sum(min(step, levels_gained) for step in steps)
    if could_be_from_levels < steps_gained:
        reasons.append(
            f"Each level adds 1 to {creation.statistics_per_level} different "
            f"statistics, and too few have risen for level {level}."
        )
    return reasons


def create_character(name: str, *, rules: RulesLike = None, **scores: int) -> Character:
    """Make a new level 1 character, and refuse scores that creation forbids.

    Creation points may be left unspent. For a character who need not be legal, use
    `Character` itself.

    Args:
        name: What results call them.
        rules: The rule set whose character creation applies, if not the default one.
        **scores: The score of each statistic that they raise. Skill levels, `size`,
            `conditions` and `frames` go here too, as for `Character`.

    Returns:
        A `Character` with every statistic stated.

    Example:
        >>> import spacer_stats as ss
        >>> vex = ss.create_character("Vex", strength=14, reflex=10)
        >>> vex.strength, vex.cool
        (14, 8)
    """
    character = Character(name, **scores)  # type: ignore[arg-type]
    if character.level != 1:
        raise SpacerError(
            f"A new character starts at level 1, not {character.level}. "
            "Leave the level out, and use level_up."
        )
    if reasons := character.why_not_legal(rules=rules):
        raise SpacerError(f"{name} is not a legal new character. {' '.join(reasons)}")
    sheet = character.sheet(rules)
    every_score = {inputs.plain_name(key): score for key, score in sheet.items()}
    return character.changed(**every_score)


def characters_in(table: Mapping[str, Mapping[str, Any]]) -> tuple[Character, ...]:
    """From the [characters] of a suite or a scene."""
    characters = []
    for name, sheet in table.items():
        with blaming(f"characters.{name}"):
            if inputs.looks_like_number(name) or "name" in sheet:
                raise SpacerError(
                    "a character's name is the key of its table, "
                    "and cannot be a number."
                )
            characters.append(Character(name, **sheet))
    return tuple(characters)


def creation_of(rules: Rules) -> Creation:
    if rules.creation is None:
        raise SpacerError(
            f"{rules.name} has no character creation. "
            "A [creation] table would give it one."
        )
    return rules.creation


def member_of(party: Iterable[Character], who: object) -> object:
    """The party member with this name. Anything but a name passes through."""
    by_name = {member.name: member for member in party}
    if not isinstance(who, str) or inputs.looks_like_number(who):
        if str(who) in by_name:
            raise SpacerError(
                f"{who} is a score, and also the name of a party member. "
                "Give them another name."
            )
        return who
    if not by_name:
        raise SpacerError(
            f"{shown(who)} is not a score, and there is no party to find that name in."
        )
    return by_name[inputs.named(who, by_name, "party member")]


def identity(who: object) -> str | None:
    """A name is one person, whatever their scores. Anyone else has no identity."""
    if isinstance(who, Character) and who.name != UNNAMED:
        return inputs.plain_name(who.name)
    return None


def require_different_people(people: Iterable[object]) -> None:
    """No member of a party may take two parts in one check."""
    characters = [who for who in people if isinstance(who, Character)]
    parts_taken = Counter(map(identity, characters))
    for who in characters:
        person = identity(who)
        if who.is_in_party and person and parts_taken[person] > 1:
            raise NotAllowedError(
                f"{who} takes part twice, and nobody can help or oppose themself, or "
                "help twice. For someone else who is just the same, give another name."
            )


def require_one_meaning(people: Iterable[object], rule_sets: Sequence[Rules]) -> None:
    """Refuse a number that is a score in one rule set, and a skill level in another."""
    as_score: dict[str, Rules] = {}
    as_skill: dict[str, Rules] = {}
    for rules in rule_sets:
        as_score |= {inputs.plain_name(name): rules for name in rules.statistics}
        as_skill |= {inputs.plain_name(name): rules for name in rules.skills}
    for who in people:
        if not isinstance(who, Character):
            continue
        for name in who.scores:
            if name in as_score and name in as_skill:
                raise SpacerError(
                    f"{who}'s {name} is a score under {as_score[name].name}, but a "
                    f"skill level under {as_skill[name].name}. Ask about each rule set "
                    "on its own, with a character made for it."
                )
