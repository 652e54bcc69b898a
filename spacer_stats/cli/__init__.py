"""The spacer-stats command: it parses, calls and prints.

It exits with 0 when done, 1 for a failed balance check, and 2 for bad input. Each command imports what
it needs when it runs, so that a quick question does not wait for pandas or matplotlib.
"""

import io
import sys
from collections.abc import Sequence
from importlib import import_module

import typer

from ..errors import SpacerError
from .printing import BAD_INPUT, complain


def _app(first: str) -> typer.Typer:
    """Setting up every command takes longer than `odds` does, so that one goes without the others."""
    app = typer.Typer(
        help="Odds, charts and balance checks for tabletop game designers.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for module in ("asking",) if first == "odds" else ("asking", "advice", "projects"):
        app.add_typer(import_module(f".{module}", __name__).app)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    given = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    try:
        code = _app(given[0])(given, prog_name="spacer-stats", standalone_mode=False)
    except SpacerError as error:
        complain(error)
        code = BAD_INPUT
    except typer.TyperException as error:
        complain(f"{error.format_message()} See --help.")
        code = BAD_INPUT
    sys.exit(code or 0)
