"""Prints which Pythons and platforms have a wheel for every dependency. It needs uv.

The README's statement comes from this. It reads the index, and installs nothing.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

LOCK = Path(__file__).resolve().parent.parent / "requirements.lock"
PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
MACOS = (11, 12, 13, 14, 15, 26)
# Each system's releases, the oldest first, as uv's platform and the version of macOS.
SYSTEMS = {
    f"Linux {machine}": {
        f"glibc 2.{minor}": (f"{machine}-manylinux_2_{minor}", "") for minor in (17, 28, 34, 39)
    }
    for machine in ("x86_64", "aarch64")
} | {
    f"macOS {machine}": {f"macOS {n}": (f"{machine}-apple-darwin", f"{n}.0") for n in MACOS}
    for machine in ("aarch64", "x86_64")
}
SYSTEMS["Alpine x86_64"] = {"musl 1.2": ("x86_64-unknown-linux-musl", "")}
SYSTEMS["Windows x86_64"] = {"Windows": ("x86_64-pc-windows-msvc", "")}


def first_without_wheel(python: str, platform: str, macos: str) -> str | None:
    command = ["uv", "pip", "compile", str(LOCK), "--no-deps", "--only-binary=:all:"]
    command += [f"--python-version={python}", f"--python-platform={platform}"]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": macos, "UV_PYTHON_DOWNLOADS": "never"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode == 0:
        return None
    if not (found := re.search(r"Because\s+(\S+)\s+has\s+no\s+(usable\s+)?wheels", done.stderr)):
        sys.exit(done.stderr)
    return found[1]


def verdict(python: str, releases: dict[str, tuple[str, str]]) -> str:
    for release, target in releases.items():
        if (lacking := first_without_wheel(python, *target)) is None:
            return f"yes, from {release}"
    return f"no: {lacking} has no wheel"


if __name__ == "__main__":
    for system, releases in SYSTEMS.items():
        for python in PYTHONS:
            print(f"{system:15} Python {python}  {verdict(python, releases)}", flush=True)
