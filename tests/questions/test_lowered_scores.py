"""An action whose effects lower what its later tries, saves and amounts read."""

import pytest
from pytest import approx

import spacer_stats as ss
from spacer_stats.rules.settings import written

STRAIN = {"add": "strength_damage", "amount": 2}
SAVE = {"check": "strength", "difficulty": 11}
# Success on d20 - dN against 15, by hand, at strength 10, 8, 6, 4 and 2. At 0 there is no try.
TRIES = [6 / 20, 14 / 80, 15 / 120, 15 / 160, 15 / 200]


def heave(*effects, base="spacer", again=True, **more):
    action = {"check": "strength", "failure": {"again": again, "effects": list(effects)}}
    return ss.load_rules(base, {"actions.heave": action, **more})


def test_each_failure_weakens_the_next_try_until_none_is_left():
    never = 1
    for chance in TRIES:
        never *= 1 - chance
    rules = heave(STRAIN)
    played = ss.play_out("heave", 10, difficulty=15, rules=rules)
    assert played.succeeded == approx(1 - never) == approx(0.5764, abs=5e-5)
    assert (played.attempts.at_most(5), sum(played.endings.values())) == approx((1, 1))
    assert played.effects["strength_damage"].probability(10) == approx(never)
    swept = ss.sweep("heave", score=[10, 11], difficulty=15, rules=rules, play_out=True)
    assert swept["succeeded"].tolist() == approx([1 - never, 1 - never * (1 - 15 / 240)])
    assert ss.score_for("heave", 0.58, difficulty=15, rules=rules, play_out=True) == 11


CASES = {
    "dice": heave({"add": "strength_damage", "amount": "d6 - 2"}, again={"bonus": 1}),
    "a save": heave({"add": "strength_damage", "amount": "d4", "save": SAVE}),
    "an amount": heave(STRAIN, {"add": "bludgeoning", "amount": "strength + d4"}),
    "a later save": heave(
        {"add": "strength_damage", "amount": "2d6"}, {"add": "fell", "save": SAVE}, again=False
    ),
    "another score": heave(STRAIN, **{"effects.strength_damage.lowers": "cool"}),
    "a cap": heave(STRAIN, **{"actions.heave.max_attempts": 3}),
    "flat modifiers": heave(STRAIN, base="new_era"),
}


@pytest.mark.parametrize("rules", CASES.values(), ids=CASES)
def test_both_engines_agree_with_the_same_action_as_a_scene(write, rules):
    scene = f"""
        characters.Vex = {written(dict.fromkeys(rules.statistics, 10))}
        characters.Pim = {{ strength = 12 }}
        endings = {{ won = {{ good = true }}, lost = {{ when = "standing < 2" }} }}
        [steps.heave]
        action = "heave"
        who = "Vex"
        helpers = "Pim"
        difficulty = 19
        success = {{ next = "won" }}
        failure = {{ again = {written(rules.actions["heave"].repeats)} }}
        next = "lost"
    """
    told = ss.play_scene(write("heave.toml", scene), rules=rules)
    asked = {"helpers": [12], "difficulty": 19, "rules": rules}
    exact = ss.play_out("heave", 10, **asked)
    sampled = ss.play_out("heave", 10, trials=20_000, seed=1, **asked)
    assert exact.succeeded == approx(told.success)
    assert sampled.succeeded == approx(told.success, abs=0.015)
    for name in exact.effects:
        assert exact.effects[name].mean == approx(told.effects[name].mean)
        assert sampled.effects[name].mean == approx(told.effects[name].mean, rel=0.04)


def test_one_try_saves_with_the_score_that_is_left():
    rules = heave({"add": "strength_damage", "amount": 2}, {"add": "fell", "save": SAVE}, again=False)
    # d20 - d4 misses 11 in 12.5 rolls of 20.
    assert ss.odds("heave", 10, difficulty=15, rules=rules).effects["fell"].mean == approx(0.7 * 12.5 / 20)


def test_tries_that_wear_the_primary_out_do_not_go_on_for_ever():
    for again in (True, {"difficulty": 1}):
        rules = heave(STRAIN, again=again)
        assert "heave" not in ss.findings(rules)["subject"].tolist()
        hopeless = ss.play_out("heave", 10, difficulty=40, rules=rules)
        assert (hopeless.never_succeeds, hopeless.cut_off) == (True, False)


def test_a_bonus_that_comes_too_late_never_succeeds():
    assert ss.play_out("heave", 10, difficulty=30, rules=heave(STRAIN, again={"bonus": 1})).never_succeeds


def test_a_comparison_sees_what_an_effect_lowers():
    old = heave(STRAIN)
    result = ss.compare(old, ss.load_rules(old, {"effects.strength_damage.lowers": "cool"}))
    assert set(result.shifts["action"]) == {"heave"}
    assert "now: It lowers cool." in str(result)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("strenght", "strength"),
        ("Strenth", "strength"),
        ("STR", "strength"),
        ("col", "cool"),
        ("comatoes", "comatose"),
    ],
)
def test_a_misspelt_lowers_is_refused_where_it_is_played_out(typed, meant):
    rules = heave({"add": "tired", "amount": 2}, **{"effects.tired.lowers": typed})
    message = f"effects.tired.lowers: .*'{typed}'.* Did you mean '{meant}'"
    with pytest.raises(ss.SpacerError, match=message):
        ss.play_out("heave", 10, difficulty=15, rules=rules)
    with pytest.raises(ss.SpacerError, match=message):
        ss.sweep("heave", score=10, difficulty=15, rules=rules, play_out=True)
    usual = ss.play_out("lift", 10, difficulty=15).succeeded
    assert ss.play_out("lift", 10, difficulty=15, rules=rules).succeeded == usual


def test_a_misspelt_skill_is_refused_too():
    rules = heave({"add": "tired"}, base="srd5", **{"effects.tired.lowers": "athletcis"})
    with pytest.raises(ss.SpacerError, match="Did you mean 'athletics'"):
        ss.play_out("heave", 10, difficulty=15, rules=rules)


@pytest.mark.parametrize(("lowers", "succeeded"), [("Strength", 0.5764), ("pool", 1), ("stress", 1)])
def test_another_letter_case_or_a_track_is_no_misspelling(lowers, succeeded):
    more = {"effects.tired.lowers": lowers, "conditions.stressed": {}}
    rules = heave({"add": "tired", "amount": 2}, **more)
    assert ss.play_out("heave", 10, difficulty=15, rules=rules).succeeded == approx(succeeded, abs=5e-5)


def test_a_scene_still_lowers_a_track_that_looks_like_a_misspelling(write):
    rules = heave({"add": "tired", "amount": 2}, **{"effects.tired.lowers": "strengths"})
    scene = """
        characters.Vex = { strength = 10 }
        tracks = { strengths = 4 }
        endings = { won = { good = true }, lost = { when = "Vex.strengths <= 0" } }
        [steps.heave]
        action = "heave"
        who = "Vex"
        difficulty = 15
        success = { next = "won" }
    """
    # Two tries, each with 6 chances in 20.
    assert ss.play_scene(write("heave.toml", scene), rules=rules).success == approx(1 - 0.7**2)
