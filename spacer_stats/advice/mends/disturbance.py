"""How far a change of rules moves the everyday odds."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...base.errors import NotAllowedError, SpacerError
from ...chance.degrees import PLAIN_SUCCESS, Floats
from ...chance.metrics import CURVE
from ...checks.check import Check
from ...checks.consequences import FIRST_SUCCESS, AnyRetries, retries_of
from ...checks.options import Options
from ...checks.retries import UNTRIED
from ...checks.rollers import Roller
from ...checks.situation import Situation
from ...engines import exact
from ...rules import Rules
from ...sweeps import typical
from ...sweeps.grid import Lineup
from ...sweeps.measure import QUICK_STATES, measure
from ..findings.assistance import LARGEST_TEAM, TEAM

FIRST_TRY = [CURVE["success"], CURVE["critical_success"], CURVE["critical_failure"]]
MOST_SCORES = 4
TRIES = 12
EVERYDAY = (
    "The everyday chances are those of every action, "
    "at the usual scores and difficulties."
)


class EverydayCheck(NamedTuple):
    score: int
    helpers: tuple[int, ...]
    conditions: tuple[str, ...]


class EverydayOdds:
    """The same questions, for one rule set after another."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        keys = [typical.plain_check(rules), *rules.actions]
        self.questions = {key: list(_everyday_checks(rules, key)) for key in keys}
        self.usual_difficulties = typical.usual_difficulties(rules)
        self.general = _general_settings(rules)
        self.before = {key: self._chances(key, rules) for key in self.questions}

    def shifts(self, rules: Rules) -> Floats:
        """The size of the change in each chance."""
        general = _general_settings(rules)
        differing = {key for key in general if general[key] != self.general[key]}
        shifts = []
        for key, before in self.before.items():
            is_same_action = rules.actions.get(key) == self.rules.actions.get(key)
            takes_help = rules.most_helpers(key) or self.rules.most_helpers(key)
            bearing = differing if takes_help else differing - {"assistance"}
            if is_same_action and not bearing:
                shifts.append(np.zeros_like(before))
            else:
                after = self._chances(key, rules)
                shifts.append(abs(after - before).round(12))
        return np.concatenate(shifts)

    def largest_shift_alone(self, shifts: Floats) -> float:
        """The largest of those `shifts` for a plain check that nobody helps with."""
        key = typical.plain_check(self.rules)
        is_alone = [not check.helpers for check in self.questions[key]]
        # The plain check's chances come first.
        plain = shifts[: len(self.before[key])]
        by_question = plain.reshape(len(FIRST_TRY), len(is_alone), -1)
        return float(by_question[:, is_alone].max())

    def _chances(self, key: str, rules: Rules) -> Floats:
        """Those of the first try and then, with retries, of success in the end.

        What may not be tried has no chance.
        """
        _, action = self.rules.action(key)
        difficulties: list[int | None] = list(self._difficulties(key, rules))
        if action.opponent_rolls or action.difficulty is not None:
            difficulties = [None]
        allowed = self._allowed_lineups(key, rules, difficulties)
        places = list(allowed)
        lineups = list(allowed.values())
        count = len(self.questions[key])

        first_try = np.zeros((len(FIRST_TRY), count, len(difficulties)))
        if lineups:
            figures = list(measure(lineups, FIRST_TRY).values())
            shape = (len(FIRST_TRY), len(lineups), len(difficulties))
            first_try[:, places] = np.reshape(figures, shape)
        if not action.retries_failure:
            return first_try.ravel()

        in_the_end = np.zeros(count)
        for place, lineup in allowed.items():
            hardest = lineup.difficulties[-1]
            in_the_end[place] = _succeeded(retries_of(lineup.check, hardest))
        return np.concatenate([first_try.ravel(), in_the_end])

    def _difficulties(self, key: str, rules: Rules) -> list[int]:
        """The usual ones. The plain check has every other named one too.

        A name is looked up afresh, so that a change to its number shows.
        """
        usual = self.usual_difficulties
        difficulties = list(usual)
        for name, was in self.rules.difficulties.items():
            now = rules.difficulties.get(name, was)
            if was in usual and now != was:
                difficulties[usual.index(was)] = now
            elif was not in usual and key not in self.rules.actions:
                difficulties.append(now)
        return difficulties

    def _allowed_lineups(
        self, key: str, rules: Rules, difficulties: list[int | None]
    ) -> dict[int, Lineup]:
        """By the place of each question that these rules allow.

        Taking back a line of a house rule may have taken a score off the table.
        """
        _, action = self.rules.action(key)
        rival = typical.average_score(self.rules) if action.opponent_rolls else None
        if rival is not None and rival not in rules.scores:
            return {}
        plain = Situation(key, rules, Options())
        opponent = plain.opponent(rival)
        numbers = [plain.difficulty(each, bool(opponent)) for each in difficulties]
        able = set(rules.helper_scores(key, rules.scores))
        most = rules.most_helpers(key)
        situations: dict[tuple[str, ...], Situation] = {(): plain}
        lineups = {}
        for place, (score, helpers, conditions) in enumerate(self.questions[key]):
            if score not in rules.scores:
                continue
            if conditions not in situations:
                options = Options(conditions=conditions)
                situations[conditions] = Situation(key, rules, options)
            situation = situations[conditions]
            team = [each for each in helpers if each in able][:most]
            if check := _allowed_check(situation, score, team, opponent):
                lineups[place] = Lineup(check, numbers)
        return lineups


def _everyday_checks(rules: Rules, key: str) -> Iterator[EverydayCheck]:
    _, action = rules.action(key)
    few_scores = typical.spread_out(typical.legal_steps(rules), MOST_SCORES)
    # A change to one modifier must show somewhere, so the plain check has every score.
    scores = few_scores if key in rules.actions else typical.charted_scores(rules)
    named = set()
    for modifier in action.modifiers:
        named |= {modifier.when, modifier.unless}
    telling_conditions = [(name,) for name in rules.conditions if name in named]
    weakest = typical.legal_scores(rules)[0]
    for conditions in [(), *telling_conditions]:
        for score in scores:
            teams = [(), (weakest,), (score,), (score,) * TEAM]
            for helpers in dict.fromkeys(teams):
                yield EverydayCheck(score, helpers, conditions)
    if key in rules.actions:
        return
    # So must a change to one size of team.
    for size in range(2, rules.most_helpers(key, LARGEST_TEAM) + 1):
        if size != TEAM:
            for score in few_scores:
                yield EverydayCheck(score, (score,) * size, conditions=())


def _allowed_check(
    situation: Situation, score: int, team: list[int], opponent: Roller | None
) -> Check | None:
    """A team that may not help stays out."""
    for helpers in (team, []):
        with suppress(NotAllowedError):
            primary = situation.primary(score)
            return Check.of(situation, primary, situation.helpers(helpers), opponent)
    return None


def _general_settings(rules: Rules) -> dict[str, object]:
    return {key: value for key, value in rules if key not in ("name", "actions")}


@lru_cache(maxsize=4096)
def _succeeded(retries: AnyRetries) -> float:
    try:
        walk = exact.walk(retries, {UNTRIED: 1}, TRIES, QUICK_STATES)
        return walk.chance(FIRST_SUCCESS)
    except SpacerError:  # too many ways for the retries to go
        return sum(exact.degrees(retries.first)[PLAIN_SUCCESS:])
