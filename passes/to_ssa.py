"""Turns variables into SSA values.

A variable gets an argument at the iterated dominance frontier of its writes, where it is live. That is
Cytron's method, done for all variables at once on sets of bits. A `Structured` op gets results and carried
values in the same way, and keeps its structure.
"""

from collections.abc import Iterable, Sequence
from typing import Any, cast

from xdsl.ir import Attribute, Block, Operation, OpResult, SSAValue

from .. import semantics as sem
from ..dataflow import Editor, analyze
from ..dataflow.blocks import first_op, set_ways, ways
from ..dataflow.flow_graph import FlowGraph
from ..semantics import raw
from ..semantics.dominance import Dominators
from ..semantics.models import MODELS
from ..semantics.structured import senders
from ..semantics.variables import cell_type, is_variable
from .liveness import Live, LiveVariables
from .surroundings import Surroundings, function_pass


def to_ssa(function: Operation, surroundings: Surroundings) -> bool:
    editor = Editor(function)
    while True:
        slots = [op for op in raw.ops_under(function) if isinstance(MODELS[type(op)], sem.Slot)]
        cells = [cell for op in slots if is_variable(cell := raw.nth(op.results, 0))]
        # A cell whose address was only kept in variables may now be a variable itself.
        if not (cells and promote(function, cells, editor) and len(cells) < len(slots)):
            return editor.count > 0


def promote(function: Operation, variables: Iterable[SSAValue], editor: Editor | None = None) -> bool:
    """Remove these variables, and say whether any went. Without an editor it spends no fuel."""
    placement = _Placement(function, variables)
    chosen = [v for v in placement.candidates() if editor is None or editor.may("promote a variable", v)]
    if chosen:
        _Renaming(placement, chosen).run()
    return bool(chosen)


class _Placement:
    """Which variables need an argument where."""

    def __init__(self, function: Operation, variables: Iterable[SSAValue]):
        self.function, self.graph = function, FlowGraph(function)
        self.tree = Dominators(self.graph.successors)
        wanted = set(map(id, variables))
        self.declared: list[SSAValue] = []
        """Those that control runs through, in program order."""
        self.accesses: list[list[tuple[Operation, Any, SSAValue]]] = []
        for segment in self.graph.segments:
            self.accesses.append(accesses := [])
            for op in segment.ops:
                model = MODELS[type(op)]
                if isinstance(model, _ON_CELLS) and id(cell := model.cell(op)) in wanted:
                    accesses.append((op, model, cell))
                    if isinstance(model, sem.Slot):
                        self.declared.append(cell)
        self.arguments: dict[int, Live] = {}
        if len(self.graph.starts) > 1:
            self._place()

    def _place(self) -> None:
        graph, facts = self.graph, analyze(LiveVariables(), self.function)
        live = [cast(Live, facts.at(start)) for start in graph.starts]
        nothing = live[0].difference(live[0])
        written = [
            nothing.union(v for _, model, v in found if not isinstance(model, sem.Load))
            for found in self.accesses
        ]
        frontiers = self._frontiers()
        pending = [node for node in reversed(range(len(written))) if frontiers[node]]
        is_pending = set(pending)
        while pending:
            is_pending.remove(node := pending.pop())
            for target in frontiers[node]:
                old = self.arguments.get(target, nothing)
                if (new := old.union(written[node].intersection(live[target]))) is not old:
                    self.arguments[target], before = new, written[target]
                    written[target] = before.union(new)
                    if written[target] is not before and target not in is_pending:
                        pending.append(target)
                        is_pending.add(target)

    def _frontiers(self) -> list[list[int]]:
        """A value does not outlive its region, so the targets of a `Yield` are in its frontier as well."""
        graph, parent = self.graph, self.tree.parent
        frontiers: list[list[int]] = [[] for _ in graph.starts]
        holders = {id(segment.last): node for node, segment in enumerate(graph.segments)}
        for target, predecessors in enumerate(graph.predecessors):
            sources = [*filter(self.tree.reaches, predecessors)]
            last = graph.segments[sources[0]].last if sources else None
            is_yielded = isinstance(MODELS[type(last)], sem.Yield) if last is not None else False
            top = holders[id(cast(Operation, last).parent_op())] if is_yielded else parent[target]
            for node in sources:
                while node is not None and node != top and frontiers[node][-1:] != [target]:
                    frontiers[node].append(target)
                    node = parent[node]
        return frontiers

    def candidates(self) -> list[SSAValue]:
        """A terminator with no model cannot be given arguments."""
        stuck: set[int] = set()
        for segment, targets in zip(self.graph.segments, self.graph.successors):
            if targets and MODELS[type(cast(Operation, segment.last))] is None:
                stuck.update(id(v) for target in targets for v in self.arguments.get(target, ()))
        return [variable for variable in self.declared if id(variable) not in stuck]


_ON_CELLS = (sem.Slot, sem.Access)


