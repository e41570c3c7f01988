import io
import mmap
import os
import random
import signal
import subprocess
import sys
from pathlib import Path

import msgpack
import pytest

from herdr.host.resources import shared_memory
from herdr.terminal.bookmarks import REMEMBERED
from herdr.terminal.emulator import Terminal
from herdr.terminal.ring import Ring
from herdr.terminal.tape import Tape, UnreadableTape
from tests.unit.terminal.support import numbered, texts

DATA = Path(__file__).parents[2] / "data"
LIMIT = 200_000
RECORDER = """
import mmap, os, sys
from herdr.terminal import tape
tape.MAX_EMULATED = 3000
recorder = tape.Tape.open(mmap.mmap(int(sys.argv[1]), 0))
print(flush=True)
while recorder.record(lambda room: os.readv(0, [room[:1500]])):
    recorder.terminal.viewport()
"""


@pytest.fixture
def file(tmp_path):
    with open(tmp_path / "tape", "w+b") as file:
        file.truncate(Tape.size_for(LIMIT))
        yield file


def test_a_kill_at_any_moment_loses_and_doubles_nothing(file):
    buffer = mmap.mmap(file.fileno(), 0)
    Tape.create(buffer, 20, 5, LIMIT)
    source, sink = os.pipe()
    rng, count = random.Random(0), 0
    for last in [False] * 5 + [True]:
        with subprocess.Popen(
            [sys.executable, "-c", RECORDER, str(file.fileno())],
            stdin=source,
            stdout=subprocess.PIPE,
            pass_fds=[file.fileno()],
        ) as recorder:
            recorder.stdout.readline()
            # More than a pipe holds, so the recorder is at work when the write returns.
            start, count = count, count + rng.randint(7000, 9000)
            os.write(sink, numbered(start, count).replace("0\r", "0\x1b[K\r").encode())
            os.close(sink) if last else recorder.send_signal(signal.SIGKILL)
    os.close(source)
    terminal = Tape.open(buffer).terminal
    lines = terminal.lines_since()
    assert len(lines) > 15_000
    assert lines == numbered(count - len(lines), count).splitlines()
    assert terminal.scrolled_rows == count - 4


def test_only_output_that_was_never_acted_on_is_answered_after_a_crash(file):
    buffer = mmap.mmap(file.fileno(), 0)
    tape = Tape.create(buffer, 20, 5, LIMIT)
    tape.feed(b"seen\x1b[c\a")
    tape.record(io.BytesIO(b"\x1b[6n").readinto)

    def read_then_die(room):
        room[:8] = b" new\x1b[5n"
        raise SystemExit

    with pytest.raises(SystemExit):
        tape.record(read_then_die)
    reopened = Tape.open(buffer)
    assert not reopened.replayed
    terminal = reopened.terminal
    assert texts(terminal)[0] == "seen new"
    assert (terminal.take_replies(), terminal.take_notices()) == (b"\x1b[1;5R\x1b[0n", [])


def test_the_newest_bookmarks_outlive_their_process(file):
    buffer = mmap.mmap(file.fileno(), 0)
    bookmarks = Tape.create(buffer, 20, 5, LIMIT).bookmarks
    for revision in range(2, 2 * REMEMBERED + 4, 2):
        bookmarks.add(revision, revision << 70)
    find = Tape.open(buffer).bookmarks.find
    assert [find(revision) for revision in (2, 4, 5, 10**30)] == [None, 4 << 70, None, None]
    assert Tape.start_over(buffer).bookmarks.find(4) is None


def test_a_screen_too_rich_for_its_slot_is_saved_as_plain_text(file, monkeypatch):
    monkeypatch.setattr("herdr.terminal.tape.SLOT_SIZE", 5000)
    buffer = mmap.mmap(file.fileno(), 0)
    tape = Tape.create(buffer, 20, 5, LIMIT)
    tape.feed(f"\x1b]8;;http://{'a' * 3000}\a\x1b[1m漢e\u0301\x1b]8;;\a".encode())
    tape.checkpoint()
    assert Tape.open(buffer).terminal.viewport()[0] == (("", "漢e"),)


def test_a_buffer_that_is_no_tape_is_refused(file):
    with pytest.raises(UnreadableTape, match="format 0"):
        Tape.open(mmap.mmap(file.fileno(), 0))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can give pages back")
def test_pages_cost_memory_only_while_they_are_used():
    with open(shared_memory(Tape.size_for(10_000_000)), "w+b") as file:
        tape = Tape.create(mmap.mmap(file.fileno(), 0), 80, 24, 10_000_000)

        def cost():
            return os.fstat(file.fileno()).st_blocks * 512

        assert cost() < 50_000
        text = numbered(0, 400_000).encode()
        tape.feed(text)
        assert tape.terminal.history_rows == 400_000 - 23
        assert len(text) < cost() < len(text) + 1_200_000
        tape.clear()
        assert cost() < 1_200_000
        tape.feed(b"$ ")
        tape.checkpoint()
        assert cost() < 50_000


def test_checkpoints_pass_to_and_from_the_first_release():
    """It wrote this one after three lines and half a colour. It needs every key that it wrote."""
    theirs = msgpack.unpackb((DATA / "checkpoint-0.9.0.msgpack").read_bytes())
    terminal = Terminal.load(theirs, Ring(1000))
    terminal.feed(b"1mred")
    assert terminal.lines_since() == ["one", "two", "three", "red"]
    ours = terminal.save()
    assert ours.keys() >= theirs.keys()
    assert ours["device"].keys() >= theirs["device"].keys()


def test_a_note_outlives_later_checkpoints_and_replays(file):
    buffer = mmap.mmap(file.fileno(), 0)
    Tape.create(buffer, 20, 5, LIMIT).keep_note(b"first")
    Tape.open(buffer).resize(30, 5)
    assert Tape.open(buffer).note == b"first"
    Tape.open(buffer).keep_note(b"")
    assert Tape.open(buffer).note == b""
