"""Fast reads and edits of xDSL's IR.

xDSL's accessors build a wrapper on each call and its edits re-check what the solver has already
checked, at five to ten times the cost. This is the only module that touches its private fields.
"""

# pyright: reportPrivateUsage=false

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from operator import attrgetter, is_not
from typing import Any, TypeAlias, TypeVar, cast

from xdsl.dialects.builtin import UNKNOWN_LOC, LocationAttr
from xdsl.ir import Attribute, Block, BlockArgument, Operation, OpResult, Region, SSAValue, SSAValues, Use

OpT = TypeVar("OpT", bound=Operation)
AttrT = TypeVar("AttrT", bound=Attribute)
Link: TypeAlias = tuple[SSAValue | Block, Use]

operands: Callable[[Operation], tuple[SSAValue, ...]] = attrgetter("_operands")
successors: Callable[[Operation], tuple[Block, ...]] = attrgetter("_successors")
arguments: Callable[[Block], tuple[SSAValue, ...]] = attrgetter("_args")
last_op: Callable[[Block], Operation | None] = attrgetter("_last_op")
name_of: Callable[[SSAValue | Block], str | None] = attrgetter("_name")
type_of: Callable[[SSAValue], Attribute] = attrgetter("_type")
nth: Callable[[tuple[SSAValue, ...], int], SSAValue] = tuple[SSAValue, ...].__getitem__
"""`values[index]`, without the Python-level `__getitem__` of xDSL's tuples."""

_NO_VALUES = SSAValues[Any]()
_new = object.__new__


def ops_in(block: Block) -> list[Operation]:
    ops: list[Operation] = []
    op = block._first_op
    while op is not None:
        ops.append(op)
        op = op._next_op
    return ops


def blocks_in(region: Region) -> list[Block]:
    blocks: list[Block] = []
    block = region._first_block
    while block is not None:
        blocks.append(block)
        block = block._next_block
    return blocks


def ops_under(op: Operation) -> list[Operation]:
    """The ops in the regions of `op`, at any depth, in no particular order."""
    ops: list[Operation] = []
    holders = [op]
    while holders:
        found = [
            inner
            for region in holders.pop().regions
            for block in blocks_in(region)
            for inner in ops_in(block)
        ]
        holders += [inner for inner in found if inner.regions]
        ops += found
    return ops


def all_operands(op: Operation) -> Sequence[SSAValue]:
    """The operands of `op` and of the ops in its regions."""
    return [value for inner in op.walk() for value in inner._operands] if op.regions else op._operands


def outline(op: Operation) -> tuple[object, ...]:
    """All of an op but its regions and what it names. Its attributes are there by their ids."""
    parts: list[object] = [type(op), len(op._operands), len(op._successors)]
    for value in op._operands:
        parts.append(id(value._type))
    for value in op.results:
        parts.append(id(value._type))
    for name, attribute in op.properties.items():
        parts += name, id(attribute)
    if op.attributes:
        parts += None, *op.attributes, *map(id, op.attributes.values())
    return tuple(parts)


def users(value: SSAValue | Block) -> list[Operation]:
    """The op of each use, so an op that uses `value` twice is there twice."""
    ops: list[Operation] = []
    use = value.first_use
    while use is not None:
        ops.append(use._operation)
        use = use._next_use
    return ops


def uses(value: SSAValue) -> list[tuple[Operation, int]]:
    """Each as an op and the index of its operand."""
    found: list[tuple[Operation, int]] = []
    use = value.first_use
    while use is not None:
        found.append((use._operation, use._index))
        use = use._next_use
    return found


def attribute(cls: type[AttrT], **fields: object) -> AttrT:
    """An attribute from fields that are known to be valid."""
    attr = _new(cls)
    for name, value in fields.items():
        object.__setattr__(attr, name, value)
    return attr


