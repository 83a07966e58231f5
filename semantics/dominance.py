"""Dominators of a graph of numbered nodes, by Lengauer and Tarjan's method, with no recursion."""

from collections.abc import Sequence


class Dominators:
    """The dominator tree of the nodes that `root` reaches."""

    def __init__(self, successors: Sequence[Sequence[int]], root: int = 0):
        nodes, parents = _depth_first(successors, root)
        idoms = _immediate_dominators(successors, nodes, parents)
        self.parent: list[int | None] = [None] * len(successors)
        """Each node's immediate dominator. None for the root and for what it does not reach."""
        # A subtree is an interval of numbers, so that a query takes constant time.
        sizes = [1] * len(nodes)
        for index in range(len(nodes) - 1, 0, -1):
            sizes[idoms[index]] += sizes[index]
        self._start, self._end = [-1] * len(successors), [-1] * len(successors)
        self._start[root], self._end[root] = 0, len(nodes)
        free = [1] * len(nodes)
        for index in range(1, len(nodes)):
            node, idom = nodes[index], idoms[index]
            self.parent[node] = nodes[idom]
            self._start[node] = free[idom]
            free[index] = free[idom] + 1
            self._end[node] = free[idom] = free[idom] + sizes[index]

    @property
    def preorder(self) -> list[int]:
        """Of the tree, and then the nodes that are not in it."""
        count = len(self._start)
        return sorted(range(count), key=[count if start < 0 else start for start in self._start].__getitem__)

    def reaches(self, node: int) -> bool:
        return self._start[node] >= 0

    def dominates(self, a: int, b: int) -> bool:
        """Whether every path from the root to `b` meets `a`. True if there is no such path."""
        start = self._start[b]
        return start < 0 or self._start[a] <= start < self._end[a]


def _depth_first(successors: Sequence[Sequence[int]], root: int) -> tuple[list[int], list[int]]:
    """The nodes in preorder, and for each the preorder number of its parent."""
    nodes: list[int] = []
    parents: list[int] = []
    seen = [False] * len(successors)
    stack = [(root, 0)]
    while stack:
        node, parent = stack.pop()
        if not seen[node]:
            seen[node] = True
            number = len(nodes)
            nodes.append(node)
            parents.append(parent)
            for successor in successors[node]:
                stack.append((successor, number))
    return nodes, parents


def _immediate_dominators(
    successors: Sequence[Sequence[int]], nodes: list[int], parents: list[int]
) -> list[int]:
    """Takes and gives preorder numbers."""
    count = len(nodes)
    numbers = [0] * len(successors)
    for number, node in enumerate(nodes):
        numbers[node] = number
    predecessors: list[list[int]] = [[] for _ in nodes]
    for number, node in enumerate(nodes):
        for successor in successors[node]:
            predecessors[numbers[successor]].append(number)
    semi, best, ancestor, idoms = list(range(count)), list(range(count)), [-1] * count, [0] * count
    buckets: dict[int, list[int]] = {}

    def least_semi_above(node: int) -> int:
        path: list[int] = []
        top = node
        while ancestor[top] >= 0 and ancestor[ancestor[top]] >= 0:
            path.append(top)
            top = ancestor[top]
        for step in reversed(path):
            above = ancestor[step]
            if semi[best[above]] < semi[best[step]]:
                best[step] = best[above]
            ancestor[step] = ancestor[above]
        return best[node]

    for node in range(count - 1, 0, -1):
        for predecessor in predecessors[node]:
            semi[node] = min(semi[node], semi[least_semi_above(predecessor)])
        buckets.setdefault(semi[node], []).append(node)
        parent = ancestor[node] = parents[node]
        for waiting in buckets.pop(parent, ()):
            least = least_semi_above(waiting)
            idoms[waiting] = least if semi[least] < semi[waiting] else parent
    for node in range(1, count):
        if idoms[node] != semi[node]:
            idoms[node] = idoms[idoms[node]]
    return idoms
