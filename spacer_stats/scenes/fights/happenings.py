"""What a fight counts, and what it tells to a story."""

from dataclasses import dataclass

from ...engines.program.expressions import Bound
from ...engines.runs import Role
from .moves import Move


@dataclass(frozen=True)
class Made:
    """It is counted each time that somebody of a side uses a move."""

    move: str
    side: str


# These are told.


@dataclass(frozen=True)
class RoundBegins:
    number: Bound


@dataclass(frozen=True)
class TurnBegins:
    pass


@dataclass(frozen=True)
class Prepares:
    """A move's `do` comes next. Its roll is told first."""


@dataclass(frozen=True)
class UseBegins:
    move: Move
    mover: Role
    target: Role


@dataclass(frozen=True)
class Says:
    text: str


@dataclass(frozen=True)
class Resumes:
    """A reaction is over, and has done `what` to the hit, if anything."""

    what: str | None


@dataclass(frozen=True)
class Won:
    pass
