// Finds the token, follows the session and shows the view that the address names.

import { byId, duration, setText } from "./dom.js";
import { List } from "./list.js";
import { offerNotifications } from "./notifications.js";
import { PaneView } from "./pane.js";
import { Session } from "./session.js";
import { Timeline } from "./timeline.js";

const address = () => new URLSearchParams(location.hash.slice(1));

function takeTokenFromAddress() {
  const token = address().get("token");
  if (token === null) return false;
  localStorage.token = token;
  history.replaceState(null, "", location.pathname);
  return true;
}

function lock(reason) {
  byId("app").remove();
  byId("stale").hidden = true;
  byId("locked").hidden = false;
  document.title = "herdr";
  setText(byId("locked-reason"), reason);
  byId("locked").onsubmit = (event) => {
    event.preventDefault();
    localStorage.token = byId("link").value.split("#token=").pop().trim();
    location.reload();
  };
}

class App {
  #session = new Session();
  #list = new List(this.#session);
  #pane = new PaneView(this.#session);
  #timeline = new Timeline(this.#session);
  #paneId = null;
  #frame = null;

  async run(token) {
    const running = new AbortController();
    const listen = (target, type, act) => target.addEventListener(type, act, { signal: running.signal });
    const ticker = setInterval(() => this.#changed(), 1000);
    listen(this.#session, "change", () => this.#changed());
    listen(this.#session, "moved", ({ detail }) => {
      if (detail.previous_pane_id === this.#paneId) location.replace(`#pane=${detail.pane.pane_id}`);
    });
    listen(window, "hashchange", () => this.#route());
    listen(window, "keydown", (event) => this.#shortcut(event));
    offerNotifications(this.#session, (id) => id === this.#paneId && document.hasFocus());
    byId("forget").onclick = () => {
      localStorage.removeItem("token");
      location.reload();
    };
    await this.#session.run(token);
    running.abort();
    clearInterval(ticker);
    cancelAnimationFrame(this.#frame);
    this.#pane.show(null);
    this.#timeline.show(false);
  }

  #changed() {
    const session = this.#session;
    const waiting = [...session.agents.values()].filter((agent) => agent.agent_status === "blocked");
    document.title = `${waiting.length ? `(${waiting.length}) ` : ""}herdr`;
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = null;
      this.#render();
    });
  }

  #render() {
    const { staleness: trouble, heardAt, info } = this.#session;
    const age = heardAt ? `Out of date by ${duration(Date.now() - heardAt)}` : "Not connected";
    byId("stale").hidden = !trouble;
    setText(byId("stale"), trouble ? `${age}: ${trouble}. Trying again…` : "");
    document.body.classList.toggle("stale", Boolean(trouble));
    if (!heardAt) return;
    setText(byId("place"), [info.hostname, info.session].filter(Boolean).join(" · "));
    byId("read-only").hidden = !info.read_only;
    this.#list.render(this.#paneId);
    this.#pane.render();
    if (byId("app").hidden) {
      byId("app").hidden = false;
      this.#route();
    }
  }

  #route() {
    const left = this.#paneId;
    this.#paneId = address().get("pane");
    const view = this.#paneId ? "pane" : address().has("timeline") ? "timeline" : "list";
    document.body.dataset.view = view;
    this.#pane.show(this.#paneId);
    this.#timeline.show(view === "timeline");
    this.#render();
    if (view === "pane") byId("pane-name").focus();
    else if (view === "list") this.#list.focus(left);
  }

  #shortcut(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const isTyping = event.target === byId("text");
    if (event.key === "Escape") location.hash = "";
    else if (event.key === "t" && !isTyping) location.hash = "timeline";
    else if (event.key === "i" && !isTyping && this.#paneId) byId("text").focus();
    else return;
    event.preventDefault();
  }
}

takeTokenFromAddress();
addEventListener("hashchange", () => takeTokenFromAddress() && location.reload());
if (localStorage.token) {
  await new App().run(localStorage.token);
  lock("This link is wrong or has been revoked. Open the one that herdr web prints.");
} else {
  lock("Open the link that herdr web prints, or scan its QR code.");
}
