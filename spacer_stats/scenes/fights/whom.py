"""A choice among fighters: whom to aim at, or who reacts."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

from ...engines.program.evaluating import EachHolder
from ...engines.program.expressions import Bound, reads_of
from ...engines.program.nodes import Option
from ...engines.runs import AnyRuns, Role
from ..choices import Choice, StepQuestion
from ..steps import Step


class Offer(NamedTuple):
    """For each holder of a role for whom it `is_open`, a choice that takes `branch`."""

    is_open: Bound
    choice_of: Callable[[int], Choice]
    branch: int


class Whom(StepQuestion):
    """The `usual` choice takes the first branch, which must cast the `role` by habit.

    Any other casts it itself, but for the one that is `declining`.
    """

    is_a_choice = True

    def __init__(
        self,
        step: Step,
        topic: str,
        lead: Role,
        role: Role,
        usual: Choice,
        offers: Sequence[Offer],
        declining: Sequence[Option] = (),
    ) -> None:
        reads = reads_of(each.is_open for each in offers) - {role}
        super().__init__(step, topic, lead, reads)
        self.role = role
        self.casts = frozenset([role])
        self.usual = Option(usual)
        self.offers = offers
        self.declining = declining
        self._every_option = [
            Option(offer.choice_of(who), offer.branch, casts=((role, who),))
            for offer in offers
            for who in role.holders
        ]

    def habit(self, runs: AnyRuns) -> Iterator[tuple[Option, AnyRuns]]:
        yield self.usual, runs

    def options(self, runs: AnyRuns) -> Iterator[tuple[tuple[Option, ...], AnyRuns]]:
        rows = []
        for offer in self.offers:
            are_open = EachHolder(runs, self.role).value(offer.is_open.evaluate)
            rows += [row if len(row) > 1 else row[0] for row in are_open]
        for truths, group in runs.by(rows):
            named = list(compress(self._every_option, truths))
            if len(named) == 1:
                # A lone one is the usual choice, and a rule may ask for it by name.
                yield (Option(named[0].choice), *self.declining), group
            else:
                yield (self.usual, *named, *self.declining), group
