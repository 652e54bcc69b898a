"""Who is in a scene: the party and the kinds of foe, from sheets and from the file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple

from ..base import inputs
from ..base.errors import SpacerError, shown
from ..base.files import blaming
from ..base.words import listed, spoken
from ..rules import Character
from ..rules.bestiary import Bestiary
from ..rules.characters import characters_in
from ..rules.scene_columns import dice_text, stated, track_number
from ..rules.settings import written_key
from .schema import SceneFile


class People(NamedTuple):
    """`foes` has each kind that is fought, under its proper name.

    `others` has more names that the file knows, though they may take no part.
    `originals` has, for the name of each copy, that of whoever was copied.
    """

    party: Sequence[Character]
    foes: Mapping[str, Character]
    others: Sequence[str]
    left_out: Sequence[str]
    originals: Mapping[str, str]

    @property
    def members(self) -> list[str]:
        return [each.name for each in self.party]

    def answering_to(self, names: Iterable[str]) -> list[int]:
        """The places of those in the party whom a list of names takes in."""
        plain = set(map(inputs.plain_name, names))
        places = []
        for who, name in enumerate(self.members):
            called = [name, self.originals.get(name, name)]
            if not plain.isdisjoint(map(inputs.plain_name, called)):
                places.append(who)
        return places


def kinds_named(file: SceneFile) -> list[str]:
    """As the fights spell them."""
    return [kind for step in file.steps.values() for kind in step.fight or ()]


def kinds_of_foe(file: SceneFile, bestiary: Bestiary) -> dict[str, Character]:
    """Those that are fought. No other need make sense."""
    known = [*bestiary.names, *file.foes]
    for name, step in file.steps.items():
        for kind in step.fight or ():
            with blaming(f"steps.{name}.fight"):
                _require_a_foe(kind, known)
    kinds = {inputs.plain_name(each.name): each for each in bestiary.members}
    fought = set(map(inputs.plain_name, kinds_named(file)))
    in_the_sheet = set(map(inputs.plain_name, bestiary.names))
    for name, sheet in file.foes.items():
        plain = inputs.plain_name(name)
        with blaming(f"foes.{name}"):
            if plain in fought:
                before = kinds.get(plain) or Character(name)
                kinds[plain] = changed_character(before, sheet, file)
            elif plain not in in_the_sheet:
                # One with fewer keys than its likeness was meant to change that.
                fuller = [
                    other
                    for other, keys in file.foes.items()
                    if inputs.plain_name(other) in fought and len(keys) > len(sheet)
                ]
                require_no_slip(name, [*fuller, *map(str, bestiary.members)])
    return {each.name: each for each in kinds.values()}


def _require_a_foe(kind: str, known: Sequence[str]) -> None:
    by_plain = {inputs.plain_name(each): each for each in known}
    plain = inputs.plain_name(kind)
    if plain in by_plain:
        return
    near = get_close_matches(plain, by_plain)
    advice = f"Add {written_key(kind)} = {{ ... }} under [foes], or give a bestiary."
    if near:
        advice = f"Did you mean {' or '.join(repr(by_plain[each]) for each in near)}?"
    raise SpacerError(f"Unknown foe {shown(kind)}. {advice}")


def with_characters(
    rows: Sequence[Character], file: SceneFile
) -> tuple[Character, ...]:
    """The rows of a spreadsheet, changed and added to by the file's [characters]."""
    by_name = {inputs.plain_name(each.name): each for each in rows}
    added = []
    for name, sheet in file.characters.items():
        plain = inputs.plain_name(name)
        # This refuses a name that could not be one.
        (blank,) = characters_in({name: {}})
        with blaming(f"characters.{name}"):
            if plain in by_name:
                by_name[plain] = changed_character(by_name[plain], sheet, file)
            else:
                require_no_slip(name, [each.name for each in rows])
                added.append(changed_character(blank, sheet, file))
    return (*by_name.values(), *added)


def replaced_in_words(
    rows: Sequence[Character], played: Sequence[Character], file: SceneFile
) -> Iterator[str]:
    """A sentence for each row of a spreadsheet whose values the scene replaces."""
    by_name = {each.name: each for each in played}
    for row in rows:
        now = by_name.get(row.name, row)
        replaced = []
        for name in dict.fromkeys([*row.scores, *map(inputs.plain_name, file.dice)]):
            given = stated(row, name, file.columns)
            if given is not None and given != stated(now, name, file.columns):
                replaced.append(spoken(name))
        if replaced:
            yield f"The scene replaces {row.name}'s {listed(replaced)} from the sheet."


def require_no_slip(name: str, others: Iterable[str]) -> None:
    """A misspelt name would add somebody, and not change the one who was meant."""
    is_numbered = any(map(str.isdigit, name))
    by_plain = {inputs.plain_name(each): each for each in others}
    near = get_close_matches(inputs.plain_name(name), by_plain, n=1, cutoff=0.8)
    if near and not is_numbered:
        raise SpacerError(
            f"this looks like {by_plain[near[0]]!r}. Spell it so, or give somebody "
            "new a less similar name."
        )


def changed_character(
    character: Character, sheet: Mapping[str, Any], file: SceneFile
) -> Character:
    """A sheet may give the scene's tracks as a stat block does, and its dice."""
    tracks = set(map(inputs.plain_name, file.tracks))
    dice = set(map(inputs.plain_name, file.dice))
    numbers: dict[str, Any] = {}
    cells = {}
    for key, value in sheet.items():
        plain = inputs.plain_name(key)
        what = f"{character.name}'s {key}"
        if plain in dice:
            text = value if isinstance(value, str) else str(inputs.whole(value, what))
            cells[plain] = dice_text(text, what)
        elif plain in tracks:
            numbers[key] = track_number(value, what)
        elif isinstance(value, str) and plain not in ("conditions", "name"):
            numbers[key] = _number_in_quotes(key, value, what, [*tracks, *dice])
        else:
            numbers[key] = value
    if "name" in numbers:
        raise SpacerError("a character's name is the key of its table.")
    # Reading the changes as a character of their own checks them.
    checked = Character(character.name, **numbers)
    changes = {key: getattr(checked, key) for key in map(inputs.plain_name, numbers)}
    twice = [name for name in cells if name in character.scores]
    if twice:
        raise SpacerError(f"{character.name}'s {twice[0]} is given twice.")
    changed = character.changed(**changes)
    return changed.in_party({**changed.other_cells, **cells}) if cells else changed


def _number_in_quotes(key: str, text: str, what: str, own: Sequence[str]) -> int:
    """Text under a key that is no track and no dice most likely has a misspelt key."""
    if own and not inputs.looks_like_number(text):
        inputs.named(key, own, "track or dice")
    return inputs.whole(text, what)
