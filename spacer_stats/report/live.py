"""A page that is made again whenever one of its files is saved."""

import re
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from .. import balance
from ..advice.mends.search import Mender
from ..balance.mending import Mending
from ..base.errors import SpacerError
from ..base.files import PathLike, guarding_inputs
from ..base.progress import quietly
from ..base.words import percent, printable
from ..checks.changes import changes_in_words
from ..questions.play_scene import Manner
from ..rules import Rules
from ..scenes.loading import load_scene
from . import sections
from .document import PAGES, Report
from .last_save import SEED, Edit, Save, SavedScene, read_save
from .sections import opening
from .sections.before_after import before_and_after
from .sections.scenes import how_it_ends

LOOK_EVERY = 0.05
# An editor may save in several writes, so wait until the files are still this long.
SETTLE = 0.05
Section = Callable[[Report], None]
# The last file that a message blames, without its folder, and what is wrong there.
MISTAKE = re.compile(r"[^/\\ ]*\.toml: (?!.*\.toml: ).*")


class SavedAgainError(Exception):
    """What is being worked out is already out of date."""


class _Stamp(NamedTuple):
    """A save changes one of these at least."""

    modified: int
    size: int
    inode: int


def _stamp(path: Path) -> _Stamp | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return _Stamp(found.st_mtime_ns, found.st_size, found.st_ino)


class Shown(NamedTuple):
    """No two have one version, even if the command is stopped and started again."""

    version: str
    text: str


class LivePage:
    """Another thread may read `shown` at any time."""

    def __init__(
        self,
        rules: PathLike,
        suite: PathLike | None = None,
        scenes: Sequence[PathLike] = (),
    ) -> None:
        self.source = rules
        self.suite = suite
        self.scenes = scenes
        self.title = str(rules)
        self.shown = Shown(version="", text="")
        self.bodies: dict[str, Markup] = {}
        self.stale: set[str] = set()
        self.stamps: dict[Path, _Stamp | None] = {}
        self.inputs: set[Path] = set()
        # The rules when the page was opened.
        self.first: Rules | None = None
        # The last save that had no mistake, and the last change from one to the next.
        self.last: Save | None = None
        self.edit: Edit | None = None
        self.had_a_mistake = False
        self._show([], "Working…")

    def follow(self) -> None:
        while True:
            with suppress(SavedAgainError):
                self.refresh()
                while True:
                    time.sleep(LOOK_EVERY)
                    self._require_no_save()
            time.sleep(SETTLE)

    def _require_no_save(self) -> None:
        for path in list(self.inputs):
            now = _stamp(path)
            before = self.stamps.setdefault(path, now)
            if now != before:
                raise SavedAgainError

    def refresh(self) -> None:
        """Each section stays on show, dimmed, until its new self is ready."""
        self.stamps = {path: _stamp(path) for path in self.inputs}
        self.stale = set(self.bodies)
        with guarding_inputs() as self.inputs, quietly(self._require_no_save):
            try:
                work = list(self._work())
            except SpacerError as error:
                self.had_a_mistake = True
                status = "This is the last good view." if self.bodies else ""
                self._show([str(error)], status)
            else:
                self._fill_in(work)

    def _fill_in(self, work: list[tuple[str, Section]]) -> None:
        names = [name for name in self._order() if name in dict(work)]
        self.bodies = {name: self.bodies.get(name, Markup()) for name in names}
        problems: dict[str, str] = {}
        for place, (name, section) in enumerate(work, start=1):
            self._require_no_save()
            report = Report("", seed=SEED)
            try:
                section(report)
                self.bodies[name] = report.body(prefix=f"s{place}")
                self.stale.discard(name)
            except SpacerError as error:
                problems.setdefault(_mistake_in(error), str(error))
            if place < len(work):
                self._show(list(problems.values()), "Working…")
        self._show(list(problems.values()), "" if problems else "Up to date.")

    def _order(self) -> list[str]:
        """The sections from the top of the page down."""
        scenes = [f"scene {place}" for place in range(len(self.scenes))]
        return [
            "last save",
            "edit",
            "edit to scenes",
            "edit to checks",
            "targets",
            *scenes,
            "changes",
            "curves",
            "shifts",
            "finding changes",
            "findings",
        ]

    def _work(self) -> Iterator[tuple[str, Section]]:
        """The quickest first. A section whose name comes twice fills in later."""
        save = read_save(self.source, self.scenes)
        yield "last save", partial(_last_save, remark=self._take_in(save))
        new = save.rules
        if self.first is None:
            self.first = new.renamed(f"{new.name} as it was when this page opened")
        old = new.parent or self.first
        differs = bool(new.changes_from(old))

        if self.edit:
            yield "edit", self.edit.what_changed
        yield "changes", partial(_changes, old=old, new=new)
        if self.edit:
            yield "edit to scenes", self.edit.what_the_scenes_do
        if differs:
            yield "curves", partial(before_and_after, old=old, new=new)
            yield "finding changes", partial(opening.finding_changes, old=old, new=new)
        yield "findings", partial(_findings, rules=new)
        for place, scene in enumerate(save.scenes):
            yield f"scene {place}", partial(_scene, saved=scene, old=old)
        if self.suite:
            yield "targets", partial(_targets, rules=new, suite=self.suite)
        if self.edit:
            yield "edit to checks", self.edit.what_the_checks_do
        if differs:
            yield "shifts", partial(opening.largest_shifts, old=old, new=new)
        yield "findings", partial(_mends, rules=new, suite=self.suite)

    def _take_in(self, save: Save) -> str:
        """Returns what a reader must know of the edit that is then on show."""
        last = self.last
        had_a_mistake = self.had_a_mistake
        self.last = save
        self.had_a_mistake = False
        self.title = save.rules.name
        if last is None:
            return "Save the rules, a scene or a sheet, and this says what moved."
        since = "Since the last save that had no mistake:" if had_a_mistake else ""
        if save.fingerprint != last.fingerprint:
            self.edit = Edit(last, save)
            return since
        remark = f"{since} Nothing in play has changed in the rules, scenes or sheets."
        if self.edit:
            # Many people save twice, and would otherwise never see what they did.
            remark += " The last save that changed them did this:"
        return remark.strip()

    def _show(self, problems: list[str], status: str) -> None:
        version = secrets.token_hex(8)
        text = PAGES.get_template("live.html").render(
            title=self.title,
            version=version,
            problems=problems,
            status=status,
            sections=[(body, name in self.stale) for name, body in self.bodies.items()],
        )
        self.shown = Shown(version, printable(text))


