"""The kinds of agent: one bundled rule file each, and the user's files on top of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal

from herdr.agents.input_box import InputLayout
from herdr.agents.manifest import (
    KIND_ID,
    MAX_BYTES,
    Hooks,
    InvalidManifest,
    Manifest,
    Program,
    Rule,
    parse_manifest,
    parse_trusted,
    version_key,
)
from herdr.agents.names import BUNDLED_DIRECTORY, normalized, rule_files

Origin = Literal["bundled", "remote", "local override"]


@dataclass(frozen=True)
class Kind:
    id: str
    aliases: tuple[str, ...] = ()
    program: Program = Program()  # noqa: RUF009 (frozen)
    input: InputLayout = InputLayout()  # noqa: RUF009 (frozen)
    hooks: Hooks | None = None
    rules: tuple[Rule, ...] = ()
    """Highest priority first."""
    origin: Origin = "bundled"
    source: str = "bundled"
    version: str | None = None
    remote_version: str | None = None
    warning: str | None = None

    @property
    def executable(self) -> str:
        return self.program.executable or self.id

    @property
    def hook_source(self) -> str | None:
        return (self.hooks.source or f"herdr:{self.id}") if self.hooks else None

    @property
    def shadows_remote(self) -> bool:
        return self.origin == "local override" and self.remote_version is not None

    def overlaid(self, manifest: Manifest, origin: Origin, source: str) -> Kind:
        """A file replaces all the rules, and each of the other tables that it has."""
        rules = sorted(manifest.rules, key=lambda rule: -rule.priority)
        return replace(
            self,
            aliases=tuple(dict.fromkeys(map(normalized, self.aliases + manifest.aliases))),
            program=manifest.program or self.program,
            input=manifest.input or self.input,
            hooks=manifest.hooks or self.hooks,
            rules=tuple(rules) or self.rules,
            origin=origin,
            source=source,
            version=manifest.version,
        )


class Catalog:
    def __init__(self, overrides: str | None = None, downloads: str | None = None) -> None:
        """Read the rule files now. A broken one is skipped, with a warning."""
        self._kinds = {
            kind: Kind(kind).overlaid(manifest, "bundled", "bundled")
            for kind, manifest in _bundled().items()
        }
        self.warnings: dict[str, str] = {}
        """By the name of the file, which may be that of no kind."""
        for name, path in rule_files(downloads).items() if downloads else ():
            if name in self._kinds and (manifest := self._read(self._kinds[name], path)):
                self._add_download(self._kinds[name], manifest, path)
        for name, path in rule_files(overrides).items() if overrides else ():
            kind = self.find(name) or Kind(name)
            if manifest := self._read(kind, path):
                self._kinds[kind.id] = kind.overlaid(manifest, "local override", path)
        for name in self.warnings.keys() & self._kinds.keys():
            self._kinds[name] = replace(self._kinds[name], warning=self.warnings[name])

    def __iter__(self) -> Iterator[Kind]:
        return iter(self._kinds.values())

    def find(self, name: str) -> Kind | None:
        """The kind with this id, alias or program name, in any letter case."""
        name = normalized(name)
        return self._kinds.get(name) or next(
            (kind for kind in self if _is_called(kind, name)), None
        )

    def _read(self, kind: Kind, path: str) -> Manifest | None:
        try:
            with open(path, "rb") as file:
                return manifest_for(kind, file.read(MAX_BYTES + 1))
        except (OSError, InvalidManifest) as error:
            self.warnings[kind.id] = f"{path} was skipped: {getattr(error, 'strerror', error)}"
            return None

    def _add_download(self, kind: Kind, manifest: Manifest, path: str) -> None:
        if version_key(manifest.version) >= version_key(kind.version):
            kind = kind.overlaid(manifest, "remote", f"remote:{path}")
        self._kinds[kind.id] = replace(kind, remote_version=manifest.version)


def manifest_for(kind: Kind, data: bytes) -> Manifest:
    """Parse a file that is meant for `kind`. Raises InvalidManifest."""
    manifest = parse_manifest(data)
    if not KIND_ID.fullmatch(kind.id):
        raise InvalidManifest("a kind's name is made of a-z, 0-9, dot, hyphen and underscore")
    if not any(_is_called(kind, normalized(name)) for name in (manifest.id, *manifest.aliases)):
        raise InvalidManifest(f"its id is {manifest.id!r}, not {kind.id!r}")
    return manifest


def _is_called(kind: Kind, name: str) -> bool:
    pattern = kind.program.name_pattern
    return name in (kind.id, kind.executable, *kind.aliases) or bool(
        pattern and pattern.search(name)
    )


@cache
def _bundled() -> dict[str, Manifest]:
    files = rule_files(BUNDLED_DIRECTORY)
    return {kind: parse_trusted(Path(path).read_text("utf-8")) for kind, path in files.items()}
