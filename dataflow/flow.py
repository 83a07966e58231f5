"""The solver's state for a graph and for each of its blocks."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from heapq import heappush
from typing import Any, Final, TypeAlias

from xdsl.ir import Block, BlockArgument, Operation, Region, SSAValue

from ..semantics import Edge
from ..semantics.raw import Link

Node: TypeAlias = Operation | Block | BlockArgument[Any]
"""What can be transferred and rewritten: an op, the start of a block, or a block's argument."""
_Handler: TypeAlias = Callable[[Any, Any, Any], Any]
Step: TypeAlias = tuple[Any, _Handler | None, _Handler | None, Sequence[SSAValue]]
"""A node, its rewrite, its transfer, and the values that it keeps alive going backward."""

UNREACHED: Final[Any] = object()
"""In place of a fact where none has arrived. It is not the lattice's bottom."""


class BlockState:
    __slots__ = (
        "drafts", "dropped", "edge_transfer", "edges", "fact", "flow", "incoming", "is_head", "is_queued",
        "label", "ops", "out", "predecessors", "rank", "source", "stamp", "steps", "targets", "terminator",
        "visits", "watchers",
    )  # fmt: skip

    def __init__(
        self, flow: Flow, label: Block | None, ops: Sequence[Operation] | None, terminator: Operation | None
    ):
        self.flow = flow
        self.label = label
        self.ops = ops
        """None for a block of a region until it is first visited."""
        self.terminator = terminator
        self.rank = -1
        """Its place in the order of visits. -1 for a label outside the graph."""
        self.targets: Sequence[BlockState] = ()
        self.steps: Sequence[Step] | None = None
        self.edges: Sequence[Edge] | None = None
        """None where neither the client nor any argument needs them."""
        self.edge_transfer: _Handler | None = None

        self.fact: Any = UNREACHED
        """The fact at its label, in either direction."""
        self.is_queued = False
        self.visits = 0
        """Also a version: what an earlier visit guessed or asked is void."""
        self.drafts: list[tuple[Any, Any]] = []
        """The nodes that the last visit replaced, in the order of the visit."""
        self.watchers: dict[int, tuple[Any, dict[BlockState, int]]] | None = None
        """For each value of this block that others have read: what they saw, and on which visit."""

        # Going forward.
        self.out: Sequence[BlockState] = ()
        """The targets of the last visit's terminator or of its draft."""
        self.source: BlockState | None = None
        """The block that all facts so far have come from, along one edge; None once there are two."""
        self.stamp = 0
        self.incoming: list[Any] | None = None
        """What holds of each of its arguments."""

        # Going backward.
        self.predecessors: list[BlockState] = []
        self.is_head = False
        self.dropped: frozenset[int] | None = None
        """The indices of the arguments that the last visit replaced. None before the first."""


class Flow:
    """A graph that is being solved: the whole, or the replacement of a `node` in block `owner`."""

    def __init__(self, plans: Any, owner: BlockState | None = None, node: Node | None = None):
        self.plans = plans
        self.owner = owner
        self.node = node
        self.depth: int = 0 if owner is None else owner.flow.depth + 1
        self.blocks: list[BlockState] = []
        """By rank."""
        self.first: BlockState | None = None
        self.open_exit: BlockState | None = None
        self.exit_fact: Any = UNREACHED
        self.worklist: list[int] = []
        self.is_running = False

        # Only in a replacement.
        self.region = Region()
        self.results: Sequence[SSAValue] = ()
        self.hidden_uses: Sequence[Link] = ()
        """Its uses of values and labels outside it, which stay off their use lists until commit."""
        self.positions: dict[int, int] = {}


def queue(block: BlockState) -> None:
    """Have `block` visited again, and the blocks whose replacements hold it."""
    while not block.is_queued:
        block.is_queued = True
        flow = block.flow
        heappush(flow.worklist, block.rank)
        if flow.is_running or flow.owner is None:
            return
        block = flow.owner


def site(flow: Flow, node: Node) -> Hashable:
    """Names a node across solves: an original one, or a position in the replacement of a site."""
    if flow.owner is None or flow.node is None:
        return id(node)
    return site(flow.owner.flow, flow.node), flow.positions[id(node)]


def results_of(node: Node) -> Sequence[SSAValue]:
    return (node,) if type(node) is BlockArgument else getattr(node, "results", ())


def describe(node: Node | None) -> str:
    if isinstance(node, Operation):
        return f"'{node.name}'"
    if isinstance(node, BlockArgument):
        return f"argument {node.index} of {describe(node.block)}"
    return f"^{node.name_hint}" if node is not None and node.name_hint else "a block"
