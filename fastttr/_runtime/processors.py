"""Which kinds of CPU this process compiles for, and whose machine code it can run."""

import functools
from typing import Any, NamedTuple

from llvmlite import binding as llvm
from numba.core.registry import cpu_target


class Processor(NamedTuple):
    name: str
    features: str = ""


_GENERIC = Processor("generic")
_AVX2 = Processor("x86-64-v3")
_AVX2_FEATURES = {
    *("+cx16", "+popcnt", "+sahf", "+sse3", "+sse4.1", "+sse4.2", "+ssse3"),
    *("+avx", "+avx2", "+bmi", "+bmi2", "+f16c", "+fma", "+lzcnt", "+movbe", "+xsave"),
}
_AVX512 = Processor("x86-64-v4")
_AVX512_FEATURES = {"+avx512f", "+avx512bw", "+avx512cd", "+avx512dq", "+avx512vl"}

_is_portable_only = False


def compile_portably() -> None:
    """From now on, use only machine code that other machines can run too."""
    global _is_portable_only
    _is_portable_only = True


def processors() -> tuple[Processor, ...]:
    """Those whose code can be loaded, the quickest first. New code is for the first."""
    own, portable = _own_and_portable()
    return (portable,) if _is_portable_only or own == portable else (own, portable)


def wider_processor() -> Processor | None:
    """Portable code may go to a CPU with wider vectors, so hot kernels take a copy for that."""
    return _AVX512 if _is_portable_only and processors()[0] == _AVX2 else None


def runs_wider_code() -> bool:
    own, portable = _own_and_portable()
    return portable == _AVX2 and _AVX512_FEATURES.issubset(own.features.split(","))


@functools.cache
def target_machine(processor: Processor, level: int) -> Any:
    """LLVM's code generator for a processor, at a level of optimisation from 0 to 3."""
    options: dict[str, Any] = {"opt": level}
    codegen()._customize_tm_options(options)
    options |= {"cpu": processor.name, "features": processor.features}
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(**options)


def codegen() -> Any:
    """Numba's code generator, whose engine holds all of this process's machine code."""
    return cpu_target.target_context.codegen()


@functools.cache
def _own_and_portable() -> tuple[Processor, Processor]:
    # NUMBA_CPU_NAME and NUMBA_CPU_FEATURES can make Numba's idea of this CPU a lesser one.
    own = Processor(*codegen().magic_tuple()[1:])
    features = own.features
    if own == _AVX2:
        features = llvm.get_host_cpu_features().flatten()
    if not _AVX2_FEATURES.issubset(features.split(",")):
        return _GENERIC if own == _AVX2 else own, _GENERIC
    # Only wider vectors make code for this very CPU quicker than the portable code.
    return own if "+avx512bw" in own.features else _AVX2, _AVX2
