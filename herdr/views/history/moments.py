"""Naming a moment: by seq, by the clock, or by how long ago it was."""

import re
from datetime import datetime, time, timedelta

from herdr.journal.errors import Unknown
from herdr.journal.replay import Replay
from herdr.model import Refused, Session
from herdr.protocol.methods.server import SnapshotResult
from herdr.views.describe import Describer

_UNIT_MS = {"s": 1000, "m": 60_000, "h": 3_600_000, "d": 86_400_000, "w": 604_800_000}
_PART = r"([0-9]{1,9}(?:\.[0-9]{1,9})?) ?([smhdw])"
# No seq comes near the Unix milliseconds of the years 2020 to 2100.
_UNIX_MS = range(1_577_836_800_000, 4_102_444_800_000)
_LONGEST = 64


def parse_time(text: str, now: int) -> int:
    """Unix milliseconds. With no zone a time is local; with no date, it is the latest such."""
    written = text.strip()
    try:
        if len(written) > _LONGEST:
            raise ValueError
        if re.fullmatch(f"-?({_PART} ?)+(ago)?", written.lower()):
            parts = re.findall(_PART, written.lower())
            return now - int(sum(float(count) * _UNIT_MS[unit] for count, unit in parts))
        if written.isdecimal() and int(written) in _UNIX_MS:
            return int(written)
        if re.match(r"[0-9]{1,2}:", written):
            today = datetime.fromtimestamp(now / 1000).date()
            moment = datetime.combine(
                today, time.fromisoformat(re.sub(r"^\d:", r"0\g<0>", written))
            )
            if moment.timestamp() * 1000 > now:
                moment -= timedelta(days=1)
        else:
            moment = datetime.fromisoformat(written.upper())
        return round(moment.timestamp() * 1000)
    except ValueError, OverflowError:
        raise Refused(
            "invalid_request",
            f"cannot read {text[:_LONGEST]!r} as a time; try 1h30m, 14:05 or 2027-01-31T14:05",
        ) from None


def state_at(past: Replay[Session], newest: int, at: int | str, now: int) -> tuple[int, Session]:
    """The session at a seq or a time, and the seq of the last event that it includes."""
    if isinstance(at, str) and re.fullmatch(r"-?[0-9]{1,20}", at):
        at = int(at)
    if isinstance(at, str) or at in _UNIX_MS:
        at = min(past.reader.seq_at(parse_time(str(at), now)), newest)
    elif at < 0:
        raise Refused("invalid_request", f"a seq cannot be negative: {at}")
    elif at > newest:
        raise Unknown(at, newest)
    return past.state_at(at)


def snapshot_at(past: Replay[Session], newest: int, at: int | str, now: int) -> SnapshotResult:
    seq, state = state_at(past, newest, at, now)
    journal_id = past.reader.journal_id(past.reader.bases()[-1])
    return SnapshotResult(Describer(state).snapshot(seq, journal_id))
