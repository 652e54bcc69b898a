"""Two scenes written for the model checker Storm, as its best users would: no state or branch to spare.

Run as a program, it builds and solves one, and prints the chance, states, seconds and peak memory.
"""

import json
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import icepool

from .timing import peak_megabytes

D6 = icepool.d6


def modifier(sides):
    return icepool.d(sides) if sides > 0 else -icepool.d(-sides) if sides else icepool.Die([0])


def degrees(added, needed):
    """The chances of a failure, a plain success and a critical success, for a d20 and what is added."""
    die = icepool.map(
        lambda natural, rest: (
            (natural + rest >= needed) * (1 + (natural + rest >= needed + 10 or natural == 20))
        ),
        icepool.d20,
        added,
    )
    return [die.probability(degree) for degree in range(3)]


def mixed(chances, amounts):
    """The chance of each amount, where each degree has its own dice."""
    found = Counter()
    for chance, die in zip(chances, amounts, strict=True):
        for amount in die:
            found[amount] += chance * die.probability(amount)
    return found


def command(guard, outcomes):
    return (
        f"[] {guard} -> "
        + " + ".join(f"{float(chance)!r}:{change}" for change, chance in outcomes if chance)
        + ";"
    )


def brawl():
    lines = ["hull : [0..40] init 40;", "turn : [0..4] init 0;"]
    for who, (sides, defence, health) in enumerate(
        zip((0, 4, 6, 4), (11, 12, 13, 12), (12, 10, 10, 8), strict=True)
    ):
        lines.insert(0, f"hp{who} : [0..{health}] init {health};")
        # The turn passes straight to the next who is standing.
        following = "".join(f"hp{other} > 0 ? {other} : " for other in range(who + 1, 4)) + "4"
        harm = mixed(degrees(modifier(sides), 15), (icepool.Die([0]), D6, 2 @ D6))
        hits = (
            (f"(hull' = max(0, hull - {each})) & (turn' = {following})", chance)
            for each, chance in harm.items()
        )
        lines.append(command(f"hull > 0 & turn = {who} & hp{who} > 0", hits))
        # Storm picks evenly among the commands that are open, which is how the robot picks.
        harm = mixed(degrees(icepool.Die([8]), defence), (icepool.Die([0]), 2 @ D6, 3 @ D6))
        outcomes = []
        for each, chance in harm.items():
            first = "".join(f"hp{other} > {each * (other == who)} ? {other} : " for other in range(4)) + "0"
            outcomes.append((f"(hp{who}' = max(0, hp{who} - {each})) & (turn' = {first})", chance))
        lines.append(command(f"hull > 0 & turn = 4 & hp{who} > 0", outcomes))
    return "dtmc", lines, "P=? [F hull = 0]"


def long_heist():
    lines = ["alarm : [0..21] init 0;", "tumblers : [0..91] init 0;", "frames : [0..152] init 0;"]
    going = "alarm < 20 & frames <= 150 & tumblers < 90"

    def teams(first, second):
        """Each lead, alone or helped. Who leads a team of two makes no difference to the dice."""
        return [modifier(first), modifier(second), modifier(first) + modifier(second) + icepool.d20 - 10]

    for alarm in range(20):
        for added in teams(0, 6):
            changes = ("(alarm' = alarm + 1)", "(tumblers' = tumblers + 1)", "(tumblers' = tumblers + 2)")
            changes = [f"{each} & (frames' = frames + 2)" for each in changes]
            lines.append(
                command(f"{going} & alarm = {alarm}", zip(changes, degrees(added, 12 + alarm), strict=True))
            )
    for added in teams(8, 4):
        failure = degrees(added, 16)[0]
        outcomes = [
            (
                f"(alarm' = alarm + {noise}) & (tumblers' = tumblers + {gain}) & (frames' = frames + 1)",
                chance / 2,
            )
            for noise in (1, 2)
            for gain, chance in ((0, failure), (2, 1 - failure))
        ]
        lines.append(command(going, outcomes))
    for sides in (-4, 4):
        failure = degrees(modifier(sides) - icepool.d20 - icepool.d4, 0)[0]
        calm = "(alarm' = max(0, alarm - 2)) & (frames' = frames + 1)"
        lines.append(
            command(f"{going} & alarm > 0", [("(frames' = frames + 1)", failure), (calm, 1 - failure)])
        )
    return "mdp", lines, "Pmax=? [F tumblers >= 90 & alarm < 20 & frames <= 150]"


def solve(kind, lines, question):
    import stormpy

    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "scene.prism")).write_text(
            "\n".join([kind, "module scene", *lines, "endmodule"])
        )
        start = time.perf_counter()
        program = stormpy.parse_prism_program(str(path))
    questions = stormpy.parse_properties(question, program)
    model = stormpy.build_model(program, questions)
    chance = stormpy.model_checking(model, questions[0], only_initial_states=True).get_value(
        model.initial_states[0]
    )
    return chance, model.nr_states, time.perf_counter() - start, peak_megabytes()


if __name__ == "__main__":
    print(json.dumps(solve(*{"brawl": brawl, "long_heist": long_heist}[sys.argv[1]]())))
