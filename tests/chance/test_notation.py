import pytest
from hypothesis import given, settings, strategies as st
from icepool import d
from pytest import approx

import spacer_stats as ss
from spacer_stats.chance.formulas import parse
from tests import oracle, strategies


@given(strategies.dice() | strategies.formulas())
def test_both_engines_agree_with_icepool(pair):
    text, die = pair
    expected = {outcome: float(die.probability(outcome)) for outcome in die.outcomes()}
    exact = oracle.weights(ss.dice(text))
    assert all(exact.get(value, 0) == approx(chance, abs=1e-10) for value, chance in expected.items())
    assert oracle.fit(oracle.weights(ss.dice(text, trials=20_000, seed=1)), expected, 20_000) > 1e-5


def test_each_six_adds_a_die_to_the_count():
    # A die counts 1/2 of the time, and there are 6/5 dice for each one thrown.
    pool = ss.dice("4d6!cs>=4")
    assert (pool.mean, pool.at_least(3)) == approx((2.4, 0.434027777778), abs=1e-12)
    assert (str(pool), ss.dice("4d6!!cs>=4").mean) == ("4d6!cs>=4", approx(2))


@pytest.mark.parametrize(
    ("text", "number", "die", "counted"),
    [
        ("4d6!cs>=4", 4, d(6), (4, 5, 6)),
        ("3d6!cs<=2", 3, d(6), (1, 2)),
        ("2d10!cs=10", 2, d(10), (10,)),
        ("2d4!cs>=1", 2, d(4), (1, 2, 3, 4)),
        ("2d6!cs>=7", 2, d(6), ()),
        ("3d6ro1!cs>=5", 3, d(6).reroll([1], depth=1), (5, 6)),
        ("2dF!cs>=0", 2, d(3) - 2, (0, 1)),
    ],
)
def test_both_engines_count_each_explosion_as_a_die(text, number, die, counted):
    pool = number @ oracle.exploding_count(die, counted)
    expected = {outcome: float(pool.probability(outcome)) for outcome in pool.outcomes()}
    exact = oracle.weights(ss.dice(text))
    assert all(exact.get(value, 0) == approx(chance, abs=1e-10) for value, chance in expected.items())
    assert oracle.fit(oracle.weights(ss.dice(text, trials=20_000, seed=1)), expected, 20_000) > 1e-5
    assert parse(str(parse(text))) == parse(text)


@pytest.mark.parametrize("trials", [None, 40_000])
def test_an_exploding_pool_can_be_the_base_die(trials):
    rules = ss.load_rules("spacer", {"base_die": "4d6!cs>=4", "criticals.naturals": "ignore"})
    sampling = {"trials": trials, "seed": 1} if trials else {}
    found = ss.odds("cool", 10, difficulty=3, rules=rules, **sampling).success
    assert oracle.within_sampling_error(found, 0.434027777778, 0.5 if trials else 0, trials or 1)


@given(strategies.dice() | strategies.formulas())
def test_printed_dice_parse_back_equal(pair):
    assert parse(str(parse(pair[0]))) == parse(pair[0])
    assert ss.dice(str(ss.dice(pair[0]))) == ss.dice(pair[0])


PIECES = [
    *[
        "d",
        "dF",
        "d%",
        "0",
        "1",
        "2",
        "6",
        "20",
        "k",
        "kl",
        "dh",
        "ro",
        "rr",
        "r",
        "!",
        "!!",
        "cs",
        "cf",
        "x",
        "<",
        "=",
        "<=",
        ">=",
        ">",
        "==",
        "!=",
        "min",
        "max",
        "min(",
        "max(",
        "(",
        ")",
        ",",
        "+",
        "-",
        "−",
        "*",
        "/",
        "[a]",
        "fire",
    ],
    *(" ", " and ", " or ", "not ", "d6", "2d4"),
]


@settings(max_examples=800)
@given(st.text(max_size=12) | st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_any_text_gives_dice_or_our_error(text):
    try:
        result = ss.dice(text)
    except ss.SpacerError as error:
        assert "dice" in str(error) or "limit is" in str(error)
    else:
        assert result.chances.sum() == approx(1)
        assert parse(str(parse(text))) == parse(text)


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("4d6d1", "4d6kh3"),
        ("2d6[fire] + 3", "2d6+3"),
        ("1d8 slashing damage", "d8"),
        ("4 (1d8) slashing damage", "d8"),
        ("7 (1d8 + 3) piercing + 2 fire", "d8+5"),
        ("d6 != 3", "(d6) != 3"),
        ("2 + 3 * 4 - -1 / 2", "15"),
    ],
)
def test_other_spellings(text, plain):
    assert oracle.weights(ss.dice(text)) == oracle.weights(ss.dice(plain))


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("(1d4)d6", "cannot work out how many dice"),
        ("{d6, d8}kh1", "cannot read a group"),
        ("d8radiantly", "cannot read this ending"),
        ("d6r>", "cannot read this ending"),
        ("d6min3!", "do not go with"),
        *[(text, "joins comparisons") for text in ("1d8 fire and 1d6 cold", "d6 or d8+1", "2 fire and 3")],
        ("2 (1d8)", "To multiply"),
        ("2 (3 + 4)", "To multiply"),
        *[(text, "is the average, leave it out") for text in ("2d6+3 (10)", "2d6 (7)", "d6 fire (3.5)")],
        ("d8 radiantly", "expected an operator"),
        ("d6rr<=6", "for ever"),
        ("d6 / (d2 - 1)", "0"),
        ("(" * 21 + "1" + ")" * 21, "limit is 20"),
        ("d2" + " * 1" * 51, "limit is 50"),
    ],
)
def test_what_could_mean_two_things_or_nothing_is_refused(text, advice):
    with pytest.raises(ss.SpacerError, match=advice):
        ss.dice(text)


