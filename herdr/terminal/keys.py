"""Keys, pastes and focus changes: their values, their names, and the bytes a program gets."""

import re
from typing import Literal

from msgspec import Struct

from herdr.terminal.modes import Modes

# Modifier bits, as the kitty keyboard protocol numbers them.
SHIFT, ALT, CTRL, SUPER, HYPER, META, CAPS_LOCK, NUM_LOCK = (1 << bit for bit in range(8))
LOCKS = CAPS_LOCK | NUM_LOCK

# The kitty protocol's enhancement flags.
DISAMBIGUATE, EVENT_TYPES, ALTERNATE_KEYS, ALL_KEYS, ASSOCIATED_TEXT = (1 << b for b in range(5))

PASTE_START, PASTE_END = "\x1b[200~", "\x1b[201~"

KeyKind = Literal["press", "repeat", "release"]
KINDS: tuple[KeyKind, ...] = ("press", "repeat", "release")


class Key(Struct, frozen=True, tag="key", omit_defaults=True):
    """One key event.

    `name` is a character (" " for space; a capital is its small letter with SHIFT) or a
    word such as "enter", "up" or "f5". `text` is what the key types without ctrl or alt,
    where that differs from the name. `base` is the same physical key on a US layout.
    """

    name: str
    modifiers: int = 0
    kind: KeyKind = "press"
    text: str = ""
    base: str = ""

    @property
    def held(self) -> int:
        """The modifiers, without caps lock and num lock."""
        return self.modifiers & ~LOCKS

    @property
    def character(self) -> str:
        """The key's text whatever is held; "" for a key that has none."""
        if self.text or len(self.name) != 1:
            return self.text
        capital = self.name.upper()
        return capital if self.modifiers & SHIFT and len(capital) == 1 else self.name

    @property
    def typed(self) -> str:
        """What a text field should insert; "" for chords, releases and function keys."""
        return "" if self.held & ~SHIFT or self.kind == "release" else self.character

    @property
    def is_modifier(self) -> bool:
        return self.name in _MODIFIER_KEYS


class Paste(Struct, frozen=True, tag="paste"):
    text: str


class Focus(Struct, frozen=True, tag="focus"):
    gained: bool


# Keypad keys: name -> (the ordinary key that it stands for, its letter in application mode).
KEYPAD = {
    **{f"kp_{digit}": (str(digit), chr(ord("p") + digit)) for digit in range(10)},
    "kp_decimal": (".", "n"),
    "kp_divide": ("/", "o"),
    "kp_multiply": ("*", "j"),
    "kp_subtract": ("-", "m"),
    "kp_add": ("+", "k"),
    "kp_enter": ("enter", "M"),
    "kp_equal": ("=", "X"),
    "kp_separator": (",", "l"),
    **{
        f"kp_{name}": (name, "")
        for name in ("left", "right", "up", "down", "pageup", "pagedown", "home", "end")
    },
    **{f"kp_{name}": (name, "") for name in ("insert", "delete", "begin")},
}
_SIDE_KEYS = [
    f"{side}_{name}"
    for side in ("left", "right")
    for name in ("shift", "control", "alt", "super", "hyper", "meta")
] + ["iso_level3_shift", "iso_level5_shift"]
_LOCK_KEYS = ["caps_lock", "scroll_lock", "num_lock"]
_MODIFIER_KEYS = frozenset(_SIDE_KEYS + _LOCK_KEYS)
_MEDIA_KEYS = [
    *(f"media_{name}" for name in ("play", "pause", "play_pause", "reverse", "stop")),
    *(f"media_{name}" for name in ("fast_forward", "rewind", "next", "previous", "record")),
    *(f"{name}_volume" for name in ("lower", "raise", "mute")),
]

# The three ways in which a key that is not a character goes over the wire.
LETTER_KEYS = {
    "up": "A",
    "down": "B",
    "right": "C",
    "left": "D",
    "begin": "E",
    "end": "F",
    "home": "H",
    "f1": "P",
    "f2": "Q",
    "f3": "R",
    "f4": "S",
}
TILDE_KEYS = {
    "insert": 2,
    "delete": 3,
    "pageup": 5,
    "pagedown": 6,
    "f3": 13,
    **{f"f{n}": code for n, code in enumerate((15, 17, 18, 19, 20, 21, 23, 24), start=5)},
}
CODE_KEYS = {
    "tab": 9,
    "enter": 13,
    "esc": 27,
    "backspace": 127,
    **{n: code for code, n in enumerate([*_LOCK_KEYS, "print_screen", "pause", "menu"], 57358)},
    **{f"f{n}": code for code, n in enumerate(range(13, 36), 57376)},
    **{n: code for code, n in enumerate([*KEYPAD, *_MEDIA_KEYS, *_SIDE_KEYS], 57399)},
}

