"""TTNN's ``kv_cache`` namespace."""

from ttnn_ops.registry.ops.kv_cache import fill_cache_for_user_, update_cache_for_token_

__all__ = ["fill_cache_for_user_", "update_cache_for_token_"]
