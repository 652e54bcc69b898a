"""A fight with its formulas bound: who has fallen, and whether it is over."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from ...base.errors import SpacerError
from ...engines.program.building import all_of, any_of, compared, how_many, negated
from ...engines.program.expressions import ALWAYS, NEVER, Bound
from ...engines.program.nodes import (
    Block,
    Change,
    End,
    GoTo,
    Node,
    Note,
    Tell,
    nodes_in,
    when,
)
from ...engines.runs import MEMO, NOBODY, Column, Own, Role
from ..endings import WAS_OUT, Endings, was_out, written_by
from ..events import EndedWellMidway, Victory, WentOut
from ..names import Extra, Names, Refusal, Speaker
from ..stage import LEAVE, Label, Stage
from ..values import Who
from .fight import Fight, Side
from .happenings import Made, Won
from .moves import Move
from .muster import Mustering

ROUND = Column("the round", kind=MEMO)
# Of more than so many, it is quicker to ask first whether anyone has fallen.
FEW = 2
NO_ROUND = Refusal("cannot stand here. To end a fight in time, write rounds = 3")


@dataclass(frozen=True)
class Part(Label):
    """A block of a fight. `of` tells it from others that are the same `part`."""

    of: Hashable = ()


def changes_of(block: Block) -> list[Change]:
    """Those that the designer wrote."""
    nodes = nodes_in(block)
    return [each for each in nodes if isinstance(each, Change) and each.labels]


class Field:
    """As its moves are compiled, it gathers their `changes`, and those `possible`."""

    def __init__(self, fight: Fight, scene: Names, endings: Endings) -> None:
        self.fight = fight
        self.step = fight.step
        self.endings = endings
        self.mustering = Mustering(fight.muster, scene)
        self.names = self.mustering.names
        self.known: Extra = {"round": ROUND, "foes_standing": self.names.foes_standing}
        self.stage = Stage(self.step, self.names, endings, self.known)
        timeless = self.speaker(NOBODY).knowing({"round": NO_ROUND})
        key = f"{self.step.key}.until"
        self.until = timeless.formula(self.step.table.until or "0", key)
        self.no_foe_stands = compared(self.names.foes_standing, "==", 0)
        self.changes: list[Change] = []
        self.possible: list[Made] = []
        # For each column, those whom a change to it may put out, or get up.
        self._bears_on: dict[Column | Role, set[int]] = defaultdict(set)
        for who in fight.everyone:
            for column in self.names.out(who).reads:
                self._bears_on[column].add(who)

    def speaker(self, who: Who) -> Speaker:
        return self.names.speaker(who).knowing(self.known)

    def label(self, part: str, *of: Hashable) -> Part:
        return Part(self.step.name, part, of=of)

    def go(self, part: str, *of: Hashable) -> GoTo:
        return GoTo(self.label(part, *of))

    def whole(self, text: str, key: str, who: Who) -> Bound:
        """A formula that is a count, of which one that is fixed must be 1 or more."""
        count = self.speaker(who).knowing({"repeat": 0}).formula(text, key)
        if text.strip().lstrip("-").isdigit() and int(text) < 1:
            raise SpacerError(f"{key}: it must be 1 or more.")
        return count

    def offer(self, move: Move, side: Side, is_open: Bound) -> Bound:
        """The same test, once it is known whether the move is possible at all."""
        if is_open != NEVER:
            self.possible.append(Made(move.name, side.name))
        return is_open

    def at_risk(self, changes: Sequence[Change]) -> set[int]:
        """Those whom these changes may put out, or get up."""
        return {who for each in written_by(changes) for who in self._bears_on[each]}

    def may_have_fallen(
        self, changes: Sequence[Change], standing: Sequence[Role]
    ) -> Bound:
        """A quick test, so that most runs need not look at everyone.

        Those with a role among the `standing` were so before the changes.
        """
        suspects = []
        for change in changes:
            target = change.target
            if not self.at_risk([change]):
                continue
            if not isinstance(target, Own) or target.role not in standing:
                return ALWAYS
            if any(self._bears_on[each] - {each.who} for each in change.writes):
                return ALWAYS
            suspects.append(target.role)
        return any_of(*map(self.names.out, dict.fromkeys(suspects)))

    @property
    def remembering_who_is_out(self) -> Block:
        party = self.fight.party.places
        return [Change(was_out(who), "=", self.names.out(who)) for who in party]

    def ending(self, changes: Sequence[Change], has_fallen: Bound = ALWAYS) -> Block:
        """The tests of the endings, and of `all_down`, that some changes call for."""
        step = self.step.name
        endings = [
            when(test, self.going_to(name))
            for name, test in self.endings.bearing_on(written_by(changes)).items()
        ]
        party = sorted(self.at_risk(changes).intersection(self.fight.party.places))
        if not party:
            return self.endings.settling(step, endings, NEVER, after_a_fall=[])
        if has_fallen == ALWAYS and len(party) > FEW:
            has_fallen = self._has_anyone_gone_out_or_got_up()
        after_a_fall: list[Node] = []
        for who in party:
            is_out = self.names.out(who)
            has_gone_out = all_of(is_out, negated(was_out(who)))
            after_a_fall.append(Note(WentOut(step, who), has_gone_out))
            after_a_fall.append(Change(was_out(who), "=", is_out))
        return self.endings.settling(step, endings, has_fallen, after_a_fall)

    def _has_anyone_gone_out_or_got_up(self) -> Bound:
        anyone = self.fight.party.role("any character")
        before = Own(anyone, WAS_OUT, tuple(map(was_out, anyone.holders)))
        has_changed = compared(self.names.out(anyone), "!=", before)
        return Bound(how_many(anyone, has_changed))

    def winning(self, changes: Sequence[Change], has_fallen: Bound = ALWAYS) -> Block:
        """The tests of a victory that some changes call for."""
        is_a_foe_at_risk = not self.at_risk(changes).isdisjoint(self.fight.foes.places)
        bears_on_until = not self.until.reads.isdisjoint(written_by(changes))
        block: list[Node] = []
        if is_a_foe_at_risk:
            block.append(when(has_fallen, [self.won_if(self.no_foe_stands)]))
        if bears_on_until:
            block.append(self.won_if(self.until))
        return block

    def won_if(self, test: Bound) -> Node:
        victory = Note(Victory(self.step.name))
        return when(test, [victory, Tell(Won()), self.stage.go(LEAVE)])

    def going_to(self, name: str) -> Block:
        """To a step or an ending, while the fight goes on."""
        way = self.stage.to(name)
        if isinstance(way, End) and way.is_good:
            return [Note(EndedWellMidway(self.step.name)), way]
        return [way]
