"""What each control and escape sequence does, as a ready operation."""

import re
from collections.abc import Callable
from typing import Any

import pyte

from herdr.terminal.device import Device
from herdr.terminal.memo import Memo
from herdr.terminal.pen import EFFECTS, MAX_PARAMETERS_LENGTH, SGR_PARAMETERS

MAX_STRING = 2 * 1024 * 1024
"""Of an OSC or DCS. A clipboard write is the only one that is ever long."""
MAX_SEQUENCE = MAX_PARAMETERS_LENGTH + len("\x1b[m")
MAX_NUMBER = 65535

# The commonest operations have a kind of their own, which the parser runs without a call.
SGR, MOVE, NEW_LINE, ERASE_LINE, UP, DOWN, RIGHT, COLUMN, CALL = range(9)
Operation = tuple[int, Any, Any]
"""(SGR, keep, add), (MOVE, y, x), (UP, DOWN or RIGHT, count, _), (COLUMN, x, _),
(ERASE_LINE, how, _) or (CALL, function of the device, further arguments)."""

# Output is cut into steps: colours, any one control or sequence, colours, text. Each part may be
# empty. A match costs more than a group does, and most of what programs draw has this shape.
STEP = re.compile(
    rf"""
    (\x1b\[{SGR_PARAMETERS}m|)
    ( \x1b\[ [\x00-\x17\x19\x1c-?]*+ [@-~]?
    | \r\n
    | \x1b\] [^\x07\x18\x1a\x1b]*+ (?:\x07|\x1b\\|\x1b\Z)?
    | \x1b[PX^_] [^\x18\x1a\x1b]*+ (?:\x1b\\|\x1b\Z)?
    | \x1b [\ -/]*+ [0-~]?
    | [\x00-\x1f]
    |)
    (\x1b\[{SGR_PARAMETERS}m|)
    ([\ -\U0010ffff]*+)
    """,
    re.VERBOSE,
)
Step = tuple[str, str, str, str]
_CSI = re.compile(r"\x1b\[([<-?]?)([0-9;:]*)([ -/]*[@-~])")
_CONTROL = re.compile(r"[\x00-\x1a\x1c-\x1f]")

# Each table starts from pyte's, and maps a sequence's name to a method of the device.
_CONTROLS = pyte.Stream.basic
_ESCAPES = {**pyte.Stream.escape, "E": "next_line", "#8": "alignment_display"}
_DIRECTIONS = {"A": UP, "B": DOWN, "C": RIGHT}
_CSIS: dict[str, tuple[str, int]] = {
    **{final: (name, 1) for final, name in pyte.Stream.csi.items() if final not in "hlm"},
    "H": ("cursor_position", 2),
    "f": ("cursor_position", 2),
    "r": ("set_margins", 2),
    "`": ("cursor_to_column", 1),
    "I": ("tab_forward", 1),
    "Z": ("tab_back", 1),
    "S": ("scroll_up", 1),
    "T": ("scroll_down", 1),
    "b": ("repeat", 1),
    "s": ("save_cursor", 0),
    "u": ("restore_cursor", 0),
    "t": ("window_operation", 2),
    " q": ("set_cursor_shape", 1),
    "!p": ("soft_reset", 0),
    "$p": ("report_mode", 1),
    "?$p": ("report_private_mode", 1),
    "?J": ("erase_in_display", 1),
    "?K": ("erase_in_line", 1),
    "?n": ("report_private_status", 1),
    "?m": ("report_key_modifiers", 1),
    "?u": ("report_keyboard", 0),
    ">c": ("report_secondary_attributes", 1),
    ">m": ("set_key_modifiers", 2),
    ">n": ("disable_key_modifiers", 1),
    ">q": ("report_version", 0),
    ">u": ("push_keyboard", 1),
    "<u": ("pop_keyboard", 1),
    "=u": ("set_keyboard", 2),
}
"""name: (method, how many parameters it takes)"""


def _call(method: str, *arguments: object) -> Operation:
    return CALL, getattr(Device, method), arguments


_NOTHING = _call("debug")


