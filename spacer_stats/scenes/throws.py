"""A roll as nodes, with the numbers of it that its rows may read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..chance.degrees import CRITICALS, DEGREES, PLAIN_SUCCESS
from ..engines.program.building import added_up, compared
from ..engines.program.expressions import Bound
from ..engines.program.forms import Expression
from ..engines.program.nodes import (
    AGAINST,
    MARGIN,
    NATURAL,
    Block,
    Cast,
    Change,
    Detail,
    Node,
    Roll,
    Tell,
    when,
)
from ..engines.runs import MEMO, NOBODY, Column, Role
from .events import RolledOnce, Showed, Succeeded
from .names import Extra, Refusal
from .rolled import EVERY_DEGREE, NUMBERS
from .values import Who

IN_A_GROUP = Refusal("is unknown where everyone rolls alone, since each has their own")


def is_critical(degree: int) -> int:
    return int(DEGREES[degree] in CRITICALS)


@dataclass(frozen=True)
class Numbers:
    """Where those of one roll are kept, so that a later roll leaves them be.

    They are roles, or else memos of an `owner`, who rolls in a round.
    """

    roll: str
    owner: int = NOBODY

    def of(self, number: str) -> Role | Column:
        name = f"the {number} of {self.roll}"
        return Role(name) if self.owner == NOBODY else Column(name, self.owner, MEMO)

    def known(self, critical: Expression) -> Extra:
        return {**{name: self.of(name) for name in NUMBERS}, "critical": critical}

    def keeping(self, total: Bound) -> Block:
        """Straight after the roll."""
        block: list[Node] = []
        shown = [total, Bound(NATURAL), Bound(MARGIN)]
        for name, value in zip(NUMBERS, shown, strict=True):
            kept = self.of(name)
            if isinstance(kept, Role):
                block.append(Cast(kept, value))
            else:
                block.append(Change(kept, "=", value))
        return block


class Throw(NamedTuple):
    """A roll of the ATTEMPT, which needs `harder_by` more, and what is `told` first.

    With `numbers` it shows its dice. Its total then has `to_reach` and any opponent's
    roll, besides its margin. A reroll plays `settling` to find the ATTEMPT again, so
    that runs with other dice need not stay apart until then.
    """

    harder_by: Bound
    told: Block
    numbers: Numbers | None = None
    to_reach: Sequence[Expression] = ()
    settling: Block = ()

    def block(self, after: Callable[[int], Block]) -> Block:
        """`after` gives what follows each degree."""
        branches = [[*self._telling(each), *after(each)] for each in EVERY_DEGREE]
        shows = self.numbers is not None
        return [*self.told, Roll(self.harder_by, shows, branches=branches)]

    @property
    def keeping(self) -> Block:
        """For a roll that stands."""
        return self.numbers.keeping(self._total) if self.numbers else []

    @property
    def _total(self) -> Bound:
        return Bound(added_up([MARGIN, AGAINST, *self.to_reach]))

    def _telling(self, degree: int) -> Block:
        return [Tell(Showed(degree, self._total))] if self.numbers else []


def credited(roller: Who, by_degree: Sequence[Block]) -> list[Block]:
    """The blocks for the degree that stands, with the roll counted for its roller."""
    blocks: list[Block] = []
    for degree, block in enumerate(by_degree):
        details = [Detail(RolledOnce(), roller)]
        if degree >= PLAIN_SUCCESS:
            details.append(Detail(Succeeded(), roller))
        blocks.append([*details, *block])
    return blocks


def by_degree_in(role: Role, blocks: Sequence[Block]) -> Block:
    """The block for the degree that a role holds."""
    tests = [compared(role, "==", degree) for degree in EVERY_DEGREE]
    return first_that_holds(tests, blocks)


def first_that_holds(tests: Sequence[Bound], blocks: Sequence[Block]) -> Block:
    """One test is known to hold, so the last is never made."""
    chosen = blocks[-1]
    for place in reversed(range(len(blocks) - 1)):
        chosen = [when(tests[place], blocks[place], otherwise=chosen)]
    return chosen
