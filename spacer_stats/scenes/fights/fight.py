"""A fight step, with its foes and the moves that somebody in it can make."""

from collections.abc import Mapping
from typing import NamedTuple

from ...base.errors import SpacerError
from ...engines.runs import Role
from ...rules import Character
from ..move_schema import FOES, PARTY
from ..names import Names
from ..steps import Step
from .moves import Move
from .muster import Muster, Room


class Side(NamedTuple):
    """`called` has what a move's `by` may call each of those in its `places`."""

    name: str
    places: range
    called: tuple[str, ...]

    def role(self, name: str) -> Role:
        return Role(name, holders=self.places)

    @property
    def mover(self) -> Role:
        return self.role("mover")

    def makers(self, move: Move) -> tuple[int, ...]:
        """For each of the side, 1 if they may make it."""
        return tuple(int(move.is_by(self.name, each)) for each in self.called)


class Fight:
    def __init__(
        self,
        step: Step,
        moves: Mapping[str, Move],
        kinds: Mapping[str, Character],
        scene: Names,
        room: Room,
    ) -> None:
        if not moves:
            raise SpacerError(
                f"{step.key}.fight: nobody has a move. Start the file with "
                'extends = "spacer", "srd5" or "pf2", or write some under [moves].'
            )
        self.step = step
        self.every_move = moves
        self.muster = Muster(step, kinds, scene, room)
        foes = tuple(each.kind for each in self.muster.foes)
        size = len(scene.members)
        self.party = Side(PARTY, range(size), scene.members)
        self.foes = Side(FOES, range(size, size + len(foes)), foes)
        self.everyone = range(size + len(foes))

    def against(self, side: Side) -> Side:
        return self.foes if side == self.party else self.party

    def moves_of(self, side: Side) -> list[Move]:
        """Those that some of the side may make, in order. None is a follow-up."""
        return [move for move in self.every_move.values() if any(side.makers(move))]

    @property
    def moves(self) -> list[Move]:
        """Those of both sides, and all that may follow them."""
        made = [*self.moves_of(self.party), *self.moves_of(self.foes)]
        found = list(dict.fromkeys(made))
        # The list grows as it is read, so a follow-up's own follow-ups are found too.
        for move in found:
            following = [self.every_move[name] for name in move.follow_ups]
            found += [each for each in following if each not in found]
        return found

    @property
    def exits(self) -> set[str]:
        """The steps and endings that the rows of its moves name."""
        named = {name for move in self.moves for name in move.leads_to}
        return named - self.every_move.keys()
