"""Mends for the findings of a rule set, as a table and as a house rule."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from ..advice.mends.levers import Proposal
from ..advice.mends.search import Mend, Mender
from ..advice.mends.together import Together, house_rule, together
from ..base.errors import SpacerError
from ..base.files import PathLike, as_path
from ..base.outputs import SETTINGS_FILE, require_ending, require_new, write_files
from ..base.progress import tracked
from ..base.words import spoken
from ..chance.metrics import Metric
from ..questions.table import NOTE, Table, provenance, table_of
from ..rules import Rules, RulesLike, load_rules
from ..rules.loading import find_rules, shipped_names
from ..scenes.loading import is_a_scene
from .checking import target_notes
from .on_trial import with_changes
from .suite import AnyTarget, Suite, suite_under
from .targets import judge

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


class Mending:
    """The search for a rule set's mends. With a suite, they keep the targets met."""

    def __init__(self, rules: RulesLike, suite: PathLike | Suite | None) -> None:
        if is_a_scene(rules):
            raise SpacerError(
                "mend takes a rule set. For a scene, see what_matters and tune."
            )
        self.rules = load_rules(rules)
        self.suite: Suite | None = None
        self.held: list[tuple[str, AnyTarget]] = []
        self.scene_notes: list[str] = []
        self.notes: list[str] = []
        if suite is not None:
            self.suite, self.rules = suite_under(suite, rules)
            self.held = _targets_met(self.suite, self.rules)
            self.scene_notes = target_notes(self.suite, self.rules)
            self.notes = [_held_note(self.suite, len(self.held)), *self.scene_notes]
        self.mender = Mender(self.rules, lambda change: self._keeps_targets([change]))

    @cached_property
    def mends(self) -> dict[tuple[str, str], list[Mend]]:
        """Those of each finding, the best first."""
        with tracked(self.mender.findings.values(), "Trying mends") as findings:
            return {each.key: list(self.mender.mends(each)) for each in findings}

    def _keeps_targets(self, changes: list[Proposal]) -> bool:
        if not self.suite:
            return True
        suite = self.suite
        rules = self.rules
        for change in changes:
            suite, rules = with_changes(suite, rules, change.settings)
        try:
            return all(
                judge(name, target, suite, rules).passed for name, target in self.held
            )
        except SpacerError:  # it forbids one of their scenarios
            return False

    @property
    def table(self) -> Table:
        mends = []
        notes = [*self.notes, *self.mender.heeded.notes]
        for finding in self.mender.findings.values():
            own = self.mends[finding.key]
            mends += own
            if not own:
                why = self.mender.why_none(finding)
                notes.append(f"{why}: {finding.kind} ({spoken(finding.subject)}).")
        columns = {name: list(map(read, mends)) for name, read in COLUMNS.items()}
        about = provenance(self.rules) | {NOTE: " ".join(notes)}
        metrics = [Metric("disturbance"), Metric("largest_shift")]
        return table_of(metrics, columns, about)

    def write(self, path: Path, source: RulesLike) -> Together:
        result = together(self.mender, self._keeps_targets)
        base, extends = self._base(source, path.parent)
        name = f"{self.rules.name}, mended"
        text = house_rule(result, name, base, extends, self.notes)
        write_files({path: text.encode()}, kind=SETTINGS_FILE)
        return result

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


def _targets_met(suite: Suite, rules: Rules) -> list[tuple[str, AnyTarget]]:
    if not suite.targets:
        raise SpacerError(f"{suite.path} has no targets for a mend to keep.")
    return [
        (name, target)
        for name, target in suite.targets
        if judge(name, target, suite, rules).passed
    ]


def _held_note(suite: Suite, met: int) -> str:
    return (
        f"The targets of {suite.path.name} that are met now "
        f"({met} of {len(suite.targets)}) still hold."
    )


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

    Args:
        rules: A shipped rule set's name, a rules file, or loaded `Rules`. By default
            the suite's rules, or else the default rule set.
        suite: A balance suite. Every target of it that is met now must stay so.
        out: A new .toml file to write: a house rule that mends as much as it can
            together.

    Returns:
        A table with a row for each mend, and each finding's best first. `change`
        says it in words, `settings` gives it as overrides for `load_rules`, and
        `disturbance` is how far it moves the everyday chances, on average.

    Example:
        >>> import spacer_stats as ss
        >>> mends = ss.mend("reports/three_bands.toml")
        >>> mends["change"][0]
        'Let a Full success need a margin of +5.'
        >>> mended = ss.load_rules("reports/three_bands.toml", mends["settings"][0])
    """
    path = None if out is None else new_house_rule(out)
    mending = Mending(rules, suite)
    if path:
        mending.write(path, rules)
    return mending.table
