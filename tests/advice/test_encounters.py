"""Encounter tables, against chances that are worked out by hand."""

import random
import re
from concurrent.futures import ProcessPoolExecutor
from math import comb

import pytest

import spacer_stats as ss
from spacer_stats.advice.encounters.search import Search
from spacer_stats.chance.intervals import Measured
from tests.scenes.files import saved

GRADES = {"easy": 0.9, "fair": 0.6, "deadly": 0.3}


def rats(count="rats"):
    """Each character has six stabs, of which each kills a rat on a 9 or more."""
    stab = {"by": "party", "times": 6, "difficulty": 9, "success": {"do": "target.hp = 0"}}
    return {
        "out": "hp <= 0",
        "tracks": {"hp": 1},
        "counters": {"rats": 1},
        "characters": {"Vex": {}},
        "foes": {"Rat": {}},
        "moves": {"stab": stab},
        "endings": {"won": {"good": True}, "lost": {}},
        "steps": {"cellar": {"fight": {"Rat": count}, "rounds": 1, "next": "won", "otherwise": "lost"}},
    }


def chance(players, count):
    stabs = 6 * players
    return sum(comb(stabs, hits) * 0.6**hits * 0.4 ** (stabs - hits) for hits in range(count, stabs + 1))


def allowed_by(cell, values):
    """The answers that a cell allows. None stands for no value at all."""
    numbers = [int(each) for each in re.findall(r"-?\d+", cell)]
    if cell.startswith("not even"):
        assert numbers == [values[0]]
        return [None]
    if cell.endswith("at most"):
        return [None, *range(values[0], numbers[0] + 1)]
    if cell.endswith("or more"):
        return range(numbers[0], values[-1] + 1)
    return [None, *values] if cell == "too close" else range(numbers[0], numbers[-1] + 1)


def highest(values, chance_of, wanted):
    return max((each for each in values if chance_of(each) >= wanted), default=None)


@pytest.mark.parametrize(
    ("count", "key", "more"),
    [
        ("rats", "counters.rats", {}),
        ("rats", "counters.Rats", {"trials": 3000}),
        (1, "steps.cellar.fight.Rat", {}),
        (1, "steps.cellar.fight.Rat", {"exact": True}),
    ],
)
def test_each_cell_is_the_highest_value_with_its_chance(tmp_path, count, key, more):
    values = range(2, 9 if "exact" in more else 12)
    players = [1] if "exact" in more else [1, 3]
    path = saved(tmp_path, rats(count))
    table = ss.encounter_table(path, {key: values}, GRADES, {"players": players}, seed=1, **more)
    assert list(table["players"]) == players
    for row in table.to_dict("records"):
        for name, wanted in GRADES.items():
            right = highest(values, lambda count, row=row: chance(row["players"], count), wanted)
            assert list(allowed_by(row[name], values)) == [right], (row, name)
    assert ("Exact." in table["note"][0]) == ("exact" in more)
    assert "exact" in more or "The search was among 2 to 11." in table["note"][0]


def test_a_close_call_says_so_unless_it_can_be_settled_exactly(tmp_path):
    path, wanted = saved(tmp_path, rats()), {"fair": chance(1, 4)}
    sampled = ss.encounter_table(path, {"counters.rats": range(8)}, wanted, trials=2000, seed=1)
    assert sampled["fair"][0] == "3 or 4" and '"3 or 4" is too close to call' in sampled["note"][0]
    assert ss.encounter_table(path, {"counters.rats": range(8)}, wanted, seed=1)["fair"][0] == "4"


def test_a_counter_that_a_track_starts_from_is_played_value_by_value(tmp_path):
    scene = rats(4) | {"tracks": {"hp": 1, "stabs": "12 - rats"}}
    scene["moves"]["stab"]["times"] = "stabs"
    table = ss.encounter_table(saved(tmp_path, scene), {"counters.rats": range(12)}, {"fair": 0.5}, seed=1)
    assert chance(1, 4) > 0.5 and table["fair"][0] == "6"


