"""The one grammar for dice and formulas.

A text is read into a tree, and is never run as Python. From the loosest binding to the
tightest: or; and; not; a comparison; + and -; * and /; a sign; and then a number,
dice, a name, a call or brackets.
"""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple, TypeVar

from ..base import limits
from ..base.errors import SpacerError, shown
from ..base.inputs import whole
from .convolution import mean_of
from .dice import NO_DICE, Dice
from .notation import FUDGE, LABEL, START
from .operations import TRUE_OR_FALSE, checked, combined
from .other_rollers import RefusedTermError, advice_on, read_our_term
from .scanner import Scanner

WORD = r"[^\W\d]\w*"
# For each level of binding, its operators. `not` stands just before a comparison.
OPERATORS = (r"or\b", r"and\b", "[<>=!]=|[<>]", "[+-]", "[*/]")
COMPARISON_LEVEL = 2
# Only whoever asks for a formula to be worked out knows what these come to.
CALLERS_FUNCTIONS = ("modifier", "count")
# The operation of dice whose number or size is a formula, as in (pool)d6.
SIZED = "sized"
# Only a scene works these out.
SCENES_OWN = {
    "if": "if(...) is only for a scene's formulas",
    "dice_in": "dice_in(...) is only for a scene's formulas",
    SIZED: "we cannot work out how many dice to roll, or which. "
    "Outside a scene, only plain numbers go before and after d",
}
# As in "2d6 + 3 (10)".
AVERAGE_AFTER = r"\( *-?[0-9.]+ *\)"

Result = TypeVar("Result")


class Name(NamedTuple):
    text: str  # it may have an owner, as Pim.hp does
    place: int  # where it stands, for an error


class Call(NamedTuple):
    """An operator or a function, and its parts."""

    operation: str
    parts: tuple["Formula", ...]
    place: int
    notation: str = ""  # of SIZED dice, whose parts are their number and their sides


Formula = Dice | Name | Call
# Gives the dice for a name, or for a call of one of the CALLERS_FUNCTIONS.
DiceForName = Callable[[Name | Call], Dice]


def as_dice(value: object, what: str) -> Dice:
    """Dice from notation, a whole number or the result of `dice(...)`."""
    if isinstance(value, Dice):
        return value
    value = getattr(value, "notation", value)
    if isinstance(value, str):
        return parse(value)
    return Dice(flat=whole(value, what))


@lru_cache(maxsize=1024)
def parse(text: str) -> Dice:
    """A text that has no names in it."""
    return _or_advice(_without_names, text)


def _without_names(text: str) -> Dice:
    return _value(_tree(text), _no_names, Scanner(text))


def _no_names(name: Name | Call) -> Dice:
    raise SpacerError("expected a number or a die such as d6.")


def worked_out(text: str, look_up: DiceForName) -> Dice:
    return _value(read(text), look_up, Scanner(text))


def names_in(formula: Formula) -> Iterator[str]:
    if isinstance(formula, Name):
        yield formula.text
    elif isinstance(formula, Call):
        for part in formula.parts:
            yield from names_in(part)


def _value(formula: Formula, look_up: DiceForName, text: Scanner) -> Dice:
    if isinstance(formula, Dice):
        return formula
    if isinstance(formula, Call) and formula.operation in SCENES_OWN:
        raise text.error(SCENES_OWN[formula.operation], formula.place)
    if isinstance(formula, Name) or formula.operation in CALLERS_FUNCTIONS:
        try:
            return look_up(formula)
        except SpacerError as error:
            raise _pointing(error, text, formula.place) from None
    parts = [_value(part, look_up, text) for part in formula.parts]
    try:
        return _operated(formula.operation, parts)
    except SpacerError as error:
        raise _pointing(error, text, formula.place) from None


def _pointing(error: SpacerError, text: Scanner, place: int) -> SpacerError:
    return text.error(str(error).removesuffix("."), place)


def _operated(operation: str, parts: list[Dice]) -> Dice:
    result, *others = parts
    for other in others:
        if operation == "+":
            result = checked(result.plus(other))
        elif operation == "-":
            result = checked(result.plus(other.negated()))
        else:
            result = combined(operation, result, other)
    return result


