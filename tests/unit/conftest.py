import contextlib
import functools

import pytest

from tests.stand_in import StandIn, run_cli


@pytest.fixture
def stand_in(home, monkeypatch):
    """A scripted server, which the environment points at."""
    with contextlib.closing(StandIn(home / "herdr.sock")) as server:
        monkeypatch.setenv("HERDR_SOCKET_PATH", server.path)
        yield server


@pytest.fixture
def herdr(capsys):
    """Runs the CLI in this process."""
    return functools.partial(run_cli, capsys)
