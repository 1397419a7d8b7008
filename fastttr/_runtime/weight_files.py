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
    """The names of each part of its inputs. A file lists those that it was trained on."""
    columns: Mapping[str, tuple[str, ...]]
    """For each layer that takes inputs, their parts in order. The first may have room to spare."""
    optional: tuple[str, ...] = ()
    """The layers that are newer than some files. There they have no weight."""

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
        for layer in self.names:
            if layer not in fields and layer not in self.optional:
                raise FastTTRError(f"the weights {quoted(layer)} are missing")
        stored = {layer: fields[layer] for layer in self.names if layer in fields}
        inputs = fields.get("inputs")
        if not isinstance(inputs, dict) or not all(
            isinstance(inputs.get(part), list) and set(inputs[part]) <= set(names)
            for part, names in self.inputs.items()
        ):
            raise FastTTRError(
                f"these weights were trained on other inputs than this {self.owner} has"
            )
        floats = {layer: np.zeros(self.layers[layer].shape) for layer in self.optional}
        floats |= {n: np.array(stored[n], np.float64) / _unit_and_limit(n)[0] for n in stored}
        for layer in self.columns if inputs != {p: [*n] for p, n in self.inputs.items()} else ():
            floats[layer] = self._widened(layer, floats[layer], inputs)
        network = self.as_network(floats)
        if fields.get("checksum") != _checksum(stored):
            raise FastTTRError("the weights file is damaged: its checksum does not match")
        return network

    def _widened(self, layer: str, old: NDArray[Any], inputs: Mapping[str, Any]) -> NDArray[Any]:
        """An input that is newer than the file gets no weight."""
        new, parts = np.zeros(self.layers[layer].shape), self.columns[layer]
        places = []
        for names, width in ((inputs, old.shape[-1]), (self.inputs, len(new[0]))):
            sizes = [len(names[part]) for part in parts]
            places.append([0, *(width - sum(sizes[i:]) for i in range(1, len(parts)))])
        for part, was, start in zip(parts, *places, strict=True):
            columns = [start + self.inputs[part].index(name) for name in inputs[part]]
            new[:, columns] = old[..., was : was + len(columns)]
        return new


def _unit_and_limit(layer: str) -> tuple[int, int]:
    """The integer that stands for 1, and the largest that is allowed."""
    if layer.endswith("_bias"):
        return ONE, LARGEST_BIAS
    return 1 << WEIGHT_BITS, LARGEST_WEIGHT


def _checksum(layers: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(list(layers.values())).encode()).hexdigest()[:16]
