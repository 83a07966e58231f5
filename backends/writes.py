"""Whether a function may write to a memref that it is given, which a read-only array must know."""

from collections.abc import Mapping

from xdsl.ir import Operation, SSAValue, Use

from ..passes.lower.types import is_memref
from ..semantics import Call, Function, Return, edges_of, model_of
from ..semantics.models import HasEdges


def may_write(argument: SSAValue, functions: Mapping[str, tuple[Operation, Function]]) -> bool:
    """Follows the memref through views, edges and calls. Any use that it does not know may write."""
    aliases, seen = [argument], {argument}
    for alias in aliases:
        for use in alias.uses:
            found = _aliases_from(use, functions)
            if found is None:
                return True
            for value in found:
                if value not in seen and is_memref(value.type):
                    seen.add(value)
                    aliases.append(value)
    return False


def _aliases_from(use: Use, functions: Mapping[str, tuple[Operation, Function]]) -> list[SSAValue] | None:
    """The values that may be the same memory because of this use, or None if it may write."""
    op, model = use.operation, model_of(use.operation)
    if isinstance(model, Call):
        callee, function = functions.get(model.callee(op) or "", (None, None))
        if callee is None or function is None or op.successors:
            return None
        return [function.body(callee).blocks[0].args[use.index], *op.results]
    if isinstance(model, Return):
        return []  # The results of each call on the way are aliases already.
    if isinstance(model, HasEdges):
        alias = op.operands[use.index]
        pairs = (pair for edge in edges_of(op) for pair in zip(edge.arguments or (), edge.parameters))
        return [parameter for passed, parameter in pairs if passed is alias]
    if op.name == "memref.extract_aligned_pointer_as_index":
        return None
    is_reader = model is not None and not model.writes
    is_source = op.name == "memref.copy" and use.index == 0
    return [*op.results] if is_reader or is_source or op.name == "affine.load" else None
