"""Changes to one action: to close a loophole, to move its roll, or to end its tries."""

from collections.abc import Iterator

from ...base.words import listed, spoken
from ...chance.degrees import DEGREES, PLAIN_SUCCESS
from ...rules import Rules
from ...rules.schema import ASSISTED
from ..findings.evidence import Finding
from ..nudges import setting
from .levers import Lever, Proposal, amounts_to_try, only


def closed_loopholes(rules: Rules, finding: Finding) -> Iterator[Lever]:
    alone = finding.evidence[0]
    key = alone.action
    (condition,) = alone.conditions
    title = rules.title(key)
    state = spoken(condition)

    penalties = []  # those that help lifts, written so that it would not
    others = []
    for modifier in rules.settings()["actions"][key]["modifiers"]:
        if modifier.get("when") == condition and modifier.get("unless") == ASSISTED:
            penalties.append({"bonus": modifier["bonus"], "when": condition})
        else:
            others.append(modifier)
    if penalties:
        kept = setting(others + penalties, "actions", key, "modifiers")
        words = f"In {title}, keep the penalty for being {state} even with help."
        yield only(words, kept)

        dropped = setting(others, "actions", key, "modifiers")
        words = f"In {title}, drop the penalty that help lifts when {state}."
        yield only(words, dropped, is_last_resort=True)

    blocked_by = [*rules.actions[key].blocked_by, condition]
    forbidden = setting(blocked_by, "actions", key, "blocked_by")
    words = f"Forbid {title} to anyone who is {state}."
    yield only(words, forbidden, is_last_resort=True)

    unhelped = setting(False, "actions", key, "takes_help")
    yield only(f"Let {title} take no help.", unhelped, is_last_resort=True)


def moved_roll(rules: Rules, key: str, way: int) -> Lever:
    """A bonus or a penalty for everyone who tries an action."""
    modifiers = rules.settings()["actions"][key]["modifiers"]
    return [
        Proposal(
            f"Give {rules.title(key)} {bonus:+} to the roll.",
            setting([*modifiers, {"bonus": bonus}], "actions", key, "modifiers"),
        )
        for bonus in [way * amount for amount in amounts_to_try(rules)]
    ]


def ending_tries(rules: Rules, finding: Finding) -> Iterator[Lever]:
    return other_retries(rules, finding.subject)


def other_retries(rules: Rules, key: str) -> Iterator[Lever]:
    title = rules.title(key)
    yield [
        Proposal(
            f"Allow {title} at most {most} attempts.",
            setting(most, "actions", key, "max_attempts"),
            is_last_resort=True,
        )
        for most in (10, 5)
    ]
    if "." in key:  # the rest are dotted keys, which cannot hold this name
        return
    harder_by = _retried_failures(rules, key)
    yield from _easier_retries(rules, key, harder_by)
    if len(harder_by) > 1:
        worst = [DEGREES[0]]
        words = f"Let {title} end {_after(rules, worst)}."
        yield only(words, _again(rules, key, worst, value=False), is_last_resort=True)
    yield _automatic_naturals(rules, key)
    failures = list(harder_by)
    words = f"Allow no new try at {title} {_after(rules, failures)}."
    yield only(words, _again(rules, key, failures, value=False), is_last_resort=True)


def _retried_failures(rules: Rules, key: str) -> dict[str, int]:
    """Each failure that allows another try, and how much harder that try is."""
    harder_by = {}
    for degree in DEGREES[:PLAIN_SUCCESS]:
        row = rules.actions[key].rows.get(degree)
        if row and row.again:
            harder_by[degree] = row.again.harder_by
    return harder_by


def _easier_retries(
    rules: Rules, key: str, harder_by: dict[str, int]
) -> Iterator[Lever]:
    """A bonus for the failures that have none: the least, or another failure's."""
    stalling = [degree for degree, amount in harder_by.items() if amount >= 0]
    if not stalling:
        return
    bonuses = {-amount for amount in harder_by.values() if amount < 0}
    bonuses.add(amounts_to_try(rules)[0])
    for bonus in sorted(bonuses):
        words = (
            f"In {rules.title(key)}, try again with {bonus:+} to the roll "
            f"{_after(rules, stalling)}."
        )
        yield only(words, _again(rules, key, stalling, value={"bonus": bonus}))


def _automatic_naturals(rules: Rules, key: str) -> Lever:
    own = rules.for_action(key)
    if not rules.base_die.terms or own.natural_reading == "automatic":
        return []
    low, high = own.naturals
    words = (
        f"In {rules.title(key)}, let a natural {high} be a critical success, "
        f"and a natural {low} a critical failure."
    )
    return only(words, {f"actions.{key}.criticals.naturals": "automatic"})


def _again(
    rules: Rules, key: str, degrees: list[str], value: object
) -> dict[str, object]:
    """The settings that give these degrees of an action a new `again`."""
    stated = rules.settings()["actions"][key]
    paths = {degree: f"actions.{key}.{degree}.again" for degree in degrees}
    settings: dict[str, object] = {}
    # A table would merge with the one that is there, so that goes first.
    tables = [each for each in degrees if isinstance(stated[each]["again"], dict)]
    if tables:
        settings["remove"] = [paths[degree] for degree in tables]
    return settings | dict.fromkeys(paths.values(), value)


def _after(rules: Rules, degrees: list[str]) -> str:
    return f"after a {listed(map(rules.degree_title, degrees), 'or')}"
