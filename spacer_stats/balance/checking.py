"""Checking a suite, and updating its baseline."""

import warnings
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import NamedTuple

from ..base.errors import SpacerError
from ..base.files import PathLike, blaming
from ..base.inputs import several
from ..rules import Rules, RulesLike
from ..sweeps.grid import Lineup
from ..sweeps.scenarios import Figures, figures, watched_metrics
from .baseline import (
    WITH_MEANS,
    Baseline,
    DamagedError,
    read_baseline,
    version_for,
    write_baseline,
)
from .drift import Drift, count_of, drift_from
from .results import BalanceCheck, Update, drift_case, target_case
from .scenes import WatchedScene, play_watched, rules_in_play
from .suite import (
    AnyTarget,
    AnyWatch,
    SceneWatch,
    Suite,
    Watch,
    load_suite,
    suite_under,
)
from .targets import judge


class BalanceNote(UserWarning):
    """How a test that passes shows its notes."""


class Watched(NamedTuple):
    """Today's figures. The scenes' means take longer, so they come only if asked."""

    figures: Figures
    scenes: list[WatchedScene]

    @property
    def notes(self) -> list[str]:
        notes = []
        for scene in self.scenes:
            notes += scene.notes
        return list(dict.fromkeys(notes))

    def with_means(self) -> Figures:
        found = dict(self.figures)
        for scene in self.scenes:
            found |= scene.means()
        return found


def check(suite: PathLike | Suite, rules: RulesLike = None) -> BalanceCheck:
    """Hold a rule set against a suite's targets and its baseline.

    The same files always give the same result.

    Args:
        suite: The suite's file, or a suite from `load_suite`.
        rules: A rule set in place of the suite's own.

    Returns:
        A `BalanceCheck`. Print it to see what was missed, and what has moved.

    Example:
        >>> import spacer_stats as ss
        >>> ss.balance.check("reports/suite.toml").passed
        True
    """
    suite, rules = suite_under(suite, rules)
    verdicts = [judge(name, target, suite, rules) for name, target in suite.targets]
    return BalanceCheck(
        suite.path.name,
        rules,
        targets=verdicts,
        drift=_drift(suite, rules),
        played_under=rules_in_play(suite, rules),
    )


def update(suite: PathLike | Suite, rules: RulesLike = None) -> Update:
    """Write a suite's baseline from the present odds. Nothing else ever writes it.

    Args:
        suite: The suite's file, or a suite from `load_suite`.
        rules: A rule set in place of the suite's own.

    Returns:
        A result that prints what was written, and what moved since the last baseline.

    Example:
        >>> import spacer_stats as ss
        >>> print(ss.balance.update("reports/suite.toml"))
        Wrote ... figures to ...baseline.csv.
        ... watched figures, and none has moved.
    """
    suite, rules = suite_under(suite, rules)
    now = watched(suite.watches, suite, rules)
    problems = _emptiness(suite)
    if problems:
        raise SpacerError(f"{suite.path}: {problems[0]}")
    whole = now.with_means()
    drift = None
    note = "It is new."
    if suite.baseline.exists():
        try:
            drift, note = _what_an_update_changes(suite, rules, now, whole)
        except DamagedError:
            note = "It replaces a damaged one."
    write_baseline(suite.baseline, whole, rules)
    return Update(suite.baseline, count_of(whole), note, drift, now.notes)


def _what_an_update_changes(
    suite: Suite, rules: Rules, now: Watched, whole: Figures
) -> tuple[Drift, str]:
    """The drift from the old baseline, and a note if its format changes."""
    stored = read_baseline(suite.baseline)
    after = whole
    if stored.version < WITH_MEANS:
        stored, after = _replayed(stored, now, suite, rules)
    drift = drift_from(stored, after, rules, tolerance=0)
    # The new baseline has the rules, so there is no call to warn that the old had none.
    drift.knows_rules = True
    version = version_for(whole)
    if stored.version < version:
        return drift, f"It has moved to format {version}."
    return drift, ""


def watched(
    entries: Iterable[tuple[str, AnyWatch]], suite: Suite, rules: Rules
) -> Watched:
    """The figures of some of a suite's entries, each given after its name."""
    found: Figures = {}
    scenes = []
    for name, watch in entries:
        if watch.is_empty:
            continue
        with blaming(f"{suite.path}: {name}"):
            if isinstance(watch, SceneWatch):
                scene = WatchedScene(watch, play_watched(watch, suite, rules))
                scenes.append(scene)
                found |= scene.figures
            else:
                lineups = watch.grid(suite.characters, rules).lineups(rules)
                found |= grid_figures(lineups, watch.max_attempts, rules)
    return Watched(found, scenes)


