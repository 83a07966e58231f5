"""`hoopl-fuse`: lowers a lifted program to procedures, in which the lists that are in view are loops."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import IntegerAttr, ModuleOp, i64
from xdsl.passes import ModulePass

from ...dialects import hoopl, hs
from ...dialects.phase_names import GRAPHS
from ...semantics import CompileError
from ...semantics.hs_models import FUNCTION
from ...semantics.hs_phases import Lifted, Program
from ..surroundings import exported
from .evaluator import Evaluator, is_first_order
from .linking import Linker
from .printing import EXTERNALS, declarations

STACK_BYTES = 1 << 30
"""Haskell programs count on deep recursion."""


@dataclass(frozen=True)
class Fuse(ModulePass):
    name = "hoopl-fuse"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        fuse(Program(op, Lifted))


def fuse(program: Program[Lifted]) -> ModuleOp:
    """`main`, and the other public functions that take and give only numbers, become public procedures."""
    module = program.module
    public = {
        op.sym_name.data: op
        for op in module.ops
        if isinstance(op, hs.FunctionOp) and not FUNCTION.is_private(op)
    }
    evaluator = Evaluator(module, linker := Linker([*EXTERNALS, *public]))
    for name, function in public.items():
        if name == "main":
            _add_main(evaluator, function)
        elif name in EXTERNALS:
            if name in exported():
                raise CompileError(
                    f"'{name}' cannot be called from outside: `print` uses that name", function
                )
        elif is_first_order(function):
            evaluator.procedure(function, function.function_type.inputs.data, is_public=True)
        elif name in exported():
            raise CompileError(
                f"'{name}' cannot be called from outside: it must take and give only Int and Bool", function
            )
    evaluator.run()
    program.replace([*linker.link(), *(declarations() if "main" in public else ())], GRAPHS)
    module.attributes[hoopl.STACK_BYTES] = IntegerAttr(STACK_BYTES, i64)
    return module


def _add_main(evaluator: Evaluator, function: hs.FunctionOp) -> None:
    def build() -> None:
        action = evaluator.settle(evaluator.region(function.body, {}, 0))
        evaluator.settle(evaluator.apply(action))
        code.return_()

    code = evaluator.linker.procedure("main", [], [], is_public=True)
    code.proc.location = function.location
    evaluator.later(code, build)
