"""What test_widths.py shares with other tests."""

import re

from rich.cells import cell_len


def fitting(*results):
    text = "\n".join(map(str, results))
    assert max(map(cell_len, text.splitlines())) <= 80, text
    assert not re.search(r"[a-z]_[a-z]", text), text
    return text
