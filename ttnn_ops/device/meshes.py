"""Opening meshes of devices."""

from collections.abc import Sequence

from ttnn_ops.core.device import Device
from ttnn_ops.core.mesh import check_one_device
from ttnn_ops.device.backends import open_device


def open_mesh_device(
    mesh_shape: Sequence[int] | None = None, *hints: object, **named_hints: object
) -> Device:
    """Open a mesh of one CPU device. The other arguments are hardware hints."""
    check_one_device("open_mesh_device", mesh_shape)
    return open_device()
