"""Changes of shape, which all run the kernel of reshape."""

from ttnn_ops.device.shared.data_movement import reshape
from ttnn_ops.registry.ops import data_movement_shapes as ops
from ttnn_ops.registry.prepare import EVERY_BACKEND

ops.unsqueeze.kernel(EVERY_BACKEND)(reshape)
ops.squeeze.kernel(EVERY_BACKEND)(reshape)
ops.view.kernel(EVERY_BACKEND)(reshape)
ops.reshape_on_device.kernel(EVERY_BACKEND)(reshape)
