"""The table of passes. Each is imported only when a pipeline names it."""

from importlib import import_module
from typing import NamedTuple

from xdsl.passes import ModulePass


class Entry(NamedTuple):
    name: str
    module: str
    attribute: str
    summary: str

    def load(self) -> type[ModulePass]:
        return getattr(import_module(f"{__package__}.{self.module}"), self.attribute)


PASSES = (
    Entry("hoopl-const-prop", "const_prop", "ConstProp", "propagate constants, fold ops and branches"),
    Entry("hoopl-dead-code", "dead_code", "DeadCode", "remove dead assignments, ops and block arguments"),
    Entry("hoopl-rules", "rules.driver", "Rules", "apply rewrite rules in phases; {inline=true} inlines too"),
    Entry("hoopl-inline", "rules.driver", "Inline", "inline small and marked functions, in phases"),
    Entry("hoopl-print-facts", "print_facts", "PrintFacts", "print the facts of {analysis=NAME}"),
    Entry("hoopl-flatten", "flatten", "Flatten", "turn scf into blocks and branches"),
    Entry("hoopl-to-llvm", "to_llvm", "ToLLVM", "lower to the llvm and hoopl_llvm dialects"),
)
