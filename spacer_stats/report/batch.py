"""Many reports in one go, and the page that sets them side by side."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from .. import balance, plots
from ..advice.findings import findings
from ..base import inputs, limits
from ..base.errors import SpacerError
from ..base.files import PathLike, as_path, blaming, guarding_inputs
from ..base.words import Readable
from ..base.workers import farmed_out
from ..chance.degrees import CRITICALS
from ..rules import Character, Rules, RulesLike, load_rules
from ..rules.characters import require_one_meaning
from ..rules.loading import told_apart
from ..rules.party import read_party
from ..sweeps.grid import AnyScores
from ..sweeps.sweep import sweep
from ..sweeps.typical import charted_scores, plain_check, trained_score, usual_difficulty
from .document import Report, chart_kinds
from .folders import slug, write_folder
from .standard import standard_report

TEAM = 3
HELPED = f"with {TEAM} equal helpers"
MOST_CHARTED = 12


@dataclass(frozen=True, repr=False)
class Batch(Readable):
    """`index` is the page to open, `pages` has each report, and `failures` says why any is missing."""

    index: Path | None
    pages: list[Path]
    failures: list[str]
    seed: int
    passed_over: list[str]  # what the party's file holds that was not used

    def lines(self) -> list[str]:
        written = dict.fromkeys([*self.pages, *filter(None, [self.index])])
        return [*(f"Wrote {page}" for page in written), *(f"Failed: {failure}" for failure in self.failures)]


class _Order(NamedTuple):
    """All that one report needs. A worker reads and writes no files, so it may be on another machine."""

    folder: str
    rules: Rules
    party: tuple[Character, ...]
    checked: balance.BalanceCheck | None


def _make(order: _Order, charts: list[str], **sampling: Any) -> dict[str, bytes]:
    return standard_report(order.rules, party=order.party, balance=order.checked, **sampling).files(charts)


@guarding_inputs()
def write_reports(
    rule_sets: RulesLike | Iterable[RulesLike],
    out: PathLike,
    *,
    executor: Executor | None = None,
    party: PathLike | None = None,
    suite: PathLike | None = None,
    overrides: Mapping[str, Any] | None = None,
    charts: str | Iterable[str] | None = None,
    force: bool = False,
    **sampling: Any,
) -> Batch:
    """The standard report of each rule set in its own folder, and an index. A lone one goes in `out`.

    A rule set that fails is listed in the result's `failures`, and the others are still written.
    `force` replaces files that were edited since the last report. It samples as `Report` does.
    """
    sources = inputs.some(rule_sets, "rule_sets", limits.REPORTS)
    out, kinds = as_path(out, "The folder for reports"), chart_kinds(charts)
    # Workers already fill the cores.
    index = Report("Rule sets side by side", **{"threads": 1 if executor else None} | sampling)
    loaded_suite = None if suite is None else balance.load_suite(suite)
    orders, failures, passed_over = [], [], []
    for source, folder in zip(sources, _folders(sources), strict=True):
        try:
            rules = load_rules(source, overrides)
            with blaming(f"Under {rules.name}"):
                members, unused = ((), []) if party is None else read_party(party, rules)
                passed_over += unused
                checked = balance.check(loaded_suite, rules) if loaded_suite else None
            orders.append(_Order(folder, rules, members, checked))
        except SpacerError as error:
            failures.append(str(error))
    require_one_meaning((who for order in orders for who in order.party), [order.rules for order in orders])
    make = partial(_make, charts=kinds, **index.sampling)
    force, written = inputs.flag(force, "force"), []
    with farmed_out(make, orders, executor, "Writing reports") as results:
        for order, files in results:
            try:
                with blaming(order.rules.name):
                    write_folder(out / order.folder, files(), force)
                written.append(order)
            except SpacerError as error:
                failures.append(str(error))
    pages = [out / order.folder / "index.html" for order in written]
    to_open = out / "index.html" if written else None
    if written and len(sources) > 1:
        try:
            _side_by_side(index, written, failures).write(out, force=force)
        except SpacerError as error:
            failures.append(str(error))
            to_open = None
    return Batch(to_open, pages, failures, index.seed, list(dict.fromkeys(passed_over)))


def _folders(sources: list[Any]) -> list[str]:
    folders: list[str] = []
    for source in sources:
        name = load_rules(source).name if isinstance(source, Rules | None) else Path(str(source)).stem
        folders.append(slug(name, folders))
    return folders if len(folders) > 1 else [""]


def _side_by_side(report: Report, orders: list[_Order], failures: list[str]) -> Report:
    rule_sets = told_apart(order.rules for order in orders)
    score, difficulty = trained_score(rule_sets[0]), usual_difficulty(rule_sets[0])
    report.heading("The reports")
    report.links(
        {f"{order.folder}/index.html": rules.name for order, rules in zip(orders, rule_sets, strict=True)}
    )
    if failures:
        report.text("These could not be written:").bullets(failures)
    tables, rows = [], []
    for order, rules in zip(orders, rule_sets, strict=True):
        counts = range(rules.most_helpers(plain_check(rules), 5) + 1)
        scores = AnyScores(sorted({*charted_scores(rules), score} & set(rules.scores)))
        table = sweep(
            plain_check(rules), score=scores, helper_count=counts, difficulty=difficulty, rules=rules
        )
        tables.append(table.drop(columns="action"))
        found, chances = findings(rules), table[table["score"] == score].set_index("helper_count")["success"]
        row = {"rule_set": rules.name, "alone": chances.get(0), HELPED: chances.get(TEAM)}
        row |= {"crit_reading": table["criticals"][0], "findings": len(found)}
        row["most_serious"] = ", ".join(found["kind"].head(2))
        rows.append(
            row if order.checked is None else row | {"balance": "passed" if order.checked else "FAILED"}
        )
    report.heading("Side by side").text(
        f"The chance that score {score} passes a plain check at difficulty {difficulty}."
    )
    report.table(pd.DataFrame(rows), "side by side", chances=["alone", HELPED])
    charted = pd.concat(tables[:MOST_CHARTED], ignore_index=True)
    alone, teams = charted[charted["helper_count"] == 0], charted[charted["score"] == score]
    chart = plots.curves(alone, by="rules", ax=plots.blank())
    report.chart(chart, "A line for each rule set. Equal rules share one line.")
    criticals = [name for name in CRITICALS if charted[name].any()]
    for metric in ["success", *criticals] if teams["helper_count"].any() else ():
        chart = plots.curves(teams, "helper_count", "rules", metric, ax=plots.blank())
        report.chart(chart, "What each further helper does under each rule set.")
    if len(tables) > MOST_CHARTED:
        report.text(f"The charts show the first {MOST_CHARTED} rule sets.")
    return report.data(pd.concat(tables, ignore_index=True), "curves")
