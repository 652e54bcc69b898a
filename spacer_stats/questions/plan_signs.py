"""What the players can see as they choose, in the words of a plan's rules.

Whatever is not listed here is play's own bookkeeping, and no rule tests it.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from ..base.words import spoken
from ..engines.exact.signs import Between, Sign
from ..engines.program.building import any_of, compared
from ..engines.program.expressions import Bound, operation
from ..engines.program.forms import Expression
from ..engines.runs import MEMO, NOBODY, Column
from ..scenes.consequences import ATTEMPTS_MADE
from ..scenes.fights.field import ROUND
from ..scenes.fights.reactions import HAS_A_REACTION
from ..scenes.names import Names
from ..scenes.retries import HARDER_BY, MADE
from ..scenes.values import FRAMES

# The appeal of each kind of sign. A clock rises with all that happens, and hit points
# fall as someone goes out. So either may stand in for the true reason, and must do
# clearly better to be named in its place.
WHO_IS_OUT = 1.0
ANYONE_OUT = 0.9
A_VALUE = 0.8
A_DETAIL = 0.7
A_CLOCK = 0.6


@dataclass(frozen=True, kw_only=True)
class Fact(Sign):
    """It is 1 or 0."""

    if_so: str
    if_not: str

    def words(self, span: Between) -> str:
        return self.if_so if span.least == 1 else self.if_not


@dataclass(frozen=True, kw_only=True)
class Amount(Sign):
    """`subject` ends with its verb, as in "alarm is"."""

    subject: str

    def words(self, span: Between) -> str:
        if span.least == span.most:
            return f"{self.subject} {span.least}"
        if span.most is None:
            return f"{self.subject} {span.least} or more"
        if span.least is None:
            return f"{self.subject} below {span.most + 1}"
        return f"{self.subject} from {span.least} to {span.most}"


def signs_of(names: Names, lead: int, known: Collection[Column]) -> list[Sign]:
    """Those that can change, and that rest only on the `known` columns."""
    signs = [
        *_who_is_out(names),
        *_counters(names),
        *_own_values(names),
        *_retries(lead),
        *_clocks(names),
    ]
    return [
        each
        for each in signs
        if each.value.reads
        if all(column in known for column in each.value.reads | each.is_there.reads)
    ]


def _who_is_out(names: Names) -> Iterator[Sign]:
    for who, title in enumerate(names.titles):
        yield Fact(
            value=any_of(names.out(who)),
            appeal=WHO_IS_OUT,
            is_there=names.is_there(who),
            if_so=f"{title} is out",
            if_not=f"{title} is standing",
        )
        yield Fact(
            value=names.is_there(who),
            appeal=WHO_IS_OUT,
            if_so=f"{title} is in this fight",
            if_not=f"there is no {title}",
        )
    yield Fact(
        value=any_of(*map(names.out, range(len(names.party)))),
        appeal=ANYONE_OUT,
        if_so="any of the party is out",
        if_not="the whole party is standing",
    )


def _counters(names: Names) -> Iterator[Sign]:
    for name in names.file.counters:
        subject = f"{spoken(name)} is"
        yield Amount(value=Bound(Column(name)), appeal=A_VALUE, subject=subject)


def _own_values(names: Names) -> Iterator[Sign]:
    conditions = names.rules.conditions
    for who, title in enumerate(names.titles):
        is_there = names.is_there(who)
        for name in names.personal:
            value = Bound(names.column(name, who))
            if name not in conditions:
                subject = f"{title}'s {spoken(name)} is"
                yield Amount(
                    value=value, appeal=A_VALUE, is_there=is_there, subject=subject
                )
            # Of any other condition, "is out" says all that matters.
            elif conditions[name].can_act:
                yield Fact(
                    value=value,
                    appeal=A_VALUE,
                    is_there=is_there,
                    if_so=f"{title} is {spoken(name)}",
                    if_not=f"{title} is not {spoken(name)}",
                )
        yield Fact(
            value=Bound(Column(HAS_A_REACTION, who, MEMO)),
            appeal=A_DETAIL,
            is_there=is_there,
            if_so=f"{title} has a reaction left",
            if_not=f"{title} has no reaction left",
        )


def _clocks(names: Names) -> Iterator[Sign]:
    # Play counts a fight's round as it begins, and any other attempt once it is rolled.
    earlier = operation("-", ATTEMPTS_MADE, 1 if names.foes else 0)
    clocks: dict[str, Expression] = {
        "the round is": ROUND,
        "the frames spent are": FRAMES,
        "the number of earlier attempts in the scene is": earlier,
    }
    for subject, value in clocks.items():
        yield Amount(value=Bound(value), appeal=A_CLOCK, subject=subject)


def _retries(lead: int) -> Iterator[Sign]:
    """The lead's own, whose memos have an owner only in a round."""
    for owner in dict.fromkeys([NOBODY, lead]):
        yield Amount(
            value=Bound(Column(MADE, owner, MEMO)),
            appeal=A_DETAIL,
            subject="the number of their earlier tries is",
        )
        for sign, word in {">": "harder", "<": "easier"}.items():
            yield Fact(
                value=compared(Column(HARDER_BY, owner, MEMO), sign, 0),
                appeal=A_DETAIL,
                if_so=f"retrying has made the roll {word}",
                if_not=f"retrying has not made the roll {word}",
            )
