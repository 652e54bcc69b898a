"""A program with only the nodes that one purpose needs, and what is still to be read at
each of them.
"""

import heapq
from collections.abc import Collection, Mapping
from typing import NamedTuple

from ..runs import MEMO, Column, Role
from .expressions import Bound
from .linking import Graph, breaks_a_loop
from .nodes import (
    NOTHING,
    Change,
    Decide,
    Detail,
    End,
    Node,
    Note,
    Pause,
    Tell,
    Touched,
)


class Purpose(NamedTuple):
    """`wanted` has the values and totals to keep up.

    `held` has more to remember at some nodes.
    """

    wanted: Collection[Column]
    held: Mapping[int, Touched]
    has_notes: bool = False
    has_story: bool = False
    has_details: bool = False


class Pruned(NamedTuple):
    """`onward` passes over the nodes that are not needed, and is empty for them.

    `live` has, for each node, the roles and memos that may be read from there on before
    they are set anew.
    """

    onward: list[tuple[int, ...]]
    live: list[Touched]


def is_a_memory(each: Column | Role) -> bool:
    """Only these are ever forgotten. The designer's values are wanted at the end."""
    return isinstance(each, Role) or each.kind == MEMO


def prune(graph: Graph, purpose: Purpose) -> Pruned:
    """It works back from the ends, and goes over a node again whenever what follows it
    has changed.
    """
    count = len(graph.nodes)
    earlier: list[list[int]] = [[] for _ in range(count)]
    for number in range(count):
        for each in graph.onward[number]:
            earlier[each].append(number)
    # For each node, the first needed one that play comes to from there.
    stands_for = list(range(count))
    live = [NOTHING] * count
    # The heap gives its lowest first, and we want the latest node.
    waiting = list(range(1 - count, 1))
    is_waiting = [True] * count
    while waiting:
        number = -heapq.heappop(waiting)
        is_waiting[number] = False
        node = graph.nodes[number]
        following = {stands_for[each] for each in graph.onward[number]}
        later = NOTHING.union(*[live[each] for each in graph.onward[number]])
        before = stands_for[number], live[number]
        if len(following) == 1 and not _acts(node, later, purpose):
            stands_for[number] = following.pop()
            live[number] = later
        else:
            stands_for[number] = number
            live[number] = _live_before(node, later) | purpose.held.get(number, NOTHING)
            if purpose.has_details:
                live[number] |= _read_for_details(node)
        if (stands_for[number], live[number]) != before:
            for each in earlier[number]:
                if not is_waiting[each]:
                    is_waiting[each] = True
                    heapq.heappush(waiting, -each)
    onward: list[tuple[int, ...]] = [()] * count
    for number in range(count):
        if stands_for[number] == number:
            onward[number] = tuple(stands_for[each] for each in graph.onward[number])
    return Pruned(_with_twins_as_one(graph.nodes, onward), live)


def _with_twins_as_one(
    nodes: list[Node], onward: list[tuple[int, ...]]
) -> list[tuple[int, ...]]:
    """Equal nodes may now have equal futures, as a hit and a critical hit often do.

    The latest stands for them all, so that it still comes after each way to it.
    """
    twins: dict[int, int] = {}
    latest_like: dict[tuple[Node, tuple[int, ...]], int] = {}
    for number in reversed(range(len(nodes))):
        node = nodes[number]
        # Other editions must know a stop by its number.
        is_a_stop = isinstance(node, Decide) and node.question.is_a_choice
        if onward[number] and not is_a_stop and not breaks_a_loop(node):
            following = tuple(twins.get(each, each) for each in onward[number])
            twins[number] = latest_like.setdefault((node, following), number)
    return [tuple(twins.get(each, each) for each in following) for following in onward]


def _acts(node: Node, later: Touched, purpose: Purpose) -> bool:
    """Whether a node is needed even though all its branches lead to the same."""
    match node:
        case Note():
            return purpose.has_notes and node.times.expression != 0
        case Detail():
            return purpose.has_details
        case Change() if purpose.has_details and node.by is not None:
            return True
        case Tell():
            return purpose.has_story
        case Pause() | End():
            return True
        case Decide() if node.question.is_a_choice:
            return True
    if purpose.has_story or breaks_a_loop(node):
        return True
    return any(each in later or each in purpose.wanted for each in node.writes)


def _live_before(node: Node, later: Touched) -> Touched:
    is_set_anew = not isinstance(node, Change) or node.sets_anew
    if later and is_set_anew:
        later = later - node.writes
    return later.union(filter(is_a_memory, node.reads))


def _read_for_details(node: Node) -> Touched:
    """What a change takes off depends on the old value, and counts for its maker."""
    if not isinstance(node, Change) or node.by is None:
        return NOTHING
    maker = Bound(node.by).reads
    return maker.union(each for each in node.writes if is_a_memory(each))
