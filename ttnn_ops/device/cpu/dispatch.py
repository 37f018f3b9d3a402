"""Repeated calls of an op, in compiled code: Python's own steps cost more than a small kernel.

It takes the place of ``Op.__call__``, for every back end. It looks the call's key up and follows
the entry's route. Anything else, be it a new call, an interceptor or an error of ours, goes to the
Python method: a call that failed has changed nothing, so that can make it again.
"""

import functools

from ttnn_ops.core.errors import TtnnError
from ttnn_ops.core.program_cache import ENTRIES
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.cpu import builtin
from ttnn_ops.device.cpu.builtin import PythonCode
from ttnn_ops.device.cpu.code import Pointer, module_text
from ttnn_ops.device.cpu.value import F64, I32, I64, Value
from ttnn_ops.registry import keys
from ttnn_ops.registry.intercept import INTERCEPTORS
from ttnn_ops.registry.operation import Op
from ttnn_ops.registry.prepare import Prepared, Route

#: The tensors of so many operands are noted, for a route that returns or shares one.
_NOTED = 16
#: Python takes deeper lists, as it stops at one that holds itself.
_DEEPEST = 4
_OBJECTS = {
    **{f"{name}_marker": marker for name, marker in keys.MARKERS.items()},
    **{f"{kind.__name__.lower()}_type": kind for kind in (Tensor, int, float, bool, list, tuple)},
    "roles": "roles",
    "none": None,
    "true": True,
    "false": False,
    "hint": keys.HINT,
    "scalar": keys.SCALAR,
    "plain": keys.PLAIN,
    "add_key": keys.add_key,
    "uncacheable": keys.Uncacheable,
    "our_error": TtnnError,
    "entries": ENTRIES,
    "interceptors": INTERCEPTORS,
    "in_python": Op.__call__,
}


def _add(k: PythonCode, items: Value, *added: Value) -> None:
    for item in added:
        with k.when(k.call("PyList_Append", I32, items, item) < 0):
            k.leave(k.index(0))


def _slot(k: PythonCode, tensor: Value, name: str) -> Value:
    found = k.slot(tensor, Tensor, name)[0]
    with k.when(found.equals(0)):
        k.leave(found)
    return found


def _part() -> PythonCode:
    """Do as `keys.add_key` does, and note tensors. Return 0 to leave the call to Python."""
    k = PythonCode("part", 6)
    value, run_time, parts, operands, noted, depth = k.arguments
    kind, is_scalar = k.type_of(value), run_time.equals(k.known("true"))

    def is_a(name: str) -> Value:
        return kind.equals(k.known(f"{name}_type"))

    def done(*added: Value) -> None:
        _add(k, parts, *added)
        k.leave(k.index(1))

    with k.when(is_a("tensor")):
        cell = _slot(k, value, "cell")
        # The cell of one shard of a mesh's tensor is no list.
        with k.when(~k.is_a(cell, "list_type")):
            k.leave(k.index(0))
        buffer = k.new("PyList_GetItem", cell, 0)
        with k.when(buffer.equals(k.known("none"))):
            k.leave(k.index(0))
        k.pointer(noted, I64)[k.at_most(k.length(operands), _NOTED)] = value
        _add(k, operands, buffer)
        done(_slot(k, value, "spec"))
    with k.when(is_a("float")):
        number = k.call("PyFloat_AsDouble", F64, value)
        with k.when(is_scalar):
            whole = k.intrinsic("trunc", number).equals(number)
            whole &= (number >= -(2.0**63)) & (number < 2.0**63)
            _add(k, operands, value)
            done(k.where(whole, k.known("whole_marker"), k.known("fraction_marker")))
        with k.when(abs(number) > 0):
            done(k.known("float_marker"), value)
    with k.when(is_scalar & is_a("int")):
        overflow = k.local(I32, 1)
        k.api("PyLong_AsLongLongAndOverflow", value, k.address_of(overflow))
        with k.when(overflow[0].equals(0)):
            _add(k, operands, value)
            done(k.known("whole_marker"))
    with k.when(~is_scalar & is_a("bool")):
        done(k.known("bool_marker"), value)
    with k.when(~is_scalar | value.equals(k.known("none"))):
        is_plain = k.call("PySet_Contains", I32, k.known("plain"), kind) > 0
        with k.when(is_plain):
            done(value)
    is_tuple = k.call("PyType_IsSubtype", I32, kind, k.known("tuple_type")).differs(0)
    for name, matches in (("list", is_a("list")), ("tuple", is_tuple)):
        with k.when(matches & (depth < _DEEPEST)):
            _add(k, parts, k.known(f"{name}_marker"))
            for index in k.loop(0, k.length(value)):
                item = k.new(f"Py{name.title()}_GetItem", value, index)
                k.new("part", item, k.known("false"), parts, operands, noted, depth + 1)
            done(k.known("end_marker"))
    before = k.length(operands)
    k.drop(nothing := k.call_with(k.known("add_key"), value, run_time, parts, operands))
    with k.when(nothing.differs(0) & k.length(operands).differs(before)):
        # Only a number may come this way: a tensor would be neither noted nor checked.
        added = k.api("PyList_GetItem", operands, before)
        k.leave((is_scalar & (k.is_a(added, "int_type") | k.is_a(added, "float_type"))).to(I64))
    k.leave(nothing)
    return k


