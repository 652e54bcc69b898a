"""The search for a scene's findings, and those that its endings show."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from ...base import limits
from ...base.errors import SpacerError
from ...base.progress import tracked
from ...base.words import percent, spoken
from ...engines.exact.states import at_most
from ...questions.play_scene import Manner
from ...questions.scene_figures import best_play
from ...questions.scene_notes import within
from ...questions.scene_result import SceneResult
from ...questions.table import NOTE
from ...scenes.keywords import HABIT
from ...scenes.scene import Scene
from ...sweeps.scenarios import CUT_OFF
from . import choices, fights, party
from .choices import HARDLY_EVER
from .costly_step import best_case, costliest
from .evidence import Finding
from .intended import Heeded

if TYPE_CHECKING:  # it loads scipy
    from ...questions.best_play import BestPlay

SCENE_KINDS = (
    "over at once",
    "clever play",
    "idle character",
    "false choice",
    "doomed character",
    "hardly acts",
    "hardly matters",
    "unused move",
    "one round",
    "costly step",
    "idle clock",
)


class SceneSearch:
    """`notes` tells what could not be tried."""

    def __init__(self, scene: Scene, how: Manner) -> None:
        if how.play != HABIT:
            raise SpacerError(
                "A scene's findings try both habit and best play. Leave play out."
            )
        self.scene = scene
        self.habit = how.result(scene)
        self.how = how.like(self.habit)
        self.best: BestPlay | None = None
        self.by_habit = " by habit" if scene.script.has_choices else ""
        self.notes: list[str] = []

    def everything(self) -> list[Finding]:
        if ending := self.habit.ending_at_once:
            sentence = (
                f"It ends as {spoken(ending)} before play starts, so no step is ever "
                "played. Change the test that ends it, or the values that it starts "
                "with."
            )
            return [Finding("high", "over at once", ending, sentence, size=1.0)]
        habit = self.habit
        found: list[Finding] = []
        searches = [
            self._with_best_play(),
            party.doomed(habit, self.by_habit),
            # These two pass over anyone who has been found idle by then.
            party.hardly_acting(habit, self.by_habit, found),
            party.hardly_mattering(habit, self.how, self.by_habit, found),
            fights.unused_moves(habit, self.by_habit),
            fights.over_in_one_round(habit, self.by_habit),
            self._costly_step(),
            self._idle_clock(),
        ]
        with tracked(searches, "Searching") as queue:
            for search in queue:
                found += list(search)
        return found

    def about(self, heeded: Heeded) -> dict[str, str]:
        """The columns that say how the findings were found."""
        habit = self.habit
        notes = [*heeded.notes, *self.notes]
        if habit.unresolved > CUT_OFF or (self.best and within(habit.max_attempts)):
            notes.append(self.how.cut_off_note)
        # Some findings are of best play, for which habit's notes may not hold.
        if self.best and habit.notes:
            notes.append("Played by habit:")
        return {
            "scene": self.scene.name,
            "rules": self.scene.rules.name,
            "criticals": habit.criticals,
            NOTE: " ".join([*notes, *habit.notes]),
        }

    def _with_best_play(self) -> Iterator[Finding]:
        if not self.scene.script.has_choices:
            return
        exact = self._exact_habit_and_best_play()
        if not exact:
            self.notes.append(
                "The scene is too large for best play here, so clever play, idle "
                "characters and false choices were not looked for."
            )
            return
        habit, self.best = exact
        yield from choices.clever_play(self.best, habit.success)
        yield from choices.idle_characters(self.best)
        yield from choices.false_choices(self.best)

    def _exact_habit_and_best_play(self) -> "tuple[SceneResult, BestPlay] | None":
        habit = self.habit
        if habit.is_too_large:
            return None
        # Whoever gives trials does not want to wait, and a fight's search is slow.
        is_hurried = not habit.is_exact or self.scene.script.fights
        most = limits.QUICK_STATES if is_hurried else limits.SCENE_STATES
        with suppress(SpacerError), at_most(most):
            if not habit.is_exact:
                habit = SceneResult(self.scene, None, habit.max_attempts)
            best = best_play(self.scene, habit.max_attempts)
            return None if best.short_by else (habit, best)
        return None

    def _costly_step(self) -> Iterator[Finding]:
        script = self.scene.script
        steps = [
            each for each in script.steps.values() if each.terms or each.table.fight
        ]
        if len(steps) < 2:
            return
        cases = []
        for step in steps:
            case = best_case(step, self.habit, self.how)
            if case is None:
                self.notes.append(
                    f"What {spoken(step.name)} costs could not be worked out, so the "
                    "costliest step was not looked for."
                )
                return
            cases.append(case)
        if finding := costliest(cases, self.habit, self.by_habit):
            yield finding

    def _idle_clock(self) -> Iterator[Finding]:
        run = self.habit
        if run.unresolved >= CUT_OFF:
            return
        for name, ending in self.scene.file.endings.items():
            if ending.good or not ending.when:
                continue
            _, highest = run.interval(run.column_of(name))
            if highest >= HARDLY_EVER:
                continue
            chance = run.endings[name]
            how_often = "hardly ever" if chance or run.trials else "never"
            sentence = (
                f"The ending {spoken(name)} ({ending.when}) {how_often} "
                f"bites{self.by_habit}: it ends {percent(chance)} of runs."
            )
            yield Finding("low", "idle clock", name, sentence)
