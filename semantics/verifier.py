"""A verifier that takes linear time.

It runs each op's own checks, and adds what xDSL's omits: dominance, edge arguments, and the types
of calls and returns. xDSL's own is quadratic in blocks and in calls.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from inspect import getclosurevars
from typing import Any

from xdsl.dialects.builtin import ModuleOp, StringAttr, SymbolRefAttr, UnregisteredOp
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.irdl import IRDLOperation, traits_def
from xdsl.traits import IsolatedFromAbove, IsTerminator, NoTerminator, SymbolTable, SymbolUserOpInterface

from . import raw
from .collection import collection_paused
from .dominance import Dominators
from .errors import CompileError
from .forms import Forms, has_own_dialect
from .models import (
    Access,
    Branch,
    Call,
    Closure,
    Compare,
    Compute,
    Equation,
    Function,
    Jump,
    Literal,
    Plain,
    Return,
    Slot,
    Terminator,
)
from .phases import check_phase
from .registry import MODELS
from .structured import Counted, Structured, Yield, senders

_CALLEES = {"func.call": "func.func", "llvm.call": "llvm.func"}


@collection_paused()
def verify(op: Operation) -> None:
    """Raise a `CompileError` at the first fault in `op` or under it."""
    _Verifier().check_op(op)
    check_phase(op)


class _Scope:
    """A region that is being checked, and the block of it that we are in."""

    def __init__(self, blocks: list[Block], is_ordered: bool):
        self.numbers = {id(block): number for number, block in enumerate(blocks)}
        self.is_ordered = is_ordered
        self.current = 0
        self.dominators: Dominators | None = None


class _Verifier:
    def __init__(self) -> None:
        self.scopes: dict[int, _Scope] = {}
        """The enclosing regions, up to the nearest op that is isolated from above."""
        self.passed: set[int] = set()
        """The values whose definition we have passed, in the blocks that dominate the op that we are at."""
        self.symbols: dict[str, Operation] = {}
        self.owner_class: type[Operation] | None = None
        self.is_in_rule = False
        self.forms = Forms()
        self.known_good: defaultdict[type[Operation] | None, set[int]] = defaultdict(set)
        """For each class of owner, the forms that have passed there, and whose checks see nothing else."""
        self.edge_types: dict[int, Sequence[Sequence[Attribute]]] = {}
        """For such forms of branches, what each edge passes."""

    def check_op(self, op: Operation) -> None:
        try:
            _own_checks(type(op))(op)
        except Exception as error:  # Some of xDSL's checks raise a bare Exception, or assert.
            raise CompileError(f"'{op.name}' does not verify: {str(error) or 'bad operands'}", op) from error
        model = MODELS[type(op)]
        if isinstance(model, Terminator):
            _check_terminator(op, model)
        elif isinstance(model, Compare):
            _check_comparison(op, model)
        elif isinstance(model, Function) and (entry := model.body(op).first_block) is not None:
            _match(op, "the entry block takes", entry.arg_types, "its type says", model.signature(op).inputs)
        if self.is_in_rule:
            pass
        elif isinstance(model, Call):
            self.check_call(op, model)
        elif isinstance(model, Closure):
            _check_closure(op, model, self.symbols.get(model.callee(op)))
        elif isinstance(model, Plain):
            self.check_symbols(op)
        if op.regions:
            self.check_regions(op)
            if isinstance(model, Structured):
                _check_structure(op, model)

    def check_symbols(self, op: Operation) -> None:
        for symbol in op.properties.values():
            if isinstance(symbol, SymbolRefAttr) and (name := symbol.root_reference.data) not in self.symbols:
                raise CompileError(f"'{op.name}' names @{name}, which is not in this module", op)

    def check_regions(self, op: Operation) -> None:
        outer = self.scopes, self.passed, self.symbols, self.owner_class, self.is_in_rule
        self.is_in_rule = self.is_in_rule or isinstance(MODELS[type(op)], Equation)
        self.owner_class = type(op)
        is_function = isinstance(MODELS[type(op)], Function | Equation)
        if is_function or op.has_trait(IsolatedFromAbove, value_if_unregistered=False):
            self.scopes, self.passed = {}, set()
        if op.has_trait(SymbolTable, value_if_unregistered=False):
            named = ((child.get_attr_or_prop("sym_name"), child) for child in op.regions[0].ops)
            self.symbols = {name.data: child for name, child in named if isinstance(name, StringAttr)}
        # xDSL does not say which regions are graphs, whose ops may come in any order.
        in_function = is_function or any(scope.is_ordered for scope in self.scopes.values())
        is_ordered = in_function and not op.has_trait(NoTerminator) and not isinstance(op, UnregisteredOp)
        for region in op.regions:
            self.check_region(op, region, is_ordered)
        self.scopes, self.passed, self.symbols, self.owner_class, self.is_in_rule = outer

    def check_region(self, owner: Operation, region: Region, is_ordered: bool) -> None:
        blocks = raw.blocks_in(region)
        scope = self.scopes[id(region)] = _Scope(blocks, is_ordered or len(blocks) > 1)
        needs_terminator = len(blocks) > 1 or not owner.has_trait(NoTerminator)
        successors = [_successors(owner, block, scope, needs_terminator) for block in blocks]
        if len(blocks) > 1:
            scope.dominators = Dominators(successors)
        passed, defined = self.passed, list[int]()
        marks: list[tuple[int, int]] = []
        """The blocks that dominate the present one, each with how much was defined before it."""
        tree = scope.dominators
        for scope.current in range(len(blocks)) if tree is None else tree.preorder:
            while marks and tree is not None and marks[-1][0] != tree.parent[scope.current]:
                _, count = marks.pop()
                passed.difference_update(defined[count:])
                del defined[count:]
            marks.append((scope.current, len(defined)))
            self.check_block(blocks[scope.current], defined)
        passed.difference_update(defined)
        del self.scopes[id(region)]

    def check_block(self, block: Block, defined: list[int]) -> None:
        passed, form_of, known_good = self.passed, self.forms.of, self.known_good[self.owner_class]
        for argument in raw.arguments(block):
            passed.add(key := id(argument))
            defined.append(key)
        ops = raw.ops_in(block)
        for op in ops:
            for value in raw.operands(op):
                if id(value) not in passed:
                    self.check_use(op, value)
            form = 2 * form_of(op) + (op is ops[-1])
            if form not in known_good or op.regions:
                self.check_new_form(op, form)
            elif form in self.edge_types:
                for target, types in zip(raw.successors(op), self.edge_types[form]):
                    if [*map(raw.type_of, raw.arguments(target))] != types:
                        self.check_op(op)
            for result in op.results:
                passed.add(key := id(result))
                defined.append(key)

    def check_new_form(self, op: Operation, form: int) -> None:
        if raw.successors(op) and op.next_op is not None:
            raise CompileError(f"'{op.name}' has successors, so it must come last in its block", op)
        self.check_op(op)
        if _is_context_free(type(op)) and not op.regions:
            self.known_good[self.owner_class].add(form)
            if raw.successors(op):
                self.edge_types[form] = [[*target.arg_types] for target in raw.successors(op)]

    def check_use(self, op: Operation, value: SSAValue) -> None:
        """Check a use of a value that is not defined earlier in an enclosing block."""
        owner = value.owner
        block = owner if isinstance(owner, Block) else owner.parent
        is_defined = block is not None and any(value is v for v in _definitions(value))
        scope = self.scopes.get(id(block.parent)) if block is not None and is_defined else None
        if scope is None:
            cause = "is not in scope" if is_defined else "has been erased"
            raise CompileError(f"'{op.name}' uses {_name(value)}, whose definition {cause}", op)
        dominators, home = scope.dominators, scope.numbers[id(block)]
        if not scope.is_ordered or (dominators is not None and not dominators.reaches(scope.current)):
            return
        if home == scope.current or dominators is None or not dominators.dominates(home, scope.current):
            raise CompileError(f"'{op.name}' uses {_name(value)}, whose definition does not dominate it", op)

    def check_call(self, op: Operation, model: Call) -> None:
        name = model.callee(op)
        if name is None:
            return
        symbol = op.properties.get("callee")
        callee = self.symbols.get(name)
        if isinstance(symbol, SymbolRefAttr) and symbol.nested_references:
            callee = SymbolTable.lookup_symbol(op, symbol)
        check_call(op, model, callee)


def check_call(op: Operation, model: Call, callee: Operation | None) -> None:
    """Check a direct call against the op that has its callee's name."""
    name = model.callee(op)
    callee, function = _function(op, f"calls @{name}", callee)
    if (wanted := _CALLEES.get(op.name, callee.name)) != callee.name:
        raise CompileError(f"'{op.name}' calls @{name}, which is a '{callee.name}' and not a '{wanted}'", op)
    inputs, outputs, is_variadic = function.signature(callee)
    given = [value.type for value in model.arguments(op)]
    _match(op, "it passes", given[: len(inputs)] if is_variadic else given, f"@{name} takes", inputs)
    _match(op, "it expects", op.result_types, f"@{name} returns", outputs)


