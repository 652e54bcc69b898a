"""One step with its formulas bound: who may try it, and where it leads."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from ..base.errors import SpacerError
from ..base.words import spoken
from ..chance.degrees import PLAIN_SUCCESS
from ..engines.program.building import all_of, any_of, negated
from ..engines.program.expressions import ALWAYS, NEVER, Bound, reads_of
from ..engines.program.nodes import Block, Change, End, GoTo, Node, when
from ..engines.runs import NOBODY
from .consequences import Consequences, known_of_the_roll
from .endings import Endings, changed_by, changes_in
from .keywords import BEST, EACH, RANDOM, STUCK, TOGETHER
from .names import LEAD, NO_EXTRA, Extra, Names, Speaker
from .retries import TriesSoFar
from .rolled import PLAIN_FAILURE
from .rows import Way, always_lead
from .steps import NAMED, Step
from .terms import Lead, Terms
from .values import Who

# The parts of a step that play may go to.
ENTER = "enter"  # from another step
BEGIN = "begin"  # as if afresh
TURN = "turn"  # to see whether a lead takes their turn
TRY = "try"  # to an attempt
LEAVE = "leave"  # on as usual
RUN_OUT = "run out"  # on, after the tries have run out

NO_OTHERWISE = (
    "the {} ran out, and the step has no `otherwise` to say where play would go on"
)
NO_WAY_HOLDS = "the {} ran out, and no part of the step's `otherwise` holds"


@dataclass(frozen=True)
class Label:
    """A block of the program: one `part` of a step, perhaps for one lead."""

    step: str
    part: str
    lead: Who = NOBODY


class BoundWay(NamedTuple):
    test: Bound
    to: str


def bound_ways(ways: Sequence[Way], key: str, speaker: Speaker) -> list[BoundWay]:
    if always_lead(ways[:-1]):
        raise SpacerError(
            f"{key}: one with no when is always taken, so it must come last."
        )
    return [BoundWay(speaker.holds(way.when, key), way.to) for way in ways]


class Stage:
    """What it gives for a lead is made once, and then shared.

    `known` has further names for the step's `next` and `otherwise`.
    """

    def __init__(
        self, step: Step, names: Names, endings: Endings, known: Extra = NO_EXTRA
    ) -> None:
        self.step = step
        self.names = names
        self.endings = endings
        self.meets_when = cache(self._meets_when)
        self.roller = cache(self._roller)
        self.retries = cache(self._retries)
        self.consequences = cache(self._consequences)
        # The step's own ways can speak of a lead only if it names one.
        named = step.leads[0] if step.who == NAMED else NOBODY
        speaker = names.speaker(named).knowing(known)
        self.next = self._ways(step.table.next, "next", speaker)
        self.otherwise = self._ways(step.table.otherwise, "otherwise", speaker)

    @property
    def leads(self) -> Sequence[Who]:
        """Those for whom an attempt is written out.

        Where play picks the lead, one attempt does for whoever has that role.
        """
        if self.step.who in (BEST, RANDOM):
            return [LEAD]
        return self.step.leads

    def label(self, part: str, lead: Who = NOBODY) -> Label:
        return Label(self.step.name, part, lead)

    def go(self, part: str, lead: Who = NOBODY) -> GoTo:
        return GoTo(self.label(part, lead))

    def stuck(self, cause: str) -> Node:
        return End(self.step.name, STUCK, cause)

    def _roller(self, terms: Terms, lead: Who) -> Lead:
        return Lead(terms, self.names.speaker(lead))

    def _retries(self, lead: Who) -> TriesSoFar:
        if self.step.who == TOGETHER and isinstance(lead, int):
            return TriesSoFar(self.step, owner=lead)
        return TriesSoFar(self.step)

    def _consequences(self, lead: Who) -> Consequences:
        return Consequences(self.step, self.names, lead, self.retries(lead))

    # Who may try.

    def is_out(self, lead: Who) -> Bound:
        if lead == NOBODY:
            return NEVER
        return self.names.out(lead)

    def is_forbidden(self, lead: Who) -> Bound:
        return self.names.has_any(self.step.action.blocked_by, lead)

    def is_unable(self, lead: Who) -> Bound:
        return any_of(self.is_out(lead), self.is_forbidden(lead))

    def is_found(self, lead: Who) -> Bound:
        """The named character, or anyone not out, if `when` holds for them."""
        if self.step.who == NAMED or self.step.is_for_everyone:
            return self.meets_when(lead)
        return all_of(negated(self.is_out(lead)), self.meets_when(lead))

    def is_able(self, lead: Who) -> Bound:
        return all_of(self.is_found(lead), negated(self.is_forbidden(lead)))

    @cached_property
    def finds_anyone(self) -> Bound:
        # With no `when` somebody is found, or the scene would have ended all down.
        if self.step.table.when is None:
            return ALWAYS
        return any_of(*map(self.is_found, self.step.leads))

    def stuck_if_forbidden(self, lead: int, is_trying: Bound = ALWAYS) -> Block:
        if not self.step.action.blocked_by:
            return []
        is_stuck = all_of(is_trying, self.is_forbidden(lead))
        name = self.names.members[lead]
        return [when(is_stuck, [self.stuck(f"{name} is not allowed to try it")])]

    def _meets_when(self, lead: Who) -> Bound:
        return self.names.speaker(lead).holds(self.step.table.when, self.step.key)

    # Where it leads.

    def to(self, name: str) -> Node:
        """On to a step or an ending."""
        file = self.names.file
        if name not in file.steps:
            return self.endings.end(self.step.name, name)
        if file.only:
            return self.stuck(f"it leads to {spoken(name)}, and only it is played")
        return GoTo(Label(name, ENTER))

    def by_ways(self, ways: Sequence[BoundWay], first: Block = ()) -> Block:
        """The first way that holds is taken, after the block `first`."""
        return [when(way.test, [*first, self.to(way.to)]) for way in ways]

    def rows_ways(self, degree: int, lead: Who) -> list[BoundWay]:
        if not self.step.rows[degree].next:
            return []
        setting = self.step.table.key_of(degree, "next")
        known = known_of_the_roll(self.step, lead, degree)
        speaker = self.names.speaker(lead).knowing(known)
        return self._ways(self.step.rows[degree].next, setting, speaker)

    def rows_lead_to(self, degrees: Sequence[int]) -> set[str]:
        """The steps and endings that the rows of these degrees name."""
        targets = set()
        for degree in degrees:
            for way in self.rows_ways(degree, self.leads[0]):
                targets.add(way.to)
        return targets

    def passing_on(self, lead: Who) -> GoTo:
        """Once this lead is done: to the next character's turn, if there is one."""
        step = self.step
        if step.who == EACH and isinstance(lead, int) and lead != step.leads[-1]:
            return self.go(TURN, lead + 1)
        return self.go(LEAVE)

    def leaving(self) -> Block:
        if self.step.following is None:
            return [*self.by_ways(self.next), self.stuck("nothing follows it")]
        return [*self.by_ways(self.next), self.to(self.step.following)]

    def running_out(self) -> Block:
        cause = NO_WAY_HOLDS if self.otherwise else NO_OTHERWISE
        cause = cause.format("rounds" if self.step.table.fight else "tries")
        return [*self.by_ways(self.otherwise), self.stuck(cause)]

    def _ways(
        self, ways: Sequence[Way], setting: str, speaker: Speaker
    ) -> list[BoundWay]:
        key = f"{self.step.key}.{setting}"
        return [
            way._replace(to=self.step.target(way.to, key))
            for way in bound_ways(ways, key, speaker)
        ]

    # What becomes of a failure that gets no other try.

    def holds_back(self, degree: int) -> bool:
        """Whether a lead who gets no other try after it goes to `otherwise`."""
        if not self.step.is_unfinished_after(degree):
            return False
        if self.otherwise:
            return True
        return not self.tests_for_success and not self._success_goes_its_own_way

    @property
    def has_a_task(self) -> bool:
        """Whether a failure holds the party back, or brings them here again."""
        failures = self.step.rollable_failures
        comes_back = self.step.name in self.rows_lead_to(failures)
        if comes_back and not self._success_goes_its_own_way:
            return True
        return any(map(self.holds_back, failures))

    @cached_property
    def tests_for_success(self) -> bool:
        """Whether the step's `next` tests a value that a success changes."""
        tested = reads_of(way.test for way in self.next)
        return not tested.isdisjoint(changed_by(self._changes_by_success))

    @cached_property
    def _success_goes_its_own_way(self) -> bool:
        """Whether going on as usual is only for those who did not succeed."""
        step = self.step
        successes = step.rollable_successes
        if not all(always_lead(step.rows[degree].next) for degree in successes):
            return False
        theirs = self.rows_lead_to(successes)
        # To fall through to where a success goes would be to pass without one.
        if not always_lead(step.table.next) and step.following in (None, *theirs):
            return False
        goes_elsewhere = theirs.isdisjoint(way.to for way in self.next)
        return goes_elsewhere or bool(self._changes_by_success)

    @cached_property
    def _changes_by_success(self) -> list[Change]:
        """Those changes of a plain success that a plain failure does not make too."""
        changes = []
        for lead in self.leads:
            own = self.consequences(lead).own
            by_failure = changes_in(own(PLAIN_FAILURE))
            for change in changes_in(own(PLAIN_SUCCESS)):
                is_a_value = not change.writes.isdisjoint(self.names.starting)
                if is_a_value and not any(map(change.does_the_same, by_failure)):
                    changes.append(change)
        return changes
