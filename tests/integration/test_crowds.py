"""Hidden panes that trickle together are read on a shared tick, and lose nothing by it."""

import sys

from tests.integration.harness import wait_until

# After three seconds of frames it is part of the crowd, and stays so until it is told to end.
SPINNER = r"""
import itertools, os, sys, time, tty
tty.setraw(0)
for frame in itertools.count():
    os.write(1, b"\x1b[?2026h\x1b[2K\x1b[Gframe %d\x1b[?2026l" % frame)
    time.sleep(0.03)
    if frame == 100:
        os.write(1, b"\x1b[5n")
        assert os.read(0, 4) == b"\x1b[0n"
    if frame == 150:
        open(sys.argv[1], "w").close()
    if os.path.exists("end"):
        os.write(1, b"\r\nlast words\r\n")
        break
"""


def test_a_crowd_gets_answers_to_its_queries_and_keeps_its_last_output(session):
    (session.home / "spinner.py").write_text(SPINNER)
    panes = [session.new_pane() for _ in range(6)]
    for pane in panes[1:]:
        session.run(pane, f"exec {sys.executable} spinner.py {pane}")
    match = {"type": "substring", "value": "last words"}
    wanted = {"type": "pane.output_matched", "pane_id": panes[1], "source": "recent"}
    with session.subscribe(wanted | {"match": match}) as lines, session.connect() as running:
        command = f"{sys.executable} spinner.py {panes[0]}"
        running.send("pane.exec", {"pane_id": panes[0], "command": command})
        wait_until(lambda: all((session.home / pane).exists() for pane in panes))
        (session.home / "end").touch()
        assert lines.read()["data"]["matched_line"] == "last words"
        assert running.result()["output"].endswith("\nlast words\n")
