"""Trying each change that bears on a finding, and keeping those that remove it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from ...base.errors import SpacerError
from ...base.words import number
from ...chance.degrees import Floats
from ...chance.metrics import ROUNDING
from ...rules import Rules, load_rules
from ...rules.settings import written
from ..findings import RulesSearch
from ..findings.assistance import still_hurts
from ..findings.evidence import Finding
from . import actions, assistance, modifiers
from .disturbance import EverydayOdds
from .levers import Lever, Proposal, undoing

LEVERS = {
    "backward step": modifiers.steady_steps,
    "empty step": modifiers.full_steps,
    "uneven steps": modifiers.even_steps,
    "idle scores": modifiers.busy_scores,
    "crowds win": assistance.fewer_crowds,
    "help hurts": assistance.safer_help,
    "criticals swell": assistance.rarer_criticals,
    "loophole": actions.closed_loopholes,
    "never succeeds": actions.ending_tries,
}
# A finding has worsened if the chance at stake has grown by this much.
WORSE = 0.05
# The cure for one of these is apt to bring on another, so their mends are weighed.
ABOUT_HELP = ("crowds win", "help hurts", "criticals swell")


def _listed(found: list[Finding]) -> list[Finding]:
    return [each for each in found if not each.is_slight]


def _anything(_: Proposal) -> bool:
    return True


class ChangedRules:
    """What a change does is worked out when first asked, and once for all it mends."""

    def __init__(self, mender: "Mender", change: Proposal) -> None:
        self.mender = mender
        self.change = change
        self.rules = load_rules(mender.rules, change.settings)
        self.search = RulesSearch(self.rules)

    @cached_property
    def is_allowed(self) -> bool:
        return self.mender.allows(self.change)

    @cached_property
    def shifts(self) -> Floats:
        return self.mender.odds.shifts(self.rules)

    @cached_property
    def _findings(self) -> list[Finding]:
        return _listed(self.search.heeded().unintended)

    @cached_property
    def brings(self) -> list[Finding]:
        """The findings that appear, or turn graver."""
        before = self.mender.findings
        return [
            each
            for each in self._findings
            if each.key not in before or each.outdoes(before[each.key])
        ]

    @property
    def worsens(self) -> list[Finding]:
        """The findings that stay, with more at stake."""
        before = self.mender.findings
        staying = [each for each in self._findings if each not in self.brings]
        return [each for each in staying if each.size >= before[each.key].size + WORSE]

    @property
    def harm_to_help(self) -> float:
        """The most that it adds to what is at stake in any finding about help."""
        before = {each.key: each.size for each in self.mender.heeded.unintended}
        growths = [
            each.size - before.get(each.key, 0)
            for each in self._findings
            if each.kind in ABOUT_HELP
        ]
        return max(growths, default=0)

    def left_of(self, finding: Finding) -> Finding | None:
        """What remains of a finding, however slight."""
        for each in self.search.of_kind(finding.kind):
            if each.key == finding.key:
                return each
        return None


class Mend(NamedTuple):
    """`left` is what remains of the finding, too slight to list."""

    finding: Finding
    change: Proposal
    trial: ChangedRules
    left: Finding | None

    @property
    def disturbance(self) -> float:
        return float(self.trial.shifts.mean())

    @property
    def largest_shift(self) -> float:
        return float(self.trial.shifts.max())

    @property
    def brings_as_serious(self) -> bool:
        return any(each.rank <= self.finding.rank for each in self.trial.brings)

    @property
    def does_more_harm(self) -> bool:
        """Whether a mend of help costs more than it cures.

        It may move the odds of those who have no help, or make help worse in another
        way. Like the cure, either is taken where it is largest.
        """
        if self.finding.kind not in ABOUT_HELP:
            return False
        cure = self.finding.size - (self.left.size if self.left else 0)
        harm_alone = self.trial.mender.odds.largest_shift_alone(self.trial.shifts)
        return max(harm_alone, self.trial.harm_to_help) > cure + ROUNDING

    def next_mender(self, allows: Callable[[Proposal], bool] = _anything) -> "Mender":
        """For the rules with this mend made."""
        return Mender(self.trial.rules, allows, self.trial.search)

    def is_same_as(self, other: "Mend") -> bool:
        """Two levers may arrive at the same rules."""
        unnamed = {"name": ""}
        return dict(self.trial.rules) | unnamed == dict(other.trial.rules) | unnamed

    @property
    def words(self) -> str:
        if self.change.is_last_resort:
            return f"As a last resort: {self.change.words}"
        return self.change.words

    @property
    def side_effects(self) -> list[str]:
        average = number(100 * self.disturbance)
        largest = number(100 * self.largest_shift)
        lines = [
            f"It moves the everyday chances by {average} points on average, "
            f"and {largest} at most."
        ]
        lines += [f"It brings: {each}" for each in self.trial.brings]
        lines += [f"It worsens: {each}" for each in self.trial.worsens]
        if self.left:
            lines.append(f"Too slight to list, it leaves: {self.left.sentence}")
        return lines


class Mender:
    """`allows` says whether a change keeps whatever else must hold.

    `search` is one of these rules that has already begun.
    """

    def __init__(
        self,
        rules: Rules,
        allows: Callable[[Proposal], bool] = _anything,
        search: RulesSearch | None = None,
    ) -> None:
        self.rules = rules
        self.allows = allows
        self.heeded = (search or RulesSearch(rules)).heeded()
        self.findings = {each.key: each for each in _listed(self.heeded.unintended)}
        # The findings with a mend that `allows` ruled out.
        self.refused: set[tuple[str, str]] = set()
        # Those with one that did more harm than it cured.
        self.harmful: set[tuple[str, str]] = set()
        self._tried: dict[str, ChangedRules] = {}

    @cached_property
    def odds(self) -> EverydayOdds:
        return EverydayOdds(self.rules)

    def mends(self, finding: Finding) -> Iterator[Mend]:
        """The best first: bringing nothing as serious, no last resort, and gentle.

        The last resorts are tried only when the caller reads that far.
        """
        levers_for = LEVERS[finding.kind]
        levers = [*undoing(self.rules), *levers_for(self.rules, finding)]
        costly = []
        seen: list[Mend] = []
        for is_last_resort in (False, True):
            found = []
            for mend in self._working(levers, finding, is_last_resort):
                if not any(mend.is_same_as(each) for each in seen):
                    seen.append(mend)
                    found.append(mend)
            found.sort(key=lambda mend: round(mend.disturbance, 12))
            for mend in found:
                if mend.does_more_harm:
                    self.harmful.add(finding.key)
                elif mend.brings_as_serious:
                    costly.append(mend)
                else:
                    yield mend
        yield from costly

    def why_none(self, finding: Finding) -> str:
        if finding.key in self.refused:
            return "No mend was found that keeps the suite's targets"
        if finding.key in self.harmful:
            return "No mend was found that cures more than it harms"
        return "No mend was found"

    def _working(
        self, levers: list[Lever], finding: Finding, is_last_resort: bool
    ) -> Iterator[Mend]:
        for lever in levers:
            changes = [each for each in lever if each.is_last_resort == is_last_resort]
            yield from self._gentlest(changes, finding)

    def _gentlest(self, lever: Lever, finding: Finding) -> list[Mend]:
        """The first that takes it off the list, and the first that leaves no trace."""
        if lever and self._still_hurts(lever[-1], finding):
            return []
        found: list[Mend] = []
        for change in lever:
            if self._still_hurts(change, finding):
                continue
            with suppress(SpacerError):  # a change may not fit these rules
                trial = self.changed_by(change)
                left = trial.left_of(finding)
                if left and not left.is_slight:
                    continue
                if left and found:
                    continue  # a gentler change did as much
                if not trial.is_allowed:
                    self.refused.add(finding.key)
                    continue
                found.append(Mend(finding, change, trial, left))
                if not left:
                    break
        return found

    def _still_hurts(self, change: Proposal, finding: Finding) -> bool:
        """Most changes fail on one question, which spares asking of every team."""
        if finding.kind != "help hurts":
            return False
        try:
            return still_hurts(self.changed_by(change).rules, finding)
        except SpacerError:  # a change may not fit these rules
            return False

    def changed_by(self, change: Proposal) -> ChangedRules:
        text = written(change.settings)
        if text not in self._tried:
            self._tried[text] = ChangedRules(self, change)
        return self._tried[text]
