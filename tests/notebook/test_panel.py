import asyncio
import html
import os
import socket
import subprocess
import sys
import threading
import time

import nbformat
import pytest
from playwright.sync_api import expect

import spacer_stats as ss
from spacer_stats.notebook.widgets import STALE
from spacer_stats.questions.play_scene import Manner
from tests.scenes.files import DOOR, chance


def test_every_control_redraws_and_the_call_gives_the_same_view(capsys, write):
    panel = ss.explore(write("house.toml", 'extends = "spacer"\nname = "<b>"\n[modifiers]\n14 = "d8"'))
    assert "&lt;b&gt;" in panel.answer.value
    moves = {
        "score": 12,
        "helper_count": 2,
        "helper_score": 16,
        "difficulty": 20,
        "reading": "new_era's",
        "action": "protect_ally",
    }
    for name, value in [
        *moves.items(),
        ("opponent", 18),
        ("action", "draw"),
        ("rules", "new_era"),
        ("score", 30),
        ("rules", "deadstar"),
    ]:
        before = panel.answer.value, bytes(panel.chart.value)
        panel.controls[name].value = value
        assert panel.answer.value != before[0]
        assert bytes(panel.chart.value) != before[1]
        exec(panel.call, {"ss": ss})
        assert capsys.readouterr().out.splitlines()[1] in panel.answer.value


def test_the_call_needs_no_variable_of_the_notebooks(capsys, write):
    own = 'base_die = "d10"\nstarting_score = 1\nstatistics = { "a.b" = "AB" }\nmodifiers = { 1 = 2 }'
    changes = {"modifiers.14": 4, "remove": ["actions.draw", "modifiers.16"]}
    rules = [
        ss.load_rules("new_era", {"modifiers.14": 0}),
        ss.load_rules("spacer", changes),
        ss.load_rules(write("own.toml", own)),
    ]
    panel = ss.explore(rules)
    for each in rules:
        panel.controls["rules"].value = each.name
        exec(panel.call, names := {"ss": ss, "rules": ss.load_rules()})
        assert names["view"].settings() == each.settings()
        assert html.escape(capsys.readouterr().out.strip()) in panel.answer.value


def test_a_crit_reading_may_be_picked_for_a_game_with_no_natural(capsys, write):
    own = 'base_die = 0\nstarting_score = 1\nstatistics = { grit = "Grit" }\nmodifiers = { 1 = "d6" }'
    panel = ss.explore(write("own.toml", own))
    for reading in ("step", "new_era's"):
        panel.controls["reading"].value = reading
        exec(panel.call, {"ss": ss})
        assert html.escape(capsys.readouterr().out.strip()) in panel.answer.value
        assert "success" in panel.answer.value


def test_the_panel_follows_its_file(write):
    async def notebook():
        panel = ss.explore(write("house.toml", 'extends = "spacer"'))
        write("house.toml", 'extends = "spacer"\nmodifiers.14 = 4')
        await asyncio.sleep(1.1)
        assert "50%" in panel.answer.value
        write("house.toml", "extends =")
        panel.controls["difficulty"].value = 16
        assert "not valid TOML" in panel.answer.value
        write("house.toml", 'extends = "spacer"\nmodifiers.14 = 2')
        panel.controls["score"].value = 15
        assert "35%" in panel.answer.value

    asyncio.run(notebook())


def test_the_panel_keeps_the_question_and_an_actions_own_difficulty():
    panel = ss.explore()
    for name, value in {"difficulty": 12, "helper_count": 2, "action": "brace"}.items():
        panel.controls[name].value = value
    before = panel.answer.value
    assert "difficulty 20" in before
    for name in ("deadstar", "spacer"):
        panel.controls["rules"].value = name
    assert panel.answer.value == before
    panel.controls["action"].value = "lift"
    assert "difficulty 12" in panel.answer.value


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    with pytest.raises(ss.SpacerError, match=r"pip install.*\[notebook\]"):
        ss.explore()


@pytest.fixture
def lab(tmp_path):
    """The address of a JupyterLab of our own, on loopback."""
    cell = nbformat.v4.new_code_cell("import spacer_stats as ss\nss.explore()")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=kernel), tmp_path / "panel.ipynb")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    homes = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    options = [
        *(
            "--no-browser",
            "--allow-root",
            "--ip=127.0.0.1",
            f"--port={port}",
            "--IdentityProvider.token=test",
        ),
        *("--LabApp.news_url=None", "--LabApp.extension_manager=readonly"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options], cwd=tmp_path, env=os.environ | homes
    )
    try:
        for _ in range(300):
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", port)):
                    break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/lab/tree/panel.ipynb?token=test"
    finally:
        server.terminate()
        server.wait(60)


