"""Small neural networks that run in integers, so that every machine gets the same answers."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._runtime.compiler import hot, inlined, inner, separate
from fastttr._runtime.records import Record, field

WIDE, NARROW = 64, 32
"""The units of the hidden layers."""
VALUE_BITS, WEIGHT_BITS = 8, 10
"""The binary places of a unit's value and of a weight. Biases and outputs have their sum."""
ONE = 1 << (VALUE_BITS + WEIGHT_BITS)
LARGEST_VALUE, LARGEST_WEIGHT = 4095, 4095
"""With these, no sum of a layer's products overflows 32 bits."""
LARGEST_BIAS = 1 << 28


class InputsRecord(Record):
    """A float of about 1 for each name. They are also the first of `values`."""

    values: NDArray[np.float32]
    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> float: ...
        def __setattr__(self, name: str, value: float) -> None: ...


def inputs_type(names: tuple[str, ...], room: int, kind: Any = np.float32) -> np.dtype[Any]:
    assert len(names) <= room
    size = np.dtype(kind).itemsize
    return np.dtype(
        {
            "names": ["values", *names],
            "formats": [(kind, (room,)), *[kind] * len(names)],
            "offsets": [0, *range(0, size * len(names), size)],
            "aligned": True,
        }
    )


class NetworkRecord(Record):
    """The layers of `scoring_layers`, and any others."""

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Ints: ...


def scoring_layers(inputs: int, outputs: int) -> dict[str, Any]:
    """The position passes through a layer of its own, and then joins each of its moves."""
    return {
        "position": field(np.int16, (WIDE, inputs)),
        "position_bias": field(np.int32, WIDE),
        "context": field(np.int16, (WIDE, WIDE)),
        "context_bias": field(np.int32, WIDE),
        "move": field(np.int16, (WIDE, inputs)),
        "hidden": field(np.int16, (NARROW, WIDE)),
        "hidden_bias": field(np.int32, NARROW),
        "score": field(np.int16, (outputs, NARROW)),
        "direct": field(np.int16, (outputs, inputs)),  # From a move straight to its scores.
    }


SCORING_COLUMNS = {"position": ("position",), "move": ("move",), "direct": ("move",)}
"""The layers that take inputs, and which."""


class UnitsRecord(Record):
    """Working memory."""

    context: Ints = field(np.int32, WIDE)
    wide: Ints = field(np.int16, WIDE)
    narrow: Ints = field(np.int16, NARROW)


@inner
def round_inputs(values: NDArray[Any], rounded: Ints) -> None:
    for i in range(len(values)):
        scaled = values[i] * np.float32(1 << VALUE_BITS)
        rounded[i] = np.int32(
            max(np.float32(-LARGEST_VALUE), min(np.float32(LARGEST_VALUE), scaled))
        )


@inlined
def dot(weights: Ints, unit: int, values: Ints, size: int) -> int:
    """`size` is a constant, and the sum stays in 32 bits, so this becomes a few vector steps."""
    total = np.int32(0)
    for i in range(size):
        total = np.int32(total + np.int32(weights[unit, i]) * np.int32(values[i]))
    return int(total)


@inlined
def fire(total: int) -> int:
    return max(0, min(total >> WEIGHT_BITS, LARGEST_VALUE))


@hot
@separate
@inner
def score_moves(
    network: NetworkRecord, position: Ints, moves: Ints, units: UnitsRecord, scores: Ints
) -> None:
    """Fill `scores` with the outputs for each row of `moves` in turn, in units of 1 / ONE."""
    outputs, inputs = network.direct.shape
    for unit in range(WIDE):
        total = dot(network.position, unit, position, inputs)
        units.wide[unit] = fire(total + network.position_bias[unit])
    for unit in range(WIDE):
        total = dot(network.context, unit, units.wide[:], WIDE)
        units.context[unit] = total + network.context_bias[unit]
    for row in range(len(moves)):
        move = moves[row]
        for unit in range(WIDE):
            units.wide[unit] = fire(dot(network.move, unit, move, inputs) + units.context[unit])
        for unit in range(NARROW):
            total = dot(network.hidden, unit, units.wide[:], WIDE)
            units.narrow[unit] = fire(total + network.hidden_bias[unit])
        for unit in range(outputs):
            learned = dot(network.score, unit, units.narrow[:], NARROW)
            scores[row * outputs + unit] = learned + dot(network.direct, unit, move, inputs)
