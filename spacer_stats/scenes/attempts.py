"""One attempt by one lead: the team, the roll, what follows, and who tries next."""

from typing import NamedTuple

from ..chance.degrees import PLAIN_SUCCESS
from ..engines.program.building import all_of
from ..engines.program.expressions import ALWAYS, NEVER, Bound
from ..engines.program.nodes import (
    Block,
    Cast,
    Detail,
    Draw,
    Node,
    Note,
    Pause,
    Tell,
    ask,
    when,
)
from ..engines.runs import NOBODY, Role
from .alone import Alone
from .choices import Alternative, choose
from .consequences import known_of_the_roll, numbers_of, time_passes
from .endings import Reckoning
from .events import DIFFICULTY, Acted, Acts, Attempted, GaveUp, Teamed, Trying
from .keywords import EACH, RANDOM
from .luck import Luck
from .names import LEAD
from .rolled import EVERY_DEGREE
from .stage import BEGIN, RUN_OUT, TRY, Stage
from .teams import CREW, TEAM, Teams, crew_of
from .terms import Lead
from .throws import Throw, credited
from .values import Who

# What a lead who rolls alone needs, besides what their ATTEMPT says.
NEEDED = Role("needed")


class Ready(NamedTuple):
    """A `block` that settles the whole check: who rolls, their dice, and their need.

    The roll then needs `harder_by` more than its ATTEMPT says. Whatever changes after
    the block has no bearing on either.
    """

    block: Block
    harder_by: Bound = NEVER


def attempt(stage: Stage, lead: Who) -> Block:
    """By a lead who is settled already."""
    return [*opening(stage), *_making(stage, lead, getting_ready(stage, lead))]


def first_attempt(stage: Stage) -> Block:
    """At a step where the players, or chance, pick the lead."""
    return [*opening(stage), *_making(stage, LEAD, _picking_a_lead(stage))]


def opening(stage: Stage) -> Block:
    name = stage.step.name
    return [Pause(name), Note(Attempted(name))]


def getting_ready(stage: Stage, lead: Who) -> Ready:
    step = stage.step
    if not step.terms:
        return Ready([])
    retries = stage.retries(lead)
    roller = stage.roller(step.terms, lead)
    if step.helpers:
        teams = Teams(step, step.terms, stage.names, retries, lead)
        return Ready([ask(teams), _noting_the_difficulty(roller)])
    return ready_alone(Alone(roller, retries.harder_by, retries.raised_by))


def ready_alone(alone: Alone) -> Ready:
    """For a step or a move."""
    block = [
        ask(alone),
        _noting_the_difficulty(alone.lead),
        Cast(NEEDED, alone.harder_by),
    ]
    return Ready(block, Bound(NEEDED))


def _noting_the_difficulty(roller: Lead) -> Cast:
    return Cast(DIFFICULTY, roller.difficulty or NEVER)


def luck_of(stage: Stage, lead: Who) -> Luck:
    step = stage.step
    known = [known_of_the_roll(step, lead, degree) for degree in EVERY_DEGREE]
    return Luck(step, step, stage.names.speaker(lead), known)


def rolling(
    stage: Stage, lead: Who, ready: Ready, by_degree: list[Block], on_paying: Block = ()
) -> Block:
    """The roll of every step, also in a round, and the block for its degree."""
    step = stage.step
    if not step.terms:
        return [*ready.block, Tell(Acts(lead)), *by_degree[PLAIN_SUCCESS]]
    retries = stage.retries(lead)
    throw = Throw(
        ready.harder_by,
        told=[Tell(Trying(step, lead, retries.harder_by))],
        numbers=numbers_of(step, lead),
        to_reach=[DIFFICULTY, retries.raised_by],
    )
    details = [Detail(Acted(), lead)]
    if step.helpers:
        details.append(Detail(Teamed(), CREW))
    roll = luck_of(stage, lead).rolling(throw, credited(lead, by_degree), on_paying)
    return [*ready.block, *details, *roll]


def after_the_roll(stage: Stage, lead: Who, degree: int) -> Block:
    return [
        *time_passes(stage.step),
        *stage.consequences(lead).of(degree),
        Reckoning(stage.step.name, NOBODY if stage.step.is_for_everyone else lead),
        *_onward(stage, lead, degree),
    ]


def _making(stage: Stage, lead: Who, ready: Ready) -> Block:
    by_degree = [after_the_roll(stage, lead, degree) for degree in EVERY_DEGREE]
    return rolling(stage, lead, ready, by_degree)


def _picking_a_lead(stage: Stage) -> Ready:
    step = stage.step
    able = {who: stage.is_able(who) for who in step.leads}
    if step.who == RANDOM:
        ready = getting_ready(stage, LEAD)
        drawing = Draw(LEAD, tuple(able.values()))
        return Ready([drawing, *ready.block], ready.harder_by)
    if step.terms:
        teams = Teams(step, step.terms, stage.names, stage.retries(LEAD), NOBODY, able)
        roller = stage.roller(step.terms, LEAD)
        return Ready([ask(teams), _noting_the_difficulty(roller)])
    # With no roll everyone is as good, so by habit the earliest leads.
    leads = []
    for who, is_able in able.items():
        crew = crew_of(stage.names.members, who)
        leads.append(Alternative(crew, is_open=is_able, casts={LEAD: who}))
    return Ready([choose(step, TEAM, leads)])


def _onward(stage: Stage, lead: Who, degree: int) -> Block:
    """The row's own way; or another takes over; or another try; or the lead is done."""
    retries = stage.retries(lead)
    may_retry = retries.allow_another(degree)
    holds_back = stage.holds_back(degree)
    is_still_to_do = ALWAYS if holds_back else may_retry
    needs_relief = all_of(is_still_to_do, stage.is_unable(lead))
    tries_again = all_of(may_retry, stage.meets_when(lead))
    giving_up: list[Node] = []
    if degree < PLAIN_SUCCESS:
        giving_up.append(Note(GaveUp(stage.step.name), retries.has_no_success))
    return [
        *stage.by_ways(stage.rows_ways(degree, lead), first=giving_up),
        *retries.after(degree),
        when(needs_relief, [*giving_up, *_relief(stage, lead, degree)]),
        when(tries_again, [stage.go(TRY, lead)]),
        *giving_up,
        stage.go(RUN_OUT) if holds_back else stage.passing_on(lead),
    ]


def _relief(stage: Stage, lead: Who, degree: int) -> Block:
    """For a lead who is out, or forbidden the action."""
    if stage.step.who == EACH:
        return [stage.passing_on(lead)]
    if not stage.holds_back(degree):
        return [stage.go(BEGIN)]
    return [when(stage.finds_anyone, [stage.go(BEGIN)], otherwise=[stage.go(RUN_OUT)])]
