"""`adjust`."""

from collections.abc import Iterable, Sequence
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
from fci_asp.reasoning.verdicts import decide
from fci_asp.views.adjustment import AdjustmentWording, flaw_path
from fci_asp.views.words import indented


class Adjustment(Result):
    """`status` is no-effect, adjust or none, over all candidates; `sets` lists the minimal sets, smallest first.

    For a model, `in_model` has the same two keys. `valid` says whether the `given` set works in every candidate.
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
        self.status = self._sets.status
        self.sets = [self._names(members) for members in self._sets.sets]
        self.valid = None if given is None or analysis.selection else self._shared_flaw is None

    def _flaw(self, adjuster: Adjuster) -> Flaw | None:
        if self._given is None:
            return None
        counter = adjuster.counter_model(self._given)
        return None if counter is None else flaw(counter, self.effect, self._given)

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
    def notes(self) -> tuple[str, ...]:
        return self.subject.notes

    def lines(self) -> list[str]:
        analysis = self.subject.analysis
        words = AdjustmentWording(analysis, self.effect, self._given)
        shared = words.over_candidates(self._sets, self._finding.verdict, self._shared_flaw)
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
        optional = {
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
