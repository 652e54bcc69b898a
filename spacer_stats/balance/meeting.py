"""Searching for the gentlest change of rules that meets a missed target."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from ..advice.mends.figures import Reach, levers_within
from ..advice.mends.levers import Lever, Proposal, undoing
from ..advice.mends.search import LEVERS, Mend, Mender
from ..advice.mends.together import overrules, preferring_the_clean
from ..base.errors import SpacerError
from ..base.progress import tracked
from ..chance.metrics import ROUNDING
from .demands import Demands
from .targets import Verdict


class Meeting:
    """The search for one target. `mender` has the rules with the changes `made`."""

    def __init__(
        self, name: str, demands: Demands, mender: Mender, made: Sequence[Proposal] = ()
    ) -> None:
        self.name = name
        self.demands = demands
        self.mender = mender
        self.made = made
        self.finding = demands.as_a_finding(name, made)
        self.reach = demands.reach(name)
        self.is_of_a_scene = demands.is_of_a_scene(name)
        self.costs_another_target = False

    @cached_property
    def mends(self) -> list[Mend]:
        """The best first, in the order of any finding's."""
        if self.reach is None:
            return []
        found: list[Mend] = []
        with tracked(list(self._levers(self.reach)), "Meeting a target") as levers:
            for lever in levers:
                mend = self._gentlest(lever, found)
                if mend and not any(mend.is_same_as(each) for each in found):
                    found.append(mend)
        return sorted(found, key=_rank)

    @property
    def why_none(self) -> str:
        if self.reach is None:
            return (
                "Its scene is of another game, which no change to these rules reaches"
            )
        if self.costs_another_target:
            return "No change was found that meets it and keeps the other targets"
        return "No change was found that meets it"

    def _levers(self, reach: Reach) -> Iterator[Lever]:
        rules = self.mender.rules
        yield from undoing(self.demands.rules)
        yield from levers_within(reach, rules)
        # These two may be the very cause, and no change of one number cures them.
        for finding in self.mender.findings.values():
            is_its_loophole = (
                finding.kind == "loophole"
                and finding.evidence[0].action in reach.actions
            )
            if is_its_loophole or finding.kind == "backward step":
                yield from LEVERS[finding.kind](rules, finding)

    def _gentlest(self, lever: Lever, found: list[Mend]) -> Mend | None:
        with suppress(SpacerError):  # a change may not fit these rules
            change = self._first_to_meet(lever, found)
            if change is None:
                return None
            held = self.demands.met(self.made)
            if self.demands.keeps(held, [*self.made, change]):
                return self._as_a_mend(change)
            self.costs_another_target = True
        return None

    def _as_a_mend(self, change: Proposal) -> Mend:
        return Mend(self.finding, change, self.mender.changed_by(change), left=None)

    def _verdict(self, *changes: Proposal) -> Verdict:
        return self.demands.verdict(self.name, [*self.made, *changes])

    def _first_to_meet(self, lever: Lever, found: list[Mend]) -> Proposal | None:
        nearest = self._verdict().shortfall
        for change in lever:
            if self.is_of_a_scene and self._is_outdone(change, found):
                break
            verdict = self._verdict(change)
            if verdict.passed and not verdict.is_too_close:
                return change
            if verdict.shortfall > nearest + ROUNDING:
                break  # it goes the wrong way, or has gone too far
            if self.is_of_a_scene and self._falls_short(strongest=lever[-1]):
                break
            nearest = verdict.shortfall
        return None

    # A scene is slow to play, so these two spare it the changes that cannot win.

    def _is_outdone(self, change: Proposal, found: list[Mend]) -> bool:
        """Whether a gentler mend, with nothing against it, has been found."""
        clean = [
            each.disturbance
            for each in found
            if not each.trial.brings and not each.change.is_last_resort
        ]
        if not clean:
            return False
        return change.is_last_resort or self._as_a_mend(change).disturbance > min(clean)

    def _falls_short(self, strongest: Proposal) -> bool:
        verdict = self._verdict(strongest)
        target = self.demands.targets[self.name]
        if target.at_least is None or target.at_most is None:
            return not verdict.passed
        # Between two bounds it may have gone too far, unless it has no bearing at all.
        return abs(verdict.shortfall - self._verdict().shortfall) < ROUNDING


def _rank(mend: Mend) -> tuple[bool, bool, float]:
    disturbance = round(mend.disturbance, 12)
    return mend.brings_as_serious, mend.change.is_last_resort, disturbance


def met_together(meetings: list[Meeting]) -> list[Mend]:
    """Meet the targets in turn, each under the rules that the last change left."""

    def least_disturbance(meeting: Meeting) -> float:
        return meeting.mends[0].disturbance if meeting.mends else 0

    mends: list[Mend] = []
    # The target that needs the most goes first, since its change may meet others too.
    for meeting in sorted(meetings, key=least_disturbance, reverse=True):
        if mends:
            made = [mend.change for mend in mends]
            if meeting.demands.verdict(meeting.name, made).passed:
                continue
            mender = mends[-1].next_mender()
            meeting = Meeting(meeting.name, meeting.demands, mender, made)
        fitting = (each for each in meeting.mends if not overrules(each, mends))
        if mend := preferring_the_clean(fitting):
            mends.append(mend)
    return mends
