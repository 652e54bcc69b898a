"""Trying each change that bears on a finding, and keeping those that remove it."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from ...base.errors import SpacerError
from ...rules import Rules, load_rules
from ...rules.loading import written
from ..findings import SEARCHES, search
from ..findings.evidence import Finding
from . import levers, modifiers
from .disturbance import EverydayOdds
from .levers import Change, Lever

LEVERS = {
    "backward step": modifiers.steady_steps,
    "empty step": modifiers.full_steps,
    "uneven steps": modifiers.even_steps,
    "idle scores": modifiers.busy_scores,
    "crowds win": levers.fewer_crowds,
    "help hurts": levers.safer_help,
    "criticals swell": levers.rarer_criticals,
    "loophole": levers.closed_loopholes,
    "never succeeds": levers.ending_tries,
}
# A finding has worsened if the chance at stake has grown by this much.
WORSE = 0.05
# The last fields of a Mend, which are the same whichever finding it mends.
Effects = tuple[list[Finding], list[Finding], float, float]


class Mend(NamedTuple):
    """`brings` has the findings that appear or turn graver, and `worsens` those with more at stake.

    `left` is what remains of this one, too slight to list.
    """

    finding: Finding
    change: Change
    rules: Rules
    left: Finding | None
    brings: list[Finding]
    worsens: list[Finding]
    disturbance: float
    largest_shift: float

    @property
    def brings_as_serious(self) -> bool:
        return any(each.rank <= self.finding.rank for each in self.brings)


class Mender:
    """`allows` says whether a change keeps whatever else must hold."""

    def __init__(self, rules: Rules, allows: Callable[[Change], bool] = lambda _: True) -> None:
        self.rules, self.allows = rules, allows
        self.findings = {each.key: each for each in search(rules) if not each.is_slight}
        # Many changes bear on more than one finding.
        self._tried: dict[str, Rules] = {}
        self._effects: dict[str, Effects | None] = {}

    @cached_property
    def _odds(self) -> EverydayOdds:
        return EverydayOdds(self.rules)

    def mends(self, finding: Finding) -> list[Mend]:
        """The best first: it brings nothing as serious, is no last resort, and disturbs the least."""
        found: dict[str, Mend] = {}
        for lever in (*LEVERS[finding.kind](self.rules, finding), *levers.undoing(self.rules)):
            for mend in self._gentlest(lever, finding):
                found.setdefault(written(mend.rules.settings() | {"name": ""}), mend)
        return sorted(
            found.values(),
            key=lambda each: (
                each.brings_as_serious,
                each.change.is_last_resort,
                round(each.disturbance, 12),
            ),
        )

    def _gentlest(self, lever: Lever, finding: Finding) -> list[Mend]:
        """The first that removes it from the list, and the first that leaves none of its trouble."""
        found: list[Mend] = []
        for change in lever:
            with suppress(SpacerError):  # a change may not fit these rules
                if mend := self._mend(change, finding, may_leave_some=not found):
                    found.append(mend)
                    if not mend.left:
                        break
        return found

    def _mend(self, change: Change, finding: Finding, may_leave_some: bool) -> Mend | None:
        if (text := written(change.settings)) not in self._tried:
            self._tried[text] = load_rules(self.rules, change.settings)
        rules = self._tried[text]
        left = next((each for each in SEARCHES[finding.kind](rules) if each.key == finding.key), None)
        if left and not (left.is_slight and may_leave_some):
            return None
        if text not in self._effects:
            self._effects[text] = self._effects_of(rules) if self.allows(change) else None
        if not (effects := self._effects[text]):
            return None
        return Mend(finding, change, rules, left, *effects)

    def _effects_of(self, rules: Rules) -> Effects:
        shifts, listed = self._odds.shifts(rules), [each for each in search(rules) if not each.is_slight]
        brings = self.new_among(listed)
        stay = (each for each in listed if each not in brings)
        worsens = [each for each in stay if each.size >= self.findings[each.key].size + WORSE]
        return brings, worsens, float(shifts.mean()), float(shifts.max())

    def new_among(self, listed: list[Finding]) -> list[Finding]:
        return [
            each for each in listed if each.key not in self.findings or each.outdoes(self.findings[each.key])
        ]
