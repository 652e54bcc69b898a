import gc
import os
import shutil

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

from spacer_stats.cli import main

# The workers, which start after this, already fill the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# With every library loaded, looking for cycles as often as Python likes is slow.
gc.set_threshold(100_000)
matplotlib.use("agg")
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_open_figures():
    yield
    from matplotlib import pyplot

    pyplot.close("all")


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs spacer-stats in an empty folder, and returns (exit code, output, errors)."""
    monkeypatch.chdir(tmp_path)

    def run(line, *more):
        with pytest.raises(SystemExit) as stop:
            main([*line.split(), *map(str, more)])
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def browser():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()
