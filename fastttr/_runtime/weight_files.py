"""A network's weights: as floats by name, as integers to run it, and in a file."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.storage import write_atomically
from fastttr._runtime.networks import LARGEST_BIAS, LARGEST_WEIGHT, ONE, WEIGHT_BITS

FORMAT = 1
_MAX_FILE_BYTES = 1 << 22


@dataclass(frozen=True)
class Weights:
    """One kind of network. A network is an array of one record of its `layers`."""

    owner: str
    """Whose they are, as a file says."""
    layers: np.dtype[Any]
    inputs: Mapping[str, tuple[str, ...]]
    """The names of each part of its inputs. A file lists them, and is refused if they differ."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.layers.names or ()

    def as_floats(self, network: NDArray[Any]) -> dict[str, NDArray[np.float64]]:
        return {layer: network[layer][0] / _unit_and_limit(layer)[0] for layer in self.names}

    def as_network(self, weights: Mapping[str, Any]) -> NDArray[Any]:
        """Each weight is rounded to the nearest that the network can hold."""
        network = np.zeros(1, self.layers)
        for layer in self.names:
            (unit, limit), shape = _unit_and_limit(layer), self.layers[layer].shape
            try:
                values = np.rint(np.asarray(weights[layer], np.float64) * unit)
            except (OverflowError, TypeError, ValueError):
                raise FastTTRError(f"the weights {quoted(layer)} must be numbers") from None
            if values.shape != shape:
                raise FastTTRError(
                    f"the weights {quoted(layer)} must have the shape {shape}, not {values.shape}"
                )
            if not (np.abs(values) <= limit).all():
                most = f"±{limit / unit:.4g}"
                raise FastTTRError(f"the weights {quoted(layer)} must lie within {most}")
            network[layer][0] = values
        return network

    def write(self, path: Path, network: NDArray[Any]) -> None:
        layers = {layer: network[layer][0].tolist() for layer in self.names}
        head = {"format": FORMAT, "bot": self.owner, "checksum": _checksum(layers)}
        fields = head | {"inputs": dict(self.inputs)} | layers
        lines = (f'"{k}":{json.dumps(value, separators=(",", ":"))}' for k, value in fields.items())
        write_atomically(path, "{\n" + ",\n".join(lines) + "\n}\n")

    def read(self, path: Path) -> NDArray[Any]:
        try:
            with path.open("rb") as file:
                return self._checked(json.loads(file.read(_MAX_FILE_BYTES)))
        except OSError as error:
            raise FastTTRError(f"{path}: {error.strerror}") from None
        except FastTTRError as error:
            raise FastTTRError(f"{path}: {error}") from None
        except (OverflowError, RecursionError, TypeError, ValueError):
            raise FastTTRError(f"{path}: the weights file is damaged") from None

    def _checked(self, fields: Any) -> NDArray[Any]:
        if not isinstance(fields, dict) or fields.get("bot") != self.owner:
            raise FastTTRError(f"this is not a file of the {self.owner}'s weights")
        if fields.get("format") != FORMAT:
            found = quoted(fields.get("format"))
            raise FastTTRError(f"the weights' format is {found}, and this release reads {FORMAT}")
        if fields.get("inputs") != {part: list(names) for part, names in self.inputs.items()}:
            raise FastTTRError(
                f"these weights were trained on other inputs than this {self.owner} has"
            )
        for layer in self.names:
            if layer not in fields:
                raise FastTTRError(f"the weights {quoted(layer)} are missing")
        floats = {n: np.array(fields[n], np.float64) / _unit_and_limit(n)[0] for n in self.names}
        network = self.as_network(floats)
        if fields.get("checksum") != _checksum({n: network[n][0].tolist() for n in self.names}):
            raise FastTTRError("the weights file is damaged: its checksum does not match")
        return network


def _unit_and_limit(layer: str) -> tuple[int, int]:
    """The integer that stands for 1, and the largest that is allowed."""
    if layer.endswith("_bias"):
        return ONE, LARGEST_BIAS
    return 1 << WEIGHT_BITS, LARGEST_WEIGHT


def _checksum(layers: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(list(layers.values())).encode()).hexdigest()[:16]