class _Renaming:
    def __init__(self, placement: _Placement, variables: Sequence[SSAValue]):
        self.graph, self.tree, self.accesses = placement.graph, placement.tree, placement.accesses
        self.build = cast(sem.Function, sem.model_of(placement.function)).build
        self.types = {id(variable): cast(Attribute, cell_type(variable)) for variable in variables}
        self.held: dict[int, SSAValue | None] = dict.fromkeys(self.types)
        """The value of each variable at this point. None if it has not been written."""
        self.arguments: dict[int, list[SSAValue]] = {}
        """By the id of the start of a node, the variables that its new arguments stand for."""
        for node, wanted in placement.arguments.items():
            if chosen := [variable for variable in wanted if id(variable) in self.types]:
                self.arguments[id(self.graph.starts[node])] = chosen
        self.initial: dict[tuple[Attribute, sem.Const | None], Operation] = {}
        self.replaced: dict[int, SSAValue] = {}
        self.reads: list[SSAValue] = []
        self.passed: list[tuple[Operation, dict[int, list[SSAValue]]]] = []

    def run(self) -> None:
        self.couple()
        parameters = {
            id(start): raw.add_values(start, [self.types[id(v)] for v in self.arguments[id(start)]])
            for start in self.graph.starts
            if id(start) in self.arguments
        }
        children: list[list[int]] = [[] for _ in self.graph.starts]
        stack: list[Any] = []
        for node, parent in reversed([*enumerate(self.tree.parent)]):
            (stack if parent is None else children[parent]).append(node)
        while stack:
            if type(node := stack.pop()) is dict:
                self.held.update(node)
            else:
                stack.append(self.visit(node, parameters.get(id(self.graph.starts[node]), ())))
                stack += children[node]
        self.edit()

    def couple(self) -> None:
        """All the edges of a `Structured` op or of a `Yield` pass the same values."""
        for op in (start for start in self.graph.starts if isinstance(start, Operation)):
            for sender, model in senders(op):
                targets = [id(edge.target) for edge in model.edges(sender)]
                if sender is not op and (
                    found := [v for key in targets for v in self.arguments.get(key, ())]
                ):
                    self.arguments.update((key, list(dict.fromkeys(found))) for key in targets)

    def visit(self, node: int, parameters: Sequence[SSAValue]) -> dict[int, SSAValue | None]:
        """Gives what the variables that it sets held before."""
        held, before = self.held, dict[int, SSAValue | None]()
        start, _, last, _ = self.graph.segments[node]
        for variable, parameter in zip(self.arguments.get(id(start), ()), parameters):
            before[id(variable)], held[id(variable)] = held[id(variable)], parameter
            raw.copy_name(variable, parameter)
        for op, model, variable in self.accesses[node]:
            if (key := id(variable)) not in held:
                continue
            if isinstance(model, sem.Load):
                self.reads.append(result := raw.nth(op.results, 0))
                self.replaced[id(result)] = self.value_of(variable)
            else:
                before.setdefault(key, held[key])
                held[key] = None if isinstance(model, sem.Slot) else raw.nth(raw.operands(op), model.value)
        targets = (id(self.graph.starts[target]) for target in self.graph.successors[node])
        if passed := {
            key: [*map(self.value_of, self.arguments[key])] for key in targets if key in self.arguments
        }:
            self.passed.append((cast(Operation, last), passed))
        return before

    def value_of(self, variable: SSAValue) -> SSAValue:
        if (value := self.held[id(variable)]) is not None:
            return self.replaced.get(id(value), value)
        of, initial = self.types[id(variable)], sem.initial_value(cast(OpResult, variable).op)
        if (of, initial) not in self.initial:
            made = self.build.undefined(of) if initial is None else self.build.constant(initial, of)
            self.initial[of, initial] = made
        return self.initial[of, initial].results[0]

    def edit(self) -> None:
        for op, passed in self.passed:
            self.pass_on(op, passed)
        anchor = first_op(cast(Block, self.graph.starts[0]))
        for op in self.initial.values():
            raw.insert_before(anchor, op)
        for accesses in self.accesses:
            for op, _, variable in accesses:
                if id(variable) in self.types:
                    raw.erase(op)
        for key, value in self.replaced.items():
            if id(value) in self.replaced:  # Only where nothing reaches, since there a use may come first.
                self.replaced[key] = made = self.build.undefined(value.type).results[0]
                raw.insert_before(first_op(cast(Block, self.graph.starts[0])), made.op)
        raw.replace_uses(self.reads, self.replaced)

    def pass_on(self, op: Operation, passed: dict[int, list[SSAValue]]) -> None:
        model = MODELS[type(op)]
        if not isinstance(model, sem.Structured | sem.Yield):
            set_ways(op, [(to, [*values, *passed.get(id(to), ())]) for to, values in ways(op)], self.build)
            return
        if isinstance(model, sem.Structured) and model.runs_once:  # The edge is that of a missing region.
            model.complete(op)
            op, _ = senders(op)[-1]
        raw.set_operands(op, [*raw.operands(op), *next(iter(passed.values()))])


ToSSA = function_pass("hoopl-to-ssa", to_ssa)
