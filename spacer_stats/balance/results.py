"""What a balance check found, as text, Markdown and JUnit XML."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from ..base.words import Readable, counted, listed, markdown, markdown_table, printable
from ..checks.rulings import every_crit_reading
from ..rules import Rules
from ..sweeps.scenarios import SHIFT_TITLES
from .drift import Drift
from .targets import Verdict

SHOWN_MISSES = 5
MISSES_IN_JUNIT = 100


def first_of(texts: list[str], count: int = SHOWN_MISSES) -> list[str]:
    if len(texts) <= count:
        return list(texts)
    return [*texts[:count], f"... and {len(texts) - count:,} more."]


class Case(NamedTuple):
    """One test, for JUnit or pytest."""

    name: str
    problems: list[str]
    notes: list[str]


def target_case(target: Verdict) -> Case:
    notes = list(target.notes)
    if target.note:
        notes.insert(0, f"({target.note})")
    problems = [miss.text for miss in target.misses]
    return Case(target.name, problems, notes)


def drift_case(drift: Drift) -> Case:
    if drift.passed:
        return Case("baseline", problems=[], notes=drift.caveats())
    return Case("baseline", problems=drift.lines(), notes=[])


def _details(target: Verdict) -> list[str]:
    misses = first_of([miss.text for miss in target.misses])
    notes = [f"Note: {note}" for note in target.notes]
    return misses + notes


@dataclass(frozen=True, repr=False)
class Update(Readable):
    """What `update` wrote. `drift` is None if there was no baseline to read."""

    path: Path
    figures: int
    note: str
    drift: Drift | None
    scene_notes: list[str]

    def lines(self) -> list[str]:
        figures = counted(self.figures, "figure")
        wrote = f"Wrote {figures} to {self.path}. {self.note}".strip()
        lines = [wrote, *self.scene_notes]
        if self.drift:
            lines += self.drift.lines()
        return lines


@dataclass(frozen=True, repr=False)
class BalanceCheck(Readable):
    """What a balance check found. Get one from `check`, and print it for a summary.

    It is true only if it passed, so `assert check(...)` cannot pass by accident.
    `to_markdown()` and `to_junit()` give it in forms for CI.

    Attributes:
        passed: Whether every target is met, and nothing has drifted.
        suite: The name of the suite's file.
        rules: The rules that were given, or else the suite's own.
        targets: A verdict on each target, with its `name`, `passed` and `misses`.
        drift: What has changed since the baseline.
        played_under: A list of just those `rules`. If the suite has only scenes that
            keep their own rules, it lists those instead.

    Example:
        >>> import spacer_stats as ss
        >>> result = ss.balance.check("reports/suite.toml")
        >>> result.targets[0].name, result.targets[0].passed
        ('A trained spacer usually passes green', True)
    """

    suite: str
    rules: Rules
    targets: list[Verdict]
    drift: Drift
    played_under: list[Rules]

    @property
    def passed(self) -> bool:
        """Whether every target is met, and nothing has drifted from the baseline."""
        return self.drift.passed and all(target.passed for target in self.targets)

    def __bool__(self) -> bool:
        return self.passed

    @property
    def worst_first(self) -> list[Verdict]:
        """The targets that were missed, the furthest off first, and then the rest."""
        missed = [target for target in self.targets if not target.passed]
        met = [target for target in self.targets if target.passed]
        missed.sort(key=lambda target: target.misses[0].size, reverse=True)
        return missed + met

    @property
    def headline(self) -> str:
        """The result in one line."""
        outcome = "passed" if self.passed else "FAILED"
        met = sum(target.passed for target in self.targets)
        tally = f"{met} of {counted(len(self.targets), 'target')} met"
        if not self.drift.passed:
            tally += ", and the check against the saved odds (the baseline) failed"
        rule_sets = listed(
            f"{rules.name} (criticals: {every_crit_reading(rules)})"
            for rules in self.played_under
        )
        return f"Balance check {outcome}: {self.suite} under {rule_sets}. {tally}."

    def lines(self) -> list[str]:
        """The summary that is printed, line by line."""
        lines = [self.headline]
        for target in self.worst_first:
            mark = "met   " if target.passed else "MISSED"
            lines.append(f"  {mark}  {target.title}")
            lines += [f"            {text}" for text in _details(target)]
        return lines + self.drift.lines()

    def to_markdown(self) -> str:
        """The summary as Markdown, for a pull request."""
        lines = [f"### {markdown(self.headline)}", ""]
        for target in self.worst_first:
            mark = "Met" if target.passed else "**Missed**"
            lines.append(f"- {mark}: {markdown(target.title)}")
            lines += [f"  - {markdown(text)}" for text in _details(target)]
        for note in self.drift.notes():
            lines += ["", markdown(note)]
        if self.drift.shifts:
            lines += ["", *markdown_table(SHIFT_TITLES, self.drift.rows())]
        return "\n".join(lines) + "\n"

    def to_junit(self) -> str:
        """JUnit XML, with a test for each target and one for the baseline."""
        cases = [target_case(target) for target in self.targets]
        cases.append(drift_case(self.drift))
        failures = sum(bool(case.problems) for case in cases)
        name = printable(self.suite)
        root = ElementTree.Element("testsuites")
        suite = ElementTree.SubElement(
            root,
            "testsuite",
            name=name,
            tests=str(len(cases)),
            failures=str(failures),
            errors="0",
            skipped="0",
        )
        for case in cases:
            suite.append(_junit_case(case, name))
        return ElementTree.tostring(root, encoding="unicode") + "\n"


def _junit_case(case: Case, suite_name: str) -> ElementTree.Element:
    element = ElementTree.Element(
        "testcase", classname=suite_name, name=printable(case.name)
    )
    if case.problems:
        message = printable(case.problems[0])
        failure = ElementTree.SubElement(element, "failure", message=message)
        failure.text = printable("\n".join(first_of(case.problems, MISSES_IN_JUNIT)))
    if case.notes:
        output = ElementTree.SubElement(element, "system-out")
        output.text = printable("\n".join(case.notes))
    return element
