"""Prints the tables of docs/speed.md. Name some benchmarks, such as `sampling chains`, to run only those."""

import os
import platform
import sys
from importlib.metadata import version

from . import against_peers, on_our_own
from .timing import shown


def chosen(benchmarks):
    return (
        row for each in benchmarks if each.__name__ in (sys.argv[1:] or [each.__name__]) for row in each()
    )


packages = ", ".join(f"{name} {version(name)}" for name in ("numpy", "pandas", "icepool", "dyce", "stormpy"))
print(
    f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores. Python "
    f"{platform.python_version()}, {packages}.\n"
)
print("| work | ours | against | theirs | times faster |\n|---|---|---|---|---|")
missed = []
for work, ours, peer, theirs, target in chosen(against_peers.ALL):
    ratio = theirs / ours
    found = f"takes {1 / ratio:.1f}x" if target < 1 else f"{ratio:,.1f}" if ratio > 3 else f"{ratio:.2f}"
    print(f"| {work} | {shown(ours)} | {peer} | {shown(theirs)} | {found} |", flush=True)
    missed += [f"{work}, against {peer}: {ratio:.2f}, and the target is {target:.3g}"] * (ratio < target)
print("\n| work | result |\n|---|---|")
for work, result in chosen(on_our_own.ALL):
    print(f"| {work} | {result} |", flush=True)
print("\nTargets missed:" if missed else "\nNo target is missed.", *missed, sep="\n- ")
