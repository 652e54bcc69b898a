import io
import warnings

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex
from pytest import approx

import spacer_stats as ss
from spacer_stats import plots
from spacer_stats.base.words import number, percent
from spacer_stats.plots.frame import image
from spacer_stats.plots.style import DEGREE_COLOURS, as_text

SAMPLED = ss.sweep("lift", helper_count=[0, 2], helper_score=12, difficulty=[10, 15], trials=1000, seed=7)


def caption(ax):
    return " ".join(" ".join(text.get_text() for text in ax.figure.texts).split())


def ticks(axis):
    return [label.get_text() for label in axis.get_ticklabels()]


def test_curves_draw_sampled_points_and_intervals_over_exact_lines():
    theme = dict(matplotlib.rcParams)
    easy, hard = plots.curves(SAMPLED, x="score", by="helper_count")
    rows = SAMPLED.query("difficulty == 15 and helper_count == 0")
    line, points = hard.lines[:2]
    assert (easy.get_title("left"), hard.get_title("left")) == ("difficulty 10", "difficulty 15")
    assert line.get_ydata()[13] == approx(0.475)
    assert points.get_ydata().tolist() == rows["success"].tolist()
    assert hard.collections[0].get_segments()[13][:, 1] == approx(
        rows[["success_low", "success_high"]].iloc[13]
    )
    assert "14\n+d6" in ticks(hard.xaxis)
    assert "100%" in ticks(hard.yaxis)
    assert all(
        words in caption(hard)
        for words in ("spacer", "Rules: spacer", "Helpers: score 12", "1,000 trials", "seed 7")
    )
    assert dict(matplotlib.rcParams) == theme


def test_a_table_read_back_from_csv_draws_the_same(tmp_path):
    table = ss.sweep("protect_ally", helpers=[12, 9], opponent=[10, 12], trials=100, seed=1)
    table.to_csv(tmp_path / "table.csv", index=False)
    assert caption(plots.curves(pd.read_csv(tmp_path / "table.csv"))[1]) == caption(plots.curves(table)[1])


def test_counts_get_whole_ticks_and_a_degree_keeps_its_colour():
    metrics = ["success", "critical_success", "critical_failure"]
    ax = plots.curves(
        ss.sweep("cool", score=14, helper_count=[0, 1, 2], difficulty=15), "helper_count", metric=metrics
    )
    assert all(tick == int(tick) for tick in ax.get_xticks())
    assert [line.get_color() for line in ax.lines] == [DEGREE_COLOURS[name] for name in metrics]
    bands = plots.bands(ss.sweep("cool", difficulty=15)).patches
    assert {band.get_label(): to_hex(band.get_facecolor()).upper() for band in bands} == DEGREE_COLOURS
    heights = [(data.values - data.baseline)[13] for data in (band.get_data() for band in bands)]
    assert heights == approx([7 / 120, 50 / 120, 0.425, 0.1])


def test_rows_that_differ_are_never_joined():
    tables = [
        ss.sweep("lift", score=scores, difficulty=15, rules=rules)
        for scores, rules in [("1-9", "spacer"), ("10-20", "new_era")]
    ]
    assert len(plots.curves(pd.concat(tables))) == 2
    assert (
        len(
            plots.curves(
                pd.concat([ss.sweep("cool", difficulty=15, advantage=flag) for flag in (True, False)])
            )
        )
        == 2
    )
    with pytest.raises(ss.SpacerError, match="other figures"):
        plots.curves(pd.concat([ss.sweep("cool", difficulty=15, trials=50, seed=seed) for seed in (1, 2)]))


def test_heat_maps():
    (cells,) = plots.heat_map(ss.sweep("cool", difficulty=range(1, 31))).images
    assert cells.get_array()[13, 14] == approx(0.475)
    (gains,) = plots.heat_map(ss.help_value("cool", 16)).images
    assert gains.get_array()[7, 9] == approx(0.65203125 - 0.775)
    assert gains.norm(0) == 0.5
    assert [
        text.get_text() for text in plots.ladder(ss.ladder("cool", score=10, success=[0.65, 0.5])).texts
    ] == ["8", "11"]


def test_the_total_is_marked_at_the_raised_difficulty():
    ax = plots.distribution(ss.odds("cool", 16, helpers=[14, 12], difficulty=15))
    assert ax.lines[0].get_xdata()[0] == 34.5
    assert sum(bar.get_height() for bar in ax.patches if bar.get_x() > 34.5) == approx(0.7553, abs=2e-4)


def test_cut_off_figures_say_so():
    door = ss.play_out("force_open", 10, difficulty=30, max_attempts=20)
    assert "never succeed" in caption(plots.attempts(door))
    assert "cut off" in caption(plots.distribution(door.effects["bludgeoning"]))
    table = ss.sweep("force_open", difficulty=30, play_out=True, max_attempts=20)
    assert "cut off" in caption(plots.curves(table, metric="attempts"))
    assert "cut off" not in caption(plots.curves(table))


def test_a_small_mean_is_never_drawn_as_a_percentage():
    table = ss.sweep("force_open", score="14-20", difficulty=15, play_out=True)
    assert table["bludgeoning"].max() < 1
    for rows in (table, table[["score", "bludgeoning"]]):
        assert plots.curves(rows, metric="bludgeoning").get_ylabel() == "Average"
    assert (
        plots.curves(ss.sweep("pull_up", difficulty=15, play_out=True), metric="fell").get_ylabel()
        == "Chance"
    )


