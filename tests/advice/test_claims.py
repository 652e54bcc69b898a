"""Every sentence is read back as a designer would read it, and held to `odds` and `play_out`."""

import re
from itertools import product

import pytest
from hypothesis import assume, given, settings, strategies as st
from pytest import approx

import spacer_stats as ss
from tests.reading import CHANCE, read, shows
from tests.strategies import rule_sets, under_every_shipped_rule_set


def numbers(text):
    return [int(each) for each in re.findall(r"-?\d+", text)]


def chance(rules, score, difficulty, helpers=(), figure="success"):
    answer = ss.odds("strength", score, difficulty=difficulty, helpers=helpers, rules=rules)
    return getattr(answer, figure.replace(" ", "_"))


def least_helper(rules):
    return rules.assistance.min_helper_score or 1


def can_be_helped(rules):
    return rules.assistance and rules.assistance.max_helpers != 0


def against(words):
    return {"opponent" if "against" in words else "difficulty": numbers(words)[0]}


def idle_scores(rules, subject, text):
    def rolls(score):
        return [chance(rules, score, difficulty) for difficulty in range(-10, 40, 3)]

    for score in numbers(text):
        assert rolls(score) == approx(rolls(score - 1))


def backward_step(rules, subject, text):
    scores, difficulty, low, before, high, after = read(
        rf"worse at (.*)\. At difficulty (-?\d+), score (\d+) succeeds {CHANCE} .* score (\d+) only {CHANCE}",
        text,
    )
    assert (high, before != after) == (low + 1, True)
    assert shows(before, chance(rules, low, difficulty)) and shows(after, chance(rules, high, difficulty))
    assert chance(rules, low, difficulty) > chance(rules, high, difficulty)
    for score in numbers(str(scores)):
        assert any(chance(rules, score, each) < chance(rules, score - 1, each) for each in range(-20, 60))


def empty_step(rules, subject, text):
    low, high, buys, difficulties = read(r"score (\d+) to (\d+) buys (.*) at difficulties (.*?):", text)
    for each in numbers(difficulties):
        assert chance(rules, high, each) - chance(rules, low, each) < (1e-9 if buys == "nothing" else 0.01)
    if "likelier" in text:
        what, where, before, after = read(rf"makes (.*) likelier (.*): from {CHANCE} to {CHANCE}", text)
        if "played out" in what:
            effect, title = read(r'"(.*)" in (.*), played', what)
            answers = [ss.play_out(title, score, rules=rules, **against(where)) for score in (low, high)]
            found = [answer.effects[effect].mean for answer in answers]
        else:
            found = [chance(rules, score, *numbers(where), figure=what[2:]) for score in (low, high)]
        assert (shows(before, found[0]), shows(after, found[1]), found[1] > found[0]) == (True,) * 3


def uneven_steps(rules, subject, text):
    difficulty, *parts = read(
        r"difficulty (\d+), going from (.*) is worth (\S+) points, but (.*) only (\S+) points", text
    )
    assert float(parts[1]) > float(parts[3])
    for steps, worth in (parts[:2], parts[2:]):
        for low, high in re.findall(r"(\d+) to (\d+)", steps):
            assert shows(f"{worth}%", chance(rules, high, difficulty) - chance(rules, low, difficulty))


def help_hurts(rules, subject, text):
    assert "team of" in text or "helper lowers" in text
    if "team of" in text:
        size, helper, score, difficulty, before, after = read(
            rf"team of (\d) .* score (\d+), lowers score (\d+)'s .* (\d+) from {CHANCE} to {CHANCE}",
            text,
        )
        alone, helped = (chance(rules, score, difficulty, [helper] * each) for each in (0, size))
        assert (shows(before, alone), shows(after, helped), helped < alone) == (True,) * 3
    if "helper lowers" in text:
        one_helper_hurts(rules, text)


def one_helper_hurts(rules, text):
    helper, score, difficulty, before, after = read(
        rf"score-(\d+) helper lowers score (\d+)'s chance at difficulty (\d+) from {CHANCE} to {CHANCE}", text
    )
    alone, helped = (chance(rules, score, difficulty, team) for team in ([], [helper]))
    assert (shows(before, alone), shows(after, helped), helped < alone) == (True,) * 3
    low, high, difficulties, share = read(
        rf"all the (?:allowed )?pairings of scores (\d+) to (\d+) at difficulties (.*), one .* in {CHANCE}",
        text,
    )
    scores = range(low, high + 1)
    helpers = [each for each in scores if each >= least_helper(rules)]
    assert ("allowed" in text) == (len(helpers) < len(scores))
    pairings = list(product(scores, helpers, numbers(difficulties)))
    alone = {(score, each): chance(rules, score, each) for score, helper, each in pairings if helper == high}
    harmful = [
        helper
        for score, helper, each in pairings
        if chance(rules, score, each, [helper]) < alone[score, each] - 0.0099999999
    ]
    assert shows(share, len(harmful) / len(pairings))
    assert max(harmful) == (read(r"above score (\d+)", text)[0] if "above" in text else high)


