"""Reads parsed TOML into declared sections, so that one bad value costs that key only."""

import json
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Literal, Union, get_args, get_origin
lazy import difflib

import msgspec
from msgspec import NODEFAULT, Struct

from herdr.host.quoting import visible

MAX_MISTAKES = 200

KeyPath = tuple[str | int, ...]
Reader = Callable[[Any, "Place"], Any]


class Section(Struct, frozen=True):
    """A TOML table. Its fields are `Annotated[type, Setting(...)]`, or other sections."""

    def checked[S: Section](self: S, place: Place) -> S:
        """The section after the checks that span its keys."""
        return self


@dataclass(frozen=True)
class Setting:
    """What the type of a key does not say."""

    doc: str
    low: int = 0
    high: int = 2**63 - 1
    read: Reader | None = None  # replaces the check by type
    aliases: tuple[str, ...] = ()
    example: object = None  # shown for a key that is unset by default
    inert: str = ""  # why the key has no effect here
    hidden: bool = False  # retired: read, but not advertised
    vital: bool = False  # a bad value costs the whole table, since the default would mislead
    rest: bool = False  # takes every key of the table that is not declared


class Diagnostic(Struct, frozen=True):
    path: KeyPath
    message: str
    kind: Literal["invalid", "unknown", "inert"] = "invalid"
    line: int | None = None

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}" if self.line else self.message


class ConfigError(Exception):
    """The file as a whole cannot be read, parsed or changed. The message says why."""


class BadValue(ValueError):
    """Says what was expected, and the likely fix."""


@dataclass(frozen=True)
class Place:
    """Where in the file a value stands, and where complaints about it go."""

    directory: Path = Path()
    agent_kinds: Collection[str] = ()
    path: KeyPath = ()
    found: list[Diagnostic] = field(default_factory=list)

    def __truediv__(self, step: str | int) -> Place:
        return replace(self, path=(*self.path, step))

    def __str__(self) -> str:
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.path)
        return "".join(steps).removeprefix(".")

    def warn(self, message: str, kind: Literal["invalid", "unknown", "inert"] = "invalid") -> None:
        # Names come from the file and go to a terminal.
        self.found.append(Diagnostic(self.path, visible(message), kind))
        if len(self.found) > MAX_MISTAKES:
            raise ConfigError(f"more than {MAX_MISTAKES} mistakes, the first: {self.found[0]}")

    def unknown(self, value: object, known: Iterable[str]) -> None:
        fix = suggestion(str(self.path[-1]), known)
        if isinstance(value, dict) and len(self.path) == 1:
            self.warn(f"unknown config section [{self}]; ignoring section{fix}", "unknown")
        else:
            self.warn(f"unknown config key {self}; ignoring key{fix}", "unknown")

    def attempt[T](self, read: Callable[[Any, Place], T], value: object) -> list[T]:
        """The value that `read` makes, or nothing and a diagnostic."""
        try:
            return [read(value, self)]
        except BadValue as error:
            self.warn(f"ignoring {self} = {shown(value)}: {error}")
            return []


class Field(Struct, frozen=True):
    name: str
    type: Any
    default: Any
    setting: Setting

    @property
    def is_section(self) -> bool:
        return isinstance(self.default, Section)

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.type) if get_origin(self.type) is Literal else ()

    def read(self, value: object, place: Place) -> Any:
        if self.setting.read:
            return self.setting.read(value, place)
        if self.choices:
            return choice(value, self.choices)
        value = expect(value, self.type)
        low, high = self.setting.low, self.setting.high
        if self.type is int and not low <= value <= high:
            raise BadValue(f"must be at least {low}" if value < low else f"must be at most {high}")
        return value


@cache
def fields_of(section: type[Section]) -> dict[str, Field]:
    fields = {}
    for info in msgspec.structs.fields(section):
        annotated = get_origin(info.type) is Annotated
        kind, setting = get_args(info.type) if annotated else (info.type, Setting(""))
        if get_origin(kind) is Union and NoneType in get_args(kind):
            kind = get_args(kind)[0]
        default = info.default if info.default_factory is NODEFAULT else info.default_factory()
        fields[info.name] = Field(info.name, kind, default, setting)
    return fields


