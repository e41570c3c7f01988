"""Installing, removing and inspecting an integration: plan every change, then make all or none."""

import contextlib
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import msgspec

from herdr.agents.integrations.edits import Edit
from herdr.agents.integrations.rendering import render, version_of
from herdr.agents.integrations.targets import PI, Target
from herdr.agents.integrations.undo import Patch, Receipt
from herdr.host.files import write_atomically
from herdr.host.versions import is_older

MAX_FILE_BYTES = 4 * 1024 * 1024
_BOM = "\ufeff"

Plan = dict[Path, str | None]
"""New contents by file, in the order of writing. None deletes."""


class IntegrationFailed(Exception):
    """Nothing was changed; the message says why."""


@dataclass(frozen=True)
class Status:
    target: Target
    state: Literal["not installed", "current", "outdated", "needs repair"]
    path: Path
    version: int | None = None

    @property
    def available(self) -> bool:
        return self.state != "not installed" or shutil.which(self.target.command) is not None

    @property
    def is_stale(self) -> bool:
        return self.state in ("outdated", "needs repair")

    def record(self) -> dict[str, object]:
        """As `integration.list` gives it, where a broken install counts as outdated."""
        return {
            "target": self.target.api_name,
            "label": self.target.name,
            "command": self.target.command,
            "available": self.available,
            "state": "outdated" if self.is_stale else self.state.replace(" ", "_"),
        }

    def __str__(self) -> str:
        version = "legacy" if self.version is None else f"v{self.version}"
        if self.state == "outdated":
            version += f" < v{self.target.version}"
        detail = "" if self.state == "not installed" else f" ({version})"
        return f"{self.target.name}: {self.state}{detail} ({self.path})"


def status(target: Target) -> Status:
    directory = target.directory()
    path = directory / next(iter(target.files))
    try:
        script = _read(path)
    except IntegrationFailed:
        return Status(target, "needs repair", path)
    if script is None:
        return Status(target, "not installed", path)
    version = version_of(script)
    if version is None or version < target.version:
        return Status(target, "outdated", path, version)
    # Herdr's own hermes plugin has no shell hook beside it.
    needed = [name for name, source in list(target.files.items())[1:] if source != "hook"]
    whole = all((directory / name).is_file() for name in needed)
    whole = whole and all(_is_registered(directory, edit) for edit in target.edits)
    return Status(target, "current" if whole else "needs repair", path, version)


def install(target: Target) -> list[str]:
    """Install or update the integration, and say what was done."""
    directory = target.directory()
    _check_agent(target, directory)
    receipt = _read_receipt(target, directory)
    plan: Plan = {directory / name: render(target, script) for name, script in target.files.items()}
    hook = str(list(plan)[-1])
    for edit in target.edits:
        path = directory / edit.file
        text = _read(path)
        add = partial(edit.add, script=hook)
        if _edited(path, text, add) == text:
            continue
        original = _before_install(receipt, edit, text)
        plan[path] = written = _edited(path, original, add)
        if not _is_registered(directory, edit, written):
            raise IntegrationFailed(f"{path} was left alone: its layout cannot be edited safely")
        receipt.patches[edit.file] = Patch.between(written or "", original)
    receipt.created_directories += sorted(
        {
            str(parent.relative_to(directory))
            for path in plan
            for parent in path.parents
            if parent.is_relative_to(directory) and not parent.exists()
        }
    )
    receipt_path = _receipt_path(target, directory)
    changed = _carry_out({receipt_path: msgspec.json.encode(receipt).decode(), **plan})
    messages = [f"wrote {path}" for path in changed if path != receipt_path]
    verdict = "installed" if messages else "already installed"
    messages.append(f"{target.name} integration {verdict} (v{target.version})")
    return [*messages, target.note] if target.note else messages


