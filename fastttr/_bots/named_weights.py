"""The built-in bots' weights by name: where they lie in a bot's memory, and in a file."""

import json
import numbers
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, errors_in, quoted
from fastttr._base.storage import read_json, stored_fields, write_atomically
from fastttr._board.names import suggestion
from fastttr._bots.expert.network import MOVE_NAMES
from fastttr._bots.expert.network import WEIGHTS as EXPERT_WEIGHTS
from fastttr._bots.planner.notes import NOTES, PLANNERS_WEIGHTS, tuned_weights
from fastttr._runtime.networks import LARGEST_WEIGHT, WEIGHT_BITS
from fastttr._runtime.records import record_of

FORMAT = 1
"""Of a file of the planner's weights."""
_LARGEST_NUMBER = 100
"""Far beyond any tuned value. Much larger ones would overflow the costs of a plan."""
_MAP = "map_"
_NUMBERS = {
    **{name: ("weights", name) for name in tuned_weights()},
    **{_MAP + name: ("map_weights", name) for name in PLANNERS_WEIGHTS},
}
"""Where each lies in the planner's notes."""
_DIRECT = "direct"
"""The expert's layer that leads from a move straight to its score. Each weight in it has a name."""
_LARGEST_DIRECT = LARGEST_WEIGHT / (1 << WEIGHT_BITS)


@dataclass(frozen=True)
class ExpertWeights:
    """The networks, in a memory of this record type: the expert's or the search's."""

    kind: np.dtype[Any]

    def read(self, memory: Ints) -> dict[str, Any]:
        layers = EXPERT_WEIGHTS.as_floats(self._network(memory))
        direct = layers.pop(_DIRECT)[0].tolist()
        return dict(zip(MOVE_NAMES, direct, strict=False)) | layers

    def change(self, memory: Ints, changes: Mapping[str, Any]) -> None:
        _check_names(changes, self.read(memory))
        layers = EXPERT_WEIGHTS.as_floats(self._network(memory))
        for name, value in changes.items():
            if name in MOVE_NAMES:
                layers[_DIRECT][0, MOVE_NAMES.index(name)] = _number(name, value, _LARGEST_DIRECT)
            else:
                layers[name] = value
        self._network(memory)[:] = EXPERT_WEIGHTS.as_network(layers)

    def load(self, memory: Ints, path: Path) -> None:
        self._network(memory)[:] = EXPERT_WEIGHTS.read(path)

    def save(self, memory: Ints, path: Path) -> None:
        EXPERT_WEIGHTS.write(path, self._network(memory))

    def _network(self, memory: Ints) -> Any:
        return np.frombuffer(memory, self.kind, 1)["network"]


class PlannerWeights:
    """The two sets of numbers in the planner's notes."""

    def read(self, memory: Ints) -> dict[str, Any]:
        notes = record_of(memory, NOTES)
        return {key: float(notes[group][name]) for key, (group, name) in _NUMBERS.items()}

    def change(self, memory: Ints, changes: Mapping[str, Any]) -> None:
        given, notes = _checked_numbers(changes), record_of(memory, NOTES)
        # Most boards use only the second set, so a change must reach that too.
        twins = {_MAP + name: value for name, value in given.items() if not name.startswith(_MAP)}
        for key, value in (twins | given).items():
            group, name = _NUMBERS[key]
            notes[group][name] = value

    def load(self, memory: Ints, path: Path) -> None:
        stored = read_json(path)
        with errors_in(path):
            self.change(memory, _stored_numbers(stored))

    def save(self, memory: Ints, path: Path) -> None:
        fields = {"format": FORMAT, "bot": "planner", "weights": self.read(memory)}
        write_atomically(path, json.dumps(fields, indent=2) + "\n")


NamedWeights: TypeAlias = ExpertWeights | PlannerWeights
"""Their `change` and `load` write to the memory that they are given."""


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
    return {name: _number(name, value, _LARGEST_NUMBER) for name, value in weights.items()}


def _number(name: str, value: Any, limit: float) -> float:
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not is_number or not abs(value) <= limit:
        raise FastTTRError(
            f"the weight {quoted(name)} must be a number within ±{limit:.4g}, not {quoted(value)}"
        )
    return float(value)


def _check_names(weights: Mapping[str, Any], known: Collection[str]) -> None:
    for name in weights:
        if name not in known:
            raise FastTTRError(f"unknown weight {quoted(name)}{suggestion(str(name), known)}")
