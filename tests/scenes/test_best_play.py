"""Best play against a published figure, worked cases and brute force; and what its plan says."""

import pytest
from hypothesis import assume, given, settings, strategies as st
from pytest import approx

import spacer_stats as ss
from tests import oracle
from tests.reading import CHANCE, read
from tests.scenes.files import DATA, is_near, saved
from tests.scenes.followers import check_as_written
from tests.scenes.generated import scenes, scenes_with_choices
from tests.scenes.searcher import Searcher

HEIST = 0.980783798030157


@pytest.mark.parametrize("trials", [None, 50_000])
def test_the_heist(trials):
    run = ss.play_scene(DATA / "heist.toml", play="best", trials=trials, seed=1)
    assert is_near(run.success, HEIST, trials)
    assert (run.plan.best, run.plan.habit) == approx((HEIST, 0.801431377687756), abs=1e-12)
    assert run.plan.rules[0].text == "At decide, if alarm is below 4, choose smash."
    first = run.plan.table.iloc[0]
    assert (first["choice"], first["habit"], first["success"]) == ("smash", "pick", approx(HEIST))
    assert "first choice" not in run.story(1) + str(run).split("keep the habit")[0]


def gamble(**more):
    """An even chance at once, or a safe roll that may be tried until it comes up."""
    return {
        "counters": {"waited": 0},
        "endings": {"won": {"good": True}, "lost": {}},
        "steps": {
            "decide": {"choose": ["wait", "leap", "creep"]},
            "wait": {"next": "decide", **more},
            "leap": {"difficulty": 11, "failure": {"next": "lost"}, "next": "won"},
            "creep": {"difficulty": 20, "failure": {"next": "decide"}, "next": "won"},
        },
    }


@pytest.mark.parametrize(
    "wait", [{}, {"do": "waited += 1", "when": "waited >= 0"}, {"when": "waited >= 0", "frames": 1}]
)
def test_it_never_waits_for_ever(tmp_path, wait):
    run = ss.play_scene(saved(tmp_path, gamble(**wait)), play="best")
    assert (run.success, run.steps["attempts"].tolist()) == (approx(1), approx([0, 0, 0, 20]))
    assert run.plan.success == approx(1)


def test_it_gives_up_sooner_than_wait_for_nothing(tmp_path):
    steps = {"decide": {"choose": ["wait", "lost"]}, "wait": {"next": "decide"}}
    path = saved(tmp_path, {"endings": {"lost": {}}, "steps": steps})
    assert ss.play_scene(path, play="best").endings["lost"] == 1 == ss.play_scene(path).unresolved


def test_it_keeps_a_habit_that_is_as_good(tmp_path):
    scene = gamble(do="waited += 1", when="waited < 3")
    assert ss.play_scene(saved(tmp_path, scene), play="best").values["waited"].mean == approx(3)


def test_it_leaps_when_attempts_run_out(tmp_path):
    run = ss.play_scene(saved(tmp_path, gamble()), play="best", max_attempts=5)
    assert run.success == approx(1 - 0.95**4 / 2)
    assert "if the number of earlier attempts in the scene is 4 or more, choose leap" in str(run)


def test_a_plan_too_large_to_count_attempts_says_what_it_may_miss(tmp_path, monkeypatch):
    monkeypatch.setattr("spacer_stats.base.limits.COUNTED_STATES", 1)
    run = ss.play_scene(saved(tmp_path, gamble()), play="best", max_attempts=5)
    (most,) = read(rf"to {CHANCE} at most", str(run))
    assert run.success < 1 - 0.95**4 / 2 < float(most.strip("%")) / 100


def test_a_value_with_no_bound_is_followed_far_enough(tmp_path):
    """A walk that drifts up, from 1, comes down to 0 with a chance of 1/4 over 3/4."""
    step = {"difficulty": 6, "success": {"do": "gap -= 1"}, "failure": {"do": "gap += 1"}, "next": "decide"}
    step["criticals"] = {"naturals": "ignore"}
    steps = {"decide": {"choose": ["slow", "fast"]}, "slow": step | {"difficulty": 16}, "fast": step}
    scene = {"counters": {"gap": 1}, "endings": {"won": {"when": "gap == 0", "good": True}}, "steps": steps}
    run = ss.play_scene(saved(tmp_path, scene), play="best")
    assert (run.success, run.plan.habit) == approx((1, 1 / 3), abs=1e-9)


