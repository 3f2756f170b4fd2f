"""Checking a study's `expect` lines."""

from dataclasses import dataclass

from fci_asp.errors import InputError, unknown_name
from fci_asp.graphs.marked import MarkedGraph
from fci_asp.language.names import spell_list
from fci_asp.language.writer import edge_text
from fci_asp.reasoning.analysis import Analysis
from fci_asp.reasoning.candidates import OneModel
from fci_asp.reasoning.graphs import graph_of
from fci_asp.reasoning.validity import is_noncollider
from fci_asp.reasoning.verdicts import decide
from fci_asp.study import Expectation, ExpectClaim, ExpectEquivalent, ExpectGraph


@dataclass(frozen=True)
class Outcome:
    """`result` is passed, failed or undecided. `found` says what was found instead."""

    expectation: Expectation
    result: str
    found: str = ""


def check_lines(analysis: Analysis, expectations: list[ExpectClaim | ExpectGraph]) -> list[Outcome]:
    claims = [e for e in expectations if isinstance(e, ExpectClaim)]
    from_data, in_model = ([e for e in claims if (e.mode == "in model") == wanted] for wanted in (False, True))
    outcomes = [_graph(analysis, e) for e in expectations if isinstance(e, ExpectGraph)]
    if in_model:
        if not analysis.model:
            raise InputError("`expect in model:` needs a model, and this source is none", in_model[0].place)
        truths = OneModel(analysis.model).holds([analysis.bind(e.claim) for e in in_model])
        outcomes += [
            _outcome(e, "" if true else "it is false in the model") for e, true in zip(in_model, truths, strict=True)
        ]
    if from_data or analysis.knowledge or analysis.listed:  # a conflict fails the file, whatever it expects
        findings = decide(analysis, [analysis.bind(e.claim) for e in from_data], reasons=False)
        for expected, finding in zip(from_data, findings, strict=True):
            outcome = _outcome(
                expected, "" if finding.verdict == expected.mode else f"the verdict is {finding.verdict}"
            )
            outcomes.append(Outcome(expected, "undecided") if finding.verdict == "undecided" else outcome)
    return outcomes


def check_equivalence(expected: ExpectEquivalent, first: Analysis, second: Analysis) -> Outcome:
    """Two sources are equivalent iff they have the same independences, and so the same PAG."""
    if set(first.variables) != set(second.variables):
        odd = spell_list(sorted(set(first.variables) ^ set(second.variables)))
        difference = f"only one of them observes {odd}"
    elif not (first.complete and second.complete):
        return Outcome(expected, "undecided")
    else:
        first.selection = second.selection = first.selection or second.selection
        for analysis in (first, second):
            analysis.require_valid()
        difference = _difference(first.orientation().graph, second.orientation().graph, expected.first, expected.second)
    return _outcome(expected, ("" if difference else "they are equivalent") if expected.negated else difference)


def _outcome(expectation: Expectation, failure: str) -> Outcome:
    return Outcome(expectation, "failed" if failure else "passed", failure)


def _graph(analysis: Analysis, expected: ExpectGraph) -> Outcome:
    for name in expected.graph.variables:
        if name not in analysis.number:
            raise unknown_name("observed variable", name, analysis.variables, expected.place)
    if expected.graph.kind not in ("ipg", "mag") and not analysis.complete:
        return Outcome(expected, "undecided")
    found = graph_of(analysis, expected.graph.kind).graph
    extra = [spell_list(triple) for triple in expected.graph.noncolliders if not is_noncollider(found, triple)]
    underlines = f"{extra[0]} is not shown to be a non-collider" if extra else ""
    return _outcome(expected, _difference(expected.graph, found, "the expected graph", "the result") or underlines)


def _difference(first: MarkedGraph, second: MarkedGraph, first_name: str, second_name: str) -> str:
    parts = []
    for own, other, name in ((first, second, first_name), (second, first, second_name)):
        shared = set(other.edges)
        if only := [edge_text(edge) for edge in own.edges if edge not in shared]:
            parts.append(f"only {name} has {', '.join(only[:8])}{', ...' if len(only) > 8 else ''}")
    return "; ".join(parts)
