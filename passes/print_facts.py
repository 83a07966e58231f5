"""Prints what an analysis finds, as comments, one line for each label, op and edge."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from .analyses import find_analysis
from .sheet import Sheet, make_sheet


@dataclass(frozen=True)
class PrintFacts(ModulePass):
    name = "hoopl-print-facts"

    analysis: str

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for sheet in map(make_sheet, find_analysis(self.analysis)(op)):
            sys.stdout.write("".join(f"// {line}\n" for line in self._lines(sheet)))
        sys.stdout.flush()

    def _lines(self, sheet: Sheet) -> Iterator[str]:
        yield f"{self.analysis} of {sheet.title}"
        for box in sheet.boxes:
            label, *ops = box.lines
            yield from [f"{label.text} | {label.fact}"] if label.fact else ()
            yield from (f"  {op.text} | {op.fact}" for op in ops if op.fact)
            yield from (
                f"  -> {sheet.boxes[arrow.target].name} | {arrow.fact}" for arrow in box.arrows if arrow.fact
            )
        yield from sheet.summary
