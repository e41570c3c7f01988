"""What an agent has written: turn by turn, and beyond the edge of its alternate screen."""

import zlib
from collections.abc import Callable, Sequence
from functools import partial

import trio

from herdr.actors.agent.sight import Sight, screen_of
from herdr.actors.turn_marks import Rest, TurnMarks
from herdr.agents import input_box
from herdr.agents.stitching import extend_upwards, find_overlap
from herdr.events.agents import Process
from herdr.model import Refused
from herdr.model.agent_state import Agent
from herdr.terminal.mouse import Mouse, MouseButton, encode_mouse
lazy from herdr.actors.agent.actor import AgentActor

REMEMBERED_TURNS = 200
MOST_ROWS_OF_A_TURN = 2000
SCROLL_PATIENCE = 15.0
RETURN_PATIENCE = 5.0
SETTLE_PATIENCE = 1.0
NOTCHES = 3
# How long the agent gets to answer the wheel: when it should not move, and when it should.
STILL_SECONDS = 0.12
MOVE_PATIENCE = 0.4
REDRAW_SECONDS = 0.02


def _checksums(lines: list[str]) -> list[int]:
    return [zlib.crc32(line.encode()) for line in lines]


def _unavailable(turn: int, why: str) -> Refused:
    return Refused("turn_unavailable", f"turn {turn} cannot be read: {why}")


