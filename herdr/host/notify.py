"""Notifications outside our own screen: through the terminal, or through the desktop."""

import html
import os

from herdr.host.desktop import MACOS, first_that_works

# A variable that each terminal sets and that outlives tmux, which replaces TERM and TERM_PROGRAM.
_OSC_9_MARKERS = ("GHOSTTY_RESOURCES_DIR", "ITERM_SESSION_ID", "WEZTERM_PANE")
_OSC_9_NAMES = ("ghostty", "iterm", "wezterm")
_APPLESCRIPT = """on run argv
display notification (item 2 of argv) with title (item 1 of argv)
end run"""


def terminal_sequence(title: str, body: str) -> str | None:
    """What makes this terminal raise a notification, or None if it is not known to have any."""
    title, body = ("".join(filter(str.isprintable, text)) for text in (title, body))
    names = " ".join(os.environ.get(name, "") for name in ("TERM", "TERM_PROGRAM", "LC_TERMINAL"))
    if "kitty" in names or "KITTY_WINDOW_ID" in os.environ:
        sequence = f"\x1b]99;i=1:d=0;{title}\x1b\\\x1b]99;i=1:p=body;{body}\x1b\\"
    elif any(name in names.lower() for name in _OSC_9_NAMES) or os.environ.keys() & _OSC_9_MARKERS:
        # A leading number would be read as one of OSC 9's subcommands.
        text = ": ".join(filter(None, (title, body)))
        sequence = f"\x1b]9;{' ' * text[:1].isdigit()}{text}\x1b\\"
    else:
        return None
    if "TMUX" in os.environ:
        return "\x1bPtmux;" + sequence.replace("\x1b", "\x1b\x1b") + "\x1b\\"
    return sequence


async def notify_desktop(title: str, body: str) -> bool:
    """Raise a system notification. False if this machine has no way to."""
    if MACOS:
        commands = [
            # terminal-notifier drops one leading backslash, and misreads `-` and `[` without it.
            ["terminal-notifier", "-title", f"\\{title}", "-message", f"\\{body}"],
            ["osascript", "-e", _APPLESCRIPT, "--", title, body],
        ]
    else:
        # Notification daemons read markup in the body.
        commands = [["notify-send", "--app-name=herdr", "--", title, html.escape(body, False)]]
    return await first_that_works(commands) is not None
