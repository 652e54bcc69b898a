"""The reaction that a hit may meet."""

from collections.abc import Callable

from ...base.words import spoken
from ...engines.program.building import all_of, any_of, compared, how_many, negated
from ...engines.program.expressions import ALWAYS, NEVER, Bound, operation
from ...engines.program.nodes import (
    Block,
    Cast,
    Change,
    Decide,
    Option,
    Pick,
    Tell,
    when,
)
from ...engines.runs import MEMO, Column, Own, Role
from ..choices import Choice
from ..move_schema import ALLY, OTHER_ALLY, SELF, STOPPED, TAKEN
from ..rolled import EVERY_DEGREE
from ..throws import first_that_holds
from .field import Field
from .fight import Side
from .happenings import Resumes
from .moves import Move
from .rolls import MoveRoll, is_forbidden, paying
from .whom import Offer, Whom

HAS_A_REACTION = "unspent reaction"
NO_REACTION = Choice("no reaction", "let nobody react")


def reaction_of(role: Role) -> Own:
    """It is 1 while they have it."""
    memos = tuple(Column(HAS_A_REACTION, who, MEMO) for who in role.holders)
    return Own(role, HAS_A_REACTION, memos)


def is_a_maker(side: Side, move: Move, role: Role) -> Bound:
    """Whether the one of this side who has the role is among those of its `by`."""
    return Bound(operation("==", Own(role, "by", side.makers(move)), 1))


class Reactions:
    """Those that the side of the `target` has to one move of the `attackers`."""

    def __init__(self, field: Field, attackers: Side, move: Move, target: Role) -> None:
        self.field = field
        self.side = field.fight.against(attackers)
        self.target = target
        self.reactor = self.side.role("reactor")
        speaker = field.speaker(self.reactor)
        self.speaker = speaker.knowing(
            {"repeat": 0}, target=target, attacker=attackers.mover
        )
        self.moves = [
            each
            for each in field.fight.moves_of(self.side)
            if each.reacts_to(move) and self._is_open(each) != NEVER
        ]

    def block(self, is_a_hit: Bound, if_stopped: Block) -> Block:
        """Play goes on after it, unless the hit is stopped."""
        if not self.moves:
            return []
        are_open = [
            self.field.offer(move, self.side, self._is_open(move))
            for move in self.moves
        ]
        reacting = [self._reacting(move, if_stopped) for move in self.moves]
        can_react = all_of(reaction_of(self.reactor), any_of(*are_open))
        the_first_open = first_that_holds(are_open, reacting)
        offering: Block = [Pick(self.reactor, can_react), *the_first_open]
        if self.side == self.field.fight.party:
            question = self._question(are_open)
            offering = [Decide(question, branches=[offering, [], *reacting])]
        return [when(all_of(is_a_hit, how_many(self.reactor, can_react)), offering)]

    def _is_open(self, move: Move) -> Bound:
        field = self.field
        is_self = compared(self.reactor, "==", self.target)
        was_hit = {SELF: is_self, OTHER_ALLY: negated(is_self), ALLY: ALWAYS}
        holds = self.speaker.holds(move.table.when, move.key)
        return all_of(
            is_a_maker(self.side, move, self.reactor),
            any_of(*(was_hit[each] for each in move.table.target)),
            negated(field.names.out(self.reactor)),
            negated(is_forbidden(field, move, self.reactor)),
            holds,
        )

    def _reacting(self, move: Move, if_stopped: Block) -> Block:
        roll = MoveRoll(self.field, move, self.speaker, self.target)
        outcomes: dict[str | None, Block] = {
            STOPPED: if_stopped,
            TAKEN: [Cast(self.target, Bound(self.reactor))],
            None: [],
        }
        by_degree = []
        for degree in EVERY_DEGREE:
            what = move.table.row(degree).hit
            by_degree.append([*roll.row(degree), Tell(Resumes(what)), *outcomes[what]])
        spending = Change(reaction_of(self.reactor), "=", NEVER)
        return [
            spending,
            *paying(self.field, move, self.speaker),
            *roll.block(by_degree),
        ]

    def _question(self, are_open: list[Bound]) -> Whom:
        titles = self.field.names.titles

        def choices_of(move: Move) -> Callable[[int], Choice]:
            name = spoken(move.name)
            return lambda who: Choice(
                f"{name} by {titles[who]}", f"let {titles[who]} react with {name}"
            )

        offers = []
        for place, move in enumerate(self.moves):
            is_open = all_of(reaction_of(self.reactor), are_open[place])
            # The first two branches are for the habit, and for no reaction.
            offers.append(Offer(is_open, choices_of(move), branch=place + 2))
        question = Whom(
            self.field.step,
            "a reaction",
            self.target,
            self.reactor,
            Choice("the first reaction", "react as usual"),
            offers,
            declining=[Option(NO_REACTION, branch=1)],
        )
        question.doing = "is hit"
        question.usually = "let the first who can react make their first open reaction"
        return question
