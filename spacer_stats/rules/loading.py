"""Rule sets from names, files and overrides."""

import json
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from ..base import inputs, limits
from ..base.errors import SpacerError, hint, shown
from ..base.files import PathLike, as_path, blaming, note_input, read_toml
from ..base.inputs import plain_name
from .consistency import check_consistency
from .formats import up_to_date
from .idle import Idle, Keys, idle_settings
from .models import as_settings, merged_settings
from .rule_set import Rules
from .schema import Assistance

RulesLike = Rules | PathLike | None

SHIPPED = Path(__file__).with_name("shipped")
DEFAULT = "spacer"


def load_rules(
    source: RulesLike = None, overrides: Mapping[str, Any] | None = None
) -> Rules:
    """Read a game's rules and check them, perhaps with some changes.

    Args:
        source: The name of a shipped rule set, such as "spacer" (the default) or
            "srd5"; the path of a rules file; or `Rules` to change further.
        overrides: Settings to change, each by its dotted key in the rules file, as in
            {"criticals.success_margin": 8}. The key "remove" lists any to take out.

    Returns:
        Read-only `Rules`, to give to any question as `rules=`.

    Example:
        >>> import spacer_stats as ss
        >>> easier = ss.load_rules("spacer", {"difficulties.red": 11})
        >>> round(ss.odds("strength", 10, difficulty="red", rules=easier).success, 2)
        0.5
        >>> ss.load_rules("reports/gentler_help.toml").parent
        <Rules 'spacer'>
    """
    if source is None:
        source = DEFAULT
    if isinstance(source, Rules):
        rules = source
    else:
        rules = _load(source, folder=Path(), children=())
    if overrides is None:
        return rules
    changed = laid_over(rules, overrides)
    require_a_bearing([(changed, overrides)])
    return changed


# Names and files


@cache
def shipped_names() -> tuple[str, ...]:
    """The default comes first."""
    names = sorted(path.stem for path in SHIPPED.glob("*.toml"))
    names.remove(DEFAULT)
    return (DEFAULT, *names)


@cache
def _shipped(name: str) -> Rules:
    rules = _load_file(SHIPPED / f"{name}.toml", children=())
    rules._is_shipped = True
    return rules


def find_rules(source: object, folder: Path) -> str | Path:
    """A shipped rule set's name, or the path of a file that exists."""
    if isinstance(source, str) and plain_name(source) in shipped_names():
        return plain_name(source)
    path = folder / as_path(source, "A rule set that is not a shipped one")
    # Path.is_file would raise on a name that is too long.
    if os.path.isfile(path):  # noqa: PTH113
        return path
    note_input(path)  # a page that follows its files must see this one come
    nearby = sorted(
        each.name for each in folder.glob("*.toml") if each.name != "pyproject.toml"
    )
    advice = hint(Path(str(source)).name, [*shipped_names(), *nearby])
    raise SpacerError(f"No rule set or file {str(path)!r}. {advice}")


def _load(source: object, folder: Path, children: tuple[Path, ...]) -> Rules:
    """`children` are the files that are being read, and that extend this one."""
    found = find_rules(source, folder)
    if isinstance(found, str):
        return _shipped(found)
    return _load_file(found, children)


def _load_file(path: Path, children: tuple[Path, ...]) -> Rules:
    with blaming(path):
        chain = (*children, path.resolve())
        check_chain(chain)
        settings = {"name": path.stem} | up_to_date(read_toml(path))
        parent = None
        if "extends" in settings:
            with blaming("extends"):
                parent = _load(settings.pop("extends"), path.parent, children=chain)
        elif _looks_like_a_house_rule(settings):
            raise SpacerError(
                f'extends: a house rule starts with extends = "{DEFAULT}", '
                "above any [table]."
            )
        rules = _extended(parent, settings)
        idle = stated_and_idle(rules, settings)
        if idle:
            raise SpacerError(str(idle[0]))
        return rules


def check_chain(chain: tuple[Path, ...]) -> None:
    *children, newest = chain
    if newest in children:
        cycle = " -> ".join(path.name for path in chain)
        raise SpacerError(f"the files extend each other in a cycle: {cycle}.")
    limits.require(
        len(chain), limits.EXTENDS, "files in a chain of extends", "Merge some."
    )


def _looks_like_a_house_rule(settings: Mapping[str, Any]) -> bool:
    """It has only the keys of a rules file, but is no whole game."""
    if "statistics" in settings:
        return False
    return set(settings) <= set(Rules.known_keys())


def rules_from(settings: dict[str, Any]) -> Rules:
    """A whole rule set that extends nothing."""
    return _extended(parent=None, changes=up_to_date(settings))


