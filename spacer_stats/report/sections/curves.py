"""The success and crit curves."""

import pandas as pd

from ... import plots
from ...base.words import counted, percent, spoken
from ...checks.description import check_words
from ...checks.modes import help_in
from ...checks.rulings import crit_reading, criticals_ruling
from ...plots.panels import metric_of
from ...questions.odds import odds
from ...rules import Rules, RulesLike, load_rules
from ...rules.loading import criticals_of, shipped_names
from ...sweeps.sweep import sweep
from ...sweeps.typical import (
    charted_scores,
    difficulty_range,
    plain_check,
    trained_score,
    usual_difficulties,
    usual_difficulty,
    usual_helper,
)
from ..document import Report

MOST_HELPERS = 5
HELPERS_IN_THE_LEAD = 2
HOW_TO_READ = {
    "success": "Find a score along the bottom and go up to a line: the chance to "
    "succeed at difficulty {difficulty}.",
    "critical_success": "How often a roll at difficulty {difficulty} is a {degree}. "
    "These are successes too.",
    "critical_failure": "How often a roll at difficulty {difficulty} is a {degree}. "
    "Lower is safer.",
}


def curves(report: Report, rules: RulesLike = None) -> None:
    """Add charts of success and criticals, by score and by the number of helpers.

    They set rolled figures, from the report's trials and seed, beside exact ones.

    Args:
        report: The `Report` to add to.
        rules: A shipped rule set's name, a file or `Rules`. None is the default rules.

    Returns:
        Nothing.

    Example:
        >>> import spacer_stats as ss
        >>> report = ss.Report("My game", trials=1000, seed=1)
        >>> ss.report.sections.curves(report, "deadstar")
        >>> "curves.csv" in report.tables
        True
    """
    rules = load_rules(rules)
    equals = first_curves(report, rules)
    more_curves(report, rules, equals, level=2)


def first_curves(report: Report, rules: Rules, worst: str = "") -> pd.DataFrame:
    """Success and criticals at the usual difficulty. It gives the table behind them.

    `worst` is a sentence on what is wrong.
    """
    has_criticals = rules.critical_degrees and not rules.degrees
    report.heading("Success and crit curves" if has_criticals else "Success curves")
    equals = _sampled(report, rules, helper_score=None)
    report.lead(" ".join([_what_a_check_is(rules), _a_trained_score(rules), worst]))
    for metric in ["success", *rules.critical_degrees]:
        _chart(report, rules, equals, metric, usual_difficulty(rules))
    report.text(f"{help_in(rules).rule} {criticals_ruling(rules)}")
    charted = len(charted_scores(rules))
    if charted < len(rules.scores):
        report.text(
            f"The charts and tables of this report show {charted} of the "
            f"{len(rules.scores):,} scores."
        )
    return equals


def _what_a_check_is(rules: Rules) -> str:
    return f"A check rolls {check_words(rules)}, against a difficulty."


def _a_trained_score(rules: Rules) -> str:
    check = plain_check(rules)
    score = trained_score(rules)
    difficulty = usual_difficulty(rules)

    def chance(helpers: int) -> str:
        found = odds(
            check, score, helpers=[score] * helpers, difficulty=difficulty, rules=rules
        )
        return percent(found.success, 1)

    words = f"At difficulty {difficulty}, a score of {score} succeeds "
    words += f"{chance(0)} of the time"
    helpers = rules.most_helpers(check, HELPERS_IN_THE_LEAD)
    if helpers and rules.helper_scores(check, [score]):
        words += (
            f" alone, and {chance(helpers)} with {counted(helpers, 'equal helper')}"
        )
    return f"{words}."


