"""A scene under several settings, as a table."""

from collections.abc import Collection, Mapping
from concurrent.futures import Executor
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..base.errors import SpacerError
from ..base.files import PathLike
from ..base.workers import farmed_out
from ..chance.intervals import wilson
from ..chance.metrics import SETTING, UNRESOLVED, Metric, merged
from ..engines.sampling import Sampling
from ..questions.play_scene import Manner
from ..questions.scene_figures import out_column
from ..questions.table import NOTE, Table, table_of
from ..rules import RulesLike
from ..rules.models import as_settings
from ..rules.settings import combinations_of, settings_words
from ..scenes.loading import PartyLike, load_scene, probe, require_no_idle_setting
from ..scenes.scene import Recipe, Scene
from .measure import Columns, columns_beside
from .notes import Noted, notes_of_some, row_notes, shared_notes
from .sweep import setting_column


class SceneRow(NamedTuple):
    """What a sweep keeps of one play."""

    figures: dict[Metric, float]
    out_columns: list[str]  # the figures that say who is out
    criticals: str
    notes: list[str]
    ends_at_once: bool
    is_exact: bool


def sweep_scene(
    scene: PathLike | Scene,
    settings: Mapping[str, Any],
    *,
    rules: RulesLike = None,
    party: PartyLike = None,
    executor: Executor | None = None,
    **playing: Any,
) -> Table:
    """Play a scene with every combination of some settings.

    Args:
        scene: The scene's file, or a `Scene` from `load_scene`.
        settings: The values to try for each dotted key of the scene or its rules,
            such as {"steps.door.difficulty": range(12, 25)}. The keys are those of
            `load_scene`'s overrides, with `players`, `level` and `only` among them.
        rules: A rule set in place of the scene's own.
        party: A party's file, or a list of characters, in place of the scene's own.
        executor: Workers to share the rows, such as a `ProcessPoolExecutor`.
        **playing: `play`, `max_attempts`, `trials`, `precision`, `seed`, `threads`
            and `exact`, as for `play_scene`.

    Returns:
        A table with a row for each combination, which `plots.curves` draws. It has:
            Each setting's key: Its value in that row.
            success, clean_success: The chance of any good ending; the same with
                nobody out.
            Each ending's name: Its chance. One that is named like another column, such
                as "success", has "ending_" in front.
            unresolved: The chance that it is still going after `max_attempts`. If any
                row has some, `cut_off` says which.
            NAME_out: The chance that this character is out at the end. It is blank
                where they are not in the party.
            attempts, frames: Their averages.
            note, row_note: The scene's notes, if it has any; a row's own, where they
                differ from row to row.
        If any row is sampled, each chance has its 95% interval in `_low` and `_high`,
        and `trials` and `seed` are blank in the rows that are exact.

    Example:
        >>> import spacer_stats as ss
        >>> hatch = {"steps.hatch.difficulty": [20, 26]}
        >>> table = ss.sweep_scene("reports/scenes/escape.toml", hatch)
        >>> table["success"].round(2).tolist()
        [0.86, 0.62]
    """
    loaded = load_scene(scene, rules=rules, party=party)
    table, _ = swept(loaded, settings, executor, **playing)
    return table


def swept(
    scene: Scene,
    settings: Mapping[str, Any],
    executor: Executor | None = None,
    **playing: Any,
) -> tuple[Table, list[SceneRow]]:
    """The table of `sweep_scene`, and the rows that it was made from."""
    if executor:
        # Workers already fill the cores.
        playing.setdefault("threads", 1)
    how = Manner.of(**playing)
    changes = combinations_of(settings)
    if "rules" in settings:
        raise SpacerError(
            "The rule set cannot be one of a scene's settings to vary. "
            "Give one with rules= (--rules), or compare two."
        )
    scene = without_overrides_of(settings, scene)

    # Every row is checked before any is played.
    variants = [probe(scene, change) for change in changes]
    require_no_idle_setting(variants)
    recipes = [each.portable for each in variants]
    with farmed_out(partial(_row, how), recipes, executor, "Sweeping") as results:
        rows = [wait_for_row() for _, wait_for_row in results]
    return _table(scene, how, changes, rows), rows


