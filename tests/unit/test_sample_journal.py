"""Every release must open the stored sample session, and find in it what was put there."""

import shutil

import pytest

from herdr.actors.past import open_past
from herdr.actors.store import Store
from herdr.events.base import STORED
from herdr.journal.disk import Disk
from herdr.journal.verify import verify
from herdr.model.journal import check_whole
from herdr.views.describe import Describer
from tests import sample_journal


@pytest.fixture
def directory(tmp_path):
    return shutil.copytree(sample_journal.DIRECTORY, tmp_path / "journal")


def test_it_has_every_type_of_event(directory):
    records = open_past(directory).reader.records(0)
    stored = {(name, version) for record in records for name, version, _ in record.events}
    assert stored == set(STORED), "extend the sample: see tests/sample_journal.py"


def test_its_events_read_back_as_they_were_written(directory):
    past = open_past(directory)
    steps = list(past.steps(0, past.reader.last_seq()))
    assert [list(step.events) for step in steps] == sample_journal.RECORDS
    for step in steps:
        check_whole(step.after)
    report = verify(past)
    assert report.problems == []
    assert report.snapshots > 0


async def test_a_store_opens_it(directory):
    store = Store(Disk(directory), clock=lambda: sample_journal.START + 60_000)
    snapshot = Describer(store.committed).snapshot(store.seq, store.journal_id)
    assert [(w.label, w.worktree.repo_name, w.tokens) for w in snapshot.workspaces] == [
        ("日本語", "app", {"ci": "green"})
    ]
    assert [(pane.pane_id, pane.cwd) for pane in snapshot.panes][:3] == [
        ("w1:p2", "/src/caf\udce9"),
        ("w1:p1", "/src/app"),
        ("w1:p4", "/src/app"),
    ]
    agent = snapshot.agents[0]
    assert (agent.name, agent.title, agent.agent_session.value) == ("critic", "Review", "0b7c-41")
    assert list((await store.earlier("key 1")).events) == sample_journal.RECORDS[1]
    store.close()
