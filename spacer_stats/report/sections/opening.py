"""What a reader wants first: what changed and what it did, what is wrong, a number."""

import pandas as pd

from ...advice.compare.comparison import CHANGES, SETTINGS, changed_findings, compare
from ...advice.findings import findings_table
from ...advice.findings.evidence import Finding
from ...advice.mends.disturbance import EVERYDAY
from ...advice.mends.search import Mender
from ...base.progress import tracked
from ...checks.changes import changes_in_words
from ...checks.description import changed_settings
from ...questions.table import NOTE, provenance
from ...rules import Rules, RulesLike, load_rules
from ...rules.loading import settings_words
from ...sweeps import typical
from ...sweeps.scenarios import SHIFT_HEADER
from ...sweeps.screen import gm_screen
from ..document import Report
from .before_after import before_and_after, legal_charted_scores

MOST_SETTINGS_LISTED = 4
STATUSES = {
    "appears": "Appears",
    "worsens": "Worsens",
    "eases": "Eases, and is now too slight to list",
    "vanishes": "Vanishes, so this is no longer so",
}


def summary(report: Report, rules: RulesLike = None) -> None:
    """Add the balance problems that can be found, each with its best mend.

    For a house rule, what it changes and what that does to the odds come first.

    Args:
        report: The `Report` to add to.
        rules: A shipped rule set's name, a file or `Rules`. None is the default rules.

    Returns:
        Nothing.

    Example:
        >>> import spacer_stats as ss
        >>> report = ss.Report("My game", trials=1000, seed=1)
        >>> ss.report.sections.summary(report, "deadstar")
        >>> "What is wrong" in report.body()
        True
    """
    rules = load_rules(rules)
    old = rules.parent
    settings = changed_settings(old, rules) if old else []
    if old and rules.shipped_ancestor is not rules:
        what_changed(report, old, rules)
        if settings:
            before_and_after(report, old, rules)
            largest_shifts(report, old, rules)
            finding_changes(report, old, rules)
    findings_with_mends(report, Mender(rules))
    if settings:
        report.data(pd.DataFrame(settings, columns=SETTINGS), "changed settings")


def what_changed(report: Report, old: Rules, new: Rules) -> None:
    report.heading("What changed")
    changes = changes_in_words(old, new)
    if changes:
        report.text(f"These rules differ from {old.name}:")
        report.table(pd.DataFrame(changes, columns=CHANGES), "what changed")
    else:
        report.text(f"These rules are the same as {old.name}.")


def largest_shifts(report: Report, old: Rules, new: Rules) -> None:
    result = compare(old, new)
    report.heading("The largest shifts", level=2)
    if len(result.permissions):
        report.text("Who may act, and what may be built:")
        report.bullets(result.permissions["change"])
    report.text(result.scope)
    rows = result.largest_in_words
    if rows:
        table = pd.DataFrame(rows, columns=SHIFT_HEADER)
        table[NOTE] = result.caption_for(result.largest()["metric"])
        report.table(table, "largest shifts")


def finding_changes(report: Report, old: Rules, new: Rules) -> None:
    changes = changed_findings(old, new)
    report.heading("Findings that come and go", level=2)
    if changes.empty:
        report.text("No finding appears or vanishes.")
        return
    pairs = changes[["status", "finding"]].to_numpy()
    report.bullets(f"{STATUSES[status]}: {finding}" for status, finding in pairs)


def findings_with_mends(
    report: Report, mender: Mender, *, with_mends: bool = True
) -> None:
    report.heading("What is wrong, and what would mend it")
    findings = list(mender.findings.values())
    if findings:
        _listed_with_mends(report, mender, findings, with_mends)
    elif mender.heeded.intended:
        report.text("The search for balance problems found only what is intended.")
    else:
        report.text(
            "The search for balance problems found none of the kinds that it knows."
        )
    for note in mender.heeded.notes:
        report.text(note)


def _listed_with_mends(
    report: Report, mender: Mender, findings: list[Finding], with_mends: bool
) -> None:
    points = {str(finding): ["Looking for a mend…"] for finding in findings}
    if with_mends:
        with tracked(findings, "Trying mends") as queue:
            for finding in queue:
                points[str(finding)] = _mend_lines(mender, finding)
    report.text(
        "The balance problems found by computing, most serious first. Each has the "
        f"best mend that was found, tried on its own. {EVERYDAY} spacer-stats mend "
        "lists others, and tries them together."
    )
    report.bullets(points)
    report.data(findings_table(findings, provenance(mender.rules)), "findings")


def _mend_lines(mender: Mender, finding: Finding) -> list[str]:
    best = next(mender.mends(finding), None)
    if best is None:
        return [f"{mender.why_none(finding)}."]
    lines = [f"Mend: {best.words}", *best.side_effects]
    if len(best.change.settings) <= MOST_SETTINGS_LISTED:
        lines.append(f"Settings: {settings_words(best.change.settings)}")
    return lines


def look_up(report: Report, rules: RulesLike = None) -> None:
    """Add a form in which the reader looks up any chance, and a GM screen.

    The screen also serves in print, and in a browser that runs no scripts.

    Args:
        report: The `Report` to add to.
        rules: A shipped rule set's name, a file or `Rules`. None is the default rules.

    Returns:
        Nothing.

    Example:
        >>> import spacer_stats as ss
        >>> report = ss.Report("My game", trials=1000, seed=1)
        >>> ss.report.sections.look_up(report, "deadstar")
        >>> list(report.tables)
        ['gm-screen.csv']
    """
    rules = load_rules(rules)
    report.heading("Look up a chance").look_up(rules)
    scores = legal_charted_scores(rules)
    screen = gm_screen(typical.plain_check(rules), score=scores, rules=rules)
    report.table(screen, "gm screen")
