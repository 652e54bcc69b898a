"""A scene: how it ends, what goes wrong, what matters, the best way, and one run."""

from typing import Any

import pandas as pd

from ... import plots
from ...advice.findings import findings
from ...advice.matters import told_from_nothing, what_matters
from ...base import limits
from ...base.errors import SpacerError, TooLargeError
from ...base.files import PathLike
from ...base.words import percent, spoken
from ...engines.exact.states import at_most
from ...questions.play_scene import Manner, play_scene
from ...questions.reading import distinct
from ...questions.scene_result import SceneResult
from ...questions.table import NOTE
from ...scenes.keywords import BEST
from ...scenes.loading import load_scene
from ...scenes.scene import Scene
from ..document import Report

MOST_CHARTS = 25
CHANGES_SHOWN = 8
# Advice takes dozens of plays.
TRIALS_FOR_ADVICE = 10_000
TOO_LARGE = "This scene is too large for a page to try every choice in it."
HABIT_IN_WORDS = (
    "By habit, the players take the first open choice, and send the team likeliest to "
    "succeed."
)


def scene(report: Report, scene: PathLike | Scene) -> None:
    """Add a scene: its endings, what matters, its problems, a plan and one story.

    Args:
        report: The `Report` to add to.
        scene: The scene's file, or a `Scene` from `load_scene`.

    Returns:
        Nothing.

    Example:
        >>> import spacer_stats as ss
        >>> report = ss.Report("My game", trials=1000, seed=1)
        >>> ss.report.sections.scene(report, "reports/scenes/death_saves.toml")
        >>> len(report.charts)
        2
    """
    loaded = load_scene(scene)
    run = Manner.quick(report.seed, report.trials).result(loaded)
    # The rest is exact if the run is.
    sampling: dict[str, Any] = {}
    if run.trials:
        sampling = report.sampling | {"trials": min(run.trials, TRIALS_FOR_ADVICE)}

    report.heading(f"Scene: {loaded.name}")
    report.text(_outline(loaded))
    how_it_ends(report, run)
    matters = what_matters(loaded, **sampling)
    _who_and_what_fights(report, run)
    _what_matters_most(report, matters, loaded.name)
    report.data(run.steps, f"{loaded.name} steps")
    report.data(matters, f"{loaded.name} what matters")
    _what_goes_wrong(report, findings(scene=loaded, **sampling))
    if loaded.script.has_choices:
        _best_way(report, run)
    report.heading("One run", level=2).lines(run.story(report.seed))


def _outline(scene: Scene) -> str:
    """For a reader who has not seen the file."""
    endings = []
    for name, ending in scene.file.endings.items():
        words = spoken(name)
        if ending.good:
            words += " (good)"
        if ending.when:
            words += f" when {ending.when}"
        endings.append(words)
    parts = {
        "Party": ", ".join(member.name for member in scene.party),
        "Steps": ", ".join(map(spoken, scene.script.steps)),
        "Endings": "; ".join(endings),
    }
    sentences = [f"{label}: {text}." for label, text in parts.items() if text]
    if scene.script.has_choices:
        sentences.append(HABIT_IN_WORDS)
    sentences += scene.script.foes_in_words
    if scene.script.fights:
        sentences.append("In a fight, each makes the first move that is open.")
    return " ".join(sentences)


def how_it_ends(report: Report, run: SceneResult) -> None:
    succeeds = "succeeds by habit" if run.scene.script.has_choices else "succeeds"
    how_often = f"{percent(run.success)} of the time"
    if run.trials:
        low, high = run.interval("success")
        how_often += f" (95% interval {percent(low)} to {percent(high)})"
    if any(run.out.values()):
        how_often += f", and {percent(run.clean_success)} of the time with nobody out"
    report.text(f"Under {run.rules.name}, it {succeeds} {how_often}.")

    if len(report.charts) < MOST_CHARTS:
        how = "Each bar is the runs that end at one step, split by how they end."
        report.draw(plots.endings, run, how=how)
    else:
        # The chart's caption would have held them.
        report.text(" ".join(run.notes))


def _who_and_what_fights(report: Report, run: SceneResult) -> None:
    name = run.scene.name
    if len(run.out) > 1:
        if len(report.charts) < MOST_CHARTS:
            report.draw(plots.characters, run, "acts", how="A bar is a character.")
        report.data(run.characters, f"{name} characters")
    if run.scene.script.fights:
        report.table(run.fights, f"{name} fights")


def _what_matters_most(report: Report, matters: pd.DataFrame, scene_name: str) -> None:
    if len(matters) == 0:
        return
    if len(report.charts) < MOST_CHARTS:
        how = "What one small change does to the chance of success."
        report.draw(plots.what_matters, matters, top=CHANGES_SHOWN, how=how)
    else:
        name = f"{scene_name} what matters most"
        report.table(
            told_from_nothing(matters).head(CHANGES_SHOWN),
            name,
            columns=["change", "gain"],
        )


def _what_goes_wrong(report: Report, found: pd.DataFrame) -> None:
    report.heading("What goes wrong", level=2)
    if found.empty:
        report.text("The search found none of the problems that it knows.")
    else:
        pairs = found[["severity", "finding"]].to_numpy()
        report.bullets(f"({severity}) {finding}" for severity, finding in pairs)
    for note in distinct(found, NOTE):
        report.text(note)


def _best_way(report: Report, run: SceneResult) -> None:
    report.heading("The best way through", level=2)
    if run.trials:
        report.text(TOO_LARGE)
        return
    try:
        # A fight's search is slow, and may run for minutes before it is refused.
        is_slow = bool(run.scene.script.fights)
        with at_most(limits.QUICK_STATES if is_slow else limits.SCENE_STATES):
            best = play_scene(run.scene, play=BEST)
            plan = best.plan
    except TooLargeError:
        report.text(TOO_LARGE)
        return
    except SpacerError as error:
        report.text(f"It could not be found. {error}")
        return
    report.text(plan.summary)
    report.bullets(map(str, plan.rules))
    report.text(plan.how_far)
    report.text(" ".join(note for note in best.notes if note not in run.notes))
