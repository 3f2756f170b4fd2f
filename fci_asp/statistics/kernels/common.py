"""What the kernels share."""

import math
from typing import Any

from fci_asp.statistics.compiling import helper, inlined

NO_VARIANCE = 1e-10  # a column with less than this share of its variance left is determined by the others


@helper
def fisher_p(correlation: float, rows: int, given: int) -> float:
    if rows - given <= 3:
        return math.nan
    if abs(correlation) >= 1:
        return 0.0
    return math.erfc(abs(math.atanh(correlation)) * math.sqrt((rows - given - 3) / 2))


@helper
def chi_squared_p(statistic: float, freedom: int) -> float:
    """The upper tail, as a finite sum (Abramowitz and Stegun 26.4.4 and 26.4.5). Compiled code cannot cache a call to
    scipy's."""
    half = statistic / 2
    if half <= 0:
        return 1.0
    power = freedom % 2 / 2
    total = math.erfc(math.sqrt(half)) if power else 0.0
    log_term = power * math.log(half) - half - math.lgamma(power + 1)
    for _ in range(freedom // 2):
        total += math.exp(log_term)
        power += 1
        log_term += math.log(half / power)
    return total if total < 1 else 1.0


@inlined
def try_subsets(
    test: Any, data: Any, space: Any, jobs: Any, members: Any, chosen: Any, figures: Any, halt: Any
) -> None:
    """Run `test(data, variables, count)` on each subset. The variables are the subset's, then a and b."""
    pool, places, variables = space[0], space[1], space[2]
    for job in range(len(jobs)):
        a, b, size = jobs[job, 0], jobs[job, 1], jobs[job, 4]
        count = 0
        for at in range(jobs[job, 2], jobs[job, 3]):
            if members[at] != a and members[at] != b:
                pool[count] = members[at]
                count += 1
        for slot in range(size):
            places[slot] = slot
        variables[size], variables[size + 1] = a, b
        best = -1.0
        while size <= count and not halt[0]:
            for slot in range(size):
                variables[slot] = pool[places[slot]]
            p, rows, effect = test(data, variables, size + 2)
            if p > best:
                best = p
                figures[job, 0], figures[job, 1], figures[job, 2] = p, rows, effect
                for slot in range(size):
                    chosen[job, slot] = variables[slot]
            moved = size - 1
            while moved >= 0 and places[moved] == count - size + moved:
                moved -= 1
            if moved < 0:
                break
            places[moved] += 1
            for slot in range(moved + 1, size):
                places[slot] = places[slot - 1] + 1
