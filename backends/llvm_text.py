"""Writes a module as LLVM's text, and lowers it first if it is not lowered yet."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, cast

from xdsl.context import Context
from xdsl.dialects import llvm
from xdsl.dialects.builtin import ModuleOp, StringAttr
from xdsl.ir import Block, Operation
from xdsl.utils.target import Target

from ..dataflow import BasicBlock, C, Graph
from ..dialects.hoopl_llvm import REENTERED, AliasOp
from ..dialects.phase_names import FUNCTIONAL, GRAPHS
from ..passes.haskell import as_graphs
from ..passes.lower.symbols import is_declaration, name_of
from ..passes.to_llvm import is_lowered, lower
from ..semantics import CompileError, edges_of, raw
from ..semantics.collection import collection_paused
from .llvm_attributes import alignment, convention, parameter_attributes, passthrough, section, visibility
from .llvm_instructions import INSTRUCTIONS, Names, constant_text
from .llvm_values import Inexpressible, constant, inline_value, quoted, symbol, type_name
from .runner_utils import BFLOAT_ROUNDING, LIBC, UTILITIES


@dataclass(frozen=True)
class LLVMTarget(Target):
    name = "hoopl-llvm"
    takes = (GRAPHS, *FUNCTIONAL)

    def emit(self, ctx: Context, module: ModuleOp, output: IO[str]) -> None:
        output.write(llvm_text(module))


def lowered(module: ModuleOp, is_whole_program: bool = False) -> ModuleOp:
    """The module itself if it is lowered already, and otherwise a lowered copy."""
    module = as_graphs(module)
    is_done = all(map(is_lowered, raw.ops_under(module)))
    return module if is_done else lower(module, is_whole_program)


@collection_paused()
def llvm_text(
    module: ModuleOp,
    is_provided: Callable[[str], bool] = lambda name: False,
    replacements: Mapping[str, str] | None = None,
) -> str:
    """The module as LLVM IR.

    A runner utility is built in unless it `is_provided`. `replacements` has the text of symbols.
    """
    module = lowered(module)
    functions = {op.sym_name.data: op for op in module.ops if isinstance(op, llvm.FuncOp)}
    intrinsics: dict[str, str] = {}
    utilities = {
        name: text for name, op in functions.items() if (text := _utility(op)) and not is_provided(name)
    }
    texts = {**utilities, **(replacements or {})}
    parts = _target(module)
    for op in module.ops:
        with _refusing(op):
            if (name := name_of(op)) is not None and name in texts:
                parts.append(texts[name])
            elif isinstance(op, llvm.FuncOp):
                parts.append(_function(op, Names(functions, intrinsics)))
            elif isinstance(op, AliasOp):
                parts.append(_alias(op))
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
        visibility(op).strip() if value else "",
        "" if op.thread_local_ is None else "thread_local",
        f"addrspace({op.addr_space.value.data})" if op.addr_space else "",
        "global" if op.constant is None else "constant",
        type_name(op.global_type),
        value,
    ]
    return " ".join(filter(None, words)) + section(op) + alignment(op)


def _initialiser(block: Block) -> str:
    value = inline_value(block.first_op) if block.first_op is not None else None
    if value is None or [type(op) for op in block.ops][1:] != [llvm.ReturnOp]:
        raise Inexpressible("its initialiser must return one constant or address")
    return value


def _alias(op: AliasOp) -> str:
    linkage = op.linkage.linkage.data
    head = f"{symbol(op.sym_name.data)} ={'' if linkage == 'external' else ' ' + linkage}{visibility(op)}"
    target = constant(op.value, llvm.LLVMPointerType())
    return f"{head} alias {type_name(op.alias_type)}, {'ptr ' * target.startswith('@')}{target}"


def _target(module: ModuleOp) -> list[str]:
    found = {"datalayout": "llvm.data_layout", "triple": "llvm.target_triple"}
    values = ((word, module.attributes.get(key)) for word, key in found.items())
    return [
        f"target {word} = {quoted(each.data.encode())}"
        for word, each in values
        if isinstance(each, StringAttr)
    ]


def _function(op: llvm.FuncOp, names: Names) -> str:
    signature, entry, linkage = op.function_type, op.body.first_block, op.linkage.linkage.data
    parameters = [
        type_name(of) + parameter_attributes(op, index) + ("" if entry is None else f" %v{index}")
        for index, of in enumerate(signature.inputs)
    ]
    head = (
        f"{'' if linkage == 'external' or (entry is None and linkage != 'extern_weak') else ' ' + linkage}"
        f"{visibility(op) if entry else ''}{convention(op)}{parameter_attributes(op, 0, 'res_attrs')} "
        f"{type_name(signature.output)} "
        f"{symbol(op.sym_name.data)}({', '.join([*parameters, *['...'] * signature.is_variadic])})"
    )
    if entry is None:
        return f"declare{head}{passthrough(op)}"
    # Without `nobuiltin`, LLVM takes a function that is called `abs` for the one in libc.
    attributes = " nobuiltin" + " noinline" * (op.get_attr_or_prop("no_inline") is not None) + passthrough(op)
    if REENTERED in op.attributes:  # LLVM would lose what is stored to the heap before a `longjmp`.
        attributes += " noinline optnone"
    attributes += section(op, "") + alignment(op, "")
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

    A phi has one value for each predecessor, so a second edge to one block that passes other values
    gets a block of its own.
    """
    op = cast(Operation, block.terminator)
    here, successors = labels[id(block.label)], raw.successors(op)
    targets = names.targets[id(op)] = [f"%{labels[id(target)]}" for target in successors]
    if not any(map(raw.arguments, successors)):
        return []
    direct, edges = dict[str, list[int]](), edges_of(op)
    cases = Counter(edge.value for edge in edges)
    lines: list[str] = []
    for index, edge in enumerate(edges):
        if edge.arguments:
            source, passed = here, [*map(id, edge.arguments)]
            if cases[edge.value] > 1 or direct.setdefault(targets[index], passed) != passed:
                source = f"{here}.{index}"
                lines += [f"{source}:", f"  br label {targets[index]}"]
                targets[index] = f"%{source}"
            incoming.setdefault(id(edge.target), []).append((source, passed))
    return lines


def _instruction(op: Operation, names: Names) -> str:
    try:
        if (value := constant_text(names, op)) is not None:
            names.values[id(raw.nth(op.results, 0))] = value
            return ""
        if (writer := INSTRUCTIONS.get(type(op))) is None:
            raise Inexpressible("it is not supported")
        text = writer(names, op)
    except Inexpressible as reason:
        raise _refusal(op, reason) from None
    if not op.results:
        return f"  {text}"
    name = names.values[id(raw.nth(op.results, 0))] = f"%v{len(names.values)}"
    return f"  {name} = {text}"
