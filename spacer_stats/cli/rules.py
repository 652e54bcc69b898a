"""Commands for a rules file."""

from pathlib import Path
from typing import Any

import typer

from ..base.errors import SpacerError
from ..base.files import read_text
from ..base.outputs import SETTINGS_FILE, require_new, write_files
from ..base.words import aligned
from ..checks.description import changed_settings, describe
from ..checks.losses import misspelt_loss
from ..rules import Rules, load_rules
from ..rules.loading import SHIPPED
from . import options as o
from .given import Given, take_overrides, take_rules
from .printing import say

app = typer.Typer(name="rules", help="Show, check or start a rules file.")

NAMED = (
    o.argument("source", "A shipped rule set or a TOML file.", "[RULES]", default=None),
    *o.RULES,
)


def _named_rules(given: Given) -> Rules:
    return load_rules(take_rules(given), take_overrides(given))


@app.command()
@o.taking(*NAMED)
def show(**given: Any) -> None:
    """Print the scores, actions and rulings."""
    say(describe(_named_rules(given)))


@app.command()
@o.taking(*NAMED)
def check(**given: Any) -> None:
    """Validate a rules file, and list what it changes."""
    if not given:
        raise SpacerError(
            "Name the rules file to check, as in: spacer-stats rules check house.toml"
        )
    rules = _named_rules(given)
    say(f"{rules.name} is valid.")
    for effect in rules.effects:
        problem = misspelt_loss(effect, rules)
        if problem:
            say(problem)
    for slip in _slips_in_intended(rules):
        say(slip)
    if not rules.parent:
        return
    changes = changed_settings(rules.parent, rules)
    rows = [[key, old, "->", new] for key, old, new in changes]
    what = "these settings" if rows else "nothing"
    say("\n".join([f"It changes {what} from {rules.parent.name}.", *aligned(rows)]))


def _slips_in_intended(rules: Rules) -> list[str]:
    if not rules.intended:
        return []
    # The search is slow to load, and most rules intend nothing.
    from ..advice.findings import heeded_findings

    try:
        return heeded_findings(rules).unmatched
    except SpacerError as error:  # valid rules may be too large to search
        return [f"The entries of intended could not be checked: {error}"]


@app.command()
@o.taking(
    o.argument(
        "path", "Default: house.toml.", "[FILE]", kind=Path, default="house.toml"
    )
)
def init(path: Path) -> None:
    """Write a commented starter for a house rule."""
    write_starter(path, SHIPPED.with_name("starter.toml"))
    say(f"Wrote {path}. Edit it, then run: spacer-stats compare spacer {path}")


def write_starter(path: Path, starter: Path) -> None:
    require_new(path)
    write_files({path: read_text(starter).encode()}, kind=SETTINGS_FILE)
