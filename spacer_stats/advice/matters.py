"""What matters in a scene: the change in success from each small change to it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..base.errors import SpacerError
from ..base.files import PathLike
from ..base.inputs import plain_name
from ..base.progress import tracked
from ..base.words import listed, percent, spoken
from ..chance.intervals import around_change
from ..chance.metrics import POINTS, SUCCESS, Metric
from ..engines.runs import Column
from ..questions.play_scene import Manner
from ..questions.scene_result import SceneResult
from ..questions.table import NOTE, Table, table_of
from ..rules import RulesLike
from ..scenes.loading import PartyLike, load_scene
from ..scenes.scene import Scene
from ..scenes.steps import Step
from ..sweeps.measure import Columns, without_rounding
from ..sweeps.notes import Noted, notes_of_some, row_notes, shared_notes

CHANGE_IN_SUCCESS = Metric(
    "gain", POINTS, more_is_better=True, heading="Change in success"
)


class Nudge(NamedTuple):
    """One small change to a scene."""

    kind: str
    words: str
    settings: dict[str, Any]


class _Tried(NamedTuple):
    nudge: Nudge
    success: float
    notes: list[str]
    is_cut_off: bool


def what_matters(
    scene: PathLike | Scene,
    *,
    rules: RulesLike = None,
    party: PartyLike = None,
    **playing: Any,
) -> Table:
    """Try small changes to a scene, to see which move its chance of success most.

    It tries each step a point easier and harder, each score that is rolled at its
    next modifier, each counter's start, and the party without each member.

    Args:
        scene: The scene's file, or a `Scene` from `load_scene`.
        rules: A rule set in place of the scene's own.
        party: A party's file, or a list of characters, in place of the scene's own.
        **playing: `play`, `max_attempts`, `trials`, `precision`, `seed` and `threads`,
            as in `play_scene`.

    Returns:
        A table with a row for each `change`, the largest `gain` or loss first. Give a
        row's `settings` to `load_scene` to make that change.

    Example:
        >>> import spacer_stats as ss
        >>> table = ss.what_matters("reports/scenes/death_saves.toml")
        >>> table[["change", "gain"]].head(2).round(2)
                                       change  gain
        0  Failures starts at 1 in place of 0 -0.18
        1     Saves starts at 1 in place of 0  0.14
    """
    how = Manner.of(**playing)
    scene = load_scene(scene, rules=rules, party=party)
    before = how.result(scene)
    tried, refused = _try_nudges(scene, how)
    tried.sort(key=lambda each: -round(abs(each.success - before.success), 12))

    noted = [Noted(f'"{each.nudge.words}"', each.notes) for each in tried]
    shared = shared_notes([Noted("no change", before.notes), *noted])
    notes = [f"As it stands, it succeeds {percent(before.success)} of the time."]
    notes += [how.note, *shared]
    notes += [f"As it stands: {note}" for note in before.notes if note not in shared]
    notes += notes_of_some(noted, before.notes)
    if before.cut_off or any(each.is_cut_off for each in tried):
        notes.append(how.cut_off_note)
    if refused:
        names = listed([f'"{nudge.words}"' for nudge in refused])
        notes.append(f"Not tried, because it cannot be played so: {names}.")

    columns = _columns(before, tried) | row_notes(noted, shared)
    about = {
        "scene": scene.name,
        "rules": scene.rules.name,
        "criticals": before.criticals,
        NOTE: " ".join(filter(None, notes)),
    }
    return table_of([CHANGE_IN_SUCCESS, SUCCESS], columns, about, sampling=how.sampling)


def _try_nudges(scene: Scene, how: Manner) -> tuple[list[_Tried], list[Nudge]]:
    """Those that could be played, and those that could not."""
    tried = []
    refused = []
    with tracked(list(_nudges(scene)), "Trying changes") as nudges:
        for nudge in nudges:
            try:
                after = how.result(scene, nudge.settings)
            except SpacerError:
                refused.append(nudge)
                continue
            tried.append(_Tried(nudge, after.success, after.notes, after.cut_off))
    return tried, refused


def _columns(before: SceneResult, tried: list[_Tried]) -> Columns:
    success = np.array([each.success for each in tried])
    columns: Columns = {
        "change": [each.nudge.words for each in tried],
        "gain": without_rounding(success - before.success),
    }
    if before.trials:
        bounds = [around_change(before.success, new, before.trials) for new in success]
        columns["gain_low"] = np.array([low for low, _ in bounds])
        columns["gain_high"] = np.array([high for _, high in bounds])
    columns["success"] = success
    columns["kind"] = [each.nudge.kind for each in tried]
    columns["settings"] = [each.nudge.settings for each in tried]
    return columns


def setting(value: object, *path: str) -> dict[str, Any]:
    """An override as a dotted key, unless a name in it has a dot of its own."""
    if not any("." in part for part in path):
        return {".".join(path): value}
    for part in reversed(path[1:]):
        value = {part: value}
    return {path[0]: value}


def _nudges(scene: Scene) -> Iterator[Nudge]:
    for step in scene.script.steps.values():
        yield from _easier_and_harder(step)
    yield from _next_modifiers(scene)
    yield from _other_starts(scene)
    if len(scene.party) > 1:
        for character in scene.party:
            yield _without(scene, character.name)


def _easier_and_harder(step: Step) -> Iterator[Nudge]:
    if not step.terms:
        return
    now = step.terms.fixed_difficulty
    value: int | str
    for harder_by in (-1, 1):
        key = "difficulty"
        if step.terms.difficulty is None:
            key = "bonus"
            bonus = -harder_by
            words = f"{bonus:+} to the roll"
            value = f"({step.table.bonus}) + ({bonus})" if step.table.bonus else bonus
        elif now is not None:
            value = now + harder_by
            words = f"difficulty {value} in place of {now}"
        elif harder_by > 0:
            value = f"({step.table.difficulty}) + 1"
            words = "a difficulty 1 higher"
        else:
            value = f"({step.table.difficulty}) - 1"
            words = "a difficulty 1 lower"
        settings = setting(value, "steps", step.name, key)
        yield Nudge("difficulty", f"At {spoken(step.name)}, {words}", settings)


def _next_modifiers(scene: Scene) -> Iterator[Nudge]:
    """Each score that the scene rolls, raised to where its modifier next changes."""
    script = scene.script
    for who, character in enumerate(scene.party):
        for name in scene.rules.statistics:
            column = Column(name, who)
            if not script.is_rolled(character, name):
                continue
            now = script.names.starting[column]
            higher = [score for score in scene.rules.first_scores if score > now]
            if not higher:
                continue
            score = higher[0]
            words = f"{character.name}'s {spoken(name)} {score} in place of {now}"
            settings = setting(score, "characters", character.name, plain_name(name))
            yield Nudge("score", words, settings)


def _other_starts(scene: Scene) -> Iterator[Nudge]:
    for name, now in scene.file.counters.items():
        # A count that starts at 0 seldom has a meaning below it.
        starts = [now - 1, now + 1] if now else [1]
        for start in starts:
            words = f"{spoken(name).capitalize()} starts at {start} in place of {now}"
            yield Nudge("counter", words, setting(start, "counters", name))


def _without(scene: Scene, name: str) -> Nudge:
    """They leave each list of helpers too. If named elsewhere, this is refused."""
    changed_steps = {}
    for step, table in scene.file.steps.items():
        others = [who for who in table.helpers if plain_name(who) != plain_name(name)]
        if len(others) == len(table.helpers):
            continue
        # The lead cannot be their own only helper.
        if len(others) == 1 and plain_name(others[0]) == plain_name(table.who or ""):
            others = []
        changed_steps[step] = {"helpers": others}
    settings = setting(False, "characters", name)
    if changed_steps:
        settings["steps"] = changed_steps
    return Nudge("character", f"Without {name}", settings)
