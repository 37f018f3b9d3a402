"""Cache writes: check every position, then lay the new rows over the cache as it is stored."""

from functools import partial

from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.launch import TASK_ELEMENTS, blocks_of
from ttnn_ops.device.cpu.positions import (
    cache_arguments,
    cache_row,
    explain_ranges,
    read_integers,
    require,
)
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.runs import copy_run
from ttnn_ops.device.cpu.value import I64, U8
from ttnn_ops.device.view import View
from ttnn_ops.registry.ops import experimental_cache as paged_ops
from ttnn_ops.registry.ops import kv_cache as ops
from ttnn_ops.registry.plan import Plan


@kernel
def _place_rows(k: KernelCode, paged: bool, may_idle: bool, writes: bool) -> None:
    """A task is some tokens of one head. Writes that may meet share a task, to keep order."""
    source, target, row_bytes = k.buffer("source", U8), k.buffer("target", U8), k.size("row_bytes")
    user_step, head_step, token_step = map(k.size, ("user_step", "head_step", "token_step"))
    for task in k.tasks():
        head, part = task // k.size("parts"), task % k.size("parts")
        for user in k.loop(0, k.size("users")):
            owner, start = k.buffer("owners", I64)[user], k.buffer("starts", I64)[user]
            with k.when(start.differs(ops.IDLE) if may_idle else start.equals(start)):
                require(k, "position", start, k.size("start_limit"), user)
                require(k, "user", owner, k.size("owner_limit"), user)
                first = (user + k.size("first_user")) * user_step + head * head_step
                for token in k.loop(*k.block(part, k.size("part_tokens"), k.size("tokens"))):
                    row = cache_row(k, paged, owner, head, (start + token) % k.size("period"))
                    line = source + (first + token * token_step) * row_bytes
                    if writes:
                        copy_run(k, target + row * row_bytes, line, row_bytes)


@ops.fill_cache.kernel(CPU)
@ops.fill_cache_for_user_.kernel(CPU)
@ops.update_cache.kernel(CPU)
@ops.update_cache_for_token_.kernel(CPU)
@paged_ops.paged_fill_cache.kernel(CPU)
@paged_ops.paged_update_cache.kernel(CPU)
def write(plan: Plan[ops.Write], program: CpuProgram) -> None:
    cache, rows, order, users, owners, starts, may_idle, table, period = plan.attributes
    target = program.overwrite(cache)
    steps = View.dense(0, rows.dtype, rows.shape[:3]).permute(order)
    tokens, capacity = steps.shape[2], ops.check_pages(cache, table, period)
    start_limit = ops.FARTHEST if period else capacity - tokens + 1
    owner_limit = (cache if table is None else table).shape[0]
    positions, entries = (read_integers(program, each, len(users)) for each in (starts, owners))
    lookup = cache_arguments(program, cache, table)
    explain_ranges(
        program,
        position=(positions, start_limit),
        user=(entries, owner_limit),
        page=(lookup["page_table"], cache.shape[0]),
    )
    arguments = dict(
        source=program.dense(program.stored(rows), cache.dtype),
        target=target,
        row_bytes=cache.dtype.row_bytes(cache.shape[3]),
        **dict(zip(("user_step", "head_step", "token_step"), steps.strides, strict=True)),
        first_user=users.start,
        users=len(users),
        tokens=tokens,
        owners=entries,
        owner_limit=owner_limit,
        starts=positions,
        start_limit=start_limit,
        period=period or capacity,
        **lookup,
    )
    program.checks_first = True
    variant = partial(_place_rows, table is not None, may_idle)
    program.launch(variant(False), 1, len(users) * tokens, parts=1, part_tokens=tokens, **arguments)
    apart = len(users) == 1 and table is None and not period
    part = max(1, TASK_ELEMENTS // max(1, cache.shape[3]) if apart else tokens)
    arguments |= {"parts": blocks_of(tokens, part), "part_tokens": part}
    tasks = cache.shape[1] * blocks_of(tokens, part)
    program.launch(variant(True), tasks, rows.logical_volume(), **arguments)
