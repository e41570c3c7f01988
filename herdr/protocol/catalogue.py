"""Every method, by name. Whoever calls only a few imports their topics alone, which is quicker."""

from herdr.protocol.registry import DECLARED
from herdr.topics import import_all

import_all("herdr.protocol.methods")

METHODS = DECLARED
