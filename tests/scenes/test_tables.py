"""`run.characters` and `run.fights`, against the plain interpreters with counting added."""

import math
from collections import Counter

import pytest
from hypothesis import given, settings
from pytest import approx

import spacer_stats as ss
from spacer_stats.scenes.events import Fought, Outlasted
from tests.scenes.counting import counts_of
from tests.scenes.fight_steps import is_rolled
from tests.scenes.files import saved
from tests.scenes.generated import scenes_with_choices
from tests.scenes.generated_fights import RULES, fight_scene
from tests.scenes.interpreter import Interpreter


@pytest.mark.parametrize("seed", range(18))
def test_the_tables_of_a_generated_fight(tmp_path, seed):
    written = fight_scene(seed, RULES[seed % len(RULES)])
    right = counts_of(written)
    run = ss.play_scene(saved(tmp_path, written))
    sampled = ss.play_scene(run.scene, trials=4000, seed=seed).characters.set_index("character")
    for name, row in run.characters.set_index("character").iterrows():
        for column in ("acts", "rolls", "successes", "hp_lost", "hp_dealt"):
            assert row.get(column, 0) == approx(right[column, name], abs=1e-9), column
            assert sampled.loc[name].get(column, 0) == approx(right[column, name], rel=0.08, abs=0.08), column
    for row in run.fights.itertuples():
        fought = right["fought", row.fight] or math.nan
        falls = sum(right["goes out", row.fight, name] for name in run.out)
        expected = [right["won", row.fight] / fought, right["rounds", row.fight] / fought, falls / fought]
        assert [row.won, row.rounds, row.out] == approx(expected, abs=1e-9, nan_ok=True)
        for way in ("ends_well", "runs_out"):
            share = right[way, row.fight] / fought
            assert getattr(row, way, 0 / fought) == approx(share, abs=1e-9, nan_ok=True)
        assert run.details.get(Outlasted(row.fight), 0) == approx(right["outlasted", row.fight], abs=1e-9)
        assert run.details.get(Fought(row.fight), 0) == approx(right["fought", row.fight], abs=1e-9)


class CountingTeams(Interpreter):
    def __init__(self, scene):
        super().__init__(scene, False)
        self.deeds = Counter()

    def attempt(self, name, tries, values, weight):
        step = self.steps[name]
        for pool in [[each] for each in tries] if step.get("who") == "random" else [tries]:
            chances, team, one = self.best(name, values, pool)
            share = weight * len(pool) / len(tries) * is_rolled(step)
            self.deeds["rolls", one.lead] += share
            self.deeds["successes", one.lead] += share * sum(chances[2:])
            for helper in team:
                self.deeds["helps", helper] += share
        return super().attempt(name, tries, values, weight)


def deeds_of(scene, most):
    """A character's acts, rolls, successes and helps, in a scene with no `choose` and no fight."""
    interpreter = CountingTeams(scene)
    interpreter.play(most)
    return interpreter.deeds


@settings(max_examples=12)
@given(scenes_with_choices())
def test_rolls_and_helps_at_steps(tmp_path_factory, scene):
    steps = scene["steps"]
    scene["steps"] = {
        "sneak": steps["sneak"] | {"next": "smash"},
        "smash": steps["smash"] | {"next": "sneak"},
    }
    right = deeds_of(scene, 8)
    run = ss.play_scene(saved(tmp_path_factory.mktemp("scene"), scene), max_attempts=8)
    for row in run.characters.itertuples():
        found = [row.rolls, row.successes, row.helps, row.acts - row.rolls]
        columns = ["rolls", "successes", "helps", "helps"]
        assert found == approx([right[column, row.character] for column in columns], abs=1e-9)
        assert row.out == run.out[row.character]


def test_a_track_that_nothing_reads_and_a_reroll_are_counted(tmp_path):
    door = {
        "who": "Vex",
        "difficulty": 11,
        "do": ["sweat -= d3", "Pim.sweat -= 1"],
        "failure": {},
        "next": "end",
    }
    scene = {
        "characters": {"Vex": {}, "Pim": {}},
        "tracks": {"sweat": 0, "luck": 1},
        "reroll": {"spend": "luck"},
        "endings": {"end": {"good": True}},
        "steps": {"door": door},
    }
    run = ss.play_scene(saved(tmp_path, scene))
    columns = ["rolls", "successes", "sweat_lost", "sweat_dealt", "luck_lost"]
    assert run.characters[columns].to_numpy().tolist() == [approx([1, 0.75, 2, 1, 0.5]), [0, 0, 1, 0, 0]]
    assert run.fights.empty
