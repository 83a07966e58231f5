"""The error for a client that the solver cannot follow."""

from xdsl.ir import BlockArgument, Operation

from ..semantics import CompileError
from .flow import Flow, Node


class DataflowError(CompileError):
    """An analysis or a rewrite broke a rule. The IR is as it was."""

    def __init__(self, message: str, node: Node | None = None, flow: Flow | None = None):
        # An op of a replacement has no place in the input, but the op that it replaces has.
        while flow is not None and flow.owner is not None:
            node, flow = flow.node, flow.owner.flow
        if isinstance(node, BlockArgument):
            node = node.block
        super().__init__(message, node if node is None or isinstance(node, Operation) else node.first_op)
