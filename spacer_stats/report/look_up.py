"""The exact chances behind a page's look-up.

They are already rounded, so that its script, templates/look_up.js, works nothing out.
"""

from collections.abc import Container
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base.words import percent
from ..chance.metrics import CURVE
from ..checks.check import Check
from ..checks.rulings import crit_reading, reading_words
from ..checks.situation import Situation
from ..questions.table import titled
from ..rules import Rules
from ..sweeps import typical
from ..sweeps.columns import MATCHING
from ..sweeps.grid import Lineup
from ..sweeps.measure import measure

MOST_HELPERS = 5
MOST_OPPONENTS = 6


class _Curves:
    """Each different list of chances by difficulty, once.

    Most actions share those of a plain check.
    """

    def __init__(self) -> None:
        self.places: dict[bytes, int] = {}
        self.texts: list[list[str]] = []
        self._percent = cache(percent)

    def place_of(self, chances: NDArray[np.float64]) -> int:
        """`chances` has a row for each difficulty, and a column for each figure."""
        key = chances.tobytes()
        if key not in self.places:
            self.places[key] = len(self.texts)
            rows = [" ".join(map(self._percent, row)) for row in chances.tolist()]
            self.texts.append(rows)
        return self.places[key]


class _Against(NamedTuple):
    """What an action can be rolled against. One of the two lists is empty."""

    difficulties: list[int]
    opponents: list[int]
    usual: int


def look_up_data(rules: Rules) -> dict[str, Any]:
    """It goes into the page as JSON."""
    scores = typical.charted_scores(rules)
    curves = _Curves()
    keys = [typical.plain_check(rules), *rules.actions]
    actions = [_action_data(rules, key, scores, curves) for key in keys]
    titles = [action["title"] for action in actions]
    for key, action in zip(keys, actions, strict=True):
        if titles.count(action["title"]) > 1:
            action["title"] += f" ({key})"
    actions[0]["title"] = "A plain check"
    return {
        "scores": list(map(str, scores)),
        "usual_score": str(typical.trained_score(rules)),
        "actions": actions,
        "curves": curves.texts,
    }


def _action_data(
    rules: Rules, key: str, scores: list[int], curves: _Curves
) -> dict[str, Any]:
    situation = Situation(key, rules)
    own = situation.rules
    may_help = rules.helper_scores(key, rules.scores)
    rolls_as = _rolls_as(rules, scores, may_help)
    against = _against(rules, situation)
    counts = range(rules.most_helpers(key, MOST_HELPERS) + 1)
    usual_helper = typical.usual_helper(rules, key)

    lineups: dict[str, Lineup] = {}
    for score in dict.fromkeys(rolls_as):
        helper_scores = [score, usual_helper]
        lineups |= _lineups(situation, score, counts, helper_scores, may_help, against)
    figures = [CURVE[name] for name in ("success", *own.critical_degrees)]
    metrics = titled(figures, [own])
    by_metric = measure(list(lineups.values()), metrics)
    chances = np.stack(list(by_metric.values()), axis=-1)
    places = map(curves.place_of, np.split(chances, len(lineups)))
    return {
        "title": rules.title(key),
        "figures": [metric.title for metric in metrics],
        "rolls_as": rolls_as,
        "helper_counts": list(map(str, counts)) if len(counts) > 1 else [],
        "helper_scores": [MATCHING, str(usual_helper)],
        "difficulties": list(map(str, against.difficulties)),
        "opponents": list(map(str, against.opponents)),
        "usual": str(against.usual),
        "curves": dict(zip(lineups, places, strict=True)),
        "note": _note(situation),
    }


def _rolls_as(rules: Rules, scores: list[int], may_help: Container[int]) -> list[int]:
    """For each score, the first that rolls and helps alike. Only that is worked out."""
    first_alike: dict[object, int] = {}
    found = []
    for score in scores:
        kind = (rules.modifier_by_score[score], score in may_help)
        found.append(first_alike.setdefault(kind, score))
    return found


def _against(rules: Rules, situation: Situation) -> _Against:
    action = situation.action
    if action.opponent_rolls:
        usual = typical.average_score(rules)
        others = typical.spread_out(typical.legal_steps(rules), MOST_OPPONENTS)
        opponents = sorted({usual, *others})
        return _Against(difficulties=[], opponents=opponents, usual=usual)
    if action.difficulty is None:
        usual = typical.usual_difficulty(rules)
    else:
        usual = rules.difficulty(action.difficulty)
    named = rules.difficulties.values()
    difficulties = sorted({usual, *named, *typical.difficulty_range(rules)})
    return _Against(difficulties=difficulties, opponents=[], usual=usual)


def _lineups(
    situation: Situation,
    score: int,
    counts: range,
    helper_scores: list[int],
    may_help: Container[int],
    against: _Against,
) -> dict[str, Lineup]:
    """Every team and opponent of one primary, under the key that the script builds."""
    primary = situation.primary(score)
    difficulties: list[Any] = against.difficulties or [None]
    lineups = {}
    for opponent_place, opponent in enumerate(against.opponents or [None]):
        rival = situation.opponent(opponent)
        for count, (helper_place, helper) in product(counts, enumerate(helper_scores)):
            if count == 0 and helper_place > 0:
                continue  # with no helpers, their score makes no difference
            if count > 0 and helper not in may_help:
                continue
            helpers = situation.equal_helpers(helper, count)
            check = Check.of(situation, primary, helpers, rival)
            key = f"{score} {count} {helper_place} {opponent_place}"
            lineups[key] = Lineup(check, difficulties)
    return lineups


def _note(situation: Situation) -> str:
    rules = situation.rules
    note = "Exact, on the first try." if situation.action.repeats else "Exact."
    note += " A score stands for every statistic."
    if rules.critical_degrees and not rules.degrees:
        reading = reading_words(crit_reading(rules))
        note += f" Success includes its criticals. Criticals: {reading}."
    return note
