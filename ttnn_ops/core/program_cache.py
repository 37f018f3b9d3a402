"""The program cache: what each distinct call needs in order to run again at once."""

import threading
from collections.abc import Hashable
from typing import Any

CAPACITY = 8192

#: Call key to prepared call, oldest first. Read without the lock; entries hold no tensors.
ENTRIES: dict[Hashable, Any] = {}
_LOCK = threading.RLock()


def remember(key: Hashable, entry: Any) -> None:
    with _LOCK:
        if len(ENTRIES) >= CAPACITY:
            del ENTRIES[next(iter(ENTRIES))]
        ENTRIES[key] = entry


def keys_of(device: object) -> list[Hashable]:
    with _LOCK:
        return [
            key
            for key, entry in ENTRIES.items()
            if any(device in each.and_wholes() for each in entry.devices)
        ]


def forget(device: object = None) -> None:
    """Drop the entries that involve a device or a part of it, or all entries."""
    with _LOCK:
        for key in list(ENTRIES) if device is None else keys_of(device):
            del ENTRIES[key]
