"""The files of a fight: what is refused, sheets, `extends`, and the tools that take a scene."""

import json
import pickle
import shutil

import pytest
from pytest import approx

import spacer_stats as ss
from spacer_stats.rules.models import merged_settings
from tests import oracle
from tests.scenes.files import is_near, saved

DATA = oracle.ROOT / "tests/data/fights"
# Ash goes first, either hits on 11 or more, and any hit fells.
FIGHTER = {"hp": 1, "ac": 11, "to_hit": 0, "damage": 1}
DUEL = {
    "extends": "srd5",
    "initiative": "party",
    "characters": {"Ash": FIGHTER},
    "foes": {"Goblin": FIGHTER},
    "steps": {"camp": {"fight": {"Goblin": 1}, "next": "won"}},
}
ASH_WINS = 2 / 3


def wins_against(goblins):
    """Ash fells one and the others all miss, or everyone misses, and so on."""
    chance = 1
    for left in range(1, goblins + 1):
        chance *= 0.5**left / (1 - 0.5 ** (left + 1))
    return chance


@pytest.fixture
def duel(tmp_path):
    return lambda **changes: saved(tmp_path, merged_settings(DUEL, changes))


def camp(**keys):
    return {"steps": {"camp": keys}}


def attack(**keys):
    return {"moves": {"attack": keys}}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (camp(fight={"Gobiln": 2}), r"steps\.camp\.fight: Unknown foe 'Gobiln'. Did you mean 'Goblin'"),
        (camp(fight={"goblin": 2}), "Goblin is named twice"),
        (camp(fight={"Goblin": "d4"}), "Roll into a counter first"),
        (camp(fight={"Goblin": 201}), "Too many foes in one fight: 201"),
        (camp(until="round > 2"), "write rounds = 3"),
        (camp(fight={"Goblin": 2}, until="Goblin.hp < 1"), "more than one Goblin"),
        (camp(otherwise="won"), r"camp\.otherwise: .*rounds = 5"),
        (camp(rounds=0), "1 or more"),
        (camp(action="strength"), r"camp\.action: a fight takes only"),
        (attack(by=["Ahs"]), r"moves\.attack\.by: .*Did you mean 'Ash'"),
        (attack(bonus="to_hti"), r"moves\.attack\.bonus.*Did you mean 'to_hit'"),
        (attack(difficulty="attacker.ac"), "attacker is known only in a reaction"),
        (attack(when="total > 3"), "total is known only in the rows"),
        (attack(when="count(foe) > 1"), "foes_standing"),
        (attack(pick="weakest"), '"lowest hp"'),
        (attack(pick="all", do="target.hp -= 1"), "target is known only in"),
        (attack(times=101), "must be from 0 to 100"),
        (attack(success={"next": "trpi"}), r"attack\.success\.next: Unknown follow-up"),
        (attack(success={"hit": "stopped"}), "only a move with reacts_to"),
        (attack(success={"do": "damage += 1"}), "damage cannot be changed"),
        (attack(success={"do": "target.hp -= dice_in(2 * d6)"}), "dice_in takes only a sum"),
        (attack(success={"do": "max_hp += 1"}), "could never end.*rounds = 5"),
        ({"moves": {"atack": {"bonus": 2, "difficulty": 9}}}, 'moves.atack: nobody makes it. Add by = "'),
        ({"moves": {"camp": {"by": "party"}}}, r"already in \[steps\]"),
        ({"moves": {"a": {"success": {"next": "b"}}, "b": {"success": {"next": "a"}}}}, "a -> b -> a"),
        ({"moves": {"parry": {"by": "party", "reacts_to": "attack"}}}, 'target = "self"'),
        ({"moves": {"parry": {"by": "party", "reacts_to": "atack", "target": "self"}}}, "mean 'attack'"),
        ({"moves": {"rest": {"by": "party", "failure": {}}}}, "this move rolls nothing"),
        ({"foes": {"Ogre": {"hp": 9}}} | camp(fight={"Ogre": 1}), "Ogre: it has no ac, to_hit and damage"),
        ({"foes": {"Goblin": {"damge": "d6"}}}, "Did you mean 'damage'"),
        ({"foes": {"Goblin": {"acc": 12}}}, "Did you mean 'ac'"),
        ({"foes": {"Goblin": {"damage": "d6 + rage"}}}, "Goblin's damage .*Unknown name 'rage'"),
        ({"foes": {"pick": {"party": "first"}}}, "Move it above the first"),
        ({"dice": {"initiative": "d20"}}, "Move it above the first"),
        ({"dice": {"fire": "burn", "burn": "fire"}}, "made of itself"),
        ({"tracks": {"a": "b", "b": "a"}}, "a -> b -> a"),
        ({"reroll": {"spend": "lcuk"}, "tracks": {"luck": 1}}, r"reroll\.spend: .*Did you mean 'luck'"),
        ({"foes": {"Goblin": {"attack": 2}}}, "attack is a skill that nothing here rolls"),
        ({"foes": {"Goblins": {"hp": 2}}}, "looks like 'Goblin'"),
        ({"foes": {"Goblin": {"initiative": 2}}}, "Did you mean 'initiative_bonus'"),
        ({"counters": {"rounds": 2}}, "Move it into the fight's step"),
        ({"tracks": {"reroll": {"spend": "luck"}}}, "Move it above the first"),
        (attack(success="target.hp -= 1"), "a row is a table, such as"),
        (
            {"foes": {"Big Rat": FIGHTER}} | camp(fight={"Big Rat": 1}, until="Big Rat.hp < 1"),
            "write Big_Rat",
        ),
        (attack(target="all"), 'pick = "all"'),
        ({"extends": "srd"}, "Did you mean 'srd5'"),
        ({"extends": "new_era"}, 'rules = "new_era"'),
        ({"extends": "scene.toml"}, "in a cycle"),
        ({"remove": "moves.atack"}, "Did you mean 'attack'"),
    ],
)
def test_a_mistake_is_refused_with_what_to_write(duel, changes, message):
    with pytest.raises(ss.SpacerError, match=message):
        ss.play_scene(duel(**changes))


