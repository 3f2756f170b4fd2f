"""All the chains on one table: which models they keep as rivals, and which one is reported."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from fci_asp import running
from fci_asp.errors import TimeLimitError
from fci_asp.graphs.model import Pair
from fci_asp.language.claims import Statement
from fci_asp.search.canonical import Canonical
from fci_asp.search.known import KnownEvidence
from fci_asp.search.score import faint
from fci_asp.search.score.chains import SMALL, Climber, Visit
from fci_asp.search.score.constraints import unconfounded
from fci_asp.search.score.hidden import Completed, Hunt
from fci_asp.search.score.likelihood import suitable_design
from fci_asp.search.score.models import links_of_knowledge, model_of, tied_context
from fci_asp.search.supported import AGAINST
from fci_asp.statistics.scores.design import Design
from fci_asp.statistics.table import Integers

_CHAINS, _ROUNDS = 4, 5  # each round gives one rival model
_WIDE = 150  # past this many variables, fewer chains are run
_WINDOW = 10.0  # a model that scores this far below the best is from a chain that got stuck
_SPREAD = 3.0  # the temperature at which sets of hidden variables are drawn. Their scores are rough
_MOST_SUSPECTS = 20

_Feature = tuple[bool, int, int]


class Run:
    """`warm` has the rivals, each as likely as the next, and `cool` the best models near them."""

    def __init__(self, canonical: Canonical, penalty: float) -> None:
        self._canonical, self._penalty = canonical, penalty
        self._random = np.random.default_rng(canonical.options.seed or 0)
        self._evidence: dict[bytes, KnownEvidence] = {}
        self._known_features: dict[bytes, frozenset[_Feature]] = {}
        self._context = tied_context(canonical)
        self._unconfounded = unconfounded(canonical.knowledge, len(canonical.names))
        self.design = suitable_design(canonical.table)
        self.warm: list[Visit] = []
        self.cool: list[Visit] = []
        self.complete = False
        self._best: Completed  # once the search is complete
        with suppress(TimeLimitError):
            climber = self._climber(self.design, canonical.knowledge)
            self._explore(climber)
            self._add_hidden_variables(climber)
            for visit in (*self.warm, *self._good()):  # with large cliques, this takes long enough to count
                self._features(visit)
            self.complete = True
        fewest = min((visit.failures for visit in self.cool), default=0)
        if not self.cool or (fewest and not self.complete):
            raise TimeLimitError
        self.warm, self.cool = ([v for v in of if v.failures == fewest] for of in (self.warm, self.cool))
        self.warm = self.warm or self.cool  # knowledge may have been met only at the very end
        if not self.complete:  # there is no time to compare them
            self.warm, self.cool = [], [min(self.cool, key=lambda visit: visit.rank)]

    def _climber(self, design: Design, knowledge: Sequence[Statement]) -> Climber:
        return Climber(design, self._penalty, knowledge, self._canonical.options.selection)

    def _follow(self, climber: Climber, links: Integers, rounds: int, total: int) -> None:
        for visit, warm in climber.chain(links, self._random, rounds):
            (self.warm if warm else self.cool).append(visit)
            running.progress("Searching models", len(self.warm), total)

    def _explore(self, climber: Climber) -> None:
        wide = len(self._canonical.names) > _WIDE
        chains = _CHAINS // 2 if wide else _CHAINS
        rounds = _ROUNDS * 4 if len(self._canonical.names) <= SMALL else _ROUNDS
        for _ in range(chains):
            obeying = [visit for visit in self.cool if not visit.failures]
            if not (self.cool and self.cool[-1].failures):
                links = climber.start(self._random, 1 if wide else 2)
            else:
                links = min(obeying, key=lambda v: v.rank).links if obeying else links_of_knowledge(self._canonical)
            self._follow(climber, links, rounds, chains * rounds)

    def _add_hidden_variables(self, climber: Climber) -> None:
        """Each set of hidden variables gets its share of the rivals, by how well it fits."""
        plain, before = Completed(self.design, min(self.cool, key=lambda visit: visit.rank)), self.warm
        hunt = Hunt(climber, plain.visit, self._unconfounded, self._random)
        hunt.run()
        ranked = sorted([plain, *hunt.found], key=lambda model: model.visit.rank)
        self._best = best = ranked[0]
        distinct: dict[object, Completed] = {}
        for model in ranked:
            if model.visit.rank < (best.visit.failures, 5 * _SPREAD - best.visit.score):
                distinct.setdefault(self._features(model.visit), model)
        models = list(distinct.values())
        weights = np.exp([(model.visit.score - best.visit.score) / _SPREAD for model in models]).cumsum()
        shares = Counter(np.searchsorted(weights / weights[-1], (np.arange(len(before)) + 0.5) / len(before)).tolist())
        self.warm = []
        for model, count in ((models[number], count) for number, count in shares.items()):
            if model is plain:
                self.warm += before[:: len(before) // count][:count]
                continue
            self.cool.append(model.visit)
            for done in range(0, count, _ROUNDS):
                afresh = climber.completed(hunt.refitted(model.design, model.visit.links))
                self._follow(afresh, model.visit.links, min(count - done, _ROUNDS), len(before))

    def evidence(self, links: Integers) -> KnownEvidence:
        if links.tobytes() not in self._evidence:
            self._evidence[links.tobytes()] = KnownEvidence(
                model_of(links, self._canonical, self._context, self._unconfounded)
            )
        return self._evidence[links.tobytes()]

    def central(self) -> KnownEvidence:
        """Of the good models, the one that shares most edges and colliders with the others.

        The best score alone would take every edge that is only just worth its price.
        """
        good = self._good()
        votes = Counter(feature for visit in self.warm for feature in self._features(visit))

        def distance(visit: Visit) -> tuple[int, float]:
            return sum(len(self.warm) - 2 * votes[f] for f in self._features(visit)), -visit.score

        return self.evidence((min(good, key=distance) if self.warm else good[0]).links)

    def _good(self) -> list[Visit]:
        least = max(visit.score for visit in self.cool) - _WINDOW
        return [visit for visit in self.cool if visit.score >= least]

    def _features(self, visit: Visit) -> frozenset[_Feature]:
        if visit.links.tobytes() not in self._known_features:
            running.check_time()
            self._known_features[visit.links.tobytes()] = _edges_and_colliders(self.evidence(visit.links))
        return self._known_features[visit.links.tobytes()]

    def ceilings(self) -> dict[Pair, float]:
        """The most support that "a does not cause b" can have. The variables are in the user's order."""
        if self.design.likelihood != "tables" or len(self._canonical.names) > _WIDE:
            return {}
        number = [self._canonical.names.index(name) for name in self.design.table.names]
        found = faint.ceilings(self._climber(self._best.design, self._canonical.knowledge), self._best.visit.links)
        return {(number[a], number[b]): ceiling for (a, b), ceiling in found.items()}

    def contradicted(self) -> list[str]:
        """The statements that each cost the best model clearly more than noise would."""
        fixed = [s for s in self._canonical.knowledge if s.relation == "context"]
        doubtful = [s for s in self._canonical.knowledge if s.relation != "context"]
        if not doubtful:
            return []
        random, (design, best) = np.random.default_rng(0), self._best

        def climbed(climber: Climber, *starts: Integers) -> Visit:
            return min((v for links in starts for v, _ in climber.chain(links, random, 2)), key=lambda v: v.rank)

        unbound = self._climber(design, fixed)
        free = climbed(unbound, best.links, unbound.start(random, 2))
        if free.score - best.score < AGAINST:
            return []
        found, tried = [], 0
        for statement in sorted(doubtful, key=lambda s: (s.relation, s.negated, sorted(s.vertices))):
            climber = unbound.knowing([*fixed, statement])
            if tried < _MOST_SUSPECTS and not climber.obeys(free.links):
                tried += 1
                if free.score - climbed(climber, free.links, best.links).score >= AGAINST:
                    found.append(str(statement))
        return found


def _edges_and_colliders(evidence: KnownEvidence) -> frozenset[_Feature]:
    """Its edges, and the ends at which an unshielded collider has its heads."""
    edges = {(False, a, b) for a, others in enumerate(evidence.neighbours) for b in others if a < b}
    below = [{u for u in others if not evidence.inside(v, u, u)} for v, others in enumerate(evidence.neighbours)]
    return frozenset(edges).union((True, end, m) for m, a, b in evidence.covering_triples(below) for end in (a, b))
