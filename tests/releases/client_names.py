"""Reads what the Python client promises, from the package itself."""

import inspect
import sys
from importlib import import_module
from pathlib import Path
from typing import is_typeddict
from unittest.mock import patch

FOLDER = Path(__file__).resolve().parents[2] / "client"


def classes():
    """It is a package of its own, which need not be installed."""
    with patch.object(sys, "path", [str(FOLDER), *sys.path]):
        package = import_module("samekind_client")
    return {f"samekind_client:{name}": getattr(package, name) for name in package.__all__}


def calls():
    """The parameters of each. Only a `Client` makes a `Project`."""
    found = {}
    for name, kind in classes().items():
        for attribute, method in vars(kind).items():
            is_public = attribute[0] != "_" or (kind.__name__, attribute) == ("Client", "__init__")
            if is_public and inspect.isfunction(method):
                _self, *parameters = inspect.signature(method).parameters.values()
                found[f"{name}.{attribute}"] = parameters
    return found


def promises():
    found = {name: set(_of_class(kind)) for name, kind in classes().items()}
    return found | {name: set(_of_call(parameters)) for name, parameters in calls().items()}


def _of_class(kind):
    if is_typeddict(kind):
        yield from kind.__annotations__
        yield from (f"{key} always" for key in kind.__required_keys__)
    elif issubclass(kind, Exception):
        yield from (f"caught as {base.__name__}" for base in kind.__mro__)


def _of_call(parameters):
    for place, each in enumerate(parameters):
        yield "any keyword" if each.kind == each.VAR_KEYWORD else each.name
        if each.kind == each.POSITIONAL_OR_KEYWORD:
            yield f"{each.name} at {place}"
