"""Group commit, rollback, cursors and idempotency keys, on the real model."""

import contextlib
import errno
from random import Random

import pytest
import trio

from herdr.actors import cursor, store
from herdr.actors.store import Store
from herdr.events.journal import EventSetAside
from herdr.events.panes import PaneOpened, PaneRenamed
from herdr.events.tabs import Rect, Stage
from herdr.events.workspaces import WorkspaceRenamed
from herdr.journal.keys import LIFETIME_MS
from herdr.journal.recovery import Limits
from herdr.model import Refused, apply, applying
from herdr.model.arranging import ZoomPane
from herdr.model.closing import CloseWorkspace
from herdr.model.deciding import NewPane
from herdr.model.opening import OpenWorkspace, SplitPane
from herdr.model.properties import RenamePane, RenameWorkspace
from tests.faulty_disk import FaultyDisk

SMALL = Limits(segment_size=1000, retention=10**9)


@pytest.fixture
def disk(monkeypatch):
    monkeypatch.setattr(store, "RETRY_SECONDS", 0.01)
    monkeypatch.setattr(cursor, "RECENT_CHANGES", 5)
    return FaultyDisk(Random(0))


def opening(terminal="t1", cwd="/tmp"):
    return OpenWorkspace(NewPane(terminal, cwd), "tmp", Stage(Rect(0, 0, 80, 24)))


@contextlib.asynccontextmanager
async def running(disk, limits=SMALL, **options):
    """A store with at least one workspace, which ends in a power cut."""
    opened = Store(disk, limits, **options)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(opened.run)
        if not opened.seq:
            await opened.execute(opening()).done()
        yield opened
        nursery.cancel_scope.cancel()
    disk.cut_power()


async def rename(opened, label, key=None):
    return await opened.execute(RenamePane("w1:p1", label), "pane.rename", key).done()


async def until(condition):
    with trio.fail_after(30):
        while not condition():  # noqa: ASYNC110
            await trio.sleep(0.002)


async def drain(opened, follower):
    changes = []
    while follower.after < opened.seq:
        changes += await follower.next()
    return changes


def fail_next_commit(disk, meanwhile):
    """`meanwhile` runs on the loop, while the commit is being written."""

    def sync(file):
        if disk.descriptors[file] is not disk.files["0" * 16 + ".segment"]:
            return FaultyDisk.sync(disk, file)
        del disk.sync
        trio.from_thread.run_sync(meanwhile)
        raise OSError(errno.EIO, "refused by the test")

    disk.sync = sync


async def test_commands_that_arrive_together_share_one_sync_and_show_only_once_durable(disk):
    async with running(disk, Limits()) as opened:
        await until(lambda: {"a.spare", "b.spare"} <= set(disk.durable_files))
        heard, before, syncs = [], opened.committed, disk.calls.count("sync")
        opened.listen(lambda change: 1 / 0)
        opened.listen(lambda change: heard.append((change, opened.committed)))
        commits = [opened.execute(RenamePane("w1:p1", f"n{n}")) for n in range(32)]
        no_change = opened.execute(RenamePane("w1:p1", "n31"))
        assert opened.committed is before
        assert opened.newest.panes["w1:p1"].label == "n31"

        assert (await no_change.done()).events == ()
        assert heard == [(commit.change, commit.change.after) for commit in commits]
        assert disk.calls.count("sync") == syncs + 1
    assert Store(disk).committed == opened.committed


async def test_what_is_queued_at_a_stop_is_still_committed(disk):
    async with running(disk) as opened:
        commit = opened.execute(opening("t2", "/not/utf-8/\udcff"))
    assert Store(disk).committed == (await commit.done()).after


async def test_a_failed_commit_takes_back_every_pending_command_and_heals(disk):
    async with running(disk, Limits()) as opened:
        troubles, before, seq = [], opened.committed, opened.seq
        opened.listen_for_trouble(troubles.append)
        on_top = RenamePane("w2:p1", "decided on top of the first")
        fail_next_commit(disk, meanwhile=lambda: pending.append(opened.execute(on_top)))
        pending = [opened.execute(opening("t2"), key="k")]
        for commit in pending:
            with pytest.raises(Refused, match=r"journal_error.*refused by the test"):
                await commit.done()
        assert len(pending) == 2
        assert (opened.newest, opened.committed, opened.seq) == (before, before, seq)
        assert await opened.earlier("k") is None
        await until(lambda: opened.trouble is None)
        assert len(troubles) == 2
        assert (await rename(opened, "later")).seq == seq + 1
    assert Store(disk).committed == opened.committed


async def test_on_a_full_disk_only_essential_commands_run_until_there_is_room(disk):
    async with running(disk) as opened:
        await opened.execute(opening("t2")).done()
        disk.free = 0
        with pytest.raises(Refused, match="disk_full"):
            await rename(opened, "no room")
        assert "the disk is full" in opened.trouble
        await opened.execute(CloseWorkspace("w2")).done()
        disk.free = 10**9
        await until(lambda: opened.trouble is None)
        await rename(opened, "room again")
    assert list(Store(disk).committed.workspaces) == ["w1"]


