"""The adjusted linear coefficient of an exposure, by least squares."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fci_asp.statistics import expansions
from fci_asp.statistics.table import Floats, Table

LEVEL = 0.95


class Coefficient(NamedTuple):
    """In the columns' own units. A column with two levels counts as 0 and 1, and an ordinal one by position."""

    estimate: float
    low: float
    high: float
    rows: int


def coefficient(table: Table, exposure: int, outcome: int, adjusted: Sequence[int]) -> Coefficient | None:
    """None if either end has unordered levels, or if the rows that lack no cell do not determine it."""
    from scipy.special import stdtrit

    if expansions.is_unordered(table, exposure) or expansions.is_unordered(table, outcome):
        return None
    covariance, rows = _moments(table.select([exposure, outcome, *adjusted]))
    spread = np.sqrt(covariance.diagonal())
    if not spread[:2].all():
        return None
    varying = np.flatnonzero(spread)
    correlation = covariance[np.ix_(varying, varying)] / np.outer(spread[varying], spread[varying])
    slopes, _, rank, _ = np.linalg.lstsq(correlation[2:, 2:], correlation[2:, :2], rcond=1e-10)
    (of_x, shared), (_, of_y) = correlation[:2, :2] - correlation[:2, 2:] @ slopes
    freedom = rows - rank - 2
    if freedom < 1 or of_x < 1e-10:
        return None
    error = (max(of_y - shared**2 / of_x, 0) / of_x / freedom) ** 0.5
    ends = shared / of_x + np.array([0, -1, 1]) * error * stdtrit(freedom, (1 + LEVEL) / 2)
    estimate, low, high = (ends * spread[1] / spread[0]).tolist()
    return Coefficient(estimate, low, high, rows)


def _moments(table: Table) -> tuple[Floats, int]:
    if table.covariance is not None:
        return table.covariance, table.rows
    assert table.values is not None
    complete = table.values[~np.isnan(table.values).any(axis=1)]
    columns = [
        column[:, None] == np.arange(1, len(table.levels[v])) if expansions.is_unordered(table, v) else column
        for v, column in enumerate(complete.T)
    ]
    return np.cov(np.column_stack(columns).T) if len(complete) > 1 else np.zeros((2, 2)), len(complete)
