"""A grid's figures, keyed by scenario, to compare two rule sets or two days."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from ..base import limits
from ..base.inputs import looks_like_number, plain_name
from ..base.words import apart, counted, number, percent, points, signed
from ..chance.metrics import (
    AVERAGE,
    CHANCE,
    CURVE,
    FRAMES,
    HELP_GAIN,
    OF_VALUE,
    PLAYED,
    ROUNDING,
    UNRESOLVED,
    Metric,
    merged,
)
from ..chance.titles import figure_words, question_words, title_of
from ..checks.consequences import MAX_ATTEMPTS, effect_metrics
from ..rules import Rules
from .grid import Lineup
from .means import ERROR_OF
from .measure import measure

SHIFT_HEADER = ["scenario", "figure", "old", "new", "change"]
SHIFT_TITLES = [title_of(name) for name in SHIFT_HEADER]
# With more than this unresolved, a played-out figure is only what has happened so far.
CUT_OFF = 1e-9
# A scenario whose action starts with this is a scene's.
SCENE = "scene: "


class Scenario(NamedTuple):
    """What was asked, in the asker's terms, which stay the same when the rules change.

    Baselines store these texts. Changing how one is written needs a new format.
    """

    action: str
    score: str
    helper_count: str
    helper_score: str
    difficulty: str
    opponent: str
    situation: str

    @classmethod
    def of_a_scene(cls, name: str, situation: str) -> "Scenario":
        return cls(
            action=SCENE + name,
            score="",
            helper_count="0",
            helper_score="",
            difficulty="",
            opponent="",
            situation=situation,
        )

    @property
    def trials(self) -> int | None:
        """Only a scene's figures can be sampled."""
        if not self.action.startswith(SCENE):
            return None
        found = re.search(r"(?:^|; )trials (\d+)$", self.situation)
        return int(found[1]) if found else None

    def __str__(self) -> str:
        who = f"score {self.score}" if looks_like_number(self.score) else self.score
        words = [self.action, who, self._helper_words()]
        if self.difficulty:
            words.append(f"difficulty {self.difficulty}")
        if self.opponent:
            words.append(f"against {self.opponent}")
        words.append(self.situation)
        return ", ".join(word for word in words if word)

    @property
    def words(self) -> str:
        """For a reader. Its `str` is what a table's column holds."""
        return question_words(str(self))

    def _helper_words(self) -> str:
        if self.helper_count == "0":
            return ""
        count = int(self.helper_count)
        if self.helper_score:
            return f"{counted(count, 'helper')} of score {self.helper_score}"
        if "helpers " in self.situation:  # which lists them
            return ""
        return counted(count, "equal helper")


# Each figure, by its scenario and the name of its metric.
Figures = dict[tuple[Scenario, str], float]


class Shift(NamedTuple):
    """One figure under two rule sets.

    `cut_off` says, of the old and the new, whether it covers only the attempts made.
    """

    scenario: Scenario
    metric: str
    old: float
    new: float
    is_chance: bool
    cut_off: tuple[bool, ...] = (False, False)
    is_legal: bool = True  # whether players can have its scores

    @property
    def size(self) -> float:
        """A chance's change, or a mean's as a share of itself, to rank both."""
        return abs(self.new - self.old) / max(1, abs(self.old), abs(self.new))

    def words(self, titles: Mapping[str, str] = {}) -> list[str]:
        """A cell for each column of SHIFT_HEADER."""
        old, new = apart(self.old, self.new, percent if self.is_chance else number)
        is_old_cut_off, is_new_cut_off = self.cut_off
        if is_old_cut_off:
            old += " so far"
        if is_new_cut_off:
            new += " so far"
        title = titles.get(self.metric, figure_words(self.metric))
        if not self.is_chance:
            title += " (average)"
        return [self.scenario.words, title, old, new, self._change_words()]

    def _change_words(self) -> str:
        change = self.new - self.old
        return points(change) if self.is_chance else signed(change)


class _SceneMetrics(dict[str, Metric]):
    """A scene's other figures are named for its values, effects, endings and party."""

    def __missing__(self, name: str) -> Metric:
        unit = AVERAGE if name.startswith((OF_VALUE, ERROR_OF)) else CHANCE
        return Metric(name, unit, is_played=True)


def metrics_of(key: str, *rule_sets: Rules) -> dict[str, Metric]:
    """All that can be measured of an action, under each rule set that has it."""
    if key.startswith(SCENE):
        return _SceneMetrics({each.name: each for each in PLAYED})
    effects: list[Metric] = []
    for rules in rule_sets:
        if key in rules.actions:
            effects += effect_metrics(rules, rules.actions[key])
    first_tries = [
        each._replace(name=f"{each.name}_first_try", is_played=False)
        for each in effects
    ]
    return merged([*CURVE.values(), HELP_GAIN, *PLAYED, *effects, *first_tries])


