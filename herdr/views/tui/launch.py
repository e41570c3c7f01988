"""Starting the interface."""

import gc
import os
from functools import partial

import trio

from herdr.protocol import stream
from herdr.views.link import Connect, Link, OnSilence
from herdr.views.tui import actions, dialogs
from herdr.views.tui.inbox import Inbox
from herdr.views.tui.input import Input
from herdr.views.tui.lifetime import run_on_terminal, watch_signals
from herdr.views.tui.preferences import Preferences, Remote
from herdr.views.tui.renderer import Renderer
from herdr.views.tui.tty import Tty
from herdr.views.tui.ui import Stale, Ui

__all__ = ["Remote", "run_ui"]

_FIRST_FRAMES_SECONDS = 0.2


def run_ui(
    connect: Connect, remote: Remote | None = None, on_silence: OnSilence | None = None
) -> int:
    """Show the session until the user detaches or it ends. Returns the exit code."""
    # Collections then skip the imported modules, which would make one last a whole frame.
    gc.freeze()
    link = Link(connect, "ui", None if remote else _directory(), on_silence)
    return run_on_terminal(partial(_main, link, remote))


async def _main(link: Link, remote: Remote | None) -> None:
    tty, ready = Tty(), trio.Event()

    def take(message: stream.ServerMessage) -> None:
        inbox.take(message)
        # A refusal is why there is no workspace, such as a shell that does not start.
        if ui.preferences.loaded and (ui.view.here or isinstance(message, stream.Refusal)):
            ready.set()

    async with trio.open_nursery() as nursery:
        ui = Ui(link, tty, Preferences(remote), nursery, actions.perform)
        renderer = Renderer(ui)
        inbox = Inbox(ui, renderer)
        await nursery.start(watch_signals, partial(ui.refresh, Stale.SCREEN))
        nursery.start_soon(link.run, take, inbox.lull)
        # Until then the terminal stays as it was, for ssh to ask its questions in.
        await ready.wait()
        ui.furniture.collapsed = ui.preferences.config.ui.sidebar_start_collapsed
        if ui.preferences.config.onboarding:
            ui.show(dialogs.settings.Onboarding(ui))
        with tty.taken_over():
            nursery.start_soon(Input(ui, renderer).run)
            nursery.start_soon(_load_dialogs)
            await renderer.run()


async def _load_dialogs() -> None:
    await trio.sleep(_FIRST_FRAMES_SECONDS)
    await dialogs.load_all()
    gc.freeze()


def _directory() -> str | None:
    try:
        return os.getcwdb().decode()
    except OSError, UnicodeDecodeError:
        return None
