"""The error for a client that the solver cannot follow."""

from xdsl.ir import Operation

from ..semantics import CompileError
from .flow import Flow, Node, describe, original

_PLACE = "failed_at"


class DataflowError(CompileError):
    """An analysis or a rewrite broke a rule. The IR is as it was."""

    def __init__(self, message: str, node: Node | None, flow: Flow):
        super().__init__(message, original(flow, node))


def note_failure(error: Exception, client: str, node: Node | None, flow: Flow) -> None:
    """Say on a client's own exception where the solver was. The innermost place stands."""
    if not hasattr(error, "__notes__"):
        error.add_note(f"in {client}, at {describe(node)}")
        vars(error)[_PLACE] = original(flow, node)


def place_of_failure(error: Exception) -> Operation | None:
    return vars(error).get(_PLACE)
