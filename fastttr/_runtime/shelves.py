"""Tuples of arrays that Python makes on demand, and compiled code fetches by a key without the GIL.

An *entry* holds one tuple as compiled code lays it out, with a reference count that all its arrays
share. Each thread has entries of its own, so that threads do not contend for a count. Entries are
reused and never freed, so compiled code may remember an address for ever: it raises the count, and
then checks the key. When a tuple's owner dies the key is cleared, and the arrays are let go once
the count is back to 1.
"""

import contextlib
import ctypes
import functools
import pkgutil
import weakref
from collections import deque
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._runtime.compiler import kernel
from fastttr._runtime.intrinsics import instruction

_cgutils: Any = cgutils
_numba: Any = numba
_types: Any = types

_WORD = ir.IntType(64)
_COUNT, _KEY, _TUPLE = 0, 7, 8
"""Words of an entry. It starts as Numba's own counted block does, with the count."""
_NO_KEY = 0
_STACK_BITS = 19
"""Threads are told apart by their stacks, which are at least this far apart."""
_THREAD_BITS = 10
_RECENT_BITS = 10
_SCATTER = 0x9E3779B97F4A7C15
"""The multiplier of Fibonacci hashing."""


class Shelf:
    """Tuples of one type. It takes no lock, since a finalizer or a fork can come at any time.

    `owner_of` gives the living object that a key names, or None. `tuple_of` gives its tuple, which
    must not refer to it. A key is an int64 other than 0.
    """

    def __init__(self, owner_of: Callable[[int], Any], tuple_of: Callable[[Any], Any]) -> None:
        self._owner_of, self._tuple_of = owner_of, tuple_of
        self._open: dict[tuple[int, int], Ints] = {}
        self._closed: deque[tuple[Ints, Any]] = deque()
        """With their tuples, which compiled code may still be using."""
        self._free: list[Ints] = []

    @staticmethod
    def address(name: str, kind: Any, key: int, thread: int) -> int:
        """An entry's, or 0. Callers that users have cached name this, so it must not move."""
        shelf = pkgutil.resolve_name(name)
        entry = shelf._open.get((key, thread))
        if entry is None:
            entry = shelf._new_entry(kind, key, thread)
        return 0 if entry is None else int(entry.ctypes.data)

    def _new_entry(self, kind: Any, key: int, thread: int) -> Ints | None:
        owner = self._owner_of(key)
        if owner is None:
            return None
        value = self._tuple_of(owner)
        if _numba.typeof(value) != kind:
            raise TypeError(f"{type(value).__name__} has changed: delete the cache of what uses it")
        self._free_unused()
        try:
            entry = self._free.pop()
        except IndexError:
            entry = _lasting_entry(kind)
        _fill(entry, value, key)
        self._open[key, thread] = entry
        weakref.finalize(owner, self._close, key, thread, entry, value).atexit = False
        return entry

    def _close(self, key: int, thread: int, entry: Ints, value: Any) -> None:
        self._open.pop((key, thread), None)
        self._closed.append((entry, value))
        self._free_unused()

    def _free_unused(self) -> None:
        with contextlib.suppress(IndexError):  # Another thread may be doing the same.
            for _ in range(len(self._closed)):
                entry, value = self._closed.popleft()
                if _withdraw(entry):
                    self._free.append(entry)
                else:
                    self._closed.append((entry, value))


def _lasting_entry(kind: Any) -> Ints:
    context = _fill.targetctx  # type: ignore[attr-defined]
    entry = np.zeros(_TUPLE + context.get_abi_sizeof(context.get_value_type(kind)) // 8 + 1, "i8")
    entry[_COUNT] = 1
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(entry))  # It must outlast even Python's exit.
    _withdraw(entry)  # So it is compiled now, and not in a finalizer.
    return entry


@kernel
def _fill(entry: Ints, value: Any, key: int) -> None:
    _store_tuple(entry, value)
    _swap_in(entry, _KEY, key)


@kernel
def _withdraw(entry: Ints) -> bool:
    """Let nothing more fetch an entry. Returns whether nothing uses it."""
    _swap_in(entry, _KEY, _NO_KEY)
    return bool(_word_of(entry, _COUNT) == 1)


