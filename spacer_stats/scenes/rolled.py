"""What a step and a move share under the rules: an action, and the roll for it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from ..base.files import blaming
from ..chance.degrees import CRITICALS, DEGREES, PLAIN_SUCCESS
from ..rules import Rules
from ..rules.loading import laid_over
from ..rules.schema import Action, Effect
from .rows import Reroll, RollTable
from .schema import SceneFile
from .terms import Terms

NO_ACTION = Action.model_construct(check="", frames=0)
PLAIN_FAILURE = PLAIN_SUCCESS - 1
EVERY_DEGREE = range(len(DEGREES))
SUCCESSES = EVERY_DEGREE[PLAIN_SUCCESS:]
# Those of a roll that its rows may read.
NUMBERS = ("total", "natural", "margin")


class Rolled:
    """`key` is where its table stands in the file. `terms` is None with no roll."""

    table: RollTable[Any]
    terms: Terms | None = None

    def __init__(self, name: str, key: str, file: SceneFile, rules: Rules) -> None:
        self.name = name
        self.key = key
        self.file = file
        self.general_rules = rules
        self.action_key = ""
        self.action = NO_ACTION
        if self.table.action is not None:
            with blaming(f"{key}.action"):
                self.action_key, self.action = rules.action(self.table.action)

    @property
    def is_an_action(self) -> bool:
        """As against a plain check, or no check."""
        return self.action_key in self.general_rules.actions

    @property
    def has_its_own_reroll(self) -> bool:
        return "reroll" in self.table.model_fields_set

    @property
    def reroll(self) -> Reroll | None:
        return self.table.reroll if self.has_its_own_reroll else self.file.reroll

    @property
    def own_criticals(self) -> Mapping[str, Any] | None:
        return self.table.criticals

    @property
    def own_settings(self) -> dict[str, object]:
        """Its own criticals and assistance, as overrides of the rules."""
        tables: dict[str, object] = {}
        if self.own_criticals is not None:
            tables["criticals"] = dict(self.own_criticals)
        assistance = getattr(self.table, "assistance", None)
        if assistance is not None:
            tables["assistance"] = dict(assistance)
        if tables and self.is_an_action:
            return {"actions": {self.action_key: tables}}
        return tables

    def with_own_settings(self) -> Rules:
        rules = self.general_rules
        if not self.own_settings:
            return rules
        with blaming(self.key):
            return laid_over(rules, {"name": rules.name} | self.own_settings)

    @cached_property
    def rollable_degrees(self) -> list[int]:
        if not self.terms:
            return [PLAIN_SUCCESS]
        criticals = self.terms.situation.rules.critical_degrees
        lacking = set(CRITICALS) - set(criticals)
        return [degree for degree in EVERY_DEGREE if DEGREES[degree] not in lacking]

    def effects_of(self, degree: int) -> Sequence[Effect]:
        return self.action.by_degree[degree].effects

    def text_of(self, degree: int) -> str:
        own: str = self.table.row(degree).text
        return own or self.action.by_degree[degree].text
