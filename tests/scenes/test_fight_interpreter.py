"""The plain interpreter of fights against right answers from outside, and the reach of generated fights."""

import json
import re
import tomllib

import pytest

import spacer_stats as ss
from spacer_stats.rules.settings import written
from tests import oracle
from tests.scenes.fight_interpreter import best_play, by_habit
from tests.scenes.generated_fights import RULES, fight_scene
from tests.scenes.interpreter import Interpreter

DATA = oracle.ROOT / "tests/data/fights"
ANSWERS = json.loads((DATA / "answers.json").read_text("utf-8"))


def merged(base, own):
    return base | {
        key: merged(base[key], value) if isinstance(base.get(key), dict) else value
        for key, value in own.items()
    }


def loaded(name):
    own = tomllib.loads((DATA / f"{name}.toml").read_text("utf-8"))
    if "extends" not in own:
        return own
    base = loaded(own.pop("extends") + "_base")
    scene = merged(base, own)
    for table in ("moves", "endings"):
        new = {name: each for name, each in own.get(table, {}).items() if name not in base[table]}
        scene[table] = new | scene[table]
    return scene


@pytest.mark.parametrize("name", ["duel", "bodyguard", "wolves", "lucky"])
def test_the_interpreter_gives_the_right_answers(name):
    scene, right = loaded(name), ANSWERS[name]
    found = by_habit(scene)
    assert found.success == pytest.approx(right["success"], abs=1e-9)
    assert found.clean_success == pytest.approx(right["clean_success"], abs=1e-9)
    assert found.endings == pytest.approx(dict.fromkeys(found.endings, 0) | right["endings"], abs=1e-9)
    assert found.out == pytest.approx(right["out"], abs=1e-9)
    assert {key: found.means[key] for key in right["means"]} == pytest.approx(right["means"], abs=1e-9)
    assert best_play(scene) == pytest.approx(right["best_play"], abs=1e-9)


def one_round(rules, move, **more):
    return {
        "rules": rules,
        "out": "hp <= 0",
        "tracks": {"hp": 1},
        "characters": {"Ash": {"strength": 14}},
        "foes": {"Rat": {"strength": 8}},
        "endings": {"won": {"good": True}},
        "moves": {"blow": {"by": "party"} | move},
        "steps": {"brawl": {"fight": {"Rat": 1}, "rounds": 1, "next": "won"}},
    } | more


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("against", [{"difficulty": 13, "bonus": "d4"}, {"opponent": 8, "advantage": True}])
def test_a_moves_degrees_are_those_of_odds(rules, against):
    criticals = {"naturals": "step", "natural_high": 18, "success_margin": 4, "failure_margin": 6}
    move = {"action": "strength", "criticals": criticals} | against
    move |= {"opponent": "target"} if "opponent" in against else {}
    move |= {degree: {"next": degree} for degree in oracle.DEGREES}
    found = by_habit(one_round(rules, move, endings={degree: {} for degree in oracle.DEGREES}))
    right = ss.odds("strength", 14, **against, rules=ss.load_rules(rules, {"criticals": criticals}))
    assert {degree: found.endings[degree] for degree in oracle.DEGREES} == pytest.approx(right.degrees)


@pytest.mark.parametrize(
    ("formula", "mean"),
    [
        ("(pool)d6cs>=5", 1),
        ("2 * (pool - 1)d4kh1", 6.25),
        ("d(pool + 1) + 2d(pool)", 6.5),
        ("(pool - 3)d6 + d(pool - 3)", 0),
        ("damage + dice_in(damage)", 13.5),
        ("target.damage", 6.5 - 2.5),
        ("if(foes_standing == round, d2, 9) - target.foe", 0.5),
    ],
)
def test_formulas_that_can_be_worked_out_by_hand(formula, mean):
    more = {
        "counters": {"sum": 0, "pool": 3},
        "dice": {"damage": "d6 + 3 + modifier(strength)"},
    }
    scene = one_round("spacer", {"success": {"do": f"sum = {formula}"}}, **more)
    assert by_habit(scene).means["sum"] == pytest.approx(mean)


def test_attempts_frames_and_going_out_are_counted():
    move = {"by": "foes", "difficulty": 11, "success": {"do": "target.hp = 0"}}
    scene = one_round("srd5", move, steps={"brawl": {"fight": {"Rat": 1}, "frames": 3, "next": "won"}})
    found = by_habit(scene)
    assert (found.attempts, found.means["frames"], found.goes_out["brawl", "Ash"]) == pytest.approx((2, 6, 1))
    found = by_habit(scene, max_attempts=2)
    assert (found.attempts, found.unresolved) == pytest.approx((1.5, 0.25))


