"""Started by the keeper, and again whenever it ends without being asked to."""

import gc
import sys

import trio

from herdr.journal.errors import JournalError
from herdr.server.startup import serve

# What imports made lives for ever, so the collector need never walk it.
gc.freeze()
try:
    trio.run(serve)
except JournalError as error:
    sys.exit(f"herdr: {error}")
