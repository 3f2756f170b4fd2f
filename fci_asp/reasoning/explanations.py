"""Why a verdict holds: what it rests on, and a proof."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise

from fci_asp.graphs.separation import open_path
from fci_asp.language.claims import Statement
from fci_asp.reasoning.analysis import Analysis
from fci_asp.reasoning.candidates import AnyClass, Request
from fci_asp.reasoning.proofs import Prover, Step
from fci_asp.solver import Program
from fci_asp.solver.claims import Keyed, parts
from fci_asp.solver.tracing import Atom

_MAX_PAIRS_TO_PROVE = 200
_MAX_VARIABLES_FOR_KNOWLEDGE_ALONE = 12
_CONFLICTS_TO_SPARE_A_FACT = 100
ASKED = "ask(0)"

Literal = tuple[str, int, int]  # a relation of claims.lp, and a pair


def explain(analysis: Analysis, statement: Statement, holds: bool) -> tuple[str, list[Step]]:
    """The basis and the proof of a statement that holds in every candidate, or in none."""
    asked, denial = {ASKED: statement}, {f"fails({ASKED})": holds}
    core = needed_knowledge(analysis, Request(asked=asked, twins=True), denial)
    if core and (alone := _from_knowledge_alone(analysis, statement, denial, core)):
        return "knowledge", [Step("knowledge", statements=tuple(alone.values()))]
    steps = None if analysis.is_open else by_rules(analysis, statement, holds, core)
    return "both" if core else "evidence", steps or by_search(analysis, Request(core, asked), denial)


def knowledge_alone(analysis: Analysis, statement: Statement, holds: bool) -> Keyed:
    """The knowledge that settles a decided statement, if any does, even where the evidence settles it too."""
    if not analysis.knowledge:
        return {}
    asked, denial = {ASKED: statement}, {f"fails({ASKED})": holds}
    wide = len(analysis.variables) > _MAX_VARIABLES_FOR_KNOWLEDGE_ALONE
    core = needed_knowledge(analysis, Request(asked=asked, twins=True), denial) if wide else {}
    return _from_knowledge_alone(analysis, statement, denial, core)


def needed_knowledge(analysis: Analysis, request: Request, denial: dict[str, bool]) -> Keyed:
    """A minimal part of the knowledge that leaves no candidate with `denial`."""
    if not analysis.knowledge:
        return {}
    program = analysis.space.program(replace(request, known=analysis.known, optional=True))
    return _needed(program, analysis.known, denial) if program.satisfiable(denial) else {}


def _needed(program: Program, known: Keyed, denial: dict[str, bool]) -> Keyed:
    keys = {f"assumed({key})": key for key in known}
    return {keys[atom]: known[keys[atom]] for atom in program.minimal_core(list(keys), denial)}


def _from_knowledge_alone(analysis: Analysis, statement: Statement, denial: dict[str, bool], core: Keyed) -> Keyed:
    """The knowledge that settles the statement whatever the evidence, if any does."""
    known, everyone = analysis.known, range(len(analysis.variables))
    kept = set(everyone)
    if len(kept) > _MAX_VARIABLES_FOR_KNOWLEDGE_ALONE:
        # Reason about the variables that are named, and a few that stand for the rest.
        near = statement.vertices.union(*(s.vertices for s in core.values() if len(s.vertices) <= 3))
        known = {key: s for key, s in known.items() if key in core or len(s.vertices & near) > 1}
        kept = statement.vertices.union(*(g for s in known.values() for g in (*s.groups, s.given) if len(g) <= 3))
        kept.update(next(iter(g)) for s in known.values() for g in s.groups if kept.isdisjoint(g) and g)
        spare = [v for v in everyone if v not in kept][: len(known) + 1]
        if len(kept) > 3 * _MAX_VARIABLES_FOR_KNOWLEDGE_ALONE or any(s.given - kept for s in known.values()):
            return {}
        known = {
            key: replace(s, groups=tuple(tuple(v for v in g if v in kept) for g in s.groups))
            for key, s in known.items()
        }
        kept.update(spare)
    space = AnyClass(analysis.variables, (), analysis.selection, kept)
    program = space.program(Request(known, {ASKED: statement}, optional=True))
    if program.satisfiable({f"assumed({key})": True for key in known} | denial):
        return {}
    return {key: analysis.known[key] for key in _needed(program, known, denial)}


def _literals(analysis: Analysis, statement: Statement, holds: bool) -> Iterator[Literal]:
    """What must all be shown if the statement holds, or what would each refute it."""
    for relation, first, second in parts(statement, range(len(analysis.variables))):
        wanted = relation if holds else relation[4:] if relation.startswith("not_") else f"not_{relation}"
        yield from ((wanted, a, b) for a in first for b in second if a != b)


def by_rules(analysis: Analysis, statement: Statement, holds: bool, core: Keyed) -> list[Step] | None:
    literals = list(islice(_literals(analysis, statement, holds), _MAX_PAIRS_TO_PROVE + 1))
    if holds and len(literals) > _MAX_PAIRS_TO_PROVE:
        return None
    prover = Prover(analysis.evidence, "pag", analysis.rules(), core, {(a, b) for _, a, b in literals})
    found = (_reading(analysis, prover, literal, statement.given) for literal in literals)
    readings = list(found) if holds else list(islice(filter(None, found), 1))
    if not readings or None in readings:
        return None
    goals = [goal for reading in readings if reading for goal in reading[0]]
    return [*(prover.steps(goals) if goals else ()), *(step for reading in readings if reading for step in reading[1])]


def _reading(
    analysis: Analysis, prover: Prover, literal: Literal, given: frozenset[int]
) -> tuple[list[Atom], list[Step]] | None:
    """Goals for the rules, and closing steps, that together prove the literal."""
    relation, a, b = literal
    adjacent = b in analysis.evidence.neighbours[a]
    letters = {"A": a, "B": b}
    if relation in ("independent", "not_independent"):
        path = open_path(analysis.member.dag, a, b, given)
        if (path is None) != (relation == "independent"):
            return None
        return [], [Step("connected" if path else "separated", letters | {"S": given, "Path": path})]
    if relation == "adjacent":
        return ([], [Step("inseparable", letters)]) if adjacent else None
    if not adjacent and relation in ("not_adjacent", "not_directly_causes", "not_shares_hidden"):
        return [], [Step("separable", letters, (("proved", *literal),))]
    if literal in prover.proved:
        return [("proved", *literal)], []
    if relation in ("not_causes", "not_directly_causes") and (barrier := prover.barrier(a, b)):
        return list(barrier.via), [barrier]
    return None


def by_search(
    analysis: Analysis,
    request: Request,
    denial: dict[str, bool],
    around: Sequence[int] = (),
    trusted: Callable[[Atom], bool] | None = None,
) -> list[Step]:
    """A minimal set of facts that, with the request's knowledge, leaves no candidate with `denial`.

    Each mark among them is first proved by the rules. The adjacencies count as given.
    If the `trusted` facts are enough, no other is used.
    """
    space = analysis.space
    program = space.program(replace(request, relaxed=True))
    atoms = program.atoms("fact", 1)
    known = tuple(request.known.values())
    if isinstance(space, AnyClass):
        listed = (space.listed[f"listed({atoms[atom][0][1]})"] for atom in program.minimal_core(list(atoms), denial))
        return [Step("search", statements=(*listed, *known))]
    # Facts near the question make for a short proof.
    named = {v for statement in (*known, *request.asked.values()) for v in statement.vertices}
    distance = _distances(analysis.evidence.neighbours, named.union(around))
    nearest = sorted(atoms, key=lambda atom: sum(distance[v] for v in atoms[atom][0][1:3]))
    if trusted:
        few = [atom for atom in nearest if trusted(atoms[atom][0])]
        nearest = nearest if program.satisfiable(denial | dict.fromkeys(few, True)) else few
    needed = [atoms[atom][0] for atom in program.minimal_core(nearest, denial, _CONFLICTS_TO_SPARE_A_FACT)]
    steps = []
    if marks := [fact[1:] for fact in needed if fact[0] == "mark"]:
        prover = Prover(analysis.evidence, "pag", analysis.rules(), {})
        steps = prover.steps([prover.mark(mark, a, b) for a, b, mark in marks])
    return [*steps, Step("search", via=tuple(needed), statements=known)]


def _distances(neighbours: Sequence[set[int]], start: set[int]) -> list[int]:
    distance = [len(neighbours)] * len(neighbours)
    for steps in range(len(neighbours)):
        for v in start:
            distance[v] = steps
        start = {w for v in start for w in neighbours[v] if distance[w] == len(neighbours)}
    return distance


def separated_pairs(steps: Sequence[Step]) -> list[tuple[int, int]]:
    """The non-adjacent pairs whose separating sets these steps use."""
    ends: dict[str, Callable[[Step], tuple[int, int]]] = {
        **dict.fromkeys(("r0", "r1", "r3", "r7"), lambda step: (step.letters["A"], step.letters["C"])),
        **dict.fromkeys(("r4", "discriminate", "underline"), lambda step: (step.letters["E"], step.letters["B"])),
        **dict.fromkeys(("r10", "fork"), lambda step: (step.letters["M"], step.letters["W"])),
        "r9": lambda step: (step.letters["B"], step.letters["C"]),
        "separable": lambda step: (step.letters["A"], step.letters["B"]),
    }
    pairs = [ends[step.rule](step) for step in steps if step.rule in ends]
    for step in steps:
        walk = [atom for atom in step.via if atom[0] == "uncovered"]
        pairs += [(u[1], v[2]) for u, v in pairwise(walk) if u[2] == v[1] and u[2] != u[3]]
        pairs += [(atom[1], atom[3]) for atom in step.via if atom[0] == "noncollider"]
        pairs += [(atom[2], atom[3]) for atom in step.via if atom[0] == "discriminated"]
    return list(dict.fromkeys((min(pair), max(pair)) for pair in pairs))
