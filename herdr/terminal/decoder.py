"""Bytes from the user's own terminal, turned into input events without losing a distinction."""

import re
import sys
from functools import lru_cache
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from herdr.terminal import keys
from herdr.terminal.keys import ALT, CTRL, SHIFT, Focus, Key, Paste, character_key
from herdr.terminal.mouse import Mouse, decode_mouse

ESCAPE_TIMEOUT = 0.01
MAX_PASTE_BYTES = 16 * 1024 * 1024


class HostColour(Struct, frozen=True, tag="host_colour"):
    """The answer to OSC 10, 11, or OSC 4 for a palette index."""

    slot: int | Literal["foreground", "background"]
    rgb: tuple[int, int, int]


class HostScheme(Struct, frozen=True, tag="host_scheme"):
    dark: bool


class HostCellSize(Struct, frozen=True, tag="host_cell_size"):
    width: int
    height: int


class OversizedPaste(Struct, frozen=True, tag="oversized_paste"):
    """A paste of more than MAX_PASTE_BYTES, none of which is delivered."""


InputEvent = Key | Mouse | Paste | Focus | HostColour | HostScheme | HostCellSize | OversizedPaste

_PASTE_START, _PASTE_END = keys.PASTE_START.encode(), keys.PASTE_END.encode()
_CHARACTER = rb"""(?: [\xc2-\xdf][\x80-\xbf] | [\xe0-\xef][\x80-\xbf]{2}
                    | [\xf0-\xf4][\x80-\xbf]{3} | [^\x1b] )"""
_STRING = rb"(?: \][0-9] | P[0-9>!] | _G ) [^\x00-\x1f]{0,4096}+"
# What more bytes could still turn into something else. Tried first, so that a token never
# depends on where a read ended.
_UNFINISHED = re.compile(
    rb"""(?: \x1b (?: \[M.{0,2} | \[\[ | \[[0-?]{0,256}[ -/]{0,2} | O[0-9]? | [\]P_] | %b\x1b? )?
           | \x1b? (?: [\xc2-\xf4] | [\xe0-\xf4][\x80-\xbf] | [\xf0-\xf4][\x80-\xbf]{2} ) ) \Z"""
    % _STRING,
    re.VERBOSE | re.DOTALL,
)
_TOKEN = re.compile(
    rb"""\x1b (?: \[M.{3} | \[\[[A-E] | \[[0-?]{0,256}[ -/]{0,2}[@-~] | O[0-9]?[A-Za-z]
                | %b(?:\x07|\x1b\\) | %b )? | %b"""
    % (_STRING, _CHARACTER, _CHARACTER),
    re.VERBOSE | re.DOTALL,
)


class InputDecoder:
    """Feed it what the terminal sends; where the reads split never changes the events."""

    def __init__(self) -> None:
        self._rest = b""
        self._paste: bytearray | None = None

    @property
    def ambiguous(self) -> bool:
        """Whether to call `flush` if nothing more arrives within ESCAPE_TIMEOUT."""
        return self._paste is None and self._rest[:1] == b"\x1b" and len(self._rest) <= 2

    def feed(self, data: bytes) -> list[InputEvent]:
        data, at = self._rest + data, 0
        events: list[InputEvent] = []
        while at < len(data):
            if self._paste is not None:
                end = data.find(_PASTE_END, at)
                stop = end if end >= 0 else max(at, len(data) - len(_PASTE_END) + 1)
                if len(self._paste) <= MAX_PASTE_BYTES:
                    self._paste += data[at:stop]
                at = stop
                if end < 0:
                    break
                fits = len(self._paste) <= MAX_PASTE_BYTES
                text = self._paste.decode(errors="replace")
                events.append(Paste(text) if fits else OversizedPaste())
                self._paste, at = None, end + len(_PASTE_END)
            elif _UNFINISHED.match(data, at) or not (token := _TOKEN.match(data, at)):
                break
            else:
                at = token.end()
                if token[0] == _PASTE_START:
                    self._paste = bytearray()
                elif event := _decode(token[0]):
                    events.append(event)
        self._rest = data[at:]
        return events

    def flush(self) -> list[InputEvent]:
        """Settle a waiting ESC as the Escape key, or ESC and one byte as an alt chord.

        Longer sequences and pastes keep waiting: on a slow link their end is still to come.
        """
        if not self.ambiguous:
            return []
        token, self._rest = self._rest, b""
        return [_typed(token)]


