import ast
import doctest
import importlib
import os

import pytest

from processors import engine
from tests.compiled import ROOT, compiled_sources


def docstrings(source):
    kinds = (ast.Module, ast.ClassDef, ast.FunctionDef)
    nodes = [node for node in ast.walk(ast.parse(source.read_text())) if isinstance(node, kinds)]
    return [text for node in nodes if ">>>" in (text := ast.get_docstring(node) or "")]


@pytest.mark.parametrize(
    "source", [source for source in compiled_sources() if docstrings(source)], ids=lambda s: s.stem
)
def test_the_examples_that_compiling_drops_from_docstrings(source):
    name = ".".join(source.relative_to(ROOT).with_suffix("").parts)
    names, runner = vars(importlib.import_module(name)), doctest.DocTestRunner()
    for text in docstrings(source):
        runner.run(doctest.DocTestParser().get_doctest(text, dict(names), name, str(source), 0))
    assert runner.failures == 0 < runner.tries


@pytest.mark.skipif(not os.environ.get("CI"), reason="elsewhere the engine may run uncompiled")
def test_ci_tests_the_compiled_engine():
    assert not engine.__file__.endswith(".py")
