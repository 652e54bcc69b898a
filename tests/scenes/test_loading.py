"""A mistake in a scene is refused with its place and a remedy, before play where it can be."""

import pickle
import re

import pytest
from pytest import approx

import spacer_stats as ss
from spacer_stats.base import limits
from tests import oracle

SCENE = """
out = "hp <= 0"
characters = { Vex = { strength = 14 }, "Old Tom" = { strength = 10, hp = 9 } }
counters = { alarm = 0 }
tracks = { hp = "endurance / 2" }
effects = { bludgeoning = "hp -= amount" }
endings = { caught = { when = "alarm >= 3" }, inside = { good = true } }

[steps.door]
action = "strength"
difficulty = 15
failure = { do = "alarm += 1", again = true }

[steps.hall]
next = "inside"
"""


def edited(write, old, new):
    assert old in SCENE
    return write("scene.toml", SCENE.replace(old, new, 1))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("alarm += 1", "alram += 1", r"steps\.door\.failure\.do: .*Did you mean 'alarm'"),
        ("alarm >= 3", "alarm >= old_tom.hq", r"endings\.caught\.when.*'hq'"),
        ("alarm >= 3", "hp < 1", r"endings\.caught\.when.*whose hp.*Vex\.hp"),
        ("alarm >= 3", "alarm >= d6", "dice may stand only"),
        ('"alarm >= 3"', "9", "9 alone always holds"),
        ("[steps.hall]", "[counters]\nnoise = 0\n[steps.hall]", "has that key or table already"),
        ("alarm += 1", "alarm + 1", "a change is a name"),
        ("alarm += 1", "standing += 1", "Unknown name 'standing'"),
        ("alarm += 1", "alarm += 5d10!k2", "disagree"),
        ("alarm += 1", "alarm =- 1", "may mean alarm -= 1 or alarm = -1"),
        ("tracks = {", "tracks = { level = 9,", "a character's own keys"),
        ('tracks = { hp = "endurance / 2', 'tracks = { fire = 1, hp = "2 fire', "fire needs an operator"),
        ('next = "inside"', 'next = ["inside", "caught"]', "must come last"),
        ("hp <= 0", "standing < 2", "out = .*depends on this formula"),
        ("alarm = 0", "alarm = 0, hp = 1", r"tracks\.hp: that name is already in \[counters\]"),
        ("alarm = 0", "alarm = 0, Cool = 1", "already a statistic"),
        ("alarm = 0", "alarm = 0, d6 = 1", "could not name"),
        ("steps.hall", "steps.inside", r"steps\.inside: that name is already in \[endings\]"),
        ("inside = {", "stuck = {}, inside = {", "already built in"),
        ("Vex =", "Best =", "already built in"),
        ("bludgeoning", "bludgeonning", r"effects\.bludgeonning: .*Did you mean 'bludgeoning'"),
        ("hp = 9", "hq = 9", "characters.Old Tom: .*'hq'"),
        ('next = "inside"', 'next = "insde"', r"steps\.hall\.next: .*Did you mean 'inside'"),
        ('next = "inside"', "", "the last step must always lead somewhere"),
        ('next = "inside"', 'next = [{ when = "alarm", to = "inside" }]', "must always lead somewhere"),
        ('next = "inside"', 'choose = ["inside"]\nwho = "Vex"', "no other keys"),
        ('next = "inside"', 'next = "inside"\nsuccess = {}', "rolls nothing"),
        ("difficulty = 15", 'difficulty = 15\nnext = "inside"', r"steps\.hall: nothing leads here"),
        ("failure = {", "critical_failure = {", r"steps\.door: say what a failure means"),
        (
            '"strength"\ndifficulty = 15\nfailure',
            '"pull_up"\ndifficulty = 15\nsuccess',
            "what a critical failure means",
        ),
        ("difficulty = 15", "", "needs a difficulty"),
        ("difficulty = 15", "difficulty = 15\nopponent = 12", "not both"),
        ("difficulty = 15", "dificulty = 15", "Did you mean 'difficulty'"),
        ("difficulty = 15", 'difficulty = "rde"', "Did you mean 'red'"),
        ("difficulty = 15", 'difficulty = 15\nwho = "Vx"', r"steps\.door\.who: .*Did you mean 'Vex'"),
        ("difficulty = 15", 'difficulty = 15\nwho = "together"\nhelpers = "all"', "no helpers"),
        ("difficulty = 15", "difficulty = 15\ncriticals = { natural = 3 }", r"steps\.door: .*'naturals'"),
        ("out =", "format_version = 2\nout =", "up to format 1"),
    ],
)
def test_a_mistake_is_refused_before_play(write, old, new, message):
    with pytest.raises(ss.SpacerError, match=rf"scene\.toml: .*{message}"):
        ss.load_scene(edited(write, old, new))


@pytest.mark.parametrize("trials", [None, 1000])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("alarm += 6 / alarm", "divides by 0"),
        ("strength += 4", r"Vex\.strength would be 22"),
        ("hp = hp * 1000", "past the limit"),
        ("hp += 600000", r"Vex\.hp would be 1,200,004"),
        ("comatose += 2", "from 0 to 1"),
    ],
)
def test_a_mistake_in_play_names_the_step_and_the_formula(write, change, message, trials):
    with pytest.raises(
        ss.SpacerError, match=rf"scene\.toml: steps\.door\.failure\.do = .*{message}"
    ) as error:
        ss.play_scene(edited(write, "alarm += 1", change), trials=trials, seed=1)
    assert change in str(error.value)


