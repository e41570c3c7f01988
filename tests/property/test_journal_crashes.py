"""Whatever the disk does, recovery has every acknowledged command and only whole ones."""

import contextlib
import errno
import itertools
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from herdr.journal import format
from herdr.journal.errors import Damaged
from herdr.journal.recovery import Limits
from herdr.journal.verify import verify
from tests.faulty_disk import FaultyDisk, Killed
from tests.journals import ListJournal, replay_of

TIGHT = Limits(segment_size=200, retention=1500)
FAULTS = [OSError(errno.EIO, "I/O error"), Killed()]

values = st.integers(-5, 2**40) | st.text(max_size=12) | st.binary(max_size=12)
commands = st.lists(values, min_size=1, max_size=3)
commits = st.lists(st.lists(commands, min_size=1, max_size=3), min_size=1, max_size=5)


def prefixes(state, commands):
    return list(itertools.accumulate(map(tuple, commands), initial=state))


def write_all(groups, seed=0):
    journal = ListJournal(FaultyDisk(Random(seed)))
    for group in groups:
        journal.commit(*group)
        journal.keep_up()
    return journal


def copy_of(disk, changes):
    """A disk with the same files, but for `changes`, in which None removes one."""
    copy = FaultyDisk(disk.random)
    for name, data in {**{name: disk.read(name) for name in disk.names()}, **changes}.items():
        if data is not None:
            copy.put(name, data)
    return copy


@settings(max_examples=6)
@given(commits)
def test_a_journal_cut_at_any_byte_recovers_a_prefix_of_whole_commands(groups):
    disk = write_all(groups).disk
    possible = prefixes((), [command for group in groups for command in group])
    bases = format.bases(disk.names(), "segment")
    reached = []
    for base in bases:
        name = format.file_name(base, "segment")
        later = {other: None for other in disk.names() if other[:16] > name[:16]}
        data = disk.read(name)
        for cut in range(replay_of(disk).reader.segment(base).end + 1):
            journal = ListJournal(copy_of(disk, {**later, name: data[:cut]}))
            reached.append(possible.index(journal.state))
            journal.commit(["next"])
            assert replay_of(journal.disk).state_at(None)[1] == (*possible[reached[-1]], "next")
    assert reached == sorted(reached)
    assert set(reached) == set(range(len(possible)))


@settings(max_examples=6)
@given(commits, st.integers(1, 255))
def test_no_changed_byte_goes_unnoticed_or_changes_the_state(groups, flip):
    journal = write_all(groups)
    journal.close()
    disk = journal.disk
    for name in disk.names():
        data = disk.read(name)
        for offset in range(0 if name.endswith(("segment", "snapshot")) else len(data), len(data)):
            changed = data[:offset] + bytes([data[offset] ^ flip]) + data[offset + 1 :]
            copy = copy_of(disk, {name: changed})
            assert any(name in problem for problem in verify(replay_of(copy)).problems)
            try:
                assert ListJournal(copy).state == journal.state
            except Damaged as damage:
                assert name in str(damage)
                assert copy.read(name) == changed


class Run:
    """Drives a journal through faults, and knows which states a recovery may find."""

    def __init__(self, seed):
        self.disk = FaultyDisk(Random(seed))
        self.journal = None
        self.possible = [()]
        self.numbers = itertools.count()

    def perform(self, action):
        try:
            if self.journal is None:
                self.recover()
            getattr(self, action)()
        except OSError:
            pass
        except Killed:
            self.journal = None
            self.disk.random.choice([self.disk.kill, self.disk.cut_power])()

    def recover(self):
        journal = ListJournal(self.disk, TIGHT)
        assert journal.state in self.possible
        assert journal.seq == len(journal.state)
        # What a start has shown to clients counts as acknowledged.
        self.journal, self.possible = journal, [journal.state]

    def commit(self):
        random, state = self.disk.random, self.journal.state
        group = [
            [f"event {next(self.numbers)}" for _ in range(random.randint(1, 3))]
            for _ in range(random.randint(1, 3))
        ]
        before, faults = self.possible, len(self.disk.faults)
        self.possible = before + prefixes(state, group)
        try:
            self.journal.commit(*group)
        except OSError:
            # A refused command stays undone, unless taking it back failed as well.
            if faults - len(self.disk.faults) == 1:
                self.possible = before
            raise
        self.possible = [self.journal.state]

    def keep_up(self):
        self.journal.keep_up()

    def stop(self):
        journal, self.journal = self.journal, None
        journal.close()

    def kill(self):
        self.journal = None
        self.disk.kill()

    def cut_power(self):
        self.journal = None
        self.disk.cut_power()

    def check_the_end(self):
        self.disk.faults.clear()
        self.cut_power()
        self.recover()
        self.commit()
        self.keep_up()
        assert verify(replay_of(self.disk)).problems == []


SCRIPT = [
    *["commit", "commit", "commit", "keep_up", "commit", "commit", "stop"],
    *["commit", "keep_up", "commit", "commit", "kill", "commit", "keep_up", "commit"],
]


@pytest.mark.parametrize("fault", [*FAULTS, OSError(errno.ENOSPC, "No space")], ids=repr)
def test_each_write_sync_and_rename_in_turn(fault):
    rehearsal = Run(0)
    for action in SCRIPT:
        rehearsal.perform(action)
    assert {"write", "sync", "sync_names", "rename", "remove"} <= set(rehearsal.disk.calls)
    assert rehearsal.journal.opened.upkeep.oldest > 0, "the script must reach retention"

    for call, stop_at_once in itertools.product(range(len(rehearsal.disk.calls)), (True, False)):
        run = Run(0)
        run.disk.faults[call] = fault
        for action in SCRIPT:
            run.perform(action)
            if stop_at_once and not run.disk.faults:
                break
        assert not run.disk.faults
        run.check_the_end()


actions = st.sampled_from(["commit"] * 5 + ["keep_up"] * 2 + ["stop", "kill", "cut_power"])


@settings(max_examples=max(150, settings().max_examples))
@given(
    st.integers(0, 2**32),
    st.lists(st.tuples(actions, st.none() | st.integers(0, 14)), min_size=5, max_size=30),
)
def test_any_mix_of_faults_crashes_and_power_cuts(seed, steps):
    run = Run(seed)
    for action, delay in steps:
        if delay is not None:
            run.disk.faults[len(run.disk.calls) + delay] = run.disk.random.choice(FAULTS)
        run.perform(action)
    run.check_the_end()


def test_the_faulty_disk_catches_a_journal_that_does_not_sync(monkeypatch):
    lost = 0
    for seed in range(10):
        run = Run(seed)
        run.recover()
        monkeypatch.setattr(run.disk, "sync", lambda file: None)
        run.commit()
        run.cut_power()
        with contextlib.suppress(Damaged):
            lost += ListJournal(run.disk).state not in run.possible
    assert lost
