"""A scene that is too large to be exact is sampled, and says so."""

import pytest
from pytest import approx

import spacer_stats as ss
from spacer_stats.base import limits
from spacer_stats.engines.exact import chain
from spacer_stats.engines.exact.states import at_most
from tests import oracle
from tests.scenes.files import DATA, is_near, saved

FIGHTS = oracle.ROOT / "tests/data/fights"
SAID = "too large to work out exactly in good time, so it was played 100,000 times"


def wide(tmp_path, sides=1000):
    """After its first step it has `sides` states, each with as many moves."""
    steps = {"first": {"do": "a = d(size_of)"}, "second": {"do": "b = d(size_of)", "next": "last"}}
    steps["last"] = {"next": [{"when": "a + b > size_of", "to": "won"}, {"to": "lost"}]}
    scene = {"counters": {"a": 0, "b": 0, "size_of": sides}, "steps": steps}
    return saved(tmp_path, scene | {"endings": {"won": {"good": True}, "lost": {}}})


def test_it_is_sampled_to_a_third_of_a_point_and_says_so(tmp_path):
    with at_most(500):
        run = ss.play_scene(wide(tmp_path, 100), seed=1)
        with pytest.raises(ss.SpacerError, match=r"too large.*more than 500 states"):
            ss.play_scene(run.scene, exact=True)
    assert not run.is_exact and is_near(run.success, 0.505, run.trials)
    low, high = run.interval("success")
    assert SAID in str(run) and "about 0.3 points" in str(run) and round(50 * (high - low), 1) == 0.3
    assert SAID not in str(ss.play_scene(run.scene, trials=100_000))
    assert ss.play_scene(run.scene).is_exact


def test_exact_and_trials_do_not_go_together():
    with pytest.raises(ss.SpacerError, match="one or the other"):
        ss.play_scene(DATA / "heist.toml", trials=10, exact=True)


def test_too_many_moves_are_foreseen_but_only_where_they_would_come(tmp_path, monkeypatch):
    played = []
    add = chain.Rows.add
    monkeypatch.setattr(
        chain.Rows, "add", lambda rows, some, *more: add(rows, some, *more) or played.append(len(some.states))
    )
    steps = {"first": {"do": "a = d2000"}, "second": {"do": "a = min(a, d100)"}}
    steps["last"] = {"next": [{"when": "a > 50", "to": "won"}, {"to": "lost"}]}
    path = saved(
        tmp_path, {"counters": {"a": 0}, "steps": steps, "endings": {"won": {"good": True}, "lost": {}}}
    )
    moves = 2000 + (5050 + 1900 * 100) + 100 + 1
    monkeypatch.setattr(limits, "SCENE_MOVES", moves)
    assert ss.play_scene(path, exact=True).success == approx(0.5 * 1950 / 2000)
    monkeypatch.setattr(limits, "SCENE_MOVES", moves // 2)
    played.clear()
    with pytest.raises(ss.SpacerError, match="moves between its states"):
        ss.play_scene(path, exact=True)
    assert sum(played) < 200


def test_a_sweep_samples_only_the_rows_that_are_too_large(tmp_path):
    with at_most(500):
        table = ss.sweep_scene(wide(tmp_path), {"counters.size_of": [10, 100]}, seed=1)
    assert table["trials"].isna().tolist() == [True, False]
    assert table["success_low"][0] == table["success"][0] == approx(0.55)
    assert table["success_low"][1] < 0.505 < table["success_high"][1]
    assert "With counters.size_of = 100: It is too large" in table["note"][0]


def test_a_suite_stays_exact(write):
    suite = write(
        "suite.toml", f'[[targets]]\nscene = "{(FIGHTS / "ambush.toml").as_posix()}"\nat_least = 0.1'
    )
    with pytest.raises(ss.SpacerError, match=r"too large.*Give trials"):
        ss.balance.check(suite)


def test_the_limit_that_is_named_is_the_manuals(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SCENE_VALUES", 1000)
    with pytest.raises(ss.SpacerError, match="more than 1,000 values in its states"):
        ss.play_scene(wide(tmp_path, 100), exact=True)
