"""Verdicts on claims: what the graph entails and, where it comes from data, only as far as the data support it."""

from collections.abc import Sequence

from fci_asp.language.claims import Statement
from fci_asp.reasoning.analysis import Analysis
from fci_asp.reasoning.cause_tables import CauseTable, entailed_causes
from fci_asp.reasoning.entailment import Finding, entailed
from fci_asp.reasoning.support import trust_in


def decide(
    analysis: Analysis, statements: Sequence[Statement], graph: str = "pag", reasons: bool = True
) -> list[Finding]:
    """A finding for each statement. With `reasons`, each has its proof or its two witnesses."""
    findings = entailed(analysis, statements, graph, reasons)
    trust = trust_in(analysis)
    return trust.findings(findings, graph, reasons) if trust else findings


def all_causes(analysis: Analysis, graph: str = "pag") -> CauseTable:
    """The verdict on "A causes B" for every ordered pair."""
    table = entailed_causes(analysis, graph)
    trust = trust_in(analysis)
    return trust.causes(table, graph) if trust else table
