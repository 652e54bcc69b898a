"""Help is judged at every size of team, and a mend does no more harm than it cures."""

from itertools import product

import pytest
from hypothesis import given, settings, strategies as st
from pytest import approx

import spacer_stats as ss
from tests.oracle import ROOT

THREE_BANDS = ROOT / "reports/three_bands.toml"
# On a d20, and quick to mend because it has no actions.
TINY = """format_version = 2
starting_score = 0
statistics = { grit = "Grit" }
modifiers = { 0 = 0, 1 = 1, 2 = 2 }
"""


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "tiny.toml"
    path.write_text(TINY)
    return ss.load_rules(path)


def help_hurts(rules):
    table = ss.findings(rules)
    return next((row for row in table.itertuples() if row.kind == "help hurts"), None)


def worst_loss(rules):
    """By brute force, over every team of up to five equal helpers."""
    if not rules.assistance:
        return 0
    cap = rules.assistance.max_helpers
    sizes = range(1, 6 if cap is None else min(cap, 5) + 1)
    helpers = range(rules.assistance.min_helper_score or 0, 3)
    losses = [0]
    for score, difficulty in product(range(3), (10, 15, 20)):
        alone = ss.odds("grit", score, difficulty=difficulty, rules=rules).success
        for helper, size in product(helpers, sizes):
            helped = ss.odds("grit", score, helpers=[helper] * size, difficulty=difficulty, rules=rules)
            losses.append(alone - helped.success)
    return max(losses)


def test_a_dear_second_helper_is_found():
    rules = ss.load_rules("spacer", {"assistance.difficulty_per_helper": [6, 30]})
    # Score 18 alone passes difficulty 10 unless d20 + d10 is under 10, in 36 ways of 200.
    assert help_hurts(rules).size == approx(1 - 36 / 200)
    assert "A team of 5 helpers" in help_hurts(rules).finding


@settings(max_examples=12)
@given(st.lists(st.sampled_from([0, 5, 12, 60]), min_size=2, max_size=6), st.integers(1, 6))
def test_help_hurts_by_as_much_as_the_worst_team_that_is_allowed(tiny, costs, cap):
    rules = ss.load_rules(tiny, {"assistance": {"difficulty_per_helper": costs, "max_helpers": cap}})
    loss = worst_loss(rules)
    found = help_hurts(rules)
    assert found.size == approx(loss) if loss >= 0.01 else found is None


@pytest.mark.parametrize(("cheap", "is_found"), [(4, True), (5, False)])
def test_the_fifth_helper_is_the_last_that_is_tried(tiny, cheap, is_found):
    rules = ss.load_rules(tiny, {"assistance.difficulty_per_helper": [0] * cheap + [100]})
    assert bool(help_hurts(rules)) == is_found


def test_a_mend_of_help_that_hurts_mends_it_for_every_team(tiny, tmp_path):
    rules = ss.load_rules(tiny, {"assistance.difficulty_per_helper": [8, 30]})
    table = ss.mend(rules, out=tmp_path / "mended.toml").query("kind == 'help hurts'")
    assert {"assistance.difficulty_per_helper": [8, 10]} in list(table["settings"])
    assert {"assistance.max_helpers": 1} in list(table["settings"])
    assert worst_loss(ss.load_rules(tmp_path / "mended.toml")) < 0.01


def test_no_mend_of_crowds_makes_a_team_lose_more_than_crowds_won(tiny):
    rules = ss.load_rules(tiny, {"assistance.difficulty_per_helper": [4, 4, 8, 16]})
    (at_stake,) = ss.findings(rules)["size"]
    table = ss.mend(rules)
    assert len(table)
    for changes in table["settings"]:
        assert worst_loss(ss.load_rules(rules, changes)) <= at_stake, changes


def test_a_gain_from_help_is_not_mended_at_the_cost_of_those_who_have_none(tmp_path):
    table = ss.mend(THREE_BANDS, out=tmp_path / "mended.toml")
    mended = [ss.load_rules(THREE_BANDS, each) for each in table["settings"]]
    for rules in [*mended, tmp_path / "mended.toml"]:
        assert ss.odds("nerve", 2, difficulty=7, rules=rules).critical_success == approx(15 / 36)
    # The helper now gives their +1 on 7 or more, in place of 5 or more.
    helped = ss.odds("nerve", 2, helpers=[2], difficulty=7, rules=tmp_path / "mended.toml")
    assert helped.critical_success == approx(15 / 36 + 21 / 36 * 6 / 36)


def test_disturbance_counts_the_fifth_helper(tiny):
    capped = ss.load_rules(tiny, {"assistance": {"difficulty_per_helper": [0, 0, 0, 0, 200]}})
    table = ss.mend(capped)
    (row,) = [row for row in table.itertuples() if row.settings == {"assistance.max_helpers": 4}]
    # Five helpers never passed, and four all but always do.
    assert row.largest_shift == approx(1, abs=1e-4)
