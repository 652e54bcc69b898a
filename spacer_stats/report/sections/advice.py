"""Sections that advise: on help, builds, difficulties, and who should do what."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from ... import plots
from ...advice import builds as building, help as helping, inverse
from ...advice.best_team import best_team, team_count
from ...base.errors import NotAllowedError, SpacerError
from ...base.words import counted, percent
from ...questions.table import provenance, table_of
from ...rules import Character, Rules, RulesLike, load_rules
from ...scenes.scene import Scene
from ...sweeps import typical
from ..document import Report
from .sheets import sheets

TEAMS_TRIED = 6000
MOST_RUNGS = 22
BEST_BUILDS = 5


def help_value(report: Report, rules: RulesLike = None) -> None:
    """Add what a helper is worth, and the difficulties at which help pays.

    Args:
        report: The `Report` to add to.
        rules: A shipped rule set's name, a file or `Rules`. None is the default rules.

    Returns:
        Nothing.

    Example:
        >>> import spacer_stats as ss
        >>> report = ss.Report("My game", trials=1000, seed=1)
        >>> ss.report.sections.help_value(report)
        >>> list(report.tables)
        ['break-even.csv', 'gain-from-help.csv', 'together-or-apart.csv']
    """
    rules = load_rules(rules)
    check = typical.plain_check(rules)
    able = rules.helper_scores(check, typical.charted_scores(rules))
    if not able:
        return
    if len(rules.difficulties) == 1:
        _help_at_one_difficulty(report, rules, able)
    else:
        _help_by_difficulty(report, rules, able)


def _help_at_one_difficulty(report: Report, rules: Rules, able: Sequence[int]) -> None:
    score = typical.trained_score(rules)
    gains = helping.help_value(
        typical.plain_check(rules),
        score,
        helper_score=able,
        difficulty=typical.usual_difficulty(rules),
        rules=rules,
    )
    report.heading("When help pays")
    report.text(f"What one helper does for a primary with score {score}.")
    columns = ["helper_score", "difficulty", "alone", "assisted", "gain"]
    report.table(gains, "gain from help", columns=columns)


def _help_by_difficulty(report: Report, rules: Rules, able: Sequence[int]) -> None:
    check = typical.plain_check(rules)
    score = typical.trained_score(rules)
    team = [typical.usual_helper(rules, check)] * rules.most_helpers(check, 2)
    gains = helping.help_value(check, score, helper_score=able, rules=rules)
    evens = helping.break_even(check, score, helper_score=able, rules=rules)
    apart = helping.together_or_apart(check, score, team, rules=rules)

    report.heading("When help pays")
    report.text(
        f"What one helper does for a primary with score {score}, "
        "by the helper's own score."
    )
    report.draw(
        plots.heat_map,
        gains,
        title=f"What one helper adds to score {score}",
        how="Dark blue is where the helper raises the chance. "
        "Orange is where they lower it.",
    )
    report.draw(
        plots.curves,
        apart,
        x="difficulty",
        metric=["together", "apart", "alone"],
        title=f"Together or apart: score {score} and {counted(len(team), 'helper')}",
        how="Together is one assisted check. "
        "Apart is one try each, where any success will do.",
    )
    report.text("The difficulties at which each helper pays, and hurts:")
    has_new_roll = evens["helper_roll"] != evens["helper_roll"].shift()
    columns = ["helper_score", "verdict", "worst_loss", "best_gain"]
    report.table(evens[has_new_roll], "break even", columns=columns)
    report.data(gains, "gain from help")
    report.data(apart, "together or apart")


def builds(report: Report, rules: RulesLike = None) -> None:
    """Add the best ways for a new character to spend the creation points.

    Args:
        report: The `Report` to add to.
        rules: A shipped rule set's name, a file or `Rules`. None is the default rules.

    Returns:
        Nothing.

    Example:
        >>> import spacer_stats as ss
        >>> report = ss.Report("My game", trials=1000, seed=1)
        >>> ss.report.sections.builds(report)
        >>> list(report.tables)
        ['best-builds.csv', 'builds.csv']
    """
    rules = load_rules(rules)
    if not rules.creation:
        return
    report.heading("Builds")
    try:
        table = building.builds(rules=rules)
    except SpacerError as error:
        report.text(f"The builds cannot be ranked. {error}")
        return
    best = table["rating"].iloc[0]
    worst = table["rating"].iloc[-1]
    report.text(
        f"A new character can spend all the points in {counted(len(table), 'way')}. "
        "A build's rating is its chance at difficulty "
        f"{typical.usual_difficulty(rules)}, averaged over the statistics. "
        f"The best rate {percent(best)} and the worst {percent(worst)}."
    )

    # With equal weights, swapping two scores changes nothing. So the build whose
    # scores never rise from one statistic to the next stands for all its orders.
    statistics = list(rules.statistics)
    rises = table[statistics].diff(axis=1).fillna(0)
    spreads = table[(rises <= 0).all(axis=1)]
    top = spreads.head(BEST_BUILDS)
    scores = [", ".join(map(str, row)) for row in top[statistics].to_numpy()]
    best_few = pd.DataFrame({"scores": scores, "rating": top["rating"].to_numpy()})
    report.text(
        "The best spreads of scores. Any other order of the same scores rates the same."
    )
    report.table(best_few, "best builds", chances=["rating"])
    report.data(spreads, "builds")


def ladder(report: Report, rules: RulesLike = None) -> None:
    """Add the difficulty for a GM to set, for each score and each wanted chance.

    Args:
        report: The `Report` to add to.
        rules: A shipped rule set's name, a file or `Rules`. None is the default rules.

    Returns:
        Nothing.

    Example:
        >>> import spacer_stats as ss
        >>> report = ss.Report("My game", trials=1000, seed=1)
        >>> ss.report.sections.ladder(report, "deadstar")
        >>> list(report.tables)
        ['ladder-by-score.csv', 'ladder.csv']
    """
    rules = load_rules(rules)
    if len(rules.difficulties) == 1:  # the GM has nothing to set
        return
    scores = typical.spread_out(rules.first_scores, MOST_RUNGS)
    table = inverse.ladder(typical.plain_check(rules), score=scores, rules=rules)
    # The score below rolls alike only if no modifier was left out.
    nearest = ", or the nearest below it," if scores == rules.first_scores else ""
    report.heading("The GM's difficulty ladder")
    report.text(
        f"Pick the character's score{nearest} and the chance that you want at least. "
        "Set that difficulty."
    )
    rungs = table.pivot(index="score", columns="wanted", values="difficulty")
    rungs = rungs.iloc[:, ::-1].astype("Int64")  # the likeliest first
    report.table(rungs.rename(columns=percent), "ladder by score")
    report.data(table, "ladder")


class _CrewRow(NamedTuple):
    """The best team for one action. The fields are the table's columns."""

    action: str
    against: str
    lead: str
    helped_by: tuple[str, ...]
    success: float
    lead_alone: float
    best_alone: str
    their_chance: float


