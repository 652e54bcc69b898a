"""Scenes against the peers, and how their time and memory grow."""

import json
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from numpy.testing import assert_allclose

import spacer_stats as ss
from spacer_stats.rules.settings import written
from tests.oracle import ROOT

from . import plain_fight, plain_scenes
from .timing import process, race, shown

BRAWL, STATION = (ROOT / f"tests/data/scenes/{name}.toml" for name in ("brawl", "station"))
AMBUSH = ROOT / "tests/data/fights/ambush.toml"
LONG_HEIST = Path(__file__).with_name("long_heist.toml")
ALONE = """
import json, sys, time, scipy.sparse.csgraph, spacer_stats as ss
from tests.benchmarks.timing import peak_megabytes
play, start = ss.play_scene, time.perf_counter()
run = play(sys.argv[1], play=sys.argv[2], trials=int(sys.argv[3]) or None)
print(json.dumps([run.success, time.perf_counter() - start, peak_megabytes()]))
"""


def in_a_process(scene, play="habit", trials=0):
    """The chance, the seconds without the imports, and the peak memory."""
    return json.loads(process("-c", ALONE, scene, play, trials)())


BOARDING = AMBUSH.with_name("boarding.toml")


def sampled(scene=BRAWL, trials=10**6, threads=1):
    return ss.play_scene(scene, trials=trials, seed=1, threads=threads).success


def sampled_scenes():
    (ours, two, loop, arrays), answers = race(
        sampled,
        lambda: sampled(threads=2),
        lambda: plain_scenes.brawl_loop(10**5),
        lambda: plain_scenes.brawl_numpy(10**6),
    )
    assert_allclose(answers, 0.31751, atol=0.007)
    yield (
        "a fight of four, 10^6 trials, one core",
        ours,
        "a plain loop (10^5 trials, times 10)",
        10 * loop,
        50,
    )
    yield "the same", ours, "numpy written for that fight", arrays, 2
    yield "the same on two threads", two, "one thread", ours, 1.6


def fights():
    (ours, two, loop, arrays), answers = race(
        lambda: sampled(AMBUSH),
        lambda: sampled(AMBUSH, threads=2),
        lambda: plain_fight.plain_loop(2 * 10**4),
        lambda: plain_fight.plain_numpy(10**6),
        rounds=3,
    )
    assert_allclose(answers, 0.8108, atol=0.012)
    work = "an ambush of 13 fighters, 10^6 trials, one core"
    yield work, ours, "a plain loop (2 x 10^4 trials, times 50)", 50 * loop, 20
    yield "the same", ours, "numpy written for that ambush", arrays, 2
    yield "the same on two threads", two, "one thread", ours, 1.6


def fight_growth():
    def horde(goblins):
        """Hardly anyone falls in five rounds, so the turns go as the fighters do: 14, and then 140."""
        changes = {"steps.ambush.fight.Goblin": goblins, "steps.ambush.rounds": 5, "foes.Goblin.hp": 200}
        changes |= {f"characters.{name}.hp": 10_000 for name in ("Ash", "Brand", "Cole", "Dara")}
        return lambda: sampled(ss.load_scene(AMBUSH, changes), 5 * 10**4)

    (few, many), _ = race(horde(9), horde(135), rounds=3)
    yield "an ambush, 14 to 140 fighters", f"{shown(few)} to {shown(many)}: {many / few:.1f} times"
    for trials in (10**6, 4 * 10**6):
        memory = in_a_process(AMBUSH, trials=trials)[2]
        yield f"peak memory of the ambush with {trials:,} trials", f"{memory:.0f} MB"


def exact_scenes():
    (ours, theirs), answers = race(
        lambda: ss.play_scene(STATION).success, plain_scenes.station_icepool, rounds=3
    )
    assert_allclose(answers, 0.6016922781190815)
    yield "an escape in four steps, exact", ours, "icepool", theirs, 30
    for work, scene, play, goal in (
        ("the fight, exact", BRAWL, "habit", 3),
        ("best play in a long heist", LONG_HEIST, "best", 2),
    ):
        storm = process("-m", "tests.benchmarks.storm", scene.stem)
        rounds = [(in_a_process(scene, play), json.loads(storm())) for _ in range(3)]
        (chance, ours, memory), (right, states, theirs, their_memory) = (
            sorted(each, key=lambda one: one[-2])[1] for each in zip(*rounds, strict=True)
        )
        assert_allclose(chance, right, atol=1e-7)
        yield (
            f"{work} ({memory:,.0f} MB)",
            ours,
            f"Storm ({states:,} states, {their_memory:,.0f} MB)",
            theirs,
            goal,
        )


def gauntlet(folder, steps, characters):
    """Everyone tries each step, and may be hurt. A run has about steps times characters attempts."""
    step = {"action": "cool", "who": "each", "difficulty": 12, "failure": {"do": "hp -= d4"}}
    scene = {
        "out": "hp <= 0",
        "tracks": {"hp": 2 * steps},
        "characters": {f"c{each}": {"cool": 10 + each % 8} for each in range(characters)},
        "endings": {"through": {"good": True}},
        "steps": {
            f"s{each}": step | ({"next": "through"} if each == steps - 1 else {}) for each in range(steps)
        },
    }
    path = Path(folder, f"{steps}x{characters}.toml")
    path.write_text("\n".join(f"{key} = {written(value)}" for key, value in scene.items()), "utf-8")
    return path


def scene_growth():
    with tempfile.TemporaryDirectory() as folder:
        small = gauntlet(folder, 5, 4)
        (first, *larger), _ = race(
            lambda: sampled(small),
            lambda: sampled(small, 10**7),
            lambda: sampled(gauntlet(folder, 50, 4)),
            lambda: sampled(gauntlet(folder, 5, 40)),
            rounds=3,
        )
    for work, seconds in zip(
        ("10^6 to 10^7 trials", "5 to 50 steps", "4 to 40 characters"), larger, strict=True
    ):
        yield f"a sampled scene, {work}", f"{shown(first)} to {shown(seconds)}: {seconds / first:.1f} times"
    for power in (6, 7):
        yield (
            f"peak memory of the fight with 2 x 10^{power} trials",
            f"{in_a_process(BRAWL, trials=2 * 10**power)[2]:.0f} MB",
        )


def adventures():
    (whole,), (printed,) = race(process("-m", "spacer_stats", "scene", BOARDING), rounds=5)
    assert "100,000 times" in printed
    yield "`scene boarding.toml`, sampled unasked, whole process", shown(whole)

    def table(executor=None):
        settings = {"only": ["bridge"], "players": range(3, 7), "level": [1, 3, 5]}
        found = ss.encounter_table(
            BOARDING, {"counters.raiders": range(16)}, None, settings, seed=1, executor=executor
        )
        # The right answers have 85.6% for three players at level 1 against four raiders.
        assert found["fair"][0] == "4"

    def on_two_processes():
        with ProcessPoolExecutor(2) as executor:
            table(executor)

    (one, two), _ = race(table, on_two_processes, rounds=3)
    yield "its encounter table, 12 parties by 3 grades: one process; two", f"{shown(one)}; {shown(two)}"
