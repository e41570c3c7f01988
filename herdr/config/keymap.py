"""Which key does what, once the user's bindings and the defaults have been reconciled."""

from collections.abc import Iterator
from functools import partial
from typing import Literal

from msgspec import Struct

from herdr.config.actions import ACTIONS, INDEXED_ACTIONS
from herdr.config.bindings import KeyCommand, Keys, parse_chord
from herdr.config.reading import BadValue, Place
from herdr.terminal.keys import CTRL, KEYPAD, SHIFT, Key, format_key

Layer = Literal["direct", "prefix", "navigate"]
Chord = tuple[str, int]

_DIGITS = "123456789"
_SHIFTED = dict(zip("1234567890-=[]\\;',./`", '!@#$%^&*()_+{}|:"<>?~', strict=True))
# A terminal without the kitty protocol sends one byte for several chords.
_SAME_BYTE = {"_": "/-", " ": "@2", "^": "6"}
_NAVIGATE_OWN = {
    *((name, 0) for name in ("esc", "enter", "tab", "left", "right", *_DIGITS)),
    ("tab", SHIFT),
}


class Binding(Struct, frozen=True):
    """An action's name, or "command" for a [[keys.command]]. `index` counts from 0."""

    action: str
    index: int | None = None
    command: KeyCommand | None = None


class HelpEntry(Struct, frozen=True):
    group: str
    keys: tuple[str, ...]
    description: str
    binding: Binding


class Keymap:
    """Key releases match nothing. Bindings that cannot work are reported to `place`."""

    def __init__(self, keys: Keys, place: Place | None = None) -> None:
        self.prefixes = tuple(map(parse_chord, keys.prefix))
        self._prefixes = dict.fromkeys(map(_chord, self.prefixes), True)
        paste = keys.remote_image_paste
        self._image_paste = {_chord(parse_chord(paste)): True} if paste else {}
        self._layers: dict[Layer, dict[Chord, Binding]] = {
            "direct": {},
            "prefix": {},
            "navigate": {},
        }
        self._labels: dict[Binding, list[str]] = {}
        self._commands = keys.command
        self._bind_all(keys, place or Place())

    @property
    def prefix_label(self) -> str:
        return format_key(self.prefixes[0])

    def is_prefix(self, key: Key) -> bool:
        return bool(_look_up(self._prefixes, key))

    def is_image_paste(self, key: Key) -> bool:
        return bool(_look_up(self._image_paste, key))

    def direct(self, key: Key) -> Binding | None:
        return _look_up(self._layers["direct"], key)

    def prefixed(self, key: Key) -> Binding | None:
        return _look_up(self._layers["prefix"], key)

    def navigate(self, key: Key) -> Binding | None:
        """Only the navigate_* actions; in that mode `prefixed` bindings come next."""
        return _look_up(self._layers["navigate"], key)

    def keys_for(self, action: str) -> tuple[str, ...]:
        """The keys in force for an action, spelled like "prefix+shift+n"."""
        return tuple(self._labels.get(Binding(action), ()))

    def help_entries(self) -> list[HelpEntry]:
        """Every action, bound or not, then the user's commands."""
        rows = [(a.group, a.doc, Binding(a.name)) for a in ACTIONS.values()]
        rows += [
            ("custom", each.description or each.command, Binding("command", command=each))
            for each in self._commands
        ]
        return [HelpEntry(g, tuple(self._labels.get(b, ())), doc, b) for g, doc, b in rows]

    def _bind_all(self, keys: Keys, place: Place) -> None:
        chosen = {name: (texts, place / name) for name, texts in keys.actions.items()}
        for older, name in INDEXED_ACTIONS.items():
            if (modifiers := getattr(keys.indexed, older)) and name not in chosen:
                chosen[name] = (f"{modifiers}+1..9",), place / "indexed" / older
        for name in ACTIONS:
            # An action whose every key is unusable falls back to its default.
            texts, here = chosen.get(name, ((), place))
            if texts and not self._bind(Binding(name), texts, here):
                del chosen[name]
        for at, command in enumerate(keys.command):
            self._bind(Binding("command", command=command), command.key, place / "command" / at)
        for action in ACTIONS.values():
            if action.default and action.name not in chosen:
                self._bind(Binding(action.name), (action.default,), Place())

    def _bind(self, binding: Binding, texts: tuple[str, ...], place: Place) -> bool:
        """Whether any of the keys could be read and is allowed."""
        usable = [place.attempt(partial(self._claim, binding), text) for text in texts]
        return any(usable)

    def _claim(self, binding: Binding, text: str, place: Place) -> None:
        head, _, tail = text.partition("+")
        prefixed = head.strip().lower() == "prefix"
        layer: Layer = "prefix" if prefixed else "direct"
        if binding.action.startswith("navigate_"):
            if prefixed:
                raise BadValue("navigate mode's keys go without prefix+")
            layer = "navigate"
        keys = _expand(tail if prefixed else text, binding.action in INDEXED_ACTIONS.values())
        for key in keys:
            self._check(layer, key)
        labels = []
        for key in keys:
            index = _DIGITS.index(key.name) if binding.action in INDEXED_ACTIONS.values() else None
            wanted = Binding(binding.action, index, binding.command)
            label = ("prefix+" if prefixed else "") + format_key(key)
            holder = self._layers[layer].setdefault(_chord(key), wanted)
            if holder == wanted:
                labels.append(label)
            else:
                owner = holder.command.command if holder.command else f"keys.{holder.action}"
                place.warn(f"ignoring {label} for {place}: it is already bound to {owner}")
        if len(labels) == len(_DIGITS):
            labels = [f"{labels[0]}..9"]
        self._labels.setdefault(binding, []).extend(labels)

    def _check(self, layer: Layer, key: Key) -> None:
        if _chord(key) in self._prefixes:
            raise BadValue("that key is the prefix")
        if layer == "direct" and key.typed:
            raise BadValue(f"it would catch ordinary typing; write prefix+{format_key(key)}")
        if layer == "navigate" and _chord(key) in _NAVIGATE_OWN:
            raise BadValue("navigate mode keeps esc, enter, tab, left, right and 1 to 9")


def _expand(text: str, indexed: bool) -> list[Key]:
    texts = [text]
    if text.endswith("1..9"):
        if not indexed:
            raise BadValue(f"1..9 is only for {', '.join(INDEXED_ACTIONS.values())}")
        texts = [text.removesuffix("1..9") + digit for digit in _DIGITS]
    keys = list(map(parse_chord, texts))
    if indexed and keys[0].name not in tuple(_DIGITS):
        raise BadValue("this action needs 1..9 or one of those digits")
    return keys


def _chord(key: Key) -> Chord:
    """One identity for shift+/ and ?, which terminals report either way."""
    name = _SHIFTED.get(key.name, key.name) if key.held & SHIFT else key.name
    return name, key.held & ~SHIFT if name in _SHIFTED.values() else key.held


def _candidates(key: Key) -> Iterator[Chord]:
    if key.text and not key.text.isalpha():  # what this layout gives with shift
        yield key.text, key.held & ~SHIFT
    yield _chord(key)
    if key.name in KEYPAD:
        yield KEYPAD[key.name][0], key.held
    if key.base and not key.name.isascii():
        yield _chord(Key(key.base, key.held))
    if key.held & CTRL:
        yield from ((name, key.held) for name in _SAME_BYTE.get(key.name, ""))


def _look_up[T](table: dict[Chord, T], key: Key) -> T | None:
    if key.kind == "release":
        return None
    return next((table[chord] for chord in _candidates(key) if chord in table), None)
