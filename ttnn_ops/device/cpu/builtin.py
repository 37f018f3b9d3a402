"""Python built-ins in the kernel language. An object is an int64, its address.

Types, lengths, the items of tuples and slots are read in place, as CPython's macros read them.
"""

import ctypes
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ttnn_ops.device.cpu import compiler
from ttnn_ops.device.cpu.code import Code, Index, Pointer
from ttnn_ops.device.cpu.target import host_target
from ttnn_ops.device.cpu.value import I32, I64, Value

#: CPython's ``METH_O``, and ``METH_FASTCALL | METH_KEYWORDS``.
ONE_ARGUMENT, ANY_ARGUMENTS = 0x8, 0x82


def _slot_offset(kind: type, name: str) -> int:
    probe: object = object.__new__(kind)
    setattr(probe, name, mark := object())
    words = (ctypes.c_ssize_t * (kind.__basicsize__ // 8)).from_address(id(probe))
    return 8 * list(words).index(id(mark))


class PythonCode(Code):
    """A function that takes and returns objects, and returns 0 once an exception is set."""

    def __init__(self, name: str, count: int) -> None:
        super().__init__(name, [I64] * count, I64)

    def known(self, name: str) -> Value:
        """Return an object or an address that is given when the code is loaded."""
        self.declarations[name] = f"@{name} = external global i8"
        return self.emit(I64, f"ptrtoint ptr @{name} to i64")

    def api(self, name: str, *arguments: Index) -> Value:
        return self.call(name, I64, *map(self.index, arguments))

    def new(self, name: str, *arguments: Index, failed: Callable[[], None] = lambda: None) -> Value:
        """Call a function that returns an object, and pass its exception on."""
        result = self.api(name, *arguments)
        with self.when(result.equals(0)):
            failed()
            self.leave(result)
        return result

    def drop(self, item: Value) -> None:
        self.call_void("Py_DecRef", item)

    def _words(self, item: Value) -> Pointer:
        """Return an object's words after its header, which ends with its type."""
        return self.pointer(item + object.__basicsize__, I64)

    def type_of(self, item: Value) -> Value:
        return self._words(item)[-1]

    def length(self, sequence: Value) -> Value:
        """Return the length of a list or a tuple."""
        return self._words(sequence)[0]

    def tuple_items(self, items: Value) -> Pointer:
        return self.pointer(items + tuple.__basicsize__, I64)

    def slot(self, owner: Value, kind: type, name: str) -> Pointer:
        """Return the place of one of a class's ``__slots__``. It holds 0 until it is set."""
        return self.pointer(owner + _slot_offset(kind, name), I64)

    def held(self, item: Value) -> Value:
        """Take a reference to an object."""
        self.call_void("Py_IncRef", item)
        return item

    def is_a(self, item: Value, kind: str) -> Value:
        return self.type_of(item).equals(self.known(kind))

    def address_of(self, pointer: Pointer) -> Value:
        return self.emit(I64, f"ptrtoint {pointer.address} to i64")

    def append(self, items: Value, item: Value) -> None:
        """Add to a list, and give up the reference to the item."""
        status = self.call("PyList_Append", I32, items, item)
        self.drop(item)
        with self.when(status < 0):
            self.leave(self.index(0))

    def call_with(self, function: Value, *given: Value, dropping: Sequence[Value] = ()) -> Value:
        """Return a call's result, or 0."""
        vector = self.local(I64, len(given))
        for index, argument in enumerate(given):
            vector[index] = argument
        result = self.api("PyObject_Vectorcall", function, self.address_of(vector), len(given), 0)
        for item in dropping:
            self.drop(item)
        return result


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


#: What loaded code points at.
_KEPT: list[object] = []


def addresses_in(library: ctypes.CDLL, names: Iterable[str]) -> dict[str, int]:
    return {name: ctypes.cast(library[name], ctypes.c_void_p).value or 0 for name in names}


def load(
    text: str, name: str, flags: int, objects: Mapping[str, object], addresses: Mapping[str, int]
) -> int:
    """Compile a built-in, and return the address of its definition."""
    imports = {key: id(item) for key, item in objects.items()} | dict(addresses)
    imports |= addresses_in(ctypes.pythonapi, set(re.findall(r"@(Py\w+)", text)))
    address = compiler.load(text, name, host_target(), imports)
    definition = _MethodDefinition(name.encode(), address, flags, None)
    _KEPT.extend([definition, *objects.values()])
    return ctypes.addressof(definition)


def _python_api(name: str, *kinds: Any) -> Callable[..., Any]:
    return ctypes.PYFUNCTYPE(ctypes.py_object, *kinds)((name, ctypes.pythonapi))


#: Takes a definition, the built-in's first argument and ``None``.
make_function = _python_api("PyCFunction_NewEx", ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)
#: Takes a class and a definition.
make_method = _python_api("PyDescr_NewMethod", ctypes.py_object, ctypes.c_void_p)
