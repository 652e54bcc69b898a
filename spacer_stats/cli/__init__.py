"""The spacer-stats command: it parses, calls and prints.

It exits with 0 when done, 1 for a failed balance check, and 2 for bad input. Each command imports what
it needs when it runs, so that a quick question does not wait for pandas or matplotlib.
"""

import io
import sys
from collections.abc import Sequence

import typer

from ..errors import SpacerError
from . import advice, asking, projects
from .printing import BAD_INPUT, complain

app = typer.Typer(
    help="Odds, charts and balance checks for tabletop game designers.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for commands in (asking.app, advice.app, projects.app):
    app.add_typer(commands)


def main(arguments: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    given = list(sys.argv[1:] if arguments is None else arguments)
    try:
        code = app(given or ["--help"], prog_name="spacer-stats", standalone_mode=False)
    except SpacerError as error:
        complain(error)
        code = BAD_INPUT
    except typer.TyperException as error:
        complain(f"{error.format_message()} See --help.")
        code = BAD_INPUT
    sys.exit(code or 0)
