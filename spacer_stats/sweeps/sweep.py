"""Sweeps: a tidy table with a row for each scenario."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, product
from typing import Any

import numpy as np

from ..base import inputs, limits
from ..base.errors import SpacerError
from ..base.progress import tracked
from ..chance.metrics import CHANCES, PLAYED, SETTING, Metric, merged
from ..checks.consequences import MAX_ATTEMPTS, effect_metrics
from ..checks.options import Options
from ..engines.sampling import Sampling
from ..questions.play_out import attempts_allowed
from ..questions.table import Table, table_of, titled
from ..rules import Rules, RulesLike, load_rules
from ..rules.idle import require_a_bearing
from ..rules.loading import laid_over, told_apart
from ..rules.models import as_settings
from ..rules.settings import combinations_of, written
from .columns import Asked, column
from .grid import Grid, Lineup, require_rows
from .measure import Columns, measure

TEAMS_AT_ONCE = 4000


def sweep(
    action: str | Iterable[str],
    *,
    score: object = None,
    helper_count: object = None,
    helper_score: object = None,
    helpers: object = None,
    difficulty: object = None,
    opponent: object = None,
    rules: RulesLike | Iterable[RulesLike] = None,
    settings: Mapping[str, Any] | None = None,
    play_out: bool = False,
    max_attempts: int = MAX_ATTEMPTS,
    trials: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    **options: Any,
) -> Table:
    """The odds of every combination of some actions, scores, teams and difficulties.

    The arguments from `action` to `rules` each take one value or a list. Scores,
    counts and difficulties also take text, such as "8-18". The answer is exact unless
    you give `trials` or `precision`.

    Args:
        action: An action, or a statistic for a plain check.
        score: The primary's score, or a `Character`. By default, every score in the
            rules' table.
        helper_count: How many help.
        helper_score: Their score. By default they are as good as the primary.
        helpers: In place of those two, a mixed team such as [12, 9], or a list of
            teams.
        difficulty: A number, or a name such as "red".
        opponent: A score or a `Character` whose roll is the difficulty.
        rules: A shipped rule set's name, a rules file, or loaded `Rules`.
        settings: Values to try for any setting of the rules, such as
            {"assistance.max_helpers": [1, 2]}. Each gets a column of that name.
        play_out: Also repeat the action until it ends, which adds the chances
            `succeeded` and `unresolved`, the averages `attempts` and `frames`, each
            effect's average, and `cut_off`.
        max_attempts: With `play_out`, the most attempts to make.
        trials: Roll this many times, in place of working out every roll.
        precision: In place of `trials`, how far off a chance may be, such as 0.001.
        seed: A number that gives the same dice again.
        threads: How many cores may roll. By default all of them, up to 4.
        **options: Those of `odds`: `conditions`, `size`, `statistic`,
            `opponent_statistic` and `helpers_roll`; and `bonus`, `advantage` and
            `disadvantage`, each of which may be a list of values to try.

    Returns:
        A table with a row for each combination. It says what was asked, and gives
        `success`, `failure`, `critical_success` and `critical_failure`, from 0 to 1.
        Those are for the first try, and the first two include their criticals. When it
        is sampled, each figure has its 95% interval in `_low` and `_high`, and its
        exact value in `_exact`. `plots.curves`, `plots.bands` and `plots.heat_map`
        draw it.

    Example:
        >>> import spacer_stats as ss
        >>> table = ss.sweep("strength", score=10, difficulty=[10, 15, 20])
        >>> table["success"].round(2).tolist()
        [0.55, 0.3, 0.05]
    """
    grid = Grid(
        action,
        score=score,
        helper_count=helper_count,
        helper_score=helper_score,
        helpers=helpers,
        difficulty=difficulty,
        opponent=opponent,
        options=Options.axis(options),
    )
    sources = inputs.some(rules, "rules", limits.COMBINATIONS)
    rule_sets = told_apart(map(load_rules, sources))
    changes: list[dict[str, Any]] = [{}]
    if settings is not None:
        changes = combinations_of(settings, len(rule_sets))
        for each, name, setting in product(rule_sets, grid.actions, changes[0]):
            _require_not_replaced(each, name, setting)
        rule_sets = _variants(rule_sets, changes)

    metrics = list(CHANCES)
    if inputs.flag(play_out, "play_out"):
        metrics += _played_metrics(rule_sets, grid.actions)
    elif max_attempts != MAX_ATTEMPTS:
        raise SpacerError("max_attempts goes with play_out=True (--play-out).")
    sampling = Sampling.asked(trials, precision, seed, threads)
    max_attempts = attempts_allowed(max_attempts)
    return tabulate(grid, rule_sets, metrics, sampling, max_attempts, changes)


def _require_not_replaced(rules: Rules, name: str, setting: str) -> None:
    """Rows must not bear the name of a setting that their action replaces."""
    key, action = rules.action(name)
    table, _, rest = setting.partition(".")
    if table not in ("assistance", "criticals"):
        return
    own = getattr(action, table)
    if own and rest in own:
        raise SpacerError(
            f"{key} has its own {setting}. Vary actions.{key}.{setting} instead."
        )


def _variants(rule_sets: list[Rules], changes: list[dict[str, Any]]) -> list[Rules]:
    """Each rule set with each change, still under its own name."""
    variants = []
    for rules, change in product(rule_sets, changes):
        variant = laid_over(rules, {"name": rules.name} | change)
        variants.append((variant, change))
    require_a_bearing(variants)
    return [variant for variant, _ in variants]


def _played_metrics(rule_sets: list[Rules], actions: list[str]) -> list[Metric]:
    effects: list[Metric] = []
    for rules, name in product(rule_sets, actions):
        _, action = rules.action(name)
        effects += effect_metrics(rules, action)
    return [*PLAYED, *merged(effects).values()]


def tabulate(
    grid: Grid,
    rule_sets: Sequence[Rules],
    metrics: Sequence[Metric],
    sampling: Sampling | None = None,
    max_attempts: int = MAX_ATTEMPTS,
    changes: Sequence[Mapping[str, Any]] = ({},),
) -> Table:
    """From a grid to a table. Batches keep the memory down to the table's own.

    `changes` are the settings that made each rule set in turn, over again if they
    run out.
    """
    rows = sum(map(grid.rows, rule_sets))
    require_rows(rows)
    grid.require_sound(rule_sets)
    rows_per_lineup = len(grid.difficulties)
    batch_count = math.ceil(rows / rows_per_lineup / TEAMS_AT_ONCE)
    varied_keys = list(changes[0])
    change_by_rules = {
        id(rules): place % len(changes) for place, rules in enumerate(rule_sets)
    }

    asked = Asked()
    parts = []
    change_by_lineup = []
    with tracked(_batches(grid, rule_sets), "Sweeping", batch_count) as batches:
        for batch in batches:
            parts.append(measure(batch, metrics, sampling, max_attempts))
            asked.add(batch)
            if varied_keys:
                change_by_lineup += [
                    change_by_rules[id(lineup.check.situation.general_rules)]
                    for lineup in batch
                ]

    figures = _joined(parts)
    leading, trailing = asked.columns()
    declared = titled(metrics, rule_sets)
    varied = {}
    for key in varied_keys:
        values = setting_column([change[key] for change in changes])
        varied[key] = values[np.repeat(change_by_lineup, rows_per_lineup)]
        declared.append(Metric(key, SETTING))
    return table_of(declared, leading, varied, figures, trailing, sampling=sampling)


def _batches(grid: Grid, rule_sets: Sequence[Rules]) -> Iterator[list[Lineup]]:
    lineups = chain.from_iterable(map(grid.lineups, rule_sets))
    while batch := list(islice(lineups, TEAMS_AT_ONCE)):
        yield batch


def _joined(parts: list[Columns]) -> Columns:
    if len(parts) == 1:
        return parts[0]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def setting_column(values: list[Any]) -> Any:
    """Numbers if they all are, for a chart to draw along, or else as in a file."""
    values = as_settings(values)
    is_one_type = len({type(each) for each in values}) == 1
    if is_one_type and isinstance(values[0], int):
        return np.array(values)
    texts = [each if isinstance(each, str) else written(each) for each in values]
    return column(texts)