def _check_closure(op: Operation, model: Closure, callee: Operation | None) -> None:
    name = model.callee(op)
    callee, function = _function(op, f"names @{name}", callee)
    first = function.signature(callee).inputs[:-1][: len(op.operands)]
    _match(op, "it passes", op.operand_types, f"@{name} takes first", first)


def _function(op: Operation, mention: str, symbol: Operation | None) -> tuple[Operation, Function]:
    if symbol is None or not isinstance(model := MODELS[type(symbol)], Function):
        raise CompileError(f"'{op.name}' {mention}, which is not a function in this module", op)
    return symbol, model


def _definitions(value: SSAValue) -> Sequence[SSAValue]:
    """The value that its owner has in its place: itself, unless it has been erased."""
    owner, index = value.owner, getattr(value, "index", None)
    values = owner.args if isinstance(owner, Block) else tuple(owner.results)
    return () if index is None else values[index : index + 1]


def _successors(owner: Operation, block: Block, scope: _Scope, needs_terminator: bool) -> list[int]:
    last = raw.last_op(block)
    if last is None:
        if needs_terminator:
            raise CompileError(f"'{owner.name}' has an empty block, which needs a terminator", owner)
        return []
    if needs_terminator and not _may_terminate(type(last)):
        raise CompileError(
            f"'{last.name}' is O/O, so it cannot end a block: a terminator must follow it", last
        )
    numbers = [scope.numbers.get(id(target), -1) for target in raw.successors(last)]
    if -1 in numbers:
        raise CompileError(f"'{last.name}' branches to a block outside its region", last)
    if 0 in numbers:
        raise CompileError(f"'{last.name}' branches to the entry block", last)
    return numbers


