// Pi and its fork omp. Each emits only some of the events below.

// An agent that has ended a run may start another by itself: a queued message or a retry.
const SETTLE_MS = 250;
const RETRY_MS = 2500;

export default function (pi) {
  if (!IN_HERDR) return;

  let session; // Stays unset in print and RPC modes, which own no pane.
  let running = false;
  let dialogs = 0;
  let reported;
  let settling;

  function publish() {
    const state = dialogs > 0 ? "blocked" : running ? "working" : "idle";
    if (!session || state === reported) return;
    reported = state;
    send("pane.report_agent", { state, ...session });
  }

  function setRunning(value) {
    clearTimeout(settling);
    running = value;
    publish();
  }

  function countDialog(opened) {
    dialogs = Math.max(0, dialogs + (opened ? 1 : -1));
    publish();
  }

  function enter(context, reason) {
    const interactive = context.mode ? context.mode === "tui" : context.hasUI && process.stdout.isTTY;
    if (!interactive) return;
    const path = context.sessionManager.getSessionFile();
    session = path
      ? { agent_session_path: path }
      : { agent_session_id: context.sessionManager.getSessionId() };
    const start = ["new", "resume", "fork"].includes(reason) ? reason : "startup";
    send("pane.report_agent_session", { session_start_source: start, ...session });
    reported = undefined;
    dialogs = 0;
    setRunning(context.isIdle?.() === false); // A reload can come in the middle of a run.
  }

  pi.on("session_start", (event, context) => enter(context, event?.reason));
  pi.on("session_switch", (event, context) => enter(context, event?.reason ?? "resume"));
  pi.on("session_shutdown", () => clearTimeout(settling));
  pi.on("agent_start", () => setRunning(true));
  pi.on("agent_settled", (_, context) => setRunning(context?.isIdle?.() === false));
  pi.on("agent_end", (event) => {
    const answer = event?.messages?.findLast((message) => message.role === "assistant");
    clearTimeout(settling);
    settling = setTimeout(setRunning, answer?.stopReason === "error" ? RETRY_MS : SETTLE_MS, false);
    settling.unref();
  });
  pi.on("tool_approval_requested", () => countDialog(true));
  pi.on("tool_approval_resolved", () => countDialog(false));
  pi.on("tool_execution_start", (event) => void (event.toolName === "ask" && countDialog(true)));
  pi.on("tool_execution_end", (event) => void (event.toolName === "ask" && countDialog(false)));
  pi.events.on("herdr:blocked", (data) => countDialog(data?.active));
}
