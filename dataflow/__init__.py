"""Shaped graphs, and a solver that interleaves analysis with rewriting. It knows no concrete dialect."""

from ..dialects.shapes import C, O
from .analysis import Backward, Forward, edges_from, evaluates, transfers
from .bit_set import BitSet
from .control import goto, if_then_else, while_do
from .errors import DataflowError
from .fuel import limited_fuel
from .graph import BasicBlock, Graph, ShapeError, fresh_label
from .lattice import Lattice
from .passes import dataflow_pass, solve_function
from .rewrite import Constant, Goto, Replacement, Rewrite, Values, rewrite
from .shared_map import SharedMap
from .solve import Solution, solve_backward, solve_forward
from .view import View

__all__ = [
    "Backward",
    "BasicBlock",
    "BitSet",
    "C",
    "Constant",
    "DataflowError",
    "Forward",
    "Goto",
    "Graph",
    "Lattice",
    "O",
    "Replacement",
    "Rewrite",
    "ShapeError",
    "SharedMap",
    "Solution",
    "Values",
    "View",
    "dataflow_pass",
    "edges_from",
    "evaluates",
    "fresh_label",
    "goto",
    "if_then_else",
    "limited_fuel",
    "rewrite",
    "solve_backward",
    "solve_forward",
    "solve_function",
    "transfers",
    "while_do",
]
