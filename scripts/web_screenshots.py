"""Pictures of the web page, over a real session whose panes replay recorded agents.

python -m scripts.web_screenshots            # docs/images/web.png
python -m scripts.web_screenshots DIRECTORY  # and every view, at both widths, in both schemes
"""

import base64
import contextlib
import itertools
import shutil
import sys
import tempfile
import time
from pathlib import Path

from tests.integration.harness import Session
from tests.integration.web import Web, chromium
from tests.recordings import Recording

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "web.png"
SIZES = {"desktop": {"width": 1400, "height": 860}, "phone": {"width": 390, "height": 800}}
# name, workspace, kind, the marker to stop at, and the states that it has been through
AGENTS = [
    ("migrate", "billing-api", "claude", "blocked", "working idle working blocked"),
    ("flaky-test", "storefront", "codex", "blocked", "idle working working blocked"),
    ("docs", "handbook", "gemini", "idle: finished", "working blocked working idle"),
    ("review", "mobile-app", "opencode", "working", "idle idle working working"),
]


def populate(session):
    panes = {}
    for name, workspace, kind, marker, _ in AGENTS:
        recording = Recording(f"{kind}-approve")
        (session.home / name).write_bytes(recording.output(0, recording.index_of(marker)))
        panes[name] = session.new_pane(label=workspace, cwd=str(session.home))
        session.run(panes[name], f"stty raw -echo; clear; cat {name}; exec sleep 999")
    for step in range(4):
        for name, _, kind, _, states in AGENTS:
            report = {"source": "picture", "agent": kind, "state": states.split()[step]}
            session.call("pane.report_agent", pane_id=panes[name], **report)
            time.sleep(0.5)  # so that the timeline has something to show
    for name, pane in panes.items():
        session.call("agent.rename", target=pane, name=name)
    session.call("pane.rename", pane_id=session.new_pane(label="storefront"), label="dev server")
    return panes


def shoot(browser, web, size, scheme, view):
    options = {"viewport": SIZES[size], "color_scheme": scheme}
    with contextlib.closing(browser.new_context(**options)) as context:
        page = context.new_page()
        page.goto(web.link)
        page.wait_for_selector(".row")
        page.evaluate("view => location.hash = view", view)
        page.wait_for_selector({"": ".row", "timeline": ".lane"}.get(view, "#screen .line"))
        return page.screenshot()


def side_by_side(browser, shots):
    page = browser.new_page(viewport={"width": 1850, "height": 900})
    sources = (f"data:image/png;base64,{base64.b64encode(shot).decode()}" for shot in shots)
    images = "".join(f'<img style="border-radius:14px" src="{source}">' for source in sources)
    layout = "margin:20px;display:flex;gap:20px;align-items:center;background:#8c90a6"
    page.set_content(f'<body style="{layout}">{images}')
    return page.screenshot()


def main(directory=None):
    with contextlib.ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        session = stack.enter_context(contextlib.closing(Session(home)))
        panes = populate(session.configure("ui.pane_scrollbars = false").start())
        web = stack.enter_context(Web(session.env))
        browser = stack.enter_context(chromium(shutil.which("chromium"), home))
        views = {"list": "", "timeline": "timeline"} | {n: f"pane={p}" for n, p in panes.items()}
        desktop = shoot(browser, web, "desktop", "dark", views["flaky-test"])
        phone = shoot(browser, web, "phone", "light", views["migrate"])
        PICTURE.write_bytes(side_by_side(browser, [desktop, phone]))
        if directory:
            for size, scheme, view in itertools.product(SIZES, ("light", "dark"), views):
                shot = shoot(browser, web, size, scheme, views[view])
                Path(directory, f"{size}-{scheme}-{view}.png").write_bytes(shot)


if __name__ == "__main__":
    main(*sys.argv[1:])
