"""Getting the attention of whoever is attached."""

import math

import trio

from herdr.model import Refused
from herdr.model.metadata import CONTROLS
from herdr.protocol import stream
from herdr.protocol.methods import notifications as api
from herdr.server.call import Call, handles

MAX_TITLE, MAX_BODY, MAX_WINDOW_TITLE = 80, 240, 200
MIN_INTERVAL = 1.0
TOAST_SECONDS = 3.0


def _one_line(text: str, limit: int) -> str:
    return " ".join(CONTROLS.sub("", " ".join(text.split())).split())[:limit].rstrip()


def _required(title: str, limit: int) -> str:
    if line := _one_line(title, limit):
        return line
    raise Refused("invalid_params", "the title is empty")


def _outcome(call: Call) -> api.NotificationOutcome:
    delivery, audience = call.runtime.config.ui.toast.delivery, call.server.audience
    if delivery == "off":
        return "disabled"
    if audience.foreground is None:
        return "no_foreground_client"
    elapsed = trio.current_time() - (audience.notified_at or -math.inf)
    if elapsed < MIN_INTERVAL:
        return "rate_limited"
    return "busy" if delivery == "herdr" and elapsed < TOAST_SECONDS else "shown"


@handles(api.NotificationShow)
async def show(call: Call, params: api.NotificationShow) -> api.NotificationResult:
    title, body = _required(params.title, MAX_TITLE), _one_line(params.body or "", MAX_BODY)
    outcome = _outcome(call)
    if outcome == "shown":
        call.server.audience.notified_at = trio.current_time()
        message = stream.Notification(title, body or None, params.position, params.sound)
        call.runtime.bulletin.flash(message)
    return api.NotificationResult(outcome == "shown", outcome)


@handles(api.WindowTitleSet)
async def set_title(call: Call, params: api.WindowTitleSet) -> api.WindowTitleResult:
    return _override_title(call, _required(params.title, MAX_WINDOW_TITLE))


@handles(api.WindowTitleClear)
async def clear_title(call: Call, params: api.WindowTitleClear) -> api.WindowTitleResult:
    return _override_title(call, None)


def _override_title(call: Call, title: str | None) -> api.WindowTitleResult:
    attached = call.server.audience.foreground is not None
    if attached or title is None:
        call.runtime.bulletin.post(stream.WindowTitle(title))
    if not attached:
        return api.WindowTitleResult(False, "no_foreground_client")
    return api.WindowTitleResult(True, "cleared" if title is None else "set")
