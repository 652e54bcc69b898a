"""A table says what its figures are, or shows plain numbers. It never guesses."""

import html
import io
import re
from pathlib import Path

import pandas as pd
import pytest

import spacer_stats as ss
from spacer_stats.sweeps.saving import table_bytes
from tests.reading import rows_in


def shown(table):
    """The rows as a report shows them, and the note under them."""
    page = html.unescape(ss.Report("Any").table(table, "any").files()["index.html"].decode())
    return rows_in(page), re.search(r'"note">(.*?)<a', page)[1]


def played(action, **more):
    return ss.sweep(action, **{"score": 14, "difficulty": 15, "play_out": True} | more)


def with_effect(name, amount=6):
    return ss.load_rules("spacer", {"actions.draw.failure.effects": [{"add": name, "amount": amount}]})


@pytest.mark.parametrize("name", ["wanted", "morale_low", "gain", "weights", "alone", "a, b; c: %41"])
def test_an_effect_is_what_it_counts_whatever_its_name(name):
    table = played(
        "draw",
        rules=ss.load_rules(
            with_effect(name), {"actions.draw.critical_failure.effects": [{"add": name, "amount": 6}]}
        ),
    )
    assert shown(table)[0][0][name.replace("_", " ").capitalize() + " (average)"] == "3.15"
    assert ss.plots.curves(table, metric=name).get_ylabel() == "Average"


def test_a_small_mean_with_a_chances_name_is_no_percentage():
    assert shown(played("draw", rules=with_effect("wanted", 2)))[0][0]["Wanted (average)"] == "0.85"


@pytest.mark.parametrize("through_a_file", [False, True])
@pytest.mark.parametrize("order", [1, -1])
def test_figures_keep_their_meaning_through_concat(order, through_a_file):
    doors = played("force_open", score=10, difficulty=30, max_attempts=20)
    table = pd.concat([played("pull_up"), doors][::order])
    table = pd.read_csv(io.StringIO(table.to_csv(index=False))) if through_a_file else table
    climb, door = shown(table)[0][::order]
    harm = "Bludgeoning (average)"
    assert (climb["Fell"], climb[harm], door[harm]) == ("29.43%", "–", "at least 70")
    assert shown(table[table["action"] == "pull_up"])[0][0]["Fell"] == "29.43%"


def test_a_long_seed_survives_being_joined_to_exact_rows():
    seed = 2**62 + 1
    table = pd.concat([played("pull_up"), played("force_open", trials=50, seed=seed)])
    assert table["seed"].iloc[1] == seed
    assert f"seed {seed}. Rows with no trials are exact." in table._repr_html_()


def test_a_chance_in_one_table_and_an_average_in_another_is_an_average_in_both():
    table = pd.concat([played("draw", rules=with_effect("noise", amount)) for amount in (1, 2)])
    assert [row["Noise (average)"] for row in shown(table)[0]] == ["0.43", "0.85"]


def test_a_metric_follows_its_column_when_it_is_renamed_or_picked():
    table = played("force_open").rename(columns={"success": "bludgeoning", "bludgeoning": "success"})
    for each in (table, table[["score", "success", "bludgeoning"]]):
        (row,), _ = shown(each)
        assert (row["Bludgeoning"], row["Success (average)"]) == ("47.5%", "0.51")


def test_what_the_table_does_not_vouch_for_is_plain():
    table = played("pull_up")
    mine = pd.DataFrame({"success": [0.25]})
    assert shown(mine)[0] == [{"Success": "0.25"}]
    first_try = "Success on the first try"
    assert [row[first_try] for row in shown(pd.concat([table, mine]))[0]] == ["0.48", "0.25"]
    assert shown(table.assign(success=100 * table["success"]))[0][0][first_try] == "47.5"


def test_an_effect_is_never_mistaken_for_an_interval():
    with pytest.raises(ss.SpacerError, match="success_low"):
        played("draw", rules=with_effect("success_low"), trials=10)


@pytest.mark.filterwarnings("error")
def test_a_merge_drops_our_metrics_without_a_warning():
    merged = played("pull_up").merge(pd.DataFrame({"score": [14], "who": ["Vex"]}), on="score")
    assert ("metrics" in merged, merged["who"].tolist()) == (False, ["Vex"])


@pytest.mark.parametrize("mine", ["pace: slow", 3])
def test_a_users_own_metrics_column_is_theirs(mine):
    theirs = pd.DataFrame({"score": [14], "metrics": [mine]})
    merged = played("pull_up")[["score", "success"]].merge(theirs, on="score")
    renamed = merged.rename(columns={"success": "won"})
    assert renamed["metrics"].tolist() == [mine]
    assert shown(renamed)[0][0]["Metrics"] == str(mine)


def test_gaps_can_be_filled():
    alone = ss.sweep("cool", score=14, difficulty=15)
    assert alone.fillna(0).equals(alone)
    gaps = played("pull_up").reindex([0, 1])[["metrics", "averages"]]
    assert gaps.fillna("none").iloc[1].tolist() == ["none", "none"]


def test_gaps_can_be_filled_in_all_teams():
    gaps = ss.all_teams("cool", max_helpers=1, score=10, difficulty=15).reindex([0, -1])[["helpers"]]
    assert gaps.fillna("nobody")["helpers"].tolist() == ["none", "nobody"]


@pytest.mark.filterwarnings("ignore:The 'future.infer_string' option is deprecated")
@pytest.mark.skipif(int(pd.__version__.partition(".")[0]) >= 4, reason="It cannot keep text as pandas 2 does")
def test_a_missing_seed_is_an_empty_cell():
    table = pd.concat([played("pull_up"), played("pull_up", trials=50, seed=2**62 + 1)])
    # Text as pandas 2 keeps it.
    with pd.option_context("future.infer_string", False):
        book = io.BytesIO(table_bytes(table, Path("table.xlsx")))
    read = pd.read_excel(book, engine="openpyxl", dtype=str, keep_default_na=False)
    assert read["seed"].tolist() == ["", str(2**62 + 1)]
