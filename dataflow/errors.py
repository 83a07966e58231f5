"""The error for a client that the solver cannot follow."""

from ..semantics import CompileError
from .flow import Flow, Node, original


class DataflowError(CompileError):
    """An analysis or a rewrite broke a rule. The IR is as it was."""

    def __init__(self, message: str, node: Node | None, flow: Flow):
        super().__init__(message, original(flow, node))
