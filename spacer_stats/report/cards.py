"""A finding as a page shows it: a headline, a sentence, a picture and one cure."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..advice.findings.evidence import Fact, Finding
from ..base.words import capitalised, counted, percent, spoken
from ..chance.curves import ON_CURVE
from ..chance.metrics import NOTICEABLE
from ..rules import Rules

SEVERITIES = {"high": "Serious", "medium": "Worth a look", "low": "Minor"}
# After a full stop, unless that is part of a name, as in "Dr. Vex" or "J. Smith".
BETWEEN_SENTENCES = re.compile(r"(?<=\.)(?<!\b[A-Z]\.)(?<!\b[DMS][rst]\.)\s+(?=[^a-z])")


class Bar(NamedTuple):
    """Its `length` is from 0 to 1."""

    label: str
    length: float
    text: str


class Picture(NamedTuple):
    title: str
    bars: list[Bar]
    is_bad: bool = False


class Card(NamedTuple):
    """`more` is folded away, and `setting` with it."""

    severity: str
    headline: str
    sentence: str
    picture: Picture | None = None
    cure: str = ""
    more: Sequence[str] = ()
    setting: str = ""

    @property
    def severity_words(self) -> str:
        return SEVERITIES[self.severity]


def sentences_in(text: str) -> list[str]:
    return [each for each in BETWEEN_SENTENCES.split(text.strip()) if each]


def card_of(severity: str, text: str) -> Card:
    """A finding's first sentence, up to any colon, says what is wrong."""
    first, *others = sentences_in(text)
    headline, colon, rest = first.partition(": ")
    if colon:
        others.insert(0, capitalised(rest))
    sentence, *more = others or [""]
    return Card(severity, headline.removesuffix("."), sentence, more=more)


def picture_of(finding: Finding, rules: Rules) -> Picture | None:
    """The chances that it rests on, if they differ only in their score or help."""
    facts = finding.evidence
    if len(facts) < 2 or facts[0].metric not in ON_CURVE:
        return None
    chances = [fact.value for fact in facts]
    questions = {
        (each.action, each.where, each.conditions, each.metric) for each in facts
    }
    if len(questions) > 1 or max(chances) - min(chances) < NOTICEABLE:
        return None
    first = facts[0]
    own_rules = rules.for_action(first.action)
    title = own_rules.degree_title(first.metric).capitalize()
    if first.action in rules.actions:
        title += f" at {rules.title(first.action)}"
    title = ", ".join([title, *map(spoken, first.conditions), first.where])
    bars = [
        Bar(_who(each, facts), each.value, percent(each.value, 1)) for each in facts
    ]
    return Picture(title, bars)


def _who(fact: Fact, facts: Sequence[Fact]) -> str:
    words = f"Score {fact.score}"
    if not fact.helpers:
        return f"{words} alone" if any(each.helpers for each in facts) else words
    scores = ", ".join(map(str, dict.fromkeys(fact.helpers)))
    return f"{words} with {counted(len(fact.helpers), 'helper')} of score {scores}"
