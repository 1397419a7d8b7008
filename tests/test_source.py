"""Slips in the source that the linters let through."""

import ast
from collections import Counter

from tests.helpers import ROOT


def test_no_module_sets_a_name_twice():
    """The second value would win in silence, even in the code that stands above it."""
    twice = []
    for path in ROOT.glob("fastttr/**/*.py"):
        body = ast.parse(path.read_text("utf-8")).body
        names = Counter(
            node.id
            for statement in body
            if isinstance(statement, ast.Assign | ast.AnnAssign)
            for target in getattr(statement, "targets", None) or [statement.target]
            for node in ast.walk(target)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        )
        twice += [(path.name, name) for name, count in names.items() if count > 1]
    assert twice == []
