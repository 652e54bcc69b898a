"""A scene's watch and its comparison hold the mean of each value and effect."""

import shutil

import pytest
from pytest import approx

import spacer_stats as ss
from spacer_stats.balance import check, update
from tests.oracle import ROOT

# Vex rolls a bare d20 against 15, once. She fails on 1 to 14, and is hurt on 1 to 5.
FAILS = 0.7
IS_HURT = 0.25
EFFECTS = "actions.force_open.critical_failure.effects"
BRUTAL = ss.load_rules("spacer", {EFFECTS: [{"add": "bludgeoning", "amount": "10d6"}]})


def stored(tmp_path, name="format_2_scenes"):
    return shutil.copytree(ROOT / "tests/data" / name, tmp_path / "stored") / "suite.toml"


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


@pytest.mark.parametrize("name", ["format_2_scenes", "format_3"])
def test_a_stored_watch_passes_unchanged_and_fails_when_damage_grows(tmp_path, name):
    suite = stored(tmp_path, name)
    before = suite.with_name("baseline.csv").read_bytes()
    assert check(suite)
    moved = {each.scenario.trials: each for each in check(suite, BRUTAL).drift.shifts}
    assert moved.keys() == {None, 10_000}
    assert (moved[None].old, moved[None].new) == approx((3.5 * IS_HURT, 35 * IS_HURT))
    assert moved[None].words()[1:4] == ["bludgeoning (average)", "0.88", "8.75"]
    assert suite.with_name("baseline.csv").read_bytes() == before


def test_a_watch_in_format_1_passes_and_says_what_it_lacks(tmp_path):
    suite = stored(tmp_path)
    lines = suite.with_name("baseline.csv").read_text("utf-8").splitlines()
    kept = [line.removesuffix(",2") + ",1" for line in lines[1:] if ",setting," not in line]
    suite.with_name("baseline.csv").write_text("\n".join([lines[0], *kept]), "utf-8")
    result = check(suite)
    assert result and "does not yet hold the averages" in str(result)


def test_an_update_adds_the_means(tmp_path):
    suite = stored(tmp_path)
    told = str(update(suite))
    assert "moved to format 3" in told and "lacks them" not in told
    assert check(suite)
    edit(suite.with_name("door.toml"), "alarm += 1", "alarm += 2")
    exact, sampled = sorted(check(suite).drift.shifts, key=lambda each: each.scenario)
    assert (exact.metric, exact.old, exact.new) == ("mean of alarm", approx(FAILS), approx(2 * FAILS))
    assert sampled.new == approx(2 * FAILS, abs=0.05)


@pytest.mark.parametrize("lost", ["mean of", "mean of alarm", "standard error"])
def test_a_new_baseline_that_has_lost_its_means_fails(tmp_path, lost):
    suite = stored(tmp_path)
    update(suite)
    lines = suite.with_name("baseline.csv").read_text("utf-8").splitlines()
    suite.with_name("baseline.csv").write_text("\n".join(each for each in lines if lost not in each), "utf-8")
    assert "the baseline lacks them" in str(check(suite))


@pytest.mark.parametrize("seed", range(2, 6))
def test_luck_does_not_move_a_sampled_mean(tmp_path, seed):
    suite = stored(tmp_path, "format_3")
    edit(suite, "trials = 10000", f"trials = 10000\nseed = {seed}")
    result = check(suite)
    assert result and "mean of alarm" in [each.metric for each in result.drift.tolerated]


@pytest.mark.parametrize("name", ["success", "away", "attempts", "bludgeoning"])
def test_a_counter_may_have_the_name_of_another_figure(tmp_path, write, name):
    suite = stored(tmp_path)
    edit(suite.with_name("door.toml"), "alarm", name)
    update(suite)
    edit(suite.with_name("door.toml"), "+= 1", "+= 3")
    assert {each.metric for each in check(suite).drift.shifts} == {f"mean of {name}"}
    aim = f'[[targets]]\nscene = "door.toml"\nmetric = "mean of {name}"\nat_least = 2.1\nat_most = 2.1'
    assert check(write("stored/aim.toml", aim))


def test_a_target_says_which_of_two_figures_of_one_name_it_took(tmp_path, write):
    edit(stored(tmp_path).with_name("door.toml"), "alarm", "away")
    result = check(
        write("stored/aim.toml", '[[targets]]\nscene = "door.toml"\nmetric = "away"\nat_most = 0.8')
    )
    assert 'For the other, write metric = "mean of away"' in str(result)


@pytest.mark.parametrize("sampling", [{}, {"trials": 10_000, "seed": 1}])
@pytest.mark.parametrize(("rules", "damage"), [(BRUTAL, 35), (ss.load_rules("spacer", {EFFECTS: []}), 0)])
def test_a_comparison_shows_the_means(rules, damage, sampling):
    scene = ss.compare("spacer", rules, scene=ROOT / "tests/data/format_3/door.toml", **sampling).scene
    (row,) = scene.table.query("has_moved").itertuples()
    assert row.metric == "mean of the effect bludgeoning"
    assert (row.old, row.new) == approx((3.5 * IS_HURT, damage * IS_HURT), rel=0.1 if sampling else 1e-9)
    assert "bludgeoning (average)" in str(scene)
