"""Which likelihood suits a table, and the figures that it needs."""

from dataclasses import dataclass
from math import log

import numpy as np

from fci_asp.statistics import expansions
from fci_asp.statistics.scores import counts, gaussian
from fci_asp.statistics.scores.missing import expected_correlation
from fci_asp.statistics.scores.scorer import Scorer, calibrate
from fci_asp.statistics.table import Floats, Integers, Table

LIKELIHOODS = {
    "linear": "linear effects",
    "ranks": "linear effects on ranks",
    "curved": "curved effects (splines)",
    "tables": "probability tables",
}

_FURTHER_PARAMETER = 0.3  # times ln n; BIC's 0.5 loses edges of variables with several columns
_TABLE_EDGE = 3.2  # the score of tables charges for parameters by itself, so this is for the edge as such
_IMAGINARY_ROWS = 50
_MAX_TABLE_LEVELS = 12
_COMPLETE_SHARE = 0.9  # of the rows, for tables, which use no others
_MAX_CURVED_VARIABLES = 1_000
_MAX_CURVED_CELLS = 20_000_000
_LEVERAGE = 0.2  # the share of a column's variance that one cell may hold before ranks take over


@dataclass(frozen=True)
class Design:
    """`gram` has the correlations of the columns that stand for the variables, and `columns` says whose they are."""

    likelihood: str
    gram: Floats
    columns: Integers
    table: Table  # on the scale that is fitted
    observed: Floats  # the share of each variable's cells that are not missing

    def scorer(self, penalty: float) -> Scorer:
        """With `penalty` 1, an edge with one parameter has BIC's price."""
        size = len(self.columns)
        codes, levels = np.zeros((1, 1), np.uint8), np.zeros(0, np.int64)
        price, each = penalty * log(self.table.rows) / 2, penalty * log(self.table.rows) * _FURTHER_PARAMETER
        if self.likelihood == "tables" and self.table.values is not None:
            codes, levels = self.table.values.astype(np.uint8), np.array([len(of) for of in self.table.levels])
            price, each = penalty * _TABLE_EDGE, 0.0
        memory = np.full((1 << min(max(size * 4096, 1).bit_length(), 22), 2), -1.0)
        inflation = 1 / (self.observed * self.observed.mean() ** 0.5)
        normal = gaussian.gaussian(self.gram, self.columns, self.table.rows)
        tables = counts.counts(codes, levels, _IMAGINARY_ROWS)
        scorer = Scorer(normal, tables, price, each, inflation, np.zeros(size), memory, np.zeros(1))
        calibrate(scorer, np.zeros(1, np.int64))
        return scorer


def straight_designs(table: Table) -> list[Design]:
    """The designs without curves, the likeliest first."""
    if table.values is None:
        return [_design("linear", table)]
    if set(table.kinds) == {"categorical"} and max(map(len, table.levels)) <= _MAX_TABLE_LEVELS:
        complete = np.flatnonzero(~np.isnan(table.values).any(axis=1))
        if len(complete) >= _COMPLETE_SHARE * table.rows:
            return [_design("tables", table.take(complete))]
    raw = expansions.normal_scores(table, ("ordinal",))
    if "numeric" not in table.kinds:
        return [_design("linear", raw)]
    designs = [_design("linear", raw)] if _is_tame(table) else []
    designs.append(_design("ranks", expansions.normal_scores(raw, ("numeric",))))
    # Of all the monotone scales of jointly normal columns, their own has the largest correlations (Lancaster 1957).
    return sorted(designs, key=lambda design: -round(float(np.linalg.norm(design.gram)), 9))


def curved_design(table: Table) -> Design | None:
    """None if the table is too large for splines."""
    if len(table.names) > _MAX_CURVED_VARIABLES or len(table.names) * table.rows > _MAX_CURVED_CELLS:
        return None
    return _design(
        "curved", expansions.normal_scores(table, ("ordinal",) if _is_tame(table) else ("ordinal", "numeric"))
    )


def _is_tame(table: Table) -> bool:
    """Is every numeric column free of cells that hold much of its variance?"""
    assert table.values is not None
    for v in (v for v, kind in enumerate(table.kinds) if kind == "numeric"):
        squares = (table.values[:, v] - table.means[v]) ** 2
        if np.nanmax(squares, initial=0) > max(_LEVERAGE, 20 / table.rows) * np.nansum(squares):
            return False
    return True


def _design(likelihood: str, table: Table) -> Design:
    size = len(table.names)
    observed = np.maximum(1 - table.missing / table.rows, 1 / table.rows)
    wide = likelihood == "curved" or any(expansions.is_unordered(table, v) for v in range(size))
    if wide or table.missing.any():
        expanded = expansions.design(table, likelihood == "curved")
        gram = expected_correlation(expanded) if table.missing.any() else expanded.correlation
        columns = expanded.layout[:, :3]
    else:
        gram, columns = table.correlation, np.column_stack([np.arange(size), np.ones((size, 2), np.int64)])
    gram, columns = np.ascontiguousarray(gram), np.ascontiguousarray(columns)
    return Design(likelihood, gram, columns, table, observed)
