"""What the players may decide, in words that a plan and a story can use."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

from ..engines.program.building import all_of
from ..engines.program.expressions import ALWAYS, Bound, reads_of
from ..engines.program.nodes import Block, Decide, Option, Question, Touched
from ..engines.runs import NOBODY, AnyRuns, Role
from .steps import Step
from .values import Who

# What the lead is doing, as in "when Vex tries".
TRIES = "tries"
# A habit, as in "otherwise, take the first open choice".
FIRST_OPEN = "take the first open choice"


@dataclass(frozen=True)
class Choice:
    """One thing to do, in words.

    A rule stands for every choice that has its `advice`. So that must say just what
    the players decide, and nothing that play settles for them.
    """

    name: str  # in a plan's table, such as "duct"
    advice: str  # in a plan's rule, such as "choose duct"
    told: str = ""  # in a story, after the lead's name, such as "takes cover"


class Alternative(NamedTuple):
    """A choice, the block that follows it, and the roles that it casts.

    By habit the players take the first that is open and `is_habit`. Failing that,
    they take the last that is open.
    """

    choice: Choice
    then: Block = ()
    is_open: Bound = ALWAYS
    is_habit: Bound = ALWAYS
    casts: Mapping[Role, Hashable] = {}


def choose(
    step: Step,
    topic: str,
    alternatives: Sequence[Alternative],
    lead: Who = NOBODY,
    doing: str = TRIES,
    if_none: Block = (),
    usually: str = FIRST_OPEN,
) -> Decide:
    """A decision among a few things.

    `topic` is a word for what is decided, and `lead` is whoever it concerns. A plan
    says what they are `doing`, and what they do `usually`. `if_none` follows where no
    alternative is open.
    """
    branches = [each.then for each in alternatives]
    if all(each.is_open != ALWAYS for each in alternatives):
        branches.append(if_none)
    question = _Alternatives(step, topic, lead, alternatives)
    question.doing = doing
    question.usually = usually
    return Decide(question, branches=branches)


class StepQuestion(Question):
    """A question at a step, where `lead` may be settled already.

    A plan has its own rules for each `topic`.
    """

    doing = TRIES
    usually = FIRST_OPEN

    def __init__(self, step: Step, topic: str, lead: Who, reads: Touched) -> None:
        self.step = step
        self.where = step.name
        self.topic = topic
        self.lead = lead
        self.reads = reads
        if isinstance(lead, Role):
            # A plan must be able to say who the lead is.
            self.reads |= {lead}


class _Alternatives(StepQuestion):
    def __init__(
        self, step: Step, topic: str, lead: Who, alternatives: Sequence[Alternative]
    ) -> None:
        self._open: dict[Option, Bound] = {}
        self._habitual: dict[Option, Bound] = {}
        self.casts = frozenset(alternatives[0].casts)
        for branch, each in enumerate(alternatives):
            if each.casts.keys() != self.casts:
                raise AssertionError("Every alternative must cast the same roles.")
            option = Option(each.choice, branch, tuple(each.casts.items()))
            self._open[option] = each.is_open
            self._habitual[option] = all_of(each.is_open, each.is_habit)
        self._none = Option(None, branch=len(alternatives))
        self.is_a_choice = len(alternatives) > 1
        tests = [*self._open.values(), *self._habitual.values()]
        super().__init__(step, topic, lead, reads_of(tests))

    def habit(self, runs: AnyRuns) -> Iterator[tuple[Option, AnyRuns]]:
        for option, test in [*self._habitual.items(), *reversed(self._open.items())]:
            taking, others = runs.split(test.value(runs))
            if taking:
                yield option, taking
            if not others:
                return
            runs = others
        yield self._none, runs

    def options(self, runs: AnyRuns) -> Iterator[tuple[tuple[Option, ...], AnyRuns]]:
        for habit, alike in self.habit(runs):
            others = [each for each in self._open if each != habit]
            are_open = [self._open[each].value(alike) for each in others]
            for truths, group in alike.by(are_open):
                yield (habit, *compress(others, truths)), group
