"""The scripts in the documentation and in examples/ do what they say."""

import contextlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.integration.agent_harness import AgentSession
from tests.integration.background import Background
from tests.integration.harness import PATIENCE, wait_until
from tests.programs import need

CHECKOUT = Path(__file__).parents[2]
RECIPES = (CHECKOUT / "docs/recipes.md").read_text("utf-8").split("\n## ")[1:]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A session that the recipes start and stop themselves, in a repository."""
    session = AgentSession(tmp_path_factory.mktemp("r"))
    path = session.home / "project"
    identity = "-c user.name=test -c user.email=test@example.invalid"
    script = f"git init {path} && git -C {path} {identity} commit --allow-empty -m Start"
    subprocess.run(script, shell=True, env=session.env, check=True, capture_output=True)
    with contextlib.closing(session):
        session.cli("server", "start")
        yield session, path
        session.cli("server", "stop")


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe.partition("\n")[0])
def test_a_recipe_prints_what_its_page_shows(project, recipe):
    need("jq")
    session, path = project
    script, shown = re.findall(r"```\w+\n(.*?)```", recipe, re.DOTALL)
    done = subprocess.run(
        ["sh", "-euc", script], env=session.env, cwd=path, capture_output=True, timeout=PATIENCE
    )
    assert (done.returncode, done.stderr.decode()) == (0, "")
    assert done.stdout.decode().strip() == shown.strip()


def test_the_supervisor_gets_every_task_done_once(home):
    with contextlib.closing(AgentSession(home)) as session:
        session.start()
        first, second = (session.start_agent(name=name) for name in ("ann", "bob"))
        tasks = "ask first", "hold on", "third", "fourth"
        example = CHECKOUT / "examples/supervisor.py"
        with Background(session, example, *tasks, program=sys.executable) as supervisor:
            said = supervisor.process.stdout
            assert said.readline() == "ann is blocked\n"
            session.agent_becomes(second, agent_status="working")
            wait_until(lambda: session.logged(second) == ["hold on"])
            session.kill_server()
            session.keys(first, "enter")
            finished = [said.readline() for _ in range(3)]
            assert finished == [f"ann finished: {t}\n" for t in ("ask first", "third", "fourth")]
            session.call("pane.close", pane_id=second)
            wait_until(lambda: "hold on" in session.logged(first))
            session.keys(first, "ctrl+g")
            assert said.read() == "ann finished: hold on\n"
            assert supervisor.finish() == 0
        assert session.logged(first) == ["ask first", "third", "fourth", "hold on"]