def watched_metrics(key: str, *rule_sets: Rules) -> list[Metric]:
    """The four degrees and all that follows from them, with nothing twice."""
    actions = [rules.action(key)[1] for rules in rule_sets]
    idle = [CURVE["failure"], HELP_GAIN]
    if not any(action.frames for action in actions):
        idle.append(FRAMES)
    known = metrics_of(key, *rule_sets)
    metrics = [each for each in known.values() if each not in idle]
    if any(action.repeats for action in actions):
        return metrics
    # With only one try, the others would repeat these.
    return [
        each
        for each in metrics
        if each.name in CURVE or each == FRAMES or (each.effect and each.is_played)
    ]


def figures(
    lineups: Sequence[Lineup],
    metrics: Sequence[Metric],
    max_attempts: int | None = None,
    most_states: int = limits.STATES,
) -> Figures:
    """The exact value of these metrics in every scenario."""
    columns = measure(
        lineups,
        metrics,
        max_attempts=max_attempts or MAX_ATTEMPTS,
        most_states=most_states,
    )
    scenarios = []
    for lineup in lineups:
        for difficulty in lineup.labels:
            scenarios.append(scenario_of(lineup, difficulty, max_attempts))
    found = {}
    for metric in metrics:
        name = metric.name
        for scenario, value in zip(scenarios, columns[name].tolist(), strict=True):
            found[scenario, name] = value
    return found


def scenario_of(
    lineup: Lineup, difficulty: object, max_attempts: int | None = None
) -> Scenario:
    check = lineup.check
    team = lineup.team
    return Scenario(
        action=check.situation.key,
        score=str(check.primary.given),
        helper_count=str(len(check.helpers)),
        helper_score=str(team.score) if team and team.score is not None else "",
        difficulty=_difficulty_text(difficulty, check.situation.rules),
        opponent=str(check.opponent.given) if check.opponent else "",
        situation=_situation_text(lineup, max_attempts),
    )


def _difficulty_text(difficulty: object, rules: Rules) -> str:
    if difficulty is None:
        return ""
    # A name stays a name, since other rules may give it another number.
    if isinstance(difficulty, str) and not looks_like_number(difficulty):
        return plain_name(difficulty)
    return str(rules.difficulty(difficulty))


def _situation_text(lineup: Lineup, max_attempts: int | None) -> str:
    situation = lineup.check.situation
    options = situation.options
    words = sorted(situation.conditions)
    if lineup.team and lineup.team.members:
        helpers = sorted(str(helper.given) for helper in lineup.check.helpers)
        words.append(f"helpers {' + '.join(helpers)}")
    if options.bonus.signed:
        words.append(f"bonus {options.bonus}")
    stated = {**options.stated, "max_attempts": max_attempts}
    for option, value in sorted(stated.items()):
        if value is None or value is False:
            continue
        if option not in ("conditions", "bonus"):  # which are said above
            words.append(_option_text(option, value))
    return "; ".join(words)


def _option_text(option: str, value: object) -> str:
    if value is True:
        return option
    if isinstance(value, list | tuple):
        text = " ".join(map(str, value))
    else:
        text = str(value)
    if text[:1].isalpha():
        text = plain_name(text)
    return f"{option} {text}"


def shifts(
    old: Figures, new: Figures, rule_sets: Sequence[Rules], tolerance: float
) -> list[Shift]:
    """The figures in both that moved by more than the tolerance, the worst first."""
    metrics_by_action = cache(lambda action: metrics_of(action, *rule_sets))
    moved = []
    for key, after in new.items():
        before = old.get(key, after)
        if abs(after - before) > tolerance + ROUNDING * max(1, abs(before)):
            scenario, name = key
            metric = metrics_by_action(scenario.action)[name]
            # A baseline in format 1 does not say what its figures were, but a chance
            # is never above 1.
            is_chance = metric.is_percentage and before < 1 + 1e-9
            cut_off = (
                _is_cut_off(metric, scenario, old),
                _is_cut_off(metric, scenario, new),
            )
            moved.append(Shift(scenario, name, before, after, is_chance, cut_off))
    return worst_first(moved)


def _is_cut_off(metric: Metric, scenario: Scenario, found: Figures) -> bool:
    unresolved = found.get((scenario, UNRESOLVED.name), 0)
    return metric.can_be_cut_off and unresolved > CUT_OFF


def worst_first(moved: Iterable[Shift]) -> list[Shift]:
    """The chances, and then the means."""
    return sorted(
        moved, key=lambda shift: (not shift.is_chance, -round(shift.size, 12))
    )


def chances_in(found: Figures, rules: Rules) -> Figures:
    metrics_by_action = cache(lambda action: metrics_of(action, rules))
    chances = {}
    for key, value in found.items():
        scenario, name = key
        if metrics_by_action(scenario.action)[name].is_percentage:
            chances[key] = value
    return chances
