"""Immutable graph values, and d-separation."""
