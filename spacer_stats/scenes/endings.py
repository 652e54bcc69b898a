"""Who goes out, and whether the scene ends, after an attempt.

An attempt's block has a `Reckoning` where that is to be found out. `reckoned` puts in
its place just those tests that the changes on the way there can affect, since none of
them held before the attempt.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from ..engines.program.building import all_of, any_of, compared, negated
from ..engines.program.expressions import Bound
from ..engines.program.nodes import (
    Block,
    Branching,
    Change,
    End,
    Node,
    Note,
    Pause,
    Tell,
    nodes_in,
    when,
)
from ..engines.program.program import ENDED_WELL
from ..engines.runs import MEMO, NOBODY, Column, Own, Role
from .events import CleanSuccess, EndedOut, Settled, WentOut
from .keywords import ALL_DOWN
from .names import Names
from .values import Who

WAS_OUT = "being out as the attempt began"


@dataclass(frozen=True)
class Reckoning(Node):
    """`lead` was standing as the attempt began."""

    step: str
    lead: Who = NOBODY


def changes_in(block: Block) -> list[Change]:
    """Those that the designer can see, which leaves out the memos."""
    changes = [node for node in nodes_in(block) if isinstance(node, Change)]
    return [each for each in changes if not each.is_to_a_memo]


def written_by(changes: Sequence[Change]) -> set[Column]:
    return {column for change in changes for column in change.writes}


def changed_by(block: Block) -> set[Column]:
    return written_by(changes_in(block))


class Endings:
    """`tests` has the `when` of each ending that has one."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.everyone = range(len(names.party))
        self.tests: dict[str, Bound] = {}
        for name, ending in names.file.endings.items():
            if ending.when is not None:
                key = f"endings.{name}.when"
                self.tests[name] = names.formula(ending.when, key, NOBODY)
        self.all_are_out = all_of(*map(names.out, self.everyone))
        # For each column, those whom a change to it may put out.
        self._put_out_by: dict[Column | Role, list[int]] = defaultdict(list)
        for who in self.everyone:
            for column in names.out(who).reads:
                self._put_out_by[column].append(who)

    def end(self, step: str, ending: str) -> End:
        return End(step, ending, is_good=self.names.file.endings[ending].good)

    def bearing_on(self, changed: Collection[Column]) -> dict[str, Bound]:
        """The tests of those endings that these changes may have brought about."""
        return {
            name: test
            for name, test in self.tests.items()
            if not test.reads.isdisjoint(changed)
        }

    def before_play(self) -> Block:
        block = [when(test, [self.end("", name)]) for name, test in self.tests.items()]
        if self.everyone:
            block.append(when(self.all_are_out, [End("", ALL_DOWN)]))
        return block

    def closing(self) -> Block:
        """What is noted of runs that go no further."""
        outs = [self.names.out(who) for who in self.everyone]
        is_clean = all_of(ENDED_WELL, negated(any_of(*outs)))
        return [
            Pause(""),
            *(Note(EndedOut(who), outs[who]) for who in self.everyone),
            Note(CleanSuccess(), is_clean),
            End("", "closed"),
        ]

    def reckoned(self, block: Block, made: Sequence[Change] = ()) -> Block:
        """The block with its tests in place. `made` has the changes on the way."""
        done: list[Node] = []
        for index, node in enumerate(block):
            rest = block[index + 1 :]
            if isinstance(node, Reckoning):
                return [*done, *self._tests(node, made), *self.reckoned(rest)]
            if isinstance(node, Branching) and _reckoning_in([node]):
                branches = [self.reckoned(branch, made) for branch in node.branches]
                return [*done, replace(node, branches=branches), *self.reckoned(rest)]
            changes = changes_in([node])
            if changes and not made:
                done += self._marks(block[index:])
            made = [*made, *changes]
            done.append(node)
        return done

    def _marks(self, block: Block) -> Block:
        """Before the first change, remember which of those at risk are out already."""
        reckoning = _reckoning_in(block)
        if not reckoning:
            raise AssertionError(
                "A change must have a Reckoning after it, or an ending could go unseen."
            )
        marks = []
        for who in self._at_risk(changes_in(block), reckoning.lead):
            if isinstance(who, int) and who != reckoning.lead:
                marks.append(Change(was_out(who), "=", self.names.out(who)))
        return marks

    def _at_risk(self, changes: Sequence[Change], lead: Who) -> Sequence[Who]:
        """Those whom these changes may put out: some characters, or just the lead."""
        at_risk = set()
        is_only_the_lead = isinstance(lead, Role)
        for change in changes:
            is_the_leads = isinstance(change.target, Own) and change.target.role == lead
            for column in change.writes:
                for who in self._put_out_by.get(column, ()):
                    at_risk.add(who)
                    if not is_the_leads or column.who != who:
                        is_only_the_lead = False
        if at_risk and is_only_the_lead:
            return [lead]
        return sorted(at_risk)

    def settling(
        self, step: str, endings: Block, has_fallen: Bound, after_a_fall: Block
    ) -> Block:
        """What follows the changes of an attempt, or of a move in a fight.

        A fall is noted before any of the `endings` is tested, and `all_down` is last.
        """
        all_down = when(self.all_are_out, [End(step, ALL_DOWN)])
        return [
            Tell(Settled()),
            when(has_fallen, [*after_a_fall, *endings, all_down], otherwise=endings),
        ]

    def _tests(self, reckoning: Reckoning, made: Sequence[Change]) -> Block:
        step = reckoning.step
        endings = [
            when(test, [self.end(step, name)])
            for name, test in self.bearing_on(changed_by(made)).items()
        ]
        falls = {}
        for who in self._at_risk(made, reckoning.lead):
            falls[who] = self._has_fallen(who, reckoning.lead)
        has_anyone_fallen = any_of(*falls.values())
        return self.settling(step, endings, has_anyone_fallen, self._notes(step, falls))

    def _has_fallen(self, who: Who, lead: Who) -> Bound:
        if isinstance(who, Role) or who == lead:
            return self.names.out(who)
        return all_of(self.names.out(who), negated(was_out(who)))

    def _notes(self, step: str, falls: dict[Who, Bound]) -> Block:
        """For runs in which somebody has fallen."""
        notes = []
        for who, has_fallen in falls.items():
            if isinstance(who, Role):
                for each in self.everyone:
                    notes.append(Note(WentOut(step, each), compared(who, "==", each)))
            elif len(falls) == 1:
                notes.append(Note(WentOut(step, who)))
            else:
                notes.append(Note(WentOut(step, who), has_fallen))
        return notes


def was_out(who: int) -> Column:
    return Column(WAS_OUT, who, MEMO)


def _reckoning_in(block: Block) -> Reckoning | None:
    for node in nodes_in(block):
        if isinstance(node, Reckoning):
            return node
    return None
