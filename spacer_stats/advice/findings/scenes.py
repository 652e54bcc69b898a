"""Findings in a scene: what causes losses, what is of no use, what cleverness gains."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ...base.errors import SpacerError
from ...base.progress import tracked
from ...base.words import apart, listed, percent, spoken
from ...chance.metrics import NOTICEABLE, ROUNDING
from ...questions.play_scene import Manner
from ...questions.scene_figures import best_play
from ...questions.scene_result import within
from ...questions.table import NOTE
from ...scenes.choices import Choice
from ...scenes.keywords import HABIT
from ...scenes.scene import Scene
from ...scenes.teams import Crew
from ...sweeps.notes import ending_at_once
from ...sweeps.scenarios import CUT_OFF
from .costly_step import best_case, costliest
from .evidence import Finding

if TYPE_CHECKING:  # it loads scipy
    from ...questions.best_play import BestPlay

WIDE_GAP = 0.10
NEARLY_ALWAYS = 0.85
HARDLY_EVER = 0.001


def search_scene(scene: Scene, how: Manner) -> tuple[list[Finding], dict[str, str]]:
    """The findings, and the columns that say how they were found."""
    if how.play != HABIT:
        raise SpacerError(
            "A scene's findings try both habit and best play. Leave play out."
        )
    search = SceneSearch(scene, how)
    found = search.everything()
    notes = list(search.notes)
    # Some findings are of best play, for which habit's notes may not hold.
    if search.best and search.habit.notes:
        notes.append("Played by habit:")
    notes += search.habit.notes
    about = {
        "scene": scene.name,
        "rules": scene.rules.name,
        "criticals": search.habit.criticals,
        NOTE: " ".join(notes),
    }
    return found, about


class SceneSearch:
    """A method for each kind of finding. `notes` tells what could not be tried."""

    def __init__(self, scene: Scene, how: Manner) -> None:
        self.scene = scene
        self.how = how
        self.habit = how.result(scene)
        self.best: BestPlay | None = None
        self.by_habit = ""
        self.notes: list[str] = []
        if scene.script.has_choices:
            self.by_habit = " by habit"
            self.best = _sure_best_play(scene, how)
            if not self.best:
                note = "Best play was not tried, so its findings are missing."
                self.notes.append(note)
        if self.habit.unresolved > CUT_OFF or (self.best and within(how.max_attempts)):
            self.notes.append(how.cut_off_note)

    def everything(self) -> list[Finding]:
        if ending := ending_at_once(self.habit):
            sentence = (
                f"It ends as {spoken(ending)} before play starts, so no step is ever "
                "played. Change the test that ends it, or the values that it starts "
                "with."
            )
            return [Finding("high", "over at once", ending, sentence, size=1.0)]
        searches = [
            self.clever_play,
            self.idle_character,
            self.doomed_character,
            self.false_choice,
            self.costly_step,
            self.idle_clock,
        ]
        found: list[Finding] = []
        with tracked(searches, "Searching") as queue:
            for search in queue:
                found += search()
        return found

    def clever_play(self) -> Iterator[Finding]:
        if not self.best:
            return
        gap = self.best.success - self.habit.success
        if gap < WIDE_GAP - ROUNDING:
            return
        best, habit = apart(self.best.success, self.habit.success, decimals=1)
        sentence = (
            f"Clever players do far better than habit: best play succeeds {best} of "
            f"the time, and habit {habit}. The scene is easier than habit's figures "
            "say."
        )
        yield Finding("high", "clever play", "choices", sentence, size=gap)

    def idle_character(self) -> Iterator[Finding]:
        if not self.best or self.best.success < NOTICEABLE:
            return
        for who, name in enumerate(self.habit.out):
            if finding := _idle_character(self.best, who, name):
                yield finding

    def doomed_character(self) -> Iterator[Finding]:
        for name, chance in self.habit.out.items():
            if chance >= NEARLY_ALWAYS:
                sentence = (
                    f"{name} nearly always ends up out: "
                    f"in {percent(chance, 1)} of runs{self.by_habit}."
                )
                yield Finding("medium", "doomed character", name, sentence, size=chance)

    def false_choice(self) -> Iterator[Finding]:
        if not self.best or self.best.solution.decisions.is_unexplored.any():
            return
        for step, choice in _false_choices(self.best):
            sentence = (
                f"At {spoken(step)}, {spoken(choice)} is never the right choice. "
                "Wherever choosing makes a difference, another choice gives a better "
                "chance of success."
            )
            yield Finding("medium", "false choice", f"{step} {choice}", sentence)

    def costly_step(self) -> Iterator[Finding]:
        rolled = [step for step in self.scene.script.steps.values() if step.terms]
        script = self.scene.script
        if len(rolled) + len(script.fights) < 2:
            return
        # A roll is made to go well by its difficulty, which would falsify its margin.
        if script.fights or any(step.terms and step.terms.shows for step in rolled):
            self.notes.append("The costliest step was not looked for.")
            return
        cases = []
        for step in rolled:
            try:
                cases.append(best_case(step, self.habit, self.how))
            except SpacerError:
                note = f"What {spoken(step.name)} costs could not be worked out."
                self.notes.append(note)
                return
        if finding := costliest(cases, self.habit, self.by_habit):
            yield finding

    def idle_clock(self) -> Iterator[Finding]:
        run = self.habit
        if run.unresolved >= CUT_OFF:
            return
        for name, ending in self.scene.file.endings.items():
            if ending.good or not ending.when:
                continue
            _, at_most = run.interval(run.column_of(name))
            if at_most >= HARDLY_EVER:
                continue
            chance = run.endings[name]
            how_often = "hardly ever" if chance or run.trials else "never"
            sentence = (
                f"The ending {spoken(name)} ({ending.when}) {how_often} "
                f"bites{self.by_habit}: it ends {percent(chance)} of runs."
            )
            yield Finding("low", "idle clock", name, sentence)


def _sure_best_play(scene: Scene, how: Manner) -> "BestPlay | None":
    """Best play needs exact work, so a sampled search goes without."""
    if how.sampling:
        return None
    try:
        best = best_play(scene, how.max_attempts)
    except SpacerError:
        return None
    return None if best.short_by else best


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
