"""The order of play outside a fight, and what a fight shares with it, a state at a time.

A *point* of play is (values, task), and a *task* is (method, *arguments). The method takes the values and
the arguments, and gives the *options* from there. An option is a list of (point, chance), and the first is
the habit. An argument named `then` is the task to go on with.

Values whose keys start with # are the interpreter's own notes, such as the order of turns.
"""

import re
from collections import Counter
from functools import cache
from typing import NamedTuple

from tests.oracle import DEGREES
from tests.scenes.fight_dice import Roll, Scope, Sheets, Values, certainly, rolls, several

FAILURE, SUCCESS = 1, 2
NUMBERS = ("natural", "total", "margin")
NOBODY = Scope()
NO_FIGHT = {"#foes": (), "#order": (), "#round": 0, "#reacted": frozenset()}


class Try(NamedTuple):
    """A lead's try at a step, with the change that earlier tries have made."""

    lead: str | None
    bonus: int = 0
    difficulty: int = 0
    after_success: bool = False


def onward(values, task):
    return [[((values, task), 1.0)]]


def branching(branches, task):
    return [[((values, task), chance) for values, chance in branches]]


def is_rolled(rule):
    return "action" in rule or "difficulty" in rule


def row_of(rule, degree):
    plain = rule.get(DEGREES[degree].removeprefix("critical_"), {})
    own = rule.get(DEGREES[degree], {})
    if not own.keys() - {"text"}:
        return plain
    taken = ["hit"] if "next" in own or "again" in own else ["hit", "next", "again"]
    return {key: plain[key] for key in taken if key in plain} | own


def words_in(part):
    """Every word in the strings of a table, whatever their keys."""
    if isinstance(part, dict | list):
        parts = part.values() if isinstance(part, dict) else part
        return {word for each in parts for word in words_in(each)}
    return set(re.findall(r"\w+", part)) if isinstance(part, str) else set()


def numbers_in(part):
    return tuple(name for name in NUMBERS if name in words_in(part))


