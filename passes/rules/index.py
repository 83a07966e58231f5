"""Finds the rules whose left side has the shape of an op, without looking at the others.

It is a discrimination tree: a trie of the left sides in preorder, in which a variable skips a whole operand.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TypeAlias

from xdsl.ir import Operation, SSAValue

from ...dataflow import View
from ...semantics import raw
from ...semantics.constants import int_width, unsigned
from .rule import ANY, CONSTANT, Rule, Term, key_of

Candidate: TypeAlias = tuple[int, int, Rule, Sequence[Term]]
"""The rule's place in the list, the place of one of its orders, the rule, and that order."""


class _Node:
    __slots__ = ("any", "candidates", "children", "has_ops")

    def __init__(self) -> None:
        self.children: dict[Hashable, _Node] = {}
        self.any: _Node | None = None
        """The child for a variable."""
        self.candidates: list[Candidate] = []
        self.has_ops = False


class RuleIndex:
    def __init__(self, rules: Sequence[Rule]):
        self._root = _Node()
        for place, rule in enumerate(rules):
            for number, order in enumerate(rule.orders):
                node = self._root
                for term in order:
                    node.has_ops = node.has_ops or term.op is not None
                    if term.key is ANY:
                        node.any = node.any or _Node()
                        node = node.any
                    else:
                        node = node.children.get(term.key) or node.children.setdefault(term.key, _Node())
                node.candidates.append((place, number, rule, order))

    def candidates(self, ir: View, op: Operation) -> list[Candidate]:
        """In the order of the rules."""
        found: list[Candidate] = []
        if (node := self._root.children.get(key_of(op, ir.model))) is not None:
            _search(ir, node, (*raw.operands(op),), found)
            found.sort()
        return found


def _search(ir: View, node: _Node, values: tuple[SSAValue, ...], found: list[Candidate]) -> None:
    """Follow the branch for any value here, and each other branch that fits by a call."""
    for place, value in enumerate(values, 1):
        if children := node.children:
            if (constant := ir.constant(value)) is not None:
                for key in (CONSTANT, *spellings(constant, value)):
                    if key in children:
                        _search(ir, children[key], values[place:], found)
            elif (
                node.has_ops
                and (inner := ir.definition(value)) is not None
                and (key := key_of(inner, ir.model)) in children
            ):
                _search(ir, children[key], (*raw.operands(inner), *values[place:]), found)
        if node.any is None:
            return
        node = node.any
    found += node.candidates


def spellings(constant: Hashable, value: SSAValue) -> Sequence[Hashable]:
    """The numbers that a rule for any width may have for this constant: an i8 of -1 is also 255."""
    if not isinstance(constant, int) or constant == 0:
        return (constant,)
    width = int_width(raw.type_of(value))
    return (1, -1) if width == 1 else (constant, unsigned(constant, width)) if constant < 0 else (constant,)
