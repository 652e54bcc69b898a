"""Findings that rest on best play: what cleverness gains, and what is never chosen."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ...base.words import apart, listed, spoken
from ...chance.metrics import NOTICEABLE, ROUNDING
from ...scenes.choices import Choice
from ...scenes.teams import Crew
from .evidence import Finding

if TYPE_CHECKING:  # it loads scipy
    from ...questions.best_play import BestPlay

WIDE_GAP = 0.10
HARDLY_EVER = 0.001


def clever_play(best: "BestPlay", by_habit: float) -> Iterator[Finding]:
    gap = best.success - by_habit
    if gap < WIDE_GAP - ROUNDING:
        return
    at_best, usually = apart(best.success, by_habit, decimals=1)
    sentence = (
        f"Clever players do far better than habit: best play succeeds {at_best} of "
        f"the time, and habit {usually}. The scene is easier than habit's figures say."
    )
    yield Finding("high", "clever play", "choices", sentence, size=gap)


def idle_characters(best: "BestPlay") -> Iterator[Finding]:
    if best.success < NOTICEABLE:
        return
    for who, character in enumerate(best.scene.party):
        if finding := _idle_character(best, who, character.name):
            yield finding


def false_choices(best: "BestPlay") -> Iterator[Finding]:
    if best.solution.decisions.is_unexplored.any():
        return
    for step, choice in _false_choices(best):
        sentence = (
            f"At {spoken(step)}, {spoken(choice)} is never the right choice. "
            "Wherever choosing makes a difference, another choice gives a better "
            "chance of success."
        )
        yield Finding("medium", "false choice", f"{step} {choice}", sentence)


def _picks(who: int, choice: object) -> bool:
    return isinstance(choice, Crew) and who in (choice.lead, *choice.helpers)


def _is_named(name: str, choice: object) -> bool:
    return isinstance(choice, Choice) and choice.name == name


def _idle_character(best: "BestPlay", who: int, name: str) -> Finding | None:
    solution = best.solution
    decisions = solution.decisions
    picks = []
    for lot in solution.lots:
        picks.append([_picks(who, choice) for choice in lot])
    # For each option. One may stand for a whole lot of choices that come to the same.
    has_them = np.array([any(each) for each in picks])[decisions.choice]
    spares_them = ~np.array([all(each) for each in picks])[decisions.choice]
    # For each state.
    can_be_spared = decisions.any_of(spares_them)
    can_be_picked = decisions.any_of(has_them)
    choice_matters = decisions.any_of(~solution.is_as_good)
    is_weighed = can_be_spared & can_be_picked & choice_matters

    steps = _steps_visited(best, np.flatnonzero(is_weighed))
    if not steps:
        return None
    # Two who can stand in for each other are both worth picking, though not needed.
    is_good_pick = is_weighed & decisions.any_of(has_them & solution.is_as_good)
    if best.visits @ is_good_pick > HARDLY_EVER:
        return None
    is_allowed = spares_them | ~can_be_spared[decisions.owner]
    success = solution.success_with(is_allowed, best.max_attempts)
    loss = best.success - success
    if loss > HARDLY_EVER:
        return None
    sparing, at_best = apart(round(success, 9), round(best.success, 9), decimals=1)
    how_often = "hardly ever" if loss > 1e-9 else "never"
    sentence = (
        f"At {listed(steps)}, {name} is {how_often} worth picking. "
        f"Players who pick {name} only when they must can succeed {sparing} "
        f"of the time, and best play succeeds {at_best}."
    )
    return Finding("medium", "idle character", name, sentence)


def _steps_visited(best: "BestPlay", among: np.ndarray) -> list[str]:
    """A step that best play avoids says nothing of who would be best there."""
    states = best.solution.states
    visits = Counter[str]()
    for place, here in states.by_place(among):
        step = spoken(states.edition.where(place))
        visits[step] += best.visits[here].sum()
    return [step for step, count in visits.items() if count > NOTICEABLE]


def _false_choices(best: "BestPlay") -> Iterator[tuple[str, str]]:
    """Each step and choice where, whenever choosing matters, another is better."""
    solution = best.solution
    decisions = solution.decisions
    choice_matters = decisions.any_of(~solution.is_as_good)
    for name, step in best.scene.script.steps.items():
        is_here = solution.states.belong_to(name)
        options = decisions.options_of(np.flatnonzero(is_here & choice_matters))
        for choice in dict.fromkeys(step.choices):
            # Nobody expects giving up to win.
            is_bad_ending = not best.scene.endings.get(choice, True)
            if is_bad_ending:
                continue
            is_in_lot = np.array(
                [any(_is_named(choice, each) for each in lot) for lot in solution.lots]
            )
            its_options = options[is_in_lot[decisions.choice[options]]]
            if not its_options.size or solution.is_as_good[its_options].any():
                continue
            # It may tie with waiting, or be all that is left, and still be what wins.
            is_chosen = is_here & is_in_lot[decisions.choice[solution.chosen]]
            wins = is_chosen & (solution.best > 0) & (best.visits > 0)
            if not wins.any():
                yield name, choice
