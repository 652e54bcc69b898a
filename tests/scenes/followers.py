"""The plain interpreters, with players who have only a printed plan to go by."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from pytest import approx

from tests.reading import CHANCE, read, shows
from tests.scenes.fight_interpreter import figures_of
from tests.scenes.fight_order import Order
from tests.scenes.fight_steps import words_in
from tests.scenes.interpreter import Interpreter
from tests.scenes.plan_reader import USUAL, Printed, fighter

ATTEMPTS = "the number of earlier attempts in the scene"
DOING = {
    "help": ("tries", "tries again"),
    "reroll": ("rolls",),
    "keep": ("rolls",),
    "move": ("moves",),
    "aim": ("moves",),
    "react": ("is hit",),
}


class Table(NamedTuple):
    """What the players see as they choose."""

    values: dict
    clocks: dict
    is_out: Callable
    party: tuple
    foes: tuple = ()
    one: tuple | None = None  # the try in hand

    def who(self, title):
        """None for a foe who is not in this fight. A lone foe has no number."""
        names = (fighter(title), f"{title}#1")
        return next((each for each in (*self.party, *self.foes) if each in names), None)

    def means(self, rule, choice):
        """Whether the rule, but for its `if`, asks for this choice now."""
        assert rule.doing is None or rule.doing in DOING[rule.choice[0]]
        if rule.doing == "tries again" and not self.one.is_a_retry:
            return False
        if rule.choice[0] == choice[0] == "aim":
            return rule.choice[1] == choice[1] and choice[2] in (rule.choice[2], f"{rule.choice[2]}#1")
        # Helpers who are sent with a lead stay too, unless the rule says that they do not.
        if rule.choice[0] == "send" and choice[0] == "help" and not rule.is_for_a_first_try:
            assert not self.one.is_a_retry, "the rule does not say who helps on a retry"
        return rule.choice == choice


class Fates(NamedTuple):
    success: float
    endings: dict
    unresolved: float
    out: dict


class SceneFollower(Interpreter):
    def __init__(self, scene, printed):
        super().__init__(scene, counts_effects=False)
        self.printed = printed
        self.reads_frames = "frames" in words_in(scene)
        self.outcomes_of = cache(self.outcomes_of)

    def start(self):
        return super().start() | {ATTEMPTS: 0}

    def spent(self, name, values, weight):
        """A clock that nothing reads is left at 0, so that play comes back to the same states."""
        frames = super().spent(name, values, weight) if self.reads_frames else {}
        return frames | {ATTEMPTS: values[ATTEMPTS] + (ATTEMPTS in self.printed.text)}

    def outcomes_of(self, name, tries, items):
        outcomes = Counter()
        for share, place, after in super().attempt(name, tries, dict(items), 1):
            outcomes[place, frozenset((after | {"reached": frozenset()}).items())] += share
        return outcomes

    def attempt(self, name, tries, values, weight):
        for (place, items), share in self.outcomes_of(name, tries, frozenset(values.items())).items():
            yield weight * share, place, dict(items)

    def decided(self, name, values, options, one=None):
        clocks = {"the frames spent": values["frames"], ATTEMPTS: values[ATTEMPTS]}
        if one:
            clocks["the number of their earlier tries"] = one.made
        table = Table(values, clocks, lambda who: self.is_out(values, who), self.party, one=one)
        return options[self.printed.choice(name, one and one.lead, list(options), table)]

    def choose(self, name, values, ways):
        return self.decided(name, values, {("choose", to): to for to in ways})

    def rerolls(self, name, values, one, degree):
        reroll, keep = {("reroll", degree, None): True}, {("keep", degree, None): False}
        return self.decided(name, values, reroll | keep if degree < 2 else keep | reroll, one)

    def best(self, name, values, tries):
        step, habit = self.steps[name], super().best(name, values, tries)
        picks_the_lead = step.get("who", "best" if "action" in step else None) == "best"
        picks_helpers = step.get("helpers") == "best"
        if picks_the_lead and tries[0].is_a_retry:
            assert (
                not self.printed.rules or "Whoever is sent stays through their retries" in self.printed.text
            )
            picks_the_lead = False
        if not picks_the_lead and not picks_helpers:
            return habit
        teams = [habit]
        for one in tries:
            # Nothing stops a player from sending any full team that a rule names.
            teams += [(chances, helpers, one) for chances, helpers in self.teams(name, values, one)]
        if not picks_the_lead:
            return self.decided(name, values, {("help", team[1]): team for team in teams}, tries[0])
        options = {("send", team[2].lead, team[1]): team for team in teams}
        if not picks_helpers:
            options |= {
                ("send", one.lead, USUAL): Interpreter.best(self, name, values, [one]) for one in tries
            }
        return self.decided(name, values, options)

    def fates(self, max_attempts):
        endings, out = Counter(), Counter()
        for _, ending, values, weight in self.play(max_attempts):
            endings[ending] += weight
            for who in self.party:
                out[who] += weight * self.is_out(values, who)
        known = self.scene["endings"]
        return Fates(
            success=sum(endings[name] for name in known if known[name].get("good")),
            endings={name: endings[name] for name in [*known, "all_down", "stuck"]},
            unresolved=endings[None],
            out=dict(out),
        )


class FightFollower(Order):
    def __init__(self, scene, printed, max_attempts):
        super().__init__(scene, max_attempts)
        self.printed = printed

    def decide(self, values, who, options, one=None):
        clocks = {"the frames spent": values["#frames"], "the round": values["#round"]}
        clocks[ATTEMPTS] = values["#attempts"] - 1
        table = Table(values, clocks, lambda who: self.is_out(values, who), self.party, values["#foes"], one)
        return [options[self.printed.choice(values["#step"], who, list(options), table)]]


def followed(scene, text, max_attempts):
    """With no text, by habit."""
    if any("fight" in step for step in scene["steps"].values()):
        return figures_of(FightFollower(scene, Printed(text), max_attempts))
    return SceneFollower(scene, Printed(text)).fates(max_attempts or 1000)


def check_as_written(plan, scene, max_attempts=None):
    """Every figure that the plan prints or holds, against players who follow its sentences."""
    text = str(plan)
    habit = followed(scene, "", max_attempts)
    ruled = followed(scene, text, max_attempts) if plan.rules else habit
    assert (plan.success, plan.habit) == approx((ruled.success, habit.success), abs=1e-9), text
    for stated, right in ((plan.by_rules, ruled), (plan.by_habit, habit)):
        assert stated.endings == approx(right.endings, abs=1e-9), text
        assert stated.unresolved == approx(right.unresolved, abs=1e-9), text
        assert stated.out == approx(right.out, abs=1e-9), text
    if "No choices do better" in text:
        assert plan.best == approx(habit.success, abs=1e-9)
        return
    best, usual = read(rf"succeeds {CHANCE} of the time, and habit {CHANCE}", text)
    assert shows(best, plan.best) and shows(usual, habit.success)
    if not plan.rules:
        return
    success, share = read(rf"That succeeds {CHANCE} of the time, which is {CHANCE} of", text)
    assert ruled.success > habit.success and shows(success, ruled.success)
    assert shows(share, min(1, (ruled.success - habit.success) / (plan.best - habit.success)))
    printed = Printed(text)
    check_price(printed.price("At the end, ", r"(\w+) is out"), ruled.out, habit.out)
    good = [name for name, ending in scene["endings"].items() if ending.get("good")]
    said = printed.price("The scene ends ", r"(?:as )?([\w ]+?)")
    if len(good) == 1:
        said[good[0]] = success, usual
    check_price(said, *(each.endings | {"unresolved": each.unresolved} for each in (ruled, habit)), good)


def check_price(said, by_rules, by_habit, may_be_small=()):
    moved = {name for name in by_rules if round(abs(by_rules[name] - by_habit[name]), 9) >= 0.005}
    assert moved <= said.keys() <= {*moved, *may_be_small}
    for name, (new, old) in said.items():
        assert shows(new, by_rules[name]) and shows(old, by_habit[name])
