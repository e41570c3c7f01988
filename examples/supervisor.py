"""Hand each task to the next free agent, and call a person when an agent is blocked.

Usage: python supervisor.py "first task" "second task" ...
"""

import sys
from collections import deque
from contextlib import suppress

from herdr.client import Client, HerdrError
from herdr.client.snapshot import fold

client = Client()
tasks = deque(sys.argv[1:])
busy: dict[str, tuple[str, int]] = {}  # terminal: its task, and its state when it got the task
announced = set()

snapshot = client.snapshot()
# From the snapshot's cursor on, no event is missed, even if the server restarts.
with client.events(after=snapshot["seq"], journal_id=snapshot["journal_id"]) as events:
    while True:
        agents = {agent["terminal_id"]: agent for agent in snapshot["agents"]}
        for terminal in busy.keys() - agents.keys():
            tasks.appendleft(busy.pop(terminal)[0])  # That agent has gone.
        for terminal, agent in agents.items():
            name, change = agent.get("name", agent["pane_id"]), agent["state_change_seq"]
            if terminal in busy and agent.get("completion_seq", 0) > busy[terminal][1]:
                print(f"{name} finished: {busy.pop(terminal)[0]}", flush=True)
            if agent["agent_status"] == "blocked" and change not in announced:
                announced.add(change)
                print(f"{name} is blocked", flush=True)
                with suppress(HerdrError):  # It is lost if the server restarts just then.
                    client.call("notification.show", title=f"{name} needs you", sound="request")
            if tasks and terminal not in busy and agent["agent_status"] in ("idle", "done"):
                try:
                    client.call("agent.prompt", target=agent["pane_id"], text=tasks[0])
                    busy[terminal] = tasks.popleft(), change
                except HerdrError as error:
                    if error.code not in ("agent_blocked", "agent_not_found", "agent_not_ready"):
                        raise  # The prompt may have been typed, so it must not be sent again.
        if not tasks and not busy:
            break
        snapshot = fold(snapshot, [next(events)])