@pytest.mark.parametrize("who", ["Ash", "each", "together"])
@pytest.mark.parametrize(
    "step",
    [
        {"action": "force_open", "failure": {}},
        {"action": "lift", "when": "loot < 2", "success": {"do": "loot += 1"}, "failure": {}},
        {
            "action": "reflex",
            "failure": {"do": "hp -= 1", "again": True},
            "critical_failure": {"do": "hp = 0"},
        },
    ],
)
def test_simple_steps_agree_with_the_other_interpreter(who, step):
    scene = {
        "out": "hp <= 0",
        "counters": {"loot": 0},
        "tracks": {"hp": 2},
        "effects": {"bludgeoning": "hp -= amount / 3", "strength_damage": "hp -= 2 * amount"},
        "characters": {"Ash": {"strength": 14}, "Bo": {"reflex": 12}},
        "endings": {"won": {"good": True}},
        "steps": {"door": {"who": who, "difficulty": 12, "frames": 0, "next": "won"} | step},
    }
    found, other = by_habit(scene, max_attempts=4), Interpreter(scene, counts_effects=False)
    stops = other.play(max_attempts=4)
    for name, chance in found.endings.items():
        assert chance == pytest.approx(sum(weight for _, ending, _, weight in stops if ending == name))
    for key in ("loot", "Ash.hp", "Bo.hp"):
        assert found.means[key] == pytest.approx(sum(values[key] * weight for *_, values, weight in stops))
    assert found.attempts == pytest.approx(other.events["attempts", "door"])
    assert found.goes_out["door", "Ash"] == pytest.approx(other.events["Ash_out", "door"])


# Each is a pattern for one line of `lines`.
EVERYWHERE = [
    *(rf"^{key} " for key in ("dice", "foes", "initiative", "pick", "reroll")),
    *(rf'initiative = "{how}' for how in ('party"', 'foes"', r".*\bd[\d(]")),
    *(rf"^fight .*\b{key} =" for key in ("until", "rounds", "otherwise", "frames", "initiative")),
    *(rf'^fight .*Rat = "[^"]*{name}' for name in ("alarm", "wave")),
    *(rf'^step .*who = "{who}"' for who in ("(Ash|Bo)", "each", "together", "everyone")),
    *(rf"^move .*by = {by}" for by in ('"everyone"', '"party"', '"foes"', r"\[")),
    *(rf'^move .*target = \[?("\w+", )?"{who}"' for who in ("enemy", "ally", "other ally", "self", "fallen")),
    *(rf'(pick|party|foes) = "{how}' for how in ("random", "first", "all", "lowest", "highest")),
    *(rf"^move .*\b{key} =" for key in ("while_out", "when", "times", "free", "resisted", "criticals")),
    *(rf"^move .*\b{key} =" for key in ("action", "difficulty", "bonus", "opponent", "opponent_statistic")),
    *(rf"^move .*\b{key} =" for key in oracle.DEGREES),
    *(rf"^move .*\b{key} = {how}" for key in ("advantage", "disadvantage") for how in ("true", '"')),
    *(rf"^move .*reacts_to = {which}" for which in ('"any"', r"\[")),
    *(rf'hit = "{how}"' for how in ("stopped", "taken")),
    *(rf'spend = "{purse}"' for purse in ("luck", "fate")),
    *(rf'keep = "{which}"' for which in ("new", "better")),
    *(rf'"[^"=]*\b{name}\b' for name in ("round", "foes_standing", "repeat", "foe", "level")),
    *(rf"\b{name}\b" for name in ("total", "natural", "margin", "critical", "target.hp", "attacker.hp")),
    *(re.escape(text) for text in ("Boss.hp", "if(", "dice_in(", "(pool)d", "d(pool", "cs>=", "pick = {")),
    r"^move [^{]*{[^{]*\bdo =",
    r"^move (?!.*\bby =).*\btarget =",
    r"^move (?!.*\bby =)(?!.*\btarget =).*\bdifficulty =",
    r"^move (?!.*\b(by|action|difficulty) =)",
    r"^move .*next = \[",
    r'^move .*to = "parley"',
    r'^move .*to = "routed"',
    r"^(move|step) .*reroll = {",
    r"^(move|step) .*reroll = false",
    r"spend = \S+, when =",
]
BY_RULES = {
    "spacer": [r"\bstatistic =", r"^effects ", r'action = "protect_ally"'],
    "srd5": [r"\bstatistic ="],
    "pf2": [],
}


def lines(scene):
    """A line for each move, each step and each other key."""
    found = [f"{key} = {written(value)}" for key, value in scene.items() if key not in ("moves", "steps")]
    found += [f"move {written(move)}" for move in scene["moves"].values()]
    found += [f"{'fight' if 'fight' in step else 'step'} {written(step)}" for step in scene["steps"].values()]
    return "\n".join(found)


@pytest.mark.parametrize("rules", RULES)
def test_sixty_generated_fights_use_every_key_more_than_once(rules):
    texts = [lines(fight_scene(seed, rules)) for seed in range(60)]
    uses = {
        pattern: sum(bool(re.search(pattern, text, re.MULTILINE)) for text in texts)
        for pattern in EVERYWHERE + BY_RULES[rules]
    }
    assert not {pattern: count for pattern, count in uses.items() if count < 2}


@pytest.mark.parametrize("seed", range(6))
def test_a_generated_fight_plays_to_its_end(seed):
    rules = RULES[seed % len(RULES)]
    scene = fight_scene(seed, rules)
    assert scene == fight_scene(seed, rules)
    found = by_habit(scene)
    assert sum(found.endings.values()) == pytest.approx(1)
    assert found.success <= best_play(scene) + 1e-12
