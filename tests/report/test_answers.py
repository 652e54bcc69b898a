"""What a page says first is read back, and held to the numbers."""

import re

import pytest
from hypothesis import given, settings

import spacer_stats as ss
from spacer_stats.advice.findings import search_rules
from spacer_stats.report.captions import parted
from spacer_stats.report.cards import card_of, picture_of
from spacer_stats.report.sections import scene_words
from spacer_stats.report.sections.before_after import biggest_move, compared
from spacer_stats.report.sections.curves import _a_trained_score
from spacer_stats.report.standard import rules_for, scenes_under
from tests.oracle import ROOT
from tests.reading import CHANCE, read, shows
from tests.scenes.files import saved
from tests.scenes.generated import scenes_with_choices
from tests.scenes.interpreter import Interpreter
from tests.strategies import rule_sets

MOST = 12


@settings(max_examples=15)
@given(scenes_with_choices())
def test_a_scenes_answer(tmp_path_factory, scene):
    steps = scene["steps"]
    scene["steps"] = {
        "sneak": steps["sneak"] | {"next": "smash"},
        "smash": steps["smash"] | {"next": "sneak"},
    }
    run = ss.play_scene(saved(tmp_path_factory.mktemp("scene"), scene), max_attempts=MOST)
    stops = Interpreter(scene, False).play(MOST)

    def share(holds):
        return sum(weight for *each, weight in stops if holds(*each))

    assert shows(
        *read(rf"succeeds {CHANCE}", scene_words.its_chance(run)), share(lambda _, end, __: end == "rich")
    )
    losses = {(step, end): 0 for step, end, *_ in stops if end not in (None, "rich")}
    losses = {key: share(lambda step, end, _, key=key: (step, end) == key) for key in losses}
    if said := scene_words.where_it_is_lost(run):
        ending, step, chance = read(rf'"(.*)" at (\w+): {CHANCE}', said)
        assert losses[step, ending.replace(" ", "_")] == pytest.approx(max(losses.values()))
        assert shows(chance, max(losses.values()))
    else:
        assert max(losses.values(), default=0) < 0.001
    out = {name: share(lambda _, __, values, name=name: values[f"{name}.hp"] <= 0) for name in run.out}
    said = scene_words.how_the_party_fares(run)
    assert bool(said) == (max(out.values()) >= 0.001)
    for name in [each for each in out if each in said or said.startswith("Each")]:
        assert shows(*read(CHANCE, said), out[name]) and shows(*read(CHANCE, said), max(out.values()))


@settings(max_examples=8)
@given(rule_sets())
def test_the_rules_answer_and_their_pictures(rules):
    check = next(iter(rules.statistics))

    def success(score, count, helper, difficulty):
        return ss.odds(check, score, helpers=[helper] * count, difficulty=difficulty, rules=rules).success

    said = _a_trained_score(rules)
    difficulty, score, alone = read(rf"difficulty (-?\d+), a score of (-?\d+) succeeds {CHANCE}", said)
    assert shows(alone, success(score, 0, score, difficulty))
    if "helper" in said:
        helped, count = read(rf"and {CHANCE} with (\d+)", said)
        assert shows(helped, success(score, count, score, difficulty))
    for finding in search_rules(rules):
        card = card_of(finding.severity, finding.sentence)
        kept = " ".join([card.headline, card.sentence, *card.more])
        assert re.findall(r"\w+", kept.lower()) == re.findall(r"\w+", finding.sentence.lower())
        picture = picture_of(finding, rules)
        if picture and picture.title.startswith("Success, at difficulty"):
            for bar in picture.bars:
                score, count, helper = read(
                    r"Score (-?\d+)(?: with (\d+) helpers? of score (-?\d+))?", bar.label
                )
                assert shows(bar.text, success(score, count or 0, helper, *read(r"(-?\d+)$", picture.title)))


@pytest.mark.parametrize(
    "change",
    [{"assistance.difficulty_per_helper": 7}, {"criticals.success_margin": 6}, {"modifiers.14": "d10"}],
)
def test_a_house_rules_first_chart_has_its_biggest_move(change):
    old, new = ss.load_rules(), ss.load_rules("spacer", change)
    said = biggest_move(compared(old, new)[0])
    count, score, figure, before, after = read(
        r"(?:with (\d) equal helpers|alone), at score (\d+) and difficulty 15: "
        rf"(.*) goes from {CHANCE} to {CHANCE}",
        said,
    )

    def chances(score, count, figure):
        found = [
            ss.odds("cool", score, helpers=[score] * count, difficulty=15, rules=each) for each in (old, new)
        ]
        return [getattr(each, figure.replace(" ", "_")) for each in found]

    assert all(map(shows, (before, after), right := chances(score, count or 0, figure)))
    figures = ("success", "critical success", "critical failure")
    moves = [
        chances(score, count, figure) for score in range(8, 19) for count in (0, 2) for figure in figures
    ]
    assert abs(right[1] - right[0]) == pytest.approx(max(abs(new - old) for old, new in moves))


def test_a_sentence_of_the_method_moves_only_if_nothing_in_the_section_gainsays_it():
    rolled, exact = "Rules: a. Helpers: none. 9 trials, seed 1.", "Rules: a. Criticals: none. Exact."
    assert parted([rolled, exact]) == (
        ["Helpers: none.", "Exact."],
        "Rules: a. 9 trials, seed 1. Criticals: none.",
    )
    assert parted([exact, "Rules: b. Exact."]) == (["Rules: a.", "Rules: b."], "Criticals: none. Exact.")


def test_with_no_rules_named_a_page_is_of_its_scenes_game():
    ambush, escape = ROOT / "reports/ambush.toml", ROOT / "reports/scenes/escape.toml"
    assert rules_for(scenes_under([ambush], None), None).name == "srd5"
    assert rules_for(scenes_under([ambush, escape], None), None).name == "spacer"
    assert rules_for(scenes_under([ambush], "deadstar"), "deadstar").name == "deadstar"


def test_a_page_with_a_failed_check_is_still_of_the_rules_that_were_checked(write):
    suite = write(
        "suite.toml", 'targets = [{ action = "strength", score = 8, difficulty = 20, at_least = "90%" }]'
    )
    scene = write("wait.toml", 'rules = "srd5"\nendings.done.good = true\nsteps.wait.next = "done"')
    failed = ss.balance.check(suite, "spacer")
    assert not failed.passed
    assert ss.standard_report(balance=failed, scenes=scene, trials=10, seed=1).title == "wait, under spacer"
