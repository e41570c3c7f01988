// The first screen: agents by who needs attention, then the other panes.

import { byId, duration, element, setAttribute, setChildren, setText } from "./dom.js";

const GROUPS = {
  blocked: "Needs you",
  done: "Finished",
  working: "Working",
  idle: "Idle",
  unknown: "Other agents",
  plain: "Panes",
};

export function showStatus(node, session, pane) {
  const agent = session.agents.get(pane.pane_id);
  const status = pane.agent_status;
  const label = pane.state_labels?.[status] ?? status;
  setAttribute(node, "data-status", agent ? status : "plain");
  setText(node, agent ? `${label} ${duration(session.now - agent.status_since)}` : pane.pane_id);
}

export class List {
  #session;
  #rows = new Map();
  #headings = {};
  #empty = element("p", "empty", "No agents are running.");

  constructor(session) {
    this.#session = session;
    for (const group in GROUPS) this.#headings[group] = element("h2");
    addEventListener("keydown", (event) => this.#move(event));
  }

  render(selected) {
    const { panes, agents } = this.#session;
    const groups = Object.fromEntries(Object.keys(GROUPS).map((group) => [group, []]));
    for (const [id, pane] of panes) groups[agents.has(id) ? pane.agent_status : "plain"].push(pane);
    for (const id of this.#rows.keys()) if (!panes.has(id)) this.#rows.delete(id);
    const since = (pane) => agents.get(pane.pane_id)?.status_since ?? 0;
    const children = agents.size ? [] : [this.#empty];
    for (const [group, members] of Object.entries(groups)) {
      if (!members.length) continue;
      setText(this.#headings[group], `${GROUPS[group]} · ${members.length}`);
      members.sort((one, other) => since(one) - since(other));
      children.push(this.#headings[group], ...members.map((pane) => this.#row(pane, selected)));
    }
    const focused = document.activeElement;
    setChildren(byId("list"), children);
    if (focused !== document.activeElement) focused.focus();
  }

  focus(id) {
    this.#rows.get(id)?.focus();
  }

  #row(pane, selected) {
    const id = pane.pane_id;
    if (!this.#rows.has(id)) {
      const parts = ["name", "status", "place"].map((part) => element("span", part));
      this.#rows.set(id, Object.assign(element("a", "row", ...parts), { href: `#pane=${id}` }));
    }
    const row = this.#rows.get(id);
    const [name, status, place] = row.children;
    const title = this.#session.nameOf(pane);
    const kind = pane.display_agent ?? pane.agent;
    setText(name, title);
    setText(place, [this.#session.placeOf(pane), kind !== title && kind].filter(Boolean).join(" · "));
    showStatus(status, this.#session, pane);
    setAttribute(row, "data-status", status.dataset.status);
    setAttribute(row, "aria-current", String(id === selected));
    return row;
  }

  #move(event) {
    const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[event.key];
    const isInList = event.target === document.body || event.target.closest("nav");
    if (!step || !isInList || event.ctrlKey || event.metaKey || event.altKey) return;
    const rows = [...document.querySelectorAll("#list a")];
    rows[rows.indexOf(event.target) + step]?.focus();
    event.preventDefault();
  }
}
