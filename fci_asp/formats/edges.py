"""A table with one edge a row: `from`, `link` and `to`. Without `link`, as bnlearn writes it, each is an arc."""

import re
from collections.abc import Callable, Iterable, Mapping
from itertools import dropwhile
from pathlib import Path

from fci_asp.errors import InputError, Place
from fci_asp.formats import sheets
from fci_asp.formats.sketch import KINDS, Sketch
from fci_asp.study import Study

COLUMNS = ("from", "link", "to")
_LINES_TO_HEADER = 6
_SHORT_LINKS = {"->": "-->", "<-": "<--"}


def sketch_of(
    records: Iterable[tuple[int, Mapping[str, str]]], place: Callable[[int], Place | None] = lambda line: None
) -> Sketch:
    """A row with `from` alone is a variable that has no edge."""
    sketch = Sketch(place=place)
    for line, record in records:
        a, link, b = record.get("from", ""), record.get("link", "-->"), record.get("to", "")
        sketch.kind = KINDS.get(record.get("kind", ""), sketch.kind)
        if a and not b and not record.get("link"):
            sketch.variables.setdefault(a)
            continue
        try:
            if not (a and b):
                raise InputError("an edge needs a name under both `from` and `to`")
            sketch.add(a, _SHORT_LINKS.get(link, link), b, line)
        except InputError as error:
            raise InputError(error.message, place(line)) from None
    return sketch


def resembles(opening: str) -> bool:
    """Is one of the first lines our header? With further columns and no `link`, it heads a table of data."""
    for line in opening.lower().split("\n", _LINES_TO_HEADER)[:_LINES_TO_HEADER]:
        cells = re.split("[,;\t]", line) if re.search("[,;\t]", line) else line.split()
        header = {cell.strip('" ') for cell in cells} - {""}
        if header == {"from", "to"} or header >= set(COLUMNS):
            return True
    return False


def read(content: str, path: Path) -> Sketch:
    rows = list(dropwhile(lambda row: not {"from", "to"} <= set(map(str.lower, row[1])), sheets.rows(content)))
    if not rows:
        raise InputError("a table of edges starts with the header `from,link,to` or `from,to`")
    header = [cell.lower() for cell in rows.pop(0)[1]]
    records = []
    for line, cells in rows:
        if len(cells) > len(header):
            raise InputError("this row has more cells than the header; quote its names", Place(str(path), line))
        records.append(
            (line, dict.fromkeys(header, "") | dict(zip(header, map(sheets.unguarded, cells), strict=False)))
        )
    return sketch_of(records, lambda line: Place(str(path), line))


def write(study: Study) -> tuple[str, list[str]]:
    sketch = Sketch.of(study)
    linked = {name for a, _, b in sketch.edges for name in (a, b)}
    rows = [*sketch.edges, *((name, "", "") for name in sketch.variables if name not in linked)]
    return sheets.text_of([(*COLUMNS, "kind"), *((*row, sketch.kind) for row in rows)]), sketch.losses()
