"""Real agents and programs, against screens that another emulator rendered."""

import pytest

from herdr.terminal.emulator import Terminal
from herdr.terminal.style import to_text
from tests.recordings import NAMES, Recording


@pytest.mark.parametrize("name", NAMES)
def test_every_checkpoint_matches(name):
    recording = Recording(name)
    markers = {marker["event"]: marker for marker in recording.markers}
    terminal = Terminal(*recording.size)
    for index, (_, code, data) in enumerate(recording.events):
        if code == "o":
            terminal.feed(data.encode())
        elif expected := markers.pop(index, None):
            _, row, visible, _ = terminal.cursor_state()
            cursor = {"row": row, "col": terminal.device.cursor.x, "visible": visible}
            assert [to_text(line).rstrip(" ") for line in terminal.viewport()] == expected["rows"]
            assert cursor == expected["cursor"]
            assert terminal.title == expected["title"]
            assert terminal.alternate == expected["alt_screen"]
            assert terminal.modes.bracketed_paste == expected["bracketed_paste"]
    assert not markers
