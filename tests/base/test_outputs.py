"""No output destroys a designer's file, and a failed one leaves everything as it was."""

import os
import shutil
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pandas as pd
import pytest
from matplotlib.figure import Figure

import spacer_stats as ss
from tests.oracle import ROOT

CREW = "name,strength\nZoë,16\n"
SUITE = ROOT / "reports/suite.toml"
THEIRS = {
    "crew.csv": CREW.encode(),
    "windows.csv": CREW.replace(",", ";").encode("cp1252"),
    "unicode.txt": CREW.replace(",", "\t").encode("utf-16"),
    "titled.csv": b'\xef\xbb\xbfOur crew,\r\n,\r\n"STR","Character Name"\r\n16,Vex\r\n',
    "members.csv": b"Party Member Name,STR\nVex,16\n",
    "baseline.csv": (ROOT / "reports/baseline.csv").read_bytes(),
    "house.toml": b'extends = "spacer"\n',
    "broken.toml": b"extends = ",
    "house.txt": b'extends = "spacer"\n',
    "suite.md": SUITE.read_bytes(),
    "crew.svg": CREW.encode(),
}
NO_INPUTS = {
    "loot.csv": "Item,Gold\nSword,10\n",
    "heroes.csv": "Hero,STR,DEX\nAsh,16,14\n",
    "japanese.csv": "名前,STR,DEX\n太郎,16,14\n",
    "goals.csv": "goal,metrics\nfun,smiles\n",
    "games.csv": "scores,Ash,Bo\nMonday,3,4\n",
    "notes.txt": "My campaign notes\n",
    "NOTES": "My campaign notes\n",
    "map.xml": '<?xml version="1.0"?>\n<map/>\n',
}
WRITERS = [
    "sweep lift --score 14 --difficulty 15 --out",
    "compare deadstar deadstar --out",
    "compare deadstar deadstar --chart",
    "balance check watch.toml --junit",
    "balance check watch.toml --markdown",
]


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def small(seed=1):
    report = ss.Report("Small", trials=100, seed=seed)
    table = ss.sweep("cool", difficulty=15, **report.sampling)
    return report.table(table, "odds").data(table, "more")


@pytest.mark.parametrize("line", WRITERS)
def test_no_output_replaces_a_designers_file(command, write, tmp_path, line):
    write("watch.toml", '[[targets]]\naction = "cool"\ndifficulty = 15\nat_most = 0.9')
    for name, content in THEIRS.items():
        write(name, content)
    workbook = openpyxl.Workbook()
    workbook.active.append(["name", "strength"])
    workbook.save(tmp_path / "crew.xlsx")
    before = contents(tmp_path)
    for name in before:
        code, _, errors = command(line, name)
        assert (code, name in errors) == (2, True), name
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", NO_INPUTS)
def test_no_output_replaces_text_that_somebody_wrote(command, write, name):
    theirs = write(name, NO_INPUTS[name].encode())
    write("watch.toml", '[[targets]]\naction = "cool"\ndifficulty = 15\nat_most = 0.9')
    write("stored.toml", f'baseline = "{name}"\n[[watch]]\naction = "cool"\ndifficulty = 15')
    assert command(WRITERS[0], name)[0] == 2
    assert command("balance check watch.toml --junit", name)[0] == 2
    assert command("balance update stored.toml")[0] == 2
    assert theirs.read_bytes() == NO_INPUTS[name].encode()


def test_any_table_of_ours_replaces_any_other_until_somebody_adds_a_column(command):
    sweep = "sweep lift --score 14 --difficulty 15"
    for line in (sweep, "gm-screen lift", "compare deadstar deadstar", sweep + " --trials 9", sweep):
        assert command(line, "--out", "t.csv")[0] == 0, line
    table = pd.read_csv("t.csv").assign(thoughts="too hard")
    table.to_csv("t.csv", index=False)
    assert "somebody may have made or edited it" in command(sweep, "--out", "t.csv")[2]
    assert "too hard" in Path("t.csv").read_text("utf-8")


