"""A fight in a story, told as a table's log would be: a line for each turn."""

from collections.abc import Hashable
from functools import cached_property

from ...base.inputs import plain_name
from ...base.words import spoken
from ...chance.degrees import PLAIN_SUCCESS
from ...chance.formulas import names_in, read
from ...engines.program.interpreter import Changed, Chosen
from ...engines.program.nodes import IS_ROLLED
from ...engines.runs import Column, Runs
from ..choices import Choice, StepQuestion
from ..events import FirstStands, Showed
from ..extending import moves_of_the_bases
from ..move_schema import STOPPED, TAKEN
from ..narration import Narration, column_in, number_in, who_in
from .field import Field
from .happenings import (
    Prepares,
    Resumes,
    RoundBegins,
    Says,
    TurnBegins,
    UseBegins,
    Won,
)

# For each degree, the worst first.
OF_AN_ATTACK = ("misses critically", "misses", "hits", "hits critically")
OF_A_CHECK = ("fails critically", "fails", "succeeds", "succeeds critically")


class Log:
    """It adds to the `narration`."""

    def __init__(self, field: Field, narration: Narration) -> None:
        self.field = field
        self.names = field.names
        self.narration = narration
        self._use: UseBegins | None = None
        # The use that a reaction has broken into.
        self._hit: UseBegins | None = None
        self._is_preparing = False
        # The line as it stood just after a hit, when its harm can still join on.
        self._after_a_hit = ""

    def hear(self, event: Hashable, run: Runs) -> bool:
        """Whether it has told the event."""
        match event:
            case RoundBegins(number):
                self._round(number_in(number.value(run)), run)
            case TurnBegins():
                self.narration.begin("    ")
            case Prepares():
                self.narration.tell_changes()
                self._is_preparing = True
            case UseBegins():
                self._uses(event, run)
            case Showed(degree, total):
                self._showed(degree, number_in(total.value(run)), run)
            case Chosen(StepQuestion() as question, Choice() as choice) if choice.told:
                name = self.names.titles[who_in(question.lead, run)]
                self.narration.add(f"{name} {choice.told}.")
            case FirstStands():
                self.narration.add("The first roll stands.")
            case Changed(change, new):
                if change.labels:
                    self._changed(column_in(change.target, run), new, run)
            case Says(text):
                self._says(text)
            case Resumes(what):
                self._resumes(what, run)
            case Won():
                self.narration.begin("  The fight is won.")
            case _:
                return False
        return True

    def _round(self, number: int, run: Runs) -> None:
        if number == 1:
            self.narration.meet(self.names, run)
        self.narration.begin(f"  Round {number}")

    def _uses(self, use: UseBegins, run: Runs) -> None:
        # What the move's `do` has changed is told beside its name.
        costs = self.narration.take_changes() if self._is_preparing else []
        self._is_preparing = False
        if use.move.is_a_reaction:
            self._hit = self._use
        self._use = use
        mover = who_in(use.mover, run)
        target = who_in(use.target, run)
        name = spoken(use.move.name)
        on_whom = [] if target == mover else [self.names.titles[target]]
        words = [self.names.titles[mover]]
        if use.move.is_a_reaction:
            words.append(f"reacts with {name}")
        elif use.move.name in moves_of_the_bases():
            # Only these are known to be verbs. A designer's may be "breath" or "axe".
            words += [f"{name}s", *on_whom]
        else:
            words += [f"uses {name}", *(f"on {each}" for each in on_whom)]
        if costs:
            words.append(f"({'; '.join(costs)})")
        self.narration.add(" ".join(words) + (":" if use.move.terms else "."))

    def _showed(self, degree: int, total: int, run: Runs) -> None:
        use = self._use
        assert use
        mover = who_in(use.mover, run)
        target = who_in(use.target, run)
        party = self.field.fight.party.places
        is_an_attack = use.move.can_hit and (mover in party) != (target in party)
        result = OF_AN_ATTACK[degree] if is_an_attack else OF_A_CHECK[degree]
        if not number_in(run[IS_ROLLED]):
            words = f"it {result} with no roll."
        elif use.move.table.resisted:
            words = f"{self.names.titles[target]} rolls {total} and {result}."
        else:
            words = f"{total} {result}."
        self.narration.add(words)
        if is_an_attack and degree >= PLAIN_SUCCESS:
            self._after_a_hit = self.narration.lines[-1]

    def _changed(self, column: Column, after: int, run: Runs) -> None:
        before = number_in(run[column])
        narration = self.narration
        if self._is_harm(column, run) and after <= before:
            which = f" {spoken(column.name)}" if len(self._vital_tracks) > 1 else ""
            harm = f" for {before - after}{which}, leaving {after}."
            narration.lines[-1] = narration.lines[-1].removesuffix(".") + harm
        else:
            narration.changed(column, before, after)

    def _is_harm(self, column: Column, run: Runs) -> bool:
        """Whether a hit has just been told, and this keeps its target up."""
        if self._is_preparing or self.narration.lines[-1] != self._after_a_hit:
            return False
        if column in self.narration.untold:
            return False
        assert self._use
        target = who_in(self._use.target, run)
        return column.who == target and column.name in self._vital_tracks

    @cached_property
    def _vital_tracks(self) -> list[str]:
        """Those that the scene's `out` names."""
        file = self.names.file
        named = set(names_in(read(file.out or "0")))
        return [name for name in file.tracks if plain_name(name) in named]

    def _says(self, text: str) -> None:
        self.narration.add_text(text)
        self._after_a_hit = ""

    def _resumes(self, what: str | None, run: Runs) -> None:
        assert self._use
        if what == STOPPED:
            self.narration.add("The hit is stopped.")
        if what == TAKEN:
            reactor = self.names.titles[who_in(self._use.mover, run)]
            self.narration.add(f"{reactor} takes the hit.")
        self._use = self._hit