def crew(
    report: Report,
    party: Sequence[Character],
    rules: RulesLike = None,
    scenes: Sequence[Scene] = (),
) -> None:
    """Add who in a party should lead each action, and who should help.

    Args:
        report: The `Report` to add to.
        party: The characters, as `load_party` gives them.
        rules: A shipped rule set's name, a file or `Rules`. None is the default rules.
        scenes: Loaded scenes. The party's sheets show the tracks that these use.

    Returns:
        Nothing.

    Example:
        >>> import spacer_stats as ss
        >>> party = [ss.Character("Vex", strength=16), ss.Character("Pim")]
        >>> report = ss.Report("My game", trials=1000, seed=1)
        >>> ss.report.sections.crew(report, party)
        >>> list(report.tables)
        ['crew.csv', 'coverage.csv', 'party-in-brief.csv', 'party.csv']
    """
    rules = load_rules(rules)
    _best_teams(report, party, rules)
    covered = building.coverage(party, rules=rules)
    report.text("The crew's best at each statistic, the weakest spot first:")
    report.table(covered, "coverage", columns=["check", "best", "success"])
    sheets(report, party, rules, scenes)


def _most_helpers_tried(party_size: int) -> int:
    """Everyone else, unless that makes too many teams."""
    others = party_size - 1
    most = others
    while most and party_size * team_count(others, most) > TEAMS_TRIED:
        most -= 1
    return most


def _best_teams(report: Report, party: Sequence[Character], rules: Rules) -> None:
    most = _most_helpers_tried(len(party))
    rows = []
    left_out = []
    for key in rules.actions or rules.statistics:
        against = typical.usual_opposition(rules, key)
        helpers = rules.most_helpers(key, most)
        try:
            # With None for the lead, everyone is tried in that place.
            teams = best_team(
                key, None, party, max_helpers=helpers, rules=rules, **against
            )
        except NotAllowedError as error:
            left_out.append(str(error))
            continue
        rows.append(_crew_row(rules.title(key), teams, against.get("opponent")))
        cannot_help = teams["cannot_help"].iloc[0]
        if cannot_help:
            left_out.append(cannot_help)

    report.heading("The crew")
    limit = f", with up to {counted(most, 'helper')}" if most < len(party) - 1 else ""
    report.text(
        "For each action, the lead and helpers with the best chance on the first "
        f"attempt{limit}. Then that lead's chance without help, and who would do best "
        "without help."
    )
    columns = list(_CrewRow._fields)
    found = pd.DataFrame(rows, columns=columns)
    table = table_of([], {name: found[name] for name in columns}, provenance(rules))
    chances = ["success", "lead_alone", "their_chance"]
    report.table(table, "crew", columns=columns, chances=chances)
    if left_out:
        report.text("Left out:").bullets(list(dict.fromkeys(left_out)))


def _crew_row(title: str, teams: pd.DataFrame, opponent: int | None) -> _CrewRow:
    """`teams` has the best first."""
    best = teams.iloc[0]
    unhelped = teams[teams["helper_count"] == 0]
    best_alone = unhelped.iloc[0]
    lead_alone = unhelped[unhelped["primary"] == best["primary"]].iloc[0]
    return _CrewRow(
        action=title,
        against=str(best["difficulty"]) if opponent is None else f"score {opponent}",
        lead=best["primary"],
        helped_by=best["helpers"],
        success=best["success"],
        lead_alone=lead_alone["success"],
        best_alone=best_alone["primary"],
        their_chance=best_alone["success"],
    )
