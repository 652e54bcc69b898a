"""`run.characters` and `run.fights`, against the plain interpreters with counting added."""

import math
from collections import Counter

import pytest
from hypothesis import given, settings
from pytest import approx

import spacer_stats as ss
from spacer_stats.scenes.events import Fought, Outlasted
from tests.scenes import fight_interpreter
from tests.scenes.fight_order import Order
from tests.scenes.fight_steps import is_rolled, onward, several
from tests.scenes.files import saved
from tests.scenes.generated import scenes_with_choices
from tests.scenes.generated_fights import RULES, fight_scene
from tests.scenes.interpreter import Interpreter


class Counting(Order):
    """Each count is made at a point of its own, so that an option which habit passes over adds nothing."""

    def start(self):
        values, task = super().start()
        return values.but({"#harm": (), "#first": False}), task

    def counted(self, values, events, method, *arguments):
        self.tally.update(events)
        return onward(values, (method, *arguments))

    def roll(self, values, name, roller, check, then, also_read=()):
        events = [("rolls", roller)] + [("acts", roller)] * (name in self.steps)
        task = (super().roll, name, roller, check, (self.kept, roller, then), also_read)
        return onward(values, (self.counted, tuple(events), *task))

    def kept(self, values, roller, then, roll):
        return self.counted(values, [("successes", roller)] * (roll.degree >= 2), *then, roll)

    def use(self, values, use, then):
        return onward(values, (self.counted, (("acts", use.turn.mover),), super().use, use, then))

    def react(self, values, name, scope, *more):
        return onward(values, (self.counted, (("acts", scope.owner),), super().react, name, scope, *more))

    def changed(self, branches, changes, scope):
        for change in several(changes):
            after = Counter()
            for old, weight in branches:
                for new, chance in super().changed([(old, 1)], [change], scope):
                    falls = [(key[:-3], old[key] - new[key]) for key in old if key.endswith(".hp")]
                    harm = tuple((who, scope.owner, fall) for who, fall in falls if fall > 0)
                    after[new.but({"#harm": old["#harm"] + harm})] += weight * chance
            branches = tuple(after.items())
        return branches

    def test(self, values, then):
        for who, by, fall in values["#harm"]:
            self.tally["hp_lost", who] += fall
            self.tally["hp_dealt", by] += fall * (by != who)
        return super().test(values.but({"#harm": ()}), then)

    def enter_fight(self, values):
        self.tally["fought", values["#step"]] += 1
        return super().enter_fight(values.but({"#first": True}))

    def attempt(self, values, then):
        self.tally["rounds", values["#step"]] += 1
        return super().attempt(values, then)

    def take_turn(self, values, place):
        if place == len(values["#order"]) and values["#first"] and self.step(values).get("rounds") != 1:
            events = (("outlasted", values["#step"]),)
            return onward(values.but({"#first": False}), (self.counted, events, super().take_turn, place))
        return super().take_turn(values, place)

    def leave(self, values):
        return onward(values, (self.counted, (("won", values["#step"]),), self.in_no_fight, super().leave))

    def run_out(self, values):
        return self.in_no_fight(values, super().run_out)

    def in_no_fight(self, values, method):
        return method(values.but({"#first": None}))

    def go(self, values, to):
        if values["#foes"] and values["#first"] is not None and self.endings.get(to, {}).get("good"):
            return onward(values, (self.counted, (("won", values["#step"]),), super().go, to))
        return super().go(values, to)


def counts_of(scene, monkeypatch):
    monkeypatch.setattr(fight_interpreter, "Order", Counting)
    graph = fight_interpreter.Graph(scene, None, has_choices=False)
    visits, counts = graph.visits(), Counter()
    for number, events in graph.tallies.items():
        for event, count in events.items():
            counts[event] += visits[number] * count
    return counts


@pytest.mark.parametrize("seed", range(18))
def test_the_tables_of_a_generated_fight(tmp_path, monkeypatch, seed):
    written = fight_scene(seed, RULES[seed % len(RULES)])
    right = counts_of(written, monkeypatch)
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
