"""Best play by brute force, over the plain interpreter: every option, at every number of attempts left."""

from functools import cache
from typing import NamedTuple

from tests.scenes.interpreter import Interpreter


class Choosing(NamedTuple):
    trail: tuple


class Searcher(Interpreter):
    """`allowed(step, settled lead, values, options)` may narrow the options, whose first is the habit."""

    def __init__(self, scene):
        super().__init__(scene, counts_effects=False)
        self.forced, self.decisions = None, cache(self.decisions)
        self.reads_frames = "frames" in str(scene["endings"]) or "frames >" in str(scene["steps"])

    def go(self, to, source, values, trail=()):
        if "choose" in self.steps.get(to, ()) and to not in trail:
            return (to, Choosing((*trail, to))), values
        return super().go(to, source, values, trail)

    def best(self, name, values, tries):
        return self.forced or super().best(name, values, tries)

    def node(self, place, values):
        return place, frozenset(
            (values | {"reached": frozenset(), "frames": values["frames"] * self.reads_frames}).items()
        )

    def decisions(self, node):
        """For each lead that chance may pick: its share, the settled lead, and each option's outcomes."""
        (name, tries), values = node[0], dict(node[1])
        step, self.forced = self.steps[name], None
        if isinstance(tries, Choosing):
            ways = self.open_ways(name, values)
            options = {to: [(1, self.node(*self.go(to, name, values, tries.trail)))] for to in ways}
            return [(1, None, options or {None: [(1, self.node((name, "stuck"), values))]})]
        if step.get("who") == "together":
            return [
                (
                    1,
                    None,
                    {None: [(share, self.node(*to)) for share, *to in self.round(name, tries, values, 1)]},
                )
            ]
        pools, found = [[one] for one in tries] if step.get("who") == "random" else [tries], []
        for pool in pools:
            self.forced = None
            teams, options = [self.best(name, values, pool)], {}
            for one in pool:
                every = [(chances, team, one) for chances, team in self.teams(name, values, one)]
                teams += every if step.get("helpers") == "best" else [self.best(name, values, [one])]
            for self.forced in teams:
                _, helpers, one = self.forced
                outcomes = self.attempt(name, [one], values, 1)
                options[one.lead, helpers] = [(share, self.node(*to)) for share, *to in outcomes]
            found.append((1 / len(pools), pool[0].lead if len(pool) == 1 else None, options))
        return found

    def success(self, most, allowed=lambda step, lead, values, options: options):
        @cache
        def worth(node, left):
            name, tries = node[0]
            if isinstance(tries, str):
                return float(self.scene["endings"].get(tries, {}).get("good", False))
            if not isinstance(tries, Choosing) and (left := left - 1) < 0:
                return 0.0
            return sum(
                lot
                * max(
                    sum(share * worth(to, left) for share, to in options[each])
                    for each in allowed(name, lead, dict(node[1]) | {"made": most - left}, list(options))
                )
                for lot, lead, options in self.decisions(node)
            )

        values = self.start()
        ending = self.ending(values)
        return worth(
            self.node(*((("", ending), values) if ending else self.go(next(iter(self.steps)), "", values))),
            most,
        )
