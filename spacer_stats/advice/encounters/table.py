"""An encounter table, as a rulebook prints it."""

from collections.abc import Mapping
from concurrent.futures import Executor
from functools import partial
from typing import Any

from ...base import inputs, limits
from ...base.errors import SpacerError, shown
from ...base.files import PathLike
from ...base.workers import farmed_out
from ...questions.play_scene import Manner
from ...questions.table import NOTE, Table
from ...rules import RulesLike
from ...rules.settings import combinations_of
from ...scenes.loading import PartyLike, load_scene, probe, require_no_idle_setting
from ...scenes.scene import Scene
from ...sweeps.handouts.table import handout_table
from ...sweeps.scenes import without_overrides_of
from ...sweeps.sweep import setting_column
from .keys import plain_key, require_a_part
from .row import USUAL_TRIALS, Asked, row_of
from .wording import Searched, layout_of

USUAL_GRADES = {"easy": 0.95, "fair": 0.8, "deadly": 0.5}


def encounter_table(
    scene: PathLike | Scene,
    find: Mapping[str, Any],
    success: Mapping[str, float | str] | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    rules: RulesLike = None,
    party: PartyLike = None,
    executor: Executor | None = None,
    **playing: Any,
) -> Table:
    """A table for a rulebook: how many foes make an easy, a fair and a deadly fight.

    Args:
        scene: The scene's file, or a `Scene` from `load_scene`.
        find: One dotted key that makes the scene harder as it rises, and the whole
            numbers to search among, such as {"counters.raiders": range(16)}. A counter
            that nothing reads is refused.
        success: A name and a chance for each column. By default easy is 95%, fair 80%
            and deadly 50%.
        settings: The values to try for other keys, such as {"players": range(3, 7)}.
            Each combination is a row.
        rules: A rule set in place of the scene's own.
        party: A party's file, or a list of characters, in place of the scene's own.
        executor: Workers to share the rows, such as a `ProcessPoolExecutor`.
        **playing: `play`, `max_attempts`, `trials`, `precision`, `seed`, `threads` and
            `exact`, as in `play_scene`. `trials` is for each close call.

    Returns:
        A table with a column for each of the `settings`, and one of text for each
        chance. A cell has the highest value that leaves at least that chance. "4 or 5"
        is too close to call. "9 or more" and "not even 1" are past the range.

    Example:
        >>> import spacer_stats as ss
        >>> hatch = {"steps.hatch.difficulty": range(18, 26)}
        >>> wanted = {"fair": "75%"}
        >>> ss.encounter_table("reports/scenes/escape.toml", hatch, wanted)["fair"][0]
        '23'
    """
    key, values = _to_find(find)
    grades = _grades(USUAL_GRADES if success is None else success)
    how = _manner(playing, has_workers=bool(executor))
    changes = [{}] if settings in (None, {}) else combinations_of(settings)
    _require_distinct(key, list(changes[0]), list(grades))
    loaded = load_scene(scene, rules=rules, party=party)
    loaded = _without_own_values([key, *changes[0]], loaded)

    # Every row is checked before any is played.
    variants = [probe(loaded, change | {key: values[-1]}) for change in changes]
    _require_playable(variants, key)
    asked = Asked(key, values, grades, how)
    work = partial(row_of, asked)
    recipes = [each.portable for each in variants]
    with farmed_out(work, recipes, executor, "Searching") as results:
        rows = [wait_for_row() for _, wait_for_row in results]

    varied = {
        name: setting_column([each[name] for each in changes]) for name in changes[0]
    }
    cells = {}
    for place, name in enumerate(grades):
        cells[name] = [str(row.cells[place]) for row in rows]
    differing = [name for name in varied if len(set(varied[name])) > 1]
    searched = Searched(loaded, changes, variants, rows, differing)
    return handout_table(layout_of(searched, asked), varied, cells)


def _without_own_values(keys: list[str], scene: Scene) -> Scene:
    """The table's values replace any that a loaded scene has, however it spelt them."""
    plain = {plain_key(each) for each in keys}
    replaced = [each for each in scene.recipe.overrides if plain_key(each) in plain]
    return without_overrides_of(replaced, scene)


def _require_playable(variants: list[Scene], key: str) -> None:
    require_no_idle_setting(variants)
    for variant in variants:
        require_a_part(key, variant)
    first = variants[0]
    if not any(first.endings.values()):
        raise SpacerError(
            f"{first.path}: no ending has good = true, so nothing counts as a success."
        )


def _to_find(find: object) -> tuple[str, list[int]]:
    if not isinstance(find, Mapping) or len(find) != 1:
        raise SpacerError(
            'find takes one key and its values, as in {"counters.raiders": range(16)}, '
            f"not {shown(find)}."
        )
    ((key, given),) = find.items()
    values = {
        inputs.whole(each, f"A value of {key}") for each in inputs.axis(given, key)
    }
    limits.require(len(values), limits.COMBINATIONS, "values", "Try fewer.")
    return str(key), sorted(values)


def _grades(success: object) -> dict[str, float]:
    if not isinstance(success, Mapping) or not success:
        raise SpacerError(
            'success has a name and a chance for each column, as in {"fair": 0.8}, '
            f"not {shown(success)}."
        )
    return {str(name): inputs.chance(each, str(name)) for name, each in success.items()}


def _manner(playing: dict[str, Any], has_workers: bool) -> Manner:
    if has_workers:
        # Workers already fill the cores.
        playing.setdefault("threads", 1)
    how = Manner.of(**playing)
    if not how.fallback:
        return how
    return how._replace(fallback=how.fallback._replace(trials=USUAL_TRIALS))


def _require_distinct(key: str, varied: list[str], grades: list[str]) -> None:
    if plain_key(key) in map(plain_key, varied):
        raise SpacerError(f"{key} is to be found, so it cannot be a setting too.")
    for name in grades:
        if name in [*varied, NOTE, "metrics"]:
            raise SpacerError(f"The table has a column {name!r} already. Rename it.")
