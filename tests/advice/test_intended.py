"""`intended` sets findings aside, says so, and moves no figure."""

import pytest

import spacer_stats as ss
from spacer_stats.advice.findings.evidence import Finding
from spacer_stats.advice.findings.intended import heed
from spacer_stats.advice.mends.search import Mender
from spacer_stats.questions.reading import caption
from spacer_stats.report.sections.opening import findings_with_mends
from spacer_stats.report.side_by_side import Entry, side_by_side
from spacer_stats.rules.loading import are_one_game
from tests.oracle import ROOT

KINDS = ["loophole", "doomed character", "help hurts"]
FOUND = [
    Finding("high", "loophole", "pull_up tired", ""),
    Finding("high", "loophole", "pull tired", ""),
    Finding("medium", "doomed character", "Vex", ""),
    Finding("medium", "doomed character", "Vex the Younger", ""),
    Finding("medium", "help hurts", "assistance", "", is_slight=True),
]
# Score 2 does worse than score 1. With one less for score 1, a pair of novices is 5 points further ahead.
TINY = """format_version = 2
starting_score = 0
statistics = { grit = "Grit" }
modifiers = { 0 = 0, 1 = 3, 2 = 2 }
assistance = { mode = "bonus", bonus = 10, max_helpers = 1 }
"""
LEFT_OUT = "Left out as intended: crowds win (assistance)."


@pytest.fixture
def house(write):
    write("tiny.toml", TINY)
    return write("house.toml", 'extends = "tiny.toml"\nintended = ["Crowds win"]')


@pytest.mark.parametrize(
    ("entry", "subjects"),
    [
        ("loophole", ["pull_up tired", "pull tired"]),
        (" Loophole :Pull Up", ["pull_up tired"]),
        ("loophole: pull-up TIRED", ["pull_up tired"]),
        ("loophole: pull", ["pull tired"]),
        ("doomed_character: vex", ["Vex"]),
    ],
)
def test_an_entry_is_a_kind_or_a_kind_and_a_subject(entry, subjects):
    heeded = heed([entry], FOUND, KINDS)
    assert [each.subject for each in heeded.intended] == subjects
    assert heeded.unintended == [each for each in FOUND if each.subject not in subjects]
    assert not heeded.unmatched


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("lophole: pull_up", "names no kind of finding. Did you mean 'loophole'?"),
        ("loophole: lift", 'matches no finding. Did you mean "loophole: pull_up tired" or'),
        ("help hurts", "matches no finding."),
        ("", "names no kind of finding."),
    ],
)
def test_an_entry_that_matches_nothing_is_told(entry, words):
    heeded = heed([entry], FOUND, KINDS)
    assert not heeded.intended
    assert heeded.note.startswith(f'In intended, "{entry}" {words}')


def test_pull_ups_printed_rule_can_be_set_aside():
    table = ss.findings(ss.load_rules("spacer", {"intended": ["loophole: pull_up"]}))
    assert table["finding"].tolist() == ss.findings("spacer")["finding"].tolist()[1:]
    assert set(table["note"]) == {"Left out as intended: loophole (pull_up overencumbered)."}


def test_the_note_stands_when_nothing_else_is_left():
    table = ss.findings(ss.load_rules("deadstar", {"intended": ["idle scores", "uneven steps"]}))
    assert table.empty and "Left out as intended: uneven steps" in caption(table)


def test_it_is_inherited_and_a_list_of_ones_own_replaces_it(house, write):
    assert "crowds win" not in set(ss.findings(write("a.toml", 'extends = "house.toml"'))["kind"])
    assert "crowds win" in set(ss.findings(write("b.toml", 'extends = "house.toml"\nintended = []'))["kind"])


def test_it_has_no_mend_and_no_mend_brings_or_worsens_it(house, tmp_path):
    def told(table):
        return " ".join([*table["kind"], *table["brings"], *table["worsens"]])

    assert "Numbers beat" in told(ss.mend(tmp_path / "tiny.toml"))
    table = ss.mend(house, out=tmp_path / "mended.toml")
    assert "Numbers beat" not in told(table) and "crowds win" not in told(table)
    assert set(table["note"]) == {LEFT_OUT}
    assert ss.load_rules(tmp_path / "mended.toml").assistance == ss.load_rules(house).assistance
    assert LEFT_OUT in (tmp_path / "mended.toml").read_text("utf-8")


@pytest.mark.parametrize(
    "line",
    [
        "findings house.toml",
        "mend house.toml",
        "mend house.toml --out m.toml",
        "compare tiny.toml house.toml",
    ],
)
def test_each_command_says_what_it_left_out(house, command, line):
    code, out, _ = command(line)
    assert (code, LEFT_OUT in out, "Numbers beat" in out) == (0, True, False)


def test_in_a_comparison_it_never_appears_but_its_loss_is_told(house):
    weak_help = ss.load_rules(house, {"assistance.bonus": 1})
    assert ss.compare(weak_help, house).findings.empty
    assert ss.compare(house, weak_help).findings["status"].tolist() == ["vanishes"]
    marked = ss.compare(house.with_name("tiny.toml"), house)
    assert marked.findings.empty
    assert marked.settings.to_numpy().tolist() == [["intended", "[]", '["Crowds win"]']]


@pytest.mark.parametrize("more", [[], ["backward step", "uneven steps"]])
def test_a_report_names_it_in_one_line(house, more):
    rules = ss.load_rules(house, {"intended": ["crowds win", "loophol", *more]})
    report = ss.Report("Tiny")
    findings_with_mends(report, Mender(rules))
    page = report.body()
    assert page.count("Left out as intended") == 1 and "names no kind of finding" in page
    assert "Numbers beat" not in page and "found none" not in page


def test_a_batch_does_not_count_it(house, monkeypatch):
    monkeypatch.setattr(ss.Report, "draw", lambda *_, **__: None)
    entries = [
        Entry(name, ss.load_rules(house.with_name(f"{name}.toml")), None) for name in ("tiny", "house")
    ]
    report = side_by_side(ss.Report("Batch"), entries, [])
    every, fewer = report.tables["side-by-side.csv"]["findings"]
    assert fewer == every - 1 and f"house: {LEFT_OUT}" in report.body()


def test_a_stored_baseline_does_not_notice_it():
    rules = ss.load_rules("spacer", {"intended": ["loophole", "misspelt"]})
    result = ss.balance.check(ROOT / "reports/suite.toml", rules)
    assert result.passed and not result.drift.settings


def test_it_does_not_make_another_game():
    marked = ss.load_rules("spacer", {"intended": ["loophole"]})
    assert are_one_game(marked, ss.load_rules("spacer", {"modifiers.14": 9}))


def test_rules_check_tells_of_an_entry_that_matches_nothing(house, write, command):
    assert "In intended" not in command("rules check house.toml")[1]
    write("slip.toml", 'extends = "tiny.toml"\nintended = ["crowd win", "crowds win: asistance"]')
    code, out, _ = command("rules check slip.toml")
    assert code == 0 and "\"crowd win\" names no kind of finding. Did you mean 'crowds win'?" in out
    assert 'matches no finding. Did you mean "crowds win: assistance"?' in out
