"""What the lowering knows of a value.

A closure or a list that is in view is a tree, and only its leaves exist at run time. So `map (* x) [1 .. n]`
is the numbers `x`, `1` and `n`, and costs nothing until it is applied or walked, or has to be stored.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias, cast

from xdsl.dialects.builtin import IntegerType
from xdsl.ir import Attribute, Block, SSAValue

from ...dialects import heap, hs
from .code import Code

LITERAL, CHOICE = "[]", "?"


class Leaf(NamedTuple):
    """A number, or a reference to what is stored on the heap."""

    value: SSAValue
    type: Attribute


class Table(NamedTuple):
    """A long list of constants, which is a global."""

    name: str
    length: int


class Known(NamedTuple):
    form: hs.FunctionOp | Table | str
    """A closure's function, a table, a primitive, `LITERAL` or `CHOICE`, whose first part picks another."""
    parts: tuple[Value, ...]
    type: Attribute


Value: TypeAlias = Leaf | Known
Shape: TypeAlias = "Attribute | tuple[hs.FunctionOp | Table | str, tuple[Shape, ...], Attribute]"
"""A value with only the type of each leaf."""


def representation(of: Attribute) -> Attribute:
    return of if isinstance(of, IntegerType) else heap.REF


def number(value: Value) -> SSAValue:
    """An `Int` or a `Bool` is always a leaf."""
    return cast(Leaf, value).value


def element_type(stream: Value) -> Attribute:
    return cast(hs.ListType, stream.type).element


def size(value: Value) -> int:
    return 0 if isinstance(value, Leaf) else 1 + sum(map(size, value.parts))


def leaves(*values: Value) -> list[SSAValue]:
    return [
        leaf for each in values for leaf in ([each.value] if isinstance(each, Leaf) else leaves(*each.parts))
    ]


def shape_of(value: Value) -> Shape:
    return value.type if isinstance(value, Leaf) else (value.form, (*map(shape_of, value.parts),), value.type)


def is_built_on(value: Value, shape: Shape | None) -> bool:
    parts = value.parts if isinstance(value, Known) else ()
    return any(shape_of(part) == shape or is_built_on(part, shape) for part in parts)


def leaf_types(*shapes: Shape) -> list[Attribute]:
    return [
        of
        for each in shapes
        for of in (leaf_types(*each[1]) if isinstance(each, tuple) else [representation(each)])
    ]


def filled(shapes: Iterable[Shape], values: Iterable[SSAValue]) -> tuple[Value, ...]:
    """Values of these shapes, with these leaves."""
    remaining: Iterator[SSAValue] = iter(values)
    return tuple(
        [
            Known(each[0], filled(each[1], remaining), each[2])
            if isinstance(each, tuple)
            else Leaf(next(remaining), each)
            for each in shapes
        ]
    )


class Call(NamedTuple):
    """One that is not yet made, since that is done differently in tail position."""

    callee: Code
    arguments: Sequence[SSAValue]
    type: Attribute


class Branching(NamedTuple):
    """The same for a choice of one of these arms, by its index."""

    selector: SSAValue
    arms: Sequence[Callable[[], Result]]


Result: TypeAlias = Value | Call | Branching


def join(code: Code, selector: SSAValue, ends: Sequence[tuple[Value, Block]]) -> Value:
    """Goes on from the ends of the arms that the selector chooses among, with the value of that one."""
    shapes, given = [shape_of(value) for value, _ in ends], [leaves(value) for value, _ in ends]
    is_uniform = shapes.count(shapes[0]) == len(shapes)
    if not is_uniform:
        blanks = [[code.constant(None, leaf.type) for leaf in each] for each in given]
        given = [
            [leaf for index, blank in enumerate(blanks) for leaf in (own if index == arm else blank)]
            for arm, own in enumerate(given)
        ]
    joined = code.new_block([leaf.type for leaf in given[0]])
    for (_, code.block), arguments in zip(ends, given):
        code.goto(joined, *arguments)
    code.block = joined
    if is_uniform:
        return filled(shapes[:1], joined.args)[0]
    return Known(CHOICE, (Leaf(selector, selector.type), *filled(shapes, joined.args)), ends[0][0].type)
