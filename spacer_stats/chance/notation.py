"""One term of dice notation, such as 4d6kh3: the dice, and then their suffixes.

Spellings that popular rollers read differently are refused.
"""

import re
from functools import lru_cache

from ..base import limits
from .dice import NO_DICE, Dice, Die, Term
from .operations import checked
from .scanner import Scanner

DAMAGE_TYPES = (
    "acid|bleed|bludgeoning|cold|electricity|fire|force|lightning|mental|necrotic|"
    "piercing|poison|psychic|radiant|slashing|sonic|spirit|thunder|vitality|void"
)
LABEL = rf"\[[^\[\]]*\]|(?:{DAMAGE_TYPES}|damage)\b"
# A name such as dfence starts as dF does, so the F must end the word or have a suffix.
FUDGE = r"f(?:\b|(?=k|r[or0-9]|d[hl0-9]|m[ia][nx]|cs))"
# How dice start.
START = rf"(?:[0-9]+ *d|d *(?:[0-9%]|{FUDGE})|d\b)"
SUFFIX = (
    r"(?!(?<= )!=)!!?"  # explode; but after a space, != compares
    r"|r[or]|r(?![^\W\d])"  # reroll
    r"|k[hl]?"  # keep
    r"|d[hl]|(?<! )d(?=[0-9])"  # drop
    r"|min|max|cs"
)
KEEPS = ("k", "kh", "kl", "d", "dh", "dl")


class OtherSpellingError(Exception):
    """The suffix at `place` is another roller's, or rollers read it differently."""

    def __init__(self, place: int) -> None:
        self.place = place


def read_dice(text: Scanner) -> tuple[int, Die]:
    """The number of dice and their kind, which come before a term's suffixes."""
    number = _number_or_one(text, 1, limits.DICE_IN_TERM, "the number of dice")
    text.take("d")
    if text.take("f"):
        return number, Die(-1, 1)
    if text.take("%"):
        return number, Die(1, 100)
    sides = text.number(1, limits.SIDES, "the number of sides")
    return number, Die(1, sides)


def read_term(text: Scanner) -> Term:
    start = text.ahead
    number, die = read_dice(text)
    keep = 0
    words: list[str] = []
    places: dict[str, int] = {}  # where each kind of suffix stands
    while word := text.take(SUFFIX):
        kind = _kind_of(word)
        is_second_reroll = kind == "reroll" and kind in places
        if word == "r" or is_second_reroll:
            raise OtherSpellingError(text.last)
        if kind in places:
            raise text.error("a term takes each of its endings once", text.last)
        words.append(word)
        places[kind] = text.last
        if kind == "keep":
            keep = _keep(text, word, number)
        else:
            die = _changed(text, die, word)
            _require_an_end(text, die, places[kind])
    if "explode" in places and ("min" in places or "max" in places):
        raise text.error("min and max do not go with !", start)
    _require_one_reading(text, words, places)
    if "!" in words and "cs" in words:
        die = die._replace(counts_each=True)
    return Term(die, number, keep)


@lru_cache(maxsize=1024)
def sized(number: int, sides: int, notation: str) -> Dice:
    """So many dice, where `notation` is the rest of their term, such as "d{}kh2".

    To keep more than there are is to keep them all, and to drop as many leaves none.
    """
    if number < 1 or sides < 1:
        return NO_DICE
    limits.require(number, limits.DICE_IN_TERM, "dice", "Hold their number with min.")
    # The most dice allow any suffix, so the term is read for that many.
    largest = read_term(Scanner(f"{limits.DICE_IN_TERM}{notation.format(sides)}"))
    after_d = notation[1:]
    if re.search("d[hl0-9]", after_d, re.IGNORECASE):
        dropped = largest.number - largest.kept
        kept = number - dropped
    else:
        kept = min(largest.kept, number)
    if kept < 1:
        return NO_DICE
    keep = _as_keep(kept, number, keeps_lowest=largest.keep < 0)
    term = Term(largest.die, number, keep)
    return checked(Dice(terms=(term,)))


