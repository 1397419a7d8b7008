"""What test_crew.py shares with other tests."""

import json

import pytest
from hypothesis import strategies as st

from fastttr import FastTTRError
from tests.helpers import ROOT

STORED = [json.loads(line) for line in (ROOT / "tests/data/crew.jsonl").read_text().splitlines()]
HANDS = ["B9 P1", "B1 P5", "B2 P3"]
LINE = ["B9 B1 B2", "P1 P5 P3"]  # Player 0 takes the blue cards, then player 1 the pink.


def refused(text):
    return pytest.raises(FastTTRError, match=text)


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "B1", "x"]),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(["card", "player", "token", "cards"]), inner)
    ),
    max_leaves=6,
)
