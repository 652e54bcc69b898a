"""Putting the same questions to two rule sets, and keeping the figures that move."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ...base import limits
from ...base.errors import NotAllowedError, SpacerError
from ...chance.degrees import DEGREES, Floats
from ...checks.consequences import AnyRetries
from ...checks.retries import UNTRIED
from ...engines import exact
from ...rules import Rules
from ...sweeps.grid import Lineup
from ...sweeps.measure import QUICK_STATES
from ...sweeps.scenarios import Shift, figures, scenario_of, shifts, watched_metrics
from .probes import Probes
from .question import Probe

UNMOVED = 1e-9
# These move only when success or a critical does.
PLAIN = ("plain_success", "plain_failure")
# For retries that have too many ways to go.
FEW_ATTEMPTS = 10
# An amount depends only on the degree and the try before, so two tries show them all.
HORIZONS = {1: "first_try", 2: "in_two_tries"}


class _Pair(NamedTuple):
    """One probe, under the old rules and the new."""

    probe: Probe
    old: Lineup
    new: Lineup
    # Each has one for each difficulty.
    old_retries: list[AnyRetries]
    new_retries: list[AnyRetries]

    @property
    def differs(self) -> bool:
        """Equal values get equal answers, so most questions need not be worked out."""
        old = self.old.check.situation.action
        new = self.new.check.situation.action
        if old.frames != new.frames or old.effect_names != new.effect_names:
            return True
        return self.old_retries != self.new_retries


class Moved(NamedTuple):
    shifts: list[Shift]
    questions: int  # how many were asked


def may_differ(key: str, old: Rules, new: Rules) -> bool:
    """Whether anything has changed but other actions, which have no bearing on one."""
    for setting, _, _ in new.changes_from(old):
        is_of_an_action = setting.startswith("actions.")
        if not is_of_an_action or f"{setting}.".startswith(f"actions.{key}."):
            return True
    return False


def shifts_in(
    key: str, old: Rules, new: Rules, most_helpers: int | None = None
) -> Moved:
    """What moves in one action.

    A balance check gives `most_helpers`. A suite that has no opponent must not fail
    for how one would roll.
    """
    probes = Probes(key, old, new, with_opponents=most_helpers is None)
    if most_helpers is None:
        most_helpers = limits.HELPERS
    asker = _Asker(old, new, most_helpers)
    moved = []
    asked = 0
    settled = set()  # those that need not be asked again
    for probe in dict.fromkeys(probes.usual()):
        pair = asker.pair(probe)
        if pair:
            asked += len(probe.difficulties)
        if pair and pair.differs:
            moved += asker.shifts(pair)
        else:
            settled.add(probe)
    if not moved and may_differ(key, old, new):
        unusual = dict.fromkeys(probes.unusual())
        moved = asker.first_shifts_among(
            each for each in unusual if each not in settled
        )
    return Moved(moved, asked)


class _Asker:
    def __init__(self, old: Rules, new: Rules, most_helpers: int) -> None:
        self.old = old
        self.new = new
        self.most_helpers = most_helpers
        self.max_attempts: int | None = None

    def pair(self, probe: Probe) -> _Pair | None:
        """None unless both allow it. `changed_permissions` tells of the rest."""
        if probe.helper_count > self.most_helpers:
            return None
        try:
            old = next(probe.grid(self.old).lineups(self.old))
            new = next(probe.grid(self.new).lineups(self.new))
        except NotAllowedError:
            return None
        return _Pair(probe, old, new, old.retries, new.retries)

    def shifts(self, pair: _Pair) -> list[Shift]:
        watched = watched_metrics(pair.probe.action, self.old, self.new)
        metrics = [metric for metric in watched if metric.name not in PLAIN]
        try:
            old = figures([pair.old], metrics, self.max_attempts, QUICK_STATES)
            new = figures([pair.new], metrics, self.max_attempts, QUICK_STATES)
        except SpacerError:
            if self.max_attempts:
                raise
            self.max_attempts = FEW_ATTEMPTS
            return self.shifts(pair)
        moved = [*shifts(old, new, (self.old, self.new), UNMOVED), *_reshaped(pair)]
        is_legal = pair.probe.is_legal(self.old) or pair.probe.is_legal(self.new)
        return [shift._replace(is_legal=is_legal) for shift in moved]

    def first_shifts_among(self, probes: Iterable[Probe]) -> list[Shift]:
        """A change may show only far from the usual difficulties."""
        for probe in probes:
            pair = self.pair(probe)
            if not pair or not pair.differs:
                continue
            for further in _at_telling_difficulties(pair):
                further_pair = self.pair(further)
                moved = self.shifts(further_pair) if further_pair else []
                if moved:
                    return moved
        return []


def _at_telling_difficulties(pair: _Pair) -> Iterator[Probe]:
    for place, label in enumerate(pair.probe.difficulties):
        for harder_by in _telling_steps(pair, place):
            if isinstance(label, int):
                yield pair.probe._replace(difficulties=(label + harder_by,))
            else:
                yield pair.probe._replace(difficulties=(label,), bonus=-harder_by)


def _telling_steps(pair: _Pair, place: int) -> list[int]:
    """How much harder to make one of the questions, for a difference to show."""
    old_try = pair.old.check.attempt(pair.old.difficulties[place])
    new_try = pair.new.check.attempt(pair.new.difficulties[place])
    old_curve = exact.curve(old_try.contest)
    new_curve = exact.curve(new_try.contest)
    steps = np.union1d(
        old_curve.needed - old_try.needed, new_curve.needed - new_try.needed
    )
    # Steps x degrees.
    old = old_curve.at(old_try.needed + steps)[:, : len(DEGREES)]
    new = new_curve.at(new_try.needed + steps)[:, : len(DEGREES)]
    differs_most = abs(new - old).max(axis=1).argmax()
    each_likeliest = old.argmax(axis=0)
    each_least_sure = (old * (1 - old)).argmax(axis=0)
    telling = steps[[differs_most, *each_likeliest, *each_least_sure]]
    return list(dict.fromkeys([0, *telling.tolist()]))


def _reshaped(pair: _Pair) -> Iterator[Shift]:
    """Effects with the same mean and other chances, such as d4 and d2+1."""
    old_names = pair.old.check.situation.action.effect_names
    new_names = pair.new.check.situation.action.effect_names
    for place in range(len(pair.probe.difficulties)):
        if pair.old_retries[place].rows == pair.new_retries[place].rows:
            continue
        for name in old_names:
            if name not in new_names:
                continue
            if shift := _reshaped_effect(pair, place, name):
                yield shift


def _reshaped_effect(pair: _Pair, place: int, name: str) -> Shift | None:
    old_effect = pair.old.check.situation.action.effect_names.index(name)
    new_effect = pair.new.check.situation.action.effect_names.index(name)
    for tries, words in HORIZONS.items():
        old = _at_least(pair.old_retries[place], old_effect, tries)
        new = _at_least(pair.new_retries[place], new_effect, tries)
        length = max(len(old), len(new))
        old = np.pad(old, (0, length - len(old)))
        new = np.pad(new, (0, length - len(new)))
        total = int(abs(new - old).round(12).argmax())
        has_same_mean = abs(new.sum() - old.sum()) <= UNMOVED
        if has_same_mean and abs(new[total] - old[total]) > UNMOVED:
            scenario = scenario_of(pair.old, pair.probe.difficulties[place])
            metric = f"{name}_at_least_{total}_{words}"
            return Shift(scenario, metric, old[total], new[total], is_chance=True)
    return None


def _at_least(retries: AnyRetries, effect: int, tries: int) -> Floats:
    """The chance of at least each total, from 0 up. Their sum is the mean plus one."""
    totals = exact.walk(retries, {UNTRIED: 1}, tries).totals(effect)
    highest_first = list(totals.values())[::-1]
    return np.cumsum(highest_first)[::-1]
