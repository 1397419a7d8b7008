"""Doing without what rests on Numba's private parts, if a release of Numba changes them."""

import contextlib
import warnings
from collections.abc import Iterator

import numba

from fastttr._base.errors import FastTTRWarning

NO_CACHE = "kernels are not cached, so every process compiles them"
NO_PIPELINE = "kernels take longer to compile, and may run slower"

losses: dict[str, str] = {}
"""What this process does without, and the warning that it gave."""
unsaved: dict[str, str] = {}
"""The kernels that this process compiled but could not save, with the reasons."""


@contextlib.contextmanager
def or_plain_numba(loss: str) -> Iterator[None]:
    """Leave the block if it fails in any way. Each loss gives one warning."""
    try:
        yield
    except Exception as error:
        if loss not in losses:
            reason = f"{type(error).__name__}: {error}".partition("\n")[0]
            losses[loss] = (
                f"Numba {numba.__version__} is not as fastttr expects ({reason}). Answers are the "
                f"same, but {loss}. Update fastttr, or install an earlier Numba."
            )
            warnings.warn(losses[loss], FastTTRWarning, stacklevel=1)
