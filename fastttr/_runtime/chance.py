"""Random streams. A stream is a uint64 array of one element, and is the same on every machine."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._runtime.compiler import inner, kernel

# The constants of SplitMix64, by Steele, Lea and Flood.
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIX = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MIX = np.uint64(0x94D049BB133111EB)
_HALF = np.uint64(32)


@inner
def _mix(bits: np.uint64) -> np.uint64:
    bits = (bits ^ bits >> np.uint64(30)) * _FIRST_MIX
    bits = (bits ^ bits >> np.uint64(27)) * _SECOND_MIX
    return bits ^ bits >> np.uint64(31)


@kernel
def branch(seed: np.uint64, number: int) -> np.uint64:
    """The seed of a numbered stream that is independent of the others from this seed."""
    return _mix(_mix(seed + _GOLDEN) + np.uint64(number + 1) * _GOLDEN)


@inner
def below(stream: Ints, count: int) -> int:
    """A number from 0 to count - 1, for a count below 2**32. The bias is under count / 2**32."""
    stream[0] += _GOLDEN
    return np.int64((_mix(stream[0]) >> _HALF) * np.uint64(count) >> _HALF)  # type: ignore[return-value]


@kernel
def shuffle(items: Ints, stream: Ints) -> None:
    for last in range(len(items) - 1, 0, -1):
        other = below(stream, last + 1)
        items[last], items[other] = items[other], items[last]
