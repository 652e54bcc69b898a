from itertools import combinations, product

import pytest
from pytest import approx

import spacer_stats as ss
from spacer_stats import Character
from tests import oracle

CREW = ss.load_party(oracle.ROOT / "reports/crew.csv")


def chance(score, helpers, difficulty):
    return oracle.success(oracle.team(score, helpers, difficulty))


def test_the_gain_from_help():
    table = ss.help_value("strength", 16, helper_score=[8, 10], difficulty=10)
    assert table["gain"].tolist() == approx([0.65203125 - 0.775, 0.74875 - 0.775])
    assert len(ss.help_value("lift", 14)) == 600


def test_break_even():
    for row in ss.break_even("strength", 14, helper_score=[1, 10, 20]).itertuples():
        hurts = [d for d in range(1, 50) if chance(14, [row.helper_score], d) < chance(14, [], d)]
        assert row.break_even == max(hurts) + 1
    for changes, verdict in [
        ({"mode": "best"}, "never hurts"),
        ({"difficulty_per_helper": 40}, "never pays"),
    ]:
        rules = ss.load_rules("spacer", {"assistance": changes})
        assert set(ss.break_even("cool", 14, rules=rules)["verdict"]) == {verdict}


def test_together_or_apart():
    table = ss.together_or_apart("strength", 16, [14, 12], difficulty=[15, 28])
    assert (table["together"][0], table["apart"][0]) == approx((0.7553203125, 1 - 0.475 * 0.525 * 0.575))
    assert table["better"].tolist() == ["apart", "together"]


def test_all_teams_agree_with_icepool():
    table = ss.all_teams("strength", difficulty=[5, 20])
    assert len(table) == len(table.drop_duplicates(["score", "helpers", "difficulty"])) == 2 * 15_015
    for row in table.sample(25, random_state=1).itertuples():
        expected = oracle.chances(oracle.team(row.score, map(int, row.helpers.split(", ")), row.difficulty))
        assert (row.critical_failure, row.success, row.critical_success) == approx(
            (expected[0], sum(expected[2:]), expected[3])
        )


@pytest.mark.parametrize(
    ("action", "asked"),
    [
        ("pull_up", {"difficulty": 15, "conditions": "overencumbered"}),
        ("protect_ally", {"opponent": 12, "bonus": "d4"}),
        ("strength", {"difficulty": 3, "rules": "new_era"}),
        ("lift", {"difficulty": 15, "trials": 500, "seed": 1}),
        ("brace", {"rules": ss.load_rules("spacer", {"assistance.mode": "majority"})}),
    ],
)
def test_all_teams_give_what_odds_gives(action, asked):
    for row in ss.all_teams(action, max_helpers=2, score=[8, 20], **asked).iloc[::3].itertuples():
        one = ss.odds(action, row.score, helpers=row.helpers.split(", ") if row.helper_count else [], **asked)
        assert (row.success, row.critical_failure) == approx((one.success, one.critical_failure))


@pytest.mark.parametrize(
    ("difficulty", "helpers", "success"),
    [(5, (), 0.9625), (15, (14, 12), 0.7553), (20, (14, 12, 10), 0.5961)],
)
def test_best_team(difficulty, helpers, success):
    table = ss.best_team("strength", 16, [14, 12, 10, 8, 8], difficulty=difficulty)
    assert (len(table), table["helpers"][0], table["success"][0]) == (32, helpers, approx(success, abs=5e-5))
    assert table["success"].round(12).is_monotonic_decreasing


def test_best_team_chooses_a_lead_and_names_who_cannot_help():
    table = ss.best_team("lift", None, CREW, difficulty=15)
    assert len(table) == 4 * 2**3
    assert (table["primary"][0], table["helpers"][0]) == (CREW[0], CREW[1:3])
    assert "Sable cannot help with Lift while overencumbered" in table["cannot_help"][0]
    assert all(CREW[0] not in team for team in ss.best_team("lift", CREW[0], CREW, difficulty=15)["helpers"])
    assert "takes no help" in ss.best_team("draw", 14, [12], difficulty=15)["cannot_help"].item()
    with pytest.raises(ss.SpacerError, match="Too many teams"):
        ss.best_team("lift", 14, [12] * 40, difficulty=15)


def test_best_team_by_a_played_out_figure():
    assert ss.best_team("pull_up", 16, [10, 8], difficulty=10, by="fell")["fell"].is_monotonic_increasing
    assert ss.best_team("lift", 16, [10, 8], difficulty=10, by="frames_carried")[
        "frames_carried"
    ].is_monotonic_decreasing


