"""The manual's examples run, and print what it says they print."""

import doctest
import re
import shlex
import shutil

import pytest

from spacer_stats.base import limits
from tests.oracle import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if re.search("```(py|sh)", page.read_text("utf-8"))],
    ids=lambda page: page.name,
)
def test_examples(page, command, write, tmp_path):
    shutil.copytree(ROOT / "reports", tmp_path / "reports", ignore=shutil.ignore_patterns("out"))
    names = {"__name__": "example", "__file__": str(tmp_path / "example.py")}
    for language, text in BLOCK.findall(page.read_text("utf-8")):
        if named := re.match(r"# (\S+\.toml)\n", text):
            write(named[1], text)
        elif language == "csv":
            write("crew.csv", text)
        elif language == "python":
            exec(text, names)
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(text, names, page.name, None, 0)
            assert (
                not doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
                .run(example, clear_globs=False)
                .failed
            )
            names = example.globs
        elif language == "sh":
            # Whole reports take seconds each and watch never ends. They have their own tests.
            for line in re.findall(r"^spacer-stats (?!report|watch)(.*)", text, re.MULTILINE):
                code, _, errors = command("", *shlex.split(line, comments=True))
                assert (code, errors) == (1 if "# exits 1" in line else 0, ""), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert [
        link
        for link in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))
        if not (page.parent / link).exists()
    ] == []


def test_every_limit_is_stated():
    stated = (ROOT / "docs/limits.md").read_text("utf-8")
    for name, value in vars(limits).items():
        if name.isupper():
            assert f"{value:,}" in stated or f"10^{len(str(value)) - 1}" in stated, name
