"""A suite's or a page's rules replace those that a scene states only if they are one game."""

import pickle
import re

import pytest
from pytest import approx

import spacer_stats as ss
from spacer_stats.balance import check, update
from spacer_stats.report.live import LivePage

# With wisdom 14, srd5 rolls d20 + 2 against 13.
LISTEN = """
rules = "srd5"
characters = { Vex = { wisdom = 14 } }
endings = { heard = { good = true }, missed = {} }
steps.listen = { action = "wisdom", difficulty = 13, failure = { next = "missed" }, next = "heard" }
"""
LIFT = LISTEN.replace("wisdom", "strength").replace("srd5", "mine.toml")
MINE = 'extends = "spacer"\nbase_die = "d12"'
KEEPS = "keeps its own rules, srd5, because spacer has"


def aim(scene, more="at_least = 0.5"):
    return f'[[targets]]\nscene = "{scene}.toml"\n{more}\n'


@pytest.fixture(autouse=True)
def _scenes(write):
    write("listen.toml", LISTEN)
    write("lift.toml", LIFT.replace("14", "10").replace("13", "11"))
    write("mine.toml", MINE)


def exactly(chance):
    return f"at_least = {chance}\nat_most = {chance}"


def test_a_suite_leaves_another_games_scene_its_rules(write, command):
    suite = write(
        "suite.toml", 'rules = "spacer"\n[[watch]]\nscene = "listen.toml"\n' + aim("listen", exactly(0.5))
    )
    assert KEEPS in str(update(suite))
    result = check(suite)
    assert result and str(result).count(KEEPS) == 2
    write("bare.toml", aim("listen", exactly(0.5)))
    code, out, _ = command("balance check bare.toml --rules spacer")
    assert code == 0 and KEEPS in out


def test_a_suite_replaces_rules_of_its_own_game(write):
    # A d20 makes 11 half of the time, and a d12 one time in six.
    suite = write("suite.toml", aim("lift", exactly(0.5)) + aim("listen", exactly(0.5)))
    assert [each.passed for each in check(suite, "spacer").targets] == [True, True]
    assert [each.passed for each in check(suite).targets] == [False, True]


def test_set_changes_a_scenes_rules_and_does_not_replace_them(write, command):
    write("suite.toml", aim("lift"))
    assert "success is 16.67%" in command("balance check suite.toml --set criticals.success_margin=9")[1]
    assert "success is 33.33%" in command("balance check suite.toml --set base_die=d15")[1]


@pytest.mark.parametrize("rules", ["", 'rules = "spacer"\n'])
def test_tune_lays_a_setting_on_no_other_game(write, rules):
    suite = write("suite.toml", rules + aim("lift", exactly(0.75)) + aim("listen", exactly(0.5)))
    table = ss.tune(suite, {"base_die": ["d20", "d40"]})
    assert table.query("meets_targets")["base_die"].tolist() == ["d40"]
    assert "target 2: Its scene is of another game" in table["note"][0]


def test_a_tuned_modifier_does_not_part_a_scene_from_its_game(write):
    write("yours.toml", 'extends = "spacer"\nbase_die = "d40"')
    suite = write("suite.toml", 'rules = "yours.toml"\n' + aim("lift", exactly(0.8)) + aim("listen"))
    assert ss.tune(suite, {"modifiers.10": ["1", "2"]})["meets_targets"].tolist() == [True, False]


def test_tune_refuses_a_setting_that_reaches_nothing(write):
    with pytest.raises(ss.SpacerError, match=r"base_die: .*another game.*srd5"):
        ss.tune(write("suite.toml", 'rules = "spacer"\n' + aim("listen")), {"base_die": ["d20", "d40"]})
    fixed = write("suite.toml", aim("lift", 'at_least = 0.5\nsettings = { base_die = "d20" }'))
    with pytest.raises(ss.SpacerError, match="fixed by its settings"):
        ss.tune(fixed, {"base_die": ["d20", "d40"]})


def test_a_suite_of_one_games_scenes_tunes_that_game(write):
    table = ss.tune(write("suite.toml", aim("listen", exactly(0.75))), {"base_die": ["d20", "d40"]})
    assert table.query("meets_targets")["base_die"].tolist() == ["d40"]


def test_a_scenes_own_call_always_replaces_its_rules(write):
    path = write("both.toml", LISTEN.replace("wisdom", "strength").replace("14", "10"))
    mine = path.with_name("mine.toml")
    assert ss.play_scene(path, rules=mine).success == 0
    assert ss.sweep_scene(path, {"steps.listen.difficulty": 10}, rules=mine)["success"][0] == approx(0.25)
    assert ss.compare("spacer", mine, scene=path).scene.new.success == 0


@pytest.fixture
def small(write):
    return write("small.toml", 'extends = "spacer"\nname = "spacer"\nremove = ["actions", "assistance"]')


def test_a_report_leaves_another_games_scene_its_rules(small, tmp_path):
    batch = ss.write_reports(small, tmp_path / "out", scenes=tmp_path / "listen.toml", trials=1000)
    assert not batch.failures
    page = batch.index.read_text("utf-8")
    assert "party succeeds 50%" in page and KEEPS in page
    (steps,) = (tmp_path / "out").glob("*listen-steps.csv")
    assert KEEPS in steps.read_text("utf-8")


def test_a_worker_is_told_whether_a_scene_keeps_its_rules(tmp_path):
    from spacer_stats.report.standard import scenes_under

    scenes = scenes_under([tmp_path / "listen.toml", tmp_path / "lift.toml"], "spacer")
    sent = [ss.Scene(pickle.loads(pickle.dumps(each.portable))) for each in scenes]
    assert [(each.rules.name, each.keeps_own_rules) for each in sent] == [("srd5", True), ("spacer", False)]


def test_the_watch_page_leaves_another_games_scene_its_rules(small, tmp_path):
    page = LivePage(small, scenes=[tmp_path / "listen.toml"])
    page.refresh()
    text = page.shown[1]
    assert "party succeeds 50%" in text and KEEPS in text and "this same scene" not in text


@pytest.mark.parametrize(
    ("suite", "names"),
    [
        (aim("listen"), ["srd5"]),
        ('[[watch]]\nscene = "listen.toml"', ["srd5"]),
        ('rules = "spacer"\n' + aim("listen"), ["srd5"]),
        (aim("lift") + aim("listen") + aim("listen"), ["mine", "srd5"]),
        ('rules = "spacer"\n' + aim("lift") + aim("listen"), ["spacer"]),
        (aim("listen") + '[[watch]]\naction = "lift"\nscore = 10\ndifficulty = 9', ["spacer"]),
    ],
)
def test_the_headline_names_no_rules_that_nothing_was_played_under(write, suite, names):
    headline = check(write("suite.toml", suite)).headline
    assert re.findall(r"(?:under|and) (\w+) \(criticals", headline) == names


def test_tune_blames_a_faulty_target_by_its_own_name(write):
    faulty = '[[targets]]\naction = "lfit"\nat_least = 0.5\n'
    watch = '[[watch]]\naction = "lift"\nscore = 10\ndifficulty = 9\n'
    with pytest.raises(ss.SpacerError, match=r"suite\.toml: target 1: "):
        ss.tune(write("suite.toml", faulty + watch), {"base_die": ["d20", "d40"]})
