"""The solver's state for a graph and for each of its blocks."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from heapq import heappush
from typing import Any, Final, TypeAlias

from xdsl.ir import Block, BlockArgument, Operation, OpResult, Region, SSAValue

from ..semantics import Edge
from ..semantics.raw import Link

Node: TypeAlias = Operation | Block | SSAValue
"""What can be transferred and rewritten: an op, the start of a block, or a value that edges pass."""
Handler: TypeAlias = Callable[[Any, Any, Any], Any]


class _Unreached:
    def __repr__(self) -> str:
        return "unreached"


UNREACHED: Final[Any] = _Unreached()
"""In place of a fact where control cannot be. It is not the lattice's bottom."""


_NO_PLANS: list[Any] = []


class Plan:
    """What to do at one class of node. None stands for a handler that would do nothing."""

    __slots__ = ("edge", "is_idle", "is_ordinary", "is_special", "on_variable", "rewrite", "transfer", "uses")

    def __init__(
        self,
        rewrite: Handler | None,
        transfer: Handler | None,
        edge: Handler | None = None,
        uses: Callable[[Any], Sequence[SSAValue]] | None = None,
        is_ordinary: bool = False,
    ):
        self.rewrite = rewrite
        self.transfer = transfer
        self.edge = edge
        self.uses = uses
        """Gives the values that a node keeps alive, going backward."""
        self.is_ordinary = is_ordinary
        """It is known to be an O/O op."""
        self.is_idle = rewrite is None and transfer is None and uses is None
        self.is_special = False
        """The op may have regions, or may work on a variable."""
        self.on_variable: Plan | None = None
        """The plan to follow instead where the op declares, reads or writes a variable."""

    def without_rewrite(self) -> Plan:
        return Plan(None, self.transfer, self.edge, self.uses, self.is_ordinary)


class BlockState:
    """A block, or a `Segment` of one. A `Structured` op counts as the terminator of its segment."""

    __slots__ = (
        "after", "drafts", "dropped", "edge_transfer", "edges", "fact", "flow", "holder", "incoming",
        "is_head", "is_hollow", "is_queued", "label", "nodes", "ops", "out", "parameters", "plans",
        "predecessors", "rank", "source", "stamp", "targets", "terminator", "visits", "watchers",
    )  # fmt: skip

    def __init__(
        self,
        flow: Flow,
        label: Block | Operation | None,
        ops: Sequence[Operation],
        terminator: Operation | None,
        holder: Operation | None = None,
    ):
        self.flow = flow
        self.label = label
        self.ops = ops
        self.terminator = terminator
        self.holder = holder
        self.after: BlockState | None = None
        """If a `Structured` op ends it, the segment that follows that op."""
        self.parameters: Sequence[SSAValue] = ()
        """The values that its edges pass to."""
        self.rank = -1
        """Its place in the order of visits. -1 for a label outside the graph."""
        self.targets: Sequence[BlockState] = ()
        self.nodes: list[Any] | None = None
        """Those at which there is something to do, in the order of a visit. None until the first."""
        self.plans: list[Plan] = _NO_PLANS
        self.edges: Sequence[Edge] | None = None
        """None where neither the client nor any argument needs them."""
        self.edge_transfer: Handler | None = None

        self.fact: Any = UNREACHED
        """The fact at its label, in either direction."""
        self.is_queued = False
        self.visits = 0
        """Also a version: what an earlier visit guessed or asked is void."""
        self.drafts: dict[int, tuple[Any, Any]] = {}
        """Each node that the last visit replaced, with its draft, by its id and in the order of the visit."""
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
        self.is_hollow = True
        """The drafts leave nothing between its start and the `Yield` of its region."""

    @property
    def context(self) -> Operation | None:
        """The innermost `Structured` op round it, or round the node that it is a replacement for."""
        owner = self.flow.owner
        return self.holder if self.holder is not None or owner is None else owner.context

    @property
    def is_region_entry(self) -> bool:
        return self.holder is not None and isinstance(self.label, Block) and self.label.prev_block is None


class Flow:
    """A graph that is being solved: the whole, or the replacement of a `node` in block `owner`."""

    def __init__(self, plans: Any, owner: BlockState | None = None, node: Node | None = None):
        self.plans = plans
        self.owner = owner
        self.node = node
        self.depth: int = 0 if owner is None else owner.flow.depth + 1
        self.blocks: list[BlockState] = []
        """By rank."""
        self.in_program_order: Sequence[BlockState] = ()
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
        self.absorbed: Sequence[Operation] = ()
        self.owns_cells = False
        self.positions: dict[int, int] = {}

    def dispose(self) -> None:
        """Break the cycles, so that Python frees the state at once and need not search for it."""
        for block in self.blocks:
            block.targets = block.out = ()
            block.source = block.watchers = block.after = None
            block.predecessors = block.plans = _NO_PLANS
        self.blocks, self.first, self.open_exit, self.owner = [], None, None, None
        self.in_program_order = ()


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


def number_nodes(ops: Sequence[Operation], labels: Sequence[Block]) -> dict[int, int]:
    """By id, a position for each op and label, and for each value that they define."""
    values = (*(a for label in labels for a in label.args), *(r for op in ops for r in op.results))
    return {id(node): position for position, node in enumerate((*ops, *labels, *values))}


def results_of(node: Node) -> Sequence[SSAValue]:
    if type(node) is BlockArgument or type(node) is OpResult:  # `isinstance` is slow on an abstract class.
        return (node,)
    return getattr(node, "results", ())


def original(flow: Flow, node: Node | None) -> Operation | None:
    """The op of the input that stands for `node` in a message. A replacement has no place of its own."""
    while flow.owner is not None:
        node, flow = flow.node, flow.owner.flow
    return place_of(node)


def place_of(node: Node | None) -> Operation | None:
    place = node.owner if isinstance(node, SSAValue) else node
    return place.first_op if isinstance(place, Block) else place


def stands(block: BlockState, node: Node | None, draft: object) -> bool:
    """Whether `draft` now replaces `node`, in a replacement that itself stands."""
    if block.drafts.get(id(node), (node, None))[1] is not draft:
        return False
    return block.flow.owner is None or stands(block.flow.owner, block.flow.node, block.flow)


def describe(node: Node | None) -> str:
    if isinstance(node, Operation):
        return f"'{node.name}'"
    if isinstance(node, BlockArgument):
        return f"argument {node.index} of {describe(node.block)}"
    if isinstance(node, OpResult):
        return f"result {node.index} of {describe(node.op)}"
    return f"^{node.name_hint}" if node is not None and node.name_hint else "a block"
