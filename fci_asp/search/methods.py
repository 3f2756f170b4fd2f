"""Which method finds the evidence for which source. What data need is imported only when there are data."""

from fci_asp.errors import InputError
from fci_asp.formats.saved import Reopened
from fci_asp.graphs.marked import MarkedGraph
from fci_asp.graphs.members import member
from fci_asp.graphs.model import Model
from fci_asp.options import ANALYSIS_GROUPS, Options, flag
from fci_asp.search import records, tested
from fci_asp.search.algorithms import ORACLE_METHODS
from fci_asp.search.bounds import Bounds
from fci_asp.search.definitions import LiteralEvidence
from fci_asp.search.drawn import DrawnEvidence
from fci_asp.search.evidence import Evidence, Problem, refuse_unused
from fci_asp.search.known import KnownEvidence
from fci_asp.search.listed import check_size
from fci_asp.search.oracle import ModelOracle
from fci_asp.study import Data, Independences, Saved, Source


def prepare(source: Source, options: Options) -> tuple[Source, tuple[str, ...]]:
    """The source as the options would have it read, and its observed variables."""
    if isinstance(source, Data):
        from fci_asp.statistics.reading import read_table

        table = read_table(source, options)
        return Data(source.path, table), table.names
    if isinstance(source, Saved):
        return source, _saved_variables(source, options)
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
    refuse_unused(options, (), "a source without data or a model")
    if options.method != "auto":
        raise InputError("this source needs no search; leave out --method")
    return source, source.variables


def find_evidence(problem: Problem) -> Evidence:
    source, options = problem.source, problem.options
    if isinstance(source, Model):
        return _from_model(source, options)
    if isinstance(source, Data):
        from fci_asp.search.data import search

        return search(problem, source.content)
    if isinstance(source, Saved):
        if source.record.get("kind") == tested.KIND:
            return tested.restore(source.record)
        return records.restore(source.record, options.min_support)
    assert isinstance(source, MarkedGraph)
    return DrawnEvidence(source)


def _saved_variables(source: Saved, options: Options) -> tuple[str, ...]:
    """The search is over, so no option that it depends on can change."""
    if isinstance(source, Reopened):
        before = Options().updated(source.settings)
        for name in options.given(*ANALYSIS_GROUPS) | before.given(*ANALYSIS_GROUPS):
            if name != "min_support" and getattr(options, name) != getattr(before, name):
                raise InputError(
                    f"a saved result keeps no table, so {flag(name)} cannot change; analyse the table again"
                )
    names = source.record.get("variables")
    if not isinstance(names, list) or len({name for name in names if isinstance(name, str)}) != len(names):
        raise InputError("the variables in this saved result are damaged; run the analysis again")
    return tuple(names)


def _from_model(model: Model, options: Options) -> Evidence:
    method = "fci" if options.method == "auto" and options.depth is not None else options.method
    if method in ORACLE_METHODS:
        refuse_unused(options, ("depth",), f"--method {method} on a model")
        evidence = ORACLE_METHODS[method](ModelOracle(model), options.depth, Bounds(selection=bool(model.selection)))
        if method == "rfci":  # it may stop short of the set that removes an edge
            evidence.complete &= evidence.neighbours == KnownEvidence(model).neighbours
        evidence.exact &= evidence.complete
        return evidence
    if method not in ("auto", "definitions"):
        raise InputError(f"--method {method} needs data; sample the model first with `fci-asp simulate`")
    refuse_unused(options, (), f"--method {method} on a model")
    return KnownEvidence(model) if method == "auto" else LiteralEvidence(model)
