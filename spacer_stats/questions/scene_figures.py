"""The figures of a scene that has been played: how it ends, who is out, and where."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import cache, cached_property
from typing import TYPE_CHECKING

from ..base import inputs
from ..base.files import blaming
from ..chance.distribution import Distribution
from ..chance.intervals import Measured, around_chance
from ..chance.metrics import AVERAGE, CHANCE, Metric
from ..engines.program.interpreter import HABIT_POLICY, Policy
from ..engines.program.nodes import End
from ..engines.program.program import Program
from ..engines.runs import NOBODY, VALUE, Column, Outcome
from ..engines.sampled.scenes import Sample
from ..engines.sampling import Sampling
from ..scenes.effects import effect_total
from ..scenes.events import (
    Attempted,
    CleanSuccess,
    EndedOut,
    FrameSpent,
    GaveUp,
    Reached,
    WentOut,
)
from ..scenes.keywords import BEST, EACH, HABIT, TOGETHER
from ..scenes.scene import Scene
from ..scenes.steps import Step
from ..scenes.values import FRAMES
from .by_name import ByName

if TYPE_CHECKING:
    import pandas as pd

    from .best_play import BestPlay

# An ending must not take the place of one of these columns.
OWN_COLUMNS = (
    *("success", "clean_success", "unresolved", "attempts", "frames", "off_by"),
    *("step", "reached", "left_without_success"),
    *("scene", "rules", "criticals", "metrics", "trials", "seed", "note"),
)
# As an ending: still going after the last attempt.
UNRESOLVED = ""


class SceneFigures:
    """`success` is the good endings together, and `clean_success` the same with nobody
    out.
    """

    def __init__(
        self,
        scene: Scene,
        sampling: Sampling | None,
        max_attempts: int,
        play: str = HABIT,
    ) -> None:
        self.rules = scene.rules
        self.play = inputs.named(play, (HABIT, BEST), "way to play")
        self.max_attempts = max_attempts
        self.trials = sampling.trials if sampling else None
        self.seed = sampling.seed if sampling else None
        self.sampling = sampling
        self.is_exact = sampling is None
        with blaming(scene.path):
            self._play(scene)
        self._totals = cache(self._totals_of)

    def _play(self, scene: Scene) -> None:
        """Again and again, for as long as a fight turns out to need more foes."""
        self.best: BestPlay | None = None
        if self.play == BEST and scene.script.has_choices:
            self.best = best_play(scene, self.max_attempts)
            scene = self.best.scene
        self.scene = scene
        self._script = scene.script
        self._program = self.best.program if self.best else scene.script.program
        self._policy: Policy = self.best.policy if self.best else HABIT_POLICY
        self._outcome = _outcome(
            self._program, self._policy, self.max_attempts, self.sampling
        )
        roomier = scene.with_room_for(self._outcome.places, self._program)
        if roomier is not scene:
            self._play(roomier)

    @property
    def caption(self) -> str:
        """For a distribution's chart."""
        raise NotImplementedError

    @property
    def moves(self) -> int:
        """A measure of the work that an exact answer took."""
        return self._outcome.moves

    # How it ends.

    @cached_property
    def endings(self) -> dict[str, float]:
        return {name: self._chance_of([name]) for name in self.scene.endings}

    @cached_property
    def success(self) -> float:
        return self._chance_of(
            [name for name, is_good in self.scene.endings.items() if is_good]
        )

    @property
    def measured(self) -> Measured:
        """Its success."""
        return Measured(self.success, self.trials)

    @property
    def clean_success(self) -> float:
        return min(self._settled(self.count(CleanSuccess())), self.success)

    @property
    def unresolved(self) -> float:
        return self._chance_of([UNRESOLVED])

    @property
    def cut_off(self) -> bool:
        return self.unresolved > 0

    @cached_property
    def out(self) -> dict[str, float]:
        return {
            each.name: self._settled(self.count(EndedOut(who)))
            for who, each in enumerate(self.scene.party)
        }

    @cached_property
    def stuck(self) -> dict[tuple[str, str], float]:
        return {
            (end.where, end.cause): self._settled(chance)
            for end, chance in self._ends.items()
            if end.cause
        }

    def ends_at(self, step: str, ending: str) -> float:
        """The chance of that ending at that step.

        What is unresolved has an empty name.
        """
        chances = [
            each
            for end, each in self._ends.items()
            if (end.where, end.ending) == (step, ending)
        ]
        return self._settled(sum(chances, 0.0))

    @cached_property
    def _ends(self) -> dict[End, float]:
        ends: dict[End, float] = defaultdict(float)
        for place, chance in self._outcome.places.items():
            node = self._program.graph.nodes[place.at]
            ends[
                node
                if isinstance(node, End)
                else End(self._program.whole.where(place), UNRESOLVED)
            ] += chance
        return ends

    def _chance_of(self, endings: list[str]) -> float:
        return self._settled(
            sum(
                (chance for end, chance in self._ends.items() if end.ending in endings),
                0.0,
            )
        )

    def _settled(self, chance: float) -> float:
        """Over many states, rounding errors add up.

        What lacks no more than the whole does is certain.
        """
        lost = abs(1 - sum(self._ends.values()))
        return 1.0 if chance >= 1 - 2 * lost else chance

    def count(self, event: Hashable) -> float:
        """How often it comes in a run, on average."""
        return self._outcome.events.get(event, 0.0)

    @cached_property
    def details(self) -> Mapping[Hashable, float]:
        """The counts of all events, from a second play."""
        return self._outcome.details()

    # The values at the end.

    @cached_property
    def values(self) -> Mapping[str, Distribution]:
        """It lists frames, the counters, the tracks and whatever else can change."""
        names = self._script.names
        columns = names.by_label
        shown = [
            label
            for label, column in columns.items()
            if column.who == NOBODY
            or column in names.changing
            or column.name in self.scene.file.tracks
        ]

        def distribution(name: str) -> Distribution:
            return self._distribution(name, columns[name])

        return ByName("value", distribution, shown=shown, others=columns)

    @cached_property
    def effects(self) -> Mapping[str, Distribution]:
        def distribution(name: str) -> Distribution:
            return self._distribution(name, effect_total(name))

        own = self._script.effects
        return ByName("effect", distribution, shown=own, others=self.rules.effect_names)

    def value_means(self) -> dict[str, float]:
        """The mean of each of `values`, which is far quicker than its distribution."""
        columns = self._script.names.by_label
        return {name: self._mean(columns[name]) for name in self.values}

    def effect_means(self) -> dict[str, float]:
        return {name: self._mean(effect_total(name)) for name in self.effects}

    def by_frame(self) -> "pd.DataFrame":
        """The chance that the scene is `done`, and that it has `succeeded`, within each
        number of frames.
        """
        import pandas as pd

        from .table import table_of

        at_each = pd.DataFrame(dict(self._totals(FRAMES)), dtype=float).reindex(
            columns=[UNRESOLVED, *self.endings]
        )
        so_far = at_each.fillna(0).sort_index().cumsum()
        good = [name for name, is_good in self.scene.endings.items() if is_good]
        chances = {
            "done": so_far[list(self.endings)].sum(axis=1).clip(upper=1).to_numpy(),
            "succeeded": so_far[good].sum(axis=1).clip(upper=1).to_numpy(),
        }
        table = table_of(
            map(Metric, chances), {"frames": so_far.index.to_numpy()}, chances
        )
        return table[["frames", *chances]]

    def _is_constant(self, column: Column) -> bool:
        return column not in self._program.written

    def _totals_of(self, column: Column) -> Mapping[str, Mapping[int, float]]:
        if self._is_constant(column):
            value = self._program.starting.get(column, 0)
            endings = self.endings | {UNRESOLVED: self.unresolved}
            return {name: {value: chance} for name, chance in endings.items()}
        with blaming(self.scene.path):
            return self._outcome.totals(column)

    def _distribution(self, name: str, column: Column) -> Distribution:
        weights: dict[int, float] = defaultdict(float)
        for totals in self._totals(column).values():
            for value, chance in totals.items():
                weights[value] += chance
        found = Distribution.of(name, weights, self.trials, self.cut_off, self.caption)
        # Frames and effects only add up, but a change that the designer wrote may move
        # a value either way.
        is_changed = any(
            column in change.writes for change in self._program.changes if change.labels
        )
        return replace(found, can_fall=is_changed and column.kind == VALUE)

    def _mean(self, column: Column) -> float:
        if column == FRAMES:
            return self._in_all_steps(FrameSpent)
        if self._is_constant(column):
            return self._program.starting.get(column, 0)
        with blaming(self.scene.path):
            return self._outcome.mean(column)

    # As columns of tables.

    def column_of(self, ending: str) -> str:
        """An ending's name in a table, where it must not take one of ours."""
        taken = (*OWN_COLUMNS, *(f"{name}_out" for name in self.out))
        return f"ending_{ending}" if ending in taken else ending

    @cached_property
    def figures(self) -> dict[Metric, float]:
        """The chances, and the average attempts and frames."""
        return {
            Metric("success", more_is_better=True): self.success,
            Metric("clean_success", more_is_better=True): self.clean_success,
            **{
                Metric(self.column_of(name)): chance
                for name, chance in self.endings.items()
            },
            Metric("unresolved"): self.unresolved,
            **{Metric(f"{name}_out"): chance for name, chance in self.out.items()},
            Metric("attempts", AVERAGE): self._in_all_steps(Attempted),
            Metric("frames", AVERAGE): self._in_all_steps(FrameSpent),
        }

    @property
    def chances(self) -> dict[str, float]:
        """Those of the figures that are chances, by name."""
        return {
            metric.name: value
            for metric, value in self.figures.items()
            if metric.is_percentage
        }

    def interval(self, name: str) -> tuple[float, float]:
        """The 95% interval of a chance, or of a value's or an effect's mean.

        An exact figure is its own.
        """
        chances = self.out | self.endings | self.chances
        key = inputs.named(
            name,
            [*chances, *self.values, *self.effects, *self._script.names.by_label],
            "figure",
        )
        if key in chances:
            return around_chance(chances[key], self.trials)
        return (
            self.values[key] if key in self.values else self.effects[key]
        ).interval()

    @cached_property
    def step_figures(self) -> dict[Metric, list[float]]:
        """What can happen more than once in a run is an average count, and the rest are
        chances.
        """
        steps = self._script.steps
        can_give_up_twice = self._script.recurring or any(
            map(self._has_many_leads, steps.values())
        )
        found = {
            Metric("reached"): [self._settled(each) for each in self._by_step(Reached)],
            Metric(
                "left_without_success", AVERAGE if can_give_up_twice else CHANCE
            ): self._by_step(GaveUp),
            Metric("attempts", AVERAGE): self._by_step(Attempted),
            Metric("frames", AVERAGE): self._by_step(FrameSpent),
        }
        for who, (name, chance) in enumerate(self.out.items()):
            times = [self.count(WentOut(step, who)) for step in steps]
            # Unless somebody comes back, or began out, going out somewhere adds up to
            # ending out.
            found[
                Metric(
                    f"{name}_out",
                    CHANCE if abs(sum(times) - chance) < 1e-9 else AVERAGE,
                )
            ] = times
        for name in self.endings:
            found[Metric(self.column_of(name))] = [
                self.ends_at(step, name) for step in steps
            ]
        return found

    def _by_step(self, event: Callable[[str], Hashable]) -> list[float]:
        return [self.count(event(step)) for step in self._script.steps]

    def _in_all_steps(self, event: Callable[[str], Hashable]) -> float:
        return sum(self._by_step(event))

    def _has_many_leads(self, step: Step) -> bool:
        if step.who in (EACH, TOGETHER):
            return True
        is_cut_short = any(self.count(WentOut(step.name, who)) for who in step.leads)
        return (
            step.repeats
            and len(step.leads) > 1
            and (is_cut_short or bool(step.action.blocked_by))
        )


# scipy takes longer to load than many scenes take to sample, so these two load it only
# when they must.


def best_play(scene: Scene, max_attempts: int) -> "BestPlay":
    from .best_play import BestPlay

    return BestPlay(scene, max_attempts)


def _outcome(
    program: Program, policy: Policy, max_attempts: int, sampling: Sampling | None
) -> Outcome:
    if sampling:
        return Sample(program, policy, max_attempts, sampling).outcome()
    from ..engines.exact.scenes import Worked

    return Worked(program, policy, max_attempts).outcome()
