"""Small delimited files that a spreadsheet may have saved, or may open."""

import csv
import io
import re
from collections.abc import Iterable

from fci_asp.errors import InputError

Row = tuple[int, list[str]]  # a line number, and the cells

_FORMULA = re.compile(r"'*\s*[=+\-@]|'*\s")


def rows(text: str) -> list[Row]:
    """The rows that hold anything. The delimiter is the one that the last row uses outside its quotes."""
    lines = re.sub(r"\Asep=.", "", text).rstrip().split("\n")
    last = re.sub(r'"[^"]*"', "", lines[-1])
    delimiter = next((mark for mark in "\t;," if mark in last), None)
    delimiter = delimiter or next((mark for mark in "\t;," if mark in lines[0] and " " not in last), " ")
    found = []
    for number, line in enumerate(lines, 1):
        try:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            raise InputError(f"line {number} has a cell that is too long for a name") from None
        if not re.search(r'\s"(?:,|$)', line):  # else a name itself ends in a space
            cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        found += [(number, cells)] * bool(cells)
    return found


def guarded(name: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the name as a formula."""
    return "'" * bool(_FORMULA.match(name)) + name


def unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def text_of(table: Iterable[Iterable[object]]) -> str:
    written = io.StringIO()
    csv.writer(written, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC).writerows(
        [guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in table
    )
    return written.getvalue()
