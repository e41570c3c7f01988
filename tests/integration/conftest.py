import contextlib

import pytest

from tests.integration.harness import Session


@pytest.fixture
def stopped_session(home):
    """A session to configure and then `start`."""
    with contextlib.closing(Session(home)) as session:
        yield session


@pytest.fixture
def session(stopped_session):
    return stopped_session.start()


@pytest.fixture(scope="module")
def shared_session(tmp_path_factory):
    """One server for a whole module, whose tests each open workspaces of their own."""
    with contextlib.closing(Session(tmp_path_factory.mktemp("s"))) as session:
        yield session.start()
