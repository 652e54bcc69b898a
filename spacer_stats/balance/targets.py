"""Holding one target against a rule set."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple

from ..base import inputs
from ..base.errors import SpacerError
from ..base.files import blaming
from ..base.words import apart, percent, spoken
from ..chance.metrics import ATTEMPTS, HELP_GAIN, ROUNDING, UNRESOLVED, Metric, merged
from ..chance.titles import figure_words
from ..checks.consequences import MAX_ATTEMPTS
from ..rules import Rules
from ..sweeps.grid import Lineup
from ..sweeps.scenarios import CUT_OFF, Scenario, figures, metrics_of
from .scenes import estimate_of, other_meanings, play_watched, scene_scenario
from .suite import AnyTarget, SceneTarget, Suite, Target
from .teams import STAY_OUT, allowed_lineups, helpers_asked, is_short_handed

if TYPE_CHECKING:
    from ..questions.scene_result import SceneResult

# One metric's value in each scenario.
Values = dict[Scenario, float]


class Miss(NamedTuple):
    size: float  # how far off it is, as a share
    text: str


class Verdict(NamedTuple):
    """A target, and its misses, the worst first. `notes` are those of its scene."""

    name: str
    misses: list[Miss]
    note: str = ""
    notes: tuple[str, ...] = ()
    is_too_close: bool = False  # it passes, but sampling cannot tell that it should

    @property
    def title(self) -> str:
        return f"{self.name} ({self.note})" if self.note else self.name

    @property
    def passed(self) -> bool:
        return not self.misses

    @property
    def shortfall(self) -> float:
        return sum(miss.size for miss in self.misses)


class Bounds(NamedTuple):
    """A target's `at_least` and `at_most`, as numbers."""

    low: float | None
    high: float | None


def judge(name: str, target: AnyTarget, suite: Suite, rules: Rules) -> Verdict:
    with blaming(f"{suite.path}: {name}"):
        _require_a_demand(target)
        if isinstance(target, SceneTarget):
            return _judge_scene(name, target, suite, rules)
        if target.is_empty:
            why = "It matches no scenario, because one of its lists is empty."
            return Verdict(name, _useless(why))
        lineups = allowed_lineups(target.grid(suite.characters, rules), rules)
        misses = _grid_misses(target, lineups, rules)
    misses.sort(key=lambda miss: -round(miss.size, 12))
    note = STAY_OUT if any(map(is_short_handed, lineups)) else ""
    return Verdict(name, misses, note)


def scene_notes(verdicts: Iterable[Verdict]) -> list[str]:
    """The notes of some targets' scenes, each with its target's name."""
    notes = []
    for verdict in verdicts:
        notes += [f"{verdict.name}: {note}" for note in verdict.notes]
    return notes


def _require_a_demand(target: AnyTarget) -> None:
    demands = (
        target.at_least,
        target.at_most,
        target.never_falls_with,
        target.never_rises_with,
    )
    if all(demand is None for demand in demands):
        raise SpacerError(
            "a target needs at_least, at_most, never_falls_with or never_rises_with."
        )


def _useless(why: str) -> list[Miss]:
    """A target that tests nothing is missed, by as much as any can be."""
    return [Miss(size=1, text=why)]


def _grid_misses(target: Target, lineups: list[Lineup], rules: Rules) -> list[Miss]:
    metric = _metric_of(target, lineups, rules)
    bounds = _bounds(target, metric)
    problem = _cannot_fail(target, metric, bounds)
    if problem:
        return _useless(problem)

    metrics = [metric]
    if metric.can_be_cut_off:
        metrics.append(UNRESOLVED)
    found = figures(lineups, metrics, target.max_attempts)
    by_metric: dict[str, Values] = defaultdict(dict)
    for (scenario, name), value in found.items():
        by_metric[name][scenario] = value
    values = by_metric[metric.name]

    misses = _out_of_bounds(values, bounds, metric)
    if target.never_falls_with:
        misses += _wrong_way(values, target.never_falls_with, "down", rules, metric)
    if target.never_rises_with:
        misses += _wrong_way(values, target.never_rises_with, "up", rules, metric)
    has_ceiling = bounds.high is not None
    if metric.can_be_cut_off and target.max_attempts is None and has_ceiling:
        misses += _still_going(by_metric[UNRESOLVED.name], "higher")
    return misses


