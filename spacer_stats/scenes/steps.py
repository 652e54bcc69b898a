"""A step of the file under its rules: who may lead it, and what each degree allows."""

import re
from collections.abc import Sequence
from functools import cached_property
from math import comb

from ..base import inputs, limits
from ..base.errors import SpacerError
from ..base.files import blaming
from ..chance.degrees import PLAIN_SUCCESS
from ..checks.assistance import EachAlone
from ..checks.modes import mode_of
from ..engines.runs import NOBODY, Column
from ..rules import Rules
from ..rules.schema import Again
from .groups import has_everyone_roll, open_to_everyone
from .keywords import ALL, BEST, EACH, RANDOM, TOGETHER
from .move_schema import EVERYONE
from .rolled import EVERY_DEGREE, NUMBERS, Rolled
from .roster import People
from .schema import SceneFile, StepTable
from .terms import Terms

# As `who`: one character whom the step names.
NAMED = "named"


class Step(Rolled):
    """`leads` and `helpers` are places in the party.

    `rows` has the row that holds for each degree.
    """

    table: StepTable

    def __init__(
        self, name: str, file: SceneFile, rules: Rules, people: People
    ) -> None:
        self.table = file.steps[name]
        self.table.require_sensible_keys(f"steps.{name}")
        super().__init__(name, f"steps.{name}", file, rules)
        self.rows = [self.table.row(degree) for degree in EVERY_DEGREE]
        self.who, self.leads = self._leads(people)
        # Only then do those who are out take their turn.
        self.is_for_everyone = self.who == EVERYONE
        if self.is_for_everyone:
            self.who = EACH
        self.rules = self._own_rules()
        if self.table.rolls:
            self.terms = Terms(self.table, self.key, self.rules)
        with blaming(f"{self.key}.helpers"):
            self.picks_helpers, self.helpers = self._helpers(people)
            self._require_few_teams(len(people.party))
        if self.terms:
            self.terms.shows = self._reads_numbers and not self._has_several_totals

    @property
    def frames(self) -> int:
        if self.table.frames is not None:
            return self.table.frames
        if self.action_key and not self.is_an_action:
            return 1
        return self.action.frames

    @cached_property
    def following(self) -> str | None:
        """The step after this one in the file."""
        order = list(self.file.steps)
        if self.name == order[-1]:
            return None
        return order[order.index(self.name) + 1]

    @cached_property
    def choices(self) -> list[str]:
        key = f"{self.key}.choose"
        named = [self.target(each, key) for each in self.table.choose or ()]
        return list(dict.fromkeys(named))

    def target(self, name: str, key: str) -> str:
        """The proper name of a step or an ending."""
        known = [*self.file.steps, *self.file.endings]
        with blaming(key):
            return inputs.named(name, known, "step or ending")

    def team_sizes(self, able: int) -> range:
        """How many of those who are able may help."""
        allowed = self.terms.situation.most_helpers if self.terms else 0
        most = min(able, allowed)
        fewest = 0 if self.picks_helpers else most
        return range(fewest, most + 1)

    @property
    def rolled(self) -> set[Column]:
        """Everyone's values that a roll here may rest on, saves included."""
        if not self.terms:
            return set()
        by_leads = list(self.terms.leads_roll)
        for effect in self.action.effects:
            if effect.save:
                by_leads += self.rules.parts_of(effect.save.check)
        columns: set[Column] = set()
        for who in self.leads:
            columns.update(Column(name, who) for name in by_leads)
        if self.terms.situation.most_helpers:
            for who in self.helpers:
                columns.update(Column(name, who) for name in self.terms.helpers_roll)
        return columns

    # What each degree allows.

    @property
    def rollable_successes(self) -> list[int]:
        return [each for each in self.rollable_degrees if each >= PLAIN_SUCCESS]

    @property
    def rollable_failures(self) -> list[int]:
        return [each for each in self.rollable_degrees if each < PLAIN_SUCCESS]

    @property
    def repeats(self) -> bool:
        return any(map(self.again_after, EVERY_DEGREE))

    def again_after(self, degree: int) -> Again | None:
        given = self.rows[degree].again
        usual = self.action.by_degree[degree].again
        if given is None:
            return usual
        if given is True:
            return usual or Again.model_construct()
        return given or None

    def is_unfinished_after(self, degree: int) -> bool:
        """Whether this is a failure that leaves the task still to do."""
        if degree >= PLAIN_SUCCESS or self.rows[degree].again is False:
            return False
        bars_the_way = self.action.by_degree[degree].bars_the_way
        return bool(self.again_after(degree) or bars_the_way)

    # Reading the table.

    @property
    def _reads_numbers(self) -> bool:
        """Whether a formula may name the roll's total, natural or margin."""
        texts = [text for row in self.rows for text in row.formulas]
        if self.reroll:
            texts.append(self.reroll.when or "")
        words = set(re.findall(r"[\w.]+", " ".join(texts).lower()))
        declared = map(inputs.plain_name, [*self.file.counters, *self.file.tracks])
        return not words.difference(declared).isdisjoint(NUMBERS)

    @property
    def _has_several_totals(self) -> bool:
        if not self.terms or not self.helpers:
            return False
        return issubclass(mode_of(self.terms.situation.rules), EachAlone)

    @property
    def _own_assistance(self) -> dict[str, object]:
        return {**(self.action.assistance or {}), **(self.table.assistance or {})}

    @property
    def _is_a_group_check(self) -> bool:
        """With "best", the players pick volunteers, as they do for any help."""
        is_picked = BEST in map(inputs.plain_name, self.table.helpers)
        if is_picked or self.who in (EACH, TOGETHER):
            return False
        return has_everyone_roll(self._own_assistance)

    def _leads(self, people: People) -> tuple[str | None, list[int]]:
        table = self.table
        members = people.members
        if table.who is None and table.action is None:
            return None, [NOBODY]
        if not members:
            raise SpacerError(
                f"{self.key}: somebody must lead it, and the scene has no party. Add "
                "[characters] or party, or give only a difficulty, to roll the base "
                "die."
            )
        typed = BEST if table.who is None else table.who
        with blaming(f"{self.key}.who"):
            known = [*members, BEST, RANDOM, EACH, TOGETHER, EVERYONE]
            who = inputs.named(typed, [*known, *people.left_out], "lead")
            if who not in known:
                raise SpacerError(
                    f'{who} is left out of this party. Write who = "best", or name '
                    "somebody who plays."
                )
        if who == TOGETHER and (table.helpers or any(row.next for row in self.rows)):
            raise SpacerError(
                f'{self.key}: with who = "together" there are no helpers, '
                "and no row has a next."
            )
        if who in members:
            return NAMED, [members.index(who)]
        if who == EVERYONE and table.rolls:
            raise SpacerError(
                f'{self.key}.who: "everyone" takes in those who are out, so it is for '
                'a step that rolls nothing. Write "each" or "together".'
            )
        return who, list(range(len(members)))

    def _own_rules(self) -> Rules:
        rules = self.with_own_settings()
        if not self._is_a_group_check:
            return rules
        with blaming(self.key):
            return open_to_everyone(rules, self.action_key, self._own_assistance)

    def _helpers(self, people: People) -> tuple[bool, list[int]]:
        """Whether the players pick the helpers, and from among whom."""
        given: Sequence[str] = self.table.helpers
        if self._is_a_group_check and "helpers" not in self.table.model_fields_set:
            given = [ALL]
        known = [*people.members, *people.left_out]
        if len(given) == 1:
            known += [ALL, BEST]
        chosen = [inputs.named(each, known, "helper") for each in given]
        if len(set(chosen)) < len(chosen):
            raise SpacerError("somebody is named twice.")
        if chosen in ([ALL], [BEST]):
            return chosen == [BEST], list(range(len(people.party)))
        return False, people.answering_to(chosen)

    def _require_few_teams(self, party_size: int) -> None:
        others = len(self.helpers)
        if others and others == party_size:
            others -= 1  # one of them leads
        for_each_lead = sum(comb(others, size) for size in self.team_sizes(others))
        limits.require(
            len(self.leads) * for_each_lead,
            limits.SCENE_TEAMS,
            "teams to choose from",
            "Name the lead or the helpers.",
        )