def _find() -> PythonCode:
    """Return the route of a call, or 0. It fills the two lists."""
    k = PythonCode("find", 7)
    operation, arguments, count, names, parts, operands, noted = k.arguments
    roles, total = k.new("PyObject_GetAttr", operation, k.known("roles")), k.variable(count)
    # The op keeps it alive.
    k.drop(roles)
    with k.when(names.differs(0)):
        total.value += k.length(names)
    _add(k, parts, operation)
    for index in k.loop(0, total.value):
        role = k.variable(k.index(0))
        for by_position in k.either(index < count):
            if by_position:
                name = k.new("PyLong_FromLongLong", index)
                role.value = k.api("PyDict_GetItem", roles, name)
                k.drop(name)
            else:
                name = k.tuple_items(names)[index - count]
                role.value = k.api("PyDict_GetItem", roles, name)
                _add(k, parts, k.known("keyword_marker"), name)
        value = k.pointer(arguments, I64)[index]
        value = k.where(role.value.equals(k.known("hint")), k.known("none"), value)
        run_time = k.where(role.value.equals(k.known("scalar")), k.known("true"), k.known("false"))
        k.new("part", value, run_time, parts, operands, noted, 0)
    key = k.new("PyList_AsTuple", parts)
    entry = k.api("PyDict_GetItemWithError", k.known("entries"), key)
    route = k.variable(k.index(0))
    with k.when(entry.differs(0)):
        found = k.slot(entry, Prepared, "route")[0]
        with k.when(found.differs(k.known("none"))):
            route.value = k.held(found)
    k.drop(key)
    k.leave(route.value)
    return k


def _wrap(k: PythonCode, spec: Value, cell: Value) -> Value:
    """Return a new tensor, which takes over the reference to its cell."""
    tensor = k.new("PyType_GenericAlloc", k.known("tensor_type"), 0)
    k.slot(tensor, Tensor, "cell")[0], k.slot(tensor, Tensor, "spec")[0] = cell, k.held(spec)
    return tensor


def _follow() -> PythonCode:
    """Return the result of a call that has a route, or 0."""
    k = PythonCode("follow", 3)
    route, operands, noted = k.arguments
    kind, run, spec, slot = (k.tuple_items(route)[index] for index in range(4))
    kind, slot = (k.api("PyLong_AsSsize_t", each) for each in (kind, slot))
    with k.when(slot >= _NOTED):
        k.leave(k.index(0))
    with k.when(kind.equals(Route.VIEW)):
        k.leave(_wrap(k, spec, k.held(_slot(k, k.pointer(noted, I64)[slot], "cell"))))
    buffers = k.call_with(run, operands)
    with k.when(buffers.equals(0)):
        k.leave(buffers)
    with k.when(kind.equals(Route.NEW)):
        k.leave(_wrap(k, spec, buffers))
    with k.when(kind.equals(Route.INTO)):
        target = k.pointer(noted, I64)[slot]
        cell, buffer = _slot(k, target, "cell"), k.new("PyList_GetItem", buffers, 0)
        k.call("PyList_SetItem", I32, cell, k.index(0), k.held(buffer))
        k.drop(buffers)
        k.leave(k.held(target))
    for index in k.loop(0, k.length(buffers)):
        cell = k.new("PyList_GetSlice", buffers, index, index + 1)
        tensor = _wrap(k, k.new("PyTuple_GetItem", spec, index + 1), cell)
        k.call("PyList_SetItem", I32, buffers, index, tensor)
    k.leave(k.call_with(k.api("PyTuple_GetItem", spec, 0), buffers, dropping=[buffers]))
    return k


def _repeat(k: PythonCode, noted: Pointer) -> Value:
    parts, operands = k.new("PyList_New", 0), k.new("PyList_New", 0)
    route = k.api("find", *k.arguments, parts, operands, k.address_of(noted))
    result = k.variable(k.index(0))
    with k.when(route.differs(0)):
        result.value = k.api("follow", route, operands, k.address_of(noted))
    for each in (route, parts, operands):
        k.drop(each)
    return result.value


def _call() -> PythonCode:
    k = PythonCode("__call__", 4)
    operation, *arguments = k.arguments
    with k.when(k.length(k.known("interceptors")).equals(0)):
        result = _repeat(k, k.local(I64, _NOTED + 1))
        with k.when(result.differs(0)):
            k.leave(result)
        with k.when(k.api("PyErr_Occurred").differs(0)):
            ours, uncacheable = (
                k.call("PyErr_ExceptionMatches", I32, k.known(name))
                for name in ("our_error", "uncacheable")
            )
            with k.when((ours | uncacheable).equals(0)):
                k.leave(result)
            k.call_void("PyErr_Clear")
    method = k.new("PyMethod_New", k.known("in_python"), operation)
    result = k.api("PyObject_Vectorcall", method, *arguments)
    k.drop(method)
    k.leave(result)
    return k


def text() -> str:
    return module_text(_part(), _find(), _follow(), _call())


@functools.cache
def install() -> None:
    definition = builtin.load(text(), "__call__", builtin.ANY_ARGUMENTS, _OBJECTS, {})
    Op.__call__ = builtin.make_method(Op, definition)  # type: ignore[method-assign]
