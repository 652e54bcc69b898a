"""Set the project up in .venv, then run a task. It needs nothing but Python.

python run.py report       write reports/out/index.html
python run.py test         run the tests
python run.py notebooks    open the notebooks in JupyterLab
python run.py lint         run ruff and mypy
python run.py benchmark    time us and the peers

Further arguments go to the task.
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# JupyterLab starts in the project's own folder, to have the manual and the examples in
# reach, and opens this.
FIRST = "/lab/tree/notebooks/1_first_check.ipynb"
INTERRUPTED = 130


class Task(NamedTuple):
    extra: str  # the extras of pyproject.toml that it needs
    # Each follows "python -m". The quotes let an old Python reach our message for it.
    commands: "list[str]"


TASKS = {
    "report": Task("", ["spacer_stats report"]),
    "test": Task("test", ["pytest --numprocesses 2 --dist worksteal"]),
    "notebooks": Task(
        "notebook", [f"jupyterlab --ServerApp.root_dir=. --LabApp.default_url={FIRST}"]
    ),
    "lint": Task("lint,test", ["ruff check", "ruff format --check", "mypy"]),
    "benchmark": Task("benchmark", ["tests.benchmarks"]),
}


def python(*arguments: str, folder: Path = ROOT) -> None:
    # Ctrl-C reaches the task too, and is for it to answer: JupyterLab asks first.
    usual = signal.signal(signal.SIGINT, lambda *_: None)
    code = subprocess.call([PYTHON, *arguments], cwd=folder)
    signal.signal(signal.SIGINT, usual)
    if code == -signal.SIGINT:
        sys.exit(INTERRUPTED)
    if code:
        sys.exit(code)


def has_moved() -> bool:
    """Whether .venv was made somewhere else. Its scripts would still point there."""
    settings = HOME / "pyvenv.cfg"
    if HOME.is_symlink() or not settings.exists():
        return False
    # The file records the command that made it, which ends with the folder.
    return f" {HOME}\n" not in settings.read_text("utf-8")


def has_installed() -> bool:
    return any(HOME.glob("installed-*"))


def install(extra: str) -> None:
    """Once for each extra, and again if pyproject.toml changes or the folder moves."""
    if has_installed() and has_moved():
        print(
            "The folder has moved, so .venv is made afresh. Add any packages of your "
            "own again."
        )
        shutil.rmtree(HOME)
    project = (ROOT / "pyproject.toml").read_bytes()
    state = hashlib.sha256(project + bytes(ROOT)).hexdigest()[:12]
    done = HOME / f"installed-{extra}-{state}"
    if done.exists():
        return
    print("Installing into .venv. This takes a minute or two, once.", flush=True)
    if not has_installed():
        venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    package = f".[{extra}]" if extra else "."
    python("-m", "pip", "install", "--quiet", "--editable", package)
    # pip compiles all else. Where Python writes no bytecode, each start would have to.
    python("-m", "compileall", "-q", "spacer_stats")
    done.touch()


def main() -> None:
    # This script runs before pip can check.
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("spacer_stats needs Python 3.11 or newer.")
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    name, *more = sys.argv[1:]
    task = TASKS[name]
    install(task.extra)
    # A report's files are named from wherever the user stands.
    folder = Path.cwd() if name == "report" else ROOT
    for command in task.commands:
        python("-m", *command.split(), *more, folder=folder)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
