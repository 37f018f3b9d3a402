"""Number formats, tensors, devices, configuration and errors."""
