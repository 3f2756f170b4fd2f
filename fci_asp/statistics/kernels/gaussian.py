"""Fisher's z from a correlation matrix. Subsets are walked depth first, so each extends its parent's Cholesky factor,
and a test costs a handful of multiplications."""

import math
from typing import Any

from fci_asp.statistics.compiling import compiled
from fci_asp.statistics.kernels.common import NO_VARIANCE, fisher_p


@compiled
def best_subsets(
    matrix: Any, rows: int, work: Any, space: Any, jobs: Any, members: Any, chosen: Any, figures: Any, halt: Any
) -> None:
    """`work[depth]` holds, given the first `depth` members of the subset, and for each later member of the pool and
    then a and b: its variance, its covariances with a and with b, and its entry in the factor."""
    pool, places = space[0], space[1]
    for job in range(len(jobs)):
        a, b, size = jobs[job, 0], jobs[job, 1], jobs[job, 4]
        if size == 0:
            figures[job, 0], figures[job, 1], figures[job, 2] = fisher_p(matrix[a, b], rows, 0), rows, matrix[a, b]
            continue
        count = 0
        for at in range(jobs[job, 2], jobs[job, 3]):
            if members[at] != a and members[at] != b:
                pool[count] = members[at]
                count += 1
        pool[count], pool[count + 1] = a, b
        for j in range(count + 2):
            work[0, 0, j], work[0, 1, j], work[0, 2, j] = 1.0, matrix[a, pool[j]], matrix[b, pool[j]]
        best, depth, places[0] = math.inf, 0, 0
        while depth >= 0 and not halt[0]:
            i = places[depth]
            if depth == size - 1:
                aa, bb, ab = work[depth, 0, count], work[depth, 0, count + 1], work[depth, 2, count]
                for j in range(i, count):
                    weight = 1 / work[depth, 0, j] if work[depth, 0, j] > NO_VARIANCE else 0.0
                    with_a, with_b = work[depth, 1, j], work[depth, 2, j]
                    left_a, left_b = aa - with_a * with_a * weight, bb - with_b * with_b * weight
                    shared = ab - with_a * with_b * weight
                    if shared * shared < best * left_a * left_b and left_a > NO_VARIANCE and left_b > NO_VARIANCE:
                        best = shared * shared / (left_a * left_b)
                        figures[job, 2] = shared / math.sqrt(left_a * left_b)
                        places[depth] = j
                        for slot in range(size):
                            chosen[job, slot] = pool[places[slot]]
            if depth == size - 1 or i > count - size + depth:
                depth -= 1
                places[depth] += 1
                continue
            scale = 1 / math.sqrt(work[depth, 0, i]) if work[depth, 0, i] > NO_VARIANCE else 0.0
            with_a, with_b = work[depth, 1, i] * scale, work[depth, 2, i] * scale
            for j in range(i + 1, count + 2):
                entry = matrix[pool[i], pool[j]]
                for earlier in range(depth):
                    entry -= work[earlier, 3, i] * work[earlier, 3, j]
                entry *= scale
                work[depth, 3, j] = entry
                work[depth + 1, 0, j] = work[depth, 0, j] - entry * entry
                work[depth + 1, 1, j] = work[depth, 1, j] - entry * with_a
                work[depth + 1, 2, j] = work[depth, 2, j] - entry * with_b
            depth += 1
            places[depth] = i + 1
        if best < math.inf:
            figures[job, 0], figures[job, 1] = fisher_p(figures[job, 2], rows, size), rows
