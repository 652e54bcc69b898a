"""Two scenes as programs of their own: brawl.toml as a loop and in numpy, and station.toml in icepool."""

import random
from functools import cache
from itertools import combinations, product

import icepool
import numpy as np


def brawl_loop(trials):
    """The chance to win brawl.toml, as a designer would work it out."""
    wins = 0
    for _ in range(trials):
        hull, health = 40, [12, 10, 10, 8]
        while hull > 0 and any(health):
            for who, sides in enumerate((0, 4, 6, 4)):
                if hull > 0 and health[who]:
                    natural = random.randint(1, 20)
                    total = natural + random.randint(1, sides) if sides else natural
                    if total >= 15:
                        hull -= random.randint(1, 6)
                        hull -= random.randint(1, 6) if total >= 25 or natural == 20 else 0
            if hull > 0:
                target = random.choice([who for who, left in enumerate(health) if left])
                margin = (natural := random.randint(1, 20)) + 8 - (11, 12, 13, 12)[target]
                if margin >= 0:
                    harm = random.randint(1, 6) + random.randint(1, 6)
                    harm += random.randint(1, 6) if margin >= 10 or natural == 20 else 0
                    health[target] = max(0, health[target] - harm)
        wins += hull <= 0
    return wins / trials


def brawl_numpy(trials):
    """The chance to win. A round at a time for every trial, less those that are over."""
    rng, wins = np.random.default_rng(1), 0
    hull, health = np.full(trials, 40), np.repeat([[12], [10], [10], [8]], trials, axis=1)

    def die(sides):
        return rng.integers(1, sides + 1, len(hull))

    while len(hull):
        for who, sides in enumerate((0, 4, 6, 4)):
            natural = die(20)
            total = natural + die(sides) if sides else natural
            hull -= (die(6) + die(6) * ((total >= 25) | (natural == 20))) * (
                (total >= 15) & (health[who] > 0)
            )
        ranks = (health > 0).cumsum(axis=0)
        target = (ranks <= rng.integers(0, ranks[-1])).sum(axis=0)
        margin = (natural := die(20)) + 8 - np.array([11, 12, 13, 12])[target]
        harm = die(6) + die(6) + die(6) * ((margin >= 10) | (natural == 20))
        health[target, np.arange(len(hull))] -= harm * (margin >= 0)
        wins += np.count_nonzero(hull <= 0)
        is_going = (hull > 0) & (health > 0).any(axis=0)
        hull, health = hull[is_going], health[:, is_going]
    return wins / trials


SIZES, REFLEXES = (1, 0, -1), (10, 10, 8)
ENDINGS = ("escaped", "too_late", "all_down")
CRITICAL_FAILURE, FAILURE, SUCCESS = range(3)


