"""A scripted coding agent that looks like Claude Code. `install` puts it on a session's PATH.

A prompt's first word picks the turn:

    hold      works until Ctrl-G is pressed
    stream    the same, printing lines all the while
    ask       an approval dialog, answered by Enter, and then a short turn
    menu      a yes-or-no menu in words that no rule knows, left by Enter or Esc
    riddle    the same, with nothing of a menu's shape
    instant   a turn that is over before the next frame
    flicker   a turn whose only frame is erased in the same write
    quote     an answer that quotes a dialog and a status line
    lines N   N numbered lines
    Review    a verdict: changes at first, then approval
    ponder    computes, with an empty box and no sign of a turn, until Ctrl-G is pressed
    reprint   wipes the screen and its history and prints them again, as agents do on a resize
    ignore    no turn at all
    exit      ends the process
    (other)   a turn of 20 ms

FAKE_AGENT lists quirks, separated by commas:

    deaf      ignores Enter for a second after a paste
    stubborn  never takes Enter
    trust     starts with a trust dialog
    osc       reports its state by OSC 7501 and by nothing else
    untitled  sets no title
    boxless   has a bare prompt in place of the box
    named     the same, with its name in the prompt
    sprawling shows a long paste whole, which bursts the box
    alt       draws on the alternate screen, and scrolls with the wheel
    hook      reports a session at its start, as an integration does
    broken    fails if it is asked to resume

What it was started with, and what it was sent, is in `entries`.
"""

import codecs
import json
import os
import re
import select
import shutil
import socket
import sys
import termios
import time
import tty
from pathlib import Path

QUOTE = [
    "Do you want to proceed?",
    "❯ 1. Yes",
    "  2. No",
    "enter to confirm · esc to cancel",
    "✻ Thinking… (esc to interrupt)",
]
DIALOGS = {
    "ask": [" Do you want to proceed?", " ❯ 1. Yes", "   2. No", " tab to amend · esc to cancel"],
    "menu": [" Shall the wombat be reticulated?", "   ▸ Aye, onward", "     Nay, desist"],
    "riddle": [" The wombat awaits your word."],
    "trust": [" Trust this folder?", " ❯ No, exit", "   Yes", " enter to confirm · esc to cancel"],
}
INPUT = re.compile(r"\x1b\[200~(.*?)\x1b\[201~|\x1b\[<(\d+);\d+;\d+M|\x1b\Z|[^\x1b]", re.DOTALL)


def install(home, *names):
    """Returns the directory, for PATH, that has the agent under each name (default `claude`)."""
    directory = Path(home, "fake-bin")
    directory.mkdir(exist_ok=True)
    for name in names or ["claude"]:
        path = directory / name
        path.write_text(f"#!{os.path.realpath(sys.executable)} -IS\n{Path(__file__).read_text()}")
        path.chmod(0o755)
    return directory


def entries(home, pane, kind):
    """What the agents in a pane have logged as `start`, `prompt`, `dialog_drawn` or `answer`."""
    path = Path(home, f"fake-agent-{pane}.jsonl")
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return [entry[kind] for entry in map(json.loads, lines) if kind in entry]


