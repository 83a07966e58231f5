"""Writes procedures of the `hoopl` dialect as `.proc` text that reads back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO, NamedTuple, NoReturn, cast

from xdsl.context import Context
from xdsl.dialects import arith
from xdsl.dialects.builtin import IntegerAttr, ModuleOp, i1, i64
from xdsl.ir import Attribute, Block, Operation, OpResult, SSAValue
from xdsl.utils.target import Target

from ..dialects import hoopl
from ..dialects.phase_names import GRAPHS
from ..dialects.rules import RuleOp
from ..semantics import CompileError, Edge, edges_of, raw
from ..semantics.constants import int_width
from ..semantics.proc_spelling import ARITHMETIC, COMPARISONS
from .proc_booleans import returned_booleans_in_doubt
from .proc_names import Namespace, Variables

_OPERATORS = {op_class: text for text, op_class in ARITHMETIC.items()}
_OPS = {*hoopl.Hoopl.operations, *_OPERATORS, arith.CmpiOp, arith.ConstantOp} - {hoopl.ProcOp}


@dataclass(frozen=True)
class ProcTarget(Target):
    name = "proc"
    takes = (GRAPHS,)

    def emit(self, ctx: Context, module: ModuleOp, output: IO[str]) -> None:
        output.write(proc_text(module))


def proc_text(module: ModuleOp) -> str:
    """The procedures of a module, in the `.proc` language."""
    procs = [_expressible(op) for op in module.ops if not isinstance(op, RuleOp)]
    if not procs:
        raise CompileError("the .proc language cannot express a module with no procedure")
    namespace = Namespace()
    names = {proc.sym_name.data: namespace.fresh(proc.sym_name.data, "f") for proc in procs}
    in_doubt = returned_booleans_in_doubt(procs)
    return "\n".join(_Writer(proc, names, in_doubt).text() for proc in procs)


def _refuse(op: Operation, detail: str = "") -> NoReturn:
    raise CompileError(f"the .proc language cannot express '{op.name}'{detail}", op)


def _expressible(proc: Operation) -> hoopl.ProcOp:
    if not isinstance(proc, hoopl.ProcOp):
        _refuse(proc)
    _check_types(proc, proc.function_type.outputs.data)
    for block in proc.body.blocks:
        _check_types(proc, block.arg_types)
        for op in raw.ops_in(block):
            if type(op) not in _OPS:
                _refuse(op)
            _check_types(op, [of.element if type(of) is hoopl.VarType else of for of in op.result_types])
            if type(op) is arith.CmpiOp:
                if op.predicate.value.data >= (2 if op.lhs.type == i1 else len(COMPARISONS)):
                    predicate = arith.CMPI_COMPARISON_OPERATIONS[op.predicate.value.data]
                    _refuse(op, f" with the predicate {predicate} on {op.lhs.type}")
            elif type(op) in _OPERATORS and int_width(op.result_types[0]) == 1:
                _refuse(op, " on i1")
    return proc


def _check_types(op: Operation, types: Sequence[Attribute]) -> None:
    for of in types:
        if of is not i64 and of not in (i1, i64):
            _refuse(op, f" with the type {of}")


class _Expression(NamedTuple):
    value: SSAValue
    text: str
    is_operation: bool = False

    def nested(self) -> str:
        return f"({self.text})" if self.is_operation else self.text


class _Writer:
    def __init__(self, proc: hoopl.ProcOp, procedures: dict[str, str], in_doubt: set[int]):
        self.proc, self.procedures, self.in_doubt = proc, procedures, in_doubt
        self.blocks = raw.blocks_in(proc.body)
        self.variables = Variables(proc, self.blocks[0])
        self.namespace = Namespace()
        self.labels = {
            id(block): self.namespace.fresh(block.first_op.label.data, "L")
            for block in self.blocks
            if isinstance(block.first_op, hoopl.LabelOp)
        }
        self.lines: list[str] = []
        self.pending: list[_Expression] = []
        """Values that wait to be nested in their one use, in the order in which they are computed."""
        self.detours: list[tuple[str, Edge]] = []

    def text(self) -> str:
        entry = self.blocks[0]
        parameters = ", ".join(map(self.variables.name, entry.args))
        self.lines.append(f"{self.procedures[self.proc.sym_name.data]}({parameters}) {{")
        start = self.skip(entry)
        for block in (start, *(b for b in self.blocks if b is not start and self.skip(b) is b)):
            self.lines.append(f"{self.label(block)}:")
            for op in raw.ops_in(block):
                if id(op) not in self.variables.implied:
                    self.write(op)
            for label, edge in self.detours:
                self.lines.append(f"{label}:")
                self.jump(edge)
            self.detours.clear()
        return "\n".join([*self.lines, "}\n"])

    def skip(self, block: Block) -> Block:
        """The reader adds blocks with no label, to receive parameters and results. Those are left out."""
        jump = block.last_op
        if id(block) in self.labels or type(jump) is not hoopl.GotoOp or jump.arguments:
            return block
        is_receiver = block is self.blocks[0] or (
            isinstance(block.get_user_of_unique_use(), hoopl.CallOp) and not block.args
        )
        is_empty = all(op is jump or id(op) in self.variables.implied for op in block.ops)
        return jump.target if is_receiver and is_empty else block

    def label(self, block: Block) -> str:
        if id(block) not in self.labels:
            self.labels[id(block)] = self.namespace.fresh(block.name_hint, "L")
        return self.labels[id(block)]

    def write(self, op: Operation) -> None:
        cls, operands, name = type(op), tuple(raw.operands(op)), self.variables.name
        if cls is hoopl.GetOp:
            self.compute(op, name(operands[0]))
        elif cls is hoopl.LoadOp:
            self.compute(op, f"m[{self.take(operands)[0].text}]")
        elif cls in _OPERATORS or type(op) is arith.CmpiOp:
            operator = COMPARISONS[op.predicate.value.data] if type(op) is arith.CmpiOp else _OPERATORS[cls]
            left, right = self.take(operands)
            self.compute(op, f"{left.nested()} {operator} {right.nested()}", is_operation=True)
        elif cls is hoopl.SetOp:
            self.statement(f"{name(operands[0])} = {self.take(operands[1:])[0].text}")
        elif cls is hoopl.StoreOp:
            address, value = self.take(operands)
            self.statement(f"m[{address.text}] = {value.text}")
        elif type(op) is hoopl.DeclareOp:
            self.statement(f"{name(op.var)} = {'False' if op.var.type.element == i1 else 0}")
        elif op.next_op is None:
            self.terminate(op)

    def terminate(self, op: Operation) -> None:
        edges = edges_of(op)
        if isinstance(op, hoopl.GotoOp):
            self.jump(edges[0])
        elif isinstance(op, hoopl.CondOp):
            condition = self.take([op.condition])[0].text
            self.statement(
                f"if {condition} then goto {self.target(edges[0])} else goto {self.target(edges[1])}"
            )
        elif isinstance(op, hoopl.CallOp):
            results = ", ".join(map(self.variables.name, op.results))
            callee = self.procedures[op.callee.string_value()]
            arguments = ", ".join(argument.text for argument in self.take(op.arguments))
            self.statement(f"({results}) = {callee}({arguments}) goto {self.target(edges[0])}")
        else:
            values = [
                f"{e.nested()} = True" if id(e.value) in self.in_doubt else e.text
                for e in self.take(op.operands)
            ]
            self.statement(f"ret ({', '.join(values)})")

    def target(self, edge: Edge) -> str:
        """An edge with arguments needs a block in which to assign them."""
        if not edge.arguments:
            return self.label(self.skip(cast(Block, edge.target)))
        self.detours.append((self.namespace.fresh(None, "L"), edge))
        return self.detours[-1][0]

    def jump(self, edge: Edge) -> None:
        sources = [argument.text for argument in self.take(edge.arguments or ())]
        # Arguments are assigned all at once, and one may be computed from another.
        for index in range(len(sources) if len(sources) > 1 else 0):
            source, sources[index] = sources[index], self.variables.namespace.fresh(None, "t")
            self.statement(f"{sources[index]} = {source}")
        for argument, source in zip(edge.parameters, sources):
            self.statement(f"{self.variables.name(argument)} = {source}")
        self.statement(f"goto {self.label(cast(Block, edge.target))}")

    def compute(self, op: Operation, text: str, is_operation: bool = False) -> None:
        (value,) = op.results
        user = value.get_user_of_unique_use()
        if user is not None and user.parent is op.parent:
            self.pending.append(_Expression(value, text, is_operation))
        else:
            self.statement(f"{self.variables.name(value)} = {text}")

    def take(self, values: Sequence[SSAValue]) -> list[_Expression]:
        """Expressions for operands. They nest only if that keeps the order in which they are computed."""
        waiting = [
            value for value in values if id(value) not in self.variables.names and _literal(value) is None
        ]
        top = self.pending[max(len(self.pending) - len(waiting), 0) :]
        if [id(expression.value) for expression in top] != [*map(id, waiting)]:
            self.flush()
            top = []
        del self.pending[len(self.pending) - len(top) :]
        nested = {id(expression.value): expression for expression in top}
        return [nested.get(id(v)) or _Expression(v, _literal(v) or self.variables.name(v)) for v in values]

    def flush(self) -> None:
        self.lines += [f"  {self.variables.name(value)} = {text}" for value, text, _ in self.pending]
        self.pending.clear()

    def statement(self, text: str) -> None:
        self.flush()
        self.lines.append(f"  {text}")


def _literal(value: SSAValue) -> str | None:
    if type(value) is not OpResult or type(value.op) is not arith.ConstantOp:
        return None
    number = cast(IntegerAttr, value.op.value).value.data
    return str(bool(number)) if int_width(value.type) == 1 else str(number)
