"""The order of a fight: its start, its rounds, and each fighter's turn."""

from ...base import inputs, limits
from ...base.errors import SpacerError
from ...base.words import spoken
from ...engines.program.building import any_of, compared, either
from ...engines.program.expressions import ALWAYS, NEVER, Bound, operation, reads_of
from ...engines.program.nodes import (
    Block,
    Cast,
    Change,
    Detail,
    GoTo,
    Loop,
    Node,
    Note,
    Rank,
    Tell,
    when,
)
from ...engines.runs import MEMO, NOBODY, Column, Own, Role
from ..attempts import opening
from ..choices import Alternative, Choice, choose
from ..consequences import time_passes
from ..endings import changes_in, written_by
from ..events import Fought, Outlasted, RoundsRanOut
from ..move_schema import FOES, PARTY
from ..stage import BEGIN, RUN_OUT, Label
from .aims import MOVES, Aim
from .field import NO_ROUND, ROUND, Field
from .fight import Side
from .happenings import RoundBegins, TurnBegins
from .making import OF_TURNS, Making
from .reactions import reaction_of

# Each turn of a round has one of these, with the place of the fighter who takes it.
IN_THE_ORDER = "fighter in the order of turns"
# Reading the round in its place would give every round states of its own.
IS_THE_FIRST_ROUND = Column("the first round", kind=MEMO)


def fight_blocks(field: Field) -> dict[Label, Block]:
    fight = field.fight
    turn = Role("turn", holders=fight.everyone)
    fighter = Role("fighter", holders=fight.everyone)
    ranking, order = _initiative(field)
    blocks: dict[Label, Block] = {
        field.stage.label(BEGIN): [*_mustering(field), *ranking, field.go("round")],
        field.label("round"): [*_a_round(field), Cast(turn, NEVER), field.go("turn")],
        field.label("turn"): [
            Tell(TurnBegins()),
            Cast(fighter, Bound(Own(turn, IN_THE_ORDER, order))),
            when(
                field.names.is_of_the_party(fighter),
                _a_turn(field, fight.party, fighter),
                otherwise=_a_turn(field, fight.foes, fighter),
            ),
        ],
        field.label("end of turn"): [
            Loop(OF_TURNS),
            when(compared(turn, "==", fight.everyone[-1]), _after_a_round(field)),
            Cast(turn, Bound(operation("+", turn, 1))),
            field.go("turn"),
        ],
    }
    for side in (fight.party, fight.foes):
        blocks |= _moving(field, side, is_out=False)
        blocks |= _moving(field, side, is_out=True)
    return blocks


def _mustering(field: Field) -> Block:
    everyone = reaction_of(Role("anyone", holders=field.fight.everyone))
    reactions = [each for each in everyone.parts if isinstance(each, Column)]
    return [
        *field.mustering.block,
        *field.remembering_who_is_out,
        *(Change(each, "=", ALWAYS) for each in reactions),
        Change(ROUND, "=", NEVER),
        Change(IS_THE_FIRST_ROUND, "=", ALWAYS),
        Note(Fought(field.step.name)),
    ]


def _initiative(field: Field) -> tuple[Block, tuple[Column | int, ...]]:
    """What settles the order, and who takes each turn of a round."""
    fight = field.fight
    step = field.step
    text = step.table.initiative or step.file.initiative
    word = inputs.plain_name(text)
    if word in (PARTY, FOES) and word not in field.names.declared:
        first = fight.party if word == PARTY else fight.foes
        return [], (*first.places, *fight.against(first).places)
    key = f"{step.key}.initiative" if step.table.initiative else "initiative"
    formulas = []
    for who in fight.everyone:
        speaker = field.speaker(who).knowing({"round": NO_ROUND})
        own = speaker.formula(text, key, takes_dice=True)
        # Those for whom there is only room come last, so as to add no orders.
        total = either(field.names.is_there(who), own.expression, -limits.NUMBER)
        formulas.append(Bound(total, own.blame))
    order = tuple(Column(IN_THE_ORDER, turn, MEMO) for turn in fight.everyone)
    return [Rank(tuple(formulas), order)], order


