"""What ops mean: their models, the evaluator and the verifier."""

from .builder import OpBuilder
from .constants import Const, Float
from .errors import CompileError
from .models import (
    Branch,
    Call,
    Compare,
    Compute,
    Conditional,
    Declare,
    Edge,
    Function,
    Invoke,
    Jump,
    Label,
    Literal,
    Load,
    Model,
    Plain,
    Read,
    Return,
    Select,
    Slot,
    Store,
    Terminator,
    Write,
    edges_of,
    functions_in,
    model_of,
    register,
)
from .variables import initial_value
from .verifier import verify

__all__ = [
    "Branch", "Call", "Compare", "CompileError", "Compute", "Conditional", "Const", "Declare", "Edge", "Float",
    "Function", "Invoke", "Jump", "Label", "Literal", "Load", "Model", "OpBuilder", "Plain", "Read", "Return", "Select",
    "Slot", "Store", "Terminator", "Write", "edges_of", "functions_in", "initial_value", "model_of", "register",
    "verify",
]  # fmt: skip
