"""Why one pair is adjacent or not, and the proof of each mark on its edge."""

from dataclasses import dataclass

from fci_asp.graphs.marked import CIRCLE, MarkedGraph
from fci_asp.reasoning.analysis import Analysis
from fci_asp.reasoning.candidates import Request
from fci_asp.reasoning.explanations import by_search, needed_knowledge
from fci_asp.reasoning.proofs import Prover, Step


@dataclass(frozen=True)
class MarkProof:
    """The mark at `at`, on its edge with `other`. A circle has no steps."""

    other: int
    at: int
    mark: str
    steps: tuple[Step, ...] = ()


def prove_mark(analysis: Analysis, graph: MarkedGraph, other: int, at: int) -> MarkProof:
    mark = graph.marks[other, at]
    if mark == CIRCLE:
        return MarkProof(other, at, mark)
    denial = {f"{'tail' if mark == 'head' else 'head'}({other},{at})": True}
    uses_knowledge = graph.kind == "pag" and (analysis.is_open or analysis.orientation().graph.marks[other, at] != mark)
    core = needed_knowledge(analysis, Request(marks=True), denial) if uses_knowledge else {}
    if not analysis.is_open:
        prover = Prover(analysis.evidence, graph.kind, analysis.rules(graph.kind), core)
        if prover.has(mark, other, at):
            return MarkProof(other, at, mark, tuple(prover.steps([prover.mark(mark, other, at)])))
    return MarkProof(other, at, mark, tuple(by_search(analysis, Request(core, marks=True), denial, (other, at))))
