"""A page that is made again whenever one of its files is saved."""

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
from ..checks.changes import RuleChange, changes_in_words
from ..questions.play_scene import Manner
from ..rules import Rules, load_rules
from ..scenes.loading import load_scene, offer_rules
from . import sections
from .document import PAGES, Report
from .sections import opening
from .sections.before_after import before_and_after
from .sections.scenes import how_it_ends

LOOK_EVERY = 0.05
# An editor may save in several writes, so wait until the files are still this long.
SETTLE = 0.05
Section = Callable[[Report], None]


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
    version: int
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
        self.shown = Shown(version=0, text="")
        self.bodies: dict[str, Markup] = {}
        self.stale: set[str] = set()
        self.stamps: dict[Path, _Stamp | None] = {}
        self.inputs: set[Path] = set()
        # The rules when the page was opened, and at the last save that changed them.
        self.first: Rules | None = None
        self.last: Rules | None = None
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
                status = "This is the last good view." if self.bodies else ""
                self._show([str(error)], status)
            else:
                self._fill_in(work)

    def _fill_in(self, work: list[tuple[str, Section]]) -> None:
        self.bodies = {name: self.bodies.get(name, Markup()) for name in self._order()}
        problems: list[str] = []
        for place, (name, section) in enumerate(work, start=1):
            self._require_no_save()
            report = Report("", seed=1)
            try:
                section(report)
                self.bodies[name] = report.body(prefix=f"s{place}")
                self.stale.discard(name)
            except SpacerError as error:
                if str(error) not in problems:
                    problems.append(str(error))
            if place < len(work):
                self._show(problems, "Working…")
        self._show(problems, "" if problems else "Up to date.")

    def _order(self) -> list[str]:
        """The sections from the top of the page down."""
        scenes = [f"scene {place}" for place in range(len(self.scenes))]
        return [
            "changes",
            "curves",
            "finding changes",
            "targets",
            *scenes,
            "shifts",
            "findings",
        ]

    def _work(self) -> Iterator[tuple[str, Section]]:
        """The quickest first. A section whose name comes twice fills in later."""
        new = load_rules(self.source)
        if self.first is None:
            self.first = new.renamed(f"{new.name} as it was when this page opened")
        old = new.parent or self.first
        since = changes_in_words(self.last or new, new)
        self.title = new.name
        self.last = new
        yield "changes", partial(_changes, old=old, new=new, since=since)
        yield "curves", partial(before_and_after, old=old, new=new)
        yield "finding changes", partial(opening.finding_changes, old=old, new=new)
        yield "findings", partial(_findings, rules=new)
        if self.suite:
            yield "targets", partial(_targets, rules=new, suite=self.suite)
        for place, scene in enumerate(self.scenes):
            yield f"scene {place}", partial(_scene, path=scene, old=old, new=new)
        yield "shifts", partial(opening.largest_shifts, old=old, new=new)
        yield "findings", partial(_mends, rules=new, suite=self.suite)

    def _show(self, problems: list[str], status: str) -> None:
        version = self.shown.version + 1
        text = PAGES.get_template("live.html").render(
            title=self.title,
            version=version,
            problems=problems,
            status=status,
            sections=[(body, name in self.stale) for name, body in self.bodies.items()],
        )
        self.shown = Shown(version, printable(text))


def _changes(report: Report, old: Rules, new: Rules, since: list[RuleChange]) -> None:
    opening.what_changed(report, old, new)
    if since and since != changes_in_words(old, new):
        report.text("The last save changed:")
        report.bullets(f"{what}: {now} It was: {was}" for what, was, now in since)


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
    report.text(note)


def _scene(report: Report, path: PathLike, old: Rules, new: Rules) -> None:
    scene = offer_rules(path, new)
    run = Manner.quick(report.seed).result(scene)
    report.heading(f"Scene: {scene.name}")
    how_it_ends(report, run)
    if scene.keeps_own_rules:
        return
    with suppress(SpacerError):  # the scene may need something that the old rules lack
        before = Manner.quick(report.seed).result(load_scene(scene, rules=old))
        how_often = f"{percent(before.success)} of the time"
        if before.trials:
            how_often += " (sampled)"
        sentence = f"Before, under {old.name}, it succeeded {how_often}."
        report.text(" ".join([sentence, *before.notes]))
