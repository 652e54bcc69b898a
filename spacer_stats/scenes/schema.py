"""The scene file: every key, its type and its default.

Those of a roll and its rows are in rows.py, and those of a move in move_schema.py.
"""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, PlainValidator

from ..base import inputs, limits
from ..base.errors import SpacerError
from ..rules.models import (
    Count,
    Entries,
    Model,
    Number,
    Positive,
    ReadOnly,
    Several,
    as_a_validator,
    between,
)
from ..rules.scene_columns import SceneColumns
from ..rules.schema import Again
from .move_schema import PARTY, MoveTable, Picks
from .rows import Formula, OptionalReroll, RollTable, Row, Ways, rolls_nothing

FORMAT_VERSION = 1
# As a track's start, or as dice: everyone must have their own.
REQUIRED = "required"
ONLY_IN_A_FIGHT = ("until", "rounds", "initiative")
IN_A_FIGHT = ("fight", *ONLY_IN_A_FIGHT, "frames", "text", "next", "otherwise")


def _known_version(version: int) -> int:
    if version > FORMAT_VERSION:
        raise ValueError(
            f"this spacer_stats reads scenes up to format {FORMAT_VERSION}, "
            f"not {version}. Is it a rules file? If not, upgrade."
        )
    return version


def _again(value: Any) -> bool | Again:
    return value if isinstance(value, bool) else Again.read(value)


class StepRow(Row):
    onward = ("next", "again")

    again: Annotated[bool | Again | None, PlainValidator(as_a_validator(_again))] = None


NO_ROW = StepRow.model_construct()


class StepTable(RollTable[StepRow]):
    assistance: Entries[str, Any] | None = None
    who: str | None = None
    helpers: Several[str] = ()
    frames: Count | None = None
    next: Ways = ()
    otherwise: Ways = ()
    choose: Several[str] | None = None
    fight: Entries[str, Formula] | None = None
    until: Formula | None = None
    rounds: Formula | None = None
    initiative: Formula | None = None

    @property
    def no_row(self) -> StepRow:
        return NO_ROW

    def require_sensible_keys(self, key: str) -> None:
        """`key` is the step's own."""
        if self.fight is not None:
            self._require_a_fight(key)
            return
        reason = "it is for a fight, such as fight = { Goblin = 3 }"
        self.refuse(ONLY_IN_A_FIGHT, key, reason)
        if self.choose is not None:
            others = sorted(self.model_fields_set - {"choose", "text"})
            self.refuse(others, key, "a step with choose has no other keys")
        self.require_a_roll_for_its_keys(key, "step")
        if not self.rolls:
            self.refuse(["otherwise", "success"], key, rolls_nothing("step"))
        if self.choose == ():
            raise SpacerError(f"{key}.choose: name a step or an ending.")

    def _require_a_fight(self, key: str) -> None:
        others = sorted(self.model_fields_set - set(IN_A_FIGHT))
        reason = (
            f"a fight takes only {', '.join(IN_A_FIGHT)}. What fighters do goes under "
            "[moves], and a key of the scene above the first [table]"
        )
        self.refuse(others, key, reason)
        if not self.fight:
            raise SpacerError(f"{key}.fight: name a foe, as in {{ Goblin = 3 }}.")
        if self.rounds is None:
            reason = (
                "it is for a fight that outlasts its rounds, so add rounds = 5. "
                "A party that is beaten ends as all_down"
            )
            self.refuse(["otherwise"], key, reason)


def _test(when: str) -> str:
    if inputs.looks_like_number(when) and when.strip() not in ("0", "1"):
        raise ValueError(
            f'{when} alone always holds. Write a test, such as "frames > {when}".'
        )
    return when


class Ending(Model):
    when: Annotated[Formula, AfterValidator(_test)] | None = None
    good: bool = False
    text: str = ""


def _none_for_false(value: object) -> object:
    return None if value is False else value


class SceneFile(Model):
    format_version: Annotated[Positive, AfterValidator(_known_version)] = FORMAT_VERSION
    name: str
    rules: str | None = None
    party: str | None = None
    out: Formula | None = None
    characters: Entries[str, Entries[str, Any]] = ReadOnly()
    counters: Entries[str, Number] = ReadOnly()
    tracks: Entries[str, Formula] = ReadOnly()
    effects: Entries[str, Several[str]] = ReadOnly()
    endings: Entries[str, Ending] = ReadOnly()
    steps: Entries[str, StepTable]
    dice: Entries[str, Formula] = ReadOnly()
    headings: Entries[str, Several[str]] = ReadOnly()
    bestiary: str | None = None
    foes: Entries[str, Entries[str, Any]] = ReadOnly()
    moves: Entries[str, MoveTable] = ReadOnly()
    initiative: Formula = PARTY
    pick: Picks = ReadOnly()
    reroll: OptionalReroll = None
    players: Annotated[int, between(1, limits.SCENE_PARTY)] | None = None
    level: Annotated[int, between(1, limits.LEVEL)] | None = None
    intended: Several[str] = ()
    only: Annotated[str | None, BeforeValidator(_none_for_false)] = None

    @property
    def columns(self) -> SceneColumns:
        """What it reads of a sheet."""
        headings = {}
        for name, others in self.headings.items():
            # With hp = "max_hp / 2", the column "Max HP" is no heading of hp.
            words = re.findall(r"\w+", self.tracks.get(name, "").lower())
            tracks_read = self.tracks.keys() & words
            headings[name] = [
                each for each in others if inputs.plain_name(each) not in tracks_read
            ]
        return SceneColumns(list(self.tracks), list(self.dice), headings)
