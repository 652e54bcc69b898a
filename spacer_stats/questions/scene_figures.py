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
from ..chance.metrics import AVERAGE, Metric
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
)
from ..scenes.keywords import BEST, HABIT
from ..scenes.scene import Scene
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
NO_ENDING = ""
# As a step: where a scene ends if an ending holds from the first.
BEFORE_PLAY = ""


def out_column(character: str) -> str:
    """The name of the column that says how often someone is out."""
    return f"{character}_out"


class SceneFigures:
    """It plays the scene, and reads figures off the outcome.

    `SceneResult` says what each of them means.
    """

    def __init__(
        self,
        scene: Scene,
        sampling: Sampling | None,
        max_attempts: int,
        play: str = HABIT,
    ) -> None:
        self.rules = scene.rules
        self.play = play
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
        self.program = self.best.program if self.best else scene.script.program
        self._policy: Policy = self.best.policy if self.best else HABIT_POLICY
        self._outcome = _outcome(
            self.program, self._policy, self.max_attempts, self.sampling
        )
        roomier = scene.with_room_for(self._outcome.places, self.program)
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

    @property
    def good_endings(self) -> list[str]:
        return [name for name, is_good in self.scene.endings.items() if is_good]

    @cached_property
    def success(self) -> float:
        return self._chance_of(self.good_endings)

    @property
    def measured(self) -> Measured:
        """Its success."""
        return Measured(self.success, self.trials)

    @property
    def clean_success(self) -> float:
        return min(self.settled(self.count(CleanSuccess())), self.success)

    @property
    def unresolved(self) -> float:
        return self._chance_of([NO_ENDING])

    @property
    def cut_off(self) -> bool:
        return self.unresolved > 0

    @cached_property
    def out(self) -> dict[str, float]:
        return {
            each.name: self.settled(self.count(EndedOut(who)))
            for who, each in enumerate(self.scene.party)
        }

    @cached_property
    def stuck(self) -> dict[tuple[str, str], float]:
        return {
            (end.where, end.cause): self.settled(chance)
            for end, chance in self._ends.items()
            if end.cause
        }

    @property
    def ending_at_once(self) -> str | None:
        """The ending that holds before play starts, if there is one."""
        for name in self.endings:
            if self.ends_at(BEFORE_PLAY, name):
                return name
        return None

    def ends_at(self, step: str, ending: str) -> float:
        """The chance of that ending, or of NO_ENDING, at that step."""
        chances = [
            chance
            for end, chance in self._ends.items()
            if end.where == step and end.ending == ending
        ]
        return self.settled(sum(chances, 0.0))

    @cached_property
    def _ends(self) -> dict[End, float]:
        ends: dict[End, float] = defaultdict(float)
        for place, chance in self._outcome.places.items():
            node = self.program.graph.nodes[place.at]
            if not isinstance(node, End):
                node = End(self.program.whole.where(place), NO_ENDING)
            ends[node] += chance
        return ends

    def _chance_of(self, endings: list[str]) -> float:
        chances = [each for end, each in self._ends.items() if end.ending in endings]
        return self.settled(sum(chances, 0.0))

    def settled(self, chance: float) -> float:
        """A chance that lacks no more than the whole does is certain.

        Over many states, rounding errors add up.
        """
        lost = abs(1 - sum(self._ends.values()))
        return 1.0 if chance >= 1 - 2 * lost else chance

    def count(self, event: Hashable) -> float:
        """How often it comes in a run, on average."""
        return self._outcome.events.get(event, 0.0)

    def by_step(self, event: Callable[[str], Hashable]) -> list[float]:
        """The `count` of one kind of event at each step."""
        return [self.count(event(step)) for step in self._script.steps]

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
        return {name: self.mean_of(columns[name]) for name in self.values}

    def effect_means(self) -> dict[str, float]:
        return {name: self.mean_of(effect_total(name)) for name in self.effects}

    def by_frame(self) -> "pd.DataFrame":
        """The chance that it is `done`, and has `succeeded`, within so many `frames`.

        `plots.frames` draws it.
        """
        import pandas as pd

        from .table import table_of

        # A row for each number of frames, and a column for each ending.
        at_each = pd.DataFrame(dict(self._totals(FRAMES)), dtype=float)
        at_each = at_each.reindex(columns=list(self.endings)).fillna(0)
        so_far = at_each.sort_index().cumsum()
        chances = {
            "done": so_far.sum(axis=1).clip(upper=1).to_numpy(),
            "succeeded": so_far[self.good_endings].sum(axis=1).clip(upper=1).to_numpy(),
        }
        frames = {"frames": so_far.index.to_numpy()}
        table = table_of(map(Metric, chances), frames, chances)
        return table[["frames", "done", "succeeded"]]

    def _is_constant(self, column: Column) -> bool:
        return column not in self.program.written

    def _totals_of(self, column: Column) -> Mapping[str, Mapping[int, float]]:
        if self._is_constant(column):
            value = self.program.starting.get(column, 0)
            endings = self.endings | {NO_ENDING: self.unresolved}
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
            column in change.writes for change in self.program.changes if change.labels
        )
        return replace(found, can_fall=is_changed and column.kind == VALUE)

    def mean_of(self, column: Column) -> float:
        """A value's average at the end."""
        if column == FRAMES:
            return sum(self.by_step(FrameSpent))
        if self._is_constant(column):
            return self.program.starting.get(column, 0)
        with blaming(self.scene.path):
            return self._outcome.mean(column)

    # As columns of tables.

    def column_of(self, ending: str) -> str:
        """An ending's name in a table, where it must not take one of ours."""
        taken = (*OWN_COLUMNS, *map(out_column, self.out))
        return f"ending_{ending}" if ending in taken else ending

    @cached_property
    def figures(self) -> dict[Metric, float]:
        """The chances, and the average attempts and frames."""
        figures = {
            Metric("success", more_is_better=True): self.success,
            Metric("clean_success", more_is_better=True): self.clean_success,
        }
        for name, chance in self.endings.items():
            figures[Metric(self.column_of(name))] = chance
        figures[Metric("unresolved")] = self.unresolved
        for name, chance in self.out.items():
            figures[Metric(out_column(name))] = chance
        figures[Metric("attempts", AVERAGE)] = sum(self.by_step(Attempted))
        figures[Metric("frames", AVERAGE)] = sum(self.by_step(FrameSpent))
        return figures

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

        The true figure very likely lies in it. An exact figure is its own interval.
        The name is such as "success", an ending's, "Pim_out", "frames" or "Pim.hp".
        """
        chances = self.out | self.endings | self.chances
        means = [*self.values, *self.effects, *self._script.names.by_label]
        key = inputs.named(name, [*chances, *means], "figure")
        if key in chances:
            return around_chance(chances[key], self.trials)
        if key in self.values:
            return self.values[key].interval()
        return self.effects[key].interval()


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
