"""A mechanic that is written into an attempt needs nothing else: endings, best play and the story follow."""

import pytest
from pytest import approx

import spacer_stats as ss
from spacer_stats.engines.program.expressions import Bound, operation
from spacer_stats.engines.runs import Role
from spacer_stats.scenes import attempts, rounds
from spacer_stats.scenes.choices import Alternative, Choice, choose
from tests.scenes.files import is_near, saved

PUSH = Role("push")


@pytest.fixture(autouse=True)
def _pushing(monkeypatch):
    """Before any roll, a lead may pay a point of grit for +5. By habit they do."""
    plain = attempts.rolling

    def rolling(stage, lead, ready, *rest):
        push = Alternative(
            Choice("push", advice="push", told="pushes"),
            then=[stage.names.speaker(lead).change("grit -= 1", "push")],
            is_open=stage.names.formula("grit >= 1", "push", lead),
            casts={PUSH: 5},
        )
        hold = Alternative(Choice("hold", advice="hold back"), casts={PUSH: 0})
        block = [*ready.block, choose(stage.step, "pushing", [push, hold], lead)]
        harder_by = Bound(operation("-", ready.harder_by, PUSH))
        return plain(stage, lead, attempts.Ready(block, harder_by), *rest)

    monkeypatch.setattr(attempts, "rolling", rolling)
    monkeypatch.setattr(rounds, "rolling", rolling)


def scene(who, **more):
    """The first roll is of no account, and the second is all that matters."""
    roll = {"action": "cool", "who": who, "difficulty": 11, "failure": {}}
    return {
        "characters": {"Vex": {"cool": 10}},
        "tracks": {"grit": 1},
        "counters": {"done": 0},
        "endings": {"won": {"when": "done > 0", "good": True}, "lost": {}},
        "steps": {"first": roll, "second": roll | {"success": {"do": "done += 1"}, "next": "lost"}},
    } | more


@pytest.mark.parametrize("trials", [None, 10_000])
@pytest.mark.parametrize("who", ["Vex", "best", "random", "each", "together"])
def test_best_play_keeps_its_point_for_the_roll_that_matters(tmp_path, who, trials):
    path = saved(tmp_path, scene(who))
    assert is_near(ss.play_scene(path, trials=trials, seed=1).success, 0.5, trials)
    run = ss.play_scene(path, play="best", trials=trials, seed=1)
    assert is_near(run.success, 0.75, trials)
    assert ([rule.text for rule in run.plan.rules], run.plan.success) == (
        ["At first, hold back."],
        approx(0.75),
    )
    assert "Second:\n  Vex pushes. Vex's grit -1, now 0.\n  Vex tries" in run.story(1)


@pytest.mark.parametrize("who", ["Vex", "random", "together"])
def test_an_ending_and_going_out_see_the_payment(tmp_path, who):
    run = ss.play_scene(saved(tmp_path, scene(who, out="grit <= 0")))
    assert (run.endings["all_down"], run.steps["Vex_out"][0]) == approx((1, 1))
    spent = {"spent": {"when": "Vex.grit == 0"}, "lost": {}}
    assert ss.play_scene(saved(tmp_path, scene(who, endings=spent))).steps["spent"][0] == approx(1)


@pytest.mark.parametrize("trials", [None, 10_000])
@pytest.mark.parametrize("who", ["Vex", "best", "random", "each", "together"])
def test_a_payment_has_no_bearing_on_the_check_that_it_pays_for(tmp_path, who, trials):
    whole = scene(who, tracks={"grit": 2})
    del whole["steps"]["first"]
    whole["steps"]["second"] |= {"difficulty": "14 + grit", "bonus": "2 * grit"}
    for play in ("habit", "best"):
        run = ss.play_scene(saved(tmp_path, whole), play=play, trials=trials, seed=1)
        # d20 + 4 + 5 against 16.
        assert is_near(run.success, 0.7, trials)
        assert "at difficulty 16 (" in run.story(1)
