"""Covariance and correlation matrices: Tetrad's format, and matrices with or without row labels."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from fci_asp.errors import InputError, Place
from fci_asp.options import Options
from fci_asp.statistics.reading.cells import decimal_mark, is_number, number
from fci_asp.statistics.reading.delimited import Row, lines_of, rows_of
from fci_asp.statistics.table import Floats, Table

_LINES_ABOVE_NAMES = 8
_LINES_BELOW = 200
_ASYMMETRY = 1e-4  # as a correlation
_SAMPLE_SIZE = re.compile(r'[\s",;#(]*(?:(?:n|sample size)[\s",;:=]+)?([0-9]{1,15})[\s",;)]*', re.IGNORECASE)


def read(text: str, file: str, options: Options, declared: bool) -> Table | None:
    """The matrix that the text holds. None if it looks like a table instead, unless it is `declared` to be one."""
    head = list(islice((line for line in enumerate(lines_of(text), 1) if line[1].strip(" \t,;")), _LINES_ABOVE_NAMES))
    for position, (line, content) in enumerate(head[:-1]):
        separator = next((mark for mark in "\t;," if mark in content.strip()), " ")
        if content.count('"') % 2:
            continue
        names = [
            name for row in rows_of(iter([content]), separator, file) for name in map(str.strip, row.cells) if name
        ]
        if len(names) < 2 or any(map(is_number, names)):
            continue
        rows = (row for row in rows_of(lines_of(text), separator, file) if row.line > line)
        sizes = [int(found[1]) for _, above in head[:position] if (found := _SAMPLE_SIZE.fullmatch(above))]
        if body := _matrix_rows(rows, names, announced=bool(sizes) or declared):
            return _table(body, names, options.sample_size or (sizes[-1] if sizes else None), file, options.decimal)
    if declared:
        raise InputError(
            "expected a covariance matrix: the sample size, a line of names, and then the lower triangle or all of "
            "the matrix",
            Place(file),
        )
    return None


def _matrix_rows(rows: Iterator[Row], names: list[str], announced: bool) -> list[Row]:
    """The rows, if they are labelled with the names, or begin as a triangle does, or are as many as those of a
    symmetric square. `announced` means that a sample size came first, or that the user said so."""
    try:
        start = list(islice(rows, 3))
    except InputError:  # not the separator of this file
        return []
    first, second, *_ = [_entries(row).cells for row in start] + [[], []]
    labels = [cell.strip().casefold() for row in start[:2] for cell in [*filter(str.strip, row.cells)][:1]]
    if not any(map(is_number, first + second)):
        return []
    if labels == [name.casefold() for name in names[1:3]]:  # the corner has a heading of its own
        del names[0]
    if labels != [name.casefold() for name in names[:2]]:
        if not (second and all(map(is_number, first[:3] + second[:2]))):
            return []
        ragged = len({len(row.cells) for row in start}) > 1
        widths = [len(_entries(row).cells) for row in start[: len(names)]]
        if widths != [1, 2, 3][: len(widths)] or not (announced or ragged or len(names) > 3):
            if not (len(first) == len(second) == len(names) and (announced or first[1] == second[0])):
                return []
            start += islice(rows, len(names))
            if len(start) != len(names) and not (announced and len(_entries(start[-1]).cells) < len(names)):
                return []
    return [*start, *islice(rows, len(names) + _LINES_BELOW)]


def _entries(row: Row, label: str = "") -> Row:
    cells = [cell.strip() for cell in row.cells if cell.strip()]
    labelled = cells[0].casefold() == label.casefold()
    return Row(row.line, [part for cell in cells[labelled:] for part in cell.split()])


def _table(body: list[Row], names: list[str], rows: int | None, file: str, mark: str | None) -> Table:
    count = len(names)
    if len(body) < count:
        raise InputError(f"the matrix names {count} variables, and has {len(body)} rows", Place(file, body[-1].line))
    for line, cells in map(_entries, body[count:]):
        if found := _SAMPLE_SIZE.fullmatch(" ".join(cells)):
            rows = rows or int(found[1])
        elif not re.fullmatch(r"/knowledge|addtemporal|forbiddirect|requiredirect|\d+\*?", " ".join(cells)):
            raise InputError(
                "this line follows the matrix; delete it, or if it is knowledge, move it to a file for --knowledge",
                Place(file, line),
            )
    body = list(map(_entries, body, names))
    mark = mark or decimal_mark(cell for row in body[:50] for cell in row.cells) or _only_mark("".join(body[0].cells))
    matrix, square = np.zeros((count, count)), len(body[0].cells) > 1
    for at, (line, cells) in enumerate(body):
        if cells and cells[0] in names:
            raise InputError(f"expected the row of '{names[at]}' here, in the order of the columns", Place(file, line))
        if len(cells) != (count if square else at + 1):
            wanted = f"{count if square else at + 1} numbers, and has {len(cells)}"
            raise InputError(f"the row of '{names[at]}' needs {wanted}", Place(file, line))
        values = [number(cell, mark) for cell in cells]
        if None in values:
            raise InputError(f"'{cells[values.index(None)]}' is not a number; the matrix needs each", Place(file, line))
        matrix[at, : len(values)] = values
    return from_matrix(names, matrix if square else matrix + np.tril(matrix, -1).T, rows, Place(file))


def _only_mark(cell: str) -> str:
    """Where every entry is like 1,000, the mark is decimal: no table of covariances is all whole thousands."""
    return "comma" if "," in cell else "point"


def from_matrix(names: Sequence[str], matrix: Floats, rows: int | None, place: Place | None) -> Table:
    if rows is None:
        raise InputError("this is a covariance or correlation matrix; give its sample size with --sample-size", place)
    if matrix.shape != (len(names), len(names)) or not np.isfinite(matrix).all():
        raise InputError("with --sample-size, the source must be a square matrix with no missing entry", place)
    if (matrix.diagonal() <= 0).any():
        raise InputError(f"the variance of '{names[int(matrix.diagonal().argmin())]}' must be above 0", place)
    spread = np.sqrt(matrix.diagonal())
    gap = abs(matrix - matrix.T) / spread / spread[:, None]
    if gap.max() > _ASYMMETRY:
        a, b = divmod(int(gap.argmax()), len(names))
        raise InputError(
            f"the matrix is not symmetric: '{names[a]}' and '{names[b]}' have both {matrix[a, b]:g} and "
            f"{matrix[b, a]:g}; correct one",
            place,
        )
    return Table.of_covariance(names, matrix / 2 + matrix.T / 2, rows)
