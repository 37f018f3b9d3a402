"""How a tensor's values print."""

from typing import Any

import torch

from ttnn_ops.core.errors import ArgumentError

_PROFILES = ("default", "short", "full", "empty")
_OPTIONS: dict[str, Any] = {}


def set_printoptions(
    *, profile: str = "default", sci_mode: bool | str | None = None, precision: int | None = None
) -> None:
    """Choose how tensors print. torch's own print options are left alone.

    Args:
        profile: ``"short"`` prints few values, ``"full"`` all of them and ``"empty"`` none.
        sci_mode: Whether to use scientific notation; by default that depends on the values.
        precision: The number of digits after the point.
    """
    if profile.lower() not in _PROFILES:
        raise ArgumentError(
            f"set_printoptions: profile is {profile!r}; expected {' or '.join(_PROFILES)}"
        )
    if isinstance(sci_mode, str):
        sci_mode = {"true": True, "false": False}.get(sci_mode.lower())
    _OPTIONS.update(profile=profile.lower(), sci_mode=sci_mode, precision=precision)


def format_values(values: torch.Tensor) -> str:
    if _OPTIONS.get("profile") == "empty":
        return "..."
    options = _OPTIONS | {"profile": None}
    if _OPTIONS.get("profile") == "full":
        options["threshold"] = values.numel()
    elif _OPTIONS.get("profile") == "short":
        options |= {"threshold": 16, "edgeitems": 2}
    with torch._tensor_str.printoptions(**options):
        text = repr(values)
    # torch lays the numbers out; its own name and suffixes are cut off.
    text = text.removeprefix("tensor(").removesuffix(")").split("dtype=")[0]
    return text.split("size=")[0].rstrip(", \n")
