"""What a roll in a scene is made on, and the attempt that it comes to for one team."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Self

from ..base import inputs
from ..base.errors import SpacerError
from ..base.files import blaming
from ..chance.dice import NO_DICE, Dice
from ..checks.assistance import OneTotal
from ..checks.check import Check
from ..checks.options import Options
from ..checks.rollers import Roller, Sheet, roller_for, with_edge
from ..checks.situation import Situation
from ..engines.contests import Attempt, Parts, Throw
from ..engines.program.building import any_of
from ..engines.program.expressions import NEVER, Bound, unrolled
from ..engines.program.forms import Known
from ..engines.runs import NOBODY, Column, Own, Source
from ..rules import Character, Rules
from ..rules.schema import Save
from .names import Names, Speaker
from .rows import RollTable
from .schema import StepTable
from .values import SIZE, Who

REMEMBERED = 2**15
NO_SHEET = Sheet(None, "", {}, 0, frozenset())
# As an `opponent`, in a move.
THE_TARGET = "target"
# An opponent whose roll is a number that play adds to what is needed.
NO_ROLLER = Roller(NO_SHEET, "", 0, NO_DICE, ())


class Edge(NamedTuple):
    advantage: int = 0
    disadvantage: int = 0


class Needs(NamedTuple):
    difficulty: int | None  # None against an opponent
    harder_by: int = 0  # what retries have added to the total needed
    raised_by: int = 0  # and how much of that went to the difficulty
    edge: Edge = Edge()
    opponent: Sheet | None = None  # if play decides who that is


class Terms:
    """The lead rolls `check` or, with None, the bare base die.

    `difficulty` and `bonus` are formulas. If it `shows` its dice, its attempts have
    their parts. `given_opponent` replaces the table's own.
    """

    shows = False

    def __init__(
        self,
        table: RollTable[Any],
        key: str,
        rules: Rules,
        save: str | None = None,
        given_opponent: Roller | None = None,
    ) -> None:
        self.table = table
        self.key = key
        self.rules = rules
        self._situation_with = lru_cache(REMEMBERED)(self._new_situation)
        with blaming(key):
            self.situation = self._situation_with(NO_DICE, Edge())
            self.opponent = given_opponent or self._opponent()
            self.difficulty = self._difficulty()
        self.bonus = table.bonus or "0"
        self.check = self.situation.action.check if table.action else save

    @classmethod
    def of_a_save(cls, save: Save, key: str, rules: Rules) -> Self:
        difficulty = str(rules.difficulty(save.difficulty))
        table = StepTable.model_construct(difficulty=difficulty)
        return cls(table, key, rules, save.check)

    @property
    def fixed_difficulty(self) -> int | None:
        """The difficulty, if it is a number or a name for one, and no formula."""
        if self.difficulty is None or not inputs.looks_like_number(self.difficulty):
            return None
        return inputs.whole(self.difficulty, "The difficulty")

    @property
    def named_difficulties(self) -> dict[str, int]:
        difficulties = self.rules.difficulties
        return {inputs.plain_name(name): difficulties[name] for name in difficulties}

    @property
    def leads_roll(self) -> list[str]:
        """The statistics and checks that a lead's roll may rest on."""
        if not self.check:
            return []
        return self.rules.parts_of(self.check)

    @property
    def helpers_roll(self) -> list[str]:
        if not self.table.action:
            return []
        return self.rules.parts_of(self.situation.usual_helper_check)

    @property
    def opponents_roll(self) -> list[str]:
        return self.rules.parts_of(self.situation.opponents_check)

    def attempt(
        self, lead: Sheet, helpers: Sequence[Roller], bonus: Dice, needs: Needs
    ) -> Attempt:
        situation = self._situation_with(bonus, needs.edge)
        if self.check:
            primary = roller_for(lead, self.check, situation.rules, situation.pick)
        else:
            primary = Roller(lead, "", 0, self.rules.base_die, ())
        opponent = self.opponent
        if needs.opponent:
            opponent = situation.opposing(needs.opponent)
        with blaming(self.key):
            check = Check.of(situation, primary, helpers, opponent)
            first = check.attempt(needs.difficulty)
        # Only a check can be trivial, and a bare roll of the base die is none.
        difficulty = first.difficulty if self.check else None
        parts = _parts_of(check, needs) if self.shows else None
        return on_a_retry(first._replace(difficulty=difficulty, parts=parts), needs)

    def _new_situation(self, bonus: Dice, edge: Edge) -> Situation:
        given = {
            "bonus": bonus,
            "advantage": bool(edge.advantage),
            "disadvantage": bool(edge.disadvantage),
            "statistic": self.table.statistic,
            "opponent_statistic": self.table.opponent_statistic,
        }
        # With no action, any statistic will do to carry the rules and the options.
        action = self.table.action or next(iter(self.rules.statistics))
        return Situation(action, self.rules, Options.of(given))

    def _opponent(self) -> Roller | None:
        given = self.table.opponent
        if isinstance(given, dict):
            given = Character("The opponent", **given)
        return self.situation.opponent(given)

    def _difficulty(self) -> str | None:
        situation = self.situation
        text = self.table.difficulty
        is_opposed = self.opponent is not None
        if text is not None:
            # This refuses a difficulty beside an opponent, whatever its number.
            situation.difficulty(0, is_opposed)
            return str(self.named_difficulties.get(inputs.plain_name(text), text))
        own = situation.difficulty(None, is_opposed)
        if own is not None:
            return str(own)
        if is_opposed or situation.action.no_roll_when:
            return None
        raise SpacerError(
            f"{situation.title} needs a difficulty, such as 15, or an opponent."
        )


