"""What the watch page says of each save. The slow sections have tests elsewhere."""

import html
import re

import pytest

import spacer_stats as ss
from spacer_stats.report import live
from spacer_stats.report.last_save import change_in_words
from tests import oracle
from tests.scenes.files import DOOR, chance

BASE = 'extends = "spacer"\nremove = ["actions"]\n'


def percent(value):
    return f"{100 * value:.2f}".rstrip("0").rstrip(".") + "%"


@pytest.fixture
def save(write, monkeypatch):
    """Writes a file, and returns the page's text: that on the last save, and the rest."""
    for name in ("_findings", "_mends", "before_and_after", "how_it_ends"):
        monkeypatch.setattr(live, name, lambda *given, **named: None)
    for name in ("finding_changes", "largest_shifts"):
        monkeypatch.setattr(live.opening, name, lambda *given, **named: None)
    write("base.toml", BASE)
    suite = write("tests/suite.toml", '[[targets]]\nscene = "../door.toml"\nat_most = 0.99')
    page = live.LivePage(write("house.toml", 'extends = "base.toml"'), suite, [write("door.toml", DOOR)])
    page.refresh()

    def save(name, content):
        write(name, content)
        page.refresh()
        main = page.shown.text.partition("<main")[2]
        text = " ".join(html.unescape(re.sub("<[^>]*>", " ", main)).split())
        top, _, rest = text.partition("Balance check")
        return top, rest

    return save


def test_before_is_the_scene_as_it_was(save):
    fell = f"fell from {percent(chance())} to {percent(chance(20))}."
    told = f"went from 15 to 20. door: The chance of success {fell}"
    top, rest = save("door.toml", DOOR.replace("15", "20"))
    assert f"did door: Difficulty at door {told}" in top and "would succeed" not in rest
    top, _ = save("door.toml", DOOR.replace("15", "20") + "# a remark")
    assert "Nothing in play has changed" in top and told in top
    save("door.toml", "steps =")
    top, _ = save("door.toml", DOOR)
    assert "Since the last save that had no mistake: door: Difficulty at door went from 20 to 15." in top
    assert f"rose from {percent(chance(20))} to {percent(chance())}." in top


def test_a_save_is_told_apart_from_what_the_rules_change_in_their_parent(save):
    top, rest = save("base.toml", BASE + "assistance.difficulty_per_helper = 8")
    assert top.count("rises by 8") == 1 and "One of the largest shifts" in top
    assert f"rose from {percent(chance())} to {percent(chance(step=8))}." in top
    assert "differ from base They do not differ." in rest
    top, rest = save("house.toml", 'extends = "base.toml"\ndifficulties.amber = 12')
    assert f"is still {percent(chance(step=8))}." in top and "rises by" not in top + rest
    assert f"Under base, this same scene would succeed {percent(chance(step=8))}" in rest


def test_a_sheet_and_the_order_of_its_rows(save, write):
    write("crew.csv", "name,strength\nVex,14\nJuno,12")
    save("door.toml", 'party = "crew.csv"\n' + DOOR.split("\n", 2)[2])
    top, _ = save("crew.csv", "name,strength\nVex,16\nJuno,12")
    now = 1 - (1 - oracle.success(oracle.team(16, [12], 15, 10))) ** 2
    assert "Vex's strength went from 14 to 16." in top and f"{percent(chance())} to {percent(now)}." in top
    assert "Characters: the order has changed." in save("crew.csv", "name,strength\nJuno,12\nVex,16")[0]


@pytest.mark.parametrize(
    ("slip", "message"), [("15\nwhom = 1", "unknown setting"), ('"1 / (frames - frames)"', "divides by 0")]
)
def test_a_mistake_in_a_scene_that_the_suite_plays_too_is_shown_once(save, slip, message):
    assert "".join(save("door.toml", DOOR.replace("15", slip))).count(message) == 1


def test_a_sampled_change_says_whether_it_could_be_luck(write):
    def run(difficulty, trials):
        scene = ss.load_scene(write("door.toml", DOOR), {"steps.door.difficulty": difficulty})
        return ss.play_scene(scene, trials=trials, seed=1)

    for trials_before in (None, 200):
        near = change_in_words(run(15, trials_before), run(16, 200))
        assert "could be luck" in near and not re.search("fell|rose|still", near)
    assert re.search("fell from .* more than luck", change_in_words(run(15, 200), run(28, 200)))


def test_when_success_stands_still_the_figure_that_moved_is_named(write):
    path = write("door.toml", DOOR.replace("good = true", ""))
    old, new = (ss.play_scene(ss.load_scene(path, {"steps.door.difficulty": each})) for each in (15, 20))
    assert change_in_words(old, new) == (
        "The chance of success is still 0%. "
        f"The chance that it ends as success fell from {percent(chance())} to {percent(chance(20))}."
    )
