"""The examples in the README and the docs must run, and their links must lead somewhere."""

import doctest
import re
import shlex
import textwrap

import pytest

from fastttr._cli.main import main
from tests.helpers import ROOT

BLOCK = re.compile(r"^( *)```(python|console)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ fastttr\b(.*)", re.MULTILINE)
SHELL_OPERATOR = {"|", ">", ">>", "<", "&&"}
FENCED = re.compile(r"^( *)```.*?^\1```", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^#+ (.+)", re.MULTILINE)
RELATIVE_LINK = re.compile(r"\]\((?!\w+:)([^)]+)\)")
MANUAL = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    """(line number, language, text) for each block that has something to run."""
    text = page.read_text("utf-8")
    return [
        (text.count("\n", 0, match.start(3)), match[2], code)
        for match in BLOCK.finditer(text)
        for code in [textwrap.dedent(match[3])]
        if match[2] == "python" or COMMAND.search(code)
    ]


PAGES = [page for page in MANUAL if examples(page)]


def run_python(code, namespace, page, line):
    if not code.lstrip().startswith(">>>"):
        exec(compile("\n" * line + code, page, "exec"), namespace)
        return
    test = doctest.DocTestParser().get_doctest(code, {}, page.name, str(page), line)
    test.globs = namespace
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    report = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=flags)
    assert not runner.run(test, out=report.append, clear_globs=False).failed, "".join(report)


def run_commands(code):
    """Run each fastttr command, up to any pipe or redirection."""
    for line in COMMAND.findall(code.replace("\\\n", " ")):
        words = shlex.split(line, comments=True)
        end = next((i for i, word in enumerate(words) if word in SHELL_OPERATOR), None)
        try:
            status = main(words[:end])
        except SystemExit as stop:
            status = stop.code
        assert status == 0, f"fastttr{line}"


def test_examples_are_found():
    assert ROOT / "docs" / "commands.md" in PAGES


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for line, language, code in examples(page):
        if language == "python":
            run_python(code, namespace, page, line)
        else:
            run_commands(code)


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def anchors(page):
    """The anchor of each heading, as GitHub spells it."""
    headings = HEADING.findall(prose(page))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def broken_links(page):
    broken = []
    for link in RELATIVE_LINK.findall(prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        # An anchor that two headings share may lead to the wrong one.
        if not target.exists() or (anchor and anchors(target).count(anchor) != 1):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_links_resolve(page):
    assert broken_links(page) == []


def test_broken_links_are_found(tmp_path):
    page = tmp_path / "a.md"
    page.write_text(
        "# A bot's `view`\n## Twice\n## Twice\n```sh\n# comment\n```\n"
        "[good](#a-bots-view) [good](a.md#a-bots-view) [elsewhere](https://example.org/b.md)\n"
        "[bad](b.md) ![bad](b.svg) [bad](a.md#absent) [bad](#comment) [bad](#twice)\n"
    )
    assert broken_links(page) == ["b.md", "b.svg", "a.md#absent", "#comment", "#twice"]
