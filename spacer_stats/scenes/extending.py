"""A scene's file, merged with those that it extends."""

from functools import cache
from pathlib import Path
from typing import Any

from ..base import inputs
from ..base.errors import SpacerError, hint
from ..base.files import as_path, blaming, is_a_file, note_input, read_toml
from ..rules.loading import check_chain, shipped_names
from ..rules.models import merged_settings
from ..rules.settings import remove_settings

BASES = Path(__file__).with_name("bases")
# A file's own new entries are tried before those that it inherits.
NEW_COME_FIRST = ("moves", "endings")


def settings_of(path: Path, children: tuple[Path, ...] = ()) -> dict[str, Any]:
    """`children` are the files that are being read, and that extend this one."""
    with blaming(path):
        chain = (*children, path.resolve())
        check_chain(chain)
        own = {"name": path.stem} | read_toml(path)
        inherited: dict[str, Any] = {}
        if "extends" in own:
            with blaming("extends"):
                parent = _parent(own.pop("extends"), path.parent)
                inherited = _seen_from_anywhere(settings_of(parent, chain), parent)
                if not _is_of_a_scene(inherited):
                    raise SpacerError(
                        f"{parent.name} is no scene. For a rules file, write "
                        f'rules = "{parent.name}".'
                    )
        remove_settings(inherited, own.pop("remove", []))
    return _merged(inherited, own)


def has_steps(path: Path, children: tuple[Path, ...] = ()) -> bool:
    """Of its own, or from a file that it extends."""
    with blaming(path):
        settings = read_toml(path)
    if "steps" in settings:
        return True
    name = settings.get("extends")
    if not isinstance(name, str) or path.resolve() in children:
        return False
    parent = path.parent / name
    return is_a_file(parent) and has_steps(parent, (*children, path.resolve()))


@cache
def moves_of_the_bases() -> set[str]:
    return {name for path in BASES.glob("*.toml") for name in read_toml(path)["moves"]}


def _parent(source: object, folder: Path) -> Path:
    bases = sorted(each.stem for each in BASES.glob("*.toml"))
    plain = inputs.plain_name(source) if isinstance(source, str) else ""
    if plain in bases:
        return BASES / f"{plain}.toml"
    path = folder / as_path(source, "It")
    if is_a_file(path):
        return path
    note_input(path)  # a page that follows its files must see this one come
    if plain in shipped_names():
        raise SpacerError(
            f'{plain} is a rule set. Write extends = "spacer" and rules = "{plain}".'
        )
    raise SpacerError(f"No base or file {str(path)!r}. {hint(source, bases)}")


def _is_of_a_scene(settings: dict[str, Any]) -> bool:
    of_rules = ("statistics", "modifiers", "actions", "assistance", "criticals")
    return settings.keys().isdisjoint(of_rules)


def _seen_from_anywhere(settings: dict[str, Any], path: Path) -> dict[str, Any]:
    """A file's paths start from its own folder."""
    for key in ("rules", "party", "bestiary"):
        name = settings.get(key)
        if not isinstance(name, str):
            continue
        if key != "rules" or inputs.plain_name(name) not in shipped_names():
            settings[key] = str(path.resolve().parent / as_path(name, key))
    return settings


def _merged(inherited: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    merged: dict[str, Any] = merged_settings(inherited, own)
    for key in NEW_COME_FIRST:
        table = merged.get(key)
        old = inherited.get(key)
        if isinstance(table, dict) and isinstance(old, dict):
            new = {name: each for name, each in table.items() if name not in old}
            merged[key] = new | table
    old_headings = inherited.get("headings")
    if isinstance(old_headings, dict) and isinstance(own.get("headings"), dict):
        # A heading for one sheet must not take away those that another uses.
        for name in old_headings.keys() & own["headings"].keys():
            old_ones = inputs.several(old_headings[name], "headings")
            added = inputs.several(own["headings"][name], "headings")
            merged["headings"][name] = old_ones + added
    return merged