def _extended(parent: Rules | None, changes: dict[str, Any]) -> Rules:
    """The parent, less what `changes` says to remove, with the rest laid over it."""
    inherited = parent.settings() if parent else {}
    remove_settings(inherited, changes.pop("remove", []))
    rules = Rules.read(merged_settings(inherited, changes))
    check_consistency(rules)
    rules._parent = parent
    return rules


def remove_settings(settings: dict[str, Any], keys: object) -> None:
    """`keys` is what a file gives as `remove`: one dotted key, or a list."""
    for key in keys if isinstance(keys, list) else [keys]:
        _remove(settings, str(key))


def _remove(settings: dict[str, Any], key: str) -> None:
    """Take a setting out, by its dotted key."""
    value: object = settings
    for part in key.split("."):
        table = value if isinstance(value, dict) else {}
        if part not in table:
            raise SpacerError(
                f"remove: there is no {key!r} to remove. {hint(part, table)}"
            )
        value = table[part]
    del table[part]


# Overrides


def laid_over(rules: Rules, overrides: Mapping[str, Any]) -> Rules:
    """As `load_rules`, but an override that does nothing is let through.

    It is for settings that were written for other rules.
    """
    if not isinstance(overrides, Mapping):
        raise SpacerError(
            'Overrides are a dict, as in {"criticals.naturals": "step"}, '
            f"not {shown(overrides)}."
        )
    overrides = as_settings(overrides)
    changes = nested(overrides)
    if not changes:
        return rules
    with blaming(f"Overrides of {rules.name}"):
        # The name says what changed, so no chart passes a variant off as the original.
        name = f"{rules.name} ({settings_words(overrides)})"
        return _extended(rules, {"name": name} | changes)


