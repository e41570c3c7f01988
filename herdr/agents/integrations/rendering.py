"""Turning the sources in scripts/ into the self-contained files that an agent loads."""

import re
import shlex
import sys
from importlib import resources

from herdr.agents.integrations.targets import Target

_VERSION = re.compile(r"HERDR_INTEGRATION_VERSION=(\d{1,9})")

# The Python that runs herdr comes first, so the hook needs no python3 on the agent's PATH.
_HOOK = """\
{reply}[ "${{HERDR_ENV:-}}" = 1 ] && [ -n "${{HERDR_PANE_ID:-}}" ] && [ -n "${{HERDR_SOCKET_PATH:-}}" ] || exit 0
python={python}
[ -x "$python" ] || python=$(command -v python3) || {{
  echo "herdr: no Python for this hook; run 'herdr integration install {name}'" >&2
  exit 0
}}
"$python" -I -S - {source} {agent} "$@" 3<&0 >/dev/null <<'PYTHON'
{program}PYTHON
exit 0
"""  # noqa: E501


def render(target: Target, script: str) -> str:
    """The contents of one of the target's files."""
    source, agent = f"herdr:{target.api_name}", target.agent or target.name
    if script.endswith(".js"):
        names = f'const SOURCE = "{source}";\nconst AGENT = "{agent}";\n'
        return (
            f"{_header(target, '//')}// @ts-nocheck\n{names}{_read('reporter.js')}\n{_read(script)}"
        )
    if script != "hook":
        return _header(target, "#") + _read(script)
    body = _HOOK.format(
        reply="echo '{}'\n" if agent == "agy" else "",  # It fails a hook that prints no object.
        python=shlex.quote(sys.executable),
        name=target.name,
        source=source,
        agent=agent,
        program=_read("hook.py"),
    )
    return f"#!/bin/sh\n{_header(target, '#')}{body}"


def version_of(contents: str) -> int | None:
    """The version in an installed file's header."""
    marker = _VERSION.search(contents)
    return int(marker[1]) if marker else None


def _header(target: Target, comment: str) -> str:
    lines = (
        f"Written by `herdr integration install {target.name}`, which overwrites any changes.",
        f"HERDR_INTEGRATION_ID={target.api_name}",
        f"HERDR_INTEGRATION_VERSION={target.version}",
    )
    return "".join(f"{comment} {line}\n" for line in lines)


def _read(script: str) -> str:
    return resources.files(__package__).joinpath("scripts", script).read_text("utf-8")
