"""Orders of a graph of numbered nodes. Nothing here recurses."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Search(NamedTuple):
    preorder: list[int]
    postorder: list[int]
    loop_head: list[int]
    """For each node, the head of the innermost loop round it (not itself), or -1."""


def depth_first(successors: Sequence[Sequence[int]], roots: Iterable[int]) -> Search:
    """Search from each root in turn, and find the loops, irreducible ones included.

    The loop nest is found as in Wei, Mao, Zou and Chen, "A New Algorithm for Identifying Loops in
    Decompilation". Later successors are searched first, so reverse postorder follows the source.
    """
    preorder: list[int] = []
    postorder: list[int] = []
    head = [-1] * len(successors)
    depth = [0] * len(successors)  # 0 before the search, its length while on the path, -1 after.

    def nest(node: int, loop: int) -> None:
        while node != loop:
            inner = head[node]
            if inner < 0:
                head[node] = loop
                return
            if depth[inner] < depth[loop]:
                head[node], node, loop = loop, loop, inner
            else:
                node = inner

    for root in roots:
        if depth[root]:
            continue
        depth[root] = 1
        preorder.append(root)
        path = [(root, reversed(successors[root]))]
        while path:
            node, remaining = path[-1]
            for target in remaining:
                if not depth[target]:
                    preorder.append(target)
                    path.append((target, reversed(successors[target])))
                    depth[target] = len(path)
                    break
                while target >= 0 and depth[target] < 0:
                    target = head[target]
                if target >= 0:
                    nest(node, target)
            else:
                path.pop()
                depth[node] = -1
                postorder.append(node)
                if head[node] >= 0:
                    nest(path[-1][0], head[node])
    return Search(preorder, postorder, head)


def loop_heads(successors: Sequence[Sequence[int]], head: Sequence[int]) -> set[int]:
    """The nodes that head a loop, given `Search.loop_head`."""
    return {*head, *(node for node, targets in enumerate(successors) if node in targets)} - {-1}


def components(successors: Sequence[Sequence[int]]) -> list[list[int]]:
    """The sets of nodes that reach one another, each after those that it reaches."""
    everything = range(len(successors))
    head, found = depth_first(successors, everything).loop_head, dict[int, list[int]]()
    for node in loop_order(successors, everything, backward=True):
        outermost = node
        while head[outermost] >= 0:
            outermost = head[outermost]
        found.setdefault(outermost, []).append(node)
    return list(found.values())


def loop_order(successors: Sequence[Sequence[int]], roots: Iterable[int], backward: bool) -> list[int]:
    """Reverse postorder, or postorder if `backward`, with each loop in one piece and its head first.

    A worklist that takes the earliest node of this order settles a loop before it leaves it.
    """
    _, postorder, head = depth_first(successors, roots)
    # Each list is in the opposite of its final order, as a stack is.
    members: dict[int, list[int]] = {-1: []}
    for node in reversed(postorder) if backward else postorder:
        members.setdefault(head[node], []).append(node)
    order: list[int] = []
    stack = members[-1]
    while stack:
        order.append(node := stack.pop())
        if node in members:
            stack += members[node]
    return order
