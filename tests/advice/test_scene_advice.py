"""What is said of a scene is read back, and held to the plain interpreter."""

import copy
import re
from collections import Counter

import pytest
from hypothesis import given, settings
from pytest import approx

import spacer_stats as ss
from spacer_stats.engines.exact.states import at_most
from tests.oracle import DEGREES
from tests.reading import CHANCE, read, shows
from tests.scenes.files import DATA, DOOR, chance, saved
from tests.scenes.generated import scenes_with_choices
from tests.scenes.interpreter import Interpreter
from tests.scenes.searcher import Searcher

MOST = 12


def by_habit(scene):
    return Searcher(scene).success(MOST, lambda step, lead, values, options: options[:1])


def share(scene, holds):
    return sum(weight for *each, weight in Interpreter(scene, False).play(MOST) if holds(*each))


def clever_play(scene, subject, text):
    best, habit = Searcher(scene).success(MOST), by_habit(scene)
    assert all(map(shows, read(rf"succeeds {CHANCE} of the time, and habit {CHANCE}", text), (best, habit)))
    assert best >= habit + 0.0999


def idle_character(scene, name, text):
    def sparing(step, lead, values, options):
        return [each for each in options if name not in str(each)] or options

    searcher = Searcher(scene)
    spared, best = searcher.success(MOST, sparing), searcher.success(MOST)
    said, said_best = read(rf"can succeed {CHANCE} of the time, and best play succeeds {CHANCE}", text)
    assert shows(said_best, best) and (shows(said, spared) or float(said.strip("%<>")) < 100 * spared)
    assert best - spared < (2e-9 if " never " in text else 0.001)


def doomed_character(scene, name, text):
    out = share(scene, lambda step, ending, values: values[f"{name}.hp"] <= 0)
    assert shows(*read(CHANCE, text), out) and out >= 0.85


def false_choice(scene, subject, text):
    (choice,) = read(r"At decide, (\w+) is never", text)
    searcher = Searcher(scene)
    without = searcher.success(
        MOST, lambda s, lead, v, options: [e for e in options if e != choice] or options
    )
    assert without == approx(searcher.success(MOST), abs=1e-9)


def costly_step(scene, name, text):
    def forced(step, degree):
        searcher = Searcher(scene)
        usual, certain = searcher.degrees, [float(each == degree) for each in DEGREES]
        searcher.degrees = lambda at, *more: usual(at, *more) and certain if at == step else usual(at, *more)
        return searcher.success(MOST, lambda step, lead, values, options: options[:1])

    before, after = read(rf"success by habit would go from {CHANCE} to {CHANCE}", text)
    said = re.findall(rf"roll (?:at )?(\w+) were a (?:plain )?([\w ]+),.*?to {CHANCE}\.(?: |$)", text)
    named = {step.replace("there", name): degree.replace(" ", "_") for step, degree, _ in said}
    success = forced(name, named[name])
    assert shows(before, by_habit(scene)) and shows(after, success)
    possible = DEGREES if scene["rules"] == "spacer" else DEGREES[1:3]
    (rival,) = {"sneak", "smash"} - {name}
    other = max(forced(rival, each) for each in possible)
    gain, most = other - by_habit(scene), success - by_habit(scene)
    assert other < success + 1e-9
    assert (rival in named) == (gain >= 0.01 and (most - gain < 0.01 or gain >= 0.9 * most))
    assert rival not in named or shows(said[1][2], other)
    if "are lost" in text:
        chance, where = read(rf"lost, {CHANCE} end (?:at )?(\w+)", text)
        where = where.replace("there", name)
        losses = {
            each: share(scene, lambda step, ending, _, at=each: ending not in (None, "rich") and step == at)
            for each in scene["steps"]
        }
        assert shows(chance, losses[where] / sum(losses.values()))
        assert losses[where] == approx(max(losses.values())) and ("elsewhere" in text) == (where not in named)


def hardly_matters(scene, name, text):
    alone = changed_as_said(scene, f"Without {name}")
    figures = by_habit(scene), by_habit(alone)
    assert all(map(shows, read(rf"{CHANCE} of the time with {name}, and {CHANCE} without", text), figures))
    assert abs(figures[0] - figures[1]) < 0.02


def idle_clock(scene, name, text):
    found = share(scene, lambda step, ending, values: ending == name)
    assert shows(*read(rf"ends {CHANCE}", text), found) and found < 0.001
    assert (" never " in text) == (found == 0)


def test_every_finding_of_a_scene_is_true(tmp_path):
    seen = Counter()

    @settings(max_examples=30)
    @given(scenes_with_choices())
    def holds(scene):
        for row in ss.findings(saved(tmp_path, scene), max_attempts=MOST).itertuples():
            # The counts of acts are held to the interpreters with the tables.
            if row.kind != "hardly acts":
                globals()[row.kind.replace(" ", "_")](scene, row.subject, row.finding)
            seen[row.kind] += 1

    holds()
    assert len(seen) >= 5, seen


