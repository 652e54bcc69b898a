"""A move of the file under its rules: who makes it, at whom, and what may follow it."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from ...base import inputs
from ...base.errors import SpacerError, hint
from ...base.files import blaming
from ...rules import Rules
from ...rules.schema import Action
from ..keywords import RANDOM
from ..move_schema import ANY_MOVE, ENEMY, EVERYONE, FOES, PARTY, MoveTable, Picking
from ..rolled import EVERY_DEGREE, Rolled
from ..roster import People
from ..schema import SceneFile
from ..terms import NO_ROLLER, THE_TARGET, Terms


class Move(Rolled):
    """`by` has the plain names of the sides, characters and kinds that may make it."""

    table: MoveTable

    def __init__(
        self, name: str, file: SceneFile, rules: Rules, people: People
    ) -> None:
        self.table = file.moves[name]
        self.table.require_sensible_keys(f"moves.{name}")
        super().__init__(name, f"moves.{name}", file, rules)
        named = [people.members[who] for who in people.answering_to(self.table.by)]
        self.by = set(map(inputs.plain_name, [*self.table.by, *named]))
        self.targets = set(self.table.target or [ENEMY])
        self.is_a_reaction = bool(self.table.reacts_to)
        self.is_a_follow_up = not self.table.by
        opponent = self.table.opponent
        self.opposes_the_target = inputs.plain_name(str(opponent)) == THE_TARGET
        # The total of the hit then stands for the opponent's roll.
        self.opposes_the_hit = (
            self.is_a_reaction and opponent is None and bool(self.action.opponent_rolls)
        )
        self.rules = self.with_own_settings()
        if self.table.rolls:
            is_given = self.opposes_the_target or self.opposes_the_hit
            given = NO_ROLLER if is_given else None
            self.terms = Terms(self.table, self.key, self.rules, given_opponent=given)
            self.terms.shows = True

    @property
    def namesake(self) -> Action | None:
        """The rules' action of its name, if it rolls with no action of its own."""
        if self.table.action or not self.table.rolls:
            return None
        return self.general_rules.actions.get(inputs.plain_name(self.name))

    @property
    def own_criticals(self) -> Mapping[str, Any] | None:
        """A house rule on an attack's criticals must hold in a fight too."""
        if not self.namesake or not self.namesake.criticals:
            return self.table.criticals
        return {**self.namesake.criticals, **(self.table.criticals or {})}

    def is_by(self, side: str, name: str) -> bool:
        """`name` is a character's, or that of a kind of foe."""
        return not self.by.isdisjoint([EVERYONE, side, inputs.plain_name(name)])

    def picking(self, side: str) -> Picking:
        usual = self.file.pick.get(side, Picking(RANDOM))
        return self.table.pick.get(side, usual)

    def key_of_pick(self, side: str) -> str:
        return f"{self.key}.pick" if side in self.table.pick else "pick"

    @property
    def can_hit(self) -> bool:
        return bool(self.terms) and not self.table.resisted and not self.is_a_reaction

    def reacts_to(self, other: "Move") -> bool:
        named = set(map(inputs.plain_name, self.table.reacts_to))
        return not named.isdisjoint([ANY_MOVE, inputs.plain_name(other.name)])

    def proper(self, to: str, degree: int) -> str:
        """The step, ending or move that a row's `next` names."""
        file = self.file
        with blaming(f"{self.key}.{self.table.key_of(degree, 'next')}"):
            known = [*file.moves, *file.steps, *file.endings]
            return inputs.named(to, known, "follow-up, step or ending")

    @cached_property
    def leads_to(self) -> list[str]:
        names = []
        for degree in EVERY_DEGREE:
            for way in self.table.row(degree).next:
                names.append(self.proper(way.to, degree))
        return list(dict.fromkeys(names))

    @property
    def follow_ups(self) -> list[str]:
        return [name for name in self.leads_to if name in self.file.moves]


def moves_of(file: SceneFile, rules: Rules, people: People) -> dict[str, Move]:
    _require_a_maker_for_each(file)
    moves = {name: Move(name, file, rules, people) for name in file.moves}
    followed = {name for move in moves.values() for name in move.follow_ups}
    for move in moves.values():
        _require_known_movers(move, people)
        _require_hits(move, moves)
        if not move.is_a_follow_up and move.name in followed:
            raise SpacerError(
                f"{move.key}: a row's next names it, and a follow-up has no `by`. "
                "Remove that, or write the follow-up as a move of its own."
            )
    checked: set[str] = set()
    for name in moves:
        _require_no_loop([name], moves, checked)
    return moves


def _require_a_maker_for_each(file: SceneFile) -> None:
    """This comes first, since such a move is often a misspelling of the base's."""
    named: set[str] = set()
    for table in file.moves.values():
        for degree in EVERY_DEGREE:
            named.update(inputs.plain_name(way.to) for way in table.row(degree).next)
    for name, table in file.moves.items():
        is_a_follow_up = inputs.plain_name(name) in named
        if not table.by and not table.reacts_to and not is_a_follow_up:
            raise SpacerError(
                f'moves.{name}: nobody makes it. Add by = "everyone", or name it as a '
                f'follow-up, as in success = {{ next = "{name}" }}. '
                f"Or is it meant to change another move? {hint(name, file.moves)}"
            )


def _require_known_movers(move: Move, people: People) -> None:
    known = [EVERYONE, PARTY, FOES, *people.members, *people.foes]
    others = set(map(inputs.plain_name, [*people.others, *people.left_out]))
    for name in move.table.by:
        if inputs.plain_name(name) not in others:
            with blaming(f"{move.key}.by"):
                inputs.named(name, known, "character or foe")


def _require_hits(reaction: Move, moves: Mapping[str, Move]) -> None:
    for typed in reaction.table.reacts_to:
        with blaming(f"{reaction.key}.reacts_to"):
            name = inputs.named(typed, [*moves, ANY_MOVE], "move")
            if name in moves and not moves[name].can_hit:
                raise SpacerError(
                    f"{name} never hits, because it is resisted, rolls nothing or is "
                    "itself a reaction. Name a move that rolls to hit."
                )


def _require_no_loop(
    chain: list[str], moves: Mapping[str, Move], checked: set[str]
) -> None:
    *before, name = chain
    if name in before:
        raise SpacerError(
            f"moves.{before[-1]}: its follow-ups loop: {' -> '.join(chain)}. "
            "Remove one next. For more of one move in a turn, write times = 2."
        )
    if name not in checked:
        for following in moves[name].follow_ups:
            _require_no_loop([*chain, following], moves, checked)
        checked.add(name)
