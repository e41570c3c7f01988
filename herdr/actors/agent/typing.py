"""Pasting a prompt and pressing Enter, with an eye on the screen before each."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import trio

from herdr.agents import input_box
from herdr.agents.input_box import InputBox
from herdr.agents.menus import draft_at_cursor, echo_at_cursor, ends_at_prompt, looks_like_menu
from herdr.host import liveness, shells
from herdr.host.clock import now_ms
from herdr.model import Refused
from herdr.terminal import style
from herdr.terminal.keys import Key, encode_key, encode_paste
lazy from herdr.actors.agent.actor import AgentActor

# For a box to come back, or to empty, after a redraw or the prompt before.
REDRAW_PATIENCE = 0.4
# An agent's own integration may report idle before it has drawn anything.
FIRST_BOX_PATIENCE = 3.0
READ_PATIENCE = 20.0
READ_POLL_SECONDS = 0.02
SHOW_PATIENCE = 5.0
CALM_PATIENCE = 2.0
# A box that holds only part of the paste, or has been replaced, must stay so for this long.
STEADY_SECONDS = 0.3
# With no box to watch: how long to wait for an echo, and the least gap before Enter.
ECHO_PATIENCE = 0.3
BLIND_GAP = 0.06
ENTER_PATIENCE = 1.5
MOST_ENTERS = 3


async def typist_for(actor: AgentActor, text: str, append: bool) -> Typist:
    """Refuses if the prompt would land in a menu, or on a draft."""
    sight = actor.sight
    assert sight is not None
    if sight.has_shown_box:
        await actor.until(lambda: sight.verdict.box, REDRAW_PATIENCE)
    elif _may_yet_draw_box(actor):
        patience = FIRST_BOX_PATIENCE - (now_ms() - actor.state.since) / 1000
        await actor.until(
            lambda: sight.verdict.box or ends_at_prompt(sight.screen.text.splitlines()), patience
        )
    boxed = sight.verdict.box and _reads_keys(actor)
    typist: Typist
    if boxed:
        typist = BoxTypist(actor, input_box.closed_off(text), append)
    else:
        typist = BlindTypist(actor, text, append)
    if not append:
        await actor.until(lambda: not typist.draft(), REDRAW_PATIENCE)
    typist.check()
    return typist


def _may_yet_draw_box(actor: AgentActor) -> bool:
    agent = actor.state
    if not (actor.sight and actor.sight.kind.input.box and agent.ignores_screen) or agent.turn:
        return False
    loading = any(liveness.is_runnable(member.pid) for member in actor.foreground.members)
    return loading or _reads_keys(actor)


def _reads_keys(actor: AgentActor) -> bool:
    """An agent that reads whole lines gets nothing before Enter, so its box cannot show a paste."""
    return not shells.is_canonical(actor.pane.held.master_fd)


class Typist(ABC):
    def __init__(self, actor: AgentActor, text: str, append: bool) -> None:
        assert actor.sight is not None
        self._actor = actor
        self._sight = actor.sight
        self._layout = actor.sight.kind.input
        self._generation = actor.state.generation
        self._text = text
        self._append = append

    @abstractmethod
    def draft(self) -> str: ...

    @abstractmethod
    def _menu_is_up(self) -> bool:
        """Before the paste."""

    @abstractmethod
    def _dialog_came(self) -> bool:
        """After the paste, which may itself look like a menu."""

    @abstractmethod
    def _view(self) -> object:
        """What a paste or an Enter must change, if it is taken."""

    @abstractmethod
    async def _wait_for_paste(self, before: object) -> Typist:
        """Returns the typist that can see the paste."""

    @abstractmethod
    async def _wait_until_taken(self, view: object) -> bool: ...

    def check(self) -> None:
        if self._sight.verdict.ahead_of_screen or self._menu_is_up():
            raise Refused(
                "agent_blocked",
                "the agent shows a menu or a viewer, which Enter would answer; "
                "look with `agent read` and answer with `agent send-keys`",
            )
        if self.draft() and not self._append:
            raise Refused(
                "agent_input_not_empty",
                "the agent's input box holds a draft; add to it with --append, or clear it: "
                "`agent send-keys TARGET ctrl+e ctrl+u` deletes a line in most agents",
            )

    async def paste(self) -> Typist:
        """Returns the typist that is to submit it."""
        self.check()
        modes, before = self._actor.pane.screen.terminal.modes, self._view()
        focus = b"\x1b[I" if self._layout.needs_focus else b""
        self._type(focus + encode_paste(self._text, modes))
        with trio.move_on_after(READ_PATIENCE) as patience:
            await self._actor.pane.input.written()
        if patience.cancelled_caught:
            raise _not_submitted("the agent does not read its input")
        typist = await self._wait_for_paste(before)
        if self._layout.enter_gap_ms:
            await self._wait_out_gap()
        return typist

    async def _wait_out_gap(self) -> None:
        """The gap is on the agent's own clock, which runs late while it is busy: so, a calm one."""
        pids = [member.pid for member in self._actor.foreground.members]
        gap = self._layout.enter_gap_ms / 1000
        with trio.move_on_after(gap + CALM_PATIENCE):
            calm_since = trio.current_time()
            while trio.current_time() < calm_since + gap:
                await trio.sleep(gap / 4)
                if any(map(liveness.is_runnable, pids)):
                    calm_since = trio.current_time()

    async def submit(self) -> None:
        """Enter goes again only if the agent has read the last one and shown no sign of it."""
        self._actor.look(probe=True)
        view = self._view()
        for _ in range(MOST_ENTERS):
            if self._left() or not self._actor.in_front:
                raise Refused("agent_not_running", "the agent left before it took the prompt")
            blocked = self._actor.state.state == "blocked" or self._sight.verdict.ahead_of_screen
            if blocked or self._dialog_came():
                raise _not_submitted("a dialog came up, so Enter was not pressed")
            self._type(encode_key(Key("enter"), self._actor.pane.screen.terminal.modes))
            if await self._wait_until_taken(view):
                return
            if not await self._wait_until_read(view):
                break
            if self._view() != view:
                if await self._wait_until_taken(view):
                    return
                break
        raise _not_submitted("the agent did not take Enter")

    def _left(self) -> bool:
        return self._actor.state.generation != self._generation

    def _type(self, data: bytes) -> None:
        self._actor.pane.type(data, "agent_prompt_failed")

    async def _wait_until_read(self, view: object) -> bool:
        """If the agent was behind, it also gets time to change `view`."""
        behind = False
        with trio.move_on_after(READ_PATIENCE) as patience:
            while not self._left() and liveness.unread_input(self._actor.pane.held.master_fd):
                behind = True
                await trio.sleep(READ_POLL_SECONDS)
        if behind and not patience.cancelled_caught:
            await self._actor.until(lambda: self._view() != view, ENTER_PATIENCE)
        await self._actor.catch_up()
        self._actor.look(probe=True)
        return not patience.cancelled_caught


