"""Study design: the minimal actions after which data would give the verdict that is true in the model.

This makes the closing advice of Spirtes (1991), section 6, computable.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import comb

from fci_asp import running
from fci_asp.errors import LimitError
from fci_asp.graphs.members import fresh_names
from fci_asp.graphs.model import Model
from fci_asp.language.claims import Claim, Statement
from fci_asp.options import Options
from fci_asp.reasoning.analysis import Analysis
from fci_asp.reasoning.candidates import OneModel
from fci_asp.reasoning.verdicts import decide

MAX_MEASURED = 3
MAX_ADDED = 2
MAX_ACTIONS = 20_000
_SMALL = 12  # up to this many variables, actions anywhere in the model are tried


@dataclass(frozen=True)
class Plan:
    """For add-cause, `variables` holds the child of each new cause. `knowledge` is what still holds afterwards."""

    action: str
    variables: tuple[str, ...]
    model: Model
    knowledge: tuple[Claim, ...] = ()


def plans(analysis: Analysis, model: Model, statement: Statement, verdict: str) -> Iterator[Plan]:
    """Within each kind of action the smaller come first, and none holds one that works already."""
    hidden, observed = _within_reach(model, statement)
    claim = _spelled_out(statement, analysis)

    def settled(action: str, group: tuple[str, ...]) -> Plan | None:
        plan = _applied(analysis, model, action, group)
        after = Analysis(plan.model, plan.knowledge, Options(selection=analysis.selection))
        [finding] = decide(after, [after.bind(claim)], reasons=False)
        running.check_time()
        return plan if finding.verdict == verdict else None

    def completions(action: str, start: tuple[str, ...], last: Sequence[str]) -> Iterator[Plan]:
        """To measure more never unsettles a claim, unless it makes knowledge false. So where all of `last` together do
        not settle it, no one of them does."""
        if len(last) == 1:
            yield from filter(None, [settled(action, (*start, *last))])
        elif last and (analysis.knowledge or action == "randomize" or settled(action, (*start, *last))):
            yield from completions(action, start, last[: len(last) // 2])
            yield from completions(action, start, last[len(last) // 2 :])

    for action, names, most, repeats in (
        ("measure", hidden, MAX_MEASURED, False),
        ("add-cause", observed, MAX_ADDED, True),
        ("randomize", observed, 1, False),
    ):
        working: list[set[str]] = []
        starts = [start for size in range(most) for start in combinations(names, size)]
        for done, start in enumerate(starts):
            running.progress(f"Trying to {action}", done, len(starts))
            later = names[names.index(start[-1]) + (not repeats) :] if start else names
            for plan in completions(action, start, [v for v in later if not any(w <= {*start, v} for w in working)]):
                working.append(set(plan.variables))
                yield plan


def _within_reach(model: Model, statement: Statement) -> tuple[list[str], list[str]]:
    """In a larger model: the ancestors of the claim's variables, and whatever shares an edge with one."""
    dag = model.dag
    near = set(range(len(dag.names)))
    if len(near) > _SMALL:
        above = dag.ancestors([*statement.vertices, *dag.selection])
        near = above.union(*(dag.children[v] + dag.spouses[v] for v in above))
    hidden, observed = ([dag.names[v] for v in kind if v in near] for kind in (dag.latent, dag.observed))
    count = sum(comb(len(hidden), k) for k in range(1, MAX_MEASURED + 1)) + comb(len(observed) + 2, 2) + len(observed)
    if count > MAX_ACTIONS:
        raise LimitError(
            f"there are {count:,} actions to try, and the limit is {MAX_ACTIONS:,}; "
            "plan on the part of the model around the claim"
        )
    return hidden, observed


def _spelled_out(statement: Statement, analysis: Analysis) -> Claim:
    """The claim with `others` replaced by today's variables, so that it keeps its meaning when more are measured."""
    groups = tuple(tuple(analysis.variables[v] for v in group) for group in statement.groups)
    return replace(statement.claim, groups=groups, given=tuple(analysis.variables[v] for v in sorted(statement.given)))


def _applied(analysis: Analysis, model: Model, action: str, group: tuple[str, ...]) -> Plan:
    learned: tuple[Claim, ...] = ()
    if action == "measure":
        model = replace(model, latent=model.latent.difference(group))
    elif action == "add-cause":
        arcs = tuple(zip(fresh_names("New", model.variables), group, strict=False))
        model = replace(model, variables=(*model.variables, *(new for new, _ in arcs)), arcs=model.arcs + arcs)
    else:
        arcs = tuple(arc for arc in model.arcs if arc[1] not in group)
        model = replace(model, arcs=arcs, bidirected=tuple(e for e in model.bidirected if group[0] not in e))
        learned = (Claim("randomized", (group,)),)
    kept = [_spelled_out(statement, analysis) for statement in analysis.knowledge]
    if kept:  # an action can make knowledge false, as when it cuts a known cause
        truths = OneModel(model).holds([Analysis(model).bind(claim) for claim in kept])
        kept = [claim for claim, true in zip(kept, truths, strict=True) if true]
    return Plan(action, group, model, (*kept, *learned))
