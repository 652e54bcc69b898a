import re

import openpyxl
import pytest
from hypothesis import given, settings, strategies as st

import spacer_stats as ss
from tests.reading import shows
from tests.strategies import rule_sets


def test_a_plain_d20():
    screen = ss.gm_screen("strength", score="9-14", difficulty=[11, "red"])
    assert screen[["scores", "11", "15 (red)"]].to_numpy().tolist() == [
        ["9", "38%", "18%"], ["10-11", "50%", "30%"], ["12-13", "63%", "43%"], ["14", "68%", "48%"],
    ]  # fmt: skip
    assert ss.gm_screen("strength", score=[10, 12, 13, 20])["scores"].tolist() == ["10", "12-13", "20"]
    with pytest.raises(ss.SpacerError, match="one team"):
        ss.gm_screen("strength", helper_count=[0, 1])


@settings(max_examples=12)
@given(rule_sets(), st.sampled_from(["success", "critical_failure", "fell"]))
def test_every_score_of_a_row_has_its_figures(rules, metric):
    helpers = [13] * rules.most_helpers("pull_up", 1)
    screen = ss.gm_screen(
        "pull_up", score="8-15", difficulty=[12, 19], helpers=helpers, metric=metric, rules=rules
    )
    seen = []
    for row in screen.to_dict("records"):
        first, *last = map(int, row["scores"].split("-"))
        for score in range(first, (last or [first])[0] + 1):
            seen.append(score)
            asked = {"difficulty": 19, "helpers": helpers, "rules": rules}
            right = (
                ss.play_out("pull_up", score, **asked).effects["fell"].mean
                if metric == "fell"
                else getattr(ss.odds("pull_up", score, **asked), metric)
            )
            assert (
                shows(row["19"].removeprefix("at least "), right)
                if "%" in row["19"]
                else float(row["19"].split()[-1]) == pytest.approx(right, abs=0.051)
            )
    assert seen == list(range(8, 16))


def test_each_ending_writes_its_kind_and_text_stays_text(command, write, tmp_path):
    write("house.toml", 'extends = "spacer"\nname = "<b>"\nactions.lift.name = "=1+1"')
    for ending in ("csv", "xlsx", "md", "html"):
        assert command(f"gm-screen lift --rules house.toml --out screen.{ending}")[0] == 0
    text = {ending: (tmp_path / f"screen.{ending}").read_text("utf-8") for ending in ("csv", "md", "html")}
    assert "12–13,93%" in text["csv"] and "'=1+1" in text["csv"] and "| 12–13 | 93% |" in text["md"]
    assert re.search("12–13</th><td>93%<", text["html"]) and "<b>" not in text["html"]
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "screen.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells if cell.value} == {"s"} and "12–13" in {
        cell.value for cell in cells
    }
