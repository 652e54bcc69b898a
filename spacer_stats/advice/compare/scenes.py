"""What a change of rules does to a scene."""

from ...base.files import PathLike
from ...base.words import Readable, aligned, counted
from ...chance.intervals import could_be_luck
from ...chance.metrics import ROUNDING
from ...checks.consequences import MAX_ATTEMPTS
from ...engines.sampling import Sampling
from ...questions.play_scene import SceneResult
from ...questions.table import Table
from ...rules import Rules
from ...scenes.loading import Scene, load_scene
from ...sweeps.scenarios import SCENE, SHIFT_HEADER, Scenario, Shift


class SceneComparison(Readable):
    """The `old` and the `new` result, and their figures side by side in `table`."""

    def __init__(self, scene: PathLike | Scene, old: Rules, new: Rules, sampling: Sampling | None) -> None:
        self.old, self.new = (
            SceneResult(load_scene(scene, rules=each), sampling, MAX_ATTEMPTS) for each in (old, new)
        )
        scenario = Scenario(SCENE + self.new.scene.name, "", "0", "", "", "", "")
        cut_off = self.old.cut_off, self.new.cut_off
        self._shifts = [
            Shift(scenario, metric.name, before, self.new.figures[metric], metric.is_percentage, cut_off)
            for metric, before in self.old.figures.items()
            if metric.is_percentage or not sampling
        ]
        rows = [
            (each.metric, each.old, each.new, each.new - each.old, each.is_chance, self._is_sure(each))
            for each in self._shifts
        ]
        self.table = Table(rows, columns=["metric", "old", "new", "change", "is_chance", "has_moved"])

    def _is_sure(self, shift: Shift) -> bool:
        trials = self.new.trials
        return not could_be_luck(shift.old, shift.new, trials) if trials else shift.size > 1000 * ROUNDING

    def lines(self) -> list[str]:
        new, shown = (
            self.new,
            [each for each in self._shifts if each.metric == "success" or each.old or each.new],
        )
        unmoved = "could be luck" if new.trials else "none"
        rows = [[*each.words()[1:-1], each.words()[-1] if self._is_sure(each) else unmoved] for each in shown]
        how = f"{counted(new.trials, 'trial')} each, seed {new.seed}" if new.trials else "exact"
        notes = [f"  {each}" for each in dict.fromkeys(new.notes)]
        return [f"The scene {new.scene.name} ({how})", *aligned([SHIFT_HEADER[1:], *rows]), *notes]
