"""Checking and resetting config.toml. No server is needed."""

import time
from pathlib import Path

from herdr.agents.names import BUNDLED_DIRECTORY, rule_files
from herdr.cli.call import Call
from herdr.cli.errors import Failure
from herdr.config.defaults import default_config_text
from herdr.config.loading import ConfigError, load_config
from herdr.host.files import write_atomically
from herdr.host.paths import agent_overrides_dir, config_file
from herdr.protocol.command_line import command
lazy from herdr.config.editing import without_keys


@command("--default-config")
def default_config(call: Call) -> None:
    """Print a config.toml with every key at its default."""
    print(default_config_text(), end="")


@command("config check")
def check(call: Call) -> int:
    """Check config.toml, and name keys that have no effect. Exits 1 if there are mistakes."""
    directories = (BUNDLED_DIRECTORY, agent_overrides_dir())
    kinds = [kind for directory in directories for kind in rule_files(directory)]
    loaded = load_config(config_file(), agent_kinds=kinds)
    print("config: issues found" if loaded.diagnostics else "config: ok")
    for line in (*loaded.diagnostics, *loaded.notes):
        print(line)
    return 1 if loaded.diagnostics else 0


@command("config reset-keys")
def reset_keys(call: Call) -> None:
    """Go back to the default key bindings, keeping a copy of config.toml beside it."""
    path = config_file()
    try:
        content = without_keys(path)
        if content is None:
            print(f"{path} sets no keys; the defaults are in force.")
            return
        backup = _unused_backup_name(path)
        write_atomically(backup, Path(path).read_bytes())
        write_atomically(path, content)
    except (ConfigError, OSError) as error:
        raise Failure(f"herdr: {path} was not changed: {error}") from None
    print(f"Removed the key bindings from {path}\nBackup: {backup}")
    print("Apply it to a running session with `herdr server reload-config`.")


def _unused_backup_name(path: str) -> Path:
    stamp = int(time.time())
    while (backup := Path(f"{path}.bak-keybind-v2-{stamp}")).exists():
        stamp += 1
    return backup
