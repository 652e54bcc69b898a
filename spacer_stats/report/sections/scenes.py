"""A scene: its answer first, then what goes wrong, what to try, and the best way."""

from functools import cached_property
from typing import Any

import pandas as pd

from ... import plots
from ...advice.findings import findings
from ...advice.matters import matters_among, told_from_nothing
from ...advice.nudges import nudges
from ...base import limits
from ...base.errors import SpacerError, TooLargeError
from ...base.files import PathLike
from ...base.words import points, spoken
from ...engines.exact.states import at_most
from ...questions.play_scene import Manner, play_scene
from ...questions.reading import distinct
from ...questions.scene_result import SceneResult
from ...questions.scene_tables import fights_in_words
from ...questions.table import NOTE
from ...scenes.keywords import BEST
from ...scenes.loading import load_scene
from ...scenes.scene import Scene
from ..cards import Card, card_of, sentences_in
from ..document import Report
from ..sliders.of_a_scene import seconds_for_a_play
from .scene_words import (
    TO_TRY,
    how_the_party_fares,
    its_chance,
    outline,
    pictures_of_the_party,
    where_it_is_lost,
)

CHANGES_SHOWN = 8
# Advice takes dozens of plays.
TRIALS_FOR_ADVICE = 10_000
SECONDS_FOR_CHANGES = 20
# These kinds of small change are the most numerous, so a slow scene goes without.
OF_A_SHEET = ("score", "track")
TOO_LARGE = "This scene is too large for a page to try every choice in it."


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
    section = SceneSection(report, load_scene(scene))
    section.answer()
    section.advice()


def how_it_ends(report: Report, run: SceneResult, *, has_charts: bool = True) -> None:
    """Its chance, where it is lost, and how the party fares."""
    sentences = [its_chance(run), where_it_is_lost(run), how_the_party_fares(run)]
    report.lead(" ".join(filter(None, sentences)))
    if not has_charts:
        report.note(run.footnote)
        return
    how = "Each bar is the runs that end at one step, split by how they end."
    report.draw(plots.endings, run, title="Where it ends", how=how)


class SceneSection:
    """Its `answer` and its `advice` are apart, so that sliders can come between."""

    def __init__(
        self, report: Report, scene: Scene, *, has_charts: bool = True
    ) -> None:
        self.report = report
        self.scene = scene
        self.has_charts = has_charts
        self.run = Manner.quick(report.seed, report.trials).result(scene)
        # The rest is exact if the run is.
        self._sampling: dict[str, Any] = {"seed": report.seed}
        if self.run.trials:
            trials = min(self.run.trials, TRIALS_FOR_ADVICE)
            self._sampling = report.sampling | {"trials": trials}

    @cached_property
    def matters(self) -> pd.DataFrame:
        how = Manner.of(**self._sampling)
        before = self.run if self.run.is_exact else how.result(self.scene)
        some = list(nudges(self.scene))
        if self._is_slow:
            some = [each for each in some if each.kind not in OF_A_SHEET]
        return matters_among(some, before, how)

    @cached_property
    def _is_slow(self) -> bool:
        plays = len(list(nudges(self.scene)))
        return plays * seconds_for_a_play(self.run) > SECONDS_FOR_CHANGES

    def answer(self) -> None:
        report = self.report
        run = self.run
        name = self.scene.name
        report.heading(f"Scene: {name}")
        how_it_ends(report, run, has_charts=self.has_charts)
        report.pictures(pictures_of_the_party(run))
        report.text(" ".join([*self.scene.script.foes_in_words, *fights_in_words(run)]))
        with report.folded("What the scene is"):
            report.bullets(outline(self.scene))
        report.data(run.steps, f"{name} steps")
        if run.out:
            report.data(run.characters, f"{name} characters")
        if self.scene.script.fights:
            report.data(run.fights, f"{name} fights")

    def advice(self) -> None:
        report = self.report
        report.heading(f"What to change in {self.scene.name}")
        self._what_goes_wrong()
        self._what_matters_most()
        if self.scene.script.has_choices:
            _best_way(report, self.run)
        with report.folded("One run, roll by roll"):
            report.lines(self.run.story(report.seed))

    def _what_goes_wrong(self) -> None:
        report = self.report
        found = findings(scene=self.scene, **self._sampling)
        if found.empty:
            report.text("The search found none of the problems that it knows.")
        report.cards(self._card(row) for row in found.to_dict("records"))
        for note in distinct(found, NOTE):
            report.note(self._without_the_scenes_own(note))

    def _without_the_scenes_own(self, notes: str) -> str:
        for note in self.run.notes:
            notes = notes.replace(note, "")
        return notes.strip().removesuffix("Played by habit:").strip()

    def _card(self, row: dict[Any, Any]) -> Card:
        card = card_of(row["severity"], row["finding"])
        cure = TO_TRY.get(row["kind"], "").format(subject=spoken(row["subject"]))
        if row["kind"] == "costly step":
            # Each step's figure is part of the finding.
            card = card._replace(
                sentence=" ".join([card.sentence, *card.more]), more=[]
            )
            cure = self._to_ease(row["subject"])
        return card._replace(cure=cure)

    def _to_ease(self, step: str) -> str:
        """The small change at that step which gains most."""
        for row in told_from_nothing(self.matters).to_dict("records"):
            if row["gain"] > 0 and row["change"].startswith(f"At {spoken(step)}, "):
                gain = points(row["gain"], 1).removeprefix("+")
                about = "" if self.run.is_exact else "about "
                return f"To ease it: {row['change']}. That adds {about}{gain}."
        return ""

    def _what_matters_most(self) -> None:
        report = self.report
        matters = self.matters
        if len(matters):
            report.heading("What matters most", level=2)
            self._show_the_largest(matters.drop(columns=NOTE))
        report.note(self._of_the_changes)
        report.data(matters, f"{self.scene.name} what matters")

    def _show_the_largest(self, changes: pd.DataFrame) -> None:
        report = self.report
        if self.has_charts:
            report.draw(
                plots.what_matters,
                changes,
                top=CHANGES_SHOWN,
                title="What one small change does",
                how="A bar to the right makes success likelier, and one to the left "
                "makes it less likely.",
            )
        else:
            most = told_from_nothing(changes).head(CHANGES_SHOWN)
            name = f"{self.scene.name} what matters most"
            report.table(most, name, columns=["change", "gain"])

    @property
    def _of_the_changes(self) -> str:
        """What the table's note says that the page has not."""
        notes = self._without_the_scenes_own(" ".join(distinct(self.matters, NOTE)))
        said = [each for each in sentences_in(notes) if "As it stands" not in each]
        if self._is_slow:
            said.append(
                "Scores and tracks were not tried, since this scene is slow to play. "
                "The command spacer-stats what-matters tries them."
            )
        return " ".join(said)


def _best_way(report: Report, run: SceneResult) -> None:
    if run.trials:
        return
    report.heading("The best way through", level=2)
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
    told_so_far = 1 + len(plan.rules)  # the summary, and a line for each rule
    for line in plan.lines()[told_so_far:]:
        report.text(line)
    report.note(" ".join(note for note in best.notes if note not in run.notes))
