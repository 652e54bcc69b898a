"""What play remembers of a lead's tries at one step."""

from ..chance.degrees import PLAIN_SUCCESS
from ..checks.retries import NO_SUCCESS_YET, SUCCESS_EARLIER, SUCCESS_JUST_NOW
from ..engines.program.building import compared
from ..engines.program.expressions import ALWAYS, NEVER, Bound, operation
from ..engines.program.forms import Blame, Expression
from ..engines.program.nodes import Block, Change
from ..engines.runs import MEMO, NOBODY, Column
from .rolled import EVERY_DEGREE, SUCCESSES
from .steps import Step

# The memos' names are the words that a plan has for them.
HARDER_BY = "the retries' penalty"
RAISED_BY = "the retries' added difficulty"
MADE = "the number of tries so far"
HISTORY = "the last success (0 none, 1 earlier, 2 just now)"


class TriesSoFar:
    """What cannot differ at this step has no memo, and is 0.

    The memos have an `owner` only in a round, where several leads try at once.
    """

    def __init__(self, step: Step, owner: int = NOBODY) -> None:
        self.step = step
        self.memos = {name: Column(name, owner, MEMO) for name in _needed_memos(step)}
        # What retries have added to the total needed, and to the difficulty.
        self.harder_by = Bound(self._value(HARDER_BY))
        self.raised_by = Bound(self._value(RAISED_BY))
        history = self._value(HISTORY)
        self.has_no_success = compared(history, "==", NO_SUCCESS_YET)
        self.follows_a_success = compared(history, "==", SUCCESS_JUST_NOW)

    def afresh(self) -> Block:
        return [Change(memo, "=", NEVER) for memo in self.memos.values()]

    def after(self, degree: int) -> Block:
        """What to remember of an attempt."""
        history: Expression = SUCCESS_JUST_NOW
        if degree < PLAIN_SUCCESS:
            history = operation("min", self._value(HISTORY), SUCCESS_EARLIER)
        changes = self._change(HISTORY, "=", history)
        again = self.step.again_after(degree)
        if again:
            sign = "=" if self.step.action.starts_over(again) else "+="
            changes += self._change(HARDER_BY, sign, again.harder_by)
            changes += self._change(RAISED_BY, sign, again.difficulty or 0)
            changes += self._change(MADE, "+=", 1)
        return changes

    def allow_another(self, degree: int) -> Bound:
        """Whether the row and the rules allow another try, once this is remembered."""
        if not self.step.again_after(degree):
            return NEVER
        most = self.step.action.max_attempts
        if most is None:
            return ALWAYS
        return compared(self._value(MADE), "<", most)

    def _value(self, name: str) -> Expression:
        return self.memos.get(name, 0)

    def _change(self, name: str, sign: str, amount: Expression) -> list[Change]:
        adds_nothing = sign == "+=" and amount == 0
        if name not in self.memos or adds_nothing:
            return []
        blame = Blame(f"{self.step.key}: again")
        return [Change(self.memos[name], sign, Bound(amount, blame))]


def _needed_memos(step: Step) -> list[str]:
    agains = [each for each in map(step.again_after, EVERY_DEGREE) if each]
    needed = []
    if any(each.harder_by for each in agains):
        needed.append(HARDER_BY)
    is_read = step.rules.trivial_checks or (step.terms and step.terms.shows)
    if is_read and any(each.difficulty for each in agains):
        needed.append(RAISED_BY)
    if any(map(step.again_after, SUCCESSES)):
        needed.append(HISTORY)
    if agains and step.action.max_attempts:
        needed.append(MADE)
    return needed
