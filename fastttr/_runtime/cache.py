"""The disk cache of compiled kernels, in place of Numba's own.

Numba's refuses a folder that it cannot write, depends on where the package lies, and keeps an index
that processes can garble by saving at once. Here each entry is one file, named by what it holds.
It starts with a checksum, because LLVM would crash on damaged machine code.
"""

import contextlib
import functools
import hashlib
import pickle
import re
import sys
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from numba.core.sigutils import normalize_signature

from fastttr._runtime.fallback import NO_CACHE, or_plain_numba, unsaved

_SOURCE_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (fastttr[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_IN_EVERY_KEY = tuple(f"fastttr._runtime.{name}" for name in ("addresses", "cache", "pipeline"))
"""They shape every entry, but are imported inside functions, where `_IMPORT` does not look."""
_CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelCache(NullCache):
    """One kernel's entries. What is missing or damaged is compiled, and a failed save is noted."""

    def __init__(self, function: Callable[..., Any], root: Path) -> None:
        self._module, self._name = function.__module__, function.__name__
        self._folder = root / _fingerprint(self._module)

    @property
    def cache_path(self) -> str:
        return str(self._folder)

    @or_plain_numba(NO_CACHE)
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        try:
            entry = self._path(sig, target_context).read_bytes()
        except OSError:
            return None
        checksum, payload = entry[:_CHECKSUM_BYTES], entry[_CHECKSUM_BYTES:]
        if checksum != hashlib.sha256(payload).digest():
            return None
        return CompileResult._rebuild(target_context, *pickle.loads(payload))  # type: ignore[no-untyped-call]

    @or_plain_numba(NO_CACHE)
    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals or not _read_module(self._module)[0]:
            unsaved[self._name] = "it holds an address, or its source is missing"
            return
        path = self._path(sig, cres.target_context)
        payload = dumps(cres._reduce())  # type: ignore[no-untyped-call]
        draft = path.with_suffix(f".{uuid.uuid4().hex[:16]}")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(hashlib.sha256(payload).digest() + payload)
            draft.replace(path)
        except OSError as error:
            unsaved[self._name] = error.strerror or str(error)
        finally:
            with contextlib.suppress(OSError):
                draft.unlink()

    def _path(self, sig: Any, target_context: Any) -> Path:
        arguments, _ = normalize_signature(sig)  # type: ignore[no-untyped-call]
        key = (
            self._module,
            [str(argument) for argument in arguments],
            target_context.codegen().magic_tuple(),  # The platform, the CPU and its features.
            sys.implementation.cache_tag,
            getattr(sys, "abiflags", ""),
            numba.__version__,
            np.__version__,  # An entry holds pickled dtypes.
            bool(numba.config.BOUNDSCHECK),  # type: ignore[attr-defined]
        )
        return self._folder / f"{self._name}-{_digest(repr(key))}.kernel"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@functools.cache
def _fingerprint(module: str) -> str:
    """A hash of a module and all that it imports from this package.

    Numba checks only a function's own file, and would serve stale code after a callee changed.
    """
    sources: dict[str, str] = {}
    pending = [module, *_IN_EVERY_KEY]
    while pending:
        name = pending.pop()
        if name not in sources:
            sources[name], imported = _read_module(name)
            pending += imported
    return _digest("".join(sources[name] for name in sorted(sources)))


@functools.cache
def _read_module(name: str) -> tuple[str, list[str]]:
    """A module's source, and the modules that it may import. Empty if it is not a module."""
    try:
        source = _SOURCE_ROOT.joinpath(name.replace(".", "/") + ".py").read_text("utf-8")
    except OSError:
        return "", []
    imported = []
    for package, names in _IMPORT.findall(source):
        imported += [package, *(f"{package}.{word}" for word in re.findall(r"\w+", names))]
    return source, imported
