"""How far data support each adjustment set."""

from collections.abc import Sequence
from dataclasses import dataclass

from fci_asp.reasoning.adjustment import Adjuster, Effect
from fci_asp.reasoning.analysis import Analysis
from fci_asp.reasoning.entailment import entailed
from fci_asp.reasoning.support import Trust


@dataclass(frozen=True)
class SetSupport:
    """`support` is the share of rival graphs in which the set is valid too."""

    support: float | None
    settings: dict[str, bool]
    enough: bool


def set_supports(
    analysis: Analysis, trust: Trust, effect: Effect, sets: Sequence[Sequence[int]]
) -> tuple[list[SetSupport], list[str]]:
    """The support of each set, and the rejected independences among the variables that could bias the effect."""

    def validity(rival: Analysis) -> list[bool]:
        entailed(rival, ())  # raises if the rival has no candidate
        adjuster = Adjuster(rival.space, rival.known, effect)
        return [adjuster.counter_model(members) is None for members in sets]

    rejected = trust.misfit.among(analysis.space.possible_ancestors([effect.exposure, effect.outcome]))
    votes, settings = trust.poll(validity), trust.at_each_setting(validity, [False] * len(sets))
    found = []
    for n in range(len(sets)):
        support = round(sum(share for valid, share in votes if valid[n]), 9) if trust.has_samples else None
        each = {label: valid[n] for label, valid in settings.items()}
        found.append(SetSupport(support, each, trust.is_enough(support) and all(each.values()) and not rejected))
    return found, rejected