def nested(overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Dotted keys as the tables that they stand for: {"a.b": 1} is {"a": {"b": 1}}."""
    changes: dict[str, Any] = {}
    for key, value in overrides.items():
        for part in reversed(key.split(".")):
            value = {part.strip(): value}
        changes = merged_settings(changes, value)
    return changes


def leaves(
    settings: Mapping[str, Any], above: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each value that is no table, after the keys that lead to it."""
    for key, value in settings.items():
        keys = (*above, key)
        if isinstance(value, dict) and value:
            yield from leaves(value, keys)
        else:
            yield keys, value


def combinations_of(settings: object, times: int = 1) -> list[dict[str, Any]]:
    """Overrides for every combination of some settings' values.

    Each will be tried so many `times`, which counts towards the limit.
    """
    if not isinstance(settings, Mapping) or not settings:
        raise SpacerError(
            'Give the values to try, as in {"criticals.success_margin": [8, 10]}, '
            f"not {shown(settings)}."
        )
    axes = []
    for key, values in settings.items():
        axes.append(inputs.some(values, key, limits.COMBINATIONS))
    count = times * math.prod(len(values) for values in axes)
    limits.require(count, limits.COMBINATIONS, "combinations", "Try fewer values.")
    return [dict(zip(settings, values, strict=True)) for values in product(*axes)]


def criticals_of(rules: Rules) -> dict[str, Any]:
    """The overrides that put this reading of the criticals in place of any other."""
    return {
        "remove": "criticals",
        "criticals": rules.criticals.model_dump(exclude_none=True),
    }


def overrides_between(old: Rules, new: Rules) -> dict[str, Any]:
    """The overrides that turn one rule set into another, less any that do nothing."""
    removed: list[str] = []

    def changes(was: object, now: object, prefix: str) -> Any:
        """What to lay over a value. Keys that must go are added to `removed`."""
        if not (isinstance(was, dict) and isinstance(now, dict)):
            return now
        if any("." in name for name in was):
            # `remove` could not name such a key, so the whole table is replaced.
            removed.append(prefix.rstrip("."))
            return now
        for name in was:
            if name not in now:
                removed.append(prefix + name)
        differing = {}
        for name, value in now.items():
            if value != was.get(name):
                differing[name] = changes(was.get(name), value, f"{prefix}{name}.")
        return differing

    overrides: dict[str, Any] = {"name": new.name}
    overrides |= changes(old.settings(), new.settings(), prefix="")
    if removed:
        overrides["remove"] = removed
    return without_idle(old, overrides)


# Settings that are stated, but do nothing


def require_a_bearing(variants: Sequence[tuple[Rules, Mapping[str, Any]]]) -> None:
    """Refuse an override that does nothing in any variant.

    A variant is what `laid_over` gave, and the overrides that it was given. One variant
    is enough, so that a mode's own key may be varied beside the mode.
    """
    faults: dict[Keys, str] = {}
    bearing: set[Keys] = set()
    for rules, overrides in variants:
        changes = nested(as_settings(overrides))
        idle_keys = set()
        for idle in stated_and_idle(rules, changes):
            idle_keys.add(idle.keys)
            faults.setdefault(idle.keys, f"Overrides of {rules.parent}: {idle}")
        bearing |= _keys_in(changes) - idle_keys
    for keys, fault in faults.items():
        if keys not in bearing:
            raise SpacerError(fault)


def stated_and_idle(rules: Rules, changes: Mapping[str, Any]) -> list[Idle]:
    """Those of the changes that made these rules which do nothing in them."""
    given = _keys_in(changes)
    stated = given - _spelt_out(changes.get("assistance") or {}, rules.parent)
    idle = [each for each in idle_settings(rules) if each.keys in stated]
    if idle and _is_every_setting(given, rules):
        return []
    return idle


def _is_every_setting(given: set[Keys], rules: Rules) -> bool:
    """A copy of `Rules.settings()` carries along whatever those rules inherited."""
    settings = rules.settings()
    del settings["name"]
    del settings["format_version"]
    settings.pop("intended", None)
    return _keys_in(settings) <= given


def _keys_in(settings: object, above: Keys = ()) -> set[Keys]:
    """The keys of every value, and of every table and list on the way to one."""
    found = {above}
    if isinstance(settings, dict):
        for key, value in settings.items():
            if value is not None:
                found |= _keys_in(value, (*above, key))
    # A list of one may be written with no brackets.
    places = len(settings) if isinstance(settings, list) else 1
    for place in range(places):
        found.add((*above, place))
    return found


def _spelt_out(assistance: Mapping[str, Any], parent: Rules | None) -> set[Keys]:
    """The keys of [assistance] that only repeat what holds anyway, where that is fine.

    It is fine in a table that is new, or has every key as `Rules.settings()` gives it.
    """
    inherited = parent.assistance if parent else None
    holding = inherited or Assistance()
    usual = as_settings(holding.model_dump(exclude_none=True))
    has_every_key = set(usual) <= set(assistance)
    if inherited and not has_every_key:
        return set()
    repeated: set[Keys] = set()
    for key, value in usual.items():
        if assistance.get(key) == value:
            repeated.add(("assistance", key))
    return repeated


def without_idle(rules: Rules, overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Overrides of our own making, less any that `load_rules` would refuse as idle."""
    changes = nested(as_settings(overrides))
    idle = stated_and_idle(laid_over(rules, overrides), changes)
    if not idle:
        return dict(overrides)
    return _without(changes, unwanted={each.keys for each in idle})


def _without(
    settings: Mapping[str, Any], unwanted: set[Keys], above: Keys = ()
) -> dict[str, Any]:
    kept = {}
    for key, value in settings.items():
        keys = (*above, key)
        if keys in unwanted:
            continue
        if isinstance(value, dict):
            value = _without(value, unwanted, keys)
        elif isinstance(value, list):
            value = [
                item
                for place, item in enumerate(value)
                if (*keys, place) not in unwanted
            ]
        kept[key] = value
    return kept


# Several rule sets


def are_one_game(one: Rules, other: Rules) -> bool:
    """Whether a scene written for one rule set means the same under the other."""
    has_same_statistics = one.statistics.keys() == other.statistics.keys()
    if has_same_statistics and one.modifier_by_score == other.modifier_by_score:
        return True
    return _extends(one, other) or _extends(other, one)


def _extends(rules: Rules, ancestor: Rules) -> bool:
    # A file that is read twice gives two objects, so they are told by their settings.
    while rules.parent:
        rules = rules.parent
        if not rules.changes_from(ancestor):
            return True
    return False


def told_apart(rule_sets: Iterable[Rules]) -> list[Rules]:
    """Number the rule sets that share a name, so that a table never mixes them up."""
    by_name: dict[str, Rules] = {}
    for rules in rule_sets:
        name = rules.name
        number = 1
        while name in by_name:
            number += 1
            name = f"{rules.name} ({number})"
        if number > 1:
            rules = rules.renamed(name)
        by_name[name] = rules
    return list(by_name.values())


# Settings as text


def written(value: object) -> str:
    """A setting's value as it would stand in a file."""
    if isinstance(value, dict):
        pairs = [f"{written_key(key)} = {written(each)}" for key, each in value.items()]
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        items = [written(each) for each in value]
        return "[" + ", ".join(items) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)


def written_key(key: str) -> str:
    """A key as it would stand in a file: in quotes, unless it is a plain word."""
    if re.fullmatch(r"[A-Za-z0-9_-]+", key):
        return key
    return written(key)


def settings_words(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} = {written(value)}" for key, value in settings.items())
