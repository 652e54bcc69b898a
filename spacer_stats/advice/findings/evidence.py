"""A finding, and the facts that it rests on.

A sentence quotes a figure only through its fact.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ...base.words import apart, percent
from ...checks.check import Check, resolve
from ...checks.options import Options
from ...checks.situation import Situation
from ...questions.odds import odds
from ...rules import Rules

SEVERITIES = ("high", "medium", "low")
NEARLY_ALWAYS = 0.85


@dataclass(frozen=True)
class Fact:
    """One figure of one question, as `odds` or `play_out` would give it."""

    action: str
    score: int
    difficulty: int | None = None
    helpers: tuple[int, ...] = ()
    opponent: int | None = None
    conditions: tuple[str, ...] = ()
    metric: str = "success"
    value: float = 0

    @property
    def arguments(self) -> dict[str, Any]:
        return {
            "difficulty": self.difficulty,
            "helpers": self.helpers,
            "opponent": self.opponent,
            "conditions": self.conditions,
        }

    def asked(self, rules: Rules, **changes: Any) -> "Fact":
        """This question with some changes, and its answer on the first try."""
        fact = replace(self, **changes)
        answer = odds(fact.action, fact.score, rules=rules, **fact.arguments)
        return replace(fact, value=getattr(answer, fact.metric))

    def check(self, rules: Rules) -> Check:
        situation = Situation(self.action, rules, Options(conditions=self.conditions))
        check, _ = resolve(
            situation, self.score, self.helpers, self.opponent, self.difficulty
        )
        return check

    @property
    def where(self) -> str:
        if self.opponent is not None:
            return f"against score {self.opponent}"
        return f"at difficulty {self.difficulty}"

    def __str__(self) -> str:
        return percent(self.value, 1)


def helper_words(score: int) -> str:
    return f"A score-{score} helper" if score >= 0 else f"A helper with score {score}"


def contrasted(first: Fact, second: Fact) -> tuple[str, str]:
    return apart(first.value, second.value, decimals=1)


class Finding(NamedTuple):
    """`kind` and `subject` identify it across rule sets."""

    severity: str
    kind: str
    subject: str
    sentence: str
    evidence: tuple[Fact, ...] = ()
    size: float = 0.0  # the chance at stake
    is_slight: bool = False  # too slight to list
    scores: tuple[int, ...] = ()  # those that it covers, besides its evidence

    def __str__(self) -> str:
        return f"({self.severity}) {self.sentence}"

    @property
    def key(self) -> tuple[str, str]:
        return self.kind, self.subject

    @property
    def rank(self) -> int:
        """The most serious has the lowest."""
        return SEVERITIES.index(self.severity)

    @property
    def scores_covered(self) -> set[int]:
        return {*self.scores, *(fact.score for fact in self.evidence)}

    def outdoes(self, earlier: "Finding") -> bool:
        """Whether it is of a graver kind, or covers more scores."""
        if self.rank < earlier.rank:
            return True
        return len(self.scores_covered) > len(earlier.scores_covered)


def by_severity(found: Iterable[Finding]) -> list[Finding]:
    return sorted(found, key=lambda each: (each.rank, -round(each.size, 12)))


def first_to_list(found: Iterable[Finding]) -> Finding | None:
    """The first that is not too slight."""
    return next((each for each in found if not each.is_slight), None)