def test_someone_who_is_always_hit_and_two_who_stand_in_for_each_other(tmp_path):
    steps = {
        "lock": {"action": "cool", "difficulty": 12, "failure": {"next": "lost"}},
        "trap": {"difficulty": 2, "success": {"do": "Pim.hp = 0"}, "failure": {}, "next": "won"},
    }
    scene = {
        "out": "hp <= 0",
        "tracks": {"hp": 1},
        "endings": {"won": {"good": True}, "lost": {}},
        "steps": steps,
    }
    scene["characters"] = {"Vex": {"cool": 20}, "Juno": {"cool": 20}, "Pim": {}}
    steps["lock"]["difficulty"] = 5
    found = ss.findings(saved(tmp_path, scene))
    assert set(zip(found["kind"], found["subject"], strict=True)) >= {("doomed character", "Pim")}
    assert found.query("kind == 'idle character'")["subject"].tolist() == ["Pim"]
    doomed_character(scene, "Pim", found.query("kind == 'doomed character'")["finding"].iloc[0])


def changed_as_said(scene, words):
    scene = copy.deepcopy(scene)
    if found := re.fullmatch(r"At (\w+), difficulty (\d+) in place of (\d+)", words):
        assert scene["steps"][found[1]]["difficulty"] in (int(found[3]), "red" * (found[3] == "15"))
        scene["steps"][found[1]]["difficulty"] = int(found[2])
    elif found := re.fullmatch(r"At (\w+), a difficulty 1 (\w+)", words):
        scene["steps"][found[1]]["difficulty"] += " + 1" if found[2] == "higher" else " - 1"
    elif found := re.fullmatch(r"At (\w+), (\S+) to the roll", words):
        scene["steps"][found[1]]["bonus"] = int(found[2])
    elif found := re.fullmatch(r"(\w+)'s (\w+) (\d+) in place of (\d+)", words):
        assert scene["characters"][found[1]][found[2]] == int(found[4]) == int(found[3]) - 2
        scene["characters"][found[1]][found[2]] = int(found[3])
    elif found := re.fullmatch(r"(\w+) starts at (\d+) in place of 0", words):
        scene["counters"][found[1].lower()] = int(found[2])
    else:
        del scene["characters"][words.removeprefix("Without ")]
    return scene


@settings(max_examples=8)
@given(scenes_with_choices())
def test_each_change_does_what_it_says(tmp_path_factory, scene):
    path = saved(tmp_path_factory.mktemp("scene"), scene)
    table, before = ss.what_matters(path, max_attempts=MOST), by_habit(scene)
    assert set(table["kind"]) == {"difficulty", "score", "counter", "character"}
    assert table["gain"].abs().round(12).is_monotonic_decreasing
    for row in table.itertuples():
        assert row.gain == approx(by_habit(changed_as_said(scene, row.change)) - before, abs=1e-9), row.change
        assert ss.play_scene(ss.load_scene(path, row.settings), max_attempts=MOST).success == approx(
            row.success
        )


def test_sampled_gains_have_intervals_and_a_chart():
    exact = ss.what_matters(DATA / "heist.toml").set_index("change")["gain"]
    table = ss.what_matters(DATA / "heist.toml", trials=10_000, seed=1)
    truth = exact[table["change"]].to_numpy()
    assert ((table["gain_low"] < truth) & (truth < table["gain_high"])).mean() > 0.8
    assert (table["gain_high"] - table["gain_low"]).max() < 0.03
    assert [bar.get_width() for bar in ss.plots.what_matters(table, 3).patches] == approx(
        100 * table["gain"][:3]
    )


def test_a_named_lead_cannot_be_left_out_and_it_says_so(write):
    table = ss.what_matters(write("door.toml", DOOR + 'who = "Vex"'))
    assert table.query("kind == 'character'")["change"].tolist() == ["Without Juno"]
    assert '"Without Vex"' in table["note"][0]


def test_tuning_a_scene_alone_and_in_a_suite(write):
    door, key = write("door.toml", DOOR), "steps.door.difficulty"
    table = ss.tune(door, {key: range(10, 26)}, "75%")
    assert table[key][0] == min(range(10, 26), key=lambda each: abs(chance(each) - 0.75))
    assert table["off_by"].tolist() == approx([chance(each) - 0.75 for each in table[key]])
    assert "Every value tried gives more" in ss.tune(door, {key: [1, 2]}, 0.75)["note"][0]
    suite = write("suite.toml", '[[targets]]\nscene = "door.toml"\nat_least = "70%"\nat_most = "80%"')
    met = ss.tune(suite, {key: range(10, 26)}).query("meets_targets")[key]
    assert sorted(met) == [each for each in range(10, 26) if 0.7 <= chance(each) <= 0.8]
    with pytest.raises(ss.SpacerError, match="misspelt"):
        ss.tune(suite, {"steps.dor.difficulty": [1]})


