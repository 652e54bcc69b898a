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


packages = ", ".join(f"{name} {version(name)}" for name in ("numpy", "pandas", "icepool", "dyce"))
print(
    f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores. Python "
    f"{platform.python_version()}, {packages}.\n"
)
print("| work | ours | against | theirs | times faster | target |\n|---|---|---|---|---|---|")
for work, ours, peer, theirs, target in chosen(against_peers.ALL):
    ratio = theirs / ours
    found, aim = (
        (f"{ratio:,.1f}" if ratio > 2 else f"{ratio:.2f}", f"{target:g}")
        if target > 1
        else (f"takes {1 / ratio:.1f}x", f"at most {1 / target:g}x")
    )
    print(
        f"| {work} | {shown(ours)} | {peer} | {shown(theirs)} | {found} | "
        f"{aim}{'' if ratio >= target else ', missed'} |",
        flush=True,
    )
print("\n| work | result |\n|---|---|")
for work, result in chosen(on_our_own.ALL):
    print(f"| {work} | {result} |", flush=True)