def test_a_count_that_grows_in_play_gets_its_room(tmp_path):
    scene = rats("rats + more") | {"counters": {"rats": 1, "more": 0}}
    scene["steps"] = {"stairs": {"do": "more = 2"}} | scene["steps"]
    table = ss.encounter_table(saved(tmp_path, scene), {"counters.rats": range(4)}, {"fair": 0.4}, seed=1)
    assert table["fair"][0] == "2"


def test_a_value_that_makes_it_easier_is_refused(tmp_path):
    path = saved(tmp_path, rats(5))
    for values in (range(1, 12), range(1, 6)):
        with pytest.raises(ss.SpacerError, match="must make it harder, but success rises"):
            ss.encounter_table(path, {"moves.stab.times": values}, {"fair": 0.6}, seed=1)


def test_what_ends_before_play_or_not_at_all_is_said(tmp_path):
    scene = rats()
    scene["endings"]["overrun"] = {"when": "rats >= 3"}
    table = ss.encounter_table(saved(tmp_path, scene), {"counters.rats": range(4)}, {"fair": 0.5}, seed=1)
    assert table["fair"][0] == "2" and "At 3, it ends as overrun before play starts." in table["note"][0]
    scene["steps"]["cellar"]["rounds"] = 9
    table = ss.encounter_table(saved(tmp_path, scene), {"counters.rats": range(3)}, max_attempts=1, seed=1)
    assert "within 1 attempt counts" in table["note"][0]


def test_the_search_on_generated_curves():
    """A cell may be wrong only by a hair, and seldom. It looks at few of the values."""
    dice, wrong, looked = random.Random(1), 0, []
    for _ in range(150):
        values = list(range(dice.randint(-3, 3), dice.randint(4, 60)))
        middle, width = dice.uniform(-5, 65), dice.choice([0.5, 2, 10])
        truth = {each: 1 / (1 + 2 ** ((each - middle) / width)) for each in values}

        def measure(some, closely, truth=truth):
            trials = 2000 if closely else 200
            spread = {each: (truth[each] * (1 - truth[each]) / trials) ** 0.5 for each in some}
            found = {each: min(1, max(0, dice.gauss(truth[each], spread[each]))) for each in some}
            return {each: Measured(round(found[each] * trials) / trials, trials) for each in some}

        search = Search("x", values, measure, dice.choice([1, 16]))
        for wanted, answer in zip(GRADES.values(), search.answers(GRADES.values()), strict=True):
            right = highest(values, truth.get, wanted)
            if right not in allowed_by(str(answer), values):
                wrong += 1
                assert min(abs(each - wanted) for each in truth.values()) < 0.015
        looked.append(len(search.found) / len(values))
    assert wrong <= 8 and sum(looked) / len(looked) < 0.6


def test_workers_give_the_same_table(tmp_path):
    asked = saved(tmp_path, rats()), {"counters.rats": range(9)}, GRADES, {"players": [1, 2]}
    with ProcessPoolExecutor(1) as executor:
        shared = ss.encounter_table(*asked, executor=executor, trials=500, seed=1)
    assert shared.equals(ss.encounter_table(*asked, trials=500, seed=1))


def test_the_command_writes_a_table_with_its_caption_once(tmp_path, command):
    line = f"encounter-table {saved(tmp_path, rats()).name} --find counters.rats=0-9 --seed 1 --out t.csv"
    assert command(line, "--vary", "players=1,2", "--success", "easy=90%,50%")[0] == 0
    lines = (tmp_path / "t.csv").read_text("utf-8").splitlines()
    found = "Rats at the start"
    assert lines[:4] == [f"Players,{found}: Easy (90%),{found}: 50%", "1,2,4", "2,5,7", ",,"]
    assert lines[4] == "Scene: encounter table,," and "at least this chance" in lines[6]
    assert command(line)[0] == 0
    assert (tmp_path / "t.csv").read_text("utf-8").startswith(f"{found}: Easy (95%)")


