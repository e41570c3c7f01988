// One WebSocket to /ws: calls matched to their replies by id, and one subscription's events.

const BAD_TOKEN = 1008;
// No request this long is accepted, and a much longer one would cost the connection.
const MAX_REQUEST = 1024 * 1024;

export class Refusal extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

export class Connection {
  #socket;
  #opened;
  #end;
  #failure = null;
  #calls = 0;
  #waiting = new Map();
  #onEvent = () => {};

  // `ended` resolves with the Refusal that says why.
  constructor(token) {
    const url = new URL("ws", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    this.ended = new Promise((resolve) => (this.#end = resolve));
    this.#socket = new WebSocket(url);
    this.#opened = new Promise((resolve) => {
      this.#socket.onopen = () => resolve(this.#socket.send(JSON.stringify({ token })));
    });
    this.#socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    this.#socket.onclose = ({ code }) =>
      this.close(new Refusal(code === BAD_TOKEN ? "bad_token" : "offline", "the connection was lost"));
  }

  // An aborted `signal` ends the call on the server too.
  call(method, params = {}, signal = null) {
    if (this.#failure) return Promise.reject(this.#failure);
    const id = String(++this.#calls);
    const line = JSON.stringify({ id, method, params });
    if (line.length > MAX_REQUEST) return Promise.reject(new Refusal("too_large", "Not sent: it is over 1 MiB."));
    const cancel = () => this.call("web.cancel", { id }).catch(() => {});
    signal?.addEventListener("abort", cancel);
    this.#opened.then(() => this.#failure || this.#socket.send(line));
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject })).finally(() =>
      signal?.removeEventListener("abort", cancel),
    );
  }

  subscribe(params, onEvent) {
    this.#onEvent = onEvent;
    return this.call("events.subscribe", { subscriptions: [{ type: "*" }], ...params });
  }

  close(failure) {
    if (this.#failure) return;
    this.#failure = failure;
    this.#socket.close();
    for (const { reject } of this.#waiting.values()) reject(failure);
    this.#end(failure);
  }

  #receive(message) {
    if (message.event) return this.#onEvent(message);
    const waiting = this.#waiting.get(message.id);
    const refusal = message.error && new Refusal(message.error.code, message.error.message);
    this.#waiting.delete(message.id);
    if (!waiting) this.close(refusal); // a second reply: the subscription has failed
    else if (refusal) waiting.reject(refusal);
    else waiting.resolve(message.result);
  }
}
