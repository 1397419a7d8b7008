"""What test_reading.py shares with other tests."""

import contextlib

import pytest

import fastttr as ttr

ROUTES = [
    ("El Paso", "Santa Fé", 2, "gray"),
    ("Santa Fé", "Denver", 3, "red"),
    ("Denver", "St. Louis", 4, "black"),
    ("Denver", "St. Louis", 4, "pink"),
]
PLAIN = "El Paso,Santa Fé,2,gray\nSanta Fé,Denver,3,red\nDenver,St. Louis,4,black\nDenver,St. Louis,4,pink\n"  # noqa: E501
HEADER = "from,to,length,color\n"


def rows(board):
    return [(r.city_a, r.city_b, r.length, r.color) for r in board.routes]


def each(pattern, routes=ROUTES):
    return "".join(pattern.format(*route, i=i) + "\n" for i, route in enumerate(routes))


def warns(message):
    return pytest.warns(ttr.FastTTRWarning, match=message) if message else contextlib.nullcontext()


JUNK = [
    b"",
    b",",
    b";",
    b":",
    b'"',
    b"\n",
    b" ",
    b"0",
    b"-",
    b".",
    b"\xff",
    b"#",
    b"[",
    b"}",
    b"1e+99",
]


def damaged(data, rng):
    data = bytearray(data if isinstance(data, bytes) else data.encode())
    for _ in range(rng.randint(1, 5)):
        at = rng.randrange(len(data) + 1)
        piece = rng.choice([*JUNK, data[rng.randrange(len(data) + 1) :][:20]])
        data[at : at + rng.choice([0, 0, 1, 3, 15, 500])] = piece
    return bytes(data)
