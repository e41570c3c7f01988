"""Opening a link on the machine that the user sits at."""

import os
import shlex
import subprocess

import trio

from herdr.host.desktop import MACOS

# Programs choose their links' targets, and other schemes can start anything on the desktop.
_WEB_SCHEMES = ("http://", "https://")


async def open_link(url: str) -> bool:
    """Open a web address with $BROWSER or the desktop's opener. False if that cannot be done."""
    if not url.lower().startswith(_WEB_SCHEMES):
        return False
    chosen = filter(str.strip, os.environ.get("BROWSER", "").split(":"))
    for command in [*chosen, "open" if MACOS else "xdg-open", "wslview"]:
        try:
            # Not awaited to its end: a browser that was not running yet is this very process.
            opener = await trio.lowlevel.open_process(
                [*(word for word in shlex.split(command) if word != "%s"), url],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        except OSError, ValueError:
            continue
        with trio.move_on_after(2):
            await opener.wait()
        if not opener.returncode:
            return True
    return False
