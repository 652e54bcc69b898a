"""A printed plan, followed as written by the plain interpreters, gives its stated chance and price."""

import re

import pytest
from pytest import approx

import spacer_stats as ss
from tests.scenes.files import EXAMPLES, saved
from tests.scenes.followers import check_as_written
from tests.scenes.generated_fights import RULES, fight_scene
from tests.scenes.generated_plans import FEW_TRIES, fight_with_a_plan, scene_with_a_plan

ENDINGS = {"won": {"good": True}, "lost": {}}


@pytest.fixture
def checked(tmp_path):
    """A scene's plan, once it has been followed."""

    def checked(scene, max_attempts=None):
        # A plan is exact even so, and the result's own figures are not wanted.
        asked = {"max_attempts": max_attempts or 1000, "trials": 1, "seed": 1}
        plan = ss.play_scene(saved(tmp_path, scene), play="best", **asked).plan
        check_as_written(plan, scene, max_attempts)
        return plan

    return checked


def texts(plan):
    return [rule.text for rule in plan.rules]


def require_each(kinds, plans, times):
    """So that the property cannot pass for want of rules."""
    counts = {kind: sum(bool(re.search(kind, " ".join(texts(each)))) for each in plans) for kind in kinds}
    assert not {kind: count for kind, count in counts.items() if count < times}


def test_generated_scenes(checked, write):
    few_tries = str(write("few_tries.toml", FEW_TRIES))
    plans = []
    for seed in (1, 2, 3, 8, 10, 11, 25, 32, 36, 47, 53, 54, 57, 60):
        scene = scene_with_a_plan(seed, few_tries if seed % 2 else "spacer")
        plans.append(checked(scene, max_attempts=2 if seed == 54 else None))
    kinds = ["choose", r"send \w+\.", "usual helpers", r"helping\.", "first try", "let nobody help"]
    require_each([*kinds, ", reroll", "not reroll", "luck is", "alarm is", "is (out|standing)"], plans, 2)


def test_generated_fights(checked):
    plans = [checked(fight_with_a_plan(seed)) for seed in (6, 17, 23, 25)]
    plans += [checked(fight_scene(seed, RULES[seed % 3])) for seed in (3, 5, 6, 14, 15)]
    plans += [checked(fight_scene(9, "spacer"), max_attempts=2)]
    kinds = ["make the move", "aim", "react with", "nobody react", "reroll", "hp is"]
    require_each(kinds, plans, 2)
    require_each(["the round is", "is out"], plans, 1)


def test_a_rule_names_no_helper_whom_a_cap_picks(checked):
    push = {
        "action": "strength",
        "difficulty": 15,
        "helpers": "all",
        "assistance": {"max_helpers": 1},
        "success": {"do": ["a += 1", "hp -= 1"]},
        "failure": {},
        "next": "push",
    }
    scene = {
        "rules": "srd5",
        "out": "hp <= 0",
        "counters": {"a": 0},
        "tracks": {"hp": 1},
        "characters": {"Ann": {"strength": 18}, "Bob": {"strength": 14, "hp": 3}, "Cat": {"strength": 18}},
        "endings": {"won": {"good": True, "when": "a >= 3"}, "late": {"when": "frames >= 6"}},
        "steps": {"push": push},
    }
    plan = checked(scene)
    assert texts(plan) == ["At push, if Ann is out and a is 1, send Bob, with the usual helpers."]
    assert plan.success == approx(plan.best)


def test_a_plan_says_who_is_out_and_at_whose_cost_it_wins():
    plan = ss.play_scene(EXAMPLES / "escape.toml", play="best", trials=1).plan
    assert plan.lines()[1:3] == [
        "  At hatch, send Pim, with Vex and Juno helping on the first try.",
        "  At hatch, if Pim is out, send Juno, with Vex helping on the first try.",
    ]
    assert "At the end, Pim is out 22% of the time in place of 12.02%" in str(plan)
    # Pim is sent once in every run, and Juno only if he goes out there.
    assert [rule.times for rule in plan.rules] == approx([1, 0.14], abs=0.005)


