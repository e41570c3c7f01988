import importlib
import pkgutil

import herdr

# Hypothesis also draws from the constants in the modules that are loaded. Were some not loaded yet,
# a seed's examples would depend on which tests have run before.
for module in pkgutil.walk_packages(herdr.__path__, "herdr."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
