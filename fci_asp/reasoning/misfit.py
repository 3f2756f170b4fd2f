"""Which verdicts rest on an independence that the table rejects.

The rules are run again with those independences withheld. A cause, or its absence, that still follows is safe.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from fci_asp.graphs.marked import CIRCLE, HEAD, TAIL, Mark, MarkedGraph
from fci_asp.graphs.model import Pair
from fci_asp.language.claims import Claim, Statement
from fci_asp.lazy import lazy
from fci_asp.reasoning.analysis import Analysis
from fci_asp.reasoning.cause_tables import CauseTable, by_theorems
from fci_asp.reasoning.entailment import Finding, explained
from fci_asp.reasoning.explanations import separated_pairs
from fci_asp.reasoning.proofs import Prover, Step
from fci_asp.search.evidence import Evidence
from fci_asp.search.supported import Supported
from fci_asp.solver.claims import parts


class _Withheld(Evidence):
    """Evidence that says nothing of what separates some pairs."""

    def __init__(self, evidence: Evidence, pairs: Collection[Pair]) -> None:
        super().__init__(evidence.variables, evidence.neighbours)
        self._evidence, self._pairs, self.model = evidence, pairs, evidence.model

    def inside(self, middle: int, a: int, b: int) -> bool | None:
        return None if (min(a, b), max(a, b)) in self._pairs else self._evidence.inside(middle, a, b)


class Misfit:
    def __init__(self, analysis: Analysis, evidence: Supported) -> None:
        self._analysis, self._evidence = analysis, evidence
        self._tables: dict[str, tuple[CauseTable, CauseTable]] = {}

    @lazy
    def _rejected(self) -> dict[Pair, str]:
        return {pair: self._evidence.statement(found) for pair, found in self._evidence.rejected.items()}

    @lazy
    def _withheld(self) -> Analysis:
        """For proofs: the same candidates, but rules that cannot use what is rejected."""
        variant = self._analysis.with_evidence(_Withheld(self._evidence, self._rejected))
        variant.space = self._analysis.space
        return variant

    def among(self, vertices: Collection[int]) -> list[str]:
        return [text for (a, b), text in self._rejected.items() if a in vertices and b in vertices]

    def checked(self, finding: Finding, graph: str, reasons: bool) -> Finding:
        """The finding with the rejected independences that it needs, or else with a proof that needs none."""
        if not self._rejected:
            return finding
        proved = finding if reasons else explained(self._analysis, finding, graph)
        used = self._used(proved)
        verdict, pairs = causal_reading(finding)
        if not pairs or proved.basis == "knowledge":
            return replace(finding, rejected=tuple(used))
        unsafe = set(self._unsafe([(pair, verdict) for pair in pairs], graph))
        if unsafe and (finding.verdict == "yes" or len(unsafe) == len(pairs)):
            return replace(finding, rejected=tuple(used or self._blamed(unsafe)))
        return explained(self._withheld, finding, graph) if reasons and used and graph == "pag" else finding

    def is_untested(self, finding: Finding, graph: str) -> bool:
        """An edge stays when no test of it can be computed. That is no evidence that the two are dependent."""
        statement, evidence = finding.statement, self._evidence
        if statement.relation not in ("adjacent", "independent"):
            return False
        edges = ((a, b) for a, b in statement.pairs() if b in evidence.neighbours[a])
        untested = any(evidence.deciding_test(*edge).get("p_value", 0) is None for edge in edges)
        return untested and (finding.basis or explained(self._analysis, finding, graph).basis) != "knowledge"

    def doubtful_causes(self, table: CauseTable, graph: str) -> Iterator[Pair]:
        if self._rejected:
            suspects = set(table.verdicts).union(*(proved.verdicts for proved in self._theorems(graph)))
            yield from self._unsafe([(pair, table[pair]) for pair in suspects if table[pair] != "unknown"], graph)

    def _theorems(self, graph: str) -> tuple[CauseTable, CauseTable]:
        """What Theorems 2 and 3 prove with all the evidence, and where a rejected pair may have any acyclic edge."""
        if graph not in self._tables:
            everyone = range(len(self._analysis.variables))
            full, kept = _by_rules(self._analysis, graph), _by_rules(self._withheld, graph)
            sure = by_theorems(kept, everyone)
            ends = (end for a, b in self._rejected for end in ((a, b), (b, a)))
            opened: dict[Pair, Mark] = {end: HEAD if sure[end] == "yes" else CIRCLE for end in ends}
            paths = by_theorems(replace(kept, marks={**kept.marks, **opened}), everyone).verdicts
            safe = {(a, b): v for (a, b), v in paths.items() if kept.marks.get((b, a)) != HEAD and sure[b, a] != "yes"}
            self._tables[graph] = by_theorems(full, everyone), CauseTable(safe)
        return self._tables[graph]

    def _unsafe(self, verdicts: Sequence[tuple[Pair, str]], graph: str) -> Iterator[Pair]:
        analysis, (full, safe) = self._analysis, self._theorems(graph)
        everyone = range(len(analysis.variables))
        said = [(r, set(g), set(h)) for statement in analysis.knowledge for r, g, h in parts(statement, everyone)]
        named = set().union(*(statement.vertices for statement in analysis.knowledge))
        for (a, b), verdict in verdicts:
            relation = "causes" if verdict == "yes" else "not_causes"
            if safe[a, b] == verdict or any(r == relation and a in g and b in h for r, g, h in said):
                continue
            if full[a, b] == verdict and not {a, b} <= named:
                yield a, b
                continue
            # Knowledge may settle it, or the proof is no path of the two theorems. So look at the proof itself.
            claim = Claim("causes", ((analysis.variables[a],), (analysis.variables[b],)))
            proved = explained(analysis, Finding(Statement(claim, ((a,), (b,)), frozenset()), verdict), graph)
            if proved.basis != "knowledge" and (full[a, b] == verdict or self._used(proved)):
                yield a, b

    def _used(self, finding: Finding) -> list[str]:
        pairs = [*separated_pairs(finding.steps), *_apart(finding.steps)]
        return [self._rejected[pair] for pair in dict.fromkeys(pairs) if pair in self._rejected]

    def _blamed(self, pairs: Collection[Pair]) -> list[str]:
        """Rejected independences that may hide a path between these pairs."""
        near = self._analysis.space.possible_ancestors({v for pair in pairs for v in pair})
        return [text for pair, text in self._rejected.items() if near.intersection(pair)] or [*self._rejected.values()]


def causal_reading(finding: Finding) -> tuple[str, list[Pair]]:
    """For a decided claim about ancestry: the verdict on "a causes b" that it stands for, and its pairs (a, b)."""
    if finding.statement.relation not in ("causes", "before"):
        return "unknown", []
    said = list(parts(finding.statement, ()))
    causal = (finding.verdict == "yes") == (said[0][0] == "causes")
    return "yes" if causal else "no", [(a, b) for _, first, second in said for a in first for b in second if a != b]


def _by_rules(analysis: Analysis, kind: str) -> MarkedGraph:
    """The marks that the rules derive from the evidence and the knowledge."""
    graph = analysis.orientation(kind).graph
    if not analysis.knowledge:
        return graph
    prover = Prover(analysis.evidence, kind, analysis.rules(kind), analysis.known)
    marks: tuple[Mark, ...] = HEAD, TAIL
    return replace(graph, marks={**graph.marks, **{e: m for e in graph.marks for m in marks if prover.has(m, *e)}})


def _apart(steps: Sequence[Step]) -> Iterator[Pair]:
    for step in steps:
        if step.rule in ("separated", "connected", "no_path"):
            yield min(step.letters["A"], step.letters["B"]), max(step.letters["A"], step.letters["B"])
