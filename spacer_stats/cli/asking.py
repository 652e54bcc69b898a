"""Commands that ask for odds."""

import json as json_format
from pathlib import Path
from typing import Any

import typer

import spacer_stats as ss

from . import options as o
from .printing import say, show_handout, show_table

app = typer.Typer()

EXPLAIN = o.switch("explain", "Say who rolls what, and the rulings used.")
HELPER_COUNTS = o.repeatable("helper_count", "How many helpers, such as 0-3.")
RULE_SETS = o.repeatable("rules", "A rule set; repeat it for more.", "RULES")
SHARED = (o.HELPERS, o.OPPONENT, *o.SITUATION, o.PARTY, *o.SAMPLING)


@app.command()
@o.asking(o.ACTION, o.WHO, o.DIFFICULTY, *SHARED, *o.RULES, EXPLAIN, o.JSON)
def odds(play_out: bool, explain: bool, json: bool, **asked: Any) -> None:
    """The chances of one check or action. They are exact unless you give --trials or
    --precision.
    """
    if "max_attempts" in asked and not play_out:
        raise ss.SpacerError("--max-attempts goes with --play-out.")
    answer = ss.play_out(**asked) if play_out else ss.odds(**asked)
    if json:
        fields = answer.to_dict()
        if explain:
            fields = fields | {"explanation": answer.explain()}
        say(json_format.dumps(fields, indent=2))
    elif explain:
        # The answer has given the title and the method already.
        _, _, explained = answer.explain().partition("\n\n")
        say(f"{answer}\n\n{explained}")
    else:
        say(answer)


@app.command()
@o.asking(
    o.ACTION,
    o.SCORES,
    HELPER_COUNTS,
    o.HELPER_SCORES,
    o.DIFFICULTIES,
    *SHARED,
    RULE_SETS,
    o.SET,
    o.VARY,
    o.OUT,
)
def sweep(
    vary: dict[str, Any] | None = None, out: Path | None = None, **asked: Any
) -> None:
    """A table of odds, with a row for every combination."""
    show_table(ss.sweep(settings=vary, **asked), out)


@app.command()
@o.asking(
    o.ACTION,
    o.SCORES,
    o.DIFFICULTIES,
    o.option("metric", "The figure, such as fell. Default: success.", "NAME"),
    o.option("helper_count", "How many helpers."),
    o.option("helper_score", "Their score. Default: as good as the primary."),
    o.HELPERS,
    o.OPPONENT,
    o.BONUS,
    o.ADVANTAGE,
    o.DISADVANTAGE,
    o.CONDITIONS,
    o.PARTY,
    *o.RULES,
    o.OUT,
)
def gm_screen(out: Path | None = None, **asked: Any) -> None:
    """A table for a rulebook: scores down the side, difficulties along the top."""
    show_handout(ss.gm_screen(**asked), out)


@app.command(context_settings={"ignore_unknown_options": True})
@o.taking(o.argument("notation", "Such as 2d20kh1+5.", "DICE", kind=list[str]))
def dice(notation: list[str]) -> None:
    """The distribution of some dice."""
    say(repr(ss.dice(" ".join(notation))))
