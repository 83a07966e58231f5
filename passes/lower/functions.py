"""Lowers the headers of functions, in MLIR's calling convention and with its interface for C."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import cast

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, MemRefType, UnitAttr, i1, i8
from xdsl.ir import Attribute, Block, Operation, SSAValue

from ...semantics import Function
from ...semantics.models import Signature
from .arith import resize
from .emitter import Emitter
from .symbols import Symbols, is_declaration, is_private
from .types import POINTER, Unsupported, is_memref, lower_type, pack_types, spread_type, spread_types

_NOTHING = DictionaryAttr({})


def lower_header(op: Operation, function: Function, symbols: Symbols) -> llvm.FuncOp:
    """With no body, unless it is a declaration that is to be called through its interface for C."""
    signature, name = function.signature(op), function.name(op)
    has_c_interface = "llvm.emit_c_interface" in op.attributes
    is_internal = has_c_interface if is_declaration(op) else is_private(op)
    lowered = _header(symbols.renamed[name], spread_types(signature.inputs), pack_types(signature.outputs))
    lowered.properties["linkage"] = llvm.LinkageAttr("internal" if is_internal else "external")
    _add_attributes(op, signature, lowered)
    if has_c_interface and is_declaration(op):
        _call_c_interface(Emitter(symbols), lowered, f"_mlir_ciface_{name}", signature)
    elif has_c_interface:
        symbols.added.append(_c_interface(Emitter(symbols), lowered, f"_mlir_ciface_{name}", signature))
    return lowered


def _header(name: str, inputs: Sequence[Attribute], outputs: Sequence[Attribute]) -> llvm.FuncOp:
    signature = llvm.LLVMFunctionType(inputs, next(iter(outputs), None))
    return llvm.FuncOp(name, signature, llvm.LinkageAttr("external"))


def _add_attributes(op: Operation, signature: Signature, lowered: llvm.FuncOp) -> None:
    """Keep those that are LLVM's, such as `llvm.noalias`. Those of a memref go to its aligned pointer."""
    for key, types in (("arg_attrs", signature.inputs), ("res_attrs", signature.outputs)):
        are_results, given = key == "res_attrs", op.properties.get(key)
        if are_results and (len(types) != 1 or is_memref(types[0])):
            continue
        attributes: list[Attribute] = []
        for of, each in zip_longest(types, given.data[: len(types)] if isinstance(given, ArrayAttr) else ()):
            kept = {
                name: value for name, value in (each or _NOTHING).data.items() if name.startswith("llvm.")
            }
            if of == i1 and are_results != is_declaration(op) and "llvm.signext" not in kept:
                kept["llvm.zeroext"] = UnitAttr()  # C reads a whole byte of a `bool` that we give it.
            parts = [_NOTHING] * len(spread_type(of))
            parts[1 if is_memref(of) else 0] = DictionaryAttr(kept) if kept else _NOTHING
            attributes += parts
        if any(each is not _NOTHING for each in attributes):
            lowered.properties[key] = ArrayAttr(attributes)


def _returns_by_pointer(signature: Signature) -> bool:
    return any(isinstance(of, llvm.LLVMStructType) for of in pack_types(signature.outputs))


def _open(out: Emitter, function: llvm.FuncOp) -> list[SSAValue]:
    out.block = Block(arg_types=function.function_type.inputs.data)
    function.body.add_block(out.block)
    return list(out.block.args)


def _c_interface(out: Emitter, callee: llvm.FuncOp, name: str, signature: Signature) -> llvm.FuncOp:
    """It takes each descriptor by its address, and first the address for a result that is a struct."""
    if name in out.symbols.taken:
        raise Unsupported(f"its interface for C would be a second @{name}")
    out.symbols.taken.add(name)
    by_pointer, results = _returns_by_pointer(signature), pack_types(signature.outputs)
    inputs = [POINTER if is_memref(of) else lower_type(of) for of in signature.inputs]
    wrapper = _header(name, [POINTER] * by_pointer + inputs, [] if by_pointer else results)
    if callee.res_attrs is not None and not by_pointer:
        wrapper.properties["res_attrs"] = callee.res_attrs
    parameters, arguments = _open(out, wrapper), list[SSAValue]()
    for of, parameter in zip(signature.inputs, parameters[by_pointer:]):
        if isinstance(of, MemRefType):
            arguments += out.fields_in(out.load(parameter, lower_type(cast(Attribute, of))), len(of.shape))
        else:
            arguments += out.unpack(out.load(parameter, lower_type(of))) if is_memref(of) else [parameter]
    returned = out.call(callee.sym_name.data, arguments, results)
    if by_pointer:
        out.store(returned[0], parameters[0])
    out.add(llvm.ReturnOp(*() if by_pointer else returned))
    return wrapper


def _call_c_interface(out: Emitter, function: llvm.FuncOp, name: str, signature: Signature) -> None:
    by_pointer, results = _returns_by_pointer(signature), pack_types(signature.outputs)
    parameters, arguments = iter(_open(out, function)), [out.alloca(of) for of in results if by_pointer]
    for of in signature.inputs:
        value = out.whole(out.gather(of, parameters))
        if is_memref(of):
            out.store(value, cell := out.alloca(value.type))
            value = cell
        arguments.append(resize(out, value, i8, llvm.ZExtOp) if of == i1 else value)
    returned = out.call_external(name, arguments, [] if by_pointer else results)
    out.add(llvm.ReturnOp(*[out.load(arguments[0], results[0])] if by_pointer else returned))
