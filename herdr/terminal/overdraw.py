"""Leaving out what later output draws over: frames that are erased, and a progress bar's steps."""

import re
from typing import NamedTuple

from herdr.terminal import markup
from herdr.terminal.markup import NEWLINE
from herdr.terminal.pen import SGR_PARAMETERS

SEQUENCE = rf"\[(?:{SGR_PARAMETERS}m|2?K|[0-9]{{0,3}}+[ABG]|\?(?:25|2026)[hl])".encode()
"""What may follow an ESC in a redraw."""

_OTHER_SEQUENCE = re.compile(rb"\x1b(?!%b)" % SEQUENCE)
_HARMLESS = b"\r\n\x1b" + bytes(range(0x20, 0x7F)) + bytes(range(0x80, 0x100))
_SETTING = re.compile(rf"(\x1b\[(?:{SGR_PARAMETERS}m|\?\d+[hl]))".encode())
# Each leaves the cursor at the start of the top row of those that it has blanked.
# The lookbehind keeps a climb that never ends so from being tried again at each of its rows.
_ERASER = re.compile(
    rb"(\x1b\[2K(?:(?<!\x1b\[2K\x1b\[1A\x1b\[2K)(?:\x1b\[1A\x1b\[2K)*+\x1b\[G|\r))"
)
# Between two frames the cursor may be parked in an input box, and is then brought back.
_SEAM = re.compile(rb"(?:\x1b\[([1-9]\d*)A)?(?:\x1b\[(?:\d*G|\?\d+[hl]))*+(?(1)\x1b\[\1B)")
_UP, _ERASE_REST = b"\x1b[1A", b"\x1b[K"
_STEPS = re.compile(rb"\r((?:[ -~]++(?:\x1b\[K)?\r){2,}+)")


class _Run(NamedTuple):
    """What stays of a frame, and the lines of all the frames that are then erased in its place."""

    staying: bytes
    erased: list[bytes]
    ending: bytes
    as_written: list[bytes]


def is_redraw(data: bytes) -> bool:
    return not (_OTHER_SEQUENCE.search(data) or data.translate(None, _HARMLESS))


def thinned(redraws: bytes, cols: int, rows: int) -> bytes:
    """Less output with the same effect, on a screen without margins."""
    redraws = _without_erased_frames(redraws.replace(b"\r\x1b[2K", b"\x1b[2K\r"), cols, rows)
    return _STEPS.sub(lambda steps: b"\r" + _uncovered(steps[1], cols), redraws)


def _without_erased_frames(redraws: bytes, cols: int, rows: int) -> bytes:
    """Erased lines leave only their colours and modes, and the room that they scrolled in."""
    parts = _ERASER.split(redraws)
    if len(parts) < 5:
        return redraws
    runs: list[_Run] = []
    for frame, eraser in zip(parts[2::2], parts[3::2], strict=False):
        height, lines = eraser.count(_UP) + 1, frame.split(NEWLINE)
        if height > min(rows, len(lines)):
            runs.append(_Run(frame, [], eraser, [frame, eraser]))
            continue
        ending = NEWLINE * (height - 1)
        if (seam := _SEAM.fullmatch(lines[-1])) and int(seam[1] or 0) < height:
            ending, lines[-1] = ending + lines[-1], b""
        if len(lines) > height or not runs or runs[-1].ending != ending + eraser:
            runs.append(_Run(NEWLINE.join([*lines[:-height], b""]), [], ending + eraser, []))
        runs[-1].erased.extend(lines[-height:])
        runs[-1].as_written.extend((frame, eraser))
    return b"".join([*parts[:2], *(_shortened(run, cols) for run in runs), parts[-1]])


def _shortened(run: _Run, cols: int) -> bytes:
    lines = _last_of_each(run.erased)
    parts = _SETTING.split(NEWLINE.join(lines))
    text, settings = b"\x1b[m".join(parts[::2]), parts[1::2]
    is_plain = text.count(b"\x1b") == len(settings)
    is_plain &= text.count(b"\r") == text.count(b"\n") == len(lines) - 1
    if is_plain and markup.count_rows(text + NEWLINE, cols) == len(lines):
        return b"".join([run.staying, *_last_of_each(settings), run.ending])
    return b"".join(run.as_written)


def _last_of_each(settings: list[bytes]) -> list[bytes]:
    """Of equal lines or settings, only the last has any say in how things are left."""
    return list(dict.fromkeys(reversed(settings)))[::-1]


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
