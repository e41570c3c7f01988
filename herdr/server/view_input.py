"""What a person's key, click or paste does to a pane."""

from herdr.actors.pane import PaneActor
from herdr.actors.runtime import Runtime
from herdr.protocol.stream import Verbatim
from herdr.terminal.keys import Key, Paste, encode_key, encode_paste
from herdr.terminal.mouse import Mouse, encode_mouse

WHEEL_DIRECTIONS = {"wheel_up": 1, "wheel_down": -1}


def deliver(runtime: Runtime, pane: PaneActor, event: Key | Mouse | Paste | Verbatim) -> None:
    modes = pane.screen.terminal.modes
    runtime.traffic.note_key(pane.output.pace)
    match event:
        case Mouse():
            _mouse(runtime, pane, event)
            return
        case Key():
            data = encode_key(event, modes)
        case Paste(text):
            data = encode_paste(text, modes)
        case Verbatim(data):
            pass
    pane.type(data)
    if not isinstance(event, Key) or (event.kind != "release" and not event.is_modifier):
        pane.screen.scroll_to(0)


def _mouse(runtime: Runtime, pane: PaneActor, mouse: Mouse) -> None:
    terminal = pane.screen.terminal
    if terminal.modes.mouse_tracking:
        pane.input.put(encode_mouse(mouse, terminal.modes, runtime.host.cell_size))
    elif mouse.action == "press" and (direction := WHEEL_DIRECTIONS.get(mouse.button)):
        rows = runtime.config.ui.mouse_scroll_lines
        if not terminal.alternate:
            pane.screen.scroll_to(pane.screen.offset + direction * rows)
        elif terminal.modes.alternate_scroll:
            arrow = Key("up" if direction > 0 else "down")
            pane.input.put(encode_key(arrow, terminal.modes) * min(rows, terminal.rows))
