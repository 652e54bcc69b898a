import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import typer
from pytest import approx

from spacer_stats.cli.commands import app_with_command
from tests.oracle import ROOT

CREW, SUITE, GENTLE = (ROOT / "reports" / name for name in ("crew.csv", "suite.toml", "gentler_help.toml"))


@pytest.mark.parametrize(
    ("line", "figure", "expected"),
    [
        ("odds lift --score 16 --difficulty red --helpers 14,12", "success", 0.7553203125),
        ("odds lift --score 16 --difficulty 15 --helpers 14 --helpers 12", "success", 0.7553203125),
        ("odds brace --score 14 --size 1", "success", 0.275),
        ("odds protect_ally --score 16 --helpers 8 --opponent 12", "success", 0.51828125),
        ("odds pull_up --score 14 --difficulty 15 --conditions overencumbered", "success", 0.025),
        ("odds pull_up --score 14 --difficulty 15 --play-out", "succeeded", 0.705684654297),
        ("odds cool --score 10 --difficulty 15 --bonus 5 --bonus -d4", "success", 17 / 40),
        ("odds cool --score 10 --difficulty 11 --advantage", "success", 0.75),
        (
            "odds cool --score 14 --difficulty 15 --helpers 12,10,8 --set assistance.mode=best",
            "success",
            0.8256671875,
        ),
        (
            "odds cool --score 20 --difficulty 5 --set criticals.success_margin=False",
            "critical_success",
            0.05,
        ),
    ],
)
def test_odds_as_json(command, line, figure, expected):
    code, out, _ = command(line, "--json")
    assert (code, json.loads(out)[figure]) == (0, approx(expected))


@pytest.mark.parametrize(
    ("line", "more", "words"),
    [
        ("odds lift --score vex --helpers Juno,12 --difficulty 15 --explain --party", CREW, "75.53%"),
        ("odds force_open --score 10 --difficulty 30 --play-out --trials 100", None, "never succeed"),
        ("sweep pull_up --score 14 --difficulty 15 --play-out", None, "29.43%"),
        ("dice -d4 + 1", None, "mean -1.5"),
        ("help-value lift --score 14", None, "; hurts at 1 to 20"),
        ("help-value lift --score 16 --helper-score 8 --difficulty 10", None, "-12.3 points"),
        ("all-teams lift --score 16 --max-helpers 2 --difficulty 15", None, "75.53%"),
        ("best-team lift --difficulty 15 --party", CREW, "Sable cannot help"),
        ("best-team lift --score 16 --helpers 14,12,10,8,8 --difficulty 20", None, "59.61%"),
        ("difficulty-for cool --score 10 --success 65%", None, "8\n"),
        ("score-for cool --difficulty 15 --success 0.5", None, "16\n"),
        ("ladder cool", None, "95%"),
        ("builds --weights lift=2,cool", None, "5,852"),
        ("coverage", CREW, "endurance at 15"),
        ("findings", None, "24.6%"),
        ("compare spacer --chart shifts.svg", GENTLE, "10  ->  8"),
        ("rules show", None, "Pull to Safety"),
        ("compare spacer --out shifts.csv", GENTLE, "Wrote"),
        ("rules check", GENTLE, "assistance.difficulty_per_helper"),
        ("", None, "balance"),
    ],
)
def test_each_command_answers(command, line, more, words):
    code, out, errors = command(line, *[more] if more else [])
    assert (code, errors) == (0, "")
    assert words in out


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("odds lift --score 21 --difficulty 15", "from 1 to 20, not 21"),
        ("odds lift --score 14.5 --difficulty 15", "14.5"),
        ("odds lfit --score 14 --difficulty 15", "'lift'"),
        ("odds lift --score 14", "needs a difficulty"),
        ("odds lift --difficulty 15", "--score"),
        ("odds lift --score 14 --difficulty 15 --trials 0", "trials"),
        ("odds lift --score 14 --dificulty 15", "--difficulty"),
        ("odds lift --score 14 --difficulty 15 --set nonsense", "KEY=VALUE"),
        ("odds lift --score Vex --difficulty 15 --party missing.csv", "missing.csv"),
        ("sweep lift --difficulty 1-999999999999", "limit"),
        ("sweep lift --difficulty 15 --out .", "a folder"),
        ("swep", "sweep"),
        ("balance check missing.toml", "missing.toml"),
        ("report missing.toml", "missing.toml"),
        ("report --jobs 0", "--jobs"),
    ],
)
def test_bad_input_gets_one_line_and_exit_code_2(command, line, words):
    code, out, errors = command(line)
    assert (code, out, errors.count("\n")) == (2, "", 1)
    assert words in errors


