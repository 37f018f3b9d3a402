"""ATen ops as calls of ours. Importing this package fills the table."""

from ttnn_ops.pytorch.lowerings import creation, layers, movement, pointwise, reduction, views
from ttnn_ops.pytorch.lowerings.table import LOWERINGS

__all__ = ["LOWERINGS", "creation", "layers", "movement", "pointwise", "reduction", "views"]
