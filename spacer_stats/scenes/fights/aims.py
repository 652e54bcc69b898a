"""At whom one side may aim a move, and which of them it picks."""

from dataclasses import dataclass
from functools import cached_property

from ...base.words import spoken
from ...engines.program.building import all_of, any_of, compared, how_many, negated
from ...engines.program.expressions import NEVER, Bound, operation
from ...engines.program.nodes import Block, Decide, Pick
from ...engines.runs import Role
from ..choices import Choice
from ..keywords import ALL, RANDOM
from ..move_schema import ALLY, ENEMY, FALLEN, FIRST, HIGHEST, OTHER_ALLY, SELF, Picking
from ..names import Speaker
from .field import Field
from .fight import Side
from .moves import Move
from .whom import Offer, Whom

MOVES = "moves"


@dataclass(frozen=True)
class Aim:
    """`is_mover_out` is so for the whole turn, which stops when that changes."""

    field: Field
    side: Side
    move: Move
    is_mover_out: bool

    @cached_property
    def role(self) -> Role:
        """It is held only by those whom the move could be aimed at."""
        fight = self.field.fight
        targets = self.move.targets
        if targets == {SELF}:
            return self.side.mover
        if ENEMY not in targets:
            return self.side.role("target")
        if targets == {ENEMY}:
            return fight.against(self.side).role("target")
        return Role("target", holders=fight.everyone)

    @property
    def is_standing(self) -> bool:
        """Whether every target is, as it is picked."""
        targets = self.move.targets
        return FALLEN not in targets and not (SELF in targets and self.is_mover_out)

    @property
    def picking(self) -> Picking:
        return self.move.picking(self.side.name)

    @property
    def is_at_all(self) -> bool:
        return self.picking.way == ALL and self.role != self.side.mover

    @cached_property
    def is_an_enemy(self) -> Bound:
        is_of_the_party = self.field.names.is_of_the_party(self.role)
        is_the_partys_turn = self.side == self.field.fight.party
        return negated(is_of_the_party) if is_the_partys_turn else is_of_the_party

    def holds(self, mover: Speaker) -> Bound:
        """The move's `when`, for whoever has the role."""
        move = self.move
        speaker = mover.knowing(target=self.role)
        return speaker.holds(move.table.when, move.key)

    def is_open(self, mover: Speaker) -> Bound:
        """For whoever has the role."""
        return all_of(self._fits, self.holds(mover))

    def finds_anyone(self, mover: Speaker) -> Bound:
        holds = self.holds(mover)
        if self.role == self.side.mover:
            return holds
        if self.role in holds.reads:
            return any_of(how_many(self.role, self.is_open(mover)))
        # While a fight goes on, somebody is standing on each side.
        if ENEMY in self.move.targets:
            return holds
        return all_of(how_many(self.role, self._fits), holds)

    def picking_one(self, mover: Speaker) -> Block:
        """Where the move is open."""
        if self.role == self.side.mover:
            return []
        # A `when` that does not speak of the target is known to hold.
        is_open = self._fits
        if self.role in self.holds(mover).reads:
            is_open = self.is_open(mover)
        by_habit = Pick(self.role, is_open, self._rank(mover))
        if self.side != self.field.fight.party or len(self.role.holders) == 1:
            return [by_habit]
        return [Decide(self._question(is_open), branches=[[by_habit], []])]

    @cached_property
    def _fits(self) -> Bound:
        names = self.field.names
        role = self.role
        is_out = names.out(role)
        is_an_ally = negated(self.is_an_enemy)
        is_self = compared(role, "==", self.side.mover)
        tests = {
            ENEMY: all_of(self.is_an_enemy, negated(is_out)),
            ALLY: all_of(is_an_ally, negated(is_out)),
            OTHER_ALLY: all_of(is_an_ally, negated(is_out), negated(is_self)),
            SELF: is_self,
            FALLEN: all_of(is_an_ally, is_out, names.is_there(role)),
        }
        return any_of(
            *(test for name, test in tests.items() if name in self.move.targets)
        )

    def _rank(self, mover: Speaker) -> Bound | None:
        way, text = self.picking
        if way == RANDOM:
            return None
        if way == FIRST:
            return NEVER
        speaker = mover.speaking_for(self.role).knowing(target=self.role)
        value = speaker.formula(text, self.move.key_of_pick(self.side.name))
        return Bound(operation("-", 0, value)) if way == HIGHEST else value

    def _question(self, is_open: Bound) -> Whom:
        move = spoken(self.move.name)
        titles = self.field.names.titles

        def choice_of(who: int) -> Choice:
            return Choice(f"{move} at {titles[who]}", f"aim {move} at {titles[who]}")

        usual = Choice(f"{move} at the {self.picking} target", f"aim {move} as usual")
        question = Whom(
            self.field.step,
            f"the target of {move}",
            self.side.mover,
            self.role,
            usual,
            [Offer(is_open, choice_of, branch=1)],
        )
        question.doing = MOVES
        question.usually = "aim each move by its own pick"
        return question
