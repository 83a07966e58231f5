"""Replaces an op by an equal one that every path has run, and a block argument by what it copies."""

from collections.abc import Hashable
from typing import Any, TypeAlias, cast

from xdsl.ir import Attribute, BlockArgument, Operation, SSAValue

from .. import dataflow as df
from .. import semantics as sem
from ..semantics import raw
from ..semantics.evaluate import COMMUTATIVE, MIRRORED
from ..semantics.folders import FOLDERS
from ..semantics.registry import MODELS
from ..semantics.structured import runs_within
from .calls import instead_of
from .copies import Copies
from .dead_stores import remove_dead_stores
from .effects import Effects
from .forwarding import forward_memory
from .surroundings import Surroundings, function_pass

Done: TypeAlias = df.SharedMap[Hashable, Operation]
_KINDS = (sem.Literal, sem.Compute, sem.Plain, sem.Call)
MAX_ROUNDS = 4


class Computed(df.Forward[Done]):
    """For each computation, the op that has done it on every path. It is its own `env`."""

    lattice = df.Lattice[Done](Done.common)

    def __init__(self, function: Operation, surroundings: Surroundings):
        self.surroundings, self.copies = surroundings, Copies(function)
        self._numbers: dict[int, tuple[int, Attribute]] = {}
        self._attributes: dict[Attribute, int] = {}
        self._latest: tuple[Operation | None, Hashable] = None, None

    def start(self) -> Done:
        return df.SharedMap()

    @df.transfers(*_KINDS)
    def compute(self, op: Operation, done: Done) -> Done:
        (latest, key), self._latest = self._latest, (None, None)
        key = key if latest is op else self._key(op)
        return done if key is None else done.set(key, op)

    def equal_op(self, op: Operation, done: Done) -> Operation | None:
        key = self._key(op)
        earlier = None if key is None else done.get(key)
        if earlier is not None and runs_within(op, earlier.parent_region()):
            return earlier
        self._latest = op, key  # Its transfer comes next.
        return None

    def _key(self, op: Operation) -> Hashable:
        """None unless the op gives the same and does nothing new when it runs again."""
        model, operands = cast(sem.Model, MODELS[type(op)]), raw.operands(op)
        if isinstance(model, sem.Call):
            effects, operands = self.surroundings.effects.of_call(op), model.arguments(op)
            if effects & (Effects.READS | Effects.WRITES) or model.callee(op) in self.surroundings.reserved:
                return None
        elif model.reads or model.writes or op.regions:
            return None
        names: list[Any] = [id(self.ir.resolve(value)) for value in operands]
        details = op.properties
        if isinstance(model, sem.Compare):
            predicate = model.predicate(op)
            names = min([predicate, *names], [MIRRORED[predicate], *names[::-1]])
            details = {name: value for name, value in details.items() if name != "predicate"}
        elif isinstance(model, sem.Compute) and model.operation in COMMUTATIVE:
            names.sort()
        parts = (*details.values(), *op.attributes.values(), *map(raw.type_of, op.results))
        return type(op), *names, *details, *op.attributes, *map(self._number, parts)

    def _number(self, attribute: Attribute) -> int:
        """Attributes are slow to hash. Each is kept, so that no other can come to have its `id`."""
        if id(attribute) not in self._numbers:
            number = self._attributes.setdefault(attribute, -1 - len(self._attributes))
            self._numbers[id(attribute)] = number, attribute
        return self._numbers[id(attribute)][0]

    def show(self, done: Done) -> object:
        return {result for _, op in done.items() for result in op.results}


@df.rewrite(*_KINDS)
def reuse_result(ir: df.View, op: Operation, done: Done) -> df.Replacement | None:
    earlier = ir.env.equal_op(op, done)
    return None if earlier is None else instead_of(ir, op, earlier.results)


@df.rewrite(sem.Compute, sem.Plain)
def apply_folder(ir: df.View, op: Operation, done: Done) -> df.Replacement | None:
    if (folder := FOLDERS.get(type(op))) is None or (folded := folder(op, ir)) is None:
        return None
    return df.Graph.middle(folded) if isinstance(folded, Operation) else df.Values(folded)


@df.rewrite(BlockArgument)
def propagate_copy(ir: df.View, argument: SSAValue, done: Done) -> df.Replacement | None:
    source = ir.env.copies.source(argument)
    return None if source is argument or argument.first_use is None else df.Values(source)


_SHARE = apply_folder.followed_by(lambda: reuse_result) | reuse_result | propagate_copy


def share_values(function: Operation, surroundings: Surroundings) -> bool:
    analysis = Computed(function, surroundings)
    return df.rewrite_function(analysis, function, _SHARE, env=analysis)


def share_and_forward(function: Operation, surroundings: Surroundings) -> bool:
    """Addresses are compared as the function has them, so each half may leave work for the other."""
    has_changed = share_values(function, surroundings)
    for _ in range(MAX_ROUNDS):
        if not forward_memory(function, surroundings):
            break
        has_changed = True
        share_values(function, surroundings)
    return has_changed


CSE = function_pass("hoopl-cse", share_and_forward, remove_dead_stores)
