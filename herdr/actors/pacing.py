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
# A pane trickles once it has printed for this long, with no longer gap.
TRICKLE_SECONDS, LONGEST_GAP = 1.0, 0.3
# More in a tick might fill the PTY, which would hold the program up.
MOST_IN_A_TICK = shells.PTY_OUTPUT_ROOM // 2
INTEREST_SECONDS = 2.0


class Traffic:
    """What all panes' paces share."""

    def __init__(self, nursery: trio.Nursery) -> None:
        self.crowded_until = 0.0
        self.until_tick = trio.lowlevel.ParkingLot()
        self._nursery = nursery
        self._ticking = False
        self._last_to_trickle: dict[Pace, float] = {}
        self._typed_in: Pace | None = None
        self._echo_due = 0.0

    def note_key(self, pace: Pace) -> None:
        """For a moment floods in other panes stop, which frees the CPUs for the key's echo."""
        now = trio.current_time()
        # Not renewed at once, so that a stream of input leaves floods half of the time.
        if now > self._echo_due + ECHO_SECONDS:
            self._typed_in, self._echo_due = pace, now + ECHO_SECONDS

    async def give_way(self, pace: Pace) -> None:
        for _ in range(SWITCHES_BETWEEN_TURNS):
            await trio.lowlevel.checkpoint()
        if pace is not self._typed_in and trio.current_time() < self._echo_due:
            await trio.sleep_until(self._echo_due)

    def note_trickle(self, pace: Pace, now: float) -> None:
        recent = self._last_to_trickle
        recent.pop(pace, None)
        recent[pace] = now
        if len(recent) == CROWD:
            self.crowded_until = recent.pop(next(iter(recent))) + LONGEST_GAP

    def order_tick(self) -> None:
        if not self._ticking:
            self._ticking = True
            self._nursery.start_soon(self._tick)

    async def _tick(self) -> None:
        await trio.sleep(TICK_SECONDS)
        self._ticking = False
        self.until_tick.unpark_all()


class Pace:
    """Waking for a spinner's every frame costs more than drawing it, so a crowd wakes together."""

    def __init__(self, traffic: Traffic) -> None:
        self.traffic = traffic
        self.last_interest = -math.inf
        self._trickles_from = self._last_output = -math.inf
        self._tick = self._read_in_tick = 0

    def note_output(self, count: int) -> None:
        now = trio.current_time()
        if self._tick != (tick := int(now / TICK_SECONDS)):
            self._tick, self._read_in_tick = tick, 0
        self._read_in_tick += count
        if now - self._last_output > LONGEST_GAP or self._read_in_tick > MOST_IN_A_TICK:
            self.interrupt()
        elif now > self._trickles_from:
            self.traffic.note_trickle(self, now)
        self._last_output = now

    def interrupt(self) -> None:
        """The program may be held up if it is not read at once."""
        self._trickles_from = trio.current_time() + TRICKLE_SECONDS

    @property
    def lost_in_crowd(self) -> bool:
        """Whether many panes are busy, and nobody has lately shown an interest in this one."""
        return (
            self.last_interest + INTEREST_SECONDS < trio.current_time() < self.traffic.crowded_until
        )

    @property
    def can_wait_for_tick(self) -> bool:
        trickles = self._trickles_from < trio.current_time() < self._last_output + LONGEST_GAP
        return trickles and self.lost_in_crowd
