"""The page that sets the rule sets of a batch side by side."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .. import plots
from ..advice.findings import heeded_findings
from ..advice.findings.evidence import Finding
from ..balance import BalanceCheck
from ..base.words import listed
from ..chance.degrees import CRITICALS
from ..chance.metrics import ALONE, ASSISTED, GAIN, POINTS, Metric
from ..plots.panels import metric_of
from ..questions.table import table_of
from ..rules import Rules
from ..rules.loading import told_apart
from ..sweeps.sweep import sweep
from ..sweeps.typical import (
    charted_scores,
    plain_check,
    trained_score,
    usual_difficulty,
)
from .document import Report

TEAM = 3
MOST_HELPERS = 5
MOST_CHARTED = 12
HELPED = f"with {TEAM} equal helpers"
ONLY_IN_THE_FILE = (HELPED, "gain_from_help", "crit_reading")


class Entry(NamedTuple):
    folder: str
    rules: Rules
    checked: BalanceCheck | None


def side_by_side(report: Report, entries: list[Entry], failures: list[str]) -> Report:
    rule_sets = told_apart(entry.rules for entry in entries)
    entries = [
        entry._replace(rules=rules)
        for entry, rules in zip(entries, rule_sets, strict=True)
    ]
    links = {f"{entry.folder}/index.html": entry.rules.name for entry in entries}
    report.heading("The reports").links(links)
    if failures:
        report.text("These could not be written:")
        report.bullets(map(_without_file_list, failures))

    tables = [_plain_checks(rules) for rules in rule_sets]
    _summary(report, entries, tables)
    noted = [entry.rules.name for entry in entries if _has_notes(entry.checked)]
    if noted:
        report.text(
            f"Under {listed(noted)}, the report has notes on the balance check's "
            "scenes."
        )
    _charts(report, rule_sets[:MOST_CHARTED], tables[:MOST_CHARTED])
    if len(tables) > MOST_CHARTED:
        report.text(f"The charts show the first {MOST_CHARTED} rule sets.")
    return report.data(pd.concat(tables, ignore_index=True), "curves")


def _without_file_list(failure: str) -> str:
    """The page is for others, who need no list of the files in the writer's folder."""
    cause, _, _ = failure.partition(" Choose from: ")
    return cause


def _plain_checks(rules: Rules) -> pd.DataFrame:
    check = plain_check(rules)
    table = sweep(
        check,
        score=charted_scores(rules),
        helper_count=range(rules.most_helpers(check, MOST_HELPERS) + 1),
        difficulty=usual_difficulty(rules),
        rules=rules,
    )
    # Each game has its own name for the statistic, which would keep the lines apart.
    return table.drop(columns="action")


def _trained(rules: Rules, table: pd.DataFrame) -> pd.DataFrame:
    return table[table["score"] == trained_score(rules)]


def _summary(report: Report, entries: list[Entry], tables: list[pd.DataFrame]) -> None:
    rows = []
    reasons = []
    notes = []
    for entry, table in zip(entries, tables, strict=True):
        heeded = heeded_findings(entry.rules)
        found = [each for each in heeded.unintended if not each.is_slight]
        if heeded.note:
            notes.append(f"{entry.rules.name}: {heeded.note}")
        row = _summary_row(entry, table, found)
        rows.append(row)
        if not row["helper_count"]:
            reasons.append(f"Under {entry.rules.name}, {_why_no_team(entry.rules)}.")

    report.heading("Side by side").text(
        "The chance that a character with a good score, and no skill, passes a plain "
        "check of middling difficulty. Each rule set has the score and the difficulty "
        "that suit its own dice. The helpers have the same score, and there are "
        f"{TEAM} of them, or as many as the rules allow."
    )
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    of_a_full_team = [Metric(HELPED), Metric("gain_from_help", POINTS)]
    metrics = [ALONE, *of_a_full_team, ASSISTED, GAIN]
    shown = [name for name in columns if name not in ONLY_IN_THE_FILE]
    report.table(table_of(metrics, columns), "side by side", columns=shown)
    if reasons:
        report.text(
            f"A dash is a team that the rules do not allow. {' '.join(reasons)}"
        )
    for note in notes:
        report.text(note)


def _summary_row(
    entry: Entry, table: pd.DataFrame, found: list[Finding]
) -> dict[str, str | float]:
    rules = entry.rules
    by_helpers = _trained(rules, table).set_index("helper_count")["success"]
    alone = by_helpers[0]
    helped = by_helpers.get(TEAM, np.nan)
    team = max(count for count in by_helpers.index if count <= TEAM)
    assisted = by_helpers[team] if team else np.nan
    row: dict[str, str | float] = {
        "rule_set": rules.name,
        "score": trained_score(rules),
        "difficulty": usual_difficulty(rules),
        "alone": alone,
        HELPED: helped,
        "gain_from_help": helped - alone,
        "helper_count": team,
        "assisted": assisted,
        "gain": assisted - alone,
        "findings": len(found),
        "most_serious": ", ".join(each.kind for each in found[:2]) or "none",
    }
    if entry.checked is not None:
        row["balance"] = "passed" if entry.checked else "FAILED"
    row["crit_reading"] = table["criticals"][0]
    return row


def _why_no_team(rules: Rules) -> str:
    if not rules.most_helpers(plain_check(rules)):
        return "nobody can help"
    return f"score {trained_score(rules)} may not help"


def _has_notes(checked: BalanceCheck | None) -> bool:
    if checked is None:
        return False
    if checked.drift.scene_notes:
        return True
    return any(target.notes for target in checked.targets)


def _charts(report: Report, rule_sets: list[Rules], tables: list[pd.DataFrame]) -> None:
    report.draw(
        plots.curves,
        pd.concat(table[table["helper_count"] == 0] for table in tables),
        by="rules",
        title="Success alone, by score",
        how="Each at its own difficulty, as in the table. Equal rules share one line.",
    )
    teams = pd.concat(map(_trained, rule_sets, tables))
    if not teams["helper_count"].any():
        return
    criticals = [name for name in CRITICALS if teams[name].any()]
    for metric in ["success", *criticals]:
        report.draw(
            plots.curves,
            teams,
            x="helper_count",
            by="rules",
            metric=metric,
            title=f"{metric_of(teams, metric).title}, by helpers",
            how="Each at its own score and difficulty, as in the table.",
        )
