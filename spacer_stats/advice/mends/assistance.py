"""Changes to the rules for help, and to the criticals that help swells."""

from collections.abc import Iterator

from ...base.words import counted, listed
from ...chance.degrees import DEGREES
from ...chance.dice import Dice
from ...checks.modes import help_in
from ...rules import Rules
from ...rules.loading import laid_over
from ...sweeps.typical import (
    legal_scores,
    plain_check,
    trained_score,
    usual_difficulties,
)
from ..findings.assistance import LARGEST_TEAM, TEAM
from ..findings.evidence import Fact, Finding
from .levers import EASIER, HARDER, Lever, Proposal, amounts_to_try, new_margin, only


def fewer_crowds(rules: Rules, _: Finding) -> Iterator[Lever]:
    yield _least_scores(rules)
    yield from _weaker_help(rules)


def safer_help(rules: Rules, _: Finding) -> Iterator[Lever]:
    yield from _cheaper_helpers(rules)
    yield _ceilings_on_cost(rules)
    yield _smaller_teams(rules, LARGEST_TEAM)
    yield _least_scores(rules)
    yield _harmless_aid(rules)
    yield from _other_modes(rules)


def rarer_criticals(rules: Rules, finding: Finding) -> Iterator[Lever]:
    yield _margins_that_widen(rules)
    yield _wider_margins(rules, alone=finding.evidence[0])
    off = {"criticals.success_margin": False, "criticals.failure_margin": False}
    yield only("Let no margin make a critical.", off, is_last_resort=True)
    yield from _weaker_help(rules)


def other_help(rules: Rules) -> Iterator[Lever]:
    """Every change to help, whether it makes help weaker or stronger."""
    yield from _cheaper_helpers(rules)
    yield from _costlier_helpers(rules)
    yield _ceilings_on_cost(rules)
    yield _smaller_teams(rules, LARGEST_TEAM)
    yield _least_scores(rules)
    yield _harmless_aid(rules)
    yield _margins_that_widen(rules)
    for way in (EASIER, HARDER):
        yield _moved_aid(rules, way)
        yield _moved_bonus(rules, way)
    yield from _other_modes(rules)


def _weaker_help(rules: Rules) -> Iterator[Lever]:
    yield from _costlier_helpers(rules)
    yield _smaller_teams(rules, TEAM)
    yield _moved_aid(rules, HARDER)
    yield _moved_bonus(rules, HARDER)
    if rules.assistance and rules.assistance.mode == "aid":
        words = "Count only the best aid and the worst."
        yield only(words, {"assistance.aid.stacks": False})
    yield from _other_modes(rules)


def _helper_costs(rules: Rules) -> list[int]:
    """What each helper in turn adds to the difficulty, where totals are summed."""
    if not rules.assistance or rules.assistance.mode != "sum":
        return []
    given = rules.assistance.difficulty_per_helper
    return list(given) if isinstance(given, tuple) else [given]


def _costing(costs: list[int]) -> Proposal:
    key = "assistance.difficulty_per_helper"
    if len(costs) == 1:
        words = f"Let each helper raise the difficulty by {costs[0]}."
        return Proposal(words, {key: costs[0]})
    first, *between, last = costs
    words = f"Raise the difficulty by {first} for the first helper, "
    if between:
        words += f"by {listed(between)} for the next, "
    words += f"and by {last} for each further one."
    return Proposal(words, {key: costs})


def _all_moved(costs: list[int], by: int) -> list[int]:
    return [cost + by for cost in costs]


def _costlier_helpers(rules: Rules) -> Iterator[Lever]:
    """Every helper, or all but the first."""
    costs = _helper_costs(rules)
    if not costs:
        return
    later = costs[1:] or costs
    amounts = amounts_to_try(rules)
    yield [_costing(_all_moved(costs, more)) for more in amounts]
    yield [_costing([costs[0], *_all_moved(later, more)]) for more in amounts]


def _cheaper_helpers(rules: Rules) -> Iterator[Lever]:
    """Every helper, or only the first."""
    costs = _helper_costs(rules)
    if not costs:
        return
    later = costs[1:] or costs
    amounts = [less for less in amounts_to_try(rules) if less <= costs[0]]
    yield [_costing(_all_moved(costs, -less)) for less in amounts]
    yield [_costing([costs[0] - less, *later]) for less in amounts]


def _ceilings_on_cost(rules: Rules) -> Lever:
    """Where later helpers cost more than the first, bring the dearest down."""
    costs = _helper_costs(rules)
    lever = []
    for more in reversed([0, *amounts_to_try(rules)]):
        if costs and costs[0] + more < max(costs):
            lowered = [min(cost, costs[0] + more) for cost in costs]
            is_level = len(set(lowered)) == 1
            lever.append(_costing(lowered[:1] if is_level else lowered))
    return lever


