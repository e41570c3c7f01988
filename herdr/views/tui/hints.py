"""Keys by name: as urwid's widgets know them, and as hints show them."""

from herdr.terminal.keys import ALT, CTRL, KEYPAD, SHIFT, Key
from herdr.views.tui import ink
from herdr.views.tui.spans import Span

_URWID_NAMES = {"pageup": "page up", "pagedown": "page down"}
_MODIFIERS = {SHIFT: "shift ", ALT: "meta ", CTRL: "ctrl "}


def key_name(key: Key) -> str:
    """Such as "G", "enter", "ctrl w" or "shift tab"."""
    if key.typed:
        return key.typed
    name = KEYPAD[key.name][0] if key.name in KEYPAD else key.base or key.name
    held = "".join(word for bit, word in _MODIFIERS.items() if key.held & bit)
    other = "super " if key.held & ~(SHIFT | ALT | CTRL) else ""
    return other + held + _URWID_NAMES.get(name, name)


def hints(*pairs: tuple[str, str]) -> list[Span]:
    return [span for keys, word in pairs for span in ((ink.KEY, keys), (ink.SOFT, f" {word}  "))]