def test_the_panel_works_in_jupyterlab(browser, lab):
    page = browser.new_page(viewport={"width": 1400, "height": 1000})
    page.set_default_timeout(90_000)
    page.goto(lab)
    page.get_by_text("| Idle").wait_for()
    page.locator(".jp-Cell .cm-content").first.click()
    page.keyboard.press("Shift+Enter")
    answer = page.locator(".widget-html pre").first
    expect(answer).to_contain_text("47.5%", timeout=90_000)
    page.locator(".widget-slider", has_text="Difficulty").locator(".noUi-handle").press("ArrowRight")
    expect(answer).to_contain_text("difficulty 16", timeout=30_000)
    expect(answer).to_contain_text("42.5%")


def test_a_slider_redraws_when_it_is_let_go():
    assert not any(getattr(each, "continuous_update", False) for each in ss.explore().controls.values())


def test_a_scene_follows_its_sliders_and_its_file(write, capsys):
    async def notebook():
        panel = ss.explore(write("door.toml", DOOR))
        assert f"{100 * chance():.2f}%" in panel.answer.value
        panel.controls["steps.door.difficulty"].value = 20
        panel.controls["play"].value = "best"
        assert f"{100 * chance(20):.2f}%" in panel.answer.value
        exec(panel.call, {"ss": ss})
        assert f"{100 * chance(20):.2f}%" in capsys.readouterr().out
        write("door.toml", DOOR.replace("15", "12"))
        await asyncio.sleep(1.1)
        assert panel.controls["steps.door.difficulty"].value == 12
        assert f"{100 * chance(12):.2f}%" in panel.answer.value

    asyncio.run(notebook())


FIGHT = """
extends = "srd5"
counters = { alarm = 0 }
characters.Ash = { hp = 1, ac = 10, to_hit = 5, damage = "1" }
foes.Rat = { hp = 1, ac = 10, to_hit = 0, damage = "1" }
steps.cellar_door = { action = "strength", difficulty = 5, failure = { do = "alarm += 1" } }
steps.cellar = { fight = { Rat = 1 }, next = "won" }
"""


def test_a_scenes_sliders_say_what_they_set_and_only_a_count_stops_at_0(write):
    _, *sliders = ss.explore(write("rats.toml", FIGHT)).controls.values()
    assert [(each.description, each.min) for each in sliders] == [
        ("Difficulty at cellar door", -5),
        ("Rat count at cellar", 0),
        ("Alarm at the start", -10),
    ]


def test_the_old_figure_is_dimmed_during_the_work_and_gone_after_an_interrupt(write, monkeypatch):
    panel = ss.explore(write("door.toml", DOOR))
    during = []

    def dimmed():
        return [STALE in each._dom_classes for each in (panel.answer, panel.chart, panel.code)]

    def interrupted(*given):
        during.extend([*dimmed(), panel.status.value])
        raise KeyboardInterrupt

    monkeypatch.setattr(Manner, "result", interrupted)
    with pytest.raises(KeyboardInterrupt):
        panel.controls["steps.door.difficulty"].value = 20
    assert during == [True, True, True, "Working…"] and not any(dimmed())
    assert "%" not in panel.answer.value and "stopped" in panel.answer.value
    assert not panel.chart.value and not panel.call


def moving_during_a_refresh(panel, monkeypatch, control, value):
    """The user moves a control, in another thread, while the panel takes in a save."""
    moved = threading.Event()
    user = threading.Thread(target=setattr, args=[control, "value", value])
    original = panel._fit_controls

    def slow(*given):
        if not moved.is_set():
            moved.set()
            user.start()
            user.join(0.1)  # it has to wait for the refresh, so this runs out
        return original(*given)

    monkeypatch.setattr(panel, "_fit_controls", slow)
    panel._look_at_files()
    user.join()


def test_a_control_that_moves_while_a_save_is_taken_in_is_heeded(write, monkeypatch):
    panel = ss.explore(write("house.toml", 'extends = "spacer"'))
    write("house.toml", 'extends = "spacer"\nmodifiers.14 = 4')
    moving_during_a_refresh(panel, monkeypatch, panel.controls["difficulty"], 19)
    assert panel.controls["difficulty"].value == 19
    assert "difficulty 19" in panel.answer.value and " 30%" in panel.answer.value


def test_a_slider_that_a_save_has_replaced_is_not_heeded(write, monkeypatch):
    panel = ss.explore(write("door.toml", DOOR))
    write("door.toml", DOOR.replace("15", "12"))
    moving_during_a_refresh(panel, monkeypatch, panel.controls["steps.door.difficulty"], 20)
    assert panel.controls["steps.door.difficulty"].value == 12
    assert f"{100 * chance(12):.2f}%" in panel.answer.value
