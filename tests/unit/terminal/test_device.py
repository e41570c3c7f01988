import os

import pytest

from herdr import __version__
from herdr.terminal import notices
from herdr.terminal.modes import Modes
from tests.unit.terminal.support import showing

QUERIES = {
    "\x1b[c": "\x1b[?62;22c",
    "\x1b[>c": "\x1b[>1;0;0c",
    "\x1b[5n": "\x1b[0n",
    "\x1b[2;3H\x1b[6n": "\x1b[2;3R",
    "\x1b[?6n": "\x1b[?2;3R",
    "\x1b[?996n": "\x1b[?997;2n",
    "\x1b[>0q": f"\x1bP>|herdr {__version__}\x1b\\",
    "\x1b[?2026$p\x1b[?2027$p\x1b[?7$p": "\x1b[?2026;2$y\x1b[?2027;3$y\x1b[?7;1$y",
    "\x1b[?5555$p\x1b[4$p": "\x1b[?5555;0$y\x1b[4;2$y",
    "\x1b[14t\x1b[16t\x1b[18t": "\x1b[4;80;90t\x1b[6;20;9t\x1b[8;4;10t",
    "\x1b[>5u\x1b[?u": "\x1b[?5u",
    "\x1b[>4;2m\x1b[?4m": "\x1b[>4;2m",
    "\x1b]10;?\a": "\x1b]10;rgb:0101/0202/0303\a",
    "\x1b]11;?\x1b\\": "\x1b]11;rgb:ffff/ffff/ffff\x1b\\",
    "\x1b]4;1;?;21;?\a": "\x1b]4;1;rgb:0909/0909/0909\a\x1b]4;21;rgb:0000/0000/ffff\a",
    "\x1bP+q5463;524742;7878\x1b\\": "\x1bP1+r5463\x1b\\\x1bP1+r524742=38\x1b\\\x1bP0+r\x1b\\",
    "\x1b[4:3m\x1bP$qm\x1b\\": "\x1bP1$r0;4:3m\x1b\\",
    "\x1b]7501;?\a": "\x1b]7501;?\a",
    "\x1b]52;c;?\a\x1b]2;rm\a\x1b[21t": "",
}


@pytest.mark.parametrize("opening", ["", "\x1b[?2026h"])
def test_queries_are_answered_in_order(opening):
    host = notices.Host((1, 2, 3), (255, 255, 255), {1: (9, 9, 9)}, (9, 20), dark=False)
    terminal = showing("")
    terminal.set_host(host)
    terminal.feed("".join(QUERIES).encode())
    expected = "".join(QUERIES.values())
    assert terminal.take_replies().decode() == expected
    for query, answer in QUERIES.items():
        alone = showing(opening + query)
        assert bool(alone.take_replies()) == bool(answer), query


def test_a_change_of_scheme_is_reported_on_request():
    terminal = showing("\x1b[?2031h")
    terminal.set_host(notices.Host(dark=False))
    terminal.set_host(notices.Host(dark=False))
    assert terminal.take_replies() == b"\x1b[?997;2n"


def test_modes_follow_the_program_and_a_reset_clears_them():
    terminal = showing("\x1b[?1;1004;2004;1003;1016h\x1b[?1007l\x1b=\x1b[20h\x1b[>4;2m\x1b[>7u")
    assert terminal.modes == Modes(True, True, True, True, False, 1003, 1016, 7, 2, True)
    terminal.feed(b"\x1b[5 q\x1b[?25l")
    assert terminal.cursor_state() == (0, 0, False, 5)
    terminal.feed(b"\x1bc")
    assert (terminal.modes, terminal.cursor_state()) == (Modes(), (0, 0, True, 0))


def test_each_screen_has_its_own_keyboard_stack():
    terminal = showing("")
    for output, flags in [
        (b"\x1b[>1u\x1b[>3u", 3),
        (b"\x1b[=4;2u\x1b[=1;3u", 6),
        (b"\x1b[?1049h", 0),
        (b"\x1b[>8u\x1b[?1049l\x1b[<u", 1),
        (b"\x1b[<9u", 0),
    ]:
        terminal.feed(output)
        assert terminal.modes.kitty_flags == flags


def test_notices():
    terminal = showing(
        "\a\a\x1b]0;a\x9bb\x01\a\x1b]52;c;aMOp\a\x1b]9;4;1;50\a\x1b]9;hello\a\x1b]22;pointer\a"
        f"\x1b]7;file://{os.uname().nodename}/a%20b\a\x1b]7;file://elsewhere.invalid/c\a"
    )
    assert terminal.take_notices() == [
        notices.Bell(),
        notices.TitleChanged("ab"),
        notices.Clipboard("hé"),
        notices.Progress("4;1;50"),
        notices.Directory("/a b"),
    ]
    terminal.feed(b"\x1b[22t\x1b]2;vim\a\x1b[23t")
    assert (terminal.title, terminal.progress) == ("ab", "4;1;50")


def test_status_reports_form_a_tree():
    reports = ["state=idle", "state=working:id=a", "state=done:id=a/b", "state=done:id=ab"]
    terminal = showing("".join(f"\x1b]7501;{each}\a" for each in [*reports, "state=clear:id=a"]))
    assert terminal.status_reports == {"": reports[0], "ab": reports[3]}
    assert len(terminal.take_notices()) == 5
    terminal.feed(b"\x1b]7501;state=clear\a")
    assert terminal.status_reports == {}
