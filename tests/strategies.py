"""Generated dice, each as our notation and as icepool's die."""

import icepool
from hypothesis import strategies as st


@st.composite
def terms(draw, explosions=True):
    count, sides = draw(st.integers(1, 4)), draw(st.sampled_from([2, 3, 4, 6, 7, 10, "F"]))
    die, text = icepool.Die([-1, 0, 1]) if sides == "F" else icepool.d(sides), f"{count}d{sides}"
    if face := draw(st.sampled_from([None, None, 1])):
        or_less = draw(st.booleans())
        face = 0 if sides == "F" else draw(st.integers(1, sides - 1))
        die = die.reroll(
            [each for each in die.outcomes() if each == face or (or_less and each < face)], depth=1
        )
        text += f"ro{'<=' * or_less}{face}"
    if explosions and count <= 2 and sides in (6, 7) and draw(st.booleans()):
        die, text = die.explode([sides], depth=25), text + "!"
    word = draw(st.sampled_from(["", "", "k", "kh", "kl", "dh", "dl"])) if count > 1 else ""
    if not word:
        return text, count @ die
    number = draw(st.integers(1, count - 1))
    kept = number if word[0] == "k" else count - number
    rolled = die.lowest(count, kept) if word in ("kl", "dh") else die.highest(count, kept)
    return f"{text}{word}{number if number > 1 else ''}", rolled


@st.composite
def dice(draw, most=3, explosions=True):
    flat = draw(st.integers(-3, 3))
    text, die = str(flat), icepool.Die([flat])
    for term, rolled in draw(st.lists(terms(explosions), min_size=1, max_size=most)):
        sign = draw(st.sampled_from(["+", " + ", "-", " − "]))
        text, die = text + sign + term, die + rolled if "+" in sign else die - rolled
    return draw(st.sampled_from([text, text.upper()])), die
