"""The figures of many line-ups at once, with each distinct team worked out once."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..base import limits
from ..base.errors import SpacerError
from ..base.progress import tracked
from ..chance.curves import NO_ROLL, ON_CURVE
from ..chance.degrees import DEGREES, Floats, Integers
from ..chance.intervals import wilson
from ..chance.metrics import ALONE, POINTS, ROUNDING, SUCCESS, Metric
from ..checks.check import Check
from ..checks.consequences import MAX_ATTEMPTS, Aftermath, AnyRetries, retries_of
from ..checks.retries import UNTRIED
from ..engines import exact, sampled
from ..engines.contests import Contest
from ..engines.sampled.blocks import require_rollable
from ..engines.sampling import Sampling
from ..questions.play_out import PlayOut
from ..questions.table import BESIDE
from .grid import Lineup

# Part of a table: each column is an array, a list, or one value for every row.
Columns = dict[str, Any]
# Where we ask hundreds of questions of our own accord, each may follow only so many
# ways for retries to go.
QUICK_STATES = 20_000


def measure(
    lineups: Sequence[Lineup],
    metrics: Sequence[Metric],
    sampling: Sampling | None = None,
    max_attempts: int = MAX_ATTEMPTS,
    most_states: int = limits.STATES,
) -> Columns:
    """A column for each metric, with a row for each line-up and difficulty.

    All the line-ups have as many difficulties. A sampled figure comes with its
    interval, and with the exact value for a chart to draw beside it.
    """
    if sampling:
        _require_room_for_intervals(metrics)
    played = [each for each in metrics if each.is_played]
    first_try = [each for each in metrics if not each.is_played]

    # Playing out costs the most, so it goes first, and is refused before anything
    # else is rolled.
    played_columns = {}
    if played:
        played_columns = _played_out(
            lineups, played, sampling, max_attempts, most_states
        )
    if not first_try:
        return played_columns

    columns = _first_try(lineups, first_try, sampling)
    if sampling:
        truths = _first_try(lineups, first_try, sampling=None)
        for name, truth in truths.items():
            low, high = wilson(columns[name], sampling.trials)
            columns |= columns_beside(name, low, high, truth)
    return columns | played_columns


def columns_beside(name: str, low: object, high: object, truth: object) -> Columns:
    """What stands beside a sampled figure: its interval, and its exact value."""
    values = (low, high, truth)
    return {name + ending: each for ending, each in zip(BESIDE, values, strict=True)}


def _names_beside(names: Iterable[str]) -> list[str]:
    return [name + ending for name in names for ending in BESIDE]


def _require_room_for_intervals(metrics: Sequence[Metric]) -> None:
    names = {each.name for each in metrics}
    taken = names.intersection(_names_beside(names))
    if taken:
        raise SpacerError(
            f"A sampled table needs the column {min(taken)!r} for an interval. "
            "Rename that effect."
        )


def _first_try(
    lineups: Sequence[Lineup], metrics: list[Metric], sampling: Sampling | None
) -> Columns:
    chances = _chances(lineups, sampling)
    success = chances[..., ON_CURVE.index("success")].ravel()
    alone = success
    if any(each == ALONE or each.unit == POINTS for each in metrics):
        unhelped = [each.without_help() for each in lineups]
        alone = measure(unhelped, [SUCCESS])["success"]

    has_effects = any(each.effect for each in metrics)
    effect_means = _effect_means(lineups if has_effects else [], chances)

    columns = {}
    for metric in metrics:
        if metric.effect:
            values = effect_means[metric.effect].ravel()
        elif metric.name in ON_CURVE:
            values = chances[..., ON_CURVE.index(metric.name)].ravel()
        elif metric.unit == POINTS:
            values = without_rounding(success - alone)
        elif metric == ALONE:
            values = alone
        else:  # success by another name
            values = success
        columns[metric.name] = values
    return columns


def _effect_means(lineups: Sequence[Lineup], chances: Floats) -> dict[str, Floats]:
    """How much of each effect one try gives, on average, in each row.

    An effect that an action lacks is 0 there.
    """
    means: dict[str, Floats] = defaultdict(lambda: np.zeros(chances.shape[:2]))
    for place, lineup in enumerate(lineups):
        names = lineup.check.situation.action.effect_names
        if not names:
            continue
        aftermath = Aftermath(retries_of(lineup.check, 0), len(names))
        degrees = range(len(DEGREES))
        by_degree = [exact.walk(aftermath, {each: 1.0}, 1).means for each in degrees]
        # A curve's row starts with the chance of each degree.
        by_effect = (chances[place, :, : len(DEGREES)] @ by_degree).T
        for name, values in zip(names, by_effect, strict=True):
            means[name][place] = values
    return means


def without_rounding(difference: Any) -> Any:
    """A number, an array or a column, with 0 for what is only rounding error."""
    return np.where(abs(difference) < ROUNDING, 0.0, difference)


def _chances(lineups: Sequence[Lineup], sampling: Sampling | None) -> Floats:
    """Line-ups x difficulties x ON_CURVE."""
    # Line-ups that roll the same dice share one curve.
    places: dict[Contest, list[int]] = defaultdict(list)
    for place, lineup in enumerate(lineups):
        places[lineup.check.contest].append(place)
    contests = list(places)

    offsets = np.array([each.check.offset for each in lineups])
    needed = difficulty_numbers(lineups) + offsets[:, np.newaxis]
    chances = np.empty((*needed.shape, len(ON_CURVE)))
    if sampling:
        working = sampled.curves(contests, sampling)
    else:
        working = tracked(exact.curves(contests), "Working", len(contests))
    with working as curves:
        for curve, sharing in zip(curves, places.values(), strict=True):
            for place in sharing:
                chances[place] = curve.at(needed[place])

    for place, lineup in enumerate(lineups):
        check = lineup.check
        if check.needs_no_roll or check.can_be_trivial:
            is_unrolled = [
                not check.attempt(each).is_rolled for each in lineup.difficulties
            ]
            chances[place, is_unrolled] = NO_ROLL
    return chances


def difficulty_numbers(lineups: Sequence[Lineup]) -> Integers:
    """Line-ups x difficulties. Most share one list, which is read only once."""
    numbers = np.empty((len(lineups), len(lineups[0].difficulties)), np.int64)
    shared = None
    for place, lineup in enumerate(lineups):
        difficulties = lineup.difficulties
        if difficulties is shared:
            numbers[place] = numbers[place - 1]
        else:
            check = lineup.check
            numbers[place] = [check.number_for(each) for each in difficulties]
            # What None stands for depends on the check.
            shared = None if None in difficulties else difficulties
    return numbers


class _ToPlay(NamedTuple):
    check: Check
    difficulty: int | None
    retries: AnyRetries


def _played_out(
    lineups: Sequence[Lineup],
    metrics: list[Metric],
    sampling: Sampling | None,
    max_attempts: int,
    most_states: int,
) -> Columns:
    distinct, places = _distinct_plays(lineups)
    if sampling:
        dice = 0
        for each in distinct:
            dice_per_trial = sampled.cost_of(each.retries, UNTRIED, max_attempts)
            dice += dice_per_trial * sampling.trials
            require_rollable(dice)

    rows = []
    with tracked(distinct, "Playing out") as queue:
        for check, difficulty, _ in queue:
            played = PlayOut(check, difficulty, sampling, max_attempts, most_states)
            rows.append(_row(played))

    names = [metric.name for metric in metrics]
    if sampling:
        names += _names_beside(names)
    columns = {}
    for name in ("cut_off", *names):
        # An effect that one action lacks is 0 there.
        values = np.array([row.get(name, 0.0) for row in rows])
        columns[name] = values[places]
    return columns


def _distinct_plays(lineups: Sequence[Lineup]) -> tuple[list[_ToPlay], list[int]]:
    """What must be played, and each row's place in that list.

    Equal retries in one situation are played once.
    """
    distinct: list[_ToPlay] = []
    place_of: dict[tuple[object, AnyRetries], int] = {}
    places = []
    for lineup in lineups:
        check = lineup.check
        for difficulty in lineup.difficulties:
            retries = retries_of(check, difficulty)
            next_place = len(distinct)
            place = place_of.setdefault((check.situation, retries), next_place)
            if place == next_place:
                distinct.append(_ToPlay(check, difficulty, retries))
            places.append(place)
    return distinct, places


def _row(played: PlayOut) -> Columns:
    row: Columns = {"cut_off": played.cut_off, **played.figures}
    if not played.trials:
        return row
    try:
        truths = played.exactly().figures
    except SpacerError:  # too large, which is what sampling is for
        truths = dict.fromkeys(played.figures, np.nan)
    for name, truth in truths.items():
        low, high = played.interval(name)
        row |= columns_beside(name, low, high, truth)
    return row


def telling_difficulties(*checks: Check) -> list[int]:
    """In order, the difficulties on each side of every change in these checks' odds."""
    found = []
    for check in checks:
        found.append(exact.curve(check.contest).needed - check.offset)
        if check.can_be_trivial:
            found.append(np.array([0, 1, -check.offset - 1, -check.offset]))
    difficulties: list[int] = np.unique(np.concatenate(found)).tolist()
    return difficulties


def along(
    check: Check, difficulties: Sequence[int | None], metric: Metric = SUCCESS
) -> Floats:
    """One figure of one check, at each difficulty."""
    lineup = Lineup(check, list(difficulties))
    figures: Floats = measure([lineup], [metric])[metric.name]
    return figures