@instruction
def _swap_in(_: Any, entry: Any, place: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(entry)(context, builder, args[0]).data
        builder.atomic_rmw("xchg", builder.gep(data, [args[1]]), args[2], "seq_cst")

    return types.none(entry, types.int64, types.int64), emit


@instruction
def _word_of(_: Any, entry: Any, place: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(entry)(context, builder, args[0]).data
        return builder.load_atomic(builder.gep(data, [args[1]]), "seq_cst", 8)

    return types.int64(entry, types.int64), emit


@instruction
def _store_tuple(_: Any, entry: Any, kind: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data, value = context.make_array(entry)(context, builder, args[0]).data, args[1]
        count = builder.bitcast(data, _cgutils.voidptr_t)
        array_fields = context.data_model_manager[_types.int64[::1]].get_field_position
        for path in _paths_to_arrays(kind):
            no_parent = builder.extract_value(value, [*path, array_fields("parent")]).type(None)
            value = builder.insert_value(value, count, [*path, array_fields("meminfo")])
            value = builder.insert_value(value, no_parent, [*path, array_fields("parent")])
        builder.store(value, _tuple_in(builder, data, value.type))

    return types.none(entry, kind), emit


def _paths_to_arrays(kind: Any) -> list[tuple[int, ...]]:
    """The indexes of each array in some nested tuples."""
    paths: list[tuple[int, ...]] = []
    waiting: list[tuple[tuple[int, ...], Any]] = [((), kind)]
    for path, part in waiting:
        if isinstance(part, _types.BaseTuple):
            waiting += [((*path, i), each) for i, each in enumerate(part.types)]
        elif isinstance(part, _types.Array):
            paths.append(path)
        elif not isinstance(part, _types.Number | _types.Boolean):
            raise TypeError(f"a shelf holds arrays and numbers, not {part}")
    return paths


def _tuple_in(builder: Any, entry: Any, layout: Any) -> Any:
    return builder.bitcast(builder.gep(entry, [_WORD(_TUPLE)]), layout.as_pointer())


def shelf_reader(name: str, kind: Any, missing: str) -> Any:
    """A function for compiled code that gives a key's tuple, or raises FastTTRError(missing).

    `name` is a Shelf's, as "module:variable", and `kind` is the Numba type of its tuples.
    """

    def read(_: Any, key: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            find = functools.partial(Shelf.address, name, kind)
            arrays = len(_paths_to_arrays(kind))
            entry = _take_entry(context, builder, args[0], arrays, find, missing)
            return builder.load(_tuple_in(builder, entry, context.get_value_type(kind)))

        return kind(types.int64), emit

    return instruction(read)


def _take_entry(context: Any, builder: Any, key: Any, arrays: int, find: Any, missing: str) -> Any:
    """Write the search for a key's entry, whose count goes up by one for each of its arrays."""
    taken = _cgutils.alloca_once(builder, _WORD.as_pointer())
    stack = builder.lshr(builder.ptrtoint(taken, _WORD), _WORD(_STACK_BITS))
    thread = _scattered(builder, stack, _THREAD_BITS)
    newer, older = _recent_pair(builder, builder.add(key, thread))
    ask, done = builder.append_basic_block("ask"), builder.append_basic_block("taken")

    def has_key(entry: Any) -> Any:
        found = builder.load_atomic(builder.gep(entry, [_WORD(_KEY)]), "seq_cst", 8)
        return builder.icmp_unsigned("==", found, key)

    def take(entry: Any) -> None:
        with builder.if_then(has_key(entry)):
            builder.store(entry, taken)
            builder.atomic_rmw("add", entry, _WORD(arrays), "seq_cst")
            with builder.if_then(has_key(entry), likely=True):  # It was not withdrawn meanwhile.
                builder.branch(done)
            builder.atomic_rmw("sub", entry, _WORD(arrays), "seq_cst")

    for place in (newer, older):
        entry = builder.load_atomic(place, "acquire", 8)
        with builder.if_then(_cgutils.is_not_null(builder, entry)):
            take(entry)
    builder.branch(ask)
    builder.position_at_end(ask)
    entry = _ask_python(context, builder, find, key, thread)
    with _cgutils.if_unlikely(builder, _cgutils.is_null(builder, entry)):
        context.call_conv.return_user_exc(builder, FastTTRError, (missing,))
    builder.store_atomic(builder.load_atomic(newer, "acquire", 8), older, "release", 8)
    builder.store_atomic(entry, newer, "release", 8)
    take(entry)
    builder.branch(ask)
    builder.position_at_end(done)
    return builder.load(taken)


def _scattered(builder: Any, word: Any, bits: int) -> Any:
    return builder.lshr(builder.mul(word, _WORD(_SCATTER)), _WORD(64 - bits))


def _recent_pair(builder: Any, word: Any) -> list[Any]:
    """The two places where this code remembers the entries of a word."""
    pairs = ir.ArrayType(ir.ArrayType(_WORD.as_pointer(), 2), 1 << _RECENT_BITS)
    recent = _cgutils.add_global_variable(builder.module, pairs, "recent_entries")
    recent.linkage, recent.initializer = "internal", pairs(None)
    pair = _scattered(builder, word, _RECENT_BITS)
    return [builder.gep(recent, [_WORD(0), pair, _WORD(i)]) for i in range(2)]


def _ask_python(context: Any, builder: Any, find: Any, key: Any, thread: Any) -> Any:
    """Write `find(key, thread)`, which holds the GIL and passes an exception on."""
    python = context.get_python_api(builder)
    gil = python.gil_ensure()
    finder = python.unserialize(python.serialize_object(find))
    numbers = [python.long_from_longlong(key), python.long_from_longlong(thread)]
    found = python.call_function_objargs(finder, numbers)
    for each in (finder, *numbers):
        python.decref(each)
    with _cgutils.if_unlikely(builder, _cgutils.is_null(builder, found)):
        python.gil_release(gil)
        context.call_conv.return_exc(builder)
    entry = builder.bitcast(python.long_as_voidptr(found), _WORD.as_pointer())
    python.decref(found)
    python.gil_release(gil)
    return entry