MODIFIER_NAMES = {
    "ctrl": CTRL,
    "alt": ALT,
    "shift": SHIFT,
    "cmd": SUPER,
    "hyper": HYPER,
    "control": CTRL,
    "option": ALT,
    "meta": ALT,
    "command": SUPER,
    "super": SUPER,
}
_SPELLED_CHARACTERS = {
    "space": " ",
    "minus": "-",
    "plus": "+",
    "comma": ",",
    "period": ".",
    "slash": "/",
    "backslash": "\\",
    "quote": "'",
    "double_quote": '"',
    "semicolon": ";",
    "colon": ":",
    "percent": "%",
    "ampersand": "&",
    "backtick": "`",
}
KEY_NAMES = {
    **{name: name for name in (*LETTER_KEYS, *TILDE_KEYS, *CODE_KEYS)},
    **_SPELLED_CHARACTERS,
    "return": "enter",
    "escape": "esc",
    "bs": "backspace",
    "del": "delete",
    "ins": "insert",
    "page_up": "pageup",
    "pgup": "pageup",
    "page_down": "pagedown",
    "pgdn": "pagedown",
}
_EMACS_MODIFIERS = re.compile(r"(?:[CMScms]-)+(?=.)")


def character_key(character: str, modifiers: int = 0) -> Key:
    """The key that types one character."""
    small = character.lower()
    if small != character and small.upper() == character and len(small) == 1:
        return Key(small, modifiers | SHIFT)
    return Key(character, modifiers)


def parse_key(spelling: str) -> Key:
    """Read "ctrl+c", "Shift+Enter", "A" or "C-d". Raises ValueError with the cause."""
    text = spelling.strip() or spelling
    if short := _EMACS_MODIFIERS.match(text):
        names = {"c": "ctrl+", "m": "alt+", "s": "shift+"}
        text = "".join(names[letter] for letter in short[0].lower()[::2]) + text[short.end() :]
    modifiers, keys = 0, []
    for part in [text] if len(text) == 1 else [part.strip() for part in text.split("+")]:
        word = part.lower().replace("-", "_")
        if word in MODIFIER_NAMES:
            modifiers |= MODIFIER_NAMES[word]
        elif word in KEY_NAMES:
            keys.append(KEY_NAMES[word])
        elif len(part) == 1 and part.isprintable():
            keys.append(part)
        elif part:
            raise ValueError(f"unknown key or modifier {part!r} in {spelling!r}")
        else:
            raise ValueError(f"a key is missing in {spelling!r} (the + key is written plus)")
    if len(keys) != 1:
        raise ValueError(f"{spelling!r} must name exactly one key besides its modifiers")
    return character_key(keys[0], modifiers) if len(keys[0]) == 1 else Key(keys[0], modifiers)


def format_key(key: Key) -> str:
    """The one spelling of a key that `parse_key` reads back, such as "ctrl+shift+a"."""
    words = [w for w in ("ctrl", "alt", "cmd", "hyper", "shift") if key.held & MODIFIER_NAMES[w]]
    return "+".join([*words, {" ": "space", "+": "plus"}.get(key.name, key.name)])


def encode_key(key: Key, modes: Modes) -> bytes:
    """The bytes for a key under a program's keyboard modes; empty if it gets none."""
    if modes.kitty_flags & (DISAMBIGUATE | EVENT_TYPES | ALL_KEYS):
        return _kitty(key, modes.kitty_flags).encode()
    return b"" if key.kind == "release" else _legacy(key, modes).encode()


def encode_paste(text: str, modes: Modes) -> bytes:
    """The bytes for a paste. The text cannot close the brackets early."""
    if not modes.bracketed_paste:
        return text.encode()
    text = text.replace(PASTE_END, "")
    if PASTE_END in text:  # markers nested so that removing one forms the next
        text = text.replace("\x1b", "")
    return f"{PASTE_START}{text}{PASTE_END}".encode()


def encode_focus(gained: bool, modes: Modes) -> bytes:
    if not modes.focus_reports:
        return b""
    return b"\x1b[I" if gained else b"\x1b[O"


