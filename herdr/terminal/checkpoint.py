"""A device's state as plain data, and back. History's full blocks are named, not copied."""

from itertools import groupby
from typing import Any

from pyte.screens import Margins

from herdr.terminal.device import Device
from herdr.terminal.row import Row
from herdr.terminal.screen import CHARSETS, SavedCursor

_AS_THEY_ARE = (
    "charset",
    "cursor_shape",
    "keep_history_on_3j",
    "keyboard_stacks",
    "modify_other_keys",
    "mouse_encoding",
    "mouse_tracking",
    "progress",
    "status_reports",
    "title",
    "titles",
    "wipes",
)
_CHARSET_CODES = {table: code for code, table in CHARSETS.items()}


def _save_row(row: Row, bare: bool) -> list[Any]:
    if bare:
        cells = "\0".join([cell[:1] for cell in row.cells])
        return [cells, [("0", len(row.cells))], "0", False, row.wrapped]
    pens = [(f"{pen:x}", len(list(group))) for pen, group in groupby(row.pens)]
    painted = row.painted and row.fill != 0
    return ["\0".join(row.cells), pens, f"{row.fill:x}", painted, row.wrapped]


def _load_row(saved: list[Any]) -> Row:
    cells, pens, fill, painted, wrapped = saved
    row = Row(int(fill, 16), painted)
    row.wrapped = wrapped
    row.cells = cells.split("\0") if cells else []
    for pen, count in pens:
        row.pens += [int(pen, 16)] * count
    return row


def save(device: Device, bare: bool) -> dict[str, Any]:
    """With `bare`, cells lose their looks and marks, which bounds the size."""
    return {
        **{name: getattr(device, name) for name in _AS_THEY_ARE},
        "cursor": (device.cursor.x, device.cursor.y),
        "pen": f"{device.pen:x}",
        "margins": device.margins and tuple(device.margins),
        "mode": sorted(device.mode),
        "tabstops": sorted(device.tabstops),
        "charsets": _CHARSET_CODES[device.g0_charset] + _CHARSET_CODES[device.g1_charset],
        "saved": [
            (x, y, f"{pen:x}", origin, charset, _CHARSET_CODES[g0], _CHARSET_CODES[g1])
            for x, y, pen, origin, charset, g0, g1 in device.saved
        ],
        "wiped_at": list(device.wiped_at),
        "grid": [_save_row(row, bare) for row in device.grid],
        "primary": [_save_row(row, bare) for row in device.primary or ()],
        "history": device.history.save(),
        "frames": 0,  # Needed by 0.9.0, which takes over again if a handoff fails.
    }


def load(device: Device, saved: dict[str, Any]) -> None:
    for name in _AS_THEY_ARE:
        setattr(device, name, saved[name])
    device.cursor.x, device.cursor.y = saved["cursor"]
    device.pen = int(saved["pen"], 16)
    device.margins = saved["margins"] and Margins(*saved["margins"])
    device.mode = set(saved["mode"])
    device.tabstops = set(saved["tabstops"])
    device.g0_charset, device.g1_charset = (CHARSETS[code] for code in saved["charsets"])
    device.saved = [
        SavedCursor(x, y, int(pen, 16), origin, charset, CHARSETS[g0], CHARSETS[g1])
        for x, y, pen, origin, charset, g0, g1 in saved["saved"]
    ]
    device.wiped_at.clear()
    device.wiped_at.extend(map(tuple, saved["wiped_at"]))
    device.grid = [_load_row(row) for row in saved["grid"]]
    device.primary = [_load_row(row) for row in saved["primary"]] or None
    device.history.load(saved["history"])
