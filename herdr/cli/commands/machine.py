"""Saving machines, so that `--machine` and `--all-machines` can reach them."""

import os
import shlex
from typing import Annotated

from herdr.cli import machines
from herdr.cli.call import Call, print_json
from herdr.cli.errors import Failure, Usage
from herdr.cli.fleet import ask_each
from herdr.cli.machines import Machine
from herdr.cli.remote_host import RemoteClient, RemoteHost, ssh_to
from herdr.client import HerdrError
from herdr.host.paths import DEFAULT_SESSION, session_paths
from herdr.protocol.command_line import command
lazy from herdr.cli.remote_setup import prepare

Name = Annotated[str, "The machine's id or label"]
AsJson = Annotated[bool, "Print JSON"]
_STATUS_SECONDS = 15
_NONE_SAVED = "No saved SSH machines."


@command("machine add", "target", with_machine="refused")
def add(
    call: Call,
    target: Annotated[str, "Anything that ssh accepts, such as user@host"],
    label: Annotated[str | None, "What to call it; by default the target"] = None,
    remote_session: Annotated[str, "The session to use there"] = DEFAULT_SESSION,
) -> None:
    """Start a session on an SSH host, then save the host. Offers to install herdr there."""
    try:
        session_paths(remote_session)
        ssh = ssh_to(target)
    except ValueError as error:
        raise Usage(str(error)) from None
    machine = Machine(os.urandom(8).hex(), target, target, remote_session)
    _name(machine, target if label is None else label, machines.saved())
    machine.binary = prepare(ssh, remote_session)
    with machines.editing() as saved:
        _name(machine, machine.label, saved)
        saved.append(machine)
    usage = f"herdr --machine {shlex.quote(machine.label)} ..."
    print(f"Saved SSH machine {machine.id}. Use it with `{usage}`.")


@command("machine list", with_machine="refused")
def list_machines(call: Call, json: AsJson = False) -> None:
    """List the saved machines: id, label, target, session, and whether each is enabled."""
    saved = machines.saved()
    if json:
        shown = ("id", "label", "target", "session", "enabled")
        print_json([{key: getattr(m, key) for key in shown} | {"selected": False} for m in saved])
        return
    for m in saved:
        print(m.id, m.label, m.target, m.session, "enabled" if m.enabled else "disabled", sep="\t")
    if not saved:
        print(_NONE_SAVED)


@command("machine rename", "machine", with_machine="refused")
def rename(call: Call, machine: Name, label: Annotated[str, "The new label"]) -> None:
    """Change a machine's label."""
    with machines.editing() as saved:
        found = machines.find(saved, machine)
        _name(found, label, saved)
    print(f"Renamed SSH machine {found.id}.")


@command("machine remove", "machine", with_machine="refused")
def remove(call: Call, machine: Name) -> None:
    """Forget a machine. Its session keeps running."""
    with machines.editing() as saved:
        found = machines.find(saved, machine)
        saved.remove(found)
    ssh_to(found.target).release()
    print(f"Removed SSH machine {found.id}.")


@command("machine enable", "machine", with_machine="refused")
def enable(call: Call, machine: Name) -> None:
    """Let `--machine` and `--all-machines` use a machine again."""
    print(f"Enabled SSH machine {_set_enabled(machine, True).id}.")


@command("machine disable", "machine", with_machine="refused")
def disable(call: Call, machine: Name) -> None:
    """Keep a machine saved, but stop contacting it."""
    found = _set_enabled(machine, False)
    ssh_to(found.target).release()
    print(f"Disabled SSH machine {found.id}.")


@command("machine reconnect", "machine", with_machine="refused")
def reconnect(call: Call, machine: Name) -> None:
    """Log in afresh, with any password that takes, and start the machine's session if need be."""
    found = machines.find_enabled(machine)
    ssh = ssh_to(found.target)
    ssh.release()
    binary = prepare(ssh, found.session)
    with machines.editing() as saved:
        machines.find(saved, found.id).binary = binary
    print(f"Connected to SSH machine {found.id}.")


@command("machine status", "[machine]", with_machine="refused")
def status(
    call: Call,
    machine: Annotated[str | None, "An id or label; by default every machine"] = None,
    json: AsJson = False,
) -> int:
    """Check that machines answer. Exits 1 if an enabled one does not."""
    saved = machines.saved()
    chosen = saved if machine is None else [machines.find(saved, machine)]
    pings = {m.id: RemoteClient(RemoteHost.of(m)).ping for m in chosen if m.enabled}
    answers = ask_each(pings, _STATUS_SECONDS)
    rows = []
    for each in chosen:
        row = {"id": each.id, "label": each.label, "status": "disabled"}
        if isinstance(answer := answers.get(each.id), HerdrError):
            row |= {"status": answer.code, "message": answer.message}
        elif answer:
            row |= {"status": "running", "version": answer["version"]}
        rows.append(row)
        if not json:
            print(*row.values(), sep="\t")
    if json:
        print_json(rows)
    elif not rows:
        print(_NONE_SAVED)
    return int(any(isinstance(answer, HerdrError) for answer in answers.values()))


def _set_enabled(name: str, enabled: bool) -> Machine:
    with machines.editing() as saved:
        found = machines.find(saved, name)
        found.enabled = enabled
    return found


def _name(machine: Machine, label: str, saved: list[Machine]) -> None:
    if not label.strip() or not label.isprintable():
        raise Usage("a label needs some text, and cannot hold control characters")
    taken = [name for other in saved if other is not machine for name in (other.id, other.label)]
    if label in (machines.LOCAL, *taken):
        raise Failure(f"the label {label} is taken; choose another with --label")
    machine.label = label
