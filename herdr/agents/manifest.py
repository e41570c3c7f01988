"""The rule file: all that is known about one kind of agent, as TOML."""

import re
import tomllib
from collections.abc import Iterator
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct, field

from herdr.agents.input_box import InputLayout
from herdr.agents.patterns import Pattern, compile_pattern
from herdr.agents.regions import region_reader
from herdr.events.agents import AgentState

ENGINE_VERSION = 3
MAX_BYTES = 1 << 20
MAX_DEPTH = 8
MAX_GATES = 512
MAX_STRINGS_PER_GATE = 32
MAX_STRINGS = 1024
MAX_STRING_LENGTH = 512
KIND_ID = re.compile(r"[a-z0-9][a-z0-9._-]{0,63}")


class InvalidManifest(ValueError):
    """The message says what is wrong, and where."""


class _Table(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    pass


class Gate(_Table, frozen=True, kw_only=True):
    contains: tuple[str, ...] = ()
    regex: tuple[Pattern, ...] = ()
    line_regex: tuple[Pattern, ...] = ()
    all_of: tuple[Gate, ...] = field(default=(), name="all")
    any_of: tuple[Gate, ...] = field(default=(), name="any")
    none_of: tuple[Gate, ...] = field(default=(), name="not")

    @property
    def strings(self) -> list[str]:
        return [*self.contains, *(pattern.source for pattern in self.regex + self.line_regex)]


class Rule(Gate, frozen=True, kw_only=True):
    id: Annotated[str, Meta(min_length=1)]
    state: AgentState = "unknown"
    priority: int = 0
    region: str = "whole_recent"
    visible_idle: bool = False
    visible_working: bool = False
    visible_blocker: bool = False
    skip_state_update: bool = False


class Program(_Table, frozen=True, kw_only=True):
    """How the agent is recognised, started and resumed."""

    executable: str | None = None
    name_pattern: Pattern | None = None
    packages: tuple[str, ...] = ()
    resume: tuple[str, ...] = ()
    resume_special: dict[str, tuple[str, ...]] = {}
    repeatable_options: tuple[str, ...] = ()
    keeps_history_on_clear: bool = False


class Hooks(_Table, frozen=True, kw_only=True):
    """What the reports of the agent's own integration count for."""

    reports: Literal["session", "lifecycle"]
    source: str | None = None
    session_replaced_on: tuple[str, ...] = ()
    session_is_path: bool = False
    session_from_state: bool = True


class Manifest(_Table, frozen=True, kw_only=True):
    id: str
    aliases: tuple[str, ...] = ()
    version: Annotated[str, Meta(pattern=r"^\d{1,18}(\.\d{1,18})*$")] | None = None
    min_engine_version: Annotated[int, Meta(le=ENGINE_VERSION)] | None = None
    updated_at: str | None = None
    rules: Annotated[tuple[Rule, ...], Meta(max_length=128)] = ()
    program: Program | None = None
    hooks: Hooks | None = None
    input: InputLayout | None = None


def version_key(version: str | None) -> tuple[int, ...]:
    return tuple(map(int, version.split("."))) if version else ()


def parse_manifest(data: bytes) -> Manifest:
    """Raises InvalidManifest."""
    if len(data) > MAX_BYTES:
        raise InvalidManifest(f"the file is larger than {MAX_BYTES} bytes")
    try:
        manifest = msgspec.convert(
            tomllib.loads(data.decode("utf-8-sig")), Manifest, dec_hook=_decode_pattern
        )
        _check(manifest)
    except UnicodeDecodeError:
        raise InvalidManifest("the file is not UTF-8 text") from None
    except RecursionError:
        raise InvalidManifest("the file is nested too deeply") from None
    except (ValueError, msgspec.ValidationError) as error:
        raise InvalidManifest(str(error)) from None
    return manifest


def parse_trusted(text: str) -> Manifest:
    """With no checks, and with patterns that compile at their first use."""
    return msgspec.convert(
        tomllib.loads(text), Manifest, dec_hook=lambda _, source: Pattern(source)
    )


def _decode_pattern(_: type, source: object) -> Pattern:
    if not isinstance(source, str):
        raise TypeError("a pattern must be a string")
    return compile_pattern(source)


def _check(manifest: Manifest) -> None:
    if not (manifest.rules or manifest.program or manifest.input):
        raise ValueError("the file has no [[rules]]")
    if manifest.input and not all("text" in box.compiled.groupindex for box in manifest.input.box):
        raise ValueError("each pattern in input.box needs a group named text")
    gates: list[Gate] = []
    for rule in manifest.rules:
        try:
            _check_rule(rule, manifest)
            gates += _checked_gates(rule, depth=0, negated=False)
        except ValueError as error:
            raise ValueError(f"rule {rule.id}: {error}") from None
    if len(gates) > MAX_GATES:
        raise ValueError(f"the file has more than {MAX_GATES} gates")
    if sum(len(gate.strings) for gate in gates) > MAX_STRINGS:
        raise ValueError(f"the file has more than {MAX_STRINGS} strings")


def _check_rule(rule: Rule, manifest: Manifest) -> None:
    region_reader(rule.region)
    if "top_non_empty_lines" in rule.region and manifest.min_engine_version in range(3):
        raise ValueError("top_non_empty_lines needs min_engine_version 3")
    visible = rule.visible_idle or rule.visible_working or rule.visible_blocker
    if rule.skip_state_update and (visible or rule.state != "unknown"):
        raise ValueError('skip_state_update needs state = "unknown" and no visible_* flag')


def _checked_gates(gate: Gate, depth: int, *, negated: bool) -> Iterator[Gate]:
    strings = gate.strings
    if depth > MAX_DEPTH:
        raise ValueError(f"gates are nested more than {MAX_DEPTH} deep")
    if not (strings or gate.all_of or gate.any_of or (negated and gate.none_of)):
        raise ValueError("a gate needs one of contains, regex, line_regex, all and any")
    if len(strings) > MAX_STRINGS_PER_GATE:
        raise ValueError(f"a gate has more than {MAX_STRINGS_PER_GATE} strings")
    if any(len(string) > MAX_STRING_LENGTH for string in strings):
        raise ValueError(f"a string is longer than {MAX_STRING_LENGTH} characters")
    yield gate
    for inner in gate.all_of + gate.any_of:
        yield from _checked_gates(inner, depth + 1, negated=False)
    for inner in gate.none_of:
        yield from _checked_gates(inner, depth + 1, negated=True)
