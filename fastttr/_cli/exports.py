"""Every game of a simulation as CSV or JSON, written a block at a time."""

import json
from collections.abc import Iterator
from typing import Any

import fastttr as ttr

_JSON_FORMAT = 1
_BLOCK = 1024
_BY_SEAT = {
    "scores": "score",
    "places": "place",
    "tickets_held": "tickets_held",
    "tickets_completed": "tickets_completed",
    "longest_paths": "longest_path",
}
"""Each array of a Simulation, and its column in CSV."""
_BY_GAME = ("turns", "steps")


def csv_lines(result: "ttr.Simulation") -> Iterator[str]:
    """The table of `Simulation.columns`."""
    from fastttr._files.save import csv_cell

    names = [csv_cell(name) for name in result.bots]
    yield ",".join(("game", "seat", "bot", *_BY_SEAT.values(), *_BY_GAME)) + "\n"
    for game, *by_seat, turns, steps in _games(result):
        for seat, row in enumerate(zip(names, *by_seat, strict=True)):
            yield f"{game},{seat},{','.join(map(str, row))},{turns},{steps}\n"


def json_lines(result: "ttr.Simulation") -> Iterator[str]:
    """One object, whose `games` has a line for each."""
    head = json.dumps({"format": _JSON_FORMAT, "summary": result.summary().to_dict()})
    yield head.removesuffix("}") + ', "games": [\n'
    keys = ("game", *_BY_SEAT, *_BY_GAME)
    for number, row in enumerate(_games(result), 1):
        ending = ",\n" if number < result.games else "\n"
        yield json.dumps(dict(zip(keys, row, strict=True))) + ending
    yield "]}\n"


def _games(result: "ttr.Simulation") -> Iterator[tuple[Any, ...]]:
    arrays = [getattr(result, name) for name in (*_BY_SEAT, *_BY_GAME)]
    for start in range(0, result.games, _BLOCK):
        stop = min(start + _BLOCK, result.games)
        yield from zip(range(start, stop), *(a[start:stop].tolist() for a in arrays), strict=True)
