// A pane's live screen and its history. The next frame is asked for only when this one is drawn,
// so a flood or a slow link skips frames and never queues them.

import { byId, element, setChildren, sleep } from "./dom.js";
import { drawRow } from "./rows.js";

const FRAME_MS = 33;
const RETRY_MS = 250;
const NEAR_PIXELS = 8;

export class Terminal {
  seen = null;
  #session;
  #paneId = null;
  #watch = new AbortController();
  #view = byId("terminal");
  #cursor = element("span", "cursor");
  #drawn = [];
  #screen = null;
  #top = 0;
  #loading = false;
  #scrollTop = 0;

  constructor(session) {
    this.#session = session;
    byId("earlier").onclick = () => this.#showEarlier(this.#view.clientHeight / 2);
    byId("live").onclick = () => this.goLive();
    this.#view.onscroll = () => this.#scrolled();
    new ResizeObserver(() => this.#paused || this.#toBottom()).observe(this.#view);
  }

  show(paneId) {
    this.#watch.abort();
    this.#paneId = paneId;
    this.#drawn = [];
    this.seen = this.#screen = null;
    byId("screen").replaceChildren();
    byId("earlier").hidden = true;
    this.goLive();
  }

  goLive() {
    byId("history").replaceChildren();
    byId("live").hidden = true;
    this.#toBottom();
    if (this.#paneId && this.#paused) this.#follow((this.#watch = new AbortController()).signal);
  }

  get #paused() {
    return this.#watch.signal.aborted;
  }

  get #atBottom() {
    const { scrollHeight, scrollTop, clientHeight } = this.#view;
    return scrollHeight - scrollTop - clientHeight < NEAR_PIXELS;
  }

  #toBottom() {
    this.#scrollTo(this.#view.scrollHeight);
  }

  #scrollTo(top) {
    this.#view.scrollTop = top;
    this.#scrollTop = this.#view.scrollTop;
  }

  async #follow(signal) {
    for (let after = null; !signal.aborted; ) {
      const known = this.#drawn.map(({ digest }) => digest);
      const params = { pane_id: this.#paneId, after, known };
      const reply = await this.#session.call("pane.screen", params, signal).catch((refusal) => refusal);
      if (signal.aborted || reply.code === "pane_not_found") return;
      const screen = reply.rows && reply;
      if (screen) this.#draw(screen);
      after = screen?.version;
      // A hidden tab gets no animation frames, and so asks for nothing.
      await Promise.all([sleep(screen ? FRAME_MS : RETRY_MS), new Promise(requestAnimationFrame)]);
    }
  }

  #draw(screen) {
    const following = this.#atBottom;
    this.#cursor.remove();
    const before = new Map(this.#drawn.toReversed().map(({ digest, node }) => [digest, node]));
    const used = new Set();
    this.#drawn = screen.rows.map(({ digest, runs }) => {
      const node = before.get(digest) ?? drawRow(runs, screen.looks);
      const isRepeat = used.has(node);
      used.add(node);
      return { digest, node: isRepeat ? node.cloneNode(true) : node };
    });
    const nodes = this.#drawn.map(({ node }) => node);
    const [col, row] = screen.cursor ?? [0, -1];
    const last = nodes.findLastIndex((node) => !node.classList.contains("blank"));
    setChildren(byId("screen"), nodes.slice(0, Math.max(last, row) + 1));
    this.#cursor.style.left = `${col}ch`;
    nodes[row]?.append(this.#cursor);
    this.#view.style.setProperty("--cols", screen.cols);
    this.#screen = screen;
    this.seen = screen.seen;
    this.#top = screen.top;
    byId("earlier").hidden = screen.top <= screen.oldest;
    if (following) this.#toBottom();
  }

  #scrolled() {
    const moved = this.#view.scrollTop - this.#scrollTop;
    this.#scrollTop = this.#view.scrollTop;
    if (moved > 0 && this.#paused && this.#atBottom) this.goLive();
    else if (moved < 0 && !this.#atBottom && this.#scrollTop < NEAR_PIXELS) this.#showEarlier(0);
  }

  // The screen holds still meanwhile, or rows would go missing between it and the history.
  async #showEarlier(reveal) {
    if (this.#loading || byId("earlier").hidden) return;
    this.#watch.abort();
    byId("live").hidden = false;
    const watch = this.#watch;
    const params = { pane_id: this.#paneId, top: Math.max(0, this.#top - this.#screen.rows.length) };
    this.#loading = true;
    const page = await this.#session.call("pane.screen", params).catch(() => null);
    this.#loading = false;
    if (!page || watch !== this.#watch || !this.#paneId) return;
    const rows = page.rows.slice(0, Math.max(0, this.#top - page.top));
    const fromBottom = this.#view.scrollHeight - this.#view.scrollTop;
    byId("history").prepend(...rows.map(({ runs }) => drawRow(runs, page.looks)));
    byId("earlier").hidden = page.top <= page.oldest;
    this.#top = page.top;
    this.#scrollTo(this.#view.scrollHeight - fromBottom - reveal);
  }
}