def uninstall(target: Target) -> list[str]:
    """Remove the integration, whichever version of herdr installed it, and say what was done."""
    directory = target.directory()
    receipt = _read_receipt(target, directory)
    plan: Plan = {}
    for edit in target.edits:
        path = directory / edit.file
        original = _before_install(receipt, edit, _read(path))
        is_our_file = path.stem == "herdr"
        plan[path] = None if is_our_file else _edited(path, original, edit.remove)
    plan |= {directory / name: None for name in target.files}
    receipt_path = _receipt_path(target, directory)
    changed = _carry_out({**plan, receipt_path: None})
    for folder in {(directory / name).parent for name in target.files}:
        if folder.name.startswith("herdr"):
            shutil.rmtree(folder / "__pycache__", ignore_errors=True)
            receipt.created_directories.append(str(folder))
    for name in sorted(receipt.created_directories, key=len, reverse=True):
        with contextlib.suppress(OSError):  # It has other files in it by now.
            (directory / name).rmdir()
    messages = [
        f"{'removed' if plan[path] is None else 'restored'} {path}"
        for path in changed
        if path != receipt_path
    ]
    verdict = "uninstalled" if messages else "was not installed"
    return [*messages, f"{target.name} integration {verdict}"]


def _check_agent(target: Target, directory: Path) -> None:
    if not directory.is_dir() and not target.creates_directory:
        raise IntegrationFailed(f"{directory} not found; install {target.name} and run it once")
    if target.name == "omp" and directory.resolve() == PI.directory().resolve():
        raise IntegrationFailed(f"{directory} is pi's directory too, so pi would load omp's hook")
    if target.oldest_agent_version:
        try:
            banner = subprocess.run(
                [target.command, "--version"],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=5,
            ).stdout.decode(errors="replace")
        except OSError, subprocess.TimeoutExpired:
            return  # The agent may be on a PATH that we do not see.
        found = re.search(r"\d+\.\d+\.\d+", banner)
        if found and is_older(found[0], than=target.oldest_agent_version):
            raise IntegrationFailed(
                f"{target.name} {found[0]} lacks the hooks; "
                f"update it to {target.oldest_agent_version} or later"
            )


def _is_registered(directory: Path, edit: Edit, text: str | None = None) -> bool:
    try:
        return edit.holds((text or _read(directory / edit.file) or "").removeprefix(_BOM))
    except IntegrationFailed, ValueError:
        return False


def _before_install(receipt: Receipt, edit: Edit, text: str | None) -> str | None:
    patch = receipt.patches.get(edit.file)
    return patch.undo(text) if patch and text is not None else text


def _edited(path: Path, text: str | None, edit: Callable[[str], str]) -> str | None:
    """Run an edit on plain text, and give the result the file's byte order mark and line ends."""
    body = (text or "").removeprefix(_BOM)
    newline = "\r\n" if 0 < body.count("\r\n") == body.count("\n") else "\n"
    with _blaming(path):
        result = edit(body.replace(newline, "\n")).replace("\n", newline)
    if text is None:
        return result or None
    return _BOM + result if text.startswith(_BOM) else result


def _read(path: Path) -> str | None:
    with _blaming(path), contextlib.suppress(FileNotFoundError, NotADirectoryError):
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ValueError(f"it is larger than {MAX_FILE_BYTES >> 20} MiB")
        return path.read_bytes().decode()
    return None


@contextlib.contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RecursionError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise IntegrationFailed(f"{path} was left alone: {cause}") from error


def _receipt_path(target: Target, directory: Path) -> Path:
    return directory / f".herdr-{target.name}-undo"


def _read_receipt(target: Target, directory: Path) -> Receipt:
    try:
        return msgspec.json.decode(_read(_receipt_path(target, directory)) or "{}", type=Receipt)
    except msgspec.DecodeError:
        return Receipt()  # Without it, our entries are still found and removed one by one.


def _carry_out(plan: Plan) -> list[Path]:
    """Write what differs and return those files. A failure puts the earlier ones back."""
    before = {path: _read(path) for path in plan}
    done: list[Path] = []
    try:
        for path, text in plan.items():
            if text != before[path]:
                _write(path, text)
                done.append(path)
    except IntegrationFailed:
        for path in reversed(done):
            _write(path, before[path])
        raise
    return done


def _write(path: Path, text: str | None) -> None:
    with _blaming(path):
        if text is None:
            path.resolve().unlink()
        else:
            write_atomically(path, text.encode(), 0o755 if path.suffix == ".sh" else 0o600)
