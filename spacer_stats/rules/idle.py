"""Settings that can bear on no roll, whoever rolls.

To state one is a mistake, and to inherit one is not.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..base.errors import SpacerError
from ..chance.degrees import DEGREES, PLAIN_SUCCESS
from .models import as_settings, dotted_key
from .rule_set import NOT_OF_THE_GAME, Rules
from .schema import ASSISTED, Action, Assistance, Conditional
from .settings import nested

# The way to a setting: the keys of tables, and a place in a list.
Keys = tuple[str | int, ...]

# Each of these keys of [assistance] is read by one mode alone.
MODE_OF_KEY = {"difficulty_per_helper": "sum", "bonus": "bonus", "aid": "aid"}


class Idle(NamedTuple):
    """A setting, and why it does nothing. The reason ends with the cure."""

    keys: Keys
    reason: str

    def __str__(self) -> str:
        return f"{dotted_key(self.keys)}: {self.reason}"

    def under(self, *keys: str) -> "Idle":
        """The same setting, as found inside another table."""
        return Idle((*keys, *self.keys), self.reason)


# Those of a rule set


def idle_settings(rules: Rules) -> Iterator[Idle]:
    for idle in _idle_in_rolling(rules):
        if not _bears_on_an_action(rules, idle.keys):
            yield idle
    for name, action in rules.actions.items():
        for idle in _idle_in_action(action):
            yield idle.under("actions", name)
        for idle in _idle_in_rolling(rules.for_action(name)):
            yield idle.under("actions", name)


def _bears_on_an_action(rules: Rules, keys: Keys) -> bool:
    """An action with a mode or reading of its own may still read a general key."""
    table, key = map(str, keys)
    for name, action in rules.actions.items():
        own_table = getattr(action, table) or {}
        # Tables merge, so an action's own aid may still use a part of the general one.
        if key in own_table and key != "aid":
            continue
        idle_here = [idle.keys for idle in _idle_in_rolling(rules.for_action(name))]
        if keys not in idle_here:
            return True
    return False


def _idle_in_rolling(rules: Rules) -> Iterator[Idle]:
    """In the two tables that an action may have its own of."""
    yield from _idle_in_help(rules)
    yield from _idle_in_naturals(rules)


def _idle_in_help(rules: Rules) -> Iterator[Idle]:
    mode = rules.assistance.mode if rules.assistance else None
    for key, needed in MODE_OF_KEY.items():
        if mode and mode != needed:
            yield Idle(("assistance", key), _needs_mode(needed, mode))

    if not rules.criticals.margin_per_helper:
        return
    keys = ("criticals", "margin_per_helper")
    if mode != "sum":
        yield Idle(keys, _needs_mode("sum", mode))
    elif not rules.criticals.has_a_margin:
        reason = (
            "there is no margin to widen. "
            "Add success_margin = 10 beside it, or remove it."
        )
        yield Idle(keys, reason)


def _needs_mode(needed: str, mode: str | None) -> str:
    present = f'the mode here is "{mode}"' if mode else "nobody can help here"
    return (
        f'only the mode "{needed}" reads it, and {present}. '
        f'Write mode = "{needed}" in assistance, or remove it.'
    )


def _idle_in_naturals(rules: Rules) -> Iterator[Idle]:
    if rules.natural_reading != "ignore":
        return
    if rules.base_die.terms:
        reason = (
            "naturals are ignored here. "
            'Add a reading such as naturals = "step" beside it, or remove it.'
        )
    else:
        reason = "with base_die = 0 there is no natural. Remove it."
    yield Idle(("criticals", "natural_high"), reason)
    yield Idle(("criticals", "natural_low"), reason)
    if rules.criticals.naturals != "ignore":
        yield Idle(("criticals", "naturals"), reason)


def _idle_in_action(action: Action) -> Iterator[Idle]:
    if not action.takes_help:
        reason = "this action takes no help. Write takes_help = true, or remove it."
        yield Idle(("helpers_roll",), reason)
        yield Idle(("assistance",), reason)
        if action.criticals and action.criticals.get("margin_per_helper"):
            yield Idle(("criticals", "margin_per_helper"), reason)

    if action.no_roll_when in action.blocked_by:
        reason = (
            f"nobody who is {action.no_roll_when} may try it. "
            "Take that out of blocked_by, or remove it."
        )
        yield Idle(("no_roll_when",), reason)

    for degree in DEGREES[PLAIN_SUCCESS:]:
        reason = (
            "only a failure can bar the way. "
            "Move it to failure or critical_failure, or remove it."
        )
        yield Idle((degree, "bars_the_way"), reason)

    yield from _never_applying(("modifiers",), action.modifiers, action)
    for degree, row in action.rows.items():
        yield from _never_applying((degree, "effects"), row.effects, action)


def _never_applying(
    keys: Keys, entries: Sequence[Conditional], action: Action
) -> Iterator[Idle]:
    for place, entry in enumerate(entries):
        if entry.when is not None and entry.when == entry.unless:
            reason = (
                f'"{entry.when}" is both its when and its unless, '
                "so it never applies. Remove one."
            )
            yield Idle((*keys, place), reason)
        elif entry.when == ASSISTED and not action.takes_help:
            reason = (
                "it needs help, and this action takes none. "
                "Write takes_help = true, or remove it."
            )
            yield Idle((*keys, place), reason)


# Those that somebody has stated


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
    for key in NOT_OF_THE_GAME:
        settings.pop(key, None)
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


def without_keys(
    settings: Mapping[str, Any], unwanted: set[Keys], above: Keys = ()
) -> dict[str, Any]:
    """A copy that lacks the unwanted values, and the unwanted places in lists."""
    kept = {}
    for key, value in settings.items():
        keys = (*above, key)
        if keys in unwanted:
            continue
        if isinstance(value, dict):
            value = without_keys(value, unwanted, keys)
        elif isinstance(value, list):
            value = [
                item
                for place, item in enumerate(value)
                if (*keys, place) not in unwanted
            ]
        kept[key] = value
    return kept
