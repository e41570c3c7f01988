"""Telling the user that an agent has finished or needs them: toast, notification and sound."""

import os
from functools import partial
from pathlib import Path
from typing import Literal

from herdr.host import notify, sound
from herdr.model import Pane, Session
from herdr.protocol import stream
from herdr.views.tui import roster
from herdr.views.tui.ui import Toast, Ui

Chime = Literal["done", "request"]


class Announcer:
    def __init__(self, ui: Ui) -> None:
        self._ui = ui
        self._playing = False

    def compare(self, before: Session) -> None:
        delay = self._ui.preferences.config.ui.toast.delay_seconds
        for pane in self._ui.state.panes.values():
            old = before.panes.get(pane.id)
            if old and old.agent is not pane.agent and self._is_news(old, pane):
                self._ui.after(f"announce {pane.id}", delay, partial(self._announce, pane))

    def relay(self, notification: stream.Notification) -> None:
        toast = Toast(
            "info", notification.title, notification.body or "", None, notification.position
        )
        self._deliver(toast)
        if notification.sound != "none":
            self._chime(notification.sound, None)

    def _is_news(self, old: Pane, pane: Pane) -> bool:
        status = pane.agent.status
        return pane.agent.present and status != old.agent.status and status in ("blocked", "done")

    def _announce(self, then: Pane) -> None:
        ui = self._ui
        pane = ui.state.panes.get(then.id)
        if not pane or pane.agent.status != then.agent.status:
            return
        blocked = pane.agent.status == "blocked"
        watched = ui.host_focused and ui.view.here and ui.view.here.tab.id == pane.tab
        if blocked or not watched:
            self._chime("request" if blocked else "done", pane.agent.label)
        if not watched:
            ui.notified_pane = pane.id
            title = f"{roster.agent_name(pane)} {'needs attention' if blocked else 'finished'}"
            body = roster.whereabouts(ui.state, pane)
            self._deliver(Toast("blocked" if blocked else "done", title, body, pane.id))

    def _deliver(self, toast: Toast) -> None:
        ui = self._ui
        delivery = ui.preferences.config.ui.toast.delivery
        if delivery == "off" or (delivery != "herdr" and not ui.live.foreground):
            return
        if delivery == "system":
            ui.spawn(self._notify_desktop, toast)
        elif delivery == "terminal" and (code := notify.terminal_sequence(toast.title, toast.body)):
            ui.tty.write(code)
        else:
            ui.announce(toast)

    async def _notify_desktop(self, toast: Toast) -> None:
        if not await notify.notify_desktop(toast.title, toast.body):
            self._ui.announce(toast)

    def _chime(self, chime: Chime, agent: str | None) -> None:
        """One client plays it, and one sound at a time, however many agents finish together."""
        options = self._ui.preferences.config.ui.sound
        muted = "HERDR_DISABLE_SOUND" in os.environ or not options.plays_for(agent)
        if self._ui.live.foreground and not muted and not self._playing:
            self._playing = True
            self._ui.spawn(self._play, chime, options.file_for(chime))

    async def _play(self, chime: Chime, file: str | None) -> None:
        await sound.play(chime, Path(file) if file else None)
        self._playing = False