def create(
    cls: type[OpT],
    operands: Sequence[SSAValue] = (),
    result_types: Sequence[Attribute] = (),
    properties: dict[str, Attribute] | None = None,
    successors: Sequence[Block] = (),
    location: LocationAttr = UNKNOWN_LOC,
) -> OpT:
    """`cls.create`, for an op with no regions. It owns `properties`, and adds no default ones."""
    op = _new(cls)
    if operands:
        op._operands, op._operand_uses = SSAValues(operands), _add_uses(op, operands, [])
    else:
        op._operands, op._operand_uses = _NO_VALUES, ()
    results: list[OpResult] = []
    for result_type in result_types:
        result = _new(OpResult)
        result._type, result.op, result.index, result.first_use = result_type, op, len(results), None
        results.append(result)
    op.results = SSAValues(results) if results else _NO_VALUES
    op.properties = {} if properties is None else properties
    op.attributes = {}
    op.location = location
    op._successors = tuple(successors)
    op._successor_uses = _add_uses(op, successors, []) if successors else ()
    op.regions = ()
    return op


def new_block() -> Block:
    block = _new(Block)
    block._args, block._first_op, block._last_op = (), None, None
    return block


def is_plain(op: Operation) -> bool:
    """Whether it has no state but what every op has."""
    return vars(op).keys() <= Operation.__dataclass_fields__.keys()


def _add_uses(op: Operation, used: Iterable[SSAValue | Block], uses: list[Use]) -> tuple[Use, ...]:
    for value in used:
        use = _new(Use)  # Quicker than its constructor.
        use._operation, use._index, use._prev_use = op, len(uses), None
        first = use._next_use = value.first_use
        value.first_use = use
        if first is not None:
            first._prev_use = use
        uses.append(use)
    return tuple(uses)


def clone(op: OpT, operands: Sequence[SSAValue], successors: Sequence[Block] = ()) -> OpT:
    """A copy of an op with no regions, with other operands and successors."""
    copy = create(
        type(op), operands, [r._type for r in op.results], dict(op.properties), successors, op.location
    )
    copy.attributes.update(op.attributes)
    for old, new in zip(op.results, copy.results):
        new._name = old._name
    return copy


def set_operands(op: Operation, values: Sequence[SSAValue]) -> None:
    """It keeps the uses that stay as they are."""
    olds, uses = op._operands, [*op._operand_uses]
    op._operands = SSAValues(values)
    for old, new, use in zip(olds, values, uses):
        if old is not new:
            old.remove_use(use)
            new.add_use(use)
    if len(values) < len(uses):
        for index in range(len(values), len(uses)):
            nth(olds, index).remove_use(uses[index])
        op._operand_uses = tuple(uses[: len(values)])
    elif len(values) > len(uses):
        op._operand_uses = _add_uses(op, [*values][len(uses) :], uses)


def set_successors(op: Operation, targets: Sequence[Block]) -> None:
    if len(targets) != len(op._successors) or any(map(is_not, targets, op._successors)):
        op.successors = targets


def replace_uses(olds: Iterable[SSAValue], news: Mapping[int, SSAValue]) -> None:
    """Let all uses of each old value use `news[id(old)]`. An op with many of them is edited once."""
    edited: dict[int, Operation] = {}
    moves: list[tuple[SSAValue, Use | None]] = []
    for old in olds:
        moves.append((news[id(old)], old.first_use))
        old.first_use = None
    for new, use in moves:
        while use is not None:
            edited[id(use._operation)], following = use._operation, use._next_use
            new.add_use(use)
            use = following
    for op in edited.values():
        op._operands = SSAValues([news.get(id(value), value) for value in op._operands])


def add_values(owner: Block | Operation, types: Iterable[Attribute]) -> list[SSAValue]:
    """Give a block more arguments, or an op more results."""
    if type(owner) is not Block:
        op = cast(Operation, owner)
        added: Any = [OpResult(of, op, index) for index, of in enumerate(types, len(op.results))]
        op.results = SSAValues((*op.results, *added))
    else:
        added = [
            BlockArgument(of, owner, index, UNKNOWN_LOC) for index, of in enumerate(types, len(owner._args))
        ]
        owner._args = (*owner._args, *added)
    return added


