import re
from functools import cache

import pytest
from hypothesis import given, settings
from pytest import approx

import spacer_stats as ss
from tests.oracle import ROOT
from tests.strategies import SHIPPED, rule_sets

RANKS = ["high", "medium", "low"]
mends_of = cache(ss.mend)


def listed(rules):
    return {(row.kind, row.subject): row for row in ss.findings(rules).itertuples()}


def assert_mends(rules, table):
    before = listed(rules)
    for row in table.itertuples():
        after = listed(ss.load_rules(rules, row.settings))
        assert (row.kind, row.subject) in before.keys() - after.keys(), row.change
        for key, each in after.items():
            is_new = key not in before or RANKS.index(each.severity) < RANKS.index(before[key].severity)
            assert not is_new or each.finding in row.brings
        told = re.findall(
            r"\((?:high|medium|low)\) (.*?)(?= \((?:high|medium|low)\)|$)",
            f"{row.brings} {row.worsens}".strip(),
        )
        assert {each.strip() for each in told} <= {each.finding for each in after.values()}
        assert 0 <= row.disturbance <= row.largest_shift <= 1
        # A number that a sentence gives is one that the settings hold.
        if len(row.settings) == 1 and type(value := next(iter(row.settings.values()))) is int and value:
            assert str(abs(value)) in row.change
    for _, rows in table.groupby(["kind", "subject"]):
        serious = "|".join(rf"\({each}\)" for each in RANKS[: RANKS.index(rows["severity"].iloc[0]) + 1])
        order = list(
            zip(
                rows["brings"].str.contains(serious),
                rows["last_resort"],
                rows["disturbance"].round(12),
                strict=True,
            )
        )
        assert order == sorted(order)


@pytest.mark.parametrize("name", SHIPPED)
def test_every_serious_finding_of_a_shipped_rule_set_has_a_mend_that_switches_nothing_off(name):
    table = mends_of(name)
    assert_mends(name, table)
    mended = {(row.kind, row.subject) for row in table.itertuples() if not row.last_resort}
    assert {key for key, row in listed(name).items() if row.severity != "low"} <= mended


@settings(max_examples=4)
@given(rule_sets())
def test_a_mend_removes_its_finding(rules):
    table = ss.mend(rules)
    assert len(table)
    assert_mends(rules, table)


def test_a_typo_is_taken_back_and_its_disturbance_is_the_change_in_the_odds(tmp_path):
    typo = ss.load_rules("srd5", {"modifiers.14": 0})
    table = ss.mend(typo, out=tmp_path / "mended.toml")
    row = table[table["settings"] == {"modifiers.14": 2}].iloc[0]
    # With help, which is advantage, at difficulties 20, 15 and 10: both rolls miss less often.
    assert row["largest_shift"] == approx(max((1 - p / 20) ** 2 - (0.9 - p / 20) ** 2 for p in (1, 6, 11)))
    assert ss.load_rules(tmp_path / "mended.toml").changes_from(ss.load_rules("srd5")) == []


def test_no_mend_takes_away_a_games_only_dice():
    assert ss.mend(ROOT / "reports/step_dice.toml").empty


def test_a_suite_rules_out_mends(write):
    target = 'action = "strength"\nscore = 10\nhelper_score = 10\ndifficulty = 15\nat_most = 0.4'
    suite = write("suite.toml", f"rules = 'pf2'\n[[targets]]\n{target}")
    table = ss.mend(suite=suite)
    assert 0 < len(table) < len(mends_of("pf2"))
    assert all(ss.balance.check(suite, ss.load_rules("pf2", each)) for each in table["settings"])


@pytest.mark.parametrize(
    "house", ['extends = "spacer"\nname = "a\\n[b]"', 'extends = "pf2"\nmodifiers.14 = -1']
)
def test_one_house_rule_mends_what_it_says(command, write, tmp_path, house):
    write("mine/house.toml", house)
    code, out, _ = command("mend mine/house.toml --out other/mended.toml")
    text, left = (tmp_path / "other/mended.toml").read_text("utf-8"), listed("other/mended.toml")
    assert (code, 'extends = "../mine/house.toml"' in text) == (0, True)
    assert {each.severity for each in left.values()} == {"low"}
    assert f"removes {len(listed('mine/house.toml').keys() - left.keys())} finding" in out
    closing = " ".join(text.split("Checked as a whole")[1].replace("#", "").split())
    assert closing.count("(low)") == len(left) and all(each.finding in closing for each in left.values())
    assert "already there" in command("mend mine/house.toml --out mine/house.toml")[2]


def test_a_game_of_its_own_is_written_whole(tmp_path):
    rules = ss.load_rules(ROOT / "reports/three_bands.toml", {"modifiers.1": -2})
    ss.mend(rules, out=tmp_path / "mended.toml")
    assert ("backward step", "modifiers") in listed(rules).keys() - listed(tmp_path / "mended.toml").keys()


def test_the_mended_default_rules_still_play_a_scene_that_forces_a_door(command):
    assert [command(line)[0] for line in ("mend --out mended.toml", "scene init")] == [0, 0]
    code, said, _ = command("scene scene.toml --rules mended.toml --trials 1,000")
    assert code == 0 and "1,000 trials" in said
