"""Best play for a person: a few rules, their price, and the table behind them."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ..base.words import Readable, apart, percent, whole_percent
from ..engines.exact.boxes import MOST_LOST, RuleFinder
from .best_play import AS_GOOD, BestPlay
from .plan_price import Fates, fates_of, price_in_words
from .plan_words import as_a_choice, habit_in_words, occasions_of, sentence_of
from .scene_figures import SceneFigures

if TYPE_CHECKING:
    import pandas as pd


class Rule(NamedTuple):
    """`times` is how often it overrules the habit in a run, on average."""

    text: str
    times: float

    def __str__(self) -> str:
        return self.text


class Price(NamedTuple):
    by_rules: Fates
    by_habit: Fates


class Plan(Readable):
    """What the players choose under best play. Print it for the rules in words.

    Its figures are exact, even if the scene's result is sampled.

    Attributes:
        best: The chance of success with best play.
        habit: The chance of success by habit.
        gain: The gap between those two.
        rules: Up to six, each with its `text` and the `times` a run that it overrules
            the habit, the most first.
        success: The chance of success by those rules alone.
        captured: Their share of the gain.
        by_rules, by_habit: Each has `endings`, `unresolved` and who is `out`.
        table: Every choice that best play makes.
    """

    def __init__(self, best: BestPlay) -> None:
        self._best = best
        advice = [
            tuple(as_a_choice(each).advice for each in lot)
            for lot in best.solution.lots
        ]
        finder = RuleFinder(best.solution, advice, best.max_attempts)
        self._habit = finder.habit
        # The search stops where best play has no more to gain, and habit may go on.
        self._habit_in_full = None
        if finder.habit.lost > MOST_LOST:
            self._habit_in_full = SceneFigures(best.scene, None, best.max_attempts)
        self.best = best.success
        self.habit = (self._habit_in_full or finder.habit).success
        gain = self.best - self.habit
        self.gain = gain if gain > AS_GOOD else 0.0
        occasions = occasions_of(best) if self.gain else []
        boxes, self._followed = finder.rules(
            occasions, self.habit, self.best, best.visits
        )
        rules = [
            Rule(sentence_of(box), finder.times(box, self._followed)) for box in boxes
        ]
        self.rules = sorted(rules, key=lambda rule: -rule.times)
        self.success = self._followed.success if rules else self.habit
        self.captured = 1.0
        if self.gain:
            self.captured = min((self.success - self.habit) / self.gain, 1.0)

    @property
    def by_rules(self) -> Fates:
        return self._price.by_rules

    @property
    def by_habit(self) -> Fates:
        return self._price.by_habit

    @cached_property
    def _price(self) -> Price:
        by_rules, by_habit = fates_of(self._best, [self._followed, self._habit])
        if played := self._habit_in_full:
            by_habit = Fates(played.endings, played.unresolved, played.out)
        return Price(by_rules if self.rules else by_habit, by_habit)

    @cached_property
    def table(self) -> "pd.DataFrame":
        """Each state with a choice that best play comes to, the likeliest first.

        A row has the `step`, any settled `lead`, the values, the `choice` and the
        `habit`, the average `visits`, the chance of `success` from there, and the
        `gain` over taking the habit this once.
        """
        from .plan_table import table_of_choices

        return table_of_choices(self._best)

    # As text.

    @property
    def summary(self) -> str:
        if not self.gain:
            return (
                "No choices do better than habit, "
                f"which succeeds {percent(self.habit)} of the time."
            )
        best, habit = apart(self.best, self.habit)
        return f"Best play succeeds {best} of the time, and habit {habit}."

    def lines(self) -> list[str]:
        rules = [f"  {rule}" for rule in self.rules]
        return [self.summary, *rules, *self._closing_lines()]

    def _closing_lines(self) -> list[str]:
        """What to do without a rule, what the rules achieve, and at what price."""
        if not self.gain:
            return []
        if not self.rules:
            return [
                "We found no simple rules that gain much. "
                "The plan's table has every choice."
            ]
        return [
            habit_in_words(self._best),
            f"That succeeds {percent(self.success)} of the time, which is "
            f"{whole_percent(round(self.captured, 9))} of the gain.",
            *price_in_words(self._best.scene, self.by_rules, self.by_habit),
        ]
