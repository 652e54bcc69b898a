"""The order of play once more, a state at a time, in plain Python.

It shares no code with the package's scenes. Formulas run as Python over icepool's dice, and the chances of
one check come from `odds`, which other tests hold to icepool.
"""

import re
from collections import Counter, defaultdict
from functools import cache
from itertools import combinations
from typing import NamedTuple

import icepool

import spacer_stats as ss
from tests.oracle import DEGREES

EVERYONE = ("each", "together")


class Try(NamedTuple):
    lead: str | None
    bonus: int = 0
    difficulty: int = 0
    made: int = 0
    just_succeeded: bool = False
    has_succeeded: bool = False
    is_a_retry: bool = False


@cache
def compiled(text):
    text = re.sub(r"\b(\d*)d(\d+)\b", lambda dice: f"roll({dice[1] or 1}, {dice[2]})", text.strip())
    text = re.sub(r"count\((.*?)\)", r"count('\1')", re.sub(r"(\w+)\.(\w+)", r"\1__\2", text))
    return compile(text.replace("/", "//"), "formula", "eval")


@cache
def roll(number, sides):
    return number @ icepool.d(sides)


def several(value):
    return value if isinstance(value, list) else [] if value is None else [value]


class Interpreter:
    """`values` has keys such as "alarm" and "Vex.hp". A place is (step, tries) or (step, ending)."""

    def __init__(self, scene, counts_effects=True, rules=None):
        self.scene, self.steps, self.counts_effects = scene, scene["steps"], counts_effects
        self.rules, self.party = ss.load_rules(rules or scene.get("rules")), list(scene.get("characters", {}))
        self.own = [*self.rules.statistics, "size", *self.rules.conditions, *scene.get("tracks", {})]
        self.events, self.degrees = Counter(), cache(self.degrees)

    def start(self):
        values = {"frames": 0, **self.scene.get("counters", {}), "reached": frozenset()}
        for name, sheet in self.scene.get("characters", {}).items():
            usual = dict.fromkeys(self.own, 0) | dict.fromkeys(
                self.rules.statistics, self.rules.starting_score
            )
            values |= {f"{name}.{key}": sheet.get(key, value) for key, value in usual.items()}
            values |= {f"{name}.{key}": 1 for key in sheet.get("conditions", [])}
            for track, text in self.scene.get("tracks", {}).items():
                values[f"{name}.{track}"] = sheet.get(track, self.value(text, values, name))
        return values

    def value(self, text, values, lead=None, amount=0):
        code = compiled(str(text))
        names = {
            "roll": roll,
            "amount": amount,
            "min": icepool.lowest if "roll" in code.co_names else min,
            "max": icepool.highest if "roll" in code.co_names else max,
            "count": lambda inner: sum(bool(self.value(inner, values, each)) for each in self.party),
            "modifier": lambda score: self.modifier(score),
        }
        for name in code.co_names:
            if name == "standing":
                names[name] = sum(not self.is_out(values, each) for each in self.party)
            elif name not in names:
                key = f"{lead}.{name}" if name in self.own else name.replace("__", ".")
                names[name] = values[key] if key in values else self.rules.difficulties[name]
        return eval(code, names)

    def modifier(self, score):
        return self.value(str(self.rules.modifier_by_score[score]), {})

    def outcomes(self, text, values, lead, amount=0):
        die = self.value(text, values, lead, amount)
        if not isinstance(die, icepool.Die):
            return [(1, int(die))]
        return [(count / die.denominator(), int(value)) for value, count in die.items()]

    def is_out(self, values, who):
        is_low = any(values[f"{who}.{name}"] <= 0 for name in self.rules.statistics)
        is_comatose = values.get(f"{who}.comatose")
        return bool(is_low or is_comatose or self.value(self.scene.get("out", 0), values, who))

    def action(self, step):
        return self.rules.actions.get(step.get("action"))

    def is_unable(self, step, values, who):
        blocked = self.action(step).blocked_by if self.action(step) else ()
        return who and (self.is_out(values, who) or any(values[f"{who}.{each}"] for each in blocked))

    def found(self, step, values):
        who = step.get("who", "best" if "action" in step else None)
        people = (
            [who] if who in (None, *self.party) else [e for e in self.party if not self.is_out(values, e)]
        )
        return [each for each in people if self.value(step.get("when", 1), values, each)]

    # From one attempt to the next. Each gives a place, and the values.

    def go(self, to, source, values, trail=()):
        if to not in self.steps:
            return (source, to), values
        if to in trail:
            return (to, "stuck"), values
        values, trail = values | {"reached": values["reached"] | {to}}, (*trail, to)
        if "choose" not in self.steps[to]:
            return self.begin(to, values, trail)
        ways = self.open_ways(to, values)
        if not ways:
            return (to, "stuck"), values
        return self.go(self.choose(to, values, ways), to, values, trail)

    def open_ways(self, name, values):
        ways = self.steps[name]["choose"]
        return [to for to in ways if to not in self.steps or self.found(self.steps[to], values)]

    def choose(self, name, values, ways):
        return ways[0]

    def way(self, ways, values, lead=None):
        ways = [each if isinstance(each, dict) else {"to": each} for each in several(ways)]
        return next((each["to"] for each in ways if self.value(each.get("when", 1), values, lead)), None)

    def leave(self, name, values, trail=()):
        order = list(self.steps)
        to = self.way(self.steps[name].get("next"), values) or order[order.index(name) + 1]
        return self.go(to, name, values, trail)

    def begin(self, name, values, trail=(), after=None):
        step = self.steps[name]
        found = self.found(step, values)
        if step.get("who") == "each":
            found = [each for each in found if not after or self.party.index(each) > self.party.index(after)][
                :1
            ]
        able = [each for each in found if not self.is_unable(step, values, each)]
        if not found:
            return self.leave(name, values, trail)
        if not able or (step.get("who") == "together" and able != found):
            return (name, "stuck"), values
        return (name, tuple(map(Try, able))), values

    def ending(self, values):
        for name, ending in self.scene["endings"].items():
            if self.value(ending.get("when", 0), values):
                return name
        return "all_down" if self.party and all(self.is_out(values, each) for each in self.party) else None

    # The roll.

    def character(self, values, who):
        scores = {key: values[f"{who}.{key}"] for key in [*self.rules.statistics, "size"]}
        return ss.Character(
            who, conditions=[c for c in self.rules.conditions if values[f"{who}.{c}"]], **scores
        )

    def is_a_group_check(self, step):
        return step.get("assistance", {}).get("mode") == "majority" and step.get("who") not in EVERYONE

    def degrees(self, name, lead, helpers, difficulty, bonus):
        """None if the rules forbid this team."""
        step, rules = self.steps[name], self.rules
        for table in ("criticals", "assistance"):
            if table in step:
                key = f"actions.{step['action']}.{table}" if self.action(step) else table
                rules = ss.load_rules(rules, {key: step[table]})
        asked = {
            key: step[key] for key in ("advantage", "disadvantage", "statistic", "opponent") if key in step
        }
        if isinstance(asked.get("opponent"), dict):
            asked["opponent"] = ss.Character(**asked["opponent"])
        if self.is_a_group_check(step) and step.get("helpers") != "best":
            willing = {"can_help": True, "takes_help": True}
            rules = ss.load_rules(rules, {"conditions": dict.fromkeys(rules.conditions, willing)})
        if "action" not in step:
            lead, rules = 10, ss.load_rules(rules, {"trivial_checks": False})
        try:
            asked |= {"helpers": helpers, "difficulty": difficulty, "bonus": bonus, "rules": rules}
            return list(ss.odds(step.get("action", "strength"), lead, **asked).degrees.values())
        except ss.NotAllowedError:
            return None

    def teams(self, name, values, one):
        """The chances of each team that this lead may have, and its helpers."""
        step = self.steps[name]
        if "action" not in step and "difficulty" not in step:
            return [([0, 0, 1, 0], ())]
        difficulty = self.value(step["difficulty"], values, one.lead) if "difficulty" in step else None
        # A bonus is written "dice + formula", or is only the formula.
        dice, _, flat = str(step.get("bonus", 0)).rpartition("d4 +")
        flat = self.value(flat, values, one.lead) + one.bonus
        if difficulty is None:
            flat -= one.difficulty
        else:
            difficulty += one.difficulty
        bonus = f"{dice}d4 + ({flat})" if "d4 +" in str(step.get("bonus")) else flat
        lead = one.lead and self.character(values, one.lead)

        def chances(team):
            return self.degrees(name, lead, tuple(self.character(values, e) for e in team), difficulty, bonus)

        given = step.get("helpers", "all" if self.is_a_group_check(step) else [])
        pool = [
            each for each in self.party if (given in ("all", "best") or each in given) and each != one.lead
        ]
        pool = [each for each in pool if not self.is_out(values, each) and chances([each])]
        teams = [(chances(team), team) for size in range(len(pool) + 1) for team in combinations(pool, size)]
        teams = [each for each in teams if each[0]]
        return teams if given == "best" else [each for each in teams if len(each[1]) == len(teams[-1][1])]

    def best(self, name, values, tries):
        teams = [(chances, team, one) for one in tries for chances, team in self.teams(name, values, one)]
        highest = max(sum(each[0][2:]) for each in teams)
        return min(
            (each for each in teams if sum(each[0][2:]) >= highest - 1e-12), key=lambda each: len(each[1])
        )

    def rolls(self, name, values, one, chances):
        """The chance of each degree that may stand, with the values once any reroll is paid for."""
        step = self.steps[name]
        luck = step.get("reroll", self.scene.get("reroll"))
        purse = luck and self.keys_of(luck["spend"], [one.lead])[0]
        is_rolled = "action" in step or "difficulty" in step
        is_open = luck and is_rolled and one.lead and values[purse] >= 1
        possible = [degree for degree in range(4) if chances[degree]]
        for first in possible:
            if not is_open or not self.rerolls(name, values, one, first):
                yield chances[first], first, values
                continue
            for second in possible:
                stands = max(first, second) if luck.get("keep") == "better" else second
                yield chances[first] * chances[second], stands, values | {purse: values[purse] - 1}

    def rerolls(self, name, values, one, degree):
        return degree < 2

    # What follows it.

    def row(self, step, degree):
        plain = step.get(DEGREES[degree].removeprefix("critical_"), {})
        own = step.get(DEGREES[degree], {})
        if not own.keys() - {"text"}:
            return plain
        if "next" in own or "again" in own:
            return own
        return own | {key: plain[key] for key in ("next", "again") if key in plain}

    def is_held_back(self, step, degree):
        """Whether this failure may not simply go on."""
        again = self.row(step, degree).get("again")
        usual = self.action(step) and self.action(step).by_degree[degree]
        if degree >= 2 or again is False or not (again or (usual and (usual.again or usual.bars_the_way))):
            return False
        return "otherwise" in step or not self.is_told_apart(step)

    def is_told_apart(self, step):
        """For the generated scenes, in which a row's `next` always has a `when`."""
        by_failure = several(self.row(step, 1).get("do"))
        changes = [each for each in several(self.row(step, 2).get("do")) if each not in by_failure]
        for effect in self.action(step).success.effects if self.action(step) else ():
            changes += several(self.scene.get("effects", {}).get(effect.add))
        leads = [step["who"]] if step.get("who") in self.party else self.party
        names = [change.split()[0] for change in changes]
        changed = {key for name in names for key in self.keys_of(name, leads)}
        tests = " ".join(way.get("when", "") for way in several(step.get("next")) if isinstance(way, dict))
        tested = {key for name in re.findall(r"[\w.]+", tests) for key in self.keys_of(name, self.party)}
        return bool(changed & tested)

    def keys_of(self, name, people):
        return [f"{who}.{name}" for who in people] if name in self.own else [name]

    def run_out(self, name, values):
        to = self.way(self.steps[name].get("otherwise"), values)
        return self.go(to, name, values) if to else ((name, "stuck"), values)

    def changed(self, branches, changes, lead, amount=0):
        for change in several(changes):
            name, sign, text = re.match(r"(\S+) ([-+]?)= (.*)", change).groups()
            key = f"{lead}.{name}" if name in self.own else name
            branches = [
                (weight * chance, values | {key: values[key] + int(f"{sign}1") * result if sign else result})
                for weight, values in branches
                for chance, result in self.outcomes(text, values, lead, amount)
            ]
        return branches

    def affected(self, weight, values, effect, lead, holds):
        def has(condition):
            return holds[condition] if condition in holds else values[f"{lead}.{condition}"]

        if (effect.when and not has(effect.when)) or (effect.unless and has(effect.unless)):
            return [(weight, values)]
        saved = 0
        if effect.save and all(values[f"{lead}.{name}"] > 0 for name in self.rules.statistics):
            saved = self.save(effect.save.check, effect.save.difficulty, self.character(values, lead))
        usual = "strength -= amount" if effect.add == "strength_damage" else None
        changes, branches = self.scene.get("effects", {}).get(effect.add, usual), [(weight * saved, values)]
        for chance, amount in self.outcomes(effect.amount, values, lead):
            total = (
                {f"#{effect.add}": values.get(f"#{effect.add}", 0) + max(amount, 0)}
                if self.counts_effects
                else {}
            )
            hit = [(weight * (1 - saved) * chance, values | total)]
            branches += self.changed(hit, changes if amount > 0 else None, lead, amount)
        return [each for each in branches if each[0]]

    @cache  # noqa: B019
    def save(self, check, difficulty, who):
        return ss.odds(check, who, difficulty=difficulty, rules=self.rules).success

    def followed(self, step, branches, one, degree, is_assisted):
        holds = {"assisted": is_assisted, "after_success": one.just_succeeded}
        for effect in self.action(step).by_degree[degree].effects if self.action(step) else ():
            branches = [after for each in branches for after in self.affected(*each, effect, one.lead, holds)]
        return self.changed(
            branches, several(step.get("do")) + several(self.row(step, degree).get("do")), one.lead
        )

    def again(self, step, one, degree):
        """The next try, if the rules allow one."""
        action, again = self.action(step), self.row(step, degree).get("again")
        usual = action and action.by_degree[degree].again
        if again in (None, True):
            again = {key: value for key, value in usual if value is not None} if usual else again and {}
        most = action and action.max_attempts
        if again in (None, False) or one.made + 1 == most:
            return None
        is_new = again.get("reset") or (again and action and not action.retries_add_up)
        bonus, difficulty = (
            again.get(key, 0) + (0 if is_new else getattr(one, key)) for key in ("bonus", "difficulty")
        )
        has_succeeded = one.has_succeeded or degree >= 2
        return Try(one.lead, bonus, difficulty, one.made + bool(most), degree >= 2, has_succeeded, True)

    def spent(self, name, values, weight):
        """The clocks after an attempt."""
        step = self.steps[name]
        frames = step.get("frames", self.action(step).frames if self.action(step) else int("action" in step))
        self.events["attempts", name] += weight
        self.events["frames", name] += weight * frames
        return {"frames": values["frames"] + frames}

    def note_outs(self, name, before, after, weight):
        for who in self.party:
            self.events[f"{who}_out", name] += weight * (
                self.is_out(after, who) and not self.is_out(before, who)
            )

    def gives_up(self, name, one, degree, weight):
        self.events["left_without_success", name] += weight * (degree < 2 and not one.has_succeeded)

    def attempt(self, name, tries, values, weight):
        step, spent = self.steps[name], self.spent(name, values, weight)
        for pool in [[each] for each in tries] if step.get("who") == "random" else [tries]:
            chances, team, one = self.best(name, values, pool)
            for chance, degree, paid in self.rolls(name, values, one, chances):
                branches = [(weight * chance * len(pool) / len(tries), paid | spent)]
                for share, after in self.followed(step, branches, one, degree, bool(team)):
                    self.note_outs(name, values, after, share)
                    yield share, *self.onward(name, after, one, degree, share)

    def onward(self, name, values, one, degree, weight):
        step = self.steps[name]
        if ending := self.ending(values):
            return (name, ending), values
        to, again = (
            self.way(self.row(step, degree).get("next"), values, one.lead),
            self.again(step, one, degree),
        )
        is_held_back, is_unable = self.is_held_back(step, degree), self.is_unable(step, values, one.lead)
        if again and not to and not is_unable and self.value(step.get("when", 1), values, one.lead):
            return (name, (again,)), values
        self.gives_up(name, one, degree, weight)
        if to:
            return self.go(to, name, values)
        if is_held_back and not is_unable:
            return self.run_out(name, values)
        if (again or is_held_back) and is_unable and step.get("who") != "each":
            if is_held_back and not self.found(step, values):
                return self.run_out(name, values)
            return self.begin(name, values)
        return (
            self.begin(name, values, after=one.lead)
            if step.get("who") == "each"
            else self.leave(name, values)
        )

    def round(self, name, tries, values, weight):
        step, spent = self.steps[name], self.spent(name, values, weight)
        rolled = [(weight, (), values)]
        for one in tries:
            chances = self.best(name, values, [one])[0]
            rolled = [
                (so_far * chance, (*degrees, degree), paid)
                for so_far, degrees, before in rolled
                for chance, degree, paid in self.rolls(name, before, one, chances)
            ]
        for chance, degrees, paid in rolled:
            branches = [(chance, paid | spent)]
            for one, degree in zip(tries, degrees, strict=True):
                branches = self.followed(step, branches, one, degree, False)
            for share, after in branches:
                self.note_outs(name, values, after, share)
                yield share, *self.after_a_round(name, after, list(zip(tries, degrees, strict=True)), share)

    def after_a_round(self, name, values, results, weight):
        step = self.steps[name]
        if ending := self.ending(values):
            return (name, ending), values
        going, has_run_out = {}, False
        for one, degree in results:
            again, is_unable = self.again(step, one, degree), self.is_unable(step, values, one.lead)
            is_held_back = self.is_held_back(step, degree)
            if one.lead in self.found(step, values) and (again or (is_held_back and is_unable)):
                going[one.lead] = again
            elif is_held_back and not is_unable:
                has_run_out = True
        for one, degree in results:
            if has_run_out or one.lead not in going:
                self.gives_up(name, one, degree, weight)
        if has_run_out:
            return self.run_out(name, values)
        if any(self.is_unable(step, values, lead) for lead in going):
            return (name, "stuck"), values
        return ((name, tuple(going.values())), values) if going else self.leave(name, values)

    def play(self, max_attempts=1000):
        """The weight of each (step, ending or None, values) at which runs stop."""
        values = self.start()
        ending = self.ending(values)
        place, values = (("", ending), values) if ending else self.go(next(iter(self.steps)), "", values)
        going, stopped = {(place, frozenset(values.items())): 1.0}, defaultdict(float)
        for made in range(max_attempts + 1):
            waiting, going = going, defaultdict(float)
            for ((name, tries), items), weight in waiting.items():
                if isinstance(tries, str) or made == max_attempts:
                    stopped[name, tries if isinstance(tries, str) else None, items] += weight
                    continue
                turn = self.round if self.steps[name].get("who") == "together" else self.attempt
                for share, place, after in turn(name, tries, dict(items), weight):
                    going[place, frozenset(after.items())] += share
            if not going:
                break
        return [(name, ending, dict(items), weight) for (name, ending, items), weight in stopped.items()]
