"""From a file to settings, a keymap and diagnostics."""

import os
import re
import tomllib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from msgspec.structs import replace

from herdr.config.keymap import Keymap
from herdr.config.reading import ConfigError as ConfigError
from herdr.config.reading import Diagnostic, Place, Section, fields_of, folded, read_section
from herdr.config.settings import Config
lazy from herdr.config.lines import KeyLines

MAX_FILE_BYTES = 256 * 1024
# tomllib takes quadratic time over one dotted key.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){64}""")


@dataclass(frozen=True)
class Loaded:
    config: Config
    keymap: Keymap
    diagnostics: tuple[Diagnostic, ...] = ()
    notes: tuple[Diagnostic, ...] = ()  # valid keys that have no effect here
    failed: bool = False
    banner: str = ""  # for the interface to show until a clean reload

    @property
    def status(self) -> Literal["applied", "partial", "failed"]:
        return "failed" if self.failed else "partial" if self.diagnostics else "applied"


def load_config(
    path: str | os.PathLike[str],
    previous: Config | None = None,
    agent_kinds: Collection[str] = (),
    text: str | None = None,
) -> Loaded:
    """Never raises. What cannot be used keeps its `previous` value, else its default.

    Names of agents are checked only against `agent_kinds`, if those are given. `text` stands
    in for the file's content, as when the file is on another machine.
    """
    place = Place(Path(path).absolute().parent, agent_kinds)
    try:
        text = read_text(path) if text is None else text
        config = read_section(Config, parse(text), place, previous)
        keymap = Keymap(config.keys, place / "keys")
    except ConfigError as error:
        config = previous or Config()
        outcome = "keeping current config" if previous else "using defaults"
        problem = (Diagnostic((), str(error)),)
        return Loaded(
            config, Keymap(config.keys), problem, (), True, _banner(f" invalid; {outcome}")
        )
    found = _located(place.found, text)
    problems = tuple(each for each in found if each.kind != "inert")
    notes = tuple(each for each in found if each.kind == "inert")
    only_unknown = all(each.kind == "unknown" for each in problems)
    banner = _banner(" has unknown keys" if only_unknown else "") if problems else ""
    return Loaded(config, keymap, problems, notes, banner=banner)


def read_text(path: str | os.PathLike[str]) -> str:
    """The file's text, line endings untouched; "" if there is no file."""
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise ConfigError(f"{path} is larger than {MAX_FILE_BYTES // 1024} KiB")
        return data.decode("utf-8-sig")
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"line {line}: {path} is not UTF-8; save it as UTF-8") from None


def parse(text: str) -> dict[str, Any]:
    if re.search(r"\b(?:0x)?[0-9a-fA-F_o]{1000}", text):  # Python will not print an integer so long
        raise ConfigError("config parse error: a number has too many digits")
    try:
        if not _DEEP_KEY.search(text):
            return tomllib.loads(text)
    except RecursionError:
        pass
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(_syntax_error(str(error), text)) from None
    raise ConfigError("config parse error: tables or arrays are nested too deeply")


_SYNTAX_FIXES = {
    "\r.": "save the file with LF or CRLF line ends",
    "\xa0": "replace the no-break space with a plain one",
    r"^\s*```": "remove the Markdown fence",
    "[“”‘’]": "use straight quotes",
    r"^\s*(//|;)": "comments start with #",
    r"=\s*(True|False|TRUE|FALSE)\b": "write true and false in lower case",
    r"=\s*(?!true|false)[A-Za-z~/#]": "put text in quotes",
    r"^\s*[\w.]+\s*:": "write key = value",
    r'=\s*"[^"]*\\': "in double quotes, write \\\\ for a backslash",
}


def _syntax_error(message: str, text: str) -> str:
    at = re.search(r"at line (\d+)", message)
    line = text.split("\n")[int(at[1]) - 1] if at else ""
    fix = next((fix for sign, fix in _SYNTAX_FIXES.items() if re.search(sign, line[:500])), "")
    if "twice" in message or "overwrite" in message:
        fix = "a key or table may appear only once"
    return f"config parse error: {message}{fix and '; '}{fix}"


def _located(found: list[Diagnostic], text: str) -> list[Diagnostic]:
    if not found:
        return []
    lines = KeyLines(text)
    located = [
        replace(each, line=lines.line_of(each.path), message=_with_home(each)) for each in found
    ]
    return sorted(located, key=lambda each: each.line or 0)


def _with_home(diagnostic: Diagnostic) -> str:
    """The message, saying where an unknown key belongs if it is in the wrong table."""
    name = folded(str(diagnostic.path[-1]))
    homes = list(_homes(Config, name, "")) if diagnostic.kind == "unknown" else []
    if len(homes) != 1:
        return diagnostic.message
    return f"{diagnostic.message.partition(' (did you mean')[0]} (did you mean {homes[0]}?)"


def _homes(section: type[Section], name: str, prefix: str) -> Iterator[str]:
    for field in fields_of(section).values():
        if field.name == name and not field.setting.rest:
            yield f"[{prefix}{name}]" if field.is_section else prefix + name
        if field.is_section:
            yield from _homes(field.type, name, f"{prefix}{field.name}.")


def _banner(detail: str) -> str:
    return f"config.toml{detail}; herdr config check"
