"""Every public function and class has a docstring with an example, and the examples run."""

import doctest
import inspect

import numpy as np
import pytest

import fastttr as ttr
from tests.helpers import ROOT

MODULES = (ttr, ttr.crew, ttr.jit, ttr.rl, ttr.types)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in MODULES
    for name in module.__all__
    if callable(getattr(module, name))
}


def members(value):
    """The public methods and properties that we wrote for a class."""
    ours = [base for base in getattr(value, "__mro__", ()) if base.__module__.startswith("fastttr")]
    return {
        name: getattr(value, name)
        for base in ours
        for name, member in vars(base).items()
        if name[0] != "_" and (inspect.isroutine(member) or isinstance(member, property))
    }


def run_examples(name, text):
    names = {"ttr": ttr, "np": np, "jit": ttr.jit}
    test = doctest.DocTestParser().get_doctest(text, names, name, None, 0)
    report = []
    outcome = doctest.DocTestRunner(verbose=False, optionflags=FLAGS).run(test, out=report.append)
    assert not outcome.failed, "".join(report)


@pytest.mark.parametrize("name", PUBLIC)
def test_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = inspect.cleandoc(PUBLIC[name].__doc__ or "")
    assert "Examples\n--------\n>>> " in text
    run_examples(name, text)
    for word, member in members(PUBLIC[name]).items():
        assert inspect.getdoc(member), f"{name}.{word} has no docstring"
        run_examples(f"{name}.{word}", inspect.getdoc(member))


@pytest.mark.parametrize("name", [name for name in PUBLIC if not inspect.isclass(PUBLIC[name])])
def test_help_shows_a_short_signature(name):
    function = getattr(PUBLIC[name], "py_func", PUBLIC[name])
    assert "numpy._typing" not in str(inspect.signature(function))
    assert len(str(inspect.signature(function))) < 500


def test_the_reference_has_every_name():
    page = (ROOT / "docs" / "reference.md").read_text("utf-8")
    assert [name for name in ttr.__all__ if f"`{name}`" not in page] == []
