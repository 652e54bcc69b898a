"""What the results of odds and play_out share: their question, and how they read."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from ..base.words import IN_BRACKETS, Readable, printable, spoken
from ..chance.degrees import CRITICALS
from ..chance.distribution import Distribution
from ..chance.metrics import AVERAGE, Metric
from ..chance.titles import helper_words
from ..checks import explanation
from ..checks.check import Check
from ..checks.consequences import effect_metrics
from ..checks.rulings import crit_reading, reading_words
from ..engines.sampling import Sampling
from ..engines.steps import Walk
from .by_name import ByName
from .method import method_words

MOST_DECIMALS = 5


class Effects(Readable, ByName):
    """Those of one action, which print as a summary of each."""

    def lines(self) -> list[str]:
        summaries = [effect.lines()[0] for effect in self.values()]
        return summaries or ["No effects."]


class Answer(Readable):
    _walk: Walk
    cut_off = False

    def __init__(
        self, check: Check, difficulty: int | None, sampling: Sampling | None
    ) -> None:
        self._check = check
        self._sampling = sampling
        self.action = check.situation.key
        self.rules = check.situation.general_rules
        self.difficulty = difficulty
        self.trials = sampling.trials if sampling else None
        self.seed = sampling.seed if sampling else None

    @cached_property
    def effects(self) -> Effects:
        """The `Distribution` of each of the action's effects, by name.

        Any other effect of the rules' is 0.
        """
        return Effects(
            "effect",
            self._effect,
            shown=self._check.situation.action.effect_names,
            others=self.rules.effect_names,
        )

    def _effect(self, name: str) -> Distribution:
        own = self._check.situation.action.effect_names
        weights = self._walk.totals(own.index(name)) if name in own else {0: 1}
        return Distribution.of(name, weights, self.trials, self.cut_off, self.caption)

    @property
    def title(self) -> str:
        """The question, in a line."""
        return explanation.headline(self._check, self.difficulty)

    @property
    def _criticals(self) -> str:
        return crit_reading(self._check.situation.rules)

    @property
    def method(self) -> str:
        """The rules, how they read criticals, and whether the figures are exact."""
        is_titled = any(name in self.rules.chance_titles for name in CRITICALS)
        label = "Degrees" if is_titled else "Criticals"
        reading = reading_words(self._criticals)
        how = method_words(self._sampling)
        return f"Rules: {self.rules.name}. {label}: {reading}. {how}"

    @property
    def footnote(self) -> str:
        """For a chart, which shows no criticals."""
        helpers = helper_words(explanation.team_words(self._check.helpers))
        how = method_words(self._sampling)
        return f"Helpers: {helpers}. Rules: {self.rules.name}. {how}"

    @property
    def caption(self) -> str:
        """The title and the footnote."""
        return f"{self.title}. {self.footnote}"

    def explain(self) -> str:
        """Who rolls what against what, and the rulings used."""
        explained = explanation.explain(self._check, self.difficulty)
        lines = [self.title, self.method, "", *explained]
        return printable("\n".join(lines))

    def to_dict(self) -> dict[str, Any]:
        """The question and its figures, ready for JSON."""
        return {
            "question": self.title,
            "action": self.action,
            "difficulty": self.difficulty,
            "rules": self.rules.name,
            "criticals": self._criticals,
            "trials": self.trials,
            "seed": self.seed,
            **self._as_dict(),
            "effects": self._means(self.effects),
        }

    def lines(self) -> list[str]:
        """What it prints."""
        method = self.method
        if self.trials:
            method += f" {IN_BRACKETS}"
        return [self.title, *self._as_lines(), method]

    def _as_dict(self) -> dict[str, object]:
        raise NotImplementedError

    def _as_lines(self) -> list[str]:
        raise NotImplementedError

    def interval(self, name: str) -> tuple[float, float]:
        raise NotImplementedError

    def _row(self, metric: Metric, value: float, label: str = "") -> list[str]:
        """A label, a figure and, if it was sampled, its interval."""
        decimals = 2
        interval = ""
        if self.trials:
            low, high = self.interval(metric.name)
            decimals = _decimals_to_differ(metric, low, high)
            low_words = metric.show(low, decimals)
            high_words = metric.show(high, decimals)
            interval = f"({low_words} to {high_words})"
        figure = metric.show(value, decimals, self.cut_off)
        if metric.unit == AVERAGE:
            figure += " on average"
        return [label or spoken(metric.name), figure, interval]

    def _effect_rows(self) -> list[list[str]]:
        metrics = effect_metrics(self.rules, self._check.situation.action)
        if not metrics:
            return []  # and `Odds` need not walk at all
        return [
            self._row(metric, mean)
            for metric, mean in zip(metrics, self._walk.means, strict=True)
        ]

    def _means(self, distributions: Mapping[str, Distribution]) -> dict[str, object]:
        return {
            name: {
                "mean": each.mean,
                "std": each.std,
                "interval": each.interval() if self.trials else None,
            }
            for name, each in distributions.items()
        }

    def _intervals(self, chances: Mapping[str, float]) -> dict[str, object] | None:
        if not self.trials:
            return None
        return {name: self.interval(name) for name in chances}


def _decimals_to_differ(metric: Metric, low: float, high: float) -> int:
    for decimals in range(2, MOST_DECIMALS):
        if metric.show(low, decimals) != metric.show(high, decimals):
            return decimals
    return MOST_DECIMALS
