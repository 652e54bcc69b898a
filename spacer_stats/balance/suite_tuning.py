"""Searching for the settings that meet a suite's targets."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..base.errors import NotAllowedError, SpacerError
from ..base.files import blaming
from ..base.progress import tracked
from ..chance.metrics import Metric
from ..questions.table import NOTE, Table, table_of
from ..rules import Rules
from ..rules.idle import require_a_bearing
from ..rules.loading import are_one_game, laid_over
from ..rules.settings import combinations_of
from ..sweeps.measure import Columns
from ..sweeps.notes import Noted, notes_of_some, row_notes, shared_notes
from ..sweeps.scenarios import Figures, chances_in, scenario_of, watched_metrics
from ..sweeps.scenes import label_of
from .checking import grid_figures, watched
from .on_trial import is_for_scenes, require_keys_reach, rule_changes_in, with_changes
from .scenes import is_of_the_game, scene_of
from .suite import SceneWatch, Suite, Watch
from .targets import judge, scene_notes
from .teams import STAY_OUT, allowed_lineups, as_asked


class _Candidate(NamedTuple):
    """One combination of the settings, and how it fared."""

    change: dict[str, Any]
    meets_targets: bool
    disturbance: float  # the average change in the suite's chances
    shortfall: float  # the sum of each target's worst miss
    misses: str
    notes: list[str]


def tune_suite(suite: Suite, rules: Rules, settings: Mapping[str, Any]) -> Table:
    """A row for each combination of the settings, the best for the targets first."""
    if not suite.targets:
        raise SpacerError(f"{suite.path} has no targets to tune for.")
    changes = combinations_of(settings)
    keys = list(settings)
    rules = _rules_to_tune(suite, rules)
    require_keys_reach(suite, rules, keys, suite.file.targets)
    rule_changes = [rule_changes_in(change) for change in changes]
    require_a_bearing([(laid_over(rules, each), each) for each in rule_changes])

    before = _chances(suite, rules)
    with tracked(changes, "Tuning") as queue:
        candidates = [_tried(change, suite, rules, before) for change in queue]
    candidates.sort(key=_rank)
    return _table(candidates, _unreached_notes(suite, rules, keys))


def _rules_to_tune(suite: Suite, rules: Rules) -> Rules:
    """A suite with no rules named, and only scenes of one game, is about that game."""
    if suite.names_rules or suite.rule_changes or not suite.has_only_scenes:
        return rules
    scenes = [scene_of(watch, suite, rules) for watch in suite.scene_entries]
    first = scenes[0].own_rules
    if all(are_one_game(first, scene.own_rules) for scene in scenes):
        return first
    return rules


def _chances(suite: Suite, rules: Rules) -> Figures:
    """Those of every scenario that the suite watches or has a target on."""
    entries = [*suite.watches, *suite.targets]
    scenes = [(name, each) for name, each in entries if isinstance(each, SceneWatch)]
    found = watched(scenes, suite, rules).figures
    for name, entry in entries:
        if isinstance(entry, Watch) and not entry.is_empty:
            with blaming(f"{suite.path}: {name}"):
                found |= _figures_as_asked(entry, suite, rules)
    return chances_in(found, rules)


def _figures_as_asked(watch: Watch, suite: Suite, rules: Rules) -> Figures:
    """A team that loses a helper to a cap is set against the whole team before."""
    lineups = allowed_lineups(watch.grid(suite.characters, rules), rules)
    played = grid_figures(lineups, watch.max_attempts, rules)
    found = {}
    for lineup in lineups:
        metrics = watched_metrics(lineup.check.situation.key, rules)
        for difficulty in lineup.labels:
            scenario = scenario_of(lineup, difficulty, watch.max_attempts)
            asked = as_asked(lineup, difficulty, watch.max_attempts)
            for metric in metrics:
                found[asked, metric.name] = played[scenario, metric.name]
    return found


def _tried(
    change: dict[str, Any], suite: Suite, rules: Rules, before: Figures
) -> _Candidate:
    suite, rules = with_changes(suite, rules, change)
    try:
        verdicts = [judge(name, target, suite, rules) for name, target in suite.targets]
        after = _chances(suite, rules)
    except NotAllowedError as error:
        return _Candidate(
            change,
            meets_targets=False,
            disturbance=np.nan,
            shortfall=np.inf,
            misses=str(error),
            notes=[],
        )
    missed = [verdict for verdict in verdicts if not verdict.passed]
    notes = scene_notes(verdicts)
    notes += [f"{each.name}: {STAY_OUT}." for each in verdicts if each.note == STAY_OUT]
    moves = [abs(after.get(key, 0) - chance) for key, chance in before.items()]
    return _Candidate(
        change,
        meets_targets=not missed,
        disturbance=float(np.mean(moves)) if moves else 0.0,
        shortfall=sum(each.misses[0].size for each in missed),
        misses=" ".join(f"{each.name}: {each.misses[0].text}" for each in missed),
        notes=notes,
    )


def _rank(candidate: _Candidate) -> tuple[bool, float, float]:
    return (
        not candidate.meets_targets,
        round(candidate.shortfall, 12),
        round(np.nan_to_num(candidate.disturbance), 12),
    )


def _unreached_notes(suite: Suite, rules: Rules, keys: list[str]) -> list[str]:
    """A note for each target that a change to the rules cannot move."""
    if all(map(is_for_scenes, keys)):
        return []
    notes = []
    for name, target in suite.targets:
        if not isinstance(target, SceneWatch):
            continue
        if not is_of_the_game(scene_of(target, suite, rules), suite, rules):
            notes.append(
                f"{name}: Its scene is of another game, which no change to "
                f"{rules.name} reaches."
            )
    return notes


def _table(candidates: list[_Candidate], unreached: list[str]) -> Table:
    columns: Columns = {}
    for key in candidates[0].change:
        columns[key] = [each.change[key] for each in candidates]
    columns["meets_targets"] = [each.meets_targets for each in candidates]
    columns["disturbance"] = [each.disturbance for each in candidates]
    columns["shortfall"] = [each.shortfall for each in candidates]
    columns["misses"] = [each.misses for each in candidates]

    noted = [Noted(label_of(each.change), each.notes) for each in candidates]
    shared = shared_notes(noted)
    columns |= row_notes(noted, shared)
    notes = unreached + shared + notes_of_some(noted, shared)
    if notes:
        columns[NOTE] = " ".join(notes)
    return table_of([Metric("disturbance")], columns)
