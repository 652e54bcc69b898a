"""The sliders of a page, dragged in Chromium and held to `odds` and `play_scene`."""

import json
import random
import re
import tomllib

import pytest

import spacer_stats as ss
from spacer_stats.report.sections.scenes import SceneSection
from spacer_stats.report.sections.try_a_change import try_a_change
from spacer_stats.report.sliders.of_a_scene import sliders_that_matter
from spacer_stats.report.sliders.sliders import sliders_of
from tests.oracle import ROOT
from tests.reading import NASTY, shows
from tests.scenes.files import DOOR, EXAMPLES

COST = "assistance.difficulty_per_helper"


def page_of(vary, rules="spacer", scenes=(), trials=2000):
    report = ss.Report("Try", trials=trials, seed=1)
    runs = [SceneSection(report, ss.load_scene(each)).run for each in scenes]
    try_a_change(report, sliders_of(vary), ss.load_rules(rules), runs)
    return report.files()["index.html"].decode()


def opened(browser, text):
    page, events = browser.new_page(viewport={"width": 390, "height": 844}), []
    for event in ("console", "pageerror", "dialog", "request"):
        page.on(event, lambda problem: events.append(problem))
    page.set_content(text)
    return page, events


def drag(page, vary, luck):
    chosen = {key: luck.choice(list(values)) for key, values in vary.items()}
    for key, value in chosen.items():
        page.locator(f'input[name="{key}"]').fill(str(list(vary[key]).index(value)))
    return chosen


def sent_back(page):
    """The lines to send, as the overrides that they would be in a file."""

    def dotted(table, above=""):
        for key, value in table.items():
            yield from dotted(value, f"{above}{key}.") if isinstance(value, dict) else [(above + key, value)]

    files = re.split("^# In .*", page.locator(".send pre").text_content(), flags=re.MULTILINE)
    return {key: value for lines in files for key, value in dotted(tomllib.loads(lines))}


