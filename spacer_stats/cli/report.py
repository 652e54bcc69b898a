"""The commands that make pages."""

import threading
from pathlib import Path
from typing import Any

import typer

import spacer_stats as ss

from ..base import inputs
from ..rules.party import unused_words
from . import options as o
from .given import take_overrides, varied_in
from .printing import BAD_INPUT, complain, say
from .workers import workers

app = typer.Typer()

HIGHEST_PORT = 65_535


@app.command()
@o.taking(
    o.argument(
        "rule_sets", "Default: spacer.", "[RULES]...", kind=list[str], default=None
    ),
    o.option("out", "Default: reports/out.", "DIR", kind=Path, default="reports/out"),
    o.option("jobs", "How many reports to make at once. Default: 1.", default="1"),
    o.file_option("suite", "A balance suite whose results to include."),
    o.repeatable(
        "scenes", "A scene to include; repeat it for more.", "FILE", alias="--scene"
    ),
    o.repeatable(
        "vary",
        "A slider for a setting of the rules or a scene: players=3-6. Up to four.",
        "KEY=LIST",
    ),
    o.option("charts", "Also write each chart: svg, png or svg,png.", "KIND"),
    o.switch("force", "Replace files that were edited since the last report."),
    *o.SAMPLING,
    o.PARTY,
    o.SET,
)
def report(jobs: str, rule_sets: list[str] | None = None, **given: Any) -> None:
    """Write a page of charts and findings for each rule set, with a million trials a
    team unless you say.
    """
    overrides = take_overrides(given)
    given["vary"] = varied_in(given.get("vary", []))
    # Naming it loads it, before any worker starts.
    write_reports = ss.write_reports
    page_count = len(rule_sets) if rule_sets else 1
    with workers(jobs, page_count) as executor:
        batch = write_reports(
            rule_sets, executor=executor, overrides=overrides, **given
        )

    if len(batch.pages) > 1:
        for page in batch.pages:
            say(f"Wrote {page}")
    if batch.passed_over:
        words = unused_words(batch.passed_over)
        if "scenes" in given:
            words += " Each scene reads its own party."
        say(words)
    if batch.index:
        say(f"Open {batch.index} (seed {batch.seed}).")
    for failure in batch.failures:
        complain(failure)
    if batch.failures:
        raise typer.Exit(BAD_INPUT)


@app.command()
@o.taking(
    o.argument("rules", "The rules file that you are editing.", "RULES"),
    o.file_option("suite", "A balance suite whose targets to show."),
    o.repeatable(
        "scenes", "A scene to play; repeat it for more.", "FILE", alias="--scene"
    ),
    o.option("port", "Default: any that is free.", default="0"),
    o.switch("no_open", "Print the page's address, and open no browser."),
)
def watch(port: str, no_open: bool, **given: Any) -> None:
    """Open a page that follows your files as you save them. Ctrl-C stops it."""
    import webbrowser

    from ..report.live import LivePage
    from ..report.server import serving

    page = LivePage(**given)
    port_number = inputs.whole(port, "--port", 0, HIGHEST_PORT)
    with serving(page, port_number) as address:
        say(f"Following your files at {address}. Press Ctrl-C to stop.")
        if not no_open:
            opener = threading.Thread(
                target=webbrowser.open, args=[address], daemon=True
            )
            opener.start()
        page.follow()
