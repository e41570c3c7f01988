"""The commands, as plain data: one file for each first word, written by `herdr.cli.generate`."""

from __future__ import annotations

import os

from herdr.client import jsonlines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal, NotRequired, TypedDict

    class Argument(TypedDict):
        type: Literal["text", "path", "integer", "number", "switch"]
        shape: Literal["one", "list", "map"]
        placeholder: str
        help: str
        choices: NotRequired[list[str]]
        suggestions: NotRequired[list[str]]
        default: NotRequired[Any]
        required: NotRequired[bool]
        local: NotRequired[bool]  # for the command's function, not for its method

    class Flag(TypedDict):
        field: str
        # "clear" takes a key and maps it to null; "current" sets the calling pane.
        action: Literal["value", "set", "negate", "clear", "current"]
        value: NotRequired[Any]

    class Positional(TypedDict):
        field: str
        optional: bool
        many: bool
        literal: bool

    class Command(TypedDict):
        path: str
        help: str
        request_id: str
        output: Literal["json", "raw", "silent", "text"]
        arguments: dict[str, Argument]
        positionals: list[Positional]
        flags: dict[str, Flag]
        defaults: dict[str, Any]
        method: NotRequired[str]
        run: NotRequired[str]
        after_dashes: NotRequired[str]
        at_most_one: NotRequired[list[list[str]]]
        at_least_one: NotRequired[list[str]]
        with_machine: NotRequired[Literal["refused", "itself", "reads_stdin"]]
        hidden: NotRequired[bool]


DIRECTORY = os.path.dirname(__file__)
# The group of commands that are spelled like options, such as --version.
OPTIONS = "_options"


def group_of(word: str) -> str:
    return OPTIONS if word.startswith("-") else word


def groups() -> list[str]:
    files = sorted(os.listdir(DIRECTORY))
    return [name.removesuffix(".json") for name in files if name.endswith(".json")]


def load(group: str) -> dict[str, Command]:
    """The group's commands by path; none if there is no such group."""
    if group not in groups():
        return {}
    with open(os.path.join(DIRECTORY, group + ".json"), "rb") as file:
        return jsonlines.decode(file.read())


def offered() -> list[Command]:
    """Every command that help and completion show."""
    commands = [command for group in groups() for command in load(group).values()]
    return [command for command in commands if not command.get("hidden")]