BITE = {"by": "Goblin", "difficulty": 11, "success": {"do": "target.hp = 0"}}
SAVE = {"by": "Goblin", "difficulty": 11, "failure": {"do": "target.hp -= 1"}, "free": True}


@pytest.mark.parametrize(
    ("changes", "note"),
    [
        ({"moves": {"bite": BITE, "claw": BITE}}, "In no run did the foes make claw or attack."),
        ({"moves": {"breath": SAVE}}, "At breath the mover rolls"),
        ({"moves": {"roar": BITE | {"by": "Ogre"}}, "foes": {"Ogre": {}}}, "No fight has anyone who could"),
        ({"moves": {"heal": {"by": "Ash", "free": True, "do": "target.hp += 0"}}}, "The move heal adds to"),
        (attack(by="Ash"), "At camp, no move is for Goblin."),
        (attack(critical_success={"next": "won"}), "A critical success at attack does not change target.hp"),
        (attack(critical_success={"do": "ac += 0"}), "A critical success at attack does not change"),
        ({"moves": {"bite": BITE | {"free": True, "critical_success": {}}}}, "There is no critical success"),
        (camp(next="over") | {"endings": {"over": {}}}, "Nothing leads to an ending that has good"),
        ({"rules": "house.toml"}, "The move attack has its own criticals.naturals"),
        ({"rules": "keen.toml"}, "The move attack rolls the base die and its own bonus"),
        ({"rules": "sized.toml"}, "The move attack rolls the base die and its own bonus"),
        ({"rules": "bell.toml", "initiative": "d20"}, "Initiative rolls a d20, though the base die is 2d10"),
        (
            {"tracks": {"luck": 0}, "reroll": {"spend": "luck"}, "foes": {"Goblin": {"luck": 1}}},
            "Foes never reroll",
        ),
    ],
)
def test_what_a_file_may_not_mean_is_noted(duel, write, changes, note):
    write("house.toml", 'extends = "srd5"\ncriticals.naturals = "step"')
    write("keen.toml", 'extends = "srd5"\nactions.attack.modifiers = [{ bonus = 5 }]')
    write("sized.toml", 'extends = "srd5"\nchecks.attack.adds_size = true')
    write("bell.toml", 'extends = "srd5"\nbase_die = "2d10"')
    plain = ss.play_scene(duel())
    (added,) = set(ss.play_scene(duel(**changes)).notes) - set(plain.notes)
    assert added.startswith(note)
    assert "Foes at camp: Goblin (1)." in str(plain)


