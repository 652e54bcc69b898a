"""What a reader wants first: what changed and what it did, what is wrong, a number."""

import pandas as pd

from ...advice.compare.comparison import CHANGES, SETTINGS, changed_findings, compare
from ...advice.findings import findings_table
from ...advice.findings.evidence import Finding
from ...advice.mends.disturbance import EVERYDAY
from ...advice.mends.search import Mender
from ...base.progress import tracked
from ...base.words import first_few
from ...checks.changes import changes_in_words
from ...checks.description import changed_settings
from ...questions.table import NOTE, provenance
from ...rules import Rules, RulesLike, load_rules
from ...rules.settings import settings_words
from ...sweeps import typical
from ...sweeps.scenarios import SHIFT_HEADER
from ...sweeps.screen import gm_screen
from ..cards import Card, card_of, picture_of
from ..document import Report
from .before_after import biggest_move, compared, draw_views, legal_charted_scores

MOST_NAMED = 3
# A longer one would push the chart off the first screen.
SHORT_RULE = 140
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
    house_rule(report, rules)
    findings_with_mends(report, Mender(rules))
    changed_settings_data(report, rules)


def house_rule(report: Report, rules: Rules) -> None:
    """What it changes, and what that does. Shipped rules get nothing."""
    old = rules.parent
    if not old or not is_a_house_rule(rules):
        return
    report.heading("What changed")
    if not rules.changes_from(old):
        report.text(f"These rules are the same as {old.name}.")
        return
    most_moved, *others = compared(old, rules)
    report.lead(f"{_differ(old, rules)} {biggest_move(most_moved)}")
    also_moved = [view for view in others if view.biggest().size]
    draw_views(report, [most_moved, *also_moved])
    changes_table(report, old, rules)
    finding_changes(report, old, rules)
    with report.folded("The largest shifts in any action, score or team"):
        _shifts(report, old, rules)


def changed_settings_data(report: Report, rules: Rules) -> None:
    if not rules.parent:
        return
    settings = changed_settings(rules.parent, rules)
    if settings:
        report.data(pd.DataFrame(settings, columns=SETTINGS), "changed settings")


def is_a_house_rule(rules: Rules) -> bool:
    return bool(rules.parent) and rules.shipped_ancestor is not rules


def _differ(old: Rules, new: Rules) -> str:
    changes = changes_in_words(old, new)
    if not changes:
        return f"These rules play as {old.name} does."
    first = changes[0]
    if len(changes) == 1 and len(first.now) < SHORT_RULE:
        return (
            f"One rule differs from {old.name}. {first.rule}: {first.now.rstrip('.')}."
        )
    names = first_few([each.rule for each in changes], MOST_NAMED)
    return f"These rules differ from {old.name} in {names}."


def changes_table(report: Report, old: Rules, new: Rules) -> None:
    changes = changes_in_words(old, new)
    report.table(pd.DataFrame(changes, columns=CHANGES), "what changed")


def largest_shifts(report: Report, old: Rules, new: Rules) -> None:
    report.heading("The largest shifts", level=2)
    _shifts(report, old, new)


def _shifts(report: Report, old: Rules, new: Rules) -> None:
    result = compare(old, new)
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
    report.heading("Problems that come and go", level=2)
    if changes.empty:
        report.text("The change brings no new problem that we know of, and ends none.")
        return
    pairs = changes[["status", "finding"]].to_numpy()
    report.bullets(f"{STATUSES[status]}: {finding}" for status, finding in pairs)


def worst_of(mender: Mender) -> str:
    """One sentence on what is wrong."""
    findings = list(mender.findings.values())
    if not findings:
        return ""
    worst = card_of(findings[0].severity, findings[0].sentence).headline
    if len(findings) == 1:
        return f'We found one problem in these rules: "{worst}."'
    return f'We found {len(findings)} problems in these rules, such as "{worst}."'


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
        report.note(note)


def _listed_with_mends(
    report: Report, mender: Mender, findings: list[Finding], with_mends: bool
) -> None:
    cards = []
    with tracked(findings, "Trying mends") as queue:
        for finding in queue:
            card = card_of(finding.severity, finding.sentence)
            card = card._replace(picture=picture_of(finding, mender.rules))
            if with_mends:
                cards.append(_with_a_cure(card, finding, mender))
            else:
                cards.append(card._replace(cure="Looking for a cure…"))
    report.cards(cards)
    report.note(
        "Each cure was tried on its own. The command spacer-stats mend lists others, "
        "and tries them together."
    )
    report.data(findings_table(findings, provenance(mender.rules)), "findings")


def _with_a_cure(card: Card, finding: Finding, mender: Mender) -> Card:
    best = next(mender.mends(finding), None)
    if best is None:
        return card._replace(cure=f"{mender.why_none(finding)}.")
    more = list(card.more)
    if best.change.is_last_resort:
        cure = "No gentle cure was found."
        more.append(best.words)
    else:
        cure = f"One cure: {best.words}"
        if best.trial.brings or best.trial.worsens:
            cure += " But that has a price, which is under More."
    more += [*best.side_effects, EVERYDAY]
    lines = [settings_words({key: each}) for key, each in best.change.settings.items()]
    return card._replace(cure=cure, more=more, setting="\n".join(lines))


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
