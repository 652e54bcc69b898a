"""Searching for the settings that meet a suite's targets, or give a scene a wanted chance."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..base import inputs
from ..base.errors import NotAllowedError, SpacerError
from ..base.files import PathLike
from ..base.progress import tracked
from ..base.words import percent
from ..chance.metrics import POINTS, Metric
from ..checks.consequences import MAX_ATTEMPTS
from ..questions.reading import distinct
from ..questions.table import NOTE, Table, table_of, with_figure
from ..rules import Rules, RulesLike, load_rules
from ..rules.loading import combinations_of
from ..scenes.loading import Scene, is_a_scene, is_for_rules
from ..scenes.schema import SceneFile
from ..sweeps.measure import without_rounding
from ..sweeps.scenarios import CUT_OFF, Figures, chances_in
from ..sweeps.scenes import Playing, sweep_scene
from .checking import watched
from .scenes import bears_on, scene_of
from .suite import SceneWatch, Suite, suite_under
from .targets import judge


def tune(
    suite: PathLike | Suite | Scene,
    settings: Mapping[str, Any],
    success: float | str | None = None,
    *,
    rules: RulesLike = None,
    **playing: Any,
) -> Table:
    """Try every combination of some settings, such as {"assistance.difficulty_per_helper": range(5, 13)}.

    For a suite, those that meet every target come first, the least `disturbance` first: the average change in
    the chances of all its scenarios. The others follow, the nearest first, with what each `misses`.

    For a scene, the nearest to `success` come first. It takes the arguments of `sweep_scene`.
    """
    given: Any = suite
    if is_a_scene(suite):
        return _tune_scene(given, settings, success, rules, playing)
    suite, present = suite_under(given, rules)
    for name in [*playing, *["success"] * (success is not None)]:
        raise SpacerError(f"{name} goes with a scene. A suite says what it wants in its targets.")
    if not suite.targets:
        raise SpacerError(f"{suite.path} has no targets to tune for.")
    changes, before = combinations_of(settings), _chances(suite, present)
    _require_a_scene_for_each(suite, present, list(settings))
    with tracked(changes, "Tuning") as queue:
        rows = [_tried(each, suite, present, before) for each in queue]
    table = table_of([Metric("disturbance")], {name: [row[name] for row in rows] for name in rows[0]})
    order = np.lexsort((*table[["disturbance", "shortfall"]].round(12).to_numpy().T, ~table["meets_targets"]))
    return table.take(order).reset_index(drop=True)


def _tune_scene(
    scene: PathLike | Scene,
    settings: Mapping[str, Any],
    success: object,
    rules: RulesLike,
    playing: dict[str, Any],
) -> Table:
    if success is None:
        raise SpacerError('Say what chance the scene should have, as in success="75%" (--success 75%).')
    wanted, table = inputs.chance(success, "success"), sweep_scene(scene, settings, rules=rules, **playing)
    off_by = without_rounding(table["success"] - wanted)
    notes = [f"The nearest to {percent(wanted)} come first.", *distinct(table, NOTE)]
    if (table["unresolved"] > CUT_OFF).any():
        notes.append(Playing.of(max_attempts=playing.get("max_attempts", MAX_ATTEMPTS)).cut_off_note)
    elif (off_by > 0).all() or (off_by < 0).all():
        notes.append(f"Every value tried gives {'more' if off_by[0] > 0 else 'less'} than that.")
    table = with_figure(table, Metric("off_by", POINTS), off_by, len(settings) + 1)
    table[NOTE] = " ".join(notes)
    return table.take(np.argsort(abs(off_by).round(12), kind="stable")).reset_index(drop=True)


def _is_a_scenes(key: str) -> bool:
    table = key.split(".")[0].strip()
    return (
        table in SceneFile.known_keys() and not is_for_rules(key) and table not in ("name", "format_version")
    )


def _require_a_scene_for_each(suite: Suite, rules: Rules, keys: list[str]) -> None:
    scenes = [
        (each, scene_of(each, suite, rules)) for _, each in suite.targets if isinstance(each, SceneWatch)
    ]
    for key in filter(_is_a_scenes, keys):
        if not any(bears_on(key, *each, suite) for each in scenes):
            raise SpacerError(
                f"{key}: no target of {suite.path} has a scene with that left open. Is it misspelt, or "
                "fixed by their settings?"
            )


def changed(suite: Suite, rules: Rules, changes: Mapping[str, Any]) -> tuple[Suite, Rules]:
    """A suite and its rules, with some overrides of the rules or of its scenes."""
    for_rules = {key: value for key, value in changes.items() if not _is_a_scenes(key)}
    return replace(suite, changes={**suite.changes, **changes}), load_rules(rules, for_rules)


def _tried(changes: dict[str, Any], suite: Suite, present: Rules, before: Figures) -> dict[str, Any]:
    candidate = changed(suite, present, changes)
    try:
        verdicts = [judge(name, target, *candidate) for name, target in suite.targets]
        misses, after = [each for each in verdicts if not each.passed], _chances(*candidate)
    except NotAllowedError as error:
        return changes | {
            "meets_targets": False,
            "disturbance": np.nan,
            "shortfall": np.inf,
            "misses": str(error),
        }
    return changes | {
        "meets_targets": not misses,
        "disturbance": np.mean([abs(after.get(key, 0) - value) for key, value in before.items()] or [0]),
        "shortfall": sum(verdict.misses[0].size for verdict in misses),
        "misses": " ".join(f"{verdict.name}: {verdict.misses[0].text}" for verdict in misses),
    }


def _chances(suite: Suite, rules: Rules) -> Figures:
    return chances_in(watched(suite, rules, [*suite.file.watch, *suite.file.targets]), rules)
