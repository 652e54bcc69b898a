"""The rules as docs/reference/rules.md states them, a line at a time."""

import pytest
from icepool import d
from pytest import approx

import spacer_stats as ss
from spacer_stats import Character
from tests import oracle

STATISTICS = ["strength", "perception", "aptitude", "cool", "endurance", "reflex"]
MIXED = Character("Mixed", strength=16, perception=4, aptitude=6, cool=10, endurance=18, reflex=12, size=2)


def agrees(result, expected):
    return list(result.degrees.values()) == approx(oracle.chances(expected), abs=1e-12)


@pytest.mark.parametrize("score", range(1, 21))
def test_modifier_dice(score):
    assert agrees(ss.odds("aptitude", score, difficulty=11), oracle.team(score, [], 11))


def test_statistics_and_named_difficulties():
    assert Character().sheet() == dict.fromkeys(STATISTICS, 8)
    for name in STATISTICS:
        assert agrees(ss.odds(name, MIXED, difficulty="green"), oracle.team(getattr(MIXED, name), [], 10))
    assert ss.odds("cool", 10, difficulty="Red").success == approx(0.3)


@pytest.mark.parametrize(
    "who", [Character("Pim", strength=14, cool=0), Character("Pim", conditions="comatose")]
)
def test_the_comatose_neither_act_nor_help(who):
    for asked in (
        {"who": who, "difficulty": 9},
        {"who": 9, "helpers": [who], "difficulty": 9},
        {"who": 9, "opponent": who},
    ):
        with pytest.raises(ss.NotAllowedError, match=r"Pim.*comatose"):
            ss.odds("strength", **asked)


def test_a_house_rule_can_extend_the_table():
    rules = ss.load_rules("spacer", {"modifiers": {22: "2d8"}})
    assert agrees(ss.odds("cool", 21, difficulty=20, rules=rules), oracle.team(20, [], 20))
    assert agrees(ss.odds("cool", 22, difficulty=20, rules=rules), oracle.degrees(2 @ d(8), 20))


def test_creation_and_levelling():
    vex = ss.create_character("Vex", strength=16, reflex=12)
    assert (vex.level, vex.cool) == (1, 8)
    for scores, reason in [
        ({"strength": 17}, "from 8 to 16"),
        ({"cool": 7}, "from 8 to 16"),
        ({"strength": 16, "cool": 13}, "cost 13"),
    ]:
        with pytest.raises(ss.SpacerError, match=reason):
            ss.create_character("Vex", **scores)
    third = vex.level_up("strength", "cool").level_up("strength", "reflex")
    assert (third.level, third.strength, third.cool, third.reflex) == (3, 18, 9, 13)
    assert third.is_legal()
    assert not third.is_legal(level=2)
    assert "too few have risen" in Character(strength=12).why_not_legal(3)[0]
    for picks, reason in [
        (("strength", "cool"), "past 18"),
        (("cool", "cool"), "different"),
        (("cool",), "different"),
    ]:
        with pytest.raises(ss.SpacerError, match=reason):
            third.level_up(*picks)


def test_opposed_checks():
    assert agrees(ss.odds("reflex", 14, opponent=MIXED), oracle.team(14, [], 0, bonus=-d(20) - d(4)))
    tie_lost = ss.odds("cool", 10, opponent=10, rules=ss.load_rules("spacer", {"ties": "opponent"}))
    assert tie_lost.success == approx(19 / 40)
    assert ss.odds("cool", 10, difficulty=11, rules=tie_lost.rules).success == 0.5


