"""Names with a * in them, from Tetrad's knowledge files. They are spelled out once the variables are known."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from glob import escape

from fci_asp.errors import InputError
from fci_asp.language.claims import Claim, Group


class Wildcard(str):
    """A name in which * stands for any text."""

    __slots__ = ()


def has_wildcard(claim: Claim) -> bool:
    return any(isinstance(name, Wildcard) for group in claim.groups for name in group)


def expanded(claims: Iterable[Claim], variables: Sequence[str]) -> Iterator[Claim]:
    for claim in claims:
        if not has_wildcard(claim):
            yield claim
            continue
        groups = tuple(_matches(claim, group, variables) for group in claim.groups)
        if claim.relation == "before" and sum(map(len, groups)) > len(set().union(*groups)):
            raise InputError("a * puts one variable in two tiers; make the patterns differ", claim.place)
        if len(set().union(*groups)) > 1:  # a variable has no edge to itself anyway
            yield replace(claim, groups=groups)


def _matches(claim: Claim, group: Group, variables: Sequence[str]) -> Group:
    found: list[str] = []
    for name in group:
        pattern = "*".join(map(escape, name.split("*")))
        matches = [v for v in variables if fnmatchcase(v, pattern)] if isinstance(name, Wildcard) else [name]
        if not matches:
            raise InputError(f"'{name}' matches no variable; correct or remove it", claim.name_places.get(name))
        found += matches
    return tuple(dict.fromkeys(found))
