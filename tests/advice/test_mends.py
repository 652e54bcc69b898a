"""Mends in games so small that every figure can be worked out by hand.

On a d20 the usual difficulties are 10, 15 and 20. Here score 0 is a novice, and score 1 or 2 is trained.
"""

import math
import tomllib

import pytest
from pytest import approx

import spacer_stats as ss
from spacer_stats.advice.mends.search import Mender
from spacer_stats.advice.mends.together import together

EVEN = "modifiers = { 0 = 0, 1 = 1, 2 = 2 }"
# Score 2 does worse than score 1, who is the trained one.
BACKWARD = "modifiers = { 0 = 0, 1 = 3, 2 = 2 }"
# Alone, with a starting helper, and with one and three equals. For score 0, two of those are the same.
TEAMS_BY_SCORE = {0: 3, 1: 4, 2: 4}
TEAMS = sum(TEAMS_BY_SCORE.values())
# Success and both criticals, at three difficulties.
PLAIN_CHANCES = TEAMS * 3 * 3


@pytest.fixture
def game(write):
    def game(*lines, die="d20"):
        top = ["format_version = 2", 'name = "Tiny"', f'base_die = "{die}"', "starting_score = 0"]
        return write("tiny.toml", "\n".join([*top, 'statistics = { grit = "Grit" }', *lines]))

    return game


def action(*lines):
    return "\n".join(
        ["[actions.climb]", 'check = "grit"', "frames = 1", 'success = { text = "Up." }', *lines]
    )


def each_helper_adds(bonus, most=3):
    return f'assistance = {{ mode = "bonus", bonus = {bonus}, max_helpers = {most} }}'


def mend_with(rules, settings):
    (row,) = [row for row in ss.mend(rules).itertuples() if row.settings == settings]
    return row


def made_together(rules, allows=lambda settings: True):
    """The settings of each mend of the house rule. `allows` stands for a suite."""

    def keeps_targets(changes):
        return allows([change.settings for change in changes])

    mender = Mender(ss.load_rules(rules), lambda change: keeps_targets([change]))
    return [mend.change.settings for mend in together(mender, keeps_targets).mends]


@pytest.mark.parametrize(("die", "worsens"), [("d20", True), ("d25", False)])
def test_a_finding_worsens_by_five_points_but_not_by_four(game, die, worsens):
    # With one less for the trained score, a pair of novices is further ahead by one face of the die.
    rules = game(BACKWARD, each_helper_adds(10, most=1), die=die)
    row = mend_with(rules, {"modifiers.1": 2})
    assert ("Numbers beat training" in row.worsens) == worsens
    assert "Numbers beat training" not in row.brings


def test_disturbance_is_the_average_change_and_counts_success_within_twelve_tries(game):
    rules = game(EVEN, action("difficulty = 30", 'failure = { text = "Down.", again = true }'))
    row = mend_with(rules, {"actions.climb.failure.again": {"bonus": 1}})

    # No first try changes. Nobody could ever reach 30, and now each try adds 1.
    def in_twelve_tries(modifier):
        faces = [max(0, 21 - (30 - modifier - bonus)) for bonus in range(12)]
        return 1 - math.prod(1 - each / 20 for each in faces)

    moved = sum(teams * in_twelve_tries(score) for score, teams in TEAMS_BY_SCORE.items())
    assert row.largest_shift == approx(in_twelve_tries(2))
    assert row.disturbance == approx(moved / (PLAIN_CHANCES + TEAMS * 4))


def test_disturbance_counts_the_conditions_that_an_action_names(game):
    penalty = 'modifiers = [{ bonus = -4, when = "tired", unless = "assisted" }]'
    climb = action("difficulty = 11", penalty, 'failure = { text = "Down." }')
    rules = game(EVEN, each_helper_adds(1, most=1), 'conditions.tired.text = "worn out"', climb)
    row = mend_with(rules, {"actions.climb.modifiers": [{"bonus": -4, "when": "tired"}]})
    # Whoever is tired and has help loses four faces. Climb is asked both tired and fresh.
    helped = TEAMS - len(TEAMS_BY_SCORE)
    assert row.largest_shift == approx(4 / 20)
    assert row.disturbance == approx(helped * 4 / 20 / (PLAIN_CHANCES + 2 * TEAMS * 3))


def test_a_mend_that_leaves_a_trace_is_followed_by_one_that_leaves_none(game):
    # Novices lead the trained by 25 points with three helpers, 15 with two, and 5 with one.
    rules = game(EVEN, each_helper_adds(2))
    assert "succeed together 50% of the time" in mend_with(rules, {"assistance.max_helpers": 2}).leaves
    assert mend_with(rules, {"assistance.max_helpers": 1}).leaves == ""


def test_no_mend_of_a_house_rule_overrules_another(game, tmp_path):
    # Swapping the first two modifiers leaves uneven steps, whose mend would set score 0 again.
    rules = game("modifiers = { 0 = 0, 1 = -1, 2 = 2, 3 = 3 }", each_helper_adds(3))
    ss.mend(rules, out=tmp_path / "mended.toml")
    text = (tmp_path / "mended.toml").read_text("utf-8")
    assert "# Let the modifier be -1 at 0 and none at 1." in text
    assert tomllib.loads(text)["modifiers"] == {"0": -1, "1": 0}


def test_no_mend_of_a_house_rule_brings_back_what_another_mended(game):
    # The cap cuts the novices' lead to 15 points. One less for the trained would make it 20 again.
    rules = game(BACKWARD, each_helper_adds(6))
    cap = {"assistance.max_helpers": 1}
    lower = {"modifiers.1": 2}
    assert mend_with(rules, lower).kind == "backward step"
    assert made_together(rules, lambda settings: all(each in (cap, lower) for each in settings)) == [cap]


def test_a_house_rule_drops_a_mend_that_a_later_one_makes_needless(game):
    # Barring novices stops the crowds, but so does the end of all help, which then stops the criticals.
    rules = game("modifiers = { 0 = 0, 1 = 2, 2 = 2 }", "criticals.success_margin = 5", each_helper_adds(7))
    bar = {"assistance.min_helper_score": 1}
    no_help = {"assistance.max_helpers": 0}
    assert ss.mend(rules)["settings"][0] == bar
    assert made_together(rules, lambda settings: all(each in (bar, no_help) for each in settings)) == [
        no_help
    ]


def test_the_mends_of_a_house_rule_must_keep_the_targets_together(game):
    rules = game("modifiers = { 0 = 0, 1 = -2, 2 = 2 }", each_helper_adds(7))
    crowds = {"assistance.min_helper_score": 1}
    assert made_together(rules) == [crowds, {"modifiers.1": 1}]
    assert made_together(rules, lambda settings: len(settings) == 1) == [crowds]


@pytest.mark.parametrize(
    ("score", "modifier", "largest_shift"),
    # The score that goes had this chance at difficulty 10, with one helper.
    [(3, 0, 12 / 20), (-1, 2, 14 / 20)],
)
def test_a_mend_may_take_back_a_score_that_a_house_rule_added(game, score, modifier, largest_shift):
    rules = ss.load_rules(game(EVEN, each_helper_adds(1, most=1)), {f"modifiers.{score}": modifier})
    row = mend_with(rules, {"remove": [f"modifiers.{score}"]})
    assert row.largest_shift == approx(largest_shift)
