"""Changes that may move a figure up or down, to meet a designer's target."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from ...base.words import spoken
from ...rules import Rules
from ..nudges import setting
from . import actions, assistance, modifiers
from .levers import EASIER, HARDER, Lever, Proposal, amounts_to_try, new_margin


class Reach(NamedTuple):
    """The parts of the rules that a figure may depend on."""

    actions: Collection[str]
    difficulties: Collection[str]  # by name
    scores: Collection[int]
    has_helpers: bool
    is_about_help: bool = False  # every one of its checks has a helper


def levers_within(reach: Reach, rules: Rules) -> Iterator[Lever]:
    for lever in _for_everyone(reach, rules):
        if reach.is_about_help:
            # Those who have no help should not pay for what a team can do.
            lever = [change._replace(is_last_resort=True) for change in lever]
        yield lever
    if reach.has_helpers and rules.assistance:
        yield from assistance.other_help(rules)


def _for_everyone(reach: Reach, rules: Rules) -> Iterator[Lever]:
    """Both ways, since only trying can tell which way a figure will go."""
    for way in (EASIER, HARDER):
        for name in reach.difficulties:
            words = f"Let difficulty {spoken(name)} be"
            now = rules.difficulties[name]
            lever = _moved_difficulty(rules, way, now, words, ("difficulties", name))
            yield lever[: _steps_in_order(rules, way, now)]
        for key in reach.actions:
            yield actions.moved_roll(rules, key, way)
            own = rules.actions[key].difficulty
            if isinstance(own, int):
                words = f"Let the difficulty of {rules.title(key)} be"
                path = ("actions", key, "difficulty")
                yield _moved_difficulty(rules, way, own, words, path)
        yield modifiers.moved_modifiers(rules, reach.scores, way)
        yield from _moved_margins(rules, way)
    for key in reach.actions:
        if rules.actions[key].retries_failure:
            yield from actions.other_retries(rules, key)


def _moved_difficulty(
    rules: Rules, way: int, now: int, words: str, path: tuple[str, ...]
) -> Lever:
    numbers = [now - way * amount for amount in amounts_to_try(rules)]
    return [Proposal(f"{words} {each}.", setting(each, *path)) for each in numbers]


def _steps_in_order(rules: Rules, way: int, now: int) -> int:
    """How many of the amounts leave a named difficulty short of the next one."""
    gaps = [way * (now - other) for other in rules.difficulties.values()]
    room = min((gap for gap in gaps if gap > 0), default=None)
    return sum(room is None or amount < room for amount in amounts_to_try(rules))


def _moved_margins(rules: Rules, way: int) -> Iterator[Lever]:
    """Each margin for a critical. A narrower one is easier to reach."""
    for side in ("success", "failure"):
        now = getattr(rules.criticals, f"{side}_margin")
        if now:
            margins = [now - way * amount for amount in amounts_to_try(rules)]
            yield [new_margin(rules, side, margin) for margin in margins if margin > 0]
