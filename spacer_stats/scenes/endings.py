"""Who goes out, and whether the scene ends, after an attempt."""

from collections.abc import Collection, Sequence

import numpy as np

from ..engines.runs import NOBODY, Column, MovesAndRest, Place, Runs, Values, any_holds, stand_at
from .names import FRAMES, Names
from .schema import ALL_DOWN, SceneFile
from .steps import Step

# The events that are counted: with a step's name and a character's place, with only that place, and alone.
GOES_OUT, ENDS_OUT, CLEAN = "goes out", "ends out", "clean"
WAS_OUT = "#was out"


class Endings:
    def __init__(self, file: SceneFile, names: Names) -> None:
        self.file, self.outs = file, [names.out(who) for who in range(len(names.party))]
        self.tests = {
            name: names.bound(each.when, f"endings.{name}.when", NOBODY)
            for name, each in file.endings.items()
            if each.when is not None
        }

    def is_good(self, place: Place) -> bool:
        return place.ending in self.file.endings and self.file.endings[place.ending].good

    def finish(self, runs: Runs, place: Place) -> None:
        outs = [out.holds(runs) for out in self.outs]
        for who, is_out in enumerate(outs):
            runs.note((ENDS_OUT, who), is_out)
        if self.is_good(place):
            runs.note(CLEAN, np.logical_not(any_holds(outs)))

    def at_risk(self, touches: Collection[Column], runs: Runs, lead: int = NOBODY) -> list[int]:
        """Those whom changes to these columns may put out. It marks who is out already, as no lead is."""
        at_risk = [who for who, out in enumerate(self.outs) if _reads(out.columns, touches)]
        for who in at_risk:
            if who != lead:
                runs[Column(WAS_OUT, who)] = self.outs[who].holds(runs)
        return at_risk

    def who_goes_out(self, step: Step, at_risk: list[int], runs: Runs, lead: int = NOBODY) -> Values:
        """It notes each of them, and says in which runs there was anyone."""
        falls = []
        for who in at_risk:
            is_out = self.outs[who].holds(runs)
            falls.append(is_out if who == lead else is_out > runs[Column(WAS_OUT, who)])
            runs.note((GOES_OUT, step.name, who), falls[-1])
        return any_holds(falls)

    def met(
        self, step: str, runs: Runs, touches: Collection[Column] | None, has_fallen: Values
    ) -> MovesAndRest:
        """No ending held before the attempt, so only those that read what it touched can hold now."""
        for name, test in self.tests.items():
            if _reads(test.columns, touches):
                ended, runs = runs.split(holds := test.holds(runs))
                yield from stand_at(Place(step, ending=name), ended)
                if ended and np.ndim(has_fallen):
                    has_fallen = has_fallen[~holds] if runs else False
        down, *others = runs.split(has_fallen)
        for out in self.outs if down else ():
            down, standing = down.split(out.holds(down))
            others.append(standing)
        yield from stand_at(Place(step, ending=ALL_DOWN), down)
        return runs.joined(others)


def _reads(columns: Sequence[Column], touches: Collection[Column] | None) -> bool:
    return touches is None or any(each in touches or each == FRAMES for each in columns)
