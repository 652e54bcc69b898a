"""One run of a scene, told roll by roll."""

from collections.abc import Hashable, Iterator
from typing import Self

import numpy as np

from ..base.words import counted, listed, spoken
from ..chance.degrees import DEGREES, PLAIN_SUCCESS, degrees_of, natural_kinds, reaches
from ..engines.contests import Attempt
from ..engines.program.interpreter import (
    HABIT_POLICY,
    Changed,
    Chosen,
    Interpreter,
    Policy,
)
from ..engines.program.nodes import IS_ROLLED, MARGIN, NATURAL, Change, End
from ..engines.program.program import Program
from ..engines.runs import NOBODY, Roles, Runs, Values
from ..engines.sampled.bits import Bits
from ..engines.sampled.rolling import adder_for, roll_throw
from ..engines.sampled.runs import RolledRuns
from ..engines.sampled.scenes import Threads, new_trials, play_through
from ..engines.sampled.selection import Selection
from .choices import Choice, StepQuestion
from .events import (
    DIFFICULTY,
    Acts,
    Entered,
    FirstStands,
    RowApplies,
    Saves,
    Settled,
    Showed,
    Trying,
)
from .fights.log import Log
from .fights.muster import NoRoom
from .keywords import TOGETHER
from .narration import Narration, column_in, number_in, who_in
from .rolled import EVERY_DEGREE
from .scene import Scene
from .steps import Step
from .teams import CREW
from .values import FRAMES

# How the line starts that tells what a round did to one lead.
ONE_LEADS_LINE = "    "
NO_ROLL = "no roll needed"


def story(
    scene: Scene, program: Program, policy: Policy, seed: int, max_attempts: int
) -> str:
    teller = Teller(scene, is_habit=policy is HABIT_POLICY)
    trials = new_trials(program, Bits(seed, 0, 0), count=1)
    run = ToldRun(teller, RolledRuns(trials, Selection(np.arange(1)), {}))
    interpreter = Interpreter(program.for_a_story, policy, teller.hear)
    (place,) = play_through(
        interpreter, run, max_attempts, Threads(), counts_attempts=True
    )
    last = program.graph.nodes[place.at]
    if isinstance(last, NoRoom):
        roomier = scene.with_room_for([place], program)
        return story(roomier, roomier.script.program, HABIT_POLICY, seed, max_attempts)
    if isinstance(last, End):
        ending = teller.ending(last, frames=number_in(run[FRAMES]))
    else:
        ending = f"It is still going after {counted(max_attempts, 'attempt')}."
    teller.narration.tell_changes()
    lines = [f"{scene.name}, seed {seed}"]
    for visit in teller.narration.visits:
        lines += _lines_of(visit)
    return "\n".join([*lines, ending])


def _lines_of(visit: list[str]) -> list[str]:
    """A step where nothing happened has none, and one with little to tell has one."""
    heading, *others = visit
    told = [line for line in others if not _says_nothing(line)]
    if heading.endswith(":") and len(told) <= 1:
        return [f"{heading} {line.strip()}" for line in told]
    return [heading, *told]


def _says_nothing(line: str) -> bool:
    """In a round, someone with nothing to tell needs no line."""
    if not line.strip():
        return True
    return line.startswith(ONE_LEADS_LINE) and line.endswith(":")


