"""The public `tune`, which takes either a suite or a scene."""

from collections.abc import Mapping
from typing import Any, cast

from ..base.errors import SpacerError
from ..base.files import PathLike
from ..questions.table import Table
from ..rules import RulesLike
from ..scenes.loading import is_a_scene
from ..scenes.scene import Scene
from .scene_tuning import tune_scene
from .suite import Suite, suite_under
from .suite_tuning import tune_suite


def tune(
    suite: PathLike | Suite | Scene,
    settings: Mapping[str, Any],
    success: float | str | None = None,
    *,
    rules: RulesLike = None,
    **playing: Any,
) -> Table:
    """Find the settings that meet a suite's targets, or give a scene a wanted chance.

    Args:
        suite: A balance suite or a scene, as a file or already loaded.
        settings: The values to try for each dotted key, such as
            {"assistance.difficulty_per_helper": range(5, 13)}.
        success: For a scene, the chance that it should have, such as 0.75 or "75%".
        rules: A rule set in place of the suite's or the scene's own.
        **playing: For a scene, `party`, `executor`, `play`, `max_attempts`, `trials`,
            `precision`, `seed` and `threads`, as for `sweep_scene`.

    Returns:
        A table with a row for each combination of the settings.

        For a suite, each row says whether it `meets_targets`. Those that do come first,
        in order of `disturbance`: the average change in the chances of all its
        scenarios. The others follow, the nearest first, with what each `misses`.

        For a scene, it is the table of `sweep_scene`. The nearest to `success` come
        first, with how far each is `off_by`.

    Example:
        >>> import spacer_stats as ss
        >>> hatch = {"steps.hatch.difficulty": [20, 26]}
        >>> table = ss.tune("reports/scenes/escape.toml", hatch, success="60%")
        >>> table["steps.hatch.difficulty"].tolist()
        [26, 20]
    """
    if is_a_scene(suite):
        scene = cast(PathLike | Scene, suite)
        return tune_scene(scene, settings, success, rules=rules, **playing)
    # Loading comes first, since a scene's misspelt path also ends up here.
    loaded, rules = suite_under(cast(PathLike | Suite, suite), rules)
    _require_no_scene_argument(success, playing)
    return tune_suite(loaded, rules, settings)


def _require_no_scene_argument(success: object, playing: Mapping[str, object]) -> None:
    names = list(playing)
    if success is not None:
        names.append("success")
    if names:
        raise SpacerError(
            f"{names[0]} goes with a scene. A suite says what it wants in its targets."
        )
