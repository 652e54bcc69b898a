"""No code name or statistician's word reaches a reader, and a column has one title."""

import html
import re

import pytest

import spacer_stats as ss
from spacer_stats.base.words import number, points, setting_title
from spacer_stats.checks.rulings import reading_words
from tests.oracle import ROOT
from tests.reading import rows_in

CODE = r"\w+_\w+|\b[A-Za-z]{2,}\.[a-z]\w+|\de-\d|\b(?:True|False|nan|None)\b(?! does| of)"
STATISTICS = r"interval|standard error|sampling error|variance|deviation|drift|disturbance|shortfall|mean of"
SAVES = ROOT / "reports/scenes/death_saves.toml"
SAMPLED = "--trials 200 --seed 1"
SUITE = """
[[targets]]
name = "Doors give"
action = "force_open"
score = 14
helper_count = 1
difficulty = 15
metric = "succeeded"
max_attempts = 2
at_least = "99%"
"""


def jargon(text):
    return re.findall(f"{CODE}|{STATISTICS}", text.replace("suite.toml", ""))


def in_a_cell(table):
    """What shows before the columns' names are unfolded."""
    shown, _, _ = table._repr_html_().partition("<details")
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", shown)).split())


def on_a_page(table):
    return rows_in(html.unescape(ss.Report("Any").table(table, "any").body()))


@pytest.mark.parametrize(
    "line",
    [
        f"odds force_open --score 14 --difficulty 15 --play-out {SAMPLED}",
        f"sweep force_open --score 14 --difficulty 15 --advantage --play-out {SAMPLED}",
        "sweep lift --score 14 --helper-count 1 --difficulty 15 --vary assistance.difficulty_per_helper=6,7",
        "gm-screen strength --rules srd5 --score 14",
        "help-value lift --score 14 --helper-score 10",
        "all-teams pull_up --score 14 --difficulty 15 --max-helpers 1",
        "best-team pull_up --score 14 --helpers 12 --difficulty 15 --by succeeded",
        "builds --weights force_open=1 --top 2",
        f"scene SAVES {SAMPLED}",
        f"what-matters SAVES {SAMPLED}",
        f"tune SAVES --vary steps.dying.difficulty=9,10 --success 60% {SAMPLED}",
        "tune suite.toml --vary assistance.difficulty_per_helper=6,7",
        "balance check suite.toml",
    ],
)
def test_a_command_speaks_plainly(line, command, write):
    write("suite.toml", SUITE)
    write("saves.toml", SAVES.read_bytes())
    _, output, errors = command(line.replace("SAVES", "saves.toml"))
    assert output and not errors
    assert jargon(output) == []


def test_cells_and_pages_speak_plainly_and_alike():
    run = ss.play_scene(ROOT / "reports/ambush.toml", trials=50, seed=1)
    tables = [
        run.steps,
        run.fights,
        run.characters,
        ss.sweep_scene(SAVES, {"counters.saves": [0, 1]}, trials=50, seed=1),
        ss.ladder("force_open", score=14, success=0.5),
        ss.coverage([ss.Character("Vex")], {"pull_up": 1}),
    ]
    for table in tables:
        cell = in_a_cell(table)
        assert jargon(cell) == []
        assert all(title in cell for title, text in on_a_page(table)[0].items() if text != "–")


def test_a_cell_gives_the_names_to_type():
    text = ss.sweep("lift", score=14, difficulty=15)._repr_html_()
    assert "In order: action, score, helper_count," in text and "Not shown: rules," in text


@pytest.mark.parametrize(
    ("key", "title"),
    [
        ("counters.goblins", "Goblins at the start"),
        ("steps.back_door.difficulty", "Difficulty at back door"),
        ("assistance.difficulty_per_helper", "Difficulty per helper"),
        ("assistance.bonus", "Assistance: bonus"),
        ("characters.McCoy.strength", "McCoy's strength"),
        ("modifiers.14", "Modifier at score 14"),
        ("base_die", "Base die"),
    ],
)
def test_a_settings_title(key, title):
    assert setting_title(key) == title


def test_no_two_columns_read_alike():
    table = ss.sweep("lift", score=14, difficulty=15).assign(**{"tracks.success": 3})
    (row,) = on_a_page(table)
    assert (row["Success"], row["Tracks: success"]) == ("47.5%", "3")


def test_a_tiny_number_has_no_exponent():
    assert (number(3e-5), number(3e-12), points(3e-12)) == ("0.00003", "almost 0", "almost 0 points")


def test_what_is_at_stake_is_in_points_or_else_not_measured():
    rows = on_a_page(ss.findings())
    assert [(row["Severity"], row["At stake"]) for row in rows[:2]] == [
        ("high", "22.1 points"),
        ("high", "not measured"),
    ]


def test_a_tuned_suite_shows_its_shift_in_points(write):
    table = ss.tune(write("suite.toml", SUITE), {"assistance.difficulty_per_helper": [12]})
    (row,) = on_a_page(table)
    assert float(row["Average shift in the odds"].removesuffix(" points")) == pytest.approx(
        100 * table["disturbance"][0], abs=0.005
    )
    assert row["Meets every target"] == "no" and "up to 2 attempts" in row["What it misses"]
    assert jargon(in_a_cell(table)) == []


def test_one_try_is_told_from_any_and_a_score_from_a_count():
    (row,) = on_a_page(ss.sweep("force_open", score=14, difficulty=15, play_out=True))
    assert (row["Success on the first try"], row["Succeeded on any try"]) == ("47.5%", "100%")
    weakest = on_a_page(ss.all_teams("lift", score=14, difficulty=15, max_helpers=1))[-1]
    assert (weakest["Helpers"], weakest["Helped by"]) == ("1", "score 1")
    assert "Helpers: score 12." in in_a_cell(ss.sweep("lift", score=14, helpers=[12], difficulty=15))


def test_a_verdict_says_what_it_passes_over():
    table = ss.break_even("strength", 14, helper_score=10)
    assert -0.01 < ss.help_value("strength", 14, helper_score=10, difficulty=10)["gain"][0] < 0
    assert table["verdict"][0].endswith("hurts at 1 to 9")
    assert "may still add or cost less than a point" in in_a_cell(table)


def test_each_crit_reading_says_whose_it_is():
    note = in_a_cell(ss.sweep("strength", score=14, difficulty=15, rules=["srd5", "pf2"]))
    assert "Criticals under srd5: none. Criticals under pf2: 10 over or 10 under" in note
    assert "the difficulty, or by a natural 20 or 1, which moves the result one degree." in note
    assert reading_words("margins off/off, naturals automatic on 1 and 20; none") == (
        "in some rolls, none; in others, a natural 20 (success) or 1 (failure), whatever the total"
    )


def test_a_scenes_chances_stand_apart_from_its_averages():
    by_step = str(ss.play_scene(SAVES)).partition("By step")[2].partition("Rules:")[0]
    chances, averages = by_step.split("average count")
    assert "attempts" in averages and "%" not in averages and "attempts" not in chances


def test_an_explained_answer_has_its_title_once(command):
    _, output, _ = command("odds strength --score 14 --difficulty 15 --explain")
    assert output.count("Strength check: score 14") == 1
    assert "Primary rolls d20 +d6" in output
