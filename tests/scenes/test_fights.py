"""Fights, by both engines and by best play, against right answers and the plain interpreter."""

import json
import re

import pytest
from pytest import approx

import spacer_stats as ss
from tests import oracle
from tests.scenes.fight_interpreter import best_play, by_habit
from tests.scenes.files import is_near, saved
from tests.scenes.generated_fights import RULES, fight_scene

DATA = oracle.ROOT / "tests/data/fights"
ANSWERS = json.loads((DATA / "answers.json").read_text("utf-8"))
TRIALS = 4000


def some_of(found, right):
    return {key: found[key] for key in right} == approx(right, abs=1e-9)


@pytest.mark.parametrize("name", ["duel", "bodyguard", "wolves", "lucky"])
def test_an_example_has_its_right_answers(name):
    right = ANSWERS[name]
    run = ss.play_scene(DATA / f"{name}.toml")
    assert (run.success, run.clean_success) == approx((right["success"], right["clean_success"]), abs=1e-9)
    assert some_of(run.endings, right["endings"])
    assert some_of(run.out, right["out"])
    assert some_of(run.value_means(), right["means"])
    assert ss.play_scene(run.scene, play="best").success == approx(right["best_play"], abs=1e-9)


def test_the_ambush_is_sampled_and_too_large_to_be_exact():
    run = ss.play_scene(DATA / "ambush.toml", trials=100_000, seed=1)
    assert is_near(run.success, ANSWERS["ambush"]["success"], run.trials)
    with pytest.raises(ss.SpacerError, match=r"too large.*trials"):
        ss.play_scene(run.scene, exact=True)


# The last has "critical and target.hp <= 1", where the first part alone can settle it.
@pytest.mark.parametrize("seed", [*range(60), 201])
def test_a_generated_fight(tmp_path, seed):
    written = fight_scene(seed, RULES[seed % len(RULES)])
    right = by_habit(written)
    scene = ss.load_scene(saved(tmp_path, written))
    run = ss.play_scene(scene)
    assert run.clean_success == approx(right.clean_success, abs=1e-9)
    assert some_of(run.endings, right.endings)
    assert some_of(run.out, right.out)
    assert some_of(run.value_means(), right.means)
    steps = run.steps.set_index("step")
    assert steps["attempts"].sum() == approx(right.attempts)
    for (step, name), times in right.goes_out.items():
        assert steps.loc[step, f"{name}_out"] == approx(times, abs=1e-9)

    sampled = ss.play_scene(scene, trials=TRIALS, seed=seed)
    for name, chance in (right.endings | right.out).items():
        assert is_near((sampled.endings | sampled.out)[name], chance, TRIALS), name
    clever = ss.play_scene(scene, play="best", trials=TRIALS, seed=seed)
    best = best_play(written)
    assert clever.plan.best == approx(best, abs=1e-9)
    assert clever.plan.habit == approx(right.success, abs=1e-9)
    assert is_near(clever.success, best, TRIALS)
    assert clever.story(seed).splitlines()[-1].startswith("The ending is")


def test_a_story_of_the_ambush_can_be_played_back():
    """Each line is held to the sheets, and to the lines before it."""
    run = ss.play_scene(DATA / "ambush.toml", trials=10, seed=1)
    sheets = {each.name: each for each in [*run.scene.party, *run.scene.foes.values()]}
    attack = r"([A-Z]\w+(?: \d)?) attacks ([A-Z]\w+(?: \d)?): (\d+) (hits|misses)( critically)?"
    for seed in range(5):
        story = run.story(seed)
        hp = {}
        told = re.findall(attack + r"(?: for (\d+), leaving (\d+))?\.( \2 is out\.)?", story)
        assert len(told) == story.count(" attacks ") > 10
        for mover, target, total, result, critically, harm, left, is_out in told:
            own, theirs = sheets[mover.split()[0]], sheets[target.split()[0]]
            natural = int(total) - own.to_hit
            assert hp.get(mover) != 0 and hp.setdefault(target, theirs.hp) > 0
            assert bool(critically) == (natural in (1, 20))
            assert (result == "hits") == (natural == 20 or (natural > 1 and int(total) >= theirs.ac))
            if result == "hits":
                hp[target] -= int(harm)
                assert hp[target] == int(left)
            assert bool(is_out) == (hp[target] == 0)
        foes_out = sum(left == 0 for name, left in hp.items() if name.startswith(("Goblin", "Chief")))
        assert story.endswith("The ending is won.") == (foes_out == 9)


def test_a_plan_names_the_foes_and_the_order_of_turns():
    plan = ss.play_scene(DATA / "wolves.toml", play="best").plan
    assert re.match(r"At clearing, if .* when Ash moves, aim attack at Wolf \d", plan.rules[0].text)
    assert set(plan.table["Wolf 2.hp"]) <= {0, 1, 2, 3}
    table = ss.play_scene(DATA / "duel.toml", play="best").plan.table
    orders = table[["turn 1", "turn 2", "turn 3"]].to_numpy()
    assert {tuple(sorted(each)) for each in orders} == {("Raider 1", "Raider 2", "Vex")}


# Questions that designers have asked in public, with their answers worked out elsewhere.


@pytest.fixture
def played(tmp_path):
    def played(steps, **scene):
        sampling = {key: scene.pop(key) for key in ("trials", "seed") if key in scene}
        scene = {"endings": {"done": {"good": True}}, "steps": steps} | scene
        return ss.play_scene(saved(tmp_path, scene), **sampling)

    return played


