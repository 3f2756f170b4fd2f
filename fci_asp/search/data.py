"""From a table to evidence: which method gets it, and how often that runs."""

from dataclasses import replace

from fci_asp.errors import InputError
from fci_asp.options import Options, flag
from fci_asp.search.algorithms import ORACLE_METHODS
from fci_asp.search.evidence import Evidence, Problem, refuse_unused
from fci_asp.search.once import search_once
from fci_asp.statistics.table import Table

DEFAULT_BOOTSTRAP = 20  # where auto picks a method that has no support of its own

_FOR_TESTS = ("test", "alpha", "depth", "colliders")
_EXACT_UP_TO = 6  # variables


def search(problem: Problem, table: Table) -> Evidence:
    options = problem.options
    if options.method == "definitions":
        raise InputError("--method definitions needs a model; on a table, the nearest is --method ci")
    if options.method in ORACLE_METHODS:
        used = (*_FOR_TESTS, "bootstrap", *(("seed", "min_support") if _is_repeated(options) else ()))
        refuse_unused(options, (*used, *options.given("table")), f"--method {options.method}")
    if options.method == "auto":
        problem = replace(problem, options=_picked(options, len(table.names)))
    if _is_repeated(problem.options):
        from fci_asp.search.repeats import search_repeatedly

        evidence = search_repeatedly(problem, table)
    else:
        evidence = search_once(problem, table)
    evidence.notes = tuple(dict.fromkeys((*table.notes, *evidence.notes)))
    return evidence


def _is_repeated(options: Options) -> bool:
    return bool(options.bootstrap) or len(options.alpha) > 1 or len(options.penalty) > 1


def _picked(options: Options, size: int) -> Options:
    """The score measures best at every size and for every kind of column, but it takes no option of a test."""
    given = [name for name in _FOR_TESTS if name in options.given("search")]
    if not given:
        return replace(options, method="score")
    if size <= _EXACT_UP_TO and options.colliders is None:
        return replace(options, method="exact")
    if options.penalty:
        raise InputError(f"no method for this table uses both --penalty and {flag(given[0])}; leave one out")
    return replace(
        options, method="fci+", bootstrap=DEFAULT_BOOTSTRAP if options.bootstrap is None else options.bootstrap
    )
