"""Adjustment in words. The three outcomes must not look alike."""

from collections.abc import Iterable, Sequence

from fci_asp.language.names import spell
from fci_asp.language.writer import model_text
from fci_asp.reasoning.adjustment import Effect, Sets
from fci_asp.reasoning.analysis import Analysis
from fci_asp.reasoning.model_adjustment import Flaw, ModelAdjustment, best_attempt, flaw
from fci_asp.views.words import braced, indented, listed, path_text

_MAX_MODEL_LINES = 25


def flaw_path(found: Flaw, effect: Effect) -> str:
    return path_text(found.model.dag.names, effect.exposure, found.path)


class AdjustmentWording:
    def __init__(self, analysis: Analysis, effect: Effect, given: Sequence[int] | None) -> None:
        self.analysis, self.effect, self.given = analysis, effect, given
        self.names = analysis.model.dag.names if analysis.model else analysis.variables
        self.x, self.y = spell(self.names[effect.exposure]), spell(self.names[effect.outcome])

    def title(self) -> str:
        return f"The {'direct ' * self.effect.direct}effect of {self.x} on {self.y}"

    def in_model(self, own: ModelAdjustment, given_flaw: Flaw | None) -> list[str]:
        lines = self._sets(own.sets)
        if own.without_selection:
            lines += ["Confounding, leaving selection aside:", *indented(self._sets(own.without_selection))]
        if own.flaw and own.selection_bias:
            lines.append(f"Selection bias: {self._flaw(own.flaw)}.")
        elif own.flaw:
            lines.append(f"Whatever is adjusted for, a bias remains: {self._flaw(own.flaw)}.")
        elif own.without_selection:
            lines.append("Selection adds no bias to those sets.")
        for z, given in own.instruments:
            lines.append(f"{spell(self.names[z])} is an instrument{f', given {self._set(given)}' * bool(given)}.")
        if own.measure:
            lines.append(f"Measuring {listed(map(self._set, own.measure), 'or')} would give a set.")
        return lines + self._check(given_flaw, "")

    def over_candidates(self, sets: Sets, verdict: str, given_flaw: Flaw | None) -> list[str]:
        if self.analysis.selection and verdict != "no":
            return ["Adjustment without a model is not defined under selection bias."]
        lines = self._sets(sets, " that works in every model that fits")
        if verdict == "unknown" and sets.status == "adjust":
            lines.append(f"Whether {self.x} causes {self.y} at all is unknown, so the effect may be zero.")
        if len(sets.counter_models) == 1:
            model = sets.counter_models[0]
            if found := flaw(model, self.effect, best_attempt(model, self.effect)):
                lines += [f"In one such model, no set avoids a bias: {self._flaw(found)}.", *self._model(found)]
                example = f", such as `{self.x} is randomized`" * (not self.effect.direct)
                lines.append(f"If you can rule such models out, say how with --know{example}.")
        elif sets.counter_models:
            lines.append(f"Each set fails in one of {len(sets.counter_models)} such models; --json lists them.")
        if self.analysis.selection:
            return lines
        return (
            lines + self._check(given_flaw, " in a model that fits") + (self._model(given_flaw) if given_flaw else [])
        )

    def _sets(self, sets: Sets, scope: str = "") -> list[str]:
        if sets.status == "no-effect":
            cause = "directly cause" if self.effect.direct else "cause"
            return [f"No effect: {self.x} does not {cause} {self.y}, so there is nothing to estimate."]
        if sets.status == "none":
            return [f"There is no adjustment set{scope}."]
        if sets.sets == ((),):
            return [f"Adjust for nothing: the association of {self.x} and {self.y} is the effect."]
        if len(sets.sets) == 1 and not sets.more:
            return [f"Adjust for {self._set(sets.sets[0])}."]
        rest = ["... and more; raise --max-sets"] if sets.more else []
        return ["Adjust for any one of these sets:", *indented([*map(self._set, sets.sets), *rest])]

    def _check(self, found: Flaw | None, where: str) -> list[str]:
        if self.given is None:
            return []
        verdict = f"fails{where}: {self._flaw(found)}" if found else "is valid"
        return [f"Your set {self._set(self.given)} {verdict}."]

    def _flaw(self, found: Flaw) -> str:
        path, dag = flaw_path(found, self.effect), found.model.dag
        if not found.forbidden:
            return f"the path {path} is open, and is not {'the direct effect' if self.effect.direct else 'causal'}"
        last = found.path[-1][1]
        role = "the sample is selected on" if last in dag.selection else "it holds"
        return f"{role} {spell(dag.names[last])}, which lies on or below a causal path: {path}"

    def _model(self, found: Flaw) -> list[str]:
        lines = model_text(found.model).splitlines()
        return indented(lines, 4) if len(lines) <= _MAX_MODEL_LINES else ["    (--json has the model)"]

    def _set(self, vertices: Iterable[int]) -> str:
        return braced(self.names[v] for v in vertices)
