"""Shaped graphs, and a solver that interleaves analysis with rewriting. It knows no concrete dialect."""

from ..dialects.shapes import C, O
from .analysis import Backward, Forward, edges_from, evaluates, transfers
from .bit_set import BitSet
from .control import goto, if_then_else, while_do
from .diagnostics import Diagnostic, reporting_to
from .editor import Editor
from .errors import DataflowError
from .facts import Facts
from .flow import UNREACHED
from .fuel import limited_fuel
from .graph import BasicBlock, Graph, ShapeError, fresh_label
from .lattice import Lattice
from .lattices import (
    BOTTOM,
    TOP,
    Interval,
    flat,
    intersection_sets,
    intervals,
    maps,
    product,
    union_sets,
    with_bottom,
    with_top,
)
from .laws import LawError, check_laws, checking_laws
from .listing import Phrase
from .pair import pair
from .passes import DataflowPass, analyze, dataflow_pass, rewrite_function, solve_function
from .rewrite import Constant, Goto, Replacement, Rewrite, Values, rewrite
from .shared_map import SharedMap
from .solve import Solution, solve_backward, solve_forward
from .summaries import Summaries
from .trace import tracing
from .view import View

__all__ = [
    "BOTTOM",
    "TOP",
    "UNREACHED",
    "Backward",
    "BasicBlock",
    "BitSet",
    "C",
    "Constant",
    "DataflowError",
    "DataflowPass",
    "Diagnostic",
    "Editor",
    "Facts",
    "Forward",
    "Goto",
    "Graph",
    "Interval",
    "Lattice",
    "LawError",
    "O",
    "Phrase",
    "Replacement",
    "Rewrite",
    "ShapeError",
    "SharedMap",
    "Solution",
    "Summaries",
    "Values",
    "View",
    "analyze",
    "check_laws",
    "checking_laws",
    "dataflow_pass",
    "edges_from",
    "evaluates",
    "flat",
    "fresh_label",
    "goto",
    "if_then_else",
    "intersection_sets",
    "intervals",
    "limited_fuel",
    "maps",
    "pair",
    "product",
    "reporting_to",
    "rewrite",
    "rewrite_function",
    "solve_backward",
    "solve_forward",
    "solve_function",
    "tracing",
    "transfers",
    "union_sets",
    "while_do",
    "with_bottom",
    "with_top",
]