def without_overrides_of(settings: Collection[str], scene: Scene) -> Scene:
    """The scene's name must not claim a value that the rows replace."""
    overrides = scene.recipe.overrides
    kept = {key: value for key, value in overrides.items() if key not in settings}
    if len(kept) == len(overrides):
        return scene
    return Scene(scene.recipe._replace(overrides=kept))


def _row(how: Manner, recipe: Recipe) -> SceneRow:
    result = how.result(Scene(recipe))
    return SceneRow(
        figures=result.figures,
        out_columns=list(map(out_column, result.out)),
        criticals=result.criticals,
        notes=result.notes,
        ends_at_once=result.ending_at_once is not None,
        is_exact=result.is_exact,
    )


def _table(
    scene: Scene, how: Manner, changes: list[dict[str, Any]], rows: list[SceneRow]
) -> Table:
    is_cut_off = [row.figures[Metric(UNRESOLVED.name)] > 0 for row in rows]
    metrics = _metrics(rows, is_cut_off=any(is_cut_off))
    is_exact = [row.is_exact for row in rows]
    sampling = None if all(is_exact) else how.sampling or how.fallback
    figures = _figure_columns(metrics, rows, sampling)
    varied = {
        key: setting_column([change[key] for change in changes]) for key in changes[0]
    }
    trailing: Columns = {
        "scene": scene.name,
        "rules": scene.rules.name,
        "criticals": [row.criticals for row in rows],
    }
    trailing |= _note_columns(how, changes, rows)
    if any(is_cut_off):
        trailing["cut_off"] = is_cut_off
    declared = metrics + [Metric(key, SETTING) for key in varied]
    table = table_of(declared, varied, figures, trailing, sampling=sampling)
    if sampling:
        table.loc[is_exact, ["trials", "seed"]] = None
    return table


def _metrics(rows: list[SceneRow], *, is_cut_off: bool) -> list[Metric]:
    """Those of any row. After a cut-off, they read as "at least" so much."""
    metrics = []
    for row in rows:
        # More attempts can only raise a figure, but for these. The out may come back.
        can_fall = [UNRESOLVED.name, *row.out_columns]
        for metric in row.figures:
            if is_cut_off and metric.name not in can_fall:
                metrics.append(metric._replace(is_played=True))
            else:
                metrics.append(metric)
    return list(merged(metrics).values())


def _figure_columns(
    metrics: list[Metric], rows: list[SceneRow], sampling: Sampling | None
) -> Columns:
    by_name = []
    for row in rows:
        by_name.append({metric.name: value for metric, value in row.figures.items()})
    out_columns = {name for row in rows for name in row.out_columns}
    is_exact = [row.is_exact for row in rows]
    columns: Columns = {}
    for metric in metrics:
        # Somebody who is not in a row's party has no chance to be out.
        lacking = np.nan if metric.name in out_columns else 0.0
        values = np.array([figures.get(metric.name, lacking) for figures in by_name])
        columns[metric.name] = values
        if sampling and metric.is_percentage:
            low, high = np.where(is_exact, values, wilson(values, sampling.trials))
            unknown_truth = np.full(len(rows), np.nan)
            columns |= columns_beside(metric.name, low, high, unknown_truth)
    return columns


def _note_columns(
    how: Manner, changes: list[dict[str, Any]], rows: list[SceneRow]
) -> Columns:
    noted = [
        Noted(label_of(change), row.notes)
        for change, row in zip(changes, rows, strict=True)
    ]
    shared = shared_notes(noted)
    columns: Columns = row_notes(noted, shared)
    caption = " ".join([how.note, *shared, *notes_of_some(noted, shared)]).strip()
    if caption:
        columns[NOTE] = caption
    return columns


def label_of(change: Mapping[str, Any]) -> str:
    words = settings_words(as_settings(change))
    return f"({words})" if len(change) > 1 else words
