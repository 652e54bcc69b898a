"""What a reader wants first: what changed, what that did, what is wrong, and a number."""

import pandas as pd

from ... import plots
from ...advice.compare.comparison import CHANGES, SETTINGS, changed_findings, compare
from ...advice.findings import findings_table
from ...advice.mends.disturbance import EVERYDAY
from ...advice.mends.search import Mender
from ...base.progress import tracked
from ...base.words import counted
from ...chance.metrics import CURVE
from ...checks.changes import changes_in_words
from ...checks.description import changed_settings
from ...plots.panels import metric_of
from ...questions.table import NOTE, provenance
from ...rules import Rules, RulesLike, load_rules
from ...rules.loading import settings_words
from ...sweeps import typical
from ...sweeps.grid import AnyScores
from ...sweeps.scenarios import SHIFT_HEADER
from ...sweeps.screen import gm_screen
from ...sweeps.sweep import sweep
from ..document import Report

HELPERS_COMPARED = 2
STATUSES = {
    "appears": "Appears",
    "worsens": "Worsens",
    "eases": "Eases, and is now too slight to list",
    "vanishes": "Vanishes, so this is no longer so",
}


def summary(report: Report, rules: RulesLike = None) -> None:
    """For a house rule, what it changes and what that does. Then every finding, with its mend."""
    rules = load_rules(rules)
    old = rules.parent
    if old and rules.shipped_ancestor is not rules:
        what_changed(report, old, rules)
        if changed_settings(old, rules):
            before_and_after(report, old, rules)
            largest_shifts(report, old, rules)
            finding_changes(report, old, rules)
    findings_with_mends(report, Mender(rules))
    if old and (settings := changed_settings(old, rules)):
        report.data(pd.DataFrame(settings, columns=SETTINGS), "changed settings")


def what_changed(report: Report, old: Rules, new: Rules) -> None:
    report.heading("What changed")
    if changes := changes_in_words(old, new):
        report.text(f"These rules differ from {old.name}:")
        report.table(pd.DataFrame(changes, columns=CHANGES), "what changed")
    else:
        report.text(f"These rules are the same as {old.name}.")


def before_and_after(report: Report, old: Rules, new: Rules) -> None:
    """A plain check, alone and helped. Beside it goes whichever critical has moved most."""
    report.heading("The odds before and after", 2)
    tables, difficulty = [], typical.usual_difficulty(new)
    most = min(each.most_helpers(typical.plain_check(each), HELPERS_COMPARED) for each in (old, new))
    for name, rules in (("before", old), ("after", new)):
        scores = [each for each in typical.charted_scores(rules) if each in typical.legal_scores(rules)]
        axes = {"score": AnyScores(scores), "helper_count": sorted({0, most}), "difficulty": difficulty}
        table = sweep(typical.plain_check(rules), rules=rules.renamed(name), **axes)  # type: ignore[arg-type]
        tables.append(table.drop(columns="action"))
    both = pd.concat(tables, ignore_index=True)
    pairs = both.pivot(index=["helper_count", "score"], columns="rules", values=[*CURVE.keys() & set(both)])
    views = [(count, "success") for count in both["helper_count"].unique()]
    moves = {
        (count, name): (rows[name, "after"] - rows[name, "before"]).abs().fillna(0).max()
        for count, rows in pairs.groupby("helper_count")
        for name in new.critical_degrees
    }
    views += [
        view for view in sorted(moves, key=lambda view: -round(moves[view], 9))[:1] if moves[view] > 1e-9
    ]
    for count, name in views:
        team = f"with {counted(count, 'equal helper')}" if count else "alone"
        report.draw(
            plots.curves,
            *(both[both["helper_count"] == count], "score", "rules", name),
            title=f"{metric_of(both, name).title} before and after, {team}",
            how=f"A plain check at difficulty {difficulty}. Where you see one line, nothing has moved.",
        )


def largest_shifts(report: Report, old: Rules, new: Rules) -> None:
    result = compare(old, new)
    report.heading("The largest shifts", 2)
    if len(result.permissions):
        report.text("Who may act, and what may be built:").bullets(result.permissions["change"])
    report.text(result.scope)
    if rows := result.largest_in_words:
        table = pd.DataFrame(rows, columns=SHIFT_HEADER)
        report.table(table.assign(**{NOTE: result.caption_for(result.largest()["metric"])}), "largest shifts")


def finding_changes(report: Report, old: Rules, new: Rules) -> None:
    changes = changed_findings(old, new)
    report.heading("Findings that come and go", 2)
    if changes.empty:
        report.text("No finding appears or vanishes.")
    else:
        report.bullets(
            f"{STATUSES[status]}: {text}" for status, text in changes[["status", "finding"]].to_numpy()
        )


def findings_with_mends(report: Report, mender: Mender, with_mends: bool = True) -> None:
    report.heading("What is wrong, and what would mend it")
    if not mender.findings:
        report.text("The search for balance problems found none of the kinds that it knows.")
        return
    points = {str(each): ["Looking for a mend…"] for each in mender.findings.values()}
    with tracked(mender.findings.values() if with_mends else (), "Trying mends") as findings:
        for finding in findings:
            if mend := next(mender.mends(finding), None):
                settings = f"Settings: {settings_words(mend.change.settings)}"
                points[str(finding)] = [f"Mend: {mend.words}", *mend.side_effects, settings]
            else:
                points[str(finding)] = [f"{mender.why_none(finding)}."]
    report.text(
        "The balance problems found by computing, most serious first. Each has the best mend that was found, "
        f"tried on its own. {EVERYDAY} spacer-stats mend lists others, and tries them together."
    )
    report.bullets(points).data(
        findings_table(list(mender.findings.values()), provenance(mender.rules)), "findings"
    )


def look_up(report: Report, rules: RulesLike = None) -> None:
    """The look-up, and a GM screen, which also serves in print and without scripts."""
    rules = load_rules(rules)
    check, scores = typical.plain_check(rules), typical.charted_scores(rules)
    legal = [score for score in scores if score in typical.legal_scores(rules)]
    report.heading("Look up a chance").look_up(rules)
    report.table(gm_screen(check, score=legal, rules=rules), "gm screen")
