"""The course's own tasks, a module for each exercise. Importing one registers its tasks."""

import pkgutil
from importlib import import_module

for _module in pkgutil.iter_modules(__path__):
    import_module(f".{_module.name}", __name__)
