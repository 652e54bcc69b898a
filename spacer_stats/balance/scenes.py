"""A suite's targets and watches on scenes."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from ..base import inputs
from ..base.errors import SpacerError
from ..base.files import as_path
from ..chance.distribution import Distribution
from ..chance.intervals import LUCK, around_chance
from ..chance.metrics import ATTEMPTS, AVERAGE, OF_EFFECT, OF_VALUE, Metric
from ..checks.consequences import MAX_ATTEMPTS
from ..rules import Rules
from ..rules.loading import are_one_game, laid_over
from ..rules.settings import leaves, written
from ..scenes.keywords import BEST
from ..sweeps.means import (
    ERROR_OF,
    Mean,
    mean_changes,
    mean_with_error,
    means_of,
)
from ..sweeps.scenarios import Figures, Scenario
from .suite import SceneWatch, Suite

# The scenes' code is slow to load, and many suites have no scene.
if TYPE_CHECKING:
    from ..questions.scene_result import SceneResult
    from ..scenes.scene import Scene


def scene_of(watch: SceneWatch, suite: Suite, rules: Rules) -> "Scene":
    """An entry's scene, with the changes that are on trial.

    It is under the suite's rules if the suite or its caller names any, unless the
    scene states those of another game.
    """
    from ..scenes.loading import load_scene, offer_rules

    path = suite.path.parent / as_path(watch.scene, "The scene")
    # A change that is on trial must not decide which game a scene belongs to.
    unchanged = suite.unchanged_rules or rules
    if suite.names_rules:
        scene = offer_rules(path, unchanged, watch.settings)
    else:
        scene = load_scene(path, watch.settings)
    _require_no_second_sheet(scene, suite)
    if suite.rule_changes and is_of_the_game(scene, suite, rules):
        scene = load_scene(scene, rules=_rules_on_trial(scene, suite, rules))
    changes = {
        key: each for key, each in suite.changes.items() if bears_on(key, watch, scene)
    }
    return load_scene(scene, changes)


def _rules_on_trial(scene: "Scene", suite: Suite, rules: Rules) -> Rules:
    if suite.names_rules:
        return rules
    changed = scene.own_rules
    for overrides in suite.rule_changes:
        changed = laid_over(changed, overrides)
    return changed


def is_of_the_game(scene: "Scene", suite: Suite, rules: Rules) -> bool:
    """Whether a change to the suite's rules reaches this scene."""
    if suite.names_rules:
        return not scene.keeps_own_rules
    return are_one_game(scene.own_rules, suite.unchanged_rules or rules)


def rules_in_play(suite: Suite, rules: Rules) -> list[Rules]:
    """The suite's rules or, if nothing is played under those, its scenes' own."""
    if not suite.has_only_scenes:
        return [rules]
    scenes = [scene_of(watch, suite, rules) for watch in suite.scene_entries]
    if suite.names_rules and not all(scene.keeps_own_rules for scene in scenes):
        return [rules]
    by_name = {scene.rules.name: scene.rules for scene in scenes}
    return list(by_name.values())


def _require_no_second_sheet(scene: "Scene", suite: Suite) -> None:
    """In a suite of scenes alone, a character could only be meant for those."""
    if not suite.has_only_scenes:
        return
    party = {inputs.plain_name(each.name): each for each in scene.party}
    for stated in suite.characters:
        own = party.get(inputs.plain_name(stated.name))
        if own is None:
            continue
        for key, score in stated.scores.items():
            if own.scores.get(key) != score:
                setting = written(f"characters.{own.name}.{key}")
                raise SpacerError(
                    f"characters.{stated.name}: a scene has its own party, so the "
                    f"suite's {stated.name} never plays. Remove that, and give this "
                    f"entry settings = {{ {setting} = {score} }}."
                )


def is_fixed(key: str, watch: SceneWatch) -> bool:
    """Whether the entry's own settings state this one."""
    stated = [".".join(path) for path, _ in leaves(watch.settings)]
    return inputs.plain_name(key) in map(inputs.plain_name, stated)


def bears_on(key: str, watch: SceneWatch, scene: "Scene") -> bool:
    """Whether a scene has the step, counter or character that a setting names.

    An entry that fixes the setting is not changed by it.
    """
    if is_fixed(key, watch):
        return False
    table, _, rest = key.partition(".")
    table = table.strip()
    name = rest.partition(".")[0].strip()
    if not name:
        return True
    if table == "characters":
        known = [each.name for each in scene.party]
    elif table == "foes":
        known = list(scene.foes)
    else:
        known = getattr(scene.file, table, None) or []
    return inputs.plain_name(name) in map(inputs.plain_name, known)


def play_watched(watch: SceneWatch, suite: Suite, rules: Rules) -> "SceneResult":
    return _play(watch, scene_of(watch, suite, rules))


