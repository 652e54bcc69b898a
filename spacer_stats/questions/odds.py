"""The odds of one attempt."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from ..base import inputs
from ..base.errors import SpacerError
from ..base.words import aligned, spoken
from ..chance.curves import NO_ROLL, ON_CURVE, Curve
from ..chance.degrees import CRITICALS, DEGREES
from ..chance.distribution import Distribution
from ..chance.intervals import around_chance
from ..chance.metrics import CHANCES, CURVE
from ..checks.check import Check, resolve
from ..checks.consequences import Aftermath, retries_of
from ..checks.options import Options, asks_who
from ..checks.rollers import Participant
from ..checks.situation import Situation
from ..engines import exact, sampled
from ..engines.sampling import Sampling
from ..engines.steps import Walk
from ..rules import RulesLike
from .answer import Answer


class Odds(Answer):
    """The chances of one attempt. Get one from `odds`, and print it for a summary.

    `explain()` says who rolls what, `interval(name)` says how far off a sampled figure
    may be, and `to_dict()` is ready for JSON. `plots.distribution` draws its total.

    Attributes:
        success: The chance of a success, critical or not, from 0 to 1.
        failure: The chance of a failure, critical or not.
        critical_success: The chance of that alone. Likewise `critical_failure`.
        degrees: A dict of the chances of the four degrees, the worst first. Here
            "success" and "failure" leave out their criticals, so the four sum to 1.
        total: The `Distribution` of the team's total, less any opponent's roll. There
            is none if nothing is rolled, or if everyone rolls alone.
        needed: What that total must reach.
        effects: The `Distribution` of each effect of this one try, by name.
        is_rolled: False if it succeeds with no roll.
        trials: How many trials were rolled, with `seed`, or None if it is exact.

    Example:
        >>> import spacer_stats as ss
        >>> check = ss.odds("cool", 14, difficulty=15)
        >>> round(check.success, 3), check.needed, round(check.total.mean, 1)
        (0.475, 15, 14.0)
    """

    def __init__(
        self, check: Check, difficulty: int | None, sampling: Sampling | None
    ) -> None:
        super().__init__(check, difficulty, sampling)
        self._attempt = check.attempt(difficulty)
        self.is_rolled = self._attempt.is_rolled
        self._curve = _curve_of(check, sampling) if self.is_rolled else None
        row = self._curve.row(self._attempt.needed) if self._curve else NO_ROLL
        self._chances = dict(zip(ON_CURVE, row, strict=True))
        self.success = self._chances["success"]
        self.failure = self._chances["failure"]
        self.critical_success = self._chances["critical_success"]
        self.critical_failure = self._chances["critical_failure"]
        self.degrees = dict(zip(DEGREES, row[:4], strict=True))

    def interval(self, name: str = "success") -> tuple[float, float]:
        """The 95% interval of a chance, or of an effect's mean.

        The true figure very likely lies in it. An exact figure is its own interval.
        """
        name = inputs.named(name, [*ON_CURVE, *self.effects], "figure")
        if name in ON_CURVE:
            return around_chance(self._chances[name], self.trials)
        return self.effects[name].interval()

    @cached_property
    def _walk(self) -> Walk:  # type: ignore[override]
        """The effects come from the same trials as the degrees."""
        retries = retries_of(self._check, self.difficulty)
        step = Aftermath(retries, len(self.effects))
        start = dict(enumerate(self.degrees.values()))
        if self._sampling:
            return sampled.walk(step, start, 1, self._sampling)
        return exact.walk(step, start, 1)

    @property
    def has_naturals(self) -> bool:
        """Whether the base die's face can change the degree, as a natural 20 may."""
        return self._check.situation.rules.natural_reading != "ignore"

    @property
    def needed(self) -> int:
        """What `total` must reach: the difficulty, raised for the helpers."""
        return self._check.target(self.difficulty)

    @property
    def total(self) -> Distribution:
        """The team's total, less the opponent's roll if there is one."""
        histogram = self._curve.histogram if self._curve else None
        if not histogram:
            reason = "everyone rolls alone" if self._curve else "nothing is rolled"
            raise SpacerError(f"This check has no single total, because {reason}.")
        # The engines leave out the flat numbers, and lower what is needed instead.
        flat = self.needed - self._attempt.needed
        by_total = histogram.weights.sum(axis=0).tolist()
        weights = dict(enumerate(by_total, histogram.lowest + flat))
        name = "total"
        if self._check.opponent:
            name += f" less the opponent's {self._check.situation.opponents_result}"
        return Distribution.of(name, weights, self.trials, caption=self.caption)

    def _as_dict(self) -> dict[str, object]:
        chances = {each.name: self._chances[each.name] for each in CHANCES}
        return {
            **chances,
            "degrees": self.degrees,
            "intervals": self._intervals(chances),
        }

    def _as_lines(self) -> list[str]:
        situation = self._check.situation
        rows = []
        for name in ("success", "critical_success", "failure", "critical_failure"):
            label = situation.rules.chance_titles.get(name, spoken(name))
            if name in CRITICALS:
                if name not in situation.rules.critical_degrees:
                    continue
                label = f"  {label}"
            rows.append(self._row(CURVE[name], self._chances[name], label))
        lines = aligned(rows + self._effect_rows())
        if self.failure and situation.action.retries_failure:
            lines.append("This is the first try. Play it out to count the retries too.")
        return lines


def _curve_of(check: Check, sampling: Sampling | None) -> Curve:
    if not sampling:
        return exact.curve(check.contest)
    with sampled.curves([check.contest], sampling) as curves:
        (curve,) = curves
    return curve


@asks_who
def odds(
    action: str,
    who: Participant,
    *,
    difficulty: int | str | None = None,
    helpers: Iterable[Participant] = (),
    opponent: Participant | None = None,
    rules: RulesLike = None,
    trials: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    **options: Any,
) -> Odds:
    """The chances of one attempt at an action, or at a plain check of a statistic.

    It is exact unless you give `trials` or `precision`.

    Args:
        action: An action, such as "lift", or a statistic for a plain check.
        who: Whoever leads: a `Character`, or a number, which means that score in every
            statistic.
        difficulty: A number, or a name from the rules such as "red".
        helpers: A list of scores or characters who help.
        opponent: A score or a character whose roll is the difficulty.
        rules: A shipped name such as "srd5", a rules file, or loaded `Rules`.
        trials: Roll this many trials, in place of working out every outcome.
        precision: In place of `trials`, how far off a chance may be, such as 0.001.
        seed: A number that gives the same dice again.
        threads: How many cores may roll. By default all of them, up to 4.
        **options: Any of these:
            bonus: A number or dice, such as "d4", for whoever leads.
            advantage, disadvantage: True keeps the higher, or the lower, of two base
                rolls.
            conditions: A list of conditions, added to the lead's own.
            size: A size in place of the lead's own.
            statistic: Which to roll, where the action has a choice.
            opponent_statistic: What the opponent rolls, such as "ranged".
            helpers_roll: Another action for the helpers to roll, or a list with one
                for each, in which None means the usual.

    Returns:
        An `Odds`. Print it, or ask for its `success` or to `explain()` it.

    Example:
        >>> import spacer_stats as ss
        >>> check = ss.odds("cool", 16, helpers=[14, 12], difficulty=15)
        >>> round(check.success, 3), round(check.critical_failure, 3)
        (0.755, 0.077)
    """
    situation = Situation(action, rules, Options.of(options))
    check, number = resolve(situation, who, helpers, opponent, difficulty)
    sampling = Sampling.asked(trials, precision, seed, threads)
    return Odds(check, number, sampling)
