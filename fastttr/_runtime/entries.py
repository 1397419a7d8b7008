"""A compiled kernel as an entry of the cache: its name, and saving and loading it."""

import functools
import pickle
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from llvmlite import binding as llvm
from numba.core.caching import NullCache
from numba.core.compiler import compile_result
from numba.core.runtime import _nrt_python  # type: ignore[attr-defined]
from numba.core.serialize import dumps
from numba.core.sigutils import normalize_signature

from fastttr._runtime.cache import read_entry, write_entry
from fastttr._runtime.fingerprint import fingerprint
from fastttr._runtime.libraries import KernelLibrary
from fastttr._runtime.processors import Processor, codegen, processors

_MAKERS = ("addresses", "compiler", "entries", "libraries", "lowering", "pipeline", "processors")
"""The modules here that shape every entry."""

used: dict[Path, dict[str, bytes]] = {}
"""The entries that this process has loaded or saved, each with its library's `callees`."""
unsaved: dict[str, str] = {}
"""The kernels that this process compiled but could not save, with the reasons."""


class KernelCache(NullCache):
    """One kernel's entries, in place of Numba's cache. What is missing or damaged is compiled."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        for processor in processors():
            if found := read_entry(self._name(sig, processor)):
                path, payload = found
                compiled = self._loaded(target_context, *pickle.loads(payload))
                used[path] = compiled.library.callees
                return compiled
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        library, about = cres.library, cres.fndesc
        about.typemap = about.calltypes = None
        bitcode = b"" if self._dispatcher.is_called_by_address else library.bitcode
        code = library.machine_code, library.wider_code, bitcode, library.symbols, library.callees
        payload = dumps((code, about, cres.environment, cres.signature))  # type: ignore[no-untyped-call]
        try:
            used[write_entry(self._name(sig, processors()[0]), payload)] = library.callees
        except OSError as error:
            unsaved[self._dispatcher.__name__] = error.strerror or str(error)

    def _loaded(self, context: Any, code: Any, about: Any, environment: Any, signature: Any) -> Any:
        _name_allocators()
        library = KernelLibrary(codegen(), about.qualname)
        library.machine_code, library.wider_code, library.bitcode = code[:3]
        library.symbols, library.callees = code[3:]
        library.load()
        return compile_result(  # type: ignore[no-untyped-call]
            typing_context=context.typing_context,
            target_context=context,
            entry_point=context.get_executable(library, about, environment),
            library=library,
            signature=signature,
            objectmode=False,
            lifted=(),
            fndesc=about,
            environment=environment,
        )

    def _name(self, signature: Any, processor: Processor) -> str:
        kernel = self._dispatcher
        arguments, _ = normalize_signature(signature)  # type: ignore[no-untyped-call]
        way = kernel.targetoptions, kernel.returns, kernel.is_called_by_address, kernel.is_hot
        key = fingerprint(kernel.py_func, way, tuple(arguments))
        return f"{_folder(processor)}/{kernel.__name__}-{key}.kernel"


@functools.cache
def _name_allocators() -> None:
    """Machine code needs nothing else of Numba's set-up, which takes half a second."""
    for name, address in _nrt_python.c_helpers.items():
        llvm.add_symbol(name if name.startswith("_") else f"NRT_{name}", address)


@functools.cache
def _folder(processor: Processor) -> str:
    """For all the kernels that one set of tools makes for one kind of CPU."""
    config: Any = numba.config
    tools = (
        [_code_of(f"{__package__}.{name}") for name in _MAKERS],
        codegen().magic_tuple()[0],  # The platform.
        sys.implementation.cache_tag,
        getattr(sys, "abiflags", ""),
        numba.__version__,
        llvmlite.__version__,
        np.__version__.split(".")[:2],  # An entry holds pickled dtypes.
        bool(config.BOUNDSCHECK),
        bool(config.DEBUGINFO_DEFAULT),
    )
    return f"{processor.name}-{fingerprint(processor.features, tools)}"


def _code_of(module: str) -> Any:
    """Not from its own loader, since pytest replaces that."""
    return SourceFileLoader(module, str(sys.modules[module].__file__)).get_code(module)
