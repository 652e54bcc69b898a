"""What the names in a scene's formulas stand for."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple, Self

from ..base import inputs
from ..base.errors import SpacerError, hint, shown
from ..base.files import blaming
from ..chance import formulas
from ..chance.dice import Dice
from ..chance.formulas import Call, Name
from ..engines.program.building import (
    added_up,
    any_of,
    by_cases,
    either,
    how_many,
    negated,
)
from ..engines.program.expressions import Bound, operation
from ..engines.program.forms import Blame, EarnedDice, Expression, SizedDice
from ..engines.program.nodes import Change
from ..engines.runs import NOBODY, Own, Role
from ..rules.scene_columns import stated
from ..rules.schema import COMATOSE
from .values import FOE, Values, Who
from .written import read_change, words_passed_over, written_dice

# The lead, at a step where play decides who that is.
LEAD = Role("lead")
AMOUNT = "amount"
STANDING = "standing"
# For a name of ours that stands where it is not known.
IN_A_FIGHT = "a fight's moves, until, next and otherwise"
AFTER_A_ROLL = "the rows of a step or a move that rolls, and a reroll's when"
KNOWN_ONLY_IN = {
    **dict.fromkeys(["round", "foes_standing"], IN_A_FIGHT),
    **dict.fromkeys(["total", "natural", "margin", "critical"], AFTER_A_ROLL),
    "repeat": "a move",
    "target": "a move that has picked one, and as in target.hp. "
    'With pick = "all", change it in a row, such as success.do',
    "attacker": "a reaction, and as in attacker.hp",
}


class Refusal(NamedTuple):
    """Why a formula may not use a name."""

    reason: str


# Further names for one formula. A name that the file declares wins over them.
Extra = Mapping[str, Expression | Refusal]
NO_EXTRA: Extra = {}


class Named(NamedTuple):
    name: str
    owner: Who


class Names(Values):
    @cached_property
    def out(self) -> Callable[[Who], Bound]:
        return cache(self._out)

    def speaker(self, lead: Who) -> "Speaker":
        return Speaker(self, lead, extra={}, owners={})

    def formula(
        self, text: str, key: str, lead: Who, *, takes_dice: bool = False
    ) -> Bound:
        return self.speaker(lead).formula(text, key, takes_dice=takes_dice)

    def dice_text(self, name: str, who: int) -> str:
        own = stated(self.fighters[who], name, self.file.columns)
        return self.file.dice[name] if own is None else str(own)

    @cached_property
    def files_own(self) -> set[str]:
        file = self.file
        return set(map(inputs.plain_name, [*file.counters, *file.tracks, *file.dice]))

    @cached_property
    def declared(self) -> set[str]:
        return set(
            map(inputs.plain_name, [*self.shared, *self.personal, *self.file.dice])
        )

    @cached_property
    def foes_standing(self) -> Expression:
        foe = Role("any foe", holders=self.foes_places)
        return how_many(foe, negated(self.out(foe)))

    def _out(self, who: Who) -> Bound:
        circular = Refusal("depends on this formula, so it cannot stand here")
        speaker = Speaker(self, who, {STANDING: circular}, owners={})
        own = speaker.formula(self.file.out or "0", "out")
        return any_of(self.cannot_act(who), own, negated(self.is_there(who)))


@dataclass(frozen=True)
class Speaker:
    """It binds formulas whose bare names are the `lead`'s.

    `owners` has the words for others, such as "target". `within` has the names of the
    dice that are being read.
    """

    names: Names
    lead: Who
    extra: Extra
    owners: Mapping[str, Who]
    within: tuple[str, ...] = ()

    def knowing(self, extra: Extra = NO_EXTRA, **owners: Who) -> Self:
        return replace(
            self, extra={**self.extra, **extra}, owners={**self.owners, **owners}
        )

    def speaking_for(self, lead: Who) -> Self:
        return replace(self, lead=lead)

    def formula(self, text: str, key: str, *, takes_dice: bool = False) -> Bound:
        """`key` is where it stands in the file."""
        return self._bound(text, f"{key} = {shown(text)}", takes_dice)

    def holds(self, when: str | None, key: str) -> Bound:
        """The `when` of the table at `key`. With none, it always holds."""
        return self.formula(when or "1", f"{key}.when")

    def change(self, text: str, key: str) -> Change:
        """A change as the file writes it, such as "hp -= d6"."""
        names = self.names
        with blaming(key):
            written = read_change(text)
            name, owner = self._named(written.target)
            is_built_in = name == FOE and FOE not in names.files_own
            if name in names.file.dice or is_built_in:
                raise SpacerError(f"{name} cannot be changed. Use a track for that.")
        where = f"{key} = {shown(text)}"
        amount = self._bound(written.amount, where, takes_dice=True)
        columns = names.columns(name, owner)
        target = Own(owner, name, columns) if isinstance(owner, Role) else columns[0]
        labels = tuple(map(names.label, columns))
        by = self.lead if name in names.file.tracks else None
        return Change(target, written.sign, amount, names.allowed(name), labels, by)

    # From text to an expression.

    def _bound(self, text: str, where: str, takes_dice: bool) -> Bound:
        with blaming(where):
            expression = self._read(text)
            if not takes_dice:
                _require_no_dice(expression)
        titles = self.names.titles
        if isinstance(self.lead, Role):
            return Bound(expression, Blame(where, self.lead, titles))
        if self.lead == NOBODY:
            return Bound(expression, Blame(where))
        return Bound(expression, Blame(f"{where}, for {titles[self.lead]}"))

    def _read(self, text: str) -> Expression:
        self._require_no_spaced_name(text)
        # In "2 fire", fire is taken for a damage type. The scene may have its own.
        own = self.names.files_own - set(self.within)
        lost = [name for name in words_passed_over(text) if name in own]
        if lost:
            raise SpacerError(f"{lost[0]} needs an operator before it, such as * or +.")
        return self._expression(formulas.read(text))

    def _require_no_spaced_name(self, text: str) -> None:
        if "." not in text:
            return
        for name in [*self.names.members, *(each.kind for each in self.names.foes)]:
            if " " in name and f"{name}." in text:
                raise SpacerError(f"in a formula, write {name.replace(' ', '_')}.")

    def _expression(self, formula: formulas.Formula) -> Expression:
        match formula:
            case Name():
                return self._meaning(formula.text)
            case Call("count", (test,)):
                return self._count(test)
            case Call("modifier", (statistic,)):
                return self._modifier(statistic)
            case Call("dice_in", (inside,)):
                return self._dice_in(inside)
            case Call("if", parts):
                return either(*map(self._expression, parts))
            case Call(formulas.SIZED, parts):
                number, sides = map(self._expression, parts)
                _require_no_dice(number, sides)
                return SizedDice(number, sides, formula.notation)
            case Call(name, parts):
                return operation(name, *map(self._expression, parts))
            case _:
                return formula if formula.terms else formula.flat

    def _meaning(self, text: str) -> Expression:
        names = self.names
        if text in self.extra and text not in names.declared:
            given = self.extra[text]
            if isinstance(given, Refusal):
                raise SpacerError(f"{text} {given.reason}.")
            return given
        if text == STANDING:
            outs = [names.out(who) for who in range(len(names.party))]
            return operation("-", len(outs), added_up(outs))
        name, owner = self._named(text, [STANDING, *self.extra])
        if name in names.file.dice:
            return self._dice(name, owner, only_written=False)
        if name in names.rules.conditions and inputs.plain_name(name) == COMATOSE:
            return any_of(names.too_low(owner), names.value(name, owner))
        names.mentions.read.add(name)
        return names.value(name, owner)

    def _count(self, test: formulas.Formula) -> Expression:
        if FOE in formulas.names_in(test) and FOE not in self.names.files_own:
            raise SpacerError("count() is of the party alone. Write foes_standing.")
        speakers = map(self.speaking_for, range(len(self.names.party)))
        return added_up(any_of(each._expression(test)) for each in speakers)

    def _modifier(self, statistic: formulas.Formula) -> Expression:
        names = self.names
        name, owner = Named("", NOBODY)
        if isinstance(statistic, Name):
            name, owner = self._named(statistic.text)
        if name not in names.rules.statistics:
            raise SpacerError(
                f"modifier takes a statistic. {hint(name, names.rules.statistics)}"
            )
        for who in names.places(owner):
            names.mentions.scores.add((names.titles[who], name))
        score = names.value(name, owner)
        table = names.rules.modifier_by_score
        # A fixed score below the table is a mistake only if play comes to this formula.
        if isinstance(score, int) and score in table:
            return table[score] if table[score].terms else table[score].flat
        return EarnedDice(name, score, table)

    # Dice from the sheet.

    def _dice(self, name: str, owner: Who, only_written: bool) -> Expression:
        """Those of whoever is meant. Fighters with the same dice are one case."""
        cases: dict[Expression, int] = {}
        case_of_each = []
        for who in self.names.places(owner):
            dice = self._dice_of(name, who, who, only_written)
            if isinstance(owner, Role) and Bound(dice).sources:
                dice = self._dice_of(name, who, owner, only_written)
            case_of_each.append(cases.setdefault(dice, len(cases)))
        if isinstance(owner, int) or len(cases) == 1:
            return next(iter(cases))
        return by_cases(Own(owner, name, tuple(case_of_each)), list(cases))

    def _dice_of(
        self, name: str, who: int, lead: Who, only_written: bool
    ) -> Expression:
        plain = inputs.plain_name(name)
        if plain in self.within:
            raise SpacerError(f"{name} is made of itself.")
        text = self.names.dice_text(name, who)
        within = (*self.within, plain)
        theirs = Speaker(self.names, lead, extra={}, owners={}, within=within)
        with blaming(f"{self.names.titles[who]}'s {name} is {shown(text)}"):
            if only_written:
                return theirs._dice_in(formulas.read(text))
            return theirs._read(text)

    def _dice_in(self, formula: formulas.Formula) -> Expression:
        total: Expression = 0
        for sign, part in written_dice(formula):
            dice = self._written_dice_of(part)
            if dice is not None:
                total = operation(sign, total, dice)
        return total

    def _written_dice_of(self, part: formulas.Formula) -> Expression | None:
        """None for a part of a sum that is only a number."""
        names = self.names
        if isinstance(part, Name):
            if part.text in self.extra and part.text not in names.declared:
                return None
            name, owner = self._named(part.text, [STANDING])
            if name not in names.file.dice:
                return None
            return self._dice(name, owner, only_written=True)
        expression = self._expression(part)
        if isinstance(part, Dice) or part.operation == formulas.SIZED:
            return expression
        if not all(isinstance(each, EarnedDice) for each in Bound(expression).rolls):
            raise SpacerError(
                "dice_in takes only a sum, such as 2d6 + d4 + 3. For dice that "
                "count only at times, give their number, as in (2 * raging)d6."
            )
        return None

    # Whose a name is.

    def _named(self, text: str, others: Iterable[str] = ()) -> Named:
        """`others` are only suggested, for a name that is misspelt."""
        names = self.names
        owner, _, typed = text.rpartition(".")
        personal = [*names.personal, *names.file.dice]
        if owner:
            word, who = self._owner(owner)
            return Named(inputs.named(typed, personal, f"value of {word}:"), who)
        if typed not in names.declared:
            _require_not_ours(typed, is_known=typed in self.extra)
        known = [*names.shared, *names.file.tracks, *others, *personal]
        name = inputs.named(typed, known, "name")
        if name in names.shared or name not in personal:
            return Named(name, NOBODY)
        if self.lead != NOBODY:
            return Named(name, self.lead)
        advice = "Add [characters]"
        if names.party:
            advice = f"Write {names.members[0]}.{name}, or count({name} < 3)"
        raise SpacerError(f"nobody leads here, so whose {name} is meant? {advice}.")

    def _owner(self, typed: str) -> tuple[str, Who]:
        """Their proper name, and who they are."""
        names = self.names
        kinds = [each.kind for each in names.foes]
        known = [*names.members, *self.owners, *kinds]
        if inputs.plain_name(typed) not in map(inputs.plain_name, known):
            _require_not_ours(typed, is_known=False)
        word = inputs.named(typed, known, "character")
        if word in names.members:
            return word, names.members.index(word)
        if word in self.owners:
            return word, self.owners[word]
        if kinds.count(word) > 1:
            raise SpacerError(
                f"this fight may have more than one {word}, so which is meant? "
                "Make that one a kind of foe of its own."
            )
        return word, names.foes_places[kinds.index(word)]


def _require_not_ours(name: str, *, is_known: bool) -> None:
    if is_known:
        raise SpacerError(f"{name} cannot stand here. Use a counter.")
    if name in KNOWN_ONLY_IN:
        raise SpacerError(f"{name} is known only in {KNOWN_ONLY_IN[name]}.")


def _require_no_dice(*expressions: Expression) -> None:
    if any(Bound(each).rolls for each in expressions):
        raise SpacerError(
            "dice may stand only in changes, bonuses and amounts. "
            "Roll into a counter first."
        )
