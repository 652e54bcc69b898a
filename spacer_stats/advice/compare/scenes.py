"""What a change of rules does to a scene."""

from ...base.files import PathLike
from ...base.words import Readable, aligned, counted
from ...chance.intervals import could_be_luck
from ...chance.metrics import ROUNDING
from ...questions.play_scene import Manner
from ...questions.table import NOTE, table_of
from ...rules import Rules
from ...scenes.loading import load_scene
from ...scenes.scene import Scene
from ...sweeps.means import mean_changes
from ...sweeps.scenarios import SHIFT_TITLES, Scenario, Shift


class SceneComparison(Readable):
    """The `old` and the `new` result, and their figures side by side in `table`."""

    def __init__(
        self, scene: PathLike | Scene, old: Rules, new: Rules, how: Manner
    ) -> None:
        self.old = how.result(load_scene(scene, rules=old))
        self.new = how.like(self.old).result(load_scene(scene, rules=new))
        sampling = self.new.sampling
        if sampling and self.old.is_exact:
            self.old = how.like(self.new).result(self.old.scene)
        self._means = mean_changes(self.old, self.new)
        self._shifts = self._all_shifts(is_sampled=bool(sampling))
        columns = {
            "metric": [each.metric for each in self._shifts],
            "old": [each.old for each in self._shifts],
            "new": [each.new for each in self._shifts],
            "change": [each.new - each.old for each in self._shifts],
            "is_chance": [each.is_chance for each in self._shifts],
            "has_moved": [self._has_moved(each) for each in self._shifts],
            NOTE: " ".join(self.notes),
        }
        self.table = table_of([], columns, sampling=sampling)

    def _all_shifts(self, is_sampled: bool) -> list[Shift]:
        scenario = Scenario.of_a_scene(self.new.scene.name, "")
        cut_off = (self.old.cut_off, self.new.cut_off)

        def shift(name: str, old: float, new: float, is_chance: bool) -> Shift:
            return Shift(scenario, name, old, new, is_chance, cut_off)

        shifts = []
        for metric, old in self.old.figures.items():
            if metric.is_percentage or not is_sampled:
                new = self.new.figures[metric]
                shifts.append(shift(metric.name, old, new, metric.is_percentage))
        for name, mean in self._means.items():
            shifts.append(shift(name, mean.old.value, mean.new.value, is_chance=False))
        return shifts

    @property
    def notes(self) -> list[str]:
        """One that holds under only one of the rule sets says which."""
        shared = [
            note for note in self.new.notes_on_play if note in self.old.notes_on_play
        ]
        notes = list(shared)
        for run in (self.old, self.new):
            for note in run.notes_on_play:
                if note not in shared:
                    notes.append(f"Under {run.rules.name}: {note}")
        return notes

    def _has_moved(self, shift: Shift) -> bool:
        """By more than rounding error or luck."""
        if shift.size <= 1000 * ROUNDING:
            return False
        if not self.new.trials:
            return True
        if shift.is_chance:
            return not could_be_luck(shift.old, shift.new, self.new.trials)
        means = self._means[shift.metric]
        return not means.new.is_near(means.old)

    def _row(self, shift: Shift) -> list[str]:
        _, *figures, change = shift.words()
        if not self._has_moved(shift):
            change = "could be luck" if self.new.trials else "none"
        return [*figures, change]

    def _is_worth_a_row(self, shift: Shift) -> bool:
        """Of the values' means, which are many, only those that have moved are."""
        if shift.metric in self._means:
            return self._has_moved(shift)
        return bool(shift.old or shift.new)

    def lines(self) -> list[str]:
        rows = [
            self._row(shift)
            for shift in self._shifts
            if shift.metric == "success" or self._is_worth_a_row(shift)
        ]
        how = "exact"
        if self.new.trials:
            how = f"{counted(self.new.trials, 'trial')} each, seed {self.new.seed}"
        lines = [f"The scene {self.new.scene.name} ({how})"]
        lines += aligned([SHIFT_TITLES[1:], *rows])
        lines += [f"  {note}" for note in self.notes]
        return lines
