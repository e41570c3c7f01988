"""The keeper of a session that `launch.ensure_running` starts in the background."""

import os
import sys

from herdr.host.paths import SessionPaths
from herdr.keeper.main import run_keeper

if __name__ == "__main__":
    name, directory, socket, client_socket = sys.argv[1:]
    if os.fork():
        os._exit(0)
    sys.exit(
        run_keeper(SessionPaths(name or None, directory, socket, client_socket), detached=True)
    )
