"""A printed plan, read as a player would. It knows only the words, and refuses any that it does not know."""

import re
from typing import NamedTuple

from tests.reading import CHANCE

DEGREES = ["critical failure", "plain failure", "plain success", "critical success"]
RULE = re.compile(
    r"  At (?P<step>[\w ]+), "
    r"(?:(?:if (?P<tests>.+?))? ?"
    r"(?:when (?P<who>[\w ]+?) (?P<doing>tries again|tries|rolls|moves|is hit))?, )?"
    r"(?P<advice>(?:choose|send|let|reroll|do not|make|aim) .*)\."
)
# A player may fall back on a habit only if the plan says what it is.
HABITS = {
    "choose": "take the first open choice",
    "send": "send the team likeliest to succeed (of equals, the smallest, then the first listed)",
    "help": "send the team likeliest to succeed (of equals, the smallest, then the first listed)",
    "reroll": "reroll every failure that you can",
    "keep": "reroll every failure that you can",
    "move": "make the first open move",
    "aim": "aim each move by its own pick",
    "react": "let the first who can react make their first open reaction",
}
USUAL = "the usual helpers"


class Rule(NamedTuple):
    """A `choice` is such as ("move", "shoot"), as the interpreters name their options."""

    step: str
    who: str | None
    doing: str | None
    tests: list
    choice: tuple
    is_for_a_first_try: bool


def key(words):
    return words and words.replace(" ", "_")


def items(words):
    return re.split(", | and ", words) if words else []


def fighter(title):
    return re.sub(r" (\d+)$", r"#\1", title)


def team(words):
    return () if words == "nobody" else tuple(items(words))


def choice_in(advice):
    degree = f"({'|'.join(DEGREES)})"
    readings = {
        r"choose (.+)": lambda to: ("choose", key(to)),
        r"send (\w+)(?:, with the usual helpers)?": lambda who: ("send", who, USUAL),
        r"send (\w+), with (.+) helping": lambda who, helpers: ("send", who, team(helpers)),
        r"let (?:only )?(.+) help": lambda helpers: ("help", team(helpers)),
        rf"reroll a {degree}(?: at (.+))?": lambda roll, move: ("reroll", DEGREES.index(roll), key(move)),
        rf"do not reroll a {degree}(?: at (.+))?": lambda roll, move: (
            "keep",
            DEGREES.index(roll),
            key(move),
        ),
        r"make the move (.+)": lambda move: ("move", key(move)),
        r"aim (.+) at (.+)": lambda move, who: ("aim", key(move), fighter(who)),
        r"let nobody react": lambda: ("react", None, None),
        r"let (\w+) react with (.+)": lambda who, move: ("react", who, key(move)),
    }
    (choice,) = [
        reading(*found.groups())
        for pattern, reading in readings.items()
        if (found := re.fullmatch(pattern, advice))
    ]
    return choice


def rule_in(line):
    found = RULE.fullmatch(line)
    assert found, line
    advice = found["advice"].removesuffix(" on the first try")
    return Rule(
        key(found["step"]),
        found["who"],
        found["doing"],
        items(found["tests"]),
        choice_in(advice),
        is_for_a_first_try=advice != found["advice"],
    )


def is_within(value, words):
    first, *others = map(int, re.findall(r"-?\d+", words))
    if others:
        return first <= value <= others[0]
    return value < first if "below" in words else value >= first if "more" in words else value == first


def holds(test, table):
    """`table` is what a player sees: see `followers.py`."""
    if test in ("any of the party is out", "the whole party is standing"):
        return any(map(table.is_out, table.party)) == test.startswith("any")
    if found := re.fullmatch(r"retrying has (not )?made the roll (harder|easier)", test):
        change = table.one.difficulty - table.one.bonus
        return (change > 0 if found[2] == "harder" else change < 0) != bool(found[1])
    if found := re.fullmatch(r"there is no (.+)", test):
        return not table.who(found[1])
    amount = r"(?:is|are) (-?\d+|-?\d+ or more|below -?\d+|from -?\d+ to -?\d+)"
    if found := re.fullmatch(rf"(.+)'s (.+) {amount}", test):
        who = table.who(found[1])
        return bool(who) and is_within(table.values[f"{who}.{key(found[2])}"], found[3])
    if found := re.fullmatch(rf"(.+) {amount}", test):
        value = table.clocks[found[1]] if found[1].startswith("the ") else table.values[key(found[1])]
        return is_within(value, found[2])
    title, fact = re.fullmatch(r"(.+?) (?:is|has) (.+)", test).groups()
    who = table.who(title)
    if not who or fact == "in this fight":
        return bool(who)
    if fact in ("out", "standing"):
        return table.is_out(who) == (fact == "out")
    if fact in ("a reaction left", "no reaction left"):
        return (who in table.values["#reacted"]) == fact.startswith("no")
    return bool(table.values[f"{who}.{key(fact.removeprefix('not '))}"]) != fact.startswith("not ")


class Printed:
    def __init__(self, text):
        self.text = text
        self.rules = [rule_in(line) for line in text.splitlines() if line.startswith("  ")]

    def choice(self, step, who, options, table):
        """Of the `options`, whose first is the habit. `who` is the lead, if that is settled."""
        wishes = {
            choice
            for rule in self.rules
            if rule.step == step and rule.who in (None, who)
            for choice in options
            if table.means(rule, choice) and all(holds(each, table) for each in rule.tests)
        }
        assert len(wishes) <= 1, "two rules can be followed at once"
        if self.rules and not wishes and len(options) > 1:
            assert HABITS[options[0][0]] in self.text
        return wishes.pop() if wishes else options[0]

    def price(self, opening, pattern):
        """For each name in one sentence, its chances by the rules and by habit."""
        said = {}
        for line in self.text.splitlines():
            if line.startswith(opening):
                for part in items(line.removeprefix(opening).removesuffix(".")):
                    figures = rf"{pattern} {CHANCE}(?: of the time)? in place of {CHANCE}"
                    name, *chances = re.fullmatch(figures, part).groups()
                    said[key(name)] = chances
        return said
