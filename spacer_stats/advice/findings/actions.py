"""Findings in the actions: penalties that any helper lifts, and endless tries."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from ...base.errors import NotAllowedError, SpacerError
from ...base.words import listed, spoken
from ...chance.convolution import mean_of
from ...chance.degrees import DEGREES, PLAIN_SUCCESS
from ...chance.metrics import NOTICEABLE, ROUNDING
from ...checks import dead_ends
from ...checks.check import Check
from ...checks.consequences import MAX_ATTEMPTS, AnyRetries, retries_of
from ...checks.retries import UNTRIED
from ...engines import exact
from ...engines.steps import CUT_OFF
from ...rules import Rules
from ...rules.schema import ASSISTED, Action
from ...sweeps.measure import QUICK_STATES, telling_difficulties
from ...sweeps.typical import average_score, trained_score, usual_difficulties
from .evidence import Fact, Finding, contrasted, first_to_list, helper_words

# How much the weakest helper must add.
LOOPHOLE = 0.05


def _usual_questions(rules: Rules, key: str, score: int) -> list[Fact]:
    """At the action's own difficulty first, if it has one, then at the middle one."""
    action = rules.actions[key]
    if action.opponent_rolls:
        return [Fact(key, score, opponent=score)]
    low, middle, high = usual_difficulties(rules)
    difficulties = [middle, low, high]
    if action.difficulty is not None:
        difficulties.insert(0, rules.difficulty(action.difficulty))
    return [Fact(key, score, difficulty) for difficulty in difficulties]


def _mean_bonus(action: Action, *conditions: str) -> float:
    state = frozenset(conditions)
    return sum(mean_of(each.bonus) for each in action.modifiers if each.applies(state))


def _penalty(action: Action, condition: str, *others: str) -> float:
    """How much a condition takes off the roll on average."""
    without = _mean_bonus(action, *others)
    having = _mean_bonus(action, condition, *others)
    return round(without - having, 9)


def loopholes(rules: Rules) -> Iterator[Finding]:
    for key in rules.actions:
        for condition in rules.conditions:
            if finding := _loophole(rules, key, condition):
                yield finding


def _loophole(rules: Rules, key: str, condition: str) -> Finding | None:
    action = rules.actions[key]
    penalty_alone = _penalty(action, condition)
    penalty_helped = _penalty(action, condition, ASSISTED)
    if penalty_alone <= max(penalty_helped, 0):
        return None
    found = []
    try:
        for usual in _usual_questions(rules, key, trained_score(rules)):
            question = replace(usual, conditions=(condition,))
            found.append(_lifted(rules, question, is_whole=penalty_helped <= 0))
    except NotAllowedError:
        return None
    # A condition that needs no roll has no penalty to lift.
    if condition == action.no_roll_when:
        return None
    return first_to_list(found) or found[0]


def _lifted(rules: Rules, question: Fact, is_whole: bool) -> Finding:
    """What the weakest helper does for one who has a penalty."""
    (condition,) = question.conditions
    able = rules.helper_scores(question.action, rules.scores) or rules.scores
    weakest = min(able, key=lambda score: mean_of(rules.modifier_by_score[score]))
    alone = question.asked(rules)
    helped = question.asked(rules, helpers=(weakest,))
    before, after = contrasted(alone, helped)
    size = helped.value - alone.value

    all_may_help = len(able) == len(rules.scores)
    anyone = "Any helper at all" if all_may_help else "Any helper who is allowed"
    the_weakest = "the weakest there is" if all_may_help else "the weakest allowed"
    penalty = "the penalty" if is_whole else "part of the penalty"
    moves = "raises" if size > ROUNDING else "takes"
    sentence = (
        f"{anyone} lifts {penalty} on {rules.title(alone.action)} "
        f"when {spoken(condition)}. {helper_words(weakest)}, {the_weakest}, {moves} "
        f"score {alone.score}'s chance {alone.where} from {before} to {after}."
    )
    return Finding(
        "high",
        "loophole",
        f"{alone.action} {condition}",
        sentence,
        evidence=(alone, helped),
        size=max(size, 0),
        is_slight=size < LOOPHOLE - ROUNDING,
    )


