"""Which method finds the evidence for which source."""

from collections.abc import Callable, Collection

from fci_asp.errors import InputError
from fci_asp.graphs.marked import MarkedGraph
from fci_asp.graphs.members import member
from fci_asp.graphs.model import Model
from fci_asp.options import Options, flag
from fci_asp.search.ci import causal_inference
from fci_asp.search.definitions import LiteralEvidence
from fci_asp.search.drawn import DrawnEvidence
from fci_asp.search.evidence import Evidence, Problem
from fci_asp.search.fci import fast_causal_inference
from fci_asp.search.known import KnownEvidence
from fci_asp.search.listed import check_size
from fci_asp.search.oracle import ModelOracle, Oracle
from fci_asp.study import Independences, Source

ORACLE_METHODS: dict[str, Callable[[Oracle, int | None], Evidence]] = {
    "ci": causal_inference,
    "fci": fast_causal_inference,
}


def prepare(source: Source, options: Options) -> tuple[Source, tuple[str, ...]]:
    """The source as the options would have it read, and its observed variables."""
    if isinstance(source, MarkedGraph) and source.kind in ("mag", "ipg"):
        source = member(source)
    if isinstance(source, Model):
        model = source.hiding(options.latent)
        return model, model.observed
    if options.latent:
        raise InputError("--latent applies to a model or a table; here, every variable is observed")
    if isinstance(source, MarkedGraph) and source.kind == "pattern":
        raise InputError("a pattern does not determine the independences (see `verify verma-pearl`); give a PAG")
    if isinstance(source, Independences):
        check_size(len(source.variables), source.closed)
    if isinstance(source, MarkedGraph | Independences):
        refuse_unused(options, (), "a source without data or a model")
        if options.method != "auto":
            raise InputError("this source needs no search; leave out --method")
        return source, source.variables
    raise InputError("this kind of source cannot be analysed")


def find_evidence(problem: Problem) -> Evidence:
    source, options = problem.source, problem.options
    if isinstance(source, Model):
        return _from_model(source, options)
    assert isinstance(source, MarkedGraph)
    return DrawnEvidence(source)


def refuse_unused(options: Options, used: Collection[str], user: str) -> None:
    if unused := [name for name in options.given("search", "table") if name not in used]:
        raise InputError(f"{user} does not use {flag(unused[0])}; leave it out")


def _from_model(model: Model, options: Options) -> Evidence:
    method = "fci" if options.method == "auto" and options.depth is not None else options.method
    if method in ORACLE_METHODS:
        refuse_unused(options, ("depth",), f"--method {method} on a model")
        evidence = ORACLE_METHODS[method](ModelOracle(model), options.depth)
        evidence.exact = evidence.complete
        return evidence
    if method not in ("auto", "definitions"):
        raise InputError(f"--method {method} needs data; sample the model first with `fci-asp simulate`")
    refuse_unused(options, (), f"--method {method} on a model")
    return KnownEvidence(model) if method == "auto" else LiteralEvidence(model)
