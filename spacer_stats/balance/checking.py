"""Checking a suite, and updating its baseline."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

from ..base.errors import SpacerError
from ..base.files import PathLike, blaming
from ..base.inputs import several
from ..rules import Rules, RulesLike
from ..sweeps.scenarios import Figures, figures, watched_metrics
from .baseline import DamagedError, read_baseline, write_baseline
from .drift import Drift, drift_from
from .results import BalanceCheck, Update
from .scenes import watched_figures
from .suite import AnyWatch, SceneWatch, Suite, Watch, load_suite, suite_under
from .targets import judge


def check(suite: PathLike | Suite, rules: RulesLike = None) -> BalanceCheck:
    """Hold a suite's rules, or others, against its targets and baseline. It never flakes."""
    suite, rules = suite_under(suite, rules)
    verdicts = [judge(name, target, suite, rules) for name, target in suite.targets]
    return BalanceCheck(suite.path.name, rules, verdicts, _drift(suite, rules))


def update(suite: PathLike | Suite, rules: RulesLike = None) -> Update:
    """Write the baseline, and say what changed. Nothing else ever writes it."""
    suite, rules = suite_under(suite, rules)
    now = watched(suite, rules)
    if problems := _emptiness(suite):
        raise SpacerError(f"{suite.path}: {problems[0]}")
    drift, note = None, "It is new."
    try:
        if suite.baseline.exists():
            drift = drift_from(read_baseline(suite.baseline), now, rules, 0)
            note, drift.knows_rules = "" if drift.knows_rules else "It has moved to format 2.", True
    except DamagedError:
        note = "It replaces a damaged one."
    write_baseline(suite.baseline, now, rules)
    return Update(suite.baseline, len(now), note, drift)


def watched(suite: Suite, rules: Rules, grids: Iterable[AnyWatch] | None = None) -> Figures:
    found: Figures = {}
    for place, watch in enumerate(suite.file.watch if grids is None else grids, 1):
        if not watch.is_empty:
            with blaming(f"{suite.path}: {watch.name or f'watch[{place}]'}"):
                if isinstance(watch, SceneWatch):
                    found |= watched_figures(watch, suite, rules)
                    continue
                for key, lineups in groupby(
                    watch.lineups(suite.characters, rules), lambda each: each.check.situation.key
                ):
                    found |= figures(list(lineups), watched_metrics(key, rules), watch.max_attempts)
    return found


def _emptiness(suite: Suite) -> list[str]:
    if not suite.file.targets and not suite.file.watch:
        return ["The suite has no targets and watches nothing, so it checks nothing."]
    watches = enumerate(suite.file.watch, 1)
    return [f"watch[{place}] matches no scenario." for place, each in watches if each.is_empty]


def _drift(suite: Suite, rules: Rules) -> Drift:
    now = watched(suite, rules)
    drift = Drift(len(now))
    if suite.baseline.exists():
        grids = [each for each in suite.file.watch if isinstance(each, Watch)]
        rolls = [name for each in grids for name in several(each.helpers_roll, "helpers_roll")]
        rolls += [each.opponent_statistic for each in grids]
        also = [rules.action(name)[0] for name in rolls if name]
        drift = drift_from(read_baseline(suite.baseline), now, rules, suite.file.tolerance, also)
    elif suite.file.watch:
        drift.problems.append(f"The baseline {suite.baseline.name} is missing. Run 'balance update'.")
    drift.problems += _emptiness(suite)
    return drift


def suite_tests(suite: PathLike, rules: RulesLike = None) -> Any:
    """A pytest test for each target, and one for the baseline: `test_balance = suite_tests("suite.toml")`."""
    import pytest

    loaded = load_suite(suite)
    names = [name for name, _ in loaded.targets]

    def test_balance(target: Any) -> None:
        ready, in_force = suite_under(loaded, rules)
        if target:
            problems = [miss.text for miss in judge(target[0], target[1], ready, in_force).misses]
        else:
            drift = _drift(ready, in_force)
            problems = [] if drift.passed else drift.lines()
        if problems:
            pytest.fail("\n".join(problems), pytrace=False)

    return pytest.mark.parametrize("target", [*loaded.targets, None], ids=[*names, "baseline"])(test_balance)