def endless_tries(rules: Rules) -> Iterator[Finding]:
    """An action that invites another try, where no try can ever succeed or end it."""
    for key, action in rules.actions.items():
        if not action.retries_failure or action.max_attempts:
            continue
        both = [_some_stuck(rules, key), _all_stuck(rules, key)]
        found = [each for each in both if each]
        if found:
            yield min(found, key=lambda each: each.rank)


# A mend leaves most retries as they were, hence the cache.
@lru_cache(maxsize=256)
def _chance_to_stick(retries: AnyRetries) -> float | None:
    """None if it is too large to work out."""
    try:
        until_stuck = dead_ends.UntilStuck(retries)
        walk = exact.walk(until_stuck, {UNTRIED: 1}, MAX_ATTEMPTS, QUICK_STATES)
    except SpacerError:
        return None
    return walk.chance(dead_ends.STUCK) if walk.chance(CUT_OFF) < 1e-9 else 0.0


def _some_stuck(rules: Rules, key: str) -> Finding | None:
    """At an everyday difficulty, bad luck leads where nothing more can happen."""
    questions = _usual_questions(rules, key, trained_score(rules))
    questions += _usual_questions(rules, key, average_score(rules))
    for question in questions:
        retries = retries_of(question.check(rules), question.difficulty)
        if dead_ends.is_stuck(retries, UNTRIED) and question.opponent is None:
            continue  # hopeless from the start, which `_all_stuck` tells of
        stuck = _chance_to_stick(retries)
        if stuck is None:
            return None
        if stuck < NOTICEABLE / 10:
            continue
        fact = replace(question, metric="unresolved", value=stuck)
        sentence = (
            f"{rules.title(key)} can go on for ever. For score {fact.score} "
            f"{fact.where}, it does so {fact} of the time: the tries reach a point "
            "where no roll succeeds, and nothing ends them."
        )
        return Finding(
            "medium", "never succeeds", key, sentence, evidence=(fact,), size=stuck
        )
    return None


def _all_stuck(rules: Rules, key: str) -> Finding | None:
    """At some difficulty, the first try is already hopeless."""
    action = rules.actions[key]
    if action.opponent_rolls:
        return None
    score = average_score(rules)
    check = Fact(key, score, difficulty=0).check(rules)
    difficulty = _lowest_hopeless_difficulty(check)
    if difficulty is None:
        return None
    sentence = (
        f"{rules.title(key)} can go on for ever. At difficulty {difficulty}, "
        f"score {score} never succeeds, however often they try, "
        "and nothing ends the attempts."
    )
    severity = "low"
    if out_of_reach := _bonuses_out_of_reach(action, check, difficulty):
        severity = "high"
        needs = listed(map(rules.degree_title, out_of_reach), "or")
        sentence += (
            f" The bonus for trying again needs a {needs}, which cannot come up."
        )
    fact = Fact(key, score, difficulty, metric="unresolved", value=1)
    return Finding(severity, "never succeeds", key, sentence, evidence=(fact,))


def _lowest_hopeless_difficulty(check: Check) -> int | None:
    known_free: set[int] = set()
    for difficulty in telling_difficulties(check):
        if dead_ends.is_stuck(retries_of(check, difficulty), UNTRIED, known_free):
            return difficulty
        known_free.add(check.attempt(difficulty).needed)
    return None


def _bonuses_out_of_reach(action: Action, check: Check, difficulty: int) -> list[str]:
    """The failures that would make the next try easier, if no roll changes it."""
    for degree in dead_ends.possible_degrees(check.attempt(difficulty)):
        again = action.by_degree[degree].again
        if again and again.harder_by:
            return []
    failures = DEGREES[:PLAIN_SUCCESS]
    return [
        name
        for name, row in action.rows.items()
        if name in failures and row.again and row.again.harder_by < 0
    ]
