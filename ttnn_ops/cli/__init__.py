"""The commands of ``python -m ttnn_ops``."""