def _moved_aid(rules: Rules, way: int) -> Lever:
    """Another difficulty for a helper's own roll."""
    assistance = rules.assistance
    if not assistance or assistance.mode != "aid" or not assistance.aid:
        return []
    now = rules.difficulty(assistance.aid.difficulty)
    trained_roll = rules.base_die.plus(rules.modifier_by_score[trained_score(rules)])
    return [
        Proposal(
            f"Let a helper roll against difficulty {difficulty}.",
            {"assistance.aid.difficulty": difficulty},
            # Out of a trained helper's reach, it all but switches help off.
            is_last_resort=way == HARDER and difficulty > trained_roll.highest,
        )
        for difficulty in [now - way * amount for amount in amounts_to_try(rules)]
    ]


def _moved_bonus(rules: Rules, way: int) -> Lever:
    """Another bonus from each helper, where that is a plain number."""
    assistance = rules.assistance
    if not assistance or assistance.mode != "bonus":
        return []
    now = assistance.bonus
    if not isinstance(now, Dice) or now.terms:
        return []
    return [
        Proposal(f"Let each helper add {bonus}.", {"assistance.bonus": bonus})
        for bonus in [now.flat + way * amount for amount in amounts_to_try(rules)]
        if bonus > 0
    ]


def _smaller_teams(rules: Rules, than: int) -> Lever:
    most = rules.most_helpers(plain_check(rules), than)
    lever = []
    for cap in reversed(range(1, most)):
        words = f"Allow at most {counted(cap, 'helper')}."
        lever.append(Proposal(words, {"assistance.max_helpers": cap}))
    return lever


def _least_scores(rules: Rules) -> Lever:
    legal = legal_scores(rules)
    able = rules.helper_scores(plain_check(rules), legal)
    if not able:
        return []
    return [
        Proposal(
            f"Let only a score of {score} or more help.",
            {"assistance.min_helper_score": score},
            # Above a trained character's, it all but switches help off.
            is_last_resort=score > trained_score(rules),
        )
        for score in rules.first_scores
        if able[0] < score <= legal[-1]
    ]


def _harmless_aid(rules: Rules) -> Lever:
    if not rules.assistance or rules.assistance.mode != "aid":
        return []
    harms = []
    for degree in DEGREES:
        bonus = getattr(rules.assistance.aid, degree, None)
        if bonus and bonus.lowest < 0:
            harms.append(degree)
    if not harms:
        return []
    titles = listed(map(rules.degree_title, harms), "or")
    settings = {f"assistance.aid.{degree}": 0 for degree in harms}
    return only(f"Let a helper's {titles} change nothing.", settings)


def _other_modes(rules: Rules) -> Iterator[Lever]:
    step = amounts_to_try(rules)[0]
    aid = {
        "difficulty": usual_difficulties(rules)[0],
        "success": 2 * step,
        "critical_success": 2 * step,
        "failure": 0,
        "critical_failure": 0,
    }
    modes: list[dict[str, object]] = [
        {"assistance.mode": "advantage"},
        {"assistance.mode": "best"},
        {"assistance.mode": "majority"},
        {"assistance.mode": "bonus", "assistance.bonus": step},
        {"assistance.mode": "aid", "assistance.aid": aid},
    ]
    for settings in modes:
        rule = help_in(laid_over(rules, settings)).rule
        yield only(f"Change how help works. {rule}", settings)
    words = "Let nobody help, unless an action has a cap of its own."
    yield only(words, {"assistance.max_helpers": 0}, is_last_resort=True)


def _margins_that_widen(rules: Rules) -> Lever:
    if not help_in(rules).margins_widen:
        return []
    lever = []
    for more in amounts_to_try(rules):
        width = rules.criticals.margin_per_helper + more
        words = f"Widen the margin for a critical by {width} for each helper."
        lever.append(Proposal(words, {"criticals.margin_per_helper": width}))
    return lever


def _wider_margins(rules: Rules, alone: Fact) -> Lever:
    dice = rules.base_die.plus(rules.modifier_by_score[alone.score])
    side = alone.metric.removeprefix("critical_")
    now = getattr(rules.criticals, f"{side}_margin")
    if not now:
        return []
    furthest_roll = dice.highest if side == "success" else dice.lowest
    reach = abs(furthest_roll - (alone.difficulty or 0))
    lever = []
    for more in amounts_to_try(rules):
        change = new_margin(rules, side, now + more)
        # A margin that nobody alone can reach all but switches the degree off.
        lever.append(change._replace(is_last_resort=now + more > reach))
    return lever
