"""From a file, a DataFrame or an array to a Table."""

from fci_asp.statistics.reading.sources import read_table

__all__ = ["read_table"]
