"""What a plan's rules cost: who goes out, and how the scene ends."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..base.words import apart, listed, spoken
from ..engines.exact.decisions import Followed
from ..engines.exact.last_moves import chances_at_the_end
from ..scenes.keywords import STUCK
from ..scenes.scene import Scene
from .best_play import BestPlay

# A chance that moves by less than this goes unsaid.
NOTICEABLE = 0.005


class Fates(NamedTuple):
    """The chances of one way to play, as a scene's result has them."""

    endings: dict[str, float]
    unresolved: float
    out: dict[str, float]


class Shift(NamedTuple):
    """One chance by the rules, and by habit, with the words that go before it."""

    words: str
    by_rules: float
    by_habit: float


def fates_of(best: BestPlay, ways: Sequence[Followed]) -> list[Fates]:
    names = best.scene.script.names
    found = best.solution.decisions
    outs = [names.out(who) for who in range(len(names.party))]
    out_by_way = chances_at_the_end(best.solution, ways, outs)
    fates = []
    for way, out in zip(ways, out_by_way.tolist(), strict=True):
        endings = dict.fromkeys(best.scene.endings, 0.0)
        ended = np.flatnonzero(found.has_ended)
        for place, states in best.solution.states.by_place(ended):
            endings[place.ending] += float(way.stopped[states].sum())
        # They go round with no attempt.
        endings[STUCK] += float(way.stopped[found.is_free].sum())
        unresolved = float(way.stopped[~found.is_free & ~found.has_ended].sum())
        by_name = dict(zip(names.members, out, strict=True))
        fates.append(Fates(endings, unresolved, by_name))
    return fates


def price_in_words(scene: Scene, by_rules: Fates, by_habit: Fates) -> list[str]:
    """A sentence on who is out and one on the endings, if either moves noticeably."""
    outs = [
        Shift(f"{name} is out", chance, by_habit.out[name])
        for name, chance in by_rules.out.items()
    ]
    # A lone good ending is the chance of success, which has been said.
    has_one_good_ending = sum(scene.endings.values()) == 1
    endings = [
        Shift(f"as {spoken(name)}", by_rules.endings[name], by_habit.endings[name])
        for name, is_good in scene.endings.items()
        if not (is_good and has_one_good_ending)
    ]
    endings.append(Shift("unresolved", by_rules.unresolved, by_habit.unresolved))
    return [*_sentence("At the end,", outs), *_sentence("The scene ends", endings)]


def _sentence(opening: str, shifts: Iterable[Shift]) -> list[str]:
    """The greatest rise comes first."""
    parts: list[str] = []
    for shift in sorted(shifts, key=lambda each: each.by_habit - each.by_rules):
        if round(abs(shift.by_rules - shift.by_habit), 9) >= NOTICEABLE:
            # Rounding error must not make a certainty look like a near one.
            new, old = apart(round(shift.by_rules, 12), round(shift.by_habit, 12))
            unit = "" if parts else " of the time"
            parts.append(f"{shift.words} {new}{unit} in place of {old}")
    return [f"{opening} {listed(parts)}."] if parts else []