def test_a_bonus_and_advantage_are_the_primarys_alone():
    helped = ss.odds("cool", 10, helpers=[10, 12], difficulty=15, bonus="d4", advantage=True)
    assert agrees(helped, oracle.team(10, [10, 12], 15, bonus=d(4), base=d(20).highest(2, 1)))
    assert ss.odds("cool", 10, difficulty=11, advantage=True, disadvantage=True).success == 0.5
    assert ss.odds("cool", 10, difficulty=11, disadvantage=True).success == approx(0.25)
    # The save stays at 30%, whatever helps the lift.
    carry = ss.play_out("lift", 10, difficulty=25, bonus=10, advantage=True)
    first = ss.odds("lift", 10, difficulty=25, bonus=10, advantage=True).critical_failure
    assert carry.effects["strength_damage"].mean == approx(0.7 * (carry.endings["critical_failure"] - first))


def test_bonus_dice_are_rolled_afresh():
    chance = ss.odds("escape_restraint", 10, difficulty=22, bonus="d4").success
    assert ss.play_out("escape_restraint", 10, difficulty=22, bonus="d4").attempts.mean == approx(1 / chance)


def test_criticals_can_be_changed_switched_off_and_widened():
    changes = {"success_margin": False, "failure_margin": 5, "natural_high": 19, "natural_low": 2}
    result = ss.odds(
        "cool", 14, helpers=[8], difficulty=12, rules=ss.load_rules("spacer", {"criticals": changes})
    )
    assert agrees(result, oracle.team(14, [8], 12, up=False, down=5, high=19, low=2))


def test_the_reading_moves_the_crit_curves_but_amplify_never_moves_success():
    asked = {"helpers": [14] * 3, "difficulty": 15}
    usual, ignored = (
        ss.odds("strength", 14, **asked),
        ss.load_rules("spacer", {"criticals.naturals": "ignore"}),
    )
    assert usual.critical_success == approx(0.555, abs=5e-4)
    assert usual.success == approx(ss.odds("strength", 14, rules=ignored, **asked).success)
    assert ss.odds("strength", 14, rules="new_era", **asked).critical_success == approx(0.05, abs=0.005)


@pytest.mark.parametrize(
    ("action", "primary", "helper", "reason"),
    [
        ("strength", {}, {"conditions": "preoccupied"}, "Pim cannot help.*preoccupied"),
        ("force_open", {}, {"frames": 2}, "Pim cannot help.*takes 3 frames, and they have 2"),
        ("strength", {"conditions": "unwilling"}, {}, "Vex cannot be helped"),
        ("lift", {"conditions": "overencumbered"}, {}, "Vex cannot try Lift.*overencumbered"),
        ("lift", {"conditions": "hands full"}, {}, "Vex cannot try Lift.*hands"),
        ("lift", {}, {"conditions": "overencumbered"}, "Pim cannot help with Lift.*overencumbered"),
        ("draw", {}, {}, "Pim cannot help with Draw: it takes no help"),
        ("enter_vehicle", {}, {}, "Pim cannot help.*takes no help"),
    ],
)
def test_who_may_not_act_or_help(action, primary, helper, reason):
    with pytest.raises(ss.NotAllowedError, match=reason):
        ss.odds(action, Character("Vex", **primary), helpers=[Character("Pim", **helper)], difficulty=15)


def test_who_may_help():
    pim = Character("Pim", strength=12, conditions=["overencumbered", "hands_full"], frames=3)
    assert agrees(ss.odds("pull_up", 14, helpers=[pim], difficulty=15), oracle.team(14, [12], 15))
    assert ss.odds("cool", Character(conditions="preoccupied"), difficulty=15).success == approx(0.175)


@pytest.mark.parametrize(
    ("action", "frames", "primary", "helper"),
    [
        ("lift", 2, 16, 16),
        ("force_open", 3, 16, 16),
        ("enter_vehicle", 2, 16, None),
        ("pull_up", 3, 16, 16),
        ("escape_restraint", 2, 16, 16),
        ("draw", 1, 16, None),
        ("pull_to_safety", 1, 12, 12),
        ("reflex", 0, 12, 12),
    ],
)
def test_what_each_action_rolls_and_costs(action, frames, primary, helper):
    helpers = [MIXED] if helper else []
    assert agrees(
        ss.odds(action, MIXED, helpers=helpers, difficulty=15),
        oracle.team(primary, [helper] * len(helpers), 15),
    )
    assert ss.play_out(action, MIXED, difficulty=15, max_attempts=1).frames.mean == frames