def _check_terminator(op: Operation, model: Terminator) -> None:
    if len(model.edge_sizes(op)) != len(raw.successors(op)):
        raise CompileError(f"'{op.name}' needs a list of arguments for each successor", op)
    for target, arguments in zip(raw.successors(op), model.edge_arguments(op)):
        if arguments or target.args:
            given = [value.type for value in arguments]
            _match(
                op, "an edge passes", given, f"^{target.name_hint or 'its target'} takes", target.arg_types
            )
    if isinstance(model, Return) and (parent := op.parent_op()) is not None:
        function = MODELS[type(parent)]
        if isinstance(function, Function):
            _match(
                op,
                "it returns",
                op.operand_types,
                "the function's type says",
                function.signature(parent).outputs,
            )


def _check_structure(op: Operation, model: Structured) -> None:
    if (refusal := model.refusal(op)) is not None:
        raise CompileError(f"'{op.name}': {refusal}", op)
    for region in op.regions:
        if (entry := region.first_block) is None or entry.last_op is None:
            continue
        if model.has_single_blocks and entry.next_block is not None:
            raise CompileError(f"'{op.name}' has a region with several blocks", op)
        if model.has_single_blocks and not isinstance(MODELS[type(entry.last_op)], Yield):
            raise CompileError(f"'{entry.last_op.name}' cannot end a region of '{op.name}'", entry.last_op)
    for sender, sender_model in senders(op):
        for edge in sender_model.edges(sender):
            block = edge.target if isinstance(edge.target, Block) else None
            if block is not None and block is sender.parent and not isinstance(model, Counted):
                raise CompileError(f"'{sender.name}' cannot end this region of '{op.name}'", sender)
            given = [value.type for value in edge.arguments or ()]
            wanted = op.result_types if block is None else [value.type for value in model.parameters(block)]
            _match(sender, "it passes", given, f"'{op.name}' needs", wanted)


def _check_comparison(op: Operation, model: Compare) -> None:
    left, right = map(raw.type_of, raw.operands(op))
    if left is not right and left != right:
        raise CompileError(f"'{op.name}' compares {left} with {right}", op)
    if not 0 <= model.predicate_number(op) < len(model.predicates):
        raise CompileError(f"'{op.name}' has an unknown predicate", op)


def _match(
    op: Operation, this: str, given: Sequence[Attribute], that: str, wanted: Sequence[Attribute]
) -> None:
    if tuple(given) != tuple(wanted):
        listed = [", ".join(map(str, types)) for types in (given, wanted)]
        raise CompileError(f"'{op.name}': {this} ({listed[0]}), but {that} ({listed[1]})", op)


def _name(value: SSAValue) -> str:
    return f"%{value.name_hint}" if value.name_hint else "a value"


@cache
def _is_context_free(op_class: type[Operation]) -> bool:
    """Whether we know that its checks look at nothing beyond its form."""
    model = MODELS[op_class]
    is_simple = isinstance(model, Literal | Compute | Access | Jump | Branch) or (
        isinstance(model, Slot) and not model.sealed
    )
    return is_simple and has_own_dialect(op_class)


@cache
def _may_terminate(op_class: type[Operation]) -> bool:
    return op_class.has_trait(IsTerminator)


@cache
def _own_checks(op_class: type[Operation]) -> Callable[[Any], None]:
    """The checks that an op class defines, less the traits that we check faster ourselves."""
    if op_class.verify is not Operation.verify:
        return lambda op: op.verify(verify_nested_ops=False)
    if not issubclass(op_class, IRDLOperation) or not (has_own_dialect(op_class) or op_class is ModuleOp):
        return op_class.verify_
    # One searches the whole module for a callee, and the other walks the body for uses from outside.
    ours = SymbolUserOpInterface if op_class.name in _CALLEES else IsolatedFromAbove
    definition = op_class.get_irdl_definition()
    traits = [trait for trait in definition.traits if not isinstance(trait, ours)]
    if not op_class.has_trait(ours):
        return op_class.verify_
    declared = replace(definition, traits=traits_def(*traits)).verify
    written = getclosurevars(op_class.verify_).nonlocals["custom_verify"]
    return lambda op: declared(op) or written(op)
