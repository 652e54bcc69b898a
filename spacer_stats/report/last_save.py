"""What a save did to the rules, the scenes and their sheets, and to the odds."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from ..advice.compare.comparison import compare
from ..base.errors import SpacerError
from ..base.files import PathLike
from ..base.words import apart, percent, spoken
from ..chance.intervals import Measured
from ..checks.changes import changes_in_words
from ..questions.play_scene import Manner
from ..questions.scene_result import SceneResult
from ..questions.table import NOTE
from ..rules import Rules, load_rules
from ..rules.settings import written
from ..scenes.edits import edits_in_words, fingerprint
from ..scenes.loading import offer_rules
from ..scenes.scene import Scene
from ..sweeps.scenarios import SHIFT_HEADER
from .document import Report

SEED = 1
MOST_EDITS_TOLD = 6
SUCCESS = "chance of success"


class SavedScene:
    """A scene as its files were at one save."""

    def __init__(self, scene: Scene) -> None:
        # A fight may be compiled again as it plays, and must not read newer files then.
        self.scene = Scene(scene.portable)
        self.fingerprint = fingerprint(scene)

    @cached_property
    def run(self) -> SceneResult:
        return Manner.quick(SEED).result(self.scene)


class Save(NamedTuple):
    rules: Rules
    scenes: list[SavedScene]

    @property
    def fingerprint(self) -> list[str]:
        rules = written(self.rules.settings())
        return [rules, *(each.fingerprint for each in self.scenes)]


def read_save(source: PathLike, scenes: Sequence[PathLike]) -> Save:
    rules = load_rules(source)
    return Save(rules, [SavedScene(offer_rules(path, rules)) for path in scenes])


class Edit(NamedTuple):
    """From one save to the next that differs. The page tells it in these parts."""

    old: Save
    new: Save

    def what_changed(self, report: Report) -> None:
        sentences = _rule_edits(self.old.rules, self.new.rules)
        for old, new in self._changed_scenes:
            # A scene of another game has a rules file of its own.
            sentences += _rule_edits(old.scene.rules, new.scene.rules)
            for edit in edits_in_words(old.scene, new.scene):
                sentences.append(f"{new.scene.name}: {edit}")
        sentences = list(dict.fromkeys(sentences))
        if len(sentences) > MOST_EDITS_TOLD:
            told = sentences[: MOST_EDITS_TOLD - 1]
            sentences = [*told, f"And {len(sentences) - len(told)} more changes."]
        if len(sentences) > 1:
            report.bullets(sentences)
        elif sentences:
            report.text(sentences[0])
        else:
            report.text("It changed only a name, an order or what is intended.")

    def what_the_scenes_do(self, report: Report) -> None:
        for old, new in self._changed_scenes:
            after = new.run
            try:
                words = change_in_words(old.run, after)
            except SpacerError:
                now = percent(after.success)
                words = f"The {SUCCESS} is {now}. It could not be played before."
            report.text(f"{new.scene.name}: {words}")

    def what_the_checks_do(self, report: Report) -> None:
        if not self.new.rules.changes_from(self.old.rules):
            return
        result = compare(self.old.rules, self.new.rules)
        rows = result.largest_in_words[:1]
        if not rows:
            report.text(result.scope)
            return
        report.text("One of the largest shifts in the checks and actions:")
        table = pd.DataFrame(rows, columns=SHIFT_HEADER)
        table[NOTE] = "Exact."
        report.table(table, "largest shift")

    @property
    def _changed_scenes(self) -> list[tuple[SavedScene, SavedScene]]:
        pairs = zip(self.old.scenes, self.new.scenes, strict=True)
        return [(old, new) for old, new in pairs if old.fingerprint != new.fingerprint]


def _rule_edits(old: Rules, new: Rules) -> list[str]:
    sentences = []
    for rule, was, now in changes_in_words(old, new):
        sentences.append(f"{rule}: {now.rstrip('.')}. It was: {was.rstrip('.')}.")
    return sentences


class Move(NamedTuple):
    """One chance of a scene, before and after."""

    title: str
    old: Measured
    new: Measured

    @property
    def is_sure(self) -> bool:
        return self.new.differs_from(self.old)

    @property
    def size(self) -> float:
        return abs(self.new.chance - self.old.chance)

    def __str__(self) -> str:
        was, now = apart(self.old.chance, self.new.chance)
        is_sampled = self.old.trials or self.new.trials
        if not is_sampled and not self.is_sure:
            return f"The {self.title} is still {percent(self.new.chance)}."
        if not self.is_sure:
            return (
                f"The {self.title} was {was} and is now {now}. "
                "These are sampled, and any difference could be luck."
            )
        if self.new.chance > self.old.chance:
            words = f"The {self.title} rose from {was} to {now}."
        else:
            words = f"The {self.title} fell from {was} to {now}."
        if is_sampled:
            words += " These are sampled, but that is more than luck."
        return words


def change_in_words(old: SceneResult, new: SceneResult) -> str:
    """What became of success or, if that hardly tells, of what moved most as well."""
    before = _chances(old)
    moves = []
    for title, now in _chances(new).items():
        if title in before:
            moves.append(Move(title, before[title], now))
    success, *others = moves
    sure = [each for each in others if each.is_sure]
    if success.is_sure or not sure:
        return str(success)
    # Rounded, so that the first of equals wins.
    most_moved = max(sure, key=lambda each: round(each.size, 9))
    return f"{success} {most_moved}"


def _chances(run: SceneResult) -> dict[str, Measured]:
    chances = {SUCCESS: run.success}
    for name, chance in run.endings.items():
        chances[f"chance that it ends as {spoken(name)}"] = chance
    for name, chance in run.out.items():
        chances[f"chance that {name} is out at the end"] = chance
    return {title: Measured(each, run.trials) for title, each in chances.items()}
