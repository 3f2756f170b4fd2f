"""Any method on a table, several times: on resamples, or at several settings."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from numpy.random import default_rng

from fci_asp import running
from fci_asp.errors import LimitError, TimeLimitError
from fci_asp.parallel import parallel_map
from fci_asp.search import records
from fci_asp.search.evidence import Problem
from fci_asp.search.once import search_once
from fci_asp.search.supported import Supported
from fci_asp.statistics.table import Table

MAX_BOOTSTRAP = 10_000


def search_repeatedly(problem: Problem, table: Table) -> Supported:
    options = problem.options
    if (options.bootstrap or 0) > MAX_BOOTSTRAP:
        raise LimitError(f"--bootstrap takes at most {MAX_BOOTSTRAP:,} samples, not {options.bootstrap:,}")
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
            for_workers = Problem(problem.source, problem.variables, problem.knowledge, replace(options, jobs=1))
            resampled = partial(_resampled, for_workers, table)
            found = parallel_map(resampled, range(options.bootstrap), "Resampling", options.jobs, options.scheduler)
            samples = [records.graph_from(record, table.names) for record in found]
            backing = replace(backing, about={**backing.about, "bootstrap": len(samples)}, samples=lambda: samples)
        base.complete &= all(found.complete for found in settings.values())
    except TimeLimitError:
        base.complete = False
    return Supported(base, backing, options.min_support)


def _resampled(problem: Problem, table: Table, number: int) -> Mapping[str, Any]:
    """Each sample has a seed of its own, so it does not matter which worker draws it."""
    found = search_once(problem, table.resample(default_rng([problem.options.seed or 0, number])))
    if not found.complete:
        running.check_time()
    return records.graph_record(found.base)
