"""What an attempt does to a run: its frames, its effects, and the step's changes."""

from ..engines.program.expressions import ALWAYS, NEVER, Bound
from ..engines.program.forms import Blame
from ..engines.program.nodes import Block, Change, Node, Note, Tell
from ..engines.runs import MEMO, NOBODY, Column
from ..rules.schema import AFTER_SUCCESS, ASSISTED
from .effects import Effects, WrittenChanges, changing, rows_changes
from .events import FrameSpent, RowApplies
from .keywords import TOGETHER
from .names import Extra, Names
from .retries import TriesSoFar
from .rolled import NUMBERS
from .steps import Step
from .teams import HELPED
from .throws import IN_A_GROUP, Numbers, is_critical
from .values import FRAMES, Who

# In play only for players who mind how many attempts are left.
ATTEMPTS_MADE = Column("the number of attempts so far", kind=MEMO)


def time_passes(step: Step) -> Block:
    block: list[Node] = [Change(ATTEMPTS_MADE, "+=", ALWAYS)]
    if step.frames:
        frames = Bound(step.frames, Blame(f"{step.key}.frames"))
        block.append(Note(FrameSpent(step.name), frames))
        block.append(Change(FRAMES, "+=", frames))
    return block


def numbers_of(step: Step, lead: Who) -> Numbers | None:
    """None where no formula reads them."""
    if not step.terms or not step.terms.shows:
        return None
    is_in_a_round = step.who == TOGETHER
    owner = lead if is_in_a_round and isinstance(lead, int) else NOBODY
    return Numbers("the roll", owner)


def known_of_the_roll(step: Step, lead: Who, degree: int) -> Extra:
    """The names that a row, or a reroll's `when`, has for it."""
    if not step.terms:
        return {}
    numbers = numbers_of(step, lead)
    if numbers:
        return numbers.known(is_critical(degree))
    return {**dict.fromkeys(NUMBERS, IN_A_GROUP), "critical": is_critical(degree)}


class Consequences:
    """Those of one lead's roll at one step."""

    def __init__(
        self, step: Step, names: Names, lead: Who, retries: TriesSoFar
    ) -> None:
        self.step = step
        self.lead = lead
        self.speaker = names.speaker(lead)
        built_in = {
            ASSISTED: Bound(HELPED) if step.helpers else NEVER,
            AFTER_SUCCESS: retries.follows_a_success,
        }
        self._effects = Effects(step, step.name, self.speaker, built_in)
        every_time = WrittenChanges(step.table.do, f"{step.key}.do")
        self._every_time = changing(self.speaker, every_time, step.name)

    def of(self, degree: int) -> Block:
        """The action's effects, then the step's changes, then the row's."""
        return [
            Tell(RowApplies(self.step, self.lead)),
            *self._effects.of(degree),
            *self._every_time,
            *self._rows_changes(degree),
        ]

    def own(self, degree: int) -> Block:
        """Without the changes that every degree makes."""
        return [*self._effects.of(degree), *self._rows_changes(degree)]

    def _rows_changes(self, degree: int) -> Block:
        step = self.step
        if not step.rows[degree].do:
            return []
        speaker = self.speaker.knowing(known_of_the_roll(step, self.lead, degree))
        return changing(speaker, rows_changes(step, degree), step.name)
