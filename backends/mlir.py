"""Writes `.mlir` with xDSL's printer, mending the ways in which its text can fail to read back."""

from dataclasses import dataclass
from typing import IO, Any

from xdsl.context import Context
from xdsl.dialects.builtin import DenseIntOrFPElementsAttr, ModuleOp
from xdsl.ir import Attribute, Operation, Region
from xdsl.targets.mlir import MLIRTarget

from .mlir_templates import TemplatePrinter


class _Printer(TemplatePrinter):
    def print_attribute(self, attribute: Attribute) -> None:
        if type(attribute) is DenseIntOrFPElementsAttr and len(attribute) and attribute.is_splat():
            data = attribute.data.data
            # xDSL compares the elements with `==`, and so takes [0.0, -0.0] for a splat.
            if data != data[: len(data) // len(attribute)] * len(attribute):
                self.print_string(f'dense<"0x{data.hex().upper()}"> : ')
                attribute = attribute.get_type()
        super().print_attribute(attribute)

    def print_op(self, op: Operation) -> None:
        if op.name == "llvm.store" and op.properties.get("ordering") and not self.print_generic_format:
            self.print_generic_format = True  # Its custom syntax has no place for the ordering.
            super().print_op(op)
            self.print_generic_format = False
        else:
            super().print_op(op)

    def print_region(self, region: Region, *arguments: Any, **options: Any) -> None:
        if region.parent is not None and region.parent.name == "scf.execute_region":
            options["print_block_terminators"] = True  # xDSL omits them if there are no results.
        super().print_region(region, *arguments, **options)


@dataclass(frozen=True)
class MLIRWriter(MLIRTarget):
    def emit(self, ctx: Context, module: ModuleOp, output: IO[str]) -> None:
        printer = _Printer(
            stream=output,
            print_generic_format=self.print_generic_format,
            print_properties_as_attributes=self.print_properties_as_attributes,
            print_debuginfo=self.print_debuginfo,
        )
        printer.print_op(module)
        printer.print_metadata(ctx.loaded_dialects)
        output.write("\n\n")
