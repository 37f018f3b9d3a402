"""Changes of storage, which lend the input's bytes unless the dtype changes."""

from ttnn_ops.device.shared.core import convert
from ttnn_ops.registry.ops import data_movement_storage as ops
from ttnn_ops.registry.prepare import EVERY_BACKEND

ops.clone.kernel(EVERY_BACKEND)(convert)
ops.move.kernel(EVERY_BACKEND)(convert)
ops.copy.kernel(EVERY_BACKEND)(convert)
ops.assign.kernel(EVERY_BACKEND)(convert)
ops.tilize.kernel(EVERY_BACKEND)(convert)
ops.tilize_with_zero_padding.kernel(EVERY_BACKEND)(convert)
ops.tilize_with_val_padding.kernel(EVERY_BACKEND)(convert)
ops.untilize.kernel(EVERY_BACKEND)(convert)
ops.fill_implicit_tile_padding.kernel(EVERY_BACKEND)(convert)
