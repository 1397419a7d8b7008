"""From the LLVM code of single functions to the machine code of a kernel.

Numba links every function with all that it calls, optimises the whole three times, and turns that
into machine code. It then does it all again for the caller. Here only a kernel is linked,
optimised and turned into machine code, and only once.
"""

from typing import Any

from llvmlite import binding as llvm
from numba.core import cgutils
from numba.core.codegen import JITCodeLibrary

from fastttr._runtime.processors import Processor, runs_wider_code, target_machine, wider_processor

_Library: Any = JITCodeLibrary


class PartLibrary(_Library):  # type: ignore[misc]
    """A function that is only ever linked into others."""

    _shared_module: Any

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.callees: dict[str, bytes] = {}
        """The functions that it calls by address, each with a pickled call that finds it."""

    @property
    def codegen(self) -> Any:
        return _NoEngine(self._codegen)

    def add_ir_module(self, ir_module: Any) -> None:
        module = llvm.parse_assembly(cgutils.normalize_ir_text(str(ir_module)))  # type: ignore[no-untyped-call]
        # Numba keeps every value in memory. Undone here, each kernel that links it has less to do.
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_refprune_pass()
        passes.run(module, _pass_builder(self._codegen._tm, False))
        self._final_module.link_in(module)

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    def _get_module_for_linking(self) -> Any:
        """Numba asks for this when a user's function calls a part."""
        if self._shared_module is None:
            self._shared_module = _shareable(self._linked()[0])
        return self._shared_module

    def _linked(self) -> tuple[Any, dict[str, bytes]]:
        """A new module with this function and all that it calls, and their `callees`."""
        parts = [self]
        others: list[Any] = []
        for part in parts:
            for library in part._linking_libraries:
                found = parts if type(library) is PartLibrary else others
                if library not in found:
                    found.append(library)
        module = self._final_module.clone()
        for part in parts[1:]:
            module.link_in(part._final_module, preserve=True)
        for library in others:  # These come last, since only what is called is taken from them.
            module.link_in(library._get_module_for_linking(), preserve=True)
        callees: dict[str, bytes] = {}
        for library in parts + others:
            callees |= getattr(library, "callees", {})
        return module, callees


class KernelLibrary(PartLibrary):
    """A function with machine code of its own, which is newly made or comes from the cache."""

    machine_code = b""
    wider_code = b""
    """The same for AVX-512, in a portable hot kernel."""
    bitcode = b""
    """The optimised code, for callers that copy it."""
    symbols: tuple[str, ...] = ()

    @property
    def codegen(self) -> Any:
        return self._codegen

    def make(self, symbols: set[str], processor: Processor, is_hot: bool) -> None:
        """Link, optimise and load it. Only the named symbols can be reached from outside."""
        module, self.callees = self._linked()
        named = (*module.functions, *module.global_variables)
        defined = [each for each in named if not each.is_declaration]
        self.symbols = tuple(each.name for each in defined if each.name in symbols)
        for each in defined:
            # The pruning of reference counts knows Numba's own functions by their names.
            if each.name not in symbols and not each.name.startswith(("NRT_", "nrt_")):
                # The loader would know an "internal" function by name, and hand it to users' code
                # that links the same part. By then LLVM may have changed its parameters.
                each.linkage = "private"
        machine = target_machine(processor, 3 if is_hot else 1)
        builder = _pass_builder(machine, is_hot)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(module, builder)
        module.verify()
        if any(each.name.startswith("numba.dynamic") for each in module.global_variables):
            raise TypeError(f"{self.name} holds an address, so it cannot be cached")
        self.bitcode = module.as_bitcode()
        if is_hot and (wider := wider_processor()):
            self.wider_code = target_machine(wider, 3).emit_object(module.clone())
        self.machine_code = machine.emit_object(module)
        self.load()

    def load(self) -> None:
        engine = self._codegen._engine._ee
        code = self.wider_code if self.wider_code and runs_wider_code() else self.machine_code
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        # A later kernel can have the same symbols, so they are looked up at once.
        self._addresses = {name: engine.get_global_value_address(name) for name in self.symbols}
        self.finalize()

    def get_pointer_to_function(self, name: str) -> int:
        return int(self._addresses.get(name, 0))

    def get_llvm_str(self) -> str:
        return str(self._get_module_for_linking())

    def _get_module_for_linking(self) -> Any:
        if self._shared_module is None:
            self._shared_module = _shareable(llvm.parse_bitcode(self.bitcode))
        return self._shared_module


class _NoEngine:
    """A code generator in which nothing is loaded."""

    def __init__(self, real: Any) -> None:
        self._real = real

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def set_env(self, *_: object) -> None:
        pass


def _pass_builder(machine: Any, is_hot: bool) -> Any:
    tuning = llvm.create_pipeline_tuning_options(speed_level=3 if is_hot else 1)
    tuning.loop_vectorization = tuning.loop_unrolling = is_hot
    tuning.slp_vectorization = False
    return llvm.create_pass_builder(machine, tuning)


def _shareable(module: Any) -> Any:
    """Let a function be linked in twice, or dropped if nothing calls it."""
    for function in module.functions:
        if not function.is_declaration and function.linkage == llvm.Linkage.external:
            function.linkage = "linkonce_odr"
    return module
