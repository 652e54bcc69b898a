"""The curves of a rule set, for each combination of its sliders."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...base import inputs
from ...base.progress import tracked
from ...base.words import counted, spoken
from ...chance.degrees import Floats
from ...chance.metrics import Metric
from ...questions.table import metrics_in
from ...rules import Rules
from ...rules.loading import laid_over, require_a_bearing
from ...sweeps import typical
from ...sweeps.grid import AnyScores
from ...sweeps.sweep import sweep
from .sliders import Slider, combinations

MOST_HELPERS = 3
MOST_SCORES = 12
MOST_FIGURES = 3
FEW_ATTEMPTS = 20
# A chart needs no finer place for a point than this share of its height.
STEPS = 1000


class Subject(NamedTuple):
    """The check whose curves are shown: one that the sliders bear on."""

    action: str
    against: dict[str, Any]
    is_played_out: bool
    words: str


def rules_panel(rules: Rules, sliders: Sequence[Slider]) -> dict[str, Any]:
    changes = list(combinations(sliders))
    variants = [laid_over(rules, change) for change in changes]
    require_a_bearing(list(zip(variants, changes, strict=True)))
    subject = _subject(rules, sliders)
    trained = typical.trained_score(rules)
    spread = typical.spread_out(typical.legal_scores(rules), MOST_SCORES - 1)
    scores = sorted({*spread, trained})
    counts = range(
        1 + max(each.most_helpers(subject.action, MOST_HELPERS) for each in variants)
    )
    with tracked([rules, *variants], "Working out the sliders") as queue:
        tables = [_curves(each, subject, scores, counts) for each in queue]
    found = {
        metric: np.array([_grid(table, metric, scores, counts) for table in tables])
        for metric in _figures_in(tables)
    }
    shown = _most_moved(found)
    tops = {
        each: 1 if each.is_percentage else np.nanmax(found[each]) or 1 for each in shown
    }
    is_flat = not any(_move(found[each]) for each in shown)
    as_written, *others = [
        {
            "curves": [_heights(found[each][place] / tops[each]) for each in shown],
            "texts": [
                _texts(each, found[each][place, :, scores.index(trained)])
                for each in shown
            ],
        }
        for place in range(len(tables))
    ]
    return {
        "kind": "rules",
        "title": f"{subject.words}, under {rules.name}",
        "scores": scores,
        "score": trained,
        "teams": [counted(each, "helper") if each else "alone" for each in counts],
        "figures": [
            {
                "title": each.title,
                "ticks": [each.show(tops[each] * share / 4, 1) for share in range(5)],
            }
            for each in shown
        ],
        "as_written": as_written,
        "results": others,
        "note": _note(subject, counts, is_flat),
    }


def _subject(rules: Rules, sliders: Sequence[Slider]) -> Subject:
    """The action or the difficulty that a slider names, or else a plain check."""
    action = typical.plain_check(rules)
    difficulty = None
    for slider in reversed(sliders):
        table, _, rest = slider.key.partition(".")
        name = rest.partition(".")[0]
        if table == "actions" and name:
            action = inputs.named(name, rules.actions, "action")
        elif table == "difficulties" and name:
            difficulty = inputs.named(name, rules.difficulties, "difficulty")
    against = typical.usual_opposition(rules, action)
    if difficulty and "opponent" not in against:
        against = {"difficulty": difficulty}
    words = rules.title(action) if action in rules.actions else "A plain check"
    if "opponent" in against:
        words += f" against score {against['opponent']}"
    elif against.get("difficulty") is not None:
        words += f" at difficulty {spoken(str(against['difficulty']))}"
    return Subject(action, against, action in rules.actions, words)


def _curves(
    rules: Rules, subject: Subject, scores: list[int], counts: range
) -> pd.DataFrame:
    played: dict[str, Any] = {}
    if subject.is_played_out:
        played = {"play_out": True, "max_attempts": FEW_ATTEMPTS}
    most = rules.most_helpers(subject.action, counts[-1])
    return sweep(
        subject.action,
        score=AnyScores(each for each in scores if each in rules.scores),
        helper_count=counts[: most + 1],
        rules=rules,
        **subject.against,
        **played,
    )


def _figures_in(tables: list[pd.DataFrame]) -> list[Metric]:
    """Those of the rules as written, which every change has too."""
    metrics = metrics_in(tables[0])
    # Failure only mirrors success.
    return [
        metric
        for name, metric in metrics.items()
        if name != "failure" and all(name in table for table in tables)
    ]


def _grid(
    table: pd.DataFrame, metric: Metric, scores: list[int], counts: range
) -> Floats:
    """A row for each size of team, and a column for each score."""
    grid = np.full((len(counts), len(scores)), np.nan)
    places = np.searchsorted(scores, table["score"].to_numpy(int))
    grid[table["helper_count"].to_numpy(int), places] = table[metric.name]
    return grid


def _move(values: Floats) -> float:
    """How far the sliders can move a chance, or an average as a share of itself."""
    scale = max(1, np.nanmax(np.abs(values)))
    is_there = ~np.isnan(values)
    spread = np.fmax.reduce(values) - np.fmin.reduce(values)
    move = float(np.nanmax(spread)) / scale
    # To forbid a team is a change too.
    has_gaps = (is_there.any(axis=0) != is_there.all(axis=0)).any()
    return round(max(move, 0.01 * has_gaps), 9)


def _most_moved(found: dict[Metric, Floats]) -> list[Metric]:
    """Success, and then the others that the sliders move most."""
    success, *others = found
    moved = [each for each in others if _move(found[each])]
    moved.sort(key=lambda each: -_move(found[each]))
    return [success, *moved[: MOST_FIGURES - 1]]


def _heights(shares: Floats) -> list[list[int | None]]:
    return [
        [None if math.isnan(each) else round(each * STEPS) for each in row]
        for row in shares.tolist()
    ]


def _texts(metric: Metric, values: Floats) -> list[str]:
    return [
        "not allowed" if math.isnan(each) else metric.show(each, decimals=1)
        for each in values.tolist()
    ]


def _note(subject: Subject, counts: range, is_flat: bool) -> str:
    sentences = ["These figures are exact."]
    if is_flat:
        sentences.insert(
            0, "These sliders move none of them, though they may move others."
        )
    if len(counts) > 1:
        sentences.append("Helpers are as good as the one whom they help.")
    if subject.is_played_out:
        sentences.append(
            "Success and the criticals are for the first try, and the rest for up to "
            f"{FEW_ATTEMPTS} tries."
        )
    return " ".join(sentences)