def test_junit_replaces_junit(command, write):
    for most, code in ((0.9, 0), (0.1, 1)):
        write("watch.toml", f'[[targets]]\naction = "cool"\ndifficulty = 15\nat_most = {most}')
        assert command("balance check watch.toml --junit out.xml")[0] == code
    assert b"<failure" in Path("out.xml").read_bytes()


@pytest.mark.skipif(os.name == "nt", reason="Windows lets few users make a symbolic link")
def test_a_link_does_not_hide_a_designers_file(command, write):
    crew = write("crew.csv", CREW)
    Path("link.csv").symlink_to(crew)
    assert "it is a party" in command(WRITERS[0], "link.csv")[2]
    assert crew.read_bytes() == CREW.encode()


@pytest.mark.parametrize("ending", ["png", "svg", "pdf"])
def test_a_chart_replaces_a_chart_whatever_its_bytes_and_no_other_picture(write, tmp_path, ending):
    figure, path = Figure(figsize=(1, 1)), tmp_path / f"chart.{ending}"
    ss.plots.save(figure, path)
    chart = path.read_bytes()
    path.write_bytes(chart[:8] + b"\nx,name,\n" + chart[8:])
    ss.plots.save(figure, path)
    assert path.read_bytes() == chart
    drawing = write(f"map.{ending}", chart[:8] + b"drawn by hand")
    with pytest.raises(ss.SpacerError, match="somebody may have made or edited it"):
        ss.plots.save(figure, drawing)


@pytest.mark.parametrize("name", ["t.html", "t.md"])
def test_a_page_replaces_only_an_unedited_page_of_ours(command, write, name):
    line = "sweep lift --score 14 --out " + name + " --difficulty"
    page = write(name, "")
    assert [command(line, difficulty)[0] for difficulty in (15, 16)] == [0, 0]
    page.write_bytes(page.read_bytes().replace(b"\n", b"\r\n"))
    assert command(line, 15)[0] == 0
    ours = page.read_bytes()
    for theirs in (b"<h1>My screen</h1>", ours.replace(b"lift", b"heave"), ours + b"My notes"):
        page.write_bytes(theirs)
        assert command(line, 15)[0] == 2
        assert page.read_bytes() == theirs


def test_a_run_never_replaces_what_it_read(command, write):
    # Only the reader knows this heading for a name.
    crew = write("crew.csv", "Nam,strength\nVex,16\n")
    os.link(crew, "same.csv")
    for name in ("crew.csv", "same.csv"):
        assert "this run reads it" in command("coverage crew.csv --out", name)[2]
    write("suite.toml", 'baseline = "stored"\n[[watch]]\naction = "cool"\ndifficulty = 15')
    assert command("balance check suite.toml --junit stored")[0] == 2
    assert command("balance check suite.toml --junit a --markdown ./a")[0] == 2


def test_a_report_never_replaces_or_deletes_the_party_that_it_read(command, write):
    write("crew.csv", CREW)
    assert command("report deadstar --trials 10 --party crew.csv --out m")[0] == 0
    for edit in (b"", b"Juno,8,8,8,8,8,8,0,\n"):
        write("m/party.csv", Path("m/party.csv").read_bytes() + edit)
        before = contents("m")
        for force in ("", "--force"):
            code, _, errors = command(f"report deadstar --trials 10 --party m/party.csv --out m {force}")
            assert (code, "party.csv" in errors) == (2, True)
        assert contents("m") == before


def test_a_second_report_leaves_edited_files_unless_forced(command, write):
    line = "report deadstar --trials 10 --out m"
    command(line)
    write("m/curves.csv", "mine")
    write("m/index.html", "mine too")
    before = contents("m")
    code, _, errors = command(line)
    assert (code, "curves.csv and index.html" in errors, "--force" in errors) == (2, True, True)
    assert contents("m") == before
    assert command(line, "--force")[0] == 0
    assert contents("m")["curves.csv"].startswith(b"rules,")


