"""The built-in bots' weights by name: where they lie in a bot's memory, and in a file."""

import json
import numbers
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.storage import read_json, stored_fields, write_atomically
from fastttr._board.names import suggestion
from fastttr._bots.expert.weights import LAYERS, as_floats, as_network, read_weights, write_weights
from fastttr._bots.planner.notes import WEIGHTS

FORMAT = 1
"""Of a file of the planner's weights."""
_LARGEST_NUMBER = 100
"""Far beyond any tuned value. Much larger ones would overflow the costs of a plan."""
_MAP = "map_"
_NUMBERS = {
    prefix + name: (group, name)
    for prefix, group in (("", "weights"), (_MAP, "map_weights"))
    for name in WEIGHTS.names or ()
}


@dataclass(frozen=True)
class Layers:
    """The expert's networks, in a memory of this record type."""

    kind: np.dtype[Any]

    def read(self, memory: Ints) -> dict[str, Any]:
        return as_floats(np.frombuffer(memory, self.kind, 1)["network"])

    def change(self, memory: Ints, changes: Mapping[str, Any]) -> None:
        _check_names(changes, LAYERS)
        self._write(memory, as_network(self.read(memory) | dict(changes)))

    def load(self, memory: Ints, path: Path) -> None:
        self._write(memory, read_weights(path))

    def save(self, memory: Ints, path: Path) -> None:
        write_weights(path, np.frombuffer(memory, self.kind, 1)["network"])

    def _write(self, memory: Ints, network: Any) -> None:
        np.frombuffer(memory, self.kind, 1)["network"] = network


@dataclass(frozen=True)
class Numbers:
    """The planner's two sets of numbers, in a memory of this record type."""

    kind: np.dtype[Any]
    copies: tuple[tuple[str, ...], ...] = ((),)
    """The fields that lead to each copy of the planner's notes."""

    def read(self, memory: Ints) -> dict[str, Any]:
        notes = self._notes(memory)[0]
        return {key: float(notes[group][name][0]) for key, (group, name) in _NUMBERS.items()}

    def change(self, memory: Ints, changes: Mapping[str, Any]) -> None:
        old, given = self.read(memory), _checked_numbers(changes)
        new = old | given
        for name in given.keys() & (WEIGHTS.names or ()):
            # Most boards use only the twin, so a change must reach it too. In an edited copy of
            # all the weights, the twin is there but was left alone.
            twin = _MAP + name
            if twin not in given or (given[name] != old[name] and given[twin] == old[twin]):
                new[twin] = given[name]
        self._write(memory, new)

    def load(self, memory: Ints, path: Path) -> None:
        stored = read_json(path)
        try:
            self._write(memory, _stored_numbers(stored))
        except FastTTRError as error:
            raise FastTTRError(f"{path}: {error}") from None

    def save(self, memory: Ints, path: Path) -> None:
        fields = {"format": FORMAT, "bot": "planner", "weights": self.read(memory)}
        write_atomically(path, json.dumps(fields, indent=2) + "\n")

    def _write(self, memory: Ints, weights: Mapping[str, float]) -> None:
        for notes in self._notes(memory):
            for key, (group, name) in _NUMBERS.items():
                notes[group][name] = weights[key]

    def _notes(self, memory: Ints) -> list[Any]:
        record: Any = np.frombuffer(memory, self.kind, 1)
        return [reduce(getitem, fields, record) for fields in self.copies]


def _stored_numbers(stored: Any) -> dict[str, float]:
    if not isinstance(stored, dict) or stored.get("bot") != "planner":
        raise FastTTRError("this is not a file of the planner's weights")
    weights = stored_fields(stored, "weights file", FORMAT, ["weights"])["weights"]
    if not isinstance(weights, dict):
        raise FastTTRError(f"weights must be numbers by name, not {quoted(weights)}")
    checked = _checked_numbers(weights)
    for name in _NUMBERS:
        if name not in checked:
            raise FastTTRError(f"the weight {quoted(name)} is missing")
    return checked


def _checked_numbers(weights: Mapping[str, Any]) -> dict[str, float]:
    _check_names(weights, _NUMBERS)
    for name, value in weights.items():
        is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
        if not is_number or not abs(value) <= _LARGEST_NUMBER:
            raise FastTTRError(
                f"the weight {quoted(name)} must be a number within ±{_LARGEST_NUMBER}, "
                f"not {quoted(value)}"
            )
    return {name: float(value) for name, value in weights.items()}


def _check_names(weights: Mapping[str, Any], known: Collection[str]) -> None:
    for name in weights:
        if name not in known:
            raise FastTTRError(f"unknown weight {quoted(name)}{suggestion(str(name), known)}")
