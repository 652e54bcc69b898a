"""`players`, `level` and `only`, against right answers and against files that spell the same out."""

import json
import pickle

import pytest
from pytest import approx

import spacer_stats as ss
from tests import oracle
from tests.scenes.files import is_near, saved

DATA = oracle.ROOT / "tests/data/fights"
BOARDING = DATA / "boarding.toml"
ANSWERS = json.loads((DATA / "answers.json").read_text("utf-8"))
VEX, PIM = {"strength": 16}, {"strength": 10}


def door(characters, **step):
    step = {"action": "strength", "difficulty": 15, "failure": {"next": "shut"}, "next": "open"} | step
    return {
        "characters": characters,
        "endings": {"open": {"good": True}, "shut": {}},
        "steps": {"door": step},
    }


def names(scene):
    return [each.name for each in scene.party]


@pytest.mark.parametrize("right", ANSWERS["boarding"], ids=lambda right: str(right["settings"]))
def test_the_boarding_rows(right):
    run = ss.play_scene(ss.load_scene(BOARDING, right["settings"]), trials=right["trials"], seed=1)
    assert list(run.out) == list(right["out"])
    found = {"success": run.success, "clean_success": run.clean_success} | run.out
    for name, chance in (
        {"success": right["success"], "clean_success": right["clean_success"]} | right["out"]
    ).items():
        # Both figures are sampled, which doubles the variance.
        assert is_near(found[name], chance, right["trials"] // 2), name
    means = run.value_means()
    assert {name: means[name] for name in right["means"]} == approx(right["means"], abs=0.35)


def test_players_are_the_first_and_then_copies(tmp_path):
    path = saved(tmp_path, door({"Vex": VEX, "Pim": PIM}, who="each"))
    vex, pim = (oracle.success(oracle.team(score, [], 15)) for score in (16, 10))
    table = ss.sweep_scene(path, {"players": range(1, 6)})
    assert list(table["success"]) == approx([vex, vex * pim, vex**2 * pim, vex**2 * pim**2, vex**3 * pim**2])
    assert names(ss.load_scene(path, {"players": 5})) == ["Vex", "Pim", "Vex 2", "Pim 2", "Vex 3"]


def test_a_copy_takes_no_name_that_is_in_use(tmp_path):
    path = saved(tmp_path, door({"Guard": VEX, "Guard 2": PIM}))
    assert names(ss.load_scene(path, {"players": 4})) == ["Guard", "Guard 2", "Guard 3", "Guard 2 2"]


def test_a_list_of_names_takes_in_copies_and_passes_over_the_absent(tmp_path):
    path = saved(tmp_path, door({"Vex": VEX, "Pim": PIM}, who="Vex", helpers=["Pim"]))
    for players, helpers in [(1, []), (2, [10]), (3, [10]), (4, [10, 10])]:
        run = ss.play_scene(ss.load_scene(path, {"players": players}))
        assert run.success == approx(oracle.success(oracle.team(16, helpers, 15)))


def test_a_copy_makes_the_moves_of_its_original(tmp_path):
    fight = {
        "out": "hp <= 0",
        "tracks": {"hp": 2},
        "characters": {"Vex": {}, "Pim": {}},
        "foes": {"Rat": {}},
        "moves": {"stab": {"by": ["Vex"], "success": {"do": "target.hp -= 1"}}},
        "endings": {"won": {"good": True}},
        "steps": {"cellar": {"fight": {"Rat": 1}, "rounds": 1, "next": "won"}},
    }
    assert list(ss.sweep_scene(saved(tmp_path, fight), {"players": [2, 3]})["success"]) == [0, 1]


def test_a_named_lead_who_is_left_out_is_refused(tmp_path):
    with pytest.raises(ss.SpacerError, match="Pim is left out"):
        ss.load_scene(saved(tmp_path, door({"Vex": VEX, "Pim": PIM}, who="Pim")), {"players": 1})


def test_those_who_are_not_on_the_sheet_are_no_players(tmp_path, write):
    write("crew.csv", "Name,Strength\nVex,16\nPim,10\n")
    path = saved(tmp_path, door({"Drone": PIM, "Pim": {"strength": 12}}) | {"party": "crew.csv"})
    assert names(ss.load_scene(path, {"players": 1})) == ["Vex", "Drone"]
    scene = ss.load_scene(path, {"players": 4})
    assert names(scene) == ["Vex", "Pim", "Vex 2", "Pim 2", "Drone"]
    assert scene.party[3].strength == 12
    recipe = pickle.dumps(scene.portable)
    (tmp_path / "crew.csv").unlink()
    assert ss.Scene(pickle.loads(recipe)).party == scene.party


def test_an_override_of_a_character_is_as_an_edit_of_the_file(tmp_path):
    path = saved(tmp_path, door({"Vex": VEX, "Pim": PIM, "Juno": PIM}))
    assert names(ss.load_scene(path, {"players": 2, "characters.Pim": False})) == ["Vex", "Juno"]
    assert names(ss.load_scene(path, {"players": 1, "characters.Pim.strength": 12})) == ["Vex"]
    assert ss.load_scene(path, {"players": 4, "characters.Vex.strength": 9}).party[3].strength == 9


def test_an_override_adds_somebody_only_with_a_whole_sheet(tmp_path):
    path = saved(tmp_path, door({"Juno": PIM}))
    run = ss.play_scene(ss.load_scene(path, {"characters.Vex": VEX}))
    assert run.success == approx(oracle.success(oracle.team(16, [], 15)))
    with pytest.raises(ss.SpacerError, match="whole sheet"):
        ss.load_scene(path, {"characters.Vex.strength": 16})
    with pytest.raises(ss.SpacerError, match="looks like 'Juno'"):
        ss.load_scene(path, {"characters.Junoo": VEX})
    ogre = {"foes.Ogre": {"hp": 30, "damage": "d12"}, "steps.bridge.fight.Ogre": 1}
    assert "Ogre" in ss.load_scene(BOARDING, ogre).foes


def test_a_level_goes_to_the_highest_scores_that_may_still_rise(tmp_path):
    rules = ss.load_rules("spacer")
    top = rules.creation.highest_levelled_score
    sheet = {"strength": top - 1, "cool": 12, "aptitude": 12, "reflex": 12}
    scene = door({"Vex": sheet, "Old": sheet | {"level": 3}}) | {"tracks": {"hp": "strength"}}
    raised = ss.load_scene(saved(tmp_path, scene), {"level": 3})
    first, second = [name for name in rules.statistics if name in ("cool", "aptitude", "reflex")][:2]
    by_hand = ss.Character("Vex", **sheet).level_up("strength", first).level_up(first, second)
    assert raised.party[0] == by_hand
    assert raised.party[1].scores == sheet
    assert ss.play_scene(raised).value_means()["Vex.hp"] == top
    with pytest.raises(ss.SpacerError, match="Old is at level 3 already"):
        ss.load_scene(raised, {"level": 2})


def test_a_level_names_what_a_sheet_fixes_and_is_refused_where_idle(tmp_path):
    scene = door({"Vex": VEX | {"hp": 5}}) | {"tracks": {"hp": "strength", "grit": "strength"}, "level": 2}
    assert "A level does not change the hp that a sheet gives." in ss.play_scene(saved(tmp_path, scene)).notes
    scene |= {"rules": "srd5"}
    with pytest.raises(ss.SpacerError, match="level: it would change nothing"):
        ss.load_scene(saved(tmp_path, scene))
    scene["steps"]["door"]["bonus"] = "level"
    assert list(ss.sweep_scene(saved(tmp_path, scene), {"level": [1, 3]})["success"]) == approx([0.5, 0.6])


def test_a_level_is_judged_on_the_sheets_as_they_are_written(tmp_path):
    scene = door({"Vex": VEX}) | {"rules": "srd5", "tracks": {"hp": "2 * level"}, "level": 3}
    own_hp = {"characters.Vex.hp": 9}
    run = ss.play_scene(ss.load_scene(saved(tmp_path, scene), own_hp))
    assert "A level does not change the hp that a sheet gives." in run.notes
    for idle in ({"tracks": {"hp": 6}}, {"characters": {"Vex": VEX | {"hp": 6}}}):
        with pytest.raises(ss.SpacerError, match="level: it would change nothing"):
            ss.load_scene(saved(tmp_path, scene | idle), own_hp)


def test_a_key_of_the_party_under_counters_gets_a_note(tmp_path):
    scene = door({"Vex": VEX}) | {"counters": {"players": 3}}
    assert "Nothing reads counters.players" in ss.play_scene(saved(tmp_path, scene)).notes[0]


def test_only_plays_one_fight_from_the_starting_values(tmp_path):
    scene = {
        "out": "hp <= 0",
        "tracks": {"hp": 1},
        "counters": {"rats": 1, "noise": 0},
        "characters": {"Vex": {}},
        "foes": {"Rat": {}},
        "moves": {
            "stab": {
                "by": "party",
                "difficulty": 11,
                "criticals": {"success_margin": False, "failure_margin": 9, "naturals": "ignore"},
                "success": {"do": "target.hp -= 1"},
                "failure": {"do": "noise += 1"},
                "critical_failure": {"next": "hall"},
            }
        },
        "endings": {"heard": {"when": "noise >= 2"}, "home": {"good": True}},
        "steps": {
            "stairs": {"do": "rats = 9"},
            "cellar": {"fight": {"Rat": "rats"}},
            "hall": {"next": "home"},
        },
    }
    path = saved(tmp_path, scene)
    run = ss.play_scene(ss.load_scene(path, {"only": "Cellar"}))
    # A stab wins on 11 to 20, and runs to the hall on 1 or 2.
    assert run.endings == approx(
        {"won": 0.5 * 1.4, "stuck": 0.1 * 1.4, "heard": 0.16, "home": 0, "all_down": 0}
    )
    assert run.success == approx(0.7)
    assert list(run.steps["step"]) == ["cellar"]
    assert ss.play_scene(ss.load_scene(run.scene, {"only": False})).success == ss.play_scene(path).success
    with pytest.raises(ss.SpacerError, match="only: Unknown fight 'hall'"):
        ss.load_scene(path, {"only": "hall"})


def test_a_change_that_takes_no_part_is_said_or_refused(tmp_path):
    scene = ss.load_scene(BOARDING, {"only": "bridge", "steps.run.difficulty": 5, "players": 1})
    assert "the change to steps.run does nothing" in " ".join(scene.notes_on_sheets)
    with pytest.raises(ss.SpacerError, match="plays no part"):
        ss.encounter_table(scene, {"steps.launch.difficulty": [1, 2]})
    path = saved(tmp_path, door({"Vex": VEX, "Pim": PIM}))
    run = ss.play_scene(ss.load_scene(path, {"players": 2, "characters.Nova": VEX}))
    assert run.notes == ["Nova is not among the players, and takes no part."]
    assert ss.sweep_scene(path, {"players": [1, 2]})["Pim_out"].isna().tolist() == [True, False]
    assert names(ss.load_scene(path, {"players": 4, "characters.Vex 2": False})) == ["Vex", "Pim", "Pim 2"]
    with pytest.raises(ss.SpacerError, match="Unknown character 'Vox'"):
        ss.load_scene(path, {"players": 4, "characters.Vox": False})
