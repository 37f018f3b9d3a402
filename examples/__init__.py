"""Models written with ttnn_ops."""