def on_a_retry(first: Attempt, needs: Needs) -> Attempt:
    """A first try, with what the retries have added to its needs."""
    attempt = first._replace(needed=first.needed + needs.harder_by)
    if first.difficulty is not None:
        attempt = attempt._replace(difficulty=first.difficulty + needs.raised_by)
    if first.parts:
        parts = first.parts._replace(needed=first.parts.needed + needs.harder_by)
        attempt = attempt._replace(parts=parts)
    return attempt


def _parts_of(check: Check, needs: Needs) -> Parts:
    base, added = check.lead.throws
    own = [(added, 1)]
    if isinstance(check.help, OneTotal):
        own += check.help.added(check.situation)
    opposing = [(each, 1) for each in check.opponent.throws] if check.opponent else []
    return Parts(
        natural=_as_dice([(base, 1)]),
        added=_as_dice(own),
        against=_as_dice(opposing).plus(Dice(flat=check.help.raised_by)),
        needed=needs.difficulty or 0,
    )


def _as_dice(throws: Sequence[tuple[Throw, int]]) -> Dice:
    total = NO_DICE
    for throw, times in throws:
        dice = with_edge(throw.dice, throw.edge)
        for _ in range(times):
            total = total.plus(dice if throw.sign > 0 else dice.negated())
    return total


class Participant:
    """Someone who may roll on these terms.

    `sources` has those of their values that bear on the roll and can change.
    """

    def __init__(
        self, terms: Terms, names: Names, who: Who, *, is_the_opponent: bool = False
    ) -> None:
        self.terms = terms
        self.names = names
        self.who = who
        self._values: dict[str, Column | Own | int] = {}
        bearing = [*terms.leads_roll, *terms.helpers_roll, *terms.rules.conditions]
        if is_the_opponent:
            bearing = [*terms.opponents_roll, *terms.rules.conditions]
        if who != NOBODY and terms.check:
            for name in [*bearing, SIZE]:
                if name in names.personal:
                    self._values[name] = names.value(name, who)
        values = self._values.values()
        self.sources: list[Source] = [
            each for each in values if not isinstance(each, int)
        ]

    def sheet(self, known: Known) -> Sheet:
        """`known` has the value of each of `sources`."""
        if self.who == NOBODY:
            return NO_SHEET
        rules = self.terms.rules
        # For a role, anyone's sheet will do to fill in what does not bear on the roll.
        who = self.names.places(self.who)[0]

        def now(name: str) -> int:
            start = self.names.starting[self.names.column(name, who)]
            value = self._values.get(name, start)
            return value if isinstance(value, int) else int(known[value])

        # Nobody who is out comes here, so a score that began too low has risen.
        numbers = {name: max(now(name), rules.scores[0]) for name in rules.statistics}
        numbers |= {name: now(name) for name in rules.skills}
        conditions = frozenset(filter(now, rules.conditions))
        character = self.names.fighters[who]
        return Sheet(character, character.name, numbers, now(SIZE), conditions)


class Lead(Participant):
    """A participant with a `difficulty`, a `bonus` and an `edge` of their own.

    The `speaker` binds those, and is the one who rolls, unless `who` says otherwise.
    """

    def __init__(self, terms: Terms, speaker: Speaker, who: Who | None = None) -> None:
        super().__init__(terms, speaker.names, speaker.lead if who is None else who)
        key = terms.key
        self.difficulty: Bound | None = None
        if terms.difficulty is not None:
            knowing = speaker.knowing(terms.named_difficulties)
            self.difficulty = knowing.formula(terms.difficulty, f"{key}.difficulty")
        self.bonus = speaker.formula(terms.bonus, f"{key}.bonus", takes_dice=True)
        self.edge = []
        for name in Edge._fields:
            text = getattr(terms.table, name)
            holds = NEVER if text == "0" else speaker.formula(text, f"{key}.{name}")
            self.edge.append(any_of(holds))

    def bonus_dice(self, known: Known) -> Dice:
        try:
            return unrolled(self.bonus.expression, known)
        except SpacerError as error:
            raise self.bonus.mistake(error, known) from None
