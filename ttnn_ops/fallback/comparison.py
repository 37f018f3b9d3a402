"""The comparison family runs in torch on the host, so it is its own reference."""

from ttnn_ops.registry.ops.comparison import pearson_correlation_coefficient

__all__ = ["pearson_correlation_coefficient"]