_CONTROL_KEYS = {
    **{chr(code): Key(chr(code + 0x60), CTRL) for code in range(1, 27)},
    **{chr(code): Key(chr(code + 0x40), CTRL) for code in range(28, 32)},
    **{chr(keys.CODE_KEYS[name]): Key(name) for name in ("tab", "enter", "esc", "backspace")},
    "\0": Key(" ", CTRL),
}
_BY_LETTER = {letter: name for name, letter in keys.LETTER_KEYS.items()}
_BY_SINGLE_SHIFT = _BY_LETTER | {letter: name for name, (_, letter) in keys.KEYPAD.items()}
_BY_TILDE = {
    **{code: name for name, code in keys.TILDE_KEYS.items()},
    1: "home",
    7: "home",
    4: "end",
    8: "end",
    11: "f1",
    12: "f2",
    14: "f4",
    57427: "kp_begin",
    **{code: f"f{n}" for n, code in enumerate((25, 26, 28, 29, 31, 32, 33, 34), start=13)},
}
_BY_CODE = {8: "backspace"} | {code: name for name, code in keys.CODE_KEYS.items()}
_COLOUR = re.compile(r"(10|11|4;(\d{1,3}));rgba?:" + "/".join(["([0-9a-fA-F]{1,4})"] * 3))
_NUMERIC = re.compile(r"([<?]?)([0-9;:]*)([@-~])")


@lru_cache(maxsize=1024)
def _decode(token: bytes) -> InputEvent | None:
    """One whole token's event; None for answers and keys that mean nothing to us."""
    if token[0] != 0x1B or len(token) <= 2 or token[1] >= 0x80:
        return _typed(token)
    if token.startswith(b"\x1b[M"):
        return decode_mouse(token[3] - 32, token[4] - 32, token[5] - 32, released=False)
    body = token[2:].decode("latin-1")
    match chr(token[1]):
        case "[" if body[0] == "[" and body[1:]:  # the Linux console's F1 to F5
            return Key(f"f{ord(body[1]) - ord('A') + 1}")
        case "[" if sequence := _NUMERIC.fullmatch(body):
            return _control_sequence(*sequence.groups())
        case "O" if body[-1] in _BY_SINGLE_SHIFT:
            return Key(_BY_SINGLE_SHIFT[body[-1]], max(int(body[:-1] or 1) - 1, 0))
        case "]" if colour := _COLOUR.match(body):
            red, green, blue = (int(v, 16) * 255 // (16 ** len(v) - 1) for v in colour.groups()[2:])
            if colour[2]:
                return HostColour(int(colour[2]), (red, green, blue))
            return HostColour(
                "foreground" if colour[1] == "10" else "background", (red, green, blue)
            )
    return None


def _typed(token: bytes) -> Key:
    """A character or control byte, with ESC before it for alt."""
    alt = token[0] == 0x1B and len(token) > 1
    character = token[alt:].decode(errors="replace")[0]
    key = _CONTROL_KEYS.get(character) or character_key(character)
    return replace(key, modifiers=key.modifiers | ALT) if alt else key


def _control_sequence(marker: str, parameters: str, final: str) -> InputEvent | None:
    fields = [[int(value or 0) for value in field.split(":")] for field in parameters.split(";")]
    match marker + final, [field[0] for field in fields]:
        case "<M" | "<m", [code, x, y]:
            return decode_mouse(code, x, y, released=final == "m")
        case "I" | "O", [0]:
            return Focus(gained=final == "I")
        case "?n", [997, scheme]:
            return HostScheme(dark=scheme == 1)
        case "t", [6, height, width] if height and width:
            return HostCellSize(width, height)
        case "~", [27, held, code]:  # modifyOtherKeys
            return _key([code], [held], [], "u")
    if marker:
        return None
    codes, state, text = [*fields, [], []][:3]
    return _key(codes, state, text, final)


def _key(codes: list[int], state: list[int], text: list[int], final: str) -> Key | None:
    """A key from the fields of the kitty protocol, of which xterm's forms are a subset."""
    code, shifted, base = [*codes, 0, 0][:3]
    held, event = [*state, 0, 0][:2]
    modifiers = max(held - 1, 0) & 0xFF
    kind = keys.KINDS[event - 1] if 1 <= event <= len(keys.KINDS) else "press"
    if final == "Z":
        return Key("tab", modifiers | SHIFT, kind)
    if final != "u":
        name = _BY_TILDE.get(code) if final == "~" else code <= 1 and _BY_LETTER.get(final)
        return Key(name, modifiers, kind) if name else None
    if code in _BY_CODE:
        return Key(_BY_CODE[code], modifiers, kind, _text(text))
    typed = _text(text) or _text([shifted if modifiers & SHIFT else 0])
    if not (character := _text([code]) or typed[:1]):
        return None
    key = character_key(character, modifiers)
    return replace(key, kind=kind, text="" if typed == key.character else typed, base=_text([base]))


def _text(codes: list[int]) -> str:
    return "".join(chr(c) for c in codes if 32 <= c < 0xD800 or 0xE000 <= c <= sys.maxunicode)
