"""The one interpreter.

It knows the kinds of node, and nothing of steps, teams or retries.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from ..runs import AnyRuns, Own, Place, Runs, Values
from .arithmetic import operated
from .details import note_for_each, note_losses
from .nodes import (
    ATTEMPT,
    NOTHING,
    SHOWN,
    TRAIL,
    Cast,
    Change,
    Decide,
    Detail,
    Draw,
    End,
    Loop,
    Note,
    Option,
    Pause,
    Pick,
    Question,
    Rank,
    Roll,
    Route,
    Tell,
    Touched,
    Visit,
)
from .picking import picked, ranked
from .program import ENDED_WELL, Edition
from .showing import shown_by_degree


class Policy(Protocol):
    """How the players decide: by habit, by a plan, or, in the search for best play, in
    every way.
    """

    def decide(
        self, at: int, question: Question, runs: AnyRuns
    ) -> Iterator[tuple[Option | None, AnyRuns]]:
        """Each option that is taken, and the runs that take it.

        With None, they wait at the choice.
        """


class Habit:
    def decide(
        self, at: int, question: Question, runs: AnyRuns
    ) -> Iterator[tuple[Option | None, AnyRuns]]:
        return question.habit(runs)


HABIT_POLICY = Habit()


@dataclass(frozen=True)
class Chosen:
    """For a story: the players have taken an option."""

    question: Question
    choice: Hashable


@dataclass(frozen=True)
class Changed:
    """For a story: a change is about to give its target a new value."""

    change: Change
    new: int


class AfterARoll(NamedTuple):
    alike: tuple[int, ...]  # for each degree, the first that leads to the same
    later: Touched  # all that any of them may read


class Interpreter:
    """A story gives a `listener`, which hears each event and gets its runs."""

    def __init__(
        self,
        edition: Edition,
        policy: Policy,
        listener: Callable[[Hashable, Runs], None] | None = None,
    ) -> None:
        self.edition = edition
        self.policy = policy
        self.listener = listener
        self._rolls: dict[int, AfterARoll] = {}

    def resume(self, place: Place, runs: AnyRuns) -> Iterator[tuple[Place, AnyRuns]]:
        """From a Pause through one attempt, and on to the next or to an ending."""
        (following,) = self.edition.onward[place.at]
        roles = {
            role: held for role, held in runs.roles.items() if role.outlasts_a_stop
        }
        return self.play(following, runs.with_roles(roles | dict(place.roles)))

    def close(self, place: Place, runs: Runs) -> None:
        """Note what holds of runs that go no further."""
        roles = frozenset([(ENDED_WELL, int(self.edition.is_good(place)))])
        for _ in self.resume(Place(self.edition.closing, roles), runs):
            pass

    def play(self, start: int, runs: AnyRuns) -> Iterator[tuple[Place, AnyRuns]]:
        """From a node until all the runs have stopped.

        Nodes go in order, so that runs gather at each.
        """
        edition = self.edition
        waiting = {start: [runs.keeping(edition.live[start])]}
        queue = [start]
        while queue:
            at = heapq.heappop(queue)
            for batch in self._gathered(at, waiting.pop(at)):
                for branch, moved in self._step(at, batch):
                    if branch is None:
                        yield edition.place_of(at, moved), moved
                        continue
                    following = edition.onward[at][branch]
                    if edition.forgets[at][branch]:
                        moved = moved.keeping(edition.live[following])
                    if following not in waiting:
                        waiting[following] = []
                        heapq.heappush(queue, following)
                    waiting[following].append(moved)

    def _step(self, at: int, runs: AnyRuns) -> Iterator[tuple[int | None, AnyRuns]]:
        """Each branch that some runs take, or None for those that stop here."""
        node = self.edition.nodes[at]
        match node:
            case Route():
                holding, others = runs.routed(node.test)
                if holding is not None:
                    yield 0, holding
                if others is not None:
                    yield 1, others
            case Change():
                for group, amount in node.amount.rolled(runs):
                    self._change(node, group, amount)
                    yield 0, group
            case Cast():
                for group in runs.casting(node.role, node.value.value(runs)):
                    yield 0, group
            case Note():
                runs.note(node.event, node.times.value(runs))
                yield 0, runs
            case Pause():
                for group in runs.at_rest():
                    yield None, group
            case End():
                yield None, runs
            case Roll():
                yield from self._roll(at, node, runs)
            case Decide():
                yield from self._decide(at, node.question, runs)
            case Draw():
                able = [each.value(runs) for each in node.able]
                for group in runs.draw(node.role, able):
                    yield 0, group
            case Pick():
                for group in picked(node, runs):
                    yield 0, group
            case Rank():
                for group in ranked(node, runs):
                    yield 0, group
            case Loop():
                yield 0, runs.merged()
            case Visit():
                trail = runs.roles.get(TRAIL, frozenset())
                has_come_round = node.where in trail
                yield int(has_come_round), runs.cast({TRAIL: trail | {node.where}})
            case Detail():
                note_for_each(runs, node.event, node.whose, node.times.value(runs))
                yield 0, runs
            case Tell():
                if self.listener:
                    self.listener(node.event, runs)
                yield 0, runs
            case _:
                raise AssertionError(f"{node} is no kind of node that can be played.")

    def _gathered(self, at: int, parts: list[AnyRuns]) -> list[AnyRuns]:
        """The runs that have come to a node, in batches that have the same roles."""
        # Runs that stop are gathered by their engine.
        if len(parts) == 1 or isinstance(self.edition.nodes[at], Pause | End):
            return parts
        by_roles: dict[Hashable, list[AnyRuns]] = defaultdict(list)
        for part in parts:
            by_roles[part.settled_roles].append(part)
        batches: list[AnyRuns] = []
        for alike in by_roles.values():
            batches += alike[0].gathered(alike)
        return batches

    def _after_a_roll(self, at: int) -> AfterARoll:
        if at not in self._rolls:
            onward = self.edition.onward[at]
            self._rolls[at] = AfterARoll(
                alike=tuple(onward.index(each) for each in onward),
                later=NOTHING.union(*[self.edition.live[each] for each in onward]),
            )
        return self._rolls[at]

    def _roll(
        self, at: int, roll: Roll, runs: AnyRuns
    ) -> Iterator[tuple[int, AnyRuns]]:
        attempt = runs[ATTEMPT]
        harder_by = roll.harder_by.value(runs)
        alike, later = self._after_a_roll(at)
        if roll.shows and not later.isdisjoint(SHOWN):
            for degree, group in shown_by_degree(roll, runs):
                yield alike[degree], group.keeping(later).merged()
            return
        # The roles that only this roll reads need not be sorted by degree.
        runs = runs.keeping(later)
        if attempt.difficulty is None:
            yield from runs.by_degree(attempt, harder_by, alike)
            return
        # What is needed decides whether this one is rolled at all.
        for (more,), group in runs.by([harder_by]):
            harder = attempt._replace(needed=attempt.needed + more)
            yield from group.by_degree(harder, 0, alike)

    def _decide(
        self, at: int, question: Question, runs: AnyRuns
    ) -> Iterator[tuple[int | None, AnyRuns]]:
        policy = self.policy if question.is_a_choice else HABIT_POLICY
        for option, group in policy.decide(at, question, runs):
            if option is None:
                yield None, group
                continue
            group = group.cast(dict(option.casts))
            if self.listener:
                self.listener(Chosen(question, option.choice), group)
            yield option.branch, group

    def _change(self, change: Change, runs: Runs, amount: Values) -> None:
        if change.sign == "=":
            new = np.asarray(amount)
        else:
            new = np.asarray(operated(change.sign[0], runs[change.target], amount))
        lowest = int(new.min())
        highest = int(new.max())
        for extreme in (lowest, highest):
            if extreme not in change.allowed:
                problem = _out_of_range(change, runs, new, extreme)
                raise change.amount.mistake(problem, runs)
        if self.listener:
            self.listener(Changed(change, highest), runs)
        if self.edition.has_details:
            note_losses(runs, change, new)
        runs.store(change.target, new, range(lowest, highest + 1))


def _out_of_range(change: Change, runs: Runs, new: Values, extreme: int) -> str:
    target = change.target
    if isinstance(target, Own):
        owners = np.broadcast_to(runs[target.role], len(runs))
        label = change.labels[owners[np.argmax(new == extreme)]]
    else:
        label = change.labels[0] if change.labels else target.name
    return (
        f"{label} would be {extreme:,}, and must be from {change.allowed[0]:,} to "
        f"{change.allowed[-1]:,}. Hold it there with min or max."
    )
