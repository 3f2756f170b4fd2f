"""Verdicts on claims: what the graph entails and, where it comes from data, only as far as the data support it."""

from collections.abc import Sequence

from fci_asp.language.claims import Statement
from fci_asp.reasoning.analysis import Analysis
from fci_asp.reasoning.entailment import CauseTable, Finding, entailed, entailed_causes
from fci_asp.reasoning.support import trust_in
from fci_asp.study import Data, Saved


def decide(
    analysis: Analysis, statements: Sequence[Statement], graph: str = "pag", reasons: bool = True
) -> list[Finding]:
    """A finding for each statement. With `reasons`, each has its proof or its two witnesses."""
    findings = entailed(analysis, statements, graph, reasons)
    findings = [finding.doubted() if _rests_on_untested_edge(analysis, finding) else finding for finding in findings]
    trust = trust_in(analysis)
    return trust.findings(findings, graph, reasons) if trust else findings


def _rests_on_untested_edge(analysis: Analysis, finding: Finding) -> bool:
    """An edge stays when no test of it can be computed. That is no evidence that the two are dependent."""
    statement = finding.statement
    if statement.relation not in ("adjacent", "independent") or finding.verdict not in ("yes", "no"):
        return False
    if not isinstance(analysis.source, Data | Saved) or finding.basis == "knowledge":
        return False
    edges = ((a, b) for a, b in statement.pairs() if b in analysis.evidence.neighbours[a])
    return any(analysis.evidence.deciding_test(*edge).get("p_value", 0) is None for edge in edges)


def all_causes(analysis: Analysis, graph: str = "pag") -> CauseTable:
    """The verdict on "A causes B" for every ordered pair."""
    table = entailed_causes(analysis, graph)
    trust = trust_in(analysis)
    return trust.causes(table, graph) if trust else table
