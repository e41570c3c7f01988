"""Pictures of the real interface: `python -m scripts.screenshot [--gallery DIRECTORY]`.

It makes docs/images/herdr.png. The session is staged: the agents' screens are replayed from the
test recordings, and their states are reported through the API.
Needs tmux, Chromium and the DejaVu fonts.
"""

import argparse
import contextlib
import re
import subprocess
import tempfile
import time
from pathlib import Path

from herdr.terminal.emulator import Terminal
from herdr.terminal.style import to_ansi, to_text
from scripts.picture import DARK, LIGHT, Shot, save
from tests.integration.glass import ESC, QUIET, RIGHT_BUTTON, Glass
from tests.integration.harness import Session
from tests.recordings import Recording

ROOT = Path(__file__).parents[1]
SIZE = (149, 38)
CONFIG = f"""{QUIET}
[ui]
show_agent_labels_on_pane_borders = true
tab_bar_right = [{{ type = "zoom" }}, {{ type = "datetime" }}]
toast = {{ delivery = "herdr", delay_seconds = 0 }}
"""
TEST_RUN = (
    "".join(
        f"tests/test_{name}.py \x1b[32m{'.' * count}\x1b[m\n"
        for name, count in {"cart": 14, "checkout": 9, "login": 17, "orders": 12}.items()
    )
    + "\n\x1b[1;32m52 passed\x1b[m in 1.84s\n"
)


def show(session: Session, pane: str, output: str) -> None:
    file = session.home / f"{pane}.out"
    file.write_text(output, encoding="utf-8")
    session.run(pane, f"clear; stty -echo; cat {file}; exec cat >/dev/null")


def recorded(name: str, marker: str, rows: int) -> str:
    """The last rows of an agent's screen at a marker, without the blank ones below the text."""
    recording = Recording(name)
    terminal = Terminal(*recording.size)
    terminal.feed(recording.output(0, recording.index_of(marker)))
    lines = [to_ansi(line) if to_text(line).strip() else "" for line in terminal.viewport()]
    compact = re.sub("\n{3,}", "\n\n", "\n".join(lines).strip("\n"))
    return "\x1b[?7l" + "\n".join(compact.split("\n")[-rows:])


def report(session: Session, pane: str, agent: str, *states: str) -> None:
    for state in states:
        session.call("pane.report_agent", pane_id=pane, source="demo", agent=agent, state=state)


def repository(session: Session, name: str, branch: str) -> str:
    git = ["git", "-c", "user.name=demo", "-c", "user.email=demo@example.com"]
    path = session.home / name
    for command in (["init", "-b", branch, path], ["-C", path, "commit", "--allow-empty", "-m."]):
        subprocess.run([*git, *command], env=session.env, check=True, capture_output=True)
    return session.new_pane(cwd=str(path))


def arrange(session: Session) -> Glass:
    shop = repository(session, "shop", "main")
    session.call("tab.rename", tab_id="w1:t1", label="agents")
    review = session.call("tab.create", label="review")["root_pane"]["pane_id"]
    session.call("tab.create", label="logs")
    login, search = (
        session.call("worktree.create", branch=branch)["root_pane"]["pane_id"]
        for branch in ("fix-login", "search-api")
    )
    docs = repository(session, "handbook", "rewrite")
    repository(session, "infra", "main")
    right = session.split(shop, "down", ratio=0.64)
    tests = session.split(right, ratio=0.66)
    session.call("pane.rename", pane_id=tests, label="tests")

    glass = Glass("tmux", session, size=SIZE).sees("handbook")
    show(session, shop, recorded("claude-approve", "blocked", 22))
    show(session, right, recorded("codex-approve", "working", 11))
    show(session, tests, TEST_RUN)
    report(session, shop, "claude", "working", "blocked")
    report(session, right, "codex", "working")
    report(session, review, "gemini", "working")
    report(session, search, "opencode", "working")
    report(session, docs, "pi", "idle")
    time.sleep(3)
    report(session, login, "claude", "working", "idle")
    return glass.sees("claude finished", "52 passed")


def shoot(glass: Glass, palette: str = DARK) -> Shot:
    time.sleep(0.4)
    size = (int(glass.variable(f"pane_{side}")) for side in ("width", "height"))
    return Shot(glass.styled(), *size, palette)


def gallery(glass: Glass, directory: Path) -> None:
    session = glass.session
    session.call("tab.close", tab_id="w1:t3")
    glass.resize(110, 32)
    shots = []
    for keys in ("g", "s", "?", "T", "D", "G", "t", "ftest", "u", "[?e\rv0", "w", "r"):
        shots.append(shoot(glass.prefix(keys)))
        glass.type(ESC * 2)
    shots.append(shoot(glass.click("shop", RIGHT_BUTTON).click("Open worktree").sees("↵ open")))
    glass.type(ESC).lacks("↵ open").click("fix-login", RIGHT_BUTTON).click("Delete worktree")
    shots.append(shoot(glass))
    shots.append(shoot(glass.type(ESC).click((40, 8), RIGHT_BUTTON)))
    shots.append(shoot(glass.type(ESC).prefix("b").prefix("")))
    session.configure(f"{CONFIG}pane_gaps = false\n[theme]\nname = 'latte'").call(
        "server.reload_config"
    )
    shots.append(shoot(glass.type("b"), LIGHT))
    shots.append(shoot(glass.prefix("g"), LIGHT))
    session.configure("").call("server.reload_config")
    with contextlib.closing(Glass("tmux", session, size=(110, 32))) as newcomer:
        shots.append(shoot(newcomer.sees("welcome")))
        shots.append(shoot(newcomer.type("\r")))
    shots.append(shoot(glass.type(ESC).prefix("z").resize(48, 32)))
    shots.append(shoot(glass.prefix("w")))
    directory.mkdir(parents=True, exist_ok=True)
    for first in range(0, len(shots), 4):
        save(directory / f"sheet-{first // 4 + 1}.png", shots[first : first + 4], across=2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gallery", type=Path, help="also draw every dialog and layout, here")
    directory = parser.parse_args().gallery
    with (
        tempfile.TemporaryDirectory() as home,
        contextlib.closing(Session(home).configure(CONFIG)) as session,
        contextlib.closing(arrange(session.start())) as glass,
    ):
        picture = ROOT / "docs/images/herdr.png"
        picture.parent.mkdir(exist_ok=True)
        save(picture, [shoot(glass)], scale=1.5)
        if directory:
            gallery(glass, directory)


if __name__ == "__main__":
    main()
