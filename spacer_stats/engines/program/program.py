"""A whole program, and the editions of it that the engines play."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from ..runs import MEMO, Column, Place, Role, Runs
from .expressions import Bound
from .linking import Graph
from .nodes import NOTHING, Change, Decide, End, Node, Note, Pause, Touched
from .pruning import Purpose, is_a_memory, prune

# While the closing block is played: whether the runs ended well.
ENDED_WELL = Role("ended well")


@dataclass(frozen=True)
class Added:
    """The event that stands for a change which is only tallied."""

    column: Column


class Edition(NamedTuple):
    """The program as one purpose needs it.

    Every edition of a program numbers the nodes alike. `state` has the starting values
    of the columns that play depends on, from one stop to the next. `attempts` has the
    stops at which an attempt begins. For each branch, `forgets` says whether any role
    or memo is of no more use there.
    """

    nodes: list[Node]
    onward: list[tuple[int, ...]]
    live: list[Touched]
    forgets: list[tuple[bool, ...]]
    start: Place
    closing: int
    state: dict[Column, int]
    attempts: frozenset[int]
    has_details: bool = False

    def place_of(self, at: int, runs: Runs) -> Place:
        """Where these runs stand, if they stop at this node."""
        node = self.nodes[at]
        settled = frozenset(
            (role, held)
            for role, held in runs.settled_roles
            if role.outlasts_a_stop and role in self.live[at]
        )
        return Place(at, settled, node.ending if isinstance(node, End) else "")

    def is_good(self, place: Place) -> bool:
        node = self.nodes[place.at]
        return isinstance(node, End) and node.is_good

    def forgotten_at(self, place: Place) -> frozenset[Column]:
        """The memos in the state that nothing reads from here on."""
        return frozenset(
            each
            for each in self.state
            if each.kind == MEMO and each not in self.live[place.at]
        )

    def where(self, place: Place) -> str:
        """The name of the step, or whatever else, that a place belongs to."""
        node = self.nodes[place.at]
        if isinstance(node, Decide):
            return node.question.where
        return node.where if isinstance(node, Pause | End) else ""


@dataclass(frozen=True)
class Program:
    """The graph has two entries, each a Pause: the start, and a closing block that
    notes how runs stopped.

    `starting` has the designer's values at the start. `remembered` has memos to keep,
    though unread.
    """

    graph: Graph
    starting: Mapping[Column, int]
    remembered: Touched = NOTHING

    def remembering(self, memo: Column) -> "Program":
        return replace(self, remembered=self.remembered | {memo})

    @cached_property
    def changes(self) -> list[Change]:
        return [node for node in self.graph.nodes if isinstance(node, Change)]

    @cached_property
    def written(self) -> list[Column]:
        """The values and totals that play may change."""
        return self._in_order(
            column for change in self.changes for column in change.writes
        )

    @cached_property
    def values(self) -> list[Column]:
        """The designer's values that are part of the state."""
        read = {each for node in self.graph.nodes for each in node.reads}
        read.update(
            column
            for change in self.changes
            if not change.only_adds
            for column in change.writes
        )
        return self._in_order(read)

    @cached_property
    def owners(self) -> int:
        """How many may have columns of their own."""
        touched: set[Column | Role] = set(self.starting)
        for node in self.graph.nodes:
            touched |= node.writes
        places = [each.who for each in touched if isinstance(each, Column)]
        return 1 + max(places, default=0)

    @cached_property
    def counts(self) -> list[Column]:
        """The values and totals that are only ever added to.

        They are kept out of the state.
        """
        values = set(self.values)
        return [each for each in self.written if each not in values]

    @cached_property
    def choices(self) -> list[int]:
        """The nodes at which the players have a choice."""
        return [
            at
            for at, node in enumerate(self.graph.nodes)
            if isinstance(node, Decide) and node.question.is_a_choice
        ]

    @property
    def can_end_well(self) -> bool:
        return any(isinstance(each, End) and each.is_good for each in self.graph.nodes)

    @cached_property
    def _pauses(self) -> list[int]:
        return [
            at for at, node in enumerate(self.graph.nodes) if isinstance(node, Pause)
        ]

    def _in_order(self, touched: Iterable[Column | Role]) -> list[Column]:
        columns = {
            each for each in touched if isinstance(each, Column) and each.kind != MEMO
        }
        return [each for each in self.starting if each in columns] + sorted(
            columns - self.starting.keys()
        )

    # The editions.

    @cached_property
    def whole(self) -> Edition:
        """It keeps every count and notes every event."""
        held = dict.fromkeys([*self._pauses, *self.choices], self.remembered)
        return self._edition(
            Purpose(set(self.written), held, has_notes=True), self._pauses
        )

    @cached_property
    def for_a_story(self) -> Edition:
        """Nothing is passed over or forgotten, since a story may tell of it."""
        memories = frozenset(
            each
            for node in self.graph.nodes
            for each in node.writes
            if is_a_memory(each)
        )
        held = dict.fromkeys(range(len(self.graph.nodes)), memories)
        return self._edition(
            Purpose(set(self.written), held, has_story=True), self._pauses
        )

    def counting(self, column: Column | None) -> Edition:
        """It has the states of the whole.

        It keeps one count or, with None, notes the events.
        """
        wanted = {*self.values, column} if column else set(self.values)
        held = {at: self.whole.live[at] for at in [*self._pauses, *self.choices]}
        return self._edition(
            Purpose(wanted, held, has_notes=column is None), self._pauses
        )

    @cached_property
    def detailed(self) -> Edition:
        """It notes every event and every detail, and keeps no count."""
        held = {at: self.whole.live[at] for at in [*self._pauses, *self.choices]}
        purpose = Purpose(set(self.values), held, has_notes=True, has_details=True)
        return self._edition(purpose, self._pauses)

    @cached_property
    def tallied(self) -> list[Column]:
        """The counts that only ever gain a fixed number, so that their means need no
        column.
        """
        others = {
            column
            for change in self.changes
            if not _is_fixed(change)
            for column in change.writes
        }
        return [each for each in self.counts if each not in others]

    @cached_property
    def tallying(self) -> Edition:
        """The whole, but that it notes what the tallied counts gain.

        So a seed gives it the same dice.
        """
        nodes = [self._as_a_tally(node) for node in self.graph.nodes]
        return self.whole._replace(nodes=nodes)

    def _as_a_tally(self, node: Node) -> Node:
        if not isinstance(node, Change) or node.target not in self.tallied:
            return node
        amount = int(node.amount.value({}))
        return Note(Added(node.target), Bound(amount if node.sign == "+=" else -amount))

    @cached_property
    def for_a_search(self) -> Edition:
        """It stops at each choice too, and keeps only what bears on the ending."""
        stops = [*self._pauses, *self.choices]
        edition = self._edition(
            Purpose(set(self.values), dict.fromkeys(stops, self.remembered)), stops
        )
        return _with_fewer_stops(edition, self.choices)

    def _edition(self, purpose: Purpose, stops: list[int]) -> Edition:
        pruned = prune(self.graph, purpose)
        live = {
            each for at in stops for each in pruned.live[at] if isinstance(each, Column)
        }
        start, closing = self.graph.entries
        return Edition(
            nodes=self.graph.nodes,
            onward=pruned.onward,
            live=pruned.live,
            forgets=_forgets(self.graph.nodes, pruned.onward, pruned.live),
            start=Place(start),
            closing=closing,
            state={
                each: self.starting.get(each, 0)
                for each in [*self.values, *sorted(live)]
            },
            attempts=frozenset(self._pauses) - {start, closing},
            has_details=purpose.has_details,
        )


def _forgets(
    nodes: list[Node], onward: list[tuple[int, ...]], live: list[Touched]
) -> list[tuple[bool, ...]]:
    forgets = []
    for node, following, before in zip(nodes, onward, live, strict=True):
        held = before.union(filter(is_a_memory, node.writes))
        forgets.append(tuple(not held <= live[each] for each in following))
    return forgets


def _is_fixed(change: Change) -> bool:
    return isinstance(change.target, Column) and isinstance(
        change.amount.expression, int
    )


def _with_fewer_stops(edition: Edition, choices: list[int]) -> Edition:
    """Where an attempt begins with a choice, one state does for both."""
    ways_in = Counter(each for following in edition.onward for each in following)
    fused = {}
    for pause in edition.attempts:
        (following,) = edition.onward[pause]
        if following in choices and ways_in[following] == 1:
            fused[pause] = following
    onward = [
        tuple(fused.get(each, each) for each in following)
        for following in edition.onward
    ]
    return edition._replace(
        onward=onward,
        forgets=_forgets(edition.nodes, onward, edition.live),
        attempts=frozenset(fused.get(each, each) for each in edition.attempts),
    )
