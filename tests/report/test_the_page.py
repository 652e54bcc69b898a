"""One report with everything in it, sent alone, and read in Chromium."""

import base64
import io
import random
import re
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect
from pytest import approx

import spacer_stats as ss
from tests.oracle import ROOT
from tests.reading import NASTY, sections, shows

pytestmark = pytest.mark.xdist_group("the page")
HOSTILE = f"</script><img src=x onerror=alert(1)> id='a' {NASTY}"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    house, crew, scene = (folder / name for name in ("house.toml", "crew.csv", "scene.toml"))
    lines = ['extends = "spacer"', f'name = "={NASTY}"', f'actions.lift.name = "{HOSTILE}"']
    lines += [
        "assistance.min_helper_score = 4",
        "modifiers.16 = 'd4'",
        f'degrees.critical_success = "{HOSTILE}"',
    ]
    house.write_text("\n".join([*lines, "actions.pull_up.modifiers = []"]), "utf-8")
    crew.write_text(
        (ROOT / "reports/crew.csv").read_text("utf-8").replace("Vex", "=1+1").replace("Juno", NASTY), "utf-8"
    )
    scene.write_text(
        (ROOT / "tests/data/scenes/heist.toml").read_text("utf-8").replace("The vault", HOSTILE), "utf-8"
    )
    (folder / "suite.toml").write_text('[[targets]]\naction = "cool"\ndifficulty = 15\nat_most = 0.9')
    more = {"party": crew, "suite": folder / "suite.toml", "scenes": [scene], "trials": 2000, "seed": 1}
    assert not ss.write_reports(house, folder / "out", **more).failures
    (folder / "sent").mkdir()
    shutil.copy(folder / "out/index.html", folder / "sent")
    return folder


def opened(browser, folder, **settings):
    page, events = browser.new_context(**settings).new_page(), []
    address = (folder / "sent/index.html").as_uri()
    page.on(
        "request", lambda request: request.url.startswith(("data:", address)) or events.append(request.url)
    )
    for event in ("console", "pageerror", "dialog", "requestfailed"):
        page.on(event, lambda problem: events.append(problem))
    page.goto(address)
    return page, events


def test_it_is_whole_on_a_phone_without_scripts(browser, folder):
    page, events = opened(browser, folder, viewport={"width": 360, "height": 800}, java_script_enabled=False)
    assert page.locator("h1").inner_text() == f"{HOSTILE}, under ={NASTY}"
    assert sections(page.content()) == [
        f"Scene: {HOSTILE}", "Try a change", f"What to change in {HOSTILE}", "What changed", "Success curves",
        "What is wrong, and what would mend it", "Look up a chance", "More curves", "When help pays",
        "Actions", "Builds", "The GM's difficulty ladder", "The crew", "Balance check", "Rulings and method",
    ]  # fmt: skip
    assert not page.locator("form:visible").count() and not page.locator("img").count()
    text = page.inner_text("main")
    assert re.search(r"The modifier at 16-17\s+\+d8\s+\+d4", text)
    assert "Appears: A higher score can do worse at 16" in text and "no longer so: Any helper" in text
    cures = page.locator("#what-is-wrong-and-what-would-mend-it + .cards .cure")
    assert cures.count() == len(ss.findings(folder / "house.toml"))
    titles = [each.get_attribute("aria-label").split(". ")[1] for each in page.locator(".chart").all()]
    assert 12 < len(set(titles)) == len(titles) <= 25
    captions = dict(zip(titles, page.locator("figcaption").all_inner_texts(), strict=True))
    assert not re.search("Degrees:|Criticals:|seed", captions["Critical failure at difficulty 15"])
    for section in re.split("<h2", page.inner_html("main")):
        assert len(re.findall(r"seed \d", section)) <= 1
        assert ("Degrees:" in section) or "Critical failure at" not in section
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    size = "parseFloat(getComputedStyle(t).fontSize) * t.ownerSVGElement.getScreenCTM().a"
    sizes = f"[...document.querySelectorAll('svg text')].map(t => {size})"
    assert min(page.evaluate(sizes)) > 9.3
    clipped = "[...document.querySelectorAll('.scroll')].filter(e => e.scrollWidth > e.clientWidth + 1)"
    assert set(page.evaluate(f"{clipped}.map(e => e.previousElementSibling.className)")) <= {"note sideways"}
    assert events == []


