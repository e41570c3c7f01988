"""The saved machines, in machines.json beside config.toml."""

import contextlib
import fcntl
import json
import os
from collections.abc import Iterator

import msgspec

from herdr.cli.errors import Failure
from herdr.host.files import make_private_directory, open_private, write_atomically
from herdr.host.paths import DEFAULT_SESSION, config_dir
from herdr.host.ssh import check_target

# What merged output calls the session on this machine.
LOCAL = "local"


class Machine(msgspec.Struct):
    """`binary` is where herdr was last found there."""

    id: str
    label: str
    target: str
    session: str = DEFAULT_SESSION
    enabled: bool = True
    binary: str = "herdr"

    def __post_init__(self) -> None:
        check_target(self.target)


def _path() -> str:
    return os.path.join(config_dir(), "machines.json")


def saved() -> list[Machine]:
    try:
        with open(_path(), encoding="utf-8-sig") as file:
            return msgspec.convert(json.loads(file.read().strip() or "[]"), list[Machine])
    except FileNotFoundError:
        return []
    except (ValueError, RecursionError) as error:
        raise Failure(f"{_path()} cannot be read, and was left as it is: {error}") from None


def find(machines: list[Machine], name: str) -> Machine:
    for machine in machines:
        if name in (machine.id, machine.label):
            return machine
    raise Failure(f"no saved machine is called {name}; `herdr machine list` shows them")


def find_enabled(name: str) -> Machine:
    machine = find(saved(), name)
    if not machine.enabled:
        raise Failure(f"{machine.label} is disabled; run `herdr machine enable {machine.id}`")
    return machine


@contextlib.contextmanager
def editing() -> Iterator[list[Machine]]:
    """The list, saved afterwards. Commands that edit it at the same time take turns."""
    make_private_directory(config_dir())
    with open(os.path.join(config_dir(), ".machines.lock"), "wb", opener=open_private) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        machines = saved()
        yield machines
        write_atomically(_path(), msgspec.json.format(msgspec.json.encode(machines)) + b"\n")
