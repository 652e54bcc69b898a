"""Commands that work on a designer's files: rules, balance suites and reports."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from .. import inputs
from ..errors import SpacerError
from ..files import blaming, read_text, write_files
from ..rules.description import describe
from ..rules.loading import SHIPPED, written
from ..words import aligned
from . import options as o
from .printing import BAD_INPUT, FAILED_CHECK, complain, say

app = typer.Typer()
rules_app = typer.Typer(help="Show, check or start a rules file.")
balance_app = typer.Typer(help="Hold rules against a suite's targets and baseline.")
app.add_typer(rules_app, name="rules")
app.add_typer(balance_app, name="balance")

Suite = Annotated[Path, typer.Argument(help="The suite's TOML file.", metavar="SUITE")]
Instead = Annotated[str | None, o.text("Rules to use in place of the suite's own.", metavar="RULES")]
Named = Annotated[str | None, typer.Argument(help="A shipped rule set or a TOML file.", metavar="[RULES]")]


@rules_app.command()
def show(source: Named = None, rules: o.RuleSet = None, changes: o.Set = None) -> None:
    """Print the scores, actions and rulings."""
    say(describe(o.rules_in(source or rules, changes)))


@rules_app.command("check")
def check_rules(source: Named = None, rules: o.RuleSet = None, changes: o.Set = None) -> None:
    """Validate a rules file, and list what it changes."""
    if not (source or rules or changes):
        raise SpacerError("Name the rules file to check, as in: spacer-stats rules check house.toml")
    loaded = o.rules_in(source or rules, changes)
    say(f"{loaded.name} is valid.")
    if loaded.parent:
        rows = [
            [key, written(old), "->", written(new)] for key, old, new in loaded.changes_from(loaded.parent)
        ]
        say(
            "\n".join(
                [
                    f"It changes {'these settings' if rows else 'nothing'} from {loaded.parent.name}.",
                    *aligned(rows),
                ]
            )
        )


@rules_app.command()
def init(
    path: Annotated[Path, typer.Argument(help="Default: house.toml.", metavar="[FILE]")] = Path("house.toml"),
) -> None:
    """Write a commented starter for a house rule."""
    with blaming(path):
        if path.exists():
            raise SpacerError("it is already there. Name another file.")
    write_files({path: read_text(SHIPPED.with_name("starter.toml")).encode()})
    say(f"Wrote {path}. Edit it, then run: spacer-stats compare spacer {path}")


def _suite_rules(suite: Path, rules: str | None, changes: list[str] | None) -> tuple[Any, Any]:
    from ..balance import load_suite
    from ..rules import load_rules

    loaded = load_suite(suite)
    return loaded, load_rules(loaded.rules(rules), o.overrides_in(changes))


@balance_app.command("check")
def check_balance(
    suite: Suite,
    rules: Instead = None,
    changes: o.Set = None,
    markdown: Annotated[
        Path | None, o.text("Also write Markdown, for a pull request.", metavar="FILE")
    ] = None,
    junit: Annotated[Path | None, o.text("Also write JUnit XML.", metavar="FILE")] = None,
) -> None:
    """Exit with 1 if a target is missed or a watched figure has drifted."""
    from ..balance import check

    result = check(*_suite_rules(suite, rules, changes))
    say(result)
    write_files(
        {
            path: text().encode()
            for path, text in ((markdown, result.to_markdown), (junit, result.to_junit))
            if path
        }
    )
    if not result.passed:
        raise typer.Exit(FAILED_CHECK)


@balance_app.command()
def update(suite: Suite, rules: Instead = None, changes: o.Set = None) -> None:
    """Write the baseline from the present odds, and say what changed."""
    from ..balance import update

    say(update(*_suite_rules(suite, rules, changes)))


@contextmanager
def _workers(count: int) -> Iterator[Executor | None]:
    if count == 1:
        yield None
        return
    import multiprocessing
    import signal
    from concurrent.futures import ProcessPoolExecutor

    # Workers leave Ctrl-C to us, and we end them at once rather than wait for their reports.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(count, context, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        try:
            yield pool
        except KeyboardInterrupt:
            for worker in multiprocessing.active_children():
                worker.terminate()
            raise


@app.command()
def report(
    rule_sets: Annotated[
        list[str] | None, typer.Argument(help="Default: spacer.", metavar="[RULES]...")
    ] = None,
    out: Annotated[Path, o.text("Default: reports/out.", metavar="DIR")] = Path("reports/out"),
    jobs: Annotated[str, o.text("How many reports to make at once. Default: 1.")] = "1",
    trials: Annotated[str, o.text("Trials a team. Default: 1000000.")] = "1000000",
    seed: o.Seed = None,
    party: o.Party = None,
    suite: Annotated[Path | None, o.text("A balance suite whose results to include.", metavar="FILE")] = None,
    charts: Annotated[
        str | None, o.text("Also write each chart: svg, png or svg,png.", metavar="KIND")
    ] = None,
    changes: o.Set = None,
) -> None:
    """Write a page of charts and findings for each rule set."""
    count = min(inputs.whole(jobs, "--jobs", 1, 60), len(rule_sets or [None]))
    from ..report import write_reports

    asked: dict[str, Any] = {"party": party, "suite": suite, "charts": charts, "trials": trials, "seed": seed}
    with _workers(count) as executor:
        batch = write_reports(rule_sets, out, executor=executor, overrides=o.overrides_in(changes), **asked)
    for page in batch.pages if len(batch.pages) > 1 else ():
        say(f"Wrote {page}")
    if batch.index:
        say(f"Open {batch.index} (seed {batch.seed}).")
    for failure in batch.failures:
        complain(failure)
    if batch.failures:
        raise typer.Exit(BAD_INPUT)
