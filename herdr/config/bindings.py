"""The [keys] section as written. `keymap` settles what it comes to."""

import re
from typing import Annotated, Literal, Self

from msgspec import field

from herdr.config.actions import ACTION_ALIASES, ACTIONS
from herdr.config.reading import (
    BadValue,
    Place,
    Section,
    Setting,
    expect,
    list_reader,
    read_named,
    section_reader,
    suggestion,
)
from herdr.terminal.keys import KEY_NAMES, MODIFIER_NAMES, Key, parse_key

_MAX_BINDINGS = 256


def parse_chord(text: str) -> Key:
    """`parse_key`, with the likely fix in its error."""
    try:
        return parse_key(text)
    except ValueError as error:
        known = [*KEY_NAMES, *MODIFIER_NAMES]
        if re.search(r"\w[- ]\w", text) and re.split("[- ]", text.lower())[0] in [*known, "prefix"]:
            raise BadValue(f"{error} (join keys with +)") from None
        words = [word for word in text.lower().split("+") if len(word) > 1 and word not in known]
        fix = suggestion(words[0], [*known, "prefix"]) if words else ""
        raise BadValue(f"{error}{fix}") from None


def _read_spellings(value: object, place: Place) -> tuple[str, ...]:
    items = value if isinstance(value, list) else [value]
    if len(items) > _MAX_BINDINGS:
        raise BadValue(f"at most {_MAX_BINDINGS} keys")
    return tuple(text for item in items if (text := expect(item, str).strip()))


def _read_prefix(value: object, place: Place) -> tuple[str, ...]:
    spellings = _read_spellings(value, place)
    if not [parse_chord(text) for text in spellings]:
        raise BadValue("there must be a prefix")
    return spellings


def _read_chord(value: object, place: Place) -> str:
    text: str = expect(value, str).strip()
    if text:
        parse_chord(text)
    return text


def _read_actions(table: object, place: Place) -> dict[str, tuple[str, ...]]:
    names = [*ACTIONS, *ACTION_ALIASES, *Keys.__struct_fields__[:-1]]
    read = read_named(table, place, names, _read_spellings)
    return {ACTION_ALIASES.get(name, name): value for name, value in read.items()}


def _read_extent(value: object, place: Place) -> int | str:
    if isinstance(value, str) and re.fullmatch(r"(100|[1-9][0-9]?)%", value.strip()):
        return value.strip()
    if type(value) is int and value > 0:
        return value
    raise BadValue('expected a number of cells, or "1%" to "100%"')


class KeyCommand(Section, frozen=True):
    """One [[keys.command]]."""

    key: Annotated[tuple[str, ...], Setting("A binding.", read=_read_spellings)]
    command: str
    type: Annotated[
        Literal["shell", "pane", "popup", "plugin_action"], Setting("How it runs.", vital=True)
    ] = "shell"
    description: str = ""
    width: Annotated[int | str, Setting("Of a popup.", read=_read_extent)] = "50%"
    height: Annotated[int | str, Setting("Of a popup.", read=_read_extent)] = "50%"

    def checked(self, place: Place) -> Self:
        if not self.command.strip():
            raise BadValue("`command` is empty")
        if self.type != "popup" and (self.width, self.height) != ("50%", "50%"):
            place.warn(f'{place}: width and height apply only with type = "popup"')
        return self


class IndexedKeys(Section, frozen=True):
    """The older way to bind 1 to 9: only the modifiers, such as "ctrl+alt"."""

    tabs: str = ""
    workspaces: str = ""
    agents: str = ""


class Keys(Section, frozen=True):
    prefix: Annotated[
        tuple[str, ...], Setting("The key, or keys, that start a command.", read=_read_prefix)
    ] = ("ctrl+b",)
    remote_image_paste: Annotated[
        str, Setting("Under --remote, sends the clipboard's image to the pane.", read=_read_chord)
    ] = "ctrl+v"
    indexed: Annotated[IndexedKeys, Setting("", hidden=True)] = IndexedKeys()
    command: Annotated[
        tuple[KeyCommand, ...],
        Setting(
            "Your own commands. The type is shell, pane, popup or plugin_action.",
            read=list_reader(section_reader(KeyCommand), _MAX_BINDINGS),
            example=[{"key": "prefix+alt+g", "type": "popup", "command": "lazygit"}],
        ),
    ] = ()
    # Only the actions that the user set.
    actions: Annotated[
        dict[str, tuple[str, ...]], Setting("", read=_read_actions, rest=True, hidden=True)
    ] = field(default_factory=dict)
