"""A disk in memory that keeps only what was synced, and fails or dies when told to."""

import errno
import itertools
from pathlib import Path

from herdr.journal.disk import Disk

# Far smaller than a real sector, so that single records tear.
SECTOR = 16


class Killed(BaseException):
    """The process ended before this system call."""


class File:
    def __init__(self):
        self.cached = bytearray()
        self.durable = bytearray()
        self.unsynced = []

    def settle(self, random):
        """Each unsynced write reaches the disk whole, torn, as zeros, or not at all."""
        for offset, data in self.unsynced:
            fates = random.choice(["k", "l", "z", "kl", "klz"])
            for start in range(0, len(data), SECTOR):
                piece = data[start : start + SECTOR]
                fate = random.choice(fates)
                if fate != "l":
                    place(self.durable, offset + start, piece if fate == "k" else bytes(len(piece)))
        self.unsynced = []


def place(content, offset, data):
    content.extend(bytes(max(0, offset - len(content))))
    content[offset : offset + len(data)] = data


class FaultyDisk(Disk):
    """`faults` maps the number of a write, sync, rename or removal to what it raises."""

    def __init__(self, random):
        super().__init__(Path("/journal"))
        self.random = random
        self.faults = {}
        self.calls = []
        self.free = float("inf")
        self.files = {}
        self.durable_files = {}
        self.unsynced_names = []
        self.descriptors = {}
        self.numbers = itertools.count()

    def kill(self):
        self.descriptors.clear()

    def cut_power(self):
        self.kill()
        self._store_names([c for c in self.unsynced_names if self.random.random() < 0.5])
        self.files = dict(self.durable_files)
        for file in dict.fromkeys(self.files.values()):
            file.settle(self.random)
            file.cached = bytearray(file.durable)

    def _call(self, name):
        fault = self.faults.pop(len(self.calls), None)
        self.calls.append(name)
        if fault is not None:
            raise fault

    def _name(self, **change):
        self.files = {k: v for k, v in {**self.files, **change}.items() if v is not None}
        self.unsynced_names.append(change)

    def _store_names(self, changes):
        for change in changes:
            merged = {**self.durable_files, **change}
            self.durable_files = {k: v for k, v in merged.items() if v is not None}
        self.unsynced_names = []

    def _file(self, name):
        if name not in self.files:
            raise FileNotFoundError(errno.ENOENT, "No such file", name)
        return self.files[name]

    def names(self):
        return list(self.files)

    def read(self, name):
        return bytes(self._file(name).cached)

    def size(self, name):
        return len(self._file(name).cached)

    def lock(self):
        pass

    def unlock(self):
        pass

    def free_bytes(self):
        return self.free

    def open(self, name, *, empty=False):
        self._call("open")
        if empty:
            self._name(**{name: File()})
        number = next(self.numbers)
        self.descriptors[number] = self._file(name)
        return number

    def holds(self, name, file):
        return self.files.get(name) is self.descriptors[file]

    def close(self, file):
        del self.descriptors[file]

    def write(self, file, offset, data):
        try:
            self._call("write")
        except BaseException:
            data = data[: self.random.randint(0, len(data))]
            raise
        finally:
            place(self.descriptors[file].cached, offset, data)
            self.descriptors[file].unsynced.append((offset, data))

    def sync(self, file):
        file = self.descriptors[file]
        try:
            self._call("sync")
        except OSError:
            # As on Linux: the pages count as clean, so a second sync does not write them.
            file.settle(self.random)
            raise
        for offset, data in file.unsynced:
            place(file.durable, offset, data)
        file.unsynced = []

    def sync_names(self):
        self._call("sync_names")
        self._store_names(self.unsynced_names)

    def rename(self, old, new):
        self._call("rename")
        self._name(**{new: self._file(old), old: None})

    def remove(self, name):
        self._call("remove")
        self._name(**{name: None})
