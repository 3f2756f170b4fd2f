"""The first stage of FCI+ and RFCI: try the subsets of each end's neighbours, as the stable PC algorithm does
(Colombo and Maathuis 2014)."""

from collections.abc import Iterator

from fci_asp.search.oracle import Search, Skeleton


def try_each_end(skeleton: Skeleton) -> None:
    neighbours, sets = skeleton.neighbours, skeleton.separators

    def pool(end: int, other: int) -> list[int]:
        """The neighbours of `end`, less those that it helps to separate from `other`.

        Without selection, one end of the pair is no ancestor of the other, and if either end's neighbours hold a
        separating set, then such an end's do. That set has only ancestors of the pair, and this end is an ancestor of
        none of them, so it is in no minimal set that separates one from `other`. This spares a hub's 2^n subsets.
        """
        separating = sets[other]
        return [v for v in neighbours[end] if v not in separating or end not in separating[v]]

    def pools_of(size: int) -> Iterator[Search]:
        frozen = [frozenset(of) for of in neighbours]
        whole = size == 1 or skeleton.bounds.selection
        for a, b in skeleton.pairs():
            if len(neighbours[a]) > size:
                yield a, b, frozen[a] if whole else pool(a, b)
            if len(neighbours[b]) > size:
                yield a, b, frozen[b] if whole else pool(b, a)

    skeleton.try_growing_subsets(pools_of, "The search of the neighbours")
