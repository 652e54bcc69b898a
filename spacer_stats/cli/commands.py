"""Finding the command that was asked for, and running it."""

import sys
from collections.abc import Sequence
from importlib import import_module

import typer

from ..base.errors import SpacerError
from ..base.files import guarding_inputs
from .printing import BAD_INPUT, complain, prepare_streams


def app_for(first: str) -> typer.Typer:
    """Setting up every command takes longer than the quickest do, so those go without the others."""
    app = typer.Typer(
        help="Odds, charts and balance checks for tabletop game designers.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    own = {"odds": "asking", "scene": "scenes", "balance": "balance"}.get(first)
    for module in [own] if own else ["asking", "scenes", "advice", "mending", "rules", "balance", "report"]:
        app.add_typer(import_module(f".{module}", __package__).app)
    return app


def run(arguments: Sequence[str] | None) -> int:
    prepare_streams()
    given = list(sys.argv[1:] if arguments is None else arguments)
    app = app_for(given[0] if given else "")
    try:
        with guarding_inputs():
            # On Windows, typer expands wildcards only in arguments that it reads for itself.
            code = app(arguments if given else ["--help"], prog_name="spacer-stats", standalone_mode=False)
            return code or 0
    except SpacerError as error:
        complain(error)
    except typer.TyperException as error:
        complain(f"{error.format_message()} See --help.")
    return BAD_INPUT
