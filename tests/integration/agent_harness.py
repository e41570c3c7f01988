"""A session with the fake agent on its PATH."""

import itertools

from tests import fake_agent
from tests.integration.harness import Session, wait_until


class AgentSession(Session):
    def __init__(self, home, *kinds):
        super().__init__(home)
        self.env["PATH"] = f"{fake_agent.install(home, *kinds)}:{self.env['PATH']}"
        self._numbers = itertools.count(1)

    def launch(self, quirks="", kind="claude", args=(), pane=None, name=None, **workspace):
        """The pane of a new fake agent, which may not be ready yet."""
        env = {"FAKE_AGENT": quirks, **workspace.pop("env", {})}
        pane = pane or self.new_pane(env=env, **workspace)
        name = name or f"agent{next(self._numbers)}"
        self.call("agent.start", name=name, kind=kind, pane_id=pane, args=list(args))
        return pane

    def start_agent(self, *arguments, **options):
        pane = self.launch(*arguments, **options)
        self.agent_becomes(pane, interactive_ready=True)
        return pane

    def agent(self, target):
        return self.call("agent.get", target=target)["agent"]

    def agent_becomes(self, pane, **fields):
        """Its record, once that has these fields. None stands for an absent one."""

        def record():
            agents = self.call("agent.list")["agents"]
            agent = next((each for each in agents if each["pane_id"] == pane), {"pane_id": pane})
            return agent if all(agent.get(key) == fields[key] for key in fields) else None

        return wait_until(record, lambda: f"for {fields} in\n{self.read(pane)}")

    def prompt(self, target, text, **params):
        return self.call("agent.prompt", target=target, text=text, **params)

    def keys(self, target, *keys):
        self.call("agent.send_keys", target=target, keys=list(keys))

    def begin(self, method, **params):
        """A connection on which the request has been sent; its `result` is still to be read."""
        connection = self.connect().send(method, params)
        self.call("ping")
        return connection

    def logged(self, pane, kind="prompt"):
        return fake_agent.entries(self.home, pane, kind)