class BoxTypist(Typist):
    """For an agent whose input box is recognised."""

    _expected = ""
    _old_echoes = 0

    def _view(self) -> InputBox | None:
        box = self._sight.verdict.box
        return box and InputBox(0, 0, box.text)

    def draft(self) -> str:
        if (box := self._sight.verdict.box) is None:
            return ""
        rows = self._actor.pane.screen.terminal.viewport()[box.top : box.bottom]
        faint = [text for row in rows for look, text in row if style.decode(look).dim]
        return input_box.draft_in(self._layout, box, faint)

    def _menu_is_up(self) -> bool:
        box, screen = self._sight.verdict.box, self._sight.screen
        return box is None or bool(
            self.draft() and looks_like_menu(screen.text.split("\n")[box.top :])
        )

    def _dialog_came(self) -> bool:
        return self._view() is None

    def _shows_end(self) -> bool:
        box = self._view()
        return box is not None and input_box.shows_end_of(self._layout, box, self._expected)

    def _shows_part(self) -> bool:
        box = self._view()
        return box is not None and input_box.shows_part_of(self._layout, box, self._expected)

    def _echoes(self) -> int:
        return input_box.count_echoes(self._sight.screen.text, self._text)

    async def paste(self) -> Typist:
        self._expected, self._old_echoes = self.draft() + self._text, self._echoes()
        return await super().paste()

    async def _wait_for_paste(self, before: object) -> Typist:
        def landed() -> bool:
            return self._left() or (self._view() != before and self._shows_end())

        for _ in range(round(SHOW_PATIENCE / STEADY_SECONDS)):
            view = self._view()
            if await self._actor.until(landed, STEADY_SECONDS):
                return self
            if not await self._wait_until_read(view):
                break
            if before != view == self._view() and self._shows_part():
                return self
            if self._view() in (None, before) and self._echoes() > self._old_echoes:
                # The paste has burst the box, or is echoed outside it.
                return BlindTypist(self._actor, self._text, self._append, echoed=True)
        raise _not_submitted("the input box did not show it, so Enter was not pressed")

    async def _wait_until_taken(self, view: object) -> bool:
        actor, turn = self._actor, self._actor.state.turn

        def taken() -> bool:
            emptied = self._view() is not None and not self.draft()
            return self._left() or emptied or actor.state.turn > turn

        def replaced() -> bool:
            """By a dialog, or by other words. Words that Enter has only added to are not taken."""
            box = self._view()
            return box is None or not (
                self._shows_part() or input_box.mentions(self._layout, box.text, self._expected)
            )

        with trio.move_on_after(ENTER_PATIENCE):
            while not taken():
                await actor.until(lambda: taken() or replaced())
                if await actor.until(lambda: not taken() and replaced(), 0, STEADY_SECONDS):
                    return True
        return taken()


