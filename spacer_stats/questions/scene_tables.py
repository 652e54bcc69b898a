"""A played scene's figures for each of its steps, fights and characters."""

import math
from collections.abc import Hashable

from ..base.words import number, percent, spoken
from ..chance.metrics import AVERAGE, CHANCE, ROUNDING, Metric
from ..engines.program.details import Dealt, Lost, Whose
from ..scenes.events import (
    Acted,
    Attempted,
    EndedWellMidway,
    Fought,
    FrameSpent,
    GaveUp,
    Reached,
    RolledOnce,
    RoundsRanOut,
    Succeeded,
    Teamed,
    Victory,
    WentOut,
)
from ..scenes.keywords import EACH, TOGETHER
from ..scenes.steps import Step
from ..scenes.teams import Crew
from .scene_figures import SceneFigures, out_column

# For each figure, its value in each row.
Figures = dict[Metric, list[float]]

REACHED = Metric("reached")
WON = Metric("won", more_is_better=True)
ENDS_WELL = Metric("ends_well", more_is_better=True)
RUNS_OUT = Metric("runs_out")
# What may stop a fight that nobody has won, and the words for it.
STOPPED_BY = {
    ENDS_WELL: "the scene comes to a good ending in mid-fight",
    RUNS_OUT: "its rounds run out with neither side beaten",
}
ROUNDS = Metric("rounds", AVERAGE)
GO_OUT = Metric("out", AVERAGE)
OF_FIGHTS = (
    "Won, rounds and out are for each time that the fight is fought. Out is how often "
    "one of the party goes out in it, on average."
)

ACTS = Metric("acts", AVERAGE)
ROLLS = Metric("rolls", AVERAGE)
SUCCESSES = Metric("successes", AVERAGE)
HELPS = Metric("helps", AVERAGE)
ENDS_OUT = Metric("out")
DEALT = "_dealt"
LOST = "_lost"
OF_CHARACTERS = (
    "Out is the chance to be out at the end, and the rest are averages for one run. "
    "To act is to lead a roll, to help or to make a move."
)


def step_figures(run: SceneFigures) -> Figures:
    """What can happen more than once in a run is an average count, and not a chance."""
    steps = run.scene.script.steps
    giving_up = AVERAGE if _can_give_up_twice(run) else CHANCE
    figures = {
        REACHED: [run.settled(each) for each in run.by_step(Reached)],
        Metric("left_without_success", giving_up): run.by_step(GaveUp),
        Metric("attempts", AVERAGE): run.by_step(Attempted),
        Metric("frames", AVERAGE): run.by_step(FrameSpent),
    }
    for who, (name, ends_out) in enumerate(run.out.items()):
        times = [run.count(WentOut(step, who)) for step in steps]
        # Unless somebody comes back, or began out, going out somewhere adds up to
        # ending out.
        unit = CHANCE if abs(sum(times) - ends_out) < 1e-9 else AVERAGE
        figures[Metric(out_column(name), unit)] = times
    for ending in run.endings:
        chances = [run.ends_at(step, ending) for step in steps]
        figures[Metric(run.column_of(ending))] = chances
    return figures


def _can_give_up_twice(run: SceneFigures) -> bool:
    """At any one step, in one run."""
    script = run.scene.script
    if script.recurring:
        return True
    return any(_has_many_leads(run, step) for step in script.steps.values())


def _has_many_leads(run: SceneFigures, step: Step) -> bool:
    if step.who in (EACH, TOGETHER):
        return True
    if not step.repeats or len(step.leads) <= 1:
        return False
    # Another takes over from a lead who is out, or who is forbidden the action.
    if step.action.blocked_by:
        return True
    return any(run.count(WentOut(step.name, who)) for who in step.leads)


def fight_figures(run: SceneFigures) -> Figures:
    """A fight that no run comes to has only its `reached`."""
    ways = {WON: Victory, ENDS_WELL: EndedWellMidway, RUNS_OUT: RoundsRanOut}
    figures: Figures = {metric: [] for metric in [REACHED, *ways, ROUNDS, GO_OUT]}
    for name in run.scene.script.fights:
        fought = run.count(Fought(name)) or math.nan  # so that its shares are blank
        falls = sum(run.count(WentOut(name, who)) for who in range(len(run.out)))
        figures[REACHED].append(_as_a_chance(run.count(Reached(name))))
        for metric, event in ways.items():
            figures[metric].append(_as_a_chance(run.count(event(name)) / fought))
        figures[ROUNDS].append(run.count(Attempted(name)) / fought)
        figures[GO_OUT].append(falls / fought)
    for metric in STOPPED_BY:
        if not any(chance > 0 for chance in figures[metric]):
            del figures[metric]
    return figures


def _as_a_chance(share: float) -> float:
    """Rounding error must not hide a certainty."""
    return 1.0 if share > 1 - 100 * ROUNDING else share


def how_it_goes(run: SceneFigures, fight: str) -> str:
    """A clause, such as "the party wins 90% of the time"."""
    figures = fight_figures(run)
    row = list(run.scene.script.fights).index(fight)
    words = f"the party wins {percent(figures[WON][row], 1)} of the time"
    for metric, what in STOPPED_BY.items():
        if metric in figures and figures[metric][row]:
            words += f", and {what} {percent(figures[metric][row], 1)} of the time"
    return words


def fights_in_words(run: SceneFigures) -> list[str]:
    figures = fight_figures(run)
    sentences = []
    for row, name in enumerate(run.scene.script.fights):
        # A scene that ends before play starts reaches its first step, unfought.
        if run.count(Fought(name)):
            rounds = number(figures[ROUNDS][row], 1)
            sentences.append(
                f"When {spoken(name)} is fought, {how_it_goes(run, name)}. On average "
                f"it takes {rounds} {'round' if rounds == '1' else 'rounds'}."
            )
    return sentences


def character_figures(run: SceneFigures) -> Figures:
    everyone = range(len(run.out))

    def of_each(event: Hashable) -> list[float]:
        return [run.details.get(Whose(event, who), 0.0) for who in everyone]

    helps = [_helps(run, who) for who in everyone]
    figures = {
        ACTS: [own + more for own, more in zip(of_each(Acted()), helps, strict=True)],
        ROLLS: of_each(RolledOnce()),
        SUCCESSES: of_each(Succeeded()),
        HELPS: helps,
        ENDS_OUT: list(run.out.values()),
    }
    for track in run.scene.file.tracks:
        for ending, event in {DEALT: Dealt(track), LOST: Lost(track)}.items():
            if any(of_each(event)):
                figures[Metric(track + ending, AVERAGE)] = of_each(event)
    return figures


def _helps(run: SceneFigures, who: int) -> float:
    total = 0.0
    for counted, times in run.details.items():
        match counted:
            case Whose(Teamed(), Crew(helpers=helpers)) if who in helpers:
                total += times
    return total
