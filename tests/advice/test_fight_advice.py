"""What is said of a scene with fights is read back, and held to the plain interpreter."""

import copy
import re
from collections import Counter

import pytest
from pytest import approx

import spacer_stats as ss
from spacer_stats.advice.matters import told_from_nothing
from tests.reading import CHANCE, read, shows
from tests.scenes.counting import counts_of
from tests.scenes.fight_interpreter import by_habit
from tests.scenes.files import DATA, saved
from tests.scenes.generated_fights import RULES, fight_scene


def without(scene, name):
    scene = copy.deepcopy(scene)
    del scene["characters"][name]
    return scene


def sideline(scene, name):
    for step in scene["steps"].values():
        if "fight" in step:
            step.setdefault("rounds", 6)
    others = [each for each in scene["characters"] if each != name]
    for move in scene["moves"].values():
        if others and move.get("by") in ("party", "everyone"):
            move["by"] = others + list(scene["foes"]) * (move["by"] == "everyone")


def hardly_acts(scene, counts, name, text):
    own, others = (
        float(each.replace("once", "1").split()[0]) for each in read(r": (.*) a run.* acts (.*?)\. To", text)
    )
    rest = [counts["acts", each] for each in scene["characters"] if each != name]
    assert own == approx(counts["acts", name], abs=0.051) and others == approx(
        sum(rest) / len(rest), abs=0.051
    )
    assert counts["acts", name] < 0.2 * sum(rest) / len(rest)


def hardly_matters(scene, counts, name, text):
    figures = by_habit(scene).success, by_habit(without(scene, name)).success
    assert all(map(shows, read(rf"{CHANCE} of the time with {name}, and {CHANCE} without", text), figures))
    assert abs(figures[0] - figures[1]) < 0.02


def unused_move(scene, counts, name, text):
    assert counts["made", name] == 0


def one_round(scene, counts, name, text):
    share, won = (
        1 - counts["outlasted", name] / counts["fought", name],
        counts["won", name] / counts["fought", name],
    )
    assert share >= 0.85
    assert all(map(shows, read(rf": {CHANCE} of the times.* wins {CHANCE}", text), (share, won)))


def costly_step(scene, counts, name, text):
    if "no foes there" in text:
        peaceful = copy.deepcopy(scene)
        peaceful["steps"][name]["fight"] = dict.fromkeys(scene["steps"][name]["fight"], 0)
        said = read(rf"from {CHANCE} to {CHANCE}", text)
        assert all(map(shows, said, (by_habit(scene).success, by_habit(peaceful).success)))


CHECKS = {
    each.__name__.replace("_", " "): each
    for each in (hardly_acts, hardly_matters, unused_move, one_round, costly_step)
}
SEEDS = [*range(10), 41]


def test_every_finding_of_a_generated_fight_is_true(tmp_path, monkeypatch):
    seen = Counter()
    monkeypatch.setattr("spacer_stats.advice.findings.scenes.SceneSearch._with_best_play", lambda self: [])
    for seed in SEEDS:
        scene = fight_scene(seed, RULES[seed % len(RULES)])
        if seed % 3 == 0:
            sideline(scene, list(scene["characters"])[-1])
        counts = counts_of(scene)
        found = ss.findings(saved(tmp_path, scene))
        for row in found[found["kind"].isin(CHECKS)].itertuples():
            CHECKS[row.kind](scene, counts, row.subject, row.finding)
            seen[row.kind] += 1
        quick = [name for name in scene["steps"] if counts["outlasted", name] < 0.15 * counts["fought", name]]
        quick = [name for name in quick if scene["steps"][name].get("rounds") != 1]
        assert list(found.query("kind == 'one round'")["subject"]) == quick
    assert seen.keys() == CHECKS.keys(), seen


def changed_as_said(scene, words):
    scene = copy.deepcopy(scene)
    if found := re.fullmatch(r"At ([\w ]+), one (\w+) (more|fewer)", words):
        fight = scene["steps"][found[1].replace(" ", "_")]["fight"]
        now = f"max(0, {fight[found[2]]})"
        fight[found[2]] = f"{now} + 1" if found[3] == "more" else f"max(0, {now} - 1)"
        return scene
    each, name, track, new = re.fullmatch(r"(Each )?(\w+)'s (.+) (-?\d+) in place of -?\d+", words).groups()
    scene["foes" if each else "characters"][name][track.replace(" ", "_")] = int(new)
    return scene


@pytest.mark.parametrize("seed", [2, 7])
def test_a_foe_more_and_a_better_track_do_what_they_say(tmp_path, seed):
    scene = fight_scene(seed, RULES[seed % len(RULES)])
    table = ss.what_matters(saved(tmp_path, scene)).query("kind in ['foe', 'track']")
    assert set(table["kind"]) == {"foe", "track"}
    for row in table.itertuples():
        assert row.success == approx(by_habit(changed_as_said(scene, row.change)).success, abs=1e-9), (
            row.change
        )


