"""The native loop that runs a program's launches.

It is a real Python built-in, ``run(program: bytes, operands: list) -> status``, because a ctypes
call costs more than a small kernel. Threads come from the OpenMP runtime that torch has loaded, so
there is one pool and ``torch.set_num_threads`` sizes it.

A program is 64-bit words: whether to release the GIL, the number of launches, then the launches.
A launch is its length, its kernel's address, its tasks, whether to use threads, then parameters.
"""

import ctypes
import functools
import re
import struct
from collections.abc import Callable
from typing import Any

import torch

from ttnn_ops.device.cpu import compiler
from ttnn_ops.device.cpu.code import Code, Pointer
from ttnn_ops.device.cpu.kernel import FIRST_OPERAND_WORD, STATUS_WORD, ZERO_WORD
from ttnn_ops.device.cpu.target import host_target
from ttnn_ops.device.cpu.value import F64, I32, I64, PTR, Value

PROGRAM_HEADER, LAUNCH_HEADER = 2, 4
_OPENMP = ("GOMP_parallel", "omp_get_num_threads", "omp_get_thread_num")
_FASTCALL = 0x80


def _call_kernel(k: Code, frame: Value, launch: Pointer, first: Value, end: Value) -> None:
    k.call_void(
        k.pointer(launch[1], I64).address, frame, (launch + LAUNCH_HEADER).address, first, end
    )


def _worker() -> Code:
    """Give each thread one run of tasks: the same run in the next op finds its data in cache."""
    k = Code("worker", [PTR])
    shared = Pointer(k.arguments[0], PTR)
    launch = Pointer(shared[1], I64)
    threads, thread = (k.call(name, I32).to(I64) for name in _OPENMP[1:])
    first, end = (launch[2] * share // threads for share in (thread, thread + 1))
    _call_kernel(k, shared[0], launch, first, end)
    return k


def _fill_frame(k: Code, frame: Pointer, operands: Value, count: Value, names: Pointer) -> None:
    """Write each operand as an integer (a buffer's address) and, if a number, as a double."""
    address_name, int_type, float_type = (names[index] for index in range(3))
    for slot in k.loop(0, count):
        operand = k.call("PyList_GetItem", I64, operands, slot)
        words, kind = frame + (2 * slot + FIRST_OPERAND_WORD), k.call("PyObject_Type", I64, operand)
        k.call_void("Py_DecRef", kind)
        for is_number in k.either(kind.equals(int_type) | kind.equals(float_type)):
            if not is_number:
                address = k.call("PyObject_GetAttr", I64, operand, address_name)
                words[0] = k.call("PyLong_AsLongLong", I64, address)
                k.call_void("Py_DecRef", address)
                continue
            number = k.call("PyFloat_AsDouble", F64, operand)
            words[0], words[1] = number.to(I64), number.bitcast(I64)
            with k.when(kind.equals(int_type)):
                words[0] = k.call("PyLong_AsLongLong", I64, operand)


def _run() -> Code:
    k = Code("run", [PTR, PTR, I64], PTR)
    names = k.pointer(k.call("PyBytes_AsString", PTR, k.arguments[0]), I64)
    arguments = Pointer(k.arguments[1], PTR)
    program = k.pointer(k.call("PyBytes_AsString", PTR, arguments[0]), I64)
    count = k.call("PyList_Size", I64, arguments[1])
    memory = k.call("PyMem_Malloc", I64, (2 * count + FIRST_OPERAND_WORD) * 8)
    with k.when(memory.equals(0)):
        k.leave(k.call("PyErr_NoMemory", PTR))
    frame = k.pointer(memory, I64)
    frame[ZERO_WORD] = frame[STATUS_WORD] = 0
    _fill_frame(k, frame, arguments[1], count, names)

    interpreter = k.variable(k.index(0))
    with k.when(program[0].differs(0)):
        interpreter.value = k.call("PyEval_SaveThread", I64)
    position, shared = k.variable(k.index(PROGRAM_HEADER)), k.local(PTR, 2)
    for _ in k.loop(0, program[1]):
        launch = program + position.value
        position.value += launch[0]
        with k.when(frame[STATUS_WORD].equals(0)):
            for threaded in k.either(launch[3].differs(0)):
                if threaded:
                    shared[0], shared[1] = frame.address, launch.address
                    worker, default = Value(k, PTR, "@worker"), k.constant(0, I32)
                    k.call_void("GOMP_parallel", worker, shared.address, default, default)
                else:
                    _call_kernel(k, frame.address, launch, k.index(0), launch[2])
    with k.when(program[0].differs(0)):
        k.call_void("PyEval_RestoreThread", interpreter.value)

    status = k.call("PyLong_FromLongLong", PTR, frame[STATUS_WORD])
    k.call_void("PyMem_Free", memory)
    k.leave(status)
    return k


def runtime_text() -> str:
    return _worker().text() + _run().text()


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


_ADDRESS_NAME = "address"
_DEFINITIONS: list[_MethodDefinition] = []


@functools.cache
def native_runner() -> Callable[[bytes, list[Any]], int]:
    text = runtime_text()
    libraries: dict[str, ctypes.CDLL] = dict.fromkeys(
        re.findall(r"@(Py\w+)", text), ctypes.pythonapi
    )
    libraries |= dict.fromkeys(_OPENMP, ctypes.CDLL(torch._C.__file__))
    imports = {
        name: ctypes.cast(library[name], ctypes.c_void_p).value or 0
        for name, library in libraries.items()
    }
    address = compiler.load(text, "run", host_target(), imports)
    _DEFINITIONS.append(definition := _MethodDefinition(b"run", address, _FASTCALL, None))
    make = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)
    names = struct.pack("3Q", id(_ADDRESS_NAME), id(int), id(float))
    runner: Callable[[bytes, list[Any]], int] = make(("PyCFunction_NewEx", ctypes.pythonapi))(
        ctypes.addressof(definition), names, None
    )
    return runner
