"""Finds the rules whose left side has the shape of an op, without looking at the others.

It is a discrimination tree: a trie of the left sides in preorder, in which a variable skips a whole operand.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias

from xdsl.ir import Operation, SSAValue

from ...dataflow import View
from ...semantics import raw
from ...semantics.constants import int_width, unsigned
from .rule import ANY, CONSTANT, Rule, Term, key_of

Candidate: TypeAlias = tuple[int, int, Rule, Sequence[Term]]
"""The rule's place in the list, the place of one of its orders, the rule, and that order."""


class _Node:
    __slots__ = ("any", "candidates", "children", "has_ops", "repeats")

    def __init__(self) -> None:
        self.children: dict[Hashable, _Node] = {}
        self.any: _Node | None = None
        """The child for a new variable."""
        self.repeats: dict[int, _Node] = {}
        """The children for a value that was met before, by its place."""
        self.candidates: list[Candidate] = []
        self.has_ops = False

    def child(self, term: Term, earlier: Sequence[SSAValue | None]) -> _Node:
        if term.key is not ANY:
            self.has_ops = self.has_ops or term.op is not None
            return self.children.get(term.key) or self.children.setdefault(term.key, _Node())
        if term.value in earlier:
            return self.repeats.setdefault(earlier.index(term.value), _Node())
        self.any = self.any or _Node()
        return self.any


class RuleIndex:
    def __init__(self, rules: Sequence[Rule]):
        self._root = _Node()
        for place, rule in enumerate(rules):
            for number, order in enumerate(rule.orders):
                node, values = self._root, [term.value for term in order]
                for count, term in enumerate(order):
                    node = node.child(term, values[1:count])
                node.candidates.append((place, number, rule, order))

    def candidates(self, ir: View, op: Operation) -> list[Candidate]:
        """In the order of the rules."""
        found: list[Candidate] = []
        if (node := self._root.children.get(key_of(op, ir.model))) is not None:
            _search(ir, node, [*raw.operands(op)], 0, found)
            found.sort()
        return found


def _search(ir: View, node: _Node, values: list[SSAValue], place: int, found: list[Candidate]) -> None:
    """`values` are in preorder. Follow the branch for any value here, and each other that fits by a call."""
    for value in values[place:]:
        for first, child in node.repeats.items():
            if is_same(ir, values[first], value):
                _search(ir, child, values, place + 1, found)
        place += 1
        if children := node.children:
            if (constant := ir.constant(value)) is not None:
                for key in (CONSTANT, *spellings(constant, value)):
                    if key in children:
                        _search(ir, children[key], values, place, found)
            elif (
                node.has_ops
                and (inner := ir.definition(value)) is not None
                and (key := key_of(inner, ir.model)) in children
            ):
                _search(
                    ir, children[key], [*values[:place], *raw.operands(inner), *values[place:]], place, found
                )
        if node.any is None:
            return
        node = node.any
    found += node.candidates


def is_same(ir: Any, a: SSAValue, b: SSAValue) -> bool:
    if a is b or ir.resolve(a) is ir.resolve(b):
        return True
    return (constant := ir.constant(a)) is not None and constant == ir.constant(b)


def spellings(constant: Hashable, value: SSAValue) -> Sequence[Hashable]:
    """The numbers that a rule for any width may have for this constant: an i8 of -1 is also 255."""
    if not isinstance(constant, int) or constant == 0:
        return (constant,)
    width = int_width(raw.type_of(value))
    return (1, -1) if width == 1 else (constant, unsigned(constant, width)) if constant < 0 else (constant,)
