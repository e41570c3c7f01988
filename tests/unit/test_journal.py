"""The journal's files on a real disk: damage, newer formats, caches, retention and repair."""

import errno
import itertools
import stat

import pytest

from herdr.journal import format
from herdr.journal.disk import Disk
from herdr.journal.errors import Busy, Damaged, Expired, NewerFormat, Unknown
from herdr.journal.format import Record
from herdr.journal.keys import LIFETIME_MS, KeyIndex
from herdr.journal.recovery import Limits, recover
from herdr.journal.repair import repair
from herdr.journal.verify import verify
from tests.journals import ListJournal, replay_of

EVENTS = tuple(f"event {number}" for number in range(1, 23))


@pytest.fixture
def disk(tmp_path):
    """A closed journal of several segments, in which each command has two events."""
    journal = ListJournal(Disk(tmp_path / "journal"))
    for first in range(0, len(EVENTS), 2):
        journal.commit(EVENTS[first : first + 2])
    journal.keep_up()
    journal.close()
    return journal.disk


def files(disk, kind):
    return sorted(disk.path.glob(f"*.{kind}"))


def contents(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir() if path.is_file()}


def spoil(path, offset=format.HEADER_SIZE + 12):
    data = bytearray(path.read_bytes())
    data[offset] ^= 0xFF
    path.write_bytes(data)


def reopened(disk):
    journal = ListJournal(disk)
    journal.keep_up()
    journal.close()
    return journal.state


def test_files_are_private_and_have_one_writer(disk):
    assert stat.S_IMODE(disk.path.stat().st_mode) == 0o700
    assert {stat.S_IMODE(path.stat().st_mode) for path in disk.path.iterdir()} == {0o600}
    journal = ListJournal(disk)
    with pytest.raises(Busy):
        ListJournal(Disk(disk.path))
    with pytest.raises(Busy):
        repair(replay_of(Disk(disk.path)))
    journal.commit(["live"])
    assert replay_of(Disk(disk.path)).state_at(None) == (23, (*EVENTS, "live"))


