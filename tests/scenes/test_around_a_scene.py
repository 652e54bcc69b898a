"""Scenes in the command, sweeps, charts, comparisons and suites."""

import json
import multiprocessing
import pickle
import re
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from pytest import approx

import spacer_stats as ss
from spacer_stats.questions.reading import rows_of
from tests import oracle
from tests.scenes.files import DOOR, chance

# Two tries each, at most, so its chance is easy to work out.
GENTLE = ss.load_rules("spacer", {"assistance.difficulty_per_helper": 8})


@pytest.fixture
def door(write):
    return write("door.toml", DOOR)


@pytest.mark.parametrize(
    "path", sorted((oracle.ROOT / "reports/scenes").glob("*.toml")), ids=lambda path: path.stem
)
def test_an_example_prints_what_it_holds(path):
    run = ss.play_scene(path)
    printed = dict(
        re.findall(r"^ +([a-zA-Z ]+?)(?: \(good\))? +([\d.]+)%$", str(run).split("By step")[0], re.M)
    )
    assert float(printed["success"]) == approx(100 * run.success, abs=0.0051)
    for name in run.scene.file.endings:
        assert float(printed[name.replace("_", " ")]) == approx(100 * run.endings[name], abs=0.0051)
        assert run.endings[name] > 0.01
    assert sum(run.endings.values()) == approx(1)
    assert run.story(seed=4) == run.story(seed=4)


def test_the_starter_plays_and_is_never_replaced(command):
    assert command("scene init")[0] == 0
    code, out, _ = command("scene scene.toml --json --story --trials 5000 --seed 1 --set counters.alarm=1")
    found, exact = json.loads(out), ss.play_scene(ss.load_scene("scene.toml", {"counters.alarm": 1}))
    assert (code, found["success"]) == (0, approx(exact.success, abs=0.03))
    assert "The ending is" in found["story"]
    assert command("scene init")[0] == command("compare spacer pf2 --out scene.toml")[0] == 2


def test_a_sweep_and_its_chart(door):
    table = ss.sweep_scene(door, {"steps.door.difficulty": [12, 18]})
    assert table["success"].tolist() == table["ending_success"].tolist() == approx([chance(12), chance(18)])
    assert ss.plots.curves(table).lines[0].get_xydata().ravel() == approx([12, chance(12), 18, chance(18)])
    sampled = ss.sweep_scene(door, {"assistance.difficulty_per_helper": 8}, trials=20_000, seed=1).iloc[0]
    assert sampled["success_low"] < chance(step=8) < sampled["success_high"]


def test_the_charts_draw_the_result(door):
    run = ss.play_scene(door)
    assert [bar.get_width() for bar in ss.plots.endings(run).patches] == approx([chance(), 1 - chance()])
    done, succeeded = (line.get_ydata() for line in ss.plots.frames(run).lines)
    assert (list(done), list(succeeded)) == (
        approx([0, chance(tries=1), chance(), 1]),
        approx([0, chance(tries=1), chance(), chance()]),
    )


def test_what_is_cut_off_says_so(door):
    run = ss.play_scene(door, max_attempts=1)
    assert run.unresolved == approx(1 - chance(tries=1))
    assert "still going after 1 attempt" in str(run) and "at least" in str(run.values["frames"])


def test_a_comparison_plays_the_scene_under_both(door):
    row = ss.compare("spacer", GENTLE, scene=door).scene.table.iloc[0]
    assert (row["old"], row["new"], row["has_moved"]) == (approx(chance()), approx(chance(step=8)), True)
    slight = ss.load_rules("spacer", {"criticals.natural_high": 19})
    assert not ss.compare("spacer", slight, scene=door, trials=2000, seed=1).scene.table["has_moved"].any()


@pytest.mark.parametrize("trials", ["", "trials = 50000"])
def test_a_suite_guards_a_scene(door, write, trials):
    entry = f'scene = "door.toml"\n{trials}\n'
    suite = write("suite.toml", f"[[watch]]\n{entry}[[targets]]\n{entry}at_most = {chance() + 0.03}")
    ss.balance.update(suite)
    assert ss.balance.check(suite)
    changed = ss.balance.check(suite, GENTLE)
    assert (changed.drift.passed, changed.targets[0].passed) == (False, False)
    assert "scene: door.toml" in str(changed)
    tuned = ss.tune(suite, {"assistance.difficulty_per_helper": [7, 11]})
    assert tuned.query("meets_targets")["assistance.difficulty_per_helper"].tolist() == [11]


@pytest.mark.parametrize("seed", range(5))
def test_luck_fails_neither_a_target_on_its_bound_nor_a_watch(door, write, seed):
    entry = 'scene = "door.toml"\ntrials = 2000\nseed = SEED\n'
    text = f"[[watch]]\n{entry}[[targets]]\n{entry}at_least = {chance()}"
    ss.balance.update(write("suite.toml", text.replace("SEED", "99")))
    result = ss.balance.check(write("suite.toml", text.replace("SEED", str(seed))))
    assert (result.passed, "so near the bound that luck" in str(result)) == (True, True)


def test_a_target_names_the_scenes_own_rules_if_the_suite_has_none(write):
    write("door.toml", 'rules = "srd5"' + DOOR)
    suite = write("suite.toml", '[[targets]]\nscene = "door.toml"\nat_least = 0.1')
    assert "played under srd5" in str(ss.balance.check(suite))
    assert "played under" not in str(ss.balance.check(suite, "srd5"))


def test_what_more_attempts_may_lower_is_never_called_at_least(door):
    tiring = ss.load_scene(door, {"steps.door.do": "strength -= 1"})
    told = str(ss.play_scene(tiring, max_attempts=1).values["Vex.strength"])
    assert ("mean 13 so far" in told, "at least" in told) == (True, False)
    table = ss.sweep_scene(tiring, {"steps.door.difficulty": 15}, max_attempts=1)
    ((success, out),) = rows_of(table, ["success", "Vex_out"], 1)
    assert (success.startswith("at least"), out) == (True, "0%")


def test_a_sweep_runs_on_processes_and_on_dask_with_no_files_to_read(write, tmp_path):
    from distributed import Client

    write("house.toml", 'extends = "spacer"\nassistance.difficulty_per_helper = 8')
    write("crew.csv", "name,strength\nVex,14\nJuno,12\n")
    path = write("door.toml", 'rules = "house.toml"\nparty = "crew.csv"\n' + DOOR.split("\n", 2)[2])
    scene, settings = ss.load_scene(path), {"steps.door.difficulty": [12, 15, 18]}
    here = ss.sweep_scene(scene, settings, trials=2000, seed=1)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        exact = ss.sweep_scene(scene, settings, executor=pool)
        sent = pickle.dumps(scene.portable)
    with Client(n_workers=1, processes=False, protocol="inproc", dashboard_address=None) as client:
        assert ss.sweep_scene(scene, settings, trials=2000, seed=1, executor=client.get_executor()).equals(
            here
        )
    assert exact["success"].tolist() == approx([chance(each, 8) for each in (12, 15, 18)])
    for each in list(tmp_path.iterdir()):
        each.unlink()
    assert ss.play_scene(ss.Scene(pickle.loads(sent))).success == approx(chance(15, 8))


def test_a_sweep_leaves_the_work_to_its_executor(door):
    class Counting(ThreadPoolExecutor):
        rows = 0

        def submit(self, *work):
            self.rows += 1
            return super().submit(*work)

    with Counting(1) as pool:
        ss.tune(door, {"steps.door.difficulty": [12, 15]}, 0.5, executor=pool)
    assert pool.rows == 2
