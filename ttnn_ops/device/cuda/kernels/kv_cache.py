"""Cache writes: copy the cache as it is stored, then lay the new rows over the copy."""

from ttnn_ops.device.cuda.indices import Pages, checked_positions, position_of
from ttnn_ops.device.cuda.program import CUDA, CudaProgram
from ttnn_ops.device.view import View
from ttnn_ops.registry.ops import experimental_cache as paged_ops
from ttnn_ops.registry.ops import kv_cache as ops
from ttnn_ops.registry.plan import Plan


@ops.fill_cache.kernel(CUDA)
@ops.fill_cache_for_user_.kernel(CUDA)
@ops.update_cache.kernel(CUDA)
@ops.update_cache_for_token_.kernel(CUDA)
@paged_ops.paged_fill_cache.kernel(CUDA)
@paged_ops.paged_update_cache.kernel(CUDA)
def write(plan: Plan[ops.Write], program: CudaProgram) -> None:
    cache, rows, order, users, owners, starts, may_idle, table, period = plan.attributes
    target = program.overwrite(cache)
    steps = View.dense(0, rows.dtype, rows.shape[:3]).permute(order)
    tokens, capacity = steps.shape[2], ops.check_pages(cache, table, period)
    limit = ops.FARTHEST if period else capacity - tokens + 1
    positions = checked_positions(program, "position", starts, len(users), limit, may_idle)
    entries = (cache if table is None else table).shape[0]
    places = checked_positions(program, "user", owners, len(users), entries)
    pages, source = Pages(program, cache, table), program.dense(program.stored(rows), cache.dtype)
    width = cache.dtype.row_bytes(cache.shape[3]) if cache.dtype.is_block else cache.shape[3]
    with program.kernel("write_cache") as k:
        height, breadth = k.streaming_tile(width)
        column, has_column = k.split_columns(width, breadth)
        head, pitch, count = k.split(cache.shape[1]), k.size(width), k.size(tokens)
        # One task has all of a head's writes, so that two writes to one row keep their order.
        for user in k.loop(0, k.size(len(users))):
            start, owner = position_of(k, positions, user), position_of(k, places, user)
            for first in k.loop(k.size(max(0, tokens - (period or tokens))), count, height):
                token = k.rows(height) + first
                position = (start + token) % k.size(period) if period else start + token
                wanted = (token < count) & (k.at_most(start, owner).spread(token.shape) >= 0)
                row, exists = pages.rows(k, owner, head, position, wanted)
                line = k.offset([user + k.size(users.start), head, token], steps.strides)
                values = k.array(source).load_raw(line * pitch + column, exists & has_column)
                k.array(target).store_raw(row * pitch + column, values, exists & has_column)
                k.statement("tl.debug_barrier()")
