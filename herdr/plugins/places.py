"""A plugin's directories. The names are Herdr's, so both programs find the same ones."""

import hashlib
import re
import shutil
from pathlib import Path

from herdr.host.files import make_private_directory
from herdr.host.paths import config_dir, state_dir
from herdr.model import Refused

MANIFEST_NAME = "herdr-plugin.toml"


def checkouts_dir() -> Path:
    return Path(config_dir(), "plugins", "github")


def checkout_dir(plugin_id: str) -> Path:
    return checkouts_dir() / _slug(plugin_id)


def plugin_config_dir(plugin_id: str) -> Path:
    return Path(config_dir(), "plugins", "config", encoded_id(plugin_id))


def plugin_state_dir(plugin_id: str) -> Path:
    return Path(state_dir(), "plugins", encoded_id(plugin_id))


def create_user_dirs(plugin_id: str) -> None:
    """A new config directory starts as a copy of the one that early versions of Herdr used."""
    config = plugin_config_dir(plugin_id)
    names = {plugin_id, _slug(plugin_id)} - {".", "..", "config", "github"}
    former = [Path(config_dir(), "plugins", name) for name in sorted(names, key=len)]
    try:
        if not config.exists() and (seed := next(filter(Path.is_dir, former), None)):
            shutil.copytree(seed, config, symlinks=True)
        make_private_directory(config)
        make_private_directory(plugin_state_dir(plugin_id))
    except OSError as error:
        raise Refused(
            "plugin_user_dir_create_failed", f"cannot create {plugin_id}'s directories: {error}"
        ) from error


def _slug(plugin_id: str) -> str:
    digest = hashlib.sha256(plugin_id.encode()).hexdigest()
    return f"{plugin_id.replace(':', '-')[:80]}-{digest[:12]}"


def encoded_id(plugin_id: str) -> str:
    """Distinct for distinct ids, even where file names ignore case."""
    return re.sub(r"[^a-z0-9._-]|\.\Z", lambda match: f"%{ord(match[0]):02X}", plugin_id)
