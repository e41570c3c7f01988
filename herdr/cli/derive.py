"""From a declaration and its `@command` form to an entry of the table."""

import inspect
import pkgutil
import types
import typing
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, Literal

import msgspec

lazy from herdr.cli.table.shapes import Argument, Command, Flag, Positional
lazy from herdr.protocol.form import Form

_FLAGS = {
    "workspace_id": "--workspace",
    "tab_id": "--tab",
    "pane_id": "--pane",
    "source_pane_id": "--source-pane",
    "target_pane_id": "--target-pane",
    "plugin_id": "--plugin",
    "timeout_ms": "--timeout",
    "tokens": "--token",
    "state_labels": "--state-label",
}
# Where the field's own name would not say what to write.
_PLACEHOLDERS = {
    "after": "SEQ",
    "agent_session_path": "PATH",
    "allow_host": "HOST",
    "applies_to_source": "SOURCE",
    "at": "SEQ|TIME",
    "base": "REF",
    "display_agent": "NAME",
    "expected_version": "VERSION",
    "insert_index": "GAP",
    "listen": "HOST:PORT",
    "match": "TEXT",
    "output": "PATH",
    "remote_session": "NAME",
    "right_click": "WHO",
    "session_start_source": "REASON",
    "until": "STATUS",
}
_SCALARS: dict[object, Literal["text", "integer", "number", "switch"]] = {
    str: "text",
    int: "integer",
    float: "number",
    bool: "switch",
}
# Switches that have a --no- spelling, and that are sent even when the user gives neither.
_TWO_WAY = ("focus",)
_REQUIRED = inspect.Parameter.empty


def derive(
    declared: Any, path: str, positionals: str, form: Form, methods: Mapping[str, type]
) -> Command:
    """`methods` maps each method's name to its declaration."""
    is_function = inspect.isfunction(declared)
    method = form.get("method") or next((n for n, m in methods.items() if m is declared), None)
    output = form.get("output", "json" if method else "text")
    request_id = "cli:request" if output == "silent" else ":".join(["cli", *path.split()])
    paragraphs = inspect.cleandoc(declared.__doc__).split("\n\n")
    command: Command = {
        "path": path,
        "help": "\n".join(" ".join(paragraph.split()) for paragraph in paragraphs),
        "request_id": form.get("request_id", request_id),
        "output": output,
        "arguments": {},
        "positionals": [],
        "flags": {},
        "defaults": {},
    }
    if method:
        command["method"] = method
        _add_arguments(command, _fields(methods[method]), form, local=False)
    if is_function:
        command["run"] = f"{declared.__module__}:{declared.__name__}"
        _add_arguments(command, _parameters(declared), form, local=True)
    _add_positionals(command, positionals, form)
    _add_flags(command, form)
    if "at_most_one" in form:
        command["at_most_one"] = [group.split() for group in form["at_most_one"].split(",")]
    if "at_least_one" in form:
        command["at_least_one"] = form["at_least_one"].split()
    if "with_machine" in form:
        command["with_machine"] = form["with_machine"]
    if form.get("hidden"):
        command["hidden"] = True
    return command


def _fields(declaration: type) -> Iterator[tuple[str, Any, object]]:
    for field in msgspec.structs.fields(declaration):
        default = None if field.default is msgspec.NODEFAULT else field.default
        yield field.encode_name, field.type, _REQUIRED if field.required else default


def _parameters(function: Callable[..., object]) -> Iterator[tuple[str, Any, object]]:
    _call, *parameters = inspect.signature(function).parameters.values()
    for parameter in parameters:
        yield parameter.name, parameter.annotation, parameter.default


def _add_arguments(
    command: Command, fields: Iterator[tuple[str, Any, object]], form: Form, local: bool
) -> None:
    for name, annotation, declared_default in fields:
        argument: Argument = {"type": "text", "shape": "one", "placeholder": "", "help": ""}
        if not _read_type(annotation, argument) or (not local and name in _named(form, "omit")):
            continue
        if name in ["cwd", *_named(form, "paths")]:
            argument["type"] = "path"
        argument["placeholder"] = _placeholder(name, argument)
        default = form.get("defaults", {}).get(name, declared_default)
        if default is _REQUIRED or name in _named(form, "required"):
            argument["required"] = True
        elif default not in (None, msgspec.UNSET):
            if default:
                argument["default"] = default
            if name in form.get("defaults", {}) or name in _TWO_WAY or "choices" in argument:
                command["defaults"][name] = default
        if source := form.get("suggest", {}).get(name):
            argument["suggestions"] = list(pkgutil.resolve_name(source))
        if local:
            argument["local"] = True
        command["arguments"][name] = argument


