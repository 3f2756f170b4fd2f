"""Does a table contradict the independences that a model implies?"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from fci_asp.statistics.independence import Test


class Checked(NamedTuple):
    """One tested statement. The figures are None if the test could not be computed."""

    a: int
    b: int
    given: frozenset[int]
    effect: float | None
    p_value: float | None
    adjusted: float | None  # by Holm's method, over all the statements that could be tested
    rows: int


def check_fit(test: Test, statements: Sequence[tuple[int, int, Collection[int]]]) -> list[Checked]:
    """Test each statement (a, b, given). The worst comes first, and those that cannot be tested last."""
    tested = sorted(
        zip(statements, test.outcomes(statements), strict=True),
        key=lambda pair: (2, 0) if pair[1].p_value is None else (pair[1].p_value, -abs(pair[1].effect or 0)),
    )
    remaining, floor, checked = sum(outcome.p_value is not None for _, outcome in tested), 0.0, []
    for (a, b, given), (p_value, rows, effect) in tested:
        if p_value is not None:
            floor, remaining = min(1.0, max(floor, remaining * p_value)), remaining - 1
        checked.append(Checked(a, b, frozenset(given), effect, p_value, None if p_value is None else floor, rows))
    return checked
