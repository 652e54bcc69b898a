"""An encounter table, as a rulebook prints it."""

from collections.abc import Mapping
from concurrent.futures import Executor
from functools import partial
from typing import Any

from ...base import inputs, limits
from ...base.errors import SpacerError, shown
from ...base.files import PathLike
from ...base.words import (
    capitalised,
    counted,
    first_few,
    listed,
    percent,
    setting_title,
    spoken,
)
from ...base.workers import farmed_out
from ...questions.play_scene import Manner
from ...questions.table import NOTE, Table
from ...rules import RulesLike
from ...rules.loading import combinations_of
from ...scenes.loading import PartyLike, load_scene, probe, require_no_idle_setting
from ...scenes.scene import Scene
from ...sweeps.handouts.handout import Heading, Layout
from ...sweeps.handouts.table import handout_table, rules_in_words, settings_in_words
from ...sweeps.notes import Noted, notes_of_some, shared_notes
from ...sweeps.scenes import without_overrides_of
from ...sweeps.sweep import setting_column
from .foes import ShownRow, foes_in_words
from .keys import plain_key, require_a_part
from .row import USUAL_TRIALS, Asked, Row, row_of

OF_EVERY_STEP = "The chance is that of the whole scene, with all of its steps."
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
    searched = {plain_key(each) for each in [key, *changes[0]]}
    replaced = [each for each in loaded.recipe.overrides if plain_key(each) in searched]
    loaded = without_overrides_of(replaced, loaded)

    # Every row is checked before any is played.
    variants = [probe(loaded, change | {key: values[-1]}) for change in changes]
    require_no_idle_setting(variants)
    for variant in variants:
        require_a_part(key, variant)
    if not any(variants[0].endings.values()):
        raise SpacerError(
            f"{loaded.path}: no ending has good = true, so nothing counts as a success."
        )
    work = partial(row_of, Asked(key, values, list(grades.values()), how))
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
    chances = listed(_grade_words(name, each) for name, each in grades.items())
    sentences = [
        "Each cell is the highest number that leaves the party at least this chance: "
        f"{chances}.",
        *dict.fromkeys(line for each in variants for line in _what_counts(each)),
        *_on_the_cells(rows, values),
        *_notes(changes, differing, rows),
        how.note,
        f"Rules: {rules_in_words(loaded.rules)}. {_method(rows, how)}",
    ]
    foes = foes_in_words(list(map(_shown_row, variants, rows)), key, differing)
    of_rules = loaded.overrides.of_rules  # the caption has these
    layout = Layout(
        title=_title(loaded),
        subtitle=_subtitle(variants, foes, left_out=[key, *differing, *of_rules]),
        side={name: setting_title(name) for name in differing},
        across=setting_title(key),
        top={name: _heading(name, chance) for name, chance in grades.items()},
        caption=" ".join(filter(None, sentences)),
    )
    return handout_table(layout, varied, cells)


def _shown_row(scene: Scene, row: Row) -> ShownRow:
    values = {value for cell in row.cells for value in cell.values}
    return ShownRow(scene, sorted(values))


def _title(scene: Scene) -> str:
    name = scene.file.name.strip() or scene.path.stem
    return f"{capitalised(spoken(name))}: encounter table"


def _grade_words(grade: str, chance: float) -> str:
    if grade == percent(chance):
        return grade
    return f"{spoken(grade)} {percent(chance)}"


def _heading(grade: str, chance: float) -> Heading:
    if grade == percent(chance):
        return Heading(grade)
    return Heading(capitalised(spoken(grade)), below=percent(chance))


def _subtitle(variants: list[Scene], foes: list[str], left_out: list[str]) -> str:
    """Who plays, and the settings that are the same in every row."""
    scene = variants[0]
    settings = {
        name: value
        for name, value in scene.recipe.overrides.items()
        if name not in left_out
    }
    settings.pop("only", None)
    if scene.file.only and "only" not in left_out:
        settings = {"only": scene.file.only} | settings
    sentences = [_party_words(variants), *settings_in_words(settings), *foes]
    return " ".join(f"{capitalised(each)}." for each in sentences if each)


def _what_counts(scene: Scene) -> list[str]:
    """What a reader would not guess of the chance."""
    only = scene.file.only
    if not only:
        return [OF_EVERY_STEP] if len(scene.script.steps) > 1 else []
    sentences = []
    has_a_limit = scene.file.steps[only].rounds is not None
    ways = scene.script.stages[only].otherwise
    if has_a_limit and not any(scene.endings.get(way.to) for way in ways):
        sentences.append(f"At {spoken(only)}, to outlast the rounds counts as a loss.")
    good = [spoken(name) for name, is_good in scene.endings.items() if is_good]
    if len(good) > 1:
        sentences.append(f"Any good ending counts as a success: {listed(good, 'or')}.")
    return sentences


def _party_words(variants: list[Scene]) -> str:
    parties = [[each.name for each in scene.party] for scene in variants]
    largest = max(parties, key=len)
    if not largest or any(each != largest[: len(each)] for each in parties):
        return ""
    if all(each == largest for each in parties):
        return f"for {listed(largest)}"
    return f"the party is taken, in this order, from {listed(largest)}"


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


def _on_the_cells(rows: list[Row], values: list[int]) -> list[str]:
    """What each kind of cell means, if the table has any."""
    cells = [cell for row in rows for cell in row.cells]
    close = [str(cell) for cell in cells if cell.is_too_close]
    is_any_below = any(cell.is_below_the_bottom for cell in cells)
    is_any_past = any(cell.is_past_the_top for cell in cells)
    sentences = []
    if close:
        # One example for each form, such as "4 or 5" and "2 at most".
        forms = {cell.strip("-0123456789"): f'"{cell}"' for cell in reversed(close)}
        examples = listed(reversed(forms.values()), "or")
        sentences.append(f"A cell such as {examples} is too close to call.")
    if is_any_below:
        sentences.append(
            f'"Not even" means that the chance is lower at {values[0]} too.'
        )
    if is_any_past:
        sentences.append('"Or more" means that no number tried was surely too high.')
    has_gaps = len(values) <= values[-1] - values[0]
    if has_gaps:
        sentences.append(f"The search was among {first_few(values)}.")
    elif is_any_below or is_any_past:
        sentences.append(f"The search was among {values[0]} to {values[-1]}.")
    return sentences


def _notes(
    changes: list[dict[str, Any]], differing: list[str], rows: list[Row]
) -> list[str]:
    noted = []
    for change, row in zip(changes, rows, strict=True):
        label = ", ".join(settings_in_words({name: change[name] for name in differing}))
        noted.append(Noted(f"({label})", row.notes))
    shared = shared_notes(noted)
    return [*shared, *notes_of_some(noted, shared, has_a_column=False)]


def _method(rows: list[Row], how: Manner) -> str:
    sampling = how.sampling or how.fallback
    if not sampling or all(row.is_exact for row in rows):
        return "Exact."
    trials = counted(sampling.trials, "trial")
    return f"A close call has {trials}, seed {sampling.seed}."
