"""An example plug-in for ttnn_ops."""
