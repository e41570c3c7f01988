"""Drawing spans of time. It takes plain JSON, so that a command need not load the protocol."""

from collections import Counter
lazy from collections.abc import Sequence

lazy from herdr.client.jsonlines import Json
lazy from herdr.events.agents import AgentStatus


def duration(ms: int) -> str:
    """The two largest units: 45s, 3m05s, 2h10m, 1d04h."""
    minutes, seconds = divmod(round(ms / 1000), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    if days:
        return f"{days}d{hours:02}h"
    if hours:
        return f"{hours}h{minutes:02}m"
    return f"{minutes}m{seconds:02}s" if minutes else f"{seconds}s"


def bar(spans: Sequence[Json], start: int, end: int, width: int) -> list[AgentStatus | None]:
    """A status per cell. Idle gives way to any other, so that a short turn still shows."""
    spent: list[Counter[AgentStatus]] = [Counter() for _ in range(width)]
    cell = max(1, end - start) / width
    for span in spans:
        first, last = (span["start"] - start) / cell, (span["end"] - start) / cell
        for index in range(max(0, int(first)), min(width, int(last) + 1)):
            if (share := min(last, index + 1) - max(first, index)) > 1e-9:
                spent[index][span["status"]] += max(1, round(share * cell))
    return [_most_telling(times) for times in spent]


def _most_telling(spent: Counter[AgentStatus]) -> AgentStatus | None:
    def weight(status: AgentStatus) -> tuple[bool, int]:
        return status not in ("idle", "unknown"), spent[status]

    return max(spent, key=weight, default=None)
