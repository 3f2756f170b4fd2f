"""Names, groups, claims and rules: from parsed nodes to values."""

from itertools import product

from lark import Token

from fci_asp.errors import InputError
from fci_asp.language.claims import PHRASES, Claim, Group
from fci_asp.language.names import Others, is_bare, quote
from fci_asp.language.rules import Rule, RuleEdge, RulePath
from fci_asp.language.syntax import Node, Text

_RELATIONS = {phrase: key for key, phrase in PHRASES.items()}
_RULE_MARKS = {"-": "tail", "o": "circle", "<": "head", ">": "head", "*": "any"}


def words(token: Token) -> str:
    """A keyword or phrase, in lower case with single spaces."""
    return " ".join(token.lower().split())


def name_of(text: Text, token: Token) -> str:
    if token.type == "QUOTED":
        if len(token) == 2:
            raise InputError("a name cannot be empty", text.at(token))
        return token[1:-1].replace('""', '"')
    if not token.isascii() and not is_bare(token):
        odd = next((c for c in token if not is_bare("a" + c)), token[0])
        raise InputError(
            f"a bare name cannot hold {odd!r}; if '{token}' is one name, write {quote(token)}", text.at(token)
        )
    return str(token)


def name_tokens(text: Text, node: Node, may_be_empty: bool = False) -> list[Token]:
    """The names of a `names` node, or of a node that lists such nodes."""
    if node.kind != "names":
        return [t for part in node.parts if isinstance(part, Node) for t in name_tokens(text, part, may_be_empty)]
    tokens = node.parts[1:] if node.parts[0].type == "OPEN" else node.parts
    if not tokens and not may_be_empty:
        raise InputError("this group is empty; name at least one variable", text.at(node))
    return tokens


def is_others(token: Token) -> bool:
    return token.lower() == "others"


def long_link(link: str) -> str:
    return {"->": "-->", "<-": "<--"}.get(link, str(link))


def claim_of(text: Text, node: Node) -> Claim:
    places = {}

    def group(part: Node | None) -> Group:
        tokens = name_tokens(text, part, may_be_empty=part.kind == "given") if part else []
        names = [Others(t) if is_others(t) else name_of(text, t) for t in tokens]
        places.update({name: text.at(token) for name, token in zip(names, tokens, strict=True)})
        return tuple(dict.fromkeys(names))

    groups = tuple(group(part) for part in node.parts if isinstance(part, Node) and part.kind == "names")
    if node.kind in ("relation", "separation"):
        relation, negated = _RELATIONS[words(node.parts[1])]
    else:
        relation, negated = node.kind, False
    given = group(node.parts[3]) if node.kind == "separation" else ()
    return Claim(relation, groups, given, negated, text.at(node), places)


def rule_of(text: Text, node: Node) -> Rule:
    keyword, name, premises, conclusions = node.parts
    edges: list[RuleEdge] = []
    paths: list[RulePath] = []
    claims: list[Claim] = []
    on_path = False
    for part in premises.parts:
        kind = part.kind if isinstance(part, Node) else "..."
        if kind in ("names", "..."):
            if not on_path or (kind == "names" and len(part.parts) > 1):
                raise InputError("expected an edge, a path or a claim; a lone name continues a path", text.at(part))
            vertex = name_of(text, part.parts[0]) if kind == "names" else None
            paths[-1] = paths[-1]._replace(vertices=(*paths[-1].vertices, vertex))
            continue
        on_path = kind == "path"
        if on_path:
            phrase = words(part.parts[0]).removesuffix(" path")
            first = name_of(text, part.parts[1])
            paths.append(RulePath(phrase.removeprefix("uncovered "), phrase.startswith("uncovered"), (first,)))
        elif kind == "chain":
            edges += _rule_edges(text, part)
        else:
            claims.append(claim_of(text, part))
            if claims[-1].relation not in ("adjacent", "independent"):
                raise InputError("a premise may claim adjacency or independence, but not causes", text.at(part))
    place = text.at(keyword)
    if any(len(path.vertices) < 2 or path.vertices[-1] is None for path in paths):
        raise InputError("a path needs a letter at each end, as in `directed path A, ..., B`", place)
    concluded = tuple(edge for chain in conclusions.parts for edge in _rule_edges(text, chain))
    written = text.text[keyword.start_pos : conclusions.parts[-1].parts[-1].parts[-1].end_pos]
    return Rule(name_of(text, name), tuple(edges), tuple(paths), tuple(claims), concluded, written, place)


def _rule_edges(text: Text, chain: Node) -> list[RuleEdge]:
    groups = [[name_of(text, token) for token in name_tokens(text, names)] for names in chain.parts[::2]]
    edges = []
    for left, token, right in zip(groups, chain.parts[1::2], groups[1:], strict=False):
        link = long_link(token)
        if set(left) & set(right):
            raise InputError("an edge needs two different letters", text.at(token))
        text.count_edges(len(left) * len(right), token)
        edges += [RuleEdge(a, _RULE_MARKS[link[0]], _RULE_MARKS[link[2]], b) for a, b in product(left, right)]
    return edges
