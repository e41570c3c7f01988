"""Starting the process of a pane."""

import mmap
import os
from collections.abc import Mapping

from herdr import __version__
from herdr.actors.keeper_link import Held, SpawnFailed
from herdr.actors.runtime import Runtime
from herdr.host import shells
from herdr.host.paths import bin_path
from herdr.model import Pane
from herdr.model.deciding import NewPane
from herdr.terminal.tape import Tape

# These describe the terminal, or the agent, that the server was started from.
OUTER_VARIABLES = frozenset(
    [
        "COLUMNS",
        "LINES",
        "OLDPWD",
        "STY",
        "TERMCAP",
        "TERM_SESSION_ID",
        "TMUX",
        "TMUX_PANE",
        "VTE_VERSION",
        "WINDOW",
        "LC_TERMINAL",
        "LC_TERMINAL_VERSION",
        "WT_SESSION",
        "WT_PROFILE_ID",
        "CLAUDECODE",
        "CLAUDE_CODE_ENTRYPOINT",
        "CLAUDE_CODE_SESSION_ID",
        "CLAUDE_CODE_SSE_PORT",
        "CODEX_THREAD_ID",
        "HERDR_AGENT",
        "HERDR_PANE_ID",
        "HERDR_TAB_ID",
        "HERDR_WORKSPACE_ID",
        "HERDR_STARTUP_CWD",
    ]
)
OUTER_PREFIXES = (
    "HERDR_PLUGIN_",
    "ALACRITTY_",
    "GHOSTTY_",
    "ITERM_",
    "KITTY_",
    "KONSOLE_",
    "WEZTERM_",
    "ZELLIJ",
)


def session_environment(runtime: Runtime, extra: Mapping[str, str]) -> dict[str, str]:
    """For any process that the session starts."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name not in OUTER_VARIABLES and not name.startswith(OUTER_PREFIXES)
    }
    return {
        **inherited,
        **extra,
        "HERDR_ENV": "1",
        "HERDR_SOCKET_PATH": runtime.paths.socket,
        "HERDR_BIN_PATH": bin_path(),
    }


def _terminal_environment(new: NewPane, pane: Pane | None) -> dict[str, str]:
    place = pane and {
        "HERDR_WORKSPACE_ID": pane.workspace,
        "HERDR_TAB_ID": pane.tab,
        "HERDR_PANE_ID": pane.id,
    }
    return {
        "PWD": new.cwd,
        "TERM": "xterm-256color",
        "COLORTERM": "truecolor",
        "TERM_PROGRAM": "herdr",
        "TERM_PROGRAM_VERSION": __version__,
        # The terminal reflows the prompt itself.
        "fish_handle_reflow": "0",
        **new.env,
        **(place or {}),
    }


async def spawn(runtime: Runtime, new: NewPane, pane: Pane | None, size: tuple[int, int]) -> Held:
    """Start a process with a blank tape. `pane` is None for a popup. Raises SpawnFailed."""
    settings, history_limit = (
        runtime.config.terminal,
        runtime.config.advanced.scrollback_limit_bytes,
    )
    cols, rows = max(size[0], 2), max(size[1], 1)
    held = await runtime.keeper.spawn(
        new.terminal,
        argv=new.argv or [shells.default_shell(settings.default_shell)],
        login=new.argv is None and shells.wants_login(settings.shell_mode),
        cwd=new.cwd,
        env=session_environment(runtime, _terminal_environment(new, pane)),
        cols=cols,
        rows=rows,
        tape_size=Tape.size_for(history_limit),
        is_command=new.argv is not None,
    )
    try:
        with mmap.mmap(held.tape_fd, 0) as buffer:
            Tape.create(buffer, cols, rows, history_limit).close()
    except OSError as error:
        runtime.keeper.release(new.terminal)
        raise SpawnFailed(f"cannot map the pane's tape: {error.strerror}") from error
    return held
