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
    printable,
)
from ..chance.intervals import around_chance
from ..checks.rulings import crit_reading, reading_words
from ..engines.sampling import Sampling
from ..scenes.keywords import BEST
from ..scenes.story import story
from .method import method_words
from .scene_figures import SceneFigures, best_play
from .scene_notes import notes_on_play, too_large_note
from .scene_tables import (
    OF_CHARACTERS,
    OF_FIGHTS,
    Figures,
    character_figures,
    fight_figures,
    fights_in_words,
    step_figures,
)
from .scene_text import headline_lines, step_lines

if TYPE_CHECKING:
    import pandas as pd

    from .plan import Plan


def _records(key: str, names: Iterable[str], figures: Figures) -> list[dict[str, Any]]:
    records = []
    for row, name in enumerate(names):
        record: dict[str, Any] = {key: name}
        for metric, values in figures.items():
            # JSON has no word for a figure that is not a number.
            record[metric.name] = None if np.isnan(values[row]) else values[row]
        records.append(record)
    return records


class SceneResult(SceneFigures, Readable):
    """What came of a scene. Get one from `play_scene`, and print it for a summary.

    Chances run from 0 to 1. `story()` tells one run, `interval(name)` says how far off
    a sampled figure may be, `by_frame()` gives the chance to be done by each frame,
    and `to_dict()` is ready for JSON. `plots.endings` and `plots.frames` draw it.

    Attributes:
        success: The chance of any good ending.
        clean_success: The same, with nobody out.
        endings: The chance of each ending, by name. It is 0 if it cannot happen.
        unresolved: The chance that it is still going after `max_attempts`.
        out: The chance that each character is out at the end, by name.
        stuck: The chance of ending as stuck at each step and for each cause, as
            `stuck[step, cause]`.
        values: The `Distribution` of each value at the end, such as `values["frames"]`
            or `values["Pim.hp"]`. `plots.distribution` draws one.
        effects: The `Distribution` of each effect's total for the whole party, by name.
        steps: A table with a row for each `step`:
            reached: The chance to enter it at all.
            left_without_success: How often a lead stops trying with no success, unless
                the scene ends at that attempt. It shows as "left on a failure".
            attempts, frames: Averages over all runs, also those that never come here.
            NAME_out: How often that character goes out here.
            Each ending's name: The chance that the scene ends so here.
            A count that can pass 1 shows as an average, and any other as a chance.
        fights: A table with a row for each `fight`, which `plots.fights` draws:
            reached: The chance to come to it.
            won: Of the times that it is fought, the share in which no foe is left
                standing, or its `until` holds. To outlast its `rounds` is no win.
            ends_well: The share in which the scene comes to a good ending first, as by
                fleeing. The column is there only if that happens.
            runs_out: The share in which its `rounds` run out with neither side beaten.
                This too is there only if it happens.
            rounds, out: For each time that it is fought: its rounds, and how often one
                of the party goes out, on average.
        characters: A table with a row for each `character`, which `plots.characters`
            draws. All but `out` are averages for one run:
            acts: How often they lead a step's roll, help with one, or make a move or a
                reaction. A move at all of its targets is one.
            rolls, successes: Their own rolls at steps and moves, with those against a
                `resisted` move. A reroll is no second roll, and an effect's save is
                none.
            helps: How often they help, or roll beside the lead in a group check.
            out: The chance that they are out at the end.
            hp_dealt, hp_lost: What they take off anyone else's `hp`, and what comes off
                their own. Healing does not undo it. Each track that falls has such
                columns, but for one that would be 0 for everyone.
        plan: With play="best", what the players choose. It has the chances by `best`
            play and by `habit`, the `gain`, a few `rules` in words, their `success`,
            the share of the gain that they have `captured`, how it goes `by_rules` and
            `by_habit`, and a `table` of every choice.
        is_exact: Whether every way through was counted, and nothing sampled.
        trials: How many runs were rolled, with `seed`, or None if it is exact.
        notes: Sentences that a reader must know to trust the figures.

    Example:
        >>> import spacer_stats as ss
        >>> run = ss.play_scene("reports/scenes/death_saves.toml")
        >>> round(run.endings["dead"], 4), round(run.values["failures"].mean, 2)
        (0.4049, 1.81)
    """

    # Whether it was sampled without being asked.
    is_too_large = False

    @cached_property
    def step_figures(self) -> Figures:
        return step_figures(self)

    @cached_property
    def steps(self) -> "pd.DataFrame":
        """A row for each step. `SceneResult` lists the columns."""
        names = {"step": list(self._script.steps)}
        return self._table(names, self.step_figures)

    @cached_property
    def fights(self) -> "pd.DataFrame":
        """A row for each fight. `SceneResult` lists the columns."""
        names = {"fight": list(self._script.fights)}
        return self._table(names, fight_figures(self), OF_FIGHTS)

    @cached_property
    def characters(self) -> "pd.DataFrame":
        """A row for each character. `SceneResult` lists the columns."""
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

        It is a run of its own, not one of the trials, and the same `seed` tells the
        same story. Changes in a row are told as one, and a step where nothing happens
        is left out.
        """
        if seed is None:
            seed = self.seed
        one_run = Sampling.of(
            trials=1, precision=None, seed=seed, threads=1, usual_trials=1
        )
        with blaming(self.scene.path):
            told = story(
                self.scene, self.program, self._policy, one_run.seed, self.max_attempts
            )
        return printable(told)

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
        """How its rolls read criticals, with each different reading once."""
        readings = [
            crit_reading(each.terms.situation.rules)
            for each in self._script.rolled
            if each.terms
        ]
        return "; ".join(dict.fromkeys(readings)) or "none"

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
        if self.is_too_large and self.trials:
            return [too_large_note(self.trials), *self.notes_on_play]
        return self.notes_on_play

    @cached_property
    def notes_on_play(self) -> list[str]:
        """Those that do not depend on how the figures were found."""
        return notes_on_play(self)

    # As text.

    def lines(self) -> list[str]:
        lines = [self.scene.name, *self.headline, "By step, over all runs"]
        lines += step_lines(self, self.step_figures)
        lines += self._script.foes_in_words
        lines += fights_in_words(self)
        if self.best:
            lines += self.plan.lines()
        lines += self.notes
        lines.append(f"{self.method} {IN_BRACKETS}" if self.trials else self.method)
        return lines

    @property
    def headline(self) -> list[str]:
        """Success, the endings, who is out, and the counters."""
        return headline_lines(self)