def test_sweep_writes_a_table(command):
    command(
        "sweep lift --score 8-18 --helper-count 0-3 --difficulty 10,15,20 --trials 100 --seed 3 --out "
        "new/table.csv"
    )
    table = pd.read_csv("new/table.csv")
    assert (len(table), set(table["seed"])) == (132, {3})


def test_rules_init_never_overwrites(command):
    assert command("rules init")[0] == command("rules check house.toml")[0] == 0
    Path("house.toml").write_text("mine")
    assert command("rules init")[0] == 2
    assert Path("house.toml").read_text("utf-8") == "mine"


def test_balance_exit_codes_and_files(command):
    assert command("balance check", SUITE)[0] == 0
    assert command("balance check --markdown a.md --junit a.xml", SUITE, "--rules", GENTLE)[0] == 1
    assert "| Question |" in Path("a.md").read_text("utf-8")
    assert 'failures="1"' in Path("a.xml").read_text("utf-8")


def test_a_batch_names_a_bad_file_and_writes_the_rest(command):
    code, _, errors = command("report deadstar missing.toml deadstar --jobs 2 --trials 100")
    assert (code, "missing.toml" in errors) == (2, True)
    assert len(list(Path("reports/out").rglob("index.html"))) == 3


def test_names_stay_text_on_the_terminal(command, write):
    path = write("house.toml", 'extends = "spacer"\nname = "[red]\\u001b[2J"')
    assert "[red]\ufffd[2J" in command("rules show", path)[1]


def test_a_quick_question_loads_no_heavy_library():
    line = "-X importtime -m spacer_stats odds lift --score 14 --difficulty 15"
    imports = subprocess.run(
        [sys.executable, *line.split()], capture_output=True, text=True, check=True
    ).stderr
    assert "numpy" in imports
    assert not any(f" {name}\n" in imports for name in ("pandas", "matplotlib", "rich", "jinja2"))


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_long_work_shows_progress_on_a_terminal():
    ours, theirs = os.openpty()
    code = "import spacer_stats as ss, spacer_stats.base.progress as p; p.QUIET_SECONDS = 0; "
    code += "ss.odds('cool', 14, difficulty=15, trials=1000)"
    subprocess.run(
        [sys.executable, "-c", code], stderr=theirs, check=True, env=os.environ | {"TERM": "xterm"}
    )
    os.close(theirs)
    assert b"Rolling" in os.read(ours, 10_000)
    os.close(ours)


