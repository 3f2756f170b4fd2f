"""What a table says of a graph that was found in it: the fit of its independences, and the signs of its edges."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np

from fci_asp import running
from fci_asp.errors import TimeLimitError
from fci_asp.graphs.model import Pair
from fci_asp.search.evidence import Evidence, Problem
from fci_asp.search.signs import edge_signs
from fci_asp.search.supported import FIT_LEVEL, Backing, Fit, Rejection, Supported, separator_in
from fci_asp.statistics import expansions
from fci_asp.statistics.fit import check_fit
from fci_asp.statistics.independence import choose_test
from fci_asp.statistics.table import Table

_FEWEST_ROWS = 5  # with fewer, the table has not seen the variables together
_ALL_PAIRS_UP_TO = 100  # variables. In a wider table, only pairs with a common neighbour are tested
_PARTNERS = 10  # at a hub, each neighbour is tested with this many that follow it in the table's own order


def supported(
    base: Evidence,
    problem: Problem,
    table: Table,
    *,
    about: Mapping[str, Any] | None = None,
    lines: Sequence[str] = (),
    test: Any = None,
    samples: Callable[[], Sequence[Evidence]] = tuple,
    contradicted: Callable[[], Sequence[str]] = tuple,
    ceilings: Callable[[], Mapping[Pair, float]] = dict,
    weights: Sequence[int] = (),
    edge_support: Callable[[], Mapping[Pair, float]] = dict,
) -> Supported:
    """`test` is the one for the fit check, where the columns' own would not do."""
    order = np.argsort(table.column_order).tolist()
    if test == "rank" and any(expansions.is_unordered(table, v) for v in range(len(order))):
        table, test = expansions.normal_scores(table, ("numeric",)), None

    def edges() -> dict[Pair, dict[str, object]]:
        found: dict[Pair, dict[str, object]] = {}
        for key, values in (
            (("support", edge_support()), ("sign", edge_signs(base, table, test))) if base.complete else ()
        ):
            for pair, value in values.items():
                found.setdefault(pair, {})[key] = value
        return found

    backing = Backing(
        {"rows": table.rows, **(about or {})},
        lines,
        order,
        cache(samples),
        cache(lambda: _fit(base, problem, order, table, test)),
        cache(edges),
        cache(lambda: contradicted() if base.complete else ()),
        cache(lambda: ceilings() if base.complete else {}),
        weights=weights,
    )
    if running.remaining() < math.inf:  # later, these would not count towards the time limit
        try:
            backing.fit(), backing.edges(), backing.contradicted(), backing.ceilings()
        except TimeLimitError:
            base.complete = False
    return Supported(base, backing, problem.options.min_support)


def _fit(base: Evidence, problem: Problem, order: Sequence[int], table: Table, wanted: Any) -> Fit | None:
    """An invalid graph implies nothing, and has no fit. A valid one may imply other sets than its tests found."""
    model = base.complete and (base.model or problem.member_of(base))
    if not model:
        return None
    statements = []
    for a, b in _apart(base.neighbours, order):
        running.check_time()
        statements.append((a, b, separator_in(model, order, a, b) or frozenset()))
    test = choose_test(table, wanted, problem.options.jobs)
    checks = check_fit(test, statements) if statements else []
    tested = sum(check.adjusted is not None for check in checks)
    failing = (c for c in checks if (c.rows < _FEWEST_ROWS if c.adjusted is None else c.adjusted < FIT_LEVEL))
    rejected = tuple(Rejection(c.a, c.b, tuple(sorted(c.given)), c.adjusted) for c in failing)
    return Fit(test.name, tested, len(checks) - tested, rejected)


def _apart(neighbours: Sequence[set[int]], order: Sequence[int]) -> Iterator[Pair]:
    pairs: Iterable[Pair] = combinations(range(len(neighbours)), 2)
    if len(neighbours) > _ALL_PAIRS_UP_TO:
        groups = (sorted(group, key=order.__getitem__) for group in neighbours)
        near = ((a, b) for group in groups for at, a in enumerate(group, 1) for b in group[at : at + _PARTNERS])
        pairs = dict.fromkeys((min(pair), max(pair)) for pair in near)
    return ((a, b) for a, b in pairs if b not in neighbours[a])