def test_a_rule_may_want_some_help_but_not_all(checked):
    """Too good a roll breaks the lock."""
    step = {"action": "strength", "who": "Vex", "helpers": "best", "difficulty": 14, "next": "won"}
    step |= {"failure": {"next": "lost"}, "critical_success": {"next": "lost"}}
    party = {
        "Vex": {"strength": 10},
        "Juno": {"strength": 18},
        "Pim": {"strength": 18},
        "Ox": {"strength": 20},
    }
    step["assistance"] = {"mode": "bonus"}
    plan = checked({"characters": party, "endings": ENDINGS, "steps": {"lock": step}})
    assert re.fullmatch(r"At lock, let only \w+( and \w+)? help\.", *texts(plan))


def lucky(door, **more):
    leap = {"who": "Vex", "difficulty": 6, "failure": {"next": "lost"}, "next": "won"}
    return {
        "characters": {"Vex": {}},
        "out": "hp <= 0",
        "tracks": {"luck": 1, "hp": 1},
        "reroll": {"spend": "luck"},
        "endings": ENDINGS,
        "steps": {"door": door, "leap": leap},
    } | more


@pytest.mark.parametrize("who", ["Vex", "together"])
def test_luck_is_kept_for_the_last_try(checked, write, who):
    door = {"action": "force_open", "who": who, "difficulty": 15, "otherwise": "lost"}
    plan = checked(lucky(door, rules=str(write("few_tries.toml", FEW_TRIES))))
    assert texts(plan) == [
        "At door, if the number of their earlier tries is 0, do not reroll a plain failure."
    ]


@pytest.mark.parametrize("who", ["Vex", "together"])
def test_luck_is_kept_for_an_easier_try(checked, who):
    failure = {"do": "hp -= d2 - 1", "again": {"bonus": 12}}
    plan = checked(lucky({"who": who, "difficulty": 20, "failure": failure}))
    assert "At door, if retrying has not made the roll easier, do not reroll a plain failure." in texts(plan)


def test_a_foe_who_is_not_there_is_not_out(checked):
    """A sweep is worth its harder roll only against two."""
    blow = {"by": "party", "success": {"do": "target.hp = 0"}}
    scene = {
        "rules": "srd5",
        "out": "hp <= 0",
        "counters": {"alarm": 0},
        "tracks": {"hp": 1},
        "characters": {"Ash": {}},
        "foes": {"Rat": {}, "Boss": {}},
        "endings": ENDINGS,
        "moves": {"sweep": blow | {"difficulty": 11, "pick": "all"}, "jab": blow | {"difficulty": 9}},
        "steps": {
            "sneak": {"do": "alarm = d2 - 1"},
            "hush": {"fight": {"Rat": "alarm", "Boss": 1}, "rounds": 2, "otherwise": "lost", "next": "won"},
        },
    }
    assert sorted(texts(checked(scene))) == [
        f"At hush, if {words} when Ash moves, make the move jab."
        for words in ("Boss is out", "Rat is out", "there is no Rat")
    ]


def test_a_lone_reaction_is_open_by_its_name(checked):
    """Or a rule that asks for it would seem closed, and could overlap one that lets nobody react."""
    moves = {
        "blow": {"by": "everyone", "difficulty": 11, "success": {"do": "target.hp = 0"}},
        "parry": {"by": "party", "reacts_to": "any", "target": "self", "success": {"hit": "stopped"}},
    }
    scene = {"rules": "srd5", "out": "hp <= 0", "tracks": {"hp": 1}, "endings": ENDINGS, "moves": moves}
    scene |= {"characters": {"Ash": {}}, "foes": {"Rat": {}}}
    plan = checked(scene | {"steps": {"brawl": {"fight": {"Rat": 1}, "next": "won"}}})
    assert set(plan.table["habit"]) == {"parry by Ash"}


