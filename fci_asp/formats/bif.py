"""Bayesian networks in the Interchange Format."""

from functools import cache
from pathlib import Path

from lark import Lark, Token, Tree, UnexpectedInput

from fci_asp import resources
from fci_asp.errors import InputError, Place, unknown_name
from fci_asp.graphs.model import Model
from fci_asp.language.syntax import Text
from fci_asp.study import Annotations, Study


@cache
def _parser() -> Lark:
    return Lark(resources.grammar_text("bif.lark"), parser="lalr")


def blocks(text: Text, kind: str) -> list[tuple[list[Token], Token]]:
    """The names and the body of each `variable` or `probability` block."""
    return _of_kind(_parsed(text), kind)


def _parsed(text: Text) -> Tree[Token]:
    try:
        return _parser().parse(text.text)
    except UnexpectedInput as error:
        place = text.place(error.line, error.column) if error.line > 0 else Place(text.file)
        raise InputError("expected a BIF `network`, `variable` or `probability` block, closed with }", place) from None


def _of_kind(tree: Tree[Token], kind: str) -> list[tuple[list[Token], Token]]:
    found = [block.children for block in tree.children if isinstance(block, Tree) and block.data == kind]
    tokens = [[part for part in parts if isinstance(part, Token)] for parts in found]
    return [([name.update(value=name.strip('"')) for name in parts[:-1]], parts[-1]) for parts in tokens]


def read(content: str, path: Path) -> Study:
    text = Text(content, str(path))
    tree = _parsed(text)
    variables = dict.fromkeys(str(names[0]) for names, _ in _of_kind(tree, "variable"))
    if not variables:
        raise InputError("the network has no `variable` block", Place(text.file))
    arcs = []
    for family, _ in _of_kind(tree, "probability"):
        for name in family:
            if name not in variables:
                raise unknown_name("variable", name, variables, text.at(name))
        arcs += [(str(parent), str(family[0])) for parent in family[1:]]
    return Study(Model(tuple(variables), tuple(arcs)), annotations=Annotations(bif=content), name=text.file)
