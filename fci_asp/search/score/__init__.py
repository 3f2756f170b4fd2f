"""`--method score`: the model with hidden variables that has the best penalised likelihood, and its near rivals."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations

import numpy as np

from fci_asp import running
from fci_asp.errors import LimitError, TimeLimitError
from fci_asp.graphs.members import fresh_names
from fci_asp.graphs.model import Model, Pair
from fci_asp.language.claims import Statement
from fci_asp.search.backing import supported
from fci_asp.search.canonical import Canonical
from fci_asp.search.evidence import Problem, refuse_unused
from fci_asp.search.feasible import some_model
from fci_asp.search.known import KnownEvidence
from fci_asp.search.score.chains import Climber, Visit
from fci_asp.search.score.constraints import unconfounded
from fci_asp.search.score.likelihood import suitable_design
from fci_asp.search.score.loading import load
from fci_asp.search.score.state import ARC, BACK, HIDDEN
from fci_asp.search.supported import AGAINST, Supported
from fci_asp.statistics.scores.design import LIKELIHOODS, Design
from fci_asp.statistics.scores.scorer import Scorer
from fci_asp.statistics.table import Integers, Table

MAX_VARIABLES = 10_000
DEFAULT_PENALTY = 1.1

_CHAINS, _ROUNDS = 4, 5  # each round gives one rival model
_WIDE = 150  # past this many variables, fewer chains are run
_WINDOW = 10.0  # a model that scores this far below the best is from a chain that got stuck
_MOST_SUSPECTS = 20


def search(problem: Problem, table: Table) -> Supported:
    options = problem.options
    refuse_unused(options, ("penalty", "seed", "bootstrap", "min_support", *options.given("table")), "--method score")
    if len(table.names) > MAX_VARIABLES:
        raise LimitError(
            f"--method score takes at most {MAX_VARIABLES:,} variables, and there are {len(table.names):,}; "
            "choose some with --columns, or use --method fci+"
        )
    load()
    run = _Run(Canonical(problem, table), options.penalty[0] if options.penalty else DEFAULT_PENALTY)
    likelihood = run.design.likelihood
    base = run.central()
    base.complete = run.complete
    return supported(
        base,
        problem,
        table,
        about={"method": "score", "likelihood": likelihood, "penalty": run.penalty},
        lines=[f"Found by score, with {LIKELIHOODS[likelihood]} at penalty {run.penalty:g}, on {table.rows:,} rows."],
        test={"ranks": "rank", "curved": "nonlinear"}.get(likelihood),
        samples=lambda: [run.evidence(visit.links) for visit in run.warm],
        contradicted=run.contradicted,
    )


class _Run:
    """Several chains on one table, and all the models that they reported."""

    def __init__(self, canonical: Canonical, penalty: float) -> None:
        self._canonical, self.penalty = canonical, penalty
        self._selection = canonical.options.selection
        self._random = np.random.default_rng(canonical.options.seed or 0)
        self._evidence: dict[bytes, KnownEvidence] = {}
        self._unconfounded = unconfounded(canonical.knowledge, len(canonical.names))
        self.design: Design = suitable_design(canonical.table)
        self._scorer: Scorer = self.design.scorer(penalty)
        self.warm: list[Visit] = []
        self.cool: list[Visit] = []
        self.complete = False
        with suppress(TimeLimitError):
            self._explore()
            self.complete = True
        fewest = min((visit.failures for visit in self.cool), default=0)
        if not self.cool or (fewest and not self.complete):
            raise TimeLimitError
        self.warm, self.cool = ([v for v in of if v.failures == fewest] for of in (self.warm, self.cool))
        if not self.complete:  # there is no time to compare them
            self.warm, self.cool = [], [min(self.cool, key=lambda visit: visit.rank)]

    def _climber(self, knowledge: Sequence[Statement]) -> Climber:
        return Climber(self.design, self._scorer, knowledge, self._selection)

    def _explore(self) -> None:
        climber, wide = self._climber(self._canonical.knowledge), len(self._canonical.names) > _WIDE
        chains, rounds = _CHAINS // 2 if wide else _CHAINS, _ROUNDS

        def follow(links: Integers) -> None:
            for visit, warm in climber.chain(links, self._random, rounds):
                (self.warm if warm else self.cool).append(visit)
                running.progress("Searching models", min(len(self.warm), chains * rounds), chains * rounds)

        for _ in range(chains):
            obeying = [visit for visit in self.cool if not visit.failures]
            hard = self.cool and self.cool[-1].failures
            if hard and obeying:
                follow(min(obeying, key=lambda visit: visit.rank).links)
            else:
                follow(self._links_of_knowledge() if hard else climber.start(self._random, 1 if wide else 2))

    def _links_of_knowledge(self) -> Integers:
        """A start for knowledge that a walk could not come to obey."""
        atoms = some_model(self._canonical.knowledge, len(self._canonical.names), self._selection) or defaultdict(list)
        links: Counter[Pair] = Counter()
        for predicate, forward, backward in (("arc", ARC, BACK), ("bidirected", HIDDEN, HIDDEN)):
            for a, b in (pair for pair in atoms[predicate] if isinstance(pair[1], int)):
                links[min(a, b), max(a, b)] += forward if a < b else backward
        return np.array([(*pair, link) for pair, link in sorted(links.items())], np.int64).reshape(-1, 3)

    def central(self) -> KnownEvidence:
        """Of the good models, the one that shares most edges and colliders with the others.

        The best score alone would take every edge that is only just worth its price.
        """
        distinct = {self.evidence(visit.links) for visit in (*self.warm, *self.cool)}
        features = {evidence: _features(evidence) for evidence in distinct}
        votes = Counter(feature for visit in self.warm for feature in features[self.evidence(visit.links)])

        def distance(visit: Visit) -> tuple[int, float]:
            return sum(len(self.warm) - 2 * votes[f] for f in features[self.evidence(visit.links)]), -visit.score

        good = max(visit.score for visit in self.cool) - _WINDOW
        return self.evidence(min((visit for visit in self.cool if visit.score >= good), key=distance).links)

    def evidence(self, links: Integers) -> KnownEvidence:
        if links.tobytes() not in self._evidence:
            self._evidence[links.tobytes()] = KnownEvidence(self._model(links.tolist()))
        return self._evidence[links.tobytes()]

    def _model(self, links: list[list[int]]) -> Model:
        names, variables = self._canonical.table.names, self._canonical.names
        arcs = [(names[a], names[b]) for a, b, link in links if link & ARC]
        arcs += [(names[b], names[a]) for a, b, link in links if link & BACK]
        hidden = [(a, b) for a, b, link in links if link & HIDDEN] + list(combinations(self._canonical.context, 2))
        # Where knowledge rules out a hidden cause, selection can tie the pair in just the same way.
        through = [pair for pair in hidden if self._selection and self._unconfounded[pair]]
        selected = dict(zip(through, fresh_names("S", variables), strict=False))
        bidirected = [(names[a], names[b]) for a, b in hidden if (a, b) not in selected]
        bidirected += [(names[end], name) for pair, name in selected.items() for end in pair]
        return Model(
            (*variables, *selected.values()), tuple(arcs), tuple(bidirected), selection=frozenset(selected.values())
        )

    def contradicted(self) -> list[str]:
        """The statements that each cost the best model clearly more than noise would."""
        fixed = [s for s in self._canonical.knowledge if s.relation == "context"]
        doubtful = [s for s in self._canonical.knowledge if s.relation != "context"]
        if not doubtful:
            return []
        random, best = np.random.default_rng(0), min(self.cool, key=lambda visit: visit.rank)

        def climbed(climber: Climber, *starts: Integers) -> Visit:
            return min((v for links in starts for v, _ in climber.chain(links, random, 2)), key=lambda v: v.rank)

        climber = self._climber(fixed)
        free = climbed(climber, best.links, climber.start(random, 2))
        if free.score - best.score < AGAINST:
            return []
        found, tried = [], 0
        for statement in sorted(doubtful, key=lambda s: (s.relation, s.negated, sorted(s.vertices))):
            climber = self._climber([*fixed, statement])
            if tried < _MOST_SUSPECTS and not climber.obeys(free.links):
                tried += 1
                if free.score - climbed(climber, free.links, best.links).score >= AGAINST:
                    found.append(str(statement))
        return found


def _features(evidence: KnownEvidence) -> set[tuple[bool, int, int]]:
    """Its edges, and the ends at which an unshielded collider has its heads."""
    edges = {(False, a, b) for a, others in enumerate(evidence.neighbours) for b in others if a < b}
    below = [{u for u in others if not evidence.inside(v, u, u)} for v, others in enumerate(evidence.neighbours)]
    return edges | {(True, end, middle) for middle, a, b in evidence.covering_triples(below) for end in (a, b)}
