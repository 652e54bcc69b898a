"""Small scenes and fights in which the habit is often wrong, so that their plans have rules."""

import random

# Rules for a file of their own, under which a lead has few tries.
FEW_TRIES = """
extends = "spacer"
actions.force_open.max_attempts = 2
"""


def scene_with_a_plan(seed, rules):
    """Leading takes its toll, helpers may be capped, and luck is short."""
    rng = random.Random(seed)

    def some(*choices):
        return rng.choice(choices)

    size = some(2, 3, 3)

    def step(gain):
        # A round of three with rerolls has too many outcomes to be quick.
        who = some("best", "best", "best", "random", "each", "Ann", "together" if size == 2 else "best")
        toll = some("hp -= 1", "hp -= 1", "overencumbered = 1", "alarm += 1")
        found = {
            "action": some("strength", "strength", "force_open"),
            "who": who,
            "difficulty": some(12, 15, "11 + 3 * alarm"),
            "frames": 1,
            "success": {"do": [gain, *some([], [toll])]},
            "failure": {"do": some([], toll, "alarm += 1"), "again": some(True, False, {"difficulty": 2})},
            "next": "decide",
        }
        # Where it pays to fail, it pays to have less help.
        if rng.random() < 0.25:
            found["success"]["do"], found["failure"]["do"] = found["failure"]["do"], found["success"]["do"]
        if who != "together":
            found["helpers"] = some("best", "best", "all", "all", [])
        if found.get("helpers"):
            found |= some({}, {"assistance": {"max_helpers": 1}}, {"assistance": {"max_helpers": 1}})
        return found | some({}, {}, {"critical_success": {"do": "loot += 2"}})

    steps = {"sneak": step("loot += 1")}
    steps |= some(
        {},
        {"smash": step("loot += d2")},
        {"wait": {"when": "alarm > 0", "do": "alarm -= 1", "frames": 1, "next": "decide"}},
    )
    ways = rng.sample(list(steps), len(steps))
    party = {"Ann": {"strength": 18}, "Bob": {"strength": some(12, 14), "hp": 2}, "Cat": {"strength": 18}}
    scene = {
        "rules": rules,
        "out": "hp <= 0",
        "characters": dict(list(party.items())[:size]),
        "counters": {"alarm": 0, "loot": 0, "fate": 1},
        "tracks": {"hp": 1, "luck": 1},
        "effects": {"bludgeoning": []},
        "endings": {
            "rich": {"when": f"loot >= {some(2, 3)}", "good": True},
            "caught": {"when": "alarm >= 2"},
            "dawn": {"when": f"frames >= {some(3, 4)}"},
        },
        "steps": {"decide": {"choose": ways}} | steps,
    }
    luck = {"spend": some("fate", "fate", "luck"), "keep": some("new", "better")}
    return scene | some({}, {"reroll": luck})


def fight_with_a_plan(seed):
    """The first move, the pick and the first reaction are not always the best."""
    rng = random.Random(seed)

    def some(*choices):
        return rng.choice(choices)

    def blow(by, difficulty, harm):
        return {
            "by": by,
            "difficulty": difficulty,
            "success": {"do": f"target.hp = max(0, target.hp - {harm})"},
        }

    party = {"Ash": {"hp": some(1, 2)}} | some({}, {"Bo": {"hp": some(1, 2)}})
    moves = {"jab": blow("party", 8, 1) | {"pick": some("first", "random", "highest hp")}}
    moves |= some({}, {"heavy_swing": blow(["Ash"], 12, 2)})
    moves["bite"] = blow("foes", some(9, 13), "1 + fierce")
    cover = {"by": "party", "reacts_to": "any", "target": "ally", "success": {"hit": "taken"}}
    parry = {
        "by": "party",
        "reacts_to": "any",
        "target": "self",
        "difficulty": 11,
        "success": {"hit": "stopped"},
    }
    flinch = {
        "by": "party",
        "reacts_to": "any",
        "target": "self",
        "difficulty": 17,
        "success": {"hit": "stopped"},
    }
    moves |= some({}, {"cover": cover}, {"parry": parry}, {"flinch": flinch, "parry": parry})
    fight = some({"Rat": 2}, {"Rat": 1, "Boss": 1}, {"Rat": "alarm", "Boss": 1}, {"Boss": 1})
    steps = {"brawl": {"fight": fight, "rounds": some(2, 3), "otherwise": "fled", "next": "won"}}
    if fight.get("Rat") == "alarm":
        steps = {"sneak": {"do": "alarm = d2 - 1"}} | steps
    scene = {
        "rules": "srd5",
        "out": "hp <= 0",
        "counters": {"alarm": 0, "fate": 1},
        "tracks": {"hp": 1, "fierce": 0},
        "characters": party,
        "foes": {"Rat": {"hp": some(1, 2)}, "Boss": {"hp": 2, "fierce": 1}},
        "initiative": some("party", "foes"),
        "endings": {"won": {"good": True}, "fled": {}},
        "moves": moves,
        "steps": steps,
    }
    return scene | some({}, {}, {"reroll": {"spend": "fate"}})