class Steps(Sheets):
    """`tally` gathers what happens between one point and the next. A subclass gives `enter_fight`."""

    def __init__(self, scene, max_attempts=None):
        super().__init__(scene)
        self.steps = scene["steps"]
        self.moves = scene.get("moves", {})
        self.endings = scene.get("endings", {})
        self.max_attempts = max_attempts
        self.tally = Counter()
        # A clock that nothing reads is left at 0, so that a long fight comes back to the same states.
        self.reads_frames = "frames" in words_in(scene)
        self.reads_round = "round" in words_in(scene) and "round" not in self.counters
        self.read_by_rows = cache(self.read_by_rows)
        self.read_by_luck = cache(self.read_by_luck)

    def start(self):
        values = Values(self.counters | NO_FIGHT | {"#step": None, "#frames": 0, "#attempts": 0})
        for who in self.party:
            values = self.with_sheet(values, who)
        values = values.but({"#out": self.out_of(values, self.party)})
        return values, (self.test, (self.go, next(iter(self.steps))))

    def out_of(self, values, people):
        return tuple(who for who in people if self.is_out(values, who))

    def rule(self, name):
        return self.moves[name] if name in self.moves else self.steps[name]

    def decide(self, values, who, options, one=None):
        """`options` has each under words such as ("move", "shoot"). `one` is the try in hand, if any."""
        return list(options.values())

    # Which numbers of a roll need telling apart.

    def read_by_rows(self, name):
        rows = [self.rule(name).get(degree, {}) for degree in DEGREES]
        followers = [self.moves[word] for word in words_in(rows) if word in self.moves]
        return numbers_in([rows, [each for each in followers if not is_rolled(each)]])

    def read_by_luck(self, name):
        return numbers_in(self.luck(name))

    # From step to step.

    def end(self, values, ending):
        return []

    def test(self, values, then):
        out = self.out_of(values, self.party)
        if out != values["#out"]:
            self.tally.update(("goes out", values["#step"], who) for who in out if who not in values["#out"])
            values = values.but({"#out": out})
        for name, ending in self.endings.items():
            if self.number(ending.get("when", 0), values, NOBODY):
                return self.go(values, name)
        if self.party and out == self.party:
            return self.go(values, "all_down")
        return then[0](values, *then[1:])

    def go(self, values, to):
        values = Values({key: value for key, value in values.items() if key.find("#") <= 0} | NO_FIGHT)
        if to not in self.steps:
            return onward(values, (self.end, to))
        task = (self.enter_fight,) if "fight" in self.steps[to] else (self.begin,)
        return onward(values.but({"#step": to}), task)

    def way(self, ways, values, scope):
        ways = [each if isinstance(each, dict) else {"to": each} for each in several(ways)]
        return next((each["to"] for each in ways if self.number(each.get("when", 1), values, scope)), None)

    def step(self, values):
        return self.steps[values["#step"]]

    def leave(self, values):
        step, names = self.step(values), list(self.steps)
        scope = Scope(step["who"]) if step.get("who") in self.party else NOBODY
        to = self.way(step.get("next"), values, scope)
        return self.go(values, to or names[names.index(values["#step"]) + 1])

    def run_out(self, values):
        step = self.step(values)
        scope = Scope(step["who"]) if step.get("who") in self.party else NOBODY
        return self.go(values, self.way(step.get("otherwise"), values, scope) or "stuck")

    def attempt(self, values, then):
        if values["#attempts"] == self.max_attempts:
            return self.go(values, None)
        self.tally["attempts"] += 1
        return then[0](values.but({"#attempts": values["#attempts"] + bool(self.max_attempts)}), *then[1:])

    def with_frames(self, values):
        step = self.step(values)
        usual = self.action(step).frames if self.action(step) else int("action" in step)
        frames = step.get("frames", usual)
        self.tally["frames"] += frames
        return values.but({"#frames": values["#frames"] + frames * self.reads_frames})

    # A roll, and luck. The kept roll becomes the last argument of `then`.

    def luck(self, name):
        return self.rule(name).get("reroll", self.scene.get("reroll")) or {}

    def purse(self, name, roller):
        spend = self.luck(name)["spend"]
        return spend if spend in self.counters else f"{roller}.{spend}"

    def roll(self, values, name, roller, check, then, also_read=()):
        read = (*self.read_by_rows(name), *also_read)
        has_luck = self.luck(name) and roller in self.party and values[self.purse(name, roller)] >= 1
        if not has_luck:
            return [[((values, (*then, roll)), chance) for roll, chance in rolls(check, read)]]
        option = Counter()
        for roll, chance in rolls(check, (*read, *self.read_by_luck(name))):
            if self.number(self.luck(name).get("when", 1), values, Scope(roller, roll=roll)):
                option[self.consider_luck, name, roller, check, read, roll.only(read), then] += chance
            else:
                option[*then, roll.only(read)] += chance
        return [[((values, task), chance) for task, chance in option.items()]]

    def consider_luck(self, values, name, roller, check, read, old, then):
        keeps_better = self.luck(name).get("keep") == "better"
        again = (self.roll_again, self.purse(name, roller), check, read, old if keeps_better else None, then)
        move = name if name in self.moves else None
        keep = {("keep", old.degree, move): onward(values, (*then, old))[0]}
        reroll = {("reroll", old.degree, move): onward(values, again)[0]}
        one = None if move else next(each for each in then[1] if each.lead == roller)
        return self.decide(values, roller, keep | reroll if old.degree >= SUCCESS else reroll | keep, one)

    def roll_again(self, values, purse, check, read, to_beat, then):
        values = values.but({purse: values[purse] - 1})
        kept = Counter()
        for new, chance in rolls(check, read):
            kept[to_beat if to_beat and new.degree <= to_beat.degree else new] += chance
        return [[((values, (*then, roll)), chance) for roll, chance in kept.items()]]

    # Simple steps: no helpers, no `choose`, and no lead who has to be picked.

    def leads(self, values):
        step = self.step(values)
        who = step.get("who")
        assert "helpers" not in step and "choose" not in step
        if who in ("each", "together"):
            people = [each for each in self.party if not self.is_out(values, each)]
        elif who == "everyone":
            people = self.party
        else:
            assert who in self.party or (who is None and "action" not in step)
            people = [who]
        return [each for each in people if self.number(step.get("when", 1), values, Scope(each))]

    def is_unable(self, values, who):
        step = self.step(values)
        if who is None or step["who"] == "everyone":
            return False
        return self.is_out(values, who) or self.is_forbidden(step, values, who)

    def begin(self, values, after=None):
        leads = self.leads(values)
        if after:
            leads = [who for who in leads if self.party.index(who) > self.party.index(after)]
        if self.step(values).get("who") != "together":
            leads = leads[:1]
        return self.try_step(values, tuple(map(Try, leads)))

    def try_step(self, values, tries):
        if not tries:
            return self.leave(values)
        if any(self.is_unable(values, one.lead) for one in tries):
            return self.go(values, "stuck")
        return onward(values, (self.attempt, (self.settle_checks, tries)))

    def settle_checks(self, values, tries):
        """All at once, since a round rolls on the values from before any payment."""
        step = self.step(values)
        if not is_rolled(step):
            return self.follow_rolls(values, tries, (Roll(SUCCESS),) * len(tries))
        checks = []
        for one in tries:
            check = self.check(step, values, Scope(one.lead), one.lead)
            added = tuple((number + one.bonus, chance) for number, chance in check.added)
            against = tuple((number + one.difficulty, chance) for number, chance in check.against)
            checks.append(check._replace(added=added, against=against))
        return self.roll_in_turn(values, tries, tuple(checks))

    def roll_in_turn(self, values, tries, checks, *made):
        if len(made) == len(tries):
            return self.follow_rolls(values, tries, made)
        then = (self.roll_in_turn, tries, checks, *made)
        return self.roll(values, values["#step"], tries[len(made)].lead, checks[len(made)], then)

    def follow_rolls(self, values, tries, made):
        step = self.step(values)
        branches = certainly(self.with_frames(values))
        for one, roll in zip(tries, made, strict=True):
            branches = [
                (after, weight * chance)
                for before, weight in branches
                for after, chance in self.affected(before, step, roll.degree, one.lead, one.after_success)
            ]
            branches = self.changed(branches, step.get("do"), Scope(one.lead))
            branches = self.changed(branches, row_of(step, roll.degree).get("do"), Scope(one.lead, roll=roll))
        after = self.after_a_round if step.get("who") == "together" else self.after_a_try
        return branching(branches, (self.test, (after, tries, made)))

    def next_try(self, step, one, degree):
        """None if nothing says `again`."""
        action, stated = self.action(step), row_of(step, degree).get("again")
        usual = action.by_degree[degree].again if action else None
        assert stated in (None, True, False) and not (action and action.max_attempts)
        if stated is False or not (stated or usual):
            return None
        bonus = one.bonus + ((usual and usual.bonus) or 0)
        difficulty = one.difficulty + ((usual and usual.difficulty) or 0)
        return Try(one.lead, bonus, difficulty, bool(action) and degree >= SUCCESS)

    def has_run_out(self, values, one, degree):
        """Of a lead whose row says `again`."""
        step = self.step(values)
        if degree >= SUCCESS or self.is_unable(values, one.lead) or one.lead in self.leads(values):
            return False
        assert "otherwise" in step, "whether such a step goes on is left to the other interpreter"
        return True

    def after_a_try(self, values, tries, made):
        step, [one], [roll] = self.step(values), tries, made
        if to := self.way(row_of(step, roll.degree).get("next"), values, Scope(one.lead, roll=roll)):
            return self.go(values, to)
        is_in_turn = step.get("who") in ("each", "everyone")
        if again := self.next_try(step, one, roll.degree):
            if self.is_unable(values, one.lead):
                return self.begin(values, after=one.lead if is_in_turn else None)
            if one.lead in self.leads(values):
                return self.try_step(values, (again,))
            if self.has_run_out(values, one, roll.degree):
                return self.run_out(values)
        return self.begin(values, after=one.lead) if is_in_turn else self.leave(values)

    def after_a_round(self, values, tries, made):
        going = []
        for one, roll in zip(tries, made, strict=True):
            again = self.next_try(self.step(values), one, roll.degree)
            if again and self.has_run_out(values, one, roll.degree):
                return self.run_out(values)
            if again and one.lead in self.leads(values):
                going.append(again)
        return self.try_step(values, tuple(going))
