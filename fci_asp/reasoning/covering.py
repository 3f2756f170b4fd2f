"""A few candidates that, between them, are counter-models for every open question of who causes whom."""

from collections.abc import Collection, Iterator

from fci_asp import running
from fci_asp.graphs.model import Model, Pair
from fci_asp.reasoning.analysis import Analysis
from fci_asp.reasoning.candidates import Request
from fci_asp.reasoning.explanations import consistent

# Left alone, the solver would change as little as it can from one answer set to the next, and so cover little.
_VARIED = ("--sign-def=rnd", "--save-progress=0")


def covering_models(analysis: Analysis, pairs: Collection[Pair]) -> Iterator[tuple[Model, set[Pair]]]:
    """Candidates, each with the given pairs (A, B) for which A causes B in it. In the end each pair has had a model
    either way, if there is one. It takes far fewer models than pairs, since each model serves every pair."""
    program = consistent(analysis, Request(effects={b for _, b in pairs}, flags=_VARIED))
    lacking = {True: set(pairs), False: set(pairs)}
    for pair in pairs:
        for truth in (True, False):
            running.progress("Finding counter-models", 2 * len(pairs) - sum(map(len, lacking.values())), 2 * len(pairs))
            if (
                pair in lacking[truth]
                and (atoms := program.first({"ancestor({},{})".format(*pair): truth})) is not None
            ):
                model = analysis.space.model(atoms)
                effects = {a: model.dag.descendants([a]) for a in {a for a, _ in pairs}}
                causal = {(a, b) for a, b in pairs if b in effects[a]}
                lacking[True] -= causal
                lacking[False] &= causal
                yield model, causal
