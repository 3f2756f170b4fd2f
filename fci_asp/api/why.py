"""`why`."""

from typing import Any

from fci_asp.api.results import Result
from fci_asp.api.subject import Subject, subject_of
from fci_asp.errors import InputError
from fci_asp.graphs.marked import CIRCLE, Edge
from fci_asp.graphs.separation import inducing_path
from fci_asp.language.claims import Claim
from fci_asp.language.names import spell
from fci_asp.language.writer import edge_text
from fci_asp.reasoning.edges import MarkProof, prove_mark
from fci_asp.reasoning.graphs import graph_of
from fci_asp.reasoning.verdicts import decide
from fci_asp.search.listed import statement_of
from fci_asp.views import proofs
from fci_asp.views.graphs import meaning
from fci_asp.views.words import braced, indented, path_text


class Why(Result):
    """Why a pair is adjacent or not, and the proof of each mark on its edge."""

    def __init__(self, subject: Subject, kind: str, a: int, b: int) -> None:
        analysis = subject.analysis
        self.subject, self.kind, self._pair = subject, kind, (a, b)
        self.pair = analysis.variables[a], analysis.variables[b]
        found = graph_of(analysis, kind)
        self.marked = graph = found.graph
        self.edge: Edge | None = graph.edge(a, b) if (a, b) in graph.marks else None
        self.adjacent = None if found.possible and (a, b) in found.possible.marks else self.edge is not None
        self.separating_set: list[str] | None = None
        self.inducing_path: str | None = None
        self.test = analysis.evidence.deciding_test(a, b) if subject.from_data else {}
        self._adjacency = self._explain_adjacency()
        ends = [(b, a), (a, b)] if self.edge and not analysis.flaws else []
        self.marks: list[MarkProof] = [prove_mark(analysis, graph, *end) for end in ends]

    def _explain_adjacency(self) -> list[str]:
        analysis, (a, b) = self.subject.analysis, self._pair
        if analysis.is_open:
            [finding] = decide(analysis, [analysis.bind(Claim("adjacent", tuple(zip(self.pair))))])
            return proofs.sentences(analysis, finding.steps) or ["The statements leave open whether they are adjacent."]
        if not self.edge:
            separator = analysis.separator(a, b)
            self.separating_set = [analysis.variables[v] for v in sorted(separator)]
            return [f"They are separated: {statement_of(analysis.variables, (a, b, separator))}."]
        if analysis.model and (path := inducing_path(analysis.model.dag, a, b)):
            self.inducing_path = path_text(analysis.model.dag.names, a, path)
            return [f"No observed set separates them, because of the inducing path {self.inducing_path}."]
        return [
            "No set that was tried separates them." if self.subject.from_data else "No observed set separates them."
        ]

    @property
    def exit_status(self) -> int:
        return 1 if self.subject.analysis.flaws else 3 if self.subject.analysis.timed_out else 0

    @property
    def notes(self) -> tuple[str, ...]:
        return self.subject.notes

    def lines(self) -> list[str]:
        analysis = self.subject.analysis
        if self.edge:
            said = "" if analysis.flaws else f": {meaning(self.kind, self.edge, analysis.selection)}"
            lines = [edge_text(self.edge) + said]
        else:
            state = "may or may not be" if self.adjacent is None else "are not"
            lines = [f"{spell(self.pair[0])} and {spell(self.pair[1])} {state} adjacent"]
        lines += indented([*self._adjacency, *self._test_lines()])
        for proof in self.marks:
            at = spell(analysis.variables[proof.at])
            if proof.mark == CIRCLE:
                open_end = (
                    "no rule of the paper settles this end"
                    if self.kind == "poipg"
                    else ("some models that fit have an arrowhead there, and some a tail")
                )
                lines.append(f"  The circle at {at}: {open_end}.")
            else:
                lines.append(f"  The {'arrowhead' if proof.mark == 'head' else 'tail'} at {at}:")
                steps = enumerate(proofs.sentences(analysis, proof.steps), 1)
                lines += indented((f"{number}. {sentence}" for number, sentence in steps), 4)
        if analysis.flaws:
            lines.append(f"  The graph is not valid, so its marks have no proof: {analysis.flaws[0]}.")
        return lines

    def _test_lines(self) -> list[str]:
        test: dict[str, Any] = self.test
        if not test:
            return []
        p_value = "could not be computed" if test.get("p_value") is None else f"p = {test['p_value']:.3g}"
        which = "The test that came closest" if self.edge else "The deciding test"
        return [f"{which}: {test['test']} given {braced(test['given'])}, {p_value}, on {test['rows']:,} rows."]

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
            "reason": self._adjacency,
            "marks": marks,
        }


def why(source: Any, a: str, b: str, *, graph: str = "pag", **keywords: Any) -> Why:
    """Why the pair is adjacent or not, and the proof of each mark."""
    if graph not in ("pag", "poipg"):
        raise InputError(f"--graph takes pag or poipg, not '{graph}'")
    subject = subject_of(source, **keywords)
    with subject.timed():
        return Why(subject, graph, *subject.analysis.vertices(a, b))
