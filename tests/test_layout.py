import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import spacer_stats as ss
from tests.oracle import ROOT

PACKAGE = ROOT / "spacer_stats"
# A folder may import from those on an earlier line.
LAYERS = [
    ["base"],
    ["chance"],
    ["rules", "engines"],
    ["checks"],
    ["scenes"],
    ["questions"],
    ["sweeps"],
    ["advice"],
    ["plots", "balance"],
    ["report", "notebook"],
    ["cli"],
    ["__main__", "__init__"],
]
LAYER = {name: place for place, names in enumerate(LAYERS) for name in names}


def modules():
    return [
        (path.relative_to(PACKAGE).with_suffix("").parts, ast.parse(path.read_text("utf-8")))
        for path in PACKAGE.rglob("*.py")
    ]


def imports(parts, tree):
    """The full name of everything that a module takes from the package."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level:
            start = (*parts[: -node.level], *filter(None, (node.module or "").split(".")))
            yield from ((*start, alias.name) for alias in node.names)


def test_imports_point_one_way():
    for parts, tree in modules():
        for name in imports(parts, tree):
            assert name[0] == parts[0] or LAYER[name[0]] < LAYER[parts[0]], (parts, name)


def test_neither_engine_needs_the_other():
    for parts, tree in modules():
        for name in imports(parts, tree):
            assert {parts[:2], name[:2]} != {("engines", "exact"), ("engines", "sampled")}


def libraries_imported(folder):
    """The name of each installed library that the files import, as pyproject.toml would give it."""
    names = set()
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                names |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.add(node.module.partition(".")[0])
    names -= {*sys.stdlib_module_names, "spacer_stats", "tests", "run"}
    installed = packages_distributions()
    return {installed.get(name, [name])[0].lower().replace("_", "-") for name in names}


def test_every_library_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]

    def declared(*extras):
        lines = [line for extra in extras for line in project["optional-dependencies"][extra]]
        return {re.match(r"[\w-]+", line)[0] for line in project["dependencies"] + lines}

    # The one use of pytest is in a helper for users' own tests.
    assert libraries_imported(PACKAGE) - {"pytest"} <= declared("notebook")
    assert libraries_imported(ROOT / "tests") <= declared("notebook", "test", "benchmark")


def test_a_file_of_tests_that_windows_cannot_run_says_so():
    for path in (ROOT / "tests").glob("*/test_*.py"):
        text = path.read_text("utf-8")
        if re.search("preexec_fn|symlink_to|/proc/|openpty|killpg", text):
            assert re.search(r'"nt"|"win32"', text), path


def test_the_tests_mirror_the_source():
    source, tests = (
        {path.parent.name for path in folder.glob("*/*.py")} for folder in (PACKAGE, ROOT / "tests")
    )
    assert source == tests - {"benchmarks"}


def test_no_test_is_imported_by_another():
    for path in (ROOT / "tests").rglob("*.py"):
        assert not re.search(r"^from tests\S*\.test_", path.read_text("utf-8"), re.MULTILINE), path


def test_no_python_names_an_action_a_statistic_or_a_game():
    names = {"deadstar", "new_era"}
    for rules in map(ss.load_rules, ("spacer", "new_era")):
        names |= {*rules.actions, *rules.check_names, *rules.conditions, *rules.effect_names}
    names.remove("comatose")  # built in, as "assisted" is: any game may have it
    names.remove("prone")  # among the English words for a status, which no game owns
    for parts, tree in modules():
        assert not [
            node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and node.value in names
        ], parts


def test_every_public_name_loads_and_is_in_the_reference():
    reference = (ROOT / "docs/reference/api.md").read_text("utf-8")
    for module in (ss, ss.plots, ss.balance, ss.report, ss.report.sections):
        for name in module.__all__:
            assert getattr(module, name) is not None
            assert re.search(rf"`[\w.]*\b{name}\b", reference), name


def test_nothing_depends_on_the_machines_encoding_or_byte_order():
    for path in [*PACKAGE.rglob("*.py"), *(ROOT / "tests").rglob("*.py")]:
        assert not re.search(r"read_text\(\)|view\(.[uif][248].\)", path.read_text("utf-8")), path