def test_a_guard_keeps_a_division_safe(write):
    guarded = ss.play_scene(edited(write, "alarm >= 3", "alarm > 0 and 6 / alarm <= 2"))
    assert guarded.success == approx(1 - 0.525**3)


def test_overrides_reach_the_scene_its_party_and_its_rules(write):
    path = write("scene.toml", SCENE)
    changes = {"steps.door.difficulty": 12, "characters.vex.strength": 18, "base_die": "2d10"}
    scene = pickle.loads(pickle.dumps(ss.load_scene(ss.load_scene(path, changes), {"counters.alarm": 2})))
    right = oracle.success(oracle.team(18, [], 12, base=2 @ oracle.d(10)))
    assert ss.play_scene(scene).success == approx(right)
    assert "counters.alarm = 2" in scene.name
    for key in ("counters.alram", "characters.Vx.strength", "steps.dor.difficulty"):
        with pytest.raises(ss.SpacerError, match="Did you mean"):
            ss.load_scene(path, {key: 1})


def test_a_party_column_replaces_a_track(write):
    path, crew = write("scene.toml", SCENE), write("crew.csv", "name,STR,HP,hobby\nA,12,7,darts\nB,9,,\n")
    run = ss.play_scene(path, party=crew)
    assert (run.values["A.hp"].mean, run.values["B.hp"].mean, "'hobby'" in str(run)) == (7, 4, True)
    with pytest.raises(ss.SpacerError, match="'Hit points' looks like 'hp'"):
        ss.play_scene(path, party=write("crew.csv", "name,STR,Hit points\nA,12,7\n"))


@pytest.mark.parametrize("limit", ["SCENE_STATES", "SCENE_MOVES"])
def test_a_scene_past_a_limit_says_to_give_trials(write, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(ss.SpacerError, match=r"more than 3 .*Give trials"):
        ss.play_scene(path := write("scene.toml", SCENE), exact=True)
    assert ss.play_scene(path, trials=20_000, seed=1).success == approx(1 - 0.525**3, abs=0.015)


@pytest.mark.parametrize(
    ("old", "new", "step", "cause", "chance"),
    [
        (
            '"strength"\n',
            '"lift"\nwho = "Vex"\ndo = "hands_full = 1"\n',
            "door",
            "Vex is not allowed to try it",
            1,
        ),
        (
            'failure = { do = "alarm += 1"',
            'who = "Vex"\nfailure = { do = "hp = 0"',
            "door",
            "Vex is out",
            0.525,
        ),
        (
            'next = "inside"',
            'when = "0"\nnext = "hall"',
            "hall",
            "play goes round with no attempt",
            1 - 0.525**3,
        ),
    ],
)
def test_stuck_names_its_step_and_cause(write, old, new, step, cause, chance):
    run = ss.play_scene(edited(write, old, new))
    assert run.stuck == approx({(step, cause): chance})
    assert f"Stuck at {step}" in str(run) and cause in str(run)


def test_a_loaded_party_keeps_its_tracks(write):
    party = ss.load_party(write("crew.csv", "name,STR,HP\nA,12,7\n"))
    assert ss.play_scene(write("scene.toml", SCENE), party=party).values["A.hp"].mean == 7


@pytest.mark.parametrize(
    ("old", "new", "note"),
    [
        ('{ when = "alarm >= 3" }', '{ when = "frames > 3" }', "no step takes any"),
        ('"strength"\n', '"draw"\nhelpers = "all"\n', "Nobody helps at door"),
        (
            '"strength"\n',
            '"strength"\ncriticals = { naturals = "ignore", success_margin = false }\n'
            "critical_success = {}\n",
            "no critical success at door",
        ),
        (
            '"strength"\ndifficulty = 15\nfailure',
            '"draw"\ndifficulty = 15\notherwise = "caught"\nfailure = {}\ncritical_success',
            "`otherwise` is not used",
        ),
    ],
)
def test_what_a_designer_would_not_expect_is_noted(write, old, new, note):
    free = {"steps.door.frames": 0}
    assert note in str(ss.play_scene(ss.load_scene(edited(write, old, new), free)))
    assert ss.play_scene(write("scene.toml", SCENE)).notes == []


def test_a_story_says_who_comes_back(write):
    scene = edited(
        write, "[steps.door]", '[steps.fall]\ndo = "Vex.hp = 0"\n[steps.aid]\ndo = "Vex.hp = 1"\n[steps.door]'
    )
    story = ss.play_scene(scene).story(seed=1)
    assert story.index("Vex is out.") < story.index("Vex is no longer out.")


def test_a_helper_whom_the_rules_bar_is_named(write):
    scene = edited(write, "difficulty = 15", 'difficulty = 15\nhelpers = "all"')
    strict = ss.load_rules("spacer", {"assistance.min_helper_score": 12})
    (note,) = ss.play_scene(scene, rules=strict).notes
    assert note.startswith("As the scene starts, Old Tom cannot help") and not ss.play_scene(scene).notes


def test_leads_who_take_over_from_each_other_are_a_count(write):
    steps = 'difficulty = 99\nfailure = { do = "hp = 0", again = true }\nsuccess = {}'
    scene = edited(write, 'difficulty = 15\nfailure = { do = "alarm += 1", again = true }', steps)
    assert re.search(r"left on a failure +1 ", str(ss.play_scene(scene)))
