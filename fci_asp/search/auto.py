"""The default method on a table, and the repetition of any method: on resamples, or at several settings."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from fci_asp import running
from fci_asp.errors import InputError, LimitError, TimeLimitError
from fci_asp.options import Options, flag
from fci_asp.parallel import parallel_map
from fci_asp.search import records
from fci_asp.search.evidence import Evidence, Problem
from fci_asp.search.supported import Supported

if TYPE_CHECKING:
    from fci_asp.statistics.table import Table

MAX_BOOTSTRAP = 10_000
DEFAULT_BOOTSTRAP = 20  # where auto picks a method that has no support of its own

_FOR_TESTS = ("test", "alpha", "depth", "colliders")
_EXACT_UP_TO = 6  # variables


def search(problem: Problem, table: "Table") -> Evidence:
    from fci_asp.search.data import search_once

    options = _picked(problem.options, len(table.names)) if problem.options.method == "auto" else problem.options
    if (options.bootstrap or 0) > MAX_BOOTSTRAP:
        raise LimitError(f"--bootstrap takes at most {MAX_BOOTSTRAP:,} samples, not {options.bootstrap:,}")
    problem = replace(problem, options=options)
    first = search_once(problem, table)
    backing, base = first.backing, first.base
    try:
        settings = {
            f"{name} {value:g}": search_once(replace(problem, options=options.updated({name: value})), table).base
            if number
            else base
            for name, values in (("alpha", options.alpha), ("penalty", options.penalty))
            for number, value in enumerate(values if len(values) > 1 else ())
        }
        backing = replace(backing, settings=settings)
        if options.bootstrap:
            resampled = partial(
                _resampled,
                Problem(problem.source, problem.variables, problem.knowledge, replace(options, jobs=1)),
                table,
            )
            found = parallel_map(resampled, range(options.bootstrap), "Resampling", options.jobs, options.scheduler)
            samples = [records.graph_from(record, table.names) for record in found]
            backing = replace(backing, about={**backing.about, "bootstrap": len(samples)}, samples=lambda: samples)
        base.complete &= all(found.complete for found in settings.values())
    except TimeLimitError:
        base.complete = False
    return Supported(base, backing, options.min_support)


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


def _resampled(problem: Problem, table: "Table", number: int) -> Mapping[str, Any]:
    """Each sample has a seed of its own, so it does not matter which worker draws it."""
    from numpy.random import default_rng

    from fci_asp.search.data import search_once

    found = search_once(problem, table.resample(default_rng([problem.options.seed or 0, number])))
    if not found.complete:
        running.check_time()
    return records.graph_record(found.base)