DOOR = {
    "characters": {"Vex": {"strength": 13, "cool": 12}, "Pim": {"strength": 9, "reflex": 12}},
    "tracks": {"grip": 0},
    "endings": {"won": {"good": True}, "lost": {}},
    "steps": {
        "door": {
            "action": "strength",
            "who": "each",
            "difficulty": 8,
            "bonus": "grip",
            "failure": {"next": "lost"},
            "next": "won",
        }
    },
}


@pytest.mark.parametrize("more", [{"players": 1}, {"players": 2, "level": 3}, {"players": 3, "level": 2}])
def test_a_change_to_another_party_is_the_one_that_it_says(tmp_path, more):
    scene = ss.load_scene(saved(tmp_path, DOOR), more)
    table = ss.what_matters(scene)
    for row in table.query("kind != 'difficulty'").itertuples():
        wanted = {each.name: dict(each.scores) for each in scene.party}
        if row.kind == "character":
            del wanted[row.change.removeprefix("Without ")]
        else:
            names, key, new, old = re.fullmatch(r"(.*)'s (\w+) (\d+) in place of (\d+)", row.change).groups()
            for name in names.split("'s and "):
                assert wanted[name].get(key, 0) == int(old)
                wanted[name][key] = int(new)
        assert {each.name: dict(each.scores) for each in ss.load_scene(scene, row.settings).party} == wanted
    assert "Not tried" not in table["note"][0]
    assert len(table.query("kind == 'character'")) == 2 * (more["players"] > 1)


def test_sampled_changes_that_could_be_luck_are_not_ranked(command):
    exact = ss.what_matters(DATA / "heist.toml").set_index("change")["gain"]
    table = ss.what_matters(DATA / "heist.toml", trials=20_000, seed=1)
    clear, unclear = told_from_nothing(table), table[table["could_be_luck"]]
    assert len(clear) > 2 and len(unclear) > 2 and table["could_be_luck"].is_monotonic_increasing
    assert (clear["gain"].to_numpy() * exact[clear["change"]].to_numpy() > 0).all()
    count, most = read(r"(\d+) changes could not be told.* about ([\d.]+) points", table["note"][0])
    assert int(count) == len(unclear) and exact[unclear["change"]].abs().max() < float(most) / 100
    assert set(table["trials"]) == {5000, 20_000} and set(unclear["trials"]) == {20_000}
    printed = command("what-matters --trials 20000 --seed 1", DATA / "heist.toml")[1].splitlines()
    assert len(printed) == len(clear) + 2
    assert len(ss.plots.what_matters(table, top=99).patches) == len(clear)


def test_where_nothing_can_be_told_from_luck_it_still_says_so(command):
    printed = command("what-matters --trials 5 --seed 1 --chart m.png", DATA / "heist.toml")[1]
    assert "could not be told from no change" in printed


def test_a_scenes_intended_findings_are_set_aside(tmp_path):
    scene = DOOR | {"endings": DOOR["endings"] | {"late": {"when": "frames > 9"}}}
    assert list(ss.findings(saved(tmp_path, scene))["kind"]) == ["idle clock"]
    found = ss.findings(saved(tmp_path, scene | {"intended": ["Idle clock: late", "one round", "lopohole"]}))
    note = found.attrs["unsaid"]["note"]
    assert found.empty and "Left out as intended: idle clock (late)." in note
    assert '"one round" matches no finding' in note and '"lopohole" names no kind' in note


def test_findings_are_the_same_when_sampled(tmp_path):
    stab = {"by": ["Ash", "Bo", "foes"], "times": 3, "difficulty": 8, "success": {"do": "target.hp = 0"}}
    scene = {
        "out": "hp <= 0",
        "tracks": {"hp": 1},
        "characters": {"Ash": {}, "Bo": {}, "Idler": {}},
        "foes": {"Rat": {}},
        "moves": {"stab": stab, "kick": stab},
        "endings": {"won": {"good": True}, "lost": {}},
        "steps": {
            "door": {"difficulty": 5, "failure": {"next": "lost"}},
            "cellar": {"fight": {"Rat": 2}, "next": "won"},
        },
    }
    right = [
        ["hardly acts", "Idler"],
        ["unused move", "kick"],
        ["one round", "cellar"],
        ["costly step", "door"],
    ]
    for sampling in ({}, {"trials": 20_000, "seed": 1}):
        found = ss.findings(saved(tmp_path, scene), **sampling)
        assert found[["kind", "subject"]].to_numpy().tolist() == right
