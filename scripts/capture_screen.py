"""Save what an agent shows now as a test case for its rule file.

    python -m scripts.capture_screen TARGET STATE NAME

STATE is what the agent is really doing, whatever Herdr makes of it. The case goes into
tests/data/screens/KIND.toml. Read it before you commit it: it holds all that was on the screen.
"""

import argparse
from pathlib import Path

import tomlkit

from herdr.client import Client, HerdrError

CASES = Path(__file__).parents[1] / "tests" / "data" / "screens"


def capture(client: Client, target: str, state: str, name: str, directory: Path) -> Path:
    agent = client.call("agent.get", target=target)["agent"]
    text = client.call("agent.read", target=target, source="detection")["read"]["text"]
    signals = client.call("agent.explain", target=target)["explain"]
    case = {"state": state, "title": agent.get("terminal_title"), "progress": signals["progress"]}
    path = directory / f"{signals['agent']}.toml"
    cases = tomlkit.parse(path.read_text("utf-8") if path.exists() else "")
    screen = tomlkit.string(text, multiline=True)
    cases[name] = {key: value for key, value in case.items() if value} | {"screen": screen}
    path.write_text(tomlkit.dumps(cases), "utf-8")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description="Save an agent's screen as a test case.")
    parser.add_argument("target", help="the agent's name, or the id of its pane")
    parser.add_argument("state", choices=["idle", "working", "blocked", "unchanged"])
    parser.add_argument("name", help="what the case shows, such as trust-dialog")
    parser.add_argument("--into", type=Path, default=CASES, help="the directory of the cases")
    given = parser.parse_args()
    try:
        print(capture(Client(), given.target, given.state, given.name, given.into))
    except (HerdrError, OSError) as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
