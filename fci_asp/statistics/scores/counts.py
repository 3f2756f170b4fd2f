"""The likelihood of categorical columns, with each row predicted from all the others.

That charges for parameters as lightly as AIC does, so it sees weak edges that BIC and BDeu miss, and yet a table too
thin to fit gains nothing. Every score is a sum of those of joint tables, so equivalent models score the same.
"""

from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fci_asp.statistics.scores.compiling import inner
from fci_asp.statistics.scores.hashing import MEMBER, Key, recall, remember, token
from fci_asp.statistics.table import Floats, Integers

MAX_CELLS = 2**15  # of one joint table
MAX_MEMBERS = 4  # of a district
_MAX_AXES = 64


class Counts(NamedTuple):
    """Coded columns, and room to work in."""

    codes: NDArray[np.uint8]  # a row for each variable, a column for each distinct observation
    repeats: NDArray[np.int32]  # how often each was seen
    levels: Integers
    prior: float  # the imaginary sample size
    cells: NDArray[np.uint16]
    tally: NDArray[np.int32]
    axes: Integers


def counts(codes: NDArray[np.uint8], levels: Integers, prior: float) -> Counts:
    distinct, repeats = np.unique(codes, axis=0, return_counts=True)
    room = np.zeros(len(distinct), np.uint16), np.zeros(MAX_CELLS, np.int32), np.zeros(_MAX_AXES + 1, np.int64)
    return Counts(np.ascontiguousarray(distinct.T), repeats.astype(np.int32), levels, float(prior), *room)


@inner
def _joint(data: Counts, memory: Floats, count: int) -> float:
    """The score of the table whose axes are the first `count` of `data.axes`."""
    key, size = Key(0), 1
    for i in range(count):
        key ^= token(data.axes[i], MEMBER)
        size *= data.levels[data.axes[i]]
        if size > MAX_CELLS:
            return -np.inf
    known = recall(memory, key)
    if not np.isnan(known) and count:
        return known
    cells, tally, repeats = data.cells, data.tally, data.repeats
    for row in range(len(cells)):
        cells[row] = 0
    for i in range(count):
        levels, codes = np.uint16(data.levels[data.axes[i]]), data.codes[data.axes[i]]
        for row in range(len(cells)):
            cells[row] = cells[row] * levels + codes[row]
    for row in range(len(cells)):
        tally[cells[row]] += repeats[row]
    each, total, rows = data.prior / size, 0.0, 0
    for cell in range(size):
        if tally[cell]:
            total += tally[cell] * log(each + tally[cell] - 1)
            rows += tally[cell]
            tally[cell] = 0
    return remember(memory, key, total - rows * log(data.prior + rows - 1))


@inner
def conditional(data: Counts, memory: Floats, child: int, parents: Integers, count: int) -> float:
    """The score of a district of one."""
    for i in range(count):
        data.axes[i] = parents[i]
    data.axes[count] = child
    together = _joint(data, memory, count + 1)
    return together - _joint(data, memory, count) if count and together > -np.inf else together


@inner
def district(data: Counts, memory: Floats, members: Integers, count: int, parents: Integers, tied: Integers) -> float:
    """The score of a district in which no member causes another: the interaction of each connected set of members,
    given their parents (Hu and Evans 2024). The arguments are those of `gaussian.district`."""
    if count > MAX_MEMBERS:
        return -np.inf
    total = 0.0
    for head in range(1, 1 << count):
        if not _connected(head, count, tied):
            continue
        tail = 0
        for m in range(count):
            for place in range(parents[m, -1] if head >> m & 1 else 0):
                parent, seen = parents[m, place], False
                for i in range(count):
                    if members[i] == parent:
                        return -np.inf
                for i in range(tail):
                    seen |= data.axes[i] == parent
                if tail + MAX_MEMBERS >= _MAX_AXES:
                    return -np.inf
                data.axes[tail] = parent
                tail += not seen
        for part in range(head + 1):
            if part & ~head:
                continue
            size, sign = tail, 1
            for m in range(count):
                data.axes[size] = members[m]
                size += part >> m & 1
                sign *= -1 if (head & ~part) >> m & 1 else 1
            score = _joint(data, memory, size) if size else 0.0
            if score == -np.inf:
                return score
            total += sign * score
    return total


@inner
def _connected(chosen: int, count: int, tied: Integers) -> bool:
    reached = chosen & -chosen
    for _ in range(count):
        for m in range(count):
            for other in range(count):
                if reached >> m & chosen >> other & tied[m, other]:
                    reached |= 1 << other
    return reached == chosen
