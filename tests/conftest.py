import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile(
    "thorough", settings.get_profile("seeded"), derandomize=False, max_examples=5000
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


def pytest_configure(config):
    # Linux divides its processors among sessions, and every pane is one. Workers that shared a
    # session would run many times slower than the product, whose timers they must keep up with.
    if hasattr(config, "workerinput"):
        os.setsid()


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A throw-away HOME, with nothing inherited from a session that the tests run in."""
    path = tmp_path_factory.mktemp("h")
    for name in list(os.environ):
        if name.startswith(("HERDR_", "XDG_", "TMUX", "SSH_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(path))
    return path
