"""Making a move that a turn has chosen: so many times, at one target or at all."""

from ...base import limits
from ...engines.program.building import all_of, compared, either, negated
from ...engines.program.expressions import NEVER, Bound, operation
from ...engines.program.forms import Expression
from ...engines.program.nodes import Block, Cast, Change, GoTo, Loop, Node, when
from ...engines.runs import MEMO, Column, Own, Role
from ..names import Speaker
from ..stage import Label
from .aims import Aim
from .field import changes_of
from .reactions import is_a_maker
from .rolls import is_forbidden, paying
from .uses import Use, Uses, noting_the_target

REPEAT = Role("repeat")
TIMES = Column("the move's times", kind=MEMO)
# With "all": 0 for one who is passed over, or else 1 + whether they were out.
MARKED = "mark as a target"
# The loop of turns is the outermost.
OF_TURNS = 0
OF_TIMES = 1
OF_TARGETS = 2


class Making:
    """Play goes on to `following`, unless the mover goes out or gets up."""

    def __init__(self, aim: Aim, following: GoTo, end_of_turn: GoTo) -> None:
        self.aim = aim
        self.field = aim.field
        self.move = aim.move
        self.mover = aim.side.mover
        self.following = following
        self.end_of_turn = end_of_turn
        key = f"{self.move.key}.times"
        self.times = self.field.whole(self.move.table.times, key, self.mover)
        self.is_made_once = self.times.expression in (0, 1)
        self.speaker = self._speaker(0 if self.is_made_once else REPEAT)
        self._uses = Uses(aim, after=self._go("after a use"))

    @property
    def is_open(self) -> Bound:
        """As a turn comes to it."""
        is_open = all_of(
            is_a_maker(self.aim.side, self.move, self.mover),
            compared(self.times, ">=", 1),
            self._is_open_to(self._speaker(repeat=0)),
        )
        return self.field.offer(self.move, self.aim.side, is_open)

    @property
    def start(self) -> Block:
        block: list[Node] = [Cast(REPEAT, NEVER)]
        if not self._has_fixed_times:
            allowed = range(limits.TIMES + 1)
            block.append(Change(TIMES, "=", self.times, allowed))
        return [*block, self._go("make")]

    def blocks(self) -> dict[Label, Block]:
        blocks = self._at_all() if self.aim.is_at_all else self._at_one()
        self.field.changes += self._uses.changes
        return blocks | self._uses.blocks

    def _at_one(self) -> dict[Label, Block]:
        aim = self.aim
        paid = paying(self.field, self.move, self.speaker.knowing(target=aim.role))
        making = [
            *aim.picking_one(self.speaker),
            *noting_the_target(aim),
            *paid,
            *self._uses.use(Use(self.move, aim), self.speaker, paid),
        ]
        return {
            self._label("make"): making,
            self._label("after a use"): [self._stopping, *self._again],
        }

    def _at_all(self) -> dict[Label, Block]:
        field = self.field
        aim = self.aim
        holders = aim.role.holders
        in_turn = Role("next target", holders=holders)
        marks = tuple(Column(MARKED, who, MEMO) for who in holders)
        standing = operation("+", 1, field.names.out(aim.role))
        mark = Bound(either(aim.is_open(self.speaker), standing, 0))
        making: list[Node] = []
        for each in marks:
            making += [Cast(aim.role, Bound(each.who)), Change(each, "=", mark)]
        paid = paying(field, self.move, self.speaker)
        making += [*paid, Cast(in_turn, Bound(holders.start)), self._go("a target")]
        using = [
            *noting_the_target(aim),
            *self._uses.use(Use(self.move, aim), self.speaker, paid),
        ]
        is_still_so = compared(Own(in_turn, MARKED, marks), "==", standing)
        is_the_last = compared(in_turn, "==", holders[-1])
        # Had the `do` left it no target, nothing else would see what it has done.
        changes = changes_of(paid)
        finishing = [*field.ending(changes), *field.winning(changes), self._stopping]
        return {
            self._label("make"): making,
            self._label("a target"): [
                Cast(aim.role, Bound(in_turn)),
                when(is_still_so, using),
                self._go("the next target"),
            ],
            self._label("after a use"): [self._stopping, self._go("the next target")],
            self._label("the next target"): [
                when(is_the_last, [*finishing, *self._again]),
                Loop(OF_TARGETS),
                Cast(in_turn, Bound(operation("+", in_turn, 1))),
                self._go("a target"),
            ],
        }

    @property
    def _stopping(self) -> Node:
        """The turn stops once its owner goes out or gets up."""
        field = self.field
        if field.at_risk(self._uses.changes).isdisjoint(self.mover.holders):
            return when(NEVER, [])
        was_out = int(self.aim.is_mover_out)
        has_changed = compared(field.names.out(self.mover), "!=", was_out)
        return when(has_changed, [self.end_of_turn])

    @property
    def _again(self) -> Block:
        if self.is_made_once:
            return [self.following]
        times = self.times if self._has_fixed_times else Bound(TIMES)
        once_more = when(
            self._is_open_to(self.speaker), [Loop(OF_TIMES), self._go("make")]
        )
        return [
            Cast(REPEAT, Bound(operation("+", REPEAT, 1))),
            when(compared(REPEAT, "<", times), [once_more]),
            self.following,
        ]

    @property
    def _has_fixed_times(self) -> bool:
        """Then they need no memo, and are known to be within the limit."""
        times = self.times.expression
        each = times.parts if isinstance(times, Own) else [times]
        return all(isinstance(one, int) and one <= limits.TIMES for one in each)

    def _is_open_to(self, speaker: Speaker) -> Bound:
        is_out = self.aim.is_mover_out
        is_allowed = negated(is_forbidden(self.field, self.move, self.mover, is_out))
        return all_of(is_allowed, self.aim.finds_anyone(speaker))

    def _speaker(self, repeat: Expression) -> Speaker:
        return self.field.speaker(self.mover).knowing({"repeat": repeat})

    def _label(self, part: str) -> Label:
        return self.field.label(part, self.aim)

    def _go(self, part: str) -> GoTo:
        return GoTo(self._label(part))
