"""Small delimited files that a spreadsheet may have saved, or may open."""

import csv
import io
import re
from collections.abc import Iterable
from itertools import compress, count

from fci_asp import running
from fci_asp.errors import InputError

Row = tuple[int, list[str]]  # a line number, and the cells

_FORMULA = re.compile(r"'*[\s=+\-@]")


def rows(text: str) -> list[Row]:
    """The rows and columns that hold anything. The delimiter is the one that the last row uses outside its quotes."""
    lines = re.sub(r"\Asep=.|^```.*", "", text, flags=re.MULTILINE).rstrip().split("\n")
    last = re.sub(r'"[^"]*"', "", lines[-1])
    delimiter = next((mark for mark in "\t;," if mark in last), None)
    delimiter = delimiter or next((mark for mark in "\t;," if mark in lines[0] and " " not in last), " ")
    found = []
    for number, line in enumerate(lines, 1):
        running.check_time()
        if line.count('"') % 2:
            raise InputError(f"line {number} has a quote that is not closed; a name cannot hold a line break")
        try:
            cells = list(map(str.strip, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))))
        except csv.Error:
            raise InputError(f"line {number} has a cell that is too long for a name") from None
        found += [(number, cells)] * any(cells)
    used = {column for _, cells in found for column in compress(count(), cells)}
    for _, cells in found:
        cells[:] = [cell for column, cell in enumerate(cells) if column in used]
        while not cells[-1]:
            cells.pop()
    return found


def guarded(name: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the name as a formula. One at either end also keeps a
    space there from being taken for padding."""
    return "'" * bool(_FORMULA.match(name)) + name + "'" * _ends_in_space(name)


def unguarded(cell: str) -> str:
    cell = cell.removesuffix("'") if _ends_in_space(cell) else cell
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _ends_in_space(name: str) -> bool:
    return name.rstrip("'")[-1:].isspace()


def text_of(table: Iterable[Iterable[object]]) -> str:
    written = io.StringIO()
    csv.writer(written, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC).writerows(
        [guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in table
    )
    return written.getvalue()
