"""How variable names are spelled in a spec."""

import re
from collections.abc import Iterable

from fci_asp.errors import InputError

KEYWORDS = frozenset(
    """adjacent before cause causes circle collider context data dependent directed directly does equivalent expect
    graph hidden in ipg is know knowledge latent mag model no noncollider not nothing observed others otherwise pag path
    pattern poipg possibly randomised randomized rule selection set shares to uncovered unknown with""".split()  # noqa: SIM905
)

_UNWRITABLE = re.compile("[\n\r\ud800-\udfff]")


class Others(str):
    """The bare word `others` in a claim: every variable that the claim does not name."""

    __slots__ = ()


def check_names(names: Iterable[str]) -> None:
    """Refuse names from outside that no spec, and so no saved result, could hold."""
    for name in names:
        if not name or _UNWRITABLE.search(name):
            raise InputError(f"the name {name[:40]!r} is empty, or holds a line break or a broken character; rename it")


def is_bare(name: str) -> bool:
    """A Unicode identifier, with dots allowed after its first character."""
    return (name[:1] + name[1:].replace(".", "_")).isidentifier()


def quote(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def spell(name: str) -> str:
    """The name as our writers put it: in quotes if it needs them, or spells a keyword."""
    return name if isinstance(name, Others) or (is_bare(name) and name.lower() not in KEYWORDS) else quote(name)


def spell_list(names: Iterable[str]) -> str:
    return ", ".join(map(spell, names))


def spell_group(names: tuple[str, ...]) -> str:
    return spell(names[0]) if len(names) == 1 else "{" + spell_list(names) + "}"
