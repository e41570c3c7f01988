// A coloured bar for each agent, over the chosen period.

import { byId, duration, element } from "./dom.js";

const REFRESH_MS = 5000;
const TOTALS = { working: "working_ms", blocked: "blocked_ms", done: "unseen_ms", idle: "idle_ms" };

function withStatus(node, status) {
  node.dataset.status = status;
  return node;
}

function clock(time, withDay) {
  const day = withDay ? { weekday: "short" } : {};
  return new Date(time).toLocaleString([], { ...day, hour: "2-digit", minute: "2-digit" });
}

function lane(agent, start, end) {
  const percent = (length) => `${(100 * length) / (end - start)}%`;
  const spans = agent.spans.map((span) => {
    const piece = withStatus(element("span"), span.status);
    piece.title = `${span.status} for ${duration(span.end - span.start)} from ${clock(span.start)}`;
    Object.assign(piece.style, { left: percent(span.start - start), width: percent(span.end - span.start) });
    return piece;
  });
  const totals = Object.entries(TOTALS)
    .filter(([, field]) => agent[field] >= 1000)
    .map(([status, field]) => {
      const text = `${status === "done" ? "unseen" : status} ${duration(agent[field])}`;
      return withStatus(element("span", "status", text), status);
    });
  const name = element(agent.running ? "a" : "span", "name", agent.name ?? agent.agent ?? agent.pane_id);
  if (agent.running) name.href = `#pane=${agent.pane_id}`;
  const turns = `${agent.turns} turn${agent.turns === 1 ? "" : "s"}`;
  const place = [agent.workspace, turns, !agent.running && "ended"].filter(Boolean).join(" · ");
  return element(
    "section",
    "lane",
    element("p", "", name, element("span", "place", place)),
    element("div", "bar", ...spans),
    element("p", "totals", ...totals),
  );
}

export class Timeline {
  #session;
  #timer = null;

  constructor(session) {
    this.#session = session;
    byId("since").onchange = () => this.#refresh();
  }

  show(shown) {
    clearInterval(this.#timer);
    if (!shown) return;
    this.#refresh();
    // Redrawing would take the focus from someone who is tabbing through the lanes.
    const isBusy = () => document.hidden || byId("lanes").contains(document.activeElement);
    this.#timer = setInterval(() => isBusy() || this.#refresh(), REFRESH_MS);
  }

  async #refresh() {
    const say = (text) => byId("lanes").replaceChildren(element("p", "empty", text));
    try {
      const { end, agents } = await this.#session.call("session.timeline", { since: byId("since").value });
      if (!agents.length) return say("No agent ran in this period.");
      // From the first thing that happened, so that a young session fills the width.
      const start = Math.min(end - 1, ...agents.map(({ spans }) => spans[0]?.start ?? end));
      const withDay = new Date(start).toDateString() !== new Date(end).toDateString();
      const ticks = [clock(start, withDay), clock((start + end) / 2, withDay), "now"];
      const axis = element("p", "axis", ...ticks.map((tick) => element("span", "", tick)));
      byId("lanes").replaceChildren(axis, ...agents.map((agent) => lane(agent, start, end)));
    } catch (refusal) {
      say(refusal.message);
    }
  }
}
