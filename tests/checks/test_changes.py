from hypothesis import given, settings

import spacer_stats as ss
from spacer_stats.checks.changes import changes_in_words
from spacer_stats.checks.description import describe
from spacer_stats.rules.loading import laid_over
from tests.strategies import DETAILS, RETRIES, WHOLE_GAME, changes

HELP = "Everyone rolls, the totals are added, and the difficulty rises by 10 for each helper."


def test_worked_cases():
    for overrides, words in [
        ({"modifiers.13": 3}, ("The modifier at 13", "+d4", "+3")),
        ({"difficulties.red": 16}, ("Difficulty red", "15", "16")),
        (
            {"actions.pull_up.failure.again.difficulty": 1},
            (
                "Pull Up, failure",
                "Roll again, with +2 to the difficulty.",
                "Roll again, with +1 to the difficulty.",
            ),
        ),
        ({"assistance.max_helpers": 2}, ("Help", HELP, f"{HELP} At most 2 may help.")),
        ({"effects.fell.good": True}, ("effects.fell.good", "false", "true")),
    ]:
        assert changes_in_words(ss.load_rules(), ss.load_rules("spacer", overrides)) == [words]


@settings(max_examples=150)
@given(changes(WHOLE_GAME | RETRIES | DETAILS, 1, 2))
def test_no_change_goes_untold_and_the_words_are_the_rulebooks(overrides):
    old = ss.load_rules()
    new = laid_over(old, overrides)
    found = changes_in_words(old, new)
    is_same = old.modifier_by_score == new.modifier_by_score and all(
        key.startswith("modifiers") for key, *_ in new.changes_from(old)
    )
    assert bool(found) != is_same
    for what, was, now in found:
        assert was != now
        for words, rules in ((was, old), (now, new)):
            if what in ("Help", "Criticals", "Ties") or (
                what.startswith(tuple(map(old.title, old.actions))) and "," not in what
            ):
                assert words.startswith(("(no such", "The change for a new")) or all(
                    each in describe(rules) for each in words.split(". ")
                )


def test_shifts_are_among_legal_scores_with_repeats_merged():
    result = ss.compare("spacer", ss.load_rules("spacer", {"modifiers.1": "-d20", "modifiers.12": "d4 + 1"}))
    largest = result.largest()
    assert set(largest["score"]) == {"12"} and "1" in set(result.shifts["score"])
    assert largest["action"].str.contains(" more").any()
    assert not largest.duplicated(["helper_count", "old", "new"]).any()
    only_weak = ss.compare("deadstar", ss.load_rules("deadstar", {"modifiers.1": "-d20"}))
    assert "none among scores that players can have" in str(only_weak)


def test_no_degree_stands_for_another_and_an_average_shows_its_largest_change():
    aid = ss.compare(
        "pf2", ss.load_rules("pf2", {"assistance.aid.difficulty": 10, "assistance.aid.stacks": True})
    )
    assert set(aid.largest()["metric"]) == {"success", "critical_success", "critical_failure"}
    harm = {"actions.force_open.critical_failure.effects": [{"add": "bludgeoning", "amount": "2d6"}]}
    result = ss.compare("spacer", ss.load_rules("spacer", harm))
    legal = result.shifts.query("metric == 'bludgeoning' and score == '8'")
    assert result.largest().query("metric == 'bludgeoning'")["change"].max() >= legal["change"].max() > 5
    attack = ss.compare("srd5", ss.load_rules("srd5", {"actions.attack.criticals.natural_high": 19}))
    assert "in Attack, a natural 19+ (success) or 1 (failure), whatever the total" in str(attack)


def test_a_row_that_bars_the_way_says_so():
    old = ss.load_rules()
    assert "Still held. Roll again. It bars the way." in describe(old)
    new = ss.load_rules(old, {"actions.draw.failure.bars_the_way": True})
    assert changes_in_words(old, new) == [("Draw, failure", "(no such rule)", "It bars the way.")]
