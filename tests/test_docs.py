"""The manual's examples run, and print what it says they print."""

import doctest
import re
import shlex
import shutil

import pytest

from spacer_stats.base import limits
from tests.oracle import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PROMPT_AND_OUTPUT = re.compile(r"^\$ spacer-stats (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
LOOSELY = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def anchors_in(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]


def links_in(page):
    return re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if re.search("```(py|sh|console)", page.read_text("utf-8"))], ids=name_of
)
def test_examples(page, command, write, tmp_path):
    def output_of(line):
        code, output, errors = command("", *shlex.split(line, comments=True))
        assert (code, errors) == (1 if "# exits 1" in line else 0, ""), line
        return output

    shutil.copytree(ROOT / "reports", tmp_path / "reports", ignore=shutil.ignore_patterns("out"))
    names = {"__name__": "example", "__file__": str(tmp_path / "example.py")}
    for block in BLOCK.finditer(page.read_text("utf-8")):
        language, text = block.groups()
        if named := re.match(r"# (\S+\.toml)\n", text):
            write(named[1], text)
        elif language == "csv":
            last_named = re.findall(r"`(\S+\.csv)`", block.string[: block.start()])[-1]
            write(last_named, text)
        elif language == "python":
            exec(text, names)
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(text, names, page.name, None, 0)
            runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
            assert not runner.run(example, clear_globs=False).failed
            names = example.globs
        elif language == "console":
            for line, shown in PROMPT_AND_OUTPUT.findall(text):
                output = output_of(line)
                assert doctest.OutputChecker().check_output(shown, output, LOOSELY), output
        elif language == "sh":
            # Whole reports take seconds each and watch never ends. They have their own tests.
            for line in re.findall(r"^spacer-stats (?!report|watch)(.*)", text, re.MULTILINE):
                output_of(line)


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "CHANGELOG.md", *sorted((ROOT / "notebooks").glob("*.ipynb"))], ids=name_of
)
def test_links_lead_somewhere(page):
    for path, anchor in links_in(page):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            assert anchor in anchors_in(target), (path, anchor)


def test_the_index_has_every_recipe_and_every_page_of_the_reference():
    recipes = {
        (page.name, anchor)
        for page in (ROOT / "docs/recipes").glob("*.md")
        if page.name != "README.md"
        for anchor in anchors_in(page)[1:]
    }
    assert set(links_in(ROOT / "docs/recipes/README.md")) == recipes
    pages = {page.name for page in (ROOT / "docs/reference").glob("*.md")} - {"README.md"}
    assert pages <= {path for path, _ in links_in(ROOT / "docs/reference/README.md")}


def test_every_limit_is_stated():
    stated = (ROOT / "docs/reference/limits.md").read_text("utf-8")
    for name, value in vars(limits).items():
        if name.isupper():
            assert f"{value:,}" in stated or f"10^{len(str(value)) - 1}" in stated, name
