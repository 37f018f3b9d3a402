"""Every registered operation, by its name in TTNN.

The registry fills it. It lives here so that ``Tensor``'s operators can reach their ops.
"""

from typing import Any

OPERATIONS: dict[str, Any] = {}
