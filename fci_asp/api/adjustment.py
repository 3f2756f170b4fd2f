"""`adjust`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from fci_asp import options
from fci_asp.api.results import Result
from fci_asp.api.subject import Subject, subject_of
from fci_asp.errors import InputError, TimeLimitError
from fci_asp.language.claims import Claim
from fci_asp.language.writer import model_text
from fci_asp.reasoning.adjustment import Adjuster, Effect, Sets
from fci_asp.reasoning.candidates import OneModel
from fci_asp.reasoning.model_adjustment import Flaw, adjust_in_model, flaw, for_effect
from fci_asp.reasoning.support import trust_in
from fci_asp.reasoning.supported_sets import SetSupport, set_supports
from fci_asp.reasoning.verdicts import decide
from fci_asp.study import Data
from fci_asp.views.adjustment import AdjustmentWording, flaw_path
from fci_asp.views.estimates import estimate_lines, weak_lines
from fci_asp.views.words import braced, indented


class Adjustment(Result):
    """`status` is no-effect, adjust or none, over all candidates; `sets` lists the minimal sets, smallest first.

    For a model, `in_model` has the same two keys. `valid` says whether the `given` set works in every candidate.
    From data, `estimates` has each set's support and coefficient, and `status` may be unknown, for weak support.
    """

    def __init__(self, subject: Subject, effect: Effect, given: Sequence[int] | None, most: int) -> None:
        analysis = subject.analysis
        self.subject, self.effect, self._given = subject, effect, given
        self.exposure, self.outcome = self._names([effect.exposure, effect.outcome])
        self.given = None if given is None else self._names(given)

        self._own = adjust_in_model(analysis.model, effect, most) if analysis.model else None
        self._own_flaw: Flaw | None = None
        if analysis.model and given is not None:
            self._own_flaw = self._flaw(Adjuster(OneModel(for_effect(analysis.model, effect)), {}, effect))

        claim = Claim("directly_causes" if effect.direct else "causes", ((self.exposure,), (self.outcome,)))
        [self._finding] = decide(analysis, [analysis.bind(claim)], reasons=False)
        if self._finding.verdict == "undecided":
            raise TimeLimitError("undecided: a limit cut the search short; raise --time-limit or --depth")
        self.because = "undefined-under-selection" if analysis.selection and self._finding.verdict != "no" else None
        self._sets = Sets("no-effect" if self._finding.verdict == "no" else "none")
        self._shared_flaw: Flaw | None = None
        if not analysis.selection and (given is not None or self._sets.status == "none"):
            adjuster = Adjuster(analysis.space, analysis.known, effect)
            self._sets = self._sets if self._sets.status == "no-effect" else adjuster.minimal_sets(most)
            self._shared_flaw = self._flaw(adjuster)
        self.valid = None if given is None or analysis.selection else self._shared_flaw is None
        self.support = self._finding.support if self._sets.status == "no-effect" else None
        self.rejected: list[str] = []
        self.estimates: list[dict[str, Any]] = []
        self._leaning: Sets | None = None
        if subject.from_data:
            self._weigh()
        self.status = self._sets.status
        self.sets = [self._names(members) for members in self._sets.sets]

    def _weigh(self) -> None:
        """Keep only what the data support, and add the figures."""
        analysis, trust, proposed = self.subject.analysis, trust_in(self.subject.analysis), self._sets
        own = [tuple(self._given)] if self.valid and self._given is not None else []
        sets = list(dict.fromkeys([*proposed.sets, *own]))
        backed: dict[tuple[int, ...], SetSupport] = {}
        if trust and sets:
            supports, self.rejected = set_supports(analysis, trust, self.effect, sets)
            backed = dict(zip(sets, supports, strict=True))
        strong = [members for members in sets if members not in backed or backed[members].enough]
        self.estimates = [self._estimate(members, backed.get(members)) for members in strong]
        self._sets = replace(proposed, sets=tuple(members for members in proposed.sets if members in strong))
        shares = [backed[s].support for s in self._sets.sets or proposed.sets if s in backed]
        self.support = max((share for share in shares if share is not None), default=self.support)
        if own and own[0] not in strong:
            self.valid = None
        if self._finding.leaning == "no" and not self._sets.sets:
            self._leaning, self.support = Sets("no-effect"), self._finding.support
            self.rejected = list(self._finding.rejected)
        elif proposed.sets and not self._sets.sets:
            self._leaning = proposed
        if self._leaning:
            self._sets, self.because = Sets("unknown"), "weak-support"

    def _estimate(self, members: Sequence[int], backed: SetSupport | None) -> dict[str, Any]:
        found: dict[str, Any] = {"set": self._names(members)}
        if backed:
            found |= {} if backed.support is None else {"support": backed.support}
            found |= {"settings": backed.settings} if backed.settings else {}
        source = self.subject.analysis.source
        if isinstance(source, Data):  # a saved result keeps no table
            from fci_asp.statistics.coefficient import coefficient

            if fit := coefficient(source.content, self.effect.exposure, self.effect.outcome, members):
                found |= {"coefficient": fit.estimate, "interval": [fit.low, fit.high], "rows": fit.rows}
        return found

    def _flaw(self, adjuster: Adjuster) -> Flaw | None:
        if self._given is None:
            return None
        counter = adjuster.counter_model(self._given)
        if counter is None:
            return None
        found = flaw(counter, self.effect, self._given)
        assert found is not None  # clingo has judged the set; this only finds the path to show
        return found

    def _names(self, vertices: Iterable[int]) -> list[str]:
        model = self.subject.analysis.model
        return [(model.dag.names if model else self.subject.analysis.variables)[v] for v in vertices]

    @property
    def in_model(self) -> dict[str, Any] | None:
        own = self._own
        if own is None:
            return None
        document = self._record(own.sets) | self._check(self._own_flaw)
        if own.without_selection:
            document |= {"selection_bias": own.selection_bias, "without_selection": self._record(own.without_selection)}
        if own.flaw:
            document["path"] = flaw_path(own.flaw, self.effect)
        if own.sets.status == "none":
            document["instruments"] = [
                {"variable": self._names([z])[0], "given": self._names(given)} for z, given in own.instruments
            ]
            document["measure"] = [self._names(group) for group in own.measure]
        return document

    def _record(self, sets: Sets) -> dict[str, Any]:
        return {"status": sets.status, "sets": [self._names(members) for members in sets.sets], "more": sets.more}

    def _check(self, found: Flaw | None) -> dict[str, Any]:
        if self.given is None:
            return {}
        failure = {"path": flaw_path(found, self.effect), "model": model_text(found.model)} if found else {}
        return {"given": {"set": self.given, "valid": found is None, **failure}}

    @property
    def _given_is_weak(self) -> bool:
        return self.given is not None and self.valid is None and not self.subject.analysis.selection

    @property
    def notes(self) -> tuple[str, ...]:
        return self.subject.notes

    def lines(self) -> list[str]:
        analysis = self.subject.analysis
        words = AdjustmentWording(analysis, self.effect, self._given)
        shared = words.over_candidates(self._leaning or self._sets, self._finding.verdict, self._shared_flaw)
        if self._leaning:
            shared = weak_lines(shared, self.support, self.rejected)
        elif self._given_is_weak:
            shared[-1] = f"Your set {braced(self.given or ())} is valid in the best graph, but with weak support."
        elif self.status == "no-effect" and self.support is not None:
            shared.insert(1, f"Its support is {self.support:.2f}.")
        shared += estimate_lines(self.estimates)
        lines = [words.title(), ""]
        if self._own:
            heading = "From data and your knowledge" if analysis.knowledge else "From data alone"
            own = words.in_model(self._own, self._own_flaw)
            lines += ["In your model", *indented(own), "", heading, *indented(shared)]
        else:
            lines += shared
        return [*lines, "", f"Assuming {'; '.join(self.subject.assumptions)}."]

    def to_json(self) -> dict[str, Any]:
        document = {"exposure": self.exposure, "outcome": self.outcome, "direct": self.effect.direct}
        document |= self._record(self._sets) | ({} if self.valid is None else self._check(self._shared_flaw))
        if self._given_is_weak:
            document["given"] = {"set": self.given, "valid": None, "because": "weak-support"}
        if self.support is not None:
            document["support"] = self.support
        optional = {
            "leaning": self._leaning and self._record(self._leaning),
            "rejected": self.rejected,
            "estimates": self.estimates,
            "because": self.because,
            "counter_models": [model_text(model) for model in self._sets.counter_models],
            "in_model": self.in_model,
        }
        return document | {k: v for k, v in optional.items() if v} | {"assumptions": self.subject.assumptions}


def adjust(
    source: Any,
    exposure: str | None = None,
    outcome: str | None = None,
    *,
    given: str | Iterable[str] | None = None,
    direct: bool = False,
    max_sets: int = 20,
    **keywords: Any,
) -> Adjustment:
    """What to adjust for, to estimate the effect of the exposure on the outcome. `given` checks a set.

    If the two are left out, the source's own exposure, outcome and adjusted set are used.
    """
    if not isinstance(max_sets, int) or max_sets < 1:
        raise InputError(f"--max-sets takes a whole number, 1 or more, not '{max_sets}'")
    subject = subject_of(source, **keywords)
    marked = subject.study.annotations
    if exposure is None and outcome is None and len(marked.exposure) == len(marked.outcome) == 1:
        exposure, outcome = marked.exposure[0], marked.outcome[0]
    if exposure is None or outcome is None:
        raise InputError("name one exposure and one outcome, as in `fci-asp adjust FILE X Y`")
    if given is None and marked.adjusted and (marked.exposure, marked.outcome) == ((exposure,), (outcome,)):
        given = marked.adjusted
    members = () if given is None else options.convert("columns", given)
    x, y, *adjusted = subject.analysis.vertices(exposure, outcome, *members)
    with subject.timed():
        return Adjustment(subject, Effect(x, y, direct), None if given is None else sorted(adjusted), max_sets)
