"""[ui.sidebar]: which tokens each row of the sidebar shows, and in what style."""

import math
import re
from typing import Annotated, Self

from msgspec import field
from msgspec.structs import replace

from herdr.config.colours import read_colour
from herdr.config.reading import (
    BadValue,
    Place,
    Reader,
    Section,
    Setting,
    choice,
    expect,
    folded,
    list_reader,
    read_named,
    read_section,
    section_reader,
)

_SHARED = ("state_icon", "state_text", "state_age", "workspace", "machine")
AGENT_TOKENS = (*_SHARED, "tab", "pane", "agent", "terminal_title", "terminal_title_stripped")
SPACE_TOKENS = (*_SHARED, "branch", "git_status")
_LIMIT = 16


class Styled(Section, frozen=True, kw_only=True):
    """None inherits. `fg` is for `parse_colour`."""

    fg: Annotated[str | None, Setting("Colour.", read=read_colour)] = None
    bold: bool | None = None
    dim: bool | None = None


class Rule(Styled, frozen=True):
    """Restyles or hides a token whose value meets every condition given."""

    equals: str | None = None
    contains: str | None = None
    starts_with: str | None = None
    gt: float | None = None
    lt: float | None = None
    ignore_case: bool = False
    hide: bool = False

    def checked(self, place: Place) -> Self:
        if {self.equals, self.contains, self.starts_with, self.gt, self.lt} == {None}:
            raise BadValue("a rule needs one of equals, contains, starts_with, gt, lt")
        return self

    def matches(self, value: str) -> bool:
        fold = str.casefold if self.ignore_case else str
        try:
            number = float(value)
        except ValueError:
            number = math.nan
        return (
            (self.equals is None or fold(value) == fold(self.equals))
            and fold(self.contains or "") in fold(value)
            and fold(value).startswith(fold(self.starts_with or ""))
            and (self.gt is None or number > self.gt)
            and (self.lt is None or number < self.lt)
        )


class Token(Styled, frozen=True):
    """`token` is a built-in name, or `$name` for reported metadata."""

    token: str
    rules: Annotated[
        tuple[Rule, ...], Setting("Rules.", read=list_reader(section_reader(Rule), _LIMIT))
    ] = ()

    def styled(self, value: str) -> Self | None:
        """The token as the first rule that matches `value` styles it; None if that hides it."""
        rule = next((rule for rule in self.rules if rule.matches(value)), None)
        if rule is None:
            return self
        changes = {n: v for n in Styled.__struct_fields__ if (v := getattr(rule, n)) is not None}
        return None if rule.hide else replace(self, **changes)


Rows = tuple[tuple[Token, ...], ...]


def _rows(*rows: str) -> Rows:
    return tuple(tuple(Token(name) for name in row.split()) for row in rows)


def _rows_reader(names: tuple[str, ...]) -> Reader:
    def read_token(value: object, place: Place) -> Token:
        token = read_section(Token, value, place) if isinstance(value, dict) else None
        name = token.token if token else expect(value, str)
        if not name.startswith("$"):
            name = choice(name, names)
        elif not re.fullmatch(r"\$[A-Za-z0-9_-]{1,32}", name):
            raise BadValue("a $name has 1 to 32 letters, digits, _ or -")
        return replace(token, token=name) if token else Token(name)

    return list_reader(list_reader(read_token, _LIMIT), _LIMIT)


def _rows_setting(names: tuple[str, ...]) -> Setting:
    doc = f"Rows of tokens: {', '.join(names)}, or $name for reported metadata."
    return Setting(doc, read=_rows_reader(names))


def _read_rows_by_agent(table: object, place: Place) -> dict[str, Rows]:
    return read_named(table, place, place.agent_kinds, _rows_reader(AGENT_TOKENS))


_RowGap = Annotated[int, Setting("Blank lines between entries.", high=16)]


class AgentRows(Section, frozen=True):
    rows: Annotated[Rows, _rows_setting(AGENT_TOKENS)] = _rows(
        "state_icon workspace tab", "agent state_age"
    )
    row_gap: _RowGap = 0
    rows_by_agent: Annotated[
        dict[str, Rows],
        Setting(
            "Rows that replace the ones above for one kind of agent.",
            read=_read_rows_by_agent,
            example={"claude": [["state_icon", "workspace"], ["terminal_title_stripped"]]},
        ),
    ] = field(default_factory=dict)

    def rows_for(self, kind: str | None) -> Rows:
        return self.rows_by_agent.get(folded(kind or ""), self.rows)


class SpaceRows(Section, frozen=True):
    rows: Annotated[Rows, _rows_setting(SPACE_TOKENS)] = _rows(
        "state_icon workspace", "branch git_status"
    )
    row_gap: _RowGap = 0


class Sidebar(Section, frozen=True):
    agents: AgentRows = AgentRows()
    spaces: SpaceRows = SpaceRows()
