"""A pen is how a cell looks, packed in one integer; 0 is the default look.

Any SGR sequence acts as `pen & keep | add`, so it is parsed once whatever pen it meets. The
link's bytes sit in the top bits: pens are plain values, with no table to grow or to collect.
"""

import re

from herdr.terminal.memo import Memo

BOLD, DIM, ITALIC, BLINK, REVERSE, HIDDEN, STRIKE, OVERLINE = (1 << bit for bit in range(8))
UNDERLINE_SHIFT = 8
UNDERLINE = 7 << UNDERLINE_SHIFT

# A colour is a kind above 24 bits of value. Kind 0 is the terminal's default.
BASIC, INDEXED, RGB = (kind << 24 for kind in (1, 2, 3))
COLOUR = (1 << 26) - 1
FOREGROUND_SHIFT, BACKGROUND_SHIFT, UNDERLINE_COLOUR_SHIFT, LINK_SHIFT = 11, 37, 63, 89
BACKGROUND = COLOUR << BACKGROUND_SHIFT
LOOK = (1 << LINK_SHIFT) - 1

_FLAGS = {1: BOLD, 2: DIM, 3: ITALIC, 5: BLINK, 7: REVERSE, 8: HIDDEN, 9: STRIKE, 53: OVERLINE}
_COLOUR_SHIFTS = {38: FOREGROUND_SHIFT, 48: BACKGROUND_SHIFT, 58: UNDERLINE_COLOUR_SHIFT}
_WITH_SEMICOLONS = "%d;5;%d", "%d;2;%d;%d;%d"
_WITH_COLONS = "%d:5:%d", "%d:2::%d:%d:%d"
"""For underline colours: a terminal that has none would take 58;5;9 for blink and strike."""

# code: (bits cleared, bits set)
_CODES = {
    0: (LOOK, 0),
    4: (UNDERLINE, 1 << UNDERLINE_SHIFT),
    6: (0, BLINK),
    21: (UNDERLINE, 2 << UNDERLINE_SHIFT),
    22: (BOLD | DIM, 0),
    23: (ITALIC, 0),
    24: (UNDERLINE, 0),
    25: (BLINK, 0),
    27: (REVERSE, 0),
    28: (HIDDEN, 0),
    29: (STRIKE, 0),
    55: (OVERLINE, 0),
    **{code: (0, flag) for code, flag in _FLAGS.items()},
    **{code + 1: (COLOUR << shift, 0) for code, shift in _COLOUR_SHIFTS.items()},
    **{
        code - 8 + n % 8 + n // 8 * 60: (COLOUR << shift, (BASIC | n) << shift)
        for code, shift in ((38, FOREGROUND_SHIFT), (48, BACKGROUND_SHIFT))
        for n in range(16)
    },
}

MAX_PARAMETERS_LENGTH = 250
SGR_PARAMETERS = rf"[0-;]{{0,{MAX_PARAMETERS_LENGTH}}}+"
_SGR = re.compile(rf"\x1b\[({SGR_PARAMETERS})m".encode())


def _extended_colour(arguments: list[int]) -> int | None:
    match arguments:
        case [5, index] if index < 256:
            return INDEXED | index
        case [2, red, green, blue] | [2, _, red, green, blue, *_] if red | green | blue < 256:
            return RGB | red << 16 | green << 8 | blue
    return None


def _effect(parameters: str) -> tuple[int, int]:
    cleared = added = 0
    groups = ([int(part or 0) for part in group.split(":")] for group in parameters.split(";"))
    for code, *arguments in groups:
        clear, add = _CODES.get(code, (0, 0))
        if code in _COLOUR_SHIFTS:
            if not arguments:
                arguments = next(groups, [0])[:1]
                for _ in range({5: 1, 2: 3}.get(arguments[0], 0)):
                    arguments += next(groups, [])[:1]
            if (colour := _extended_colour(arguments)) is not None:
                clear, add = COLOUR << _COLOUR_SHIFTS[code], colour << _COLOUR_SHIFTS[code]
        elif code == 4 and arguments and arguments[0] <= 5:
            add = arguments[0] << UNDERLINE_SHIFT
        cleared |= clear
        added = added & ~clear | add
    return ~cleared, added


EFFECTS = Memo(_effect, 4096)
"""SGR parameters to (keep, add)."""


def pen_after(pen: int, data: bytes) -> int:
    """The pen once the SGR sequences in `data` have acted."""
    if b"\x1b" not in data:
        return pen
    start = max(data.rfind(b"\x1b[0m"), 0)
    start = max(data.rfind(b"\x1b[m", start), start)
    decided = added = 0
    for parameters in reversed(_SGR.findall(data, start)):
        keep, add = EFFECTS[parameters.decode()]
        added |= add & ~decided
        decided |= ~keep | add
    return pen & ~decided | added


def with_link(pen: int, link: str) -> int:
    return pen & LOOK | int.from_bytes(link.encode()) << LINK_SHIFT


def link_of(pen: int) -> str:
    link = pen >> LINK_SHIFT
    return link.to_bytes((link.bit_length() + 7) // 8).decode()


def parameters_of(pen: int) -> str:
    """The SGR parameters that turn the default look into this pen's."""
    codes = [str(code) for code, flag in _FLAGS.items() if pen & flag]
    if underline := (pen & UNDERLINE) >> UNDERLINE_SHIFT:
        codes.append("4" if underline == 1 else f"4:{underline}")
    for code, shift in _COLOUR_SHIFTS.items():
        colour = pen >> shift & COLOUR
        kind, value = colour & RGB, colour & ~RGB
        indexed, rgb = _WITH_COLONS if shift == UNDERLINE_COLOUR_SHIFT else _WITH_SEMICOLONS
        if kind == BASIC:
            codes.append(str(code - 8 + value % 8 + value // 8 * 60))
        elif kind == INDEXED:
            codes.append(indexed % (code, value))
        elif kind == RGB:
            codes.append(rgb % (code, value >> 16, value >> 8 & 255, value & 255))
    return ";".join(codes)