class BlindTypist(Typist):
    """With no box to watch, the whole screen stands in for it."""

    def __init__(self, actor: AgentActor, text: str, append: bool, echoed: bool = False) -> None:
        super().__init__(actor, text, append)
        self._echoed = echoed

    def _view(self) -> object:
        return self._sight.screen.text, self._actor.pane.screen.terminal.cursor_state()[:2]

    def _rows(self) -> list[str]:
        return self._sight.screen.text.split("\n")

    def draft(self) -> str:
        pane = self._actor.pane
        col, row, visible, _ = pane.screen.terminal.cursor_state()
        before_cursor = pane.screen.terminal.rows_in_view()[row].text[:col]
        at_prompt = visible and self._actor.state.state == "idle"
        return (draft_at_cursor(before_cursor) if at_prompt else "") or echo_at_cursor(
            before_cursor, pane.recent_input.unsent_text
        )

    def _menu_is_up(self) -> bool:
        cursor_row = self._actor.pane.screen.terminal.cursor_state()[1]
        rows = self._rows()[cursor_row if self.draft() else 0 :]
        return self._sight.verdict.state is None or looks_like_menu(rows)

    def _below_echo(self) -> Sequence[str]:
        return input_box.below_echo(self._layout, self._rows(), self._text)

    def _dialog_came(self) -> bool:
        """With no echo, a match is with some older row, and says nothing."""
        return looks_like_menu(self._below_echo() if self._echoed else self._rows())

    async def _wait_for_paste(self, before: object) -> Typist:
        def landed() -> bool:
            return self._view() != before and len(self._below_echo()) < len(self._rows())

        # Something has replaced this agent's box. If that takes no text, it is not for Enter.
        wary = self._sight.has_shown_box and _reads_keys(self._actor)
        self._echoed = await self._actor.until(landed, ENTER_PATIENCE if wary else ECHO_PATIENCE)
        if wary and not self._echoed:
            raise _not_submitted("the screen did not show it, so Enter was not pressed")
        if self._echoed:
            await self._wait_until_drawn()
        return self

    async def _wait_until_drawn(self) -> None:
        """Or else the rest of a long echo would pass for the effect of Enter."""
        with trio.move_on_after(REDRAW_PATIENCE):
            view = None
            while view != (view := self._view()):  # noqa: ASYNC110
                await trio.sleep(BLIND_GAP)

    async def _wait_until_taken(self, view: object) -> bool:
        """An agent that shows nothing of what it is sent has to be trusted."""
        actor, turn = self._actor, self._actor.state.turn

        def taken() -> bool:
            return not self._echoed or self._left() or actor.state.turn > turn

        with trio.move_on_after(ENTER_PATIENCE):
            while not taken():
                await actor.until(lambda: taken() or self._view() != view)
                # An agent that ignores Enter may still draw the same screen again.
                if not await actor.until(lambda: taken() or self._view() == view, STEADY_SECONDS):
                    return True
        return taken()


def _not_submitted(why: str) -> Refused:
    return Refused(
        "agent_prompt_not_submitted",
        f"the prompt was typed but not submitted: {why}; look with `agent read`",
    )
