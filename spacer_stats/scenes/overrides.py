"""A caller's changes to a scene, sorted into those of its file, rules and party."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from ..base import inputs
from ..base.errors import SpacerError
from ..base.files import blaming
from ..rules import Character, Rules
from ..rules.characters import characters_in
from ..rules.settings import nested
from .roster import changed_character, require_no_slip
from .schema import SceneFile

TABLES_OF_NAMES = ("steps", "counters", "tracks", "endings", "moves", "dice")


class Overrides(NamedTuple):
    """Those of the file are nested tables.

    Those of the party are a table, or False, for each name. `whole_sheets` has the
    plain names that came with a table. Only those may be new, since a misspelt name
    would otherwise add somebody.
    """

    of_file: dict[str, Any]
    of_rules: dict[str, Any]
    of_party: dict[str, Any]
    whole_sheets: set[str]


def parts_of_key(key: str) -> list[str]:
    return [part.strip() for part in key.split(".")]


def is_for_the_party(key: str) -> bool:
    return parts_of_key(key)[0] == "characters"


def is_for_rules(key: str) -> bool:
    """Whether an override of a scene is one of its rules."""
    table, *inner = parts_of_key(key)
    if table == "effects":
        # A scene has `effects.fell`, and its rules have `effects.fell.lowers`.
        return len(inner) > 1
    return table in Rules.known_keys() and table not in SceneFile.known_keys()


def sorted_out(overrides: Mapping[str, Any], settings: Mapping[str, Any]) -> Overrides:
    """`settings` are those of the file."""
    of_rules = {key: value for key, value in overrides.items() if is_for_rules(key)}
    own = {
        _proper_key(key, value, settings): value
        for key, value in overrides.items()
        if key not in of_rules
    }
    of_file = nested(own)
    of_party = of_file.pop("characters", {})
    if not _are_changes_of_sheets(of_party):
        raise SpacerError(
            'change a character by one value, as in "characters.NAME.size", '
            "or leave one out with false."
        )
    tables = {key: value for key, value in own.items() if isinstance(value, dict)}
    whole_sheets = set(map(inputs.plain_name, nested(tables).get("characters", ())))
    return Overrides(of_file, of_rules, of_party, whole_sheets)


def _are_changes_of_sheets(table: object) -> bool:
    if not isinstance(table, dict):
        return False
    return all(isinstance(each, dict) or each is False for each in table.values())


def _proper_key(key: str, value: object, settings: Mapping[str, Any]) -> str:
    table, *inner = parts_of_key(key)
    if table in TABLES_OF_NAMES and inner and not isinstance(value, dict):
        # A misspelt name would otherwise add a new entry, and change nothing.
        known = settings.get(table, {})
        with blaming(key):
            inner[0] = inputs.named(inner[0], known, f"name in [{table}]:")
    return ".".join([table, *inner])


def changed_party(
    party: Sequence[Character], overrides: Overrides, file: SceneFile
) -> list[Character]:
    """As if the file had said so. A copy is left out later, once it has been made."""
    members = {each.name: each for each in party}
    for typed, sheet in overrides.of_party.items():
        with blaming(f"characters.{typed}"):
            plain = inputs.plain_name(typed)
            is_new = plain not in map(inputs.plain_name, members)
            if is_new and plain in overrides.whole_sheets:
                require_no_slip(typed, members)
                (blank,) = characters_in({typed: {}})
                members[blank.name] = blank
            if is_new and sheet is False and file.players:
                continue
            name = _member(typed, members, sheet, file)
            if sheet is False:
                del members[name]
            else:
                members[name] = changed_character(members[name], sheet, file)
    return list(members.values())


def without_copies(
    players: Sequence[Character], overrides: Overrides, known: Sequence[str]
) -> list[Character]:
    """`known` are those who are no copies, whether or not they play."""
    names = [*known, *(each.name for each in players)]
    gone = []
    for typed, sheet in overrides.of_party.items():
        if sheet is False:
            with blaming(f"characters.{typed}"):
                gone.append(inputs.named(typed, dict.fromkeys(names), "character"))
    return [each for each in players if each.name not in gone]


def _member(
    typed: str, members: Collection[str], sheet: object, file: SceneFile
) -> str:
    try:
        return inputs.named(typed, members, "character")
    except SpacerError as error:
        if sheet is False:
            raise
        advice = "To add somebody, give their whole sheet as one table."
        if file.players:
            advice += " A copy that `players` makes changes only with its original."
        raise SpacerError(f"{error} {advice}") from None


def require_no_idle_level(changes: Mapping[str, Any]) -> None:
    """For a scene in which no formula reads `level`."""
    for name, sheet in changes.items():
        if sheet and "level" in map(inputs.plain_name, sheet):
            raise SpacerError(
                f"characters.{name}: level: this scene reads only the scores, so a "
                "level would change nothing. Set the scores that the level raises."
            )


def require_fought(of_file: Mapping[str, Any], kinds: Sequence[str]) -> None:
    """A misspelt name would otherwise add a kind of foe, and change nothing."""
    for name in of_file.get("foes", {}):
        with blaming(f"foes.{name}"):
            inputs.named(name, kinds, "foe that is fought:")
