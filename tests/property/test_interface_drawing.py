"""What the painter writes, read back by the emulator, is what the widgets drew."""

import subprocess
import sys

from hypothesis import given, settings
from hypothesis import strategies as st

from herdr.config.settings import Config
from herdr.config.themes import resolve_theme
from herdr.terminal import style
from herdr.terminal.cells import cells_of
from herdr.terminal.emulator import Terminal
from herdr.views.tui import spans
from herdr.views.tui.painter import Cursor, Painter, Patch
from herdr.views.tui.widgets.basics import SpansCanvas, thumb

COLS, ROWS = 12, 4
CLUSTERS = ["a", " ", "漢", "🙂", "e\u0301", "⚠️", "👨‍👩‍👧", "─"]
STYLES = ["", "1", "31;44", "38;2;1;2;3", "4:3 https://a.test/"]

texts = st.lists(st.sampled_from(CLUSTERS), max_size=6).map("".join)
lines = st.lists(st.tuples(st.sampled_from(STYLES), texts), max_size=4)
rows = st.integers(0, ROWS - 1)


def cells(line):
    return [(look or "", cell) for look, text in line for cell in cells_of(text)]


@given(lines, st.integers(0, 14), st.integers(0, 14))
def test_a_cut_is_as_wide_as_asked_and_keeps_every_whole_character(line, start, count):
    whole = cells(line) + [("", " ")] * 30
    expected = whole[start : start + count]
    if count and not whole[start + count][1]:
        expected[-1] = (expected[-1][0], " ")
    if count and not expected[0][1]:
        expected[0] = (expected[0][0], " ")
    assert cells(spans.cut(line, start, start + count)) == expected


@given(st.text(max_size=30), st.text(max_size=30), st.integers(0, 40))
def test_any_label_fills_its_row_exactly_and_holds_no_control(left, right, cols):
    row = spans.spread([(None, left)], [(None, right)], cols)
    assert spans.total_width(row) == cols
    assert not any(c < " " or "\x7f" <= c <= "\x9f" for _, text in row for c in text)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.booleans(), rows, lines), max_size=8))
def test_patches_and_paints_in_any_order_leave_the_right_screen(steps):
    terminal = Terminal(COLS + 2, ROWS)
    terminal.feed(b"\x1b[?7l")
    painter = Painter(lambda text: terminal.feed(text.encode()), resolve_theme(Config()), True)
    pane = [[] for _ in range(ROWS)]

    def bordered():
        return [[("", "│"), *spans.cut(line, 0, COLS), ("", "│")] for line in pane]

    painter.paint(SpansCanvas(bordered(), COLS + 2), Cursor(0, 0))
    for patching, row, line in steps:
        pane[row] = spans.cut(line, 0, min(COLS, spans.total_width(line)))
        cursor = Cursor(3, row, 5)
        if not (patching and painter.patch([Patch(1, row, COLS, pane[row])], cursor)):
            painter.paint(SpansCanvas(bordered(), COLS + 2), cursor)
        for shown, drawn in zip(terminal.viewport(), bordered(), strict=True):
            assert [(style.decode(look), cell) for look, cell in cells(shown)] == [
                (style.decode(look), cell) for look, cell in cells(drawn)
            ]
        assert terminal.cursor_state() == (3, row, True, 5)


@given(st.integers(1, 60), st.integers(1, 10**6), st.data())
def test_a_thumb_stays_on_its_track_and_reaches_both_ends(track, hidden, data):
    above = data.draw(st.integers(0, hidden))
    bar = thumb(track, track, above, track + hidden)
    assert 0 <= bar.start < bar.stop <= track
    assert thumb(track, track, 0, track + hidden).start == 0
    assert thumb(track, track, hidden, track + hidden).stop == track


def test_starting_loads_little_of_urwid_and_the_rest_still_works():
    script = """
import sys
import herdr.views.tui.launch, urwid
from herdr.views.tui.dialogs import *
assert not {"asyncio", "urwid.vterm", "urwid.display.raw", "urwid.widget.table"} & set(sys.modules)
pile = urwid.Pile
assert urwid.Button("ok").render((6,)).text == [b"< ok >"] and urwid.Pile is pile
"""
    subprocess.run([sys.executable, "-c", script], check=True)
