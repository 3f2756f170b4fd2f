"""Columns that would break a search halfway, found before it starts."""

import math
import shlex
from collections.abc import Collection, Mapping

import numpy as np

from fci_asp.errors import InputError
from fci_asp.statistics.reading.cells import Sheet
from fci_asp.statistics.table import Floats, Table

_COLLINEAR = 1e-9  # the share of a column's variance that others leave unexplained
_RIDGE = 1e-13
_SHOWN_FAULTS = 10
_HEAD_ROWS = 64
_FEWEST_TERMS = 6  # fewer may add up by chance
_ROUNDING = 2e-3
_MISSING_CODES = [99, 999, 9999, 99999]


def refuse_columns(faults: Mapping[str, str], advice: str = "") -> None:
    """Raise one error that names each of these columns with its fault, if there are any."""
    if faults:
        lines = [f"'{name}' {fault}" for name, fault in faults.items()]
        more = [f"and {len(lines) - _SHOWN_FAULTS:,} more"] * (len(lines) > _SHOWN_FAULTS)
        names = ",".join('"' + name.replace('"', '""') + '"' if "," in name else name for name in faults)
        way_out = f"Leave {'them' if len(faults) > 1 else 'it'} out with --drop {shlex.quote(names)}{advice}"
        raise InputError("\n  ".join(["not every column can be analysed:", *lines[:_SHOWN_FAULTS], *more, way_out]))


def screen(table: Table, context: Collection[str]) -> None:
    """Context columns may determine each other."""
    if len(table.names) < 2:
        raise InputError("the analysis needs at least two variables")
    with np.errstate(all="ignore"):
        refuse_columns(_without_variation(table))
    order = sorted(range(len(table.names)), key=lambda v: table.names[v] not in context)
    exempt = sum(name in context for name in table.names)
    advice = ". If such columns mark experiments, name them all with --context instead"
    refuse_columns(_duplicates(table, order, exempt), advice)
    refuse_columns(_collinear(table, order, exempt), advice)


def refuse_missing_codes(table: Table, trusted: Collection[str]) -> None:
    """A run of nines far outside a numeric column's other values is most likely a code for a missing one."""
    if table.values is None:
        return
    for extremes in (np.fmin.reduce(table.values), np.fmax.reduce(table.values)):
        for v in np.flatnonzero(np.isin(abs(extremes), _MISSING_CODES)):
            column, code = table.values[:, v], extremes[v]
            rest = column[(column != code) & ~np.isnan(column)]
            if table.kinds[v] != "numeric" or table.names[v] in trusted or (column == code).sum() < 2 or not len(rest):
                continue
            if abs(rest - code).min() > 3 * np.ptp(rest):
                raise InputError(
                    f"column '{table.names[v]}' has {code:g} in {(column == code).sum():,} rows, and otherwise runs "
                    f"from {rest.min():g} to {rest.max():g}. If that marks a missing value, add --missing {code:g}; "
                    f"if it is a measurement, add --numeric {shlex.quote(table.names[v])}"
                )


def refuse_totals(sheet: Sheet) -> None:
    """A first or last row that is the sum of the rest, under any label or none, would correlate every column."""
    for row, rest in ((0, sheet.numbers[1:]), (-1, sheet.numbers[:-1])):
        if len(rest) < _FEWEST_TERMS:
            return
        outlying = np.flatnonzero(abs(sheet.numbers[row]) > np.fmax.reduce(abs(rest[:_HEAD_ROWS])))
        if sum(_is_sum(sheet.numbers[row, v], rest[:, v]) for v in outlying) > max(1, len(outlying) / 2):
            which = "last" if row else "first"
            raise InputError(f"the {which} row is the sum of the others; delete it", sheet.place(row))


def _is_sum(total: float, terms: Floats) -> bool:
    with np.errstate(all="ignore"):
        return math.isclose(np.nansum(terms), total, rel_tol=_ROUNDING) and (abs(terms) > 0).sum() >= _FEWEST_TERMS