def test_the_inverse():
    # Score 10 has exactly 65% at difficulty 8, and rounding error must not lose that.
    assert [ss.difficulty_for("cool", 10, success=each) for each in (0.65, "66%", 1, 0.05)] == [8, 7, 1, 20]
    assert ss.difficulty_for("cool", 16, 0.755, helpers=[14, 12]) == 15
    assert ss.difficulty_for("strength", 30, 1, rules="new_era") == 8
    assert ss.score_for("cool", 0.475, difficulty=15) == 14
    for row in ss.ladder("cool", score=[1, 14]).itertuples():
        assert chance(row.score, [], row.difficulty) >= row.wanted > chance(row.score, [], row.difficulty + 1)


def test_the_inverse_where_there_is_no_answer():
    automatic = ss.load_rules("spacer", {"criticals.naturals": "automatic"})
    for success, message in [
        (0.99, "No difficulty.*95%"),
        (0.05, "Every difficulty"),
        (65, 'write 0.65 or "65%"'),
    ]:
        with pytest.raises(ss.SpacerError, match=message):
            ss.difficulty_for("cool", 10, success, rules=automatic)
    with pytest.raises(ss.SpacerError, match=r"the best is 62\.5%"):
        ss.score_for("cool", 0.9, difficulty=15)


def test_builds():
    table = ss.builds({"lift": 2, ("cool", 10): 1})
    scores = table.iloc[:, :6]
    assert len(scores.drop_duplicates()) == len(table) == 5852
    assert scores.sum(axis=1).eq(60).all()
    assert (table["strength"][0], table["cool"][0]) == (16, 12)
    assert table["rating"][0] == approx((2 * chance(16, [], 15) + chance(12, [], 10)) / 3)
    with pytest.raises(ss.SpacerError, match="Weights"):
        ss.builds({"lift": -1})


def test_later_builds_are_those_that_levelling_reaches():
    changes = {"creation": {"points": 4, "highest_score": 10, "highest_levelled_score": 12}}
    rules = ss.load_rules("deadstar", changes | {"remove": ["statistics.cool", "statistics.reflex"]})
    reached = {scores for scores in product(range(8, 11), repeat=4) if sum(scores) == 36}
    for level in range(2, 6):
        raised = {
            tuple(score + (place in pick) for place, score in enumerate(each))
            for each in reached
            for pick in combinations(range(4), 2)
        }
        reached = {scores for scores in raised if max(scores) <= 12}
        assert set(map(tuple, ss.builds(level=level, rules=rules).iloc[:, :4].to_numpy())) == reached
        spent = [scores for scores in product(range(8, 14), repeat=4) if sum(scores) == 34 + 2 * level]
        assert {
            each
            for each in spent
            if Character(**dict(zip(rules.statistics, each, strict=True))).is_legal(level, rules)
        } == reached


def test_coverage():
    table = ss.coverage(CREW)
    assert (table["check"][0], table["success"][0]) == ("endurance at 15", approx(0.3))
    assert table["party_rating"][0] == approx(
        sum(chance(best, [], 15) for best in (16, 14, 12, 16, 10, 12)) / 6
    )
    assert len(ss.coverage(ss.builds().head(3), ["lift", "protect_ally"])) == 2


def test_the_level_path_beats_every_other():
    start, weights = (
        Character("Vex", strength=16, cool=11, reflex=9),
        {"strength": 4, "cool": 2, "reflex": 1, "aptitude": 3},
    )
    by_score = {score: chance(score, [], 15) for score in range(8, 19)}

    def best(scores, levels):
        here = sum(weight * by_score[scores[name]] for name, weight in weights.items()) / 10
        if not levels:
            return round(here, 9), here
        picks = [pick for pick in combinations(scores, 2) if all(scores[name] < 18 for name in pick)]
        last, total = max(
            best(scores | {name: scores[name] + 1 for name in pick}, levels - 1) for pick in picks
        )
        return last, total + here

    path = ss.level_path(start, 4, weights)
    assert (path["rating"].iloc[-1], path["rating"].sum()) == approx(best(start.sheet(), 3))
    for raises in path["raises"][1:]:
        start = start.level_up(*raises.split(", "))
    assert start.sheet() == path.iloc[-1][list(start.sheet())].to_dict()