def test_refusals(monkeypatch):
    with pytest.raises(ss.SpacerError, match='play="best"'):
        _ = ss.play_scene(DATA / "heist.toml").plan
    with pytest.raises(ss.SpacerError, match="Did you mean 'best'"):
        ss.play_scene(DATA / "heist.toml", play="bets")
    monkeypatch.setattr("spacer_stats.base.limits.SCENE_STATES", 100)
    with pytest.raises(ss.SpacerError, match="too large for best play, with or without trials"):
        ss.play_scene(DATA / "heist.toml", play="best", trials=100)


@settings(max_examples=50)
@given(scenes(), st.integers(1, 2))
def test_scenes_with_every_key_equal_brute_force(tmp_path_factory, scene, most):
    assume("Juno" in scene["characters"] or "Juno" not in str(scene["steps"]))
    assume("together" not in str(scene) or "Juno" not in scene["characters"])
    # So few attempts seldom reach the last step, so a gain on the way must count.
    scene["endings"] = {
        "early": {"when": "loot > 2 or loot < 0 or Vex.hp == 3 or alarm == 1", "good": True}
    } | scene["endings"]
    run = ss.play_scene(saved(tmp_path_factory.mktemp("scene"), scene), play="best", max_attempts=most)
    assert run.success == approx(Searcher(scene).success(most), abs=1e-9)
    if run.plan.rules:
        check_as_written(run.plan, scene, most)


@settings(max_examples=30)
@given(scenes_with_choices(), st.sampled_from([3, 25]))
def test_looping_scenes_equal_brute_force_and_their_plans_are_true(tmp_path_factory, scene, most):
    path, searcher = saved(tmp_path_factory.mktemp("scene"), scene), Searcher(scene)
    run, best = ss.play_scene(path, play="best", max_attempts=most), searcher.success(most)
    assert run.success == approx(best, abs=1e-9)
    assert is_near(
        ss.play_scene(path, play="best", max_attempts=most, trials=5000, seed=1).success, best, 5000
    )
    check_as_written(run.plan, scene, most)


@pytest.mark.parametrize("trials", [None, 20_000])
def test_it_minds_whether_the_lead_is_helped(tmp_path, trials):
    """Pim only hinders the roll, but Vex alone would make a noise."""
    noisy = {"effects": [{"add": "noise", "unless": "assisted"}]}
    rules = ss.load_rules("spacer", {"actions.sneak": {"check": "cool", "success": noisy}})
    step = {
        "action": "sneak",
        "who": "Vex",
        "helpers": "best",
        "difficulty": 10,
        "failure": {"next": "heard"},
    }
    scene = {
        "characters": {"Vex": {"cool": 14}, "Pim": {"cool": 4}},
        "counters": {"alarm": 0},
        "effects": {"noise": "alarm += 1"},
        "endings": {"heard": {"when": "alarm > 0"}, "past": {"good": True}},
        "steps": {"sneak": step | {"next": "past"}},
    }
    run = ss.play_scene(saved(tmp_path, scene), rules=rules, play="best", trials=trials, seed=1)
    right = oracle.success(oracle.team(14, [4], 10))
    assert (run.plan.habit, run.plan.best) == approx((0, right))
    assert is_near(run.success, right, trials)


def test_it_explores_further_where_every_way_to_win_is_unlikely(tmp_path):
    """Each way to 60 heads has a chance below 1e-18, and together they are certain."""
    toss = {
        "difficulty": 11,
        "success": {"do": "heads += 1"},
        "failure": {"do": "tails += 1"},
        "next": "toss",
    }
    leap = {"difficulty": 11, "failure": {"next": "lost"}, "next": "won"}
    scene = {
        "counters": {"heads": 0, "tails": 0},
        "endings": {"won": {"when": "heads >= 60", "good": True}, "lost": {"when": "tails >= 200"}},
        "steps": {"decide": {"choose": ["leap", "toss"]}, "leap": leap, "toss": toss},
    }
    run = ss.play_scene(saved(tmp_path, scene), play="best")
    assert (run.success, run.plan.habit) == approx((1, 0.5), abs=1e-9)
