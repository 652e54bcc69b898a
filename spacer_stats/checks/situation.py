"""An action under a rule set and the caller's options.

It says who may take part, what each of them rolls, and at what difficulty.
"""

from dataclasses import replace
from enum import StrEnum

from ..base import inputs, limits
from ..base.errors import NotAllowedError, SpacerError, shown
from ..base.words import counted, listed, spoken
from ..chance.dice import NO_DICE, Dice
from ..rules import Character, Rules, RulesLike, load_rules
from .losses import wears
from .options import NO_OPTIONS, Options
from .rollers import (
    ADVANTAGE,
    DISADVANTAGE,
    NO_EDGE,
    Part,
    Roller,
    Sheet,
    conditions_in,
    roller_for,
    sheet_of,
)


class Capacity(StrEnum):
    """A way to take part. Each fits the sentence "Vex cannot ... Lift"."""

    LEAD = "try"
    HELP = "help with"
    BE_HELPED = "be helped with"
    OPPOSE = "oppose"


def listed_helpers(team: object) -> tuple[object, ...]:
    """The caller's `helpers`: nobody, one character, or a list."""
    if team is None:
        return ()
    if isinstance(team, Character):
        return (team,)
    if not inputs.is_list(team):
        raise SpacerError(
            f"helpers is a list of who helps, not {shown(team)}. "
            "For two helpers with score 12, write helpers=[12, 12]. "
            "To vary how many help, use sweep(helper_count=...)."
        )
    return tuple(inputs.several(team, "helpers", limits.HELPERS))


def opponents_verb(rules: Rules) -> str:
    """What an opponent does with their check. One with a fixed base rolls no die."""
    return "rolls" if rules.opponent_base is None else "uses"


