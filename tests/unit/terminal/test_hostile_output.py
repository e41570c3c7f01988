"""No stream may raise, hang, or make the terminal's state grow."""

import random

import msgpack
import pytest

from herdr.terminal import overdraw
from herdr.terminal.emulator import Terminal
from herdr.terminal.style import decode, to_ansi
from tests.unit.terminal.support import showing, texts

STREAMS = {
    "huge counts": (b"", b"".join(b"x\x1b[999999999%c" % c for c in b"@ABCDILMPSTXZb") * 8),
    "endless OSC": (b"\x1b]52;c;", b"A" * 65536),
    "endless DCS": (b"\x1bP+q", b"41;" * 22000),
    "endless APC": (b"\x1b_", b"A" * 65536),
    "endless CSI": (b"\x1b[", b"1;" * 32768),
    "endless intermediates": (b"\x1b", b" " * 65536),
    "endless frame": (b"\x1b[?2026h", b"\r" + b"x" * 16384),
    "a line with no end": (b"", b"x" * 16384),
    "piles of marks": (b"a", "\u0301".encode() * 4096),
    "saves and pushes": (b"", b"\x1b7\x1b[>1u\x1b[22t" * 50),
    "unread answers and notices": (b"", b"\x1b[>q\a\x1b]2;a\a\x1b]2;b\a" * 50),
    "random binary": (b"", random.Random(1).randbytes(4096)),
}


@pytest.mark.parametrize("name", STREAMS)
def test_state_stays_small_and_the_terminal_recovers(name):
    opening, chunk = STREAMS[name]
    terminal = Terminal(40, 10, history_limit=50_000)
    terminal.feed(opening)
    for _ in range(80):
        terminal.feed(chunk)
    terminal.end_synchronized()
    assert len(msgpack.packb(terminal.save())) < 30_000
    assert len(terminal.take_notices()) <= 64
    terminal.feed(b"\x18\x1bcok")
    assert texts(terminal)[0] == "ok"


def test_unread_answers_are_bounded():
    assert len(showing("\x1b[>q" * 30_000).take_replies()) < 300_000


def test_output_cannot_smuggle_a_sequence_to_the_outer_terminal():
    terminal = showing("\x1b]8;;http://a/\x9b2J\x9c\x05 é\ax\x9d52;c;\x90\x1b]8;;\a", 20)
    shown = to_ansi(terminal.viewport()[0])
    assert shown == "\x1b]8;;http://a/2J%20%C3%A9\x1b\\x52;c;\x1b]8;;\x1b\\"


def test_a_log_that_was_stored_unemulated_is_as_safe_to_print():
    terminal = showing("\x1b[31ma\x9b2J\u2028\r\n" + "b\r\n" * 50, rows=3)
    terminal.feed(("\x1b[32mc\x9b2J\x85\r\n" + "d\r\n" * 50).encode())
    lines = terminal.ansi_lines_since()
    assert "".join(lines).replace("\x1b", "").isprintable()
    assert lines[52] == "\x1b[0;32md\x1b[0m"


def test_a_frame_of_costly_sequences_is_not_saved_up():
    terminal = showing("\x1b[?2026h")
    for _ in range(3):
        terminal.feed(b"\x1b#8" * 1000)
    assert terminal.torn


def test_a_climb_that_erases_no_frame_is_searched_once():
    # Searched again from each of its rows, this would take an hour.
    climb = b"\x1b[2K\x1b[1A" * 600_000
    assert overdraw.thinned(climb, 80, 24) == climb


def test_one_long_link_cannot_swell_a_frame():
    link = "\x1b]8;;http://a/" + "b" * 4000 + "\a"
    terminal = showing(link + "\x1b[1mx\x1b[22my" * 80 + "z", 160)
    first, second, *_ = terminal.viewport()
    assert first == (("1", "x"), ("", "y")) * 80
    assert decode(second[0][0]).link == link[5:-1]
