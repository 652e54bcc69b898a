"""Stories are short. test_play.py and test_fights.py hold them to the truth."""

import spacer_stats as ss
from tests.scenes.files import saved

PARTY = {
    "characters": {"Ash": {}, "Bree": {}, "Cole": {"hp": 9}},
    "tracks": {"hp": 5},
    "out": "hp <= 0",
    "counters": {"spare": 0, "laps": 0},
    "endings": {"won": {"when": "laps >= 2", "good": True}},
}


def story(folder, **scene):
    return ss.play_scene(saved(folder, PARTY | scene), trials=1, seed=1).story(1).splitlines()[1:]


def test_steps_with_no_roll_tell_only_what_has_changed(tmp_path):
    steps = {
        "cold": {"who": "each", "do": ["spare = 7", "hp -= 1", "hp -= 1", "spare = 0"]},
        "nothing": {"who": "together", "do": "hp += 0"},
        "wait": {"frames": 1, "text": "A bell rings"},
        "lap": {"do": "laps += 1", "next": "cold"},
    }
    assert story(tmp_path, steps=steps) == [
        "Cold: Hp -2, now 3, for Ash and Bree. Cole's hp -2, now 7.",
        "Wait: A bell rings.",
        "  Time passes.",
        "Lap: Laps +1, now 1.",
        "Cold: Hp -2, now 1, for Ash and Bree. Cole's hp -2, now 5.",
        "Wait: Time passes.",
        "Lap: Laps +1, now 2.",
        "The ending is won, after 2 frames.",
    ]


def test_a_designers_move_is_no_verb_and_its_cost_comes_before_what_it_does(tmp_path):
    breath = {"by": "foes", "do": "hp -= 2", "success": {"do": ["hp += 1", "target.hp -= 1"]}}
    lines = story(
        tmp_path,
        characters={"Ash": {}},
        foes={"Orc": {}},
        moves={"breath": breath | {"difficulty": -50}},
        steps={"cave": {"fight": {"Orc": 1}, "rounds": 1, "next": "won", "otherwise": "won"}},
    )
    assert lines[2].startswith("    Orc uses breath on Ash (Orc's hp -2, now 3): ")
    assert lines[2].endswith(" for 1, leaving 4. Orc's hp +1, now 4.")
