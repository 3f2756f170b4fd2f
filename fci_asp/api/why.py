"""`why`."""

from typing import Any

from fci_asp.api.results import Result
from fci_asp.api.subject import Subject, subject_of
from fci_asp.graphs.marked import CIRCLE, HEAD, Edge
from fci_asp.graphs.separation import inducing_path
from fci_asp.language.claims import Claim
from fci_asp.language.names import spell
from fci_asp.language.writer import edge_text
from fci_asp.options import graph_kind
from fci_asp.reasoning.edges import MarkProof, prove_mark
from fci_asp.reasoning.graphs import graph_of
from fci_asp.reasoning.verdicts import decide
from fci_asp.search.listed import statement_of
from fci_asp.views import proofs
from fci_asp.views.graphs import meaning
from fci_asp.views.words import braced, indented, listed, path_text


class Adjacency:
    """Why one pair is adjacent or not."""

    def __init__(self, subject: Subject, a: int, b: int, joined: bool) -> None:
        self._subject, self._joined = subject, joined
        self.separating_set: list[str] | None = None
        self.inducing_path: str | None = None
        self.test: dict[str, Any] = subject.analysis.evidence.deciding_test(a, b) if subject.from_data else {}
        self.reason = self._explain(a, b)

    def _explain(self, a: int, b: int) -> list[str]:
        analysis = self._subject.analysis
        if analysis.is_open:
            claim = Claim("adjacent", ((analysis.variables[a],), (analysis.variables[b],)))
            [finding] = decide(analysis, [analysis.bind(claim)])
            return proofs.sentences(analysis, finding.steps) or ["The statements leave open whether they are adjacent."]
        if not self._joined:
            separator = analysis.separator(a, b)
            self.separating_set = [analysis.variables[v] for v in sorted(separator)]
            return [f"They are separated: {statement_of(analysis.variables, (a, b, separator))}."]
        if analysis.model and (path := inducing_path(analysis.model.dag, a, b)):
            self.inducing_path = path_text(analysis.model.dag.names, a, path)
            return [f"No observed set separates them, because of the inducing path {self.inducing_path}."]
        if not self._subject.from_data and analysis.complete:
            return ["No observed set separates them."]
        if analysis.evidence.model:
            return ["In the model that fits the data best, no observed set separates them."]
        return ["No set that was tried separates them."]

    def lines(self) -> list[str]:
        test = self.test
        if not test:
            return self.reason
        p_value = "could not be computed" if test.get("p_value") is None else f"p = {test['p_value']:.3g}"
        which = "The test that came closest" if self._joined else "The deciding test"
        given = f"{test['test']} given {braced(test['given'])}"
        return [*self.reason, f"{which}: {given}, {p_value}, on {test['rows']:,} rows."]


def mark_heading(kind: str, mark: str, name: str) -> str:
    """What stands above the proof of a mark. For a circle, it is the whole reason."""
    if mark != CIRCLE:
        return f"The {'arrowhead' if mark == HEAD else 'tail'} at {spell(name)}:"
    if kind == "poipg":
        return f"The circle at {spell(name)}: no rule of the paper settles this end."
    return f"The circle at {spell(name)}: some models that fit have an arrowhead there, and some a tail."


class Why(Result):
    """Why a pair is adjacent or not, and the proof of each mark on its edge."""

    def __init__(self, subject: Subject, kind: str, a: int, b: int) -> None:
        analysis = subject.analysis
        self.subject, self.kind = subject, kind
        self.pair = analysis.variables[a], analysis.variables[b]
        found = graph_of(analysis, kind)
        self.marked = graph = found.graph
        self.edge: Edge | None = graph.edge(a, b) if (a, b) in graph.marks else None
        self.adjacent = None if found.possible and (a, b) in found.possible.marks else self.edge is not None
        self.adjacency = adjacency = Adjacency(subject, a, b, self.edge is not None)
        self.separating_set, self.inducing_path = adjacency.separating_set, adjacency.inducing_path
        self.test = adjacency.test
        ends = [(b, a), (a, b)] if self.edge and analysis.complete and not analysis.flaws else []
        self.marks: list[MarkProof] = [prove_mark(analysis, graph, *end) for end in ends]

    @property
    def exit_status(self) -> int:
        return 3 if not self.subject.analysis.complete else 1 if self.subject.analysis.flaws else 0

    @property
    def notes(self) -> tuple[str, ...]:
        return self.subject.notes

    def lines(self) -> list[str]:
        analysis = self.subject.analysis
        if self.edge:
            said = "" if not self.marks else f": {meaning(self.kind, self.edge, analysis.selection)}"
            lines = [edge_text(self.edge) + said]
        else:
            state = "may or may not be" if self.adjacent is None else "are not"
            lines = [f"{spell(self.pair[0])} and {spell(self.pair[1])} {state} adjacent"]
        lines += indented(self.adjacency.lines())
        number: dict[str, int] = {}  # the two marks often rest on the same steps
        for proof in self.marks:
            sentences = proofs.sentences(analysis, proof.steps)
            lines.append(f"  {mark_heading(self.kind, proof.mark, analysis.variables[proof.at])}")
            if earlier := sorted(number[sentence] for sentence in sentences if sentence in number):
                lines.append(f"    By step{'s' * (len(earlier) > 1)} {listed(map(str, earlier))}.")
            new = [sentence for sentence in sentences if sentence not in number]
            lines += [f"    {number.setdefault(sentence, len(number) + 1)}. {sentence}" for sentence in new]
        if not analysis.complete:
            lines.append("  A limit cut the search short, so its edges and marks are undecided.")
        elif analysis.flaws:
            lines.append(f"  The graph is not valid, so its marks have no proof: {analysis.flaws[0]}.")
        elif self.subject.from_data and self.edge:
            lines.append("  This explains the graph that was found. `fci-asp ask` weighs its support.")
        return lines

    def to_json(self) -> dict[str, Any]:
        analysis = self.subject.analysis
        marks = [
            {
                "at": analysis.variables[proof.at],
                "mark": proof.mark,
                "proof": proofs.sentences(analysis, proof.steps),
                "steps": [proofs.step_record(analysis, step) for step in proof.steps],
            }
            for proof in self.marks
        ]
        optional = {
            "edge": list(self.edge) if self.edge else None,
            "separating_set": self.separating_set,
            "inducing_path": self.inducing_path,
            "test": self.test or None,
        }
        present = {key: value for key, value in optional.items() if value is not None}
        return {
            "pair": list(self.pair),
            "adjacent": self.adjacent,
            **present,
            "reason": self.adjacency.reason,
            "marks": marks,
        }


def why(source: Any, a: str, b: str, *, graph: str = "pag", **keywords: Any) -> Why:
    """Why the pair is adjacent or not, and the proof of each mark."""
    graph = graph_kind(graph)
    subject = subject_of(source, **keywords)
    with subject.timed():
        return Why(subject, graph, *subject.analysis.vertices(a, b))
