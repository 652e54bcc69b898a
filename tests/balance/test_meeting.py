"""Mends for a suite's missed targets, in a game so small that a point is a face of the d20."""

import pytest
from hypothesis import given, settings, strategies as st
from pytest import approx

import spacer_stats as ss
from spacer_stats.balance import demands

TINY = """format_version = 2
starting_score = 0
statistics = { grit = "Grit" }
modifiers = { 0 = 0, 1 = 1, 2 = 2 }
difficulties = { hard = 15 }
assistance = { mode = "bonus", bonus = 1, max_helpers = 3 }
actions.climb.check = "grit"
"""
SCENE = '[characters]\nVex = { grit = 0 }\n[steps.wall]\naction = "climb"\ndifficulty = 11\n'
SCENE += 'next = "up"\nfailure.next = "fell"\n[endings]\nup.good = true\nfell.good = false\n'


def target(name, *lines, action="climb", difficulty=11):
    asked = [f'action = "{action}"', "score = 0", f"difficulty = {difficulty!r}"]
    return "\n".join(["[[targets]]", f'name = "{name}"', *asked, *lines])


def on_scene(*lines):
    return "\n".join(["[[targets]]", 'name = "Wall"', 'scene = "wall.toml"', *lines])


@pytest.fixture
def suite(write):
    def suite(*targets, rules="tiny.toml"):
        write("tiny.toml", TINY)
        write("wall.toml", SCENE)
        return write("suite.toml", "\n".join([f'rules = "{rules}"', *targets]))

    return suite


def changes(path):
    return ss.mend(suite=path).query("kind == 'missed target'")["change"].tolist()


def test_the_gentlest_change_that_meets_a_target_comes_first(suite):
    assert changes(suite(target("Up", 'at_least = "65%"')))[0] == "Give Climb +3 to the roll."
    assert "Give Climb -2 to the roll." in changes(suite(target("Up", "at_least = 0.3", "at_most = 0.4")))


def test_a_named_difficulty_may_move_and_its_disturbance_shows(suite):
    table = ss.mend(suite=suite(target("Hard", 'at_least = "40%"', action="grit", difficulty="hard")))
    assert table["settings"][0] == {"difficulties.hard": 13}
    assert table["largest_shift"][0] == approx(2 / 20)


def test_a_target_on_a_team_is_met_by_changing_help(suite):
    table = ss.mend(suite=suite(target("Crowd", "helper_count = 3", 'at_most = "60%"')))
    assert table["settings"][0] == {"assistance.max_helpers": 2}
    assert table.set_index("change")["last_resort"]["Give Climb -1 to the roll."]


def test_a_slip_in_a_house_rule_is_taken_back(suite, write):
    write("house.toml", 'extends = "tiny.toml"\nbase_die = "d10"')
    path = suite(target("Up", "at_least = 0.5", "at_most = 0.5"), rules="house.toml")
    assert 'Put base_die back to "d20".' in changes(path)


def test_it_says_which_it_could_not_meet_and_why(suite, command):
    suite(
        target("Up", "at_least = 0.6"),
        target("Down", "at_most = 0.5"),
        target("Moon", "at_least = 0.5", difficulty=99),
    )
    said = " ".join(command("mend --suite suite.toml")[1].split())
    assert "at least 60%. No change was found that meets it and keeps the other targets." in said
    assert "at least 50%. No change was found that meets it." in said
    said = command("mend --suite suite.toml --out mended.toml")[1]
    assert "meets 1 of 3 targets" in said and 'could not meet "Up"' in said


def test_one_change_serves_two_targets_of_one_name(suite, tmp_path):
    path = suite(target("Up", "at_least = 0.55"), target("Up", "at_least = 0.7"))
    ss.mend(suite=path, out=tmp_path / "mended.toml")
    mended = ss.load_rules(tmp_path / "mended.toml")
    assert mended.changes_from(mended.parent) == [("actions.climb.modifiers", [], [{"bonus": 4}])]


