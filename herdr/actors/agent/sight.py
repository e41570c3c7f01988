"""Reading an agent's screen, and recording the state that it settles on."""

import math

from herdr.actors.runtime import Runtime
from herdr.agents.catalog import Kind
from herdr.agents.detection import Reading, Screen, Verdict, classify
from herdr.agents.menus import ends_at_prompt, looks_like_menu
from herdr.agents.settling import Settler
from herdr.host import liveness
from herdr.model.agent_state import Agent
from herdr.model.agents import RecordState
from herdr.terminal import notices
from herdr.terminal.emulator import Terminal
lazy from herdr.actors.pane import PaneActor

# A starting agent that takes more of a processor than this is still loading.
LOADING_SHARE = 0.05
LOAD_SAMPLE_SECONDS = 0.2


def screen_of(terminal: Terminal) -> Screen:
    reports = tuple(terminal.status_reports.values())
    return Screen(terminal.read("detection")[0], terminal.title, terminal.progress, reports)


class Sight:
    """One for each process. `leftover` is how the screen ended before that process started."""

    def __init__(self, runtime: Runtime, pane: PaneActor, kind: Kind, leftover: str) -> None:
        self.kind = kind
        self.screen = Screen("")
        self.verdict = Verdict(None, "fallback")
        self.has_shown_box = False
        self._runtime = runtime
        self._pane = pane
        self._leftover = leftover
        self._settler = Settler(kind.input.drawn_while_loading)
        self._new_blocker = False
        self._drawn_at = self._loading_at = self._sampled_at = -math.inf
        self._cpu_seconds = 0.0

    @property
    def due(self) -> float:
        return self._settler.due

    def use(self, kind: Kind) -> None:
        """Judge by other rules from the next look on."""
        self.kind, self.verdict = kind, Verdict(None, "fallback")

    def note_report(self) -> None:
        """A hook has spoken, so the dialog that is up now is no news."""
        self._new_blocker = False

    def look(self, agent: Agent, pids: list[int], now: float) -> None:
        terminal = self._pane.screen.terminal
        if terminal.torn:
            self._settler.start_over()
            return
        screen = screen_of(terminal)
        if agent.starting and self._leftover:
            _, found, fresh = f"\n{screen.text}".partition(f"\n{self._leftover}")
            screen = screen._replace(text=fresh) if found else screen
        if screen != self.screen or self.verdict.state is None:
            self._drawn_at = now
            self._see(screen, agent)
        if agent.starting:
            self._sample_load(pids, now)
            # An agent whose box is known has a better sign of being ready than a mode.
            pastes = terminal.modes.bracketed_paste and not self.kind.input.box
            prompting = pastes or ends_at_prompt(screen.text.splitlines())
            settled = self._settler.settled_at_start(
                self.verdict, now, self._drawn_at, self._loading_at, prompting
            )
        else:
            settled = self._settler.settled(self.verdict, agent.state, now)
        if settled:
            self._record(self.verdict)

    def notice(self, notice: notices.Notice, agent: Agent) -> None:
        """A whole turn can come in one read, and leave no trace but the signals that it sent."""
        if agent.state != "idle":
            return
        match notice:
            case notices.StatusReport(payload):
                signal = Screen("", status_reports=(payload,))
            case notices.TitleChanged(title) if not self.screen.status_reports:
                signal = Screen("", title=title)
            case _:
                return
        self._note_work(signal)

    def glance(self) -> None:
        """At a screen that is about to be redrawn, and may be the only one of a brief turn."""
        terminal = self._pane.screen.terminal
        if not terminal.torn:
            self._note_work(screen_of(terminal))

    def _note_work(self, screen: Screen) -> None:
        if (verdict := classify(self.kind, screen)).state == "working":
            self._settler.start_over()
            self._record(verdict)

    def last_turn_end(self) -> str | None:
        return Reading(self.kind, self.screen).last_turn_end()

    def record_missed_turn(self) -> None:
        for state in ("working", "idle"):
            self._record(Verdict(state, self.verdict.evidence))

    def _see(self, screen: Screen, agent: Agent) -> None:
        verdict = classify(self.kind, screen)
        unexplained = verdict.state == "idle" and not (verdict.box or verdict.visibly_idle)
        if agent.starting and unexplained and looks_like_menu(screen.text.split("\n")):
            verdict = Verdict("blocked", "screen")
        was_blocked = _shows_dialog(self.verdict)
        self._new_blocker = _shows_dialog(verdict) and (self._new_blocker or not was_blocked)
        self.has_shown_box |= verdict.box is not None
        self.screen, self.verdict = screen, verdict

    def _sample_load(self, pids: list[int], now: float) -> None:
        if (elapsed := now - self._sampled_at) >= LOAD_SAMPLE_SECONDS:
            used = liveness.cpu_seconds(pids)
            # On a busy machine a process that is loading may get next to no time.
            starved = now > self._drawn_at and any(map(liveness.is_runnable, pids))
            if starved or used - self._cpu_seconds > LOADING_SHARE * elapsed:
                self._loading_at = now
            self._cpu_seconds, self._sampled_at = used, now

    def _record(self, verdict: Verdict) -> None:
        assert verdict.state is not None
        runtime, terminal = self._runtime, self._pane.terminal_id
        runtime.observe(
            RecordState(
                terminal, verdict.state, verdict.evidence, runtime.host_focused, self._new_blocker
            )
        )


def _shows_dialog(verdict: Verdict) -> bool:
    return verdict.visibly_blocked or (verdict.state, verdict.evidence) == ("blocked", "osc")
