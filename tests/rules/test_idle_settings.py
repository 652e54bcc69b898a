"""A setting that is stated and can do nothing is refused by name. One that is only inherited is not."""

import re

import pytest
from pytest import approx

import spacer_stats as ss
from spacer_stats.balance.stored_rules import as_lines, from_lines
from spacer_stats.rules.loading import laid_over, overrides_between
from spacer_stats.rules.settings import written
from tests.oracle import ROOT

STEP_DICE = (ROOT / "reports/step_dice.toml").as_posix()
NEVER = {"when": "preoccupied", "unless": "preoccupied"}
IDLE = [
    ("spacer", "assistance.bonus", 2, 'mode = "bonus"'),
    ("spacer", "assistance.bonus", "modifier", 'mode = "bonus"'),
    ("spacer", "assistance.aid", {"difficulty": 10, "success": 2}, 'mode = "aid"'),
    ("srd5", "assistance.difficulty_per_helper", 5, 'mode = "sum"'),
    ("srd5", "assistance.difficulty_per_helper", 10, 'mode = "sum"'),
    ("deadstar", "assistance.bonus", 2, 'mode = "bonus"'),
    ("pf2", "criticals.margin_per_helper", 5, 'mode = "sum"'),
    ("deadstar", "criticals.natural_high", 19, 'naturals = "step"'),
    (STEP_DICE, "criticals.naturals", "step", "no natural"),
    ("spacer", "actions.lift.assistance.bonus", 2, 'mode = "bonus"'),
    ("srd5", "actions.group_check.criticals.natural_low", 2, 'naturals = "step"'),
    ("spacer", "actions.draw.assistance", {"max_helpers": 1}, "takes_help = true"),
    ("spacer", "actions.draw.helpers_roll", "cool", "takes_help = true"),
    ("spacer", "actions.draw.modifiers", [{"bonus": 2, "when": "assisted"}], "takes_help = true"),
    ("spacer", "actions.lift.no_roll_when", "hands_full", "blocked_by"),
    ("spacer", "actions.lift.success.bars_the_way", True, "Move it to failure"),
    ("spacer", "actions.lift.critical_success.bars_the_way", True, "Move it to failure"),
    ("spacer", "actions.lift.modifiers", {"bonus": 2, **NEVER}, "never applies"),
    ("spacer", "actions.lift.failure.effects", [{"add": "fell"}, {"add": "prone", **NEVER}], "never applies"),
]


@pytest.mark.parametrize(("base", "key", "value", "cure"), IDLE)
def test_an_idle_setting_is_refused_with_its_cure(write, base, key, value, cure):
    message = rf"{re.escape(key)}(\[\d\])?: .*{re.escape(cure)}"
    with pytest.raises(ss.SpacerError, match=message):
        ss.load_rules(base, {key: value})
    with pytest.raises(ss.SpacerError, match=f"house.toml: {message}"):
        ss.load_rules(write("house.toml", f"extends = {written(base)}\n{key} = {written(value)}"))


def test_rules_check_refuses_it_too(command, write):
    path = write("house.toml", 'extends = "spacer"\n[assistance]\nbonus = 2')
    code, _, error = command("rules check", path)
    assert code == 2
    assert "assistance.bonus" in error


def test_a_general_key_may_serve_one_action():
    keen = ss.load_rules("srd5", {"criticals.natural_high": 19})
    assert ss.odds("attack", 10, difficulty=10, rules=keen).critical_success == approx(0.1)
    flat = ss.load_rules("spacer", {"assistance.bonus": 2, "actions.lift.assistance.mode": "bonus"})
    assert ss.odds("lift", 10, helpers=[10], difficulty=13, rules=flat).success == approx(0.5)


def test_an_inherited_key_survives_every_way_of_storing_rules(write):
    gentle = ss.load_rules("spacer", {"assistance.difficulty_per_helper": 8})
    best = ss.load_rules(gentle, {"assistance.mode": "best"})
    whole = "\n".join(f"{key} = {written(value)}" for key, value in best.settings().items())
    for copy in (
        ss.load_rules("spacer", best.settings()),
        ss.load_rules(gentle, {"assistance": best.settings()["assistance"]}),
        ss.load_rules(write("whole.toml", whole)),
        from_lines(as_lines(best)),
        ss.load_rules("spacer", overrides_between(ss.load_rules(), best)),
        laid_over(ss.load_rules(), {"assistance": {"mode": "best", "difficulty_per_helper": 8}}),
    ):
        assert ss.odds("lift", 10, helpers=[10], difficulty=11, rules=copy).success == approx(0.75)


def test_a_sweep_may_vary_a_mode_beside_its_key():
    asked = {"score": 10, "helper_count": 1, "difficulty": 11}
    settings = {"assistance.mode": ["best", "bonus"], "assistance.bonus": [1, 2]}
    assert ss.sweep("lift", settings=settings, **asked)["success"].tolist() == approx([0.75, 0.75, 0.55, 0.6])
    with pytest.raises(ss.SpacerError, match=r"assistance\.bonus: only the mode"):
        ss.sweep("lift", settings=settings | {"assistance.mode": ["best", "sum"]}, **asked)


@pytest.mark.parametrize("question", [ss.odds, ss.play_out, ss.roll, ss.sweep])
def test_helpers_roll_needs_helpers(question):
    who = () if question is ss.sweep else (14,)
    with pytest.raises(ss.SpacerError, match="helpers_roll: nobody helps here"):
        question("pull_up", *who, difficulty=15, helpers_roll="pull_to_safety")


def test_a_steps_own_assistance_is_checked(write):
    scene = """
        characters = { Vex = { strength = 14 }, Pim = { strength = 8 } }
        endings = { won = { good = true } }
        [steps.door]
        action = "strength"
        difficulty = 10
        helpers = "all"
        assistance = { bonus = 2 }
        failure = {}
        next = "won"
    """
    with pytest.raises(ss.SpacerError, match=r"steps\.door.*assistance\.bonus: only the mode"):
        ss.load_scene(write("door.toml", scene))
