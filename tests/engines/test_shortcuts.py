"""What only makes a scene quicker must change no answer."""

import json
from itertools import chain

import numpy as np
import pytest
from hypothesis import given, strategies as st
from pytest import approx

import spacer_stats as ss
from spacer_stats.checks.check import resolve
from spacer_stats.checks.situation import Situation
from spacer_stats.engines.exact import moves
from spacer_stats.engines.exact.numbering import EMPTY, Numbering
from spacer_stats.engines.sampled import selection
from spacer_stats.engines.sampled.degrees import rolled_degrees
from tests import oracle
from tests.scenes.files import DATA, is_near, saved

STATION = json.loads((DATA / "answers.json").read_text("utf-8"))["station"]
# Small keys all want the first slot or the last.
KEYS = st.integers(-(2**63), 2**63 - 2) | st.integers(-9, 9)
START = 2**63 - 1


@given(st.lists(st.lists(KEYS), max_size=4), st.integers(0, 3000))
def test_each_key_keeps_one_number_as_the_table_grows(batches, filling):
    filler = np.random.default_rng(1).integers(-(2**62), 2**62, filling).tolist()
    numbering = Numbering(START)
    number_of = {START: 0}
    for batch in [*batches, filler, *batches]:
        keys = np.array(batch, np.int64)
        assert numbering.known(keys).tolist() == [number_of.get(key, EMPTY) for key in batch]
        numbers, new = numbering.numbered(keys)
        for key in keys[new].tolist():
            assert key not in number_of
            number_of[key] = len(number_of)
        assert numbers.tolist() == [number_of[key] for key in batch]
    assert numbering.count == len({START, *filler, *chain(*batches)})


def test_moves_that_are_kept_in_two_halves(monkeypatch):
    monkeypatch.setattr(moves, "WORTH_TWO_THREADS", 10)
    run = ss.play_scene(DATA / "station.toml")
    assert {name: run.endings[name] for name in STATION["endings"]} == approx(STATION["endings"])
    assert run.values["frames"].mean == approx(STATION["means"]["frames"])


@pytest.mark.parametrize("play", ["habit", "best"])
def test_a_value_outgrows_its_byte(tmp_path, play):
    scene = {
        "counters": {"gold": 100},
        "endings": {"rich": {"when": "gold >= 300", "good": True}, "poor": {"when": "frames >= 3"}},
        "steps": {
            "dig": {"do": "gold += 100 * (d2 - 1)", "frames": 1, "next": "onward"},
            "onward": {"choose": ["dig", "poor"]},
        },
    }
    # Two finds in three tries.
    assert ss.play_scene(saved(tmp_path, scene), play=play).success == approx(1 / 2)


@pytest.mark.parametrize(("mask_from", "sort_from"), [(0, 0), (2, 0), (2, 2)])
def test_runs_play_alike_as_a_mask_as_sorted_rows_and_as_they_come(monkeypatch, mask_from, sort_from):
    monkeypatch.setattr(selection, "WORTH_A_MASK", mask_from)
    monkeypatch.setattr(selection, "WORTH_SORTING", sort_from)
    run = ss.play_scene(DATA / "station.toml", trials=40_000, seed=1)
    assert sum(run.endings.values()) == approx(1)
    assert all(is_near(run.endings[name], right, 40_000) for name, right in STATION["endings"].items())


def test_a_test_that_would_fail_only_in_runs_that_are_elsewhere(tmp_path):
    scene = {
        "counters": {"share": 0},
        "endings": {"paid": {"good": True}, "unpaid": {}},
        "steps": {
            "roll": {"do": "share = d4 - 1", "next": [{"when": "share == 0", "to": "unpaid"}, "split"]},
            "split": {"next": [{"when": "6 / share >= 3", "to": "paid"}, "unpaid"]},
        },
    }
    assert is_near(ss.play_scene(saved(tmp_path, scene), trials=4000, seed=1).success, 2 / 4, 4000)


class EveryCode:
    def codes(self, count, limit):
        return np.arange(limit, dtype=np.uint16)


@pytest.mark.parametrize("score", [4, 10, 14])
@pytest.mark.parametrize("difficulty", [-30, 5, 15, 24, 60])
@pytest.mark.parametrize("compared_from", [0, 2**20])
def test_the_codes_of_each_degree_are_exactly_its_share(monkeypatch, score, difficulty, compared_from):
    monkeypatch.setattr("spacer_stats.engines.sampled.degrees.WORTH_COMPARING", compared_from)
    check, _ = resolve(Situation("strength", "spacer"), score, (), None, difficulty)
    ways = 20 * len(oracle.modifier(score))
    codes = 2**16 - 2**16 % ways
    degrees = rolled_degrees(check.attempt(difficulty), np.array(0), (0, 1, 2, 3), EveryCode(), codes)
    right = oracle.chances(oracle.degrees(oracle.modifier(score), difficulty))
    assert np.bincount(degrees, minlength=4) / codes == approx(right, abs=1e-12)