class History:
    def __init__(self, actor: AgentActor) -> None:
        self.unscrolled: list[str] | None = None
        """While the agent is being scrolled: what it showed before."""
        self._actor = actor
        self._rest: Rest | None = None
        self._rests: dict[int, Rest] = {}
        self._openings: dict[int, int] = {}
        self._turn = 0
        self._draft = ""

    def begin(self, process: Process | None) -> None:
        """Start afresh, but for the turns of this process that an earlier server saw."""
        self._rest, self._rests, self._openings, self._draft = None, {}, {}, ""
        self._turn = self._actor.state.turn
        if process and self._turn:
            saved = TurnMarks.on(self._actor.pane.screen.tape)
            if saved.pid == process.pid:
                self._rests, self._openings = saved.rests, saved.openings

    def note_prompt(self, text: str) -> None:
        self._draft = text

    def follow(self, agent: Agent, sight: Sight) -> None:
        terminal, prompter = self._actor.pane.screen.terminal, self._actor.prompter
        if agent.process and agent.turn != self._turn:
            self._begin_turn(agent.turn, agent.process)
        prompter.follow(agent)
        prompting = prompter.in_progress or prompter.awaits_turn
        if agent.in_turn or (self._rest and prompting):
            return
        # The box may show a prompt of ours only in part, or as a mark.
        if (box := sight.verdict.box) and not prompting:
            self._draft = input_box.draft_in(sight.kind.input, box) or self._draft
        if not terminal.alternate:
            mark = terminal.top_mark()
            self._rest = Rest(mark, _checksums(terminal.lines_since(mark)))

    def _begin_turn(self, turn: int, process: Process) -> None:
        if self._rest:
            self._rests[turn] = self._rest
        if (opening := input_box.opening_of(self._draft)) is not None:
            self._openings[turn] = opening
        self._rests.pop(turn - REMEMBERED_TURNS, None)
        self._openings.pop(turn - REMEMBERED_TURNS, None)
        self._turn, self._rest = turn, None
        TurnMarks(process.pid, self._rests, self._openings).keep_on(self._actor.pane.screen.tape)

    async def of_turn(self, turn: int, may_scroll: bool) -> list[str]:
        await self._actor.oriented.wait()
        agent, terminal = self._actor.state, self._actor.pane.screen.terminal
        if not 0 < turn <= agent.turn:
            raise _unavailable(turn, f"the agent is at turn {agent.turn}")
        if terminal.alternate and turn < agent.turn:
            raise _unavailable(turn, f"only the latest, {agent.turn}, is on the alternate screen")
        if terminal.alternate:
            return self._above_box(await self._latest_turn(may_scroll))
        if turn not in self._rests:
            raise _unavailable(turn, "it is too old, or no server saw it begin")
        lines = self._in_reprint(turn) or self._between_rests(turn)
        if turn == agent.turn:
            return self._above_box(lines)
        if not lines:
            raise _unavailable(turn, "its lines are no longer in the pane's history")
        return lines

    def _between_rests(self, turn: int) -> list[str]:
        lines, following = self._since(self._rests[turn]), self._rests.get(turn + 1)
        return lines[: max(0, len(lines) - len(self._since(following)))] if following else lines

    def _in_reprint(self, turn: int) -> list[str]:
        """On a resize, agents wipe the screen and print it all again. Prompts then part turns."""
        terminal, mark = self._actor.pane.screen.terminal, self._rests[turn].mark
        if not terminal.wiped_since(mark):
            return []
        lines = terminal.lines_since(mark)
        start = end = len(lines)
        for later in range(self._turn, turn - 1, -1):
            if (echo := self._echo_of(later, lines[:start])) is None:
                return []
            start, end = echo, start
        return lines[start:end]

    def _echo_of(self, turn: int, rows: Sequence[str]) -> int | None:
        opening = self._openings.get(turn)
        return None if opening is None else input_box.last_echo_of(rows, opening)

    def _above_box(self, lines: list[str]) -> list[str]:
        """The input box and its footer belong to no turn, nor does the blank space above them."""
        sight, screenful = self._actor.sight, lines[-self._actor.pane.screen.terminal.rows :]
        if not (sight and sight.verdict.box):
            return lines
        box = input_box.find_input_box(sight.kind.input, "\n".join(screenful).rstrip("\n") + "\n")
        end = len(lines) - len(screenful) + box.top if box else len(lines)
        return (
            input_box.without_hints(sight.kind.input, "\n".join(lines[:end])).splitlines() or lines
        )

    def _since(self, rest: Rest) -> list[str]:
        lines = self._actor.pane.screen.terminal.lines_since(rest.mark)
        count = len(rest.line_checksums)
        pairs = enumerate(zip(_checksums(lines[:count]), rest.line_checksums, strict=False))
        return lines[next((at for at, (new, old) in pairs if new != old), count) :]

    async def _latest_turn(self, may_scroll: bool) -> list[str]:
        start = partial(self._echo_of, self._turn)

        def enough(rows: Sequence[str]) -> bool:
            """On the first row the prompt may only be pinned, above a later part of the answer."""
            return len(rows) >= MOST_ROWS_OF_A_TURN or bool(start(rows))

        rows = self.unscrolled or self._rows()
        if may_scroll and self._turn in self._openings and not enough(rows) and self.can_scroll():
            rows = await self.scroll_up(enough)
        return rows[start(rows) or 0 :]

    def can_scroll(self) -> bool:
        actor, screen = self._actor, self._actor.pane.screen
        return (
            actor.sight is not None
            and actor.state.state == "idle"
            and actor.in_front
            and screen.terminal.alternate
            and bool(screen.terminal.modes.mouse_tracking)
            and not screen.owned
        )

    async def scroll_up(self, enough: Callable[[list[str]], bool]) -> list[str]:
        """The screen and what the wheel finds above it. The agent is left as it was."""

        async def work() -> list[str]:
            # The end of an answer may still be on its way.
            with trio.move_on_after(SETTLE_PATIENCE):
                while await self._changes_within(STILL_SECONDS):
                    pass
            self.unscrolled = screen = self._rows()
            try:
                changed = await self._wheel("wheel_down", NOTCHES, STILL_SECONDS)
                if changed and find_overlap(self._rows(), screen):
                    # Somebody has scrolled it, and may be reading.
                    await self._wheel("wheel_up", NOTCHES, MOVE_PATIENCE)
                    return screen
                return await self._gather(screen, enough)
            finally:
                self.unscrolled = None

        return await self._actor.ask(work)

    async def _gather(self, screen: list[str], enough: Callable[[list[str]], bool]) -> list[str]:
        known, shown, notches = screen, screen, 0
        with trio.move_on_after(SCROLL_PATIENCE):
            while not enough(known):
                notches += NOTCHES
                moved = await self._wheel("wheel_up", NOTCHES, MOVE_PATIENCE)
                overlap = find_overlap(shown, shown := self._rows()) if moved else None
                if overlap is None:
                    break
                known = extend_upwards(known, shown, overlap)
        with trio.move_on_after(RETURN_PATIENCE):
            while await self._wheel("wheel_down", notches, MOVE_PATIENCE * (shown != screen)):
                shown = self._rows()
        return known

    def _rows(self) -> list[str]:
        text, sight = screen_of(self._actor.pane.screen.terminal).text, self._actor.sight
        return (input_box.cropped(sight.kind.input, text) if sight else text).splitlines()

    async def _wheel(self, button: MouseButton, notches: int, patience: float) -> bool:
        """Whether the screen changed. The wheel is for the conversation, never for a dialog."""
        actor, terminal = self._actor, self._actor.pane.screen.terminal
        if (
            not (patience and terminal.alternate and actor.in_front)
            or actor.state.state == "blocked"
        ):
            return False
        notch = Mouse("press", button, terminal.cols // 2, terminal.rows // 2)
        actor.pane.type(encode_mouse(notch, terminal.modes) * notches)
        moved = await self._changes_within(patience)
        while moved and await self._changes_within(REDRAW_SECONDS):
            pass
        return moved

    async def _changes_within(self, seconds: float) -> bool:
        before = self._words()
        return await self._actor.until(lambda: self._words() != before, seconds)

    def _words(self) -> str:
        """The screen without what merely moves, such as a spinner or a scrollbar."""
        return "\n".join(map(input_box.letters, self._rows()))
