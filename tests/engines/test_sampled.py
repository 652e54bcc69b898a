import re
import subprocess
import sys
import tracemalloc
from collections import Counter

import icepool
import numpy as np
import pytest
from pytest import approx
from scipy import stats

import spacer_stats as ss
from spacer_stats.chance.formulas import parse
from spacer_stats.engines import exact
from spacer_stats.engines.contests import Throw, gather
from spacer_stats.engines.sampled import bits, rolling
from tests import oracle


@pytest.mark.parametrize(
    "helpers", [[], [14] * 3, [14] * 8, [1, 4, 9, 12, 20], [18] * 50, [*range(1, 21)] * 5]
)
def test_totals_and_degrees_are_unbiased(helpers):
    trials, asked = 4_000_001 if len(helpers) < 10 else 400_000, {"helpers": helpers, "difficulty": 15}
    sampled, truth = ss.odds("cool", 14, trials=trials, seed=4, **asked), ss.odds("cool", 14, **asked)
    assert oracle.fit(oracle.weights(sampled.total), oracle.weights(truth.total), trials) > 1e-4
    assert oracle.fit(sampled.degrees, truth.degrees, trials) > 1e-4


ICEPOOL = {"d": icepool.d, "max": icepool.highest, "min": icepool.lowest}


def test_a_table_lists_each_sum_as_often_as_the_dice_give_it():
    (pieces,) = bits.layout_for(((6, 2), (20, 1)), (0,))
    table, die = bits.lookup(pieces, 0, 1), 2 @ oracle.d(6) + oracle.d(20)
    assert np.bincount(table.sums[: table.fair]).tolist() == [91 * count for count in die.quantities()]


