"""Which of the checkout's modules are compiled."""

from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGES = ("streams", "sinks", "processors", "online_models", "schemas")


def compiled_sources():
    """The source of each, with the file that it was compiled to."""
    suffix = EXTENSION_SUFFIXES[0]
    return {
        built.with_name(built.name.removesuffix(suffix) + ".py"): built
        for package in PACKAGES
        for built in sorted((ROOT / package).rglob(f"*{suffix}"))
    }


def outdated():
    return [
        str(source.relative_to(ROOT))
        for source, built in compiled_sources().items()
        if not source.exists() or source.stat().st_mtime > built.stat().st_mtime
    ]
