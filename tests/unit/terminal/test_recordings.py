"""Real agents and programs, against screens that another emulator rendered."""

import gzip
import json
from pathlib import Path

import pytest

from herdr.terminal.emulator import Terminal
from herdr.terminal.style import to_text

RECORDINGS = Path(__file__).parents[2] / "data" / "recordings"


@pytest.mark.parametrize("path", sorted(RECORDINGS.glob("*.cast*")), ids=lambda path: path.name)
def test_every_checkpoint_matches(path):
    raw = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    header, *events = map(json.loads, filter(None, raw.split(b"\n")))
    screens = json.loads((RECORDINGS / f"{path.name.split('.')[0]}.screens.json").read_bytes())
    markers = {marker["event"]: marker for marker in screens["markers"]}
    terminal = Terminal(header["width"], header["height"])
    for index, (_, code, data) in enumerate(events):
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
