import { connect } from "node:net";

const { HERDR_ENV, HERDR_PANE_ID, HERDR_SOCKET_PATH } = process.env;
const IN_HERDR = HERDR_ENV === "1" && Boolean(HERDR_PANE_ID && HERDR_SOCKET_PATH);

let seq = 0;
let outbox = Promise.resolve();

// Resolves to whether herdr answered. Never rejects: a report must not fail the agent.
function deliver(line) {
  return new Promise((resolve) => {
    const socket = connect(HERDR_SOCKET_PATH, () => socket.write(line));
    const timer = setTimeout(() => socket.destroy(), 1000);
    socket.on("error", () => {});
    socket.on("data", () => {
      resolve(true);
      socket.destroy();
    });
    socket.on("close", () => {
      clearTimeout(timer);
      resolve(false);
    });
  });
}

// Reports leave one at a time, in order. One repeat rides out a restart of herdr's server.
function send(method, details, sequenced = true) {
  seq = Math.max(seq + 1, Date.now() * 1000);
  const params = { pane_id: HERDR_PANE_ID, source: SOURCE, agent: AGENT, ...details };
  if (sequenced) params.seq = seq;
  const line = JSON.stringify({ id: `${SOURCE}:${seq}`, method, params }) + "\n";
  outbox = outbox.then(async () => (await deliver(line)) || deliver(line)).catch(() => {});
}
