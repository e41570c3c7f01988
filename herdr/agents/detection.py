"""From what an agent shows to the state that it is in."""

from typing import NamedTuple

from herdr.agents.catalog import Kind
from herdr.agents.input_box import InputBox, find_input_box
from herdr.agents.manifest import Gate, Rule
from herdr.agents.patterns import PatternTooSlow
from herdr.agents.regions import Scene, region_reader
from herdr.agents.status_reports import reported_state
from herdr.events.agents import AgentState, Evidence


class Screen(NamedTuple):
    """The bottom screenful of a terminal, wherever its user has scrolled to, and its signals."""

    text: str
    title: str = ""
    progress: str = ""
    status_reports: tuple[str, ...] = ()


class Verdict(NamedTuple):
    """`state` is None when the screen says nothing about it, as in a transcript viewer."""

    state: AgentState | None
    evidence: Evidence
    rule: Rule | None = None
    box: InputBox | None = None
    ahead_of_screen: bool = False
    """A dialog has been reported, but the screen still shows the agent at work."""

    @property
    def visibly_idle(self) -> bool:
        return self.state == "idle" and self.rule is not None and self.rule.visible_idle

    @property
    def visibly_working(self) -> bool:
        return self.state == "working" and self.rule is not None and self.rule.visible_working

    @property
    def visibly_blocked(self) -> bool:
        return self.state == "blocked" and self.rule is not None and self.rule.visible_blocker


class Region(NamedTuple):
    text: str
    lowered: str
    rows: list[str]


class Reading:
    """One kind's view of one screen. Each region is cut out once, when a rule first asks."""

    def __init__(self, kind: Kind, screen: Screen) -> None:
        self._kind = kind
        self._screen = screen
        self._regions: dict[str, Region] = {}
        self.too_slow: str | None = None
        self._scene = Scene(_rows(screen.text), screen.title, screen.progress, self._find_box())

    def verdict(self) -> Verdict:
        box = self._scene.box
        state = reported_state(self._screen.status_reports)
        if state and not (state == "blocked" and box):
            return Verdict(state, "osc", box=box)
        rule = next(filter(self.matches, self._kind.rules), None)
        if state:
            return Verdict(state, "osc", None, box, rule is not None and rule.state == "working")
        if rule is None:
            return Verdict("idle", "fallback", box=box)
        return Verdict(None if rule.skip_state_update else rule.state, "screen", rule, box)

    def last_turn_end(self) -> str | None:
        """If the conversation ends in the line that closes a turn: all of it, up to that line."""
        pattern, box = self._kind.input.turn_end, self._scene.box
        above = "\n".join(self._scene.rows[: box.top]) if box else ""
        match = pattern and pattern.search(above)
        return above[: match.start()] + match[0].partition("\n")[0] if match else None

    def matches(self, rule: Rule) -> bool:
        try:
            return _passes(rule, self.region(rule.region))
        except PatternTooSlow as error:
            self.too_slow = f"rule {rule.id}: {error}"
            return False

    def region(self, name: str) -> Region:
        if name not in self._regions:
            text = region_reader(name)(self._scene)
            self._regions[name] = Region(text, text.lower(), _rows(text))
        return self._regions[name]

    def _find_box(self) -> InputBox | None:
        try:
            return find_input_box(self._kind.input, self._screen.text)
        except PatternTooSlow as error:
            self.too_slow = f"input box: {error}"
            return None


def classify(kind: Kind, screen: Screen) -> Verdict:
    return Reading(kind, screen).verdict()


def _rows(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _passes(gate: Gate, region: Region) -> bool:
    return (
        all(words.lower() in region.lowered for words in gate.contains)
        and all(pattern.search(region.text) for pattern in gate.regex)
        and all(any(map(pattern.search, region.rows)) for pattern in gate.line_regex)
        and all(_passes(inner, region) for inner in gate.all_of)
        and (not gate.any_of or any(_passes(inner, region) for inner in gate.any_of))
        and not any(_passes(inner, region) for inner in gate.none_of)
    )