def _mistake_in(error: SpacerError) -> str:
    """The same for a mistake in a scene, whether the page plays it or the suite."""
    found = MISTAKE.search(str(error))
    return found[0] if found else str(error)


def _last_save(report: Report, remark: str) -> None:
    report.heading("What the last save did")
    if remark:
        report.text(remark)


def _changes(report: Report, old: Rules, new: Rules) -> None:
    report.heading(f"How these rules differ from {old.name}")
    if changes_in_words(old, new):
        report.text(f'In this section, "before" is {old.name}.')
        opening.changes_table(report, old, new)
    else:
        report.text("They do not differ.")


def _findings(report: Report, rules: Rules) -> None:
    opening.findings_with_mends(report, Mender(rules), with_mends=False)


def _targets(report: Report, rules: Rules, suite: PathLike) -> None:
    sections.balance(report, balance.check(suite, rules))


def _mends(report: Report, rules: Rules, suite: PathLike | None) -> None:
    mender = None
    note = ""
    if suite:
        try:
            mender = Mending(rules, suite).mender
            note = "Each mend keeps the targets that are met now."
        except SpacerError:  # the section on targets shows what is wrong with it
            note = "These mends take no account of the suite."
    opening.findings_with_mends(report, mender or Mender(rules))
    if note:
        report.text(note)


def _scene(report: Report, saved: SavedScene, old: Rules) -> None:
    scene = saved.scene
    report.heading(f"Scene: {scene.name}")
    how_it_ends(report, saved.run)
    if scene.keeps_own_rules or not scene.rules.changes_from(old):
        return
    with suppress(SpacerError):  # the scene may need something that the old rules lack
        other = Manner.quick(SEED).result(load_scene(scene, rules=old))
        how_often = f"{percent(other.success)} of the time"
        sentences = [f"Under {old.name}, this same scene would succeed {how_often}."]
        is_sampled = other.trials or saved.run.trials
        if is_sampled and not other.measured.differs_from(saved.run.measured):
            sentences.append("Any difference between the two could be luck.")
        report.text(" ".join([*sentences, *other.notes]))
