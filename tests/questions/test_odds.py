import json

import numpy as np
import pandas as pd
import pytest

import spacer_stats as ss
from spacer_stats.base.words import percent


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"who": 0}, "from 1 to 20, not 0.*comatose"),
        ({"who": 21}, "from 1 to 20, not 21"),
        ({"who": 14.5}, "whole number.*14.5"),
        ({"who": True}, "not True"),
        ({"who": float("nan")}, "not nan"),
        ({"who": pd.NA}, "not <NA>"),
        ({"who": [14]}, "one score or a Character"),
        ({"who": ss.Character("Vex", strenght=14)}, "Vex.*'strenght'. Did you mean 'strength'"),
        ({"who": ss.Character("Vex", cool=25)}, "Vex's cool.*25"),
        ({"action": "strenght"}, "Did you mean 'strength'"),
        ({"difficulty": None}, "needs a difficulty"),
        ({"difficulty": "gren"}, "Did you mean 'green'"),
        ({"difficulty": 15.5}, "whole number"),
        ({"difficulty": 10**5000}, "a huge number"),
        ({"opponent": 12}, "not both"),
        ({"helpers": 2}, r"helpers=\[12, 12\]"),
        ({"helpers": "12"}, "list of who helps"),
        ({"helpers": [1, True]}, "not True"),
        ({"helpers": range(10**12)}, "more than 200"),
        ({"trials": 0}, "trials must be a whole number from 1"),
        ({"trials": 10**12}, "trials must be"),
        ({"trials": 10**11, "helpers": [14] * 200}, "dice to roll"),
        ({"trials": 10, "precision": 0.01}, "not both"),
        ({"precision": 0}, "precision must be"),
        ({"trials": 10, "seed": -1}, "seed"),
        ({"conditions": ["overencumbred"]}, "Did you mean 'overencumbered'"),
        ({"advantage": "no"}, "True or False"),
        ({"bonus": 1.5}, "whole number"),
        ({"dificulty": 3}, "Did you mean 'difficulty'"),
        ({"rules": "newera"}, "Did you mean 'new_era'"),
        ({"rules": 3}, "must be a path"),
        (
            {"helpers": [14] * 100, "rules": ss.load_rules("spacer", {"modifiers.14": "10d1000"})},
            "possible totals",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_clear_line(changes, message):
    with pytest.raises(ss.SpacerError, match=message) as error:
        ss.odds(**{"action": "strength", "who": 14, "difficulty": 15} | changes)
    assert "\n" not in str(error.value)


def test_a_billion_raw_rows_are_refused():
    with pytest.raises(ss.SpacerError, match="raw trials"):
        ss.roll("lift", 14, difficulty=15, trials=10**9)


def test_numpy_and_pandas_values_are_accepted():
    plain = ss.odds("force_open", 14, difficulty=15, helpers=[12, 9], bonus=1, trials=1000, seed=1)
    row = pd.Series({"score": 14, "difficulty": 15.0})
    for helpers in (np.array([12, 9], np.uint8), pd.Series([12, 9], dtype="Int64"), iter([12, 9])):
        asked = {
            "helpers": helpers,
            "bonus": np.int8(1),
            "trials": 1e3,
            "seed": np.int64(1),
            "advantage": np.False_,
        }
        result = ss.odds("Force Open", row["score"], difficulty=row["difficulty"], **asked)
        assert json.dumps(result.to_dict()) == json.dumps(plain.to_dict())


def test_explain_names_the_rolls_the_target_and_the_rulings():
    text = ss.odds(
        "escape_restraint", ss.Character("Vex", reflex=14), difficulty=18, helpers=[ss.Character("Pim")]
    ).explain()
    for words in (
        "reflex 14 gives +d6",
        "strength 8, the starting score, gives -d4",
        "must reach 28",
        "Agility rolls reflex",
        "does not widen",
        "a natural 20 makes a success critical",
        "may try again",
    ):
        assert words in text
    assert "A tie" not in text
    assert "A tie goes to the primary" in ss.odds("cool", 14, opponent=12).explain()
    assert (
        "reflex 8, the starting score" in ss.odds("lift", ss.Character(strength=14), difficulty=15).explain()
    )


def test_a_result_shows_its_crit_reading_and_never_rounds_to_nothing():
    text = repr(ss.odds("cool", 10, helpers=[10] * 9, difficulty=110))
    assert "a natural 20 that succeeds" in text
    assert "<0.0001%" in text
    assert " 0%" not in text
    assert list(map(percent, [0, 0.00004, 0.475, 0.99999, 1])) == ["0%", "0.004%", "47.5%", ">99.99%", "100%"]