def read_section[S: Section](
    section: type[S], table: object, place: Place, previous: S | None = None
) -> S:
    """A bad value keeps its `previous` one, else its default. Raises BadValue if it has none."""
    fields = fields_of(section)
    rest = next((each for each in fields.values() if each.setting.rest), None)
    known = {n: f for f in fields.values() if f is not rest for n in (f.name, *f.setting.aliases)}
    values: dict[str, Any] = {}
    others = {}
    entries = _merged(expect(table, dict).items())
    spelled = set(map(folded, entries))
    for name, value in entries.items():
        here, declared = place / name, known.get(folded(name))
        if not declared:
            if rest:
                others[name] = value
            else:
                here.unknown(value, known)
            continue
        if folded(name) != declared.name and declared.name in spelled:
            continue  # the present name beats an older one
        before = getattr(previous, declared.name, None)
        if declared.is_section and not declared.setting.read:
            got = here.attempt(section_reader(declared.type, before), value)
        else:
            got = here.attempt(declared.read, value)
        if not got and declared.setting.vital:
            raise BadValue(f"it needs a valid `{declared.name}`")
        if got and declared.name in values:
            here.warn(f"{here} is set twice under different spellings; the later one counts")
        if got or previous:
            values[declared.name] = got[0] if got else before
        if got and declared.setting.inert:
            here.warn(f"{here} has no effect here: {declared.setting.inert}", "inert")
    if rest:
        values[rest.name] = rest.read(others, place)
    for each in fields.values():
        if each.default is NODEFAULT and each.name not in values:
            raise BadValue(f"it needs a valid `{each.name}`")
    return section(**values).checked(place)


def _merged(items: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """[UI] and [ui.toast] are two tables to TOML, and one to whoever wrote them."""
    entries: dict[str, Any] = {}
    spellings: dict[str, list[tuple[str, dict[str, Any]]]] = {}
    for name, value in items:
        if isinstance(value, dict):
            spellings.setdefault(folded(name), []).append((name, value))
        entries[name] = value
    for (first, table), *others in spellings.values():
        if others:
            for name, _ in others:
                entries.pop(name, None)
            entries[first] = _merged([*table.items(), *(i for _, t in others for i in t.items())])
    return entries


def section_reader[S: Section](
    section: type[S], previous: S | None = None
) -> Callable[[Any, Place], S]:
    return lambda table, place: read_section(section, table, place, previous)


def list_reader(read: Reader, limit: int) -> Reader:
    """Reads an array; a bad item costs that item only."""

    def read_list(value: object, place: Place) -> tuple[Any, ...]:
        items = expect(value, list)
        if len(items) > limit:
            (place / limit).warn(f"{place} holds at most {limit} entries; ignoring the rest")
        return tuple(
            got for at, item in enumerate(items[:limit]) for got in (place / at).attempt(read, item)
        )

    return read_list


def read_named(table: object, place: Place, names: Collection[str], read: Reader) -> dict[str, Any]:
    """A table of like values whose keys are among `names`; any key if there are no names."""
    values = {}
    for name, value in expect(table, dict).items():
        if names and folded(name) not in map(folded, names):
            (place / name).unknown(value, names)
        else:
            values.update({folded(name): got for got in (place / name).attempt(read, value)})
    return values


_TYPE_NAMES = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "a string",
    list: "an array",
    dict: "a table",
}


def expect[T](value: object, kind: type[T]) -> Any:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError:
        raise BadValue(f"expected {_TYPE_NAMES[kind]}{_retyped(value, kind)}") from None


def _retyped(value: object, kind: type) -> str:
    """The fix for a value that only has the wrong type, such as "26" for 26."""
    if kind is list:
        return f"; write [{shown(value)}]"
    if kind is str:
        return "; put it in quotes" if isinstance(value, int | float) else ""
    text = str(value).strip().lower()
    text = {"yes": "true", "on": "true", "no": "false", "off": "false"}.get(text, text)
    try:
        return f"; write {shown(msgspec.convert(text, kind, strict=False))}"
    except msgspec.ValidationError:
        return ""


def choice(value: object, choices: Collection[str]) -> Any:
    for option in choices:
        if isinstance(value, str) and folded(value) == folded(option):
            return option
    raise BadValue(f"expected one of {', '.join(choices)}{suggestion(str(value), choices)}")


def choice_reader(choices: tuple[str, ...], older: dict[object, str]) -> Reader:
    """Reads one of `choices`, or an older spelling of one."""

    def read(value: object, place: Place) -> object:
        spelling = folded(value) if isinstance(value, str) else value
        known = isinstance(spelling, str | bool) and spelling in older
        return older[spelling] if known else choice(value, choices)

    return read


def folded(name: str) -> str:
    """Names ignore case, and take a space or a hyphen for an underscore."""
    return name.strip().lower().replace("-", "_").replace(" ", "_")


def suggestion(word: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(word[:64].lower(), list(known), n=1, cutoff=0.7)
    return f" (did you mean {close[0]}?)" if close else ""


def shown(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 60 else text[:59] + "…"
