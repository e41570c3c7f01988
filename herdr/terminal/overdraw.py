"""Leaving out what later output draws over: frames that are erased, and a progress bar's steps."""

import re

from herdr.terminal import markup
from herdr.terminal.markup import NEWLINE
from herdr.terminal.pen import SGR_PARAMETERS

SEQUENCE = rf"\[(?:{SGR_PARAMETERS}m|2?K|1A|G|\?25[hl])".encode()
"""What may follow an ESC in a redraw."""

_OTHER_SEQUENCE = re.compile(rb"\x1b(?!%b)" % SEQUENCE)
_HARMLESS = b"\r\n\x1b" + bytes(range(0x20, 0x7F)) + bytes(range(0x80, 0x100))
_COLOUR = re.compile(rf"\x1b\[{SGR_PARAMETERS}m".encode())
# Each leaves the cursor at the start of the top row of those that it has blanked.
_ERASER = re.compile(rb"(\x1b\[2K(?:(?:\x1b\[1A\x1b\[2K)*+\x1b\[G|\r))")
_UP, _ERASE_REST = b"\x1b[1A", b"\x1b[K"
_STEPS = re.compile(rb"\r((?:[ -~]++(?:\x1b\[K)?\r){2,}+)")


def is_redraw(data: bytes) -> bool:
    return not (_OTHER_SEQUENCE.search(data) or data.translate(None, _HARMLESS))


def thinned(redraws: bytes, cols: int, rows: int) -> bytes:
    """Less output with the same effect, on a screen without margins."""
    redraws = _without_erased_frames(redraws.replace(b"\r\x1b[2K", b"\x1b[2K\r"), cols, rows)
    return _STEPS.sub(lambda steps: b"\r" + _uncovered(steps[1], cols), redraws)


def _without_erased_frames(redraws: bytes, cols: int, rows: int) -> bytes:
    """Erased lines leave only their colours behind, and the room that they scrolled in."""
    parts = _ERASER.split(redraws)
    if len(parts) < 5:
        return redraws
    # What stays of a frame, and the lines of all the frames that are then erased in its place.
    groups: list[tuple[bytes, list[bytes], bytes]] = []
    for frame, eraser in zip(parts[2::2], parts[3::2], strict=False):
        height, lines = eraser.count(_UP) + 1, frame.split(NEWLINE)
        if len(lines) == height and groups and groups[-1][1] and groups[-1][2] == eraser:
            groups[-1][1].extend(lines)
        elif height <= min(rows, len(lines)):
            groups.append((NEWLINE.join([*lines[:-height], b""]), lines[-height:], eraser))
        else:
            groups.append((frame, [], eraser))
    kept = parts[:2]
    for staying, erased, eraser in groups:
        # Of equal lines or colours only the last has any say in the pen.
        distinct = NEWLINE.join(reversed(dict.fromkeys(reversed(erased))))
        if not _takes_a_row_each(distinct, cols):
            return redraws
        colours = reversed(dict.fromkeys(reversed(_COLOUR.findall(distinct))))
        kept += staying, *colours, NEWLINE * eraser.count(_UP) if erased else b"", eraser
    return b"".join([*kept, parts[-1]])


def _takes_a_row_each(lines: bytes, cols: int) -> bool:
    text = _COLOUR.sub(b"\x1b[m", lines) + NEWLINE
    count = text.count(NEWLINE)
    return text.count(b"\x1b") == text.count(b"\x1b[m") and text.count(
        b"\r"
    ) == count == text.count(b"\n") == markup.count_rows(text, cols)


def _uncovered(steps: bytes, cols: int) -> bytes:
    """The steps of which something still shows. Each starts at the left edge and ends in CR."""
    texts = steps.split(b"\r")[:-1]
    if max(map(len, texts)) > cols:
        return steps
    kept, covered = [], 0
    for text in reversed(texts):
        if text.endswith(_ERASE_REST):
            kept.append(text)
            break
        if len(text) > covered:
            kept.append(text)
            covered = len(text)
    return b"\r".join(reversed(kept)) + b"\r"
