"""The small changes to a scene that are worth trying."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..base.inputs import looks_like_number, plain_name
from ..base.words import listed, spoken
from ..engines.runs import Column
from ..rules import Character
from ..rules.models import merged_settings
from ..scenes.fights.fight import Fight
from ..scenes.scene import Scene
from ..scenes.steps import Step


class Nudge(NamedTuple):
    """One small change to a scene."""

    kind: str
    words: str
    settings: dict[str, Any]


def setting(value: object, *path: str) -> dict[str, Any]:
    """An override as a dotted key, unless a name in it has a dot of its own."""
    if not any("." in part for part in path):
        return {".".join(path): value}
    for part in reversed(path[1:]):
        value = {part: value}
    return {path[0]: value}


def nudges(scene: Scene) -> Iterator[Nudge]:
    script = scene.script
    for step in script.steps.values():
        yield from _easier_and_harder(step)
    for fight in script.fights.values():
        yield from _more_and_fewer(fight)
    yield from _next_modifiers(scene)
    yield from _better_tracks(scene)
    yield from _other_starts(scene)
    for name in could_stay_home(scene):
        yield without(scene, name)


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


def _more_and_fewer(fight: Fight) -> Iterator[Nudge]:
    step = fight.step
    for typed, count in (step.table.fight or {}).items():
        values: dict[str, int | str] = {
            "fewer": f"({count}) - 1",
            "more": f"max(0, {count}) + 1",
        }
        if looks_like_number(count):
            values = {"fewer": int(count) - 1, "more": max(0, int(count)) + 1}
            if int(count) <= 0:
                del values["fewer"]
        for word, value in values.items():
            words = f"At {spoken(step.name)}, one {typed} {word}"
            settings = setting(value, "steps", step.name, "fight", typed)
            yield Nudge("foe", words, settings)


def _sheets(scene: Scene) -> Iterator[tuple[int, Character, str]]:
    """Each who is no copy, with their place, and whose a change to their sheet is."""
    for who, character in enumerate(scene.party):
        if character.name in scene.originals:
            continue
        copies = [name for name, of in scene.originals.items() if of == character.name]
        yield who, character, listed(f"{name}'s" for name in [character, *copies])


def _next_modifiers(scene: Scene) -> Iterator[Nudge]:
    """Each score that the scene rolls, raised to where its modifier next changes."""
    script = scene.script
    for who, character, whose in _sheets(scene):
        for name in scene.rules.statistics:
            if not script.is_rolled(character, name):
                continue
            now = script.names.starting[Column(name, who)]
            higher = [score for score in scene.rules.first_scores if score > now]
            if not higher:
                continue
            words = f"{whose} {spoken(name)} {higher[0]} in place of {now}"
            changes = _as_levelled(scene, character) | {plain_name(name): higher[0]}
            settings: dict[str, Any] = {}
            for key, value in changes.items():
                change = setting(value, "characters", character.name, key)
                settings = merged_settings(settings, change)
            yield Nudge("score", words, settings)


def _as_levelled(scene: Scene, character: Character) -> dict[str, int]:
    """What stops the scene's `level` from raising a changed sheet in another way."""
    if scene.file.level is None:
        return {}
    statistics = set(map(plain_name, scene.rules.statistics))
    scores = {key: each for key, each in character.scores.items() if key in statistics}
    return {"level": character.level, **scores}


def _better_tracks(scene: Scene) -> Iterator[Nudge]:
    """Each track that the rolls read, 1 higher for one character or one kind of foe."""
    script = scene.script
    read = _read_by_rolls(scene)
    spent = _tracks_in(
        scene, [each.reroll.spend for each in script.rolled if each.reroll]
    )
    for who, character, whose in _sheets(scene):
        for track in dict.fromkeys([*read, *spent]):
            now = script.names.starting[Column(track, who)]
            yield _one_higher("characters", character.name, whose, track, now)
    of_foes = {}
    for field in script.fields.values():
        for who, foe in zip(field.names.foes_places, field.names.foes, strict=True):
            for track in read:
                column = field.names.column(track, who)
                if column not in field.mustering.varying:
                    of_foes[foe.kind, track] = field.names.starting[column]
    for (kind, track), now in of_foes.items():
        yield _one_higher("foes", kind, f"Each {kind}'s", track, now)


def _one_higher(table: str, name: str, whose: str, track: str, now: int) -> Nudge:
    words = f"{whose} {spoken(track)} {now + 1} in place of {now}"
    return Nudge("track", words, setting(now + 1, table, name, track))


def _read_by_rolls(scene: Scene) -> list[str]:
    """The tracks in a check's formulas, in initiative and in anyone's dice."""
    script = scene.script
    texts: list[object] = []
    for each in script.rolled:
        table = each.table
        texts += [table.difficulty, table.bonus, table.advantage, table.disadvantage]
    for name, step in script.steps.items():
        if step.table.fight:
            texts.append(step.table.initiative or scene.file.initiative)
        names = script.names_at(name)
        for who in range(len(names.fighters)):
            texts += [names.dice_text(dice, who) for dice in scene.file.dice]
    return _tracks_in(scene, texts)


def _tracks_in(scene: Scene, texts: list[Any]) -> list[str]:
    words = re.findall(r"\w+", " ".join(map(str, filter(None, texts))))
    named = set(map(plain_name, words))
    return [track for track in scene.file.tracks if plain_name(track) in named]


def _other_starts(scene: Scene) -> Iterator[Nudge]:
    for name, now in scene.file.counters.items():
        # A count that starts at 0 seldom has a meaning below it.
        starts = [now - 1, now + 1] if now else [1]
        for start in starts:
            words = f"{spoken(name).capitalize()} starts at {start} in place of {now}"
            yield Nudge("counter", words, setting(start, "counters", name))


def could_stay_home(scene: Scene) -> list[str]:
    """To be without one who has a copy is the same as to be without the copy."""
    names = [each.name for each in scene.party]
    copied = [of for name, of in scene.originals.items() if name in names]
    return [name for name in names if name not in copied] if len(names) > 1 else []


def without(scene: Scene, name: str) -> Nudge:
    """If a step names them as its lead, or a formula does, this is refused."""
    settings = setting(False, "characters", name)
    players = scene.file.players
    if players is not None and name in scene.players and name not in scene.originals:
        # Otherwise somebody else would take their place.
        settings |= {"players": players - 1}
    return Nudge("character", f"Without {name}", settings)
