"""The native loop that allocates a program's buffers and runs its launches.

It is a real Python built-in, ``run(operands) -> outputs``, because a ctypes call costs more than a
small kernel. Threads come from the OpenMP runtime that torch has loaded, so there is one pool and
``torch.set_num_threads`` sizes it.

A program is 64-bit words: whether to release the GIL, the first and the end slot of its outputs,
the number of launches, the number of slots that they use, those slots, then the launches. A launch
is its length, its kernel's address, its tasks, whether to use threads, then parameters.
"""

import ctypes
import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch

from ttnn_ops.core.buffer import Buffer
from ttnn_ops.device.cpu import allocator, builtin
from ttnn_ops.device.cpu.builtin import PythonCode
from ttnn_ops.device.cpu.code import Code, Pointer, module_text
from ttnn_ops.device.cpu.kernel import FIRST_OPERAND_WORD, STATUS_WORD, ZERO_WORD
from ttnn_ops.device.cpu.value import F64, I32, I64, PTR, Value

PROGRAM_HEADER, LAUNCH_HEADER = 5, 4
_OPENMP = ("GOMP_parallel", "omp_get_num_threads", "omp_get_thread_num")
_OBJECTS = {
    "address": "address",
    "buffer_type": allocator.CpuBuffer,
    "pooled_type": allocator.PooledBuffer,
    "int_type": int,
    "float_type": float,
}

#: Gives the buffer of a slot after the operands: a small size in bytes, or a function of them.
Source = int | Callable[[list[Any]], Any]
Runner = Callable[[list[Any]], list[Buffer]]
#: Raises the error for a launch's number, its non-zero status and the program's slots.
Fail = Callable[[int, int, list[Any]], None]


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


def _small_buffer(k: PythonCode, size: Value) -> Value:
    nbytes = k.api("PyLong_AsSsize_t", size) + allocator.SPARE_BYTES
    block = k.new("PyBytes_FromStringAndSize", 0, nbytes)
    start = (k.api("PyBytes_AsString", block) + (allocator.ALIGNMENT - 1)) & -allocator.ALIGNMENT
    buffer = k.new("PyType_GenericAlloc", k.known("buffer_type"), 0)
    k.slot(buffer, allocator.CpuBuffer, "block")[0] = block
    k.slot(buffer, allocator.CpuBuffer, "address")[0] = k.new("PyLong_FromLongLong", start)
    return buffer


def _allocate(k: PythonCode, sources: Value, operands: Value) -> None:
    for index in k.loop(0, k.length(sources)):
        source, made = k.tuple_items(sources)[index], k.variable(k.index(0))
        for small in k.either(k.is_a(source, "int_type")):
            made.value = (
                _small_buffer(k, source)
                if small
                else k.new("PyObject_CallOneArg", source, operands)
            )
        k.append(operands, made.value)


def _fill_frame(k: PythonCode, frame: Pointer, operand: Value, failed: Callable[[], None]) -> None:
    """Write an operand as an integer (a buffer's address) and, if a number, as a double."""
    is_int = k.is_a(operand, "int_type")
    for is_number in k.either(is_int | k.is_a(operand, "float_type")):
        if not is_number:
            for plain in k.either(k.is_a(operand, "buffer_type") | k.is_a(operand, "pooled_type")):
                address = (
                    k.held(k.slot(operand, allocator.CpuBuffer, "address")[0])
                    if plain
                    else k.new("PyObject_GetAttr", operand, k.known("address"), failed=failed)
                )
                frame[0] = k.api("PyLong_AsSsize_t", address)
                k.drop(address)
            continue
        number = k.call("PyFloat_AsDouble", F64, operand)
        frame[0], frame[1] = number.to(I64), number.bitcast(I64)
        with k.when(is_int):
            frame[0] = k.api("PyLong_AsSsize_t", operand)


def _launch_all(k: Code, program: Pointer, frame: Pointer) -> Value:
    """Run launches until one fails, and return the number of the last."""
    position, shared = k.variable(program[4] + PROGRAM_HEADER), k.local(PTR, 2)
    started = k.variable(k.index(0))
    with k.while_any(lambda: (started.value < program[3]) & frame[STATUS_WORD].equals(0)):
        launch = program + position.value
        position.value += launch[0]
        started.value += 1
        for threaded in k.either(launch[3].differs(0)):
            if threaded:
                shared[0], shared[1] = frame.address, launch.address
                worker, default = Value(k, PTR, "@worker"), k.constant(0, I32)
                k.call_void("GOMP_parallel", worker, shared.address, default, default)
            else:
                _call_kernel(k, frame.address, launch, k.index(0), launch[2])
    return started.value - 1


def _run() -> Code:
    k = PythonCode("run", 2)
    state, operands = k.arguments
    words, sources, fail = (k.tuple_items(state)[index] for index in range(3))
    program = k.pointer(k.api("PyBytes_AsString", words), I64)
    _allocate(k, sources, operands)

    memory = k.api("PyMem_Malloc", (2 * k.length(operands) + FIRST_OPERAND_WORD) * 8)
    with k.when(memory.equals(0)):
        k.leave(k.api("PyErr_NoMemory"))
    frame, running = k.pointer(memory, I64), k.pointer(k.known("running"), I64)
    frame[ZERO_WORD] = frame[STATUS_WORD] = 0
    running[0] += 1

    def finish() -> None:
        running[0] -= 1
        k.call_void("PyMem_Free", memory)

    for index in k.loop(0, program[4]):
        slot = program[index + PROGRAM_HEADER]
        operand = k.new("PyList_GetItem", operands, slot, failed=finish)
        _fill_frame(k, frame + (2 * slot + FIRST_OPERAND_WORD), operand, finish)
    interpreter = k.variable(k.index(0))
    with k.when(program[0].differs(0)):
        interpreter.value = k.api("PyEval_SaveThread")
    last = _launch_all(k, program, frame)
    with k.when(program[0].differs(0)):
        k.call_void("PyEval_RestoreThread", interpreter.value)
    status = frame[STATUS_WORD]
    finish()

    with k.when(status.differs(0)):
        numbers = [k.new("PyLong_FromLongLong", each) for each in (last, status)]
        k.leave(k.call_with(fail, *numbers, operands, dropping=numbers))
    k.leave(k.api("PyList_GetSlice", operands, program[1], program[2]))
    return k


def runtime_text() -> str:
    return module_text(_worker(), _run())


@functools.cache
def _definition() -> int:
    addresses = builtin.addresses_in(ctypes.CDLL(torch._C.__file__), _OPENMP)
    addresses["running"] = ctypes.addressof(allocator.RUNNING)
    return builtin.load(runtime_text(), "run", builtin.ONE_ARGUMENT, _OBJECTS, addresses)


def native_runner(words: bytes, sources: Sequence[Source], fail: Fail) -> Runner:
    """Return the function that extends a list of operands from `sources` and runs a program."""
    runner: Runner = builtin.make_function(_definition(), (words, tuple(sources), fail), None)
    return runner
