import pytest

from herdr.terminal import style
from tests.unit.terminal.support import numbered, showing, texts


@pytest.mark.parametrize(
    ("output", "rows", "cursor"),
    [
        ("123456789漢", ["123456789", "漢"], (2, 1)),
        ("漢字\rx", ["x 字"], (1, 0)),
        ("漢字\x1b[2Gx", [" x字"], (2, 0)),
        ("⚠\ufe0f tail", ["⚠\ufe0f tail"], (7, 0)),
        ("👨\u200d👩\u200d👧x", ["👨\u200d👩\u200d👧x"], (3, 0)),
        ("🇫🇷🇩🇪👍🏽", ["🇫🇷🇩🇪👍🏽"], (6, 0)),
        ("123456789⚠\ufe0f", ["123456789", "⚠\ufe0f"], (2, 1)),
        ("abcdef\r\x1b[2@", ["  abcdef"], (0, 0)),
        ("abcdef\r\x1b[4hXY", ["XYabcdef"], (2, 0)),
        ("\x1b[?7l123456789abc", ["123456789c"], (9, 0)),
        ("\x1b(0lqk+\x1b(Bq", ["┌─┐+q"], (5, 0)),
        ("\x1b[2;3r\x1b[?6h\x1b[9;2Hx", ["", "", " x"], (2, 2)),
        ("\x1b[3;4r\x1b[2;1H\x1b[Ax", ["x"], (1, 0)),
        ("a\x1b[?1049hb\x1b[?1049lc", ["ac"], (2, 0)),
        ("a\x1b[>4;2m\x1b[<u\x1b[=1;1u\x1b_G;x\x1b\\\x1bP1q#\x1b\\b", ["ab"], (2, 0)),
        ("a\x1b[1\x18b\x1b[2\nCc", ["ab", "    c"], (5, 1)),
    ],
)
def test_output_lands_where_it_should(output, rows, cursor):
    terminal = showing(output)
    assert texts(terminal) == rows + [""] * (4 - len(rows))
    assert terminal.cursor_state()[:2] == cursor


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ("31;105", {"foreground": 1, "background": 13}),
        ("38;5;200;1", {"foreground": 200, "bold": True}),
        ("48:2::1:2:3;2", {"background": (1, 2, 3), "dim": True}),
        ("4:3;58;2;1;3;9", {"underline": 3, "underline_colour": (1, 3, 9)}),
        ("1;2;3;9;22", {"italic": True, "strike": True}),
        ("1;4;;7;38;5;999", {"reverse": True}),
    ],
)
def test_styles_reach_the_view(parameters, expected):
    [(name, _)] = showing(f"\x1b[{parameters}mx").viewport()[0]
    assert style.decode(name) == style.decode("")._replace(**expected)


def test_underline_colours_are_written_so_that_older_terminals_skip_them():
    [line] = showing("\x1b[58;5;9ma\x1b[58;2;1;2;3mb", rows=1).viewport()
    assert line == (("58:5:9", "a"), ("58:2::1:2:3", "b"))


def test_links_and_erased_backgrounds_survive_in_history():
    terminal = showing("\x1b]8;id=1;http://a/b c\a\x1b[1mab\x1b]8;;\a\x1b[0;44m\x1b[K\x1b[m\r\n")
    line = (("1 http://a/b%20c", "ab"), ("44", " " * 8))
    assert terminal.viewport()[0] == line
    terminal.feed(numbered(0, 9).encode())
    assert terminal.viewport(99)[0] == line


def test_lines_leaving_a_region_enter_history_only_from_the_top_of_the_screen():
    assert showing("\x1b[1;2r" + numbered(0, 3)).history_rows == 2
    assert showing("\x1b[2;3r\x1b[2H" + numbered(0, 3)).history_rows == 0


def test_the_prompt_of_zsh_is_no_part_of_an_unfinished_line_before_it():
    terminal = showing("out%" + " " * 9 + "\r \r\x1b[J$ ", 10)
    assert terminal.lines_since() == ["out%", "$"]


def test_an_unchanged_row_is_the_same_object():
    terminal = showing("one\r\ntwo")
    before = terminal.viewport()
    terminal.feed(b"!")
    assert terminal.viewport()[0] is before[0]


def test_reflow_keeps_the_cursor_on_its_character():
    terminal = showing("0123456789abcde\r\n$ x\b")
    terminal.resize(4, 4)
    assert texts(terminal) == ["4567", "89ab", "cde", "$ x"]
    assert terminal.cursor_state()[:2] == (2, 3)
    terminal.resize(20, 4)
    assert texts(terminal) == ["0123456789abcde", "$ x", "", ""]
    assert terminal.cursor_state()[:2] == (2, 1)


def test_height_is_traded_with_blank_rows_and_then_with_history():
    terminal = showing("a\r\nb")
    terminal.resize(10, 2)
    assert (texts(terminal), terminal.history_rows) == (["a", "b"], 0)
    terminal.resize(10, 1)
    assert (texts(terminal), terminal.history_rows) == (["b"], 1)
    terminal.resize(10, 3)
    assert (texts(terminal), terminal.history_rows) == (["a", "b", ""], 0)


def test_the_primary_screen_reflows_behind_the_alternate_one():
    terminal = showing("0123456789\r\n$ \x1b[?1049h\x1b[Habcdefgh")
    terminal.resize(5, 4)
    assert texts(terminal)[:2] == ["abcde", ""]
    terminal.feed(b"\x1b[?1049lx")
    assert texts(terminal) == ["01234", "56789", "$ x", ""]


def test_half_a_frame_is_never_shown():
    terminal = showing("\x1b[?2026hone\x1b[?2026l\x1b[?2026h\r\x1b[Ktw")
    assert (texts(terminal)[0], terminal.synchronized, terminal.torn) == ("one", True, False)
    terminal.feed(b"o\x1b[?20")
    terminal.feed(b"26l\x1b[?2026h\rthree")
    assert texts(terminal)[0] == "two"
    terminal.end_synchronized()
    assert (texts(terminal)[0], terminal.synchronized) == ("three", False)


def test_a_query_inside_a_frame_is_answered_at_once():
    terminal = showing("\x1b[?2026hab\x1b[6n")
    assert (terminal.take_replies(), terminal.torn) == (b"\x1b[1;3R", True)


@pytest.mark.parametrize("cut", range(9))
def test_the_end_of_a_frame_is_counted_once_wherever_a_read_cuts_it(cut):
    terminal, end = showing("\x1b[?2026hone"), b"\x1b[?2026l"
    for piece in (end[:cut], end[cut:] + b"\x1b[?2026h", b"two"):
        terminal.feed(piece)
    assert (terminal.synchronized, terminal.frames_ended) == (True, 1)
