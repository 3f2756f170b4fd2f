"""A problem renumbered by the table's values, so that a search cannot depend on names or on the order of columns."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from fci_asp.language.claims import Statement
from fci_asp.search.evidence import Problem

if TYPE_CHECKING:
    from fci_asp.statistics.table import Table


class Canonical:
    """`table` and `knowledge` use the new numbers. `names` keeps the user's order."""

    def __init__(self, problem: Problem, table: "Table") -> None:
        self.options, self.names, self.table = problem.options, table.names, table.canonical()
        number = table.column_order.argsort().tolist()
        self.knowledge = tuple(renumbered(statement, number) for statement in problem.knowledge)
        self.context = sorted({v for s in self.knowledge if s.relation == "context" for v in s.groups[0]})


def renumbered(statement: Statement, number: Sequence[int]) -> Statement:
    groups = tuple(tuple(sorted(number[v] for v in group)) for group in statement.groups)
    return replace(statement, groups=groups, given=frozenset(number[v] for v in statement.given))
