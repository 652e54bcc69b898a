"""What can happen in a scene.

A `Note` counts an event for the figures; a `Tell` is for the story.
"""

from dataclasses import dataclass

from ..engines.program.expressions import Bound
from ..engines.runs import Role
from .steps import Step
from .values import Who

# That of the roll in hand, for the story.
DIFFICULTY = Role("difficulty")

# These are counted.


@dataclass(frozen=True)
class Reached:
    """A run enters a step for the first time."""

    step: str


@dataclass(frozen=True)
class Skipped:
    """A run enters a step whose task is still to do, and nobody may try it."""

    step: str


@dataclass(frozen=True)
class Attempted:
    step: str


@dataclass(frozen=True)
class FrameSpent:
    step: str


@dataclass(frozen=True)
class GaveUp:
    """A lead stops trying, with no success."""

    step: str


@dataclass(frozen=True)
class WentOut:
    step: str
    who: int


@dataclass(frozen=True)
class EndedOut:
    who: int


@dataclass(frozen=True)
class CleanSuccess:
    """A good ending, with nobody out."""


@dataclass(frozen=True)
class Fought:
    """A fight begins."""

    step: str


@dataclass(frozen=True)
class Victory:
    step: str


@dataclass(frozen=True)
class RoundsRanOut:
    step: str


@dataclass(frozen=True)
class EndedWellMidway:
    """The scene comes to a good ending while a fight goes on."""

    step: str


# These are details. All but the last are counted for a character.


@dataclass(frozen=True)
class Acted:
    """They lead a step's roll, or make a move."""


@dataclass(frozen=True)
class RolledOnce:
    """They roll for a step or a move, with any reroll."""


@dataclass(frozen=True)
class Succeeded:
    pass


@dataclass(frozen=True)
class Teamed:
    """It is counted for the `Crew` that makes a roll."""


@dataclass(frozen=True)
class Outlasted:
    """A fight goes on past its first round."""

    step: str


# These are told.


@dataclass(frozen=True)
class Entered:
    step: Step


@dataclass(frozen=True)
class Acts:
    """An attempt that rolls nothing."""

    lead: Who


@dataclass(frozen=True)
class Trying:
    """A roll is about to be made at the DIFFICULTY. Retries make it `harder_by`."""

    step: Step
    lead: Who
    harder_by: Bound


@dataclass(frozen=True)
class Saves:
    effect: str
    difficulty: int


@dataclass(frozen=True)
class RowApplies:
    """The row of the degree that this lead has rolled."""

    step: Step
    lead: Who


@dataclass(frozen=True)
class Settled:
    """An attempt's changes have all been made."""


@dataclass(frozen=True)
class Showed:
    """A roll that shows its dice has been made."""

    degree: int
    total: Bound


@dataclass(frozen=True)
class FirstStands:
    """A reroll was no better than the first roll, of this degree."""

    degree: int