@pytest.mark.parametrize(
    "changes",
    [
        {"moves": {"taunt": SAVE | {"failure": {"do": "target.to_hit = 1"}}}},
        attack(failure={"do": "target.hp -= 0"}, critical_success={"do": "target.hp = 0"}),
        attack(do="rounds = 1") | {"counters": {"rounds": 0}},
        camp(fight={"Goblin": 0}),
    ],
)
def test_an_honest_file_gets_no_note(duel, changes):
    plain = ss.play_scene(duel()).notes
    assert ss.play_scene(duel(**changes)).notes == plain


def test_a_story_says_which_of_two_vital_tracks_a_hit_takes_from(duel):
    run = ss.play_scene(duel(tracks={"nerve": 3}, out="nerve <= 0 or hp <= 0"))
    assert " for 1 hp, leaving 0." in run.story(seed=1)


def test_an_override_that_everyones_own_value_hides_is_noted(duel):
    notes = ss.play_scene(ss.load_scene(duel(), {"tracks.hp": 20, "tracks.attacks": 2})).notes
    assert [each for each in notes if "own" in each] == [
        "Everyone has their own hp, so tracks.hp does nothing."
    ]


@pytest.mark.parametrize(
    ("changes", "success"),
    [
        ({"foes": {"Goblin": {"hp": 0}}}, 1),
        ({"characters": {"Ash": {"hp": 0}}}, 0),
        (camp(fight={"Goblin": -1}), 1),
    ],
)
def test_a_fight_may_be_over_before_it_starts(duel, changes, success):
    assert ss.play_scene(duel(**changes)).success == success


def test_a_misspelt_override_is_refused(duel):
    for key in ("foes.Gobiln.hp", "moves.atack.bonus", "dice.damge"):
        with pytest.raises(ss.SpacerError, match=r"Did you mean|looks like"):
            ss.load_scene(duel(), {key: 2})


@pytest.mark.parametrize("options", [{}, {"play": "best"}, {"trials": 4000, "seed": 1}])
def test_a_count_may_grow_past_its_start(duel, tmp_path, options):
    steps = {"noise": {"do": "alarm += d3"}, "camp": {"fight": {"Goblin": "alarm"}, "next": "won"}}
    run = ss.play_scene(saved(tmp_path, DUEL | {"counters": {"alarm": 0}, "steps": steps}), **options)
    assert is_near(run.success, sum(map(wins_against, (1, 2, 3))) / 3, run.trials)
    assert not run.stuck


def test_a_count_that_grows_past_the_limit_is_refused(tmp_path):
    steps = {"noise": {"do": "alarm += 500"}, "camp": {"fight": {"Goblin": "alarm"}, "next": "won"}}
    with pytest.raises(ss.SpacerError, match="Too many foes"):
        ss.play_scene(saved(tmp_path, DUEL | {"counters": {"alarm": 0}, "steps": steps}), trials=10)


