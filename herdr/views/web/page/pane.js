// One pane: its heading, its terminal, and the keys and text box that answer it.

import { byId, setText } from "./dom.js";
import { showStatus } from "./list.js";
import { Terminal } from "./terminal.js";

const NOT_KNOWN = "The connection broke. Check the terminal before sending that again.";
const NOTICES = {
  stale_answer: "Not sent: the screen had changed. Look again before you answer.",
  outcome_unknown: NOT_KNOWN,
  offline: NOT_KNOWN,
};

export class PaneView {
  #session;
  #terminal;
  #paneId = null;
  #drafts = new Map();
  #seenAtTouch = null;
  #sending = false;

  constructor(session) {
    this.#session = session;
    this.#terminal = new Terminal(session);
    // A dialog that appears under a finger already on its way has not been seen.
    byId("keys").onpointerdown = () => (this.#seenAtTouch = this.#terminal.seen);
    byId("keys").onclick = (event) => this.#press(event);
    byId("composer").onsubmit = (event) => {
      event.preventDefault();
      this.#submit();
    };
    byId("text").onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      byId("composer").requestSubmit();
    };
    byId("wrap").onclick = () => this.#wrap(byId("wrap").ariaPressed !== "true");
    this.#wrap(matchMedia("(max-width: 700px)").matches);
  }

  show(paneId) {
    if (paneId === this.#paneId) return;
    this.#drafts.set(this.#paneId, byId("text").value);
    this.#paneId = paneId;
    byId("text").value = this.#drafts.get(paneId) ?? "";
    this.#tell("");
    this.#terminal.show(paneId);
  }

  render() {
    const session = this.#session;
    const pane = session.panes.get(this.#paneId);
    byId("controls").hidden = session.info.read_only;
    byId("controls").disabled = !pane || Boolean(session.trouble);
    byId("pane-status").hidden = !pane;
    setText(byId("pane-name"), pane ? session.nameOf(pane) : "This pane has closed");
    setText(byId("pane-place"), pane ? session.placeOf(pane) : "");
    if (!pane) return;
    showStatus(byId("pane-status"), session, pane);
    byId("text").placeholder = this.#takesPrompts ? "Send a prompt" : "Type, then Enter";
  }

  get #takesPrompts() {
    const status = this.#session.agents.get(this.#paneId)?.agent_status;
    return ["idle", "done", "working"].includes(status);
  }

  #wrap(on) {
    byId("wrap").ariaPressed = String(on);
    byId("terminal").classList.toggle("wrapped", on);
  }

  #press({ target, detail: clicks }) {
    const { key, repeats } = target.dataset;
    if (!key || (clicks > 1 && repeats === undefined)) return;
    this.#answer({ keys: [key] }, clicks ? this.#seenAtTouch : this.#terminal.seen);
  }

  async #submit() {
    if (this.#sending) return;
    const [paneId, text] = [this.#paneId, byId("text").value];
    this.#sending = byId("send").disabled = true;
    const sent = await (this.#takesPrompts
      ? this.#send("agent.prompt", { target: paneId, text })
      : this.#answer({ text, keys: ["enter"] }, this.#terminal.seen));
    this.#sending = byId("send").disabled = false;
    if (!sent) return;
    this.#drafts.delete(paneId);
    if (paneId === this.#paneId && byId("text").value === text) byId("text").value = "";
  }

  #answer(input, seen) {
    return this.#send("pane.answer", { pane_id: this.#paneId, seen: seen ?? "", ...input });
  }

  async #send(method, params) {
    this.#tell("");
    this.#terminal.goLive();
    try {
      return await this.#session.call(method, params);
    } catch (refusal) {
      this.#tell(NOTICES[refusal.code] ?? refusal.message);
    }
  }

  #tell(text) {
    setText(byId("notice"), text);
    byId("notice").hidden = !text;
  }
}
