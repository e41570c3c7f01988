"""Fetching and building a plugin beside its final place, and swapping it in."""

import contextlib
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import trio
from msgspec.structs import replace

from herdr.host.clock import now_ms
from herdr.host.files import make_private_directory
from herdr.host.git import GitError, git
from herdr.plugins.manifest import read_manifest, runs_here
from herdr.plugins.places import checkout_dir, checkouts_dir
from herdr.plugins.sources import location, repository_url
from herdr.protocol.plugin_shapes import PluginInfo, PluginSource


class InstallFailed(Exception):
    """Whatever was installed before is still there."""


@dataclass(frozen=True)
class Fetched:
    """A checkout of which nothing has run yet."""

    plugin: PluginInfo
    directory: Path

    def build(self) -> None:
        """Run the build commands, with their output on stderr."""
        manifest = Path(self.plugin.manifest_path)
        agreed = manifest.read_bytes()
        for step in self.plugin.build:
            if runs_here(self.plugin, step):
                _build(step.command, self.plugin.plugin_root)
                if not manifest.is_file() or manifest.read_bytes() != agreed:
                    raise InstallFailed("the build changed the manifest after its preview")

    @contextlib.contextmanager
    def swapped_in(self) -> Iterator[tuple[Path, PluginSource]]:
        """Give the final root and source to register. A failure brings the old checkout back."""
        final, former = checkout_dir(self.plugin.plugin_id), self.directory.with_name("former")
        source = replace(self.plugin.source, managed_path=str(final), installed_unix_ms=now_ms())
        if final.exists():
            final.rename(former)
        try:
            self.directory.rename(final)
            yield final / (source.subdir or ""), source
        except BaseException:
            shutil.rmtree(final, ignore_errors=True)
            if former.exists():
                former.rename(final)
            raise


@contextlib.contextmanager
def fetch(source: PluginSource) -> Iterator[Fetched]:
    """Raises InstallFailed, or Refused for a bad manifest."""
    make_private_directory(checkouts_dir())
    with tempfile.TemporaryDirectory(prefix=".fetch-", dir=checkouts_dir()) as scratch:
        directory = Path(scratch, "checkout").resolve()
        directory.mkdir()
        _git(directory, "init")
        ref = source.requested_ref or "HEAD"
        _git(directory, "fetch", "--depth=1", "--", repository_url(source), ref)
        _git(directory, "checkout", "--detach", "FETCH_HEAD")
        root = (directory / (source.subdir or "")).resolve()
        if not root.is_relative_to(directory) or not root.is_dir():
            raise InstallFailed(f"{location(source)} is not a directory of that repository")
        source = replace(source, resolved_commit=_git(directory, "rev-parse", "HEAD"))
        yield Fetched(replace(read_manifest(root), source=source), directory)


def remove_checkout(plugin: PluginInfo) -> None:
    """Only ever deletes in our own directory, whatever path the registry holds."""
    if plugin.source.managed_path:
        shutil.rmtree(checkout_dir(plugin.plugin_id), ignore_errors=True)


def _git(directory: Path, *arguments: str) -> str:
    try:
        return trio.run(git, str(directory), *arguments).strip()
    except GitError as error:
        raise InstallFailed(f"git {arguments[0]} failed: {error}") from error


def _build(command: list[str], root: str) -> None:
    # A build must not act on the session that the install happens to be typed in.
    env = {name: value for name, value in os.environ.items() if not name.startswith("HERDR_")}
    try:
        subprocess.run(command, cwd=root, env=env, stdin=subprocess.DEVNULL, stdout=2, check=True)
    except OSError as error:
        raise InstallFailed(f"cannot run `{shlex.join(command)}`: {error.strerror}") from error
    except subprocess.CalledProcessError as error:
        raise InstallFailed(
            f"the build failed: `{shlex.join(command)}` exited with {error.returncode}"
        ) from error
