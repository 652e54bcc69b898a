"""The shipped rule sets and examples that are not our own game."""

import re

import icepool
import pytest
from icepool import d
from pytest import approx

import spacer_stats as ss
from tests import oracle

THREE_BANDS, STEP_DICE = (oracle.ROOT / f"reports/{name}.toml" for name in ("three_bands", "step_dice"))
ASH = ss.Character("Ash", dexterity=16, stealth=3)


@pytest.mark.parametrize("game", ["srd5", "pf2"])
def test_a_modifier_is_half_the_score_above_ten(game):
    table = ss.sweep("wisdom", difficulty=13, rules=game)
    assert table["success"].tolist() == approx([(8 + (score - 10) // 2) / 20 for score in range(1, 31)])


def test_srd5_has_help_a_group_check_and_criticals_on_attacks_alone():
    helped = ss.odds("stealth", ASH, helpers=[8, 8], difficulty="medium", rules="srd5")
    assert (helped.success, helped.critical_success, helped.critical_failure) == approx((1 - 0.4**2, 0, 0))
    group = ss.odds("group_check", 10, helpers=[10] * 3, difficulty=11, rules="srd5")
    assert group.success == approx(11 / 16)
    hard, easy = (ss.odds("attack", ASH, difficulty=each, rules="srd5") for each in (40, 1))
    assert (hard.success, hard.critical_success, easy.success) == approx((0.05, 0.05, 0.95))


def test_aid_in_pf2_does_not_stack():
    aid = oracle.degrees(2, 15, naturals="step").map({0: -1, 1: 0, 2: 1, 3: 2})
    both = icepool.map(lambda first, second: max(0, first, second) + min(0, first, second), aid, aid)
    found = ss.odds("stealth", ASH, helpers=[14, 14], difficulty="expert", rules="pf2").degrees
    assert list(found.values()) == approx(oracle.chances(oracle.degrees(both + 6, 20, naturals="step")))


@pytest.mark.parametrize("score", [-1, 0, 3])
def test_three_named_bands(score):
    total, move = 2 @ d(6) + score, ss.odds("wits", score, difficulty="move", rules=THREE_BANDS)
    assert (move.failure, move.critical_success) == approx(
        (float(total.probability("<=", 6)), float(total.probability(">=", 10)))
    )
    assert all(title in str(move).lower() for title in ("full success", "mixed success", "miss"))
    with pytest.raises(ss.NotAllowedError, match="below the table"):
        ss.odds("wits", ss.Character("Out", heart=-2), difficulty=7, rules=THREE_BANDS)


@pytest.mark.parametrize("advantage", [False, True])
def test_with_no_base_die_the_modifier_is_the_whole_roll(advantage):
    total = icepool.highest(d(8).explode(depth=6), d(6).explode(depth=6)).highest(1 + advantage, 1)
    right = [float(total.probability(">=", each)) for each in (4, 8)]
    for trials, tolerance in ((None, 1e-9), (100_000, 0.007)):
        found = ss.odds("might", 8, difficulty=4, advantage=advantage, rules=STEP_DICE, trials=trials, seed=1)
        assert [found.success, found.critical_success] == approx(right, abs=tolerance)


@pytest.mark.parametrize(
    ("rules", "lacks"),
    [
        (THREE_BANDS, "d20|natural |critical failure|builds"),
        (STEP_DICE, "d20|natural|critical failure|helper"),
    ],
    ids=["three_bands", "step_dice"],
)
def test_a_report_speaks_only_of_what_the_game_has(command, tmp_path, rules, lacks):
    assert command("report --trials 100 --out page", rules)[0] == 0
    page = (tmp_path / "page/index.html").read_text("utf-8")
    words = re.sub(r"<style.*?</style>|<script.*?</script>|<[^>]*>", " ", page, flags=re.DOTALL)
    assert re.findall(f".{{0,60}}(?:{lacks}|spacer[^_-]|strength).{{0,60}}", words, re.IGNORECASE) == []


def test_a_pf2_opponent_is_ten_plus_their_modifier():
    asked = {"opponent": 10, "rules": "pf2"}
    assert ss.odds("stealth", 18, **asked).success == approx(0.75)
    assert ss.odds("stealth", 18, trials=20_000, seed=1, **asked).success == approx(0.75, abs=0.01)
    assert set(ss.roll("stealth", 18, trials=50, seed=1, **asked)["needed"]) == {10}
    guard = ss.Character("Guard", wisdom=16, perception=4)
    opposed = ss.odds(
        "stealth", ASH, helpers=[14], opponent=guard, opponent_statistic="perception", rules="pf2"
    )
    assert opposed.degrees == approx(
        ss.odds("stealth", ASH, helpers=[14], difficulty=17, rules="pf2").degrees
    )
    assert "Guard (opponent) has 10 +7 for perception, in place of a roll" in opposed.explain()
    assert not re.search("opponent('s)? roll", opposed.explain())


def test_how_an_opponent_rolls_shows_in_a_comparison_but_fails_no_suite_without_one(write):
    rolling = ss.load_rules("pf2", {"remove": "opponent_base"})
    result = ss.compare(rolling, "pf2")
    assert "now: An opponent has 10 plus their modifier" in str(result)
    assert set(result.shifts["opponent"]) == {"10"}
    suite = write("suite.toml", 'watch = [{ action = "stealth", score = 14, difficulty = 15 }]')
    ss.balance.update(suite, rolling)
    assert ss.balance.check(suite, "pf2").passed


@pytest.mark.parametrize(("game", "save"), [("srd5", "wisdom_save"), ("pf2", "will")])
def test_a_saving_throw_takes_no_help_but_a_group_may_each_roll_one(game, save):
    rules = ss.load_rules(game, {"actions.resist.check": save})
    for action in (save, "resist"):
        with pytest.raises(ss.NotAllowedError, match="it takes no help"):
            ss.odds(action, 10, helpers=[10], difficulty=11, rules=rules)
    group = ss.load_rules(rules, {"actions.resist.assistance.mode": "all"})
    assert ss.odds("resist", 10, helpers=[10], difficulty=11, rules=group).success == approx(0.25)


def test_a_baseline_of_unhelped_saves_outlasts_their_taking_no_help(write):
    helped = ss.load_rules("srd5", {"remove": "checks.wisdom_save.takes_help"})
    suite = write("suite.toml", 'watch = [{ action = "wisdom_save", score = 14, difficulty = 15 }]')
    ss.balance.update(suite, helped)
    assert ss.balance.check(suite, "srd5").passed
    assert "can no longer help with Wisdom save" in str(ss.compare(helped, "srd5"))


@pytest.mark.parametrize("path", ["spacer_stats/rules/shipped/srd5.toml", "docs/reference/rules.md"])
def test_the_srd_is_attributed_in_the_words_of_its_licence_page(path):
    text = re.sub(r"\s+[#>]?\s*", " ", (oracle.ROOT / path).read_text("utf-8"))
    assert (
        "This work includes material taken from the System Reference Document 5.1 (“SRD 5.1”) by Wizards of "
        "the Coast LLC and available at https://dnd.wizards.com/resources/systems-reference-document. The "
        "SRD 5.1 is licensed under the Creative Commons Attribution 4.0 International License available at "
        "https://creativecommons.org/licenses/by/4.0/legalcode."
    ) in text
    assert text.count("Wizards") == 1
