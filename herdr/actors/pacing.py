"""When each pane's output is read, given what the other panes and the user are doing."""

import math

import trio

from herdr.host import shells

ECHO_SECONDS = 0.003
# A request takes several task switches, and each would otherwise wait for a flood's whole turn.
SWITCHES_BETWEEN_TURNS = 2

TICK_SECONDS = 0.08
# So many panes must trickle before they share a tick: fewer cost too little to be worth the delay.
CROWD = 4
# A pane trickles once it has printed for this long, with no longer gap, and nobody has minded.
TRICKLE_SECONDS, LONGEST_GAP = 2.0, 0.3
# More in a tick might fill the PTY, which would hold the program up.
MOST_IN_A_TICK = shells.PTY_OUTPUT_ROOM // 2


class Traffic:
    """What all panes' paces share."""

    def __init__(self) -> None:
        self._typed_in: Pace | None = None
        self._echo_due = 0.0
        self._last_to_trickle: dict[Pace, float] = {}

    def note_key(self, pace: "Pace") -> None:
        """For a moment floods in other panes stop, which frees the CPUs for the key's echo."""
        now = trio.current_time()
        # Not renewed at once, so that a stream of input leaves floods half of the time.
        if now > self._echo_due + ECHO_SECONDS:
            self._typed_in, self._echo_due = pace, now + ECHO_SECONDS

    async def give_way(self, pace: "Pace") -> None:
        for _ in range(SWITCHES_BETWEEN_TURNS):
            await trio.lowlevel.checkpoint()
        if pace is not self._typed_in and trio.current_time() < self._echo_due:
            await trio.sleep_until(self._echo_due)

    def join_crowd(self, pace: "Pace", now: float) -> bool:
        """Note that this pane trickles. Returns whether enough others do."""
        recent = self._last_to_trickle
        recent.pop(pace, None)
        recent[pace] = now
        if len(recent) > CROWD:
            del recent[next(iter(recent))]
        return len(recent) == CROWD and now - min(recent.values()) < LONGEST_GAP


class Pace:
    """Waking for a spinner's every frame costs more than drawing it, so a crowd wakes together."""

    def __init__(self, traffic: Traffic) -> None:
        self.traffic = traffic
        self._steady_since = self._last_output = -math.inf
        self._tick = self._read_in_tick = 0

    def note_output(self, count: int) -> None:
        now = trio.current_time()
        if self._tick != (tick := int(now / TICK_SECONDS)):
            self._tick, self._read_in_tick = tick, 0
        self._read_in_tick += count
        if now - self._last_output > LONGEST_GAP or self._read_in_tick > MOST_IN_A_TICK:
            self._steady_since = now
        self._last_output = now

    def note_interest(self) -> None:
        self._steady_since = trio.current_time()

    def next_tick(self) -> float | None:
        """When to read again, or None if that is as soon as there is output."""
        now = trio.current_time()
        trickles = (
            now - self._steady_since > TRICKLE_SECONDS and now - self._last_output < LONGEST_GAP
        )
        if trickles and self.traffic.join_crowd(self, now):
            return (int(now / TICK_SECONDS) + 1) * TICK_SECONDS
        return None