@pytest.mark.parametrize(("sides", "uses"), [(4, 2), (6, 5), (8, 9)])
def test_a_usage_die(played, sides, uses):
    use = {"do": "sides -= 2 * (d(sides) <= 2)", "frames": 1}
    use["next"] = [{"when": "sides < 4", "to": "done"}, "use"]
    assert played({"use": use}, counters={"sides": sides}).values["frames"].mean == approx(uses)


@pytest.mark.parametrize(("pool", "rounds"), [(2, 8.727272727273), (6, 13.937796697320)])
def test_a_pool_that_loses_its_sixes(played, pool, rounds):
    roll = {"do": "pool -= (pool)d6cs=6", "frames": 1, "next": [{"when": "pool", "to": "roll"}, "done"]}
    assert played({"roll": roll}, counters={"pool": pool}).values["frames"].mean == approx(rounds)


def test_sixes_that_add_dice(played):
    run = played({"roll": {"do": "hits = (pool)d6!cs>=4", "next": "done"}}, counters={"pool": 4, "hits": 0})
    assert (run.values["hits"].mean, run.values["hits"].at_least(3)) == approx((2.4, 0.434027777778))


def test_a_hero_point(played):
    rows = {"failure": {"next": "miss"}, "critical_failure": {"next": "fumble"}}
    run = played(
        {"check": {"who": "Ash", "bonus": 12, "difficulty": 20, "next": "done"} | rows},
        rules="pf2",
        characters={"Ash": {}},
        counters={"points": 1},
        reroll={"spend": "points"},
        endings={"done": {"good": True}, "miss": {}, "fumble": {}},
    )
    assert (run.success, run.endings["miss"], run.endings["fumble"]) == approx((0.8775, 0.105, 0.0175))


def test_four_fighters_against_33_goblins(played):
    fighter = {"hp": 27, "ac": 21, "to_hit": 8, "damage": "d8 + 3"}
    run = played(
        {"horde": {"fight": {"Goblin": 33}, "next": "won"}},
        extends="srd5",
        initiative="party",
        characters=dict.fromkeys("ABCD", fighter),
        foes={"Goblin": {"hp": 6, "ac": 16, "to_hit": 3, "damage": "d4"}},
        moves={"attack": {"criticals": {"naturals": "ignore"}}},
        trials=10_000,
        seed=1,
    )
    assert run.success == approx(0.553, abs=0.02)


# Formulas that the generated fights do not have.


@pytest.mark.parametrize("trials", [None, TRIALS])
@pytest.mark.parametrize(
    ("formula", "mean"),
    [
        ("(two)d6kh3", 7),
        ("(two)d6dl2", 0),
        ("(two + 1)d2kl1", 1.125),
        ("(two - 3)d6 + 2d(two - 2)", 0),
        ("if(d4 == 1, 2d6, 3)", 4),
        ("if(two > 2, d6 / (two - 2), d4)", 2.5),
        ("dice_in(2d6 - d4 + 5 + two)", 4.5),
    ],
)
def test_a_formulas_mean(played, formula, mean, trials):
    step = {"do": ["two += 1", f"result = {formula}"], "next": "done"}
    run = played({"roll": step}, counters={"two": 1, "result": 0}, trials=trials, seed=trials and 1)
    assert is_near(run.values["result"].mean, mean, trials, spread=3)


def test_a_total_takes_in_helpers_and_retries_and_a_margin_the_raised_difficulty(played):
    keeping = {"do": ["sum = total", "over = margin"]}
    step = {"action": "strength", "who": "A", "helpers": ["B"], "difficulty": 12, "frames": 1}
    again = {"again": {"bonus": 3, "difficulty": 1}}
    step |= {"success": keeping | again, "failure": keeping | again}
    run = played(
        {"push": step},
        characters={"A": {"strength": 12}, "B": {"strength": 10}},
        counters={"sum": 0, "over": 0},
        endings={"done": {"when": "frames == 2", "good": True}},
    )
    # Two d20s, a d4, and the retry's 3; against 12, 10 for the helper, and the retry's 1.
    assert (run.values["sum"].mean, run.values["over"].mean) == approx((26.5, 3.5))


@pytest.mark.parametrize("play", ["habit", "best"])
def test_a_reroll_takes_in_the_helpers_dice(played, play):
    step = {"action": "strength", "helpers": "all", "difficulty": 20, "failure": {"next": "lost"}}
    run = played(
        {"door": step | {"next": "done"}},
        characters={"A": {"strength": 14}, "B": {"strength": 12}},
        tracks={"luck": 2},
        reroll={"spend": "luck"},
        endings={"done": {"good": True}, "lost": {}},
    )
    once = oracle.success(oracle.team(14, [12], 20))
    assert ss.play_scene(run.scene, play=play).success == approx(1 - (1 - once) ** 2)


def test_in_a_round_a_payment_has_no_bearing_on_a_later_check(played):
    step = {"action": "cool", "who": "together", "difficulty": "if(luck, 11, 40)"}
    step |= {"success": {"do": "passed += 1"}, "failure": {}, "next": "done"}
    run = played(
        {"dash": step},
        characters={"A": {"cool": 10}, "B": {"cool": 10}},
        counters={"luck": 1, "passed": 0},
        reroll={"spend": "luck"},
    )
    # B has the point only if A did not need it.
    assert run.values["passed"].mean == approx(0.75 + (0.75 + 0.5) / 2)


def test_a_files_own_names_win_over_ours(played):
    step = {"who": "Target", "difficulty": 1, "failure": {}, "next": "done"}
    step["success"] = {"do": "round = total + level + foe + Target.initiative"}
    run = played(
        {"pick": step},
        characters={"Target": {}},
        counters={"round": 0, "total": 100, "level": 20},
        tracks={"foe": 3, "initiative": "foe + 1"},
    )
    assert run.values["round"].mean == approx(127)
