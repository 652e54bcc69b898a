"""A team's check, at any difficulty, in the form that the engines take."""

from collections.abc import Sequence
from typing import Self

from ..base.errors import SpacerError
from ..engines.contests import Attempt
from ..rules.characters import require_different_people
from .assistance import Help
from .modes import Nobody, mode_of
from .rollers import Roller
from .situation import Situation, listed_helpers


class Check:
    """A situation with its people: the primary, any helpers, and any opponent."""

    def __init__(
        self, situation: Situation, primary: Roller, help: Help, opponent: Roller | None
    ) -> None:
        self.situation = situation
        self.primary = primary
        self.help = help
        self.helpers = help.helpers
        self.opponent = opponent
        self.is_assisted = not isinstance(help, Nobody)
        # The primary again, now with their edge and bonuses.
        self.lead = situation.lead(primary, self.is_assisted, help.gives_advantage)
        self.contest, flat = help.contest(situation, self.lead, opponent)
        # A contest is only dice, and they must reach the difficulty plus this offset:
        # d20 + 3 against 15 is a d20 that needs 12.
        self.offset = help.raised_by - flat

    @classmethod
    def of(
        cls,
        situation: Situation,
        primary: Roller,
        helpers: Sequence[Roller] = (),
        opponent: Roller | None = None,
    ) -> Self:
        """The check in which these helpers help as the rules say."""
        mode = mode_of(situation.rules) if helpers else Nobody
        help = mode(situation.rules, helpers)
        return cls(situation, primary, help, opponent)

    @property
    def rollers(self) -> list[Roller]:
        """Everyone on the team who rolls, the primary first."""
        return [self.lead, *self.help.rollers(self.situation)]

    @property
    def participants(self) -> list[Roller]:
        """Everyone on either side, whether or not they roll."""
        people = [self.primary, *self.helpers]
        if self.opponent:
            people.append(self.opponent)
        return people

    @property
    def conditions(self) -> frozenset[str]:
        """The primary's conditions, and "assisted" if they are."""
        return self.primary.sheet.holding(self.is_assisted)

    @property
    def needs_no_roll(self) -> bool:
        return self.situation.action.no_roll_when in self.primary.sheet.conditions

    @property
    def can_be_trivial(self) -> bool:
        if self.is_assisted or self.opponent:
            return False
        return self.situation.rules.trivial_checks

    def number_for(self, difficulty: int | None) -> int:
        """The difficulty as a number: 0 if none is needed."""
        if difficulty is not None:
            return difficulty
        if self.opponent or self.needs_no_roll:
            return 0
        example = "a number such as 15"
        names = list(self.situation.rules.difficulties)
        if names:
            example += f", or {names[0]!r}"
        raise SpacerError(
            f"{self.situation.title} needs a difficulty ({example}) or an opponent."
        )

    def target(self, difficulty: int | None) -> int:
        """What the team's total must reach, besides any opponent's roll."""
        return self.number_for(difficulty) + self.help.raised_by

    def attempt(self, difficulty: int | None) -> Attempt:
        """This check at one difficulty, for the engines."""
        number = self.number_for(difficulty)
        needed = number + self.offset
        # The engines are told the difficulty only if it can make the check trivial.
        told = number if self.can_be_trivial else None
        return Attempt(self.contest, needed, told, self.needs_no_roll)


def resolve(
    situation: Situation,
    who: object,
    helpers: object,
    opponent: object,
    difficulty: object,
) -> tuple[Check, int | None]:
    """One question's check and difficulty, from what the caller typed."""
    primary = situation.primary(who)
    members = listed_helpers(helpers)
    if not members:
        situation.options.require_no_helpers_roll()
    team = situation.helpers(members)
    check = Check.of(situation, primary, team, situation.opponent(opponent))
    require_different_people(each.given for each in check.participants)
    number = situation.difficulty(difficulty, opposed=opponent is not None)
    check.number_for(number)  # refuses a missing difficulty now, and not later
    return check, number
