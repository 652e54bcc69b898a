"""A chart's words are whole, and its figures are in the tables' units."""

import spacer_stats as ss


def test_a_comparison_draws_what_is_better_to_the_right_under_whole_labels():
    jump = {"check": "strength", "failure": {"effects": [{"add": "noise", "amount": 1}]}}
    changes = {"actions.a_very_long_and_daring_leap_in_the_dark": jump, "criticals.failure_margin": 5}
    old = ss.load_rules("deadstar", changes)
    result = ss.compare(old, ss.load_rules(old, {"modifiers.8": -1}))
    shifts = result.largest(10, only_chances=True)
    ax = ss.plots.comparison(result)
    assert (shifts["change"] < 0).any() and (shifts["change"] > 0).any()
    assert all(bar.get_width() > 0 for bar in ax.patches)
    labels = [" ".join(text.get_text().split()) for text in ax.texts[::2]]
    for label, scenario in zip(labels, shifts["scenario"], strict=True):
        assert label.endswith(scenario.replace("_", " "))
    assert any("\n" in text.get_text() for text in ax.texts)


def test_a_setting_has_its_title_on_an_axis():
    key = "assistance.difficulty_per_helper"
    table = ss.sweep("lift", score=14, helper_count=1, difficulty=15, settings={key: [6, 8]})
    assert ss.plots.curves(table, key).get_xlabel() == "Difficulty per helper"


def test_a_gain_is_drawn_in_points():
    table = ss.help_value("lift", 14, helper_score=12, difficulty=[10, 15])
    ax = ss.plots.curves(table, "difficulty", metric="gain")
    assert (ax.yaxis.get_major_formatter()(0.1, 0), ax.get_ylabel()) == ("10", "Change in chance, in points")