def _metric_of(target: Target, lineups: list[Lineup], rules: Rules) -> Metric:
    """The metric that a target names, which each of its actions must have."""
    of_each_action = []
    for action in {lineup.check.situation.key for lineup in lineups}:
        known = metrics_of(action, rules)
        name = inputs.named(target.metric, known, "metric")
        of_each_action.append(known[name])
    (metric,) = merged(of_each_action).values()

    if metric == HELP_GAIN and not any(map(helpers_asked, lineups)):
        raise SpacerError(
            "help_gain needs helpers. Give helper_count, helper_score or helpers."
        )
    if not metric.is_played and (target.max_attempts or 1) > 1:
        raise SpacerError(
            f"max_attempts: {spoken(metric.name)} is of the first try alone. For "
            f"success on any of {target.max_attempts:,} tries, write "
            'metric = "succeeded". Otherwise remove max_attempts.'
        )
    return metric


def _judge_scene(name: str, target: SceneTarget, suite: Suite, rules: Rules) -> Verdict:
    """A sampled figure misses only if luck could not put it so far past its bound."""
    result = play_watched(target, suite, rules)
    scenario = scene_scenario(target)
    estimate = estimate_of(result, target.metric)
    metric = estimate.metric
    bounds = _bounds(target, metric)
    notes = (*result.notes, *other_meanings(result, metric))
    asides = []
    if result.rules is not rules:
        asides.append(f"played under {result.rules.name}")

    problem = _tests_nothing(result, metric)
    if not problem and metric.is_percentage:
        problem = _cannot_fail(target, metric, bounds)
    if problem:
        return Verdict(name, _useless(problem), "; ".join(asides), notes)

    def misses_at(value: float) -> list[Miss]:
        return _out_of_bounds({scenario: value}, bounds, metric)

    misses = []
    is_surely_low = bounds.low is not None and estimate.most < bounds.low
    is_surely_high = bounds.high is not None and estimate.least > bounds.high
    if is_surely_low or is_surely_high:
        misses += misses_at(estimate.value)
    if target.max_attempts is None and metric.name != UNRESOLVED.name:
        unresolved = {scenario: result.unresolved}
        if bounds.high is not None:
            misses += _still_going(unresolved, "higher")
        elif estimate.can_fall:
            misses += _still_going(unresolved, "lower")
    could_miss = bool(misses_at(estimate.least) or misses_at(estimate.most))
    is_too_close = could_miss and not misses
    if is_too_close:
        asides.append(
            f"{metric.show(estimate.value)} is so near the bound that luck could "
            "put it on either side, so more trials would tell"
        )
    return Verdict(name, misses, "; ".join(asides), notes, is_too_close)


def _tests_nothing(result: "SceneResult", metric: Metric) -> str:
    """Why a target on this scene would test nothing, if that is so."""
    scene = result.scene
    ending = result.ending_at_once
    if ending:
        return (
            f"It tests nothing, because {scene.name} ends as {spoken(ending)} before "
            "play starts. Change the test that ends it, or the values that it starts "
            "with."
        )
    has_good_ending = any(scene.endings.values())
    if metric.name in ("success", "clean_success") and not has_good_ending:
        return (
            f"It tests nothing, because {scene.name} cannot succeed. Give one of its "
            "endings good = true, or name an ending as the metric."
        )
    return ""


def _bounds(target: AnyTarget, metric: Metric) -> Bounds:
    low = _bound(target.at_least, "at_least", metric)
    high = _bound(target.at_most, "at_most", metric)
    if low is not None and high is not None and low > high:
        raise SpacerError(
            f"at_least ({target.at_least}) is above at_most ({target.at_most})."
        )
    return Bounds(low, high)


