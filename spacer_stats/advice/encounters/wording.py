"""The title, the headings and the caption of an encounter table."""

from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from ...base.words import (
    capitalised,
    counted,
    first_few,
    listed,
    percent,
    setting_title,
    spoken,
)
from ...questions.play_scene import Manner
from ...scenes.scene import Scene
from ...sweeps.handouts.handout import Heading, Layout
from ...sweeps.handouts.table import rules_in_words, settings_in_words
from ...sweeps.notes import Noted, notes_of_some, shared_notes
from .foes import ShownRow, foes_in_words
from .row import Asked, Row

OF_EVERY_STEP = "The chance is that of the whole scene, with all of its steps."


class Searched(NamedTuple):
    """For each row: its `changes` to the `scene`, its variant, and what was found."""

    scene: Scene
    changes: list[dict[str, Any]]
    variants: list[Scene]
    rows: list[Row]
    differing: list[str]  # the keys whose value is not the same in every row


def layout_of(searched: Searched, asked: Asked) -> Layout:
    shown_rows = []
    for variant, row in zip(searched.variants, searched.rows, strict=True):
        values = {value for cell in row.cells for value in cell.values}
        shown_rows.append(ShownRow(variant, sorted(values)))
    foes = foes_in_words(shown_rows, asked.key, searched.differing)
    of_rules = searched.scene.overrides.of_rules  # the caption has these
    left_out = [asked.key, *searched.differing, *of_rules]
    return Layout(
        title=_title(searched.scene),
        subtitle=_subtitle(searched, foes, left_out),
        side={name: setting_title(name) for name in searched.differing},
        across=setting_title(asked.key),
        top={name: _heading(name, chance) for name, chance in asked.grades.items()},
        caption=_caption(searched, asked),
    )


def _caption(searched: Searched, asked: Asked) -> str:
    chances = listed(_grade_words(name, each) for name, each in asked.grades.items())
    what_counts = []
    for variant in searched.variants:
        what_counts += _what_counts(variant)
    sentences = [
        "Each cell is the highest number that leaves the party at least this chance: "
        f"{chances}.",
        *dict.fromkeys(what_counts),
        *_on_the_cells(searched.rows, asked.values),
        *_notes(searched.changes, searched.differing, searched.rows),
        asked.how.note,
        f"Rules: {rules_in_words(searched.scene.rules)}.",
        _method(searched.rows, asked.how),
    ]
    return " ".join(filter(None, sentences))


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


def _subtitle(searched: Searched, foes: list[str], left_out: list[str]) -> str:
    """Who plays, and the settings that are the same in every row."""
    scene = searched.variants[0]
    settings = {
        name: value
        for name, value in scene.recipe.overrides.items()
        if name not in left_out
    }
    settings.pop("only", None)
    if scene.file.only and "only" not in left_out:
        settings = {"only": scene.file.only} | settings
    sentences = [*_who_plays(searched), *settings_in_words(settings), *foes]
    return " ".join(f"{capitalised(each)}." for each in sentences if each)


def _who_plays(searched: Searched) -> list[str]:
    if "party" not in searched.differing:
        return [_party_words(searched.variants)]
    by_sheet = defaultdict(list)
    for change, variant in zip(searched.changes, searched.variants, strict=True):
        by_sheet[Path(change["party"]).stem].append(variant)
    return [
        f"{spoken(sheet)}: {_party_words(variants)}"
        for sheet, variants in by_sheet.items()
    ]


def _party_words(variants: list[Scene]) -> str:
    parties = [[each.name for each in scene.party] for scene in variants]
    largest = max(parties, key=len)
    if not largest:
        return ""
    if any(each != largest[: len(each)] for each in parties):
        distinct = dict.fromkeys(listed(each) for each in parties)
        return f"the rows are for {'; for '.join(distinct)}"
    if all(each == largest for each in parties):
        return f"for {listed(largest)}"
    return f"the party is taken, in this order, from {listed(largest)}"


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