def test_any_seq_or_time_gives_the_state_after_the_last_whole_command(disk):
    replay = replay_of(disk)
    for seq in range(23):
        assert replay.state_at(seq) == (seq // 2 * 2, EVENTS[: seq // 2 * 2])
        assert replay.reader.seq_at(seq * 1000) == (seq + 1) // 2 * 2
    with pytest.raises(Unknown):
        replay.state_at(23)


def test_recovery_reads_only_the_newest_snapshot_and_segment(disk, monkeypatch):
    read, real_read = set(), disk.read
    monkeypatch.setattr(disk, "read", lambda name: read.add(name) or real_read(name))
    assert ListJournal(disk).state == EVENTS
    assert read - set(format.SPARES) == {
        files(disk, "segment")[-1].name,
        files(disk, "snapshot")[-1].name,
    }


@pytest.mark.parametrize("harm", [spoil, lambda path: path.unlink(), lambda p: p.write_bytes(b"")])
def test_snapshots_are_only_a_cache(disk, harm):
    original = {path: path.read_bytes() for path in files(disk, "snapshot")}
    assert len(original) >= 2
    for path in original:
        harm(path)
    assert reopened(disk) == EVENTS
    assert {path: path.read_bytes() for path in original} == original


@pytest.mark.parametrize("kind", ["snapshot", "keys", "spare"])
def test_a_start_replaces_a_spoiled_file_that_it_does_not_need(disk, kind):
    path = files(disk, kind)[0]
    spoil(path)
    [problem] = verify(replay_of(disk)).problems
    assert path.name in problem
    assert reopened(disk) == EVENTS
    assert verify(replay_of(disk)).problems == []


def test_spares_deleted_under_a_writer_stop_no_commit(disk):
    journal = ListJournal(disk)
    for path in files(disk, "spare"):
        path.unlink()
    journal.commit(["x" * 200])
    journal.close()
    assert reopened(disk) == (*EVENTS, "x" * 200)


def test_upkeep_has_nothing_to_do_in_a_journal_that_was_just_deleted(disk):
    journal = ListJournal(disk)
    for path in files(disk, "segment"):
        path.unlink()
    assert not journal.opened.upkeep.step()
    journal.close()


def test_an_emptied_segment_is_reported_and_never_costs_the_only_snapshot(disk):
    *older, newest = files(disk, "segment")
    newest.write_bytes(b"")
    [problem] = verify(replay_of(disk)).problems
    assert newest.name in problem
    for path in older:
        path.unlink()
    before = contents(disk.path)
    with pytest.raises(Damaged, match=newest.name):
        ListJournal(disk)
    assert contents(disk.path) == before
    assert repair(replay_of(disk)).seq == int(newest.stem)
    assert reopened(disk) == EVENTS[: int(newest.stem)]


def test_verify_compares_a_snapshot_with_the_records(disk):
    replay = replay_of(disk)
    base = replay.reader.bases()[-1]
    wrong = format.cache_file(replay.reader.journal_id(base), base, ["never happened"])
    files(disk, "snapshot")[-1].write_bytes(wrong)
    [problem] = verify(replay).problems
    assert "snapshot is damaged: it is not what the records give" in problem
    assert not repair(replay).lost_newest
    assert reopened(disk) == EVENTS


def test_a_torn_tail_is_dropped_and_a_copy_kept(disk):
    reader = replay_of(disk).reader
    with files(disk, "segment")[-1].open("r+b") as segment:
        segment.seek(reader.segment(reader.bases()[-1]).end)
        segment.write(b"\xc1\x01half a record")
    assert "torn write after seq 22" in verify(replay_of(disk)).problems[0]
    assert reopened(disk) == EVENTS
    assert [path.read_bytes() for path in files(disk, "torn")] == [b"\xc1\x01half a record"]
    assert verify(replay_of(disk)).problems == []


def test_damage_in_the_middle_stops_the_start_until_it_is_repaired(disk):
    segment = files(disk, "segment")[-1]
    spoil(segment, segment.read_bytes().index(b"event 19"))
    damaged = contents(disk.path)
    old_id = replay_of(disk).reader.journal_id(0)
    with pytest.raises(Damaged, match=f"{segment} .* after seq 18 .*`herdr journal repair`"):
        ListJournal(disk)
    assert contents(disk.path) == damaged

    done = repair(replay_of(disk))
    assert (done.seq, done.lost_newest) == (18, True)
    assert contents(done.set_aside) == {k: v for k, v in damaged.items() if "spare" not in k}
    assert verify(replay_of(disk)).problems == []
    journal = ListJournal(disk)
    assert journal.state == EVENTS[:18]
    assert journal.seq > 22, "a lost seq must not be used again"
    assert journal.opened.writer.journal_id != old_id


def test_damage_to_old_history_costs_only_that_history(disk):
    spoil(files(disk, "segment")[0])
    assert reopened(disk) == EVENTS
    with pytest.raises(Damaged):
        replay_of(disk).state_at(2)
    done = repair(replay_of(disk))
    assert (done.seq, done.lost_newest) == (22, False)
    assert repair(replay_of(disk)) is None
    assert reopened(disk) == EVENTS
    with pytest.raises(Expired):
        replay_of(disk).state_at(2)


@pytest.mark.parametrize("position", [1, -1])
def test_a_missing_segment_is_noticed(disk, position):
    files(disk, "segment")[position].unlink()
    assert verify(replay_of(disk)).damage
    if position == -1:
        with pytest.raises(Damaged, match="missing"):
            ListJournal(disk)
    done = repair(replay_of(disk))
    assert reopened(disk) == EVENTS[: done.seq] != ()
    assert verify(replay_of(disk)).problems == []


@pytest.mark.parametrize("newer", ["format", "event"])
def test_a_newer_journal_is_left_alone(disk, monkeypatch, newer):
    with monkeypatch.context() as future:
        journal = ListJournal(disk)
        if newer == "format":
            future.setattr(format, "VERSION", format.VERSION + 1)
        journal.commit(["x" * 200, "from the future" if newer == "event" else "y"])
        journal.close()
    before = contents(disk.path)
    for attempt in (ListJournal, lambda disk: repair(replay_of(disk))):
        with pytest.raises(NewerFormat, match=f"{files(disk, 'segment')[-1]} .*Upgrade herdr"):
            attempt(disk)
    assert contents(disk.path) == before


def test_a_record_that_crashes_replay_is_set_aside_whole(disk):
    journal = ListJournal(disk)
    journal.commit(["half", "poison"], ["after"])
    journal.close()
    assert reopened(disk) == (*EVENTS, "after")
    [problem] = verify(replay_of(disk)).problems
    assert "sets aside the record at seq 23" in problem


def test_retention_bounds_the_size_and_keeps_a_snapshot_before_the_oldest_segment(tmp_path):
    journal = ListJournal(Disk(tmp_path), Limits(segment_size=200, retention=4000))
    for number in range(150):
        journal.commit([number])
        journal.keep_up()
        kept = [path for path in tmp_path.iterdir() if path.suffix != ".spare"]
        assert sum(path.stat().st_size for path in kept) <= 4000
    oldest = journal.opened.upkeep.oldest
    replay = replay_of(journal.disk)
    assert replay.state_at(oldest) == (oldest, tuple(range(oldest)))
    with pytest.raises(Expired):
        replay.state_at(oldest - 1)
    assert verify(replay).problems == []


def test_the_key_index_forgets_what_has_expired_or_left_the_journal():
    index = KeyIndex(Record(n, n * 1000, "", f"key {n}", [0]) for n in range(1, 3001))

    def remembered():
        return [n for n in range(1, 3001) if list(index.candidates(f"key {n}")) == [n]]

    assert remembered() == list(range(1, 3001))
    index.forget(oldest_seq=1000, now=0)
    assert remembered() == list(range(1001, 3001))
    index.forget(oldest_seq=0, now=LIFETIME_MS + 2001 * 1000)
    assert remembered() == list(range(2001, 3001))


@pytest.mark.parametrize("fatal_rename", range(8))
def test_replacing_a_cut_journal_can_be_interrupted(disk, monkeypatch, fatal_rename):
    reached = [(replay_of(disk).reader.journal_id(0), len(EVENTS) + 1)]
    renames, real_rename = itertools.count(), disk.rename

    def rename(old, new):
        if next(renames) == fatal_rename:
            raise OSError(errno.ENOSPC, "No space left on device")
        real_rename(old, new)

    monkeypatch.setattr(disk, "rename", rename)
    model = replay_of(disk).model
    with pytest.raises(OSError, match="No space"):
        recover(disk, model, reached=reached)
    recovered = recover(disk, model, reached=reached)
    recovered.writer.close()
    assert recovered.state == EVENTS
    assert recovered.writer.journal_id != reached[0][0]
    assert verify(replay_of(disk)).problems == []
