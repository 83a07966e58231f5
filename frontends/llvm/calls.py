"""Reads calls of functions, of intrinsics and of inline assembly."""

from collections.abc import Sequence
from functools import cache

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ArrayAttr, IntegerAttr, StringAttr, SymbolRefAttr, UnitAttr, i64
from xdsl.dialects.utils import FastMathFlag
from xdsl.ir import Attribute

from ...dialects import hoopl_llvm
from ...dialects.hoopl_llvm import HAS_MUSTTAIL, REENTERED
from ...semantics.sizes import sizes
from .attributes import Group, attribute_lists, read_convention, read_parameter_attributes
from .scope import Line
from .templates import Operand, Template
from .tokens import Unsupported, unquote
from .types import POINTER, VOID

FAST_MATH = {"fast", *(flag.value for flag in FastMathFlag)}
_HINTS = tuple(
    f"llvm.{name}"
    for name in ("assume", "dbg.", "donothing", "experimental.noalias.scope.decl", "fake.use", "lifetime.")
)
"""These only tell an optimizer something, and LLVM lets them go. Some allow no operand but an alloca."""
_IDENTITIES = ("llvm.expect.", "llvm.threadlocal.address.")
_REFUSED = {
    "llvm.experimental.constrained.": "strict floating point",
    "llvm.eh.sjlj.": "__builtin_setjmp",
    "llvm.eh.": "exception handling",
    **dict.fromkeys(("llvm.read_register.", "llvm.write_register."), "a register variable"),
}


@cache
def fast_math(*words: str) -> Attribute:
    return llvm.FastMathAttr("fast" if "fast" in words else [*map(FastMathFlag, words)] or "none")


def read_call(line: Line, kind: str) -> Template:
    """`tail` is a promise that inlining could break, so only `musttail` is kept."""
    scope, _ = line.scope, line.accept("call")
    flags, convention = line.all_of(FAST_MATH), read_convention(line)
    result_attributes, result = read_parameter_attributes(line, scope.types), line.type()
    variadic = scope.types.read_function(line, result) if line.ahead == "(" else None
    name = unquote(line.ahead) if line.ahead[0] == "@" else ""
    if name.startswith(_HINTS):
        line.at = len(line.words) - 1
        return Template(None)
    for prefix, feature in _REFUSED.items():
        if name.startswith(prefix):
            raise Unsupported(f"{feature} '@{name}'")
    assembly = _assembly(line) if line.accept("asm") else None
    callee = line.operand(POINTER) if assembly is None else 0

    types, parameters, arguments = list[Attribute](), [], list[Operand]()
    for _ in line.items("("):
        if not line.accept("..."):
            types.append(of := line.type())
            parameters.append(read_parameter_attributes(line, scope.types))
            arguments.append(line.operand(of))
    group = scope.group(line.take() if line.ahead[:1] == "#" else "")
    if line.ahead == "[":
        raise Unsupported(f"the operand bundle {line.words[line.at + 1]}")
    results, attributes = [] if result is VOID else [result], attribute_lists(result_attributes, parameters)
    if assembly is not None:
        return Template(llvm.InlineAsmOp, arguments, results, assembly, attributes)
    properties = {"fastmathFlags": fast_math(*flags)}
    if name.startswith("llvm."):
        return _intrinsic(
            name, scope.group(scope.intrinsics[name]), arguments, results, properties, attributes
        )

    signature = variadic or llvm.LLVMFunctionType(types, result)
    properties |= {"CConv": convention} | ({"var_callee_type": variadic} if variadic else {})
    if group.passthrough:
        attributes["passthrough"] = ArrayAttr(group.passthrough)
    if kind == "musttail":
        properties["TailCallKind"] = llvm.TailCallKindAttr(llvm.TailCallKind.MUST_TAIL)
    # A call by address is one that no pass changes.
    if name in scope.functions and _fits(signature, scope.functions[name][0]) and kind != "musttail":
        properties["callee"] = SymbolRefAttr(name)
    else:
        arguments.insert(0, callee)
    properties["operandSegmentSizes"] = sizes(len(arguments), 0)
    template = Template(llvm.CallOp, arguments, results, properties, attributes)
    words = group.words | (scope.functions[name][1].words if name in scope.functions else frozenset())
    template.marks = [HAS_MUSTTAIL] * (kind == "musttail") + [REENTERED] * ("returns_twice" in words)
    return template


def _fits(call: llvm.LLVMFunctionType, declared: llvm.LLVMFunctionType) -> bool:
    """C's `int f();` takes anything, and clang gives each call of it a type of its own."""
    takes_anything = declared.is_variadic and call.is_variadic and not declared.inputs.data
    return call == declared or (takes_anything and call.output == declared.output)


def _assembly(line: Line) -> dict[str, Attribute]:
    words = line.all_of(("sideeffect", "alignstack", "inteldialect"))
    if line.ahead == "unwind":
        raise Unsupported("exception handling in inline assembly")
    text, _, constraints = line.take(), line.take(), line.take()
    marks = {"sideeffect": "has_side_effects", "alignstack": "is_align_stack"}
    return {
        "asm_string": StringAttr(unquote(text)),
        "constraints": StringAttr(unquote(constraints)),
        **{marks[word]: UnitAttr() for word in words if word in marks},
        **({"asm_dialect": IntegerAttr(1, i64)} if "inteldialect" in words else {}),
    }


def _intrinsic(
    name: str,
    group: Group,
    arguments: Sequence[Operand],
    results: Sequence[Attribute],
    properties: dict[str, Attribute],
    attributes: dict[str, Attribute],
) -> Template:
    """LLVM's own declaration says whether it is pure."""
    if name.startswith(_IDENTITIES):
        return Template(None, arguments[:1], results)
    properties["intrin"] = StringAttr(name)
    if group.is_pure and "speculatable" in group.words and arguments and results:
        return Template(hoopl_llvm.IntrinsicOp, arguments, results, properties)
    properties["operandSegmentSizes"] = sizes(len(arguments), 0)
    return Template(llvm.CallIntrinsicOp, arguments, results, properties, attributes)
