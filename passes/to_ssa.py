"""Turns variables into SSA values.

A variable may need an argument at the iterated dominance frontier of its writes. That is Cytron's method,
done for all variables at once on sets of bits. Only the arguments that a read leads back to are made, so no
liveness is needed. A `Structured` op gets results and carried values in the same way, and keeps its
structure.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress
from typing import Any, TypeAlias, cast

from xdsl.ir import Attribute, Block, Operation, OpResult, SSAValue

from .. import semantics as sem
from ..dataflow import Editor
from ..dataflow.blocks import first_op, set_ways, ways
from ..dataflow.flow_graph import FlowGraph
from ..semantics import raw
from ..semantics.dominance import Dominators
from ..semantics.registry import MODELS
from ..semantics.structured import senders
from ..semantics.variables import cell_type, is_variable
from .surroundings import Surroundings, function_pass

_NO_REGIONS = (sem.Literal, sem.Compute, sem.Slot, sem.Access, sem.Call, sem.Terminator, sem.Label)
_DECLARES, _READS = -2, -1
_Access: TypeAlias = tuple[Operation, int, int]
"""An op, the number of its variable, and `_DECLARES`, `_READS` or the index of the operand that it stores."""
_Source: TypeAlias = SSAValue | int | None
"""What a variable holds: a value, its argument at the node of that number, or nothing yet."""


def to_ssa(function: Operation, surroundings: Surroundings) -> bool:
    editor = Editor(function)
    while True:
        graph = FlowGraph(function)
        ops = [*chain.from_iterable(segment.ops for segment in graph.segments)]
        kinds = [*map(type, ops)]
        models = {kind: MODELS[kind] for kind in {*kinds}}
        slots = {kind for kind, model in models.items() if isinstance(model, sem.Slot)}
        cells = [raw.nth(op.results, 0) for op in compress(ops, map(slots.__contains__, kinds))]
        is_flat = all(isinstance(model, _NO_REGIONS) for model in models.values())
        variables = [cell for cell in cells if is_variable(cell, check_regions=not is_flat)]
        # A cell whose address was only kept in variables may now be a variable itself.
        if not (variables and _promote(graph, variables, editor) and len(variables) < len(cells)):
            return editor.count > 0


def promote(function: Operation, variables: Iterable[SSAValue]) -> None:
    """Remove these variables. It spends no fuel."""
    if variables := [*variables]:
        _promote(FlowGraph(function), variables, None)


def _promote(graph: FlowGraph, variables: Sequence[SSAValue], editor: Editor | None) -> bool:
    flow = _ValueFlow(graph, variables)
    stuck = flow.stuck()
    chosen = {
        number
        for number in flow.declared
        if number not in stuck and (editor is None or editor.may("promote a variable", variables[number]))
    }
    if chosen:
        _Edit(flow, chosen).run()
    return bool(chosen)


def _members(bits: int) -> Iterator[int]:
    while bits:
        yield (number := bits.bit_length() - 1)
        bits ^= 1 << number


class _ValueFlow:
    """Where each read gets its value. It changes nothing."""

    def __init__(self, graph: FlowGraph, variables: Sequence[SSAValue]):
        self.graph, self.tree, self.variables = graph, Dominators(graph.successors), variables
        self.declared: list[int] = []
        """The variables that control runs through, in program order."""
        self.accesses: list[list[_Access]] = []
        self.coupled = self._coupled()
        self.reads: list[tuple[SSAValue, int, _Source]] = []
        """Each after those that dominate it."""
        self.times = [0] * len(graph.starts)
        self.history = [([0], list[_Source]([None])) for _ in variables]
        """For each variable, when it changes on the walk of the dominator tree, and to what."""
        self._walk(self._possible_arguments(self._find_accesses()))
        self.arguments: dict[int, dict[int, list[_Source]]] = {}
        """For each node and each variable that needs an argument there, what each predecessor passes."""
        self._follow_reads()

    def _find_accesses(self) -> list[int]:
        """Gives the variables that each node sets."""
        numbers, written = {id(each): number for number, each in enumerate(self.variables)}, list[int]()
        roles = _Roles()
        for segment in self.graph.segments:
            accesses, bits = list[_Access](), 0
            for op in segment.ops:
                if (role := roles[type(op)]) is not None:
                    address, kind = role
                    cell = raw.nth(op.results if kind == _DECLARES else raw.operands(op), address)
                    if (number := numbers.get(id(cell))) is not None:
                        accesses.append((op, number, kind))
                        if kind != _READS:
                            bits |= 1 << number
                            if kind == _DECLARES:
                                self.declared.append(number)
            self.accesses.append(accesses)
            written.append(bits)
        return written

    def _coupled(self) -> dict[int, list[int]]:
        """All the edges of a `Yield` pass the same values, so their targets have the same arguments."""
        coupled, numbers = dict[int, list[int]](), self.graph.numbers
        for op in (start for start in self.graph.starts if type(start) is not Block):
            for sender, model in senders(cast(Operation, op))[1:]:
                if len(targets := [numbers[id(edge.target)] for edge in model.edges(sender)]) > 1:
                    coupled.update(dict.fromkeys(targets, targets))
        return coupled

    def _possible_arguments(self, written: list[int]) -> list[int]:
        frontiers, possible = self._frontiers(), [0] * len(written)
        pending = [node for node in reversed(range(len(written))) if frontiers[node] and written[node]]
        is_pending = set(pending)
        while pending:
            is_pending.remove(node := pending.pop())
            bits = written[node]
            for first in frontiers[node]:
                for target in self.coupled.get(first, (first,)):
                    possible[target] |= bits
                    if bits & ~written[target]:
                        written[target] |= bits
                        if target not in is_pending:
                            pending.append(target)
                            is_pending.add(target)
        return possible

    def _frontiers(self) -> list[list[int]]:
        """A value does not outlive its region, so the targets of a `Yield` are in its frontier as well."""
        graph, parent = self.graph, self.tree.parent
        frontiers: list[list[int]] = [[] for _ in graph.starts]
        holders = {
            id(last): node for node, (_, _, last, _) in enumerate(graph.segments) if last and last.regions
        }
        for target, predecessors in enumerate(graph.predecessors):
            if len(predecessors) < 2 and not holders:
                continue
            sources = [*filter(self.tree.reaches, predecessors)]
            last = graph.segments[sources[0]].last if sources and holders else None
            is_yielded = isinstance(MODELS[type(last)], sem.Yield) if last is not None else False
            top = holders[id(cast(Operation, last).parent_op())] if is_yielded else parent[target]
            for node in sources:
                while node is not None and node != top and frontiers[node][-1:] != [target]:
                    frontiers[node].append(target)
                    node = parent[node]
        return frontiers

    def _walk(self, possible: Sequence[int]) -> None:
        held = list[_Source]([None] * len(self.variables))
        history = self.history
        reads = self.reads
        parents = self.tree.parent
        path: list[tuple[int, dict[int, _Source]]] = []
        """The nodes that dominate this one, each with what the variables that it sets held before."""
        for time, node in enumerate(self.tree.preorder):
            self.times[node], changed = time, dict[int, _Source]()
            while path and path[-1][0] != parents[node]:
                changed |= path.pop()[1]
            for number, source in changed.items():
                held[number] = source
            before: dict[int, _Source] = {}
            for number in _members(possible[node]) if possible[node] else ():
                before[number], held[number] = held[number], node
            for op, number, kind in self.accesses[node]:
                if kind == _READS:
                    reads.append((raw.nth(op.results, 0), number, held[number]))
                else:
                    before.setdefault(number, held[number])
                    held[number] = None if kind == _DECLARES else raw.nth(raw.operands(op), kind)
            path.append((node, before))
            for number in changed | before if changed else before:
                times, sources = history[number]
                times.append(time)
                sources.append(held[number])

    def _follow_reads(self) -> None:
        arguments, predecessors, when = self.arguments, self.graph.predecessors, self.times
        pending = [(source, number) for _, number, source in self.reads if type(source) is int]
        while pending:
            node, number = pending.pop()
            if number not in (found := arguments.setdefault(node, {})):
                times, sources = self.history[number]
                passed = found[number] = []
                for each in predecessors[node]:
                    passed.append(source := sources[bisect_right(times, when[each]) - 1])
                    if type(source) is int:
                        pending.append((source, number))
                if node in self.coupled:
                    pending += ((each, number) for each in self.coupled[node])

    def stuck(self) -> set[int]:
        """A terminator with no model cannot be given arguments."""
        graph, stuck = self.graph, set[int]()
        for node, found in self.arguments.items():
            if any(
                MODELS[type(cast(Operation, graph.segments[each].last))] is None
                for each in graph.predecessors[node]
            ):
                stuck.update(found)
        return stuck


class _Roles(dict[type[Operation], tuple[int, int] | None]):
    """Where the cell of such an op is, and what it does with it."""

    def __missing__(self, op_class: type[Operation]) -> tuple[int, int] | None:
        role = (0, _DECLARES) if isinstance(model := MODELS[op_class], sem.Slot) else None
        if isinstance(model, sem.Access):
            role = model.address, model.value if isinstance(model, sem.Store) else _READS
        return self.setdefault(op_class, role)


class _Edit:
    def __init__(self, flow: _ValueFlow, chosen: set[int]):
        self.flow, self.chosen, self.entry = flow, chosen, cast(Block, flow.graph.starts[0])
        self.build = sem.function_model(cast(Operation, self.entry.parent_op())).build
        self.types = [cast(Attribute, cell_type(variable)) for variable in flow.variables]
        self.parameters: dict[int, dict[int, SSAValue]] = {}
        self.initial: dict[tuple[Attribute, sem.Const | None], Operation] = {}
        self.replaced: dict[int, SSAValue] = {}

    def run(self) -> None:
        flow, chosen, replaced = self.flow, self.chosen, self.replaced
        for node, found in flow.arguments.items():
            numbers = sorted(found.keys() & chosen)
            values = raw.add_values(flow.graph.starts[node], [self.types[number] for number in numbers])
            self.parameters[node] = dict(zip(numbers, values))
            for number, value in zip(numbers, values):
                raw.copy_name(flow.variables[number], value)
        reads = [read for read in flow.reads if read[1] in chosen]
        for result, number, source in reads:
            replaced[id(result)] = self.value_of(source, number)
        for result, number, _ in reads:
            if (
                id(replaced[id(result)]) in replaced
            ):  # Only where nothing reaches, since there a use may come first.
                replaced[id(result)] = self.value_of(None, number)
        passed: dict[int, dict[int, list[SSAValue]]] = {}
        for node, parameters in sorted(self.parameters.items()):
            found, start = flow.arguments[node], flow.graph.starts[node]
            for place, sender in enumerate(flow.graph.predecessors[node]) if parameters else ():
                values = [self.value_of(found[number][place], number) for number in parameters]
                passed.setdefault(sender, {})[id(start)] = values
        for op in self.initial.values():
            raw.insert_before(first_op(self.entry), op)
        for accesses in flow.accesses:
            for op, number, _ in accesses:
                if number in chosen:
                    raw.erase(op)
        raw.replace_uses([read[0] for read in reads], replaced)
        for sender, values in passed.items():
            self.pass_on(cast(Operation, flow.graph.segments[sender].last), values)

    def value_of(self, source: Any, number: int) -> SSAValue:
        if type(source) is int:
            return self.parameters[source][number]
        if source is not None:
            return self.replaced.get(id(source)) or source
        of, initial = self.types[number], sem.initial_value(cast(OpResult, self.flow.variables[number]).op)
        if (of, initial) not in self.initial:
            made = self.build.undefined(of) if initial is None else self.build.constant(initial, of)
            self.initial[of, initial] = made
        return self.initial[of, initial].results[0]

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
