"""The default config.toml, written from the declarations."""

import json
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from herdr.config.actions import ACTIONS
from herdr.config.reading import Field, Section, fields_of
from herdr.config.settings import Config
from herdr.config.sidebar import Token

_HEAD = """\
# herdr's configuration. Every value here is the default, or an example where there is none:
# remove the "# " before a key to change it. `herdr config check` finds mistakes, and
# `herdr server reload-config` applies the file to a running session.
"""


class Entry(NamedTuple):
    """A key as a user would write it. `value` is TOML."""

    name: str
    value: str
    doc: str
    is_example: bool = False
    inert: str = ""


def tables(section: type[Section] = Config, name: str = "") -> Iterator[tuple[str, list[Entry]]]:
    """Each table's dotted name and its keys."""
    fields = [field for field in fields_of(section).values() if not field.setting.hidden]
    if entries := [_entry(field) for field in fields if not field.is_section]:
        yield name, entries
    for field in fields:
        if field.is_section:
            yield from tables(field.type, f"{name}.{field.name}".lstrip("."))


def default_config_text() -> str:
    lines = [_HEAD]
    for name, entries in tables():
        lines += [f"[{name}]"] if name else []
        for entry in entries:
            if not entry.inert:
                doc = entry.doc + (" For example:" if entry.is_example else "")
                lines += [f"## {line}" for line in textwrap.wrap(doc, 96)]
                lines += [f"# {entry.name} = {entry.value}", ""]
        if name == "keys":
            lines += _action_lines()
    return "\n".join(lines)


def _action_lines() -> Iterator[str]:
    yield '## An action takes a key or an array of keys; "" unbinds it.'
    for action in ACTIONS.values():
        yield f"{f'# {action.name} = {_toml(action.default)}':<46}# {action.doc}"
    yield ""


def _entry(field: Field) -> Entry:
    setting, name = field.setting, field.name
    is_example = setting.example is not None
    value = setting.example if is_example else field.default
    if setting.rest and isinstance(value, dict):
        [(name, value)] = value.items()
    choices = f" One of {', '.join(field.choices)}." if field.choices else ""
    return Entry(name, _toml(value), setting.doc + choices, is_example, setting.inert)


def _toml(value: object) -> str:
    match value:
        case Token(token=name):
            return _toml(name)
        case tuple((str(only),)):  # a single binding needs no brackets
            return _toml(only)
        case tuple() | list():
            return f"[{', '.join(map(_toml, value))}]"
        case dict():
            return f"{{ {', '.join(f'{key} = {_toml(item)}' for key, item in value.items())} }}"
    return json.dumps(value)
