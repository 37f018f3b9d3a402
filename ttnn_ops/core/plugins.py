"""Entry points, through which other packages add ops, kernels, grids and back ends."""

import functools
from importlib import metadata

from ttnn_ops.core.errors import RegistrationError

#: A module that declares ops and attaches their fallbacks. It is imported with ``ttnn_ops``.
OPS = "ttnn_ops.ops"
#: A module that attaches kernels. It is imported when the first device opens.
KERNELS = "ttnn_ops.kernels"
#: A module that declares grids. It is imported by the sweeps.
GRIDS = "ttnn_ops.grids"
#: A module that defines ``BACKEND``. The entry point's name is the back end's.
BACKENDS = "ttnn_ops.backends"


@functools.cache
def _installed() -> metadata.EntryPoints:
    return metadata.entry_points()  # type: ignore[return-value]


def entry_points(group: str) -> list[metadata.EntryPoint]:
    return sorted(_installed().select(group=group), key=lambda entry: entry.name)


def load(group: str) -> None:
    for entry in entry_points(group):
        try:
            entry.load()
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise RegistrationError(
                f"the plug-in {entry.value} ({group}) failed: {cause}"
            ) from error
