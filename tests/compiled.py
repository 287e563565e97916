"""Which of the checkout's modules are compiled."""

from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGES = ("streams", "sinks", "processors", "online_models", "schemas")


def compiled_sources():
    suffix = EXTENSION_SUFFIXES[0]
    return [
        stub.with_name(stub.name.removesuffix(suffix) + ".py")
        for package in PACKAGES
        for stub in sorted((ROOT / package).rglob(f"*{suffix}"))
    ]


def outdated():
    built = max((library.stat().st_mtime for library in ROOT.glob("*__mypyc*")), default=0)
    return [
        str(source.relative_to(ROOT))
        for source in compiled_sources()
        if not source.exists() or source.stat().st_mtime > built
    ]
