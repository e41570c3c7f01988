"""Finding declarations, so that no list of modules has to be kept by hand."""

import importlib
import pkgutil


def import_all(package: str) -> None:
    """Import each module of `package`, which registers whatever it declares."""
    for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
        importlib.import_module(f"{package}.{module.name}")
