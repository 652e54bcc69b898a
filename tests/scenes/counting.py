"""The plain interpreter of fights, with counts of what each fighter does."""

from collections import Counter

from tests.scenes.fight_interpreter import Graph
from tests.scenes.fight_order import Order
from tests.scenes.fight_steps import onward, several


class Counting(Order):
    """Each count is made at a point of its own, so that an option which habit passes over adds nothing."""

    def start(self):
        values, task = super().start()
        return values.but({"#harm": (), "#first": False}), task

    def counted(self, values, events, method, *arguments):
        self.tally.update(events)
        return onward(values, (method, *arguments))

    def roll(self, values, name, roller, check, then, also_read=()):
        events = [("rolls", roller)] + [("acts", roller)] * (name in self.steps)
        method, *arguments = then
        task = (super().roll, name, roller, check, (self.kept, *arguments, method, roller), also_read)
        return onward(values, (self.counted, tuple(events), *task))

    def kept(self, values, *task):
        *arguments, method, roller, roll = task
        return self.counted(values, [("successes", roller)] * (roll.degree >= 2), method, *arguments, roll)

    def use(self, values, use, then):
        return onward(values, (self.counted, (("made", use.move),), super().use, use, then))

    def pay_and_use(self, values, use, then):
        return onward(values, (self.counted, (("acts", use.turn.mover),), super().pay_and_use, use, then))

    def make(self, values, use, times, then):
        is_made = self.targets(values, use) and not self.has_stopped(values, use.turn)
        events = (("acts", use.turn.mover),) if is_made and self.pick(use) == "all" else ()
        return onward(values, (self.counted, events, super().make, use, times, then))

    def react(self, values, name, scope, *more):
        return onward(
            values, (self.counted, (("acts", scope.owner), ("made", name)), super().react, name, scope, *more)
        )

    def changed(self, branches, changes, scope):
        for change in several(changes):
            after = Counter()
            for old, weight in branches:
                for new, chance in super().changed([(old, 1)], [change], scope):
                    falls = [(key[:-3], old[key] - new[key]) for key in old if key.endswith(".hp")]
                    harm = tuple((who, scope.owner, fall) for who, fall in falls if fall > 0)
                    after[new.but({"#harm": old["#harm"] + harm})] += weight * chance
            branches = tuple(after.items())
        return branches

    def test(self, values, then):
        for who, by, fall in values["#harm"]:
            self.tally["hp_lost", who] += fall
            self.tally["hp_dealt", by] += fall * (by != who)
        return super().test(values.but({"#harm": ()}), then)

    def enter_fight(self, values):
        self.tally["fought", values["#step"]] += 1
        return super().enter_fight(values.but({"#first": True}))

    def attempt(self, values, then):
        self.tally["rounds", values["#step"]] += 1
        return super().attempt(values, then)

    def take_turn(self, values, place):
        if place == len(values["#order"]) and values["#first"] and self.step(values).get("rounds") != 1:
            events = (("outlasted", values["#step"]),)
            return onward(values.but({"#first": False}), (self.counted, events, super().take_turn, place))
        return super().take_turn(values, place)

    def leave(self, values):
        return onward(values, (self.counted, (("won", values["#step"]),), self.in_no_fight, super().leave))

    def run_out(self, values):
        events = (("runs_out", values["#step"]),)
        return onward(values, (self.counted, events, self.in_no_fight, super().run_out))

    def in_no_fight(self, values, method):
        return method(values.but({"#first": None}))

    def go(self, values, to):
        if values["#foes"] and values["#first"] is not None and self.endings.get(to, {}).get("good"):
            return onward(values, (self.counted, (("ends_well", values["#step"]),), super().go, to))
        return super().go(values, to)


def counts_of(scene):
    graph = Graph(Counting(scene), has_choices=False)
    visits, counts = graph.visits(), Counter()
    for number, events in graph.tallies.items():
        for event, count in events.items():
            counts[event] += visits[number] * count
    return counts
