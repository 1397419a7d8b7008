"""The expert's weights: as floats by name, as integers for play, and in a file."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.storage import write_atomically
from fastttr._bots.expert.inputs import MOVE_NAMES, POSITION_NAMES, STANDING_NAMES
from fastttr._bots.expert.network import (
    LARGEST_BIAS,
    LARGEST_WEIGHT,
    NETWORK,
    ONE,
    WEIGHT_BITS,
)

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
FORMAT = 1
LAYERS: tuple[str, ...] = NETWORK.names or ()
_INPUTS = {"position": POSITION_NAMES, "move": MOVE_NAMES, "standing": STANDING_NAMES}
_MAX_FILE_BYTES = 1 << 22


def _unit_and_limit(layer: str) -> tuple[int, int]:
    """The integer that stands for 1, and the largest that is allowed."""
    if layer.endswith("_bias"):
        return ONE, LARGEST_BIAS
    return 1 << WEIGHT_BITS, LARGEST_WEIGHT


def as_floats(network: NDArray[Any]) -> dict[str, NDArray[np.float64]]:
    """`network` is an array of one NETWORK."""
    return {layer: network[layer][0] / _unit_and_limit(layer)[0] for layer in LAYERS}


def as_network(weights: Mapping[str, Any]) -> NDArray[Any]:
    """An array of one NETWORK, with each weight rounded to the nearest that it can hold."""
    network = np.zeros(1, NETWORK)
    for layer in LAYERS:
        unit, limit = _unit_and_limit(layer)
        try:
            values = np.rint(np.asarray(weights[layer], np.float64) * unit)
        except (OverflowError, TypeError, ValueError):
            raise FastTTRError(f"the weights {quoted(layer)} must be numbers") from None
        if values.shape != NETWORK[layer].shape:
            raise FastTTRError(
                f"the weights {quoted(layer)} must have the shape {NETWORK[layer].shape}, "
                f"not {values.shape}"
            )
        if not (np.abs(values) <= limit).all():
            raise FastTTRError(f"the weights {quoted(layer)} must lie within ±{limit / unit:.4g}")
        network[layer][0] = values
    return network


def write_weights(path: Path, network: NDArray[Any]) -> None:
    inputs = {part: list(names) for part, names in _INPUTS.items()}
    fields = {"format": FORMAT, "bot": "expert", "checksum": _checksum(network), "inputs": inputs}
    fields |= {layer: network[layer][0].tolist() for layer in LAYERS}
    lines = (f'"{key}":{json.dumps(value, separators=(",", ":"))}' for key, value in fields.items())
    write_atomically(path, "{\n" + ",\n".join(lines) + "\n}\n")


def read_weights(path: Path = WEIGHTS_FILE) -> NDArray[Any]:
    try:
        with path.open("rb") as file:
            return _checked(json.loads(file.read(_MAX_FILE_BYTES)))
    except OSError as error:
        raise FastTTRError(f"{path}: {error.strerror}") from None
    except FastTTRError as error:
        raise FastTTRError(f"{path}: {error}") from None
    except (OverflowError, RecursionError, TypeError, ValueError):
        raise FastTTRError(f"{path}: the weights file is damaged") from None


def _checked(fields: Any) -> NDArray[Any]:
    if not isinstance(fields, dict) or fields.get("bot") != "expert":
        raise FastTTRError("this is not a file of the expert's weights")
    if fields.get("format") != FORMAT:
        found = quoted(fields.get("format"))
        raise FastTTRError(f"the weights' format is {found}, and this release reads {FORMAT}")
    if fields.get("inputs") != {part: list(names) for part, names in _INPUTS.items()}:
        raise FastTTRError("these weights were trained on other inputs than this expert has")
    for layer in LAYERS:
        if layer not in fields:
            raise FastTTRError(f"the weights {quoted(layer)} are missing")
    floats = {n: np.array(fields[n], np.float64) / _unit_and_limit(n)[0] for n in LAYERS}
    network = as_network(floats)
    if fields.get("checksum") != _checksum(network):
        raise FastTTRError("the weights file is damaged: its checksum does not match")
    return network


def _checksum(network: NDArray[Any]) -> str:
    numbers = json.dumps([network[layer][0].tolist() for layer in LAYERS])
    return hashlib.sha256(numbers.encode()).hexdigest()[:16]
