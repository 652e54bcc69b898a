"""Paying a point of luck to roll a check again."""

from collections.abc import Sequence

from ..base import inputs
from ..base.files import blaming
from ..base.words import spoken
from ..chance.degrees import CRITICALS, DEGREES, PLAIN_SUCCESS
from ..engines.program.building import all_of
from ..engines.program.expressions import ALWAYS, NEVER, Bound
from ..engines.program.nodes import Block, Cast, Change, Tell
from ..engines.runs import NOBODY, Role
from .choices import Alternative, Choice, choose
from .events import FirstStands
from .names import Extra, Speaker
from .rolled import EVERY_DEGREE, Rolled
from .rows import BETTER
from .steps import Step
from .throws import Throw, by_degree_in

# Of the roll that stands.
DEGREE = Role("degree")
EVERY_FAILURE = "reroll every failure that you can"


class Luck:
    """The reroll of a step or a move, at `step`. `roller` speaks for whoever rolls.

    `known` has, for each degree, the roll's own names for the reroll's `when`.
    """

    def __init__(
        self, rolled: Rolled, step: Step, roller: Speaker, known: Sequence[Extra]
    ) -> None:
        self.rolled = rolled
        self.step = step
        self.roller = roller
        self.known = known
        self.reroll = rolled.reroll if roller.lead != NOBODY else None
        self.key = f"{rolled.key}.reroll" if rolled.has_its_own_reroll else "reroll"

    @property
    def payment(self) -> Change | None:
        if not self.reroll:
            return None
        return self.roller.change(f"{self._spent} -= 1", f"{self.key}.spend")

    def rolling(
        self, throw: Throw, by_degree: Sequence[Block], on_paying: Block = ()
    ) -> Block:
        """The roll, perhaps a second one, and the block for the degree that stands."""
        payment = self.payment
        if not payment or all(self._is_open(each) == NEVER for each in EVERY_DEGREE):
            return throw.block(lambda degree: [*throw.keeping, *by_degree[degree]])

        def after_the_first(first: int) -> Block:
            again = throw.block(lambda second: self._standing(throw, first, second))
            return [
                *throw.keeping,
                Cast(DEGREE, Bound(first)),
                *self._choice(first, [*throw.settling, payment, *on_paying, *again]),
            ]

        return [*throw.block(after_the_first), *by_degree_in(DEGREE, by_degree)]

    def _standing(self, throw: Throw, first: int, second: int) -> Block:
        if self.reroll and self.reroll.keep == BETTER and second <= first:
            return [Tell(FirstStands(first))]
        return [*throw.keeping, Cast(DEGREE, Bound(second))]

    def _choice(self, degree: int, rerolling: Block) -> Block:
        is_open = self._is_open(degree)
        if is_open == NEVER:
            return []
        result = spoken(DEGREES[degree])
        if self.rolled is not self.step:
            result += f" at {spoken(self.rolled.name)}"
        # In a rule, "a failure" could be taken to cover a critical one.
        exactly = result if DEGREES[degree] in CRITICALS else f"plain {result}"
        reroll = Alternative(
            Choice(f"reroll a {result}", f"reroll a {exactly}", "takes a reroll"),
            then=rerolling,
            is_open=is_open,
            is_habit=ALWAYS if degree < PLAIN_SUCCESS else NEVER,
        )
        keep = Alternative(Choice(f"keep a {result}", f"do not reroll a {exactly}"))
        decision = choose(
            self.step,
            f"rerolling a {result}",
            [reroll, keep],
            self.roller.lead,
            doing="rolls",
            usually=EVERY_FAILURE,
        )
        return [decision]

    def _is_open(self, degree: int) -> Bound:
        assert self.reroll
        can_pay = self.roller.formula(f"{self._spent} >= 1", f"{self.key}.spend")
        knowing = self.roller.knowing(self.known[degree])
        holds = knowing.holds(self.reroll.when, self.key)
        return all_of(self._is_of_the_party, can_pay, holds)

    @property
    def _is_of_the_party(self) -> Bound:
        return self.roller.names.is_of_the_party(self.roller.lead)

    @property
    def _spent(self) -> str:
        assert self.reroll
        file = self.rolled.file
        with blaming(f"{self.key}.spend"):
            known = [*file.tracks, *file.counters]
            name = inputs.named(self.reroll.spend, known, "track or counter")
        return inputs.plain_name(name)
