"""The production rules, rewritten so that they can be checked. What is checked is then no copy, but the rule itself."""

from collections.abc import Collection, Iterator, Sequence

from clingo import ast

from fci_asp import resources

_LOGIC = (ast.ASTType.Rule, ast.ASTType.Edge)


def diverted(encodings: Sequence[str], predicates: Collection[str], prefix: str) -> str:
    """The rules, with a prefix on these predicates in heads only. So each rule takes one step, which no rule sees."""
    rename = _Prefixer(prefix, predicates, listed=True)
    rules = (rule for rule in _statements(encodings) if rule.ast_type == ast.ASTType.Rule)
    return "".join(f"{rule.update(head=rename(rule.head))}\n" for rule in rules)


def prefixed(encodings: Sequence[str], inputs: Collection[str], prefix: str) -> str:
    """The rules, with a prefix on every predicate but their inputs. So they can run twice in one program."""
    rename = _Prefixer(prefix, inputs, listed=False)
    return "".join(f"{rename(statement)}\n" for statement in _statements(encodings))


def _statements(encodings: Sequence[str]) -> Iterator[ast.AST]:
    statements: list[ast.AST] = []
    paths = [str(resources.encoding_path(name)) for name in encodings]
    ast.parse_files(paths, statements.append, logger=lambda code, message: None)
    return (statement for statement in statements if statement.ast_type in _LOGIC)


class _Prefixer(ast.Transformer):
    """Renames the predicates that are among `names`, or unless `listed`, those that are not."""

    def __init__(self, prefix: str, names: Collection[str], listed: bool) -> None:
        self._prefix, self._names, self._listed = prefix, names, listed

    def visit_SymbolicAtom(self, atom: ast.AST) -> ast.AST:
        return atom.update(symbol=self._renamed(atom.symbol))

    def _renamed(self, term: ast.AST) -> ast.AST:
        if term.ast_type == ast.ASTType.Pool:
            return term.update(arguments=[self._renamed(option) for option in term.arguments])
        return term.update(name=self._prefix + term.name) if (term.name in self._names) == self._listed else term
