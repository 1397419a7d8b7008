"""The expert's two small networks, in integers, so that every machine gets the same answers.

The policy scores each move of a position. The critic judges a position with all hands open, which
training and the search's re-deals can give it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._bots.expert.inputs import INPUTS, OUTLOOK_INPUTS
from fastttr._runtime.compiler import hot, inlined, inner, separate
from fastttr._runtime.records import Record, dtype_of, field

WIDE, NARROW = 64, 32
"""The units of the hidden layers."""
VALUE_BITS, WEIGHT_BITS = 8, 10
"""The binary places of a unit's value and of a weight. Biases and outputs have their sum."""
ONE = 1 << (VALUE_BITS + WEIGHT_BITS)
LARGEST_VALUE, LARGEST_WEIGHT = 4095, 4095
"""With these, no sum of a layer's products overflows 32 bits."""
LARGEST_BIAS = 1 << 28
VERDICTS = 3
RESULT, WIN, LEAD = range(VERDICTS)
"""What the critic foretells."""


class NetworkRecord(Record):
    # The policy. The position passes through a layer of its own, and then joins each move.
    position: Ints = field(np.int16, (WIDE, INPUTS))
    position_bias: Ints = field(np.int32, WIDE)
    context: Ints = field(np.int16, (WIDE, WIDE))
    context_bias: Ints = field(np.int32, WIDE)
    move: Ints = field(np.int16, (WIDE, INPUTS))
    hidden: Ints = field(np.int16, (NARROW, WIDE))
    hidden_bias: Ints = field(np.int32, NARROW)
    score: Ints = field(np.int16, (1, NARROW))
    direct: Ints = field(np.int16, (1, INPUTS))  # From a move straight to its score.
    # The critic.
    outlook: Ints = field(np.int16, (WIDE, OUTLOOK_INPUTS))
    outlook_bias: Ints = field(np.int32, WIDE)
    verdict: Ints = field(np.int16, (NARROW, WIDE))
    verdict_bias: Ints = field(np.int32, NARROW)
    value: Ints = field(np.int16, (VERDICTS, NARROW))
    value_bias: Ints = field(np.int32, VERDICTS)


NETWORK = dtype_of(NetworkRecord)


class UnitsRecord(Record):
    """Working memory."""

    context: Ints = field(np.int32, WIDE)
    wide: Ints = field(np.int16, WIDE)
    narrow: Ints = field(np.int16, NARROW)


UNITS = dtype_of(UnitsRecord)


@inner
def round_inputs(values: NDArray[Any], rounded: Ints) -> None:
    for i in range(len(values)):
        scaled = values[i] * np.float32(1 << VALUE_BITS)
        rounded[i] = np.int32(
            max(np.float32(-LARGEST_VALUE), min(np.float32(LARGEST_VALUE), scaled))
        )


@inlined
def _dot(weights: Ints, unit: int, values: Ints, size: int) -> int:
    """`size` is a constant, and the sum stays in 32 bits, so this becomes a few vector steps."""
    total = np.int32(0)
    for i in range(size):
        total = np.int32(total + np.int32(weights[unit, i]) * np.int32(values[i]))
    return int(total)


@inlined
def _fire(total: int) -> int:
    return max(0, min(total >> WEIGHT_BITS, LARGEST_VALUE))


@hot
@separate
@inner
def score_moves(
    network: NetworkRecord, position: Ints, moves: Ints, units: UnitsRecord, scores: Ints
) -> None:
    """A score for each row of `moves`. ONE more makes a move e times as likely in training."""
    for unit in range(WIDE):
        total = _dot(network.position, unit, position, INPUTS)
        units.wide[unit] = _fire(total + network.position_bias[unit])
    for unit in range(WIDE):
        total = _dot(network.context, unit, units.wide[:], WIDE)
        units.context[unit] = total + network.context_bias[unit]
    for row in range(len(moves)):
        move = moves[row]
        for unit in range(WIDE):
            units.wide[unit] = _fire(_dot(network.move, unit, move, INPUTS) + units.context[unit])
        for unit in range(NARROW):
            total = _dot(network.hidden, unit, units.wide[:], WIDE)
            units.narrow[unit] = _fire(total + network.hidden_bias[unit])
        learned = _dot(network.score, 0, units.narrow[:], NARROW)
        scores[row] = learned + _dot(network.direct, 0, move, INPUTS)


@hot
@separate
@inner
def judge(network: NetworkRecord, outlook: Ints, units: UnitsRecord, into: NDArray[Any]) -> None:
    """Fill in the VERDICTS."""
    for unit in range(WIDE):
        total = _dot(network.outlook, unit, outlook, OUTLOOK_INPUTS)
        units.wide[unit] = _fire(total + network.outlook_bias[unit])
    for unit in range(NARROW):
        total = _dot(network.verdict, unit, units.wide[:], WIDE)
        units.narrow[unit] = _fire(total + network.verdict_bias[unit])
    for unit in range(VERDICTS):
        total = _dot(network.value, unit, units.narrow[:], NARROW)
        into[unit] = (total + network.value_bias[unit]) / ONE
