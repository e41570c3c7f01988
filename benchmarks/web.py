"""The web page in headless Chromium, with 100 agents in its list."""

import os
import shutil
import sys
import time
from collections.abc import Iterator

from playwright.sync_api import Page

from benchmarks.harness import Options, Result, benchmark, percentile
from benchmarks.muxes import Herdr
from herdr.client import Client
from herdr.host.paths import SessionPaths
from tests.integration.web import Web, chromium

AGENTS = 100
FLOOD_SECONDS = 10
# Every line holds the time of its printing, in milliseconds.
FLOOD = """import sys, time
while True:
    sys.stdout.write(f"\\x1b[32mat {time.time() * 1000:.0f}\\x1b[0m {'flood ' * 12}\\n" * 50)
"""
# Resolves once the frame that shows the status has been painted.
WATCH_STATUS = """([id, status]) => { window.shown = new Promise((resolve) => {
    const row = document.querySelector(`a[href="#pane=${id}"]`);
    const observer = new MutationObserver(() => {
        if (row.dataset.status !== status) return;
        observer.disconnect();
        setTimeout(() => resolve(Date.now()));
    });
    observer.observe(row, { attributes: true });
}); }"""
NEWEST_LINES_AGE = """() => {
    const stamps = document.getElementById("screen").textContent.match(/\\d{13}/g);
    return Date.now() - Math.max(...stamps);
}"""


@benchmark
def web(options: Options) -> Iterator[Result]:
    browser_path = shutil.which("chromium") or sys.exit("the web benchmark needs chromium")
    with Herdr(options) as herdr:
        herdr.start()
        directory = os.fspath(herdr.directory)
        client = Client(SessionPaths(None, directory, f"{directory}/herdr.sock", ""))
        panes = [client.call("workspace.create")["root_pane"]["pane_id"] for _ in range(AGENTS + 1)]
        flooding = panes.pop()
        for pane in panes:
            client.call("pane.send_input", pane_id=pane, text="exec cat", keys=["enter"])
            _report(client, pane, "working")
        with Web(herdr.env) as served, chromium(browser_path, herdr.home) as browser:
            page = browser.new_page(viewport={"width": 1400, "height": 900})
            page.goto(served.link)
            page.wait_for_selector(f".row[data-status=working] >> nth={AGENTS - 1}")
            delays = [_delay(client, page, pane, "blocked") for pane in panes]
            yield Result("web: state change to paint, median", "ms", percentile(delays, 0.5))
            yield Result("web: the same, p95", "ms", percentile(delays, 0.95), at_most=100)

            page.click(f'a[href="#pane={flooding}"]')
            command = f"exec {sys.executable} {herdr.write('flood.py', FLOOD)}"
            client.call("pane.send_input", pane_id=flooding, text=command, keys=["enter"])
            page.wait_for_selector("#screen >> text=flood flood")
            ages = _ages(page)
            fifth = len(ages) // 5
            for when, some in (("first", ages[:fifth]), ("last", ages[-fifth:])):
                work = f"web: age of a flood's newest line, {when} 2 of {FLOOD_SECONDS} s, median"
                yield Result(work, "ms", percentile(some, 0.5), at_most=100)
            delays = [_delay(client, page, pane, "working") for pane in panes]
            work = "web: state change to paint while showing the flood, p95"
            yield Result(work, "ms", percentile(delays, 0.95), at_most=100)


def _report(client: Client, pane: str, state: str) -> None:
    client.call("pane.report_agent", pane_id=pane, source="bench", agent="bench", state=state)


def _delay(client: Client, page: Page, pane: str, state: str) -> float:
    page.evaluate(WATCH_STATUS, [pane, state])
    began = time.time() * 1000
    _report(client, pane, state)
    return float(page.evaluate("window.shown")) - began


def _ages(page: Page) -> list[float]:
    ages, end = [], time.monotonic() + FLOOD_SECONDS
    while time.monotonic() < end:
        ages.append(float(page.evaluate(NEWEST_LINES_AGE)))
        time.sleep(0.05)
    return ages