def append(block: Block, op: Operation) -> None:
    last = op._prev_op = block._last_op
    op.parent = block
    block._last_op = op
    if last is None:
        block._first_op = op
    else:
        last._next_op = op


def insert_before(anchor: Operation, op: Operation) -> None:
    block = op.parent = anchor.parent
    assert block is not None
    previous = op._prev_op = anchor._prev_op
    op._next_op = anchor
    anchor._prev_op = op
    if previous is None:
        block._first_op = op
    else:
        previous._next_op = op


def take_results(op: Operation, old: Operation) -> None:
    """Give `op` the very results of `old`, so that their uses and names need no edit."""
    op.results = old.results
    old.results = _NO_VALUES
    for result in op.results:
        result.op = op


def borrow_result(op: Operation, value: SSAValue) -> None:
    """Let a detached op show `value` as its result, without owning it."""
    op.results = SSAValues[Any]((value,))


def take_ops(block: Block) -> list[Operation]:
    """Empty `block`. Its ops keep their uses."""
    ops = ops_in(block)
    for op in ops:
        op.parent = op._prev_op = op._next_op = None
    block._first_op = block._last_op = None
    return ops


def move_tail(first: Operation, destination: Block) -> None:
    """Move `first` and the ops after it to the end of `destination`."""
    block = first.parent
    assert block is not None
    last = block._last_op = first._prev_op
    if last is None:
        block._first_op = None
    else:
        last._next_op = None
    op: Operation | None = first
    while op is not None:
        following, op._next_op = op._next_op, None
        append(destination, op)
        op = following


def detach(op: Operation) -> None:
    """Take `op` out of its block. It keeps its uses."""
    block = op.parent
    assert block is not None
    previous, following = op._prev_op, op._next_op
    if previous is None:
        block._first_op = following
    else:
        previous._next_op = following
    if following is None:
        block._last_op = previous
    else:
        following._prev_op = previous
    op.parent = op._prev_op = op._next_op = None


def move_before(anchor: Operation, op: Operation) -> None:
    detach(op)
    insert_before(anchor, op)


def erase(op: Operation) -> None:
    """Take `op` out of its block and off all use lists. Uses of its results are the caller's concern."""
    detach(op)
    if op._successors or op.regions:
        op.drop_all_references()
    elif uses := op._operand_uses:
        op._operand_uses = ()
        for use in uses:
            previous, following = use._prev_use, use._next_use
            if previous is None:
                nth(op._operands, use._index).first_use = following
            else:
                previous._next_use = following
            if following is not None:
                following._prev_use = previous


def drop_values(owner: Block | Operation, ids: Collection[int]) -> None:
    """Remove many arguments of a block or results of an op at once, in linear time."""
    values: Any = owner._args if isinstance(owner, Block) else owner.results
    kept = [value for value in values if id(value) not in ids]
    for index, value in enumerate(kept):
        value.index = index
    if isinstance(owner, Block):
        owner._args = tuple(kept)
    else:
        owner.results = SSAValues(kept)


def links(op: Operation) -> Iterator[Link]:
    """The values and blocks that `op` uses, each with its entry in their use list."""
    yield from zip(op._operands, op._operand_uses)
    yield from zip(op._successors, op._successor_uses)


def unlink(value: SSAValue | Block, use: Use) -> None:
    """Hide a use from its value. Doing so twice, or erasing the op afterwards, is harmless."""
    value.remove_use(use)
    # xDSL takes a use with no predecessor for the head of the list.
    use._prev_use, use._next_use = Use(use._operation, -1), None


def set_type(value: SSAValue, value_type: Attribute) -> None:
    value._type = value_type


def set_name(named: SSAValue | Block, hint: str | None) -> None:
    """The hint must be a valid one."""
    named._name = hint


def copy_name(source: SSAValue | Block, destination: SSAValue | Block) -> None:
    destination._name = source._name
