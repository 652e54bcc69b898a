"""What has no peer: whole jobs, growth, memory and Ctrl-C. Each yields rows of (work, result)."""

import re
import signal
import subprocess
import sys
import tempfile
import time
from http.client import HTTPConnection
from pathlib import Path

import spacer_stats as ss

from .against_peers import sample
from .scenes import adventures, fight_growth, scene_growth
from .timing import process, race, shown

REPORTS = Path(__file__).parents[2] / "reports"
PEAK = "from tests.benchmarks.timing import peak_megabytes; print(peak_megabytes())"


def command(*arguments):
    return process("-m", "spacer_stats", *arguments)


def jobs():
    party = [1, 4, 6, 8, 10, 12, 14, 14, 16, 18, 20, 2]
    (team, suite), _ = race(
        lambda: ss.best_team("lift", 16, party, difficulty=15),
        command("balance", "check", REPORTS / "suite.toml"),
    )
    yield "`best_team`, a party of 12", shown(team)
    yield "`balance check` of our suite, whole process", shown(suite)
    (mends,), _ = race(command("mend"), rounds=3)
    yield "`mend` of the default rules, whole process", shown(mends)
    score = ss.explore().controls["score"]
    (redraw,), _ = race(lambda: setattr(score, "value", score.value % 20 + 1), rounds=9)
    yield "`explore()`, a redraw in the kernel", shown(redraw)


def watch():
    def seconds_until(*texts):
        give_up = time.perf_counter() + 60
        while not all(each in page_at(address) for each in texts):
            if time.perf_counter() > give_up:
                running.kill()
                raise TimeoutError(f"The page never said {texts}.")
            time.sleep(0.02)
        return time.perf_counter() - start

    with tempfile.TemporaryDirectory() as folder:
        (house := Path(folder, "house.toml")).write_text('extends = "spacer"')
        more = ["--suite", REPORTS / "suite.toml", "--scene", REPORTS / "scenes/escape.toml", "--no-open"]
        with subprocess.Popen(
            [sys.executable, "-m", "spacer_stats", "watch", house, *more], stdout=subprocess.PIPE
        ) as running:
            address, start = re.search(r"http://(\S+)/", running.stdout.readline().decode())[1], 0
            seconds_until("Up to date.")
            house.write_text('extends = "spacer"\nname = "Edited"\nassistance.difficulty_per_helper = 8')
            start = time.perf_counter()
            times = [seconds_until(each) for each in ("rises by 8", "this same scene would", "Up to date.")]
            running.kill()
    yield (
        "`watch`, from a save to the changes; to a scene; to the whole page",
        "; ".join(map(shown, times)),
    )


def page_at(address):
    connection = HTTPConnection(address)
    connection.request("GET", "/")
    return connection.getresponse().read().decode()


def reports():
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"step_{step}.toml") for step in range(5, 13)]
        for step, file in enumerate(files, 5):
            file.write_text(f'extends = "spacer"\n[assistance]\ndifficulty_per_helper = {step}\n')
        (one,), _ = race(command("report", "--out", Path(folder, "one")), rounds=3)
        (serial, paired), _ = race(
            *(command("report", *files, "--jobs", n, "--out", Path(folder, str(n))) for n in (1, 2)), rounds=1
        )
    yield "8 reports, one job", f"{shown(serial)}: {serial / one:.1f} times one report"
    yield "8 reports, two jobs", f"{shown(paired)}: {serial / paired:.2f} times faster"


def growth():
    for work, call in [
        ("10^7 to 10^8 trials", lambda times: sample(3, 10**7 * times)),
        ("10 to 100 helpers, sampled", lambda times: sample(10 * times, 10**6)),
        ("10 to 100 helpers, exact", lambda times: sample(10 * times, None)),
        (
            "10^5 to 10^6 sweep rows, by difficulties",
            lambda times: ss.sweep("cool", helper_count=range(5), difficulty=range(1000 * times)),
        ),
        (
            "10^4 to 10^5 sweep rows, by teams",
            lambda times: ss.sweep("cool", helper_count=range(5), difficulty=15, bonus=range(100 * times)),
        ),
    ]:
        (small, large), _ = race(lambda call=call: call(1), lambda call=call: call(10), rounds=3)
        yield work, f"{shown(small)} to {shown(large)}: {large / small:.1f} times"


def memory():
    for power in (7, 9) if sys.platform == "linux" else ():
        question = f"ss.odds('cool', 14, helpers=[14] * 3, difficulty=15, trials=10**{power})"
        code = f"import spacer_stats as ss; {question}; {PEAK}"
        yield (
            f"peak memory of a process with 10^{power} trials",
            f"{float(process('-c', code)()):.0f} MB",
        )


def interrupts():
    with tempfile.TemporaryDirectory() as folder:
        for work, line in (
            [
                ("10^10 trials", "odds cool --score 14 --difficulty 15 --trials 1e10"),
                ("10^8 endless chains", "odds force_open --score 10 --difficulty 30 --play-out --trials 1e8"),
                ("an exact sweep", "sweep cool --helper-count 0-200 --helper-score 1-20 --difficulty 15"),
                ("the widest exact dice", "dice 20d10000"),
                ("reports on two jobs", f"report spacer new_era spacer --jobs 2 --out {folder}"),
            ]
            if sys.platform != "win32"
            else ()
        ):
            running = subprocess.Popen(
                [sys.executable, "-m", "spacer_stats", *line.split()],
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
            )
            time.sleep(2)
            start = time.perf_counter()
            running.send_signal(signal.SIGINT)
            assert running.wait() == 130
            yield f"Ctrl-C during {work}", shown(time.perf_counter() - start)


ALL = (jobs, watch, reports, growth, scene_growth, fight_growth, adventures, memory, interrupts)