def runs_on(text: Scanner) -> bool:
    """Whether something that could be a suffix comes next, with no space before it."""
    if text.is_at_space or text.sees(rf"{LABEL}|(?:and|or)\b"):
        return False
    return bool(text.sees(r"[\w<>=]"))


def _number_or_one(text: Scanner, low: int, high: int, what: str) -> int:
    if text.sees("[0-9]"):
        return text.number(low, high, what)
    return 1


def _kind_of(word: str) -> str:
    if word in KEEPS:
        return "keep"
    if word.startswith("!"):
        return "explode"
    if word.startswith("r"):
        return "reroll"
    return word


def _keep(text: Scanner, word: str, number: int) -> int:
    """A keep or a drop among so many dice, as `Term.keep` holds it."""
    if word.startswith("k"):
        kept = _number_or_one(text, 1, number, "the number of dice kept")
    elif number == 1 and not text.sees("0"):
        raise text.error("dropping the only die would leave none", text.last)
    else:
        dropped = _number_or_one(text, 0, number - 1, "the number of dice dropped")
        kept = number - dropped
    return _as_keep(kept, number, keeps_lowest=word in ("kl", "dh"))


def _as_keep(kept: int, number: int, *, keeps_lowest: bool) -> int:
    """The `Term.keep` that keeps so many of a number of dice."""
    if kept == number:
        return 0
    return -kept if keeps_lowest else kept


def _changed(text: Scanner, die: Die, word: str) -> Die:
    """The die with one more suffix, whose word has just been read."""
    if word in ("!", "!!"):
        return die._replace(explodes=True)
    if word in ("ro", "rr"):
        faces = _faces(text, word, die.low, die.high)
        return die._replace(rerolls=faces, until_other=word == "rr")
    if word == "cs":
        faces = _faces(text, word, -limits.NUMBER, limits.NUMBER)
        return die._replace(counts=faces)
    least, most = die.within or (die.low, die.high)
    face = text.number(least, most, "the face")
    within = (face, most) if word == "min" else (least, face)
    if within == (die.low, die.high):
        return die._replace(within=())
    return die._replace(within=within)


def _require_an_end(text: Scanner, die: Die, at: int) -> None:
    standing = die.sides
    if die.until_other:
        standing -= die.rerolled_sides
    if not standing:
        raise text.error("this die would be rerolled for ever", at)
    if die.explodes and die.faces == (die.high, die.high):
        raise text.error("this die would explode for ever", at)


def _faces(text: Scanner, word: str, low: int, high: int) -> tuple[int, int]:
    """The first and the last face meant by "3", "=3", "<=3" or ">=3"."""
    # Rollers disagree on whether <3 takes in the 3, and on what cs3 does.
    if text.sees("[<>](?! *=)") or (word == "cs" and text.sees("[0-9]")):
        raise OtherSpellingError(text.ahead)
    if word == "cs" and not text.sees("[<>=]"):
        raise text.error("say which dice count, as in cs>=5")
    sign = text.take("[<>]?=")
    face = text.number(low, high, "the face")
    if sign == "<=":
        return low, face
    if sign == ">=":
        return face, high
    return face, face


def _require_one_reading(
    text: Scanner, words: list[str], places: dict[str, int]
) -> None:
    """`places` says where each kind of suffix stands."""
    if "keep" in places and "cs" in places:
        raise OtherSpellingError(places["cs"])
    # We explode and reroll first, but some rollers go in the order written.
    later = [places[kind] for kind in ("keep", "min", "max", "cs") if kind in places]
    for kind in ("explode", "reroll"):
        if kind in places and later and min(later) < places[kind]:
            raise OtherSpellingError(places[kind])
    if "!" in words and "keep" in places:
        raise OtherSpellingError(places["explode"])
    if runs_on(text):
        raise OtherSpellingError(text.ahead)
