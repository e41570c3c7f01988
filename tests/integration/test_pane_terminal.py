"""Programs in a pane, from their PTY to the glass."""

import contextlib
import os
import re
import shlex
import sys

import pytest

from tests.integration.glass import ESC, QUIET, Glass
from tests.integration.harness import wait_until
from tests.programs import need

# Prints its argument in raw mode, then shows what it reads up to a full stop.
ASKER = """
import os, sys, termios, tty
cooked = termios.tcgetattr(0)
tty.setraw(0)
os.write(1, sys.argv[1].encode().decode("unicode_escape").encode() + b"asked\\r\\n")
heard = b""
while not heard.endswith((b".", b"c")):
    heard += os.read(0, 99)
termios.tcsetattr(0, termios.TCSANOW, cooked)
print("\\x1b[<uheard", heard.replace(b"\\x1b", b"^").decode())
"""


def asking(session, output):
    script = session.home / "ask.py"
    script.write_text(ASKER)
    return shlex.join([sys.executable, str(script), output])


@pytest.fixture
def glass(stopped_session):
    stopped_session.configure(QUIET)
    with contextlib.closing(Glass(need("tmux"), stopped_session.start())) as glass:
        glass.session.wait_for(
            wait_until(lambda: glass.session.snapshot()["panes"])[0]["pane_id"], "."
        )
        glass.sees("spaces")
        yield glass


def test_queries_are_answered_in_order_with_no_client(shared_session):
    pane = shared_session.new_pane()
    shared_session.run(pane, asking(shared_session, r"\33[3;4H\33[6n\33[?u\33[5n\33[c"))
    assert shared_session.wait_for(pane, "heard .*c").endswith("heard ^[3;4R^[?0u^[0n^[?62;22c")


def test_a_frame_that_is_never_closed_is_shown_in_the_end(shared_session):
    pane = shared_session.new_pane()
    shared_session.run(pane, r"printf '\033[?2026hhalf a %s\n' frame; cat")
    assert shared_session.wait_for(pane, "^half") == "half a frame"


def test_a_hostile_flood_stalls_no_other_pane(shared_session):
    flooded, other = shared_session.new_pane(), shared_session.new_pane()
    shared_session.run(flooded, r"""yes "$(printf '\033#8\033[99S')" """)
    shared_session.wait_for(flooded, "EEEE")
    assert (
        shared_session.call("pane.exec", pane_id=other, command="echo fine")["output"] == "fine\n"
    )
    shared_session.call("pane.close", pane_id=flooded)


def test_keys_reach_a_program_and_stop_a_flood(glass):
    glass.type(asking(glass.session, r"\33[>1u") + "\r").sees("asked")
    glass.type("\x1b[13;2u.").sees("heard ^[13;2u")
    glass.type("yes $((6 * 7))flood\r").sees("42flood")
    glass.type("\x03").type("echo $((6 * 7))calm\r").sees("42calm")


def test_vim_and_htop_are_usable(glass):
    path = glass.session.home / "notes"
    path.write_text("".join(f"line {number}\n" for number in range(1, 200)))
    glass.type(f"LC_ALL=C.UTF-8 {need('vim')} -u NONE -N -n {path}\r").sees("line 1")
    glass.type(f"Go漢字 end{ESC}").sees("line 199", "漢字 end")
    glass.type(":set mouse=a ttymouse=sgr\r:echo 6*7 'ready'\r").sees("42 ready")
    glass.click("line 190").type("dd").lacks("line 190")
    glass.resize(80, 20).type(":wq\r").lacks("line 191")
    wait_until(lambda: path.read_text(encoding="utf-8").endswith("line 199\n漢字 end\n"))
    assert "line 189\nline 191" in path.read_text(encoding="utf-8")

    glass.resize(130, 30).type(f"{need('htop')}\r").sees("PID", "F10Quit")
    assert re.search(r"\x1b\[[0-9;]*42m", glass.styled())
    glass.type("\x1bOQ").sees("Categories")
    glass.type("\x1b[21~").lacks("Categories")
    glass.type("q").lacks("F10Quit")


TRICKLE = """
import itertools, os, sys, time
for count in itertools.count():
    print(f"frame {count}", flush=True)
    os.symlink(str(count), f"{sys.argv[1]}.new")
    os.replace(f"{sys.argv[1]}.new", sys.argv[1])
    time.sleep(0.02)
"""


def test_a_read_of_one_among_many_trickling_panes_has_all_that_it_printed(session, tmp_path):
    (tmp_path / "trickle.py").write_text(TRICKLE)
    counters = {session.new_pane(): tmp_path / str(number) for number in range(6)}
    for pane, counter in counters.items():
        session.run(pane, f"{sys.executable} -S {tmp_path / 'trickle.py'} {counter}")

    def printed(counter):
        return int(os.readlink(counter)) if counter.is_symlink() else 0

    # By then the panes have been left alone for long enough to share a tick.
    wait_until(lambda: min(map(printed, counters.values())) > 125)
    for pane, counter in counters.items():
        assert f"frame {printed(counter)}" in session.read(pane, lines=100_000)
        session.call("pane.close", pane_id=pane)
