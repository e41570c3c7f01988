"""One plugin's queue, on a real store and with real commands."""

import contextlib
import errno
import json
import os
from random import Random

import pytest
import trio

from herdr.actors import cursor
from herdr.journal.recovery import Limits
from herdr.model.properties import RenameWorkspace
from herdr.plugins.bookmark import Bookmark
from herdr.plugins.runner import Runner
from herdr.protocol.plugin_shapes import PluginHook, PluginInfo
from herdr.server import plugin_hooks
from tests.faulty_disk import FaultyDisk
from tests.unit.test_store import running, until

PRINT = 'echo "$HERDR_PLUGIN_EVENT_JSON"'


@pytest.fixture
def disk(monkeypatch):
    monkeypatch.setattr(cursor, "RECENT_CHANGES", 5)
    return FaultyDisk(Random(0))


@contextlib.asynccontextmanager
async def hooked(store, root, script):
    """Follows from the start of the journal, and gives a way to read the log."""
    hook = PluginHook(on="workspace.renamed", command=["sh", "-c", script])
    names = dict.fromkeys(("plugin_id", "name", "version", "manifest_path"), "p")
    plugin = PluginInfo(**names, plugin_root=str(root), enabled=True, events=[hook])

    async def current():
        return plugin

    async with trio.open_nursery() as nursery:
        runner = Runner(nursery, {"PATH": os.defpath})
        bookmark = Bookmark(root / "bookmark", store.journal_id)
        nursery.start_soon(plugin_hooks.HookQueue("p", current, store, runner, bookmark, 0).run)
        yield lambda: runner.logs("p", 200)
        nursery.cancel_scope.cancel()


async def rename(store, count):
    for number in range(count):
        await store.execute(RenameWorkspace("w1", str(number))).done()


def labels(logs):
    return [int(json.loads(log.stdout)["data"]["label"]) for log in logs if log.stdout]


async def test_slow_hooks_are_overtaken_up_to_a_limit_and_none_is_lost(disk, tmp_path, monkeypatch):
    monkeypatch.setattr(plugin_hooks, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(plugin_hooks, "SLOW_HOOKS_PER_PLUGIN", 3)
    script = f"{PRINT}; while [ ! -e open ]; do sleep 0.05; done"
    async with running(disk) as store, hooked(store, tmp_path, script) as logs:
        await rename(store, 6)
        await until(lambda: labels(logs()) == [0, 1, 2])
        assert [log.status for log in logs()] == ["running"] * 3
        (tmp_path / "open").touch()
        await until(lambda: labels(logs()) == list(range(6)))


async def test_falling_behind_retention_is_logged_and_the_kept_events_follow(disk, tmp_path):
    async with running(disk, Limits(segment_size=300, retention=3000)) as store:
        first_rename = store.seq + 1
        await rename(store, 40)
        await until(lambda: store.oldest >= first_rename)
        async with hooked(store, tmp_path, PRINT) as logs:
            await until(lambda: 39 in labels(logs()))
            assert (logs()[0].status, logs()[0].event) == ("failed", "cursor_expired")
            assert labels(logs())[0] > 0


@pytest.mark.parametrize(("failures", "expected"), [(2, list(range(10))), (3, [])])
async def test_hooks_skip_events_only_if_the_journal_stays_unreadable(
    disk, tmp_path, monkeypatch, failures, expected
):
    monkeypatch.setattr(plugin_hooks, "READ_TRIES", 3)
    monkeypatch.setattr(plugin_hooks, "RETRY_SECONDS", 0)
    errors, read = [OSError(errno.EMFILE, "Too many open files")] * failures, disk.read

    def failing_read(name):
        if errors:
            raise errors.pop()
        return read(name)

    async with running(disk, Limits()) as store:
        await rename(store, 10)
        monkeypatch.setattr(disk, "read", failing_read)
        async with hooked(store, tmp_path, PRINT) as logs:
            await until(lambda: logs() and labels(logs()) == expected)
            assert (logs()[0].event == "journal_error") == (not expected)