def test_a_suite_keeps_a_scenes_own_rules_only_if_nobody_names_others(write):
    own = write("own.toml", 'extends = "spacer"\nassistance.difficulty_per_helper = 5')
    write("door.toml", f'rules = "{own.name}"' + DOOR)
    suite = write("suite.toml", f'[[targets]]\nscene = "door.toml"\nat_least = {chance(step=5) - 0.001}')
    assert (ss.balance.check(suite).passed, ss.balance.check(suite, "spacer").passed) == (True, False)
    assert ss.tune(suite, {"ties": ["opponent"]})["meets_targets"][0]


def test_a_choice_that_ties_with_waiting_is_not_called_wrong_and_gets_its_rule(tmp_path):
    dash = {"difficulty": "6 + 20 * guard", "success": {"next": "won"}, "failure": {}, "next": "lost"}
    steps = {
        "decide": {"choose": ["dash", "wait"]},
        "dash": dash,
        "wait": {"do": "guard = d2 - 1", "next": "decide"},
    }
    path = saved(
        tmp_path, {"counters": {"guard": 1}, "endings": {"won": {"good": True}, "lost": {}}, "steps": steps}
    )
    assert "false choice" not in set(ss.findings(path)["kind"])
    plan = ss.play_scene(path, play="best").plan
    assert (plan.success, plan.rules[0].text) == (approx(0.75), "At decide, if guard is 1, choose wait.")


def test_a_step_that_needs_a_critical_can_cause_the_most_losses(tmp_path):
    guard = {"difficulty": 10, "critical_success": {"next": "won"}, "failure": {}, "next": "lost"}
    steps = {"wall": {"difficulty": 3, "failure": {"next": "lost"}}, "guard": guard}
    found = ss.findings(saved(tmp_path, {"endings": {"won": {"good": True}, "lost": {}}, "steps": steps}))
    assert found["finding"][0].startswith(
        "Guard causes the most losses. If every roll at guard were a critical success"
    )
    assert "from 4.5% to 90%" in found["finding"][0]


def test_tuning_leaves_alone_what_a_target_fixes(write):
    write("door.toml", DOOR)
    fixed = (
        f'[[targets]]\nscene = "door.toml"\nsettings.steps.door.difficulty = 10\nat_least = {chance(10)}\n'
    )
    suite = write("suite.toml", f'{fixed}[[targets]]\nscene = "door.toml"\nat_most = 0.5')
    assert ss.tune(suite, {"steps.door.difficulty": [30]})["meets_targets"][0]


def test_a_search_with_no_findings_still_says_what_it_left_out(command, write):
    with at_most(2):
        out = command("findings --trials 1000", write("door.toml", DOOR))[1]
    assert "No findings." in out and "too large for best play" in " ".join(out.split())


def test_nobody_is_called_idle_at_a_step_that_best_play_avoids(tmp_path):
    def way(action, difficulty):
        return {"action": action, "difficulty": difficulty, "failure": {"next": "lost"}, "next": "won"}

    scene = {
        "characters": {"Mara": {"strength": 18}, "Zoe": {"reflex": 18}},
        "endings": {"won": {"good": True}, "lost": {}},
        "steps": {
            "way": {"choose": ["door", "duct"]},
            "door": way("strength", 15),
            "duct": way("reflex", 14),
        },
    }
    (said,) = ss.findings(saved(tmp_path, scene)).query("kind == 'idle character'")["finding"]
    assert said.startswith("At duct, Mara is never")


def test_tuning_a_scene_that_is_cut_off_claims_nothing_of_the_whole(write):
    table = ss.tune(write("door.toml", DOOR), {"steps.door.difficulty": [20, 25]}, "99%", max_attempts=1)
    assert "within 1 attempt counts" in table["note"][0] and "Every value" not in table["note"][0]


def test_best_play_that_is_short_of_attempts_says_so(tmp_path):
    steps = {
        "decide": {"choose": ["door", "study"]},
        "study": {"when": "prep < 3", "do": "prep += 1", "next": "decide"},
        "door": {"difficulty": "15 - 2 * prep", "failure": {"next": "lost"}, "next": "won"},
    }
    endings = {"won": {"good": True}, "lost": {}}
    scene = saved(tmp_path, {"counters": {"prep": 0}, "endings": endings, "steps": steps})
    hurried, free = (ss.play_scene(scene, play="best", max_attempts=most) for most in (3, 1000))
    assert (hurried.success, free.success) == approx((0.5, 0.6))
    assert "within 3 attempts" in str(hurried) and "within" not in str(free)
    for table in (ss.what_matters(scene, play="best", max_attempts=3), ss.findings(scene, max_attempts=3)):
        assert "within 3 attempts" in table["note"][0]