def _play(watch: SceneWatch, scene: "Scene") -> "SceneResult":
    from ..questions.play_scene import play_scene

    return play_scene(
        scene,
        play=watch.play,
        max_attempts=watch.max_attempts or MAX_ATTEMPTS,
        trials=watch.trials,
        seed=watch.seed,
        exact=not watch.trials,
    )


def scene_scenario(watch: SceneWatch) -> Scenario:
    """Baselines store these words."""
    words = [
        f"{key} = {written(value)}" for key, value in sorted(watch.settings.items())
    ]
    if watch.max_attempts:
        words.append(f"max_attempts {watch.max_attempts}")
    if watch.play == BEST:
        words.append("best play")
    if watch.trials:
        words.append(f"trials {watch.trials}")
    return Scenario.of_a_scene(watch.scene.replace("\\", "/"), "; ".join(words))


class WatchedScene(NamedTuple):
    watch: SceneWatch
    result: "SceneResult"

    @property
    def figures(self) -> Figures:
        """All but the means.

        Sampled attempts and frames have no standard error here, so they stay out.
        """
        scenario = scene_scenario(self.watch)
        return {
            (scenario, metric.name): value
            for metric, value in self.result.figures.items()
            if metric.is_percentage or not self.watch.trials
        }

    @property
    def notes(self) -> list[str]:
        scenario = scene_scenario(self.watch)
        return [f"{scenario.words}: {note}" for note in self.result.notes]

    def means(self) -> Figures:
        return self._as_figures(means_of(self.result))

    def means_then_and_now(self, suite: Suite, old: Rules) -> tuple[Figures, Figures]:
        """For a baseline with rules but no means: play under those rules again."""
        from ..scenes.loading import load_scene

        scene = self.result.scene
        is_offered_rules = suite.names_rules or scene.file.rules is None
        if scene.keeps_own_rules or not is_offered_rules:
            return {}, {}
        try:
            replayed = _play(self.watch, load_scene(scene, rules=old))
            changes = mean_changes(replayed, self.result)
        except SpacerError:  # the scene may have come to need what those rules lack
            return {}, {}
        then = {name: change.old for name, change in changes.items()}
        now = {name: change.new for name, change in changes.items()}
        return self._as_figures(then), self._as_figures(now)

    def _as_figures(self, means: dict[str, Mean]) -> Figures:
        scenario = scene_scenario(self.watch)
        found = {(scenario, name): mean.value for name, mean in means.items()}
        if self.watch.trials:
            for name, mean in means.items():
                found[scenario, ERROR_OF + name] = mean.error
        return found


class Estimate(NamedTuple):
    """A chance or a mean, and the least and the most that luck allows it to be."""

    metric: Metric
    value: float
    least: float
    most: float
    can_fall: bool = False  # with more attempts


class _Spread(NamedTuple):
    """Where to find a distribution, which is worked out only when it is looked up."""

    among: Mapping[str, Distribution]
    label: str


def estimate_of(result: "SceneResult", name: str) -> Estimate:
    """A bare name that several share is a column, else a value, else an effect."""
    columns = {metric.name: metric for metric in result.figures}
    spreads = _spreads_by_name(result)
    key = inputs.named(name, list(columns | spreads), "metric")
    metric = columns.get(key)
    if metric and (metric.is_percentage or not result.trials):
        value = result.figures[metric]
        least, most = around_chance(value, result.trials, LUCK)
        return Estimate(metric, value, least, most)
    if key not in spreads:
        raise SpacerError(
            f"a target on {key} must be exact. Leave trials out, or hold frames to a "
            "bound."
        )
    among, label = spreads[key]
    spread = among[label]
    mean = mean_with_error(spread)
    reach = LUCK * mean.error
    return Estimate(
        Metric(key, AVERAGE),
        mean.value,
        least=mean.value - reach,
        most=mean.value + reach,
        can_fall=spread.can_fall,
    )


def _spreads_by_name(result: "SceneResult") -> dict[str, _Spread]:
    """Under each name that a target may use. A value takes a name from an effect."""
    effects = {label: _Spread(result.effects, label) for label in result.effects}
    values = {label: _Spread(result.values, label) for label in result.values}
    spreads = effects | values
    for label, spread in values.items():
        spreads[OF_VALUE + label] = spread
    for label, spread in effects.items():
        spreads[OF_EFFECT + label] = spread
    return spreads


def other_meanings(result: "SceneResult", metric: Metric) -> list[str]:
    """Notes for a metric whose name a value or an effect also has."""
    name = metric.name
    is_column = metric.is_percentage or (name == ATTEMPTS.name and not result.trials)
    is_value = name in list(result.values)
    is_effect = name in list(result.effects)
    others = []
    if is_value and is_column:
        others.append(OF_VALUE + name)
    if is_effect and (is_value or is_column):
        others.append(OF_EFFECT + name)

    if metric.is_percentage:
        meaning = "chance"
    elif is_column:
        meaning = "count of attempts"
    else:
        meaning = "value"
    return [
        f"Here {name} is the {meaning}. For the other, write metric = {written(other)}."
        for other in others
    ]
