"""A filter and an order for the sidebar's agents."""

from typing import Literal

from msgspec import Struct, field

from herdr.events.base import Event, stored


class TokenField(Struct, frozen=True):
    token: str


class Context(Struct, frozen=True):
    context: Literal["current_workspace_id", "current_tab_id"]


FilterField = (
    Literal["status", "workspace_id", "tab_id", "pane_id", "agent", "seen", "state_change_seq"]
    | TokenField
)
SortField = (
    Literal[
        "workspace_order",
        "tab_order",
        "pane_order",
        "attention",
        "status",
        "agent",
        "seen",
        "state_change_seq",
    ]
    | TokenField
)
Value = str | bool | int | Context


class _Filter(Struct, frozen=True, tag_field="op"):
    pass


class AllOf(_Filter, frozen=True, tag="all"):
    filters: tuple[Filter, ...]


class AnyOf(_Filter, frozen=True, tag="any"):
    filters: tuple[Filter, ...]


class Not(_Filter, frozen=True, tag="not"):
    filter: Filter


class Equals(_Filter, frozen=True, tag="eq"):
    subject: FilterField = field(name="field")
    value: Value


class OneOf(_Filter, frozen=True, tag="in"):
    subject: FilterField = field(name="field")
    values: tuple[Value, ...]


class Exists(_Filter, frozen=True, tag="exists"):
    subject: FilterField = field(name="field")


Filter = AllOf | AnyOf | Not | Equals | OneOf | Exists


class Sort(Struct, frozen=True):
    subject: SortField = field(name="field")
    order: Literal["asc", "desc"] = "asc"


class AgentView(Struct, frozen=True):
    source: str
    label: str | None
    filter: Filter | None
    sort: tuple[Sort, ...]


@stored("agent_view.changed")
class AgentViewChanged(Event, frozen=True):
    view: AgentView | None
