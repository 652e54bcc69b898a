"""Scenes that several tests play, and how to save one."""

from spacer_stats.rules.settings import written
from tests import oracle

DATA, EXAMPLES = oracle.ROOT / "tests/data/scenes", oracle.ROOT / "reports/scenes"
DOOR = """
characters = { Vex = { strength = 14 }, Juno = { strength = 12 } }
endings = { success = { good = true }, late = { when = "frames > 2" } }

[steps.door]
action = "strength"
helpers = "all"
difficulty = 15
failure = { again = true }
next = "success"
"""


def chance(difficulty=15, step=10, tries=2):
    return 1 - (1 - oracle.success(oracle.team(14, [12], difficulty, step))) ** tries


def saved(folder, scene):
    path = folder / "scene.toml"
    path.write_text("\n".join(f"{key} = {written(value)}" for key, value in scene.items()), "utf-8")
    return path


def is_near(found, right, trials, spread=None):
    spread = max(right * (1 - right), 1e-3) ** 0.5 if spread is None else spread
    return oracle.within_sampling_error(found, right, spread if trials else 0, trials or 1)
