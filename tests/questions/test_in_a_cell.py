import html
import re

import pandas as pd
import pytest

import spacer_stats as ss


def cells(table):
    return [html.unescape(each) for each in re.findall(r"<t[dh][^>]*>(.+?)</t", table._repr_html_())]


def test_figures_come_as_percentages_before_their_provenance():
    table = ss.sweep(
        "lift", score=14, difficulty=15, play_out=True, rules=ss.load_rules("spacer", {"name": "<i>$a$"})
    )
    text = table._repr_html_()
    assert isinstance(table, pd.DataFrame) and {"47.5%", "1.66"} <= set(cells(table))
    assert text.index("47.5%") < text.index("Rules: &lt;i&gt;$a$") and "<i>" not in text
    assert cells(table[["rules", "success"]]) == ["Rules", "Success on the first try", "0", "<i>$a$", "47.5%"]
    assert "47.5" in cells(table.assign(success=100 * table["success"]))
    assert "0.475" in table.pivot(index="score", columns="difficulty", values=["success"])._repr_html_()


def test_sentences_are_whole():
    table = ss.findings()
    assert all(each in cells(table) and each in repr(table[["finding"]]) for each in table["finding"])


def test_a_comparison_shows_each_row_in_its_own_unit():
    shifts = ss.compare("deadstar", ss.load_rules("deadstar", {"modifiers.10": 1})).shifts
    assert {"30%", "35%", "+5 points"} <= set(cells(shifts))


def test_a_long_table_says_that_it_is_cut():
    assert "The first 20 of 80 rows" in ss.sweep("lift", helper_count=range(4), difficulty=15)._repr_html_()


def test_hints():
    with pytest.raises(AttributeError, match="Did you mean 'play_out'"):
        _ = ss.playing_out
    with pytest.raises(AttributeError, match="Did you mean 'heat_map'"):
        _ = ss.plots.heatmap
    for question in (ss.odds, ss.play_out, ss.help_value):
        with pytest.raises(ss.SpacerError, match=rf"as in {question.__name__}\('lift', 14, \.\.\.\)"):
            question("lift", score=14)


def test_what_is_no_longer_a_table_of_chances_shows_as_pandas_has_it():
    table = ss.sweep("lift", score=[12, 14], helper_count=[0, 1], difficulty=[10, 15])
    by_score = table.groupby("score")
    for other in (
        table[["score", "success"]].corr(),
        by_score.sum(numeric_only=True),
        by_score.count(),
        table.isna(),
    ):
        assert not re.search(r"\d%|Rules:", other._repr_html_())
    assert "%" in by_score.max()._repr_html_()


def test_a_result_in_a_cell_is_its_text_and_stays_text():
    result = ss.odds("lift", ss.Character("<b>$x$", strength=14), difficulty=15)
    shown = re.fullmatch("<pre [^>]*>([^<]*)</pre>", result._repr_html_())
    assert html.unescape(shown[1]) == repr(result) and "<b>$x$" in repr(result)