def test_the_figures_and_the_lines_follow_the_rules_and_a_scene(browser, write):
    door = write("door.toml", f"name = {json.dumps(NASTY)}" + DOOR)
    vary = {COST: range(8, 11), "players": [1, 2, 4], "criticals.naturals": ["amplify", "ignore"]}
    vary["steps.door.difficulty"] = [12, 15, 18]
    (page, events), luck = opened(browser, page_of(vary, scenes=[door])), random.Random(1)
    assert sent_back(page) == {} and NASTY in page.inner_text(".of-scene")
    for _ in range(6):
        chosen = drag(page, vary, luck)
        run = ss.play_scene(ss.load_scene(door, chosen))
        assert shows(page.inner_text(".answer output"), run.success)
        assert ss.play_scene(ss.load_scene(door, sent_back(page))).success == run.success
        endings = page.locator(".of-scene .bars").first.locator(".label, .value").all_inner_texts()
        assert all(
            shows(text, run.endings[name]) for name, text in zip(endings[::2], endings[1::2], strict=True)
        )
        assert float(page.get_attribute(".of-scene circle", "cy")) == pytest.approx(
            166 - 140 * run.success, abs=0.1
        )

        rules = ss.load_rules("spacer", {key: chosen[key] for key in (COST, "criticals.naturals")})
        titles = page.locator(".of-rules th").all_inner_texts()[1:]
        for count, row in enumerate(page.locator(".of-rules tr").all()[1:]):
            right = ss.odds("strength", 14, helpers=[14] * count, difficulty=15, rules=rules)
            for title, text in zip(titles, row.locator("output").all_inner_texts(), strict=True):
                assert shows(text, getattr(right, title.lower().replace(" ", "_")))
        # The last line of the first chart is for three helpers, from score 8 up.
        line = page.locator(".of-rules .views > svg").first.locator("path").last.get_attribute("d")
        for score, y in enumerate(re.findall(r" ([\d.]+)h0", line), start=8):
            right = ss.odds("strength", score, helpers=[score] * 3, difficulty=15, rules=rules).success
            assert float(y) == pytest.approx(166 - 140 * right, abs=0.1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390 and events == []


def test_a_slider_starts_at_what_the_file_says_and_leaves_it_alone(browser, write):
    door = write("door.toml", DOOR.replace("15", '"red"'))
    vary = {"difficulties.red": [13, 19], "steps.door.difficulty": [14, 15], "assistance.max_helpers": [1]}
    page, events = opened(browser, page_of(vary, scenes=[door]))
    assert page.locator(".controls b").all_inner_texts() == ["15", "red", "as written"]
    assert sent_back(page) == {} and shows(page.inner_text(".answer output"), ss.play_scene(door).success)
    page.locator('input[name="difficulties.red"]').fill("2")
    harder = ss.play_scene(ss.load_scene(door, {"difficulties.red": 19})).success
    assert harder < ss.play_scene(door).success - 0.02 and shows(page.inner_text(".answer output"), harder)
    assert page.inner_text(".send pre") == "# In the rules:\n[difficulties]\nred = 19" and events == []


def test_a_scores_slider_is_of_the_sheet_before_the_scenes_level(write):
    door = write("door.toml", "level = 3\n" + DOOR)
    sheet = ss.load_scene(write("plain.toml", DOOR)).party[0]
    own = sheet.scores["strength"]
    assert ss.load_scene(door).party[0].scores["strength"] > own
    data = data_in(page_of({f"characters.{sheet.name}.strength": [8]}, scenes=[door]))
    ((slider,), (panel,)) = data["sliders"], data["panels"]
    assert slider["labels"][slider["start"]] == str(own)
    assert panel["results"][slider["start"]] == panel["as_written"]


def test_a_slider_may_replace_the_only_track_that_reads_the_level(write):
    door = write(
        "door.toml",
        """
        rules = "srd5"
        level = 3
        tracks = { hp = "2 * level" }
        characters = { Ash = {} }
        endings = { open = { good = true }, shut = {} }
        steps.door = { who = "Ash", difficulty = 21, bonus = "hp", failure.next = "shut", next = "open" }
        """,
    )
    (panel,) = data_in(page_of({"characters.Ash.hp": [2, 10]}, "srd5", [door]))["panels"]
    # So many faces of the d20 reach 21 as Ash has hp, which is 6 as written.
    assert [each["success"] for each in panel["results"]] == ["30%", "10%", "50%"]


def test_a_slider_tells_a_list_in_words(write):
    door = write("door.toml", DOOR)
    (slider,) = data_in(page_of({"steps.door.helpers": [["Vex", "Juno"]]}, scenes=[door]))["sliders"]
    assert slider["labels"] == ["all", "Vex and Juno"]
    assert slider["lines"][1] == 'helpers = ["Vex", "Juno"]'


def data_in(page):
    return json.loads(re.search(r'application/json">(.*?)</script>', page)[1])


def test_a_sampled_scene_says_about_and_matches_its_seed():
    ambush, key = ROOT / "tests/data/fights/ambush.toml", "steps.ambush.fight.Goblin"
    (panel,) = data_in(page_of({key: [8, 9]}, "srd5", [ambush], trials=500))["panels"]
    for count, result in zip([8, 9], panel["results"], strict=True):
        right = ss.play_scene(ss.load_scene(ambush, {key: count}), trials=500, seed=1).success
        assert shows(result["success"].removeprefix("about "), right) and "about" in result["success"]
    assert "500 runs, and is good to about 5 points" in panel["note"]


@pytest.mark.parametrize(
    ("vary", "title", "figure"),
    [
        ({"difficulties.red": [13, 17]}, "A plain check at difficulty red", "Success"),
        ({"actions.pull_up.max_attempts": [1, 3]}, "Pull Up at difficulty 15", "Attempts"),
        ({"assistance.max_helpers": [1, 3]}, "A plain check at difficulty 15", "Success"),
    ],
)
def test_the_curves_are_those_that_the_slider_moves(vary, title, figure):
    (panel,) = data_in(page_of(vary))["panels"]
    place = [each["title"] for each in panel["figures"]].index(figure)
    *_, low, high = (each["texts"][place] for each in panel["results"])
    assert panel["title"].startswith(title) and low != high and "move none" not in panel["note"]


def test_a_slider_that_moves_nothing_shown_says_so():
    (panel,) = data_in(page_of({"creation.points": [10, 12]}))["panels"]
    assert "move none of them" in panel["note"]


def test_a_thousand_combinations_would_fit_in_four_megabytes():
    text = page_of({COST: range(6, 11), "criticals.success_margin": range(6, 10)})
    (panel,) = data_in(text)["panels"]
    largest = max(len(json.dumps(each, separators=(",", ":"))) for each in panel["results"])
    # The rest of a standard report takes a little over 2 MB.
    assert len(panel["figures"]) == 3 and 1000 * largest < 1_000_000


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        (f"{COST}=1-11 --vary criticals.success_margin=1-100", "1,000 combinations"),
        (" --vary ".join(f"counters.{name}=1,2" for name in "abcde"), "Too many settings to vary"),
        ("players=1-3", "If it is a scene's, give the scene too"),
        ("assistance.dificulty_per_helper=1,2", "difficulty_per_helper"),
        ("party=a.csv,b.csv", "cannot be varied"),
        (f"steps.dor.difficulty=1,2 --scene {(EXAMPLES / 'heist.toml').as_posix()}", "To vary steps.dor"),
    ],
)
def test_refusals(command, tmp_path, vary, message):
    code, _, errors = command(f"report --trials 10 --vary {vary}")
    assert code == 2 and message in errors and not (tmp_path / "reports").exists()


def test_the_sliders_that_are_picked_matter_most_and_are_fewer_where_play_is_slow(write):
    def picked(path):
        section = SceneSection(ss.Report("Try", trials=1000, seed=1), ss.load_scene(path))
        return dict(sliders_that_matter(section.run, section.matters))

    steps = "".join(
        f'[steps.s{place}]\ndifficulty = {difficulty}\nfailure = {{ next = "lost" }}\n'
        for place, difficulty in enumerate([1, 19, 12, 3, 16])
    )
    gates = write("gates.toml", f'endings = {{ won = {{ good = true }}, lost = {{}} }}\n{steps}next = "won"')
    assert picked(gates) == {
        "steps.s1.difficulty": [15, 17, 19, 21, 23],
        "steps.s4.difficulty": [12, 14, 16, 18, 20],
        "steps.s2.difficulty": [10, 12, 14],
    }
    slow = picked(ROOT / "reports/ambush.toml")
    assert slow == {"counters.goblins": [2, 3, 4, 5, 6], "players": [1, 2, 3]}
    assert picked(write("door.toml", DOOR))["players"] == [1, 2, 3, 4, 5]
