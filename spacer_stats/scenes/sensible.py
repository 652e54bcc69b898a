"""What the tables of a scene must have, and the names that they may not share."""

from collections.abc import Iterable, Mapping, Sequence

from ..base import inputs, limits
from ..base.errors import SpacerError
from ..base.files import blaming
from ..rules import Character, Rules
from .keywords import ALL, ALL_DOWN, BEST, EACH, RANDOM, STUCK, TOGETHER
from .schema import SceneFile


def require_sensible_tables(
    file: SceneFile, rules: Rules, party: Sequence[Character]
) -> None:
    if not file.steps:
        raise SpacerError("steps: a scene needs one, such as [steps.door].")
    limits.require(len(file.steps), limits.SCENE_STEPS, "steps", "Split the scene.")
    members = [each.name for each in party]
    _require_distinct(
        {"endings": file.endings, "steps": file.steps, "moves": file.moves},
        built_in=[ALL_DOWN, STUCK, ""],
    )
    _require_distinct(
        {"characters": members}, built_in=[BEST, RANDOM, EACH, TOGETHER, ALL]
    )
    limits.require(len(file.moves), limits.MOVES, "moves", "Remove some.")
    for name in file.headings:
        with blaming(f"headings.{name}"):
            inputs.named(name, [*file.tracks, *file.dice], "track or dice")
    _require_distinct({"effects": file.effects}, built_in=[])
    for name in file.effects:
        with blaming(f"effects.{name}"):
            inputs.named(name, rules.effect_names, "effect")
    for key in ("out", "tracks", "dice", "moves"):
        if getattr(file, key) and not party:
            raise SpacerError(f"{key}: this needs [characters] or a party.")


def _require_distinct(
    tables: Mapping[str, Iterable[str]], built_in: Iterable[str]
) -> None:
    taken = dict.fromkeys(built_in, "built in")
    for table, names in tables.items():
        for name in names:
            plain = inputs.plain_name(name)
            if plain in taken:
                raise SpacerError(
                    f"{table}.{name}: that name is already {taken[plain]}. "
                    "Choose another or, to change that one, spell it the same."
                )
            taken[plain] = f"in [{table}], as {name}"
