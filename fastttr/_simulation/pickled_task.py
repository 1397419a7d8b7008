"""A task on its way to other processes."""

import functools
import pickle
import threading
import uuid
from collections.abc import Callable
from typing import Any

from numba.core.serialize import dumps

from fastttr._base.errors import FastTTRError, quoted

_TASKS_KEPT = 64


class PickledTask:
    """Calls a task. It is pickled once for a whole run, and loaded once by each worker thread.

    Otherwise every chunk would pickle the board, then check it and compile its arrays again.
    """

    def __init__(self, task: Callable[..., Any]) -> None:
        self._task: Callable[..., Any] | None = task
        self._pickled = b""
        self._run = uuid.uuid4().hex

    def __call__(self, *args: Any) -> Any:
        task = self._task or _loaded(self._run, self._pickled, threading.get_ident())
        return task(*args)

    def __getstate__(self) -> dict[str, Any]:
        if not self._pickled:
            self._pickled = dumps(self._task)  # type: ignore[no-untyped-call]
        return vars(self) | {"_task": None}

    def __dask_tokenize__(self) -> str:
        """Dask merges tasks that look alike, and one run's cancelling would then reach another."""
        return self._run


@functools.lru_cache(maxsize=_TASKS_KEPT)
def _loaded(run: str, pickled: bytes, thread: int) -> Any:
    """Each run and thread gets its own copy, since a Python bot may be an object with state."""
    try:
        return pickle.loads(pickled)
    except (ImportError, AttributeError) as error:
        raise FastTTRError(
            f"a worker cannot load the bots: {quoted(str(error), 200)}; "
            "it needs their modules, and the same version of fastttr"
        ) from error
