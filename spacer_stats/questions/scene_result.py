"""What came of a scene, as a reader sees it."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..base.errors import SpacerError
from ..base.files import blaming
from ..base.words import (
    IN_BRACKETS,
    Readable,
    aligned,
    counted,
    listed,
    number,
    percent,
    printable,
    rounded,
    spoken,
)
from ..chance.intervals import around_chance
from ..chance.metrics import AVERAGE, CHANCE, Metric
from ..chance.titles import title_of
from ..checks.consequences import MAX_ATTEMPTS
from ..checks.rulings import crit_reading, reading_words
from ..engines.runs import Column
from ..engines.sampling import Sampling
from ..rules.party import unused_words
from ..scenes.events import Skipped
from ..scenes.fights.doubts import notes_on_unmade_moves
from ..scenes.keywords import BEST, HABIT
from ..scenes.notes import notes_on
from ..scenes.story import story
from .method import method_words
from .scene_figures import SceneFigures, best_play
from .scene_tables import (
    OF_CHARACTERS,
    OF_FIGHTS,
    Figures,
    character_figures,
    fight_figures,
    fights_in_words,
)

if TYPE_CHECKING:
    import pandas as pd

    from .plan import Plan

STEP_HEADINGS = {CHANCE: "chance", AVERAGE: "average count"}


def within(max_attempts: int) -> str:
    """Best play fits itself to few attempts, so nothing is left unresolved to show that
    they were few.
    """
    return (
        ""
        if max_attempts == MAX_ATTEMPTS
        else f" within {counted(max_attempts, 'attempt')}"
    )


def _records(key: str, names: Iterable[str], figures: Figures) -> list[dict[str, Any]]:
    records = []
    for row, name in enumerate(names):
        values = {metric.name: figures[metric][row] for metric in figures}
        # JSON has no word for a figure that is not a number.
        known = {key: None if np.isnan(each) else each for key, each in values.items()}
        records.append({key: name} | known)
    return records


class SceneResult(SceneFigures, Readable):
    """What came of a scene. Get one from `play_scene`, and print it for a summary.

    Attributes:
        success: The chance of a good ending. `clean_success` is the same with nobody
            out.
        endings: The chance of each ending. `unresolved` is what is still going after
            `max_attempts`.
        out: The chance that each character is out at the end.
        stuck: For each step and cause, the chance of being stuck there.
        values: The `Distribution` of each value at the end, such as "frames" or
            "Pim.hp".
        effects: The `Distribution` of each effect's total, for the whole party.
        steps: A table with a row for each step.
        plan: With play="best", what the players chose.
        fights: A table with a row for each fight.
        characters: A table of what each character does and suffers.
        is_exact: Whether every way through was counted, and nothing sampled.
        notes: What a reader must know to trust the figures.

    Example:
        >>> import spacer_stats as ss
        >>> run = ss.play_scene("reports/scenes/death_saves.toml")
        >>> round(run.endings["dead"], 4), round(run.values["failures"].mean, 2)
        (0.4049, 1.81)
    """

    # Whether it was sampled without being asked.
    is_too_large = False

    @cached_property
    def steps(self) -> "pd.DataFrame":
        names = {"step": list(self._script.steps)}
        return self._table(names, self.step_figures)

    @cached_property
    def fights(self) -> "pd.DataFrame":
        """`reached` is the chance to come to a fight. The rest are for each time that
        it is fought: the chance that it is `won`, and the average of its `rounds` and
        of how many of the party go `out`.
        """
        names = {"fight": list(self._script.fights)}
        return self._table(names, fight_figures(self), OF_FIGHTS)

    @cached_property
    def characters(self) -> "pd.DataFrame":
        """A character's `acts` are their `helps`, the steps' rolls that they lead and
        the moves that they make. For each track that falls, `hp_dealt` is what they
        take off others, and `hp_lost` what they lose. All are averages for one run, but
        for `out`, the chance to be out at the end.
        """
        names = {"character": list(self.out)}
        with blaming(self.scene.path):
            return self._table(names, character_figures(self), OF_CHARACTERS)

    def _table(
        self, names: dict[str, list[str]], figures: Figures, *explained: str
    ) -> "pd.DataFrame":
        from .table import NOTE, table_of

        columns = {metric.name: np.array(figures[metric], float) for metric in figures}
        about = {"rules": self.rules.name, "criticals": self.criticals}
        if notes := [*explained, *self.notes]:
            about[NOTE] = " ".join(notes)
        return table_of(figures, names, columns, about, sampling=self.sampling)

    @cached_property
    def plan(self) -> "Plan":
        """The best choices as a few rules, and as a table."""
        from .plan import Plan

        if self.play != BEST:
            raise SpacerError(
                'Habit has no plan. Only play="best" has one, in a scene that is small '
                "enough to work out exactly."
            )
        with blaming(self.scene.path):
            return Plan(self.best or best_play(self.scene, self.max_attempts))

    def story(self, seed: int | None = None) -> str:
        """One run, roll by roll.

        It is a run of its own, and the same `seed` tells the same story.
        """
        seed = Sampling.of(1, None, self.seed if seed is None else seed, 1, 1).seed
        with blaming(self.scene.path):
            return printable(
                story(self.scene, self._program, self._policy, seed, self.max_attempts)
            )

    def to_dict(self) -> dict[str, Any]:
        """The figures, ready for JSON."""
        intervals = {
            name: around_chance(each, self.trials)
            for name, each in self.chances.items()
        }
        return {
            "scene": self.scene.name,
            "rules": self.rules.name,
            "is_exact": self.is_exact,
            "trials": self.trials,
            "seed": self.seed,
            "success": self.success,
            "clean_success": self.clean_success,
            "endings": self.endings,
            "unresolved": self.unresolved,
            "out": self.out,
            "intervals": intervals if self.trials else None,
            "means": self.value_means(),
            "effects": self.effect_means(),
            "steps": _records("step", self._script.steps, self.step_figures),
            "fights": _records("fight", self._script.fights, fight_figures(self)),
            "play": self.play,
            "plan": [rule.text for rule in self.plan.rules] if self.best else None,
            "notes": self.notes,
        }

    # What a reader must know.

    @property
    def criticals(self) -> str:
        own = [each.terms.situation.rules for each in self._script.rolled if each.terms]
        return "; ".join(dict.fromkeys(map(crit_reading, own))) or "none"

    @property
    def method(self) -> str:
        reading = reading_words(self.criticals)
        how = method_words(self.sampling)
        return f"Rules: {self.rules.name}. Criticals: {reading}. {how}"

    @property
    def footnote(self) -> str:
        """For a chart, which shows no criticals."""
        how = method_words(self.sampling)
        return " ".join([*self.notes, f"Rules: {self.rules.name}.", how])

    @property
    def caption(self) -> str:
        return f"{self.scene.name}. {self.footnote}"

    @property
    def notes(self) -> list[str]:
        if not self.is_too_large or not self.trials:
            return self.notes_on_play
        low, high = around_chance(0.5, self.trials)
        sampled = (
            f"It is too large to work out exactly in good time, so it was played "
            f"{counted(self.trials, 'time')}. Each chance is good to about "
            f"{rounded(50 * (high - low), 1)} points."
        )
        return [sampled, *self.notes_on_play]

    @cached_property
    def notes_on_play(self) -> list[str]:
        scene = self.scene
        notes = [
            f"Stuck at {spoken(step)} {percent(chance)} of the time: {cause}."
            for (step, cause), chance in sorted(
                self.stuck.items(), key=lambda each: -each[1]
            )
        ]
        for name in self.endings:
            if self.ends_at("", name):
                notes.append(
                    f"It ends as {spoken(name)} before play starts, "
                    "because that holds from the first."
                )
        if scene.keeps_own_rules:
            notes.append(
                f"It keeps its own rules, {self.rules.name}, because "
                f"{scene.recipe.offered} has other statistics or modifiers."
            )
        notes += notes_on(self._script)
        for name in self._script.steps:
            if self.count(Skipped(name)):
                notes.append(
                    f"Some runs come to {spoken(name)} when its `when` lets nobody "
                    "try, and go on without a success. To stop them, test that in the "
                    "`next` that leads there."
                )
        if self.play == HABIT:
            notes += notes_on_unmade_moves(self._script, self.count)
        notes += self._notes_on_choosing()
        if self.cut_off:
            attempts = counted(self.max_attempts, "attempt")
            notes.append(
                f"{percent(self.unresolved)} is still going after {attempts}. "
                "Figures are those so far."
            )
        if not any(scene.endings.values()):
            notes.append("No ending has good = true, so nothing counts as a success.")
        elif self._script.fights and not self._program.can_end_well:
            notes.append("Nothing leads to an ending that has good = true.")
        notes += scene.notes_on_sheets
        if scene.passed_over:
            notes.append(unused_words(scene.passed_over))
        if scene.bestiary.passed_over:
            notes.append(unused_words(scene.bestiary.passed_over, "bestiary"))
        return notes

    def _notes_on_choosing(self) -> list[str]:
        if self.play == HABIT:
            choosing = [
                spoken(name)
                for name, step in self._script.steps.items()
                if step.choices
            ]
            if not choosing:
                return []
            return [
                f"At {listed(choosing)}, "
                "the players always take the first choice that is open."
            ]
        if not self.best:
            return ["The players have nothing to choose, so best play is their habit."]
        if not self.best.short_by:
            return [
                "The players always choose for the best chance of a good ending"
                f"{within(self.max_attempts)}."
            ]
        return [
            "The players choose as if attempts never ran out. Hurrying might raise "
            "the chance of success, "
            f"to {percent(self.best.success + self.best.short_by)} at most."
        ]

    # As text.

    def lines(self) -> list[str]:
        return [
            self.scene.name,
            *self.headline,
            "By step, over all runs",
            *aligned(self._step_rows()),
            *self._script.foes_in_words,
            *fights_in_words(self),
            *(self.plan.lines() if self.best else []),
            *self.notes,
            f"{self.method} {IN_BRACKETS}" if self.trials else self.method,
        ]

    @property
    def headline(self) -> list[str]:
        """Success, the endings, who is out, and the counters."""
        return aligned(
            [
                *self._success_rows(),
                *self._ending_rows(),
                *self._out_rows(),
                *self._counter_rows(),
            ]
        )

    def _success_rows(self) -> list[list[str]]:
        if not any(self.scene.endings.values()):
            return []
        rows = [self._row("success", self.success)]
        if self.scene.party:
            rows.append(self._row("  with nobody out", self.clean_success))
        return rows

    def _ending_rows(self) -> list[list[str]]:
        rows = [["endings", "", ""]]
        for name, chance in sorted(self.endings.items(), key=lambda each: -each[1]):
            if chance or name in self.scene.file.endings:
                mark = " (good)" if self.scene.endings[name] else ""
                rows.append(self._row(f"  {spoken(name)}{mark}", chance))
        if self.cut_off:
            rows.append(self._row("  unresolved", self.unresolved))
        return rows

    def _out_rows(self) -> list[list[str]]:
        if not any(self.out.values()):
            return []
        return [
            ["out at the end", "", ""],
            *(self._row(f"  {name}", each) for name, each in self.out.items()),
        ]

    def _counter_rows(self) -> list[list[str]]:
        """The average of each counter that can change."""
        rows = [
            [f"  {spoken(name)}", number(self._mean(Column(name))), ""]
            for name in self.scene.file.counters
            if Column(name) in self._script.names.changing
        ]
        return [["on average at the end", "", ""], *rows] if rows else []

    def _row(self, label: str, chance: float) -> list[str]:
        if not self.trials:
            return [label, percent(chance), ""]
        low, high = around_chance(chance, self.trials)
        return [label, percent(chance), f"({percent(low)} to {percent(high)})"]

    def _step_rows(self) -> list[list[str]]:
        """The chances, and apart from them the averages."""
        steps = list(map(spoken, self._script.steps))
        rows = []
        for unit, heading in STEP_HEADINGS.items():
            figures = [
                [f"  {self._step_label(metric)}", *map(metric.show, values)]
                for metric, values in self.step_figures.items()
                if metric.unit == unit and any(values)
            ]
            if figures:
                rows += [[heading, *steps], *figures]
        return rows

    def _step_label(self, metric: Metric) -> str:
        labels = {
            self.column_of(name): f"ends as {spoken(name)}" for name in self.endings
        }
        labels |= {f"{name}_out": f"{name} goes out" for name in self.out}
        return labels.get(metric.name) or title_of(metric.name, metric).lower()