def grid_figures(
    lineups: Iterable[Lineup], max_attempts: int | None, rules: Rules
) -> Figures:
    def action_of(lineup: Lineup) -> str:
        return lineup.check.situation.key

    found: Figures = {}
    for action, its_own in groupby(lineups, action_of):
        metrics = watched_metrics(action, rules)
        found |= figures(list(its_own), metrics, max_attempts)
    return found


def _replayed(
    stored: Baseline, now: Watched, suite: Suite, rules: Rules
) -> tuple[Baseline, Figures]:
    """A baseline that holds no means, and today's figures.

    Both gain the means that a change of rules may have moved.
    """
    before = dict(stored.figures)
    after = dict(now.figures)
    if now.scenes and stored.has_other_rules(rules):
        old = stored.read_rules()
        for scene in now.scenes:
            then, today = scene.means_then_and_now(suite, old)
            before |= then
            after |= today
    return stored._replace(figures=before), after


def _emptiness(suite: Suite) -> list[str]:
    """A sentence for each part of a suite that checks nothing."""
    if not suite.file.targets and not suite.file.watch:
        return ["The suite has no targets and watches nothing, so it checks nothing."]
    return [
        f"watch[{place}] matches no scenario."
        for place, watch in enumerate(suite.file.watch, start=1)
        if watch.is_empty
    ]


def _drift(suite: Suite, rules: Rules) -> Drift:
    now = watched(suite.watches, suite, rules)
    if suite.baseline.exists():
        drift = _drift_from_baseline(suite, rules, now)
    else:
        drift = Drift(watched=len(now.figures))
        if suite.file.watch:
            drift.problems.append(
                f"The baseline {suite.baseline.name} is missing. Run 'balance update'."
            )
    drift.problems += _emptiness(suite)
    drift.scene_notes = now.notes
    return drift


def _drift_from_baseline(suite: Suite, rules: Rules, now: Watched) -> Drift:
    other_rolls = _rolls_of_others(suite, rules)
    stored = read_baseline(suite.baseline)
    has_means = stored.version >= WITH_MEANS
    if has_means:
        after = now.with_means()
    else:
        stored, after = _replayed(stored, now, suite, rules)
    drift = drift_from(stored, after, rules, suite.file.tolerance, other_rolls)
    drift.knows_means = has_means or not now.scenes
    return drift


def _rolls_of_others(suite: Suite, rules: Rules) -> list[str]:
    """The actions that a suite watches through a helper's or an opponent's roll."""
    grids = [each for each in suite.file.watch if isinstance(each, Watch)]
    names = []
    for grid in grids:
        names += several(grid.helpers_roll, "helpers_roll")
    names += [grid.opponent_statistic for grid in grids]
    return [rules.action(name)[0] for name in names if name]


def suite_tests(suite: PathLike, rules: RulesLike = None) -> Callable[..., None]:
    """A suite as pytest tests: one for each target, and one for the baseline.

    Args:
        suite: The suite's file.
        rules: A rule set in place of the suite's own.

    Returns:
        A test function. Give it a name that starts with "test_", in a file of tests.
        A test that passes gives its notes as warnings.

    Example:
        >>> import spacer_stats as ss
        >>> test_balance = ss.balance.suite_tests("reports/suite.toml")
    """
    import pytest

    loaded = load_suite(suite)
    names = [name for name, _ in loaded.targets]

    # A note must not fail a project that turns warnings into errors.
    @pytest.mark.filterwarnings(f"always::{__name__}.{BalanceNote.__name__}")
    @pytest.mark.parametrize(
        "target", [*loaded.targets, None], ids=[*names, "baseline"]
    )
    def test_balance(target: tuple[str, AnyTarget] | None) -> None:
        ready, in_force = suite_under(loaded, rules)
        if target is None:
            case = drift_case(_drift(ready, in_force))
        else:
            name, entry = target
            case = target_case(judge(name, entry, ready, in_force))
        if case.problems:
            pytest.fail("\n".join(case.problems + case.notes), pytrace=False)
        for note in case.notes:
            warnings.warn(f"{case.name}: {note}", BalanceNote, stacklevel=1)

    return test_balance
