"""An action repeated until it ends."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..base import inputs, limits
from ..base.words import aligned, counted, percent
from ..chance.degrees import DEGREES
from ..chance.distribution import Distribution
from ..chance.intervals import around_chance
from ..chance.metrics import ATTEMPTS, FRAMES, SUCCEEDED, UNRESOLVED, Metric
from ..checks import dead_ends
from ..checks.check import Check, resolve
from ..checks.consequences import FIRST_SUCCESS, MAX_ATTEMPTS, retries_of
from ..checks.options import Options, asks_who
from ..checks.retries import UNTRIED
from ..checks.rollers import Participant
from ..checks.situation import Situation
from ..engines import exact, sampled
from ..engines.sampling import Sampling
from ..engines.steps import CUT_OFF, OVER
from ..rules import RulesLike
from .answer import Answer

if TYPE_CHECKING:
    import pandas as pd


class PlayOut(Answer):
    """How an action ends, and what it costs. Get one from `play_out`, and print it.

    `by_attempt()` gives the chance to be done by each attempt, which `plots.attempts`
    draws. `explain()` says who rolls what, `interval(name)` says how far off a sampled
    figure may be, and `to_dict()` is ready for JSON.

    Attributes:
        succeeded: The chance of at least one success, from 0 to 1.
        unresolved: The chance that it was still going after `max_attempts`.
        endings: The chance of ending on each degree, and of being unresolved.
        attempts: The `Distribution` of the number of tries. Likewise `frames`.
        effects: The `Distribution` of each effect's total, by name.
        figures: The two chances and every average, by name.
        never_succeeds: Whether no number of tries would bring a success.
        cut_off: Whether some tries were still going at `max_attempts`, so that every
            figure covers only those so far.
        warnings: What a reader must know to trust the figures.
        trials: How many trials were rolled, with `seed`, or None if it is exact.

    Example:
        >>> import spacer_stats as ss
        >>> door = ss.play_out("force_open", 14, size=1, difficulty=15)
        >>> round(door.attempts.mean, 2), round(door.effects["bludgeoning"].mean, 2)
        (1.81, 0.65)
    """

    def __init__(
        self,
        check: Check,
        difficulty: int | None,
        sampling: Sampling | None,
        max_attempts: int,
        most_states: int = limits.STATES,
    ) -> None:
        super().__init__(check, difficulty, sampling)
        self.max_attempts = max_attempts
        self._retries = retries_of(check, difficulty)
        start = {UNTRIED: 1}
        if sampling:
            self._walk = sampled.walk(self._retries, start, max_attempts, sampling)
        else:
            self._walk = exact.walk(self._retries, start, max_attempts, most_states)
        self.cut_off = self._walk.cut_off
        self.succeeded = self._walk.chance(FIRST_SUCCESS)
        self.unresolved = self._walk.chance(CUT_OFF)
        self.figures = self._figures()

    def _figures(self) -> dict[str, float]:
        action = self._check.situation.action
        last_turns = enumerate(self._walk.last_turn, 1)
        attempts = sum(attempt * chance for attempt, chance in last_turns)
        figures = {
            "succeeded": self.succeeded,
            "unresolved": self.unresolved,
            "attempts": attempts,
            "frames": attempts * action.frames,
        }
        figures.update(zip(action.effect_names, self._walk.means, strict=True))
        return figures

    def exactly(self) -> "PlayOut":
        """The same question, with no sampling."""
        return PlayOut(
            self._check, self.difficulty, sampling=None, max_attempts=self.max_attempts
        )

    @property
    def never_succeeds(self) -> bool:
        """Whether no number of attempts would bring a success.

        It follows from the dice, and not from a sample.
        """
        return dead_ends.never_succeeds(self._retries)

    @property
    def endings(self) -> dict[str, float]:
        """The chance of ending on each degree, or unresolved. They sum to 1."""
        endings = {degree: self._walk.chance(degree) for degree in DEGREES}
        endings["unresolved"] = self.unresolved
        return endings

    @cached_property
    def attempts(self) -> Distribution:
        """How many tries it takes."""
        return self._per_attempt("attempts", cost=1)

    @cached_property
    def frames(self) -> Distribution:
        """The frames spent on attempts."""
        return self._per_attempt("frames", cost=self._check.situation.action.frames)

    def _per_attempt(self, name: str, cost: int) -> Distribution:
        if cost:
            last_turns = enumerate(self._walk.last_turn, 1)
            weights = {attempt * cost: chance for attempt, chance in last_turns}
        else:
            weights = {0: 1}
        return Distribution.of(name, weights, self.trials, self.cut_off, self.caption)

    def interval(self, name: str = "succeeded") -> tuple[float, float]:
        """The 95% interval of `succeeded`, of an ending, or of an average.

        The true figure very likely lies in it. An exact figure is its own interval.
        """
        chances = {"succeeded": self.succeeded, **self.endings}
        name = inputs.named(name, [*chances, *self.figures], "figure")
        if name in chances:
            return around_chance(chances[name], self.trials)
        if name == "attempts":
            return self.attempts.interval()
        if name == "frames":
            return self.frames.interval()
        return self.effects[name].interval()

    def by_attempt(self) -> "pd.DataFrame":
        """The chance that it is `done`, and has `succeeded`, by each `attempt`."""
        from .table import table_of

        done = self._walk.by_turn(OVER).cumsum()
        succeeded = self._walk.by_turn(FIRST_SUCCESS).cumsum()
        attempts = {"attempt": np.arange(1, len(done) + 1)}
        chances = {"done": np.minimum(done, 1), "succeeded": np.minimum(succeeded, 1)}
        table = table_of(map(Metric, chances), attempts, chances)
        return table[["attempt", "done", "succeeded"]]

    @property
    def warnings(self) -> list[str]:
        """Sentences that say if it can never succeed, and if it was cut off."""
        warnings = []
        if self.never_succeeds:
            warnings.append("It can never succeed, however often it is tried.")
        if self.cut_off:
            attempts = counted(self.max_attempts, "attempt")
            warnings.append(
                f"Cut off after {attempts} with {percent(self.unresolved)} unresolved, "
                "so the figures cover only those attempts."
            )
        return warnings

    def _as_dict(self) -> dict[str, object]:
        chances = {"succeeded": self.succeeded, "unresolved": self.unresolved}
        return {
            **chances,
            "cut_off": self.cut_off,
            "never_succeeds": self.never_succeeds,
            "warnings": self.warnings,
            **self._means({"attempts": self.attempts, "frames": self.frames}),
            "endings": self.endings,
            "intervals": self._intervals(chances),
        }

    def _as_lines(self) -> list[str]:
        # What can never succeed has not merely failed so far, so it gets no "at least".
        succeeded = SUCCEEDED._replace(is_played=not self.never_succeeds)
        rows = [self._row(succeeded, self.succeeded)]
        endings = self.endings
        for degree in reversed(DEGREES):
            if endings[degree]:
                label = f"ends on a {self.rules.degree_title(degree)}"
                rows.append(self._row(Metric(degree), endings[degree], label))
        if self.cut_off:
            rows.append(self._row(UNRESOLVED, self.unresolved))
        rows.append(self._row(ATTEMPTS, self.figures["attempts"]))
        rows.append(self._row(FRAMES, self.figures["frames"]))
        rows += self._effect_rows()
        return self.warnings + aligned(rows)


@asks_who
def play_out(
    action: str,
    who: Participant,
    *,
    difficulty: int | str | None = None,
    helpers: Iterable[Participant] = (),
    opponent: Participant | None = None,
    max_attempts: int = MAX_ATTEMPTS,
    rules: RulesLike = None,
    trials: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    **options: Any,
) -> PlayOut:
    """Repeat an action for as long as its rules say to roll again.

    Each attempt is made with the scores that earlier effects have left. It is exact
    unless you give `trials` or `precision`.

    Args:
        action: An action, such as "lift", or a statistic for a plain check.
        who: Whoever leads: a score, or a `Character`.
        difficulty: A number, or a name from the rules such as "red".
        helpers: A list of scores or characters who help.
        opponent: A score or a character whose roll is the difficulty.
        max_attempts: The most tries to follow. What goes on longer is `unresolved`.
        rules: A shipped name such as "srd5", a rules file, or loaded `Rules`.
        trials: Roll this many trials, in place of working out every outcome.
        precision: In place of `trials`, how far off a chance may be, such as 0.001.
        seed: A number that gives the same dice again.
        threads: How many cores may roll. By default all of them, up to 4.
        **options: As for `odds`: bonus, advantage, disadvantage, conditions, size,
            statistic, opponent_statistic and helpers_roll.

    Returns:
        A `PlayOut`: how it ends, how many tries it takes, and what those cost.

    Example:
        >>> import spacer_stats as ss
        >>> climb = ss.play_out("pull_up", 14, difficulty=15)
        >>> round(climb.effects["fell"].mean, 2)
        0.29
    """
    situation = Situation(action, rules, Options.of(options))
    check, number = resolve(situation, who, helpers, opponent, difficulty)
    sampling = Sampling.asked(trials, precision, seed, threads)
    return PlayOut(check, number, sampling, attempts_allowed(max_attempts))


def attempts_allowed(max_attempts: object) -> int:
    return inputs.whole(max_attempts, "max_attempts", 1, limits.ATTEMPTS)