_CONTROLS = {
    **{chr(code): chr(code & 0x1F) for code in (*range(0x40, 0x60), *range(0x61, 0x7B))},
    **dict(zip(" 2345678-/~?", "\0\0\x1b\x1c\x1d\x1e\x1f\x7f\x1f\x1f\x1e\x7f", strict=True)),
}
_CONTROL_KEYS = ("enter", "tab", "backspace", "esc")


def _legacy(key: Key, modes: Modes) -> str:
    name, held = key.name, key.held
    if name in KEYPAD:
        name, letter = KEYPAD[name]
        if letter and modes.application_keypad and not key.modifiers:
            return f"\x1bO{letter}"
        return _legacy(Key(name, key.modifiers), modes)
    if number := re.fullmatch(r"f(1[3-9]|[23]\d)", name):  # terminfo's shifted and ctrl banks
        bank, index = divmod(int(number[1]) - 1, 12)
        return _legacy(Key(f"f{index + 1}", held | (SHIFT if bank == 1 else CTRL)), modes)
    if name in LETTER_KEYS:
        if held:
            return f"\x1b[1;{held + 1}{LETTER_KEYS[name]}"
        single_shift = modes.application_cursor or name[0] == "f"
        return f"\x1b{'O' if single_shift else '['}{LETTER_KEYS[name]}"
    if name in TILDE_KEYS:
        return f"\x1b[{TILDE_KEYS[name]}{f';{held + 1}' if held else ''}~"
    if len(name) != 1 and name not in _CONTROL_KEYS:
        return ""
    if _needs_other_keys(key, modes.modify_other_keys):
        code = CODE_KEYS.get(name) or ord(key.character[0])
        return f"\x1b[27;{held + 1};{code}~"
    if held & (SUPER | HYPER):
        return ""  # cmd+c must not type a "c"
    return ("\x1b" if held & (ALT | META) else "") + _plain(key, modes)


def _needs_other_keys(key: Key, level: int) -> bool:
    """Whether xterm's modifyOtherKeys applies: level 1 only where a modifier would be lost."""
    if not level or not key.held or key.typed or (key.name, key.held) == ("tab", SHIFT):
        return False
    if level > 1 or key.held & (SUPER | HYPER):
        return True
    if key.name in _CONTROL_KEYS:
        return key.name != "backspace" and bool(key.held & (SHIFT | CTRL))
    return bool(key.held & CTRL) and _control(key) is None


def _control(key: Key) -> str | None:
    return _CONTROLS.get(key.character) or _CONTROLS.get(key.base)


def _plain(key: Key, modes: Modes) -> str:
    match key.name:
        case "enter":
            return "\r\n" if modes.newline_mode else "\r"
        case "tab":
            return "\x1b[Z" if key.held & SHIFT else "\t"
        case "backspace":
            return "\b" if key.held & CTRL else "\x7f"
        case "esc":
            return "\x1b"
    return (key.held & CTRL and _control(key)) or key.character


def _kitty(key: Key, flags: int) -> str:
    name, released = key.name, key.kind == "release"
    if released and not flags & EVENT_TYPES:
        return ""
    if not flags & ALL_KEYS:
        if key.typed:
            return key.typed
        if key.is_modifier:
            return ""
        if name in ("enter", "tab", "backspace") and not key.held:
            # Left alone so that `reset` can be typed after a program dies in this mode.
            return "" if released else chr(CODE_KEYS[name])
    state = str(key.modifiers + 1)
    if flags & EVENT_TYPES and key.kind != "press":
        state += f":{KINDS.index(key.kind) + 1}"
    fields = ["" if state == "1" else state]
    if flags & ASSOCIATED_TEXT and key.typed:
        fields.append(":".join(str(ord(character)) for character in key.typed))
    tail = ";".join(["", *fields]).rstrip(";")
    if name in TILDE_KEYS:
        return f"\x1b[{TILDE_KEYS[name]}{tail}~"
    if name in LETTER_KEYS:
        return f"\x1b[{'1' if tail else ''}{tail}{LETTER_KEYS[name]}"
    if len(name) != 1:
        return f"\x1b[{CODE_KEYS[name]}{tail}u" if name in CODE_KEYS else ""
    codes = [name]
    if flags & ALTERNATE_KEYS:
        shifted = key.held & SHIFT and key.character != name
        codes += [key.character[0] if shifted else "", key.base[:1]]
    return f"\x1b[{':'.join(code and str(ord(code)) for code in codes).rstrip(':')}{tail}u"