def test_150_foes_each_take_their_turn_and_can_each_be_hit(duel):
    """The places of so many do not fit in the smallest numbers."""
    scene = duel(
        initiative="d20 + 30 * (1 - foe)",
        pick="random",
        counters={"turns": 0},
        characters={"Ash": {"hp": 1000, "attacks": 100, "to_hit": 50}},
        **attack(do="turns += foe * (round == 1)", criticals={"naturals": "ignore"}),
        **camp(fight={"Goblin": 150}),
    )
    run = ss.play_scene(scene, trials=300, seed=1)
    assert (run.success, run.steps["attempts"][0]) == (1, 2)
    # Ash goes first, and fells 100.
    assert run.values["turns"].mean == approx(50)


def test_a_foes_tracks_start_from_the_values_as_the_fight_begins(tmp_path):
    steps = {"wait": {"do": "alarm += 5"}} | DUEL["steps"]
    scene = DUEL | {"counters": {"alarm": 6}, "steps": steps, "tracks": {"ac": "guard", "guard": "alarm"}}
    scene["foes"] = {"Goblin": {"hp": 1, "to_hit": 0, "damage": 1}}
    assert ss.play_scene(saved(tmp_path, scene)).success == approx(ASH_WINS)


def test_sheets_as_a_gm_keeps_them(write):
    write("sheets/party.csv", "Name;Armor Class;Hit Points;To hit;Dmg\nAsh;11;9 (2d8);+0;1d1\n")
    rows = [f"Thing {number},?,lots,#N/A,see notes,1/4" for number in range(500)]
    rows[250] = "Goblin,11 (leather),1 (1d1),+0 to hit,1 (1d1 + 0) slashing damage,1/4"
    write("sheets/monsters.csv", "Monsters\n\nName,AC,HP,Attack Bonus,Damage,CR\n" + "\n".join(rows))
    write("sheets/base.toml", 'extends = "srd5"\nparty = "party.csv"\nbestiary = "monsters.csv"')
    text = 'extends = "sheets/base.toml"\ninitiative = "party"\ncharacters.ash.hp = 1\n'
    text += 'steps.camp = { fight = { goblin = 1 }, next = "won" }\n'
    run = ss.play_scene(write("camp.toml", text))
    assert run.success == approx(ASH_WINS)
    assert "Not used from the bestiary's file: 'CR'." in run.notes
    assert "The scene replaces Ash's hp from the sheet." in run.notes
    assert "Goblin has no dexterity, so it counts as 10." in run.notes
    with pytest.raises(ss.SpacerError, match="looks like 'Goblin'"):
        ss.load_scene(write("slip.toml", text + "foes.Gobiln.hp = 2"))
    # A worker elsewhere has neither sheet.
    recipe = pickle.dumps(run.scene.portable)
    shutil.rmtree(run.scene.path.parent / "sheets")
    assert ss.play_scene(ss.Scene(pickle.loads(recipe))).success == approx(ASH_WINS)


def test_a_sheet_with_headings_of_its_own_serves_for_both_sides(write):
    header = "name,cr,ac,hp,init,att_num,hit_mod,dam_avg\n"
    write("party.csv", header + "Ash,1,11,1,30,1,0,1\n")
    write("monsters.csv", header + "Goblin,0.25,11,1,0,1,0,1\n")
    text = """
    extends = "srd5"
    party = "party.csv"
    bestiary = "monsters.csv"
    headings = { attacks = "att_num", to_hit = "hit_mod", damage = "dam_avg" }
    steps.camp = { fight = { Goblin = 1 }, next = "won" }
    """
    assert ss.play_scene(write("camp.toml", text)).success == approx(ASH_WINS)


def test_new_moves_and_endings_come_first_and_new_steps_last(duel, write):
    duel()
    text = """
    extends = "scene.toml"
    endings = { won.text = "Hurrah.", fled = {} }
    moves = { attack.bonus = 1, flee = { by = "party", success.next = "fled" } }
    steps = { camp.next = "after", after.next = "won" }
    """
    scene = ss.load_scene(write("more.toml", text))
    assert [list(each) for each in (scene.file.moves, scene.file.endings, scene.file.steps)] == [
        ["flee", "attack"],
        ["fled", "won"],
        ["camp", "after"],
    ]
    assert (scene.name, ss.play_scene(scene).endings["fled"]) == ("more", 1)


