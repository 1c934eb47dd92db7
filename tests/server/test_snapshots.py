import random

import pytest
from lsprotocol.types import Position, Range

from cl_lsp.base.lines import LineIndex
from cl_lsp.server.state.snapshots import Snapshot


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 7), ("utf-16", 4), ("utf-32", 3)])
def test_columns_count_the_encodings_units(encoding, column):
    snapshot = Snapshot("first\naé😀x", encoding)
    assert snapshot.position(9) == Position(1, column)
    assert snapshot.offset(Position(1, column)) == 9


def test_a_position_inside_a_character_goes_to_its_start():
    assert Snapshot("a😀b", "utf-16").offset(Position(0, 2)) == 1


@pytest.mark.parametrize(
    ("text", "position", "expected"),
    [
        ("abc", (0, 99), "abcX"),
        ("abc\r\nd", (0, 4), "abcX\r\nd"),
        ("abc\n", (9, 0), "abc\nX"),
        ("a\fb\u2028c\x85\nd", (1, 0), "a\fb\u2028c\x85\nXd"),
        ("a\rb", (1, 0), "a\rXb"),
    ],
)
def test_edits_land_where_the_protocol_says(text, position, expected):
    assert Snapshot(text, "utf-16").edited(Range(Position(*position), Position(*position)), "X").text == expected


def test_lines_that_are_kept_through_random_edits_equal_fresh_ones():
    chance = random.Random(2)
    snapshot = Snapshot("", "utf-16")
    for _ in range(3000):
        start = chance.randint(0, len(snapshot.text))
        typed = "".join(chance.choices("a😀\r\n", k=chance.randint(0, 4)))
        snapshot = snapshot.edited(snapshot.range(start, start + chance.randint(0, 5)), typed)
        assert snapshot.lines.starts == LineIndex(snapshot.text).starts


def test_places_are_followed_through_later_edits():
    old = Snapshot("one two three", "utf-16")
    middle = old.edited(old.range(0, 3), "eleven")
    assert middle.edited(None, "eleven two th-ree").text == "eleven two th-ree"
    assert old.forward(4, 7) == (7, 10)
    assert old.forward(8, 13) == (11, 17)
    assert old.forward(0, 3) is None
    assert [old.backward(offset) for offset in (2, 8, 13, 14)] == [None, 5, None, 10]
