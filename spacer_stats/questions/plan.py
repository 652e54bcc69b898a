"""Best play for a person: a few rules, and the whole table behind them."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..base.words import Readable, apart, listed, number, percent, spoken, whole_percent
from ..chance.metrics import AVERAGE, POINTS, Metric
from ..engines.runs import NOBODY, Column, Place
from ..scenes.consequences import HISTORY, MADE
from ..scenes.play import ATTEMPTS_MADE, TRYING
from ..scenes.schema import BEST
from ..scenes.teams import HARDER_BY, RAISED_BY, Crew
from .best_play import AS_GOOD, BestPlay
from .plan_rules import Box, RuleFinder

if TYPE_CHECKING:
    import pandas as pd

OWN_VALUES = {
    HARDER_BY: "the retries' penalty",
    RAISED_BY: "the retries' added difficulty",
    MADE: "the number of tries so far",
    HISTORY: "the last success (0 none, 1 earlier, 2 just now)",
    ATTEMPTS_MADE.name: "the number of attempts so far",
}
FIGURES = (Metric("visits", AVERAGE), Metric("success"), Metric("gain", POINTS))


class Rule(NamedTuple):
    """`times` is how often it overrules the habit in a run, on average."""

    text: str
    times: float

    def __str__(self) -> str:
        times = "once" if number(self.times) == "1" else f"{number(self.times)} times"
        return f"{self.text} On average that overrules the habit {times} a run."


class Plan(Readable):
    """`best` and `habit` are the chances of success, and `success` is the chance by `rules` alone."""

    def __init__(self, best: BestPlay) -> None:
        self._best, self._play, finder = best, best.scene.play, RuleFinder(best)
        boxes, found = finder.rules(), best.solution.decisions
        self.success, visits = finder.played(boxes)
        self.best, self.habit = best.success, finder.habit
        self.gain = gain if (gain := self.best - self.habit) > AS_GOOD else 0.0
        self.captured = min((self.success - self.habit) / self.gain, 1.0) if self.gain else 1.0
        overruled = (np.setdiff1d(finder.taken(box), found.first) for box in boxes)
        times = [float(visits[found.owner[each]].sum()) for each in overruled]
        self.rules = sorted(map(Rule, map(self._words, boxes), times), key=lambda rule: -rule.times)

    def _name(self, who: int) -> str:
        return self._play.party[who].name

    def _label(self, column: Column) -> str:
        return OWN_VALUES.get(column.name) or self._play.names.label(column)

    def _choice(self, choice: Any) -> str:
        if not isinstance(choice, Crew):
            return str(choice)
        helped = f"helped by {listed(map(self._name, choice.helpers))}" if choice.helpers else "alone"
        return f"{self._name(choice.lead)} {helped}"

    def _where(self, place: Place) -> str:
        step = self._play.steps[place.step]
        if place.lead == NOBODY or len(step.leads) == 1:
            return f"At {spoken(step.name)}" + ", on a first try" * bool(step.who == BEST and step.repeats)
        return f"At {spoken(step.name)}, when {self._name(place.lead)} tries{' again' * (step.who == BEST)}"

    def _words(self, rule: Box) -> str:
        choice, tests = rule.choice, []
        for column, (least, most) in rule.bounds.items():
            name = OWN_VALUES.get(column.name) or spoken(column.name)
            name = name if column.who == NOBODY else f"{self._name(column.who)}'s {name}"
            if not np.ptp(values := self._best.solution.states.columns[column][rule.states]):
                tests.append(f"{name} is {values[0]}")
            elif least is None or most is None:
                tests.append(f"{name} is {f'{least} or more' if most is None else f'below {most + 1}'}")
            else:
                tests.append(f"{name} is from {least} to {most}")
        what = f"send {self._choice(choice)}" if isinstance(choice, Crew) else f"choose {spoken(choice)}"
        return f"{self._where(rule.place)}, {what}{f' while {listed(tests)}' if tests else ''}."

    @property
    def summary(self) -> str:
        if not self.gain:
            return f"No choices do better than habit, which succeeds {percent(self.habit)} of the time."
        return "Best play succeeds {} of the time, and habit {}.".format(*apart(self.best, self.habit))

    @property
    def how_far(self) -> str:
        """What the rules achieve."""
        if not self.rules:
            return "We found no simple rules that gain much. The plan's table has every choice." * bool(
                self.gain
            )
        return (
            "Otherwise, or if that is not open, keep the habit: the first open choice, and the team "
            f"likeliest to succeed. That succeeds {percent(self.success)} of the time, which is "
            f"{whole_percent(round(self.captured, 9))} of the gain."
        )

    def lines(self) -> list[str]:
        return list(filter(None, [self.summary, *(f"  {rule}" for rule in self.rules), self.how_far]))

    @cached_property
    def table(self) -> "pd.DataFrame":
        """A row for each state with a choice that best play comes to, the likeliest first."""
        from .table import table_of

        best, visits = self._best.solution, self._best.visits
        found, places = best.decisions, list(best.states.places)
        states = np.flatnonzero((visits > 0) & (found.counts > 1))
        states = states[np.argsort(-visits[states].round(12), kind="stable")]
        chosen, habit, at = best.chosen[states], found.first[states], best.states.place[states]
        choices = np.array([self._choice(each[0]) if each else "" for each in best.choices], object)
        leads = ["" if each.lead == NOBODY else self._name(each.lead) for each in places]
        ours = {
            "step": np.array([each.step for each in places], object)[at],
            "lead": np.array(leads, object)[at],
            "choice": choices[found.choice[chosen]],
            "habit": choices[found.choice[habit]],
            "visits": visits[states],
            "success": best.worth[chosen],
            "gain": np.where(best.is_as_good[habit], 0, best.worth[chosen] - best.worth[habit]),
        }
        about = {"scene": self._best.scene.name, "rules": self._best.scene.rules.name}
        taken = (*ours, *about, "metrics", "trials", "seed", "criticals", "note")
        values = {
            f"value_{name}" if (name := self._label(column)) in taken else name: each[states]
            for column, each in best.states.columns.items()
            if column.name != TRYING and (column.who == NOBODY or column.name not in OWN_VALUES)
        }
        where = {name: ours.pop(name) for name in ("step", "lead")}
        return table_of(FIGURES, where, values, ours, about)
