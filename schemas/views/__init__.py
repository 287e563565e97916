"""Reports that anyone can query: one SELECT a file, under a comment that gives its meaning."""

import re
from graphlib import TopologicalSorter
from importlib.resources import files
from typing import NamedTuple


class View(NamedTuple):
    name: str
    meaning: str
    select: str


def all_views() -> list[View]:
    """Each after the views that it reads."""
    views = {}
    for file in sorted(files(__name__).iterdir(), key=lambda file: file.name):
        if file.name.endswith(".sql"):
            name, text = file.name.removesuffix(".sql"), file.read_text(encoding="utf-8")
            views[name] = View(name, text.partition("\n")[0].lstrip("- "), text.rstrip("; \n"))
    reads = {
        name: [
            source
            for source in re.findall(r"(?:FROM|JOIN)\s+(\w+)", view.select)
            if source in views
        ]
        for name, view in views.items()
    }
    return [views[name] for name in TopologicalSorter(reads).static_order()]
