"""A scene's figures for each combination of its sliders, and which sliders matter."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

from ...advice.matters import told_from_nothing
from ...base.inputs import plain_name
from ...base.progress import tracked
from ...base.words import counted, percent, rough_percent, spoken, whole_percent
from ...questions.play_scene import Manner
from ...questions.scene_result import SceneResult
from ...rules.models import merged_settings
from ...scenes.loading import probe, require_no_idle_setting
from ...scenes.scene import Scene
from ...sweeps.scenes import without_overrides_of
from .sliders import STEPS, Slider, combinations, value_at

# They put a chance within a point.
TRIALS = 10_000
# The sliders that we pick may take about so long.
SECONDS = 4
FEW_MOVES = 2_000
# For each kind of small change, how far apart its slider's values are.
STEP_OF = {"difficulty": 2, "foe": 1, "counter": 1}
# How many values each slider gets. The first that can be afforded is taken.
SHAPES = ([5, 5, 5], [5, 5, 3], [5, 3, 3], [3, 3, 3], [5, 3], [3, 3], [5], [3])


class _Bar(NamedTuple):
    """The page's script reads these in this order."""

    label: str
    text: str
    length: int
    is_good: bool


def scene_panel(
    run: SceneResult, sliders: Sequence[Slider], seed: int, trials: int
) -> dict[str, Any]:
    """`run` is the scene as it stands."""
    how = Manner.quick(seed, min(trials, TRIALS))
    if not run.is_exact:
        how = how._replace(sampling=how.fallback)

    def changed(change: dict[str, Any]) -> Scene:
        return probe(without_overrides_of(change, run.scene), change)

    changes = list(combinations(sliders))
    # A setting of the rules may act in only some combinations.
    require_no_idle_setting([changed(each) for each in _one_of_each_kind(sliders)])
    with tracked(changes, "Working out the sliders") as queue:
        results = [_figures(how.result(changed(each)), run) for each in queue]
    note = "These figures are exact."
    if any(each["is_sampled"] for each in results):
        assert how.fallback
        # In points: 1.96 standard errors of a chance of 50%, whose error is largest.
        margin = math.ceil(98 / math.sqrt(how.fallback.trials))
        note = (
            f'A change with "about" is from {counted(how.fallback.trials, "run")}, and '
            f"is good to about {counted(margin, 'point')}."
        )
    return {
        "kind": "scene",
        "title": run.scene.name,
        "as_written": _figures(run, run),
        "results": results,
        "note": note,
    }


def _one_of_each_kind(sliders: Sequence[Slider]) -> Iterator[dict[str, Any]]:
    """Every value that is a word, but only the last of a slider's numbers."""
    shorter = []
    for slider in sliders:
        if slider.has_only_numbers:
            slider = slider._replace(values=slider.values[-1:])
        shorter.append(slider)
    return combinations(shorter)


def _figures(run: SceneResult, as_written: SceneResult) -> dict[str, Any]:
    def text(chance: float) -> str:
        return percent(chance, 1) if run.is_exact else whole_percent(chance)

    def bar(label: str, chance: float, *, is_good: bool = False) -> _Bar:
        return _Bar(label, text(chance), round(chance * STEPS), is_good)

    endings = [
        bar(spoken(name), chance, is_good=run.scene.endings[name])
        for name, chance in run.endings.items()
        if chance or name in run.scene.file.endings
    ]
    if run.cut_off:
        endings.append(bar("still going", run.unresolved))
    out = []
    if any(run.out.values()) or any(as_written.out.values()):
        out = [bar(name, chance) for name, chance in run.out.items()]
    return {
        "is_sampled": not run.is_exact,
        "success": text(run.success) if run.is_exact else rough_percent(run.success),
        "height": round(run.success * STEPS),
        "endings": endings,
        "out": out,
        "notes": [each for each in run.notes_on_play if each not in as_written.notes],
    }


def as_it_stands(slider: Slider, scene: Scene) -> object:
    """The value that the scene has for a slider's key, if it has one."""
    table = plain_name(slider.path[0])
    if table == "players":
        return len(scene.players)
    if table == "level":
        levels = {each.level for each in scene.party}
        return levels.pop() if len(levels) == 1 else None
    sheets = {
        "characters": {each.name: each.scores for each in scene.before_its_level},
        "foes": {name: each.scores for name, each in scene.foes.items()},
    }
    settings = merged_settings(scene.recipe.settings, scene.overrides.of_file)
    return value_at(slider.path, settings | sheets)


class Lever(NamedTuple):
    """A number that a designer would move."""

    now: int
    step: int = 1
    least: int = 0

    def around(self, count: int) -> list[int]:
        below = min(count // 2, (self.now - self.least) // self.step)
        first = self.now - self.step * below
        return list(range(first, first + self.step * count, self.step))


def sliders_that_matter(run: SceneResult, matters: pd.DataFrame) -> list[Slider]:
    """Up to three, or fewer where each play is slow."""
    affordable = SECONDS / seconds_for_a_play(run)
    levers = _levers(run, matters)
    for shape in SHAPES:
        counts = dict(zip(levers, shape, strict=False))
        if math.prod(counts.values()) <= affordable:
            return [Slider(key, levers[key].around(counts[key])) for key in counts]
    return []


def _levers(run: SceneResult, matters: pd.DataFrame) -> dict[str, Lever]:
    """The one that matters most comes first, but the players last."""
    levers: dict[str, Lever] = {}
    for row in told_from_nothing(matters).to_dict("records"):
        if not row["gain"] or row["kind"] not in STEP_OF:
            continue
        (key,) = row["settings"]
        now = str(as_it_stands(Slider(key, values=[]), run.scene))
        if row["kind"] == "difficulty":
            by_its_name = value_at([now], run.scene.rules.difficulties)
            now = str(by_its_name or now)
        # A counter that starts at 0 is mostly the scene's own bookkeeping.
        if now.isdigit() and int(now):
            levers.setdefault(key, Lever(int(now), STEP_OF[row["kind"]]))
    # Each character multiplies the states, and one who is named cannot be left out.
    is_cheap = not run.is_exact or run.moves < FEW_MOVES
    could_go = matters[matters["kind"] == "character"]
    if is_cheap and len(could_go) == len(run.scene.players) and could_go["gain"].any():
        levers["players"] = Lever(len(could_go), least=1)
    return levers


def seconds_for_a_play(run: SceneResult) -> float:
    """From its size and not from a clock, so that a report is always the same."""
    nodes = len(run.scene.script.program.graph.nodes)
    if not run.is_exact:
        return 0.1 + nodes / 1300
    return 0.01 + nodes / 5000 + run.moves / 1_500_000