OPTIONS = {
    "--scene": "scenes/death_saves.toml",
    "--vary": "assistance.difficulty_per_helper=6-8",
    "--difficulty": "17", "--helpers": "Juno", "--opponent": "12", "--bonus": "d4", "--size": "1",
    "--statistic": "strength", "--opponent-statistic": "ranged", "--max-attempts": "3", "--seed": "1",
    "--helpers-roll": "pull_to_safety", "--party": "crew.csv", "--rules": "gentler_help.toml",
    "--set": "ties=opponent", "--trials": "50", "--precision": "0.1", "--score": "16", "--who": "16",
    "--helper-score": "8", "--out": "out.csv", "--max-helpers": "1", "--by": "fell", "--level": "2",
    "--success": "50%", "--weights": "lift=2,cool", "--chart": "a.svg", "--markdown": "a.md",
    "--junit": "a.xml", "--jobs": "2", "--suite": "plain.toml", "--charts": "svg",
    "--condition": "hands_full", "--helper-count": "0-1", "--top": "2", "--play": "best", "--metric": "fell",
}  # fmt: skip
NEEDS = {
    "--helpers": "--party crew.csv",
    "--helpers-roll": "--helpers 12",
    "--opponent-statistic": "--opponent 12",
    "--max-attempts": "--play-out",
}
LINES = {
    "odds": "pull_up --score 14 --difficulty 15",
    "sweep": "pull_up --score 14 --difficulty 15",
    "dice": "d4",
    "help-value": "pull_up --score 14",
    "all-teams": "pull_up --score 14 --max-helpers 1",
    "best-team": "pull_up --party crew.csv --difficulty 15",
    "difficulty-for": "pull_up --score 14",
    "score-for": "pull_up --success 40% --difficulty 15",
    "ladder": "pull_up --score 14",
    "builds": "",
    "coverage": "crew.csv",
    "findings": "",
    "compare": "deadstar four_degrees.toml",
    "scene": "scenes/heist.toml",
    "what-matters": "scenes/chase.toml",
    "tune": "scenes/heist.toml --vary counters.bolts=0-1 --success 80%",
    "mend": "deadstar",
    "gm-screen": "pull_up",
    "encounter-table": "scenes/death_saves.toml --find counters.failures=0-2",
    "rules show": "",
    "rules check": "--set ties=opponent",
    "rules init": "",
    "balance check": "plain.toml",
    "balance update": "plain.toml",
    "report": "deadstar --trials 10",
}


def commands(group, above=""):
    for name, each in group.commands.items():
        yield from commands(each, f"{name} ") if hasattr(each, "commands") else [(above + name, each)]


COMMANDS = dict(commands(typer.main.get_command(app_with_command(""))))


# watch never returns, and has tests of its own.
@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "watch"])
def test_every_option_of_every_command_works(command, write, tmp_path, name):
    shutil.copytree(ROOT / "reports", tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("out"))
    write("plain.toml", '[[targets]]\naction = "cool"\ndifficulty = 15\nat_most = 0.9')
    write("crew.csv", "name,strength\nVex,16\nJuno,12\n")
    tries = [
        f"{option} {OPTIONS.get(option, '')} {NEEDS.get(option, '')}"
        for option in (each.opts[0] for each in COMMANDS[name].params)
        if option.startswith("--")
    ]
    if name == "compare":
        tries = [
            f"{each} --scene scenes/chase.toml" if each.startswith(("--trials", "--precision")) else each
            for each in tries
        ]
    if name in ("scene", "what-matters", "tune", "findings", "encounter-table"):
        tries = [each.replace("--play-out", "") for each in tries]
    if name == "scene":
        tries.remove("--fight  ")  # it goes with init, which has tests of its own
    if name == "findings":
        tries = [f"{each} --scene scenes/heist.toml" for each in tries]
    if name == "encounter-table":
        tries.remove("--find  ")
    if name == "gm-screen":
        tries = [each.replace("0-1", "1") for each in tries]
    if name == "mend":
        tries = [each for each in tries if "--rules" not in each]
    if name == "score-for":
        tries = [each.replace("Juno --party crew.csv", "12") for each in tries]
    tries = [each for each in tries if name != "report" or "--precision" not in each]
    # A report takes seconds, so its options go together.
    for options in [" ".join(tries)] if name == "report" else tries or [""]:
        line = LINES[name].removesuffix("--difficulty 15") if "--opponent" in options else LINES[name]
        code, out, errors = command(f"{name} {line} {options}")
        assert (code, errors, bool(out.strip())) == (0, "", True), options
