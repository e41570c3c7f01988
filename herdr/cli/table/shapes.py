"""What the table holds. Only annotations name these, so a call never loads them."""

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