def more_curves(
    report: Report, rules: Rules, equals: pd.DataFrame, level: int = 1
) -> None:
    """`equals` is what `first_curves` gave."""
    check = plain_check(rules)
    usual = usual_difficulty(rules)
    report.heading("More curves", level)
    for difficulty in equals["difficulty"].unique():
        if difficulty != usual:
            _chart(report, rules, equals, "success", difficulty)
    tables = [equals]
    if rules.most_helpers(check):
        helper_score = usual_helper(rules, check)
        helped = _sampled(report, rules, helper_score)
        tables.append(helped)
        _chart(report, rules, helped, "success", usual, helper_score)
    _other_views(report, rules, equals[equals["difficulty"] == usual])
    report.data(pd.concat(tables, ignore_index=True), "curves")


def _sampled(report: Report, rules: Rules, helper_score: int | None) -> pd.DataFrame:
    """With no `helper_score`, the helpers are as good as the primary."""
    check = plain_check(rules)
    has_one = len(rules.difficulties) == 1
    return sweep(
        check,
        score=charted_scores(rules),
        helper_count=range(rules.most_helpers(check, MOST_HELPERS) + 1),
        helper_score=helper_score,
        difficulty=[usual_difficulty(rules)] if has_one else usual_difficulties(rules),
        rules=rules,
        **report.sampling,
    )


def _chart(
    report: Report,
    rules: Rules,
    table: pd.DataFrame,
    metric: str,
    difficulty: int,
    helper_score: int | None = None,
) -> None:
    title = f"{metric_of(table, metric).title} at difficulty {difficulty}"
    if helper_score is not None:
        title += f", helpers of score {helper_score}"
    degree = rules.degree_title(metric)
    report.draw(
        plots.curves,
        table[table["difficulty"] == difficulty],
        by="helper_count" if table["helper_count"].any() else None,
        metric=metric,
        title=title,
        how=HOW_TO_READ[metric].format(difficulty=difficulty, degree=degree),
    )


def _other_views(report: Report, rules: Rules, usual: pd.DataFrame) -> None:
    """`usual` has the rows at the usual difficulty."""
    report.draw(
        plots.bands,
        usual[usual["helper_count"] == 0],
        title=f"How rolls turn out, alone at difficulty {usual_difficulty(rules)}",
        how="Each column is one score, split into how its rolls turn out, "
        "the best at the bottom.",
    )
    sibling = _sibling_with_other_criticals(rules)
    if sibling:
        _two_readings(report, rules, sibling, usual)
    if len(rules.difficulties) != 1:
        wide = sweep(
            plain_check(rules),
            score=charted_scores(rules),
            difficulty=difficulty_range(rules),
            rules=rules,
            **report.sampling,
        )
        report.data(wide, "by difficulty")


def _sibling_with_other_criticals(rules: Rules) -> Rules | None:
    """A shipped game of the same family and die that reads its criticals otherwise."""
    # A game of the designer's own has nothing to do with those that we ship.
    if not rules.origin or not rules.critical_degrees:
        return None
    for name in reversed(shipped_names()):
        shipped = load_rules(name)
        if (
            shipped.critical_degrees
            and shipped.origin == rules.origin
            and shipped.base_die == rules.base_die
            and crit_reading(shipped) != crit_reading(rules)
        ):
            return shipped
    return None


def _two_readings(
    report: Report, rules: Rules, sibling: Rules, usual: pd.DataFrame
) -> None:
    """These rules with the sibling's criticals, which move the crit curves so much."""
    game = spoken(sibling.name).title()
    reread = load_rules(rules, criticals_of(sibling))
    score = trained_score(rules)
    difficulty = usual_difficulty(rules)
    readings = sweep(
        plain_check(rules),
        score=score,
        helper_count=usual[usual["score"] == score]["helper_count"],
        difficulty=difficulty,
        rules=[rules.renamed("these rules"), reread.renamed(f"{game}'s criticals")],
    )
    metric = rules.critical_degrees[0]
    subject = metric_of(readings, metric).title
    report.draw(
        plots.curves,
        readings,
        x="helper_count",
        by="rules",
        metric=metric,
        title=f"{subject} under two readings: score {score}, difficulty {difficulty}",
        how=f"The same rolls, read as {game} reads them. {criticals_ruling(reread)}",
    )
    report.data(readings, "crit readings")
