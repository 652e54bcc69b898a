"""The modes of assistance. Each is a class that rolls a team and explains itself.

To add a mode, write its class here and add its name to `MODES` in rules/schema.py.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain

import numpy as np

from ..base.words import listed
from ..chance.degrees import CRITICALS, DEGREES, PLAIN_SUCCESS
from ..chance.dice import NO_DICE, Dice
from ..chance.operations import DEGREE, PICK, UNSTACKED, combined, operate
from ..engines.contests import Throw
from ..rules import Rules
from ..rules.kinds import OWN_MODIFIER
from ..rules.schema import Aid
from .assistance import EachAlone, Help, OneTotal, PerTrial
from .rollers import NO_EDGE, Part, Roller, with_edge
from .situation import Situation

FIXED_MARGIN = (
    "The margin is taken against the raised difficulty, "
    "and does not widen with helpers."
)


def mode_of(rules: Rules) -> type[Help]:
    if not rules.assistance:
        return Nobody
    return Help.modes[rules.assistance.mode]


def help_in(rules: Rules) -> Help:
    """The rules' mode with no helpers, to ask it for its words."""
    mode = mode_of(rules)
    return mode(rules)


class Nobody(OneTotal):
    """For a check with no helpers, and for a game with no assistance."""

    text = "Nobody can help."
    helpers_roll = False


class Summed(OneTotal, mode="sum"):
    margins_widen = True

    @property
    def steps(self) -> tuple[int, ...]:
        """What each helper in turn adds to the difficulty. The last one repeats."""
        given = self.settings.difficulty_per_helper
        return given if isinstance(given, tuple) else (given,)

    @property
    def text(self) -> str:
        *first, last = self.steps
        if first:
            helpers = "helper" if len(first) == 1 else f"{len(first)} helpers"
            rise = (
                f"{listed(first)} for the first {helpers}, "
                f"and by {last} for each further one"
            )
        else:
            rise = f"{last} for each helper"
        return (
            f"Everyone rolls, the totals are added, and the difficulty rises by {rise}."
        )

    @property
    def raised_by(self) -> int:
        steps = self.steps
        count = len(self.helpers)
        further_helpers = max(count - len(steps), 0)
        return sum(steps[:count]) + steps[-1] * further_helpers

    def rulings(self) -> list[str]:
        criticals = self.rules.criticals
        rulings = []
        if criticals.has_a_margin and criticals.margin_per_helper:
            rulings.append(
                "The margin is taken against the raised difficulty, "
                f"and widens by {criticals.margin_per_helper} for each helper."
            )
        elif criticals.has_a_margin:
            rulings.append(FIXED_MARGIN)
        if self.rules.natural_reading != "ignore":
            rulings.append("Only the primary's natural counts.")
        rulings.append(
            "Bonuses and penalties, those from retries included, "
            "count once for the team."
        )
        return rulings


class Advantage(OneTotal, mode="advantage"):
    text = "Any help gives the primary advantage, and nothing else."
    helpers_roll = False
    gives_advantage = True


class Bonus(OneTotal, mode="bonus"):
    @property
    def text(self) -> str:
        bonus = "their own modifier" if self.helpers_roll else self.settings.bonus
        return (
            f"Each helper adds {bonus} to the primary's total, "
            "and the difficulty does not rise."
        )

    @property
    def helpers_roll(self) -> bool:
        return self.settings.bonus == OWN_MODIFIER

    def rollers(self, situation: Situation) -> Sequence[Roller]:
        # Equal helpers stay one roller, which `added` then counts quickly.
        adding = {helper: self._only_adding(helper) for helper in set(self.helpers)}
        return [adding[helper] for helper in self.helpers]

    def _only_adding(self, helper: Roller) -> Roller:
        """A helper with no base die: just the set bonus, or else their own modifier."""
        parts = helper.parts
        if isinstance(self.settings.bonus, Dice):
            parts = (Part("help", self.settings.bonus),)
        return replace(helper, base=NO_DICE, edge=NO_EDGE, parts=parts)


