"""One use of a move: its roll, any reaction, its row, the endings and any follow-up."""

from collections.abc import Sequence
from typing import NamedTuple

from ...base.errors import SpacerError
from ...chance.degrees import PLAIN_SUCCESS
from ...engines.program.building import all_of, compared, negated
from ...engines.program.expressions import Bound
from ...engines.program.nodes import Block, Cast, Change, GoTo, Node, when
from ...engines.runs import Role
from ..names import Speaker
from ..rolled import EVERY_DEGREE, PLAIN_FAILURE, SUCCESSES
from ..stage import Label, bound_ways
from ..throws import by_degree_in, is_critical
from .aims import Aim
from .field import changes_of
from .moves import Move
from .reactions import Reactions
from .rolls import OF_A_MOVE, MoveRoll, is_forbidden, paying

# Of the roll in hand, for a follow-up that rolls nothing.
CRITICAL = Role("critical")
# The degree of a hit, while it meets a reaction.
HIT = Role("hit")
TARGET_WAS_OUT = Role("target was out")


class Use(NamedTuple):
    """A move, and the `aim` that picked its target, which may be an earlier move's."""

    move: Move
    aim: Aim
    follows_a_roll: bool = False


class Uses:
    """The `blocks` of a move that a turn has chosen, and of all its follow-ups.

    Play comes back to `after`, unless the fight is over. `changes` has all of theirs.
    """

    def __init__(self, aim: Aim, after: GoTo) -> None:
        self.first = aim
        self.field = aim.field
        self.side = aim.side
        self.after = after
        self.blocks: dict[Label, Block] = {}
        self.changes: list[Change] = []

    def use(self, use: Use, mover: Speaker, paid: Block) -> Block:
        """With its target picked. `paid` has its `do`, which has been applied."""
        field = self.field
        target = use.aim.role
        mover = mover.knowing(target=target)
        inherited = OF_A_MOVE.known(CRITICAL) if use.follows_a_roll else None
        roll = MoveRoll(field, use.move, mover, target, inherited)
        to_rows = [field.go("row", self.first, use, each) for each in EVERY_DEGREE]
        rolling = roll.block(self._meeting_a_reaction(use, to_rows))
        reacting = self.blocks.get(field.label("hit", self.first, use), [])
        earlier = changes_of([*paid, *rolling, *reacting])
        self.changes += earlier
        degrees = EVERY_DEGREE if use.move.terms else [PLAIN_SUCCESS]
        for degree in degrees:
            label = field.label("row", self.first, use, degree)
            self.blocks[label] = self._row(use, roll, degree, earlier)
        return rolling

    def _meeting_a_reaction(self, use: Use, to_rows: Sequence[GoTo]) -> list[Block]:
        """For each degree, the way to its row."""
        by_degree: list[Block] = [[each] for each in to_rows]
        if not use.move.can_hit:
            return by_degree
        reactions = Reactions(self.field, self.side, use.move, use.aim.role)
        offer = reactions.block(use.aim.is_an_enemy, by_degree[PLAIN_FAILURE])
        if not offer:
            return by_degree
        label = self.field.label("hit", self.first, use)
        self.blocks[label] = [*offer, *by_degree_in(HIT, by_degree)]
        for degree in SUCCESSES:
            by_degree[degree] = [Cast(HIT, Bound(degree)), GoTo(label)]
        return by_degree

    def _row(
        self, use: Use, roll: MoveRoll, degree: int, earlier: Sequence[Change]
    ) -> Block:
        field = self.field
        move = use.move
        block: list[Node] = list(roll.row(degree))
        self.changes += changes_of(block)
        changes = [*earlier, *changes_of(block)]
        has_fallen = field.may_have_fallen(changes, self._standing(use, earlier))
        block += field.ending(changes, has_fallen)
        if move.terms:
            block.append(Cast(CRITICAL, Bound(is_critical(degree))))
        winning = field.winning(changes, has_fallen)
        key = f"{move.key}.{move.table.key_of(degree, 'next')}"
        speaker = roll.mover.knowing(roll.known(degree))
        for way in bound_ways(move.table.row(degree).next, key, speaker):
            to = move.proper(way.to, degree)
            if to in field.fight.every_move:
                following = self._follow_up(field.fight.every_move[to], use)
                block.append(when(way.test, [*winning, following]))
            else:
                block.append(when(way.test, field.going_to(to)))
        return [*block, *winning, self.after]

    def _standing(self, use: Use, earlier: Sequence[Change]) -> list[Role]:
        """Those who are sure to be standing as the row's changes begin."""
        if self.field.at_risk(earlier):
            return []
        roles = [use.aim.role] if use.aim.is_standing else []
        return roles if self.first.is_mover_out else [*roles, self.side.mover]

    def _follow_up(self, move: Move, earlier: Use) -> GoTo:
        aim = earlier.aim
        if move.table.target:
            aim = Aim(self.field, self.side, move, self.first.is_mover_out)
        follows_a_roll = bool(earlier.move.terms) or earlier.follows_a_roll
        use = Use(move, aim, follows_a_roll)
        label = self.field.label("follow-up", self.first, use)
        if label not in self.blocks:
            self.blocks[label] = self._following_up(use)
        return GoTo(label)

    def _following_up(self, use: Use) -> Block:
        field = self.field
        move = use.move
        names = field.names
        is_mover_out = self.first.is_mover_out
        mover = field.speaker(self.side.mover).knowing({"repeat": 0})
        aiming = mover.knowing(target=use.aim.role)
        picking: Block = []
        if move.table.target:
            self._require_one_target(use.aim)
            has_a_target = use.aim.finds_anyone(mover)
            picking = use.aim.picking_one(mover)
        else:
            has_a_target = all_of(
                compared(names.out(use.aim.role), "==", TARGET_WAS_OUT),
                aiming.holds(move.table.when, move.key),
            )
        is_open = all_of(
            int(is_mover_out or not move.table.while_out),
            compared(names.out(self.side.mover), "==", int(is_mover_out)),
            negated(is_forbidden(field, move, self.side.mover, is_mover_out)),
            has_a_target,
        )
        paid = paying(field, move, aiming)
        making = [
            *picking,
            *noting_the_target(use.aim),
            *paid,
            *self.use(use, mover, paid),
        ]
        return [when(field.offer(move, self.side, is_open), making), self.after]

    def _require_one_target(self, aim: Aim) -> None:
        if aim.is_at_all:
            raise SpacerError(
                f'{aim.move.key}.pick: a follow-up has one target, and not "all". '
                'Write pick = "first", for one.'
            )


def noting_the_target(aim: Aim) -> Block:
    """A follow-up needs the target to be out, or standing, as when it was picked."""
    return [Cast(TARGET_WAS_OUT, aim.field.names.out(aim.role))]
