"""Orientation rules that users state, for `verify` to check."""

from dataclasses import dataclass, field
from typing import NamedTuple

from fci_asp.errors import Place
from fci_asp.language.claims import Claim


class RuleEdge(NamedTuple):
    """A mark is `head`, `tail`, `circle` or `any`."""

    a: str
    at_a: str
    at_b: str
    b: str


class RulePath(NamedTuple):
    """`kind` is `directed`, `possibly directed`, `circle` or `collider`. None stands for `...`."""

    kind: str
    uncovered: bool
    vertices: tuple[str | None, ...]


@dataclass(frozen=True)
class Rule:
    name: str
    edges: tuple[RuleEdge, ...]
    paths: tuple[RulePath, ...]
    claims: tuple[Claim, ...]  # adjacencies and independences
    conclusions: tuple[RuleEdge, ...]
    text: str = field(default="", compare=False)
    place: Place | None = field(default=None, compare=False)