def _a_round(field: Field) -> Block:
    passing = time_passes(field.step)
    return [
        *opening(field.stage),
        Change(ROUND, "+=", ALWAYS),
        Tell(RoundBegins(Bound(ROUND))),
        *passing,
        *field.ending(changes_in(passing)),
        field.won_if(any_of(field.no_foe_stands, field.until)),
    ]


def _after_a_round(field: Field) -> Block:
    step = field.step
    another: Block = [
        Detail(Outlasted(step.name), times=Bound(IS_THE_FIRST_ROUND)),
        Change(IS_THE_FIRST_ROUND, "=", NEVER),
        field.go("round"),
    ]
    if step.table.rounds is None:
        return another
    most = field.whole(step.table.rounds, f"{step.key}.rounds", NOBODY)
    is_the_last = compared(ROUND, ">=", most)
    running_out: Block = [Note(RoundsRanOut(step.name)), field.stage.go(RUN_OUT)]
    return [when(is_the_last, running_out), *another]


def _a_turn(field: Field, side: Side, fighter: Role) -> Block:
    names = field.names
    if_standing = GoTo(_moves_label(field, side, is_out=False, place=0))
    if_out = GoTo(_moves_label(field, side, is_out=True, place=0))
    while_out = when(names.is_there(side.mover), [if_out])
    return [
        Cast(side.mover, Bound(fighter)),
        Change(reaction_of(side.mover), "=", ALWAYS),
        when(names.out(side.mover), [while_out, field.go("end of turn")]),
        if_standing,
    ]


def _moves_label(field: Field, side: Side, is_out: bool, place: int) -> Label:
    """`place` is how many of the free moves have had their chance."""
    return field.label("moves", side, is_out, place)


def _moving(field: Field, side: Side, is_out: bool) -> dict[Label, Block]:
    """Each free move that is open, and then the first other."""
    moves = [
        move
        for move in field.fight.moves_of(side)
        if move.table.while_out == is_out and not move.is_a_reaction
    ]
    free = [move for move in moves if move.table.free]
    end = field.go("end of turn")
    blocks: dict[Label, Block] = {}
    for place, move in enumerate(free):
        following = GoTo(_moves_label(field, side, is_out, place + 1))
        making = Making(Aim(field, side, move, is_out), following, end)
        label = _moves_label(field, side, is_out, place)
        blocks[label] = [when(making.is_open, making.start), following]
        blocks |= making.blocks()
    others = [
        Making(Aim(field, side, move, is_out), following=end, end_of_turn=end)
        for move in moves
        if not move.table.free
    ]
    for making in others:
        blocks |= making.blocks()
    last = _moves_label(field, side, is_out, len(free))
    blocks[last] = [*_choosing(field, side, others), end]
    return blocks


def _choosing(field: Field, side: Side, makings: list[Making]) -> list[Node]:
    alternatives = []
    for making in makings:
        name = spoken(making.move.name)
        is_open = making.is_open
        if is_open != NEVER:
            choice = Choice(name, f"make the move {name}")
            alternatives.append(Alternative(choice, making.start, is_open))
    if side == field.fight.party and len(alternatives) > 1:
        decision = choose(
            field.step,
            "a move",
            alternatives,
            side.mover,
            doing=MOVES,
            usually="make the first open move",
        )
        return [decision]
    return [when(each.is_open, each.then) for each in alternatives]


def require_an_end(field: Field) -> None:
    """Refuse a fight that would go round until the attempts ran out."""
    if field.step.table.rounds is not None or field.fight.exits:
        return
    if any_of(field.no_foe_stands, field.until) == ALWAYS:
        return
    read = reads_of([field.until, *field.endings.tests.values()])
    written = written_by(field.changes)
    if field.at_risk(field.changes) or not read.isdisjoint(written):
        return
    raise SpacerError(
        f"{field.step.key}: this fight could never end, because no move changes "
        'anything that `out`, `until` or an ending reads. Write out = "hp <= 0" above '
        'the first [table], give a move success = { do = "target.hp -= d6" }, or add '
        "rounds = 5."
    )
