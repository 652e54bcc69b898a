import io
from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread
from pytest import approx

import spacer_stats as ss
from spacer_stats.plots import frame, style
from tests.oracle import ROOT

TABLE = ss.sweep("strength", helper_count=range(2), difficulty=15)
CHARTS = {
    "curves": lambda **look: ss.plots.curves(TABLE, by="helper_count", **look),
    "bands": lambda **look: ss.plots.bands(TABLE, **look),
    "heat_map": lambda **look: ss.plots.heat_map(ss.help_value("lift", 14), **look),
    "distribution": lambda **look: ss.plots.distribution(ss.odds("lift", 14, difficulty=15), **look),
    "endings": lambda **look: ss.plots.endings(ss.play_scene(ROOT / "reports/scenes/chase.toml"), **look),
    "findings": lambda **look: ss.plots.findings(ss.findings(), **look),
}


@pytest.mark.parametrize("draw", CHARTS.values(), ids=CHARTS)
def test_a_title_a_size_grey_and_no_footer(draw):
    figure = frame.root_figure(draw(title="Table $3$", size=(6, 4.5), grey=True, footer=False))
    pixels = imread(io.BytesIO(frame.image(figure, "png", dpi=50)))
    assert pixels.shape[:2] == (225, 300) and np.ptp(pixels[..., :3], axis=2).max() < 0.01
    assert [text.get_text() for text in figure.texts if text.get_text()] == ["Table $3$"]


def test_a_size_with_no_room_is_refused():
    with pytest.raises(ss.SpacerError, match="no room"):
        CHARTS["curves"](size=(3, 1))
    assert CHARTS["curves"](size=3).figure.get_figwidth() == approx(3)


def test_what_must_differ_does_so_in_grey():
    for colours in (style.DEGREE_COLOURS.values(), (style.GAIN, style.LOSS), style.OTHER_COLOURS[:4]):
        greys = [np.dot(to_rgb(each), [0.3, 0.59, 0.11]) for each in colours]
        assert min(abs(first - second) for first, second in combinations(greys, 2)) > 0.1


def test_only_a_chart_of_criticals_has_their_footer():
    footers = [
        ss.plots.curves(TABLE, by="helper_count", metric=each).figure.texts[-1].get_text()
        for each in ("success", "critical_success")
    ]
    assert ["Criticals" in each for each in footers] == [False, True]


def test_a_grey_heat_map_keeps_the_units_of_its_scale():
    labels = []
    for grey in (False, True):
        chart = CHARTS["heat_map"](grey=grey)
        frame.image(chart, "png", dpi=20)
        labels.append([each.get_text() for each in chart.child_axes[0].get_yticklabels()])
    assert labels[0] == labels[1] and "+20" in labels[0]
    with pytest.raises(ss.SpacerError, match="Did you mean 'grey'"):
        CHARTS["curves"](gray=True)
