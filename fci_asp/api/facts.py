"""`facts`."""

import json
import shlex
from typing import Any

from fci_asp import resources
from fci_asp.api.graphs import Rules
from fci_asp.api.results import Result
from fci_asp.api.subject import subject_of
from fci_asp.options import graph_kind
from fci_asp.reasoning.orientation import Orientation


class Facts(Result):
    """A clingo program: the facts behind a graph, with the names and the command that runs them in comments."""

    def __init__(self, orientation: Orientation, names: tuple[str, ...], notes: tuple[str, ...]) -> None:
        self.facts, self.names, self._notes = orientation.facts, names, notes
        self.encodings = [str(resources.encoding_path(name)) for name in orientation.encodings]
        self.command = shlex.join(["python", "-m", "clingo", "-Wno-file-included", *self.encodings, "facts.lp"])

    @property
    def notes(self) -> tuple[str, ...]:
        return self._notes

    def lines(self) -> list[str]:
        return [
            "% Save this as facts.lp, and run:",
            f"%   {self.command}",
            "% head(A,B) and tail(A,B) are the marks at B on the edge A - B. An end with neither is a circle.",
            "%",
            # JSON escapes line breaks, so that no name can leave its comment.
            *(f"% {number} = {json.dumps(name, ensure_ascii=False)}" for number, name in enumerate(self.names)),
            "",
            *self.facts.splitlines(),
        ]

    def to_json(self) -> dict[str, Any]:
        return {"names": list(self.names), "facts": self.facts, "encodings": self.encodings, "command": self.command}


def facts(source: Any, *, graph: str = "pag", rules: Rules = None, **keywords: Any) -> Facts:
    """The facts that go to clingo for the PAG or the POIPG."""
    graph = graph_kind(graph)
    subject = subject_of(source, **keywords)
    analysis = subject.analysis
    with subject.timed():
        orientation = analysis.orientation(graph, rules)
    literal = analysis.model and analysis.evidence.encodings
    unused = ("these facts give the graph without knowledge",) if analysis.knowledge else ()
    names = analysis.model.dag.names if literal and analysis.model else analysis.variables
    return Facts(orientation, names, subject.notes + unused)
