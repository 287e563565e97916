"""This checkout and release 0.1.0, for running their commands side by side.

The release is cloned into the cache at its first use, and compiled in an environment that has its
own locked dependencies. That takes a few minutes. `python -m benchmarks.releases` does only that.
"""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import click

from benchmarks.logs import CACHE
from scripts.deployment import ROOT, WorkerProcess

BASELINE, BASELINE_COMMIT = "0.1.0", "d16a0af"
IMPORTED = ("schemas.event_parser", "processors.engine", "playpulse", "streams", "sinks")
"""The first of these is compiled, if anything is."""


class Release(NamedTuple):
    name: str
    root: Path
    python: Path

    def start(self, *arguments: object, **options: Any) -> subprocess.Popen:
        """Start `playpulse` with these arguments. Python looks in the current folder first."""
        line = [self.python, "-m", "playpulse", *map(str, arguments)]
        return subprocess.Popen(line, cwd=self.root, env=environment(), **options)

    def run(self, *arguments: object) -> str:
        """The command's output."""
        process = self.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        output, errors = process.communicate()
        if process.returncode:
            raise click.ClickException(f"{self.name} failed in {arguments[0]}:\n{errors}")
        return output

    def is_compiled(self) -> bool:
        """Raises if its Python imports the code of another checkout."""
        program = f"import {', '.join(IMPORTED)}\n"
        program += "\n".join(f"print({module}.__file__)" for module in IMPORTED)
        files = subprocess.check_output(
            [self.python, "-c", program], cwd=self.root, env=environment(), text=True
        ).splitlines()
        for file in files:
            if not Path(file).resolve().is_relative_to(self.root.resolve()):
                raise click.ClickException(f"{self.name} imports {file}, outside {self.root}")
        return not files[0].endswith(".py")


CHECKOUT = Release("This checkout", ROOT, Path(sys.executable))


class ReleaseWorker(WorkerProcess):
    def __init__(self, release: Release, arguments: list[str], fault: str, log: Path) -> None:
        self._release = release
        super().__init__(arguments, fault, log)

    def _start(self, arguments: list[str], fault: str, log: Path) -> subprocess.Popen:
        with log.open("w") as output:
            return self._release.start(*arguments, stderr=output)


def environment() -> dict[str, str]:
    """The caller's, without their settings, and without a path to another checkout's code."""
    left_out = ("PLAYPULSE_", "PYTHONPATH")
    return {name: value for name, value in os.environ.items() if not name.startswith(left_out)}


def clone(commit: str, folder: Path) -> None:
    git = ["git", "-c", "advice.detachedHead=false"]
    subprocess.run([*git, "clone", "--quiet", "--no-checkout", ROOT, folder], check=True)
    subprocess.run([*git, "checkout", "--quiet", commit], cwd=folder, check=True)


def install(folder: Path, *arguments: object) -> None:
    """Run `pip install` in this folder's `.venv`, which is made if it is missing."""
    options = {"cwd": folder, "env": environment(), "check": True}
    if not (folder / ".venv").exists():
        subprocess.run([sys.executable, "-m", "venv", ".venv"], **options)
    subprocess.run([python_in(folder), "-m", "pip", "install", "--quiet", *arguments], **options)


def python_in(folder: Path) -> Path:
    return folder / ".venv" / "bin" / "python"


@cache
def baseline() -> Release:
    folder = CACHE / f"release-{BASELINE}"
    release = Release(BASELINE, folder, python_in(folder))
    if not (installed := folder / ".venv" / "installed").exists():
        click.echo(f"Building release {BASELINE} in {folder}", err=True)
        shutil.rmtree(folder, ignore_errors=True)
        clone(BASELINE_COMMIT, folder)
        install(folder, "--requirement", "requirements.lock")
        install(folder, "--no-deps", "--editable", ".")
        installed.touch()
    if not release.is_compiled():
        raise click.ClickException(f"{folder} is not compiled: install a C compiler and delete it")
    return release


def contenders(alone: bool) -> list[Release]:
    """This checkout, and then the baseline unless it is to run alone."""
    name = CHECKOUT.name if CHECKOUT.is_compiled() else f"{CHECKOUT.name}, uncompiled"
    return [CHECKOUT._replace(name=name), *([] if alone else [baseline()])]


alone_option = click.option("--alone", is_flag=True, help="Measure only this checkout.")

if __name__ == "__main__":
    click.echo(baseline().root)
