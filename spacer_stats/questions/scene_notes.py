"""What a reader must know to trust the figures of a played scene."""

from ..base.words import counted, listed, percent, rounded, spoken
from ..chance.intervals import around_chance
from ..checks.consequences import MAX_ATTEMPTS
from ..rules.party import unused_words
from ..scenes.events import Skipped
from ..scenes.fights.doubts import notes_on_unmade_moves
from ..scenes.keywords import HABIT
from ..scenes.notes import notes_on
from ..scenes.scene import Scene
from .scene_figures import SceneFigures


def within(max_attempts: int) -> str:
    """Words for a limit on attempts that is not the usual one.

    Best play fits itself to few attempts, so nothing is left unresolved to show it.
    """
    if max_attempts == MAX_ATTEMPTS:
        return ""
    return f" within {counted(max_attempts, 'attempt')}"


def too_large_note(trials: int) -> str:
    # An even chance has the widest interval.
    low, high = around_chance(0.5, trials)
    points = 100 * (high - low) / 2
    return (
        "It is too large to work out exactly in good time, so it was played "
        f"{counted(trials, 'time')}. Each chance is good to about "
        f"{rounded(points, 1)} points."
    )


def notes_on_play(run: SceneFigures) -> list[str]:
    scene = run.scene
    notes = _on_being_stuck(run)
    if run.ending_at_once:
        notes.append(
            f"It ends as {spoken(run.ending_at_once)} before play starts, "
            "because that holds from the first."
        )
    if scene.keeps_own_rules:
        notes.append(
            f"It keeps its own rules, {run.rules.name}, because "
            f"{scene.recipe.offered} has other statistics or modifiers."
        )
    notes += notes_on(scene.script)
    notes += _on_skipped_steps(run)
    if run.play == HABIT:
        notes += notes_on_unmade_moves(scene.script, run.count)
        notes += _on_habit(scene)
    else:
        notes.append(_on_best_play(run))
    notes += _on_endings(run)
    notes += _on_sheets(scene)
    return notes


def _on_being_stuck(run: SceneFigures) -> list[str]:
    likeliest_first = sorted(run.stuck.items(), key=lambda each: -each[1])
    return [
        f"Stuck at {spoken(step)} {percent(chance)} of the time: {cause}."
        for (step, cause), chance in likeliest_first
    ]


def _on_skipped_steps(run: SceneFigures) -> list[str]:
    skipped = [name for name in run.scene.script.steps if run.count(Skipped(name))]
    return [
        f"Some runs come to {spoken(name)} when its `when` lets nobody try, and go on "
        "without a success. To stop them, test that in the `next` that leads there."
        for name in skipped
    ]


def _on_habit(scene: Scene) -> list[str]:
    steps = scene.script.steps
    choosing = [spoken(name) for name, step in steps.items() if step.choices]
    if not choosing:
        return []
    return [
        f"At {listed(choosing)}, the players always take the first choice that is open."
    ]


def _on_best_play(run: SceneFigures) -> str:
    if not run.best:
        return "The players have nothing to choose, so best play is their habit."
    if not run.best.short_by:
        return (
            "The players always choose for the best chance of a good ending"
            f"{within(run.max_attempts)}."
        )
    at_most = run.best.success + run.best.short_by
    return (
        "The players choose as if attempts never ran out. "
        f"Hurrying might raise the chance of success, to {percent(at_most)} at most."
    )


def _on_endings(run: SceneFigures) -> list[str]:
    notes = []
    if run.cut_off:
        attempts = counted(run.max_attempts, "attempt")
        notes.append(
            f"{percent(run.unresolved)} is still going after {attempts}. "
            "Figures are those so far."
        )
    if not run.good_endings:
        notes.append("No ending has good = true, so nothing counts as a success.")
    elif run.scene.script.fights and not run.program.can_end_well:
        notes.append("Nothing leads to an ending that has good = true.")
    return notes


def _on_sheets(scene: Scene) -> list[str]:
    notes = list(scene.notes_on_sheets)
    if scene.passed_over:
        notes.append(unused_words(scene.passed_over))
    if scene.bestiary.passed_over:
        notes.append(unused_words(scene.bestiary.passed_over, "bestiary"))
    return notes
