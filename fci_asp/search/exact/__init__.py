"""`--method exact`: weigh every independence test, and find the model that contradicts the least weight."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from fci_asp import running
from fci_asp.errors import InputError, LimitError
from fci_asp.graphs.members import fresh_names
from fci_asp.graphs.model import Model, Pair
from fci_asp.language.claims import Statement
from fci_asp.search.evidence import Problem, refuse_unused
from fci_asp.search.exact.optimum import SCALE, Optimum, Weighing
from fci_asp.search.feasible import some_model
from fci_asp.search.known import KnownEvidence
from fci_asp.search.supported import AGAINST, Supported, as_support
from fci_asp.solver import Atoms

if TYPE_CHECKING:
    from fci_asp.statistics.table import Table

MAX_VARIABLES = 10

_CERTAIN = 6 * SCALE  # past this margin, support rounds to 1


def search(problem: Problem, table: "Table") -> Supported:
    from fci_asp.search.backing import supported
    from fci_asp.search.canonical import Canonical
    from fci_asp.search.exact.weights import weigh
    from fci_asp.statistics.independence import choose_test

    options, size = problem.options, len(table.names)
    used = ("test", "alpha", "penalty", "depth", "bootstrap", "min_support", *("seed",) * bool(options.bootstrap))
    refuse_unused(options, (*used, *options.given("table")), "--method exact")
    if options.alpha and options.penalty:
        raise InputError("--alpha and --penalty both say where a test's odds are even; leave one out")
    if size > MAX_VARIABLES:
        raise LimitError(
            f"--method exact takes at most {MAX_VARIABLES} variables, and there are {size:,}; "
            "choose some with --columns, or use --method score"
        )
    canonical = Canonical(problem, table)
    test = choose_test(canonical.table, options.test, options.jobs)
    setting = {"alpha": options.alpha[0]} if options.alpha else {"penalty": (*options.penalty, 1.0)[0]}
    weights = weigh(test, **setting, depth=options.depth, context=canonical.context)

    def best(knowledge: Sequence[Statement]) -> Optimum | None:
        return Weighing(size, weights, knowledge, selection=options.selection).best()

    weighing = Weighing(size, weights, canonical.knowledge, selection=options.selection)
    optimum = weighing.best()
    if optimum is None:
        some_model(canonical.knowledge, size, options.selection)
    assert optimum is not None
    base = KnownEvidence(_model(optimum.atoms, canonical.table.names, table.names))
    base.complete = optimum.cost == optimum.bound

    def contradicted() -> list[str]:
        free = best(()) if canonical.knowledge else None
        if free is None or optimum.cost - free.cost < AGAINST * SCALE:
            return []
        return [
            str(s) for s in canonical.knowledge if (alone := best([s])) and alone.cost - free.cost >= AGAINST * SCALE
        ]

    def edge_support() -> dict[Pair, float]:
        place, found = table.column_order.argsort(), {}
        for a, b in ((a, b) for a, others in enumerate(base.neighbours) for b in others if a < b):
            without = weighing.best({f"separable({place[a]},{place[b]})": True}, below=optimum.cost + _CERTAIN)
            found[a, b] = as_support((without.cost - optimum.cost) / SCALE) if without else 1.0
        running.check_time()
        return found

    cost, bound = optimum.cost / SCALE, optimum.bound / SCALE
    [(name, value)] = setting.items()
    return supported(
        base,
        problem,
        table,
        about={"method": "exact", "test": test.name, **setting, "cost": cost, "bound": bound, "optimal": base.complete},
        lines=[
            f"Found by exact, with the {test.name} test at {name} {value:g}, on {table.rows:,} rows.",
            f"It contradicts tests of weight {cost:.1f}, "
            + ("which is proved to be the least." if base.complete else f"and no model does better than {bound:.1f}."),
        ],
        test=options.test,
        contradicted=contradicted,
        weights=weights,
        edge_support=edge_support,
    )


def _model(atoms: Atoms, numbered: Sequence[str], variables: tuple[str, ...]) -> Model:
    pairs = sorted(atoms["arc"], key=repr), sorted(atoms["bidirected"], key=repr)
    selected = dict.fromkeys(b for of_kind in pairs for _, b in of_kind if not isinstance(b, int))
    name = dict(enumerate(numbered)) | dict(zip(selected, fresh_names("S", variables), strict=False))
    arcs, bidirected = (tuple((name[a], name[b]) for a, b in of_kind) for of_kind in pairs)
    selection = [name[s] for s in selected]
    return Model((*variables, *selection), arcs, bidirected, selection=frozenset(selection))
