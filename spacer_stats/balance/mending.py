"""Mends for the findings of a rule set, as a table and as a house rule."""

import os
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from ..advice.findings.evidence import Finding
from ..advice.mends.levers import Proposal
from ..advice.mends.search import Mend, Mender
from ..advice.mends.together import Together, house_rule, together
from ..base.errors import SpacerError
from ..base.files import PathLike, as_path
from ..base.outputs import SETTINGS_FILE, require_ending, require_new, write_files
from ..base.progress import tracked
from ..base.words import counted, spoken
from ..chance.metrics import Metric
from ..questions.table import NOTE, Table, provenance, table_of
from ..rules import Rules, RulesLike, load_rules
from ..rules.loading import find_rules, shipped_names
from ..scenes.loading import is_a_scene
from .demands import Demands
from .meeting import Meeting, met_together
from .suite import Suite, suite_under
from .targets import scene_notes

COLUMNS: dict[str, Callable[[Mend], object]] = {
    "severity": lambda mend: mend.finding.severity,
    "kind": lambda mend: mend.finding.kind,
    "subject": lambda mend: mend.finding.subject,
    "change": lambda mend: mend.change.words,
    "disturbance": lambda mend: mend.disturbance,
    "largest_shift": lambda mend: mend.largest_shift,
    "brings": lambda mend: " ".join(map(str, mend.trial.brings)),
    "worsens": lambda mend: " ".join(map(str, mend.trial.worsens)),
    "leaves": lambda mend: mend.left.sentence if mend.left else "",
    "last_resort": lambda mend: mend.change.is_last_resort,
    "settings": lambda mend: mend.change.settings,
}


class Remedies(NamedTuple):
    """A finding or a missed target, and its mends, the best first."""

    finding: Finding
    mends: list[Mend]
    why_none: str


class Mending:
    """The search for a rule set's mends.

    With a suite, they keep the targets that are met, and others meet the rest.
    """

    def __init__(self, rules: RulesLike, suite: PathLike | Suite | None) -> None:
        if is_a_scene(rules):
            raise SpacerError(
                "mend takes a rule set. For a scene, see what_matters and tune."
            )
        self.rules = load_rules(rules)
        self.suite: Suite | None = None
        self.demands: Demands | None = None
        self.held: list[str] = []
        self.notes: list[str] = []
        if suite is not None:
            self.suite, self.rules = suite_under(suite, rules)
            self.demands = Demands(self.suite, self.rules)
            self.held = self.demands.met()
            self.notes = _notes_on(self.demands)
        self.mender = Mender(self.rules, lambda each: self._keeps(self.held, [each]))

    def _keeps(self, targets: list[str], changes: list[Proposal]) -> bool:
        return not self.demands or self.demands.keeps(targets, changes)

    @cached_property
    def _meetings(self) -> list[Meeting]:
        if not self.demands:
            return []
        missed = [name for name in self.demands.targets if name not in self.held]
        return [Meeting(name, self.demands, self.mender) for name in missed]

    @cached_property
    def remedies(self) -> list[Remedies]:
        """The missed targets come first."""
        found = []
        for meeting in self._meetings:
            mends = meeting.mends
            found.append(Remedies(meeting.finding, mends, meeting.why_none))
        with tracked(self.mender.findings.values(), "Trying mends") as findings:
            for finding in findings:
                mends = list(self.mender.mends(finding))
                found.append(Remedies(finding, mends, self.mender.why_none(finding)))
        return found

    @property
    def table(self) -> Table:
        mends = []
        notes = [*self.notes, *self.mender.heeded.notes]
        for finding, own, why_none in self.remedies:
            mends += own
            if not own:
                notes.append(f"{why_none}: {finding.kind} ({spoken(finding.subject)}).")
        columns = {name: list(map(read, mends)) for name, read in COLUMNS.items()}
        about = provenance(self.rules) | {NOTE: " ".join(notes)}
        metrics = [Metric("disturbance"), Metric("largest_shift")]
        return table_of(metrics, columns, about)

    def write(self, path: Path, source: RulesLike) -> Together:
        result = self._together()
        base, extends = self._base(source, path.parent)
        name = f"{self.rules.name}, mended"
        text = house_rule(result, name, base, extends)
        write_files({path: text.encode()}, kind=SETTINGS_FILE)
        return result

    def _together(self) -> Together:
        """The targets come before the findings, because the designer chose them."""
        if not self.demands:
            return together(self.mender, lambda _: True)
        made = met_together(self._meetings)
        met = self.demands.met([mend.change for mend in made])
        result = together(self.mender, partial(self._keeps, met), made)
        on_targets = _closing_notes(self.demands, result.mends)
        return result._replace(notes=[*on_targets, *result.notes])

    def _base(self, source: RulesLike, folder: Path) -> tuple[Rules | None, str]:
        """What a house rule in this folder extends, and how it names that.

        It is the file that was mended, or else the nearest shipped rule set.
        """
        file = self._file_mended(source)
        if file:
            return load_rules(file), _as_seen_from(folder, file)
        shipped = self.rules.shipped_ancestor
        if shipped:
            return shipped, shipped.name
        return None, ""

    def _file_mended(self, source: RulesLike) -> Path | None:
        folder = Path()
        if source is None and self.suite:
            source = self.suite.file.rules
            folder = self.suite.path.parent
        if source is None or isinstance(source, Rules):
            return None
        found = find_rules(source, folder)
        is_shipped = isinstance(found, str)
        return None if is_shipped else Path(found)