def test_it_prints_no_dotted_key_and_says_once_what_every_row_shares(tmp_path, command):
    line = f"encounter-table {saved(tmp_path, rats()).name} --find steps.cellar.fight.Rat=0-9 --seed 1"
    more = "--set only=cellar --vary players=1,2 --vary tracks.hp=2 --set criticals.natural_high=19"
    text = " ".join(command(f"{line} {more} --trials 200")[1].split())
    assert text.startswith(
        "Scene: encounter table The party is taken, in this order, from Vex and Vex 2. Fight: cellar. "
        "Hp: 2. Rat count at cellar Players Easy Fair Deadly 95% 80% 50% 1 "
    )
    assert "Rules: spacer (criticals: natural high: 19)." in text
    assert not re.search(r"[_=]|[a-z]\.[a-z]", text)


@pytest.mark.parametrize(
    ("find", "success", "settings", "message"),
    [
        ({"counters.rats": [1], "level": [1]}, None, None, "one key"),
        ({"counters.rat": [1]}, None, None, "Did you mean 'rats'"),
        ({"counters.rats": [1.5]}, None, None, "whole number"),
        ({"counters.rats": [1]}, {"fair": 80}, None, "write 0.8"),
        ({"counters.rats": [1]}, 0.8, None, "a name and a chance"),
        ({"players": [1]}, None, {"players": [1]}, "cannot be a setting too"),
        ({"counters.rats": [1]}, None, {"endings.won.good": [False]}, "no ending has good"),
    ],
)
def test_refusals(tmp_path, find, success, settings, message):
    with pytest.raises(ss.SpacerError, match=message):
        ss.encounter_table(saved(tmp_path, rats()), find, success, settings)


def test_it_names_the_foes_that_no_heading_counts(tmp_path):
    scene = rats()
    scene["foes"] |= {"Dog": {}, "Cat": {}}
    scene["steps"]["cellar"]["fight"] |= {"Dog": 1, "Cat": 2}
    cats = {"steps.cellar.fight.Cat": [1, 2]}
    table = ss.encounter_table(saved(tmp_path, scene), {"counters.rats": range(1, 4)}, {"easy": 0.99}, cats)
    text = " ".join(str(table).split())
    assert (
        "Foes at cellar include Rat (the number in the table) and Dog (1). " in text
        and "whole scene" not in text
    )
    assert chance(1, 3) < 0.99 and '"Not even" means that the chance is lower at 1 too.' in text


@pytest.mark.parametrize(("after", "is_a_loss"), [("lost", True), ("Won", False)])
def test_a_fight_alone_says_whether_to_outlast_it_is_to_lose(tmp_path, after, is_a_loss):
    scene = rats() | {"only": "cellar"}
    scene["steps"]["cellar"]["otherwise"] = after
    text = " ".join(str(ss.encounter_table(saved(tmp_path, scene), {"counters.rats": [7]})).split())
    assert ("counts as a loss" in text) == ("not even 7" in text) == is_a_loss
    assert ('"Or more" means' in text) != is_a_loss


def test_each_fight_of_a_table_has_its_own_foes_and_its_own_way_to_end(tmp_path):
    scene = rats()
    scene["foes"]["Dog"] = {}
    scene["endings"]["fled"] = {"good": True}
    scene["steps"]["cellar"]["next"] = "yard"
    scene["steps"]["yard"] = {"fight": {"Dog": "rats"}, "rounds": 1, "next": "won", "otherwise": "fled"}
    settings = {"only": ["cellar", "yard"]}
    text = " ".join(
        str(ss.encounter_table(saved(tmp_path, scene), {"counters.rats": [6, 7]}, None, settings)).split()
    )
    assert "Rat (the number in the table). Foes at yard include Dog (the number in the table)." in text
    assert re.findall(r"At (\w+), to outlast", text) == ["cellar"]
    assert text.count("Any good ending counts as a success: won or fled.") == 1