async def test_a_value_that_cannot_be_stored_is_refused_and_changes_nothing(disk):
    async with running(disk) as opened:
        with pytest.raises(Refused, match="invalid_request"):
            opened.execute(OpenWorkspace(NewPane("t", "/"), "", Stage(Rect(0, 0, 2**64, 1))))
        assert opened.newest is opened.committed


async def test_every_cursor_gets_the_same_changes_live_from_memory_and_from_disk(disk):
    async with running(disk) as opened:
        live = await drain(opened, follower := opened.follow(0))
        for number in range(12):
            opened.execute(opening(f"t{number + 2}"), "workspace.create")
            await rename(opened, f"n{number}")
            live += await drain(opened, follower)
        assert [change.seq for change in live[1:]] == [change.last_seq + 1 for change in live[:-1]]
        for after in range(opened.seq + 1):
            expected = [change for change in live if change.last_seq > after]
            assert await drain(opened, opened.follow(after, opened.journal_id)) == expected
            state = await opened.state_at(after)
            for event in (event for change in expected for event in change.events):
                state = apply(state, event)
            assert state == opened.committed
    async with running(disk) as restarted:
        assert restarted.journal_id == opened.journal_id
        assert await drain(restarted, restarted.follow(0)) == live


async def test_large_changes_leave_memory_early_and_still_reach_a_slow_reader(disk, monkeypatch):
    monkeypatch.setattr(cursor, "RECENT_CHANGES", 1024)
    labels = [str(number).ljust(4096, "🐑") for number in range(60)]
    async with running(disk, Limits()) as opened:
        slow = opened.follow(opened.seq)
        changes = [await rename(opened, label) for label in labels]
        assert await drain(opened, slow) == changes
        for change, in_memory in (changes[-20], True), (changes[-40], False):
            first, *_ = await opened.follow(change.seq - 1).next()
            assert (first is change) == in_memory


async def test_no_gap_is_silent(disk):
    async with running(disk, Limits(segment_size=300, retention=3000)) as opened:
        slow = opened.follow(0)
        for number in range(40):
            await rename(opened, f"n{number}")
        await until(lambda: "0" * 16 + ".segment" not in disk.names())
        with pytest.raises(Refused, match="cursor_expired"):
            await slow.next()
        with pytest.raises(Refused, match="cursor_expired"):
            opened.follow(0)
        for arguments in [(opened.seq + 1,), (opened.seq, "another journal")]:
            with pytest.raises(Refused, match="cursor_unknown"):
                opened.follow(*arguments)


@pytest.mark.parametrize("key_files", ["kept", "deleted"])
async def test_a_key_finds_its_change_for_a_day_and_across_crashes(disk, key_files):
    now = 1_800_000_000_000
    async with running(disk, clock=lambda: now) as opened:
        pending = opened.execute(opening("t2"), "workspace.create", "first")
        assert await opened.earlier("first") == pending.change
        changes = {f"k{n}": await rename(opened, f"n{n}", f"k{n}") for n in range(40)}
        await until(lambda: any(name.endswith("keys") for name in disk.durable_files))
    for name in disk.names():
        if key_files == "deleted" and name.endswith("keys"):
            disk.remove(name)
    now += LIFETIME_MS - 1
    async with running(disk, clock=lambda: now) as opened:
        assert {key: await opened.earlier(key) for key in changes} == changes
        assert await opened.earlier("never used") is None
        now += 1
        assert await opened.earlier("k39") is None


async def test_an_event_that_crashes_replay_is_set_aside_and_followers_are_told(disk, monkeypatch):
    async with running(disk, Limits()) as opened:
        poisoned = await opened.execute(RenameWorkspace("w1", "poison")).done()
        await rename(opened, "after")
    monkeypatch.setitem(applying.APPLIERS, WorkspaceRenamed, lambda state, event: 1 / 0)
    async with running(disk) as opened:
        assert opened.committed.workspaces["w1"].label is None
        changes = await drain(opened, opened.follow(poisoned.seq - 1))
    assert [change.events for change in changes] == [
        (EventSetAside("ZeroDivisionError('division by zero')"),),
        (PaneRenamed("w1:p1", "after"),),
    ]


async def test_what_builds_on_a_record_that_is_set_aside_goes_with_it_for_good(disk, monkeypatch):
    async with running(disk, Limits()) as opened:
        opened.execute(SplitPane("w1:p1", NewPane("poison", "/"), "right"))
        opened.execute(ZoomPane("w1:p1", "on"))
        await opened.execute(opening("t2")).done()
    open_pane = applying.APPLIERS[PaneOpened]
    with monkeypatch.context() as bug:
        bug.setitem(
            applying.APPLIERS,
            PaneOpened,
            lambda state, event: 1 / 0 if event.terminal == "poison" else open_pane(state, event),
        )
        async with running(disk) as opened:
            assert [pane.id for pane in opened.committed.panes_in()] == ["w1:p1", "w2:p1"]
            await opened.execute(SplitPane("w1:p1", NewPane("t3", "/"), "down")).done()
            await until(lambda: any(name.endswith("snapshot") for name in disk.durable_files))
    assert Store(disk).committed == opened.committed
