"""The party that plays: so many `players`, raised to a `level`."""

from collections.abc import Sequence
from itertools import count, cycle, islice
from typing import NamedTuple

from ..base import inputs
from ..base.errors import SpacerError
from ..base.words import listed, spoken
from ..rules import Character, Rules
from ..rules.scene_columns import stated
from .schema import SceneFile


class Seated(NamedTuple):
    """`originals` has, for the name of each copy, that of whoever was copied."""

    players: list[Character]
    originals: dict[str, str]


def seated(
    players: Sequence[Character], others: Sequence[Character], wanted: int | None
) -> Seated:
    """The first so many of the players, starting again past the last.

    The `others` always come along, so no copy may take one of their names.
    """
    if wanted is None:
        return Seated(list(players), {})
    if not players:
        raise SpacerError("players: this needs [characters] or a party.")
    party = list(players[:wanted])
    originals = {}
    for original in islice(cycle(players), wanted - len(party)):
        name = _free_name(original.name, [*party, *others])
        party.append(original.changed(name=name))
        originals[name] = original.name
    return Seated(party, originals)


def _free_name(name: str, party: Sequence[Character]) -> str:
    taken = {inputs.plain_name(each.name) for each in party}
    names = (f"{name} {number}" for number in count(2))
    return next(each for each in names if inputs.plain_name(each) not in taken)


def raised(character: Character, level: int, rules: Rules) -> Character:
    """Each level goes to their highest statistics that may still rise."""
    if character.level > level:
        raise SpacerError(
            f"level: {character.name} is at level {character.level} already, and a "
            f"level cannot be taken back. Ask for {character.level} or more, or give "
            "the sheet as it was."
        )
    creation = rules.creation
    if not creation:
        return character.changed(level=level)
    scores = {
        name: character.scores.get(name, rules.starting_score)
        for name in map(inputs.plain_name, rules.statistics)
    }
    changes = {}
    for _ in range(character.level, level):
        rising = [
            name for name in scores if scores[name] < creation.highest_levelled_score
        ]
        # The sort keeps the rules' order among equals.
        rising.sort(key=lambda name: -scores[name])
        for name in rising[: creation.statistics_per_level]:
            scores[name] += 1
            changes[name] = scores[name]
    return character.changed(level=level, **changes)


def notes_on_a_level(party: Sequence[Character], file: SceneFile) -> list[str]:
    """`party` is as it was before its `level`."""
    rising = [each for each in party if each.level < (file.level or 0)]
    fixed = [
        spoken(track)
        for track in file.tracks
        if any(stated(each, track, file.columns) is not None for each in rising)
    ]
    if not fixed:
        return []
    return [f"A level does not change the {listed(fixed, 'or')} that a sheet gives."]