def test_a_counter_that_nothing_reads_is_refused(tmp_path):
    scene = rats(4)
    with pytest.raises(ss.SpacerError, match=r"Nothing in the scene reads counters\.Rats"):
        ss.encounter_table(saved(tmp_path, scene), {"counters.Rats": range(4)})
    scene["steps"]["cellar"]["next"] = "yard"
    scene["steps"]["yard"] = {"fight": {"Rat": "rats"}, "rounds": 1, "next": "won", "otherwise": "lost"}
    path, find = saved(tmp_path, scene), {"counters.rats": range(8)}
    with pytest.raises(ss.SpacerError, match=r"Nothing in the fight at cellar reads counters\.rats"):
        ss.encounter_table(path, find, None, {"only": ["yard", "cellar"]})
    assert ss.encounter_table(path, find, {"fair": 0.5}, {"only": ["yard"]}, seed=1)["fair"][0] == "4"


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("--set counters.rats=3", "--find tries values of counters.rats, so --set cannot fix it too."),
        ("--set counters.Rats=3", "--find tries values of counters.rats"),
        ("--set counters={rats=3}", "--find tries values of counters.rats"),
        ("--set players=3 --vary players=1,2", "--vary tries values of players"),
        ("--vary counters.Rats=1,2", "cannot be a setting too"),
    ],
)
def test_the_command_drops_no_setting_in_silence(tmp_path, command, more, message):
    code, _, errors = command(
        f"encounter-table {saved(tmp_path, rats()).name} --find counters.rats=0-2 {more}"
    )
    assert code == 2 and message in errors


def test_a_loaded_scenes_own_value_gives_way_however_it_is_spelt(tmp_path):
    scene = ss.load_scene(saved(tmp_path, rats()), {"counters.Rats": 77})
    table = ss.encounter_table(scene, {"counters.rats": range(8)}, {"fair": 0.5}, seed=1)
    assert table["fair"][0] == "4" and "77" not in str(table)


@pytest.mark.parametrize(
    ("count", "words"),
    [
        ("rats - 1", "1 fewer than the number in the table"),
        ("2 + rats", "2 more than the number in the table"),
        ("rats * 2", "2 times the number in the table"),
        ("dogs + 1", "3"),
        ("dogs - 5", None),
        ("cats", "the row's cats"),
        ("noise + 1", "1, unless play changes that"),
        ("9 - rats", "7 where the table says 2 and 4 where it says 5"),
        ("min(rats, 1)", "1"),
        ("rats + cats", "from 3 to 7, depending on the cell"),
    ],
)
def test_a_count_of_foes_is_told_with_no_formula(tmp_path, count, words):
    # The dogs wait in a yard that is won at once, so only the rats decide the cells.
    scene = rats() | {"counters": {"rats": 1, "dogs": 2, "cats": 0, "noise": 0}}
    scene["foes"]["Dog"] = {}
    scene["steps"]["cellar"]["next"] = [{"when": "cats > 9", "to": "stairs"}, {"to": "won"}]
    scene["steps"]["stairs"] = {"do": "noise += 1"}
    scene["steps"]["yard"] = {"fight": {"Dog": count}, "rounds": 1, "next": "won", "otherwise": "won"}
    scene["steps"] = {"hall": {"action": "cool", "difficulty": 9, "failure": {"do": "noise += 1"}}} | scene[
        "steps"
    ]
    grades = {"easy": 0.9, "deadly": 0.15}
    assert [highest(range(8), lambda count: chance(1, count), each) for each in grades.values()] == [2, 5]
    table = ss.encounter_table(
        saved(tmp_path, scene), {"counters.rats": range(7)}, grades, {"counters.cats": [1, 2]}, seed=1
    )
    told = re.search(r"Dog \((.*?)\)\.", " ".join(str(table).split()))
    assert (told and told[1]) == words


def test_counters_that_are_set_as_one_table_still_count(tmp_path):
    scene = rats("rats + more") | {"counters": {"rats": 1, "more": 0}}
    loaded = ss.load_scene(saved(tmp_path, scene), {"counters": {"more": 2}})
    table = ss.encounter_table(loaded, {"counters.rats": range(6)}, {"fair": 0.4}, trials=2000, seed=1)
    assert chance(1, 4) > 0.4 > chance(1, 5) and table["fair"][0] == "2"