def signal(do, is_safe):
    """The duct is certain where it is safe, and otherwise hopeless. The door is an even chance."""
    return {
        "characters": {"Vex": {}},
        "counters": {"tide": 0},
        "endings": ENDINGS,
        "steps": {
            "look": {"do": do},
            "decide": {"choose": ["door", "air_duct"]},
            "door": {"difficulty": 11, "failure": {"next": "lost"}, "next": "won"},
            "air_duct": {"next": [{"when": is_safe, "to": "won"}, "lost"]},
        },
    }


@pytest.mark.parametrize(
    ("do", "is_safe", "words"),
    [
        ("tide = d6", "tide > 1 and tide < 6", "tide is from 2 to 5"),
        ("tide = d6 - 5", "tide < -2", "tide is below -2"),
        ("Vex.overencumbered = d2 - 1", "Vex.overencumbered", "Vex is overencumbered"),
        ("Vex.overencumbered = d2 - 1", "not Vex.overencumbered", "Vex is not overencumbered"),
    ],
)
def test_the_words_of_a_test(checked, do, is_safe, words):
    assert texts(checked(signal(do, is_safe))) == [f"At decide, if {words}, choose air duct."]


@pytest.mark.parametrize(
    ("again", "unresolved", "stuck"), [({"next": "decide"}, 1, 0), ({"choose": ["decide"]}, 0, 1)]
)
def test_the_price_counts_runs_that_never_end(checked, again, unresolved, stuck):
    scene = signal("Pim.hp = d2 - 1", "1")
    scene |= {"characters": {"Vex": {}, "Pim": {}}, "tracks": {"hp": 1}, "out": "hp <= 0"}
    scene["steps"] |= {"decide": {"choose": ["again", "door"]}, "again": again}
    del scene["steps"]["air_duct"]
    plan = checked(scene, max_attempts=6)
    assert (plan.by_habit.unresolved, plan.by_habit.endings["stuck"]) == approx((unresolved, stuck))
    assert plan.by_habit.out == approx({"Vex": 0, "Pim": 0.5})


def test_a_habit_that_goes_on_past_the_search_has_its_true_chance(tmp_path):
    """The search stops once walking in is certain. Tossing for 60 heads is certain too."""
    toss = {
        "difficulty": 11,
        "success": {"do": "heads += 1"},
        "failure": {"do": "tails += 1"},
        "next": "toss",
    }
    scene = {
        "counters": {"heads": 0, "tails": 0},
        "endings": {"won": {"when": "heads >= 60", "good": True}, "lost": {"when": "tails >= 200"}},
        "steps": {"decide": {"choose": ["toss", "won"]}, "toss": toss},
    }
    plan = ss.play_scene(saved(tmp_path, scene), play="best", trials=1).plan
    assert str(plan).startswith("No choices do better than habit")
    assert (plan.habit, plan.by_habit.endings["won"], plan.by_rules.endings["won"]) == approx((1, 1, 1))


def test_rules_that_lead_past_the_search_claim_no_false_chance(tmp_path):
    """One run in a hundred has no key, and by habit tosses for longer than the search follows it."""
    toss = {
        "difficulty": 11,
        "success": {"do": "heads += 1"},
        "failure": {"do": "tails += 1"},
        "next": "toss",
    }
    scene = {
        "counters": {"heads": 0, "tails": 0, "key": 0},
        "endings": {"won": {"when": "heads >= 60", "good": True}, "lost": {"when": "tails >= 200"}},
        "steps": {
            "look": {"do": "key = d100 - 1"},
            "gate": {"choose": ["slip", "hall"]},
            "slip": {"next": "lost"},
            "hall": {"next": [{"when": "key", "to": "won"}, "decide"]},
            "decide": {"choose": ["toss", "won"]},
            "toss": toss,
        },
    }
    plan = ss.play_scene(saved(tmp_path, scene), play="best", trials=1).plan
    # Whoever takes the hall wins, by any way on.
    assert plan.success == approx(1 if plan.rules else 0, abs=1e-9)
