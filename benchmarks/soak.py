"""Whether memory stays flat in a long, busy session: `python -m benchmarks.soak [MINUTES]`.

It takes an hour, so it is not among the registered benchmarks. The load is light but steady, and
large enough that every pane's history and the journal's retention turn over in the first half.
"""

import itertools
import statistics
import sys
import threading
import time
from collections import deque

import psutil

from benchmarks.glass import Glass
from benchmarks.harness import Options, Result
from benchmarks.muxes import Herdr
from benchmarks.recovery import client_of
from herdr.client import Client, HerdrError
from tests import fake_agent

PANES = 8
AGENT = "worker"
RENAMES_A_SECOND = 12
MEGABYTE = 1_000_000
FILL_HISTORY = "seq -f %060g 200000; echo filled"

# About 20 KB a second, with ever-new colours, links and titles for any cache to trip over.
PRINTER = r"""
import itertools, os, sys, time
for tick in itertools.count(os.getpid() * 100_000):
    lines = [f"\x1b[38;5;{n % 256}m{tick}:{n}\x1b[m {'log text ' * 10}\n" for n in range(90)]
    colour = f"\x1b[38;2;{tick % 256};{tick // 256 % 256};9m"
    link = f"\x1b]8;;https://example.com/{tick}\x07link\x1b]8;;\x07"
    status = f"\x1b]2;step {tick}\x07\x1b[2K{colour}進捗 {tick} {link}\x1b[m\r\n"
    sys.stdout.write("".join(lines) + status)
    sys.stdout.flush()
    time.sleep(0.5)
"""


def _work(client: Client, glass: Glass, busy: list[str], second: int) -> None:
    for turn in range(RENAMES_A_SECOND):
        # The longest label there is, so that few commands fill the journal.
        label = f"{second}:{turn}".ljust(4096, "🐑")
        client.call("pane.rename", pane_id=busy[-1], label=label)
        glass.drain(1 / RENAMES_A_SECOND)
    client.call("pane.read", pane_id=busy[second % PANES], source="recent", lines=200)
    client.call("agent.prompt", target=AGENT, text=f"lines {20 + second % 9}", wait={})
    if second % 5 == 0:
        passing = client.call("workspace.create")["root_pane"]["pane_id"]
        client.call("pane.send_input", pane_id=passing, text="ls /", keys=["enter"])
        client.call("pane.focus", pane_id=busy[second // 5 % (PANES - 1)])
        client.snapshot()
        client.call("pane.close", pane_id=passing)


def _journal_has_turned_over(client: Client) -> bool:
    try:
        client.events(after=0).close()
    except HerdrError as error:
        return error.code == "cursor_expired"
    return False


def soak(minutes: float) -> list[Result]:
    with Herdr(Options(rounds=1, tools=None)) as herdr:
        printer = f"{sys.executable} {herdr.write('printer.py', PRINTER)}"
        herdr.env["PATH"] = f"{fake_agent.install(herdr.home)}:{herdr.env['PATH']}"
        glass = herdr.attach([printer] * PANES)
        client = client_of(herdr)
        busy = [pane["pane_id"] for pane in client.snapshot()["panes"][1:]]
        agents_pane = client.call("workspace.create")["root_pane"]["pane_id"]
        # The agent prints so little that its history would go on filling for the whole run.
        client.call("pane.send_input", pane_id=agents_pane, text=FILL_HISTORY, keys=["enter"])
        filled = {"type": "regex", "value": "^filled"}
        client.call("pane.wait_for_output", pane_id=agents_pane, source="visible", match=filled)
        herdr.run("agent", "start", AGENT, "--kind", "claude", "--pane", agents_pane)
        threading.Thread(target=deque, args=(client.events(patience=1e9), 0), daemon=True).start()
        server = psutil.Process(client.ping()["pid"])
        watched = {
            "server": server,
            "keeper": psutil.Process(server.ppid()),
            "UI": psutil.Process(glass.process.pid),
        }
        samples: dict[str, list[float]] = {name: [] for name in [*watched, "descriptors"]}
        started = time.monotonic()
        for second in itertools.count():
            if (elapsed := time.monotonic() - started) > 60 * minutes:
                break
            _work(client, glass, busy, second)
            for name, process in watched.items():
                samples[name].append(process.memory_info().rss / MEGABYTE)
            samples["descriptors"].append(server.num_fds() + watched["keeper"].num_fds())
            if second % 60 == 0:
                figures = ", ".join(f"{name} {taken[-1]:.1f}" for name, taken in samples.items())
                print(f"minute {elapsed / 60:.0f}: {figures}", file=sys.stderr)
        history = client.call("pane.read", pane_id=busy[0], source="recent", lines=1)["read"]
        growth = {name: _growth(taken) for name, taken in samples.items()}
        return [
            Result("Output of each pane", "MB", history["revision"] / MEGABYTE, at_least=20),
            Result("Journal turned over", "yes = 1", _journal_has_turned_over(client), at_least=1),
            Result("Server CPU", "%", 100 * sum(server.cpu_times()[:2]) / elapsed),
            *(
                Result(f"Memory of the {name} at the end", "MB", samples[name][-1])
                for name in watched
            ),
            *(
                Result(f"Growth in the second half: {name}", "MB", growth[name], at_most=1)
                for name in watched
            ),
            Result("Growth in the second half", "descriptors", growth["descriptors"], at_most=2),
        ]


def _growth(samples: list[float]) -> float:
    """From the tenth of the run that follows its middle to the last tenth."""
    tenth, middle = max(1, len(samples) // 10), len(samples) // 2
    return statistics.median(samples[-tenth:]) - statistics.median(samples[middle : middle + tenth])


if __name__ == "__main__":
    results = soak(float(sys.argv[1]) if sys.argv[1:] else 60)
    print(*(result.row() for result in results), sep="\n")
    sys.exit(any(result.met is False for result in results))
