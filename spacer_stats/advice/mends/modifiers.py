"""Changes to the table of modifiers."""

import math
from collections.abc import Collection, Iterator, Mapping
from itertools import accumulate, pairwise

from ...base.words import listed
from ...chance.convolution import mean_of
from ...chance.dice import Dice
from ...rules import Rules
from ...sweeps.typical import average_score, legal_scores
from ..findings.evidence import Finding
from .levers import EASIER, Lever, amounts_to_try, only

# The most that may each be given a modifier of their own.
MOST_SCORES = 100

# Modifiers, by the score at which each starts.
Modifiers = Mapping[int, Dice]


def steady_steps(rules: Rules, finding: Finding) -> Iterator[Lever]:
    dice = rules.modifiers
    starts = sorted(dice)
    below = {high: low for low, high in pairwise(starts)}
    # The evidence comes in pairs: a score, and then the higher one that does worse.
    worse = {fact.score for fact in finding.evidence[1::2]}
    faulty = [score for score in below if score in worse]

    yield _lever(rules, _never_falling(rules, faulty))
    one_above_last = {score: _plus(dice[below[score]], 1) for score in faulty}
    yield _lever(rules, one_above_last)
    starting_earlier = {below[score]: dice[score] for score in faulty}
    yield _lever(rules, starting_earlier)
    in_order = sorted((dice[score] for score in starts), key=mean_of)
    yield _lever(rules, dict(zip(starts, in_order, strict=True)))
    yield _plain_numbers(rules)


def full_steps(rules: Rules, _: Finding) -> Iterator[Lever]:
    """The finding quotes one step, so look for the others like it."""
    dice = rules.modifiers
    lows = []
    highs = []
    for low, high in pairwise(sorted(dice)):
        has_same_mean = abs(mean_of(dice[low]) - mean_of(dice[high])) < 1e-9
        if has_same_mean and dice[low] != dice[high]:
            lows.append(low)
            highs.append(high)
    yield _lever(rules, {high: _plus(dice[high], 1) for high in highs})
    yield _lever(rules, {low: _plus(dice[low], -1) for low in lows})
    yield _lever(rules, _never_falling(rules, highs))
    yield _plain_numbers(rules)


def even_steps(rules: Rules, _: Finding) -> Iterator[Lever]:
    """Keep the dice, and add to each what brings it nearest to a straight line."""
    dice = rules.modifier_by_score
    legal = [dice[score] for score in legal_scores(rules)]
    step_count = max(len(set(legal)) - 1, 1)
    rise = (mean_of(legal[-1]) - mean_of(legal[0])) / step_count
    whole_rises = [max(1, each) for each in (round(rise), int(rise), int(rise) + 1)]
    for whole_rise in dict.fromkeys(whole_rises):
        with_dice = {}
        plain = {}
        for score, mean in _straight_line(rules, whole_rise).items():
            # A gap of just a half rounds down.
            gap = round(mean - mean_of(dice[score]) - 1e-9)
            with_dice[score] = _plus(dice[score], gap)
            plain[score] = Dice(flat=math.floor(mean))
        yield _lever(rules, with_dice)
        yield _lever(rules, plain, is_last_resort=True)


def _straight_line(rules: Rules, rise: int) -> dict[int, float]:
    """What each modifier would average if all rose alike from the average score's."""
    starts = rules.first_scores

    def place_of(score: int) -> int:
        return max(place for place, start in enumerate(starts) if start <= score)

    anchor = place_of(average_score(rules))
    anchor_mean = mean_of(rules.modifier_by_score[starts[anchor]])
    return {
        score: anchor_mean + rise * (place_of(score) - anchor)
        for score in rules.modifiers
    }


def busy_scores(rules: Rules, _: Finding) -> Iterator[Lever]:
    if len(rules.scores) > MOST_SCORES:
        return
    average = average_score(rules)
    if average > 0:
        words = f"Let the modifier be the score less {average}."
    elif average < 0:
        words = f"Let the modifier be the score plus {-average}."
    else:
        words = "Let the modifier be the score."
    table = {score: Dice(flat=score - average) for score in rules.scores}
    lever = _lever(rules, table, is_last_resort=True)
    yield [change._replace(words=words) for change in lever]


def moved_modifiers(rules: Rules, scores: Collection[int], way: int) -> Lever:
    """More for these scores and all above, or less for them and all below.

    So no score comes to do worse than the one below it.
    """
    if not scores:
        return []
    if way == EASIER:
        lowest = max(start for start in rules.modifiers if start <= min(scores))
        starts = [start for start in rules.modifiers if start >= lowest]
    else:
        starts = [start for start in rules.modifiers if start <= max(scores)]
    lever = []
    for amount in amounts_to_try(rules):
        moved = {start: _plus(rules.modifiers[start], way * amount) for start in starts}
        lever += _lever(
            rules, moved, is_last_resort=len(starts) == len(rules.modifiers)
        )
    return lever


def _plus(dice: Dice, number: int) -> Dice:
    return dice.plus(Dice(flat=number))


def _never_falling(rules: Rules, faulty: Collection[int]) -> Modifiers:
    """Whatever is faulty, or averages less than the modifier below, becomes that."""
    table = dict(sorted(rules.modifiers.items()))
    for below, score in pairwise(list(table)):
        averages_less = mean_of(table[score]) < mean_of(table[below]) - 1e-9
        if score in faulty or averages_less:
            table[score] = table[below]
    return table


def _plain_numbers(rules: Rules) -> Lever:
    """Near the averages, and never falling."""
    starts = sorted(rules.modifiers)
    averages = [math.floor(mean_of(rules.modifiers[score])) for score in starts]
    numbers = [Dice(flat=highest) for highest in accumulate(averages, max)]
    return _lever(rules, dict(zip(starts, numbers, strict=True)), is_last_resort=True)


def _lever(rules: Rules, table: Modifiers, is_last_resort: bool = False) -> Lever:
    """The change to these modifiers, if it changes anything and leaves dice to roll."""
    changed = {
        score: dice
        for score, dice in table.items()
        if dice != rules.modifiers.get(score)
    }
    if not changed or _takes_the_only_dice(rules, changed):
        return []
    starts = sorted({*rules.modifiers, *table})
    next_start = dict(pairwise([*starts, rules.scores.stop]))
    phrases = []
    for score in sorted(changed):
        last = next_start[score] - 1
        scores = f"{score} to {last}" if last > score else str(score)
        phrases.append(f"{changed[score].signed or 'none'} at {scores}")
    settings = {
        f"modifiers.{score}": str(dice) if dice.terms else dice.flat
        for score, dice in changed.items()
    }
    return only(f"Let the modifier be {listed(phrases)}.", settings, is_last_resort)


def _takes_the_only_dice(rules: Rules, changed: Modifiers) -> bool:
    if rules.base_die.terms:
        return False
    return any(
        rules.modifier_by_score[score].terms and not dice.terms
        for score, dice in changed.items()
    )
