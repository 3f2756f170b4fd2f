"""Delimited text: which mark separates the cells, where the header is, and the rows below it."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from fci_asp import running
from fci_asp.errors import InputError, Place
from fci_asp.options import SEPARATORS, Options
from fci_asp.statistics.reading.cells import MISSING, ColumnReader, Sheet, decimal_mark, is_number, word

_SAMPLE_ROWS = 60
_SAMPLE_COLUMNS = 40
_BLOCK_CHARACTERS = 2**20
_BLOCK_CELLS = 2**15
_SUMMARY_WORDS = {"total", "totals", "grand total", "sum", "mean", "average"}


class Row(NamedTuple):
    line: int  # where it ends
    cells: list[str]


def lines_of(text: str, task: str = "") -> Iterator[str]:
    """Lazily, since a list of them would double the memory that a large file takes."""
    start = 0
    while start < len(text):
        running.check_time()
        if task:
            running.progress(task, start, len(text))
        stop = text.find("\n", start + _BLOCK_CHARACTERS) + 1 or len(text)
        yield from text[start:stop].removesuffix("\n").split("\n")
        start = stop


def rows_of(lines: Iterator[str], separator: str, file: str) -> Iterator[Row]:
    """The rows that are neither empty nor comments."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    ended = 0
    try:
        for cells in reader:
            if reader.line_num > ended + 1 and any(cell.count("\n") and cell.count(separator) > 8 for cell in cells):
                raise csv.Error
            ended = reader.line_num
            comment = cells and cells[0].startswith(("# ", "//")) and (ended > 1 or not any(cells[1:]))
            if any(map(str.strip, cells)) and not (comment and (separator == " " or not all(cells[1:] or [""]))):
                yield Row(ended, cells)
    except csv.Error:
        raise InputError('a cell here is too long; is a closing " missing?', Place(file, ended + 1)) from None


def read(text: str, file: str, options: Options, separator: str | None = None) -> Sheet:
    declared = re.match(r'"?sep=(.)"?\n', text)  # Excel's own line
    separator = separator or SEPARATORS.get(options.separator or "", options.separator) or (declared and declared[1])
    separator = separator or _separator(text, file)
    first_line = options.header or 0
    rows = (row for row in rows_of(lines_of(text, "Reading"), separator, file) if row.line >= first_line)
    sample = list(islice(rows, _SAMPLE_ROWS))
    if len(sample) < 2:
        raise InputError("it has no rows of data; a table has a line of names, and then a line a sample", Place(file))
    skipped, names = _header(sample, options.header, file)
    body = sample[skipped:]
    if not body:
        raise InputError("there are no rows below this header", Place(file, sample[-1].line))
    marks = [options.decimal] * len(names) if options.decimal else _decimal_marks(body, len(names), separator)
    numeric = "comma" not in marks and is_number(body[0].cells[0]) and "\n" not in "".join(body[0].cells)
    plain = _plain_numbers(text, body[0].line, separator, len(names)) if numeric else None
    sheet = Sheet(names, plain) if plain is not None else _any_cells(chain(body, rows), names, marks, file)
    sheet.file = file
    layout = [f"the header on line {sample[skipped - 1].line}"] * (skipped > 1) + ["decimal commas"] * (
        "comma" in marks
    )
    sheet.notes += [f"read with {' and '.join(layout)}"] if layout else []
    return sheet


def _separator(text: str, file: str) -> str:
    """The mark that splits the most lines into the same number of cells."""
    head = list(islice(lines_of(text), 2 * _SAMPLE_ROWS))

    def steady_lines(separator: str) -> int:
        try:
            rows = [row.cells for row in rows_of(iter(head), separator, file)]
        except InputError:
            return 1
        padding = separator.isspace() and all(cell.endswith((",", ";", "|")) for row in rows[-1:] for cell in row[:-1])
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return 0 if padding else max(widths.values(), default=0)

    present = [mark for mark in SEPARATORS.values() if any(mark in line for line in head)]
    return present[0] if len(present) == 1 else max(present or ",", key=steady_lines)


