"""The result tables, a module for each topic. A new module is found without being listed."""

import importlib
import pkgutil

from schemas.table import TABLES, Table


def all_tables() -> list[Table]:
    importlib.import_module("schemas.event")
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return sorted(TABLES.values(), key=lambda table: table.name)
