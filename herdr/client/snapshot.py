"""Keeping a snapshot current from pushed events, without asking the server again."""

from collections.abc import Iterable

from herdr.client.jsonlines import Json

# These follow a running terminal. The journal, and so an event, does not hold them.
LIVE_FIELDS = frozenset(
    {
        "revision",
        "scroll",
        "terminal_title",
        "terminal_title_stripped",
        "foreground_cwd",
        "last_output_at",
    }
)
_MOST_URGENT_FIRST = ("blocked", "done", "working", "idle", "unknown")


def fold(snapshot: Json, events: Iterable[Json]) -> Json:
    """The snapshot after `events`, which come from a subscription to `*` after its `seq`.

    Once a command's last event is in, the result equals a fresh snapshot, `LIVE_FIELDS` aside.
    Events that the snapshot already includes are skipped, and `snapshot` is left as it is.
    """
    session = _Session(snapshot)
    seq = snapshot["seq"]
    for event in events:
        if event.get("seq", 0) > seq:
            seq = event["seq"]
            session.apply(event["event"], event["data"])
    kept = {key: value for key, value in snapshot.items() if not key.startswith("focused_")}
    return kept | session.describe() | {"seq": seq}


def _by(key: str, records: list[Json]) -> dict[str, Json]:
    return {record[key]: record for record in records}


def _change(records: dict[str, Json], key: str, **fields: object) -> None:
    if key in records:
        records[key] = records[key] | fields


class _Session:
    """Records by id. `describe` works out what follows from them: counts, order and focus."""

    def __init__(self, snapshot: Json) -> None:
        self._workspaces = _by("workspace_id", snapshot["workspaces"])
        self._tabs = _by("tab_id", snapshot["tabs"])
        self._layouts = _by("tab_id", snapshot["layouts"])
        self._panes = _by("pane_id", snapshot["panes"])
        self._agents = _by("pane_id", snapshot["agents"])
        self._focused: str | None = snapshot.get("focused_workspace_id")

    def apply(self, name: str, data: Json) -> None:
        match name:
            case "workspace_created" | "workspace_updated" | "workspace_metadata_updated":
                self._workspaces[data["workspace"]["workspace_id"]] = data["workspace"]
            case "workspace_renamed":
                _change(self._workspaces, data["workspace_id"], label=data["label"])
            case "workspace_moved" | "workspace_reordered":
                self._workspaces = _by("workspace_id", data["workspaces"])
            case "workspace_focused":
                self._focused = data["workspace_id"]
            case "workspace_closed":
                self._workspaces.pop(data["workspace_id"], None)
            case "tab_created":
                self._tabs[data["tab"]["tab_id"]] = data["tab"]
            case "tab_renamed":
                _change(self._tabs, data["tab_id"], label=data["label"], named=data["named"])
            case "tab_moved":
                for tab in data["tabs"]:
                    self._tabs.pop(tab["tab_id"], None)
                    self._tabs[tab["tab_id"]] = tab
            case "tab_focused":
                _change(self._workspaces, data["workspace_id"], active_tab_id=data["tab_id"])
            case "tab_closed":
                self._tabs.pop(data["tab_id"], None)
                if active := data.get("active_tab_id"):
                    _change(self._workspaces, data["workspace_id"], active_tab_id=active)
            case "layout_updated":
                self._layouts[data["layout"]["tab_id"]] = data["layout"]
            case "pane_focused" if pane := self._panes.get(data["pane_id"]):
                _change(self._layouts, pane["tab_id"], focused_pane_id=data["pane_id"])
            case "pane_closed" | "pane_exited":
                self._panes.pop(data["pane_id"], None)
            case "pane_moved":
                self._panes.pop(data["previous_pane_id"], None)
        if pane := data.get("pane"):
            self._panes[pane["pane_id"]] = pane
            self._agents.pop(pane["pane_id"], None)
            if agent := data.get("agent_info"):
                self._agents[pane["pane_id"]] = agent

    def describe(self) -> Json:
        focus = self._focus()
        tabs_of = _grouped("workspace_id", self._tabs.values())
        panes_of = _grouped("tab_id", self._panes.values())
        workspaces: list[Json] = []
        tabs: list[Json] = []
        panes: list[Json] = []
        for number, workspace in enumerate(self._workspaces.values(), 1):
            own_tabs, first_pane = tabs_of.get(workspace["workspace_id"], []), len(panes)
            for position, tab in enumerate(own_tabs, 1):
                own_panes = self._in_layout_order(tab["tab_id"], panes_of.get(tab["tab_id"], []))
                panes += own_panes
                tabs.append(_labelled(tab, position) | _summary(own_panes))
            counts = {"number": number, "tab_count": len(own_tabs)}
            workspaces.append(workspace | counts | _summary(panes[first_pane:]))
        agents = [self._agents[p["pane_id"]] for p in panes if p["pane_id"] in self._agents]
        layouts = [self._layouts[t["tab_id"]] for t in tabs if t["tab_id"] in self._layouts]
        return {
            "workspaces": _marked(workspaces, "workspace_id", focus.get("focused_workspace_id")),
            "tabs": _marked(tabs, "tab_id", focus.get("focused_tab_id")),
            "panes": _marked(panes, "pane_id", focus.get("focused_pane_id")),
            "agents": _marked(agents, "pane_id", focus.get("focused_pane_id")),
            "layouts": [
                layout | {"panes": _marked(layout["panes"], "pane_id", layout["focused_pane_id"])}
                for layout in layouts
            ],
            **focus,
        }

    def _focus(self) -> Json:
        if self._focused not in self._workspaces:
            return {}
        tab_id = self._workspaces[self._focused]["active_tab_id"]
        focus = {"focused_workspace_id": self._focused, "focused_tab_id": tab_id}
        if layout := self._layouts.get(tab_id):
            focus["focused_pane_id"] = layout["focused_pane_id"]
        return focus

    def _in_layout_order(self, tab_id: str, panes: list[Json]) -> list[Json]:
        placed = self._layouts.get(tab_id, {}).get("panes", [])
        order = {pane["pane_id"]: index for index, pane in enumerate(placed)}
        # Partway through a command, a pane may have no place yet.
        return sorted(panes, key=lambda pane: order.get(pane["pane_id"], len(order)))


def _grouped(key: str, records: Iterable[Json]) -> dict[str, list[Json]]:
    groups: dict[str, list[Json]] = {}
    for record in records:
        groups.setdefault(record[key], []).append(record)
    return groups


def _labelled(tab: Json, position: int) -> Json:
    if tab.get("named"):
        return tab
    return {key: value for key, value in tab.items() if key != "named"} | {"label": str(position)}


def _summary(panes: list[Json]) -> Json:
    statuses = [pane["agent_status"] for pane in panes]
    status = min(statuses, key=_MOST_URGENT_FIRST.index, default="unknown")
    return {"pane_count": len(panes), "agent_status": status}


def _marked(records: list[Json], key: str, focused: str | None) -> list[Json]:
    return [record | {"focused": record[key] == focused} for record in records]