def _named(form: Form, key: Literal["omit", "paths", "required", "literal"]) -> list[str]:
    return form.get(key, "").split()


def _read_type(annotation: Any, argument: Argument) -> bool:
    """Fill `argument` in from a type. False if the type is too rich for a command line."""
    origin, inner = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        for note in reversed(inner[1:]):
            text = note if isinstance(note, str) else getattr(note, "description", None)
            argument["help"] = argument["help"] or text or ""
        return _read_type(inner[0], argument)
    if origin is typing.Union:
        present = [each for each in inner if each not in (types.NoneType, msgspec.UnsetType)]
        if str in present:  # Text can spell the alternatives too.
            present = [str]
        return len(present) == 1 and _read_type(present[0], argument)
    if origin in (list, tuple, dict):
        argument["shape"] = "map" if origin is dict else "list"
        return _read_type(inner[1 if origin is dict else 0], argument)
    if origin is Literal:
        argument["choices"] = list(inner)
    elif isinstance(annotation, typing.NewType):
        return _read_type(annotation.__supertype__, argument)
    elif annotation in _SCALARS:
        argument["type"] = _SCALARS[annotation]
    else:
        return False
    return True


def _placeholder(name: str, argument: Argument) -> str:
    if name in _PLACEHOLDERS:
        return _PLACEHOLDERS[name]
    if argument["shape"] == "map":
        return "KEY=VALUE"
    if argument["type"] == "path":
        return "PATH"
    if argument["type"] == "integer":
        return "MS" if name.endswith("_ms") else "N"
    if name.endswith("_id"):
        return "_".join(name.split("_")[-2:]).upper()
    return (name.removesuffix("s") if argument["shape"] == "list" else name).upper()


def _add_positionals(command: Command, positionals: str, form: Form) -> None:
    ordinary, dashes, rest = positionals.partition("-- ")
    if dashes:
        command["after_dashes"] = rest
    for word in ordinary.split():
        field = word.strip("[].")
        argument = command["arguments"][field]
        is_words = "..." in word and argument["shape"] == "one"
        slot: Positional = {
            "field": field,
            "optional": word.startswith("["),
            "many": "..." in word,
            "literal": is_words or field in _named(form, "literal"),
        }
        if not slot["optional"]:
            argument["required"] = True
        command["positionals"].append(slot)


def _add_flags(command: Command, form: Form) -> None:
    flags = command["flags"]
    stated = form.get("flags", {})
    unnamed = {slot["field"] for slot in command["positionals"]} | {command.get("after_dashes")}
    for field, argument in command["arguments"].items():
        own = [names for names, target in stated.items() if target == field]
        if not own and field not in unnamed:
            own = [_FLAGS.get(field, "--" + field.replace("_", "-"))]
        plain: Flag = {"field": field, "action": "value"}
        if argument["type"] == "switch":
            plain = {"field": field, "action": "set", "value": True}
        has_opposite = (field, False) in stated.values()
        is_on = argument.get("default") is True and not has_opposite
        if field in _TWO_WAY or not is_on:
            flags.update(dict.fromkeys(" ".join(own).split(), plain))
        if field in _TWO_WAY or is_on:
            flags[f"--no-{field}"] = {"field": field, "action": "negate"}
        if field == form.get("current"):
            flags["--current"] = {"field": field, "action": "current"}
        for names, target in stated.items():
            if isinstance(target, tuple) and target[0] == field:
                preset: Flag = {"field": field, "action": "set", "value": target[1]}
                if argument["shape"] == "map":
                    preset = {"field": field, "action": "clear"}
                flags.update(dict.fromkeys(names.split(), preset))
    if strays := set(" ".join(stated).split()) - set(flags):
        raise ValueError(f"{command['path']}: no field for {', '.join(sorted(strays))}")
