"""Asking several machines at once, so that a slow one holds up no other."""

import threading
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from herdr.cli import machines
from herdr.cli.call import Call
from herdr.cli.errors import Usage
from herdr.client import Client, HerdrError
from herdr.client.jsonlines import Json
lazy from herdr.cli.remote_host import RemoteClient, RemoteHost


class Source(NamedTuple):
    """A session. `id` outlasts a change of `label`."""

    id: str
    label: str
    client: Client


def sources(call: Call, all_machines: bool) -> list[Source]:
    """The sessions that `--machine` or `--all-machines` chooses; with neither, the local one."""
    here = [Source(machines.LOCAL, machines.LOCAL, call.client)]
    if call.options.machine is None and not all_machines:
        call.ping()
        return here
    if call.options.machine is None:
        chosen = [machine for machine in machines.saved() if machine.enabled]
    elif all_machines:
        raise Usage("--machine and --all-machines are mutually exclusive")
    else:
        chosen, here = [machines.find_enabled(call.options.machine)], []
    return here + [Source(m.id, m.label, RemoteClient(RemoteHost.of(m))) for m in chosen]


def ask_each(
    questions: Mapping[str, Callable[[], Json]], seconds: float
) -> dict[str, Json | HerdrError]:
    """Each question's answer or failure, as far as they have come within `seconds`."""
    late = HerdrError("timeout", f"no answer within {seconds:g} s")
    answers: dict[str, Json | HerdrError] = dict.fromkeys(questions, late)

    def ask(name: str) -> None:
        try:
            answers[name] = questions[name]()
        except HerdrError as error:
            answers[name] = error
        except OSError as error:
            answers[name] = HerdrError("machine_unreachable", str(error))

    # Daemons: an executor would wait at exit for a host that never answers.
    threads = [threading.Thread(target=ask, args=[name], daemon=True) for name in questions]
    deadline = time.monotonic() + min(seconds, threading.TIMEOUT_MAX)
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(deadline - time.monotonic())
    return dict(answers)
