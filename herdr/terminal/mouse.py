"""Mouse events, and the reports that a program gets for them."""

from typing import Literal

from msgspec import Struct

from herdr.terminal.keys import ALT, CTRL, SHIFT
from herdr.terminal.modes import Modes

MouseAction = Literal["press", "release", "drag", "move"]
MouseButton = Literal[
    "left",
    "middle",
    "right",
    "none",
    "wheel_up",
    "wheel_down",
    "wheel_left",
    "wheel_right",
    "back",
    "forward",
]

_BUTTON_CODES: dict[MouseButton, int] = {
    "left": 0,
    "middle": 1,
    "right": 2,
    "none": 3,
    "wheel_up": 64,
    "wheel_down": 65,
    "wheel_left": 66,
    "wheel_right": 67,
    "back": 128,
    "forward": 129,
}
_BUTTONS = {code: button for button, code in _BUTTON_CODES.items()}
_MODIFIER_CODES = {SHIFT: 4, ALT: 8, CTRL: 16}
_MOTION = 32
_REPORTED: dict[int, tuple[MouseAction, ...]] = {
    9: ("press",),
    1000: ("press", "release"),
    1002: ("press", "release", "drag"),
    1003: ("press", "release", "drag", "move"),
}


class Mouse(Struct, frozen=True, tag="mouse", omit_defaults=True):
    """A mouse event at a zero-based cell. A wheel notch is a press of a wheel button."""

    action: MouseAction
    button: MouseButton
    col: int
    row: int
    modifiers: int = 0

    @property
    def is_wheel(self) -> bool:
        return self.button.startswith("wheel")


def decode_mouse(code: int, x: int, y: int, released: bool) -> Mouse | None:
    """The event that a report's button code and one-based position stand for."""
    button = _BUTTONS.get(code & 0b11000011)
    if button is None:
        return None
    action: MouseAction
    if code & _MOTION:
        action = "move" if button == "none" else "drag"
    else:
        action = "release" if released or button == "none" else "press"
    modifiers = sum(bit for bit, mask in _MODIFIER_CODES.items() if code & mask)
    return Mouse(action, button, max(x - 1, 0), max(y - 1, 0), modifiers)


def encode_mouse(mouse: Mouse, modes: Modes, cell_size: tuple[int, int] = (1, 1)) -> bytes:
    """The report for a pane-relative event; empty if the program did not ask for it.

    `cell_size` is in pixels. Pixel reports (mode 1016) point at the middle of the cell.
    """
    released = mouse.action == "release"
    if mouse.action not in _REPORTED.get(modes.mouse_tracking, ()) or (released and mouse.is_wheel):
        return b""
    sgr = modes.mouse_encoding in (1006, 1016)
    anonymous = mouse.action == "move" or (released and not sgr)
    code = _BUTTON_CODES["none" if anonymous else mouse.button]
    if mouse.action in ("drag", "move"):
        code |= _MOTION
    if modes.mouse_tracking != 9:
        code |= sum(mask for bit, mask in _MODIFIER_CODES.items() if mouse.modifiers & bit)
    width, height = cell_size if modes.mouse_encoding == 1016 else (1, 1)
    x = max(mouse.col, 0) * width + width // 2 + 1
    y = max(mouse.row, 0) * height + height // 2 + 1
    if sgr:
        return f"\x1b[<{code};{x};{y}{'m' if released else 'M'}".encode()
    limit, encoding = (2015, "utf-8") if modes.mouse_encoding == 1005 else (223, "latin-1")
    if max(x, y) > limit:
        return b""
    return b"\x1b[M" + "".join(chr(32 + value) for value in (code, x, y)).encode(encoding)