def test_no_link_is_dead_and_each_table_downloads_as_it_stands_beside_the_page(browser, folder):
    page, _ = opened(browser, folder)
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(each => each.id)")
    links = page.evaluate("[...document.links].map(a => [a.getAttribute('href'), a.download])")
    assert len(ids) == len(set(ids)) and all(link[1:] in ids for link, name in links if not name)
    files = {name: base64.b64decode(link.partition(",")[2]) for link, name in links if name}
    assert files == {path.name: path.read_bytes() for path in (folder / "out").glob("*.csv")}
    assert {"curves.csv", "findings.csv", "by-difficulty.csv", "lift-played-out.csv", "ladder.csv"} <= set(
        files
    )
    assert files["gm-screen.csv"].decode("utf-8-sig").startswith("scores,5,10 (green),")
    with page.expect_download() as download:
        page.get_by_text("curves.csv").click()
    row = pd.read_csv(download.value.path()).query(
        "score == 14 == helper_score and helper_count == 3 and difficulty == 15"
    )
    assert row["critical_success_exact"].tolist() == approx([0.555], abs=0.005)
    cells = pd.concat(pd.read_csv(io.BytesIO(each), dtype=str).stack() for each in files.values())
    assert "'=1+1" in set(cells) and not cells.dropna().str.startswith(("=", "@")).any()
    gap = re.search(r"by ([\d.]+) points at most\. A point", page.inner_text("main"))[1]
    assert 1 < float(gap) < 5


def test_the_look_up_gives_what_odds_does(browser, folder):
    (page, events), rules, luck = (
        opened(browser, folder),
        ss.load_rules(folder / "house.toml"),
        random.Random(1),
    )

    def pick(name, label=None):
        field = page.locator(f".look-up [name={name}]")
        if labels := field.locator("option").all_text_contents():
            field.select_option(label=(label := label or luck.choice(labels)))
        return label if labels else None

    for key in ["strength", *rules.actions] * 2:
        pick("action", "A plain check" if key == "strength" else rules.title(key))
        score, count, helper, difficulty, opponent = map(
            pick, ("score", "helpers", "helper_score", "difficulty", "opponent")
        )
        helpers = [helper if str(helper).isdigit() else score] * int(count or 0)
        text = page.inner_text(".look-up output")
        if helpers and int(helpers[0]) < 4:
            assert "do not let" in text
            continue
        right = ss.odds(key, score, helpers=helpers, difficulty=difficulty, opponent=opponent, rules=rules)
        found = re.findall(r": (\S+%)$", text, re.MULTILINE)
        assert (
            list(map(shows, found, (right.success, right.critical_success, right.critical_failure)))
            == [True] * 3
        )
    assert HOSTILE in page.inner_text(".look-up output") and events == []


@pytest.mark.parametrize("gesture", ["hover", "tap"])
def test_a_chart_shows_its_values(browser, folder, gesture):
    page, events = opened(browser, folder, has_touch=gesture == "tap", java_script_enabled=False)
    chart = page.locator('.chart[aria-label^="Chart. Success at difficulty 15."]')
    chart.scroll_into_view_if_needed()
    # The tick under score 14 says where to point, so the spots must line up with the drawing.
    tick, whole = chart.locator("text", has_text=re.compile("^14$")).bounding_box(), chart.bounding_box()
    point = tick["x"] + tick["width"] / 2, whole["y"] + whole["height"] / 2
    (page.mouse.move if gesture == "hover" else page.touchscreen.tap)(*point)
    tip = page.locator(".tip:visible")
    expect(tip).to_contain_text("score 14")
    assert shows(
        re.search(r"2 helpers: (\S+)", tip.inner_text())[1],
        ss.odds("cool", 14, helpers=[14, 14], difficulty=15).success,
    )
    assert all(each.locator(".spot").count() for each in page.locator(".chart").all()) and events == []


CLIPPED = """[...document.querySelectorAll('main *:not(svg *, .tip, .spot)')].filter(each => {
    const box = each.getBoundingClientRect();
    return box.width && (box.left < 0 || box.right > document.documentElement.clientWidth + 1);
}).map(each => each.outerHTML.slice(0, 80))"""


@pytest.mark.parametrize(("width", "media"), [(390, "screen"), (680, "print")], ids=["phone", "A4"])
def test_nothing_is_clipped(browser, folder, width, media):
    page, _ = opened(browser, folder, viewport={"width": width, "height": 844})
    page.emulate_media(media=media)
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate(CLIPPED) == []


def test_the_first_screen_of_a_phone_has_the_scenes_answer(browser, folder):
    page, _ = opened(browser, folder, viewport={"width": 390, "height": 844})
    lead = page.locator(".lead").first
    assert shows(re.search(r"succeeds (\S+%)", lead.inner_text())[1], played(folder).success)
    assert page.locator(".chart").first.bounding_box()["y"] < 650


def played(folder):
    return ss.play_scene(folder / "scene.toml", rules=folder / "house.toml")
