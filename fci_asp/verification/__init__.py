"""Checks of statements on every small graph: by a solver search, or by enumeration."""
