"""What plain `xdsl-opt` gets from us. It imports this on every run, so all else is imported on use."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from xdsl.universe import Universe

from ..passes.table import PASSES


def _lazy(module: str, attribute: str) -> Callable[[], Any]:
    return lambda: getattr(import_module(f"..{module}", __package__), attribute)


UNIVERSE = Universe(
    all_dialects={
        "hoopl": _lazy("dialects.hoopl", "Hoopl"),
        "hs": _lazy("dialects.hs", "HS"),
        "hoopl_llvm": _lazy("dialects.hoopl_llvm", "HooplLLVM"),
    },
    all_passes={entry.name: entry.load for entry in PASSES},
    all_frontends={
        "proc": _lazy("frontends.proc", "ProcFrontend"),
        "hs": _lazy("frontends.haskell.frontend", "HaskellFrontend"),
        "ll": _lazy("frontends.llvm.frontend", "LLFrontend"),
        "bc": _lazy("frontends.llvm.frontend", "BCFrontend"),
    },
    # xDSL has a target called `llvm`. opt-tool knows these without their prefix.
    all_targets={
        "proc": _lazy("backends.proc", "ProcTarget"),
        "hs": _lazy("backends.haskell", "HaskellTarget"),
        "hoopl-llvm": _lazy("backends.llvm_text", "LLVMTarget"),
        "hoopl-dot": _lazy("backends.dot", "DotTarget"),
        "hoopl-html": _lazy("backends.html", "HTMLTarget"),
    },
)
