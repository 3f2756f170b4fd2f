"""An analysis with the same knowledge and options as another, but other evidence."""

from copy import copy

from fci_asp.lazy import lazy
from fci_asp.reasoning.analysis import Analysis
from fci_asp.search.evidence import Evidence


def with_evidence(analysis: Analysis, evidence: Evidence) -> Analysis:
    variant = copy(analysis)
    kept = {k: v for k, v in vars(variant).items() if not isinstance(getattr(Analysis, k, None), lazy)}
    variant.__dict__ = kept | {"evidence": evidence, "_orientations": {}, "trust": None}
    return variant
