"""Where a plugin is installed from: a repository on GitHub, or one on this machine."""

import os
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from herdr.protocol.plugin_shapes import PluginInfo, PluginSource

_GITHUB = re.compile(r"(?P<owner>\w[\w.-]*)/(?P<repo>[\w.-]+?)(?:\.git)?(?:/(?P<subdir>.*))?", re.A)


def parse_source(written: str, ref: str | None = None) -> PluginSource:
    """Raises ValueError for anything but OWNER/REPO[/DIR] or a path in a local repository."""
    if written.startswith("file://"):
        written = unquote(urlsplit(written).path)
    if written.startswith(("/", ".", "~")):
        path = Path(os.path.expanduser(written)).resolve()
        root = next(filter(_is_repository, (path, *path.parents)), None)
        if root is None:
            raise ValueError(
                f"{path} is not in a git repository; `plugin link` takes any directory"
            )
        subdir = str(path.relative_to(root)) if path != root else None
        return PluginSource(url=str(root), subdir=subdir, requested_ref=ref)
    match = _GITHUB.fullmatch(written.rstrip("/"))
    if match is None or {"", ".", ".."} & set(match[0].split("/")):
        raise ValueError(
            f"{written!r} is neither OWNER/REPO[/DIR] nor a path that starts with . or /"
        )
    return PluginSource(
        "github", match["owner"], match["repo"], subdir=match["subdir"], requested_ref=ref
    )


def _is_repository(path: Path) -> bool:
    return (path / ".git").exists() or ((path / "HEAD").is_file() and (path / "objects").is_dir())


def repository_url(source: PluginSource) -> str:
    return source.url or f"https://github.com/{source.owner}/{source.repo}.git"


def location(source: PluginSource) -> str:
    """The source as `plugin install` takes it."""
    repository = source.url or f"{source.owner}/{source.repo}"
    return f"{repository}/{source.subdir}" if source.subdir else repository


def is_installed(plugin: PluginInfo) -> bool:
    """Whether it came by `plugin install`, rather than by `plugin link`."""
    return plugin.source.kind == "github" or plugin.source.url is not None


def describe_source(plugin: PluginInfo) -> str:
    source = plugin.source
    if not is_installed(plugin):
        return f"local:{plugin.plugin_root}"
    version = source.requested_ref or source.resolved_commit or "HEAD"
    return f"{'git' if source.url else 'github'}:{location(source)}@{version}"