def _without_variation(table: Table) -> dict[str, str]:
    if table.values is None:
        return {}
    faults, head = {}, table.values[:_HEAD_ROWS]
    varies = np.fmax.reduce(head) > np.fmin.reduce(head)
    for v in np.flatnonzero(~varies | ~np.isfinite(table.means)):
        column = table.values[:, v]
        if np.isinf(column).any():
            raise InputError(
                f"column '{table.names[v]}', row {np.isinf(column).argmax() + 1:,}, is infinite; correct it"
            )
        if not np.fmax.reduce(column) > np.fmin.reduce(column):
            faults[table.names[v]] = "is empty" if np.isnan(column).all() else "is constant"
    if faults:
        return faults
    broken = np.flatnonzero(~(abs(table.correlation.diagonal() - 1) < 1e-6))
    return {table.names[v]: "has values too large or too small to square; rescale it" for v in broken}


def _duplicates(table: Table, order: list[int], exempt: int) -> dict[str, str]:
    """Columns that repeat an earlier one in other units or under other labels."""
    same = table.correlation > 1 - _COLLINEAR
    same |= table.correlation < _COLLINEAR - 1
    pairs = np.argwhere(same).tolist() if np.count_nonzero(same) > len(order) else []
    first_with: dict[bytes, int] = {}
    for v in (v for v in order if table.kinds[v] == "categorical" and len(table.levels[v]) > 2):
        assert table.values is not None
        codes = np.nan_to_num(table.values[:, v], nan=-1).astype(np.int16) + 1
        first_row = np.zeros(len(table.levels[v]) + 1, np.int32)
        first_row[codes[::-1]] = np.arange(len(codes))[::-1]
        pairs.append([first_with.setdefault(first_row[codes].tobytes(), v), v])
    place = {v: at for at, v in enumerate(order)}
    later = ((a, b) for a, b in reversed(pairs) if place[b] > place[a] and place[b] >= exempt)
    return {table.names[b]: f"duplicates '{table.names[a]}'" for a, b in later}


def _collinear(table: Table, order: list[int], exempt: int) -> dict[str, str]:
    """Columns that are sums of earlier ones. With few rows, every column is, and the tests avoid large sets instead."""
    if table.values is not None and table.missing.any():
        table = table.take(np.flatnonzero(~np.isnan(table.values).any(axis=1)))
        if table.rows < 10 * len(order) or not table.correlation.diagonal().all():
            return {}
    if table.rows <= len(order) + 3:
        return {}
    matrix = table.correlation[np.ix_(order, order)] if exempt else table.correlation.copy()
    matrix.flat[:: len(order) + 1] += _RIDGE * len(order)
    try:
        left = np.linalg.cholesky(matrix).diagonal() ** 2
    except np.linalg.LinAlgError:
        raise _not_positive_definite(matrix, [table.names[v] for v in order]) from None
    faults: dict[str, str] = {}
    for at in np.flatnonzero(left < _COLLINEAR * max(1, len(order) / 100)):
        if at >= exempt:
            terms = "earlier columns"
            if len(faults) < _SHOWN_FAULTS:
                weights = np.linalg.solve(matrix[:at, :at], matrix[:at, at])
                terms = ", ".join(f"'{table.names[order[v]]}'" for v in np.flatnonzero(abs(weights) > 1e-4)[:12])
            faults[table.names[order[at]]] = f"is collinear with {terms}"
    return faults


def _not_positive_definite(matrix: Floats, names: list[str]) -> InputError:
    weights = abs(np.linalg.eigh(matrix)[1][:, 0])
    involved = ", ".join(f"'{names[v]}'" for v in np.argsort(-weights)[:5] if weights[v] > weights.max() / 3)
    return InputError(
        f"no data have this matrix: it is not positive definite, mainly among {involved}; "
        "check their entries, give more digits, or leave one out with --drop"
    )
