// Tells the user of an agent that needs them or has finished, unless they are looking at it.

import { byId, setText } from "./dom.js";

const HEADLINES = { blocked: "needs you", done: "finished" };
// A state that passes sooner, or was only replayed after a reconnect, raises nothing.
const SETTLE_MS = 1000;

export function offerNotifications(session, isWatched) {
  if (!("Notification" in window && "serviceWorker" in navigator)) return;
  const button = byId("notify");
  const isOn = () => Notification.permission === "granted" && localStorage.notify === "on";
  const render = () => {
    button.hidden = false;
    button.disabled = Notification.permission === "denied";
    setText(button, `Notifications ${button.disabled ? "blocked" : isOn() ? "on" : "off"}`);
  };
  button.onclick = async () => {
    localStorage.notify = isOn() ? "off" : "on";
    await Notification.requestPermission();
    render();
  };
  render();

  // Phones show only the notifications of a service worker.
  navigator.serviceWorker.register("worker.js").catch(() => (button.hidden = true));
  navigator.serviceWorker.onmessage = ({ data }) => (location.hash = data);

  async function raise({ pane_id: id, agent_status: status }) {
    const pane = session.panes.get(id);
    if (pane?.agent_status !== status || !isOn() || isWatched(id)) return;
    const worker = await navigator.serviceWorker.ready;
    const options = { body: session.placeOf(pane), tag: id, renotify: true, data: `#pane=${id}` };
    await worker.showNotification(`${session.nameOf(pane)} ${HEADLINES[status]}`, options);
  }
  session.addEventListener("status", ({ detail: pane }) => {
    if (pane.agent_status in HEADLINES) setTimeout(raise, SETTLE_MS, pane);
  });
}
