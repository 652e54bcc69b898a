"""The columns of a scene's sweep, where its rows differ in more than a number."""

import pytest

import spacer_stats as ss
from tests.scenes.files import EXAMPLES, saved


def test_whoever_a_row_adds_is_not_said_to_be_out_at_least_so_often(tmp_path):
    # Half go out at the first attempt, and all come back at the second.
    scene = {
        "characters": {"Ann": {}},
        "tracks": {"hp": 1},
        "out": "hp <= 0",
        "endings": {"home": {"good": True}},
        "steps": {
            "trap": {"who": "together", "do": "hp -= d2 - 1"},
            "rest": {"who": "everyone", "do": "hp = 1", "next": "home"},
        },
    }
    table = ss.sweep_scene(saved(tmp_path, scene), {"players": [2]}, max_attempts=1)
    cells = table[["Ann_out", "Ann 2_out"]]._repr_html_()
    assert cells.count(">50%<") == 2


def test_an_ending_that_a_row_lacks_has_no_chance_whatever_its_name(tmp_path):
    scene = {"endings": {"inside": {"good": True}}, "steps": {"wait": {"frames": 1, "next": "inside"}}}
    endings = [{"inside": {"good": True}}, {"locked_out": {"when": "frames > 0"}}]
    table = ss.sweep_scene(saved(tmp_path, scene), {"endings": endings})
    assert table["locked_out"].tolist() == [0, 1]


def test_the_rule_set_is_no_setting_to_vary():
    with pytest.raises(ss.SpacerError, match="Give one with rules="):
        ss.sweep_scene(EXAMPLES / "death_saves.toml", {"rules": ["spacer", "srd5"]})
