"""Modules that are run only when they are first used."""

import importlib.util
import sys
from types import ModuleType
from typing import Any


def lazily(name: str) -> ModuleType:
    """The module `name`, which is loaded when one of its attributes is asked for."""
    spec: Any = importlib.util.find_spec(name)
    spec.loader = importlib.util.LazyLoader(spec.loader)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
