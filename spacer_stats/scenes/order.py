"""The order of play between attempts. docs/reference/scenes.md tells it in words.

Each function gives a block of the program, or several under their labels.
"""

from collections.abc import Collection, Mapping

from ..base.words import spoken
from ..engines.program.building import any_of, negated
from ..engines.program.expressions import ALWAYS
from ..engines.program.nodes import (
    Block,
    Change,
    GoTo,
    Node,
    Note,
    Pause,
    Tell,
    Visit,
    when,
)
from ..engines.runs import MEMO, Column
from .attempts import attempt, first_attempt
from .choices import Alternative, Choice, choose
from .endings import Endings
from .events import Entered, Reached, Skipped
from .keywords import BEST, EACH, RANDOM, TOGETHER
from .names import LEAD
from .rounds import round_blocks
from .stage import BEGIN, ENTER, LEAVE, RUN_OUT, TRY, TURN, Label, Stage
from .steps import NAMED

START = Label("", "start")
CLOSING = Label("", "closing")
# The topic of a `choose`.
WAY = "way"


def scene_blocks(
    stages: Mapping[str, Stage], endings: Endings, recurring: Collection[str]
) -> dict[Label, Block]:
    """`recurring` has the steps that play can enter more than once.

    A fight's blocks are left out, from its BEGIN to its LEAVE or RUN_OUT.
    """
    first = next(iter(stages))
    blocks = {START: _starting(first, endings), CLOSING: endings.closing()}
    for name, stage in stages.items():
        entering = _entering(stage, is_first=name == first, recurs=name in recurring)
        if stage.step.choices:
            blocks[stage.label(ENTER)] = [*entering, _choosing(stage, stages)]
        else:
            blocks[stage.label(ENTER)] = [*entering, stage.go(BEGIN)]
            blocks[stage.label(LEAVE)] = stage.leaving()
            blocks[stage.label(RUN_OUT)] = stage.running_out()
            if not stage.step.table.fight:
                blocks |= _trying(stage)
    return {label: endings.reckoned(block) for label, block in blocks.items()}


def _starting(first: str, endings: Endings) -> Block:
    return [
        Pause(""),
        Note(Reached(first)),
        *endings.before_play(),
        GoTo(Label(first, ENTER)),
    ]


def _entering(stage: Stage, *, is_first: bool, recurs: bool) -> Block:
    step = stage.step
    block: list[Node] = []
    has_a_way_past = step.choices or step.table.when or step.who in (EACH, TOGETHER)
    if recurs and has_a_way_past:
        going_round = [stage.stuck("play goes round with no attempt")]
        block.append(Visit(step.name, branches=[[], going_round]))
    if not is_first:
        block += _reaching(step.name, recurs)
    if stage.has_a_task:
        block.append(Note(Skipped(step.name), negated(stage.finds_anyone)))
    block.append(Tell(Entered(step)))
    return block


def _reaching(name: str, recurs: bool) -> Block:
    """A step is reached only once in a run, however often it is entered."""
    if not recurs:
        return [Note(Reached(name))]
    was_reached = Column(f"having reached {spoken(name)}", kind=MEMO)
    first_time = [Note(Reached(name)), Change(was_reached, "=", ALWAYS)]
    return [when(negated(was_reached), first_time)]


def _choosing(stage: Stage, stages: Mapping[str, Stage]) -> Node:
    alternatives = []
    for to in stage.step.choices:
        choice = Choice(to, f"choose {spoken(to)}")
        # An ending is always open.
        is_open = stages[to].finds_anyone if to in stages else ALWAYS
        alternatives.append(Alternative(choice, then=[stage.to(to)], is_open=is_open))
    if_none = [stage.stuck("no choice is open")]
    return choose(stage.step, WAY, alternatives, if_none=if_none)


def _trying(stage: Stage) -> dict[Label, Block]:
    step = stage.step
    if step.who == TOGETHER:
        return round_blocks(stage)
    blocks: dict[Label, Block] = {}
    if step.who in (BEST, RANDOM):
        blocks[stage.label(BEGIN)] = _with_any_lead(stage)
    else:
        # Everyone takes a turn. One named lead, or nobody, takes the only one.
        blocks[stage.label(BEGIN)] = [stage.go(TURN, step.leads[0])]
        for who in step.leads:
            blocks[stage.label(TURN, who)] = _turn(stage, who)
    for lead in stage.leads:
        blocks[stage.label(TRY, lead)] = attempt(stage, lead)
    return blocks


def _with_any_lead(stage: Stage) -> Block:
    block: list[Node] = [when(negated(stage.finds_anyone), [stage.go(LEAVE)])]
    if stage.step.action.blocked_by:
        is_anyone_able = any_of(*map(stage.is_able, stage.step.leads))
        forbidden = [stage.stuck("nobody is allowed to try it")]
        block.append(when(negated(is_anyone_able), forbidden))
    block += stage.retries(LEAD).afresh()
    block += first_attempt(stage)
    return block


def _turn(stage: Stage, lead: int) -> Block:
    leading: list[Node] = []
    if stage.step.who == NAMED:
        name = stage.names.members[lead]
        leading.append(when(stage.is_out(lead), [stage.stuck(f"{name} is out")]))
    leading += stage.stuck_if_forbidden(lead)
    leading += stage.retries(lead).afresh()
    leading.append(stage.go(TRY, lead))
    return [when(stage.is_found(lead), leading), stage.passing_on(lead)]