@lru_cache(maxsize=1024)
def read(text: str) -> Formula:
    return _or_advice(_tree, text)


def _or_advice(interpret: Callable[[str], Result], text: str) -> Result:
    """Interpret a text or, if it is another roller's, advise one that we would take."""
    try:
        return interpret(text)
    except RefusedTermError as error:
        advice = advice_on(text, error.start, interpret)
        raise Scanner(text).error(advice, error.place) from None


def _tree(text: str) -> Formula:
    advice = "Write the dice shorter."
    limits.require(len(text), limits.DICE_TEXT, "characters of dice notation", advice)
    return _Reader(text).everything()


def _is_a_roll(formula: Formula) -> bool:
    """Whether it is an amount with dice in it, and not a test of one."""
    if isinstance(formula, Dice):
        return bool(formula.terms)
    if isinstance(formula, Name) or formula.operation in TRUE_OR_FALSE:
        return False
    return formula.operation == SIZED or any(_is_a_roll(part) for part in formula.parts)


class _Reader(Scanner):
    """Each method reads one part of the grammar, and moves past it."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.depth = 0
        self.operations = 0
        self.has_labels = False

    def everything(self) -> Formula:
        formula = self.level(0)
        if self.sees("="):
            raise self.error("to compare, write ==")
        if self.sees("."):
            raise self.error("expected an operator such as +, or the end")
        return formula

    def call(self, operation: str, place: int, *parts: Formula) -> Call:
        if operation not in ("+", "-"):
            self.operations += len(parts) - 1
        if self.operations > limits.OPERATIONS:
            problem = f"the limit is {limits.OPERATIONS} operations besides + and -"
            raise self.error(problem, place)
        return Call(operation, parts, place)

    def nested(self, level: int) -> Formula:
        self.depth += 1
        if self.depth > limits.NESTING:
            raise self.error(f"the limit is {limits.NESTING} deep", self.last)
        formula = self.level(level)
        self.depth -= 1
        return formula

    def level(self, level: int) -> Formula:
        """Parts that are joined by this level's operators, or by tighter ones."""
        if level == len(OPERATORS):
            return self.signed()
        if level == COMPARISON_LEVEL and self.take(r"not\b"):
            place = self.last
            return self.call("==", place, self.nested(level), NO_DICE)
        formula = self.level(level + 1)
        while operator := self.take(OPERATORS[level]):
            place = self.last
            if operator == "-" and not self.is_at_space and self.sees("-"):
                raise self.error("two minus signs together may be a dash. Write + or -")
            formula = self.call(operator, place, formula, self.level(level + 1))
            if level < COMPARISON_LEVEL:
                self.require_no_amounts(formula)
            if level == COMPARISON_LEVEL and self.sees(OPERATORS[level]):
                raise self.error("join two comparisons with and")
        return formula

    def require_no_amounts(self, joined: Call) -> None:
        """Otherwise "1d8 fire and 1d6 cold" would come to 1."""
        if self.has_labels or any(_is_a_roll(part) for part in joined.parts):
            raise self.error(
                f"{joined.operation} joins comparisons, not amounts. "
                "To add them, write +. For the higher of two, write max(d8, d6)",
                joined.place,
            )

    def signed(self) -> Formula:
        """A piece, with any signs before it and any labels after it."""
        sign = self.take("[+-]")
        if sign:
            place = self.last
            return self.call(sign, place, NO_DICE, self.nested(len(OPERATORS)))
        is_dice = self.sees(START)
        formula = self.piece()
        if not is_dice and self.sees("d[0-9%]"):
            # Advice to put an operator between would turn (d4)d6 into another roll.
            raise self.error(
                "we cannot work out how many dice to roll. "
                "Only a plain number goes before d or, in a scene, "
                "a formula in brackets"
            )
        while self.take(LABEL):
            self.has_labels = True
        if self.sees(AVERAGE_AFTER):
            raise self.error("if this number in brackets is the average, leave it out")
        return formula

    def piece(self) -> Formula:
        start = self.ahead
        if self.sees(r"[0-9]*d\("):
            number = self.take_number(may_be_negative=False)
            if number is None:
                number = 1
            return self.sized(Dice(flat=number), start)
        # "2 damage" starts as dice do.
        if self.sees(START) and not self.sees(f"[0-9]+ *(?:{LABEL})"):
            dice = Dice((read_our_term(self),))
            # As a sum it has a place, for an error if the dice are past a limit.
            return self.call("+", start, NO_DICE, dice)
        if self.sees("[0-9]"):
            number = self.number(0, limits.NUMBER, "a number")
            if self.sees(r"\(") and not self.sees(AVERAGE_AFTER):
                return self.stat_block(number, start)
            return Dice(flat=number)
        if self.sees(r"\("):
            (inside,) = self.bracketed(most=1)
            if self.sees(rf"d(?:[0-9%(]|{FUDGE})"):
                return self.sized(inside, start)
            return inside
        if self.sees("{"):
            raise self.error(
                "we cannot read a group in braces. "
                "For the higher of two totals, write max(d8, d6)"
            )
        if self.sees(r"(?:and|or|not)\b") or not self.sees(WORD):
            raise self.error("expected a number or a die such as d6")
        word = self.take(rf"{WORD}(?:\.{WORD})?")
        if self.sees(r"\("):
            return self.function(word, start)
        return Name(word, start)

    def sized(self, number: Formula, start: int) -> Call:
        """The rest of a term whose number of dice has been read."""
        self.take("d")
        if self.sees(r"\("):
            (sides,) = self.bracketed(most=1)
            opening = "d{}"  # the sides go in once they are known
        else:
            sides = Dice(flat=1)  # never used: the sides are in the notation
            opening = "d"
        notation = opening + self.rest_of_term(opening)
        call = self.call(SIZED, start, number, sides)
        return call._replace(notation=notation)

    def rest_of_term(self, opening: str) -> str:
        """What follows the opening of SIZED dice, as it is written."""
        # The most dice, of the largest size, allow any suffix.
        largest = f"{limits.DICE_IN_TERM}{opening.format(limits.SIDES)}"
        stand_in = Scanner(largest + self.text[self.place :])
        try:
            read_our_term(stand_in)
        except (SpacerError, RefusedTermError):
            problem = "after d, expected the notation of dice, as in (pool)d6cs>=5"
            raise self.error(problem) from None
        rest = stand_in.text[len(largest) : stand_in.place]
        self.place += len(rest)
        return rest

    def function(self, name: str, start: int) -> Call:
        if name in (*CALLERS_FUNCTIONS, "dice_in"):
            return self.call(name, start, *self.bracketed(most=1))
        if name == "if":
            parts = self.bracketed(most=3)
            if len(parts) < 3:
                raise self.error(
                    "if needs three parts, as in if(hp < 3, d4, d8)", start
                )
            return self.call(name, start, *parts)
        if name not in ("min", "max"):
            known = "min, max, modifier and count and, in a scene, if and dice_in"
            raise self.error(f"the functions are {known}", start)
        parts = self.bracketed(most=limits.OPERATIONS)
        if len(parts) < 2:
            problem = f"{name} needs two parts or more, as in {name}(d8, d6)"
            raise self.error(problem, start)
        return self.call(name, start, *parts)

    def bracketed(self, most: int) -> list[Formula]:
        self.take(r"\(")
        parts = [self.nested(0)]
        while len(parts) < most and self.take(","):
            parts.append(self.nested(0))
        if not self.take(r"\)"):
            raise self.error("expected a closing bracket")
        return parts

    def stat_block(self, average: int, start: int) -> Dice:
        """As in "7 (1d8 + 3)". Some rollers would multiply, so 7 must be the mean."""
        has_space = self.is_at_space
        (inside,) = self.bracketed(most=1)
        dice = _value(inside, _no_names, self)
        mean = round(mean_of(dice), 9)
        is_average = math.floor(mean) <= average <= math.ceil(mean)
        if has_space and dice.terms and is_average:
            return dice
        raise self.error(
            f"a stat block would give the average of {shown(str(dice))} and a space. "
            "To multiply, write *",
            start,
        )
