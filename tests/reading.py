"""Reading back what the product prints."""

import html
import re

NASTY = "<script>alert(1)</script> $x$ [red] ../宇宙 Zoë"
CHANCE = r"([<>]?[\d.]+%)"


def shows(text, value):
    """Whether a printed percentage is this chance, rounded."""
    digits = text.strip("<>%")
    if text[0] in "<>":
        return value < float(digits) / 100 if text[0] == "<" else value > float(digits) / 100
    return abs(100 * value - float(digits)) <= 0.5000001 * 10 ** -len(digits.partition(".")[2])


def read(pattern, sentence):
    found = re.search(pattern, sentence)
    assert found, sentence
    return [int(each) if each and re.fullmatch(r"-?\d+", each) else each for each in found.groups()]


def sections(page):
    return [html.unescape(each) for each in re.findall(r"<h2 [^>]*>(.*?)</h2>", page)]


def rows_in(page):
    """The cells of a page's one table by title, though it may go on below itself."""
    rows = {}
    for part in page.split("<table>")[1:]:
        header, *lines = (
            re.findall(r"<t[hd](?: [^>]*)?>([^<]*)", row) for row in re.findall(r"<tr>.*", part)
        )
        for place, cells in enumerate(lines):
            rows.setdefault(place, {}).update(zip(header, cells, strict=True))
    return list(rows.values())
