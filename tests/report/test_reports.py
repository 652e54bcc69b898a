import errno
import html
import multiprocessing
import os
import re
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

import spacer_stats as ss
from spacer_stats.report.sections.before_after import before_and_after
from spacer_stats.report.side_by_side import Entry, side_by_side
from tests import oracle
from tests.oracle import ROOT
from tests.reading import sections


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def small(seed=1):
    report = ss.Report("Small", trials=100, seed=seed)
    return report.table(ss.sweep("cool", difficulty=15, **report.sampling), "odds")


def test_serial_process_and_dask_runs_give_the_same_files(tmp_path, write):
    from distributed import Client

    text = 'extends = "deadstar"\nname = "../same"\n[modifiers]\n14 = "{}"'
    files = [
        write("a/house.toml", text.format("d8")),
        write("bad.toml", "extends ="),
        write("b/house.toml", text.format("d4")),
    ]

    def run(name, executor):
        batch = ss.write_reports(files, tmp_path / name, executor=executor, trials=1000, seed=1, charts="svg")
        assert (len(batch.pages), len(batch.failures)) == (2, 1)
        assert "bad.toml" in batch.failures[0]
        return contents(tmp_path / name)

    serial = run("serial", None)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert run("processes", pool) == serial
    with Client(n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as client:
        assert run("dask", client.get_executor()) == serial
    assert serial["house/curves.csv"] != serial["house-2/curves.csv"]
    assert re.findall(r'href="(house[^"]*)"', serial["index.html"].decode()) == [
        "house/index.html",
        "house-2/index.html",
    ]
    assert sections(serial["house/index.html"].decode()) == [
        "What changed", "Success curves", "What is wrong, and what would mend it", "Look up a chance",
        "More curves", "Builds", "The GM's difficulty ladder", "Rulings and method",
    ]  # fmt: skip


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_earlier_report_whole(tmp_path, monkeypatch, failure):
    small().write(tmp_path)
    before, write_bytes = contents(tmp_path), Path.write_bytes

    def fail_on_the_page(path, content):
        write_bytes(path, content[:10] if content.startswith(b"<!") else content)
        if content.startswith(b"<!"):
            raise failure

    monkeypatch.setattr(Path, "write_bytes", fail_on_the_page)
    with pytest.raises((ss.SpacerError, KeyboardInterrupt)):
        small(seed=2).write(tmp_path)
    assert contents(tmp_path) == before


def test_only_our_own_untouched_files_are_ever_removed(tmp_path, write):
    table = pd.DataFrame({"a": [1]})
    small().data(table, "stale").data(table, "edited").write(tmp_path)
    write("edited.csv", "mine now")
    write("notes.csv", "mine")
    small().write(tmp_path)
    assert set(contents(tmp_path)) == {
        ".spacer-stats.json",
        "index.html",
        "odds.csv",
        "edited.csv",
        "notes.csv",
    }
    with pytest.raises(ss.SpacerError, match=r"notes\.csv is already there"):
        small().data(table, "notes").write(tmp_path)
    assert (tmp_path / "notes.csv").read_text("utf-8") == "mine"


def test_the_crew_names_who_cannot_act_even_where_nobody_can_help():
    report = ss.Report("Crew")
    ss.report.sections.crew(report, [ss.Character("Vex"), ss.Character("Pim", cool=0)], "deadstar")
    page = report.files()["index.html"].decode()
    assert page.count("Pim is comatose") == 1
    assert "cannot help" not in page


def test_tables_and_charts_of_your_own():
    doors = ss.sweep("force_open", score=[10, 14], difficulty=30, play_out=True, max_attempts=50)
    report = (
        ss.Report("Mine")
        .table(doors, "../doors")
        .table(doors.groupby("score")[["success"]].mean(), "../doors")
    )
    files = report.chart(ss.plots.curves(doors)).files("svg,png")
    assert {name.rpartition(".")[2] for name in files} == {"csv", "html", "svg", "png"}
    assert files["doors-2.csv"].startswith(b"score,success")
    assert "at least 175" in files["index.html"].decode()


@pytest.mark.parametrize("script", sorted((ROOT / "reports").glob("*.py")), ids=lambda path: path.stem)
def test_the_report_scripts_run(script, tmp_path):
    subprocess.run([sys.executable, script, tmp_path], check=True, cwd=tmp_path)
    assert (tmp_path / "index.html").read_text("utf-8").count("<svg") >= 2


class DyingPool(ProcessPoolExecutor):
    def submit(self, work, *arguments):
        return super().submit(os._exit, 1)


def test_a_lost_worker_loses_no_report(tmp_path):
    with DyingPool(1, multiprocessing.get_context("spawn")) as pool:
        batch = ss.write_reports(["deadstar"] * 2, tmp_path, executor=pool, trials=10)
    assert (len(batch.pages), batch.failures) == (2, [])


def words_of(*sections, rules):
    report = ss.Report("Words", trials=10)
    for section in sections:
        section(report, rules)
    return html.unescape(report.body()), report


def test_the_summary_lists_every_finding():
    page, _ = words_of(ss.report.sections.summary, rules="spacer")
    headlines = [re.split("[.:] ", text)[0] for text in ss.findings()["finding"]]
    assert [text in page for text in headlines] == [True] * 7
    assert (page.count("One cure: "), page.count("No gentle cure")) == (5, 2)


def test_the_crew_table_gives_each_chance_to_its_owner():
    crew, report = ss.load_party(ROOT / "reports/crew.csv"), ss.Report("Crew")
    ss.report.sections.crew(report, crew)
    for row in report.tables["crew.csv"].query("action != 'Protect Ally'").itertuples():
        alone = [
            ss.odds(row.action, who, difficulty=row.against).success for who in (row.lead, row.best_alone)
        ]
        assert [row.lead_alone, row.their_chance] == approx(alone)


@pytest.mark.parametrize(
    ("criticals", "absent"),
    [
        ("", "ritical (success|failure)"),
        ("success_margin = 4", "critical failure:|Critical failure|>critical failure<"),
    ],
)
def test_a_game_of_your_own_hears_only_of_what_it_has(write, criticals, absent):
    text = (
        'base_die = "2d6"\nstarting_score = 1\nstatistics = { grit = "Grit" }\nmodifiers = { 1 = 0, 2 = 1 }\n'
    )
    own = write("own.toml", f'{text}actions.climb.check = "grit"\n[criticals]\n{criticals}')
    sections = ss.report.sections
    page, _ = words_of(sections.curves, sections.actions, sections.method, rules=own)
    assert not re.search(f"New Era|comatose|four degrees|{absent}", page)


def test_a_long_table_of_scores_is_charted_in_part_and_says_so():
    page, report = words_of(ss.report.sections.curves, rules=ss.load_rules("deadstar", {"modifiers.1000": 9}))
    assert "show 12 of the 1,000 scores" in page
    assert set(report.tables["curves.csv"]["score"]) == {1, *range(2, 21, 2), 1000}


def test_the_report_never_says_to_go_alone_where_help_pays():
    page, _ = words_of(ss.report.sections.help_value, rules="new_era")
    assert ("go alone" in page, "pays at 7 to 30" in page) == (False, True)


def test_a_played_out_table_is_not_captioned_as_the_first_try():
    page, _ = words_of(ss.report.sections.actions, rules=ss.load_rules("spacer", {"remove": "actions.lift"}))
    assert "70.57%" in page
    assert "Success is for the first try" not in page


def test_the_index_suits_each_rule_set_and_explains_its_blanks(tmp_path):
    rule_sets = [ss.load_rules(each) for each in ("spacer", "deadstar", ROOT / "reports/three_bands.toml")]
    report = side_by_side(ss.Report("All"), [Entry("", each, None) for each in rule_sets], [])
    table = report.tables["side-by-side.csv"]
    for rules, row in zip(rule_sets, table.itertuples(), strict=True):
        assert row.alone == approx(
            ss.odds(next(iter(rules.statistics)), row.score, difficulty=row.difficulty, rules=rules).success
        )
    assert table["difficulty"].tolist() == [15, 15, 7]
    gain = oracle.success(oracle.team(14, [14] * 3, 15)) - 0.475
    assert table["gain_from_help"][0] == approx(gain)
    assert "Under deadstar, nobody can help." in report.body()


@pytest.mark.parametrize(
    ("change", "title"),
    [
        ({"difficulties.red": 18}, "A plain check at red, "),
        ({"actions.pull_up.failure.again": False}, "Pull Up, alone: "),
    ],
)
def test_the_curves_before_and_after_show_where_the_change_lies(change, title):
    report = ss.Report("Change")
    before_and_after(report, ss.load_rules(), ss.load_rules("spacer", change))
    moved, *_ = report.charts.values()
    before, after = (line.get_ydata() for line in moved.axes[0].lines[:2])
    assert moved.get_suptitle().startswith(title) and abs(after - before).max() > 0.1
    assert len(re.findall("<figcaption>.*has not moved", report.body())) == 2
