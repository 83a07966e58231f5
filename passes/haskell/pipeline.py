"""Takes a program from any functional phase to a later one."""

from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ...semantics.collection import collection_paused
from ...semantics.hs_phases import PARSED, SPECIALIZED, TYPED, Lifted, Parsed, Program, Specialized, Typed
from ...semantics.phases import phase_of
from ..across_functions import DeadFunctions
from ..rules.driver import Rules
from ..rules.rule import rules_in
from ..rules.settings import current_settings, using
from .fuse import fuse
from .infer_types import infer_types
from .lift_lambdas import lift_lambdas
from .specialize import specialize


@dataclass(frozen=True)
class Simplify(ModulePass):
    name = "hoopl-simplify"

    inline: bool = True

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        lifted(op)
        Rules(inline=self.inline, identities=False).apply(ctx, op)
        DeadFunctions().apply(ctx, op)


def lifted(module: ModuleOp) -> Program[Lifted]:
    """Runs the lowerings that it still needs to be so."""
    if phase_of(module) == PARSED.name:
        infer_types(Program(module, Parsed))
    if phase_of(module) == TYPED.name:
        specialize(Program(module, Typed))
    if phase_of(module) == SPECIALIZED.name:
        lift_lambdas(Program(module, Specialized))
    return Program(module, Lifted)


@contextmanager
def lower_with_rules(ctx: Context, module: ModuleOp, inline: bool) -> Generator[None]:
    """The first half of `hoopl-optimize`, to be round the second. The program's own rules end here."""
    settings = current_settings.get()
    names = [op.rule_name.data for op in rules_in(lifted(module).module)]
    is_checked = settings.check is not None and any(name.startswith(settings.check) for name in names)
    if names:  # With none, the lowering and the later inliner do all that it would.
        with using(settings._replace(rules=(), check=settings.check if is_checked else None)):
            Simplify(inline).apply(ctx, module)
    to_graphs(module)
    with using(settings._replace(check=None) if is_checked else settings):
        yield


def to_graphs(module: ModuleOp) -> ModuleOp:
    with collection_paused():
        return fuse(lifted(module))