def test_pathfinders_later_strikes_are_harder_and_foes_win_ties(duel):
    harmless = {"Goblin": {"damage": 0, "attacks": 0}}
    run = ss.play_scene(duel(extends="pf2", foes=harmless, **camp(rounds=1)))
    # At -10 a natural 20 still hits.
    assert run.success == approx(1 - 0.5 * 0.75 * 0.95)
    sure = {"to_hit": 40}
    scene = merged_settings(DUEL, {"extends": "pf2", "characters": {"Ash": sure}, "foes": {"Goblin": sure}})
    del scene["initiative"]
    assert ss.play_scene(saved(duel().parent, scene)).success == approx(0.475)


def test_the_boarding_action_plays_through(tmp_path):
    """Its bridge alone, against eight raiders, was played 8,000 times by another program."""
    away = [f"steps.{name}" for name in ("airlock", "parley", "rest", "run", "launch")]
    whole = ss.play_scene(DATA / "boarding.toml", trials=2000, seed=1)
    assert whole.steps["reached"].min() > 0.9 and 0 < whole.endings["blown_up"] < 0.5
    bridge = {"extends": str(DATA / "boarding.toml"), "remove": away}
    alone = {"counters": {"raiders": 8}, "steps": {"bridge": {"next": "won"}}}
    run = ss.play_scene(saved(tmp_path, bridge | alone), trials=20_000, seed=1)
    assert (run.success, run.clean_success, run.out["Sabine"]) == approx((0.6186, 0.2387, 0.5943), abs=0.02)


def test_a_sweep_what_matters_and_findings(duel):
    table = ss.sweep_scene(duel(), {"steps.camp.fight.Goblin": range(4)})
    assert table["success"].tolist() == approx([wins_against(count) for count in range(4)])
    scene = duel(counters={"goblins": 1}, characters={"Bo": FIGHTER}, **camp(fight={"Goblin": "goblins"}))
    success = ss.what_matters(scene).set_index("change")["success"]
    assert (success["Without Bo"], success["Goblins starts at 0 in place of 1"]) == approx((ASH_WINS, 1))
    doomed = ss.findings(duel(**camp(fight={"Goblin": 4})))
    assert doomed["kind"].tolist() == ["doomed character", "one round"]


def test_a_house_rule_reaches_a_fight_in_a_comparison_and_a_suite(write, command):
    shutil.copy(DATA / "duel.toml", "duel.toml")
    write("hard.toml", 'extends = "spacer"\ndifficulties.green = 2')
    before, after = (ss.play_scene("duel.toml", rules=each).success for each in ("spacer", "hard.toml"))
    assert before == approx(0.7660450490797809) and after < before - 0.02
    assert f"{after:.2%}" in str(ss.compare("spacer", "hard.toml", scene="duel.toml"))
    sampled = str(ss.compare("spacer", "hard.toml", scene="duel.toml", trials=500, seed=1))
    assert "Vex: armour" not in sampled
    write("suite.toml", '[[targets]]\nscene = "duel.toml"\nmetric = "success"\nat_least = "76%"')
    assert command("balance check suite.toml")[0] == 0
    assert command("balance check suite.toml --rules hard.toml")[0] == 1


def test_the_starter_plays(command):
    assert command("scene init --fight")[0] == 0
    code, out, _ = command("scene scene.toml --trials 2000 --seed 1 --story --json")
    found = json.loads(out)
    assert code == 0 and 0.5 < found["success"] < 0.9 and "Round 1" in found["story"]
    assert command("scene scene.toml --fight")[0] == 2


def test_the_panel_follows_a_fights_sheet(duel, write):
    sheet = "Name,AC,HP,To hit,Damage\nGoblin,11,1,0,{}\n"
    write("monsters.csv", sheet.format(1))
    path = duel(bestiary="monsters.csv")
    path.write_text(path.read_text("utf-8").replace("foes =", "# foes ="), "utf-8")
    panel = ss.explore(scene=path)
    assert "66.67%" in panel.answer.value
    before = panel._file_state()
    write("monsters.csv", sheet.format(0))
    assert panel._file_state() != before


