"""Writes a module as LLVM's text, and lowers it first if it is not lowered yet."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, cast

from xdsl.context import Context
from xdsl.dialects import llvm
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, IntegerAttr, ModuleOp, UnitAttr
from xdsl.ir import Attribute, Block, Operation, TypeAttribute
from xdsl.utils.target import Target

from ..dataflow import BasicBlock, C, Graph
from ..passes.lower.symbols import is_declaration, name_of
from ..passes.to_llvm import is_lowered, lower
from ..semantics import CompileError, edges_of, raw
from .llvm_instructions import INSTRUCTIONS, Names, alignment, convention
from .llvm_values import Inexpressible, constant, inline_value, quoted, symbol, type_name
from .runner_utils import BFLOAT_ROUNDING, LIBC, UTILITIES


@dataclass(frozen=True)
class LLVMTarget(Target):
    name = "hoopl-llvm"

    def emit(self, ctx: Context, module: ModuleOp, output: IO[str]) -> None:
        output.write(llvm_text(module))


def lowered(module: ModuleOp, is_whole_program: bool = False) -> ModuleOp:
    """The module itself if it is lowered already, and otherwise a lowered copy."""
    is_done = all(map(is_lowered, raw.ops_under(module)))
    return module if is_done else lower(module, is_whole_program)


def llvm_text(
    module: ModuleOp,
    is_provided: Callable[[str], bool] = lambda name: False,
    replacements: Mapping[str, str] | None = None,
) -> str:
    """A runner utility is built in unless it `is_provided`. `replacements` has the text of functions."""
    module = lowered(module)
    functions = {op.sym_name.data: op for op in module.ops if isinstance(op, llvm.FuncOp)}
    intrinsics: dict[str, str] = {}
    utilities = {
        name: text for name, op in functions.items() if (text := _utility(op)) and not is_provided(name)
    }
    texts = {**utilities, **(replacements or {})}
    parts: list[str] = []
    for op in module.ops:
        with _refusing(op):
            if isinstance(op, llvm.FuncOp):
                parts.append(texts.get(op.sym_name.data) or _function(op, Names(functions, intrinsics)))
            elif isinstance(op, llvm.GlobalOp):
                parts.append(_global(op))
            else:
                raise Inexpressible("only functions and globals can be at the top of a module")
    taken = {name_of(op) for op in module.ops}
    parts += [text for name, text in LIBC.items() if utilities and name not in taken]
    if any("bfloat" in part for part in parts):
        parts += [text for name, text in BFLOAT_ROUNDING.items() if name not in taken]
    return "".join(f"{part}\n" for part in (*parts, *intrinsics.values()))


def _utility(op: llvm.FuncOp) -> str | None:
    """The definition for the declaration of a runner utility."""
    name = op.sym_name.data
    with _refusing(op):
        for utility in UTILITIES.get(name, ()) if is_declaration(op) else ():
            if utility.signature == type_name(op.function_type):
                return utility.definition(name)
    return None


def _refusal(op: Operation, reason: Inexpressible) -> CompileError:
    return CompileError(f"cannot write '{op.name}' as LLVM IR: {reason}", op)


@contextmanager
def _refusing(op: Operation) -> Generator[None]:
    try:
        yield
    except Inexpressible as reason:
        raise _refusal(op, reason) from None


def _global(op: llvm.GlobalOp) -> str:
    if op.thread_local_ is not None:
        raise Inexpressible("thread-local storage is not supported")
    linkage = op.linkage.linkage.data
    if op.value is not None:
        value = constant(op.value, op.global_type)
    elif op.body.first_block is not None:
        value = _initialiser(op.body.first_block)
    else:
        value = "" if linkage in ("external", "extern_weak") else "zeroinitializer"
    words = [
        f"{symbol(op.sym_name.data)} =",
        "" if linkage == "external" and value else linkage,
        f"addrspace({op.addr_space.value.data})" if op.addr_space else "",
        "global" if op.constant is None else "constant",
        type_name(op.global_type),
        value,
    ]
    section = "" if op.section is None else f", section {quoted(op.section.data.encode())}"
    return " ".join(filter(None, words)) + section + alignment(op)


def _initialiser(block: Block) -> str:
    value = inline_value(block.first_op) if block.first_op is not None else None
    if value is None or [type(op) for op in block.ops][1:] != [llvm.ReturnOp]:
        raise Inexpressible("its initialiser must return one constant or address")
    return value


def _attributes(attributes: ArrayAttr[DictionaryAttr] | None, index: int) -> str:
    """Those of one parameter or result. Some, such as `signext` and `byval`, are part of the ABI."""
    words = ""
    for key, value in attributes.data[index].data.items() if attributes else ():
        name = key.removeprefix("llvm.")
        if name == key or not name.isidentifier():
            continue
        if isinstance(value, IntegerAttr):
            words += f" {name}({value.value.data})"
        elif isinstance(value, TypeAttribute):
            words += f" {name}({type_name(cast(Attribute, value))})"
        elif isinstance(value, UnitAttr):
            words += f" {name}"
        else:
            raise Inexpressible(f"the attribute {key} is not supported")
    return words


def _function(op: llvm.FuncOp, names: Names) -> str:
    signature, entry, linkage = op.function_type, op.body.first_block, op.linkage.linkage.data
    parameters = [
        type_name(of) + _attributes(op.arg_attrs, index) + ("" if entry is None else f" %v{index}")
        for index, of in enumerate(signature.inputs)
    ]
    head = (
        f"{'' if linkage == 'external' or (entry is None and linkage != 'extern_weak') else ' ' + linkage}"
        f"{convention(op)}{_attributes(op.res_attrs, 0)} {type_name(signature.output)} "
        f"{symbol(op.sym_name.data)}({', '.join([*parameters, *['...'] * signature.is_variadic])})"
    )
    if entry is None:
        return f"declare{head}"
    # Without `nobuiltin`, LLVM takes a function that is called `abs` for the one in libc.
    attributes = " nobuiltin" + (" noinline" if op.no_inline is not None else "")
    return "\n".join([f"\ndefine{head}{attributes} {{", *_body(Graph.from_region(op.body), names), "}"])


def _body(graph: Graph[C, C], names: Names) -> Iterator[str]:
    # In this order each value is named before its uses, those in phis aside.
    blocks = graph.reverse_postorder()
    labels = {id(block.label): f"b{number}" for number, block in enumerate(blocks)}
    incoming: dict[int, list[tuple[str, list[int]]]] = {}
    bodies: list[list[str]] = []
    for block in blocks:
        for argument in cast(Block, block.label).args:
            names.values[id(argument)] = f"%v{len(names.values)}"
        detours = _route_edges(block, labels, names, incoming)
        bodies.append([*filter(None, (_instruction(op, names) for op in block.ops)), *detours])
    for block, body in zip(blocks, bodies):
        yield f"{labels[id(block.label)]}:"
        for argument in cast(Block, block.label).args if block is not blocks[0] else ():
            ways = (
                f"[{names.values[values[argument.index]]}, %{source}]"
                for source, values in incoming[id(block.label)]
            )
            yield f"  {names[argument]} = phi {type_name(argument.type)} {', '.join(ways)}"
        yield from body


def _route_edges(
    block: BasicBlock[C, C],
    labels: dict[int, str],
    names: Names,
    incoming: dict[int, list[tuple[str, list[int]]]],
) -> list[str]:
    """Note where each edge goes and what it passes, and give the lines of any blocks that this needs.

    A phi has one value for each predecessor, so edges that share both ends get a block each.
    """
    op = cast(Operation, block.terminator)
    here, successors = labels[id(block.label)], raw.successors(op)
    targets = names.targets[id(op)] = [f"%{labels[id(target)]}" for target in successors]
    if not any(map(raw.arguments, successors)):
        return []
    counts, edges = Counter(targets), edges_of(op)
    cases = Counter(edge.value for edge in edges)
    lines: list[str] = []
    for index, edge in enumerate(edges):
        if edge.arguments:
            source = here
            if counts[targets[index]] > 1 or cases[edge.value] > 1:
                source = f"{here}.{index}"
                lines += [f"{source}:", f"  br label {targets[index]}"]
                targets[index] = f"%{source}"
            incoming.setdefault(id(edge.target), []).append((source, [*map(id, edge.arguments)]))
    return lines


def _instruction(op: Operation, names: Names) -> str:
    try:
        writer = INSTRUCTIONS.get(type(op))
        if writer is None:
            if (value := inline_value(op)) is None:
                raise Inexpressible("it is not supported")
            names.values[id(raw.nth(op.results, 0))] = value
            return ""
        text = writer(names, op)
    except Inexpressible as reason:
        raise _refusal(op, reason) from None
    if not op.results:
        return f"  {text}"
    name = names.values[id(raw.nth(op.results, 0))] = f"%v{len(names.values)}"
    return f"  {name} = {text}"