def _notes_on(demands: Demands) -> list[str]:
    notes = scene_notes(demands.at_first.values())
    met = demands.met()
    if not met:
        return notes
    held = (
        f"The targets of {demands.suite.path.name} that are met now "
        f"({len(met)} of {len(demands.targets)}) still hold."
    )
    return [held, *notes]


def _closing_notes(demands: Demands, mends: list[Mend]) -> list[str]:
    """How the targets stand once all of these are made."""
    changes = [mend.change for mend in mends]
    verdicts = [demands.verdict(name, changes) for name in demands.targets]
    notes = [
        f"It meets {len(demands.met(changes))} of {counted(len(verdicts), 'target')} "
        f"in {demands.suite.path.name}."
    ]
    for verdict in verdicts:
        name = f'"{verdict.name}"'
        if not verdict.passed:
            notes.append(f"It could not meet {name}. {verdict.misses[0].text}")
        elif verdict.is_too_close:
            notes.append(f"{name} passes, but within sampling error of its bound.")
        elif not demands.at_first[verdict.name].passed:
            notes.append(f"It now meets {name}.")
    return notes + scene_notes(verdicts)


def _as_seen_from(folder: Path, rules_file: Path) -> str:
    target = rules_file.resolve()
    try:
        relative = Path(os.path.relpath(target, folder.resolve())).as_posix()
    except ValueError:  # on Windows, no relative path leads to another drive
        return target.as_posix()
    # A file must not be taken for the shipped rule set of the same name.
    return f"./{relative}" if relative in shipped_names() else relative


def new_house_rule(out: PathLike) -> Path:
    path = as_path(out, "The mended rules' file")
    require_ending(path, [".toml"], "a house rule")
    require_new(path)
    return path


def mend(
    rules: RulesLike = None,
    suite: PathLike | Suite | None = None,
    *,
    out: PathLike | None = None,
) -> Table:
    """For each of a rule set's `findings`, the changes that remove it.

    With a suite, it also finds the changes that meet each target that is missed.

    Args:
        rules: A shipped rule set's name, a rules file, or loaded `Rules`. By default
            the suite's rules, or else the default rule set.
        suite: A balance suite. Every target of it that is met now must stay so.
            Each that is missed gets rows too, first, of the kind "missed target".
        out: A new .toml file to write: a house rule that mends as much as it can
            together.

    Returns:
        A table with a row for each mend, and each finding's best first. `severity`,
        `kind` and `subject` name the finding. `change` says the mend in words, and
        `settings` gives it as overrides for `load_rules`. `disturbance` is how far it
        moves the everyday chances on average, and `largest_shift` at most.

        `brings` and `worsens` tell what it does to other findings, and `leaves` what
        remains of this one. A `last_resort` is drastic, as when it switches a feature
        off. The `note` names whatever has no mend.

    Example:
        >>> import spacer_stats as ss
        >>> mends = ss.mend("reports/three_bands.toml")
        >>> mends["change"][0]
        'Let a helper roll against difficulty 9.'
        >>> mended = ss.load_rules("reports/three_bands.toml", mends["settings"][0])
    """
    path = None if out is None else new_house_rule(out)
    mending = Mending(rules, suite)
    if path:
        mending.write(path, rules)
    return mending.table