def _header(sample: Sequence[Row], line: int | None, file: str) -> tuple[int, list[str]]:
    """How many rows to skip, and the names. The header is the first row with a cell over each column that is in use,
    except that a first column of row labels may have none."""
    filled = [{at for at, cell in enumerate(row.cells) if cell.strip()} for row in sample]
    if line == 0:
        return 0, [f"X{at + 1}" for at in range(len(sample[0].cells))]
    lower = filled[len(filled) // 2 :]
    used = sorted(at for at, count in Counter(chain(*lower)).items() if 2 * count >= len(lower))
    needed = set(used[1:] if len(used) > 2 else used)
    at = 0 if line else next((at for at, cells in enumerate(filled) if cells >= needed), 0)
    width = len(sample[-1].cells)
    if not line and _is_data(sample[at].cells, sample[at + 1 :]):
        if at == 0 or len(filled[at - 1]) < max(2, len(used) // 2):
            raise InputError(
                "this line looks like data, and no line above it names the columns; add one, "
                f"or pass --header 0 to call them X1, X2, ..., or --header {sample[at].line} if these are the names",
                Place(file, sample[at].line),
            )
        at -= 1
    names = list(map(word, sample[at].cells))
    unlabelled_rows = (
        len(names) == width - 1 and width - 1 in used and all(len(r.cells) == width for r in sample[at + 1 :])
    )
    return at + 1, [""] * unlabelled_rows + names  # R writes no cell above its row labels


def _is_data(cells: Sequence[str], below: Sequence[Row]) -> bool:
    """Are most of the cells numbers, or words that recur below? Numbers that count up are names, such as years."""
    shown = [(at, cell.strip()) for at, cell in enumerate(cells) if cell.strip()][:_SAMPLE_COLUMNS]
    below = [row for row in below if row.cells != cells]

    def recurs(at: int, cell: str) -> bool:
        return any(at < len(row.cells) and row.cells[at].strip() == cell for row in below)

    whole = [int(cell) for _, cell in shown if cell.isdecimal() and len(cell) < 10]
    counting = len(whole) == sum(is_number(cell) for _, cell in shown) > 1 and set(np.diff(whole)) == {1}
    if counting and not any(recurs(*pair) for pair in shown[1:]):
        return False
    return 2 * sum(is_number(cell) or cell.lower() in MISSING or recurs(at, cell) for at, cell in shown) > len(shown)


def _decimal_marks(body: Sequence[Row], width: int, separator: str) -> list[str | None]:
    """A column that does not show its own mark has the table's."""
    overall = decimal_mark(cell for row in body for cell in row.cells[:_SAMPLE_COLUMNS])
    if not any("," in "".join(row.cells) for row in body):
        return [overall] * width
    own = (decimal_mark(row.cells[at] for row in body if at < len(row.cells)) for at in range(width))
    return [mark or overall for mark in own]


def _plain_numbers(text: str, first_line: int, separator: str, width: int) -> np.ndarray | None:
    """A table of nothing but numbers, which numpy reads several times faster."""
    try:
        lines = islice(lines_of(text, "Reading"), first_line - 1, None)
        values = np.loadtxt(lines, delimiter=None if separator == " " else separator, comments=None, ndmin=2)
    except ValueError:
        return None
    return values if values.shape[1] == width and not np.isinf(values).any() else None


def _any_cells(rows: Iterator[Row], names: list[str], marks: Sequence[str | None], file: str) -> Sheet:
    readers, notes, lines = [ColumnReader(mark) for mark in marks], list[str](), []
    kept = _full_rows(rows, names, file, notes)
    while block := list(islice(kept, max(_BLOCK_CELLS // len(names), 200))):
        lines.append(np.array([row.line for row in block]))
        for reader, cells in zip(readers, zip(*(row.cells for row in block), strict=True), strict=True):
            reader.add(cells)
    if not lines:
        raise InputError("there are no rows below the header", Place(file))
    numbers = np.empty((sum(map(len, lines)), len(names)), order="F")
    words = {at: found for at, reader in enumerate(readers) if (found := reader.finish(numbers[:, at]))}
    return Sheet(names, numbers, words, file, np.concatenate(lines), notes)


def _full_rows(rows: Iterator[Row], names: list[str], file: str, notes: list[str]) -> Iterator[Row]:
    """The rows of data, each as wide as the header. A repeated header is skipped, and so are remarks at the end."""
    width = len(names)
    named = max(at for at, name in enumerate(names) if name) + 1
    remarks: list[Row] = []
    last, labels = None, Counter[str]()
    for row in rows:
        cells = row.cells
        if named > 1 and not any(cells[1:]) and (len(cells) < named or " " in cells[0]) and not is_number(cells[0]):
            remarks.append(row)
            continue
        for line, cells in (*remarks, row):
            if len(cells) != width:
                if len(cells) < named or any(map(str.strip, cells[width:])):
                    raise InputError(
                        f"this row has {len(cells):,} cells, and the header has {named:,}; mend the row (a cell that "
                        "holds the separator goes in double quotes), or pass --separator or --header",
                        Place(file, line, text=" | ".join(cells)),
                    )
                cells = (cells + [""] * width)[:width]
            if cells[0].strip() != names[0] or [cell.strip() for cell in cells] != names:
                last = Row(line, cells)
                if (label := cells[0].strip(" :").lower()) in _SUMMARY_WORDS:
                    labels[label] += 1
                yield last
        remarks.clear()
    if last and labels[last.cells[0].strip(" :").lower()] == 1:
        raise InputError(f"the row '{last.cells[0]}' sums up the others; delete it", Place(file, last.line))
    if remarks:
        notes.append(f"left out the remarks from line {remarks[0].line} on")