@pytest.mark.parametrize(
    ("old", "plain"),
    [("5d10!k2", "5d10!!k2"), ("2 + 8D4 kh4 ! − 1", "8d4!!kh4+1"), ("2d20kh1ro1 + d6!", "2d20ro1kh1+d6!")],
)
def test_format_1_keeps_the_meaning_that_format_2_refuses(write, old, plain):
    row = f'{{ effects = [{{ add = "noise", amount = "{old}" }}] }}'
    text = f'extends = "spacer"\nbase_die = "{old}"\nmodifiers.14 = "{old}"\n'
    text += f'actions.lift = {{ modifiers = [{{ bonus = "{old}" }}], failure = {row} }}'
    for version in ("", "format_version = 1\n"):
        rules = ss.load_rules(write("old.toml", version + text))
        lift = rules.actions["lift"]
        found = rules.base_die, rules.modifiers[14], lift.modifiers[0].bonus
        assert {*found, parse(lift.failure.effects[0].amount)} == {parse(plain)}
    with pytest.raises(ss.SpacerError, match="disagree"):
        ss.load_rules(write("new.toml", "format_version = 2\n" + text))


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("2d6 + x", 7),
        ("", 1),
        ("d", 2),
        ("d6 2", 4),
        ("d0", 2),
        ("0d6", 1),
        ("d1!", 3),
        ("4d6kh5", 6),
        ("d6ro7", 5),
        ("d6ro<2", 5),
        ("d6+", 4),
        ("2.5", 2),
        ("d6!!!", 5),
        ("d6!3", 4),
        ("2d6 d4", 5),
        ("4d6dl4", 6),
        ("d٦", 1),
        ("d6+size", 4),
        ("1000000d1000000", 1),
        ("d6--2", 4),
    ],
)
def test_an_error_points_at_the_character(text, place):
    with pytest.raises(ss.SpacerError, match=f"at character {place}:") as error:
        ss.dice(text)
    assert str(error.value).splitlines()[-1] == " " * (place + 1) + "^"


@pytest.mark.parametrize(
    "text", ["200d10000", "100d1000kh50", "100d1000!", "d6+" * 200 + "1", "100d1000+" * 3 + "1"]
)
def test_costly_dice_are_refused(text):
    with pytest.raises(ss.SpacerError, match="limit is"):
        ss.dice(text)


def test_the_longest_chain_of_operations_prints():
    assert str(parse("d6" + " * 3 / 3" * 25)).count("(") == 50


def test_large_dice_within_the_limits():
    wide = ss.dice("100d1000")
    assert (wide.mean, wide.std) == approx((50_050, (100 * (1000**2 - 1) / 12) ** 0.5), rel=1e-12)
    assert ss.dice("100d1000kh1").probability(1000) == approx(1 - 0.999**100)
    assert ss.dice("100d6dl1").mean == approx(349)


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("3d6+1>4", "0.995"),  # 215 / 216
        ("5 + (3d6 == 3)", "5.005"),
        ("0 - (3d6+1>4)", "-0.995"),
        ("4d6kh3", "12.24"),
        ("2d6", "7"),
        ("3", "3"),
    ],
)
def test_a_mean_is_not_rounded_to_an_end_that_it_does_not_reach(text, mean):
    assert f": mean {mean}, " in repr(ss.dice(text))


def test_nor_is_the_interval_of_a_sampled_mean():
    summary = ss.dice("4d6 > 4", trials=100_000, seed=1).lines()[0]
    assert "mean 0.999 (very likely 0.999 to 0.999)" in summary  # 1,295 / 1,296


def test_a_distribution_answers_like_a_die_on_the_table():
    die = ss.dice("d20")
    assert [die.quantile(share) for share in (0, 0.05, 0.5, 0.55, 0.551, 0.95, 1)] == [
        1,
        1,
        10,
        11,
        12,
        19,
        20,
    ]
    assert (die.at_least(-5), die.at_least(21), die.probability(0), die.at_most(5)) == (1, 0, 0, approx(0.25))
    assert ss.dice("3d6 - 3d6").mean == 0
    assert die.std == approx((399 / 12) ** 0.5)
    assert die.to_frame().iloc[-1].tolist() == approx([20, 0.05, 0.05])
    assert ss.odds("strength", 10, difficulty=15, bonus=ss.dice("d4")).success == approx(0.425)
