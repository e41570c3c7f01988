"""Every method, by name. Whoever calls only a few imports their topics alone, which is quicker."""

import importlib
import pkgutil

from herdr.protocol import methods
from herdr.protocol.registry import DECLARED

for _topic in pkgutil.iter_modules(methods.__path__):
    importlib.import_module(f"{methods.__name__}.{_topic.name}")

METHODS = DECLARED
