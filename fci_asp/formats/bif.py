"""Bayesian networks in the Interchange Format."""

from pathlib import Path

from lark import Token, UnexpectedInput

from fci_asp.errors import InputError, Place, unknown_name
from fci_asp.formats.sketch import Sketch
from fci_asp.language.syntax import Node, Text, parsed, start
from fci_asp.study import Annotations


def blocks(text: Text, kind: str) -> list[tuple[list[Token], Token]]:
    """The names and the body of each `variable` or `probability` block."""
    return _of_kind(_blocks(text), kind)


def _blocks(text: Text) -> list[Node]:
    try:
        return parsed(text, "bif.lark")
    except UnexpectedInput as error:
        place, _ = text.stop(error)
        raise InputError("expected a BIF `network`, `variable` or `probability` block, closed with }", place) from None


def _of_kind(found: list[Node], kind: str) -> list[tuple[list[Token], Token]]:
    chosen = [block.parts for block in found if block.kind == kind]
    return [([name.update(value=name.strip('"')) for name in names], body) for *names, body in chosen]


def read(content: str, path: Path) -> Sketch:
    text = Text(content, str(path))
    found = _blocks(text)
    sketch = Sketch("dag", annotations=Annotations(bif=content), place=text.at)
    for (name,), _ in _of_kind(found, "variable"):
        if name in sketch.variables:
            raise InputError(f"'{name}' has two `variable` blocks; keep one", text.at(name))
        sketch.variables[str(name)] = None
    if not sketch.variables:
        raise InputError("the network has no `variable` block", Place(text.file))
    without_table = dict(sketch.variables)
    for (child, *parents), _ in _of_kind(found, "probability"):
        for name in (child, *parents):
            if name not in sketch.variables:
                raise unknown_name("variable", name, sketch.variables, text.at(name))
        if without_table.pop(child, "taken"):
            raise InputError(f"'{child}' has two `probability` blocks; keep one", text.at(child))
        for parent in parents:
            sketch.add(str(parent), "-->", str(child), start(parent))
    if without_table:
        raise InputError(
            f"'{next(iter(without_table))}' has no `probability` block, so its causes are not known; "
            "add one, or check whether the file was cut short"
        )
    return sketch
