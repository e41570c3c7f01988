"""Rule files from a published catalogue. They are fetched only when the user asks."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote, urljoin

import msgspec
from msgspec import Struct

from herdr.agents.catalog import Catalog, Kind, manifest_for
from herdr.agents.manifest import InvalidManifest, version_key

CATALOGUE_VARIABLE = "HERDR_AGENT_DETECTION_MANIFEST_CATALOG_URL"
STATUS_FILE = "last-check.json"


class Check(Struct, frozen=True):
    result: str
    error: str | None = None


class Status(Struct, frozen=True):
    """How the last update went."""

    at: int | None = None
    result: str | None = None
    agents: dict[str, Check] = {}


class _Entry(Struct):
    id: str
    path: str


class _Index(Struct):
    agents: list[_Entry]


def last_status(downloads: str) -> Status:
    try:
        return msgspec.json.decode(Path(downloads, STATUS_FILE).read_bytes(), type=Status)
    except OSError, msgspec.DecodeError:
        return Status()


def update(
    url: str,
    downloads: str,
    now: int,
    fetch: Callable[[str], bytes],
    save: Callable[[Path, bytes], object],
) -> Status:
    """Fetch every listed file of a bundled kind. Raises OSError or ValueError for the index."""
    index = msgspec.convert(tomllib.loads(fetch(url).decode("utf-8-sig")), _Index)
    catalog = Catalog(downloads=downloads)
    checks = {}
    for entry in index.agents:
        if kind := catalog.find(entry.id):
            try:
                data = fetch(_beside(url, entry.path))
                result = _judge(kind, data)
                if result == "updated":
                    save(Path(downloads, f"{kind.id}.toml"), data)
                checks[kind.id] = Check(result)
            except (OSError, ValueError) as error:
                checks[kind.id] = Check("failed", str(error))
    status = Status(now, "checked", checks)
    save(Path(downloads, STATUS_FILE), msgspec.json.encode(status))
    return status


def _beside(index_url: str, path: str) -> str:
    url = urljoin(index_url, path)
    if not url.startswith(urljoin(index_url, ".")) or ".." in unquote(url).split("/"):
        raise ValueError(f"{path} is outside the catalogue")
    return url


def _judge(kind: Kind, data: bytes) -> str:
    manifest = manifest_for(kind, data)
    if manifest.version is None or manifest.min_engine_version is None:
        raise InvalidManifest("a published file needs version and min_engine_version")
    if manifest.program or manifest.hooks:
        raise InvalidManifest("a published file may not say which program to run")
    newer = version_key(manifest.version) > version_key(kind.remote_version)
    return "updated" if newer else "current"
