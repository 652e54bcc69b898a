"""Each action: its outcomes, and what it costs when played out."""

import pandas as pd

from ... import plots
from ...base.words import spoken
from ...chance.degrees import CRITICALS, DEGREES
from ...checks.description import action_words, row_words
from ...checks.rulings import crit_reading, reading_words
from ...questions.odds import odds
from ...questions.table import NOTE, provenance
from ...rules import Rules, RulesLike, load_rules
from ...sweeps.sweep import sweep
from ...sweeps.typical import (
    charted_scores,
    legal_steps,
    trained_score,
    usual_opposition,
)
from ..document import Report

MOST_HELPERS = 3
# A reader has ten minutes, and scenes need some charts too.
CHARTS_UP_TO_HERE = 17


def actions(report: Report, rules: RulesLike = None) -> None:
    """Add each action: what its results mean, and what it costs when played out.

    Args:
        report: The `Report` to add to.
        rules: A shipped rule set's name, a file or `Rules`. None is the default rules.

    Returns:
        Nothing.

    Example:
        >>> import spacer_stats as ss
        >>> jump = {"check": "strength", "success": {"text": "You land."}}
        >>> game = ss.load_rules("deadstar", {"actions.jump": jump})
        >>> report = ss.Report("My game", trials=1000, seed=1)
        >>> ss.report.sections.actions(report, game)
        >>> list(report.tables)
        ['jump-outcomes.csv', 'jump-played-out.csv']
    """
    rules = load_rules(rules)
    if not rules.actions:
        return
    report.heading("Actions")
    if any(action.repeats or action.effects for action in rules.actions.values()):
        report.text(
            "Played out means repeated for as long as the rules say to roll again."
        )
    for key in rules.actions:
        report.heading(rules.title(key), 2)
        report.text(action_words(rules, key))
        _outcomes(report, rules, key)
        _played_out(report, rules, key)


def _outcomes(report: Report, rules: Rules, key: str) -> None:
    action = rules.actions[key]
    own = rules.for_action(key)
    against = usual_opposition(rules, key)
    example = odds(key, trained_score(rules), rules=rules, **against)
    rows = []
    for degree in reversed(DEGREES):
        if degree in CRITICALS and degree not in own.critical_degrees:
            continue
        what_happens = "As the plain result."
        if degree in action.rows:
            what_happens = row_words(action.rows[degree], action)
        rows.append((rules.degree_title(degree), what_happens, example.degrees[degree]))

    question = example.title.removeprefix(f"{rules.title(key)}: ")
    chance = f"Chance for {question}"
    table = pd.DataFrame(rows, columns=["result", "what_happens", chance])
    table = table.assign(**provenance(own))
    has_criticals = own.critical_degrees and not own.degrees
    reading = reading_words(crit_reading(own))
    table[NOTE] = f"Criticals: {reading}." if has_criticals else ""
    report.table(table, f"{key} outcomes", chances=[chance])


def _played_out(report: Report, rules: Rules, key: str) -> None:
    against = usual_opposition(rules, key)
    table = sweep(
        key,
        score=charted_scores(rules),
        helper_count=range(rules.most_helpers(key, MOST_HELPERS) + 1),
        play_out=True,
        rules=rules,
        **against,
    )
    if rules.actions[key].repeats:
        if "opponent" in against:
            opposition = f"against score {against['opponent']}"
        else:
            opposition = f"at difficulty {table['difficulty'][0]}"
        _risk_chart(report, rules, key, table, opposition)
        report.text(f"Played out alone, {opposition}:")
        _alone_table(report, rules, key, table)
    report.data(table, f"{key} played out")


def _risk_chart(
    report: Report, rules: Rules, key: str, table: pd.DataFrame, opposition: str
) -> None:
    action = rules.actions[key]
    if not action.effect_names or len(report.charts) >= CHARTS_UP_TO_HERE:
        return
    # The last effect is that of the worst result, which is what a player fears.
    effect = action.effect_names[-1]
    if not action.happens_once(effect):
        return
    text = rules.effects[effect].text if effect in rules.effects else ""
    report.draw(
        plots.curves,
        table,
        by="helper_count" if rules.most_helpers(key, MOST_HELPERS) else None,
        metric=effect,
        title=f"{rules.title(key)}, played out {opposition}: {spoken(effect)}",
        how=f"The chance of this, played out: {text or spoken(effect)}.",
    )


def _alone_table(report: Report, rules: Rules, key: str, table: pd.DataFrame) -> None:
    action = rules.actions[key]
    is_alone = table["helper_count"] == 0
    is_legal = table["score"].isin(legal_steps(rules))
    columns = ["score", "succeeded", "attempts"]
    if action.frames:
        columns.append("frames")
    columns += action.effect_names
    report.table(table[is_alone & is_legal], f"{key} alone", columns=columns)