@pytest.mark.parametrize("busy", ["odds.csv", "more.csv", "index.html"])
def test_a_file_that_cannot_be_replaced_leaves_the_whole_report_old(tmp_path, monkeypatch, busy):
    small().write(tmp_path)
    before, replace = contents(tmp_path), Path.replace

    def open_in_excel(source, target):
        if Path(target).name == busy:
            raise PermissionError(13, "Permission denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", open_in_excel)
    with pytest.raises(ss.SpacerError, match=busy):
        small(seed=2).data(pd.DataFrame({"a": [1]}), "new").write(tmp_path)
    assert contents(tmp_path) == before


def test_two_writers_of_one_folder_take_turns(tmp_path, monkeypatch):
    replace = Path.replace
    monkeypatch.setattr(Path, "replace", lambda *paths: time.sleep(0.005) or replace(*paths))
    table = pd.DataFrame({"a": [1]})
    reports = [small(seed).data(table, f"only {seed}") for seed in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda report: report.write(tmp_path), reports * 5))
    found = contents(tmp_path)
    del found[".spacer-stats.json"]
    assert found in [report.files() for report in reports]


def test_a_summary_is_added_to_what_the_step_wrote(command, write):
    write("summary", "Built in 3 s.")
    for _ in range(2):
        command("balance check --markdown summary", SUITE)
    command("balance check --markdown summary --set ties=opponent", SUITE)
    text = Path("summary").read_text("utf-8")
    assert text.startswith("Built in 3 s.\n")
    assert (text.count("Balance check passed"), text.count("Balance check FAILED")) == (1, 1)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions")
def test_permissions_are_kept_and_respected(command, write, tmp_path):
    write("table.csv", "").chmod(0o640)
    assert command("sweep lift --difficulty 15 --out table.csv")[0] == 0
    assert stat.S_IMODE(Path("table.csv").stat().st_mode) == 0o640
    shutil.copy(SUITE, tmp_path)
    write("baseline.csv", THEIRS["baseline.csv"]).chmod(0o444)
    assert "read-only" in command("balance update suite.toml --set ties=opponent")[2]
    assert Path("baseline.csv").read_bytes() == THEIRS["baseline.csv"]


@pytest.mark.parametrize("name", ["=1+1", "{=A1}", "http://a|b"])
def test_a_table_is_written_as_its_ending_says(command, write, name):
    write("house.toml", f'extends = "spacer"\nname = "{name}"')
    line = f"sweep lift --score 14 --difficulty 15 --rules house.toml --trials 9 --seed {2**62 + 1} --out"
    assert [command(line, file)[0] for file in ("t.XLSX", "t.XLSX", "t.md", "t.json")] == [0, 0, 0, 2]
    header, row = openpyxl.load_workbook("t.XLSX").active.iter_rows()
    cells = {title.value: cell for title, cell in zip(header, row, strict=True)}
    assert (cells["rules"].value, cells["rules"].data_type, cells["rules"].hyperlink) == (name, "s", None)
    assert (cells["success_exact"].value, int(cells["seed"].value)) == (0.475, 2**62 + 1)
    assert Path("t.md").read_text("utf-8").startswith("| Action | Score |")
    assert not Path("t.json").exists()


def test_junit_has_every_count_that_its_schema_requires():
    suite = ElementTree.fromstring(ss.balance.check(SUITE).to_junit()).find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("8", "0", "0")


def test_a_workbook_that_somebody_has_worked_in_is_theirs(command):
    command("ladder cool --out l.xlsx")
    workbook = openpyxl.load_workbook("l.xlsx")
    workbook.create_sheet("My notes")
    workbook.save("l.xlsx")
    assert command("ladder cool --out l.xlsx")[0] == 2
    assert "My notes" in openpyxl.load_workbook("l.xlsx")


@pytest.mark.parametrize(
    ("option", "name"), [("--junit", "notes.md"), ("--markdown", "my.py"), ("--markdown", "a.md")]
)
def test_a_summary_never_goes_into_a_file_of_another_kind(command, write, option, name):
    mine = write(name, "mine".encode("utf-16"))
    assert command("balance check", SUITE, option, name)[0] == 2
    assert mine.read_text("utf-16") == "mine"
