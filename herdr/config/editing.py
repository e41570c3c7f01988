"""Changes to the user's file that keep its comments, order and line endings."""

import os
import re
from collections.abc import Mapping, MutableMapping
from typing import Any

import tomlkit

from herdr.config.lines import KeyLines
from herdr.config.loading import ConfigError, parse, read_text
from herdr.config.reading import folded


def with_settings(path: str | os.PathLike[str], changes: Mapping[str, object]) -> bytes:
    """The file's new content with each dotted key set. Raises ConfigError."""
    text = read_text(path)
    document = _document(text)
    for dotted, value in changes.items():
        *parents, name = dotted.split(".")
        table: Any = document
        for parent in parents:
            spelled = _spelling(table, parent)
            if spelled not in table:
                inline = isinstance(table, tomlkit.items.InlineTable)
                table[spelled] = tomlkit.inline_table() if inline else tomlkit.table(True)
            table = table[spelled]
            if not isinstance(table, MutableMapping):
                raise ConfigError(f"cannot set {dotted}: {spelled} is not a table")
        table[_spelling(table, name)] = value
    return _content(document, text)


def without_keys(path: str | os.PathLike[str]) -> bytes | None:
    """The file's content without its key bindings; None if it has none. Raises ConfigError."""
    text = read_text(path)
    parse(text)
    # By lines, because tomlkit would take the next table's comments along.
    statements = KeyLines(text).statements
    gone = {line for path, lines in statements if path[0] == "keys" for line in lines}
    kept = [line for number, line in enumerate(text.split("\n"), start=1) if number not in gone]
    return "\n".join(kept).encode() if gone else None


def _document(text: str) -> tomlkit.TOMLDocument:
    parse(text)  # for its limits, and its better messages
    try:
        return tomlkit.parse(text)
    except tomlkit.exceptions.TOMLKitError as error:
        raise ConfigError(f"cannot edit the file: {error}") from None


def _spelling(table: Mapping[str, object], name: str) -> str:
    return next((key for key in table if folded(key) == name), name)


def _content(document: tomlkit.TOMLDocument, original: str) -> bytes:
    text = document.as_string()
    if "\r\n" in original:
        text = re.sub(r"\r?\n", "\r\n", text)
    parse(text)  # never write a file that would not load
    return text.encode()
