"""The one view that may filter and sort the sidebar's agents."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from msgspec.structs import replace

from herdr.events import agent_views as views
from herdr.events import ids
from herdr.events.agent_views import AgentView, AgentViewChanged, Filter
from herdr.model.agent_state import ATTENTION
from herdr.model.applying import applies
from herdr.model.deciding import Command, Draft
from herdr.model.metadata import CONTROLS, STATUSES, TOKEN_NAME
from herdr.model.refusal import Refused
from herdr.model.state import Pane, Session

SOURCE = re.compile(r"[A-Za-z0-9:._-]{1,120}")
MAX_DEPTH = 8
MAX_NODES = 64
MAX_VALUES = 32
MAX_SORTS = 8
MAX_LABEL = 32

Plain = str | bool | int | None


class SetAgentView(Command, frozen=True):
    view: AgentView

    def decide(self, draft: Draft) -> None:
        view = self.view
        _require(SOURCE.fullmatch(view.source), "a source is 1 to 120 of A-Z a-z 0-9 : . _ -")
        if view.label is not None:
            view = replace(view, label=CONTROLS.sub("", view.label).strip())
            _require(
                0 < len(view.label or "") <= MAX_LABEL, f"a label has 1 to {MAX_LABEL} letters"
            )
        _require(len(view.sort) <= MAX_SORTS, f"a view has at most {MAX_SORTS} sort fields")
        for sort in view.sort:
            _check_subject(sort.subject)
        for count, _ in enumerate(_checked(view.filter, 1) if view.filter else (), 1):
            _require(count <= MAX_NODES, f"a filter has at most {MAX_NODES} nodes")
        if view != draft.state.agent_view:
            draft.emit(AgentViewChanged(view))


class ClearAgentView(Command, frozen=True):
    """With a `source`, only that source's view."""

    source: str | None = None

    def decide(self, draft: Draft) -> None:
        view = draft.state.agent_view
        if view is not None and self.source in (None, view.source):
            draft.emit(AgentViewChanged(None))


def arrange(state: Session, panes: Iterable[Pane], tab: str | None) -> list[Pane]:
    """`panes` as the view wants them, for a client that shows `tab`. Ties keep their order."""
    view = state.agent_view
    if view is None:
        return list(panes)
    shown = [pane for pane in panes if not view.filter or _passes(view.filter, state, pane, tab)]
    for sort in reversed(view.sort):
        value = partial(_value, sort.subject, state)
        present = [(key, pane) for pane in shown if (key := value(pane)) is not None]
        present.sort(key=lambda pair: pair[0], reverse=sort.order == "desc")
        shown = [pane for _, pane in present] + [pane for pane in shown if value(pane) is None]
    return shown


def _passes(test: Filter, state: Session, pane: Pane, tab: str | None) -> bool:
    match test:
        case views.AllOf(tests):
            return all(_passes(each, state, pane, tab) for each in tests)
        case views.AnyOf(tests):
            return any(_passes(each, state, pane, tab) for each in tests)
        case views.Not(inner):
            return not _passes(inner, state, pane, tab)
    value = _value(test.subject, state, pane)
    if isinstance(test, views.Exists) or value is None:
        return value is not None
    return value in [_resolved(wanted, tab) for wanted in _wanted(test)]


def _wanted(test: views.Equals | views.OneOf) -> tuple[views.Value, ...]:
    return (test.value,) if isinstance(test, views.Equals) else test.values


def _resolved(value: views.Value, tab: str | None) -> Plain:
    if not isinstance(value, views.Context):
        return value
    return tab if value.context == "current_tab_id" else tab and ids.workspace_of(tab)


def _value(subject: views.FilterField | views.SortField, state: Session, pane: Pane) -> Plain:
    if isinstance(subject, views.TokenField):
        token = pane.tokens.get(subject.token)
        return token.value if token else None
    agent = pane.agent
    values: dict[str, Plain] = {
        "status": agent.status,
        "attention": ATTENTION[agent.status],
        "agent": agent.label,
        "seen": agent.seen,
        "state_change_seq": agent.state_change_seq,
        "workspace_id": pane.workspace,
        "tab_id": pane.tab,
        "pane_id": pane.id,
        "workspace_order": list(state.workspaces).index(pane.workspace),
        "tab_order": state.workspaces[pane.workspace].tabs.index(pane.tab),
        "pane_order": state.tabs[pane.tab].panes.index(pane.id),
    }
    return values[subject]


def _checked(test: Filter, depth: int) -> Iterator[Filter]:
    _require(depth <= MAX_DEPTH, f"a filter is nested at most {MAX_DEPTH} deep")
    yield test
    match test:
        case views.AllOf(tests) | views.AnyOf(tests):
            _require(tests, "all and any need at least one filter")
            for each in tests:
                yield from _checked(each, depth + 1)
        case views.Not(inner):
            yield from _checked(inner, depth + 1)
        case views.Exists(subject):
            _check_subject(subject)
        case _:
            _check_subject(test.subject)
            _require(0 < len(_wanted(test)) <= MAX_VALUES, f"in takes 1 to {MAX_VALUES} values")
            for value in _wanted(test):
                _require(_fits(test.subject, value), f"{test.subject} cannot be {value!r:.80}")


def _fits(subject: views.FilterField, value: views.Value) -> bool:
    if isinstance(value, views.Context):
        return value.context == f"current_{subject}"
    if subject == "status":
        return value in STATUSES
    return type(value) is (
        bool if subject == "seen" else int if subject == "state_change_seq" else str
    )


def _check_subject(subject: views.FilterField | views.SortField) -> None:
    if isinstance(subject, views.TokenField):
        _require(TOKEN_NAME.fullmatch(subject.token), "a token is 1 to 32 of A-Z a-z 0-9 _ -")


def _require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Refused("invalid_agent_view", otherwise)


@applies(AgentViewChanged)
def _changed(state: Session, event: AgentViewChanged) -> Session:
    return replace(state, agent_view=event.view)