def test_the_mend_of_a_finding_keeps_a_target_that_was_just_met(suite, write, tmp_path):
    # Only more help meets it, and that lets crowds win.
    path = suite(target("Team", "helper_count = 3", "at_least = 0.8"))
    ss.mend(suite=path, out=tmp_path / "mended.toml")
    assert ss.balance.check(path, tmp_path / "mended.toml").passed
    write("house.toml", 'extends = "tiny.toml"\nassistance.bonus = 3')
    path = suite(
        target("Gain", "helper_count = 3", 'metric = "help_gain"', "at_least = 0.5"), rules="house.toml"
    )
    ss.mend(suite=path, out=tmp_path / "again.toml")
    assert ss.balance.check(path, tmp_path / "again.toml").passed


def test_a_scenes_target_is_met_in_a_few_plays(suite, tmp_path, monkeypatch):
    plays = []
    judge = demands.judge
    monkeypatch.setattr(demands, "judge", lambda *given: plays.append(given) or judge(*given))
    ss.mend(suite=suite(on_scene('at_least = "65%"')), out=tmp_path / "mended.toml")
    assert ss.play_scene(tmp_path / "wall.toml", rules=tmp_path / "mended.toml").success == approx(0.65)
    assert len(plays) <= 12


def test_a_sampled_target_is_not_met_by_luck(suite):
    # At 55%, 10,000 trials cannot tell that it is under 56%.
    assert changes(suite(on_scene('at_least = "56%"', "trials = 10000")))[0] == "Give Climb +2 to the roll."


def test_a_scene_of_another_game_is_out_of_reach(suite, write):
    path = suite(on_scene('at_least = "65%"'))
    write(
        "wall.toml",
        'rules = "srd5"\n' + SCENE.replace("grit = 0", "strength = 10").replace("climb", "strength"),
    )
    assert "of another game" in ss.mend(suite=path).attrs["unsaid"]["note"]


@st.composite
def targets(draw):
    bound = f"{draw(st.sampled_from(['at_least', 'at_most']))} = {draw(st.sampled_from([0.25, 0.45, 0.7]))}"
    return {
        "lines": [bound, f"helper_count = {draw(st.sampled_from([0, 0, 1, 3]))}"],
        "action": draw(st.sampled_from(["climb", "grit"])),
        "difficulty": draw(st.sampled_from([8, 11, "hard"])),
    }


@settings(max_examples=6)
@given(asked=st.lists(targets(), min_size=2, max_size=3))
def test_what_is_said_of_targets_is_what_the_check_finds(tmp_path_factory, asked):
    folder = tmp_path_factory.mktemp("suite")
    (folder / "tiny.toml").write_text(TINY)
    texts = [
        target(f"T{place}", *each["lines"], action=each["action"], difficulty=each["difficulty"])
        for place, each in enumerate(asked)
    ]
    path = folder / "suite.toml"
    path.write_text("\n".join(['rules = "tiny.toml"', *texts]))

    def met(rules):
        return {each.name for each in ss.balance.check(path, rules).targets if each.passed}

    at_first = met(None)
    for row in ss.mend(suite=path, out=folder / "mended.toml").itertuples():
        assert met(ss.load_rules(folder / "tiny.toml", row.settings)) >= at_first | {row.subject}
    said = (folder / "mended.toml").read_text("utf-8")
    in_the_end = met(folder / "mended.toml")
    assert in_the_end >= at_first
    for name in (f"T{place}" for place in range(len(asked))):
        assert (f'could not meet "{name}"' in said) == (name not in in_the_end)
        assert (f'now meets "{name}"' in said) == (name in in_the_end - at_first)


def test_a_named_difficulty_never_passes_another(write):
    target = '[[targets]]\naction = "cool"\nscore = 12\ndifficulty = "red"\nat_least = 0.76'
    mends = ss.mend(suite=write("wish.toml", target)).query("kind == 'missed target'")
    assert len(mends)
    for overrides in mends["settings"]:
        named = ss.load_rules("spacer", overrides or {}).difficulties
        assert named["green"] < named["red"]