@cache
def _modifier(score):
    sides = (-12, -10, -8, -6, -4, 0, 4, 6, 8)[score // 2]
    return icepool.d(sides) if sides > 0 else -icepool.d(-sides) if sides else icepool.Die([0])


@cache
def _degree(scores, needed):
    """No step here tells a critical success from a plain one."""
    rest = sum((_modifier(each) + icepool.d20 - 10 for each in scores[1:]), _modifier(scores[0]))
    return icepool.map(
        lambda natural, more: (
            SUCCESS
            if natural + more >= needed
            else FAILURE
            if natural + more > needed - 10 and natural > 1
            else CRITICAL_FAILURE
        ),
        icepool.d20,
        rest,
    ).simplify()


@cache
def _best_team(strengths, able, leads, needed):
    teams = [
        (lead, _degree(tuple(strengths[who] for who in (lead, *helpers)), needed))
        for size in range(len(able))
        for lead in leads
        for helpers in combinations([who for who in able if who != lead], size)
    ]
    return max(teams, key=lambda team: team[1].probability(SUCCESS))


def _changed(values, who, by):
    return tuple(each + by * (place == who) for place, each in enumerate(values))


def _going_on(step, frames, health, strengths, *own):
    """A state, or an ending with the values that it came to, as our own result has them."""
    if frames > 30 or max(health) <= 0:
        return "too_late" if frames > 30 else "all_down", frames, health, strengths
    return step, frames, health, strengths, *own


def _standing(health):
    return tuple(who for who in range(3) if health[who] > 0)


def _climbers(frames, health, strengths, after):
    left = [who for who in _standing(health) if who > after]
    if left:
        return _going_on("shaft", frames, health, strengths, left[0], 0)
    return _going_on("carry", frames, health, strengths, -1, 0, 0)


@cache
def _attempt(state):
    """One attempt. A state is always followed the same way, so each is worked out once."""
    step, frames, health, strengths, *own = state
    standing = _standing(health)
    if step == "door":
        lead, bonus = own
        lead, roll = _best_team(strengths, standing, standing if lead < 0 else (lead,), 18 - bonus)

        def hurt(harm):
            after = _changed(health, lead, -max(harm + SIZES[lead], 0))
            return _going_on(
                "door", frames + 3, after, strengths, *((lead, bonus) if after[lead] > 0 else (-1, 0))
            )

        again = _going_on("door", frames + 3, health, strengths, lead, bonus + 3)
        results = (
            _die(map(hurt, range(1, 7))),
            again,
            _going_on("gantry", frames + 3, health, strengths, standing),
        )
    elif step == "gantry":
        (trying,) = own
        rolls = [_degree((strengths[who],), 10 - SIZES[who]) for who in trying]
        outcomes = {}
        for fails in product((False, True), repeat=len(trying)):
            left = tuple(who for who, has_failed in zip(trying, fails, strict=True) if has_failed)
            after = (
                _going_on("gantry", frames + 1, health, strengths, left)
                if left
                else _climbers(frames + 1, health, strengths, -1)
            )
            ways = [
                roll.denominator() - roll.quantity(SUCCESS) if each else roll.quantity(SUCCESS)
                for roll, each in zip(rolls, fails, strict=True)
            ]
            outcomes[after] = outcomes.get(after, 0) + int(np.prod(ways))
        return icepool.Die({_number(each): ways for each, ways in outcomes.items()})
    elif step == "shaft":
        lead, harder = own

        def fallen(harm):
            after = _changed(health, lead, -harm)
            if after[lead] > 0:
                return _going_on("shaft", frames + 3, after, strengths, lead, 0)
            return _climbers(frames + 3, after, strengths, lead)

        roll, again = (
            _degree((strengths[lead],), 12 + harder),
            _going_on("shaft", frames + 3, health, strengths, lead, harder + 2),
        )
        results = _die(map(fallen, range(1, 7))), again, _climbers(frames + 3, health, strengths, lead)
    else:
        lead, carried, just_lifted = own
        lead, roll = _best_team(strengths, standing, standing if lead < 0 else (lead,), 12 + 3 * just_lifted)
        put_down = _going_on("carry", frames + 2, health, strengths, -1, carried, 0)
        strained = _going_on("carry", frames + 2, health, _changed(strengths, lead, -1), -1, carried, 0)
        save = _degree((REFLEXES[lead],), 15)
        dropped = (
            save.map(lambda degree: _number(put_down if degree == SUCCESS else strained))
            if just_lifted
            else put_down
        )
        lifted = _going_on("carry", frames + 2, health, strengths, lead, carried + 3, 1)
        results = dropped, put_down, ("escaped", *lifted[1:4]) if carried and lifted[0] == "carry" else lifted
    return roll.map(
        lambda degree: each if isinstance(each := results[degree], icepool.Die) else _number(each)
    )


def _die(states):
    return icepool.Die(list(map(_number, states)))


def station_icepool():
    """The chance to escape. States go by number, which icepool sorts and compares much faster than tuples."""
    _attempt.cache_clear(), _best_team.cache_clear(), _degree.cache_clear(), _NUMBERS.clear(), _STATES.clear()
    die = icepool.Die([_number(("door", 0, (5, 4, 4), (16, 14, 8), -1, 0))])
    while any(_STATES[each][0] not in ENDINGS for each in die):
        die = die.map(lambda each: each if _STATES[each][0] in ENDINGS else _attempt(_STATES[each]))
    return sum(ways for each, ways in die.items() if _STATES[each][0] == "escaped") / die.denominator()


_NUMBERS, _STATES = {}, []


def _number(state):
    if state not in _NUMBERS:
        _NUMBERS[state] = len(_STATES)
        _STATES.append(state)
    return _NUMBERS[state]
