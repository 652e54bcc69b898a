import re
import signal
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from spacer_stats.report.live import LivePage
from spacer_stats.report.server import serving
from tests.reading import NASTY
from tests.scenes.files import DOOR, chance

HOUSE = f'extends = "base.toml"\nname = "{NASTY}"\n'


@pytest.fixture
def address(write, tmp_path):
    if sys.platform == "win32":
        pytest.skip("needs to send Ctrl-C to one process")
    write("base.toml", 'extends = "spacer"\nremove = ["actions"]')
    write("house.toml", HOUSE)
    write("door.toml", DOOR)
    write(
        "suite.toml", f'[[targets]]\nname = "Hard enough"\nscene = "door.toml"\nat_most = {chance() + 0.01}'
    )
    line = "-m spacer_stats watch house.toml --suite suite.toml --scene door.toml --no-open"
    with subprocess.Popen(
        [sys.executable, *line.split()],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        try:
            yield re.search(r"http://\S+/", process.stdout.readline())[0]
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
        finally:
            process.kill()
    assert sorted(path.stem for path in tmp_path.iterdir()) == ["base", "door", "house", "suite"]


def test_a_save_reaches_the_page_and_nothing_else_is_served(browser, address, write):
    page, events = browser.new_page(), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda problem: events.append(problem))

    def shows(*texts):
        for text in texts:
            expect(page.locator("main")).to_contain_text(text, timeout=60_000)

    page.goto(address)
    shows(NASTY, "1 of 1 target met", f"{100 * chance():.0f}% of the time")
    write("house.toml", HOUSE + "assistance.difficulty_per_helper = 8")
    shows(
        "rises by 8 for each helper",
        "MISSED",
        f"succeeds {100 * chance(step=8):.1f}%",
        "One cure: ",
        "Up to date.",
    )
    assert page.locator(".stale").count() == 0 < page.locator("svg").count()
    write("house.toml", HOUSE + "assistance.dificulty = 8")
    shows("unknown setting", "last good view", "rises by 8 for each helper")
    write("house.toml", HOUSE + "assistance.difficulty_per_helper = 8")
    write("door.toml", DOOR.replace("15", "20"))
    shows(f"to {100 * chance(20, 8):.2f}%")
    write("base.toml", 'extends = "spacer"\nremove = ["actions"]\nassistance.difficulty_per_helper = 7')
    shows("rises by 7 for each helper")
    assert page.locator(".problem").count() == 0 and events == []

    def status(method, path, **headers):
        connection = HTTPConnection(address.split("/")[2])
        connection.request(method, path, headers=headers)
        return connection.getresponse().status

    assert address.startswith("http://127.0.0.1:")
    assert [status("GET", "/house.toml"), status("POST", "/"), status("GET", "/", Host="example.test")] == [
        404,
        405,
        400,
    ]
    assert_follows_again_after_a_restart(page)
    page.close()


def assert_follows_again_after_a_restart(page):
    with serving(LivePage("first.toml"), 0) as address:
        page.goto(address)
    expect(page.locator("main")).to_contain_text("has stopped", timeout=30_000)
    with serving(LivePage("second.toml"), urlsplit(address).port):
        expect(page.locator("h1")).to_have_text("second.toml", timeout=30_000)
        expect(page.locator("main")).not_to_contain_text("has stopped")
