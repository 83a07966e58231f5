"""The kinds of op.

Analyses and optimizations ask a model what an op does, and so serve every dialect that has models.
An op with no model may do anything, and no built-in pass changes it.
"""

from abc import abstractmethod
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple, TypeAlias, cast

from xdsl.dialects.builtin import (
    FunctionType,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    UnitAttr,
    i64,
)
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from . import raw
from .builder import OpBuilder
from .constants import Const, from_attribute
from .evaluate import DIVISIONS, FLOAT_COMPARISONS, INT_COMPARISONS, OPERATIONS, Evaluator
from .flags import flags_of
from .sizes import segment_sizes, set_segment_sizes

ConstantOf: TypeAlias = Callable[[SSAValue], Const | None]
_Test: TypeAlias = Callable[[Operation], bool]


def _always(op: Operation) -> bool:
    return True


@dataclass(frozen=True, kw_only=True, eq=False)
class Model:
    """What an op may do. Each subclass is a kind of op, for which a client can have handlers."""

    reads: bool = False
    """It reads memory."""
    writes: bool = False
    """It writes memory, or has some other effect that can be seen."""
    undefined: bool = False
    """Some operands make it undefined behaviour, so it may be removed but not run more often."""
    fails: Callable[[Operation, ConstantOf], bool] | None = None
    """Whether it may stop the run in a defined way, or never return, given the known constants."""

    def is_removable(self, op: Operation, constant: ConstantOf) -> bool:
        """Whether `op` can go when nothing uses its results."""
        return not self.writes and (self.fails is None or not self.fails(op, constant))

    def variant(self, op: Operation) -> str | None:
        """The name that tells it from the other ops of its class, such as that of a call's callee."""
        return None


class Plain(Model):
    """An op that is known only by its effects. With none, it is pure."""


class Fixture(Model):
    """An op that is part of the program's structure."""

    def is_removable(self, op: Operation, constant: ConstantOf) -> bool:
        return False


class Label(Fixture):
    """A C/O op."""


@dataclass(frozen=True, eq=False)
class Literal(Model):
    """An op whose one result is the constant in a property."""

    property: str = "value"

    def value(self, op: Operation) -> Const | None:
        (result,) = op.results
        return from_attribute(op.properties[self.property], raw.type_of(result))


@dataclass(frozen=True, eq=False)
class Compute(Model):
    """A function of its operands alone. `operation` is a key of `OPERATIONS`, or an evaluator."""

    operation: str | Evaluator

    @staticmethod
    @cache
    def of(operation: str) -> "Compute":
        """The model that all ops of one built-in operation share."""
        if operation not in OPERATIONS:
            raise ValueError(f"there is no operation '{operation}'; there are {', '.join(OPERATIONS)}")
        return Compute(operation, undefined=operation in DIVISIONS)

    def flags(self, op: Operation) -> frozenset[str]:
        """Such as `nsw`, `exact` or `nnan`. Each makes the op's result poison in more cases."""
        own = (name for name, value in op.properties.items() if isinstance(value, UnitAttr))
        return frozenset((*flags_of(op), *own))

    def evaluator(self, op: Operation) -> Evaluator:
        return OPERATIONS[self.operation] if isinstance(self.operation, str) else self.operation

    def evaluate(self, op: Operation, operands: Sequence[Const]) -> Sequence[Const] | None:
        """The results of `op` on these operands, or None if they are not defined."""
        source, target = raw.nth(raw.operands(op), 0), raw.nth(op.results, 0)
        return self.evaluator(op)(raw.type_of(source), raw.type_of(target), operands)


@dataclass(frozen=True, eq=False)
class Select(Compute):
    """The second operand if the first is true, and otherwise the third."""

    operation: str | Evaluator = "select"


_PREDICATES = {"icmp": list(INT_COMPARISONS), "fcmp": list(FLOAT_COMPARISONS)}


@cache
def predicate_attribute(name: str, operation: str = "icmp") -> Attribute:
    return IntegerAttr(_PREDICATES[operation].index(name), i64)