@pytest.mark.parametrize(
    ("action", "effects"),
    [
        ("lift", {"frames_carried": [0, 0, 3, 3], "strength_damage": [0, 0, 0, 0]}),
        ("force_open", {"bludgeoning": [5.5, 0, 0, 0]}),
        ("brace", {"prone": [1, 0, 0, 0], "feet_pushed": [7, 2.5, 0, 0]}),
        ("enter_vehicle", {"prone": [1, 0, 0, 0]}),
        ("pull_up", {"fell": [1, 0, 0, 0], "prone": [0, 0, 1, 0]}),
        ("escape_restraint", {"bludgeoning": [2.5, 0, 0, 0], "bonus_frames": [0, 0, 0, 1]}),
        ("draw", {"misfired": [1, 0, 0, 0]}),
        ("protect_ally", {"prone": [1, 1, 1, 0]}),
        ("pull_to_safety", {}),
    ],
)
def test_the_effects_of_each_degree_count_once_for_the_team(action, effects):
    against = {"opponent": 12} if action == "protect_ally" else {"difficulty": 17}
    result = ss.odds(action, MIXED, helpers=[10] * (action not in ("draw", "enter_vehicle")), **against)
    chances = list(result.degrees.values())
    assert min(chances) > 0  # a degree is reported even where the action has no row for it
    expected = {
        name: sum(chance * mean for chance, mean in zip(chances, means, strict=True))
        for name, means in effects.items()
    }
    assert {name: effect.mean for name, effect in result.effects.items()} == approx(expected)


def test_brace_adds_everyones_size_and_has_its_own_difficulty():
    small = Character(strength=12, size=-1)
    assert agrees(ss.odds("brace", MIXED, helpers=[small]), oracle.team(16, [12], 20, bonus=1))
    assert agrees(ss.odds("brace", 14, difficulty=12), oracle.team(14, [], 12))
    assert (
        ss.play_out("brace", 14).frames.mean == ss.play_out("protect_ally", 14, opponent=9).frames.mean == 1
    )


def test_a_stationary_vehicle_needs_no_roll():
    for trials in (None, 10):
        assert ss.odds("enter_vehicle", 1, conditions="stationary", trials=trials).degrees["success"] == 1
    assert ss.sweep("enter_vehicle", difficulty=30, conditions="stationary")["success"].eq(1).all()


def test_an_overencumbered_pull_up_unless_assisted():
    laden = Character(strength=14, conditions="overencumbered")
    assert agrees(ss.odds("pull_up", laden, difficulty=15), oracle.team(14, [], 25))
    assert agrees(ss.odds("pull_up", laden, difficulty=15, helpers=[1]), oracle.team(14, [1], 15))


def test_escape_uses_the_better_statistic_unless_the_caller_picks():
    nimble = Character(strength=10, reflex=18)
    assert agrees(
        ss.odds("escape_restraint", nimble, helpers=[nimble], difficulty=15), oracle.team(18, [10], 15)
    )
    for pick, score in [("strength", 10), ("agility", 18), ("reflex", 18)]:
        assert agrees(
            ss.odds("escape_restraint", nimble, difficulty=15, statistic=pick), oracle.team(score, [], 15)
        )
    with pytest.raises(ss.SpacerError, match="'cool'"):
        ss.odds("escape_restraint", nimble, difficulty=15, statistic="cool")


def test_protect_ally_is_rolled_against_the_attack():
    melee = ss.odds("protect_ally", MIXED, helpers=[MIXED], opponent=MIXED)
    assert agrees(melee, oracle.team(16, [16], 0, bonus=-d(20) - d(4)))
    ranged = ss.odds("protect_ally", MIXED, opponent=MIXED, opponent_statistic="ranged")
    assert agrees(ranged, oracle.team(16, [], 0, bonus=-d(20) + d(8)))
    with pytest.raises(ss.SpacerError, match="Give an opponent"):
        ss.odds("protect_ally", 14, difficulty=15)


