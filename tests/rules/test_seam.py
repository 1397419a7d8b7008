"""What keeps a map's rule in one file."""

import re
import shutil
import sys

import pytest

from tests.helpers import ROOT, run, run_python

WORDS = ["passenger", r"dummy|\bcompan(y|ies)|_shares\b", r"\btoll|\bloans?\b", "technolog"]


@pytest.mark.parametrize("word", WORDS)
def test_a_rule_is_named_in_few_files(word):
    texts = {path: path.read_text("utf-8") for path in ROOT.glob("fastttr/**/*.py")}
    naming = [path.name for path, text in texts.items() if re.search(word, text, re.IGNORECASE)]
    assert 1 <= len(naming) <= 10, naming


@pytest.mark.slow
def test_a_board_loads_only_the_rules_that_it_uses():
    code = """
import fastttr as ttr
from fastttr._map_rules import MAP_RULES
from fastttr._rules import hooks
for board in ("usa", "netherlands"):
    ttr.simulate(ttr.load_board(board), ["random", "planner"], 2)
    used = [name for name, hook in vars(hooks).items() if getattr(hook, "overloads", None)]
    print([rule.name for rule in MAP_RULES if any(n.startswith(rule.name + "_") for n in used)])
"""
    assert run_python(code).splitlines() == ["[]", "['tolls', 'starting_points']"]


@pytest.mark.slow
def test_the_rule_of_the_contributors_page_works(tmp_path):
    """Its first block is the rule's file, and its second a program with assertions."""
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    rule, program = re.findall(r"^```py\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    for folder in ("fastttr", "boards"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pyc*"))
    (tmp_path / "fastttr" / "_map_rules" / "merchandise.py").write_text(rule, "utf-8")
    (tmp_path / "program.py").write_text(
        f"import os\nos.chdir({str(tmp_path)!r})\n{program}", "utf-8"
    )
    done = run(sys.executable, tmp_path / "program.py", FASTTTR_CACHE_DIR=str(tmp_path / "kernels"))
    assert done.returncode == 0, done.stderr
    assert "Merchandise" in done.stdout