def test_rejected_codes_are_drawn_again():
    codes = bits.Bits(1, 2, 3).codes(400_000, 40_000)
    assert codes.max() == 39_999
    assert stats.chisquare(np.bincount(codes // 400)).pvalue > 1e-3


def test_the_sampler_never_reads_the_exact_answer(monkeypatch):
    for name in exact.__all__:
        monkeypatch.delattr(exact, name)
    climb = ss.play_out("pull_up", 14, difficulty=15, trials=100_000, seed=1)
    assert climb.effects["fell"].mean == approx(0.294, abs=0.01)
    assert ss.odds("cool", 14, difficulty=15, trials=100_000, seed=1).success == approx(0.475, abs=0.01)


def test_intervals_are_wilson_and_cover_about_95_in_100():
    results = [
        ss.odds("cool", 16, helpers=[14, 12], difficulty=15, trials=1000, seed=seed) for seed in range(1000)
    ]
    for name, truth in [("success", 0.7553203125), ("critical_failure", 0.077126302083)]:
        covered = [low <= truth <= high for low, high in (each.interval(name) for each in results)]
        assert 0.93 <= np.mean(covered) <= 0.97
    wilson = stats.binomtest(round(results[0].success * 1000), 1000).proportion_ci(method="wilson")
    assert results[0].interval("success") == approx(tuple(wilson))
    assert ss.odds("cool", 8, difficulty=30, trials=1000, seed=1).interval() == approx((0, 0.003826758))


def test_intervals_of_means_cover_about_95_in_100():
    doors = [
        ss.play_out("force_open", 14, size=1, difficulty=15, trials=2000, seed=seed) for seed in range(400)
    ]
    for name, truth in [("attempts", 1.810576994513), ("bludgeoning", 0.654779885853)]:
        assert (
            0.92
            <= np.mean([low <= truth <= high for low, high in (each.interval(name) for each in doors)])
            <= 0.98
        )


def test_a_seed_gives_the_same_result_whatever_else_happens():
    asked = {"difficulty": 15, "trials": 2_500_000, "seed": 7}
    one, many = (ss.odds("lift", 14, helpers=[14, 14], threads=threads, **asked) for threads in (1, 3))
    assert one.degrees == many.degrees
    row = ss.sweep("lift", score=[20, 14], helper_count=[2, 0], **asked).query(
        "score == 14 and helper_count == 2"
    )
    assert row["success"].item() == one.success
    climbs = [ss.play_out("pull_up", 14, threads=threads, **asked) for threads in (1, 3)]
    assert climbs[0].to_dict() == climbs[1].to_dict()
    code = f"import spacer_stats as ss; print(ss.odds('lift', 14, helpers=[14, 14], **{asked}).success)"
    assert float(subprocess.check_output([sys.executable, "-c", code])) == one.success
    assert ss.odds("lift", 14, helpers=[14, 14], **asked | {"seed": 8}).success != one.success


def test_a_fresh_seed_is_reported():
    first, second = (ss.odds("cool", 14, difficulty=15, trials=1000) for _ in range(2))
    assert first.seed != second.seed
    assert str(first.seed) in str(first)
    assert ss.odds("cool", 14, difficulty=15, trials=1000, seed=first.seed).degrees == first.degrees


@pytest.mark.parametrize("trials", [1, 2, 3, 65_537])
def test_exactly_the_trials_asked_for_are_rolled(trials):
    counts = [
        chance * trials
        for chance in ss.odds(
            "cool", 14, helpers=[14] * 8, difficulty=40, trials=trials, seed=1
        ).degrees.values()
    ]
    assert counts == approx(np.round(counts), abs=1e-6)
    assert sum(counts) == approx(trials)


def test_precision_bounds_the_widest_interval():
    result = ss.odds("cool", 10, difficulty=11, precision=0.001, seed=1)
    low, high = result.interval()
    assert 0.00099 < (high - low) / 2 <= 0.001


def test_memory_does_not_grow_with_trials():
    tracemalloc.start()
    ss.odds("cool", 14, helpers=[12], difficulty=15, trials=50_000_000, seed=1, threads=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000


@pytest.mark.parametrize(("difficulty", "expected"), [(500, 1 - 0.95**2), (-500, 1 - 0.05**2)])
def test_a_groups_naturals_count_at_any_difficulty(difficulty, expected):
    rules = ss.load_rules("spacer", {"assistance.mode": "best", "criticals.naturals": "automatic"})
    asked = {"helpers": [10], "difficulty": difficulty, "rules": rules, "trials": 100_000, "seed": 1}
    found = ss.odds("cool", 10, **asked).success, ss.play_out("cool", 10, **asked).succeeded
    assert all(
        oracle.within_sampling_error(each, expected, (expected * (1 - expected)) ** 0.5, 100_000)
        for each in found
    )


def test_each_below_is_fair_for_every_number_of_sides():
    class EveryCode(bits.Bits):
        """Each code once, and then a code that stands for whatever is drawn again."""

        def codes(self, count):
            self.sizes.append(count)
            return (
                np.arange(count, dtype=np.uint16)
                if count == bits.CODES
                else np.full(count, bits.CODES - 1, np.uint16)
            )

    for sides in (1, 3, 7, 50):
        source = EveryCode(1, 1, 1)
        source.sizes = []
        counts = np.bincount(source.each_below(np.full(bits.CODES, sides, np.int8)))
        counts[-1] -= sum(source.sizes[1:])
        assert counts.tolist() == [bits.CODES // sides] * sides


@pytest.mark.parametrize(
    "text", ["max(d4, 2d3) - min(d6, d6)", "(d6 > 2) * d4 + (d6 > 2) * d4", "d20 / 3 - (d8 / 3)"]
)
def test_a_look_up_of_combined_dice_holds_them_as_icepool_does(text):
    pool, flat = gather([(Throw(parse(text)), 1)])
    adder, right = (
        rolling.Adder(pool),
        eval(
            re.sub(r"(\d?)d(\d+)", lambda d: f"({d[1] or 1} @ d({d[2]}))", text).replace("/", "//"), ICEPOOL
        ),
    )
    found = (
        sum(icepool.Die(Counter(each.sums[: each.fair].tolist())) for each in adder.lookups)
        + adder.lowest
        + flat
    )
    assert not adder.others and found.simplify().equals(right.map(int, star=False).simplify())