@pytest.mark.parametrize(
    ("settings", "hits"),
    [
        ({}, 1),
        ({"actions.attack.criticals.natural_high": 18}, 3),
        ({"criticals.natural_high": 17}, 4),
        ({"actions.attack.criticals.natural_high": 18, "moves.attack.criticals.natural_high": 19}, 2),
        ({"actions.attack.criticals.naturals": "ignore"}, 0),
    ],
)
def test_a_house_rule_on_an_attacks_criticals_holds_in_a_fight(duel, settings, hits):
    # Ash has one blow, and only a natural can hit.
    scene = duel(foes={"Goblin": {"ac": 30}}, **camp(rounds=1))
    assert ss.play_scene(ss.load_scene(scene, settings)).success == approx(hits / 20)


@pytest.mark.parametrize(
    ("header", "cells", "headings", "most"),
    [("Max HP", "7", {}, 7), ("HP,Max HP", "7,9", {}, 9), ("Life", "7", {"hp": ["Life"]}, 7)],
)
@pytest.mark.parametrize("usual", ["required", 3])
def test_a_heading_for_hp_takes_none_away(duel, write, header, cells, headings, most, usual):
    write("party.csv", f"Name,{header},AC,To hit,Damage\nBree,{cells},11,+0,1")
    write("foes.csv", "Name,Hit Points,AC,To hit,Damage\nRat,1,11,+0,0")
    sheets = {"party": "party.csv", "bestiary": "foes.csv", "headings": headings, "tracks": {"hp": usual}}
    run = ss.play_scene(duel(**sheets, **camp(fight={"Goblin": 0, "Rat": 1})))
    assert (run.values["Bree.hp"].mean, run.values["Bree.max_hp"].mean) == approx((7, most))


def test_a_party_that_starts_out_is_told_of_no_fight(duel):
    run = ss.play_scene(duel(characters={"Ash": {"hp": 0}}))
    assert run.endings["all_down"] == 1
    assert "before play starts" in str(run) and "is fought" not in str(run)


def test_an_encounter_table_says_who_each_sheet_brings(duel, write):
    header = "Name,HP,AC,To hit,Damage\n"
    write("level_1.csv", header + "Bree,1,11,+0,1")
    write("level_3.csv", header + "Bree,2,11,+0,1\nCy,2,11,+0,1")
    sheets = {"party": ["level_1.csv", "level_3.csv"]}
    text = str(ss.encounter_table(duel(), {"steps.camp.fight.Goblin": range(1, 3)}, None, sheets, seed=1))
    assert "Level 1: for Bree and Ash. Level 3: for Bree, Cy and Ash." in " ".join(text.split())
    assert ".csv" not in text
    sheets = {"party": ["level_3.csv"], "players": [1, 2]}
    text = str(ss.encounter_table(duel(), {"steps.camp.fight.Goblin": range(1, 3)}, None, sheets, seed=1))
    assert "The rows are for Bree and Ash; for Bree, Cy and Ash." in " ".join(text.split())


def test_hp_may_start_from_the_max_hp_of_a_sheet(duel, write):
    write("party.csv", "Name,Max HP,AC,To hit,Damage\nBree,8,11,+0,1")
    scene = duel(party="party.csv", tracks={"hp": "max_hp / 2"}, **camp(fight={"Goblin": 0}))
    assert ss.play_scene(scene).values["Bree.hp"].mean == approx(4)


def test_a_house_rule_that_a_fight_follows_is_not_said_to_be_missed(duel, write):
    write("plain.toml", 'extends = "srd5"\nremove = ["actions.attack.criticals"]')
    assert "does not follow" not in str(ss.play_scene(duel(rules="plain.toml")))
