"""A page's tables lose nothing on paper, and its words need no statistics."""

import html
import re

from pytest import approx

import spacer_stats as ss
from spacer_stats.report.sections.sheets import sheets
from spacer_stats.report.side_by_side import Entry, _plain_checks, _summary
from tests import oracle
from tests.reading import rows_in

A4_LESS_MARGINS = {"width": 680, "height": 1000}
SCENE = """
rules = "srd5"
[tracks]
hp = 9
unused = 0
[characters]
Ash = { hp = 20 }
[steps.door]
action = "strength"
difficulty = 10
failure = {}
next = "through"
[endings]
through = { good = true }
"""


def party_page(rules, party, scenes=()):
    report = ss.Report("Any")
    sheets(report, party, ss.load_rules(rules), scenes)
    return report


def test_a_party_shows_its_skills_in_one_column_and_its_scenes_tracks(write):
    party = [ss.Character("Ash", sleight_of_hand=2), ss.Character("Cole")]
    report = party_page("srd5", party, [ss.load_scene(write("scene.toml", SCENE))])
    ash, cole = rows_in(report.body())
    assert list(ash)[7:] == ["Hp", "Skill levels"]
    assert (ash["Hp"], ash["Skill levels"], cole["Hp"]) == ("20", "sleight of hand 2", "–")
    assert report.tables["party.csv"]["stealth_level"].tolist() == [0, 0]


def test_no_table_is_wider_than_paper(browser):
    skills = dict.fromkeys(ss.load_rules("pf2").skills, 1)
    report = party_page("pf2", [ss.Character("Valeros", **skills)])
    wide = ss.sweep("pull_up", score=[10, 14], helper_count=[0, 1], difficulty=15, play_out=True)
    report.table(wide, "wide")
    page = browser.new_page(viewport=A4_LESS_MARGINS)
    page.emulate_media(media="print")
    page.set_content(report.files()["index.html"].decode())
    assert page.evaluate("document.documentElement.scrollWidth") <= A4_LESS_MARGINS["width"]
    # The last part still says which row is which.
    titles = page.locator("table").last.locator("th").all_inner_texts()
    assert titles[:3] == ["Action", "Score", "Helpers"] and titles[-1] == "Fell"


def test_an_index_gives_help_its_due_under_a_cap():
    rules = ss.load_rules("spacer", {"assistance.max_helpers": 2})
    report = ss.Report("All")
    _summary(report, [Entry("", rules, None)], [_plain_checks(rules)])
    (row,) = rows_in(report.body())
    helped = oracle.success(oracle.team(14, [14, 14], 15))
    assert row["Helpers"] == "2" and float(row["With help"][:-1]) == approx(100 * helped, abs=0.005)
    assert "trained" not in report.body() and "A dash" not in report.body()


def test_the_method_says_how_far_off_the_rolls_were():
    table = ss.sweep("strength", score=14, difficulty=15, trials=500, seed=1)
    report = ss.Report("Any", trials=500, seed=1).data(table, "any")
    ss.report.sections.method(report)
    text = html.unescape(report.body())
    chances = ("success", "failure", "critical_success", "critical_failure")
    gaps = [100 * abs(table[name][0] - table[f"{name}_exact"][0]) for name in chances]
    said = re.search(r"4 rolled chances .* by (\S+) points on average, and by (\S+) points at most", text)
    assert list(map(float, said.groups())) == approx([sum(gaps) / 4, max(gaps)], abs=0.0051)
    assert "interval" not in text