class Compare(Compute):
    """An "icmp" or an "fcmp", with MLIR's number for its predicate in the property `predicate`."""

    def predicate(self, op: Operation) -> str:
        """LLVM's name for the predicate, such as `eq`, `slt` or `oge`."""
        return self.predicates[self.predicate_number(op)]

    def predicate_number(self, op: Operation) -> int:
        return cast(IntegerAttr, op.properties["predicate"]).value.data

    @property
    def predicates(self) -> list[str]:
        return _PREDICATES[str(self.operation)]

    def evaluator(self, op: Operation) -> Evaluator:
        return (INT_COMPARISONS if self.operation == "icmp" else FLOAT_COMPARISONS)[self.predicate(op)]


@dataclass(frozen=True, eq=False)
class Slot(Model):
    """Makes a cell. It is a variable if it holds one value and is only loaded and stored whole."""

    element: Callable[[Operation], Attribute | None]
    """The type of the one value in the cell, or None if it holds several."""
    zeroed: bool = False
    """The cell starts at zero, and not undefined."""
    sealed: bool = False
    """The op's verifier lets nothing but whole loads and stores use the cell."""

    def cell(self, op: Operation) -> SSAValue:
        return raw.nth(op.results, 0)


Stride: TypeAlias = tuple[SSAValue | int, Hashable]
"""An index and its stride. A stride that is not an `int` names one that is known only at run time."""


class Reach(NamedTuple):
    """The part of a buffer that an access touches. Any unit will do that all its accesses share."""

    steps: Sequence[Stride]
    size: int | None
    is_absolute: bool = False
    """The steps are from the start of the one memory, and the cell is among them."""


@dataclass(frozen=True, eq=False)
class Access(Model):
    """A load or a store, through the operand at index `address`."""

    address: int
    is_plain: _Test = field(default=_always, kw_only=True)
    """False for a volatile or atomic access."""
    is_typed: bool = field(default=False, kw_only=True)
    """The address's type says what is moved, so every access to a cell of one value is whole and plain."""
    undefined: bool = field(default=True, kw_only=True)

    def cell(self, op: Operation) -> SSAValue:
        return raw.nth(raw.operands(op), self.address)

    @abstractmethod
    def moved_type(self, op: Operation) -> Attribute: ...

    def reach(self, op: Operation) -> "Reach | None":
        """Where it is from its cell, or None if that is not known."""
        is_bare = len(raw.operands(op)) + len(op.results) == 2 and not op.properties and not op.attributes
        return Reach((), None) if is_bare else None


@dataclass(frozen=True, eq=False)
class Load(Access):
    """Reads memory."""

    reads: bool = field(default=True, kw_only=True)

    def moved_type(self, op: Operation) -> Attribute:
        return raw.type_of(raw.nth(op.results, 0))

    def is_removable(self, op: Operation, constant: ConstantOf) -> bool:
        return (self.is_typed or self.is_plain(op)) and Model.is_removable(self, op, constant)


@dataclass(frozen=True, eq=False)
class Store(Access):
    """Writes the operand at index `value` to memory."""

    value: int
    writes: bool = field(default=True, kw_only=True)

    def moved_type(self, op: Operation) -> Attribute:
        return raw.type_of(raw.nth(raw.operands(op), self.value))


class Declare(Model):
    """What a `Slot` is when its cell is a variable."""


class Read(Model):
    """What a `Load` is when it reads a variable."""


class Write(Fixture):
    """What a `Store` is when it sets a variable."""


_ON_VARIABLE = ((Slot, Declare()), (Load, Read()), (Store, Write()))


@cache
def on_variable(model: Model | None) -> Model | None:
    """What an op with this model is when its cell is a variable. None if it has no cell."""
    return next((role for kind, role in _ON_VARIABLE if isinstance(model, kind)), None)


class Call(Fixture):
    """Calls the function in the property `callee`. It may do anything but touch a variable."""

    def callee(self, op: Operation) -> str | None:
        """The function's name, or None for an indirect call."""
        symbol = op.properties.get("callee")
        return symbol.string_value() if isinstance(symbol, SymbolRefAttr) else None

    def variant(self, op: Operation) -> str | None:
        return self.callee(op)

    def arguments(self, op: Operation) -> Sequence[SSAValue]:
        return raw.operands(op)

    def set_arguments(self, op: Operation, arguments: Sequence[SSAValue]) -> None:
        """Those of a direct call, which are its first operands."""
        others = tuple(raw.operands(op))[len(self.arguments(op)) :]
        raw.set_operands(op, [*arguments, *others])
        if "operandSegmentSizes" in op.properties:
            set_segment_sizes(op, [len(arguments), *segment_sizes(op)[1:]])


