"""How far a change of rules moves the everyday odds."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ...base.errors import NotAllowedError, SpacerError
from ...chance.degrees import Floats
from ...chance.metrics import CURVE, SUCCEEDED
from ...checks.check import Check
from ...checks.options import Options
from ...checks.situation import Situation
from ...rules import Rules
from ...sweeps import typical
from ...sweeps.grid import Lineup
from ...sweeps.measure import QUICK_STATES, measure

FIRST_TRY = [CURVE[name] for name in ("success", "critical_success", "critical_failure")]
MOST_SCORES, TRIES = 4, 20


class Question(NamedTuple):
    score: int
    helpers: tuple[int, ...]
    conditions: tuple[str, ...]


class EverydayOdds:
    """The same questions, for one rule set after another. An unchanged action is not asked again."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.difficulties = rules, typical.usual_difficulties(rules)
        self.questions = {
            key: list(self._questions(key)) for key in (typical.plain_check(rules), *rules.actions)
        }
        self.general, self.before = (
            _general(rules),
            {key: self._chances(key, rules) for key in self.questions},
        )

    def _questions(self, key: str) -> Iterator[Question]:
        rules, action = self.rules, self.rules.action(key)[1]
        legal = typical.legal_scores(rules)
        named = {name for each in action.modifiers for name in (each.when, each.unless)}
        for conditions in [(), *((name,) for name in rules.conditions if name in named)]:
            for score in typical.spread_out(
                sorted({legal[0], *rules.first_scores} & set(legal)), MOST_SCORES
            ):
                for helpers in dict.fromkeys([(), (legal[0],), (score,), (score,) * 3]):
                    yield Question(score, helpers, conditions)

    def _chances(self, key: str, rules: Rules) -> Floats:
        """Whoever may not help stays out, and what may not be tried has no chance."""
        action, lineups, allowed = self.rules.action(key)[1], [], []
        difficulties = [None] if action.opponent_rolls or action.difficulty is not None else self.difficulties
        situations = {
            each.conditions: Situation(key, rules, Options(conditions=each.conditions))
            for each in self.questions[key]
        }
        for place, (score, helpers, conditions) in enumerate(self.questions[key]):
            situation, team = (
                situations[conditions],
                rules.helper_scores(key, helpers)[: rules.most_helpers(key)],
            )
            opponent = situation.opponent(
                typical.average_score(self.rules) if action.opponent_rolls else None
            )
            numbers = [situation.difficulty(each, bool(opponent)) for each in difficulties]
            for attempt in (team, []):
                with suppress(NotAllowedError):
                    check = Check.of(
                        situation, situation.primary(score), situation.helpers(attempt), opponent
                    )
                    lineups.append(Lineup(check, numbers))
                    allowed.append(place)
                    break
        chances = np.zeros(
            (len(FIRST_TRY) + action.retries_failure, len(self.questions[key]), len(difficulties))
        )
        if lineups:
            columns = list(measure(lineups, FIRST_TRY).values())
            if action.retries_failure:
                columns.append(_succeeded(lineups, columns[0]))
            chances[:, allowed] = np.reshape(columns, (len(chances), len(allowed), -1))
        return chances.ravel()

    def shifts(self, rules: Rules) -> Floats:
        """The size of the change in each chance."""
        is_local = _general(rules) == self.general
        return np.concatenate(
            [
                0 * before
                if is_local and rules.actions.get(key) == self.rules.actions.get(key)
                else abs(self._chances(key, rules) - before).round(12)
                for key, before in self.before.items()
            ]
        )


def _general(rules: Rules) -> dict[str, object]:
    return {key: value for key, value in rules if key not in ("name", "actions")}


def _succeeded(lineups: list[Lineup], first_try: Floats) -> Floats:
    with suppress(SpacerError):  # too many ways for the retries to go
        return np.asarray(measure(lineups, [SUCCEEDED], None, TRIES, QUICK_STATES)[SUCCEEDED.name])
    return first_try