def test_pull_to_safety_as_a_helpers_roll():
    result = ss.odds(
        "pull_up", 14, helpers=[MIXED, MIXED], helpers_roll=["pull_to_safety", None], difficulty=15
    )
    assert agrees(result, oracle.team(14, [12, 16], 15))
    with pytest.raises(ss.SpacerError, match="'draw'"):
        ss.odds("pull_up", 14, helpers=[12], helpers_roll="draw", difficulty=15)


def test_retries_add_up_unless_a_setting_says_otherwise():
    # Score 10 lifts at 11 with chances of 50%, 35%, 20% and 5%.
    carried = ss.play_out("lift", 10, difficulty=11).effects["frames_carried"]
    assert [carried.at_least(frames) for frames in (3, 6, 9, 12, 15)] == approx(
        [0.5, 0.175, 0.035, 0.00175, 0]
    )
    flat = ss.load_rules("spacer", {"actions.lift.retries_add_up": False})
    assert ss.play_out("lift", 10, difficulty=11, rules=flat).effects["frames_carried"].at_least(9) == approx(
        0.5 * 0.35**2
    )
    once = ss.load_rules("spacer", {"actions.pull_up.failure.again": False})
    assert ss.play_out("pull_up", 10, difficulty=11, rules=once).attempts.mean == 1


def test_damage_is_never_below_zero():
    assert ss.odds("force_open", 10, size=-4, difficulty=40).effects["bludgeoning"].mean == approx(0.5)


def test_deadstar_has_no_criticals_assistance_or_actions():
    assert agrees(
        ss.odds("cool", 14, difficulty="red", rules="deadstar"),
        oracle.team(14, [], 15, naturals="ignore", up=0, down=0),
    )
    assert len(ss.builds(rules="deadstar")) == 5852
    with pytest.raises(ss.SpacerError, match="no assistance"):
        ss.odds("cool", 14, helpers=[14], difficulty=15, rules="deadstar")
    with pytest.raises(ss.SpacerError, match="Unknown action"):
        ss.odds("lift", 14, difficulty=15, rules="deadstar")


class TestNewEra:
    @staticmethod
    def expect(flat, difficulty, **more):
        return oracle.degrees(d(1) - 1 + flat, difficulty, naturals="step", up=False, down=11, **more)

    def test_flat_modifiers(self):
        flats = (
            [-4] * 4
            + [-3, -3, -2, -2, -1, 0, 0, 1, 2, 2, 3, 3, 4, 4, 5, 5]
            + [6] * 3
            + [7] * 3
            + [8] * 3
            + [9]
        )
        for score, flat in enumerate(flats, 1):
            assert agrees(ss.odds("wisdom", score, difficulty=14, rules="new_era"), self.expect(flat, 14))
        assert agrees(ss.odds("charisma", Character(), difficulty=14, rules="new_era"), self.expect(0, 14))

    def test_skills(self):
        ash = Character("Ash", strength=12, dexterity=15, wisdom=13, agility=2, defense=4, reflex=1)
        for check, flat in [("escape_restraint", 5), ("defense", 5), ("pull_to_safety", 6), ("lift", 1)]:
            assert agrees(ss.odds(check, ash, difficulty=16, rules="new_era"), self.expect(flat, 16))
        laden = ss.odds("reflex", ash, difficulty=16, conditions="overencumbered", rules="new_era")
        assert agrees(laden, self.expect(6, 16, base=d(20).lowest(2, 1)))
        helped = ss.odds(
            "pull_to_safety",
            10,
            helpers=[Character(conditions="overencumbered")],
            difficulty=9,
            rules="new_era",
        )
        assert agrees(helped, self.expect(d(20).lowest(2, 1), 19))
        with pytest.raises(ss.SpacerError, match="from 0 to 10"):
            ss.odds("agility", Character(agility=11), difficulty=9, rules="new_era")
        with pytest.raises(ss.SpacerError, match="no character creation"):
            ash.is_legal(rules="new_era")

    @pytest.mark.parametrize(
        ("score", "asked", "is_trivial"),
        [
            (1, {"difficulty": 0}, True),
            (20, {"difficulty": 4}, True),
            (20, {"difficulty": 5}, False),
            (20, {"difficulty": 5, "bonus": 1}, True),
            (20, {"difficulty": 5, "bonus": "d4"}, False),
            (20, {"difficulty": 0, "helpers": [20]}, False),
            (30, {"opponent": 1}, False),
        ],
    )
    def test_trivial_checks(self, score, asked, is_trivial):
        assert (ss.odds("strength", score, rules="new_era", **asked).degrees["success"] == 1) == is_trivial
        assert (
            ss.sweep("strength", score=score, rules="new_era", **asked)["failure"].item() == 0
        ) == is_trivial

    @pytest.mark.parametrize("trials", [None, 1000])
    def test_retry_penalties_end_a_trivial_lift(self, trials):
        # +9, +6 and then +3 against 4: two checks need no roll.
        assert (
            ss.play_out("lift", 30, difficulty=4, rules="new_era", trials=trials, seed=1).attempts.values[0]
            == 3
        )