class Closure(Plain):
    """Gives the function in the property `callee` its first arguments, for an `Apply` to give it the rest."""

    def callee(self, op: Operation) -> str:
        return cast(SymbolRefAttr, op.properties["callee"]).string_value()

    def variant(self, op: Operation) -> str | None:
        return self.callee(op)


class Apply(Plain):
    """Applies its first operand, which a `Closure` has made, to the others."""

    @abstractmethod
    def direct(self, op: Operation, closure: Operation, callee: Operation) -> Sequence[Operation]:
        """Ops that do the same for a known closure of `callee`. The last gives the results."""


class Edge(NamedTuple):
    """One way out of a block. Two edges to one block are two edges."""

    op: Operation
    target: Block | Operation
    """A block, or a `Structured` op for the point just after it."""
    arguments: Sequence[SSAValue] | None
    """What it passes to `parameters`. None if `op` has no model."""
    selector: SSAValue | None = None
    """The value that chooses among the edges of `op`."""
    value: int | None = None
    """What `selector` is on this edge. None on a switch's default."""
    others: Collection[int | None] = ()
    """On a switch's default, the values that take other edges."""

    @property
    def parameters(self) -> Sequence[SSAValue]:
        """The arguments of the target block, less a loop's counter, or the results of the target op."""
        values = raw.arguments(self.target) if isinstance(self.target, Block) else tuple(self.target.results)
        return values if self.arguments is None else values[len(values) - len(self.arguments) :]

    def is_taken(self, selector: Const) -> bool:
        """Whether this value of the selector takes this edge."""
        return selector not in self.others if self.value is None else selector == self.value


class HasEdges(Fixture):
    """An op that passes control on along edges."""

    @abstractmethod
    def inputs(self, op: Operation) -> Sequence[SSAValue]:
        """The operands that no edge carries."""

    @abstractmethod
    def edges(self, op: Operation) -> list[Edge]: ...


class Terminator(HasEdges):
    """An O/C op. Its last operands are its edges' arguments, edge by edge."""

    def edge_sizes(self, op: Operation) -> Sequence[int]:
        """How many arguments each edge has."""
        return ()

    def resize_edges(self, op: Operation, sizes: Sequence[int]) -> None:
        """Record new `edge_sizes` in the op's properties. Its operands are already in place."""

    def inputs(self, op: Operation) -> Sequence[SSAValue]:
        operands = tuple(raw.operands(op))
        return operands[: len(operands) - sum(self.edge_sizes(op))]

    def edge_arguments(self, op: Operation) -> list[Sequence[SSAValue]]:
        operands, sizes = tuple(raw.operands(op)), self.edge_sizes(op)
        end = len(operands) - sum(sizes)
        return [operands[end : (end := end + size)] for size in sizes]

    @property
    def takes_arguments(self) -> bool:
        """Whether its edges can be given more arguments."""
        return isinstance(self, Jump) or type(self).resize_edges is not Terminator.resize_edges

    def set_edge_arguments(self, op: Operation, arguments: Sequence[Sequence[SSAValue]]) -> None:
        raw.set_operands(op, [*self.inputs(op), *(value for values in arguments for value in values)])
        self.resize_edges(op, [len(values) for values in arguments])

    def edges(self, op: Operation) -> list[Edge]:
        return [Edge(op, *pair) for pair in zip(raw.successors(op), self.edge_arguments(op))]


class Return(Terminator):
    """Leaves the function with its operands."""


class Jump(Terminator):
    """Goes to its one successor with all its operands."""

    def edge_sizes(self, op: Operation) -> Sequence[int]:
        return (len(raw.operands(op)),)

    def inputs(self, op: Operation) -> Sequence[SSAValue]:
        return ()

    def edge_arguments(self, op: Operation) -> list[Sequence[SSAValue]]:
        return [tuple(raw.operands(op))]


