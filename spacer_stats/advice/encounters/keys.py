"""The dotted key whose value is to be found, however it is spelt."""

from ...base.errors import SpacerError
from ...base.inputs import plain_name
from ...base.words import spoken
from ...scenes.scene import Scene


def plain_key(key: str) -> str:
    """The same for every spelling of one key."""
    return ".".join(plain_name(part) for part in key.split("."))


def counter_named(key: str, scene: Scene) -> str | None:
    """The counter whose start a key sets, as the scene spells it."""
    for name in scene.file.counters:
        if plain_key(key) == plain_key(f"counters.{name}"):
            return name
    return None


def require_a_part(key: str, scene: Scene) -> None:
    """Refuse a key with which every value would give the same chance."""
    if scene.plays_no_part(key):
        raise SpacerError(f"{key} plays no part in the fight that `only` names.")
    counter = counter_named(key, scene)
    if counter is None or counter in scene.script.names.mentions.read:
        return
    only = scene.file.only
    where = f"the fight at {spoken(only)}" if only else "the scene"
    raise SpacerError(
        f"Nothing in {where} reads {key}, so every value would give the same chance. "
        "Use that counter in a formula, such as a count of foes, or find another key."
    )
