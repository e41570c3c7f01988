import pytest

from herdr.terminal.finding import MAX_MATCHES, link_at, search, token_at
from herdr.terminal.selection import OutOfRange, Point, move, selected_text
from tests.unit.terminal.support import numbered, showing, texts

OUTPUT = "old\r\nnew\r\n0123456789ab  \r\n\x1b[31mred \x1b[m\r\n"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (("visible",), ("0123456789\nab\nred\n", False)),
        (("visible", 1), ("red\n", True)),
        (("visible", None, False, 99), ("old\nnew\n0123456789\nab\n", False)),
        (("detection", None, True, 99), ("0123456789\nab\nred\n", False)),
        (("recent",), ("old\nnew\n0123456789\nab\nred\n", False)),
        (("recent", 1, True), ("\x1b[31mred\x1b[0m\n", True)),
        (("recent", 0), ("", True)),
        (("recent_unwrapped", 4), ("new\n0123456789ab\nred", True)),
    ],
)
def test_reads(arguments, expected):
    assert showing(OUTPUT).read(*arguments) == expected


def test_history_keeps_the_newest_lines_within_its_limit():
    terminal = showing(numbered(0, 30_000), 12, history_limit=100_000)
    lines = terminal.lines_since()
    assert 90_000 < sum(len(line) + 2 for line in lines) < 110_000
    assert lines == [f"line {n}" for n in range(30_000 - len(lines), 30_000)]
    assert texts(terminal, 5000) == lines[-5003:-4999]
    assert terminal.scrolled_rows == 30_000 - 3


def test_history_is_counted_anew_at_each_width():
    terminal = showing(("x" * 15 + "\r\n") * 5000, 20, 1)
    for cols, rows_per_line in [(30, 1), (10, 2), (30, 1), (10, 2), (5, 3), (14, 2), (5, 3)]:
        terminal.resize(cols, 1)
        assert terminal.history_rows == 5000 * rows_per_line


def test_a_spinner_does_not_push_history_out():
    terminal = showing(numbered(0, 50), history_limit=2000)
    before = terminal.lines_since()[:40]
    for frame in (b"\r\x1b[K|", b"a\r\nb\x1b[2K\x1b[A\r", b"\x1b[H\x1b[2Jtick"):
        terminal.feed(frame * 2000)
    assert terminal.lines_since()[:40] == before


def test_erasing_history():
    terminal = showing(numbered(0, 9) + "$ ")
    terminal.keep_history_on_3j = True
    terminal.feed(b"\x1b[3J")
    assert terminal.history_rows == 6
    terminal.keep_history_on_3j = False
    terminal.feed(b"\x1b[3J")
    assert terminal.lines_since() == ["line 6", "line 7", "line 8", "$"]
    terminal.clear()
    assert (terminal.lines_since(), terminal.cursor_state()[:2]) == (["$"], (2, 0))


def test_a_mark_holds_through_scrolling_resizing_and_clearing():
    terminal = showing(numbered(0, 9) + "$ ")
    mark = terminal.mark()
    terminal.feed(b"run\r\n" + numbered(0, 9000).encode())
    terminal.resize(4, 7)
    assert terminal.lines_since(mark) == ["$ run", *numbered(0, 9000).splitlines()]
    mark = terminal.mark()
    terminal.feed(b"\x1b[H\x1b[2Jfresh")
    assert terminal.lines_since(mark) == ["fresh"]


def test_a_line_longer_than_a_block_is_still_one_line():
    terminal = showing("é" * 100_000 + "\r\nend", 70)
    terminal.resize(33, 5)
    assert terminal.lines_since() == ["é" * 100_000, "end"]
    assert terminal.read("recent_unwrapped", 10_000)[0] == "é" * 100_000 + "\nend"


def test_selections_join_wraps_in_either_order():
    terminal = showing(OUTPUT + "漢字")
    assert selected_text(terminal, Point(3, 0), Point(1, 1)) == "ew\n0123456789a"
    assert selected_text(terminal, Point(5, 1), Point(5, 2)) == "漢字"
    with pytest.raises(OutOfRange):
        selected_text(terminal, Point(0, 0), Point(6, 0))


@pytest.mark.parametrize(
    ("motion", "origin", "target"),
    [
        ("next_word_start", (0, 2), (0, 5)),
        ("next_word_start", (0, 8), (2, 0)),
        ("next_word_start", (3, 0), (3, 0)),
        ("next_big_word_start", (0, 2), (0, 8)),
        ("next_word_end", (0, 0), (0, 4)),
        ("next_big_word_end", (0, 8), (3, 1)),
        ("previous_word_start", (3, 1), (2, 0)),
        ("previous_word_start", (0, 8), (0, 6)),
        ("previous_big_word_start", (0, 8), (0, 2)),
        ("first_non_blank", (0, 7), (0, 2)),
        ("line_end", (0, 0), (0, 8)),
        ("next_paragraph", (0, 3), (1, 3)),
        ("previous_paragraph", (3, 1), (1, 1)),
        ("previous_paragraph", (0, 1), (0, 1)),
    ],
)
def test_motions(motion, origin, target):
    assert move(showing("  a_b.c d\r\n\r\n0123456789ab", rows=2), Point(*origin), motion) == target


def test_search_is_literal_with_smart_case_and_wraps_round():
    terminal = showing("A.b axb\r\n漢3456789a.b\r\n\r\n\r\n", cols=11, rows=2)
    first, second = ((0, 0), (0, 2)), ((1, 9), (2, 0))
    found = search(terminal, "a.b", True, Point(0, 0))
    assert found == ([first, second], 2, 1, 1)
    assert search(terminal, "a.b", True, Point(0, 0), found.ranges[1]).current == 0
    assert search(terminal, "a.b", False, Point(0, 0)).current == 1
    assert search(terminal, "A.b", True, Point(0, 0)).ranges == [first]
    assert search(terminal, "zz", True, Point(0, 0)) == ([], 0, None, None)


def test_search_returns_a_window_of_a_long_history():
    found = search(showing(numbered(0, 20_000), 20), "line", False, Point(9000, 0))
    assert (found.total, len(found.ranges), found.current_global) == (20_000, MAX_MATCHES, 8999)
    assert found.ranges[found.current] == ((8999, 0), (8999, 3))


def test_links_and_tokens():
    terminal = showing("(see http://a.b/c_(d)).\r\n\x1b]8;;x:y\aab\x1b]8;;\a '~/a b'", 12)
    assert link_at(terminal, Point(1, 2)) == ("http://a.b/c_(d)", ((0, 5), (1, 8)))
    assert link_at(terminal, Point(2, 1)) == ("x:y", ((2, 0), (2, 1)))
    assert link_at(terminal, Point(0, 1)) is None
    assert token_at(terminal, Point(2, 5)) == ("~/a", ((2, 4), (2, 6)))
