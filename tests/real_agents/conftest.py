"""A session inside the jail, driven from outside through its socket."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.integration.harness import HERDR, Session, has_ended, wait_until
from tests.real_agents.clis import CLIS, PORT, PROJECT

HERE = Path(__file__).parent
CHECKOUT = HERE.parents[1]
AGENTS = CHECKOUT / ".tools/agents"


def is_server(process):
    with contextlib.suppress(psutil.Error):
        return "herdr.server" in process.cmdline()


class JailedSession(Session):
    """The server, its panes and the mock model share one jail. Its HOME is ours by another name."""

    def __init__(self, state, cli):
        super().__init__(state / "home")
        self.home.mkdir()
        self.project = state / "demo"
        subprocess.run(["git", "init", "-q", self.project], check=True)
        cli.configure(self.home)
        python = {sys.prefix, sys.base_prefix, str(CHECKOUT), *filter(os.path.isdir, sys.path)}
        hidden = (path for path in sorted(python) if path.startswith(("/home/", "/root/", "/tmp/")))
        self.env |= {"AGENTS": str(AGENTS), "STATE": str(state), "KEEP": ":".join(hidden)}

    def start(self):
        mock = f'"$0" "$1" --port {PORT} --project {PROJECT} >/dev/null & shift; exec "$@"'
        return super().start(
            HERE / "jail.sh", "sh", "-c", mock, sys.executable, HERE / "mock_model.py"
        )

    def kill_server(self):
        """The pid in `ping` means nothing outside the jail, so the server is looked up in it."""
        before = self.server_pid
        [server] = filter(is_server, self.inside())
        server.kill()
        wait_until(lambda: self._answers() not in (None, before), "for a new server")

    def inside(self):
        return psutil.Process(self.keeper.pid).children(recursive=True)

    def kill_all(self):
        """Kill the jail, and with it the keeper, the server and the agent, all at once."""
        if self.keeper is not None:
            inside = self.inside()
            self.keeper.kill()
            self.keeper.wait()
            self.keeper = None
            wait_until(lambda: all(has_ended(process.pid) for process in inside))

    stop = kill_all

    def jailed(self, *arguments):
        """Run herdr where paths are as the agents see them."""
        subprocess.run([HERE / "jail.sh", HERDR, *arguments], env=self.env, check=True)


@pytest.fixture(params=CLIS, ids=lambda cli: cli.kind)
def cli(request):
    return request.param


@pytest.fixture
def session(cli, tmp_path):
    if not (AGENTS / "installed.json").exists():
        pytest.fail("the agent CLIs are not installed: run `make test-agents`")
    with contextlib.closing(JailedSession(tmp_path, cli)) as session:
        yield session
