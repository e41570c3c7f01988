"""Which agent, if any, a terminal's foreground processes are."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from herdr.agents.catalog import Catalog, Kind
from herdr.agents.names import normalized

HINT_VARIABLE = "HERDR_AGENT"

_RUNTIME = re.compile(
    r"(?P<js>node(?:js)?|bun)|(?P<python>(?:python|pypy)[\d.]*t?)|(?:ba|da|z|fi)?sh"
)
_OPTIONS_WITH_VALUE = frozenset(
    ("-r", "--require", "--loader", "--import", "--experimental-loader", "--inspect-port")
) | {"-W", "-X", "-S", "-L", "-o"}
_INLINE_JS = re.compile(r"-e|-p|-pe|--(?:eval|print)(?:=.*)?", re.DOTALL)
_INLINE_CODE = re.compile(r"-[a-zA-Z]*c|--command(?:=.*)?", re.DOTALL)


class Process(Protocol):
    @property
    def pid(self) -> int: ...
    @property
    def name(self) -> str: ...
    @property
    def argv(self) -> Sequence[str]: ...


class Identity(NamedTuple):
    """`arguments` are the agent's own: what follows its program or script."""

    kind: Kind
    pid: int
    arguments: Sequence[str] = ()


def identify(
    catalog: Catalog, group: Sequence[Process], environment: Callable[[int], Mapping[str, str]]
) -> Identity | None:
    """`group` is the foreground process group, leader first."""
    for members in (group[:1], group[1:]):
        for process in members:
            if kind := catalog.find(environment(process.pid).get(HINT_VARIABLE, "")):
                return Identity(kind, process.pid)
        for recognise in (_by_arguments, _by_name):
            for process in members:
                if identity := recognise(catalog, process):
                    return identity
    return None


def _by_name(catalog: Catalog, process: Process) -> Identity | None:
    kind = catalog.find(process.name)
    return Identity(kind, process.pid, process.argv[1:]) if kind else None


def _by_arguments(catalog: Catalog, process: Process) -> Identity | None:
    if not process.argv:
        return None
    program, *arguments = process.argv
    if runtime := _RUNTIME.fullmatch(_program_name(program)):
        program, *arguments = _script_and_arguments(runtime.lastgroup, arguments) or [""]
    kind = _by_path(catalog, program) or _by_path(catalog, _link_target(program))
    return Identity(kind, process.pid, arguments) if kind else None


def _script_and_arguments(language: str | None, arguments: list[str]) -> list[str]:
    """Nothing for inline code. A Python module stands in for a script."""
    inline = _INLINE_JS if language == "js" else _INLINE_CODE
    position = 0
    while position < len(arguments):
        argument = arguments[position]
        if inline.fullmatch(argument):
            break
        if argument == "--":
            return arguments[position + 1 :]
        if language == "python" and argument == "-m" and arguments[position + 1 :]:
            package = arguments[position + 1].partition(".")[0]
            return [package.replace("_", "-"), *arguments[position + 2 :]]
        if not argument.startswith("-"):
            return arguments[position:]
        # Python's -S takes no value, unlike that of other runtimes.
        takes_value = argument in _OPTIONS_WITH_VALUE and (language, argument) != ("python", "-S")
        position += 1 + takes_value
    return []


def _by_path(catalog: Catalog, path: str) -> Kind | None:
    inside = path.rpartition("node_modules/")[2] if "node_modules/" in path else path
    return catalog.find(os.path.basename(path)) or next(
        (
            kind
            for kind in catalog
            for package in kind.program.packages
            if f"{inside}/".startswith(f"{package}/")
        ),
        None,
    )


def _link_target(path: str) -> str:
    """A relative path is left alone: it is relative to another process's directory."""
    return os.path.realpath(path) if os.path.isabs(path) else ""


def _program_name(path: str) -> str:
    return normalized(os.path.basename(path)).removeprefix("-")
