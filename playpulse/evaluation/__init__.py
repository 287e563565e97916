"""Each model beside its baselines. A module here with a `report(store)` is found by itself."""

import importlib
import pkgutil
from typing import Any

import msgspec

from sinks.store import Store


class Section(msgspec.Struct):
    """One table of a report."""

    name: str
    """Its key in the JSON, such as `churn` or `churn_by_level`."""
    title: str
    rows: list[dict[str, Any]]
    """All with the same keys. Undefined is None, never NaN."""
    note: str = ""
    """How to read it or, if it has no rows, what is missing."""


def evaluate_models(store: Store) -> list[Section]:
    modules = (
        importlib.import_module(f"{__name__}.{m.name}") for m in pkgutil.iter_modules(__path__)
    )
    return [section for m in modules if hasattr(m, "report") for section in m.report(store)]