def test_bars():
    teams = plots.ranking(ss.best_team("cool", 16, [14, 12, 10], difficulty=15), top=2)
    assert [text.get_text() for text in teams.texts[:2]] == ["16 with 14, 12", "75.53%"]
    assert len(plots.findings(ss.findings()).patches) == 7
    assert len(plots.findings(ss.findings().head(0)).patches) == 0
    assert len(plots.teams(ss.all_teams("cool", score=14, difficulty=15)).lines[0].get_ydata()) == 1365
    assert "No chance has moved" in caption(plots.comparison(ss.compare("deadstar", "deadstar")))


def test_a_chart_can_go_on_your_own_axes():
    _, own = pyplot.subplots()
    assert plots.curves(ss.sweep("cool", difficulty=15), ax=own) is own
    assert "Rules: spacer" in own.texts[0].get_text()
    for wrong, message in [
        ({"ax": own}, "needs 4 panels"),
        ({"x": "scroe"}, "'score'"),
        ({"x": "rules"}, "no numbers"),
    ]:
        with pytest.raises(ss.SpacerError, match=message):
            plots.curves(SAMPLED, **wrong)


def test_names_stay_text():
    rules = [ss.load_rules("spacer", {"name": name}) for name in (r"$\nope{$ Zoë", "_x")]
    table = ss.sweep("cool", difficulty=15, rules=rules)
    for chart in (plots.curves(table, by="rules"), plots.curves(table), plots.heat_map(table, x="rules")):
        assert r"$\nope{$ Zoë" in image(chart, "svg", live_text=True).decode()
    assert ">_x<" in image(plots.curves(table, by="rules"), "svg", live_text=True).decode()


def test_other_scripts_find_a_font(tmp_path):
    if len(as_text("宇宙")["fontfamily"]) == 2:
        pytest.skip("no font with Chinese characters is installed")
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        plots.save(
            plots.curves(ss.sweep("cool", difficulty=15, rules=ss.load_rules(None, {"name": "宇宙"}))),
            tmp_path / "a.png",
        )
    assert np.ptp(pyplot.imread(tmp_path / "a.png")) == 1


def test_halves_round_up():
    ax = plots.heat_map(ss.sweep("cool", score=14, difficulty=[13, 14, 15, 16]))
    assert [text.get_text() for text in ax.texts] == ["58%", "53%", "48%", "43%"]
    assert (percent(1 / 800), percent(0.9996, 1)) == ("0.13%", ">99.9%")
    assert [number(value) for value in (2.675, 0.125, -0.125, 1000)] == ["2.68", "0.13", "-0.13", "1,000"]
    assert ss.builds({"lift": 1, "cool": 7})["weights"][0] == "lift at 15 (13%), cool at 15 (88%)"


THEMES = [
    "dark_background",
    {"figure.autolayout": True, "font.size": 30, "savefig.bbox": "tight", "savefig.transparent": True},
    {"figure.constrained_layout.use": True, "text.usetex": True},
]


@pytest.mark.parametrize("theme", THEMES)
def test_the_users_theme_changes_no_chart_of_ours(theme):
    def drawn():
        charts = plots.curves(SAMPLED, by="helper_count"), plots.heat_map(SAMPLED)
        # A notebook saves each figure for itself, under whatever theme is in force.
        for chart in charts:
            with matplotlib.rc_context({"text.usetex": False}):
                chart[0].figure.savefig(io.BytesIO(), bbox_inches="tight", dpi=20)
        return [image(chart, "png", dpi=40) for chart in charts]

    plain = drawn()
    with matplotlib.style.context(theme):
        assert drawn() == plain


def test_a_chart_on_your_own_dark_subfigure_can_be_read(tmp_path):
    with matplotlib.style.context("dark_background"):
        own = pyplot.figure().subfigures(1, 2)[0].subplots()
        plots.save(plots.curves(ss.sweep("cool", difficulty=15), ax=own), tmp_path / "a.png")
    assert pyplot.imread(tmp_path / "a.png")[0, 0].tolist() == [0, 0, 0, 1]
    assert {to_hex(label.get_color()) for label in own.get_yticklabels()} == {"#ffffff"}


@pytest.mark.parametrize(
    ("chart", "columns", "lacking"),
    [
        (plots.characters, {"character": "Vex", "acts": 1.0}, "out"),
        (plots.findings, {"kind": "dead end", "size": 0.1}, "subject"),
        (plots.ranking, {"check": "cool", "success": 0.5}, "best"),
        (plots.ranking, {"check": "cool", "best": "Vex"}, "success"),
    ],
)
def test_a_chart_names_a_column_that_it_lacks(chart, columns, lacking):
    with pytest.raises(ss.SpacerError, match=f"column '{lacking}'"):
        chart(pd.DataFrame([columns]))


def test_a_chart_of_a_comparison_refuses_anything_else():
    with pytest.raises(ss.SpacerError, match=r"result of compare\(...\), not 'Table'"):
        plots.comparison(SAMPLED)
