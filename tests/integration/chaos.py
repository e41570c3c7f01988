"""Random commands, floods and subscribers, through kills of the server and of the whole session.

`make chaos` runs this. The seed fixes the commands and the pauses; the scheduler does the rest.
"""

import argparse
import contextlib
import json
import random
import shutil
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from herdr.client import Client, HerdrError
from herdr.host.paths import SessionPaths
from herdr.journal.format import SPARES
from tests.integration.harness import PATIENCE, Session, has_ended, wait_until

USERS = 3
MOST_PANES_EACH = 6
QUIETLY = ("sh", "-c", 'exec "$@" 2>/dev/null', "sh")
FLOOD_LINES = 100_000
# Numbered lines until a file appears: as a plain log, or with sequences that must be emulated.
FLOOD = """
import os, sys, time
prefix, number = {"log": "", "redraw": "progress\\r\\x1b[K"}[sys.argv[1]], 0
while not os.path.exists("calm") and number < int(sys.argv[2]):
    print("".join(f"{prefix}{n} {'x' * 60}\\n" for n in range(number, number + 250)), end="")
    number += 250
    time.sleep(0.01)
print("last", number, flush=True)
time.sleep(1e6)
"""


def insist(session, method, key=None, **params):
    """Send a request until a server answers it. An error reply fails the run."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            return session.call(method, idempotency_key=key, **params)
        except OSError, json.JSONDecodeError:
            assert time.monotonic() < deadline, f"nothing answers {method}\n{session.log}"
            time.sleep(0.02)


class User:
    """Changes panes of its own, and remembers what it was told has happened."""

    def __init__(self, session, name, seed):
        self.session, self.name, self.random = session, name, random.Random(f"{seed} {name}")
        self.labels = {}
        self.pids = {}
        self.commands = 0
        self.labels_given = []
        self.panes_opened = 0

    def work_until(self, rest):
        while not rest.wait(self.random.uniform(0, 0.03)):
            self.act()

    def change(self, method, **params):
        self.commands += 1
        return insist(self.session, method, f"{self.name}-{self.commands}", **params)

    def new_label(self):
        self.labels_given.append(f"label-{self.name}-{self.commands}")
        return self.labels_given[-1]

    def act(self):
        if not self.labels:
            return self.opened(self.change("workspace.create")["root_pane"])
        pane = self.random.choice(sorted(self.labels))
        actions = [self.rename, self.rename_workspace, self.move, self.rearrange, self.close]
        if len(self.labels) < MOST_PANES_EACH:
            actions += [self.split, self.add_tab]
        return self.random.choice(actions)(pane)

    def opened(self, pane):
        pane = pane["pane_id"]
        assert pane not in self.labels
        self.panes_opened += 1
        self.labels[pane] = None
        info = insist(self.session, "pane.process_info", pane_id=pane)["process_info"]
        self.pids[pane] = info["shell_pid"]

    def split(self, pane):
        direction = self.random.choice(["right", "down"])
        self.opened(self.change("pane.split", target_pane_id=pane, direction=direction)["pane"])

    def add_tab(self, pane):
        self.opened(self.change("tab.create", workspace_id=pane.split(":")[0])["root_pane"])

    def rename(self, pane):
        self.labels[pane] = self.new_label()
        self.change("pane.rename", pane_id=pane, label=self.labels[pane])

    def rename_workspace(self, pane):
        self.change("workspace.rename", workspace_id=pane.split(":")[0], label=self.new_label())

    def move(self, pane):
        moved = self.change("pane.move", pane_id=pane, destination={"type": "new_workspace"})
        new = moved["move_result"]["pane"]["pane_id"]
        self.labels[new], self.pids[new] = self.labels.pop(pane), self.pids.pop(pane)

    def rearrange(self, pane):
        self.change(self.random.choice(["pane.focus", "pane.zoom"]), pane_id=pane)

    def close(self, pane):
        self.change("pane.close", pane_id=pane)
        del self.labels[pane], self.pids[pane]


class Subscriber:
    """Follows every event with the client library, from the very first."""

    def __init__(self, client, pause):
        self.seqs = []
        self.failure = None
        self._events = client.events(after=0, patience=PATIENCE)
        self._pause = pause
        threading.Thread(target=self._follow, daemon=True).start()

    def _follow(self):
        try:
            for event in self._events:
                if "seq" in event:
                    self.seqs.append(event["seq"])
                    time.sleep(self._pause)
        except (HerdrError, OSError) as failure:
            self.failure = failure

    def check_up_to(self, seq):
        wait_until(lambda: self.failure or self.seqs[-1:] >= [seq], "for a subscriber")
        assert not self.failure, self.failure
        assert self.seqs[:seq] == list(range(1, seq + 1)), "a subscriber has a gap or a repeat"

    def stop(self):
        self._events.close()


class Chaos:
    def __init__(self, session, seed):
        self.session, self.random = session, random.Random(seed)
        (session.home / "flood.py").write_text(FLOOD)
        began = time.monotonic()
        session.configure("[advanced]\nscrollback_limit_bytes = 20000000\n").start(*QUIETLY)
        self.start_seconds = time.monotonic() - began
        stem = session.directory / "herdr"
        paths = SessionPaths(None, str(session.directory), f"{stem}.sock", f"{stem}-client.sock")
        self.client = Client(paths)
        wait_until(self.has_spare_segments, "for the journal's spares")
        self.fds_without_panes = self.count_fds()
        self.users = [User(session, f"u{number}", seed) for number in range(USERS)]
        self.subscribers = [Subscriber(self.client, pause) for pause in (0, 0.002)]
        self.tally = Counter()

    @property
    def keeper(self):
        return psutil.Process(self.session.keeper.pid)

    def find_server(self):
        """Also one that is still starting, which cannot be asked for its pid."""
        for child in self.keeper.children():
            with contextlib.suppress(psutil.Error):
                if child.cmdline()[-1:] == ["herdr.server"]:
                    return child
        return None

    def has_spare_segments(self):
        """A new journal makes them in the background, and each holds a descriptor."""
        return set(SPARES) <= {Path(file.path).name for file in self.find_server().open_files()}

    def count_fds(self):
        return self.keeper.num_fds(), wait_until(self.find_server).num_fds()

    def pause(self):
        """Mostly until the server has served for a while; sometimes only until mid-start."""
        if self.random.random() < 0.25:
            time.sleep(self.random.uniform(0.5, 1.2) * self.start_seconds)
        else:
            insist(self.session, "ping")
            time.sleep(self.random.uniform(0, 0.3))

    @contextlib.contextmanager
    def users_at_work(self):
        rest = threading.Event()
        with ThreadPoolExecutor(USERS) as pool:
            working = [pool.submit(user.work_until, rest) for user in self.users]
            try:
                yield
            finally:
                rest.set()
        for work in working:
            work.result()

    def kill_servers(self, count):
        (self.session.home / "calm").unlink(missing_ok=True)
        floods = [self.start_flood(kind) for kind in ("log", "redraw")]
        with self.users_at_work():
            for _ in range(count):
                self.pause()
                server = wait_until(self.find_server)
                server.kill()
                wait_until(lambda gone=server.pid: has_ended(gone))
                self.tally["server kills"] += 1
        (self.session.home / "calm").touch()
        insist(self.session, "ping")
        for pane in floods:
            self.check_flood(pane)
            self.session.call("pane.close", pane_id=pane)
        self.check_state()
        self.check_processes()

    def kill_session(self):
        with self.users_at_work():
            self.pause()
            server = wait_until(self.find_server)
            processes = self.keeper.children()
            server.suspend()
            self.session.keeper.kill()
            server.kill()
            self.session.keeper.wait()
            self.session.start(*QUIETLY)
        self.tally["session kills"] += 1
        wait_until(lambda: all(has_ended(each.pid) for each in processes), "for the old shells")
        self.check_state()
        for user in self.users:
            user.pids = {pane: self.session.shell_pid(pane) for pane in user.labels}

    def start_flood(self, kind):
        pane = self.session.new_pane()
        self.tally["floods"] += 1
        self.session.run(pane, f"exec {sys.executable} flood.py {kind} {FLOOD_LINES}")
        self.session.wait_for(pane, "x{60}")
        return pane

    def check_flood(self, pane):
        last = int(self.session.wait_for(pane, r"^last \d+").split()[1])
        lines = self.session.read(pane, lines=last + 100).removesuffix(f"\nlast {last}")
        lines = lines.splitlines()[-last:]
        lines[0] = lines[0].removeprefix("$ ")
        for number, line in zip(range(last), lines, strict=True):
            assert line == f"{number} {'x' * 60}", f"line {number} of {last} is {line!r}"
        self.tally["lines of output checked"] += last

    def check_state(self):
        snapshot = self.session.snapshot()
        told = {pane: label for user in self.users for pane, label in user.labels.items()}
        assert {pane["pane_id"]: pane.get("label") for pane in snapshot["panes"]} == told
        for subscriber in self.subscribers:
            subscriber.check_up_to(snapshot["seq"])

    def check_processes(self):
        pids = {pane: pid for user in self.users for pane, pid in user.pids.items()}
        assert {pane: self.session.shell_pid(pane) for pane in pids} == pids
        expected = {*pids.values(), self.session.server_pid}
        wait_until(
            lambda: {child.pid for child in self.keeper.children()} == expected,
            lambda: f"for {self.keeper.children()} to be just {expected}",
        )
        # Each process has three for a pane, and the server one for each subscriber.
        keeper, server = (count + 3 * len(pids) for count in self.fds_without_panes)
        most = (keeper, server + len(self.subscribers))
        wait_until(
            lambda: all(now <= limit for now, limit in zip(self.count_fds(), most, strict=True)),
            lambda: f"for {self.count_fds()} descriptors to fall to {most}",
        )

    def check_journal(self):
        """Each acknowledged command is there once: a lost rename can hide behind a later one."""
        opened, labels = 0, []
        for event in self.client.events(after=0, follow=False):
            data = event["data"]
            opened += event["event"] == "pane_created"
            if event["event"] == "workspace_renamed":
                labels.append(data["label"])
            elif data.get("name") == "pane.renamed":
                labels.append(data["pane"]["label"])
            self.tally["events"] += 1
        given = [label for user in self.users for label in user.labels_given]
        assert sorted(labels) == sorted(given), "a rename was lost or doubled"
        assert opened == sum(user.panes_opened for user in self.users) + self.tally["floods"]
        self.session.cli("journal", "verify")
        self.tally["commands"] = sum(user.commands for user in self.users)


def run(home, server_kills, session_kills, seed, report=lambda tally: None):
    """Returns what was done. Raises AssertionError if anything was lost, doubled or leaked."""
    with contextlib.closing(Session(home)) as session:
        chaos = Chaos(session, seed)
        for turn in range(1, session_kills + 1):
            chaos.kill_servers(server_kills * turn // session_kills - chaos.tally["server kills"])
            chaos.kill_session()
            report(chaos.tally)
        chaos.check_journal()
        for subscriber in chaos.subscribers:
            subscriber.stop()
    return chaos.tally


def describe(tally):
    return ", ".join(f"{count:,} {what}" for what, count in tally.items())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server-kills", type=int, default=1000)
    parser.add_argument("--session-kills", type=int, default=100, help="at least 1")
    parser.add_argument("--seed", type=int, default=random.randrange(1_000_000))
    options = parser.parse_args()
    if options.session_kills < 1:
        parser.error("--session-kills must be at least 1")
    home = tempfile.mkdtemp(prefix="herdr-chaos-")
    print(f"seed {options.seed}; if this fails, the session's files stay in {home}")
    tally = run(home, **vars(options), report=lambda tally: print(describe(tally), flush=True))
    shutil.rmtree(home)
    print(f"passed: {describe(tally)}")


if __name__ == "__main__":
    main()