def test_in_deadstar_only_a_higher_result_wins():
    won = [ss.odds("cool", 10, opponent=10, rules=rules).success for rules in ("deadstar", "spacer")]
    assert won == approx([19 / 40, 21 / 40])


@pytest.mark.parametrize("trials", [None, 40_000])
def test_a_retry_is_trivial_only_at_its_own_difficulty(trials):
    rows = {"again": {"bonus": 0, "difficulty": 3}}
    rules = ss.load_rules("new_era", {"actions.lift": {"success": rows, "critical_success": rows}})
    going, attempts = 1, 1
    for difficulty in range(0, 60, 3):
        die = oracle.degrees(0, difficulty, naturals="step", up=False, down=11)
        going *= oracle.success(die) if difficulty else 1
        attempts += going
    played = ss.play_out("lift", 10, difficulty=0, rules=rules, trials=trials, seed=1)
    assert (attempts, played.attempts.mean) == (
        approx(4.23, abs=0.005),
        approx(attempts, rel=0.01 if trials else 1e-9),
    )


@pytest.mark.parametrize(("again", "third"), [({"bonus": 0}, 0.05), (True, 0.2)])
def test_a_change_of_0_replaces_the_change_so_far(again, third):
    changes = {"retries_add_up": False, "critical_failure": {"again": again}}
    door = ss.play_out(
        "force_open", 10, difficulty=20, rules=ss.load_rules("spacer", {"actions.force_open": changes})
    )
    # At 20: 5% open it and 45% fail plainly. With +3: 20% and 45%. The rest are critical failures.
    after_failure = 0.45 * 0.2 + 0.35 * third
    after_critical = 0.45 * 0.2 + 0.5 * 0.05
    assert door.attempts.probability(3) == approx(0.45 * after_failure + 0.5 * after_critical)


def test_a_new_character_cannot_start_at_a_later_level():
    """Ten strength at level 3 is illegal: two levels would have raised four scores."""
    with pytest.raises(ss.SpacerError, match=r"starts at level 1.*level_up"):
        ss.create_character("Vex", strength=10, level=3)
    assert ss.create_character("Vex", strength=10, level=1).level == 1


def test_a_score_is_changed_by_the_spelling_that_gave_it():
    assert Character("Vex", Strength=14).changed(Strength=16) == Character("Vex", strength=16)
    with pytest.raises(ss.SpacerError, match="twice"):
        Character("Vex").changed(Strength=16, strength=12)


def test_a_score_is_read_by_the_spelling_that_gave_it():
    assert Character("Vex", Strength=14).Strength == 14
