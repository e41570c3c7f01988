"""Steps that the tests of faults share."""

import contextlib
import os

COUNT = "i=0; until [ -e stop ]; do i=$((i+1)); echo n$i; [ $((i%20)) = 0 ] && sleep 0.02; done"


def pane_ids(session):
    return [pane["pane_id"] for pane in session.snapshot()["panes"]]


def do(session, pane, command):
    """Run a command, and wait until it has finished."""
    token = os.urandom(4).hex()
    session.run(pane, f"{command}; echo done''{token}")
    session.wait_for(pane, f"done{token}")


@contextlib.contextmanager
def counting(session, pane):
    """The pane prints numbers all through the block, and none may be missing or doubled."""
    pid = session.shell_pid(pane)
    session.run(pane, f"{COUNT}; echo last=$i")
    session.wait_for(pane, "^n1$|^n[0-9]{2}")
    yield
    (session.home / "stop").touch()
    last = int(session.wait_for(pane, r"^last=\d+").removeprefix("last="))
    lines = session.read(pane, lines=last + 50).splitlines()
    assert [line for line in lines if line[:1] == "n"] == [f"n{i + 1}" for i in range(last)]
    assert session.shell_pid(pane) == pid


def files_holding(text, home):
    files = (path for path in home.rglob("*") if path.is_file())
    return [path for path in files if text.encode() in path.read_bytes()]
