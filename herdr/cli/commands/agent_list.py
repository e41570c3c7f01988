"""The agents of one session, or of every machine."""

import sys
lazy from functools import partial
lazy from typing import Annotated

from herdr.client import HerdrError, jsonlines
from herdr.protocol.command_line import command
lazy from herdr.cli.call import Call
lazy from herdr.cli.fleet import ask_each, sources
lazy from herdr.client.jsonlines import Json


@command("agent list", output="json")
def list_agents(
    call: Call,
    all_machines: Annotated[bool, "Merge this session's with every saved machine's"] = False,
    timeout_ms: Annotated[int, "With --all-machines: how long a machine may take"] = 5000,
) -> int:
    """List the agents.

    With `--all-machines` each has a `machine`, and `machines` says which answered. A machine that
    did not is also reported on stderr. The exit status is 1 only if none answered.
    """
    if not all_machines:
        call.print_result(call.request("agent.list", {}))
        return 0
    questions = {s.label: partial(s.client.call, "agent.list") for s in sources(call, True)}
    agents: list[Json] = []
    reports: list[Json] = []
    for machine, answer in ask_each(questions, timeout_ms / 1000).items():
        if isinstance(answer, HerdrError):
            reports.append({"machine": machine, "error": answer.body})
            print(jsonlines.dumps(reports[-1]), file=sys.stderr)
        else:
            reports.append({"machine": machine})
            agents += [agent | {"machine": machine} for agent in answer["agents"]]
    call.print_result({"type": "agent_list", "agents": agents, "machines": reports})
    return int(all("error" in report for report in reports))
