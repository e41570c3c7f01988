"""An example plugin with a hook, an action and a popup.

herdr plugin link examples/plugin
herdr plugin action invoke example.activity.show
"""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

KEPT = 200
ACTIVITY = Path(os.environ["HERDR_PLUGIN_STATE_DIR"], "activity.json")


def entries():
    return json.loads(ACTIVITY.read_text()) if ACTIVITY.exists() else []


def record():
    """The hook. After a crash an event can come twice, so an entry is only added once."""
    event = json.loads(os.environ["HERDR_PLUGIN_EVENT_JSON"])
    context = json.loads(os.environ["HERDR_PLUGIN_CONTEXT_JSON"])
    entry = {
        "seq": event["seq"],
        "ts": event["ts"],
        "workspace": context.get("workspace_label", ""),
        "agent": event["data"].get("agent"),
        "status": event["data"]["agent_status"],
    }
    known = entries()
    if entry["agent"] and entry not in known:
        draft = ACTIVITY.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps([*known, entry][-KEPT:]))
        draft.replace(ACTIVITY)


def open_popup():
    """The action. A plugin talks to herdr through the same CLI as everyone else."""
    pane = ["--plugin", os.environ["HERDR_PLUGIN_ID"], "--entrypoint", "list"]
    sys.exit(subprocess.call([os.environ["HERDR_BIN_PATH"], "plugin", "pane", "open", *pane]))


def show():
    """The popup. It closes when this returns."""
    for entry in entries()[2 - shutil.get_terminal_size().lines :]:
        clock = time.strftime("%H:%M:%S", time.localtime(entry["ts"] / 1000))
        line = f"{clock}  {entry['status']:8} {entry['agent']} in {entry['workspace']}"
        print("".join(filter(str.isprintable, line)))
    input("\nEnter closes this. ")


if __name__ == "__main__":
    {"record": record, "open": open_popup, "show": show}[sys.argv[1]]()
