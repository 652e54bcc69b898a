"""Exact figures of a scene with fights, by habit and with best play, from every point that play can reach.

A scene is the tables of its file, with `extends` already merged. It must have few states, so a value that
could grow for ever, such as a `round` that is read in a fight with no `rounds`, needs `max_attempts`.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tests.scenes.fight_order import Order

MOST_POINTS = 500_000
# Play that can go round for ever never settles.
MOST_PASSES = 50_000
NEGLIGIBLE = 1e-16


class Figures(NamedTuple):
    """`means` has "frames", each counter, and such as "Vex.hp". `goes_out` is by (step, character)."""

    success: float
    clean_success: float
    endings: dict
    unresolved: float
    out: dict
    means: dict
    attempts: float
    goes_out: dict


class Graph:
    """`chances` has a column for each point and a row for each option. A point's rows start at `firsts`."""

    def __init__(self, order, has_choices):
        self.order = order
        self.points = [self.order.start()]
        self.firsts, self.tallies, self.ends = [], {}, {}
        numbers = {self.points[0]: 0}
        rows, columns, chances = [], [], []
        row = 0
        for number, (values, (method, *arguments)) in enumerate(self.points):
            assert number < MOST_POINTS, "the scene has too many states"
            options = method(values, *arguments)
            if self.order.tally:
                self.tallies[number], self.order.tally = self.order.tally, Counter()
            if not options:
                self.ends[number] = values, *arguments
            self.firsts.append(row)
            for option in (options if has_choices else options[:1]) or [[]]:
                for point, chance in option:
                    column = numbers.setdefault(point, len(self.points))
                    if column == len(self.points):
                        self.points.append(point)
                    rows.append(row)
                    columns.append(column)
                    chances.append(chance)
                row += 1
        self.chances = sparse.csr_array((chances, (rows, columns)), shape=(row, len(self.points)))

    def is_good(self, ending):
        return self.order.endings.get(ending, {}).get("good", False)

    def visits(self):
        """The mean number of times that habit comes to each point."""
        onward = self.chances[self.firsts].T.tocsr()
        going = np.zeros(len(self.points))
        going[0] = 1
        visits = going.copy()
        for _ in range(MOST_PASSES):
            going = onward @ going
            visits += going
            if going.sum() < NEGLIGIBLE:
                return visits.tolist()
        raise AssertionError("the scene may never end")

    def best(self):
        """Worth starts at 0 and only rises, so going round for ever earns nothing."""
        won = np.zeros(len(self.points))
        won[[number for number, (_, ending) in self.ends.items() if self.is_good(ending)]] = 1
        firsts, worth = np.array(self.firsts), won
        for _ in range(MOST_PASSES):
            before, worth = worth, won + np.maximum.reduceat(self.chances @ worth, firsts)
            if (worth - before).max() < NEGLIGIBLE:
                return float(worth[0])
        raise AssertionError("best play does not settle")


def by_habit(scene, max_attempts=None):
    return figures_of(Order(scene, max_attempts))


def figures_of(order):
    """Where the party takes the first of the options that the order gives."""
    graph = Graph(order, has_choices=False)
    visits = graph.visits()
    tally = Counter()
    for number, events in graph.tallies.items():
        for event, count in events.items():
            tally[event] += visits[number] * count

    def mean(figure):
        return sum(visits[number] * figure(*end) for number, end in graph.ends.items())

    def chance_of(name):
        return mean(lambda _, ending: ending == name)

    def chance_out(who):
        return mean(lambda values, _: order.is_out(values, who))

    def mean_of(key):
        return mean(lambda values, _: values[key])

    tracks = [f"{who}.{name}" for who in order.party for name in order.tracks]
    return Figures(
        success=mean(lambda _, ending: graph.is_good(ending)),
        clean_success=mean(lambda values, ending: graph.is_good(ending) and not values["#out"]),
        endings={name: chance_of(name) for name in [*order.endings, "all_down", "stuck"]},
        unresolved=chance_of(None),
        out={who: chance_out(who) for who in order.party},
        means={"frames": tally["frames"]} | {key: mean_of(key) for key in [*order.counters, *tracks]},
        attempts=tally["attempts"],
        goes_out={(step, who): tally["goes out", step, who] for step in order.steps for who in order.party},
    )


def best_play(scene, max_attempts=None):
    """The highest chance of a good ending that the party's choices can give."""
    return Graph(Order(scene, max_attempts), has_choices=True).best()
