"""A target's helpers stay out where the rules do not allow them."""

import pytest
from pytest import approx

import spacer_stats as ss

# Each helper is worth two faces of the d20. Alone, score 0 passes 11 half the time.
TINY = """format_version = 2
starting_score = 0
statistics = { grit = "Grit" }
modifiers = { 0 = 0, 1 = 1, 2 = 2 }
assistance = { mode = "bonus", bonus = 2 }
"""


@pytest.fixture
def suite(write):
    def suite(*lines):
        write("tiny.toml", TINY)
        top = ['rules = "tiny.toml"', "[[targets]]", 'action = "grit"', "difficulty = 11"]
        return write("suite.toml", "\n".join([*top, *lines]))

    return suite


def checked(path, changes):
    (target,) = ss.balance.check(path, ss.load_rules(path.with_name("tiny.toml"), changes)).targets
    return target


@pytest.mark.parametrize(
    "team", ["helper_count = 3", "helpers = [0, 1, 2]", "helper_count = 3\nhelper_score = 1"]
)
def test_a_cap_on_helpers_can_meet_a_target_on_crowds(suite, team):
    table = ss.tune(suite("score = 0", team, 'at_most = "60%"'), {"assistance.max_helpers": range(4)})
    assert table["assistance.max_helpers"].tolist() == [1, 0, 2, 3]
    assert table["meets_targets"].tolist() == [True, True, False, False]
    assert table["shortfall"].tolist() == approx([0, 0, 0.1, 0.2])
    # Of five chances, success and the two plain degrees move by 10 points for each helper who stays out.
    assert table["disturbance"].tolist() == approx([lost * 0.1 * 3 / 5 for lost in (2, 3, 1, 0)])
    assert "stay out" in table["note"][0]


def test_the_check_agrees_and_names_the_team_that_rolled(suite):
    path = suite("score = 0", "helper_count = 3", 'at_least = "80%"')
    assert checked(path, {}).passed and not checked(path, {}).note
    capped = checked(path, {"assistance.max_helpers": 2})
    assert "2 equal helpers, difficulty 11: success is 70%" in capped.misses[0].text
    assert "stay out" in capped.title


def test_a_barred_helper_gains_nothing(suite):
    path = suite("score = 2", "helper_score = 0", 'metric = "help_gain"', 'at_least = "5%"')
    assert "gain from help is 0" in checked(path, {"assistance.min_helper_score": 1}).misses[0].text


def test_a_score_that_nobody_asked_for_is_still_passed_over(suite):
    path = suite("helper_count = 3", 'at_least = "60%"')
    assert checked(path, {"assistance.min_helper_score": 1, "assistance.max_helpers": 1}).passed
