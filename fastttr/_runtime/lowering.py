"""Shorter LLVM code for what kernels do most: pass tuples of arrays about, and index those arrays.

Numba takes a tuple apart for each call, keeps it in memory, and counts a reference to each of its
arrays whenever it is named. That is three quarters of its code for a large kernel, and LLVM takes
seconds to undo it.
"""

import importlib
from collections import Counter
from typing import Any

from numba.core import analysis, cgutils, datamodel, ir, lowering, types

_analysis: Any = analysis
_cgutils: Any = cgutils
_ir: Any = ir
_Lower: Any = lowering.Lower
_models: Any = datamodel
_TupleModel: Any = _models.models.TupleModel
_types: Any = types
_DATA, _SHAPE, _STRIDES = 4, 5, 6
"""Places in Numba's structure for an array."""


class _PassedWhole(_TupleModel):  # type: ignore[misc]
    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    from_argument = as_argument


@_models.register_default(types.NamedTuple)  # type: ignore[untyped-decorator]
def _tuple_model(manager: Any, kind: Any) -> Any:
    is_ours = kind.instance_class.__module__.startswith("fastttr.")
    return (_PassedWhole if is_ours else _TupleModel)(manager, kind)


class Lower(_Lower):  # type: ignore[misc]
    context: Any
    _singly_assigned_vars: set[str]

    def pre_lower(self) -> None:
        super().pre_lower()
        self._uncounted = self.context.subtarget(enable_nrt=False)
        self._plain = self._plain_variables()
        self._lasting = self._homes_of_records() - self._plain
        self._singly_assigned_vars = (self._singly_assigned_vars | self._plain) - self._lasting

    def lower_inst(self, instruction: Any) -> None:
        if instruction.is_exit:
            for name in sorted(self._lasting):
                super().delvar(name)
        super().lower_inst(instruction)

    def lower_assign(self, kind: Any, assignment: Any) -> Any:
        counted = self.context
        if assignment.target.name in self._plain and self._is_borrowed(assignment.value):
            self.context = self._uncounted
        try:
            return super().lower_assign(kind, assignment)
        finally:
            self.context = counted

    def delvar(self, name: str) -> None:
        if name not in self._plain and name not in self._lasting:
            super().delvar(name)

    def lower_getitem(self, kind: Any, expression: Any, array: Any, index: Any, call: Any) -> Any:
        if not self._is_element(array, index):
            return super().lower_getitem(kind, expression, array, index, call)
        place = self._element(array, index)
        value = _arrays().load_item(self.context, self.builder, self.typeof(array.name), place)
        return self.context.cast(self.builder, value, call.return_type, kind)

    def lower_setitem(self, array: Any, index: Any, value: Any, call: Any) -> Any:
        kind, given = self.typeof(array.name), self.typeof(value.name)
        if not self._is_element(array, index) or not isinstance(given, types.Number):
            return super().lower_setitem(array, index, value, call)
        number = self.context.cast(self.builder, self.loadvar(value.name), given, kind.dtype)
        _arrays().store_item(self.context, self.builder, kind, number, self._element(array, index))
        return self.context.get_dummy_value()

    def _plain_variables(self) -> set[str]:
        """Those that need neither a place in memory nor a count of their references."""
        blocks = self.func_ir.blocks
        assignments = [
            (label, assignment)
            for label, block in sorted(blocks.items())
            for assignment in block.find_insts(_ir.Assign)
        ]
        counts = Counter(assignment.target.name for _, assignment in assignments)
        homes = {assignment.target.name: label for label, assignment in assignments}
        unfit = {name for name, count in counts.items() if count > 1}
        unfit |= _analysis.must_use_alloca(blocks)
        dominators = _analysis.compute_cfg_from_blocks(blocks).dominators()
        for label, names in _analysis.compute_use_defs(blocks).usemap.items():
            # Blocks are written in order of their labels, and a value must be there before its use.
            earlier = {each for each in dominators.get(label, ()) if each < label}
            unfit |= {name for name in names if homes.get(name) not in earlier}
        self._plain = set()
        for _, assignment in assignments:
            name = assignment.target.name
            is_counted = self.context.enable_nrt and not self._is_borrowed(assignment.value)
            model = self.context.data_model_manager[self.typeof(name)]
            if name not in unfit and not (is_counted and model.contains_nrt_meminfo()):
                self._plain.add(name)
        return self._plain

    def _homes_of_records(self) -> set[str]:
        """The arrays that records are taken from. They are freed only when the function ends.

        A record is a bare pointer, so Numba would free its array while it is still in use.
        """
        return {
            variable.name
            for block in self.func_ir.blocks.values()
            for assignment in block.find_insts(_ir.Assign)
            if self.context.enable_nrt and isinstance(assignment.value, _ir.Expr)
            if isinstance(self.typeof(assignment.target.name), types.Record)
            for variable in assignment.value.list_vars()
            if isinstance(self.typeof(variable.name), types.Array)
        }

    def _is_borrowed(self, value: Any) -> bool:
        """The caller keeps an argument alive, and with it every field of a tuple."""
        if isinstance(value, _ir.Expr) and value.op == "getattr":
            is_tuple = isinstance(self.typeof(value.value.name), types.BaseNamedTuple)
            return is_tuple and value.value.name in self._plain
        return isinstance(value, _ir.Arg)

    def _is_element(self, array: Any, index: Any) -> bool:
        kind, place = self.typeof(array.name), self.typeof(index.name)
        places = place.types if isinstance(place, _types.BaseTuple) else [place]
        return (
            isinstance(kind, types.Array)
            and len(places) == kind.ndim
            and all(isinstance(each, types.Integer) for each in places)
            and not self.context.enable_boundscheck
        )

    def _element(self, array: Any, index: Any) -> Any:
        """Its address."""
        context, builder = self.context, self.builder
        kind, parts = self.typeof(array.name), self.loadvar(array.name)
        place, indexes = self.typeof(index.name), self.loadvar(index.name)
        pairs = [(place, indexes)]
        if isinstance(place, _types.BaseTuple):
            pairs = list(zip(place.types, _cgutils.unpack_tuple(builder, indexes), strict=True))
        axes = range(kind.ndim)
        shape = [builder.extract_value(parts, [_SHAPE, axis]) for axis in axes]
        strides = [builder.extract_value(parts, [_STRIDES, axis]) for axis in axes]
        fixed = [
            _arrays().fix_integer_index(context, builder, *pair, size)
            for pair, size in zip(pairs, shape, strict=True)
        ]
        data = builder.extract_value(parts, _DATA)
        return _cgutils.get_item_pointer2(
            context, builder, data, shape, strides, kind.layout, fixed
        )


def _arrays() -> Any:
    """A process that only loads kernels has no need to wait for this module."""
    return importlib.import_module("numba.np.arrayobj")
