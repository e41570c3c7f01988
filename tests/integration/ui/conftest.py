import contextlib

import pytest

from tests.integration.glass import QUIET, Glass
from tests.programs import need


@pytest.fixture
def attach(stopped_session):
    """Starts the session with a config, the first time, and puts a client in a terminal."""
    tmux = need("tmux")
    with contextlib.ExitStack() as glasses:

        def open_glass(config="", *arguments, first_line=QUIET, **options):
            if stopped_session.keeper is None:
                stopped_session.configure(first_line + config).start()
            glass = Glass(tmux, stopped_session, *arguments, **options)
            return glasses.enter_context(contextlib.closing(glass))

        yield open_glass


@pytest.fixture
def ui(attach):
    return attach().sees("spaces", "$")
