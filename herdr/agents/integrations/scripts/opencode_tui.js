// Says which session OpenCode's interface shows. It has no event for that, so the route is polled.

async function tui(api) {
  if (!IN_HERDR) return;
  let shown;

  function look() {
    const route = api.route.current;
    const id = route?.name === "session" ? route.params?.sessionID : undefined;
    const session = id && id !== shown && api.state.session.get(id);
    if (!session || session.parentID) return;
    shown = id;
    // Unsequenced, because the other plugin counts for the same source.
    send("pane.report_agent_session", { agent_session_id: id, session_start_source: "select" }, false);
  }

  const timer = setInterval(look, 100);
  api.lifecycle.onDispose(() => clearInterval(timer));
}

export default { id: "herdr.session", tui };
