"""`--method score`: the model with hidden variables that has the best penalised likelihood, and its near rivals."""

from fci_asp.errors import LimitError
from fci_asp.graphs.model import Dag
from fci_asp.language.names import spell_list
from fci_asp.search.backing import supported
from fci_asp.search.canonical import Canonical
from fci_asp.search.evidence import Problem, refuse_unused
from fci_asp.search.score.loading import load
from fci_asp.search.score.run import Run
from fci_asp.search.supported import Supported
from fci_asp.statistics.scores.design import LIKELIHOODS
from fci_asp.statistics.table import Table

MAX_VARIABLES = 10_000
DEFAULT_PENALTY = 1.1

_SHOWN = 25


def search(problem: Problem, table: Table) -> Supported:
    options = problem.options
    refuse_unused(options, ("penalty", "seed", "bootstrap", "min_support", *options.given("table")), "--method score")
    if len(table.names) > MAX_VARIABLES:
        raise LimitError(
            f"--method score takes at most {MAX_VARIABLES:,} variables, and there are {len(table.names):,}; "
            "choose some with --columns, or use --method fci+"
        )
    load()
    penalty = options.penalty[0] if options.penalty else DEFAULT_PENALTY
    run = Run(Canonical(problem, table), penalty)
    likelihood, base = run.design.likelihood, run.central()
    base.complete = run.complete
    rows = run.design.table.rows  # `tables` drops incomplete ones
    hidden = _tied_by_hidden(base.model.dag)
    lines = [f"Found by score, with {LIKELIHOODS[likelihood]} at penalty {penalty:g}, on {rows:,} rows."]
    for names in hidden:
        more = f" and {len(names) - _SHOWN:,} more" * (len(names) > _SHOWN)
        lines.append(f"The model has a hidden variable that ties together {spell_list(names[:_SHOWN])}{more}.")
    return supported(
        base,
        problem,
        table,
        about={"method": "score", "likelihood": likelihood, "penalty": penalty, "rows": rows, "hidden": hidden},
        lines=lines,
        test={"ranks": "rank", "curved": "nonlinear"}.get(likelihood),
        samples=lambda: [run.evidence(visit.links) for visit in run.warm],
        contradicted=run.contradicted,
        ceilings=run.ceilings,
    )


def _tied_by_hidden(dag: Dag) -> list[list[str]]:
    """The observed neighbours of each hidden variable. The data seldom tell its one cause from a further effect."""
    groups = (sorted(v for v in (*dag.parents[h], *dag.children[h]) if v in dag.observed) for h in dag.latent)
    return [[dag.names[v] for v in group] for group in sorted(groups) if len(group) > 1]
