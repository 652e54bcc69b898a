"""A suite's targets and watches on scenes."""

import math

from ..base import inputs
from ..base.errors import SpacerError
from ..base.files import as_path
from ..chance.intervals import LUCK, around_chance
from ..chance.metrics import AVERAGE, Metric
from ..checks.consequences import MAX_ATTEMPTS
from ..questions.play_scene import SceneResult, play_scene
from ..rules import Rules
from ..rules.loading import leaves, written
from ..scenes.loading import Scene, is_for_rules, load_scene
from ..scenes.schema import BEST
from ..sweeps.scenarios import SCENE, Figures, Scenario
from .suite import SceneWatch, Suite


def scene_of(watch: SceneWatch, suite: Suite, rules: Rules) -> Scene:
    """Under the suite's rules. The scene's own hold only if neither the suite nor the caller names any."""
    path = suite.path.parent / as_path(watch.scene, "The scene")
    scene = load_scene(path, watch.settings, rules=rules if suite.names_rules else None)
    return load_scene(
        scene, {key: each for key, each in suite.changes.items() if bears_on(key, watch, scene, suite)}
    )


def bears_on(key: str, watch: SceneWatch, scene: Scene, suite: Suite) -> bool:
    """A setting changes the scenes that have its step, counter or character, and leave it open."""
    if inputs.plain_name(key) in {inputs.plain_name(".".join(path)) for path, _ in leaves(watch.settings)}:
        return False
    if is_for_rules(key):
        return not suite.names_rules
    table, name, *_ = *(part.strip() for part in key.split(".")), ""
    known = [each.name for each in scene.party] if table == "characters" else getattr(scene.file, table, None)
    return not name or inputs.plain_name(name) in map(inputs.plain_name, known or ())


def played(watch: SceneWatch, suite: Suite, rules: Rules) -> SceneResult:
    most, scene = watch.max_attempts or MAX_ATTEMPTS, scene_of(watch, suite, rules)
    return play_scene(scene, play=watch.play, max_attempts=most, trials=watch.trials, seed=watch.seed)


def scenario_of(watch: SceneWatch) -> Scenario:
    words = [f"{key} = {written(value)}" for key, value in sorted(watch.settings.items())]
    words += [f"max_attempts {watch.max_attempts}"] * bool(watch.max_attempts)
    words += ["best play"] * (watch.play == BEST)
    words += [f"trials {watch.trials}"] * bool(watch.trials)
    return Scenario(SCENE + watch.scene.replace("\\", "/"), "", "0", "", "", "", "; ".join(words))


def watched_figures(watch: SceneWatch, suite: Suite, rules: Rules) -> Figures:
    """A sampled average has no interval here, so only the chances are watched then."""
    figures = played(watch, suite, rules).figures.items()
    return {
        (scenario_of(watch), each.name): value
        for each, value in figures
        if each.is_percentage or not watch.trials
    }


def figure_of(result: SceneResult, name: str) -> tuple[Metric, float, float, float]:
    """A chance or a mean, and the least and the most that it may be."""
    own = {each.name: (each, value) for each, value in result.figures.items()}
    key = inputs.named(name, [*own, *result.values, *result.effects], "metric")
    if key in own and (own[key][0].is_percentage or not result.trials):
        metric, value = own[key]
        return metric, value, *around_chance(value, result.trials, LUCK)
    if key not in result.values and key not in result.effects:
        raise SpacerError(f"a target on {key} must be exact. Leave trials out, or hold frames to a bound.")
    spread = result.values[key] if key in result.values else result.effects[key]
    error = LUCK * spread.std / math.sqrt(result.trials) if result.trials else 0
    return Metric(key, AVERAGE), spread.mean, spread.mean - error, spread.mean + error
