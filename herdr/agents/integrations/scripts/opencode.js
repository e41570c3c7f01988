// OpenCode and its fork Kilo.

const ASKED = ["permission.asked", "question.asked"];
const ANSWERED = ["permission.replied", "question.replied", "question.rejected"];

export const HerdrAgentState = async () => {
  if (!IN_HERDR) return {};

  const parents = new Map(); // Sub-agents' sessions, which never own the pane.
  const dialogs = new Set();
  let current;
  let reported;

  function rootOf(id) {
    return parents.has(id) ? rootOf(parents.get(id)) : id;
  }

  function enter(id) {
    if (!id || id === current) return;
    current = id;
    reported = undefined;
    dialogs.clear();
    // In OpenCode it is the TUI plugin that says which session the pane shows.
    const start = AGENT === "kilo" ? { session_start_source: "startup" } : {};
    send("pane.report_agent_session", { agent_session_id: id, ...start });
  }

  function publish(id, wanted) {
    enter(rootOf(id));
    if (wanted === "idle") dialogs.clear();
    const state = dialogs.size > 0 ? "blocked" : wanted;
    if (!current || state === reported) return;
    reported = state;
    send("pane.report_agent", { state, agent_session_id: current });
  }

  function stateAfter(type, { status, error }) {
    if (type === "session.status") return (status?.type ?? status) === "idle" ? "idle" : "working";
    if (type === "session.error") return error?.name === "MessageAbortedError" ? "idle" : "blocked";
    return { "session.idle": "idle", "session.compacted": "working" }[type];
  }

  async function work({ sessionID }) {
    if (!parents.has(sessionID)) publish(sessionID, "working");
  }

  async function event({ event: { type, properties = {} } }) {
    const { info } = properties;
    const id = properties.sessionID ?? info?.id;
    if (type === "session.created" || type === "session.updated") {
      if (info?.parentID) parents.set(info.id, info.parentID);
      // An update, such as a new title, can be about a session that was left a while ago.
      else if (type === "session.created" || !current) enter(id);
    } else if (ASKED.includes(type)) {
      enter(rootOf(id));
      dialogs.add(properties.id);
      publish(id, "blocked");
    } else if (ANSWERED.includes(type)) {
      if (!dialogs.delete(properties.requestID)) dialogs.clear();
      publish(id, "working");
    } else if (!parents.has(id)) {
      const state = stateAfter(type, properties);
      if (state) publish(id, state);
    }
  }

  return { "chat.message": work, "tool.execute.before": work, "tool.execute.after": work, event };
};
