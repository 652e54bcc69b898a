"""Sections in words: the balance check, and how the figures were made."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...balance import BalanceCheck
from ...balance.results import first_of
from ...balance.targets import scene_notes
from ...base.words import counted, size_in_points
from ...chance.metrics import CHANCES
from ...checks.description import check_words, modifier_rows
from ...checks.rulings import all_rulings
from ...rules import RulesLike, load_rules
from ...sweeps.scenarios import SHIFT_HEADER
from ..document import Report


def balance(report: Report, result: BalanceCheck) -> None:
    """Add a balance check: which targets are met, and which figures have moved.

    Args:
        report: The `Report` to add to.
        result: What `ss.balance.check` returns.

    Returns:
        Nothing.

    Example:
        >>> import spacer_stats as ss
        >>> from pathlib import Path
        >>> _ = Path("suite.toml").write_text('''
        ... [[targets]]
        ... action = "strength"
        ... score = 14
        ... difficulty = 10
        ... at_least = "70%"
        ... ''')
        >>> result = ss.balance.check("suite.toml", "spacer")
        >>> report = ss.Report("My game", trials=1000, seed=1)
        >>> ss.report.sections.balance(report, result)
        >>> list(report.tables)
        ['targets.csv']
    """
    report.heading("Balance check").text(result.headline)
    rows = []
    for target in result.worst_first:
        misses = [miss.text for miss in target.misses]
        worst_miss = " ".join(first_of(misses, 1))
        verdict = "met" if target.passed else "MISSED"
        rows.append((target.title, verdict, worst_miss, " ".join(target.notes)))
    table = pd.DataFrame(rows, columns=["target", "result", "worst_miss", "notes"])
    shown = ["target", "result"]
    if not all(target.passed for target in result.targets):
        shown.append("worst_miss")
    report.table(table, "targets", columns=shown)

    notes = scene_notes(result.worst_first)
    if notes:
        report.bullets(notes)
    report.text(" ".join(result.drift.notes()))
    if result.drift.shifts:
        report.table(pd.DataFrame(result.drift.rows(), columns=SHIFT_HEADER), "drift")


def method(report: Report, rules: RulesLike = None) -> None:
    """Add the rulings that the figures rest on, and how they were worked out.

    Add it last: it also says how near the report's rolled chances are to exact ones.

    Args:
        report: The `Report` to add to.
        rules: A shipped rule set's name, a file or `Rules`. None is the default rules.

    Returns:
        Nothing.

    Example:
        >>> import spacer_stats as ss
        >>> report = ss.Report("My game", trials=1000, seed=1)
        >>> ss.report.sections.method(report, "deadstar")
        >>> "Rulings and method" in report.body()
        True
    """
    rules = load_rules(rules)
    report.heading("Rulings and method")
    modifiers = "; ".join(f"{scores}: {dice}" for scores, dice in modifier_rows(rules))
    check = f"A check is {check_words(rules)} ({modifiers})."
    report.text(f"{check} The figures rest on these rulings:")
    report.bullets(all_rulings(rules))

    report.text(
        "A figure marked exact comes from counting every way that the dice can fall, "
        "so luck has no part in it."
    )
    sampled, exact = _sampled_chances(report).T
    # What never or always happens cannot be missed, and would flatter the rolls.
    is_in_doubt = (exact > 0) & (exact < 1)
    if not is_in_doubt.any():
        return
    gaps = np.abs(sampled - exact)[is_in_doubt]
    report.text(
        "For a figure with trials, the computer rolled the dice and counted what came "
        f"up: {report.trials:,} times for each team, unless its note says otherwise. "
        f"The same seed, {report.seed}, gives the same rolls again."
    )
    report.text(
        f"As a check, it set {counted(len(gaps), 'rolled chance')} beside the exact "
        f"value. The rolls were off by {size_in_points(gaps.mean())} on average, and "
        f"by {size_in_points(gaps.max())} at most. A point is as from 50% to 51%."
    )


def _sampled_chances(report: Report) -> NDArray[np.float64]:
    """A row for each: the chance as it was rolled, and its exact value."""
    found = [np.empty((0, 2))]
    for table in report.tables.values():
        for chance in CHANCES:
            columns = [chance.name, f"{chance.name}_exact"]
            if all(column in table for column in columns):
                found.append(table[columns].dropna().to_numpy())
    return np.concatenate(found)