class Agent:
    def __init__(self):
        self.quirks = set(os.environ.get("FAKE_AGENT", "").split(","))
        self.transcript, self.printed, self.live_rows, self.scrolled = [], 0, 0, 0
        self.draft, self.pasted_at, self.waiting = "", -10.0, []
        self.dialog = "trust" if "trust" in self.quirks else None
        self.turn, self.turn_ends, self.unwritten = None, None, ""
        self.reviewed = False

    def log(self, **entry):
        path = Path.home() / f"fake-agent-{os.environ.get('HERDR_PANE_ID')}.jsonl"
        with path.open("a") as file:
            file.write(json.dumps(entry) + "\n")

    def report_session(self):
        resumed = sys.argv[1:2] == ["--resume"]
        kind = Path(sys.argv[0]).name
        params = {
            "pane_id": os.environ["HERDR_PANE_ID"],
            "source": f"herdr:{kind}",
            "agent": kind,
            "seq": time.time_ns(),
            "agent_session_id": sys.argv[2] if resumed else f"session-{os.getpid()}",
            "session_start_source": "resume" if resumed else "startup",
        }
        request = {"id": "hook", "method": "pane.report_agent_session", "params": params}
        directory, name = os.path.split(os.environ["HERDR_SOCKET_PATH"])
        cwd = os.getcwd()
        with socket.socket(socket.AF_UNIX) as connection:
            os.chdir(directory)  # The whole path may be too long for a socket's address.
            connection.connect(name)
            os.chdir(cwd)
            connection.sendall(json.dumps(request).encode() + b"\n")
            connection.recv(4096)

    def controls(self, cols):
        if self.dialog:
            return ["─" * cols, *DIALOGS[self.dialog]]
        shown = self.draft
        if "sprawling" in self.quirks:
            shown = shown.replace("\n", "\r\n  ")
        elif "\n" in shown or len(shown) > cols - 4:
            shown = f"[Pasted text #1 +{shown.count(chr(10))} lines]"
        working = self.turn and "osc" not in self.quirks
        if self.quirks & {"boxless", "named"}:
            sign = ">" if "boxless" in self.quirks else "fake>"
            return [*(["✻ Working…"] if working else []), f"{sign} {shown}"]
        footer = "esc to interrupt" if working else "? for shortcuts"
        return ["─" * cols, f"❯ {shown}", "─" * cols, f"  ⏸ manual mode on · {footer}"]

    def signals(self):
        if "osc" in self.quirks:
            state = "blocked" if self.dialog else "working" if self.turn else "idle"
            return f"\x1b]7501;state={state}:app=fake\x07"
        if "untitled" in self.quirks:
            return ""
        return f"\x1b]0;{'◐' if self.turn and not self.dialog else '✳'} Fake\x07"

    def draw(self, flush=True):
        cols, rows = shutil.get_terminal_size()
        controls = self.controls(cols)
        if "alt" in self.quirks:
            room = rows - len(controls)
            self.scrolled = max(0, min(self.scrolled, len(self.transcript) - room))
            shown = self.transcript[: len(self.transcript) - self.scrolled][-room:]
            start, lines = "\x1b[H", shown + [""] * (room - len(shown)) + controls
        else:
            start = "\r" + "\x1b[A" * (self.live_rows - 1)
            lines = self.transcript[self.printed :] + controls
            self.printed, self.live_rows = len(self.transcript), len(controls)
        frame = start + "\x1b[J" + "\r\n".join(lines)
        if self.dialog:
            self.log(dialog_drawn=time.clock_gettime(time.CLOCK_MONOTONIC))
        self.unwritten += f"\x1b[?2026h{frame}\x1b[?2026l{self.signals()}"
        if flush:
            print(self.unwritten, end="", flush=True)
            self.unwritten = ""

    def say(self, *lines):
        self.transcript += [f"  {line}" for line in lines]

    def begin(self, prompt):
        word, _, rest = prompt.partition(" ")
        self.transcript.append(f"❯ {prompt.splitlines()[0][:60]}")
        if word == "exit":
            sys.exit()
        if word == "reprint":
            self.unwritten, self.printed, self.live_rows = "\x1b[2J\x1b[H\x1b[3J", 0, 0
        if word == "ponder":
            self.draw()
            while not select.select([0], [], [], 0)[0]:
                pass
        if word in DIALOGS:
            self.dialog = word
        if word == "instant":
            self.transcript.append("✻ Worked for 0s")
        if word == "flicker":
            self.turn = word
            self.draw(flush=False)
            self.turn = None
        if word in ("ignore", "instant", "flicker", "menu", "riddle"):
            return
        self.turn = word
        self.turn_ends = None if word in ("hold", "stream", "ask") else time.monotonic() + 0.02
        if word == "quote":
            self.say(*QUOTE)
        elif word == "Review":
            self.say(f"VERDICT: {'APPROVED' if self.reviewed else 'CHANGES'}")
            self.reviewed = True
        elif word == "lines":
            self.say(*(f"line {number}" for number in range(1, int(rest) + 1)))

    def finish(self):
        if self.turn != "quote":
            self.say(f"finished {self.turn[:60]!r}")
        self.turn = self.turn_ends = None
        if self.waiting:
            self.begin(self.waiting.pop(0))

    def enter(self):
        deaf = "deaf" in self.quirks and time.monotonic() - self.pasted_at < 1
        if self.dialog:
            self.log(answer=self.dialog)
            self.dialog, self.turn_ends = None, time.monotonic() if self.turn else None
        elif self.draft.endswith("\\"):
            self.draft = f"{self.draft[:-1]}\n"
        elif self.draft and not deaf and "stubborn" not in self.quirks:
            prompt, self.draft = self.draft, ""
            self.log(prompt=prompt)
            (self.waiting.append if self.turn else self.begin)(prompt)

    def take(self, event):
        key, paste, wheel = event[0], event[1], event[2]
        if wheel:
            self.scrolled += 1 if wheel == "64" else -1
            self.scrolled = max(0, self.scrolled)
        elif key == "\r":
            self.enter()
        elif key == "\x1b" and self.dialog in ("menu", "riddle"):
            self.dialog = None
        elif key == "\x07" and self.turn:
            self.finish()
        elif key == "\x15":
            self.draft = ""
        elif paste is not None and not self.dialog:
            self.draft, self.pasted_at = self.draft + paste, time.monotonic()
        elif key.isprintable() and not self.dialog:
            self.draft += key

    def run(self):
        decoder, unread = codecs.getincrementaldecoder("utf-8")(), ""
        while True:
            self.draw()
            pause = self.turn_ends and max(0, self.turn_ends - time.monotonic())
            if not select.select([0], [], [], 0.01 if self.turn == "stream" else pause)[0]:
                if self.turn == "stream":
                    self.say(f"streamed {len(self.transcript)}")
                else:
                    self.finish()
                continue
            unread += decoder.decode(os.read(0, 1 << 16) or sys.exit())
            while event := INPUT.match(unread):
                unread = unread[event.end() :]
                self.take(event)


def main():
    agent = Agent()
    agent.log(start={"args": sys.argv[1:], "cwd": os.getcwd(), "env": dict(os.environ)})
    if "broken" in agent.quirks and "--resume" in sys.argv:
        sys.exit("no such conversation")
    if "hook" in agent.quirks:
        agent.report_session()
    modes = ["2004", *(["1049", "1000", "1006"] if "alt" in agent.quirks else [])]
    settings = termios.tcgetattr(0)
    tty.setraw(0)
    sys.stdout.write("".join(f"\x1b[?{mode}h" for mode in modes))
    try:
        agent.run()
    finally:
        print("".join(f"\x1b[?{mode}l" for mode in modes) + "\r", flush=True)
        termios.tcsetattr(0, termios.TCSANOW, settings)


if __name__ == "__main__":
    main()
