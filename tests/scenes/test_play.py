"""Scenes against right answers from outside, and generated ones against the plain interpreter."""

import json
import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given, settings, strategies as st
from pytest import approx

import spacer_stats as ss
from spacer_stats.engines.exact.fingerprints import without_repeats
from tests import oracle
from tests.scenes.files import DATA, EXAMPLES, is_near, saved
from tests.scenes.generated import scenes, some
from tests.scenes.interpreter import Interpreter
from tests.strategies import rule_sets

ANSWERS = json.loads((DATA / "answers.json").read_text("utf-8"))
TRIALS = 40_000


@pytest.mark.parametrize("trials", [None, TRIALS])
@pytest.mark.parametrize("name", ANSWERS)
def test_worked_scenes(name, trials):
    run, right = ss.play_scene(DATA / f"{name}.toml", trials=trials, seed=1), ANSWERS[name]
    pairs = [
        (run.success, right["success"]),
        (run.clean_success, right["clean_success"]),
        (run.unresolved, 0),
    ]
    pairs += [(chance, right["endings"].get(ending, 0)) for ending, chance in run.endings.items()]
    pairs += [(run.out[who], chance) for who, chance in right.get("out", {}).items()]
    assert all(is_near(*pair, trials) for pair in pairs)
    for value, mean in right.get("means", {}).items():
        assert is_near(run.values[value].mean, mean, trials, run.values[value].std + 0.02), value


LOCK = {
    "rules": "pf2",
    "counters": {"pins": 0},
    "endings": {"open": {"when": "pins >= 3", "good": True}, "broken": {"when": "pins < 0"}},
    "steps": {
        "pick": {
            **{"difficulty": 20, "bonus": 10, "failure": {}, "next": "pick"},
            **{"critical_success": {"do": "pins += 2"}, "success": {"do": "pins += 1"}},
            "critical_failure": {"do": "pins -= 1"},
        }
    },
}


@pytest.mark.parametrize("trials", [None, TRIALS])
def test_published_scenes(tmp_path, trials):
    for path, ending, right in (
        (EXAMPLES / "chase.toml", "caught_up", 0.3371818479),
        (EXAMPLES / "death_saves.toml", "dead", 1 - 4761 / 8000),
        (saved(tmp_path, LOCK), "broken", 0.0901143241),
    ):
        assert is_near(ss.play_scene(path, trials=trials, seed=1).endings[ending], right, trials)


@settings(max_examples=25)
@given(
    rule_sets(), st.sampled_from(["force_open", "pull_up", "escape_restraint", "lift"]), st.integers(8, 22)
)
def test_one_step_is_play_out(tmp_path_factory, rules, action, difficulty):
    helpers = [ss.Character("Juno", strength=14)] if rules.most_helpers(action) else []
    vex = ss.Character("Vex", strength=13, size=1)
    step = {
        "action": action,
        "who": "Vex",
        "helpers": "all",
        "difficulty": difficulty,
        "when": 1,
        "failure": {},
        "next": "over",
    }
    scene = {"effects": {"strength_damage": []}, "endings": {"over": {}}, "steps": {"only": step}}
    path = saved(tmp_path_factory.mktemp("scene"), scene)
    run = ss.play_scene(path, rules=rules, party=[vex, *helpers], max_attempts=6)
    played = ss.play_out(action, vex, helpers=helpers, difficulty=difficulty, rules=rules, max_attempts=6)
    assert [run.unresolved, run.steps["attempts"][0]] == approx([played.unresolved, played.attempts.mean])
    for found, right in [
        (run.values["frames"], played.frames),
        *((run.effects[k], v) for k, v in played.effects.items()),
    ]:
        assert [found.probability(each) for each in right.values] == approx(right.chances, abs=1e-12)


DOORS = ("force_open", "pull_up", "escape_restraint")
TWO_TRIES = ss.load_rules("spacer", {f"actions.{each}.max_attempts": 2 for each in (*DOORS, "lift", "brace")})
NO_RETRIES = ss.load_rules("spacer", {f"actions.{each}.failure.again": False for each in DOORS})


