"""A notebook panel for trying a scene's difficulties and counters by hand."""

from functools import partial
from types import ModuleType
from typing import Any

from .. import plots
from ..advice.nudges import setting
from ..base.errors import SpacerError
from ..base.files import PathLike, as_path
from ..base.words import preformatted, setting_title
from ..questions.play_scene import Manner
from ..questions.scene_result import SceneResult
from ..rules import RulesLike
from ..rules.models import merged_settings
from ..scenes.edits import fingerprint
from ..scenes.keywords import BEST, HABIT
from ..scenes.loading import load_scene
from ..scenes.scene import Scene
from .widgets import Panel, rules_call

REACH = 10

Keys = tuple[str, ...]  # the way to a setting in the scene's file


def _adjustable(scene: Scene) -> dict[Keys, int]:
    """Each fixed difficulty and count of foes, and the start of each counter."""
    values: dict[Keys, int] = {}
    for name, step in scene.script.steps.items():
        if step.terms and step.terms.fixed_difficulty is not None:
            values["steps", name, "difficulty"] = step.terms.fixed_difficulty
        for kind, count in (step.table.fight or {}).items():
            if count.strip().isdecimal():
                values["steps", name, "fight", kind] = int(count)
    for name, start in scene.file.counters.items():
        values["counters", name] = start
    return values


class SceneExplorer(Panel):
    """Its controls are "play", and a slider under each setting's dotted key."""

    def __init__(self, scene: PathLike, rules: RulesLike, widgets: ModuleType) -> None:
        super().__init__(widgets)
        self._path = as_path(scene, "The panel's scene").resolve()
        self._rules = rules
        # The values of the sliders that the user has moved.
        self._moved: dict[Keys, int] = {}
        # The file's own values when the sliders were made.
        self._own: dict[Keys, int] = {}
        play = self._dropdown("Play", [HABIT, BEST])
        play.observe(lambda _: self._refresh(), "value")
        self.controls = {"play": play}
        self._load()  # a file that is wrong from the start is an error, not a view
        self._start()

    def _load(self) -> Scene:
        return load_scene(self._path, rules=self._rules)

    def _file_state(self) -> object:
        try:
            return fingerprint(self._load())
        except SpacerError as error:
            return str(error)

    def _fit_controls(self, scene: Scene) -> None:
        """A value that has changed in the file overrules its slider."""
        own = _adjustable(scene)
        if own != self._own:
            self._moved = {
                keys: value
                for keys, value in self._moved.items()
                if own.get(keys) == self._own[keys]
            }
            self._own = own
            self.controls = {"play": self.controls["play"]}
            for keys, value in own.items():
                self._add_slider(keys, value)
        self._show_controls()

    def _add_slider(self, keys: Keys, own_value: int) -> None:
        lowest = own_value - REACH
        match keys:
            case ("steps", _, "fight", _):
                lowest = max(lowest, 0)  # it counts foes
        slider = self._slider(
            setting_title(keys),
            value=self._moved.get(keys, own_value),
            min=lowest,
            max=own_value + REACH,
        )
        slider.observe(partial(self._changed, keys), "value")
        self.controls[".".join(keys)] = slider

    def _changed(self, keys: Keys, change: dict[str, Any]) -> None:
        with self._lock:
            # While this waited, a save may have replaced the slider that was moved.
            if change["owner"] in self.controls.values():
                self._moved[keys] = change["new"]
                self._refresh()

    def _overrides(self) -> dict[str, Any]:
        overrides: dict[str, Any] = {}
        for keys, value in self._moved.items():
            if value != self._own[keys]:
                overrides = merged_settings(overrides, setting(value, *keys))
        return overrides

    def _make_view(self) -> None:
        scene = self._load()
        self._fit_controls(scene)
        overrides = self._overrides()
        play = self.controls["play"].value
        run = Manner.quick(seed=1, play=play).result(scene, overrides)
        self._show_call(self._call_for(run, overrides))
        lines = list(run.headline)
        if run.best:
            lines += run.plan.lines()
        lines.append(run.footnote)
        self.answer.value = preformatted("\n".join(lines))
        self._show_chart(plots.endings(run, ax=plots.blank(), footer=False))

    def _call_for(self, run: SceneResult, overrides: dict[str, Any]) -> list[str]:
        rules = "" if self._rules is None else f", rules={rules_call(self._rules)}"
        sampled = f", trials={run.trials}, seed={run.seed}" if run.trials else ""
        return [
            f"view = ss.load_scene({str(self._path)!r}, {overrides!r}{rules})",
            f"run = ss.play_scene(view, play={run.play!r}{sampled})",
            "print(run)",
            "ss.plots.endings(run)",
        ]
