"""Compiles the engine with mypyc. The same source runs uncompiled, more slowly."""

import os
import shutil
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# Not a module that declares a msgspec Struct or a Numba kernel: mypyc drops what those read.
COMPILED = [
    "processors/**/[!_]*.py",
    "online_models/contest.py",
    "online_models/floats.py",
    "online_models/marcel.py",
    "online_models/losses.py",
    "online_models/group_best.py",
    "online_models/group_fits.py",
    "online_models/group_inputs.py",
    "online_models/group_records.py",
    "sinks/native.py",
    "streams/partition/digests.py",
    "streams/partition/pieces.py",
    "schemas/event_parser.py",
    "schemas/time.py",
]
# River and Numba count as untyped, so that the build needn't install them.
TYPING = ["--config-file=", "--ignore-missing-imports", "--follow-imports=silent"]
# A fused multiply-add would round differently from the interpreter.
C_FLAGS = ["-ffp-contract=off", "-fvisibility=hidden", "-fno-plt"]


def can_compile() -> bool:
    compiler = os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc"
    headers = Path(sysconfig.get_path("include"), "Python.h")
    return shutil.which(compiler.split()[0]) is not None and headers.exists()


def extensions() -> list[Extension]:
    # An uncompiled install needs no mypy.
    from mypyc.build import mypycify

    sources = sorted(str(path) for pattern in COMPILED for path in Path().glob(pattern))
    built = mypycify(
        [*TYPING, *sources], opt_level="2", debug_level="0", multi_file=True, group_name="playpulse"
    )
    for extension in built:
        extension.extra_compile_args = [*extension.extra_compile_args, *C_FLAGS]
    return built


class OnAllCores(build_ext):
    """Setuptools would compile the engine's files one after another."""

    def build_extensions(self) -> None:
        compile_in_turn = self.compiler.compile

        def compile_at_once(sources: list[str], **options: object) -> list[str]:
            objects = pool.map(lambda source: compile_in_turn([source], **options), sources)
            return [path for paths in objects for path in paths]

        self.compiler.compile, self.parallel = compile_at_once, True
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            super().build_extensions()


setup(ext_modules=extensions() if can_compile() else [], cmdclass={"build_ext": OnAllCores})
