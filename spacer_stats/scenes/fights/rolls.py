"""The roll of a move or a reaction, and what each of its rows does."""

from collections.abc import Sequence

from ...chance.degrees import PLAIN_SUCCESS
from ...engines.program.building import any_of
from ...engines.program.expressions import NEVER, Bound
from ...engines.program.nodes import Block, Detail, Note, Tell
from ...engines.runs import Role
from ..alone import Alone
from ..attempts import ready_alone
from ..effects import Effects, WrittenChanges, changing, rows_changes
from ..events import DIFFICULTY, Acted
from ..luck import Luck
from ..move_schema import FOES, PARTY
from ..names import Extra, Speaker
from ..rolled import EVERY_DEGREE
from ..terms import Lead, Participant
from ..throws import Numbers, Throw, credited, is_critical
from .field import Field
from .happenings import Made, Prepares, Says, UseBegins
from .moves import Move

# A reaction's roll must leave the numbers of the hit as they are.
OF_A_MOVE = Numbers("the move")
OF_A_REACTION = Numbers("the reaction")


def is_forbidden(field: Field, move: Move, mover: Role, is_out: bool = False) -> Bound:
    """Whether the rules keep the mover from its action."""
    names = field.names
    is_blocked = names.has_any(move.action.blocked_by, mover)
    # Whoever is standing can act.
    is_helpless = names.cannot_act(mover) if is_out and move.action_key else NEVER
    return any_of(is_blocked, is_helpless)


def paying(field: Field, move: Move, mover: Speaker) -> Block:
    """A move's `do`, which comes once each time that it is made, before any roll."""
    written = WrittenChanges(move.table.do, f"{move.key}.do")
    changes = changing(mover, written, field.step.name)
    return [Detail(Acted(), mover.lead), Tell(Prepares()), *changes]


class MoveRoll:
    """`mover` speaks for whoever makes the move, and knows its `target`.

    A move that rolls nothing may have `inherited` names for the roll that led to it.
    """

    def __init__(
        self,
        field: Field,
        move: Move,
        mover: Speaker,
        target: Role,
        inherited: Extra | None = None,
    ) -> None:
        assert isinstance(mover.lead, Role)
        self.field = field
        self.move = move
        self.mover = mover
        self.target = target
        side = PARTY if mover.lead.holders == field.fight.party.places else FOES
        self.opening = [
            Note(Made(move.name, side)),
            Tell(UseBegins(move, mover.lead, target)),
        ]
        self.inherited = inherited or {}
        self.numbers = OF_A_REACTION if move.is_a_reaction else OF_A_MOVE
        self.roller = mover.speaking_for(target) if move.table.resisted else mover
        self._effects = Effects(move, field.step.name, self.roller)

    def known(self, degree: int) -> Extra:
        """The names that a row has for the roll."""
        if not self.move.terms:
            return self.inherited
        return self.numbers.known(is_critical(degree))

    def block(self, by_degree: Sequence[Block]) -> Block:
        move = self.move
        terms = move.terms
        if not terms:
            return [*self.opening, *by_degree[PLAIN_SUCCESS]]
        lead = Lead(terms, self.mover, who=self.roller.lead)
        self._mention(self.roller.lead, terms.leads_roll)
        opponent = None
        if move.opposes_the_target:
            names = self.field.names
            opponent = Participant(terms, names, self.target, is_the_opponent=True)
            self._mention(self.target, terms.opponents_roll)
        hit = Bound(OF_A_MOVE.of("total")) if move.opposes_the_hit else NEVER
        ready = ready_alone(Alone(lead, harder_by=hit, opponent=opponent))
        throw = Throw(
            ready.harder_by,
            told=[],
            numbers=self.numbers,
            to_reach=[DIFFICULTY, hit],
            settling=ready.block,
        )
        known = [self.known(degree) for degree in EVERY_DEGREE]
        luck = Luck(move, self.field.step, self.roller, known)
        return [
            *self.opening,
            *ready.block,
            *luck.rolling(throw, credited(self.roller.lead, by_degree)),
        ]

    def row(self, degree: int) -> Block:
        """The action's effects on whoever rolled, and then the row's changes."""
        speaker = self.mover.knowing(self.known(degree))
        written = rows_changes(self.move, degree)
        return [
            *self._effects.of(degree),
            *changing(speaker, written, self.field.step.name),
            Tell(Says(self.move.text_of(degree))),
        ]

    def _mention(self, role: Role | int, scores: Sequence[str]) -> None:
        names = self.field.names
        for who in names.places(role):
            names.mentions.scores.update((names.titles[who], each) for each in scores)