class Branch(Terminator):
    """Chooses an edge by its first operand."""

    @abstractmethod
    def cases(self, op: Operation) -> Sequence[int | None]:
        """For each edge, the value that takes it, or None for the default."""

    def selector(self, op: Operation) -> SSAValue:
        return raw.nth(raw.operands(op), 0)

    def edges(self, op: Operation) -> list[Edge]:
        selector, cases = self.selector(op), self.cases(op)
        return [
            Edge(op, target, arguments, selector, value, cases if value is None else ())
            for target, arguments, value in zip(raw.successors(op), self.edge_arguments(op), cases)
        ]

    def taken(self, op: Operation, selector: Const) -> int:
        """The index of the edge that this value of the selector takes."""
        cases = self.cases(op)
        return cases.index(selector if selector in cases else None)  # pyright: ignore[reportArgumentType]


class Conditional(Branch):
    """A branch on an i1 to two successors, with the property `operandSegmentSizes`."""

    def cases(self, op: Operation) -> Sequence[int | None]:
        return (1, 0)

    def edge_sizes(self, op: Operation) -> Sequence[int]:
        return (0, 0) if len(raw.operands(op)) == 1 else segment_sizes(op)[1:]

    def resize_edges(self, op: Operation, sizes: Sequence[int]) -> None:
        set_segment_sizes(op, [1, *sizes])


class Invoke(Call, Terminator):
    """A call that then goes to its one successor, with the property `operandSegmentSizes`."""

    def arguments(self, op: Operation) -> Sequence[SSAValue]:
        return self.inputs(op)

    def edge_sizes(self, op: Operation) -> Sequence[int]:
        return segment_sizes(op)[1:]

    def resize_edges(self, op: Operation, sizes: Sequence[int]) -> None:
        set_segment_sizes(op, [segment_sizes(op)[0], *sizes])


class Signature(NamedTuple):
    inputs: Sequence[Attribute]
    outputs: Sequence[Attribute]
    is_variadic: bool = False


@dataclass(frozen=True, eq=False)
class Function(Fixture):
    """A function, with the properties `sym_name` and `function_type`. `build` makes ops for its body."""

    build: OpBuilder

    def name(self, op: Operation) -> str:
        return cast(StringAttr, op.properties["sym_name"]).data

    def body(self, op: Operation) -> Region:
        """The body, which has no blocks in a declaration."""
        return op.regions[0]

    def entry(self, op: Operation) -> Block:
        if (block := self.body(op).first_block) is None:
            raise ValueError(f"@{self.name(op)} is only declared, and has no body")
        return block

    def signature(self, op: Operation) -> Signature:
        function_type = cast(FunctionType, op.properties["function_type"])
        return Signature(function_type.inputs.data, function_type.outputs.data)

    def set_inputs(self, op: Operation, inputs: Sequence[Attribute]) -> None:
        op.properties["function_type"] = FunctionType.from_lists(inputs, self.signature(op).outputs)

    def is_private(self, op: Operation) -> bool:
        """Whether only its own module can name it."""
        is_wrapped_for_c = "llvm.emit_c_interface" in op.attributes
        return op.get_attr_or_prop("sym_visibility") == StringAttr("private") and not is_wrapped_for_c

    def is_plain(self, op: Operation) -> bool:
        """Whether a call does just what its body does, with the arguments in place of the parameters."""
        return True

    def fits_in(self, op: Operation, caller: Operation) -> bool:
        """Whether its ops mean the same in the body of `caller`."""
        return type(op) is type(caller)

    def source_name(self, op: Operation) -> str:
        """For messages. Its copies for other types have the same."""
        return f"@{self.name(op)}"

    def delaying_mark(self, op: Operation, activation: str | None) -> str:
        """How its source says to inline it only when `activation` is active, or with None never."""
        return "hoopl.noinline" if activation is None else f'hoopl.noinline = "{activation}"'

    def is_reentered(self, op: Operation) -> bool:
        """Whether control may come back into it by a way that its graph does not show, as after `longjmp`."""
        return False

    def declared(self, op: Operation) -> Model | None:
        """For a declaration that promises so, the effects of a call. It is then sure to return."""
        return None

    def nonnull_parameters(self, op: Operation) -> Collection[int]:
        """The indices of those that are declared never to be null."""
        return ()


class Module(Fixture):
    """Holds functions."""


class Equation(Fixture):
    """A rewrite rule. Its body is a pattern, which never runs and may name functions that are not here."""
