"""The foes of one fight: how many it has room for, and how they are made."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ...base import inputs, limits
from ...base.errors import SpacerError
from ...base.files import blaming
from ...engines.program.building import compared
from ...engines.program.expressions import Bound
from ...engines.program.nodes import Block, Change, End, Node, when
from ...engines.runs import MEMO, NOBODY, Column
from ...rules import Character, Rules
from ...rules.scene_columns import stated
from ..keywords import STUCK
from ..move_schema import EVERYONE, FOES, PARTY
from ..names import Names
from ..starting import foes_values
from ..steps import Step
from ..values import IS_THERE, Foe

AVERAGE = 10
# For a step and a kind of foe, how many of them its program must hold.
Room = Mapping[tuple[str, str], int]


@dataclass(frozen=True)
class NoRoom(End):
    """Play has come to a fight with more foes of a kind than it has room for.

    No reader sees this ending: the scene is compiled with more room, and played again.
    """

    kind: str = ""
    needed: int = 0


def room_wanted(stops: Iterable[Node]) -> Room:
    wanted: dict[tuple[str, str], int] = {}
    for node in stops:
        if isinstance(node, NoRoom):
            key = (node.where, node.kind)
            wanted[key] = max(wanted.get(key, 0), node.needed)
    return wanted


def average_score(rules: Rules) -> int:
    """What a foe has where it is given no score."""
    return AVERAGE if AVERAGE in rules.scores else rules.starting_score


class Muster:
    """`counts` has the formula for each of the `kinds`.

    `starting` has the values of the scene, and then of all the `foes`.
    """

    def __init__(
        self, step: Step, kinds: Mapping[str, Character], scene: Names, room: Room
    ) -> None:
        self.step = step
        self.key = f"{step.key}.fight"
        self.counts: dict[str, str] = {}
        with blaming(self.key):
            for typed, text in (step.table.fight or {}).items():
                self.counts[self._kind(typed, kinds, scene)] = text
        self.kinds = {kind: kinds[kind] for kind in self.counts}
        self.at_first = {
            kind: int(self.count(kind, scene).value({})) for kind in self.counts
        }
        self.room = {
            kind: max(1, at_first, room.get((step.name, kind), 0))
            for kind, at_first in self.at_first.items()
        }
        with blaming(self.key):
            total = sum(self.room.values())
            limits.require(total, limits.FOES, "foes in one fight", "Use fewer.")
        self.foes = self._foes(scene.rules)
        self.starting = foes_values(scene, self.foes)

    def in_words(self, kind: str) -> str:
        """Such as "Goblin (4)"."""
        count = self.counts[kind]
        if not count.isdigit():
            count += f", which comes to {self.at_first[kind]} at the start"
        return f"{kind} ({count})"

    def count(self, kind: str, scene: Names) -> Bound:
        return scene.formula(self.counts[kind], f"{self.key}.{kind}", NOBODY)

    @property
    def first_of_each(self) -> dict[str, Character]:
        firsts: dict[str, Character] = {}
        for foe in self.foes:
            firsts.setdefault(foe.kind, foe.character)
        return firsts

    def _kind(self, typed: str, kinds: Mapping[str, Character], scene: Names) -> str:
        kind = inputs.named(typed, kinds, "foe")
        taken = [*scene.members, PARTY, FOES, EVERYONE, "target", "attacker"]
        if inputs.plain_name(kind) in map(inputs.plain_name, taken):
            raise SpacerError(
                f"{kind} is also a character, or a word of ours. Rename that foe."
            )
        if kind in self.counts:
            raise SpacerError(f"{kind} is named twice. Spell it in one way.")
        return kind

    def _foes(self, rules: Rules) -> list[Foe]:
        average = dict.fromkeys(
            map(inputs.plain_name, rules.statistics), average_score(rules)
        )
        foes = []
        for kind, room in self.room.items():
            given = self.kinds[kind]
            whole = given.changed(**{**average, **given.scores})
            for number in range(1, room + 1):
                name = f"{kind} {number}" if room > 1 else kind
                foes.append(Foe(kind, whole.changed(name=name)))
        return foes


class Mustering:
    """The making of the foes, once it is known what changes in the `scene`.

    `varying` has the foes' values that depend on how play comes to the fight.
    """

    def __init__(self, muster: Muster, scene: Names) -> None:
        self.muster = muster
        self.scene = scene
        self.counts = {kind: muster.count(kind, scene) for kind in muster.counts}
        starting = dict(muster.starting)
        self.names = Names(
            scene.file,
            scene.rules,
            scene.party,
            starting,
            scene.changing,
            muster.foes,
            scene.mentions,
        )
        # What each of `varying` starts from.
        self._starts: dict[Column, Bound] = {}
        for column, is_there in self._presence().items():
            if isinstance(is_there.expression, int):
                starting[column] = is_there.expression
            else:
                self._starts[column] = is_there
        self._find_varying_tracks()

    @property
    def varying(self) -> list[Column]:
        return list(self._starts)

    @property
    def block(self) -> Block:
        names = self.names
        block = [node for kind in self.counts for node in self._asking_for_room(kind)]
        for column, start in names.starting.items():
            is_a_foes = column.who in names.foes_places
            if is_a_foes and names.value(column.name, column.who) == column:
                value = self._starts.get(column, Bound(start))
                block.append(Change(column, "=", value))
        return block

    def _presence(self) -> dict[Column, Bound]:
        places = iter(self.names.foes_places)
        presence = {}
        for kind, room in self.muster.room.items():
            for number in range(1, room + 1):
                column = self.names.column(IS_THERE, next(places))
                presence[column] = compared(self.counts[kind], ">=", number)
        return presence

    def _find_varying_tracks(self) -> None:
        """Those that start, however far round, from a value that play changes."""
        names = self.names
        file = names.file
        if not self.scene.changing:
            return
        for column in names.starting:
            if column.who not in names.foes_places or column.name not in file.tracks:
                continue
            own = stated(names.fighters[column.who], column.name, file.columns)
            if own is not None:
                continue
            key = f"tracks.{column.name}"
            start = names.formula(file.tracks[column.name], key, column.who)
            columns = [each for each in start.reads if isinstance(each, Column)]
            if any(each.kind != MEMO or each in self._starts for each in columns):
                self._starts[column] = start

    def _asking_for_room(self, kind: str) -> Block:
        """The room doubles as often as it takes, up to the limit and just past it."""
        muster = self.muster
        room = muster.room[kind]
        most = limits.FOES - (len(muster.foes) - room)
        block: list[Node] = []
        while room <= most:
            more = min(2 * room, most) if room < most else most + 1
            end = NoRoom(muster.step.name, STUCK, kind=kind, needed=more)
            block.insert(0, when(compared(self.counts[kind], ">", room), [end]))
            room = more
        return block
