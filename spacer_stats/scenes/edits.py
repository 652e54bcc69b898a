"""What differs between two readings of a scene's files."""

from collections.abc import Iterator
from typing import Any

from ..base.words import setting_title, value_words
from ..rules import Character
from ..rules.settings import written
from .scene import Scene


def fingerprint(scene: Scene) -> str:
    """Scenes with the same one play alike. It is text, so that order counts too."""
    return written([_settings(scene), scene.rules.settings()])


def edits_in_words(old: Scene, new: Scene) -> list[str]:
    """A sentence for each change to the scene's own file, its party or its foes."""
    return list(_edits(_settings(old), _settings(new), keys=()))


def _settings(scene: Scene) -> dict[str, Any]:
    """Those of its file, with everyone as they play, whichever sheet they are on."""
    return scene.recipe.settings | {
        "characters": {each.name: _sheet(each) for each in scene.party},
        "foes": {name: _sheet(each) for name, each in scene.foes.items()},
    }


def _sheet(character: Character) -> dict[str, object]:
    sheet = {
        "size": character.size,
        "conditions": sorted(character.conditions),
        "frames": character.frames,
        "level": character.level,
        **character.other_cells,
        **character.scores,
    }
    return dict(sorted(sheet.items()))


def _edits(was: object, now: object, keys: tuple[str, ...]) -> Iterator[str]:
    title = setting_title(keys)
    if isinstance(was, dict) and isinstance(now, dict):
        for name in was | now:
            yield from _edits(was.get(name), now.get(name), (*keys, name))
        if _has_a_new_order(was, now) and (len(keys) == 1 or keys[-1:] == ("fight",)):
            yield f"{title}: the order has changed."
    elif was == now:
        return
    elif now is None:
        yield f"{title} was removed."
    elif was is None and isinstance(now, dict):
        yield f"{title} was added."
    elif was is None:
        yield f"{title} is now {value_words(now)}."
    else:
        yield f"{title} went from {value_words(was)} to {value_words(now)}."


def _has_a_new_order(was: dict[str, Any], now: dict[str, Any]) -> bool:
    before = [name for name in was if name in now]
    after = [name for name in now if name in was]
    return before != after