def crowds_win(rules, subject, text):
    size, novice, together, difficulty, trained, alone = read(
        rf"(\d) characters of score (\d+) succeed together {CHANCE} .* (\d+), .* score (\d+) alone {CHANCE}",
        text,
    )
    crowd, one = chance(rules, novice, difficulty, [novice] * (size - 1)), chance(rules, trained, difficulty)
    assert (shows(together, crowd), shows(alone, one), crowd > one, trained > novice) == (True,) * 4


def criticals_swell(rules, subject, text):
    difficulty, score, figure, before, after, count = read(
        rf"difficulty (\d+), score (\d+) has a (critical \w+) {CHANCE} .* and {CHANCE} with (\d) equal", text
    )
    alone, helped = (chance(rules, score, difficulty, [score] * each, figure) for each in (0, count))
    assert (shows(before, alone), shows(after, helped), helped > alone) == (True,) * 3
    assert "does not widen" not in text or (
        rules.assistance.mode == "sum" and not rules.criticals.margin_per_helper
    )


def loophole(rules, subject, text):
    action, condition = subject.split()
    helper, score, where, before, after = read(
        rf"score-(\d+) helper.* raises score (\d+)'s chance (.*) from {CHANCE} to {CHANCE}", text
    )

    def success(helpers, conditions):
        return ss.odds(
            action, score, helpers=helpers, conditions=conditions, rules=rules, **against(where)
        ).success

    assert shows(before, success([], condition)) and shows(after, success([helper], condition))
    assert success([], condition) <= success([], ())
    assert all(
        ss.dice(str(rules.modifiers[each])).mean >= ss.dice(str(rules.modifier_by_score[helper])).mean - 1e-9
        for each in rules.modifiers
        if each >= least_helper(rules)
    )
    assert ("allowed" in text) == (least_helper(rules) > 1)
    # With the penalty lifted, the condition costs a team nothing.
    assert "part of" in text or all(
        success([each], condition) >= success([each], ()) - 1e-12 for each in (least_helper(rules), 14)
    )


def never_succeeds(rules, subject, text):
    if "however often" in text:
        (difficulty, score), share = read(r"At difficulty (-?\d+), score (\d+)", text), "100.000000%"
        asked = {"difficulty": difficulty}
        assert ss.play_out(subject, score, rules=rules, max_attempts=60, **asked).succeeded == 0
        assert "!" not in str(rules.base_die) + str(rules.modifier_by_score[score])
        assert (
            "needs a failure" not in text
            or ss.odds(subject, score, rules=rules, **asked).degrees["failure"] == 0
        )
    else:
        score, where, share = read(rf"For score (\d+) (.*), it does so {CHANCE}", text)
        asked = against(where)
    for most in (200, 300):
        assert shows(share, ss.play_out(subject, score, rules=rules, max_attempts=most, **asked).unresolved)


@under_every_shipped_rule_set
@settings(max_examples=60)
@given(rules=rule_sets())
def test_every_finding_is_true(rules):
    for row in ss.findings(rules).itertuples():
        globals()[row.kind.replace(" ", "_")](rules, row.subject, row.finding)


@under_every_shipped_rule_set
@settings(max_examples=40)
@given(rules=rule_sets())
def test_a_finding_holds_its_evidence(rules):
    from spacer_stats.advice.findings import search_rules

    for fact in (fact for finding in search_rules(rules) for fact in finding.evidence):
        if hasattr(answer := ss.odds(fact.action, fact.score, rules=rules, **fact.arguments), fact.metric):
            assert getattr(answer, fact.metric) == approx(fact.value)
        else:
            played = ss.play_out(fact.action, fact.score, rules=rules, max_attempts=300, **fact.arguments)
            assert played.figures[fact.metric] == approx(fact.value, abs=1e-4)


def spans(words):
    found = re.findall(r"(-?\d+)(?: to (-?\d+)| and (up))?", words.partition(" at ")[2])
    return {
        each for first, last, up in found for each in range(int(first), 999 if up else int(last or first) + 1)
    }


