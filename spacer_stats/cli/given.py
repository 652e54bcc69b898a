"""How the options that a user gave become a question's arguments."""

import tomllib
from collections.abc import Sequence
from typing import Any

from ..base import inputs
from ..base.errors import SpacerError, shown
from ..rules import Character, load_rules
from ..rules.characters import member_of

# The options that a user gave, by name.
Given = dict[str, Any]
# Not an option, but a sentence to print after the command's own output.
FOOTNOTE = "a footnote"


def take_overrides(given: Given) -> dict[str, Any]:
    """Take --set out of the options given."""
    return _settings_in(given.pop("set", []))


def take_rules(given: Given) -> str | None:
    """Take the rule set out of the options given, as an argument or as --rules."""
    if "source" in given and "rules" in given:
        raise SpacerError(
            f"Name one rule set: {given['source']}, or --rules {given['rules']}."
        )
    source: str | None = given.pop("source", None) or given.pop("rules", None)
    return source


def _settings_in(pairs: list[str]) -> dict[str, Any]:
    settings = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not equals:
            raise SpacerError(
                "A setting is KEY=VALUE, as in criticals.naturals=step, not "
                f"{shown(pair)}."
            )
        settings[key.strip()] = _value_of(text)
    return settings


def _value_of(text: str) -> object:
    """As in a TOML file, but that words and dice need no quotes."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except ValueError:
        word = text.strip()
        return {"true": True, "false": False}.get(word.lower(), word)


def varied_in(pairs: list[str]) -> dict[str, Any]:
    """KEY=6-12, KEY=sum,best, KEY=[6, 8], or lists to try: KEY=[8, 10],[10, 12]."""
    varied = _settings_in(pairs)
    for key, value in varied.items():
        if not isinstance(value, str):
            continue
        if value.startswith("["):
            varied[key] = _value_of(f"[{value}]")
        else:
            varied[key] = [_value_of(str(each)) for each in inputs.axis(value, key)]
    return varied


def question_in(given: Given) -> Given:
    """The arguments of the function that has the command's name."""
    asked = question_with_party_in(given)
    # The party only served to say who the names are.
    del asked["party"]
    return asked


def question_with_party_in(given: Given) -> Given:
    """The options with rules loaded, lists split, and names made people."""
    overrides = take_overrides(given)
    sources = inputs.several(given.get("rules"), "--rules")
    rule_sets = [load_rules(source, overrides) for source in sources]

    asked: Given = {}
    party: Sequence[Character] = ()
    if "party" in given:
        # The sheet readers are slow to load, and most commands have no party.
        from ..rules.party import read_party, unused_words

        party, unused = read_party(given.pop("party"), rule_sets[0])
        if unused:
            asked[FOOTNOTE] = unused_words(unused)
    for name, value in given.items():
        asked[name] = _as_argument(name, value, party)
    asked["rules"] = _one_or_all(rule_sets)
    asked["party"] = party
    return asked


def _as_argument(name: str, value: Any, party: Sequence[Character]) -> object:
    match name:
        case "who":
            return member_of(party, value)
        case "score" | "opponent":
            people = inputs.axis(value, "A list of scores")
            return _one_or_all([member_of(party, who) for who in people])
        case "helpers":
            return [member_of(party, who) for who in _items(value)]
        case "conditions" | "helpers_roll":
            return _items(value)
        case "vary":
            return varied_in(value)
        case "bonus":
            return " + ".join(each.strip().removeprefix("+") for each in value)
        case "weights":
            return _weights_in(value)
        case _:
            return value


def _one_or_all(values: Sequence[object]) -> object:
    """Only a sweep takes a list, so one value goes on its own."""
    return values if len(values) > 1 else values[0]


def _items(texts: list[str]) -> list[str]:
    """What was given as "a,b", in one option or in several."""
    items = ",".join(texts).split(",")
    return [item.strip() for item in items if item.strip()]


def _weights_in(text: str) -> dict[str, object]:
    """NAME=2,NAME, where a name alone weighs 1."""
    weights: dict[str, object] = {}
    for item in _items([text]):
        name, _, weight = item.partition("=")
        weights[name.strip()] = weight or 1
    return weights


def grades_in(texts: list[str]) -> dict[str, str]:
    """NAME=95%,NAME=0.8. A chance alone is its own name."""
    grades = {}
    for item in _items(texts):
        name, _, chance = item.partition("=")
        grades[name.strip()] = chance or name
    return grades
