"""Questions about several plays of a scene take the arguments of `play_scene`."""

import pytest

import spacer_stats as ss
from spacer_stats.questions.play_scene import Manner
from tests.scenes.files import EXAMPLES


def test_they_have_the_same_names_and_defaults():
    assert ss.play_scene.__kwdefaults__ == {"rules": None, "party": None} | Manner.of.__kwdefaults__


def test_a_slip_gets_a_hint():
    with pytest.raises(ss.SpacerError, match=r"'trials'.*rules, party, play, .*exact"):
        ss.sweep_scene(EXAMPLES / "death_saves.toml", {"counters.saves": [0]}, trails=10)
