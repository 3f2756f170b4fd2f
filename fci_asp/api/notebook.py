"""How results display in a notebook: as pictures and tables."""

from base64 import b64encode
from contextlib import suppress
from typing import Any

from fci_asp.api.answers import Answer, Answers, Causes
from fci_asp.api.graphs import Graph
from fci_asp.api.pictures import Picture, picture
from fci_asp.api.report import edge_rows
from fci_asp.api.results import Result
from fci_asp.errors import Error
from fci_asp.views.report.page import filled

MAX_DISPLAYED_VARIABLES = 120
MAX_DISPLAYED_MATRIX = 40
_MAX_ROWS = 300
_MAX_IMAGES = 10
_NOTHING = dict.fromkeys(("heading", "image", "rows", "more", "causes", "answers", "text", "lines"), ())


def displayed(result: Result) -> str | None:
    """HTML, or None for a result that reads best as its plain text."""
    parts = _parts(result)
    return filled("notebook.html", parts=_NOTHING | parts, notes=result.notes) if parts else None


def _parts(result: Result) -> dict[str, Any]:
    if isinstance(result, Causes):
        fits = 1 < len(result.variables) <= MAX_DISPLAYED_MATRIX
        return {"causes": result, "lines": result.lines()[-1:]} if fits else {}
    if isinstance(result, Graph):
        rows, subject = edge_rows(result, result.verdicts), result.subject
        return {
            "heading": result.lines()[0],
            "image": _image(result),
            "rows": rows[:_MAX_ROWS],
            "more": max(0, len(rows) - _MAX_ROWS),
            "lines": [*(subject.analysis.evidence.summary() if subject.from_data else ()), *result.problems[:10]],
        }
    if isinstance(result, Answer | Answers):
        answers = [result] if isinstance(result, Answer) else result
        images = [_image(answer) if len(answers) <= _MAX_IMAGES else None for answer in answers]
        return {"answers": list(zip(answers, images, strict=True)), "lines": result.lines()[-1:]}
    image = _image(result)
    return {"image": image, "text": "" if isinstance(result, Picture) else str(result)} if image else {}


def _image(result: Result) -> str | None:
    """As a data address, since notebooks strip inline SVG from a file that they do not yet trust."""
    with suppress(Error):  # it has no picture, is past a limit, or ran out of time
        drawn = picture(result)
        if isinstance(result, Picture) or all(len(d.names) <= MAX_DISPLAYED_VARIABLES for d in drawn.diagrams):
            return "data:image/svg+xml;base64," + b64encode(str(drawn.export("svg")[0]).encode()).decode()
    return None
