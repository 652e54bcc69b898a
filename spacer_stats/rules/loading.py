"""Rule sets from names, files and overrides."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ..base import limits
from ..base.errors import SpacerError, hint, shown
from ..base.files import PathLike, as_path, blaming, is_a_file, note_input, read_toml
from ..base.inputs import plain_name
from .consistency import check_consistency
from .formats import up_to_date
from .idle import (
    require_a_bearing,
    stated_and_idle,
    without_keys,
)
from .models import as_settings, merged_settings
from .rule_set import Rules
from .settings import (
    nested,
    remove_settings,
    settings_words,
)

RulesLike = Rules | PathLike | None

SHIPPED = Path(__file__).with_name("shipped")
DEFAULT = "spacer"


def load_rules(
    source: RulesLike = None, overrides: Mapping[str, Any] | None = None
) -> Rules:
    """Read a game's rules and check them, perhaps with some changes.

    docs/reference/rules-file.md describes the rules file and its settings.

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
    if is_a_file(path):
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


def without_idle(rules: Rules, overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Overrides of our own making, less any that `load_rules` would refuse as idle."""
    changes = nested(as_settings(overrides))
    idle = stated_and_idle(laid_over(rules, overrides), changes)
    if not idle:
        return dict(overrides)
    return without_keys(changes, unwanted={each.keys for each in idle})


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
