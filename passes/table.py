"""The table of passes. Each is imported only when a pipeline names it."""

from importlib import import_module
from typing import NamedTuple

from xdsl.passes import ModulePass

from ..dialects.phase_names import FUNCTIONAL, GRAPHS, LIFTED, PARSED, SPECIALIZED, TYPED


class Entry(NamedTuple):
    name: str
    module: str
    attribute: str
    summary: str
    takes: tuple[str, ...] = (GRAPHS,)
    gives: str | None = None
    """None for the phase that it got."""

    def load(self) -> type[ModulePass]:
        return getattr(import_module(f"{__package__}.{self.module}"), self.attribute)


_CALLS = (GRAPHS, LIFTED)
"""The phases that have functions and calls."""

PASSES = (
    Entry(
        "hoopl-optimize",
        "optimize",
        "Optimize",
        "all the optimizations; {inline=false} copies no code",
        (GRAPHS, *FUNCTIONAL),
        GRAPHS,
    ),
    Entry("hoopl-const-prop", "const_prop", "ConstProp", "propagate constants, fold ops and branches"),
    Entry("hoopl-dead-code", "dead_code", "DeadCode", "remove dead assignments, ops and block arguments"),
    Entry("hoopl-to-ssa", "to_ssa", "ToSSA", "turn variables into SSA values"),
    Entry("hoopl-split-cells", "split_cells", "SplitCells", "turn small private buffers into SSA values"),
    Entry("hoopl-simplify-cfg", "simplify_cfg", "SimplifyCFG", "merge, forward and thread; rotate loops"),
    Entry("hoopl-cse", "cse", "CSE", "share equal values, forward copies and stores, drop dead stores"),
    Entry(
        "hoopl-ranges", "fold_ranges", "FoldRanges", "fold the comparisons and branches that ranges decide"
    ),
    Entry("hoopl-licm", "licm", "LICM", "hoist invariant ops out of loops"),
    Entry("hoopl-sink", "sink", "Sink", "move ops down to the branch that uses them"),
    Entry("hoopl-unroll", "unroll", "Unroll", "unroll the loops whose trips constants decide"),
    Entry("hoopl-dead-loops", "dead_loops", "DeadLoops", "remove counted loops that do nothing"),
    Entry("hoopl-const-args", "across_functions", "ConstArgs", "propagate constant arguments and results"),
    Entry("hoopl-pure-calls", "calls", "PureCalls", "remove or evaluate calls that have no effects"),
    Entry("hoopl-tail-calls", "tail_calls", "TailCalls", "turn self tail calls into loops"),
    Entry(
        "hoopl-dead-functions", "across_functions", "DeadFunctions", "remove unused private functions", _CALLS
    ),
    Entry(
        "hoopl-rules",
        "rules.driver",
        "Rules",
        "apply rewrite rules in phases; {inline=true} inlines too",
        _CALLS,
    ),
    Entry("hoopl-inline", "rules.driver", "Inline", "inline small and marked functions, in phases", _CALLS),
    Entry("hoopl-print-facts", "print_facts", "PrintFacts", "print the facts of {analysis=NAME}"),
    Entry("hoopl-check-null", "check_null", "CheckNull", "warn where a pointer that may be null is used"),
    Entry(
        "hoopl-infer-types", "haskell.infer_types", "InferTypes", "type a Haskell program", (PARSED,), TYPED
    ),
    Entry(
        "hoopl-specialize",
        "haskell.specialize",
        "Specialize",
        "copy definitions for each type",
        (TYPED,),
        SPECIALIZED,
    ),
    Entry(
        "hoopl-lift-lambdas",
        "haskell.lift_lambdas",
        "LiftLambdas",
        "turn lambdas into functions",
        (SPECIALIZED,),
        LIFTED,
    ),
    Entry(
        "hoopl-fuse",
        "haskell.fuse",
        "Fuse",
        "lower Haskell to procedures, and its lists to loops",
        (LIFTED,),
        GRAPHS,
    ),
    Entry(
        "hoopl-simplify",
        "haskell.pipeline",
        "Simplify",
        "run the rules and the inliner on Haskell",
        FUNCTIONAL,
        LIFTED,
    ),
    Entry("hoopl-flatten", "flatten", "Flatten", "turn scf into blocks and branches"),
    Entry("hoopl-to-llvm", "to_llvm", "ToLLVM", "lower to the llvm and hoopl_llvm dialects"),
)
