"""The paper's definitions as functions of a model."""

from collections.abc import Iterable
from typing import Any

from fci_asp.api.subject import subject_of
from fci_asp.errors import InputError
from fci_asp.graphs import separation
from fci_asp.graphs.model import Model
from fci_asp.language.claims import Claim
from fci_asp.reasoning import model_graphs
from fci_asp.reasoning.analysis import Analysis
from fci_asp.search import fci
from fci_asp.search.oracle import ModelOracle
from fci_asp.search.skeleton import Skeleton

Names = str | Iterable[str]


def _model_of(source: Any, keywords: dict[str, Any]) -> tuple[Analysis, Model]:
    analysis = subject_of(source, **keywords).analysis
    if analysis.model is None:
        raise InputError("this function needs a model")
    return analysis, analysis.model


def d_separated(source: Any, a: Names, b: Names, given: Names = (), **keywords: Any) -> bool:
    """Are the two variables, or sets of them, d-separated in the model? Hidden variables may be named too."""
    _, model = _model_of(source, keywords)
    model = Model(model.variables, model.arcs, model.bidirected, selection=model.selection)
    left, right, rest = ((part,) if isinstance(part, str) else tuple(map(str, part)) for part in (a, b, given))
    statement = Analysis(model).bind(Claim("independent", (left, right), rest))
    return all(separation.d_separated(model.dag, x, y, statement.given) for x, y in statement.pairs())


def inducing_path(source: Any, a: str, b: str, **keywords: Any) -> tuple[str, ...] | None:
    """The variables along a shortest inducing path from a to b, or None if some observed set separates them."""
    analysis, model = _model_of(source, keywords)
    steps = separation.inducing_path(model.dag, *analysis.vertices(a, b))
    return None if steps is None else (a, *(model.dag.names[vertex] for _, vertex in steps))


def d_sep(source: Any, a: str, b: str, **keywords: Any) -> frozenset[str]:
    """D-SEP(a, b) in the model's inducing path graph. It separates the pair if any set does (Lemma 14)."""
    analysis, model = _model_of(source, keywords)
    analysis.rules("poipg")
    found = model_graphs.d_sep(model_graphs.model_graph(model, "ipg"), *analysis.vertices(a, b))
    return frozenset(analysis.variables[v] for v in found)


def possible_d_sep(source: Any, a: str, b: str, **keywords: Any) -> frozenset[str]:
    """Possible-D-SEP(a, b) in the graph that steps A to C of FCI make of the source."""
    subject = subject_of(source, **keywords)
    analysis = subject.analysis
    start, end = analysis.vertices(a, b)
    with subject.timed():
        if analysis.model:
            fci.try_neighbours(skeleton := Skeleton(ModelOracle(analysis.model)))
        found = fci.possible_d_sep(skeleton if analysis.model else analysis.evidence, [start])[start]
    return frozenset(analysis.variables[v] for v in found - {start, end})