def perform(device: Device, operation: Operation) -> None:
    kind, first, second = operation
    if kind == CALL:
        first(device, *second)
    elif kind == SGR:
        device.pen = device.pen & first | second
    elif kind == MOVE:
        device.cursor_position(first + 1, second + 1)
    else:
        _GENERAL[kind](device, first)


_GENERAL: dict[int, Callable[[Device, int], None]] = {
    NEW_LINE: lambda device, _: device.next_line(),
    ERASE_LINE: Device.erase_in_line,
    UP: Device.cursor_up,
    DOWN: Device.cursor_down,
    RIGHT: Device.cursor_forward,
    COLUMN: lambda device, x: device.cursor_to_column(x + 1),
}


def _perform_each(device: Device, *tokens: str) -> None:
    for token in tokens:
        perform(device, OPERATIONS[token])


def _csi(token: str) -> Operation:
    if not (match := _CSI.fullmatch(token)):
        # A control inside a sequence acts at once, and the sequence goes on.
        controls = _CONTROL.findall(token)
        return (CALL, _perform_each, (*controls, _CONTROL.sub("", token))) if controls else _NOTHING
    prefix, parameters, final = match.groups()
    name = prefix + final
    if name == "m":
        return SGR, *EFFECTS[parameters]
    if ":" in parameters:
        return _NOTHING
    numbers = [min(int(number or 0), MAX_NUMBER) for number in parameters.split(";")]
    first, second = [*numbers, 0][:2]
    if name in ("H", "f"):
        return MOVE, (first or 1) - 1, (second or 1) - 1
    if name in _DIRECTIONS:
        return _DIRECTIONS[name], first or 1, None
    if name == "G":
        return COLUMN, (first or 1) - 1, None
    if name == "K" and first in (0, 2):
        return ERASE_LINE, first, None
    if name in ("h", "l", "?h", "?l"):
        return _call("switch_private_modes" if prefix else "switch_modes", final == "h", *numbers)
    if name in _CSIS:
        method, count = _CSIS[name]
        return _call(method, *numbers[:count])
    return _NOTHING


def _string(token: str) -> Operation:
    terminator = "\x07" if token.endswith("\x07") else "\x1b\\"
    if len(token) > MAX_STRING or not token.endswith(terminator):
        return _NOTHING
    body = token[2 : -len(terminator)]
    if token[1] == "]":
        return _call("system_command", body, terminator)
    return _call("device_control", body) if terminator != "\x07" else _NOTHING


def _compile(token: str) -> Operation:
    if token == "\r\n":
        return NEW_LINE, None, None
    if token == "\r":
        return COLUMN, 0, None
    if token in _CONTROLS:
        return _call(_CONTROLS[token])
    name = token[1:]
    if name.startswith(("]", "P")):
        return _string(token)
    if len(token) > MAX_SEQUENCE:
        return _NOTHING
    if name.startswith("["):
        return _csi(token)
    if name in _ESCAPES:
        return _call(_ESCAPES[name])
    if name in ("=", ">"):
        return _call("switch_private_modes", name == "=", 66)
    if len(name) == 2 and name[0] in "()" and name[1] >= "0":
        return _call("define_charset", name[1], name[0])
    return _NOTHING


def _weight(token: str) -> int:
    """Titles, links and clipboard writes seldom repeat, and would fill the table hour by hour."""
    return 0 if token.startswith(("\x1b]", "\x1bP")) else 64 + len(token)


OPERATIONS = Memo(_compile, 1 << 20, _weight)
COLOURS = Memo[str, tuple[int, int]](lambda token: EFFECTS[token[2:-1]], 2048)
"""An SGR sequence to (keep, add)."""


def is_unfinished(token: str) -> bool:
    """Whether more output could still become part of `token`."""
    if token[0] != "\x1b" or len(token) == 1:
        return token == "\x1b"
    if token[1] == "[":
        return len(token) == 2 or not "@" <= token[-1] <= "~"
    if token[1] in "]PX^_":
        return not token.endswith(("\x1b\\", "\x07") if token[1] == "]" else "\x1b\\")
    return token[-1] < "0"
