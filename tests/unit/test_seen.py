"""What counts as a changed dialog, on recordings of real agents."""

import pytest

from herdr.model import Pane
from herdr.model.agent_state import Agent
from herdr.terminal.emulator import Terminal
from herdr.terminal.keys import parse_key
from herdr.views.screen import PaneScreen
from tests.recordings import Recording

ENTER, ESC = [parse_key("enter")], [parse_key("esc")]


def look(terminal, **agent):
    return PaneScreen(Pane("w1:p1", "t1", 1, "w1:t1", "/", agent=Agent(**agent)), terminal)


@pytest.mark.parametrize("kind", ["claude", "codex", "gemini", "opencode"])
def test_animation_is_no_change_but_moving_the_selection_is(kind):
    recording = Recording(f"{kind}-approve")
    labels = ["", ", still waiting", ", second choice"]
    shown, waiting, moved = (recording.index_of(f"blocked: command approval{x}") for x in labels)
    terminal = Terminal(*recording.size)
    screen = look(terminal, label=kind, state="blocked")
    terminal.feed(recording.output(0, shown))
    seen = screen.describe(None, ()).seen
    for index in range(shown, waiting):
        terminal.feed(recording.output(index, index + 1))
        assert screen.still_holds(seen, "", ENTER)
    assert not look(terminal, label=kind, state_change_seq=2).still_holds(seen, "", ENTER)
    terminal.feed(recording.output(waiting, moved))
    assert not screen.still_holds(seen, "", ENTER)
    assert not screen.still_holds(seen, "", ESC)


def test_a_bullet_that_moves_to_another_choice_is_a_change_without_colour_too():
    terminal = Terminal(20, 3)
    screen = look(terminal, label="gemini", state="blocked")
    terminal.feed("● 1. Allow once\r\n  2. Allow always".encode())
    seen = screen.describe(None, ()).seen
    terminal.feed("\x1b[H \r\n●".encode())
    assert not screen.still_holds(seen, "", ENTER)


def test_output_stops_neither_an_interrupt_nor_a_plain_panes_keys():
    terminal = Terminal(20, 3)
    working, plain = look(terminal, label="pi", state="working"), look(terminal)
    seen, plain_seen = working.describe(None, ()).seen, plain.describe(None, ()).seen
    terminal.feed(b"more")
    assert working.still_holds(seen, "", ESC)
    assert not working.still_holds(seen, "", ENTER)
    assert plain.still_holds(plain_seen, "ls", ENTER)
    assert not working.still_holds(plain_seen, "", ESC)


def test_runs_keep_their_columns_and_known_rows_are_left_out():
    terminal = Terminal(20, 2)
    terminal.feed("\x1b[1;31mab界界──é\x1b[m\r\nnext".encode())
    screen = look(terminal).describe(None, ())
    assert screen.rows[0].runs == [(0, "ab", 2), (0, "界界", 4), (0, "──", 2), (0, "é", 1)]
    assert (screen.looks[0].foreground, screen.looks[0].attributes) == (1, ["bold"])
    again = look(terminal).describe(None, {screen.rows[0].digest})
    assert [row.runs for row in again.rows] == [None, [(0, "next", 4)]]