def _bound(given: object, key: str, metric: Metric) -> float | None:
    if given is None:
        return None
    if metric.is_percentage:
        return inputs.chance(given, key, low=_least_possible(metric))
    return inputs.real(given, key)


def _least_possible(metric: Metric) -> int:
    if metric == HELP_GAIN:
        return -1
    if metric == ATTEMPTS:
        return 1
    return 0


def _cannot_fail(target: AnyTarget, metric: Metric, bounds: Bounds) -> str:
    """Why no rule set could miss this target, if that is so."""
    low, high = bounds
    has_floor = low is not None and low > _least_possible(metric)
    has_ceiling = high is not None and not (metric.is_percentage and high >= 1)
    if has_floor or has_ceiling or target.never_falls_with or target.never_rises_with:
        return ""
    why = (
        f"It cannot fail, because every possible value of {spoken(metric.name)} is "
        "within its bounds."
    )
    if high is not None:
        why += ' A bound of 1 is 100%; for 1%, write "1%".'
    return why


def _excess(value: float, *, over: float) -> float:
    """How far one value is above another, as a share. It is 0 if it is not above."""
    share = (value - over) / max(1, abs(value), abs(over))
    return share if share > ROUNDING else 0


def _out_of_bounds(values: Values, bounds: Bounds, metric: Metric) -> list[Miss]:
    def words(scenario: Scenario, side: str, bound: float) -> str:
        found, wanted = apart(values[scenario], bound, metric.show)
        name = figure_words(metric.name)
        return f"{scenario.words}: {name} is {found}, and should be {side} {wanted}."

    low, high = bounds
    misses = []
    for scenario, value in values.items():
        if low is not None:
            size = _excess(low, over=value)
            if size:
                misses.append(Miss(size, words(scenario, "at least", low)))
        if high is not None:
            size = _excess(value, over=high)
            if size:
                misses.append(Miss(size, words(scenario, "at most", high)))
    return misses


def _wrong_way(
    values: Values, axis: str, way: Literal["down", "up"], rules: Rules, metric: Metric
) -> list[Miss]:
    """A miss for each step along an axis at which the figure goes this way."""
    steps = _steps_along(axis, values, rules)
    if not steps:
        return _useless(
            f"It matches nothing: a direction needs two or more values of {axis}."
        )
    misses = []
    for before, after in steps:
        if way == "down":
            size = _excess(values[before], over=values[after])
        else:
            size = _excess(values[after], over=values[before])
        if size:
            was, now = apart(values[before], values[after], metric.show)
            where = spoken(f"{axis} {getattr(before, axis)}")
            text = f"{after.words}: {now}, {way} from {was} at {where}."
            misses.append(Miss(size, text))
    return misses


def _steps_along(
    axis: str, scenarios: Iterable[Scenario], rules: Rules
) -> list[tuple[Scenario, Scenario]]:
    """Each scenario with the next one up that differs from it only on this axis."""
    lines: dict[Scenario, list[tuple[int, Scenario]]] = defaultdict(list)
    for scenario in scenarios:
        text = getattr(scenario, axis)
        if not text:
            continue
        if axis == "difficulty":  # which may be a name
            place = rules.difficulty(text)
        else:
            place = inputs.whole(text, f"A {axis} to order by")
        all_else = scenario._replace(**{axis: ""})
        lines[all_else].append((place, scenario))

    steps: list[tuple[Scenario, Scenario]] = []
    for line in lines.values():
        in_order = [scenario for _, scenario in sorted(line)]
        steps += pairwise(in_order)
    return steps


def _still_going(unresolved: Values, way: Literal["higher", "lower"]) -> list[Miss]:
    """A miss for each scenario whose figure could still move this way."""
    misses = []
    for scenario, chance in unresolved.items():
        if chance > CUT_OFF:
            text = (
                f"{scenario.words}: {percent(chance)} is still going after "
                f"{MAX_ATTEMPTS:,} attempts, so the true figure may be {way}."
            )
            misses.append(Miss(chance, text))
    return misses
