"""Timing with cold caches, and with the rivals taking turns."""

import gc
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path


def clear_caches():
    """Forget every table and sum. The rule set stays loaded, as the peers have theirs in their code."""
    for name, module in list(sys.modules.items()):
        if name.startswith("spacer_stats") and not name.endswith(".loading"):
            for value in vars(module).values():
                if hasattr(value, "cache_clear"):
                    value.cache_clear()
    gc.collect()


def race(*calls, rounds=5):
    """The median seconds of each call, and what each returned."""
    seconds, answers = [[] for _ in calls], [None] * len(calls)
    for _ in range(rounds):
        for place, call in enumerate(calls):
            clear_caches()
            start = time.perf_counter()
            answers[place] = call()
            seconds[place].append(time.perf_counter() - start)
    return [statistics.median(each) for each in seconds], answers


def process(*arguments, folder=None):
    return lambda: (
        subprocess.run(
            [sys.executable, *map(str, arguments)], check=True, capture_output=True, text=True, cwd=folder
        ).stdout
    )


def shown(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def peak_megabytes():
    """Of this process alone. getrusage would count the parent that it was forked from."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text("ascii"))[1]) / 1000