class Situation:
    """All of a question but the people and the difficulty."""

    def __init__(
        self, action: object, rules: RulesLike, options: Options = NO_OPTIONS
    ) -> None:
        self.options = options
        self.general_rules = load_rules(rules)
        self.key, self.action = self.general_rules.action(action)
        # Unlike the general rules, these have the action's own help and criticals.
        self.rules = self.general_rules.for_action(self.key)
        self.title = self.rules.title(self.key)
        self.most_helpers = self.general_rules.most_helpers(self.key)
        self.wears = wears(self.action, self.rules)

        # The names in the options, as the rules spell them.
        self.conditions = conditions_in(options.conditions, self.rules)
        self.pick = self._primarys_pick()
        self.opponent_pick = self._opponents_pick()
        self.usual_helper_check = self.action.helpers_roll or self.action.check
        self.helper_checks = [
            self._helper_check(name) for name in options.helpers_roll or [None]
        ]

        # A sweep asks for the same few rollers many times, so they are remembered.
        self._helpers: dict[tuple[object, str], Roller] = {}
        self._leads: dict[tuple[Roller, bool, bool], Roller] = {}

    def _primarys_pick(self) -> str | None:
        name = self.options.statistic
        if name is None:
            return None
        choices = self.rules.choices_in(self.action.check)
        return inputs.named(name, choices, f"statistic for {self.title}:")

    def _opponents_pick(self) -> str | None:
        name = self.options.opponent_statistic
        if name is None:
            return None
        return inputs.named(name, self.rules.check_names, "statistic")

    def _helper_check(self, name: object) -> str:
        """A helper rolls the usual check, or that of an action which can be help."""
        if name is None:
            return self.usual_helper_check
        checks = {}
        for key, action in self.rules.actions.items():
            if action.can_be_help:
                checks[key] = action.check
        checks[self.usual_helper_check] = self.usual_helper_check
        chosen = inputs.named(name, checks, f"roll for a helper on {self.title}:")
        return checks[chosen]

    # Who may take part

    def require(self, role: Capacity, sheet: Sheet, check: str | None = None) -> Sheet:
        """The same sheet, unless the rules forbid them this part."""
        reason = self.why_not(role, sheet, check)
        if reason:
            raise NotAllowedError(reason)
        return sheet

    def why_not(self, role: Capacity, sheet: Sheet, check: str | None = None) -> str:
        """Why the rules forbid someone this part, or "" if they allow it.

        `check` is what a helper would roll, if not the usual one.
        """
        reason = self._why_out(sheet)
        if reason:
            return reason
        if role is Capacity.HELP:
            return self._why_no_helper(sheet, check or self.usual_helper_check)
        return self._why_hindered(role, sheet, rolls_the_action=role is Capacity.LEAD)

    def _why_out(self, sheet: Sheet) -> str:
        """A score that is too low rules out every part."""
        if not sheet.character:
            return ""  # a bare number was checked as it was read
        for statistic in self.rules.statistics:
            score = sheet.numbers[statistic]
            if self.rules.is_too_low(score):
                state = "comatose" if self.rules.knows_comatose else "below the table"
                return (
                    f"{sheet.name} is {state} ({statistic} is {score}), "
                    "and can neither act nor help."
                )
        return ""

    def _why_hindered(
        self, role: Capacity, sheet: Sheet, rolls_the_action: bool
    ) -> str:
        """A condition may rule out some parts, or just this action."""
        for name in sorted(sheet.conditions):
            condition = self.rules.conditions[name]
            forbids = (
                not condition.can_act
                or (role is Capacity.HELP and not condition.can_help)
                or (role is Capacity.BE_HELPED and not condition.takes_help)
                or (rolls_the_action and name in self.action.blocked_by)
            )
            if forbids:
                meaning = f" ({condition.text})" if condition.text else ""
                return f"{sheet.name} cannot {role} {self.title} while {name}{meaning}."
        return ""

    def _why_no_helper(self, sheet: Sheet, check: str) -> str:
        cannot = f"{sheet.name} cannot {Capacity.HELP} {self.title}"
        assistance = self.rules.assistance
        if not assistance:
            return f"{cannot}: {self.rules.name} has no assistance."
        if not self.most_helpers:
            return f"{cannot}: it takes no help."

        rolls_the_action = check == self.action.check
        reason = self._why_hindered(Capacity.HELP, sheet, rolls_the_action)
        if reason:
            return reason

        frames = sheet.character.frames if sheet.character else None
        if frames is not None and frames < self.action.frames:
            cost = counted(self.action.frames, "frame")
            return f"{cannot}: it takes {cost}, and they have {frames} to give."

        least = assistance.min_helper_score
        if least is not None:
            score, statistic = self._highest_score(sheet, check)
            if score < least:
                return (
                    f"{cannot}: a helper needs {least} in {statistic}, "
                    f"and they have {score}."
                )
        return ""

    def _highest_score(self, sheet: Sheet, check: str) -> tuple[int, str]:
        """The highest score that goes into a roll, and its statistic."""
        parts = roller_for(sheet, check, self.rules).parts
        return max(
            (part.score, part.source) for part in parts if part.score is not None
        )

    # The primary

    def primary(self, who: object) -> Roller:
        """The one who tries, with any size and conditions that the caller gave."""
        sheet = sheet_of(who, "primary", self.rules)
        if self.options.size is not None:
            sheet = sheet._replace(size=self.options.size)
        if self.conditions:
            sheet = sheet._replace(conditions=sheet.conditions | self.conditions)
        self.require(Capacity.LEAD, sheet)
        return roller_for(sheet, self.action.check, self.rules, self.pick)

    def lead(self, primary: Roller, is_assisted: bool, has_advantage: bool) -> Roller:
        """The primary, with the edge and bonuses from this situation and the help."""
        key = (primary, is_assisted, has_advantage)
        if key not in self._leads:
            if is_assisted:
                self.require(Capacity.BE_HELPED, primary.sheet)
            edge = NO_EDGE
            if self.options.advantage or has_advantage:
                edge += ADVANTAGE
            if self.options.disadvantage or primary.edge == DISADVANTAGE:
                edge += DISADVANTAGE
            if edge != primary.edge:
                primary = replace(primary, edge=edge)
            self._leads[key] = self.with_bonuses(primary, is_assisted)
        return self._leads[key]

    def with_bonuses(self, roller: Roller, is_assisted: bool) -> Roller:
        """A roller with the action's modifiers that apply, and the caller's bonus."""
        conditions = roller.sheet.holding(is_assisted)
        bonuses = []
        for modifier in self.action.modifiers:
            if modifier.applies(conditions):
                source = spoken(modifier.when or self.title)
                bonuses.append(Part(source, modifier.bonus))
        if self.options.bonus != NO_DICE:
            bonuses.append(Part("bonus", self.options.bonus))
        if not bonuses:
            return roller
        return replace(roller, bonuses=tuple(bonuses))

    # The helpers

    def helpers(self, team: object) -> tuple[Roller, ...]:
        members = listed_helpers(team)
        checks = self.helper_checks
        if len(checks) == 1:  # they all roll the same
            checks = checks * len(members)
        if len(checks) != len(members):
            raise SpacerError(
                f"helpers_roll names {len(checks)} rolls "
                f"for {counted(len(members), 'helper')}."
            )
        rollers = tuple(map(self._helper, members, checks))
        return self._within_cap(rollers)

    def equal_helpers(self, score: int, count: int) -> tuple[Roller, ...]:
        """The same as `helpers([score] * count)`, but quicker."""
        if count and len(self.helper_checks) == 1:
            helper = self._helper(score, self.helper_checks[0])
            return self._within_cap((helper,) * count)
        return self.helpers([score] * count)

    def _within_cap(self, team: tuple[Roller, ...]) -> tuple[Roller, ...]:
        if len(team) > self.most_helpers:
            one_too_many = team[self.most_helpers]
            raise NotAllowedError(
                f"{one_too_many.sheet.name} cannot help: {self.title} takes "
                f"at most {counted(self.most_helpers, 'helper')}."
            )
        return team

    def _helper(self, who: object, check: str) -> Roller:
        # To Python, True equals 1, but it must not pass for a remembered score of 1.
        identity = who if type(who) in (int, Character) else repr(who)
        key = (identity, check)
        if key not in self._helpers:
            sheet = sheet_of(who, "helper", self.rules)
            self.require(Capacity.HELP, sheet, check)
            self._helpers[key] = roller_for(sheet, check, self.rules)
        return self._helpers[key]

    # The opponent, or the difficulty

    def opponent(self, who: object) -> Roller | None:
        if who is None:
            if self.action.opponent_rolls or self.opponent_pick:
                raise SpacerError(
                    f"{self.title} is rolled against an opponent here. "
                    "Give an opponent, such as 12, and no difficulty."
                )
            return None
        sheet = sheet_of(who, "opponent", self.rules)
        self.require(Capacity.OPPOSE, sheet)
        self._require_a_stated_score(sheet, self.opponents_check)
        return self.opposing(sheet)

    @property
    def opponents_check(self) -> str:
        return self.opponent_pick or self.action.opponent_rolls or self.action.check

    def opposing(self, sheet: Sheet) -> Roller:
        roller = roller_for(sheet, self.opponents_check, self.rules)
        if self.rules.opponent_base is None:
            return roller
        # In this game an opponent has a fixed number in place of the base die.
        return replace(roller, base=Dice(flat=self.rules.opponent_base), edge=NO_EDGE)

    @property
    def opponents_result(self) -> str:
        """What to call the number that an opponent gets."""
        return "roll" if self.rules.opponent_base is None else "total"

    def _require_a_stated_score(self, opponent: Sheet, check: str) -> None:
        """One who would roll only starting scores was meant to roll something else."""
        if not opponent.character:
            return
        given = opponent.character.scores
        stated = [name for name in opponent.numbers if inputs.plain_name(name) in given]

        def count_stated_parts(name: str) -> int:
            return sum(part in stated for part in self.rules.parts_of(name))

        if not stated or count_stated_parts(check) > 0:
            return
        likeliest = max(stated, key=count_stated_parts)
        parts = self.rules.parts_of(check)
        statistics = [part for part in parts if part in self.rules.statistics]
        raise SpacerError(
            f"{opponent.name} would roll {check}, but has only {listed(stated)}. "
            f'Say what they roll, as in opponent_statistic = "{likeliest}", '
            f"or give their {statistics[0]}."
        )

    def difficulty(self, given: object, opposed: bool) -> int | None:
        """The caller's difficulty or else the action's, if any. None if opposed."""
        if opposed:
            if given is not None:
                raise SpacerError(
                    f"The opponent's {self.opponents_result} stands as the difficulty, "
                    f"so give an opponent or difficulty {shown(given)}, not both."
                )
            return None
        if given is not None:
            return self.rules.difficulty(given)
        if self.action.difficulty is not None:
            return self.rules.difficulty(self.action.difficulty)
        return None

    # In words

    def words(self, primary: Roller) -> list[str]:
        """What bears on the answer, besides who rolls, the bonus and the difficulty."""
        sheet = primary.sheet
        words = list(primary.levels)
        for condition in sorted(sheet.conditions):
            words.append(spoken(condition))
        if sheet.size:
            words.append(f"size {sheet.size}")
        if self.pick:
            words.append(f"rolling {self.pick}")
        if self.options.advantage:
            words.append("advantage")
        if self.options.disadvantage:
            words.append("disadvantage")
        if self.helper_checks != [self.usual_helper_check]:
            checks = "/".join(spoken(check) for check in self.helper_checks)
            words.append(f"helpers roll {checks}")
        if self.opponent_pick:
            verb = opponents_verb(self.rules)
            words.append(f"opponent {verb} {self.opponent_pick}")
        return words
