"""Declaring ops and dispatching calls to them."""
