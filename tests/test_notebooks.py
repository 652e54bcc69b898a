import re

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient

from tests.oracle import ROOT

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


def run(notebook):
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": ROOT / "notebooks"}}).execute()
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_its_prose_repeats_no_figure(path):
    notebook = nbformat.read(path, 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in code)
    assert not any(re.search(r"^(def|class|while) ", cell.source, re.MULTILINE) for cell in code)
    outputs = run(notebook)
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not [output for output in outputs if output.get("name") == "stderr" and "Warning" in output.text]
    prose = " ".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    # An edit to the cell above would make a figure in the prose false.
    assert re.findall(r"\d%|\d,\d{3}", prose) == []
    assert all((path.parent / link).exists() for link in re.findall(r"\]\(([^)#]+)", prose))


def test_cells_and_progress_after_an_interrupt_in_a_real_kernel():
    cells = [
        "import spacer_stats as ss, spacer_stats.base.progress as progress\n"
        "progress.QUIET_SECONDS = 0\nss.findings()",
        "ss.odds('cool', 14, difficulty=15, trials=10**11)",
        "ss.odds('cool', 14, difficulty=15, trials=10**6)",
        "ss.sweeep",
    ]
    manager, client = start_new_kernel()

    def run_cell(source, interrupts=False):
        found = []

        def note(message):
            found.append(str(message["content"]))
            if interrupts and sum("<progress" in each for each in found) == 1 and "<progress" in found[-1]:
                manager.interrupt_kernel()

        client.execute_interactive(source, output_hook=note, timeout=120, stop_on_error=False)
        return " ".join(each for each in found if "'code':" not in each), [
            each for each in found if "display_id" in each
        ]

    try:
        table, _ = run_cell(cells[0])
        stopped, bars = run_cell(cells[1], interrupts=True)
        after, _ = run_cell(cells[2])
        misspelt, _ = run_cell(cells[3])
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert table.count("At difficulty 30, score 10 never succeeds") == 2  # as text, and as HTML
    assert "KeyboardInterrupt" in stopped and "<progress" not in bars[-1]
    assert "<progress" in after and "success" in after
    assert "Did you mean" in misspelt
