"""The balance problems of a rule set, found by computing and told in plain sentences."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..checks.check import Check
from ..checks.scene import Scene
from ..engines import exact
from ..errors import NotAllowedError
from ..outcomes import mean_of
from ..questions.odds import odds
from ..rules import Rules, RulesLike, load_rules
from ..rules.wording import crit_reading
from ..words import listed, percent, spoken
from .columns import provenance
from .help import help_value
from .measure import telling_difficulties
from .sweeps import sweep
from .typical import (
    average_score,
    legal_scores,
    plain_check,
    trained_score,
    usual_difficulties,
    usual_difficulty,
)

SEVERITIES = ("high", "medium", "low")
# Smaller differences than these would not be noticed at the table.
HARM = 0.01
LOOPHOLE = 0.05
SWELLING = 0.10
UNEVEN = 1.5
TEAM = 3


class Finding(NamedTuple):
    """`size` is the chance at stake. `kind` and `subject` identify a finding across rule sets."""

    severity: str
    kind: str
    subject: str
    finding: str
    size: float


def findings(rules: RulesLike = None) -> pd.DataFrame:
    """The balance problems of a rule set, most serious first, a row and a few sentences each."""
    rules = load_rules(rules)
    searches = (
        _backward_steps,
        _loopholes,
        _endless_tries,
        _harmful_help,
        _swelling,
        _uneven_steps,
        _idle_scores,
    )
    found = [finding for search in searches for finding in search(rules)]
    found.sort(key=lambda each: (SEVERITIES.index(each.severity), -round(each.size, 12)))
    return pd.DataFrame(found, columns=Finding._fields).assign(**provenance(rules))


def _rounded(chance: float) -> str:
    """One decimal is enough for a sentence."""
    return percent(round(chance, 3) if 0.01 < chance < 0.99 else chance)


def _points(change: float) -> str:
    return _rounded(change).replace("%", " points")


def _success_by_score(rules: Rules) -> dict[int, float]:
    table = sweep(plain_check(rules), difficulty=usual_difficulty(rules), rules=rules)
    return dict(zip(table["score"], table["success"], strict=True))


def _idle_scores(rules: Rules) -> Iterator[Finding]:
    dice = rules.modifier_by_score
    if idle := [score for score in rules.scores[1:] if dice[score] == dice[score - 1]]:
        named = (
            listed(idle) if len(idle) <= 20 else f"{', '.join(map(str, idle[:20]))} and {len(idle) - 20} more"
        )
        opening = (
            f"Score {named} changes nothing: it rolls"
            if len(idle) == 1
            else f"Scores {named} change nothing: each rolls"
        )
        text = f"{opening} the same as the score below, so a point spent there buys no better odds."
        yield Finding("low", "idle scores", "modifiers", text, 0.0)


def _backward_steps(rules: Rules) -> Iterator[Finding]:
    means = {score: mean_of(dice) for score, dice in rules.modifier_by_score.items()}
    chances = _success_by_score(rules)
    if drops := [score for score in rules.scores[1:] if means[score] < means[score - 1] - 1e-9]:
        worst = max(drops, key=lambda score: chances[score - 1] - chances[score])
        text = (
            f"A higher score rolls worse at {listed(drops)}. At difficulty {usual_difficulty(rules)}, score "
            f"{worst - 1} succeeds {_rounded(chances[worst - 1])} of the time and score {worst} "
            f"{_rounded(chances[worst])}."
        )
        yield Finding("high", "backward step", "modifiers", text, max(chances[worst - 1] - chances[worst], 0))


def _uneven_steps(rules: Rules) -> Iterator[Finding]:
    """Judged by the dice's means, so that a step is not blamed for the shape of the base die."""
    dice, chances, legal = rules.modifier_by_score, _success_by_score(rules), legal_scores(rules)
    starts = [score for score in legal if score == legal[0] or dice[score] != dice[score - 1]]
    rises = {
        (low, high): round(mean_of(dice[high]) - mean_of(dice[low]), 9) for low, high in pairwise(starts)
    }
    rises = {step: rise for step, rise in rises.items() if rise > 0}
    if not rises or max(rises.values()) < UNEVEN * min(rises.values()):
        return
    gains = {step: round(chances[step[1]] - chances[step[0]], 9) for step in rises}
    most = max(gain for step, gain in gains.items() if rises[step] == max(rises.values()))
    least = max(gain for step, gain in gains.items() if rises[step] == min(rises.values()))

    def worth(gain: float) -> str:
        return listed([f"{low} to {high}" for (low, high), each in gains.items() if each == gain][:4], "or")

    if most - least >= HARM:
        text = (
            f"The steps between scores are uneven. At difficulty {usual_difficulty(rules)}, going from "
            f"{worth(most)} is worth {_points(most)}, but {worth(least)} only {_points(least)}."
        )
        yield Finding("low", "uneven steps", "modifiers", text, most - least)