class Teller:
    """It hears each event of one run, and writes the lines."""

    def __init__(self, scene: Scene, is_habit: bool) -> None:
        self.scene = scene
        self.names = scene.script.names
        self.is_habit = is_habit
        self.narration = Narration(self.names)
        self._visited: set[str] = set()
        # Whether an attempt at the step in hand takes any frames.
        self._takes_time = False
        # While a fight is on.
        self._log: Log | None = None
        self._rules = scene.rules
        # Whose check is being rolled, or None for a save.
        self._roller: int | None = None
        # The degree of each lead's last check.
        self._degrees: dict[int, int] = {}

    def hear(self, event: Hashable, run: Runs) -> None:
        if self._log and self._log.hear(event, run):
            return
        match event:
            case Entered(step):
                self._entered(step, run)
            case Showed(degree, total):
                self._showed(degree, number_in(total.value(run)), run)
            case FirstStands(degree):
                self._first_stands(degree)
            case Chosen(StepQuestion() as question, Choice() as choice):
                self._chosen(choice, who_in(question.lead, run))
            case Acts():
                self._acts()
            case Trying():
                self._trying(event, run)
            case Saves(effect, difficulty):
                self._saves(effect, difficulty)
            case RowApplies(step, lead) if step.terms:
                self._row(step, who_in(lead, run))
            case Changed(change, new):
                self._changed(change, new, run)
            case Settled():
                self._standing(run)

    def rolled(self, dice: str, degree: int) -> None:
        if self._roller is not None:
            self._degrees[self._roller] = degree
        self._add(f"({dice}): {self._rules.degree_title(DEGREES[degree])}.")

    def ending(self, end: End, frames: int) -> str:
        words = f"The ending is {spoken(end.ending)}"
        if frames:
            words += f", after {counted(frames, 'frame')}"
        if end.cause:
            words += f", because {end.cause}"
        own = self.scene.file.endings.get(end.ending)
        text = own.text if own else ""
        return f"{words}. {text}".rstrip()

    def _add(self, words: str) -> None:
        self.narration.add(words)

    def _showed(self, degree: int, total: int, run: Runs) -> None:
        dice = f"total {total}, margin {number_in(run[MARGIN]):+}"
        if self._rules.base_die.terms:
            dice = f"natural {number_in(run[NATURAL])}, {dice}"
        self.rolled(dice if number_in(run[IS_ROLLED]) else NO_ROLL, degree)

    def _first_stands(self, degree: int) -> None:
        if self._roller is not None:
            self._degrees[self._roller] = degree
        self._add("The first roll stands.")

    def _entered(self, step: Step, run: Runs) -> None:
        field = self.scene.script.fields.get(step.name)
        self._takes_time = bool(step.frames)
        self._log = Log(field, self.narration) if field else None
        self.narration.meet(self.names, run)
        self.narration.enter(f"{spoken(step.name).capitalize()}:")
        # What is the same at every visit is told only at the first.
        if step.name not in self._visited:
            self._visited.add(step.name)
            self._introduce(step)

    def _introduce(self, step: Step) -> None:
        self.narration.add_text(step.table.text)
        if step.choices and self.is_habit:
            self._add("Here the players always take the first choice that is open.")
        elif step.choices:
            self._add("Here the players always take the best choice.")

    def _chosen(self, choice: Choice, lead: int) -> None:
        if choice.told:
            who = "The party" if lead == NOBODY else self.names.members[lead]
            self.narration.begin(f"  {who} {choice.told}.")

    def _acts(self) -> None:
        """With no roll there are only changes to tell, and everyone's share a line."""
        has_only_a_heading = len(self.narration.lines) == 1
        if has_only_a_heading:
            self.narration.begin("  Time passes." if self._takes_time else "  ")

    def _saves(self, effect: str, difficulty: int) -> None:
        self._roller = None
        self._add(f"A save against {spoken(effect)}, at difficulty {difficulty}")

    def _trying(self, event: Trying, run: Runs) -> None:
        members = self.names.members
        lead = who_in(event.lead, run)
        self._roller = lead
        self._rules = event.step.rules
        helpers = run[CREW].helpers if event.step.helpers else ()
        helped = ""
        if helpers:
            helped = f", helped by {listed(members[who] for who in helpers)},"
        if lead == NOBODY:
            words = "A roll"
        elif event.step.action_key:
            action = self._rules.title(event.step.action_key)
            words = f"{members[lead]}{helped} tries {action}"
        else:
            words = f"A roll for {members[lead]}{helped}"
        if event.step.terms and event.step.terms.difficulty:
            words += f" at difficulty {number_in(run[DIFFICULTY])}"
        else:
            words += " against an opponent"
        harder_by = number_in(event.harder_by.value(run))
        if harder_by:
            words += f", now {abs(harder_by)} {'harder' if harder_by > 0 else 'easier'}"
        self.narration.begin(f"  {words}")

    def _row(self, step: Step, lead: int) -> None:
        if step.who == TOGETHER:
            self.narration.begin(f"{ONE_LEADS_LINE}{self.names.members[lead]}:")
        self.narration.add_text(step.text_of(self._degrees[lead]))

    def _changed(self, change: Change, after: int, run: Runs) -> None:
        # What has no label is play's own bookkeeping.
        if not change.labels:
            return
        column = column_in(change.target, run)
        before = number_in(run[column])
        self.narration.changed(column, before, after)

    def _standing(self, run: Runs) -> None:
        sentences = self.narration.who_has_fallen(run)
        if not sentences:
            return
        if not self._log and self.narration.lines[-1].startswith(ONE_LEADS_LINE):
            self.narration.begin("  ")
        for each in sentences:
            self._add(each)


class ToldRun(RolledRuns):
    """One run, which shows its dice to the teller."""

    def __init__(self, teller: Teller, run: RolledRuns) -> None:
        super().__init__(run.trials, run.among, run.roles)
        self.teller = teller

    def with_roles(self, roles: Roles) -> Self:
        return type(self)(self.teller, RolledRuns(self.trials, self.among, roles))

    def by_degree(
        self, attempt: Attempt, harder_by: Values, alike: tuple[int, ...]
    ) -> Iterator[tuple[int, Self]]:
        attempt = attempt._replace(needed=attempt.needed + number_in(harder_by))
        if not attempt.is_rolled:
            dice = NO_ROLL
            degree = PLAIN_SUCCESS
        elif attempt.contest.is_group:
            dice = "everyone rolls"
            untold = RolledRuns(self.trials, self.among, {})
            ((degree, _),) = untold.by_degree(attempt, 0, tuple(EVERY_DEGREE))
        else:
            dice, degree = _rolled_in_the_open(attempt, self.trials.bits)
        self.teller.rolled(dice, degree)
        yield degree, self


def _rolled_in_the_open(attempt: Attempt, bits: Bits) -> tuple[str, int]:
    """The samplers add the base die in with the rest, and a story wants to show it."""
    contest = attempt.contest
    (roll,) = contest.rolls
    natural = roll_throw(roll.base, bits, 1)
    others = adder_for(roll.pool)
    total = natural + number_in(others.roll(bits, 1)) + others.lowest + roll.flat
    kinds = natural_kinds(natural, contest.naturals)
    degree = number_in(degrees_of(reaches(total, kinds, contest.slack), attempt.needed))
    margin = f"margin {number_in(total) - attempt.needed:+}"
    if roll.base.dice.terms:
        return f"natural {number_in(natural)}, {margin}", degree
    return margin, degree
