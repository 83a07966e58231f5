"""Writes the control-flow graphs for Graphviz, with each node's shape and facts."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import IO

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.utils.target import Target

from ..dialects.phase_names import GRAPHS
from ..passes.analyses import find_analysis
from ..passes.sheet import Line, Sheet, make_sheet

_WIDTH = 70


@dataclass(frozen=True)
class DotTarget(Target):
    name = "hoopl-dot"
    takes = (GRAPHS,)

    analysis: str = "constants"

    def emit(self, ctx: Context, module: ModuleOp, output: IO[str]) -> None:
        lines = ["digraph {", '  graph [fontname="monospace", labeljust=l];']
        lines += ['  node [shape=plain, fontname="monospace"];', '  edge [fontname="monospace"];']
        for number, sheet in enumerate(map(make_sheet, find_analysis(self.analysis)(module))):
            lines += self._cluster(f"f{number}", sheet)
        output.write("\n".join([*lines, "}\n"]))

    def _cluster(self, prefix: str, sheet: Sheet) -> Iterator[str]:
        yield f"  subgraph cluster_{prefix} {{"
        yield f"    label=<{''.join(map(_text, (f'{self.analysis} of {sheet.title}', *sheet.summary)))}>;"
        for number, box in enumerate(sheet.boxes):
            label, *ops = box.lines
            rows = _row(label, ' bgcolor="#dbe7f5"') + "".join(map(_row, ops))
            table = f'<table cellborder="0" cellspacing="0" cellpadding="3">{rows}</table>'
            yield f"    {prefix}b{number} [label=<{table}>];"
            for target, case, fact in box.arrows:
                # An edge's fact is news only where it differs from the terminator's.
                news = "" if box.lines[-1].fact.endswith(fact) else fact
                words = _text(" | ".join(filter(None, (case, news))))
                style = ", style=dashed" if fact == "unreached" else ""
                yield f"    {prefix}b{number} -> {prefix}b{target} [label=<{words}>{style}];"
        yield "  }"


def _row(line: Line, attributes: str = "") -> str:
    cells = [(line.shape, "#777777"), (line.text, "black"), (line.fact, "#1b6b3a")]
    texts = (f'<font color="{colour}">{_text(text)}</font>' if text else "" for text, colour in cells)
    return (
        "<tr>" + "".join(f'<td align="left" valign="top"{attributes}>{text}</td>' for text in texts) + "</tr>"
    )


def _text(text: str) -> str:
    # Even in an HTML label, Graphviz reads `\\N` and the like as references.
    lines = textwrap.wrap(text, _WIDTH)
    return "".join(escape(line).replace("\\", "\\\\") + '<br align="left"/>' for line in lines)