def _harmful_help(rules: Rules) -> Iterator[Finding]:
    if not rules.assistance:
        return
    scores, difficulties = _spread_out(legal_scores(rules)), usual_difficulties(rules)
    axes: dict[str, Any] = {"helper_score": scores, "difficulty": difficulties, "rules": rules}
    table = pd.concat([help_value(plain_check(rules), score, **axes) for score in scores], ignore_index=True)
    harmed = table[table["gain"] <= -HARM]
    if len(harmed):
        worst = harmed.iloc[int(np.argmin(harmed["gain"].round(12)))]
        text = (
            f"Help can hurt. A score-{worst['helper_score']} helper lowers score {worst['score']}'s chance "
            f"at difficulty {worst['difficulty']} from {_rounded(worst['alone'])} to "
            f"{_rounded(worst['assisted'])}. One helper costs a point or more in "
            f"{len(harmed) / len(table):.0%} of the pairings of scores {scores[0]} to {scores[-1]} at "
            f"difficulties {listed(difficulties)}, with helpers of up to score "
            f"{harmed['helper_score'].max()}."
        )
        yield Finding("medium", "help hurts", "assistance", text, -worst["gain"])


def _spread_out(scores: range) -> range:
    return scores[:: len(scores) // 31 + 1]


def _swelling(rules: Rules) -> Iterator[Finding]:
    if not rules.assistance or rules.assistance.mode != "sum":
        return
    score, difficulty, criticals = trained_score(rules), usual_difficulty(rules), rules.criticals
    # A trained team swells its successes, and an untrained one its failures.
    for name, margin, who in (
        ("critical_success", criticals.success_margin, score),
        ("critical_failure", criticals.failure_margin, average_score(rules)),
    ):
        alone, helped = (
            odds(plain_check(rules), who, difficulty=difficulty, helpers=[who] * count, rules=rules).degrees[
                name
            ]
            for count in (0, TEAM)
        )
        if margin and helped - alone >= SWELLING:
            text = (
                f"Criticals swell with team size. At difficulty {difficulty}, score {who} has a "
                f"{spoken(name)} {_rounded(alone)} of the time alone, and {_rounded(helped)} with {TEAM} "
                "equal helpers. This follows from our ruling that the margin does not widen with helpers, "
                f"not from the printed rules (criticals: {crit_reading(rules)})."
            )
            yield Finding("medium", "criticals swell", "criticals", text, helped - alone)
            return


def _loopholes(rules: Rules) -> Iterator[Finding]:
    """A penalty that the worst helper in the game removes."""
    score, weakest, difficulty = trained_score(rules), rules.scores[0], usual_difficulty(rules)
    for key, action in rules.actions.items():
        against: dict[str, Any] = {"opponent": score} if action.opponent_rolls else {"difficulty": difficulty}
        for condition in dict.fromkeys(
            each.when for each in action.modifiers if each.when in rules.conditions
        ):
            try:
                (free, free_helped), (alone, helped) = (
                    [
                        odds(key, score, helpers=team, conditions=state, rules=rules, **against).success
                        for team in ([], [weakest])
                    ]
                    for state in ([], [str(condition)])
                )
            except NotAllowedError:
                continue
            if helped - alone - max(free_helped - free, 0) >= LOOPHOLE and alone < free:
                where = f"against score {score}" if action.opponent_rolls else f"at difficulty {difficulty}"
                text = (
                    f"Any helper at all lifts the penalty on {rules.title(key)} when "
                    f"{spoken(str(condition))}. A score-{weakest} helper, the weakest there is, raises "
                    f"score {score}'s chance {where} from {_rounded(alone)} to {_rounded(helped)}."
                )
                yield Finding("high", "loophole", f"{key} {condition}", text, helped - alone)


def _endless_tries(rules: Rules) -> Iterator[Finding]:
    """An action that invites another try, at a difficulty where no try can ever succeed or end it."""
    score = average_score(rules)
    for key, action in rules.actions.items():
        if not action.repeats or action.opponent_rolls:
            continue
        scene = Scene(key, rules, {})
        check = Check(scene, scene.primary(score))
        for difficulty in telling_difficulties(check):
            chances = exact.degrees(check.attempt(difficulty))
            rows = [row for row, chance in zip(action.outcomes, chances, strict=True) if chance]
            if not any(chances[2:]) and all(row.again and not row.again.harder_by for row in rows):
                easier = [
                    spoken(name) for name, row in action.rows.items() if row.again and row.again.harder_by < 0
                ]
                reason = (
                    f" The bonus for trying again needs a {listed(easier, 'or')}, which cannot come up."
                    if easier
                    else ""
                )
                text = (
                    f"{rules.title(key)} can go on for ever. At difficulty {difficulty}, score {score} "
                    f"never succeeds, however often they try, and nothing ends the attempts.{reason}"
                )
                yield Finding("high" if easier else "low", "never succeeds", key, text, 0.0)
                break
