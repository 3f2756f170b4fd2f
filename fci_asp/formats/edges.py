"""A table with one edge a row: `from`, `link` and `to`. Without `link`, as bnlearn writes it, each is an arc."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import dropwhile
from pathlib import Path

from fci_asp.errors import InputError, Place
from fci_asp.formats import sheets
from fci_asp.formats.sketch import Sketch, kind_named
from fci_asp.language.terms import long_link
from fci_asp.study import Study

COLUMNS = ("from", "link", "to")

_OTHER_HEADINGS = {"source": "from", "target": "to", "edge": "link"}  # the first two are networkx's
_LINES_TO_HEADER = 6
_LINK = re.compile(r"[-<o]-[->o]|->|<-")


def headings(cells: Iterable[str]) -> list[str]:
    return [_OTHER_HEADINGS.get(heading, heading) for heading in map(str.lower, cells)]


def is_header(cells: Iterable[str]) -> bool:
    """With further columns and no `link`, it heads a table of data."""
    found = set(headings(cells)) - {""}
    return found == {"from", "to"} or found >= set(COLUMNS)


def resembles(opening: str) -> bool:
    lines = opening.split("\n", _LINES_TO_HEADER)[:_LINES_TO_HEADER]
    split = (re.split("[,;\t|]", line) if re.search("[,;\t|]", line) else line.split() for line in lines)
    return any(is_header(cell.strip('" ') for cell in cells) for cells in split)


def sketch_of(
    header: Iterable[str], rows: Sequence[sheets.Row], place: Callable[[int], Place | None] = lambda line: None
) -> Sketch:
    """A row with `from` alone is a variable that has no edge. A column of links may have any heading."""
    sketch, keys = Sketch(place=place), headings(header)
    if "link" not in keys:
        linked = (at for _, cells in rows for at, cell in enumerate(cells) if _LINK.fullmatch(cell))
        if (at := next((at for at in linked if keys[at] not in COLUMNS), None)) is not None:
            keys[at] = "link"
    for line, cells in rows:
        record = dict(zip(keys, cells, strict=False))
        a, link, b = (record.get(key, "") for key in COLUMNS)
        sketch.kind = kind_named(record.get("kind")) or sketch.kind
        try:
            if a and not (b or link):
                sketch.variables.setdefault(a)
                sketch.notes += [f"read '{a}' as a variable with no edge"] * (len(cells) == 1 and " " in a)
            elif not (a and b):
                raise InputError("an edge needs a name under both `from` and `to`")
            elif b == "NA" and link in ("", "NA"):
                raise InputError("NA may be R's missing value; empty the cell, or give the edge a `link` such as ->")
            else:
                sketch.add(a, long_link(link) if "link" in keys else "-->", b, line)
        except InputError as error:
            raise InputError(error.message, place(line)) from None
    return sketch


def read(content: str, path: Path) -> Sketch:
    rows = sheets.trimmed_rows(content, str(path))
    rows = list(dropwhile(lambda row: not {"from", "to"} <= set(headings(row.cells)), rows))
    if not rows:
        raise InputError("a table of edges starts with the header `from,link,to` or `from,to`")
    header = rows[0].cells
    body = [sheets.Row(line, list(map(sheets.unguarded, cells))) for line, cells in rows if cells != header]
    if all(len(cells) == len(header) + 1 and cells[0].isdecimal() for _, cells in body):  # R's row labels
        header = ["", *header]
    for line, cells in body:
        if len(cells) > len(header):
            raise InputError("this row has more cells than the header; quote its names", Place(str(path), line))
    return sketch_of(header, body, lambda line: Place(str(path), line))


def write(study: Study) -> tuple[str, list[str]]:
    sketch = Sketch.of(study)
    linked = {name for a, _, b in sketch.edges for name in (a, b)}
    rows = [*sketch.edges, *((name, "", "") for name in sketch.variables if name not in linked)]
    return sheets.text_of([(*COLUMNS, "kind"), *((*row, sketch.kind) for row in rows)]), sketch.losses()
