"""Tables for a rulebook, as their readers get them."""

import re
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import spacer_stats as ss
from spacer_stats.sweeps.saving import table_bytes

JUNO = ss.Character("Juno", strength=12)
# Every cell on show, as (the row's heading, the column's heading, its text), and what sticks out.
ON_SHOW = """() => {
  const shown = selector => [...document.querySelectorAll(selector)].filter(each => each.offsetParent);
  const edge = document.querySelector(".handout").getBoundingClientRect().right + 0.5;
  return {
    cells: shown("td").map(cell => [
      cell.parentNode.cells[0].textContent,
      cell.closest("table").rows[1].cells[cell.cellIndex - 1].firstChild.textContent.trim(),
      cell.textContent,
    ]),
    clipped: shown("td, th, p")
      .filter(each => each.getBoundingClientRect().right > edge || each.scrollWidth > each.clientWidth + 1)
      .map(each => each.textContent),
  };
}"""


@pytest.mark.parametrize(
    ("team", "words"),
    [
        ({}, "With no help."),
        ({"helpers": [12]}, "With 1 helper of score 12."),
        ({"helpers": [12, 12, 12]}, "With 3 helpers of score 12."),
        ({"helper_count": 2, "helper_score": 8}, "With 2 helpers of score 8."),
        ({"helper_count": 3}, "With 3 helpers of the same score as the one who rolls."),
        ({"helpers": [12, 14]}, "With 2 helpers: score 12, score 14."),
        ({"helpers": [JUNO, 9]}, "With 2 helpers: Juno (score 12), score 9."),
        ({"bonus": 2, "advantage": True}, "With no help. Advantage. Bonus +2."),
        ({"bonus": -2}, "With no help. Bonus -2."),
    ],
)
def test_the_team_is_in_words(team, words):
    title, subtitle, *_ = repr(ss.gm_screen("strength", score=10, difficulty=15, **team)).splitlines()
    assert (title, subtitle) == ("Strength check: chance of success", words)


def test_two_teams_are_refused_even_if_their_figures_agree():
    with pytest.raises(ss.SpacerError, match="one team"):
        ss.gm_screen("strength", score=10, difficulty=200, helper_count=[1, 2])


def test_at_least_says_how_many_attempts_count():
    screen = ss.gm_screen("force_open", score=10, difficulty=25, metric="attempts", max_attempts=2)
    assert '"At least" counts only what happens within 2 attempts.' in screen["note"][0]


@pytest.mark.parametrize("ending", ["html", "md", "csv", "xlsx", "terminal", "cell"])
def test_every_form_has_a_title_and_axes_and_no_code_name(command, ending):
    line = "gm-screen strength --rules srd5 --score 18-19 --difficulty 15,30"
    if ending == "terminal":
        text = command(line)[1]
    elif ending == "cell":
        text = ss.gm_screen("strength", score="18-19", difficulty=[15, 30], rules="srd5")._repr_html_()
    else:
        # The second takes the place of the first.
        for each in ("gm-screen lift --score 10", line):
            assert command(each, "--out", f"s.{ending}")[0] == 0
        if ending == "xlsx":
            rows = openpyxl.load_workbook("s.xlsx").active.values
            text = " ".join(cell for row in rows for cell in row if cell)
        else:
            text = Path(f"s.{ending}").read_text("utf-8")
    text = re.sub("<style>.*</style>|<title>.*</title>|<[^>]*>", " ", text, flags=re.DOTALL)
    assert text.count("Strength check: chance of success") == text.count("Rules: srd5. Exact.") == 1
    assert all(each in text for each in ("Score", "Difficulty", "nearly impossible", "With no help."))
    assert re.search(r"18–19\W+50%\W+0%", text) and "_" not in text


def test_in_a_terminal_figures_end_under_their_headings_and_no_line_wraps(monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    lines = repr(ss.gm_screen("strength", score=18, difficulty=range(1, 31), rules="srd5")).splitlines()
    assert max(map(len, lines)) <= 50

    def ends(start):
        rows = [line for line in lines if line.startswith(start)]
        return [found.end() for line in rows for found in list(re.finditer(r"\S+", line))[1:]]

    assert ends("  Score") == ends("  18") and len(ends("  18")) == 30


def test_only_what_is_still_the_screen_has_its_title():
    screen = ss.gm_screen("strength", score=[10, 14], difficulty=[10, 15])
    assert "Difficulty" in repr(screen.head(1)) and "14" not in repr(screen.head(1))
    other = ss.gm_screen("strength", score=[10, 14], difficulty=[10, 15], helpers=[12])
    for table in (screen.isna(), screen.iloc[:, :2], screen.assign(mine=1), pd.concat([screen, other])):
        assert "Difficulty" not in repr(table) + table._repr_html_()
    assert "mine" in repr(screen.assign(mine=1))


@pytest.mark.parametrize("ending", ["html", "md"])
def test_a_screen_that_somebody_has_edited_is_kept(command, ending):
    line = f"gm-screen strength --score 10 --out s.{ending}"
    assert command(line)[0] == 0
    path = Path(f"s.{ending}")
    for theirs in (path.read_bytes().replace(b"Strength", b"Might"), b"<p>My own screen</p>"):
        path.write_bytes(theirs)
        assert command(line)[0] == 2 and path.read_bytes() == theirs


def test_nothing_is_clipped_on_a_phone_or_on_paper(browser):
    long_name = ss.load_rules("spacer", {f"difficulties.{'unspeakably' * 9}": 12})
    screens = [
        ss.gm_screen("strength", rules="srd5"),
        ss.gm_screen("strength", score=[8, 18], difficulty=range(1, 41), rules="pf2"),
        ss.gm_screen("force_open", score=10, difficulty=range(20, 30), metric="attempts", max_attempts=2),
        ss.gm_screen("strength", score=10, rules=long_name),
    ]
    page = browser.new_page()
    for screen in screens:
        page.set_content(table_bytes(screen, Path("s.html")).decode())
        cells = [
            [row["scores"].replace("-", "–"), name.split()[0], row[name]]
            for row in screen.to_dict("records")
            for name in screen.columns[1:-2]
        ]
        # A4 is 680 pixels wide between its margins.
        for media, width in (("screen", 390), ("print", 680)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 800})
            found = page.evaluate(ON_SHOW)
            assert (sorted(found["cells"]), found["clipped"]) == (sorted(cells), [])
