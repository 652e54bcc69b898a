"""What an attempt does to the values of a run: effects, changes, and the state of a lead's retries."""

from collections.abc import Iterator

import numpy as np

from ..chance.degrees import PLAIN_SUCCESS
from ..checks.consequences import NO_SUCCESS_YET, SUCCESS_EARLIER, SUCCESS_JUST_NOW
from ..engines.runs import NOBODY, Column, Runs, Values
from ..rules.schema import AFTER_SUCCESS, ASSISTED, Again
from .expressions import Bound, Change
from .names import AMOUNT, ANY_NUMBER, FRAMES
from .schema import TOGETHER
from .steps import Harm, Step
from .teams import HARDER_BY, RAISED_BY

HISTORY, MADE = "#history", "#made"
# With a step's name, these are the events that are counted.
FRAMES_SPENT, NO_SUCCESS = "frames spent", "no success"
FAILS_OR_SUCCEEDS = (0, 0, PLAIN_SUCCESS, PLAIN_SUCCESS)


class TriesAtStep:
    """A lead's retries at one step. A value that cannot differ there has no column, and is 0."""

    def __init__(self, step: Step, lead: int) -> None:
        self.step, agains = step, [step.again_after(degree) for degree in range(4)]
        is_needed = {
            HARDER_BY: any(each and each.harder_by for each in agains),
            RAISED_BY: step.rules.trivial_checks and any(each and each.difficulty for each in agains),
            HISTORY: any(agains[PLAIN_SUCCESS:]),
            MADE: any(agains) and step.action.max_attempts,
        }
        owner = lead if step.who == TOGETHER else NOBODY
        self.columns = {name: Column(name, owner) for name, needed in is_needed.items() if needed}

    def value(self, name: str, runs: Runs) -> Values:
        return runs[self.columns[name]] if name in self.columns else 0

    def change(self, runs: Runs) -> dict[str, Values]:
        return {name: self.value(name, runs) for name in (HARDER_BY, RAISED_BY)}

    def record(self, runs: Runs, degree: int, again: Again | None) -> Values:
        """After an attempt. It says in which runs the rules allow another."""
        if HISTORY in self.columns:
            earlier = np.minimum(self.value(HISTORY, runs), SUCCESS_EARLIER)
            runs[self.columns[HISTORY]] = SUCCESS_JUST_NOW if degree >= PLAIN_SUCCESS else earlier
        if not again:
            return False
        replaces = self.step.action.starts_over(again)
        for name, more in ((HARDER_BY, again.harder_by), (RAISED_BY, again.difficulty or 0), (MADE, 1)):
            if name in self.columns:
                sign = "=" if replaces and name != MADE else "+="
                where = Bound(more, f"{self.step.key}: again")
                Change(self.columns[name], sign, where, ANY_NUMBER, "The change so far").by(runs, more)
        return self.value(MADE, runs) < self.step.action.max_attempts if MADE in self.columns else True

    def stop(self, runs: Runs, has_failed: bool) -> Runs:
        """`has_failed` if the lead gives up the step, and their last try was no success."""
        if runs and has_failed:
            runs.note((NO_SUCCESS, self.step.name), self.value(HISTORY, runs) == NO_SUCCESS_YET)
        for column in self.columns.values() if runs else ():
            runs[column] = 0
        return runs


def spend_frames(step: Step, runs: Runs) -> None:
    if step.frames:
        runs.note((FRAMES_SPENT, step.name), step.frames)
        if runs.keeps(FRAMES):
            Change(FRAMES, "+=", Bound(step.frames, f"{step.key}.frames"), ANY_NUMBER, "").by(
                runs, step.frames
            )


def follow(step: Step, lead: int, degree: int, is_assisted: Values, tries: TriesAtStep, runs: Runs) -> Runs:
    """The action's effects, then the step's changes, then the row's."""
    row = step.rows[lead, degree]
    runs.tell("row", lead, row.text)
    for harm in row.harms:
        if harm.changes or runs.keeps(harm.total.column):
            built_in = {ASSISTED: is_assisted, AFTER_SUCCESS: tries.value(HISTORY, runs) == SUCCESS_JUST_NOW}
            when, unless = (
                built_in.get(harm.effect.when or "", True),
                built_in.get(harm.effect.unless or "", False),
            )
            due, spared = runs.split(harm.holds.holds(runs) & when & np.logical_not(unless))
            runs = runs.joined([spared, *_harmed(step, harm, lead, due)]).merged()
    return _changed(step, row.changes, runs)


def _changed(step: Step, changes: list[Change], runs: Runs) -> Runs:
    for place, change in enumerate(changes):
        spends = (FRAMES_SPENT, step.name) if change.column == FRAMES else None
        if spends:
            runs.note(spends, -runs[FRAMES])
        runs = change.made(runs.merged() if place and change.amount.rolls else runs)
        if spends:
            runs.note(spends, runs[FRAMES])
    return runs


def _harmed(step: Step, harm: Harm, lead: int, runs: Runs) -> Iterator[Runs]:
    if harm.save and runs:
        # Someone whom an earlier effect has left with no score has no modifier to save with.
        helpless, saving = runs.split(harm.too_low.holds(runs))
        unsaved = [helpless]
        for team, group in harm.save.among({lead: True}, saving):
            group.tell("save", team, harm.effect)
            for degree, rolled in group.by_degree(team.attempt, FAILS_OR_SUCCEEDS):
                if degree >= PLAIN_SUCCESS:
                    yield rolled
                else:
                    unsaved.append(rolled)
        runs = runs.joined(unsaved)
    for group, amount in harm.amount.rolled(runs):
        group[AMOUNT] = amount
        hit, missed = group.split(np.greater(amount, 0))
        if hit and hit.keeps(harm.total.column):
            harm.total.by(hit, hit[AMOUNT])
        after = group.joined([missed, _changed(step, harm.changes, hit) if hit else hit])
        after[AMOUNT] = 0
        yield after
