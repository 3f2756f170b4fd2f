"""The graph of each kind that an analysis has."""

from collections.abc import Sequence

from fci_asp.errors import ConflictError, InputError
from fci_asp.graphs.marked import MarkedGraph
from fci_asp.graphs.model import Model
from fci_asp.reasoning.analysis import Analysis
from fci_asp.reasoning.model_graphs import model_graph, pattern
from fci_asp.reasoning.shared_marks import SharedMarks, shared_marks


def graph_of(analysis: Analysis, kind: str, rules: str | Sequence[str] | None = None) -> SharedMarks:
    """Only the PAG takes knowledge into account. An invalid graph is returned as it stands."""
    if kind not in ("pag", "mag") and analysis.selection:
        name = kind if kind == "pattern" else kind.upper()
        raise InputError(f"the {name} is not defined under selection bias; use `pag` or `mag`")
    if kind in ("ipg", "mag"):
        return SharedMarks(_of_model(analysis, kind))
    if kind == "pattern":
        return SharedMarks(pattern(analysis.evidence))
    if analysis.flaws and isinstance(analysis.source, MarkedGraph) and analysis.source.kind == kind:
        return SharedMarks(analysis.source)
    if kind == "pag" and (analysis.is_open or analysis.knowledge):
        if rules is not None:
            raise InputError("--rules takes no knowledge and needs one class, since the rules are incomplete otherwise")
        if not analysis.flaws and not analysis.timed_out:
            try:
                return shared_marks(analysis)
            except ConflictError:
                analysis.require_complete()  # what --depth left in the graph may be to blame
                raise
    return SharedMarks(analysis.orientation(kind, rules).graph)


def _of_model(analysis: Analysis, kind: str) -> MarkedGraph:
    if not isinstance(analysis.source, Model) or (analysis.summary and analysis.summary.kind != kind):
        raise InputError(f"only a model has one {kind.upper()}; `mag --all` lists the MAGs that fit this source")
    if analysis.summary and analysis.flaws:
        return analysis.summary
    return model_graph(analysis.source, kind, every_pair=analysis.options.method == "definitions")