class Aiding(OneTotal, mode="aid"):
    @property
    def aid(self) -> Aid:
        assert self.settings.aid  # without it, rules in this mode do not load
        return self.settings.aid

    @property
    def difficulty(self) -> int:
        """That of a helper's own roll."""
        return self.rules.difficulty(self.aid.difficulty)

    @property
    def text(self) -> str:
        sentences = [
            f"Each helper first rolls alone against {self.difficulty}, and gives "
            f"the primary a bonus by how that goes: {self._bonus_words()}."
        ]
        if self.settings.max_helpers != 1:
            if self.aid.stacks:
                sentences.append("They add up.")
            else:
                sentences.append("Only the highest bonus and the worst penalty count.")
        sentences.append("The difficulty does not rise.")
        return " ".join(sentences)

    def _bonus_words(self) -> str:
        """The bonus for each degree that can be rolled, best first."""
        bonuses = dict(zip(DEGREES, self.aid.by_degree, strict=True))
        words = []
        for degree in reversed(DEGREES):
            if degree in CRITICALS and degree not in self.rules.critical_degrees:
                continue
            title = self.rules.degree_title(degree)
            words.append(f"{title} {bonuses[degree].signed or 0}")
        return ", ".join(words)

    def rulings(self) -> list[str]:
        return [
            "A helper's own roll has none of the caller's bonuses, "
            "and is made afresh for each attempt."
        ]

    def _reading(self, helper: Roller) -> tuple[int, ...] | None:
        """The numbers by which DEGREE reads a helper's roll. None if it is trivial."""
        needed = self.difficulty
        if self.rules.trivial_checks and (needed <= 0 or helper.added.flat > needed):
            return None
        slack = self.slack(is_opposed=False)
        return (needed, *self.rules.naturals, *chain.from_iterable(slack))

    def added(self, situation: Situation) -> list[tuple[Throw, int]]:
        bonuses = sorted(
            _aid_as_dice(helper, self._reading(helper), self.aid.by_degree)
            for helper in self.helpers
        )
        if len(bonuses) > 1 and not self.aid.stacks:
            bonuses = [combined(UNSTACKED, *bonuses)]
        return [(Throw(bonus), times) for bonus, times in Counter(bonuses).items()]

    def trials(
        self,
        naturals: list[PerTrial],
        totals: list[PerTrial],
        roll: Callable[[Dice], PerTrial],
    ) -> dict[str, PerTrial | int]:
        columns: dict[str, PerTrial | int] = {}
        bonuses = []
        rolls = zip(self.helpers, naturals, totals, strict=True)
        for place, (helper, natural, total) in enumerate(rolls, start=1):
            reading = self._reading(helper)
            if reading is None:
                degree = np.full_like(total, PLAIN_SUCCESS)
            else:
                degree = operate(DEGREE, (natural, total - natural), reading)
            # Every degree's bonus is rolled, and each trial picks the one it earned.
            on_offer = [roll(dice) for dice in self.aid.by_degree]
            bonus = operate(PICK, [degree, *on_offer])
            bonuses.append(bonus)
            columns[f"helper_{place}_degree"] = degree
            columns[f"helper_{place}_aid"] = bonus
        if self.aid.stacks:
            columns["help"] = sum(bonuses)
        else:
            columns["help"] = operate(UNSTACKED, bonuses)
        return columns


@lru_cache(maxsize=256)
def _aid_as_dice(
    helper: Roller, reading: tuple[int, ...] | None, bonuses: tuple[Dice, ...]
) -> Dice:
    """A helper's roll, its degree and that degree's bonus, all as one odd die."""
    if reading is None:
        return bonuses[PLAIN_SUCCESS]
    base, _ = helper.throws
    natural = with_edge(base.dice, base.edge)
    degree = combined(DEGREE, natural, helper.added, numbers=reading)
    return combined(PICK, degree, *bonuses)


class Best(EachAlone, mode="best"):
    text = (
        "Everyone rolls alone against the plain difficulty, and the best degree counts."
    )

    def quorum(self, team: int) -> int:
        return 1


class Majority(EachAlone, mode="majority"):
    text = (
        "Everyone rolls alone, "
        "and the best degree that at least half of them reach counts."
    )

    def quorum(self, team: int) -> int:
        return (team + 1) // 2  # half, rounded up


class All(EachAlone, mode="all"):
    text = (
        "Everyone rolls alone against the plain difficulty, "
        "and the worst degree counts."
    )

    def quorum(self, team: int) -> int:
        return team
