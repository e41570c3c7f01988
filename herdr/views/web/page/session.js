// The page's copy of the session: a snapshot, then the events after its cursor.

import { Connection, Refusal } from "./connection.js";
import { sleep } from "./dom.js";

const RETRY_MS = [100, 500, 1000, 2000, 5000];
const HEARTBEAT_MS = 4000;
const PATIENCE_MS = 10000;
const SILENT = "the session does not answer";

// Announces "change"; "status" with a pane whose agent has a new one; "moved" with that event.
export class Session extends EventTarget {
  workspaces = new Map();
  tabs = new Map();
  panes = new Map();
  agents = new Map();
  info = null;
  trouble = "connecting";
  heardAt = 0;
  #cursor = null;
  #connection = null;
  #clockOffset = 0;

  get now() {
    return Date.now() + this.#clockOffset;
  }

  // Why the page may be out of date. Silence counts too, as when a phone has just woken.
  get staleness() {
    return this.trouble ?? (Date.now() - this.heardAt > 2 * HEARTBEAT_MS ? SILENT : null);
  }

  call(method, params, signal) {
    return this.#connection.call(method, params, signal);
  }

  nameOf(pane) {
    const name = this.agents.get(pane.pane_id)?.name ?? pane.label ?? pane.display_agent ?? pane.agent;
    return name ?? (pane.cwd?.split("/").pop() || "shell");
  }

  placeOf(pane) {
    const tab = this.tabs.get(pane.tab_id);
    const parts = [this.workspaces.get(pane.workspace_id)?.label, tab?.named && tab.label, pane.title];
    return parts.filter(Boolean).join(" · ");
  }

  // Follows the session until the token is refused.
  async run(token) {
    for (let failures = 0; ; failures++) {
      const connection = (this.#connection = new Connection(token));
      this.#follow(connection).catch((refusal) => connection.close(refusal));
      this.#watchPulse(connection);
      const failure = await connection.ended;
      if (failure.code === "bad_token") return;
      if (!this.trouble) failures = 0;
      this.trouble = failure.code === "server_not_running" ? "the session is stopped" : failure.message;
      this.#announce("change");
      await sleep(RETRY_MS[Math.min(failures, RETRY_MS.length - 1)]);
    }
  }

  async #follow(connection) {
    this.info = await connection.call("web.info");
    this.#clockOffset = this.info.now - Date.now();
    if (!this.#cursor) this.#load((await connection.call("session.snapshot")).snapshot);
    try {
      await connection.subscribe(this.#cursor, (event) => this.#fold(event));
    } catch (refusal) {
      if (!refusal.code.startsWith("cursor_")) throw refusal;
      this.#cursor = null;
      return this.#follow(connection);
    }
    this.trouble = null;
    this.heardAt = Date.now();
    this.#announce("change");
  }

  // A phone that changes networks gets no close: the socket just falls silent.
  async #watchPulse(connection) {
    const giveUp = () => connection.close(new Refusal("offline", SILENT));
    for (let alive = true; alive; ) {
      const timer = setTimeout(giveUp, PATIENCE_MS);
      await connection.call("ping").then(
        () => this.trouble || (this.heardAt = Date.now()),
        (refusal) => refusal.code === "outcome_unknown" || connection.close(refusal),
      );
      clearTimeout(timer);
      alive = !(await Promise.race([connection.ended, sleep(HEARTBEAT_MS)]));
    }
  }

  #load(snapshot) {
    const keyed = (records, id) => new Map(records.map((record) => [record[id], record]));
    this.workspaces = keyed(snapshot.workspaces, "workspace_id");
    this.tabs = keyed(snapshot.tabs, "tab_id");
    this.panes = keyed(snapshot.panes, "pane_id");
    this.agents = keyed(snapshot.agents, "pane_id");
    this.#cursor = { after: snapshot.seq, journal_id: snapshot.journal_id };
  }

  #fold({ seq, data }) {
    if (!seq) return;
    this.#cursor.after = seq;
    const workspace = data.workspace ?? data.created_workspace;
    const tab = data.tab ?? data.created_tab;
    if (workspace) this.workspaces.set(workspace.workspace_id, workspace);
    if (tab) this.tabs.set(tab.tab_id, tab);
    switch (data.type) {
      case "workspace_renamed":
        Object.assign(this.workspaces.get(data.workspace_id), { label: data.label });
        break;
      case "tab_renamed":
        Object.assign(this.tabs.get(data.tab_id), { label: data.label, named: data.named });
        break;
      case "workspace_closed":
        this.workspaces.delete(data.workspace_id);
        break;
      case "tab_closed":
        this.tabs.delete(data.tab_id);
        break;
      case "pane_closed":
      case "pane_moved":
        this.panes.delete(data.previous_pane_id ?? data.pane_id);
        this.agents.delete(data.previous_pane_id ?? data.pane_id);
        break;
    }
    if (data.pane) this.#keep(data.pane, data.agent_info);
    if (data.previous_pane_id) this.#announce("moved", data);
    this.#announce("change");
  }

  #keep(pane, agent) {
    const before = this.panes.get(pane.pane_id)?.agent_status;
    this.panes.set(pane.pane_id, pane);
    if (agent) this.agents.set(pane.pane_id, agent);
    else this.agents.delete(pane.pane_id);
    if (before && before !== pane.agent_status) this.#announce("status", pane);
  }

  #announce(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