@settings(max_examples=150)
@given(scenes(), st.integers(1, 4), some(None, None, TWO_TRIES, NO_RETRIES))
def test_generated_scenes_agree_with_the_plain_interpreter(tmp_path_factory, scene, most, rules):
    assume("Juno" in scene["characters"] or "Juno" not in str(scene["steps"]))
    if "together" in str(scene):
        most = min(most, 2 if "Juno" not in scene["characters"] else 1)
    path, plain = saved(tmp_path_factory.mktemp("scene"), scene), Interpreter(scene, rules=rules)
    stopped = plain.play(most)

    def chance(holds):
        return sum(weight for *each, weight in stopped if holds(*each))

    for trials in (None, 10_000):
        run = ss.play_scene(path, rules=rules, max_attempts=most, trials=trials, seed=1)
        pairs = [(run.unresolved, chance(lambda step, ending, values: ending is None))]
        pairs += [
            (run.out[who], chance(lambda s, e, values, who=who: plain.is_out(values, who))) for who in run.out
        ]
        pairs.append(
            (
                run.clean_success,
                chance(lambda s, e, v: e == "won" and plain.value("standing", v) == len(plain.party)),
            )
        )
        for row in run.steps.to_dict("records"):
            name = row["step"]
            pairs += [(row[end], chance(lambda s, e, v, at=(name, end): (s, e) == at)) for end in run.endings]
            pairs.append((row["reached"], chance(lambda s, e, values, name=name: name in values["reached"])))
            for key in ("attempts", "frames", "left_without_success", *(f"{who}_out" for who in run.out)):
                assert is_near(row[key], plain.events[key, name], trials, 6 if key == "frames" else 2), (
                    name,
                    key,
                )
        assert all(is_near(*pair, trials) for pair in pairs)
        means = (whole := run.to_dict())["means"] | whole["effects"]
        for key, found in [*run.values.items(), *((f"#{name}", each) for name, each in run.effects.items())]:
            right = Counter()
            for _, _, values, weight in stopped:
                right[values.get(key, 0)] += weight
            assert means[key.strip("#")] == approx(found.mean, abs=1e-9), key
            assert set(found.values.tolist()) <= set(right), key
            assert all(is_near(found.probability(value), due, trials) for value, due in right.items()), key
    assert_is_a_true_story(run.story(), plain.start(), stopped)


def assert_is_a_true_story(story, values, stopped):
    """Its changes follow on from each other, and lead to an ending that can happen with those values."""
    change = r"(?:(\w+)'s )?(\w+) ([+-]\d+), now (-?\d+)(?:, for ([\w, ]+))?\."
    for owner, name, by, after, owners in re.findall(change, story):
        for who in re.split(", | and ", owner or owners):
            key = f"{who}.{name.lower()}".lstrip(".")
            assert values[key] + int(by) == int(after), story
            values[key] = int(after)
    ending = re.search(r"The ending is ([a-z ]+)", story)
    told = {key: value for key, value in values.items() if key not in ("frames", "reached")}
    assert any(
        end == (ending and ending[1].replace(" ", "_")) and told.items() <= last.items()
        for _, end, last, _ in stopped
    ), story


def test_a_seed_gives_the_same_runs_on_any_number_of_threads():
    first, second, other = (
        ss.play_scene(EXAMPLES / "death_saves.toml", trials=600_000, seed=seed, threads=threads).to_dict()
        for seed, threads in ((1, 1), (1, 2), (2, 2))
    )
    assert first == second
    assert first["success"] != other["success"]


def test_a_lowered_score_rolls_a_worse_die_and_zero_is_comatose(tmp_path):
    step = {"action": "strength", "difficulty": 15, "do": "strength -= 7", "failure": {}, "next": "test"}
    step["success"] = {"do": "hits += 1"}
    scene = {"characters": {"Vex": {"strength": 14}}, "counters": {"hits": 0}, "steps": {"test": step}}
    run = ss.play_scene(saved(tmp_path, scene))
    assert run.values["hits"].mean == approx(
        sum(oracle.success(oracle.team(each, [], 15)) for each in (14, 7))
    )
    assert (run.endings["all_down"], run.out["Vex"]) == approx((1, 1))


@pytest.mark.parametrize("trials", [None, 1000])
def test_formulas_over_modifiers_and_large_numbers(tmp_path, trials):
    changes = ["strength += 2", "a = modifier(strength) * 1000", "b = -7 / 2 + (a > 0) + (a > 1)"]
    scene = {"characters": {"Vex": {"strength": 12}}, "counters": {"a": 0, "b": 0}, "endings": {"over": {}}}
    path = saved(tmp_path, scene | {"steps": {"only": {"who": "Vex", "do": changes, "next": "over"}}})
    for rules, amounts in (("spacer", range(1000, 7000, 1000)), ("srd5", [2000])):
        run = ss.play_scene(path, rules=rules, trials=trials, seed=1)
        assert (run.values["a"].values.tolist(), run.values["b"].mean) == ([*amounts], -2)


def test_frames_that_nothing_reads_come_from_the_same_trials(tmp_path):
    run = ss.play_scene(EXAMPLES / "fight.toml", trials=5000, seed=1, max_attempts=9)
    assert 0 < run.unresolved < 1
    assert run.by_frame()["succeeded"].iloc[-1] == approx(run.success)
    assert run.values["frames"].mean == approx(run.steps["frames"].sum())


@given(st.lists(st.integers(-(2**63), 2**63 - 1) | st.integers(-3, 3)))
def test_equal_fingerprints_share_a_place_even_when_others_want_their_slot(numbers):
    keys = np.array(numbers, np.int64)
    places, which = without_repeats(keys)
    assert sorted(keys[places]) == sorted(set(numbers)) and keys[places][which].tolist() == numbers