@under_every_shipped_rule_set
@given(rules=rule_sets())
def test_a_verdict_on_a_helper_is_true_at_every_difficulty(rules):
    for row in (
        ss.break_even("strength", 14, helper_score=[least_helper(rules), 14, 20], rules=rules).itertuples()
        if can_be_helped(rules)
        else ()
    ):
        gains = {
            each: chance(rules, 14, each, [row.helper_score]) - chance(rules, 14, each)
            for each in range(1, 90)
        }
        for words, sign in zip(row.verdict.split("; "), (1, -1), strict=True):
            assert spans(words) & set(gains) == {each for each in gains if sign * gains[each] >= 0.01 - 1e-12}
            assert (
                words not in ("never pays", "never hurts")
                or max(sign * each for each in gains.values()) < 1e-11
            )


@given(
    rule_sets(),
    st.sampled_from(["pull_up", "force_open", "lift"]),
    st.sampled_from([0.3, 0.75, 1]),
    st.booleans(),
)
def test_the_inverse_is_the_highest_difficulty_and_the_lowest_score(rules, action, wanted, is_played):
    def reaches(score, difficulty):
        asked = {"difficulty": difficulty, "rules": rules}
        found = (
            ss.play_out(action, score, **asked).succeeded
            if is_played
            else ss.odds(action, score, **asked).success
        )
        return found >= wanted - 1e-12

    try:
        difficulty = ss.difficulty_for(action, 14, wanted, play_out=is_played, rules=rules)
    except ss.SpacerError as error:
        assume("Too many" not in str(error))
        assert wanted == 1 or reaches(14, read(r"Even difficulty (\d+)", str(error))[0])
        return
    assert reaches(14, difficulty)
    assert not any(reaches(14, difficulty + more) for more in (1, 2, 3, 7))
    score = ss.score_for(action, wanted, difficulty=difficulty, play_out=is_played, rules=rules)
    assert reaches(score, difficulty)
    assert wanted == 1 or not any(reaches(lower, difficulty) for lower in range(1, score))


@given(rule_sets(), st.sampled_from(["pull_up", "force_open", "escape_restraint"]), st.integers(15, 45))
def test_never_succeeds_is_said_only_of_what_never_does(rules, action, difficulty):
    short, long = (
        ss.play_out(action, 10, difficulty=difficulty, rules=rules, max_attempts=n) for n in (1, 80)
    )
    assert short.never_succeeds == (long.succeeded == 0)


@under_every_shipped_rule_set
@settings(max_examples=15)
@given(rules=rule_sets())
def test_a_caption_names_the_rules_the_team_and_the_method_of_its_rows(rules):
    team = {"helper_count": 1, "helper_score": 13} if can_be_helped(rules) else {}
    table = ss.sweep("strength", score=14, difficulty=[10, 15], rules=rules, trials=300, seed=5, **team)
    chart = ss.plots.curves(table, "difficulty", metric=["success", "critical_success"])
    caption = " ".join(" ".join(text.get_text() for text in chart.figure.texts).split())
    helpers, trials, seed = read(r"(?:Helpers: (none|score \d+)\. )?(\d+) trials a team, seed (\d+)", caption)
    assert bool(helpers) == bool(rules.assistance)
    asked = {"helpers": numbers(helpers or ""), "trials": trials, "seed": seed, "rules": rules}
    assert table["success"][1] == ss.odds("strength", 14, difficulty=15, **asked).success
    up, down = rules.criticals.success_margin, rules.criticals.failure_margin
    margins = " or ".join(f"{size} {side}" for size, side in [(up, "over"), (down, "under")] if size)
    assert "Criticals: none" in caption or margins in caption
    assert ("Criticals: none" in caption) == (not (up or down) and rules.criticals.naturals == "ignore")


def test_new_eras_helper_pays_at_everyday_difficulties():
    row = ss.break_even("strength", 14, helper_score=13, rules="new_era").iloc[0]
    assert (row["verdict"], row["break_even"]) == ("pays at 7 to 30 and 33 to 41; hurts at 1 to 6 and 32", 7)


def test_an_exploding_die_has_no_last_result():
    rules = ss.load_rules("spacer", {"base_die": "d20!"})
    assert "never succeeds" not in set(ss.findings(rules)["kind"])
    assert not ss.play_out("force_open", 10, difficulty=400, rules=rules).never_succeeds
    assert "nearly always from 1 to 47" in repr(ss.dice("d6!"))
    with pytest.raises(ss.SpacerError, match="some roll always fails"):
        ss.difficulty_for("cool", 10, 1, bonus="-d6!")
